"""Sort the files under the paths that a TA gave into hand-ins: what one student sent at once."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.classroom.intake.class_zip import Zips, common_wrapper, is_class, is_our_feedback
from autograder.classroom.lms.canvas import is_default_name
from autograder.classroom.lms.downloads import lms_labels
from autograder.classroom.lms.labels import Label
from autograder.classroom.results import store
from autograder.classroom.results.records import Person
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.files import (
    DEEPEST_ZIP,
    JUNK,
    File,
    file_at,
    files_in,
    leaves_its_folder,
    printable,
)

ABOUT_THE_CLASS = re.compile(r"readme(\.md|\.txt)?|index\.html|submission_metadata\.yml", re.I)
# What a TA keeps beside a download: a gradebook, a worksheet, a list of groups.
TABLE = re.compile(r"[^/]*\.(csv|xlsx)", re.I)
NOBODY = Label((), "")


@dataclass(frozen=True, slots=True)
class HandIn:
    # None for the files of a download that are no student's.
    student: Person | None
    # The folder or zip that it came in.
    place: str
    zipped: bool
    # Oldest first, under the names that the student knows them by.
    files: tuple[File, ...]
    # Each file's own name in `place`, and what that name says.
    sources: tuple[str, ...]
    labels: tuple[Label, ...]

    @property
    def download(self) -> str:
        return f"{self.place}/{self.labels[0].folder}"


def hand_ins(paths: Sequence[Path], out: Path, course: Course, zips: Zips) -> list[HandIn]:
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
            files = files_in(path, skip=partial(_holds_results, out=results, top=path))
            found += _Search(course, zips, given=False).folder(path, files)
        else:
            loose[path.parent].append(file_at(path.resolve(), path.name))
    for folder, files in loose.items():
        found += _Search(course, zips, given=True).folder(folder, files)
    return found


def _holds_results(folder: Path, out: Path, top: Path) -> bool:
    marks = (folder / store.FILE_NAME, folder / ".publish.lock")
    return (folder.parent == top and all(map(os.path.exists, marks))) or folder.resolve() == out


@dataclass(frozen=True)
class _Search:
    """Looks through zips for those of a whole class, which no student's limits bind."""

    course: Course
    zips: Zips
    # Whether the files were named on the command line, which makes a zip likelier to be a class's.
    given: bool

    def folder(self, folder: Path, files: Sequence[File]) -> list[HandIn]:
        files = sorted(files, key=lambda file: file.modified)
        labels = lms_labels(files)
        found, rest = self._downloads(folder, files, labels, depth=0)
        return [*found, *_sort(folder, rest, labels, found)]

    def _downloads(
        self, place: Path, files: Sequence[File], labels: Mapping[str, Label], depth: int
    ) -> tuple[list[HandIn], list[File]]:
        """The hand-ins of the classes' zips among these files, and the other files."""
        found, rest = list[HandIn](), []
        for file in files:
            # A zip that an LMS has named is one student's, whatever names they put inside it.
            is_zip = file.name.lower().endswith(".zip") and file.name not in labels
            may_be_class = is_zip and not JUNK.search(file.name) and depth < DEEPEST_ZIP
            if may_be_class and not (depth or file.refusal) and is_our_feedback(file):
                found += _sort(place, [file], {file.name: NOBODY}, ())
            elif may_be_class and (inside := self._zip(place / file.name, file, depth)):
                found += inside
            else:
                rest.append(file)
        return found, rest

    def _zip(self, path: Path, file: File, depth: int) -> list[HandIn]:
        files = self.zips.members(path, file, nested=depth > 0)
        labels, on_top = lms_labels(files), depth == 0 and "/" not in file.name
        students = {student for label in labels.values() for student in label.students}
        # One file with a name like Canvas's, in `ann.zip` among others, is Ann's.
        sure = (self.given and on_top) or is_default_name(path.name)
        if len(students) == 1 and not sure and students.pop().lms in ("canvas", ""):
            labels = {}
        found, rest = self._downloads(path, files, labels, depth + 1)
        if labels or found:
            return [*found, *_sort(path, rest, labels, found, zipped=True)]
        wrapper = common_wrapper(files)
        sound = on_top and not any(leaves_its_folder(file.name) for file in files)
        if sound and is_class(files, wrapper, self.course, given=self.given):
            return [*_sort(path, files, {}, (), wrapper, zipped=True)]
        return []


def _sort(
    place: Path,
    files: Sequence[File],
    labels: Mapping[str, Label],
    inner: Sequence[HandIn],
    wrapper: str = "",
    *,
    zipped: bool = False,
) -> Iterator[HandIn]:
    where = printable(str(place))
    # The folders that downloads lie in are not students.
    holders = {label.folder for label in labels.values()}
    holders |= {each.place.removeprefix(f"{where}/") for each in inner}
    around = {name[: at + 1] for name in holders for at in range(len(name)) if name[at] == "/"}
    own: dict[tuple[Person | None, str, str], list[tuple[File, Label]]] = defaultdict(list)
    receipts = []
    for file in files:
        label = labels.get(file.name) or _plain(file.name, wrapper, around, bool(holders))
        for student in label.students if label.name else ():
            own[student, label.folder, label.time].append((file, label))
        if not label.name:
            receipts.append((file, label))
    for file, label in receipts:
        # A receipt with nothing beside it is all that the student handed in.
        keys = [(student, label.folder, label.time) for student in label.students]
        own[next((key for key in keys if key not in own), (None, "", ""))].append((file, label))
    for (owner, _, _), pairs in own.items():
        named = tuple(replace(file, name=label.name or file.name) for file, label in pairs)
        sources, given = tuple(file.name for file, _ in pairs), tuple(label for _, label in pairs)
        yield HandIn(owner, where, zipped, named, sources, given)


def _plain(path: str, wrapper: str, around: set[str], has_downloads: bool) -> Label:
    folder = max(
        (each for each in (wrapper, *around) if path.startswith(each)), key=len, default=""
    )
    name = path.removeprefix(folder)
    first, slash, rest = name.partition("/")
    # In a student's own folder these are the student's files.
    about_the_class = ABOUT_THE_CLASS.fullmatch(name) or (has_downloads and TABLE.fullmatch(name))
    if about_the_class or JUNK.search(first + slash) or first.startswith(".git"):
        return NOBODY
    student = first if slash and first else PurePosixPath(name).stem
    return Label((Person(student, student),), rest or name, "" if folder == wrapper else folder)
