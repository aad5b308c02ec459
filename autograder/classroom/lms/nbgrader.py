"""nbgrader's `submitted/` tree: `STUDENT/ASSIGNMENT/`, with the time in `timestamp.txt`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from dateutil import tz

from autograder.classroom.lms.facts import Identity, Label
from autograder.classroom.lms.formats import Labels
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File

# Deeper than this, it is a file in some student's folder of an LMS's download.
STAMP = re.compile(r"(?P<folder>(?:.*/)?submitted/)?(?P<student>[^/]+)/[^/]+/timestamp\.txt")
LONGEST_STAMP = 100


def label_files(files: Sequence[File]) -> Labels:
    stamped = {}
    for file in files:
        if (match := STAMP.fullmatch(file.name)) and (time := _read_stamp(file)):
            stamped[file.name.removesuffix("timestamp.txt")] = match, time
    for file in files if stamped else ():
        folders = (file.name[: at + 1] for at, letter in enumerate(file.name) if letter == "/")
        if folder := next((folder for folder in folders if folder in stamped), ""):
            match, time = stamped[folder]
            top, student = match["folder"] or "", match["student"]
            name = "" if file.name == match[0] else file.name.removeprefix(f"{top}{student}/")
            yield file.name, Label((Identity(student, student),), name, top, time)


def _read_stamp(file: File) -> datetime | None:
    """Read a time such as `2027-01-15 16:58:03.201344 UTC`. With no zone, nbgrader means UTC."""
    with suppress(Unreadable, ValueError):
        day, clock, *zone = file.read()[:LONGEST_STAMP].decode("utf-8-sig").split()
        time = datetime.fromisoformat(f"{day} {clock}")
        named = tz.gettz(zone[0]) if zone and re.fullmatch(r"\w[\w/+-]*", zone[0]) else None
        return time.replace(tzinfo=time.tzinfo or named or tz.UTC)
    return None
