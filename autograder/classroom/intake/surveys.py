"""Find out what each hand-in holds, and store its bytes, unless the store has seen it."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import PurePosixPath

from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.results.archive import Blobs, add_blob, add_files
from autograder.classroom.results.store import Store
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.course.assignments import Course
from autograder.course.cache import digest as digest_of
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File, Finding, failures, file_of, files_beside, survey
from autograder.sandbox.wire.limits import MEGABYTE, Limits
from autograder.workers import WorkerFailure, in_workers

# No notebook reads these, and next week's beside this week's must not make a new attempt of it.
NOT_FOR_THE_NOTEBOOK = re.compile(r"\.(ipynb(\.json|\.txt)?|pdf|docx)$", re.I)
NAMES_ITS_ASSIGNMENT = re.compile(rb"""\bNotebook\(\\?["']([\w-]+)""")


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
        if hand_in.student is None:
            continue
        digest = _digest(hand_in)
        if digest and (known := store.archive.survey(digest, version)):
            findings[index] = from_json(list[Finding], known)
        else:
            digests[index] = digest
            on_new()
    new = list(digests)
    if not new:
        return findings
    # The plan needs the reader of masters too: load it and its schema once, not in every worker.
    if course.own:
        import_module("jupytext").reads("x", fmt="md")

    def work(task: int) -> tuple[list[Finding], Blobs]:
        return _survey_and_pack(hand_ins[new[task]].files, course)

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
            findings[index], blobs = outcome
            store.archive.save_blobs(blobs)
            if digest := digests[index]:
                store.archive.save_survey(digest, version, to_json(findings[index]))
            store.commit()
    return findings


def _survey_and_pack(files: Sequence[File], course: Course) -> tuple[list[Finding], Blobs]:
    findings, blobs = survey(files, course), Blobs()
    failed = failures(findings)
    for index, finding in enumerate(findings):
        if finding.kind == "notebook":
            data = file_of(files, finding).read()
            if add_blob(blobs, data) != finding.digest:
                raise Unreadable("it changed meanwhile, so grade it again")
            beside = files_beside(files, finding, skip=partial(_is_not_for, data))
            beside |= dict(_other_parts(files, finding, findings)) if finding.part else {}
            findings[index] = replace(finding, beside=add_files(blobs, beside))
        elif finding in failed and finding.trail:
            with suppress(Unreadable):
                findings[index] = _pack_failure(file_of(files, finding), finding, course, blobs)
    return findings, blobs


def _is_not_for(notebook: bytes, name: str) -> bool:
    """Another notebook is needed only if this one runs it."""
    own = re.escape(os.fsencode(PurePosixPath(name).name))
    return bool(NOT_FOR_THE_NOTEBOOK.search(name)) and not re.search(
        rb"%run .{0,255}" + own, notebook
    )


def _other_parts(
    files: Sequence[File], first: Finding, findings: Sequence[Finding]
) -> Iterator[tuple[str, bytes]]:
    """The assignment's other notebooks, under the source's names. A damaged one is no blank one."""
    folder = PurePosixPath(first.name).parent
    for each in sorted(findings, key=lambda each: each.kind == "part"):
        path = PurePosixPath(each.name)
        if each.kind == "part" and each.assignment == first.assignment:
            yield f"{each.part}.ipynb", file_of(files, each).read()
        elif each.kind == "damaged" and path.parent == folder and path.suffix == ".ipynb":
            yield path.name, b""


def _pack_failure(file: File, finding: Finding, course: Course, blobs: Blobs) -> Finding:
    """What is left of a damaged notebook often says which assignment it was."""
    if file.size > Limits().file_mb * MEGABYTE:
        return finding
    data = file.read()
    named = [name.decode() for name in NAMES_ITS_ASSIGNMENT.findall(data)]
    guess = next((name for name in named if name in course.assignments), "")
    return replace(finding, digest=add_blob(blobs, data), assignment=finding.assignment or guess)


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
    return digest_of(f"{name}/{each.fingerprint}" for name, each in course.assignments.items())
