"""Find mistakes and leaks in a master, its files and its checks, without running anything."""

import ast
import difflib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import filterfalse, takewhile
from urllib.parse import unquote

from autograder.authoring.public_checks import is_reference_import
from autograder.authoring.scaffold import NAME_RULE, is_assignment_name
from autograder.course.assignments import OwnAssignment
from autograder.course.master import Master
from autograder.course.master_cells import MasterCell
from autograder.course.master_settings import COMPARING_KEYS, STAFF_FILES
from autograder.course.question import Question
from autograder.course.support import package_of
from autograder.kit.names import called, walk_scope
from autograder.notebooks.cells import PLACEHOLDER
from autograder.notebooks.code import parse_cell

STUDENTS_LACK = {"smac", "autograder", "otter"}
GRADER_METHODS = ("check", "check_all", "hint", "slider")
LOCAL_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img\b[^>]*\bsrc=["'])(?!\w+:)([^\s)"']+)""")
IN_PROSE = re.compile(r"(#|<!--) ?((BEGIN|END) )?SOLUTION|^\*\*SOLUTION:?\*\*")
IN_QUESTION = re.compile(r"(#+ *solution\W*$|\*\*solution:?\*\*|<!--\s*(solution|answer))", re.I)
# Otter drops every cell that starts like this, whatever follows.
DROPPED_BY_OTTER = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)


def lint_master(master: Master) -> Iterator[str]:
    if not is_assignment_name(master.path.stem):
        yield f"{master.path}:1: {NAME_RULE}."
    for question in master.questions:
        if not question.part_of:
            own = [cell for cell in master.cells if cell.question == question.name]
            yield from _lint_question(question, own, question.name in master.tests)
    for cell in master.cells:
        if DROPPED_BY_OTTER.match(cell.source):
            yield (
                f"{cell.where()}: Otter would drop this whole cell. Reword the line or, to leave "
                "the cell out, make it exactly `## Ignore ##`."
            )
        if cell.kind == "code":
            yield from _lint_code(cell, master)
            yield from _lint_markers(cell, master)
        elif cell.block != "solution":
            yield from _lint_prose(cell, master)


def _lint_question(question: Question, cells: list[MasterCell], has_tests: bool) -> Iterator[str]:
    has_code = any(cell.kind == "code" and cell.block == "solution" for cell in cells)
    if not (question.written or has_code or has_tests):
        yield f"{question.where}: the solution has no code cell. For a written answer, add `manual: true`."
    above = takewhile(lambda cell: cell.block is None, cells)
    if question.written and not any(cell.kind == "markdown" for cell in above):
        yield f"{question.where}: ask the question in a Markdown cell below this one."
    for cell in cells:
        if cell.block == "prompt" and (cell.kind == "code" or not question.is_prose):
            yield (
                f"{cell.where()}: a PROMPT block holds Markdown for a `manual` answer in prose. For "
                "starter code, use `# BEGIN PROMPT` inside the solution's code cell."
            )


