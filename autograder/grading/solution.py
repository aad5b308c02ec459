"""Make a question's checks from its solution, where the check files leave that to the master.

The master runs once in the sandbox, and is read through the same probe as a student's notebook.
Only plain data comes back, and that stays in the grader.
"""

import ast
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from autograder.course.assignments import Assignment
from autograder.course.question import Question, TestCode
from autograder.course.solution import (
    find_sort_keys,
    gives_distinct_values,
    is_typed_in,
    parse_solution,
    parse_sources,
    select_statements,
)
from autograder.kit.answers import Answer, Judging, Pages
from autograder.kit.checks import Check
from autograder.kit.judges.compare import Standard
from autograder.kit.judges.same_plot import list_labelled, why_unreadable
from autograder.kit.names import called, find_bound, find_free, is_blank
from autograder.kit.plain import Opaque
from autograder.kit.protocol import Observed, Panel, PlotAxis, Stopped
from autograder.kit.solution import (
    CellPlot,
    CellTest,
    Demand,
    Value,
    describe_form,
    make_check,
)
from autograder.kit.verdicts import Failure
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import RemoteProbe, StudentProcess, start_process
from autograder.sandbox.wire.limits import Limits

SET_UP = 'from selfcheck import Notebook\ngrader = Notebook("")'
# Changes whenever code draws from, seeds or makes a generator that the notebook shares.
RANDOM_STATE = """import hashlib, pickle, random, numpy as np
kinds = (np.random.Generator, np.random.RandomState, random.Random)
own = [value for value in list(globals().values()) if isinstance(value, kinds)]
hashlib.sha256(pickle.dumps((random.getstate(), np.random.get_state(), own))).hexdigest()"""
# A test cell that draws random numbers must give one result this many times more.
REPEATS = 30
FUNCTION = Opaque("a function or a class")
ADD_TEST = """Add a test cell below the solution, and put your own example in it:
    # BEGIN TESTS
    # HIDDEN
    {example}
    # END TESTS"""
ADD_CHECK = """Add this to hidden.py:
    from autograder.kit import check, expect
    from . import solution

    @check("{question}")
    def varies_rightly(student):
        "Varies as it should."
        expect(student.{name}).to_resemble(solution.{name}, on=[YOUR_ARGUMENTS])"""


@contextmanager
def open_notebook(
    assignment: Assignment,
    sandbox: Sandbox,
    sources: Sequence[str],
    seed: str = "0",
    limits: Limits | None = None,
) -> Iterator[StudentProcess]:
    """Give a process that has the assignment's files, and has run these cells."""
    master = assignment.master
    files = master.files | master.grading_files
    # The sandbox picks the libraries to preload by the code that is to come.
    code = "\n".join([*sources, *(cell.source for cell in master.cells if cell.kind == "code")])
    with start_process(sandbox, limits or master.limits, files, seed, code) as process:
        try:
            for number, source in enumerate(sources, start=1):
                process.run_cell(source, number)
            yield process
        finally:
            # A file that the solution wrote must be gone before a student's code runs.
            shutil.rmtree(process.scratch, ignore_errors=True)


def run_master_cell(process: StudentProcess, assignment: Assignment, index: int) -> str:
    """Run the master's cell of this index, if it is code. Gives its error, if any."""
    cell, seeding = assignment.master.cells[index], assignment.master.seeding
    if cell.kind != "code":
        return ""
    if seeding:
        with suppress(Stopped):
            process.seed_next_cell(seeding.seed, seeding.variable)
    try:
        crash = process.run_cell(cell.as_run(), index + 2)
    except Stopped as stop:
        return f"{cell.where()}: the solution notebook does not run. This cell {stop.what}."
    return f"{cell.where()}: the solution notebook does not run. It {crash}" if crash else ""


@dataclass(frozen=True)
class Rule:
    """A demand, and how it counts. These are the arguments of the kit's `make_check`."""

    demand: Demand
    weight: float
    public: bool


