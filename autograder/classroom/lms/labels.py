"""What a download's names say of a file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dateutil import parser as dates

from autograder.classroom.results.records import Person
from autograder.notebooks.files import JUNK, File

# Marks the zips that export writes, whose files are named just as a download's are.
FEEDBACK_COMMENT = b"Feedback from course staff, written by smac export."


@dataclass(frozen=True, slots=True)
class Label:
    # Whose the file is; nobody's if it is about the whole class.
    students: tuple[Person, ...]
    # The name that they gave it; empty for a file that the LMS added, such as a receipt.
    name: str
    # The folder that the download starts in: empty, or ending with `/`.
    folder: str = ""
    # In ISO form, with a zone only if the download gives one.
    time: str = ""
    # Where there is no time, a number that is higher for a later file.
    number: int = 0
    late: bool = False


# Each with the file's name in the download.
Labels = Iterator[tuple[str, Label]]
Matches = list[tuple[File, re.Match[str]]]


def by_folder(pattern: re.Pattern[str], files: Sequence[File]) -> dict[str, Matches]:
    """The files that match, by the folder where the match starts, since each is one download.

    The pattern goes from the start of a folder's or a file's name to the end of the path. The
    copies that Jupyter and macOS leave beside an LMS's files are left out.
    """
    found: dict[str, Matches] = defaultdict(list)
    for file in files:
        if match := pattern.search(file.name):
            own = match[0].lstrip("/")
            folder = file.name[: match.end() - len(own)]
            if not JUNK.search(folder + own.split("/")[0]):
                found[folder].append((file, match))
    return found


def iso_time(text: str) -> str:
    """Empty for what can't be read, such as a date in French; the TA then chooses."""
    try:
        return str(dates.parse(text).isoformat())
    except (ValueError, OverflowError):
        return ""
