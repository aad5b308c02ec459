"""A made-up class of distinct submissions to the five core notebooks."""

import copy
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.authoring.answers import solved
from autograder.course.assignments import Assignment, Course, OwnAssignment, load_module
from autograder.grading.execution import Watcher, prepare_run
from autograder.notebooks.answers import read_script
from autograder.notebooks.cells import cells_of
from autograder.sandbox.host.launcher import Sandbox

CORE = ["fib_diffs", "gauss_sums", "even_loop", "proportion_heads", "estimate_pi"]
# For each question: the model solution, another right answer from answers.py, a wrong one.
MIX = {"model": 0.45, "right": 0.35, "wrong": 0.20}
HANGS = "infinite-loop"


def notebook_with(assignment: OwnAssignment, answers: dict[str, str], mark: str) -> dict[str, Any]:
    """`mark` goes into every answer, so that no two submissions share one."""
    notebook: dict[str, Any] = json.loads(assignment.handout_path.read_bytes())
    for cell, filled in zip(notebook["cells"], solved(assignment, answers), strict=True):
        is_answer = filled.id.startswith("answer-")
        cell["source"] = filled.source + (f"\n# {mark}" if is_answer and filled.is_code else "")
    return notebook


def run_and_save(notebook: Any, assignment: Assignment, sandbox: Sandbox) -> list[Any]:
    """The outputs that a student who ran the whole notebook would save, for each code cell."""
    cells = cells_of(notebook)
    script, everything = read_script(cells, assignment), range(len(cells))
    run, _ = prepare_run(script, assignment, sandbox, {}, pictures=True, marked_cells=everything)
    run.run(Watcher())
    return [
        [
            {"output_type": "display_data", "data": output.data, "metadata": {}}
            for output in run.transcript.outputs.get(cell, ())
        ]
        for cell in script.cells
    ]


def with_outputs(notebook: Any, outputs: list[Any]) -> Any:
    notebook = copy.deepcopy(notebook)
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for number, (cell, shown) in enumerate(zip(code, outputs, strict=True), start=1):
        cell.update(outputs=shown, execution_count=number)
    return notebook


def submissions(course: Course, count: int, start: int = 0) -> Iterator[tuple[str, str, Any]]:
    """Student, assignment and notebook. A larger class begins with the smaller one."""
    known = {name: load_module(course.assignments[name].folder, "answers").ANSWERS for name in CORE}
    for index in range(start, start + count):
        rng, student = random.Random(index), f"made-up-{index // len(CORE):05}"
        assignment = course.assignments[CORE[index % len(CORE)]]
        answers = {}
        for question in assignment.master.questions:
            (kind,) = rng.choices(list(MIX), list(MIX.values()))
            pool = [
                answer.source
                for answer in known[assignment.name]
                if (answer.question, answer.is_right) == (question.name, kind == "right")
                and answer.label != HANGS
            ]
            if pool and kind != "model":
                answers[question.name] = rng.choice(pool)
        yield student, assignment.name, notebook_with(assignment, answers, student)


def save(path: Path, notebook: Any) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path


def write_class(folder: Path, course: Course, count: int, start: int = 0) -> Path:
    for student, name, notebook in submissions(course, count, start):
        save(folder / student / f"{name}.ipynb", notebook)
    return folder


def write_hanging(folder: Path, course: Course, count: int) -> None:
    """Their names sort first, so they take the workers at the very start."""
    for index in range(count):
        notebook = notebook_with(course.assignments["gauss_sums"], {}, f"hangs {index}")
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        code[-1]["source"] = "while True:\n    pass"
        save(folder / f"hanging-{index}" / "gauss_sums.ipynb", notebook)
