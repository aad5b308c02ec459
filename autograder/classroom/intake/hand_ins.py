"""Sort the files under the paths that a TA gave into hand-ins: what one student sent at once."""

import errno
import os
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO

from autograder.classroom.lms.downloads import (
    FEEDBACK_COMMENT,
    find_lms,
    is_download_name,
    label_files,
)
from autograder.classroom.lms.facts import Identity, Label
from autograder.classroom.publish import holds_results
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.files import (
    DEEPEST_ZIP,
    JUNK,
    MEANT_TO_BE_GRADED,
    File,
    Finding,
    choose_notebooks,
    escape_name,
    file_at,
    files_in,
    leaves_its_folder,
    list_members,
    survey,
)
from autograder.sandbox.wire.limits import MEGABYTE, Limits

ABOUT_THE_CLASS = re.compile(r"readme(\.md|\.txt)?|index\.html|submission_metadata\.yml", re.I)
# What a TA keeps beside a download: a gradebook, a worksheet, a list of groups.
TABLE = re.compile(r"[^/]*\.(csv|xlsx)", re.I)
NOBODY = Identity("", "")
OF_THE_DOWNLOAD = Label((), "")
# What one student adds to tell their own files apart.
OWN_WORDS = (
    r"untitled|drafts?|final|old|new|backup|blank|handout|original|copy|ipynb|v"
    r"|hw|homework|week|lab|assignments?|notebooks?|part"
)
# Enough to meet one assignment three times in a course of any likely size.
MOST_TRIED = 100
# These say nothing about the zip that was being opened.
MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENOMEM)


@dataclass(frozen=True, slots=True)
class HandIn:
    # NOBODY for the files of a download that are no student's.
    student: Identity
    # The folder, zip or address that it came in.
    place: str
    zipped: bool
    # Oldest first, under the names that the student knows them by.
    files: tuple[File, ...]
    # Each file's own name in `place`, and what that name says.
    sources: tuple[str, ...]
    labels: tuple[Label, ...]
    # What the files proved to be. Empty if they are no student's, or not for this course.
    findings: Sequence[Finding] = ()

    @property
    def download(self) -> str:
        return f"{self.place}/{self.labels[0].folder}".removesuffix("/")

    @property
    def folder_name(self) -> str:
        """The name of the assignment, where a folder such as `submitted/ann/ps1` gives it."""
        return "" if self.student.lms else self.labels[0].assignment

    def find_label(self, finding: Finding) -> Label:
        return self.labels[finding.trail[0] if finding.trail else 0]

    def find_path(self, finding: Finding) -> str:
        index = finding.trail[0] if finding.trail else 0
        inside = finding.name.removeprefix(self.files[index].name) if finding.trail else ""
        return f"{self.place}/{self.sources[index]}{inside}"

    def list_work(self) -> list[Finding]:
        """Give the notebooks, less spare handouts.

        One is spare beside its worked copy, and so is next month's in a course folder sent whole.
        """
        findings = self.findings
        worked = {finding.assignment for finding in findings if finding.attempted}
        whole_folder = worked and any("/selfcheck/" in f"/{finding.name}" for finding in findings)
        return [
            finding
            for finding in findings
            if finding.kind == "notebook"
            and (finding.attempted or not (finding.assignment in worked or whole_folder))
        ]


def find_hand_ins(paths: Sequence[Path], out: Path, course: Course, scratch: Path) -> list[HandIn]:
    """Find the hand-ins under these paths.

    Zips inside zips are copied to `scratch`, since they can't be read at speed where they are.
    """
    close_zips()
    found: list[HandIn] = []
    # A shell's `class/*.ipynb` should mean what `class` does.
    loose: dict[Path, list[File]] = defaultdict(list)
    results = out.resolve()
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        if path.resolve() == results or path.resolve().is_relative_to(results / "feedback"):
            raise UserError(f"{path} holds submissions, so give --out another folder.")
        if path.is_dir() and os.access(path, os.R_OK | os.X_OK):
            files = files_in(path, skip=partial(_is_results_folder, out=results, top=path))
            found += _Search(course, scratch, given=False).search_folder(path, files)
        else:
            loose[path.parent].append(file_at(path.resolve(), path.name))
    for folder, files in loose.items():
        found += _Search(course, scratch, given=True).search_folder(folder, files)
    return found


