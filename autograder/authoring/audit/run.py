"""Grade an assignment's mutants and known mistakes on all cores, and say what became of each."""

import resource
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import psutil
from pydantic import TypeAdapter

from autograder.authoring.audit.comparing import Comparison
from autograder.authoring.audit.mutants import (
    Mutant,
    make_lazy_functions,
    make_mutants,
    make_typed_values,
)
from autograder.authoring.audit.subjects import (
    MODEL,
    Subject,
    find_subjects,
    make_judging,
    record_demands,
)
from autograder.authoring.trials import find_idle_answers, open_sandbox
from autograder.course.assignments import OwnAssignment
from autograder.course.cache import Slot
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.grading.result import QuestionResult, Result
from autograder.kit.checks import Check, run_checks
from autograder.kit.inspection.inspector import Inspector
from autograder.kit.jupyter.alarm import time_limit
from autograder.kit.protocol import Limit
from autograder.kit.verdicts import CheckResult, Verdict
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import MEGABYTE, claimed_bytes
from autograder.workers import WorkerFailure, available_cores, in_workers

Outcome = Literal[
    # It gets points that it should not.
    "hole",
    # It gets full points, and no difference from its original could be found.
    "same",
    # It passes the student's check, and then loses points.
    "surprise",
    # A known mistake that passes the student's check, and then loses everything.
    "false_tick",
    "caught",
    # It ran much longer than its original, and was stopped.
    "stopped",
    # It made a check raise, so a student would be left without a grade.
    "fault",
]
HARMLESS_FILE = "harmless.txt"
# Time limits to try on a right answer. Its mutants get a few times the first that is enough.
SHORT_LIMITS = (0.1, 0.5, 2)
PATIENCE = 3
MISTAKE_SECONDS, MISTAKE_MB = 4, 500
# These work nothing out, so they are holes if they get any points.
EARN_NOTHING = ("typed_in", "idle")
# Told how many wrong answers have been graded, and how many there are.
OnProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class Trial:
    question: str
    # That of the answer which the mutant was made from.
    label: str
    mutant: Mutant
    outcome: Outcome
    # One sentence: where it differs from its original, or what the student would read.
    detail: str = ""
    has_hint: bool = False

    def write_line(self, label: str = "") -> str:
        """Write its line for `harmless.txt`, which survives edits to any other line of code."""
        mutant = self.mutant
        repeat = f" ({mutant.repeat})" if mutant.repeat > 1 else ""
        return f"{self.question}/{label or self.label}: {mutant.before} => {mutant.after}{repeat}"

    def fits_line(self, line: str) -> bool:
        # Code may hold a `#` of its own, so the reason is whatever follows the line's start.
        own_lines = ("".join(self.write_line(label).split()) for label in (self.label, "*"))
        return any(f"{''.join(line.split())}#".startswith(f"{own}#") for own in own_lines)


@dataclass(frozen=True)
class Audit:
    assignment: str
    trials: tuple[Trial, ...]
    # Those that get points and are listed as harmless, and lines that fit none, with their places.
    harmless: tuple[Trial, ...]
    stale_lines: tuple[str, ...]
    # Why a right answer could not be audited.
    problems: tuple[str, ...]

    def select(self, *outcomes: Outcome) -> list[Trial]:
        return [trial for trial in self.trials if trial.outcome in outcomes]

    @property
    def is_clean(self) -> bool:
        return not (self.problems or self.select("hole", "fault"))


# Text says why a job's wrong answers could not be tried.
JobResult = list[Trial] | str
STORED: TypeAdapter[JobResult] = TypeAdapter(JobResult)


@dataclass(frozen=True)
class _Job:
    subject: Subject
    name: str
    size: int
    work: Callable[[Sandbox], JobResult]

    @property
    def slot(self) -> Slot:
        assignment = self.subject.assignment
        name = f"audit {assignment.name} {self.subject.question} {self.name}"
        return Slot(assignment.folder.parents[1], name, assignment.fingerprint)


def audit(
    assignments: Sequence[OwnAssignment],
    questions: list[str] | None = None,
    progress: OnProgress = lambda *_: None,
    *,
    known_only: bool = False,
) -> list[Audit]:
    """Audit these questions of the assignments, or all. With `known_only`, make no mutants."""
    subjects = [s for assignment in assignments for s in find_subjects(assignment, questions)]
    if unknown := sorted(set(questions or ()) - {subject.question for subject in subjects}):
        raise UserError(f"There is no question `{unknown[0]}` here that checks give points for.")
    jobs = [job for subject in subjects for job in _plan_jobs(subject, known_only)]
    results = _run_jobs(jobs, progress)
    audits = []
    for assignment in assignments:
        own = [results[job] for job in jobs if job.subject.assignment is assignment]
        names = {question.name for question in assignment.master.questions}
        skipped = names if known_only else names - set(questions or names)
        audits.append(_sum_up(assignment, own, skipped))
    return audits