@dataclass
class Solved:
    """What one question's solution gave, and the checks that follow from it."""

    assignment: Assignment
    question: Question
    # Whether its names and its plot are compared, since no check file gives its points.
    is_compared: bool
    # Plain data by name. What is not plain data is `Opaque`.
    values: dict[str, Any] = field(default_factory=dict)
    panels: list[Panel] = field(default_factory=list)
    results: list[tuple[TestCode, Observed]] = field(default_factory=list)
    # Whether its cells draw random numbers, and whether a test cell's result varies.
    is_random: bool = False
    varies: bool = False
    # Why it could not be read, with the place.
    error: str = ""

    def select_code(self, names: Iterable[str]) -> list[ast.stmt]:
        """Select the statements of the solution that go into these names."""
        return select_statements(names, parse_solution(self.assignment.master, self.question.name))

    @cached_property
    def rules(self) -> list[Rule]:
        """Those that students get, and then the hidden ones."""
        is_lab = self.assignment.master.lab
        rules = [Rule(demand, 1, is_lab) for demand in _list_demands(self)]
        for code, seen in self.results:
            weight = code.weight if code.hidden or is_lab else 0
            rules.append(Rule(_make_cell_test(self, code, seen), weight, not code.hidden))
        if self.question.all_or_nothing and (earning := [rule for rule in rules if rule.weight]):
            rules = [rule if rule is earning[-1] else replace(rule, weight=0) for rule in rules]
        return sorted(rules, key=lambda rule: not rule.public)

    @cached_property
    def form_rules(self) -> list[Rule]:
        """The student's check of each answer that no other public check looks at."""
        return [Rule(form, 0, True) for form in _list_forms(self)]

    @cached_property
    def problems(self) -> list[str]:
        """Why the solution alone can't make a fair check, and what to add."""
        if self.error:
            return [self.error]
        return [*_find_unfair_tests(self), *filter(None, [_explain_unfair_answer(self)])]


# By the assignment's folder and fingerprint, so that its copies and forked workers share a run.
_SOLVED: dict[tuple[object, str], dict[str, Solved]] = {}


def read_solution(assignment: Assignment, sandbox: Sandbox) -> dict[str, Solved]:
    """Read each solution that a check is to be made from. The master is run once in a process."""
    master = assignment.master
    found = {
        question.name: Solved(assignment, question, assignment.is_compared(question))
        for question in master.questions
        if not question.written
        and (assignment.is_compared(question) or question.name in master.test_code)
    }
    if not found:
        return {}
    if (key := (assignment.folder, assignment.fingerprint)) not in _SOLVED:
        _fill_in_solutions(found, assignment, sandbox)
        _SOLVED[key] = found
    return _SOLVED[key]


def _fill_in_solutions(found: dict[str, Solved], assignment: Assignment, sandbox: Sandbox) -> None:
    master, error, before = assignment.master, "", ""
    last = max(at for at, cell in enumerate(master.cells) if cell.question in found)
    solutions = [
        (at, c) for at, c in enumerate(master.cells) if (c.block, c.kind) == ("solution", "code")
    ]
    with open_notebook(assignment, sandbox, [SET_UP]) as process:
        for at, cell in enumerate(master.cells[: last + 1]):
            solved = found.get(cell.question or "")
            own = [index for index, other in solutions if other.question == cell.question]
            if solved and own[:1] == [at] and not error:
                before = _read_random_state(process)
            failure = "" if error else run_master_cell(process, assignment, at)
            # Otter allows a cell that fails, so only a compared solution's own error counts there.
            error = error or (failure if solved or not master.tests else "")
            if solved and own[-1:] == [at]:
                solved.error = error or _fill_in(solved, process, own)
                solved.is_random = not error and before != _read_random_state(process)


def _read_random_state(process: StudentProcess) -> str:
    # With no seed, a fork keeps the notebook's random numbers.
    with closing(RemoteProbe(process, "")) as probe:
        return str(probe.evaluate(RANDOM_STATE, {}).result)


