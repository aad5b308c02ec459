"""A question as the audit sees it: its right answers, and what its checks ask of them."""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, wraps
from typing import Any
from unittest.mock import patch

import numpy as np

from autograder.authoring.answers import KnownAnswer, load_known_answers, solved
from autograder.authoring.trials import select_needed_cells
from autograder.course.assignments import OwnAssignment
from autograder.errors import UserError
from autograder.grading.solution import has_objects, list_checks, open_notebook
from autograder.kit.answers import Call, Judging
from autograder.kit.checks import Check, run_checks
from autograder.kit.judges.evidence import Scaled
from autograder.kit.judges.expectations import AnswerExpectation
from autograder.kit.protocol import Arguments, Calls, Kept, Observed, with_leaves
from autograder.notebooks.cells import Cell, Cells, holds_answer
from autograder.notebooks.code import analyse, parse_cell
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import RemoteProbe, StudentProcess

# The label of the master's own solution, among those of the right answers.
MODEL = "model"
MOST_CALLS = 100
# By its hint, a function that makes a known mistake, under the name of the answer.
Mistaken = dict[str, dict[str, Callable[..., Any]]]


@dataclass(frozen=True, eq=False)
class Subject:
    assignment: OwnAssignment
    question: str
    # The code cells above its answer, with the model solutions in them.
    above: Cells
    answer_cell: Cell
    # The names that its stub leaves for the student to fill.
    names: tuple[str, ...]
    # Tidy code by label, with the model solution first.
    right_answers: dict[str, str]
    wrong_answers: tuple[KnownAnswer, ...]

    @property
    def names_above(self) -> set[str]:
        return {name for cell in self.above for name in analyse(cell.source).binds}

    def make_notebook(self, answer: str, *, whole: bool, also_for: Iterable[str] = ()) -> Cells:
        """Put the answer below all the cells above it, or only those that it and `also_for` need."""
        needed = {name for code in (answer, *also_for) for name in analyse(code).needs}
        above = self.above if whole else select_needed_cells(needed, self.above)
        return (*above, replace(self.answer_cell, source=answer))

    def list_checks(self, sandbox: Sandbox) -> list[Check]:
        return [c for c in list_checks(self.assignment, sandbox) if c.question == self.question]


def find_subjects(assignment: OwnAssignment, only: list[str] | None) -> Iterator[Subject]:
    """Yield the questions whose points come from checks."""
    cells = [cell for cell in solved(assignment) if cell.is_code]
    has_answers = (assignment.folder / "answers.py").is_file()
    all_known = load_known_answers(assignment.folder) if has_answers else []
    for question in assignment.master.questions:
        if question.written or not question.points or (only and question.name not in only):
            continue
        own = [cell for cell in cells if holds_answer(cell.id, question.name)]
        if not own:
            raise UserError(f"{assignment.handout_path} lacks `{question.name}`. Run `smac build`.")
        first, last = cells.index(own[0]), cells.index(own[-1])
        known = [answer for answer in all_known if answer.question == question.name]
        right = {MODEL: "\n".join(cell.source for cell in cells[first : last + 1])}
        for answer in (answer for answer in known if answer.is_right):
            repeats = sum(label.rstrip("'") == answer.label for label in right)
            right[answer.label + "'" * repeats] = answer.source
        yield Subject(
            assignment,
            question.name,
            above=tuple(cell for cell in cells[:first] if not _is_for_the_students_check(cell)),
            answer_cell=own[0],
            names=tuple(assignment.asked_names[question.name]),
            right_answers={label: tidy_code(source) for label, source in right.items()},
            wrong_answers=tuple(answer for answer in known if not answer.is_right),
        )


def tidy_code(source: str) -> str:
    """Drop the comments and use one layout, so that `harmless.txt` survives a reformatting."""
    return ast.unparse(parse_cell(source)[1])


def _is_for_the_students_check(cell: Cell) -> bool:
    return "from selfcheck import" in cell.source or cell.source.startswith("grader.")


@dataclass(frozen=True)
class CheckedCall:
    """A call that a check made of the model solution, with its result as plain data."""

    name: str
    arguments: Arguments
    result: Any
    is_public: bool
    is_plot: bool = False


@dataclass(frozen=True)
class Demands:
    """What a question's checks ask of its functions."""

    calls: list[CheckedCall]
    mistakes: Mistaken
    # Whether they look at what the answer's cell draws.
    cell_plot: bool


