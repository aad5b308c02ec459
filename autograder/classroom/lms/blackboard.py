"""Blackboard: its download and its gradebook, both known only from others' parsers.

Files are `<title>_<username>_attempt_YYYY-MM-DD-HH-MM-SS_<file>`, with a `.txt` receipt.
"""

import os
import re
from contextlib import suppress
from datetime import datetime

from autograder.classroom.lms.facts import Identity, Label, Lms
from autograder.classroom.lms.formats import Download, GradebookFile, Labelled
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File

LMS = Lms("blackboard", "Blackboard", portable_ids=True)
NAME = re.compile(
    r"(?:^|/)(?P<who>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))",
    re.S,
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<user>[^()\n]+)\)\s*$", re.M)


def label_files(download: Download, folder: str) -> Labelled:
    receipts = {
        one["who"]: _read_receipt(file) for file, one in download.items() if not one["file"]
    }
    # Both a title and a username may hold `_`. Without a receipt, the title is what all share.
    shared = os.path.commonprefix([match["who"] for match in download.values()])  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    for file, match in download.items():
        name = username = match["who"].removeprefix(title)
        if (receipt := receipts.get(match["who"])) and match["who"].endswith(f"_{receipt['user']}"):
            name, username = receipt.groups()
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            student = Identity(username, name, LMS.name, username)
            yield file, Label((student,), match["file"] or "", folder, time)


def _read_receipt(file: File) -> re.Match[str] | None:
    """Find the name and username on the receipt's first line."""
    with suppress(Unreadable):
        return RECEIPT.match(file.read().decode(errors="replace")) if file.size < 2**20 else None
    return None


class GradeCenter(GradebookFile):
    lms = LMS
    telling_headings = ("username", ".*totalpts.*")
    id_headings = ("Username", "Student ID")
    name_headings = ("Last Name", "First Name")
    upload_headings = (*id_headings, *name_headings)
    why_no_match = "Check that the download and the gradebook are of one course."
    # Not a total, which is `up to` its points, nor a column of text or percentages.
    grade_heading = re.compile(
        r"(?P<title>.*) \[Total Pts: (?P<points>[\d.,]+)(?: Score)?\] ?\|(?P<number>\d+)",
        re.S | re.I,
    )
