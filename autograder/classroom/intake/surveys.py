"""Find out what each hand-in holds, and store its bytes, unless the gradebook has seen it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from pathlib import PurePosixPath

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import from_json, make_digest, to_json
from autograder.classroom.gradebook.results import Blobs, add_blob, add_files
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
    hand_ins: list[HandIn], course: Course, book: Gradebook, jobs: int, on_new: Callable[[], object]
) -> None:
    """Give each of the hand-ins its findings. `on_new` is called as soon as one proves to be new."""
    version, new = _digest_course(course), []
    for index, own_course in _narrow_course(hand_ins, course):
        digest = _digest_hand_in(hand_ins[index], own_course)
        for known in book.find("surveys", digest=digest, course=version):
            findings = from_json(list[Finding], known["json"])
            hand_ins[index] = replace(hand_ins[index], findings=findings)
        if not hand_ins[index].findings:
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
                findings = [Finding(file.name, (at,), "damaged", reason) for at, file in files]
            else:
                findings, blobs = outcome
                with transaction(book):
                    query = "INSERT OR IGNORE INTO blobs VALUES (?, ?)"
                    book.database.executemany(query, blobs.items())
                    if digest:
                        book.save("surveys", digest=digest, course=version, json=to_json(findings))
            hand_ins[index] = replace(hand_ins[index], findings=findings)


def _narrow_course(hand_ins: Sequence[HandIn], course: Course) -> Iterator[tuple[int, Course]]:
    """Give the index of each hand-in that is to be read, with the assignments that it may be for.

    A folder that is named for an assignment outranks any likeness of cells. Only where no folder
    has a known name are they some other names for the course's own, which its handouts tell apart.
    """
    named = {one.download for one in hand_ins if one.folder_name in course.assignments}
    only, own = cache(course.only), Course(course.root)
    for index, hand_in in enumerate(hand_ins):
        if not hand_in.student.key:
            continue
        if not (name := hand_in.folder_name):
            yield index, course
        elif name in course.assignments:
            yield index, only(name)
        elif course.has_own and hand_in.download not in named:
            yield index, own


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
    with suppress(Unreadable):
        if sum(file.size for file in hand_in.files) <= Limits().file_mb * MEGABYTE:
            contents = [
                (one.name, one.refusal or sha256(one.read()).digest()) for one in hand_in.files
            ]
            return make_digest(contents, list(course.assignments))
    return None


def _digest_course(course: Course) -> str:
    """Give a text that changes with whatever could change a finding."""
    fingerprints = []
    for assignment in course.assignments.values():
        # Another week's files may be in the middle of an edit.
        with suppress(UserError, OSError):
            fingerprints.append((assignment.name, assignment.fingerprint))
    return make_digest(fingerprints)