def _fill_in(solved: Solved, process: StudentProcess, cells: list[int]) -> str:
    """Fill in what the solution has just given. Gives the error, if that fails."""
    assignment, question = solved.assignment, solved.question
    has_generator = "default_rng" in question.model_answer
    with closing(RemoteProbe(process, "0", [number + 2 for number in cells])) as probe:
        try:
            for name in assignment.asked_names[question.name]:
                answer = Answer(name, Judging(probe, 0, 0, 0))
                is_function = answer.look_up().kind == "function"
                solved.values[name] = FUNCTION if is_function else answer.value
            if _asks_for_plot(solved):
                solved.panels = _drop_needless_labels(probe.draw_cells().panels, question)
            if solved.panels:
                # Beside a plot, a variable that only the text names is more likely a column.
                told = re.findall(r"\w+", " ".join(assignment.list_stubs(question.name)))
                solved.values = {n: v for n, v in solved.values.items() if n in told}
            for code in assignment.master.test_code.get(question.name, ()):
                before = probe.evaluate(RANDOM_STATE, {}).result
                seen = probe.evaluate(code.source, {})
                may_vary = before != probe.evaluate(RANDOM_STATE, {}).result or has_generator
                repeats = (probe.evaluate(code.source, {}) for _ in range(REPEATS * may_vary))
                solved.varies |= any(_show_run(again) != _show_run(seen) for again in repeats)
                result = Pages(probe, float("inf")).fill_in(seen.result)
                panels = _drop_needless_labels(seen.panels, question)
                solved.results.append((code, replace(seen, result=result, panels=panels)))
        except Failure as failure:
            return f"{question.where}: in the solution, {failure.problem}"
        except Stopped as stop:
            return f"{question.where}: a test of the solution {stop.what}."
    return ""


def _drop_needless_labels(panels: list[Panel], question: Question) -> list[Panel]:
    """Drop the label that pandas or seaborn adds by itself to an axis whose ticks are names."""

    def drop(axis: PlotAxis, keyword: str) -> PlotAxis:
        is_own = not axis.names or keyword in question.model_answer
        return axis if is_own else replace(axis, label="")

    return [replace(p, x=drop(p.x, "xlabel"), y=drop(p.y, "ylabel")) for p in panels]


def _asks_for_colour(question: Question) -> bool:
    return bool(re.search(r"\b(colou?r|hue)", question.prompt, re.IGNORECASE))


def _show_run(seen: Observed) -> str:
    return repr((seen.result if not has_objects(seen.result) else None, seen.printed))


def _asks_for_plot(solved: Solved) -> bool:
    """Say whether the student is to draw, and not only to work out what given lines draw."""
    stub = parse_sources(solved.assignment.list_stubs(solved.question.name))
    plain = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.ClassDef)
    gaps = [s for s in stub if not isinstance(s, plain) and any(map(is_blank, ast.walk(s)))]
    objects = [v.description for v in solved.values.values() if isinstance(v, Opaque)]
    is_drawn = any(re.search(r"Axes|Figure|Grid|Container|Collection", kind) for kind in objects)
    return solved.is_compared and (bool(gaps) or is_drawn or not solved.values)


def has_objects(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_objects, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Opaque)


def _is_object(value: Any) -> bool:
    return has_objects(value) and value is not FUNCTION


def _list_demands(solved: Solved) -> Iterator[Demand]:
    question = solved.question
    if not solved.is_compared or (solved.is_random and not question.seeded):
        return
    for name, value in solved.values.items():
        if not has_objects(value):
            yield Value(name, value, _choose_standard(question, value, solved.select_code([name])))
    if solved.panels:
        yield CellPlot(solved.panels, coloured=_asks_for_colour(question))


