"""Open the zips that may be a class's, and tell a plain one from one student's by its contents."""

import os
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO

from autograder.classroom.lms.downloads import FEEDBACK_COMMENT
from autograder.course.assignments import Course
from autograder.notebooks.files import JUNK, MEANT_TO_BE_GRADED, File, choose, members, survey
from autograder.sandbox.wire.limits import MEGABYTE, Limits

# What one student adds to tell their own files apart.
LABELS = (
    r"untitled|drafts?|final|old|new|backup|blank|handout|original|copy|ipynb|v"
    r"|hw|homework|week|lab|assignments?|notebooks?|part"
)
# Enough to meet one assignment three times in a course of any likely size.
MOST_TRIED = 100


class Zips:
    """A zip inside a zip is copied to `scratch`, since it can't be read at speed where it is."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._room = 0.0
        close_zips()

    def members(self, path: Path, file: File, *, nested: bool) -> list[File]:
        """None if it can't be opened: it is then a student's, and the survey says what is wrong."""
        # Zips hardly shrink, so those inside one are not much larger than it, unless it is a bomb.
        self._room = (
            self._room - file.size if nested else 3 * file.size + Limits().zip_mb * MEGABYTE
        )
        if file.refusal or self._room < 0:
            return []
        try:
            if nested:
                with (
                    file.open() as inner,
                    NamedTemporaryFile(dir=self._scratch, delete=False) as to,
                ):
                    shutil.copyfileobj(inner, to)
                path = Path(to.name)
            return members(_archive(path, os.getpid()), partial(_open_member, path))
        except Exception:  # zipfile and zlib raise many kinds on a damaged zip
            return []


def is_our_feedback(file: File) -> bool:
    """A zip's comment is its last bytes."""
    with suppress(OSError), file.open() as stream:
        stream.seek(-len(FEEDBACK_COMMENT), os.SEEK_END)
        return stream.read() == FEEDBACK_COMMENT
    return False


def close_zips() -> None:
    """A class's zip has a list of its files, which is large."""
    _archive.cache_clear()


@lru_cache(maxsize=8)
def _archive(path: Path, process: int) -> zipfile.ZipFile:
    """One to a process, since forks would share a position in the file."""
    return zipfile.ZipFile(path)


def _open_member(path: Path, info: zipfile.ZipInfo) -> IO[bytes]:
    return _archive(path, os.getpid()).open(info)


def common_wrapper(files: Sequence[File]) -> str:
    """The folders that zipping a folder puts around everything, as a prefix."""
    names, wrapper = [file.name for file in files if not JUNK.search(file.name)], ""
    while names and "/" in names[0]:
        top = names[0].split("/")[0] + "/"
        if not all(name.startswith(top) for name in names):
            break
        names, wrapper = [name.removeprefix(top) for name in names], wrapper + top
    return wrapper


def is_class(files: Sequence[File], wrapper: str, course: Course, *, given: bool) -> bool:
    """Whether several names hold the same assignment or, in a zip `given` as a path, any.

    A zip that lies among other students' files needs more to count as a class.
    """
    fewest = 2 if given else 3
    words = "|".join([*map(re.escape, course.assignments), LABELS])
    labels = re.compile(rf"(?<![a-z])({words})(?![a-z])[ _-]?\d*|\(\d+\)|[\W_]")
    entries: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if MEANT_TO_BE_GRADED.search(file.name) and not JUNK.search(file.name):
            first, slash, _ = file.name.removeprefix(wrapper).partition("/")
            if name := labels.sub("", (first if slash else PurePosixPath(first).stem).lower()):
                entries[name].append(file)
    if len(entries) < fewest:
        return False
    owners: dict[str, set[str]] = defaultdict(set)
    folders: set[str] = set()
    for name, own in list(entries.items())[:MOST_TRIED]:
        for assignment, finding in choose(survey(own, course)).items():
            # A blank copy lying beside a worked one is a handout, not a second student.
            if finding.attempted:
                owners[assignment].add(name)
            if "/" in finding.name.removeprefix(wrapper):
                folders.add(name)
            if len(owners[assignment]) >= fewest or (given and len(folders) >= fewest):
                return True
    return False
