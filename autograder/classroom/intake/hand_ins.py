"""Sort the files that a run was given into hand-ins, and find out what each holds.

A hand-in is what one student sent at once.
"""

import errno
import os
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from hashlib import sha256
from importlib import import_module
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import from_json, make_digest, to_json
from autograder.classroom.gradebook.results import Blobs, add_blob, add_files
from autograder.classroom.lms.downloads import FEEDBACK_COMMENT, label_files
from autograder.classroom.lms.facts import Identity, Label
from autograder.classroom.publish import LOCK
from autograder.classroom.request import list_fingerprints
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import (
    DEEPEST_ZIP,
    JUNK,
    MEANT_TO_BE_GRADED,
    File,
    Finding,
    choose_notebooks,
    escape_name,
    file_at,
    file_of,
    files_beside,
    files_in,
    leaves_its_folder,
    list_failures,
    list_members,
    oldest_first,
    survey,
)
from autograder.sandbox.wire.limits import MEGABYTE, Limits
from autograder.workers import WorkerFailure, in_workers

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
# No notebook reads these, and next week's beside this week's must not make a new attempt of it.
NOT_FOR_THE_NOTEBOOK = re.compile(r"\.(ipynb(\.json|\.txt)?|pdf|docx)$", re.I)
NAMES_ITS_ASSIGNMENT = re.compile(rb"""\bNotebook\(\\?["']([\w-]+)""")


@dataclass(slots=True, eq=False)
class HandIn:
    # NOBODY for the files of a download that are no student's.
    student: Identity
    # The folder, zip or address that it came in.
    place: str
    # Oldest first, under their names in `place`, and what those names say.
    files: tuple[File, ...]
    labels: tuple[Label, ...]
    # What the files proved to be. Empty if they are no student's, or not for this course.
    findings: Sequence[Finding] = ()

    @property
    def own_files(self) -> list[File]:
        """The files under the names that the student knows them by."""
        pairs = zip(self.files, self.labels, strict=True)
        return [replace(file, name=label.name or file.name) for file, label in pairs]

    @property
    def download(self) -> str:
        return f"{self.place}/{self.labels[0].folder}".removesuffix("/")

    @property
    def folder_name(self) -> str:
        """The name of the assignment, where a folder such as `submitted/ann/ps1` gives it."""
        return self.labels[0].assignment

    def find_label(self, finding: Finding) -> Label:
        return self.labels[finding.trail[0] if finding.trail else 0]

    def find_path(self, finding: Finding) -> str:
        source = self.files[finding.trail[0] if finding.trail else 0].name
        inside = finding.name.removeprefix(self.find_label(finding).name or source)
        return f"{self.place}/{source}{inside if finding.trail else ''}"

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
            found += _Search(course, scratch, given=False).search(path, files)
        else:
            loose[path.parent].append(file_at(path.resolve(), path.name))
    for folder, files in loose.items():
        found += _Search(course, scratch, given=True).search(folder, oldest_first(files))
    return found