def _list_packages(node: ast.AST) -> set[str]:
    """List the top-level packages that a node imports."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return set()
    return {package_of(getattr(node, "module", None) or alias.name) for alias in node.names}


def _lint_code(cell: MasterCell, master: Master) -> Iterator[str]:
    """Find what would fail only for students. Grading skips `grader`, so no trial would show it."""
    questions = {question.name: question for question in master.questions if not question.part_of}
    for part in parse_cell(cell.source)[2]:
        yield f"{cell.where(part.line)}: this line {part.error}."
    for node in ast.walk(parse_cell(cell.as_run(keep_lines=True))[1]):
        where = cell.where(getattr(node, "lineno", 1))
        for name in _list_packages(node) & STUDENTS_LACK:
            yield f"{where}: students don't have `{name}`. Remove the import."
        match node:
            case ast.Attribute(ast.Name("grader"), name) if name not in GRADER_METHODS:
                yield f"{where}: the students' `grader` has no `{name}`."
            case ast.Call(ast.Attribute(ast.Name("grader"), method), [ast.Constant(str(name))]):
                if name not in questions:
                    yield f"{where}: there is no question `{name}`."
                elif method == "hint" and not questions[name].hint:
                    yield f"{where}: `{name}` has no `hint` key."


def _lint_prose(cell: MasterCell, master: Master) -> Iterator[str]:
    if cell.block is None and cell.source == PLACEHOLDER:
        yield f"{cell.where()}: remove this cell. The build adds the place for the answer."
    for where, line in cell.list_lines():
        if IN_PROSE.search(line) or (cell.question and IN_QUESTION.match(line)):
            yield f"{where}: text outside a SOLUTION block goes to students."
        for name in map(unquote, LOCAL_PICTURE.findall(line)):
            if name.removeprefix("./") not in master.files:
                yield (
                    f"{where}: students would not get `{name}`. Put it in the assignment's "
                    "folder, and list it under `files`."
                )


SOLUTION_MARKERS = [
    *("SOLUTION", "SOLUTION NO PROMPT"),
    *("BEGIN SOLUTION", "BEGIN SOLUTION NO PROMPT", "END SOLUTION"),
]
SOLUTION_EDGE = re.compile(r"\s*# (BEGIN SOLUTION( NO PROMPT)?|END SOLUTION)\s*$")
LINE_MARKER = re.compile(r"(# ?SOLUTION|# SOLUTION NO PROMPT)\s*$")
# Otter blanks the line whatever follows.
OTTERS_MARKER = re.compile(r"# ?SOLUTION")
EDGE = re.compile(r"# (BEGIN|END) (SOLUTION|PROMPT|IGNORE)( NO PROMPT)?\s*$")
# Otter acts on these at the end of a line, and only in this spelling.
OTHER_MARKER = re.compile(r"#\s*((?:(?:BEGIN|END)\s*)?IGNORE|(?:BEGIN|END)\s*PROMPT)\s*$", re.I)
TEST_MARKER = re.compile(
    r"^\s*(#+\s*HIDDEN|##\s*TEST\s*##|#+\s*(BEGIN )?HIDDEN TESTS?)[\s#]*$|# BEGIN TEST CONFIG", re.I
)
USE_A_BLOCK = "Put whole statements between `# BEGIN SOLUTION` and `# END SOLUTION`."


def _looks_like_marker(line: str) -> bool:
    return any(
        re.match(r"((BEGIN|END)\s*)?SOLUTION\b", comment)
        or difflib.get_close_matches(comment.upper(), SOLUTION_MARKERS, cutoff=0.87)
        for comment in map(str.strip, line.split("#")[1:])
    )


def _lint_markers(cell: MasterCell, master: Master) -> Iterator[str]:
    # The place at which each open block began.
    opened: dict[str, str] = {}
    is_marked = False
    for number, (where, line) in enumerate(cell.list_lines(), start=1):
        if _looks_like_marker(line) and not (
            master.from_otter and line.strip() == "## solution ##"
        ):
            is_marked = True
            if leak := _explain_leak(cell, number, master, in_block="SOLUTION" in opened):
                yield f"{where}: this would leak: {leak}"
        elif problem := _explain_other_marker(line, cell, master):
            yield f"{where}: {problem}"
        if found := EDGE.search(line):
            begins, block = found[1] == "BEGIN", found[2]
            if bool(opened.pop(block, "")) == begins:
                yield f"{where}: BEGIN {block} and END {block} must come in pairs."
            if begins:
                opened[block] = where
    for block, where in opened.items():
        yield f"{where}: this BEGIN {block} has no END {block}."
    if cell.block == "solution" and not is_marked:
        yield (
            f"{cell.where()}: this would leak: no line of the cell is marked `# SOLUTION`. "
            "Mark the answer, or move the cell out of the SOLUTION block."
        )


def _explain_leak(cell: MasterCell, number: int, master: Master, *, in_block: bool) -> str:
    """Say why the solution marker on this line would not hide what it is meant to."""
    line = cell.source.split("\n")[number - 1]
    if cell.block != "solution":
        return "its cell is not inside a raw `# BEGIN SOLUTION` block."
    if SOLUTION_EDGE.match(line):
        return ""
    if not (OTTERS_MARKER if master.from_otter else LINE_MARKER).search(line):
        return "write the marker exactly as `# SOLUTION` or `# BEGIN SOLUTION`."
    if in_block:
        return ""
    if LINE_MARKER.match(line.strip()):
        return "`# SOLUTION` removes only its own line, not the next."
    nodes = ast.walk(parse_cell(cell.source)[1])
    simple = (node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body"))
    if any(node.lineno <= number <= (node.end_lineno or 0) != node.lineno for node in simple):
        return f"`# SOLUTION` removes one line, and the statement has several. {USE_A_BLOCK}"
    return ""


def _explain_other_marker(line: str, cell: MasterCell, master: Master) -> str:
    if TEST_MARKER.search(line):
        return "test cells are not run outside a raw `# BEGIN TESTS` block."
    if "# BEGIN PLUGIN" in line:
        return "Otter's plugins are not run."
    if line.rstrip().endswith("# SEED") and master.seeding is None:
        return "`# SEED` needs a `seed` in the ASSIGNMENT CONFIG of a master with Otter's tests."
    if found := OTHER_MARKER.search(line):
        exact = re.sub(r"^(BEGIN|END)\s*", r"\1 ", found[1].upper())
        if found[0].rstrip() != f"# {exact}":
            return f"this would go to students: write the marker exactly as `# {exact}`."
        if "PROMPT" in exact and cell.block != "solution":
            return f"`# {exact}` works only in a cell inside a SOLUTION block."
    return ""


def lint_stub(origin: MasterCell, stub: str) -> Iterator[str]:
    """Say what is wrong with a code cell as Otter left it."""
    lines = origin.source.split("\n")
    marked = [number for number, line in enumerate(lines, start=1) if _looks_like_marker(line)]
    if parse_cell(stub)[2]:
        header = (n for n in marked if lines[n - 1].partition("#")[0].rstrip().endswith(":"))
        where = origin.where(next(header, min(marked, default=1)))
        yield f"{where}: without its solution, the student's cell would not parse. {USE_A_BLOCK}"
    # From `a[0] = b[1] == 2`, Otter removes only what follows the last `]`.
    for kept in re.findall(r"^(.*\]\s*=.*\]\s*=) \.\.\.$", stub, re.MULTILINE):
        for number in (n for n in marked if lines[n - 1].startswith(kept)):
            yield f"{origin.where(number)}: this would leak: `{kept.strip()}` would stay. {USE_A_BLOCK}"


# Shorter solutions, such as a choice or `len(x)`, turn up elsewhere by chance.
SHORTEST_TELLING_SOLUTION = 24


def _list_bare_lines(text: str) -> list[str]:
    """List the lines without their comments and spaces."""
    lines = (re.sub(r"\s+", "", line.partition("#")[0]) for line in text.split("\n"))
    return [line for line in lines if line]


def list_telling_solutions(master: Master, stubs: Mapping[str, str]) -> dict[str, str]:
    """List by place what each solution has that its stub lacks, if that is long enough to tell."""
    found = {}
    for question in master.questions:
        cells = [c for c in master.cells if c.question == question.name and c.block == "solution"]
        lines = _list_bare_lines("\n".join(cell.source for cell in cells))
        given = Counter(_list_bare_lines(stubs.get(question.name, "")))
        removed = "".join(line.removeprefix("return") for line in lines if not given[line])
        if len(removed) >= SHORTEST_TELLING_SOLUTION:
            found[cells[0].where()] = removed
    return found


def find_copied_solutions(solutions: Mapping[str, str], texts: Mapping[str, str]) -> Iterator[str]:
    """Find the solutions that stand whole in one of `texts`, the files that students get."""
    for name, text in texts.items():
        # Once without comments, which may interrupt a copy, and once with, as they may hold one.
        lines = [*_list_bare_lines(text), "\n", *_list_bare_lines(text.replace("#", ""))]
        flat = "".join(lines).replace("return", "")
        for where, solution in solutions.items():
            if solution in flat:
                yield f"{where}: this would leak: the solution also stands in {name}."


# These show a master or a check file under any name, such as an editor's backup.
STAFF_TEXT = re.compile(
    rb"# ?BEGIN (SOLUTION|QUESTION)\b|# ?SOLUTION( NO PROMPT)?[ \t]*(\r?$|\\n|\")"
    rb"|^from autograder\b",
    re.MULTILINE,
)


STAFF_MODULES = {"smac", "autograder", "hidden", "reference", "answers", "solutions"}
CHECK_FILES = ("public.py", "hidden.py")
HIDE_IT = "Move it to hidden.py, and use `to_look_like` or `to_be_one_of` in public.py."
COMPARISONS = ("isclose", "allclose", "array_equal", "equals")


def lint_files(assignment: OwnAssignment) -> Iterator[str]:
    """Lint the files that students get, the staff's Python files, and the checks in those."""
    master = assignment.master
    yield from _lint_checks(assignment)
    yield from _find_staff_text(master)
    for path in sorted(assignment.folder.glob("tests/*.py")):
        yield f"{path}:1: Otter's test files are not run. Put tests in a TESTS block of the master."
    modules = {path for path in master.files.values() if path.suffix == ".py"}
    staff = set(assignment.folder.glob("*.py")) - modules - set(master.grading_files.values())
    lacking = {path.stem for path in assignment.folder.glob("*.py")} - {p.stem for p in modules}
    for path in sorted(modules | staff):
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError as error:
            yield f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}"
            continue
        if path in modules:
            problems = _lint_module(tree, STUDENTS_LACK | lacking)
        else:
            problems = _lint_staff_file(tree, path.name, master)
        yield from (f"{path}:{getattr(node, 'lineno', 1)}: {text}" for node, text in problems)


