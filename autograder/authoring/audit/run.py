"""Audit assignments on all cores, and do again only what an edit may have changed."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from autograder.authoring.audit.changes import changes
from autograder.authoring.audit.evidence import SeenCalls, compared, seen_calls
from autograder.authoring.audit.findings import MODEL, Audit, ChangedAnswer, Tried
from autograder.authoring.audit.grading import bench_for
from autograder.authoring.audit.marks import fits, read_marks, stale
from autograder.authoring.audit.subjects import Subject, subjects
from autograder.authoring.audit.typed_in import typed_functions, typed_values
from autograder.course.assignments import OwnAssignment
from autograder.course.cache import Slot
from autograder.errors import UserError
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)
T = TypeVar("T")
# Told how many changed answers have been graded, and how many there are.
OnProgress = Callable[[int, int], None]
CALLS = TypeAdapter(SeenCalls)
# Text says why a right answer's changes could not be tried.
TRIALS: TypeAdapter[list[Tried] | str] = TypeAdapter(list[Tried] | str)


@dataclass(frozen=True)
class _Job(Generic[T]):
    subject: Subject
    slot: Slot
    work: Callable[[Sandbox], T]
    size: int = 1


def audit(
    assignments: Sequence[OwnAssignment],
    questions: list[str] | None = None,
    progress: OnProgress = lambda *_: None,
) -> list[Audit]:
    """Audit these questions of the assignments, or all of theirs."""
    for assignment in assignments:
        # Once here, and not in each worker.
        log.info("Auditing %s, with %d checks", assignment.name, len(assignment.checks))
    asked = [each for assignment in assignments for each in subjects(assignment, questions)]
    if unknown := sorted(set(questions or ()) - {each.question for each in asked}):
        raise UserError(f"There is no question `{unknown[0]}` here that checks give points for.")
    looks = [_Job(each, each.slot("calls"), partial(seen_calls, each)) for each in asked]
    calls = dict(_done(looks, CALLS, partial(Sandbox, unconfined=True)))
    jobs = [job for look in looks for job in _jobs(look.subject, calls[look])]
    outcomes, done, total = {}, 0, sum(job.size for job in jobs)
    progress(done, total)
    for job, outcome in _done(jobs, TRIALS, _confined_if_possible):
        outcomes[job] = outcome
        progress(done := done + job.size, total)
    return [
        _summed_up(each, [outcomes[j] for j in jobs if j.subject.assignment is each], questions)
        for each in assignments
    ]


def _confined_if_possible() -> Sandbox:
    try:
        return Sandbox()
    except UserError:
        # These answers are the instructor's own code, but for one slip each.
        return Sandbox(unconfined=True)


def _jobs(subject: Subject, calls: SeenCalls) -> Iterator[_Job[list[Tried] | str]]:
    answers, known = subject.right_answers, subject.known
    seen = set(answers.values())
    for label, source in answers.items():
        made = list(changes(source, subject.names, known))
        if label == MODEL:
            made += typed_functions(source, calls.public)
            made += typed_values(source, subject.names, subject.assignment.folder / "public.py")
        new = [change for change in made if change.source not in seen]
        seen |= {change.source for change in new}
        slot = subject.slot(f"answer {label}", repr(new), *answers.values())
        yield _Job(subject, slot, partial(_trials, subject, label, new, calls), len(new))


def _trials(
    subject: Subject, label: str, made: list[ChangedAnswer], calls: SeenCalls, sandbox: Sandbox
) -> list[Tried] | str:
    if isinstance(bench := bench_for(subject, label, sandbox), str):
        return bench
    tried = [bench.attempt(change) for change in made]
    if not calls.every:
        # The student's check never says whether a value is right.
        tried = [replace(t, fate="caught") if t.fate == "surprise" else t for t in tried]
    holes = [t for t in tried if t.fate == "hole" and t.change.kind not in ("typed_in", "fixed")]
    looked_at = dict(zip(holes, compared(holes, bench, calls), strict=True))
    return [looked_at.get(each, each) for each in tried]


def _summed_up(
    assignment: OwnAssignment, outcomes: list[list[Tried] | str], questions: list[str] | None
) -> Audit:
    tried = [each for outcome in outcomes if not isinstance(outcome, str) for each in outcome]
    problems = [outcome for outcome in outcomes if isinstance(outcome, str)]
    marks, kept = read_marks(assignment.folder), [t for t in tried if t.fate in ("hole", "same")]
    harmless = [each for each in kept if any(fits(line, each) for line in marks.values())]
    skipped = [q.name for q in assignment.master.questions if questions and q.name not in questions]
    return Audit(
        assignment.name,
        tuple(each for each in tried if each not in harmless),
        tuple(harmless),
        () if problems else tuple(stale(marks, kept, skipped)),
        tuple(problems),
    )


def _done(
    jobs: list[_Job[T]], kind: TypeAdapter[T], new_sandbox: Callable[[], Sandbox]
) -> Iterator[tuple[_Job[T], T]]:
    """Each job with its outcome: first those that are remembered, then the rest as they finish."""
    left = []
    for job in jobs:
        if (outcome := job.slot.read(kind)) is None:
            left.append(job)
        else:
            yield job, outcome
    if not left:
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with new_sandbox() as sandbox:
        fork = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(cores or 1, len(left)), fork, _adopt, (left, sandbox))
        try:
            futures = {pool.submit(_work, index): job for index, job in enumerate(left)}
            for future in as_completed(futures):
                futures[future].slot.write(kind, future.result())
                yield futures[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)


# A worker inherits its jobs by the fork, since checks can't be pickled.
_inherited: list[Callable[[], Any]] = []


def _adopt(jobs: list[_Job[Any]], sandbox: Sandbox) -> None:
    # Ctrl-C ends a worker at once and with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _inherited[:] = [partial(job.work, sandbox) for job in jobs]


def _work(index: int) -> Any:
    return _inherited[index]()