def _is_results_folder(folder: Path, out: Path, top: Path) -> bool:
    with suppress(OSError):
        return (folder.parent == top and (folder / LOCK).exists()) or folder.resolve() == out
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

    def search(self, place: Path, files: Sequence[File], depth: int = 0) -> list[HandIn]:
        """Give the hand-ins of a folder, or of a zip that is `depth` zips deep."""
        is_given = depth == 0 or (depth == 1 and self.given)
        labels = label_files(files, place, may_be_own=not is_given)
        classes: dict[File, list[HandIn]] = {}
        for file in files if depth < DEEPEST_ZIP else ():
            # A zip that an LMS has named is one student's, whatever names they put inside it.
            is_zip = file.name.lower().endswith(".zip") and file not in labels
            if is_zip and (inside := self._search_zip(place / file.name, file, depth)):
                classes[file] = inside
        # The folders that downloads lie in are not students.
        downloads = {label.folder for label in labels.values()} | {file.name for file in classes}
        around = {name[: slash.end()] for name in downloads for slash in re.finditer("/", name)}
        wrapper = _find_wrapper(files) if depth and not downloads else ""
        rest = {
            file: labels.get(file) or _label_plain(file.name, wrapper, around, bool(downloads))
            for file in files
            if file not in classes
        }
        return [*chain(*classes.values()), *sort_files(str(place), rest)]

    def _search_zip(self, path: Path, file: File, depth: int) -> list[HandIn]:
        """Give a zip's hand-ins, or none if it is one student's or can't be opened."""
        # Zips hardly shrink, so those inside one are not much larger than it, unless it is a bomb.
        self.room = self.room - file.size if depth else 3 * file.size + Limits().zip_mb * MEGABYTE
        if file.refusal or self.room < 0 or JUNK.search(file.name):
            return []
        try:
            on_disk = self._copy_out(file) if depth else path
            archive = open_zip(on_disk, os.getpid())
            files = list_members(archive, partial(_open_member, on_disk))
        except Exception as error:  # zipfile and zlib raise many kinds on a damaged zip
            if isinstance(error, OSError) and error.errno in MACHINE_FAULTS:
                raise
            return []
        if archive.comment == FEEDBACK_COMMENT:
            return [*sort_files(str(path.parent), {replace(file, name=path.name): OF_THE_DOWNLOAD})]
        hand_ins = self.search(path, files, depth + 1)
        is_download = any(one.student.lms or one.folder_name for one in hand_ins)
        on_top = depth == 0 and "/" not in file.name
        return hand_ins if is_download or (on_top and self._is_class(files)) else []

    def _copy_out(self, file: File) -> Path:
        with file.open() as inner, NamedTemporaryFile(dir=self.scratch, delete=False) as copy:
            shutil.copyfileobj(inner, copy)
        return Path(copy.name)

    def _is_class(self, files: Sequence[File]) -> bool:
        """Whether several names hold the same assignment or, in a zip given as a path, any.

        A zip that lies among other students' files needs more to count as a class.
        """
        fewest, wrapper = 2 if self.given else 3, _find_wrapper(files)
        words = "|".join([*map(re.escape, self.course.assignments), OWN_WORDS])
        not_names = re.compile(rf"(?<![a-z])({words})(?![a-z])[ _-]?\d*|\(\d+\)|[\W_]")
        entries: dict[str, list[File]] = defaultdict(list)
        for file in files:
            student, _ = _split_plain(file.name.removeprefix(wrapper))
            name = not_names.sub("", student.lower())
            if name and MEANT_TO_BE_GRADED.search(file.name) and not JUNK.search(file.name):
                entries[name].append(file)
        if len(entries) < fewest or any(leaves_its_folder(file.name) for file in files):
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


@lru_cache(maxsize=8)
def open_zip(path: Path, process: int) -> zipfile.ZipFile:
    """Open a zip once for each process, since forks would share a position in the file."""
    return zipfile.ZipFile(path)


def _open_member(path: Path, info: zipfile.ZipInfo) -> IO[bytes]:
    return open_zip(path, os.getpid()).open(info)


def _find_wrapper(files: Sequence[File]) -> str:
    """Give the folders that zipping a folder puts around everything, as a prefix."""
    names = [file.name for file in files if not JUNK.search(file.name)]
    shared = os.path.commonprefix(names)  # noqa: RUF071
    return shared[: shared.rfind("/") + 1]


def _label_plain(path: str, wrapper: str, around: set[str], has_downloads: bool) -> Label:
    starts = [start for start in ("", wrapper, *around) if path.startswith(start)]
    folder = max(starts, key=len)
    name = path.removeprefix(folder)
    # In a student's own folder these are the student's files.
    about_the_class = ABOUT_THE_CLASS.fullmatch(name) or (has_downloads and TABLE.fullmatch(name))
    if about_the_class or JUNK.match(name) or name.startswith(".git"):
        return OF_THE_DOWNLOAD
    student, own_name = _split_plain(name)
    return Label((Identity(student, student),), own_name, "" if folder == wrapper else folder)