def _find_staff_text(master: Master) -> Iterator[str]:
    staff = [master.path.with_name(name) for name in STAFF_FILES]
    secrets = {path.read_bytes().strip(): path.name for path in staff if path.is_file()}
    for path in master.files.values():
        data = path.read_bytes()
        if found := STAFF_TEXT.search(data):
            line = data.count(b"\n", 0, found.start()) + 1
            yield f"{path}:{line}: this would leak: this listed file holds solutions or checks."
        elif data.strip() and (original := secrets.get(data.strip())):
            yield f"{path}:1: this would leak: it is a copy of {original}."


def _lint_checks(assignment: OwnAssignment) -> Iterator[str]:
    checks = [check for check in assignment.checks if not check.live]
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


# Each problem of a Python file, after the node that has it.
Problems = Iterator[tuple[ast.AST, str]]


def _lint_module(tree: ast.Module, lacking: set[str]) -> Problems:
    for node in ast.walk(tree):
        for name in _list_packages(node) & lacking:
            yield node, f"students get this file, but not `{name}`."


def _lint_staff_file(tree: ast.Module, name: str, master: Master) -> Problems:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for index, node in enumerate(functions):
        if any(earlier.name == node.name for earlier in functions[:index]):
            yield node, f"a function above is also called `{node.name}`, and would be lost."
        parameters = [parameter.arg for parameter in node.args.args]
        if not any(ast.unparse(line).startswith("check") for line in node.decorator_list):
            if parameters == ["student"] and node.name not in used:
                yield node, f'`{node.name}` would never run. Put `@check("question")` above it.'
        elif name not in CHECK_FILES:
            yield node, "only the checks in public.py and hidden.py are run."
        elif not _looks_at_student(node):
            yield node, f"`{node.name}` demands nothing, so it can't fail."
        else:
            yield from _find_returns(node)
    yield from _lint_statements(tree, is_check_file=name in CHECK_FILES)
    if name == "public.py":
        yield from _lint_public_file(tree, master)


