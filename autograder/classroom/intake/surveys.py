"""Find out what each hand-in holds, and store its bytes, unless the gradebook has seen it."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import PurePosixPath

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import from_json, make_digest, to_json
from autograder.classroom.gradebook.results import Blobs, add_blob, add_files, save_blobs
from autograder.classroom.intake.hand_ins import HandIn
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File, Finding, file_of, files_beside, list_failures, survey
from autograder.sandbox.wire.limits import MEGABYTE, Limits
from autograder.workers import WorkerFailure, in_workers

# No notebook reads these, and next week's beside this week's must not make a new attempt of it.
NOT_FOR_THE_NOTEBOOK = re.compile(r"\.(ipynb(\.json|\.txt)?|pdf|docx)$", re.I)
NAMES_ITS_ASSIGNMENT = re.compile(rb"""\bNotebook\(\\?["']([\w-]+)""")


def survey_all(
    hand_ins: Sequence[HandIn],
    course: Course,
    book: Gradebook,
    jobs: int,
    on_new: Callable[[], object],
) -> list[HandIn]:
    """Give the hand-ins with their findings. `on_new` is called as soon as one proves to be new."""
    version, find_course = _digest_course(course), _narrow_course(hand_ins, course)
    findings: list[list[Finding] | None] = [None for _ in hand_ins]
    new: list[tuple[int, Course, str | None]] = []
    for index, hand_in in enumerate(hand_ins):
        if hand_in.student is None or (own_course := find_course(hand_in)) is None:
            continue
        digest = _digest_hand_in(hand_in, own_course)
        query = "SELECT json FROM surveys WHERE digest = ? AND course = ?"
        if known := book.fetch_value(query, digest, version):
            findings[index] = from_json(list[Finding], known)
        else:
            new.append((index, own_course, digest))
            on_new()
    if new and course.own:
        # The run needs the reader of masters too: load it and its schema once, not in every worker.
        import_module("jupytext").reads("x", fmt="md")

    def work(task: int) -> tuple[list[Finding], Blobs]:
        index, own_course, _ = new[task]
        return _survey_and_pack(hand_ins[index].files, own_course)

    with closing(in_workers(work, len(new), jobs)) as outcomes:
        for task, outcome in outcomes:
            index, _, digest = new[task]
            if isinstance(outcome, WorkerFailure):
                reason = f"The grader failed while reading this file: {outcome.cause}."
                files = enumerate(hand_ins[index].files)
                findings[index] = [
                    Finding(file.name, (at,), "damaged", reason) for at, file in files
                ]
                continue
            findings[index], blobs = outcome
            with transaction(book):
                save_blobs(book, blobs)
                if digest:
                    book.save(
                        "surveys", digest=digest, course=version, json=to_json(findings[index])
                    )
    return [replace(one, findings=found) for one, found in zip(hand_ins, findings, strict=True)]


def _narrow_course(hand_ins: Sequence[HandIn], course: Course) -> Callable[[HandIn], Course | None]:
    """Give a function for the assignments that a hand-in may be for.

    A folder that is named for an assignment outranks any likeness of cells. Only where no folder
    has a known name are they some other names for the course's own, which its handouts tell apart.
    """
    names: dict[str, set[str]] = defaultdict(set)
    for hand_in in hand_ins:
        names[hand_in.download].add(hand_in.folder_name)
    only, own = cache(course.only), Course(course.root) if course.has_own else None

    def find_course(hand_in: HandIn) -> Course | None:
        if not (name := hand_in.folder_name):
            return course
        if name in course.assignments:
            return only(name)
        return own if names[hand_in.download].isdisjoint(course.assignments) else None

    return find_course


def _survey_and_pack(files: Sequence[File], course: Course) -> tuple[list[Finding], Blobs]:
    findings, blobs = survey(files, course), Blobs()
    failed = list_failures(findings)
    for index, finding in enumerate(findings):
        if finding.kind == "notebook":
            data = file_of(files, finding).read()
            if add_blob(blobs, data) != finding.digest:
                raise Unreadable("it changed meanwhile, so grade it again")
            beside = files_beside(files, finding, skip=partial(_is_not_for, data))
            beside |= dict(_list_other_parts(files, finding, findings)) if finding.part else {}
            findings[index] = replace(finding, beside=add_files(blobs, beside))
        elif finding in failed and finding.trail:
            with suppress(Unreadable):
                findings[index] = _pack_failure(file_of(files, finding), finding, course, blobs)
    return findings, blobs


def _is_not_for(notebook: bytes, name: str) -> bool:
    """Say whether a notebook can do without a file. It needs another notebook only if it runs that."""
    runs_it = rb"%run .{0,255}" + re.escape(os.fsencode(PurePosixPath(name).name))
    return bool(NOT_FOR_THE_NOTEBOOK.search(name)) and not re.search(runs_it, notebook)


def _list_other_parts(
    files: Sequence[File], first: Finding, findings: Sequence[Finding]
) -> Iterator[tuple[str, bytes]]:
    """Give the assignment's other notebooks by the source's names. A damaged one is no blank one."""
    folder = PurePosixPath(first.name).parent
    for finding in sorted(findings, key=lambda finding: finding.kind == "part"):
        path = PurePosixPath(finding.name)
        if finding.kind == "part" and finding.assignment == first.assignment:
            yield f"{finding.part}.ipynb", file_of(files, finding).read()
        elif finding.kind == "damaged" and path.parent == folder and path.suffix == ".ipynb":
            yield path.name, b""


def _pack_failure(file: File, finding: Finding, course: Course, blobs: Blobs) -> Finding:
    """Store a damaged file, and look in what is left of it for its assignment's name."""
    if file.size > Limits().file_mb * MEGABYTE:
        return finding
    data = file.read()
    named = [name.decode() for name in NAMES_ITS_ASSIGNMENT.findall(data)]
    guess = next((name for name in named if name in course.assignments), "")
    return replace(finding, digest=add_blob(blobs, data), assignment=finding.assignment or guess)


def _digest_hand_in(hand_in: HandIn, course: Course) -> str | None:
    """Digest the names and bytes. Give None for a hand-in that is too large or can't be read."""
    if sum(file.size for file in hand_in.files) > Limits().file_mb * MEGABYTE:
        return None
    try:
        parts = [
            (file.name, file.refusal or hashlib.sha256(file.read()).hexdigest())
            for file in hand_in.files
        ]
    except Unreadable:
        return None
    return hashlib.sha256(ascii((parts, list(course.assignments))).encode()).hexdigest()


def _digest_course(course: Course) -> str:
    """Give a text that changes with whatever could change a finding."""
    fingerprints = []
    for assignment in course.assignments.values():
        # Another week's files may be in the middle of an edit.
        with suppress(UserError, OSError):
            fingerprints.append((assignment.name, assignment.fingerprint))
    return make_digest(fingerprints)