def _split_plain(path: str) -> tuple[str, str]:
    """Give the student whom a folder or else a file is named for, and their name for the file."""
    first, slash, rest = path.partition("/")
    return first if slash and first else PurePosixPath(path).stem, rest or path


def sort_files(place: str, labels: Mapping[File, Label]) -> Iterator[HandIn]:
    """Sort one place's files by whose they are."""
    # The files of one hand-in share the student, the download, the time and the assignment.
    own: dict[tuple[Identity, object], dict[File, Label]] = defaultdict(dict)
    # Receipts come last, since one with nothing beside it is all that the student handed in.
    for file, label in sorted(labels.items(), key=lambda pair: not pair[1].name):
        keys = [(one, (label.folder, label.time, label.assignment)) for one in label.students]
        if not label.name:
            keys = [key for key in keys if key not in own][:1]
        for key in keys or [(NOBODY, ("", None, ""))]:
            own[key][file] = label
    for (student, _), files in own.items():
        yield HandIn(student, escape_name(place), tuple(files), tuple(files.values()))


# What the hand-ins hold


def survey_all(
    hand_ins: list[HandIn], course: Course, book: Gradebook, jobs: int, on_new: Callable[[], object]
) -> None:
    """Give each hand-in its findings, and store its bytes, unless the gradebook has seen it.

    `on_new` is called as soon as one proves to be new.
    """
    version = make_digest(list_fingerprints(course))
    new = []
    for hand_in, own_course in _narrow_course(hand_ins, course):
        digest = _digest_hand_in(hand_in, own_course)
        if known := book.find("surveys", digest=digest, course=version):
            hand_in.findings = from_json(list[Finding], known[0]["json"])
        else:
            new.append((hand_in, own_course, digest))
            on_new()
    if new and course.own:
        # The run needs the reader of masters too: load it and its schema once, not in every worker.
        import_module("jupytext").reads("x", fmt="md")

    def work(task: int) -> tuple[list[Finding], Blobs]:
        hand_in, own_course, _ = new[task]
        return _survey_and_pack(hand_in.own_files, own_course)

    with closing(in_workers(work, len(new), jobs)) as outcomes:
        for task, outcome in outcomes:
            hand_in, _, digest = new[task]
            if isinstance(outcome, WorkerFailure):
                reason = f"The grader failed while reading this file: {outcome.cause}."
                files = enumerate(hand_in.own_files)
                hand_in.findings = [
                    Finding(one.name, (at,), "damaged", reason) for at, one in files
                ]
                continue
            hand_in.findings, blobs = outcome
            with transaction(book):
                book.database.executemany(
                    "INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items()
                )
                if digest:
                    book.save(
                        "surveys", digest=digest, course=version, json=to_json(hand_in.findings)
                    )


def _narrow_course(hand_ins: Sequence[HandIn], course: Course) -> Iterator[tuple[HandIn, Course]]:
    """Give each hand-in that is to be read, with the assignments that it may be for.

    A folder that is named for an assignment outranks any likeness of cells. Only where no folder
    has a known name are they some other names for the course's own, which its handouts tell apart.
    """
    named = {one.download for one in hand_ins if one.folder_name in course.assignments}
    only, own = cache(course.only), Course(course.root)
    for hand_in in hand_ins:
        if hand_in.student == NOBODY:
            continue
        if not hand_in.folder_name:
            yield hand_in, course
        elif hand_in.folder_name in course.assignments:
            yield hand_in, only(hand_in.folder_name)
        elif course.has_own and hand_in.download not in named:
            yield hand_in, own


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
    files = hand_in.own_files
    with suppress(Unreadable):
        if sum(file.size for file in files) <= Limits().file_mb * MEGABYTE:
            contents = [(file.name, file.refusal or sha256(file.read()).digest()) for file in files]
            return make_digest(contents, list(course.assignments))
    return None