class _RecordingProbe(RemoteProbe):
    def __init__(self, process: StudentProcess, names: Iterable[str], cell: int) -> None:
        super().__init__(process, "audit", [cell])
        self.names = set(names)
        self.is_public = True
        self.has_read_cell_plot = False
        self.calls: dict[tuple[bool, str, str], CheckedCall] = {}

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        made = super().call(name, arguments, times)
        self._record(name, arguments, next(iter(made.values), None))
        return made

    def observe(self, name: str, arguments: Arguments, report_arguments: bool) -> Observed:
        seen: Observed = self.request("observe", name, arguments, report_arguments)
        self._record(name, arguments, seen.result)
        return seen

    def draw(self, name: str, arguments: Arguments) -> Any:
        self._record(name, arguments, None, is_plot=True)
        return self.request("draw", name, arguments)

    def draw_cells(self) -> Any:
        self.has_read_cell_plot = True
        return self.request("draw_cells")

    def evaluate(self, source: str, keys: dict[str, str]) -> Observed:
        """Record each call in a test cell whose arguments are plain data."""
        seen: Observed = self.request("evaluate", source, keys)
        for call in ast.walk(ast.parse(source)):
            if isinstance(call, ast.Call) and (name := getattr(call.func, "id", "")) in self.names:
                call.func = ast.parse("lambda *a, **k: (a, k)", mode="eval").body
                given = self.request("evaluate", ast.unparse(call), {})
                if not given.crash and not has_objects(given.result):
                    arguments = Call(*given.result[0], **given.result[1]).arguments
                    result = self.request("observe", name, arguments, False).result
                    self._record(name, arguments, result, is_plot=bool(seen.panels))
        return seen

    def _record(self, name: str, arguments: Arguments, result: Any, is_plot: bool = False) -> None:
        leaves: list[Any] = []
        with_leaves(arguments, leaves.append)
        # An object that the answer made can't be handed to another answer.
        is_portable = not any(isinstance(leaf, Kept) for leaf in leaves)
        made = sum(call.name == name for call in self.calls.values())
        if name in self.names and is_portable and made < MOST_CALLS:
            call = CheckedCall(name, arguments, result, self.is_public, is_plot)
            self.calls.setdefault((self.is_public, name, repr(arguments)), call)


@cache
def record_demands(subject: Subject, sandbox: Sandbox) -> Demands:
    """Run the checks on the model solution, and record their calls and their hidden mistakes."""
    cells = subject.make_notebook(subject.right_answers[MODEL], whole=True)
    checks = subject.list_checks(sandbox)
    with open_notebook(subject.assignment, sandbox, [cell.source for cell in cells]) as process:
        probe = _RecordingProbe(process, subject.names, len(cells))
        run_checks([check for check in checks if check.public], make_judging(subject, probe))
        probe.is_public = False
        with _collect_mistakes() as mistakes:
            run_checks([c for c in checks if not c.public], make_judging(subject, probe))
        probe.close()
    return Demands(list(probe.calls.values()), mistakes, probe.has_read_cell_plot)


def make_judging(subject: Subject, probe: Any) -> Judging:
    limits = subject.assignment.master.limits
    return Judging(probe, 0, limits.question_seconds / 2, limits.call_seconds, repairs=False)


@contextmanager
def _collect_mistakes() -> Iterator[Mistaken]:
    """Collect the mistakes that the checks hand to `expect`, where one can stand as an answer."""
    found: Mistaken = {}

    def collecting(verb: Callable[..., None]) -> Callable[..., None]:
        @wraps(verb)
        def collect(expectation: AnswerExpectation, *arguments: Any, **options: Any) -> None:
            for mistake in options.get("mistakes", ()):
                if function := _as_function(verb.__name__, mistake.wrong, options):
                    found[mistake.hint] = {expectation.answer.name: function}
            verb(expectation, *arguments, **options)

        return collect

    with ExitStack() as patches:
        for name in ("to_match", "to_print", "to_follow", "to_resemble"):
            verb = collecting(getattr(AnswerExpectation, name))
            patches.enter_context(patch.object(AnswerExpectation, name, verb))
        yield found


def _as_function(verb: str, wrong: Any, options: dict[str, Any]) -> Callable[..., Any] | None:
    """Give a function that makes this mistake. Patterns, listed results and summaries have none."""
    if not callable(wrong) or (verb == "to_follow" and options.get("summary")):
        return None

    def simulate(*arguments: Any, **by_name: Any) -> Any:
        return wrong(*arguments, **by_name, rng=np.random.default_rng())

    def draw_from_law(*arguments: Any, **by_name: Any) -> Any:
        law, length = wrong(*arguments, **by_name), options.get("length")
        law = law if hasattr(law, "counts") else Scaled(law, 1)
        size = length(*arguments, **by_name) if length else None
        return getattr(law, "shift", 0) + law.scale * law.counts.rvs(size=size)

    return {"to_resemble": simulate, "to_follow": draw_from_law}.get(verb, wrong)
