"""Styles of answer to time the whole course with.

Each module here is one made-up student's way of working. Its functions are named after the
questions that they answer, and the model solution stands in for the other questions.
"""

import ast
import json
from pathlib import Path

from autograder.course.assignments import Course

# By assignment, then by question.
Answers = dict[str, dict[str, str]]
HERE = Path(__file__).parent
STYLES = ["model", *sorted(path.stem for path in HERE.glob("[!_]*.py"))]


def answers_in(style: str, course: Course) -> Answers:
    """`style` is one of `STYLES`, or a JSON file of answers. Only its assignments are timed."""
    if style not in STYLES:
        return dict(json.loads(Path(style).read_bytes()))
    written = {} if style == "model" else _functions(HERE / f"{style}.py")
    return {
        name: {q.name: written[q.name] for q in assignment.master.questions if q.name in written}
        for name, assignment in course.assignments.items()
    }


def _functions(path: Path) -> dict[str, str]:
    """Each with the imports that it uses, as it would stand in its own cell."""
    body = ast.parse(path.read_bytes()).body
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    functions = {}
    for function in (node for node in body if isinstance(node, ast.FunctionDef)):
        used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        needed = [node for node in imports if used & {it.asname or it.name for it in node.names}]
        functions[function.name] = "\n".join(map(ast.unparse, [*needed, function]))
    return functions