def _looks_at_student(check: ast.FunctionDef) -> bool:
    parts = [part for statement in check.body for part in ast.walk(statement)]
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    return any(map(called, parts)) and any(given.arg in names for given in check.args.args)


def _find_returns(check: ast.FunctionDef) -> Problems:
    for node in walk_scope(check.body):
        value = node.value if isinstance(node, ast.Return | ast.Yield) else None
        if value and not ast.unparse(value).startswith(("expect(", "fail(", "None")):
            yield node, "a check's result is not used. Call `fail(...)`."


def _lint_statements(tree: ast.Module, *, is_check_file: bool) -> Problems:
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value) if _is_idle(value):
                yield node, "this line demands nothing. Write `expect(...).to_...(...)`."
            case ast.Attribute(attr=name) if is_check_file and name.startswith("assert_"):
                yield node, f"a failed `{name}` counts as a broken check. Use `expect`."
            case ast.Assert() if is_check_file:
                yield node, "a failed `assert` counts as a broken check. Use `fail(...)`."
            case ast.AsyncFunctionDef() if is_check_file:
                yield node, "an `async` function would never run. Use a plain `def`."


def _is_idle(line: ast.expr) -> bool:
    return isinstance(line, ast.Attribute | ast.Compare) or called(line) in ("expect", *COMPARISONS)


def _lint_public_file(tree: ast.Module, master: Master) -> Problems:
    """Find what can't work in the students' copy of public.py, or would give an answer away."""
    practice = {question.name for question in master.questions if not question.points}
    # The build takes the imports of reference functions out of that copy.
    for statement in filterfalse(is_reference_import, tree.body):
        results = _find_call_results(statement)
        for node in ast.walk(statement):
            match node:
                case ast.Name("__file__"):
                    yield node, "students have this file in another place. Use literal values."
                case ast.ImportFrom(module="autograder.kit", level=0):
                    pass
                case _ if getattr(node, "level", 0) or _list_packages(node) & STAFF_MODULES:
                    advice = "For results, put `from . import solution` at the top of the file."
                    yield node, f"students get public.py, so it can't import this. {advice}"
                case ast.Attribute(subject, "to_equal" | "to_choose"):
                    if not (_is_from_a_call(subject, results) or _checks(statement, practice)):
                        yield node, f"this would leak: students can read the answer. {HIDE_IT}"


def _checks(statement: ast.stmt, questions: set[str]) -> bool:
    """Say whether a statement is a check of one of these questions."""
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Call(args=[ast.Constant(name), *_])]):
            return name in questions
    return False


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
