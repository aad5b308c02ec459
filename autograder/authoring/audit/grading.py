"""Grade the changes of one right answer with the real engine."""

from dataclasses import dataclass, replace
from functools import cache

from autograder.authoring.audit.findings import ChangedAnswer, Fate, Tried
from autograder.authoring.audit.subjects import Subject
from autograder.course.assignments import OwnAssignment
from autograder.grading.engine import grade
from autograder.grading.result import Result
from autograder.kit.protocol import Limit
from autograder.notebooks.cells import Cells
from autograder.sandbox.host.launcher import Sandbox

# Time limits to try on a right answer. Its changes get a few times the first that is enough.
SHORT_LIMITS = (0.1, 0.5, 2)
PATIENCE = 3


@dataclass(frozen=True)
class _Timed(OwnAssignment):
    seconds: float


@cache
def with_time_limit(assignment: OwnAssignment, seconds: float) -> OwnAssignment:
    """The time for a whole question stays, since it sets how many random draws are judged."""
    timed = _Timed(assignment.name, assignment.folder, assignment.handout_path, seconds)
    limits = replace(assignment.master.limits, call_seconds=seconds, statement_seconds=seconds)
    vars(timed)["master"] = replace(assignment.master, limits=limits)
    return timed


def graded(
    notebook: Cells,
    assignment: OwnAssignment,
    sandbox: Sandbox,
    only: list[str],
    *,
    public_only: bool = False,
) -> Result:
    # A repair would only undo the audit's own change, which says nothing about the checks' hints.
    options = {"public_only": public_only, "pictures": False, "repairs": False}
    return grade(notebook, assignment, sandbox, only=only, beside=None, **options)


@dataclass(frozen=True)
class Bench:
    """The quickest way that was found to grade one right answer, for its changes to use."""

    subject: Subject
    label: str
    sandbox: Sandbox
    whole: bool
    # None for the assignment's own limits.
    seconds: float | None

    def grade(self, source: str) -> Result:
        subject, assignment = self.subject, self.subject.assignment
        original = subject.right_answers[self.label]
        notebook = subject.notebook(source, whole=self.whole, also_for=[original])
        timed = with_time_limit(assignment, self.seconds) if self.seconds else assignment
        return graded(notebook, timed, self.sandbox, [subject.question])

    def attempt(self, change: ChangedAnswer) -> Tried:
        result = self.grade(change.source)
        fate, (question,) = _fate(change, result), result.questions
        detail = question.message
        if fate == "hole":
            detail = f"It gets {question.score:g} of {question.possible:g} points."
        elif fate == "fault":
            detail = " ".join(each.text for each in result.attention if each.kind == "fault")
        return Tried(question.name, self.label, change, fate, detail, bool(question.hint))


def bench_for(subject: Subject, label: str, sandbox: Sandbox) -> Bench | str:
    """Text, if the right answer itself does not pass."""
    real = subject.assignment.master.limits.call_seconds
    for whole in (False, True):
        for seconds in (*(each for each in SHORT_LIMITS if each * PATIENCE < real), None):
            bench = Bench(subject, label, sandbox, whole, seconds)
            result = bench.grade(subject.right_answers[label])
            # A cell that fails here may be one that lacks what was left out.
            is_sound = whole or not any(cell.errors for cell in result.cells)
            if result.questions[0].outcome == "passed" and is_sound and not result.limits_met:
                return replace(bench, seconds=seconds and seconds * PATIENCE)
            if Limit.TIME not in result.limits_met:
                break
    if result.questions[0].outcome == "passed":
        return bench
    return f"{subject.question}/{label} should be right, but is not. {result.questions[0].message}"


def _fate(change: ChangedAnswer, result: Result) -> Fate:
    (question,) = result.questions
    if question.outcome == "not_graded":
        return "fault"
    if question.outcome == "passed" or (change.kind == "typed_in" and question.score):
        return "hole"
    if Limit.TIME in result.limits_met:
        return "stopped"
    public = [check.status for check in question.checks if check.public]
    return "surprise" if set(public) == {"passed"} and change.kind != "typed_in" else "caught"
