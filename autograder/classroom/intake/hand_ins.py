"""Sort the files under the paths that a TA gave into hand-ins: what one student sent at once."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.classroom.intake.class_zip import common_wrapper, is_class
from autograder.classroom.lms.downloads import Attempt, Claim, lms_claims
from autograder.classroom.results import store
from autograder.classroom.results.records import Person
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.submissions.files import (
    File,
    file_at,
    files_in,
    leaves_its_folder,
    members,
    oldest_first,
    printable,
)
from autograder.submissions.findings import JUNK

ABOUT_THE_CLASS = re.compile(r"readme(\.md|\.txt)?|index\.html|submission_metadata\.yml", re.I)


@dataclass(frozen=True)
class HandIn:
    # None for the files of a download that are no student's.
    attempt: Attempt | None
    # The folder or zip that it came in.
    place: str
    # Oldest first, under the names that the student knows them by.
    files: tuple[File, ...]
    # Each file's own name in `place`.
    sources: tuple[str, ...]


def hand_ins(paths: Sequence[Path], out: Path, course: Course) -> list[HandIn]:
    _archive.cache_clear()
    found: list[HandIn] = []
    # A shell's `class/*.ipynb` should mean what `class` does.
    loose: dict[Path, list[File]] = defaultdict(list)
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        if path.resolve() == out.resolve() or path.resolve().is_relative_to(
            out.resolve() / "feedback"
        ):
            raise UserError(f"{path} holds submissions, so give --out another folder.")
        if path.is_dir():
            files = files_in(path, skip=partial(_holds_results, out=out.resolve(), top=path))
            found += _in_folder(path, files, course, given=False)
        else:
            loose[path.parent].append(file_at(path.resolve(), path.name))
    for folder, files in loose.items():
        found += _in_folder(folder, oldest_first(files), course, given=True)
    return found


def _holds_results(folder: Path, out: Path, top: Path) -> bool:
    earlier = folder.parent == top and (folder / store.FILE_NAME).exists()
    return (earlier and (folder / ".publish.lock").exists()) or folder.resolve() == out


def _in_folder(folder: Path, files: list[File], course: Course, *, given: bool) -> Iterator[HandIn]:
    claims, rest = lms_claims(files), []
    for file in files:
        loose_zip = file.name.lower().endswith(".zip") and "/" not in file.name
        may_be_class = loose_zip and not file.refusal and file.name not in claims
        if may_be_class and (whole_class := _in_zip(folder / file.name, course, given=given)):
            yield from whole_class
        else:
            rest.append(file)
    yield from _sort(folder, rest, claims)


def _in_zip(path: Path, course: Course, *, given: bool) -> list[HandIn]:
    """The hand-ins of a class's zip, which no student's limits bind; none for a student's zip."""
    try:
        files = members(_archive(path, os.getpid()), partial(_open_member, path))
    except Exception:  # the survey says what is wrong with it
        return []
    claims = lms_claims(files)
    students = {attempt.student for claim in claims.values() for attempt in claim.attempts}
    # One file with a name like Canvas's, in `ann.zip` among others, is Ann's.
    lone = len(students) == 1 and not given and not path.name.lower().startswith("submissions")
    if students and not (lone and students.pop().lms == "canvas"):
        return [*_sort(path, files, claims)]
    if any(leaves_its_folder(file.name) for file in files):
        return []
    wrapper = common_wrapper(files)
    if not is_class(files, wrapper, course, given=given):
        return []
    return [*_sort(path, files, {}, wrapper)]


@lru_cache(maxsize=8)
def _archive(path: Path, process: int) -> zipfile.ZipFile:
    """One to a process, since forks would share a position in the file."""
    return zipfile.ZipFile(path)


def _open_member(path: Path, info: zipfile.ZipInfo) -> IO[bytes]:
    return _archive(path, os.getpid()).open(info)


def _sort(
    place: Path, files: Sequence[File], claims: dict[str, Claim], wrapper: str = ""
) -> Iterator[HandIn]:
    own: dict[Attempt | None, list[tuple[File, str]]] = defaultdict(list)
    added: list[tuple[File, tuple[Attempt, ...]]] = []
    # The folders that an LMS's files are in are not students.
    downloads = {name[: name.find("/") + 1] for name in claims}
    for file in files:
        claim = claims.get(file.name) or _plain_claim(file.name.removeprefix(wrapper), downloads)
        for attempt in claim.attempts if claim.name else ():
            own[attempt].append((replace(file, name=claim.name), file.name))
        if not claim.name:
            added.append((file, claim.attempts))
    for file, attempts in added:
        # A receipt with nothing beside it is all that the student handed in.
        alone = next((attempt for attempt in attempts if attempt not in own), None)
        own[alone].append((file, file.name))
    where = printable(str(place))
    for owner, pairs in own.items():
        yield HandIn(
            owner, where, tuple(file for file, _ in pairs), tuple(name for _, name in pairs)
        )


def _plain_claim(name: str, downloads: set[str]) -> Claim:
    first, slash, rest = name.partition("/")
    # In a student's own folder these are the student's files.
    within = name if first + slash in downloads else first + slash
    about_the_class = ABOUT_THE_CLASS.fullmatch(within.rpartition("/")[2])
    if about_the_class or JUNK.search(within) or first.startswith(".git"):
        return Claim((), "")
    student = first if slash and first else PurePosixPath(name).stem
    return Claim((Attempt(Person(student, student)),), rest or name)