def _is_results_folder(folder: Path, out: Path, top: Path) -> bool:
    with suppress(OSError):
        return (folder.parent == top and holds_results(folder)) or folder.resolve() == out
    return False


@dataclass
class _Search:
    """Looks through zips for those of a whole class, which no student's limits bind."""

    course: Course
    scratch: Path
    # Whether the files were named on the command line, which makes a zip likelier to be a class's.
    given: bool
    # How many more bytes may be copied out of the outermost zip that is open.
    room: float = 0

    def search_folder(self, folder: Path, files: Sequence[File]) -> list[HandIn]:
        files = sorted(files, key=lambda file: file.modified)
        labels = label_files(files, top=folder.name)
        found, rest = self._search_files(folder, files, labels, depth=0)
        return [*found, *sort_files(str(folder), rest, labels, found)]

    def _search_files(
        self, place: Path, files: Sequence[File], labels: Mapping[str, Label], depth: int
    ) -> tuple[list[HandIn], list[File]]:
        """Give the hand-ins of the classes' zips among these files, and the other files."""
        found, rest = list[HandIn](), []
        for file in files:
            # A zip that an LMS has named is one student's, whatever names they put inside it.
            is_zip = file.name.lower().endswith(".zip") and file.name not in labels
            may_be_class = is_zip and not JUNK.search(file.name) and depth < DEEPEST_ZIP
            if may_be_class and not (depth or file.refusal) and _is_our_feedback(file):
                found += sort_files(str(place), [file], {file.name: OF_THE_DOWNLOAD})
            elif may_be_class and (inside := self._search_zip(place / file.name, file, depth)):
                found += inside
            else:
                rest.append(file)
        return found, rest

    def _search_zip(self, path: Path, file: File, depth: int) -> list[HandIn]:
        files = self._list_zip(path, file, nested=depth > 0)
        labels, on_top = label_files(files, top=path.stem), depth == 0 and "/" not in file.name
        students = {student for label in labels.values() for student in label.students}
        # A student's own name for a file may fit a loose pattern. Then `ann.zip` is still Ann's.
        sure = (self.given and on_top) or is_download_name(path.name)
        if len(students) == 1 and not sure:
            lms = find_lms(students.pop().lms)
            labels = {} if lms.joins_names or not lms.name else labels
        found, rest = self._search_files(path, files, labels, depth + 1)
        if labels or found:
            return [*found, *sort_files(str(path), rest, labels, found, zipped=True)]
        wrapper = _find_wrapper(files)
        sound = on_top and not any(leaves_its_folder(file.name) for file in files)
        if sound and self._is_class(files, wrapper):
            return [*sort_files(str(path), files, {}, wrapper=wrapper, zipped=True)]
        return []

    def _list_zip(self, path: Path, file: File, *, nested: bool) -> list[File]:
        """List a zip's files. One that can't be opened has none, and the survey later says why."""
        # Zips hardly shrink, so those inside one are not much larger than it, unless it is a bomb.
        self.room = self.room - file.size if nested else 3 * file.size + Limits().zip_mb * MEGABYTE
        if file.refusal or self.room < 0:
            return []
        try:
            if nested:
                with (
                    file.open() as inner,
                    NamedTemporaryFile(dir=self.scratch, delete=False) as copy,
                ):
                    shutil.copyfileobj(inner, copy)
                path = Path(copy.name)
            return list_members(_open_zip(path, os.getpid()), partial(_open_member, path))
        except Exception as error:  # zipfile and zlib raise many kinds on a damaged zip
            if isinstance(error, OSError) and error.errno in MACHINE_FAULTS:
                raise
            return []

    def _is_class(self, files: Sequence[File], wrapper: str) -> bool:
        """Whether several names hold the same assignment or, in a zip given as a path, any.

        A zip that lies among other students' files needs more to count as a class.
        """
        fewest = 2 if self.given else 3
        words = "|".join([*map(re.escape, self.course.assignments), OWN_WORDS])
        not_names = re.compile(rf"(?<![a-z])({words})(?![a-z])[ _-]?\d*|\(\d+\)|[\W_]")
        entries: dict[str, list[File]] = defaultdict(list)
        for file in files:
            if MEANT_TO_BE_GRADED.search(file.name) and not JUNK.search(file.name):
                first, slash, _ = file.name.removeprefix(wrapper).partition("/")
                if name := not_names.sub(
                    "", (first if slash else PurePosixPath(first).stem).lower()
                ):
                    entries[name].append(file)
        if len(entries) < fewest:
            return False
        owners: dict[str, set[str]] = defaultdict(set)
        folders: set[str] = set()
        for name, own in list(entries.items())[:MOST_TRIED]:
            for assignment, finding in choose_notebooks(survey(own, self.course)).items():
                # A blank copy lying beside a worked one is a handout, not a second student.
                if finding.attempted:
                    owners[assignment].add(name)
                if "/" in finding.name.removeprefix(wrapper):
                    folders.add(name)
                if len(owners[assignment]) >= fewest or (self.given and len(folders) >= fewest):
                    return True
        return False