def _make_cell_test(solved: Solved, code: TestCode, seen: Observed) -> CellTest:
    question, body = solved.question, parse_sources([code.source])
    names = [name for name in solved.values if name in find_free(body)]
    names = names or list(solved.values) or [question.name]
    assert isinstance(body[-1], ast.Expr)
    last = body[-1].value
    calls = last.elts if isinstance(last, ast.List | ast.Tuple) else []
    is_list = bool(calls) and isinstance(seen.result, list) and len(calls) == len(seen.result)
    value, first = (seen.result[0], calls[0]) if is_list else (seen.result, last)
    # The order of a function's result comes from its code, and any other from the test's.
    steps: list[ast.stmt] = (
        solved.select_code(names) if called(first) in names else [ast.Expr(first)]
    )
    standard = replace(_choose_standard(question, value, steps), exact=True)
    result = None if seen.panels else seen.result
    right = Observed(result, printed=seen.printed, raised=seen.raised[:1], panels=seen.panels)
    given = _list_given_data(solved, find_free(body)) if code.hidden else ""
    options = code.hint, is_list, _asks_for_colour(question), given
    return CellTest(code.title, code.source, names, right, standard, *options)


def _list_given_data(solved: Solved, names: set[str]) -> str:
    """Give the handout's statements above a question that make these names, but for its answers."""
    assignment = solved.assignment
    cells = assignment.master.cells
    last = max(at for at, cell in enumerate(cells) if cell.question == solved.question.name)
    given = [c.as_run() for c in cells[:last] if c.kind == "code" and c.block != "solution"]
    answers = set[str]().union(*assignment.answer_names.values())
    statements = [
        statement
        for statement in parse_sources(given)
        if not isinstance(statement, ast.Import | ast.ImportFrom)
        and answers.isdisjoint(find_bound([statement]))
    ]
    wanted = names & find_bound(statements)
    return "\n".join(map(ast.unparse, select_statements(wanted, statements))) if wanted else ""


def _choose_standard(question: Question, value: Any, statements: list[ast.stmt]) -> Standard:
    """Say how alike an answer must be to a value, from the statements that gave it."""
    keys = find_sort_keys(statements)
    ordered: Any = None
    if isinstance(value, pd.DataFrame):
        labels = {*value.columns, *value.index.names}
        ordered = keys is not None and (keys if keys and labels.issuperset(keys) else True)
    elif isinstance(value, pd.Series):
        # Without labels, only its place says which row an item belongs to.
        has_labels = value.index.dtype.kind not in "iu" or value.index.name is not None
        ordered = True if keys is not None else False if has_labels else None
    elif gives_distinct_values(statements):
        ordered = False
    # The question's own key decides. Where it agrees, the columns still say which rows are tied.
    if question.ordered is not None and not (question.ordered and ordered):
        ordered = question.ordered
    # Letter case and spaces count in text that is worked out, and not in text that is typed.
    return Standard(within=question.within, exact=not is_typed_in(statements), ordered=ordered)


def _list_forms(solved: Solved) -> Iterator[Demand]:
    assignment, question = solved.assignment, solved.question.name
    if not solved.is_compared or any(
        c.public and c.question == question for c in assignment.checks
    ):
        return
    shown = [rule.demand for rule in solved.rules if rule.public]
    seen = {demand.name for demand in shown if isinstance(demand, Value)}
    seen.update(*(demand.names for demand in shown if isinstance(demand, CellTest)))
    # Beside a value or a plot, an object such as a scaler or an Axes is only a means.
    if solved.panels or not all(map(has_objects, solved.values.values())):
        seen.update(name for name, value in solved.values.items() if _is_object(value))
    for name, value in solved.values.items():
        if name not in seen:
            yield describe_form(name, None if has_objects(value) or solved.is_random else value)
    if solved.panels and not assignment.master.lab:
        yield CellPlot([], list_labelled(solved.panels))


def _find_unfair_tests(solved: Solved) -> Iterator[str]:
    if solved.varies:
        yield describe_randomness(solved)
    for code, seen in solved.results:
        if seen.crash and not seen.crash.line.startswith("raise"):
            yield f"{code.where}: this test cell {seen.crash} Each test cell runs by itself."
        elif seen.panels and (reason := why_unreadable(seen.panels)):
            yield f"{code.where}: the solution {reason}. Give the question `manual: true`."
        elif _drops_a_result(code, solved) and seen.result is not None:
            yield (
                f"{code.where}: only the last line's result is compared. Put the calls in one "
                "list, as in `[f(1), f(2)]`, or each in a cell of its own."
            )
        elif has_objects(seen.result) and not seen.panels:
            yield (
                f"{code.where}: this gives an object, which can't be compared. End the cell in "
                "plain data, such as one of the object's attributes or a method's result."
            )


