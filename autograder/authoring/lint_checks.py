"""Find mistakes in an assignment's check files, without running them."""

import ast
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.public_checks import is_reference_import
from autograder.course.assignments import OwnAssignment
from autograder.course.master_settings import COMPARING_KEYS
from autograder.course.question import Question

STAFF_ONLY = ("smac", "autograder", "hidden", "reference", "answers", "solutions")
CHECK_FILES = ("public.py", "hidden.py")
COMPARISONS = ("isclose", "allclose", "array_equal", "equals")


def lint_check_files(assignment: OwnAssignment) -> Iterator[str]:
    checks = [check for check in assignment.checks if not check.live]
    for path in sorted(assignment.folder.glob("*.py")):
        if path.name not in assignment.master.files | assignment.master.grading_files:
            yield from _lint_file(path)
    if (public := assignment.folder / "public.py").is_file():
        practice = {q.name for q in assignment.master.questions if not q.points}
        yield from _find_public_answers(public, practice)
    for path in sorted(assignment.folder.glob("tests/*.py")):
        yield f"{path}:1: Otter's test files are not run. Put tests in a TESTS block of the master."
    coded = {q.name: q for q in assignment.master.questions if not q.written}
    by_hand = {q.name for q in assignment.master.questions if q.in_code}
    for check in checks:
        if check.question in by_hand:
            yield (
                f"{check.where}: a TA gives all the points of `{check.question}`. To have checks "
                "too, give the question a `rubric` that adds up to less than its `points`."
            )
        elif check.question not in coded:
            known = ", ".join(coded) or "none"
            yield f"{check.where}: `{check.question}` is not a coded question. There are: {known}."
        if not check.title:
            yield f"{check.where}: give the check a docstring. It is the title that students see."
    for name, question in coded.items():
        if name in assignment.master.tests or assignment.is_compared(question):
            continue
        own = [check for check in checks if check.question == name]
        if not own:
            yield f"{question.where}: nothing grades `{name}`. Give it tests, or `manual: true`."
        elif question.points and not any(check.share and not check.public for check in own):
            yield (
                f"{question.where}: no check carries its points, since a public one can be passed "
                f'by typing in what it shows. Add a `@check("{name}")` to hidden.py.'
            )
        elif name not in assignment.master.test_code:
            blank = Question(name, 0, written=False, where="")
            for key in (k for k in COMPARING_KEYS if getattr(question, k) != getattr(blank, k)):
                yield (
                    f"{question.where}: `{key}` is for an answer that is compared with the "
                    f"solution, but the check files judge `{name}`. Say it in the check."
                )


def _find_public_answers(public: Path, practice: set[str]) -> Iterator[str]:
    """Find answers that students could read. Only a question with no points may have those."""
    for statement in ast.parse(public.read_bytes()).body:
        match statement:
            case ast.FunctionDef(decorator_list=[ast.Call(args=[ast.Constant(name), *_])]):
                if name in practice:
                    continue
        results = _find_call_results(statement)
        for node in ast.walk(statement):
            match node:
                case ast.Attribute(subject, "to_equal" | "to_choose"):
                    if not _is_from_a_call(subject, results):
                        yield (
                            f"{public}:{node.lineno}: this would leak: students can read the "
                            "answer here. Move it to hidden.py, and use `to_look_like` or "
                            "`to_be_one_of` in public.py."
                        )


def _find_call_results(function: ast.stmt) -> set[str]:
    """Find the variables that hold what a call gave, such as `account = student.Account(10)`."""
    results = set[str]()
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and _is_from_a_call(node.value, results):
            names = (part for target in node.targets for part in ast.walk(target))
            results |= {name.id for name in names if isinstance(name, ast.Name)}
    return results


def _is_from_a_call(subject: ast.expr, results: set[str]) -> bool:
    """Tell a call's result, which is an example, from a stored value, which is the answer."""
    return any(
        (isinstance(part, ast.Call) and ast.unparse(part.func) not in ("expect", "getattr"))
        or (isinstance(part, ast.Name) and part.id in results)
        for part in ast.walk(subject)
    )


def _is_check(node: ast.FunctionDef) -> bool:
    return any(ast.unparse(decorator).startswith("check") for decorator in node.decorator_list)


def _looks_at_student(check: ast.FunctionDef) -> bool:
    parts = [part for statement in check.body for part in ast.walk(statement)]
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    has_call = any(isinstance(part, ast.Call) for part in parts)
    return has_call and any(parameter.arg in names for parameter in check.args.args)


def _find_returns(node: ast.AST) -> Iterator[ast.Return | ast.Yield]:
    """Find where a function, and not one inside it, hands back something that is not a demand."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.Return | ast.Yield) and part.value:
            if not ast.unparse(part.value).startswith(("expect(", "fail(", "None")):
                yield part
        elif not isinstance(part, ast.FunctionDef):
            yield from _find_returns(part)


def _lint_file(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        yield f"{path}:{error.lineno}: SyntaxError: {error.msg}"
        return
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for index, node in enumerate(functions):
        where = f"{path}:{node.lineno}"
        if any(earlier.name == node.name for earlier in functions[:index]):
            yield f"{where}: a function above is also called `{node.name}`, and would be lost."
        if not _is_check(node):
            if [each.arg for each in node.args.args] == ["student"] and node.name not in used:
                yield f'{where}: `{node.name}` would never run. Put `@check("question")` above it.'
        elif path.name not in CHECK_FILES:
            yield f"{where}: only the checks in public.py and hidden.py are run."
        elif not _looks_at_student(node):
            yield f"{where}: `{node.name}` demands nothing, so it can't fail."
        else:
            for given in _find_returns(node):
                yield f"{path}:{given.lineno}: a check's result is not used. Call `fail(...)`."
    for part in ast.walk(tree):
        # The build takes these imports out of the students' copy.
        if not (part in tree.body and is_reference_import(part)):
            yield from _lint_statement(part, path)


def _lint_statement(node: ast.AST, path: Path) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Call(ast.Name("expect")) | ast.Attribute() | ast.Compare()):
            yield f"{path}:{node.lineno}: this line demands nothing. Write `expect(...).to_...(...)`."
        case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name in COMPARISONS:
            yield f"{path}:{node.lineno}: this line demands nothing. Write `expect(...).to_...(...)`."
        case ast.Attribute(attr=name) if name.startswith("assert_") and path.name in CHECK_FILES:
            yield f"{path}:{node.lineno}: a failed `{name}` counts as a broken check. Use `expect`."
        case ast.AsyncFunctionDef() if path.name in CHECK_FILES:
            yield f"{path}:{node.lineno}: an `async` function would never run. Use a plain `def`."
        case ast.Name("__file__") if path.name == "public.py":
            yield f"{path}:{node.lineno}: students have this file in another place. Use literal values."
        case ast.Assert() if path.name in CHECK_FILES:
            yield f"{path}:{node.lineno}: a failed `assert` counts as a broken check. Use `fail(...)`."
        case ast.ImportFrom(module="autograder.kit", level=0):
            pass
        case ast.Import() | ast.ImportFrom() if path.name == "public.py":
            modules = [getattr(node, "module", None) or alias.name for alias in node.names]
            if getattr(node, "level", 0) or any(
                name.split(".")[0] in STAFF_ONLY for name in modules
            ):
                yield (
                    f"{path}:{node.lineno}: students get public.py, so it can't import this. "
                    "For results, put `from . import solution` at the top of the file."
                )