def _is_our_feedback(file: File) -> bool:
    """Say whether export wrote this zip, by its comment, which is its last bytes."""
    with suppress(OSError), file.open() as stream:
        stream.seek(-len(FEEDBACK_COMMENT), os.SEEK_END)
        return stream.read() == FEEDBACK_COMMENT
    return False


def close_zips() -> None:
    """Free the list of a class's files, which is large."""
    _open_zip.cache_clear()


@lru_cache(maxsize=8)
def _open_zip(path: Path, process: int) -> zipfile.ZipFile:
    """Open a zip once for each process, since forks would share a position in the file."""
    return zipfile.ZipFile(path)


def _open_member(path: Path, info: zipfile.ZipInfo) -> IO[bytes]:
    return _open_zip(path, os.getpid()).open(info)


def _find_wrapper(files: Sequence[File]) -> str:
    """Give the folders that zipping a folder puts around everything, as a prefix."""
    names = [file.name for file in files if not JUNK.search(file.name)]
    shared = os.path.commonprefix(names)  # noqa: RUF071
    return shared[: shared.rfind("/") + 1]


def sort_files(
    place: str,
    files: Sequence[File],
    labels: Mapping[str, Label],
    inner: Sequence[HandIn] = (),
    *,
    wrapper: str = "",
    zipped: bool = False,
) -> Iterator[HandIn]:
    """Sort one place's files by whose they are. `inner` are the hand-ins of the zips in it."""
    place = escape_name(place)
    # The folders that downloads lie in are not students.
    holders = {label.folder for label in labels.values()}
    holders |= {hand_in.place.removeprefix(f"{place}/") for hand_in in inner}
    around = {name[: at + 1] for name in holders for at in range(len(name)) if name[at] == "/"}
    # The files of one hand-in share the student, the download, the time and the assignment.
    own: dict[tuple[Identity, object], list[tuple[File, Label]]] = defaultdict(list)
    labelled = [
        (file, labels.get(file.name) or _label_plain(file.name, wrapper, around, bool(holders)))
        for file in files
    ]
    # Receipts come last, since one with nothing beside it is all that the student handed in.
    for file, label in sorted(labelled, key=lambda pair: not pair[1].name):
        keys = [(one, (label.folder, label.time, label.assignment)) for one in label.students]
        if not label.name:
            keys = [key for key in keys if key not in own][:1]
        for key in keys or [(NOBODY, ("", None, ""))]:
            own[key].append((file, label))
    for (student, _), pairs in own.items():
        yield HandIn(
            student=student,
            place=place,
            zipped=zipped,
            files=tuple(replace(file, name=label.name or file.name) for file, label in pairs),
            sources=tuple(file.name for file, _ in pairs),
            labels=tuple(label for _, label in pairs),
        )


def _label_plain(path: str, wrapper: str, around: set[str], has_downloads: bool) -> Label:
    folder = max(
        (start for start in (wrapper, *around) if path.startswith(start)), key=len, default=""
    )
    name = path.removeprefix(folder)
    first, slash, rest = name.partition("/")
    # In a student's own folder these are the student's files.
    about_the_class = ABOUT_THE_CLASS.fullmatch(name) or (has_downloads and TABLE.fullmatch(name))
    if about_the_class or JUNK.search(first + slash) or first.startswith(".git"):
        return OF_THE_DOWNLOAD
    student = first if slash and first else PurePosixPath(name).stem
    return Label((Identity(student, student),), rest or name, "" if folder == wrapper else folder)
