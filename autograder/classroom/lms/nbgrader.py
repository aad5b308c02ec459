"""nbgrader's `submitted/` tree: `STUDENT/ASSIGNMENT/`, with the time in `timestamp.txt`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from autograder.classroom.lms.facts import Identity, Label
from autograder.classroom.lms.formats import Labelled
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import JUNK, File

TOP = "submitted"
NAME = re.compile(
    rf"(?P<folder>(?:.*?/)??{TOP}/)?(?P<student>[^/]+)/(?P<assignment>[^/]+)/(?P<file>.+)", re.S
)
STAMP = "timestamp.txt"
LONGEST_STAMP = 100


def label_files(files: Sequence[File], top: str) -> Labelled:
    """Label the files under `submitted/`, which may be `top` itself, or beside a time stamp."""
    matches = [(file, match) for file in files if (match := NAME.fullmatch(file.name))]
    stamps = {
        match.group("folder", "student", "assignment"): _read_stamp(file)
        for file, match in matches
        if match["file"] == STAMP
    }
    for file, match in matches:
        folder, student, assignment = match.group("folder", "student", "assignment")
        time, zone_name = stamps.get((folder, student, assignment), (None, ""))
        # A student's own folder may hold one of that name, as in `ann/submitted/a/b/`.
        is_tree = folder == f"{TOP}/" or (not folder and top == TOP)
        if time or (is_tree and not JUNK.search(f"{student}/{assignment}/")):
            label = Label(
                students=(Identity(student, student),),
                name="" if time and match["file"] == STAMP else f"{assignment}/{match['file']}",
                folder=folder or "",
                time=time,
                zone_name=zone_name,
                assignment=assignment,
            )
            yield file, label


def _read_stamp(file: File) -> tuple[datetime | None, str]:
    """Read a time and its zone's name from `2027-01-15 16:58:03.201344 PST`. No zone means UTC."""
    with suppress(Unreadable, ValueError):
        day, clock, *zone = file.read()[:LONGEST_STAMP].decode("utf-8-sig").split()
        time = datetime.fromisoformat(f"{day} {clock}")
        if time.tzinfo or not zone:
            return time.replace(tzinfo=time.tzinfo or UTC), ""
        return time, zone[0]
    return None, ""