def _plan_jobs(subject: Subject, known_only: bool) -> Iterator[_Job]:
    yield _Job(subject, "known", len(subject.wrong_answers), partial(_try_known, subject))
    seen = set(subject.right_answers.values())
    for label, source in () if known_only else subject.right_answers.items():
        made = make_mutants(source, subject.names, subject.names_above)
        mutants = [mutant for mutant in made if mutant.source not in seen]
        seen |= {mutant.source for mutant in mutants}
        work = partial(_try_mutants, subject, label, mutants)
        yield _Job(subject, f"answer {label}", len(mutants), work)


def _run_jobs(jobs: list[_Job], progress: OnProgress) -> dict[_Job, JobResult]:
    """Run the jobs whose results are not remembered."""
    results = {job: found for job in jobs if (found := job.slot.read(STORED)) is not None}
    if not (left := [job for job in jobs if job not in results]):
        return results
    with open_sandbox() as sandbox:
        for job in left:
            # Loaded once here, for the workers to inherit.
            job.subject.list_checks(sandbox)
        finished = in_workers(lambda at: left[at].work(sandbox), len(left), available_cores())
        with closing(finished):
            for at, result in finished:
                job = left[at]
                if isinstance(result, WorkerFailure):
                    results[job] = f"{job.subject.question} could not be audited: {result.cause}"
                else:
                    results[job] = result
                    job.slot.write(STORED, result)
                progress(sum(job.size for job in results), sum(job.size for job in jobs))
    return results


@dataclass(frozen=True)
class _Grader:
    """The quickest way that was found to grade one right answer, for its mutants to use."""

    subject: Subject
    label: str
    sandbox: Sandbox
    whole: bool
    # None for the assignment's own limits.
    seconds: float | None

    def grade(self, source: str, *, public_only: bool = False, credits: bool = True) -> Result:
        subject, assignment = self.subject, self.subject.assignment
        original = subject.right_answers[self.label]
        notebook = subject.make_notebook(source, whole=self.whole, also_for=[original])
        timed = _limit_time(assignment, self.seconds) if self.seconds else assignment
        # A repair would only undo the audit's own slip, which says nothing about the hints.
        run = partial(grade, only=[subject.question], pictures=False, repairs=False)
        return run(notebook, timed, self.sandbox, public_only=public_only, credits=credits)

    def try_mutant(self, mutant: Mutant) -> Trial:
        # Part credit is slow to find, and matters only for an answer that must earn nothing.
        result = self.grade(mutant.source, credits=mutant.kind in EARN_NOTHING)
        (question,) = result.questions
        outcome: Outcome = "caught"
        detail = question.message
        if question.outcome == "not_graded":
            outcome, detail = "fault", " ".join(result.faults)
        elif question.outcome == "passed" or (mutant.kind in EARN_NOTHING and question.score):
            outcome, detail = "hole", f"It gets {question.score:g} of {question.possible:g} points."
        elif Limit.TIME in result.limits_met:
            outcome = "stopped"
        elif mutant.kind != "typed_in" and self.gets_tick(question):
            outcome = "surprise"
        return Trial(question.name, self.label, mutant, outcome, detail, bool(question.hint))

    def gets_tick(self, question: QuestionResult) -> bool:
        """Say whether the student's check calls it right. Of a value, that tells only the form."""
        calls = record_demands(self.subject, self.sandbox).calls
        return bool(calls) and _passes_public_checks(question.checks)


def _passes_public_checks(checks: Sequence[CheckResult]) -> bool:
    return {check.status for check in checks if check.public} == {"passed"}


@cache
def _limit_time(assignment: OwnAssignment, seconds: float) -> OwnAssignment:
    """Shorten the limits, but for a whole question's, which sets how many draws are judged."""
    limits = replace(assignment.master.limits, call_seconds=seconds, statement_seconds=seconds)
    return assignment.with_limits(limits)


def _find_grader(subject: Subject, label: str, sandbox: Sandbox) -> _Grader | str:
    """Find the quickest way to grade a right answer, or say why it does not pass."""
    real = subject.assignment.master.limits.call_seconds
    for whole in (False, True):
        for seconds in (*(limit for limit in SHORT_LIMITS if limit * PATIENCE < real), None):
            grader = _Grader(subject, label, sandbox, whole, seconds)
            result = grader.grade(subject.right_answers[label])
            # A cell that fails here may be one that lacks what was left out.
            is_sound = whole or not any(cell.errors for cell in result.cells)
            if result.questions[0].outcome == "passed" and is_sound and not result.limits_met:
                return replace(grader, seconds=seconds and seconds * PATIENCE)
            if Limit.TIME not in result.limits_met:
                break
    if result.questions[0].outcome == "passed":
        return grader
    return f"{subject.question}/{label} should be right, but is not. {result.questions[0].message}"


