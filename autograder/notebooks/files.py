"""Look through one student's files for the notebook of each assignment.

Each file ends as a `Finding`. Zips are read in memory and never extracted.
"""

import hashlib
import io
import os
import re
import stat
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Literal

from autograder.course.assignments import Course
from autograder.disk import LITTER, Files
from autograder.notebooks.answers import count_attempted
from autograder.notebooks.cells import SAVE_AGAIN, Cells, Unreadable, read_notebook
from autograder.notebooks.recognise import find_assignments
from autograder.sandbox.wire.limits import MEGABYTE, Limits

UTF8_NAME = 0x800
JUNK = re.compile(rf"(^|/)({'|'.join(map(re.escape, LITTER))}|selfcheck|\._[^/]*)(/|$)")
MEANT_TO_BE_GRADED = re.compile(r"(^|/)(?!Untitled)[^/]*\.(ipynb(\.json|\.txt)?|zip)$", re.I)
MAY_BE_ZIP = re.compile(r"(\.zip|\.ipynb|(^|/)[^./]*)$", re.I)
DEEPEST_ZIP = 4
EXCESSES = {
    "file_mb": "The file is larger than the limit of {:g} MB. Clear its outputs and save it again.",
    "cells": "The notebook has more cells than the limit of {:g}. Delete those you don't need.",
    "zip_files": "There are more files than the limit of {:g}. Hand in only the notebook.",
    "zip_mb": "The zip holds more than the limit of {:g} MB. Hand in only the notebook.",
}


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in a zip, not yet read."""

    name: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    # Why it must not be opened.
    refusal: str = ""

    def read(self) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            with self.open() as stream:
                # The size was held to the limits, and a zip may lie about it.
                return stream.read(self.size)
        except Exception as error:  # zipfile and zlib raise many kinds on a damaged member
            raise Unreadable(f"The file can't be read ({error}). Hand it in again.") from error


def escape_name(name: str) -> str:
    """Escape the bytes of a file's name that are not text, which keeps two such names apart."""
    return os.fsencode(name).decode(errors="backslashreplace")


def file_at(path: Path, name: str) -> File:
    status = path.lstat()
    refusal = ""
    if stat.S_ISDIR(status.st_mode):
        refusal = "The folder is empty or can't be opened."
    elif not stat.S_ISREG(status.st_mode):
        refusal = f"This is a link or a special file, which is never opened. {SAVE_AGAIN}"
    return File(
        escape_name(name), status.st_size, status.st_mtime, partial(_open, str(path)), refusal
    )


def _open(path: str) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