def _explain_unfair_answer(solved: Solved) -> str:
    """Say why an answer can't be compared with the solution's, or give nothing if it can."""
    question, master = solved.question, solved.assignment.master
    start = f"{question.where}: the solution of `{question.name}`"
    if not solved.is_compared or not (question.points or master.lab):
        return ""
    if solved.panels and (reason := why_unreadable(solved.panels)):
        return f"{start} {reason}. Add the line `manual: true`."
    if not question.points:
        return ""
    # A public test cell outside a lab is only an example.
    earning = [rule.demand for rule in solved.rules if master.lab or not rule.public]
    cells = [demand for demand in earning if isinstance(demand, CellTest)]
    # A test can ask something fixed of random numbers, such as how many, but not of a model.
    has_model = any(map(_is_object, solved.values.values()))
    if solved.is_random and not question.seeded and (has_model or not cells):
        return describe_randomness(solved)
    tested = {name for cell in cells for name in cell.names}
    tested |= find_free(solved.select_code(tested))
    # An object, such as a model or an Axes, is also tested by its plot or by what is made from it.
    used = find_free(parse_solution(master, question.name)) if earning else set()
    for name, value in solved.values.items():
        is_untested_object = _is_object(value) and not solved.panels and name not in used
        if name not in tested and (value is FUNCTION or is_untested_object):
            example = f"{name}(YOUR_ARGUMENTS)" if value is FUNCTION else f"{name}.predict(X)"
            kind = value.description if isinstance(value, Opaque) else "made of objects"
            advice = ADD_TEST.format(example=example)
            return f"{question.where}: `{name}` is {kind}, and no hidden test uses it. {advice}"
    if earning:
        return ""
    return (
        f"{start} leaves nothing to compare. Store the answer, as in "
        f"`{question.name} = ...  # SOLUTION`, or add the line `manual: true`."
    )


def _drops_a_result(code: TestCode, solved: Solved) -> bool:
    """Say whether a test cell calls a function on a line of its own, and again in its last."""
    lines = [line.value for line in ast.parse(code.source).body if isinstance(line, ast.Expr)]
    *earlier, last = map(called, lines)
    return last in solved.values and last in earlier


def describe_randomness(solved: Solved) -> str:
    question = solved.question
    start = (
        f"{question.where}: the solution of `{question.name}` is random, so right answers differ."
    )
    if functions := [name for name, value in solved.values.items() if value is FUNCTION]:
        return f"{start} " + ADD_CHECK.format(question=question.name, name=functions[0])
    return (
        f"{start} Give it a fixed `random_state=0`, and say so in the text. If it draws from a "
        "seeded generator and the text fixes every draw, add the line `seeded: true`. Random data "
        "above it needs a seed too. Or else ask for a function, which hidden.py can check."
    )


def list_checks(assignment: Assignment, sandbox: Sandbox, *, forms: bool = False) -> list[Check]:
    """List all of an assignment's checks: the check files', the solution's and the live tests.

    With `forms`, also the students' checks of form, which a score never depends on.
    """
    made = []
    for name, solved in read_solution(assignment, sandbox).items():
        if solved.problems:
            made.append(_make_faulty_check(name, solved.problems[0]))
            continue
        for rule in [*solved.form_rules, *solved.rules] if forms else solved.rules:
            made.append(make_check(name, rule.demand, rule.weight, rule.public))
    return sorted([*assignment.checks, *made], key=lambda check: not check.public)


def _make_faulty_check(question: str, problem: str) -> Check:
    """Make a check that leaves the question not graded, and says why."""

    def refuse(_: object) -> None:
        raise RuntimeError(problem)

    return Check(question, "The solution can be compared with.", refuse, 1)