def _try_mutants(
    subject: Subject, label: str, mutants: list[Mutant], sandbox: Sandbox
) -> JobResult:
    if isinstance(grader := _find_grader(subject, label, sandbox), str):
        return grader
    trials = [grader.try_mutant(mutant) for mutant in mutants]
    demands = record_demands(subject, sandbox)
    calls = demands.calls
    with Comparison(subject, label, calls, sandbox, draws_plot=demands.cell_plot) as comparison:
        for at, trial in enumerate(trials):
            if trial.outcome == "hole":
                is_same, detail = comparison.compare(trial.mutant)
                outcome: Outcome = "same" if is_same else "hole"
                trials[at] = replace(trial, outcome=outcome, detail=detail or trial.detail)
    if label == MODEL:
        model, public = subject.right_answers[MODEL], subject.assignment.folder / "public.py"
        lazy = [
            *make_lazy_functions(model, calls),
            *make_typed_values(model, subject.names, public),
        ]
        trials += [grader.try_mutant(mutant) for mutant in lazy]
        trials += _try_doing_nothing(subject, sandbox)
    return trials


def _try_doing_nothing(subject: Subject, sandbox: Sandbox) -> Iterator[Trial]:
    questions = [q for q in subject.assignment.master.questions if q.name == subject.question]
    for idle in find_idle_answers(subject.assignment, sandbox, questions):
        line = f"{idle.name} = {idle.variable}"
        mutant = Mutant("idle", line, f"{idle.name}, worked out", line)
        detail = f"Doing nothing gets {idle.share:.0%} of the points."
        yield Trial(subject.question, MODEL, mutant, "hole", detail)


def _try_known(subject: Subject, sandbox: Sandbox) -> JobResult:
    """Find the known wrong answers and mistakes that get a tick, and then lose everything.

    Few get a tick, and only those meet the hidden checks, where part credit takes many draws.
    """
    demands = record_demands(subject, sandbox)
    if not demands.calls:
        return []
    if isinstance(grader := _find_grader(subject, MODEL, sandbox), str):
        return grader
    ticked = []
    for answer in subject.wrong_answers:
        if grader.gets_tick(grader.grade(answer.source, public_only=True).questions[0]):
            (question,) = grader.grade(answer.source).questions
            if question.score == 0:
                ticked.append((f"the wrong answer `{answer.label}`", question.message))
    checks = subject.list_checks(sandbox)

    def judge(namespace: dict[str, Any], checks: list[Check]) -> Verdict:
        # A mistake is the instructor's own function, so it runs here and needs no sandbox.
        return run_checks(checks, make_judging(subject, Inspector(namespace, 0, _limit_mistake)))

    for hint, namespace in demands.mistakes.items():
        shown = judge(namespace, [check for check in checks if check.public]).checks
        if _passes_public_checks(shown) and not judge(namespace, checks).share:
            ticked.append(("a mistake in hidden.py", hint))
    known = Mutant("known", "", "", "")
    return [Trial(subject.question, label, known, "false_tick", detail) for label, detail in ticked]


@contextmanager
def _limit_mistake() -> Iterator[None]:
    """Limit time and memory, since a mistake may have been written for small inputs alone."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    # A limit that is already lower stays, and macOS takes none on memory.
    with suppress(ValueError):
        most = claimed_bytes(psutil.Process()) + MISTAKE_MB * MEGABYTE
        resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
    try:
        with time_limit(MISTAKE_SECONDS):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _sum_up(assignment: OwnAssignment, results: list[JobResult], skipped: set[str]) -> Audit:
    """Set the harmless mutants apart. Lines about `skipped` questions are never stale."""
    trials = [trial for result in results if not isinstance(result, str) for trial in result]
    problems = tuple(dict.fromkeys(result for result in results if isinstance(result, str)))
    lines = read_harmless_lines(assignment.folder)
    kept = [trial for trial in trials if trial.outcome in ("hole", "same")]
    harmless = [trial for trial in kept if any(map(trial.fits_line, lines.values()))]
    stale = [
        f"{place}: {line}"
        for place, line in lines.items()
        if line.partition("/")[0] not in skipped and not any(t.fits_line(line) for t in kept)
    ]
    return Audit(
        assignment.name,
        trials=tuple(trial for trial in trials if trial not in harmless),
        harmless=tuple(harmless),
        stale_lines=() if problems else tuple(stale),
        problems=problems,
    )


def read_harmless_lines(folder: Path) -> dict[str, str]:
    """Read each line of `harmless.txt` that names a mutant, by its place."""
    path = folder / HARMLESS_FILE
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    lines = enumerate(map(str.strip, text.splitlines()), start=1)
    return {f"{path}:{n}": line for n, line in lines if line and not line.startswith("#")}
