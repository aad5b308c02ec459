"""Find mistakes and leaks in a master, its files and its checks, without running anything."""

import ast
import difflib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from autograder.authoring.public_checks import is_reference_import
from autograder.authoring.scaffold import NAME_RULE, is_assignment_name
from autograder.course.assignments import OwnAssignment
from autograder.course.master import Master
from autograder.course.master_cells import MasterCell
from autograder.course.master_settings import COMPARING_KEYS, STAFF_FILES
from autograder.course.question import Question
from autograder.notebooks.cells import PLACEHOLDER
from autograder.notebooks.code import parse_cell

STUDENTS_LACK = ("smac", "autograder", "otter")
GRADER_METHODS = ("check", "check_all", "hint", "slider")
LOCAL_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img\b[^>]*\bsrc=["'])(?!\w+:)([^\s)"']+)""")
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
            yield from _lint_imports(cell)
            yield from _lint_grader_calls(cell, master)
        elif cell.block != "solution":
            yield from _lint_prose(cell, master)


def _lint_question(question: Question, cells: list[MasterCell], has_tests: bool) -> Iterator[str]:
    solution = [cell for cell in cells if cell.block == "solution"]
    has_code = any(cell.kind == "code" for cell in solution)
    if not (question.written or has_code or has_tests):
        yield f"{question.where}: the solution has no code cell. For a written answer, add `manual: true`."
    above = takewhile(lambda cell: cell.block is None, cells)
    if question.written and not any(cell.kind == "markdown" for cell in above):
        yield f"{question.where}: ask the question in a Markdown cell below this one."
    for index, cell in enumerate(cells):
        if cell.block != "prompt":
            continue
        if not question.is_prose or cell.kind == "code":
            yield (
                f"{cell.where()}: a PROMPT block holds Markdown for a `manual` answer in prose. For "
                "starter code, use `# BEGIN PROMPT` inside the solution's code cell."
            )
        elif solution and index > cells.index(solution[0]):
            yield f"{cell.where()}: the PROMPT block goes above the SOLUTION block."


def _list_packages(node: ast.Import | ast.ImportFrom) -> list[str]:
    """List the top-level packages that an import names."""
    modules = (getattr(node, "module", None) or alias.name for alias in node.names)
    return sorted({module.split(".")[0] for module in modules})


def _lint_imports(cell: MasterCell) -> Iterator[str]:
    lines = cell.source.split("\n")
    for node in ast.walk(parse_cell(cell.source)[1]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            ignored = "".join(lines[node.lineno - 1 : node.lineno]).rstrip().endswith("# IGNORE")
            for name in _list_packages(node):
                if name in STUDENTS_LACK and not ignored:
                    yield f"{cell.where(node.lineno)}: students don't have `{name}`. Remove the import."


def _lint_grader_calls(cell: MasterCell, master: Master) -> Iterator[str]:
    """Check the calls of `grader`. Grading skips them, so no trial would show that they fail."""
    questions = {question.name: question for question in master.questions if not question.part_of}
    for node in ast.walk(parse_cell(cell.source)[1]):
        match node:
            case ast.Attribute(ast.Name("grader"), name) if name not in GRADER_METHODS:
                yield f"{cell.where(node.lineno)}: the students' `grader` has no `{name}`."
            case ast.Call(ast.Attribute(ast.Name("grader"), method), [ast.Constant(str(name))]):
                if name not in questions:
                    yield f"{cell.where(node.lineno)}: there is no question `{name}`."
                elif method == "hint" and not questions[name].hint:
                    yield f"{cell.where(node.lineno)}: `{name}` has no `hint` key."


def _lint_prose(cell: MasterCell, master: Master) -> Iterator[str]:
    if cell.block is None and cell.source == PLACEHOLDER:
        yield f"{cell.where()}: remove this cell. The build adds the place for the answer."
    for number, line in enumerate(cell.source.split("\n"), start=1):
        for name in map(unquote, LOCAL_PICTURE.findall(line)):
            if name.removeprefix("./") not in master.files:
                yield (
                    f"{cell.where(number)}: students would not get `{name}`. Put it in the "
                    "assignment's folder, and list it under `files`."
                )


MARKERS = (
    "SOLUTION",
    "SOLUTION NO PROMPT",
    "BEGIN SOLUTION",
    "BEGIN SOLUTION NO PROMPT",
    "END SOLUTION",
)
LINE_MARKER = re.compile(r"(# ?SOLUTION|# SOLUTION NO PROMPT)\s*$")
# Otter blanks the line whatever follows.
OTTERS_MARKER = re.compile(r"# ?SOLUTION")
BEGIN = re.compile(r"\s*# BEGIN SOLUTION( NO PROMPT)?\s*$")
END = re.compile(r"\s*# END SOLUTION\s*$")
# Otter acts on these at the end of a line, and only in this spelling.
OTHER_MARKER = re.compile(r"#\s*((?:(?:BEGIN|END)\s*)?IGNORE|(?:BEGIN|END)\s*PROMPT)\s*$", re.I)
TEST_MARKER = re.compile(
    r"^\s*(#+\s*HIDDEN|##\s*TEST\s*##|#+\s*(BEGIN )?HIDDEN TESTS?)[\s#]*$|# BEGIN TEST CONFIG", re.I
)
IN_PROSE = re.compile(r"(#|<!--) ?((BEGIN|END) )?SOLUTION|^\*\*SOLUTION:?\*\*")
IN_QUESTION_PROSE = re.compile(
    r"(#+ *solution\W*$|\*\*solution:?\*\*|<!--\s*(solution|answer))", re.I
)
# Shorter solutions, such as a choice or `len(x)`, turn up elsewhere by chance.
SHORTEST_TELLING_SOLUTION = 24


def _looks_like_marker(line: str) -> bool:
    return any(
        re.match(r"((BEGIN|END)\s*)?SOLUTION\b", comment)
        or difflib.get_close_matches(comment.upper(), MARKERS, cutoff=0.87)
        for comment in map(str.strip, line.split("#")[1:])
    )


def lint_markers(master: Master) -> Iterator[str]:
    for cell in master.cells:
        if cell.kind == "code":
            yield from _lint_solution_markers(cell)
            yield from _lint_other_markers(cell)
        elif cell.block != "solution":
            for number, line in enumerate(cell.source.split("\n"), start=1):
                if IN_PROSE.search(line) or (cell.question and IN_QUESTION_PROSE.match(line)):
                    yield f"{cell.where(number)}: text outside a SOLUTION block goes to students."


def _lint_solution_markers(cell: MasterCell) -> Iterator[str]:
    _, tree, broken = parse_cell(cell.source)
    for part in broken:
        yield f"{cell.where(part.line)}: this line {part.error}."
    simple = [n for n in ast.walk(tree) if isinstance(n, ast.stmt) and not hasattr(n, "body")]
    opened, marked = 0, False
    for number, line in enumerate(cell.source.split("\n"), start=1):
        if not _looks_like_marker(line) or (cell.from_otter and line.strip() == "## solution ##"):
            continue
        marked, where = True, cell.where(number)
        if cell.block != "solution":
            yield f"{where}: this would leak: its cell is not inside a raw `# BEGIN SOLUTION` block."
        elif BEGIN.match(line) or END.match(line):
            if bool(opened) == bool(BEGIN.match(line)):
                yield f"{where}: BEGIN SOLUTION and END SOLUTION must come in pairs."
            opened = number if BEGIN.match(line) else 0
        elif not (OTTERS_MARKER if cell.from_otter else LINE_MARKER).search(line):
            yield f"{where}: this would leak: write the marker exactly as `# SOLUTION` or `# BEGIN SOLUTION`."
        elif not opened and LINE_MARKER.match(line.strip()):
            yield f"{where}: this would leak: `# SOLUTION` removes only its own line, not the next."
        elif not opened and any(
            n.lineno <= number <= (n.end_lineno or 0) != n.lineno for n in simple
        ):
            yield (
                f"{where}: this would leak: `# SOLUTION` removes one line, and the statement has "
                "several. Put it between `# BEGIN SOLUTION` and `# END SOLUTION`."
            )
    if opened:
        yield f"{cell.where(opened)}: this BEGIN SOLUTION has no END SOLUTION."
    if cell.block == "solution" and not marked:
        yield (
            f"{cell.where()}: this would leak: no line of the cell is marked `# SOLUTION`. "
            "Mark the answer, or move the cell out of the SOLUTION block."
        )


def _lint_other_markers(cell: MasterCell) -> Iterator[str]:
    opened: dict[str, int] = {}
    for number, line in enumerate(cell.source.split("\n"), start=1):
        where = cell.where(number)
        if TEST_MARKER.search(line):
            yield f"{where}: test cells are not run outside a raw `# BEGIN TESTS` block."
        elif "# BEGIN PLUGIN" in line:
            yield f"{where}: Otter's plugins are not run."
        elif found := OTHER_MARKER.search(line):
            exact = re.sub(r"^(BEGIN|END)\s*", r"\1 ", found[1].upper())
            edge, _, block = exact.rpartition(" ")
            if found[0].rstrip() != f"# {exact}":
                yield f"{where}: this would go to students: write the marker exactly as `# {exact}`."
            elif block == "PROMPT" and cell.block != "solution":
                yield f"{where}: `# {exact}` works only in a cell inside a SOLUTION block."
            elif edge == "BEGIN" and block not in opened:
                opened[block] = number
            elif edge and (edge == "BEGIN" or not opened.pop(block, 0)):
                yield f"{where}: BEGIN {block} and END {block} must come in pairs."
    for block, number in opened.items():
        yield f"{cell.where(number)}: this BEGIN {block} has no END {block}."


def lint_stub(origin: MasterCell, stub: str) -> Iterator[str]:
    """Say what is wrong with a code cell as Otter left it."""
    remedy = "Put whole statements between `# BEGIN SOLUTION` and `# END SOLUTION`."
    lines = origin.source.split("\n")
    marked = [number for number, line in enumerate(lines, start=1) if _looks_like_marker(line)]
    if parse_cell(stub)[2]:
        header = (n for n in marked if lines[n - 1].partition("#")[0].rstrip().endswith(":"))
        where = origin.where(next(header, min(marked, default=1)))
        yield f"{where}: without its solution, the student's cell would not parse. {remedy}"
    # From `a[0] = b[1] == 2`, Otter removes only what follows the last `]`.
    for kept in re.findall(r"^(.*\]\s*=.*\]\s*=) \.\.\.$", stub, re.MULTILINE):
        for number in (n for n in marked if lines[n - 1].startswith(kept)):
            yield f"{origin.where(number)}: this would leak: `{kept.strip()}` would stay. {remedy}"


def _strip_comments_and_spaces(text: str) -> list[str]:
    lines = (re.sub(r"\s+", "", line.partition("#")[0]) for line in text.split("\n"))
    return [line for line in lines if line]


def list_telling_solutions(master: Master, stubs: Mapping[str, str]) -> dict[str, str]:
    """List by place what each solution has that its stub lacks, if that is long enough to tell."""
    found = {}
    for question in master.questions:
        cells = [c for c in master.cells if c.question == question.name and c.block == "solution"]
        lines = _strip_comments_and_spaces("\n".join(cell.source for cell in cells))
        given = Counter(_strip_comments_and_spaces(stubs.get(question.name, "")))
        removed = "".join(line.removeprefix("return") for line in lines if not given[line])
        if len(removed) >= SHORTEST_TELLING_SOLUTION:
            found[cells[0].where()] = removed
    return found


def find_copied_solutions(solutions: Mapping[str, str], texts: Mapping[str, str]) -> Iterator[str]:
    """Find the solutions that stand whole in one of `texts`, the files that students get."""
    flat = {}
    for name, text in texts.items():
        # Once without comments, which may interrupt a copy, and once with, as they may hold one.
        both = [
            *_strip_comments_and_spaces(text),
            "\n",
            *_strip_comments_and_spaces(text.replace("#", "")),
        ]
        flat[name] = "".join(both).replace("return", "")
    for where, solution in solutions.items():
        for name, text in flat.items():
            if solution in text:
                yield f"{where}: this would leak: the solution also stands in {name}."


# These show a master or a check file under any name, such as an editor's backup.
STAFF_TEXT = re.compile(
    rb"# ?BEGIN (SOLUTION|QUESTION)\b|# ?SOLUTION( NO PROMPT)?[ \t]*(\r?$|\\n|\")"
    rb"|^from autograder\b",
    re.MULTILINE,
)


def lint_listed_files(master: Master) -> Iterator[str]:
    staff = [master.path.with_name(name) for name in STAFF_FILES]
    secrets = {path.read_bytes().strip(): path.name for path in staff if path.is_file()}
    for path in master.files.values():
        data = path.read_bytes()
        if found := STAFF_TEXT.search(data):
            line = data.count(b"\n", 0, found.start()) + 1
            yield (
                f"{path}:{line}: this would leak: students get the whole of a listed file, and "
                "this one holds solutions or checks."
            )
        elif data.strip() and (original := secrets.get(data.strip())):
            yield f"{path}:1: this would leak: it is a copy of {original}."
        elif path.suffix == ".py":
            yield from _lint_module(path, master)


def _lint_module(path: Path, master: Master) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        yield f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}"
        return
    unlisted = {p.stem for p in master.path.parent.glob("*.py") if p.name not in master.files}
    unlisted -= {Path(name).stem for name in master.files}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in _list_packages(node):
                if name in STUDENTS_LACK or name in unlisted:
                    yield f"{path}:{node.lineno}: students get this file, but not `{name}`."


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
            if [parameter.arg for parameter in node.args.args] == [
                "student"
            ] and node.name not in used:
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
            if getattr(node, "level", 0) or set(_list_packages(node)) & set(STAFF_ONLY):
                yield (
                    f"{path}:{node.lineno}: students get public.py, so it can't import this. "
                    "For results, put `from . import solution` at the top of the file."
                )