def files_in(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> list[File]:
    """List all that a folder holds, oldest first. Links are listed, and never followed."""
    files, pending = [], [(path, path.name) for path in folder.iterdir()]
    while pending:
        path, name = pending.pop()
        is_folder = stat.S_ISDIR(path.lstat().st_mode)
        if is_folder and skip(path):
            continue
        inside = _list_folder(path) if is_folder else []
        pending += [(entry, f"{name}/{entry.name}") for entry in inside]
        if not inside:
            files.append(file_at(path, f"{name}/" if is_folder else name))
    return oldest_first(files)


def _list_folder(folder: Path) -> list[Path]:
    """List a folder. One that can't be read counts as empty, and costs only its own student."""
    try:
        return [path for path in folder.iterdir() if path.lstat()]
    except OSError:
        return []


def _decode_name(info: zipfile.ZipInfo) -> str:
    """Decode a member's name. A Mac writes UTF-8 without its flag, and keeps accents apart."""
    name = info.filename
    if not info.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def list_members(
    archive: zipfile.ZipFile, opener: Callable[[zipfile.ZipInfo], IO[bytes]]
) -> list[File]:
    files = []
    for info in archive.infolist():
        name, refusal = _decode_name(info), ""
        if leaves_its_folder(name):
            refusal = "The file's path leads out of its folder."
        elif name.endswith("/"):
            continue
        elif info.flag_bits & 1:
            refusal = "The zip needs a password. Hand in the notebook without one."
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile unpacks the other kinds without any bound on their size.
            refusal = f"The zip uses an unusual kind of compression. {SAVE_AGAIN}"
        modified = time.mktime((*info.date_time, 0, 0, -1))
        name = name.removeprefix("./")
        files.append(File(name, info.file_size, modified, partial(opener, info), refusal))
    return oldest_first(files)


def oldest_first(files: Iterable[File]) -> list[File]:
    return sorted(files, key=lambda file: (file.modified, file.name))


def leaves_its_folder(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/", name)) or ".." in PureWindowsPath(name).parts


def unzip(data: bytes) -> list[File]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = list_members(archive, archive.open)
    except Exception as error:  # zipfile raises many kinds on a damaged directory
        raise Unreadable(f"The zip is cut off or damaged ({error}). Hand it in again.") from error
    for file in files:
        if leaves_its_folder(file.name):
            raise Unreadable(f"The zip has a path that leaves its folder, `{file.name[:80]}`.")
    return files


@dataclass(frozen=True)
class Finding:
    # A zip counts as a folder: `work.zip/hw/notebook.ipynb`.
    name: str
    # Its index among the student's files, then in each zip on the way down.
    trail: tuple[int, ...]
    # part: one of an assignment's several notebooks, which is graded with the first of them.
    # reading: one of them that has nothing to grade.
    # damaged: meant to be graded, but unreadable. foreign: not a notebook of this course.
    kind: Literal["notebook", "damaged", "foreign", "other", "zip", "junk", "part", "reading"]
    reason: str = ""
    assignment: str = ""
    attempted: int = 0
    digest: str = ""
    # Once they are stored, the digest of the files that were handed in with it.
    beside: str = ""
    # For nbgrader's assignments, the source notebook that it is a copy of.
    part: str = ""
    # For the first of several, a digest of the others.
    parts: str = ""

    @property
    def merit(self) -> tuple[int, bool, tuple[int, ...]]:
        """Of two copies: the fuller, then a notebook before its export, then the newer."""
        return self.attempted, not self.name.lower().endswith(".py"), self.trail


def survey(files: Sequence[File], course: Course) -> list[Finding]:
    """Find out what each of one student's files is. Give the files oldest first."""
    used = {"zip_files": float(len(files)), "zip_mb": 0.0}
    try:
        _check_course_limits(used, course)
    except Unreadable as error:
        return [Finding(f"all {len(files)} files", (), "damaged", str(error))]
    findings = _join_parts(_pass_over_scripts([*_survey(files, "", (), used, course)], course))
    missing = [name for name in course.assignments if name not in choose_notebooks(findings)]
    return [_flag_printout(finding, missing) for finding in findings]


def _pass_over_scripts(findings: Sequence[Finding], course: Course) -> list[Finding]:
    """Take a script beside an adopted notebook for a module, as Otter does."""
    scripts = [found for found in findings if found.name.lower().endswith(".py")]
    with_notebook = {found.assignment for found in findings if found not in scripts}
    modules = [
        found for found in scripts if found.assignment in with_notebook & course.adopted.keys()
    ]
    return [Finding(f.name, f.trail, "other") if f in modules else f for f in findings]


def _join_parts(findings: list[Finding]) -> list[Finding]:
    """Make one attempt of an assignment's notebooks, with the fullest copy of each."""
    for name in {found.assignment for found in findings if found.part}:
        copies = [found for found in findings if found.part and found.assignment == name]
        best = {copy.part: copy for copy in sorted(copies, key=lambda copy: copy.merit)}
        if len(best) == 1:
            continue
        first, *others = (best[part] for part in sorted(best))
        for copy in copies:
            if copy is first:
                digests = "".join(other.digest for other in others).encode()
                done = sum(chosen.attempted for chosen in best.values())
                new = replace(copy, attempted=done, parts=hashlib.sha256(digests).hexdigest())
            elif copy in others:
                new = replace(copy, kind="part", reason=f"Graded together with {first.name}.")
            else:
                reason = f"A fuller or newer copy, {best[copy.part].name}, was graded."
                new = Finding(copy.name, copy.trail, "part", reason)
            findings[findings.index(copy)] = new
    return findings


def _flag_printout(finding: Finding, missing: Sequence[str]) -> Finding:
    """Report a printout that is named for an assignment whose notebook is missing."""
    stem, _, suffix = finding.name.lower().rpartition("/")[2].rpartition(".")
    meant = [name for name in missing if name.lower() in re.sub(r"[ -]", "_", stem)]
    if finding.kind == "other" and suffix in ("pdf", "html", "docx") and meant:
        return replace(finding, kind="damaged", assignment=meant[0])
    return finding


def choose_notebooks(findings: Sequence[Finding]) -> dict[str, Finding]:
    """Choose the notebook to grade for each assignment."""
    notebooks = [finding for finding in findings if finding.kind == "notebook"]
    return {found.assignment: found for found in sorted(notebooks, key=lambda found: found.merit)}


def list_failures(findings: Sequence[Finding]) -> list[Finding]:
    """List the files to report as not graded: the damaged, and at least one if none is usable."""
    damaged = [finding for finding in findings if finding.kind == "damaged"]
    if damaged or choose_notebooks(findings):
        return damaged
    likeliest = ("foreign", "reading", "other", "zip", "junk")
    return sorted(findings, key=lambda found: (likeliest.index(found.kind), found.name))[:1]


def file_of(files: Sequence[File], finding: Finding) -> File:
    return _list_siblings(files, finding)[finding.trail[-1]]


def _list_siblings(files: Sequence[File], finding: Finding) -> Sequence[File]:
    """List the files of the innermost zip that holds a finding, or else the student's own."""
    for index in finding.trail[:-1]:
        files = unzip(files[index].read())
    return files


def load_notebook(files: Sequence[File], finding: Finding) -> Cells:
    """Read a notebook that `survey` found in these files."""
    data = file_of(files, finding).read()
    if hashlib.sha256(data).hexdigest() != finding.digest:
        raise Unreadable("The file changed while it was being graded. Grade it again.")
    return read_notebook(finding.name, data)


def files_beside(
    files: Sequence[File], finding: Finding, skip: Callable[[str], object] = lambda name: False
) -> Files:
    """Read the modules and data in a notebook's folder and below it, by their paths from there."""
    files = _list_siblings(files, finding)
    folder = "".join(files[finding.trail[-1]].name.rpartition("/")[:2])
    beside, room = {}, Limits().zip_mb * MEGABYTE
    for file in sorted(files, key=lambda file: file.size):
        own = file.name.startswith(folder) and file is not files[finding.trail[-1]]
        wanted = own and not JUNK.search(file.name) and not skip(file.name)
        if wanted and (room := room - file.size) >= 0:
            with suppress(Unreadable):
                beside[file.name.removeprefix(folder)] = file.read()
    return beside


def _survey(
    files: Sequence[File],
    prefix: str,
    trail: tuple[int, ...],
    used: dict[str, float],
    course: Course,
) -> Iterator[Finding]:
    for index, file in enumerate(files):
        name, here = prefix + file.name, (*trail, index)
        if JUNK.search(file.name):
            yield Finding(name, here, "junk", f"A program made this file, not you. {SAVE_AGAIN}")
            continue
        try:
            # Nested zips share one allowance; a refused zip uses none of it.
            before = dict(used)
            yield from _examine(file, name, here, used, course)
        except Unreadable as error:
            used.update(before)
            meant = MEANT_TO_BE_GRADED.search(name)
            yield Finding(name, here, "damaged" if meant else "other", str(error))


def _examine(
    file: File, name: str, trail: tuple[int, ...], used: dict[str, float], course: Course
) -> Iterator[Finding]:
    called_zip = name.lower().endswith(".zip")
    _check_course_limits({"zip_mb" if called_zip else "file_mb": file.size / MEGABYTE}, course)
    data = file.read()
    if data.startswith(b"PK") and MAY_BE_ZIP.search(name):
        if len(trail) > DEEPEST_ZIP:
            raise Unreadable(f"Zips are nested more than {DEEPEST_ZIP} deep. {SAVE_AGAIN}")
        inside = unzip(data)
        del data
        used["zip_files"] += len(inside)
        used["zip_mb"] += sum(member.size for member in inside) / MEGABYTE
        _check_course_limits(used, course)
        yield Finding(name, trail, "zip", f"The zip holds no notebook. {SAVE_AGAIN}")
        yield from _survey(inside, f"{name}/", trail, used, course)
        return
    notebook = read_notebook(name, data)
    _check_course_limits({"cells": len(notebook)}, course)
    for source in course.adopted.values():
        if source.is_ungraded_part(notebook):
            reason = f"This notebook of {source.name} has no graded cell."
            yield Finding(name, trail, "reading", reason)
            return
    assignments = find_assignments(notebook, course)
    if not assignments:
        has_code = any(cell.is_code and cell.source.strip() for cell in notebook)
        foreign = has_code and not name.lower().endswith(".py")
        reason = (
            "The notebook is none of this course's assignments. Hand in your copy of the handout."
        )
        yield Finding(name, trail, "foreign" if foreign else "other", reason)
        return
    amounts = {**used, "file_mb": len(data) / MEGABYTE, "cells": len(notebook)}
    for assignment in assignments:
        if excess := _describe_excess(amounts, [assignment.master.limits]):
            yield Finding(name, trail, "damaged", excess, assignment.name)
            continue
        adopted = course.adopted.get(assignment.name)
        done = (
            adopted.count_attempted(notebook) if adopted else count_attempted(notebook, assignment)
        )
        yield Finding(
            name,
            trail,
            "notebook",
            assignment=assignment.name,
            attempted=done,
            digest=hashlib.sha256(data).hexdigest(),
            part=adopted.part_of(notebook) if adopted else "",
        )


def _check_course_limits(amounts: dict[str, float], course: Course) -> None:
    """Refuse a file of unknown assignment that passes the limits of every assignment."""
    if _describe_excess(amounts, [Limits()]):
        allowed = [assignment.master.limits for assignment in course.assignments.values()]
        if excess := _describe_excess(amounts, allowed):
            raise Unreadable(excess)


def _describe_excess(amounts: dict[str, float], allowed: Sequence[Limits]) -> str:
    for name, amount in amounts.items():
        if amount > (limit := max(getattr(limits, name) for limits in allowed)):
            return EXCESSES[name].format(limit)
    return ""
