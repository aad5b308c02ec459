"""Find out what each hand-in holds, parsing only those that the store has not seen."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from importlib import import_module

from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.results.store import Store
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.classroom.workers import WorkerFailure, in_workers
from autograder.course.assignments import PACKAGE, Course
from autograder.notebooks.cells import Unreadable
from autograder.sandbox.wire.limits import MEGABYTE, Limits
from autograder.submissions.findings import Finding, survey


def survey_all(
    hand_ins: Sequence[HandIn],
    course: Course,
    store: Store,
    jobs: int,
    on_new: Callable[[], object],
) -> list[list[Finding]]:
    """The findings of each hand-in. `on_new` is called as soon as one proves to be new."""
    version = _course_digest(course)
    findings: list[list[Finding]] = [[] for _ in hand_ins]
    digests: dict[int, str | None] = {}
    for index, hand_in in enumerate(hand_ins):
        if hand_in.attempt is None:
            continue
        digest = _digest(hand_in)
        if digest and (known := store.survey(digest, version)):
            findings[index] = from_json(list[Finding], known)
        else:
            digests[index] = digest
            on_new()
    new = list(digests)
    # The plan needs the reader of masters too: load it and its schema once, not in every worker.
    import_module("jupytext").reads("x", fmt="md")

    def work(task: int) -> list[Finding]:
        return survey(hand_ins[new[task]].files, course)

    with closing(in_workers(work, len(new), jobs)) as outcomes:
        for task, outcome in outcomes:
            index = new[task]
            if isinstance(outcome, WorkerFailure):
                reason = f"The grader failed while reading this file: {outcome.cause}."
                files = enumerate(hand_ins[index].files)
                findings[index] = [
                    Finding(file.name, (at,), "damaged", reason) for at, file in files
                ]
                continue
            findings[index] = outcome
            if digest := digests[index]:
                store.save_survey(digest, version, to_json(outcome))
    store.commit()
    return findings


def _digest(hand_in: HandIn) -> str | None:
    """Of the names and the bytes; None for a hand-in that is too large or can't be read."""
    if sum(file.size for file in hand_in.files) > Limits().file_mb * MEGABYTE:
        return None
    try:
        parts = [
            (file.name, file.refusal or hashlib.sha256(file.read()).hexdigest())
            for file in hand_in.files
        ]
    except Unreadable:
        return None
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _course_digest(course: Course) -> str:
    """Changes with whatever could change a finding: handouts, masters' limits, and the reader."""
    paths = [*PACKAGE.rglob("*.py")]
    for each in course.assignments.values():
        paths += [each.handout_path, *each.folder.glob(f"{each.name}.*")]
    digest = hashlib.sha256()
    for path in sorted(filter(lambda path: path.is_file(), paths)):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
