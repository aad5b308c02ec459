"""Blackboard: its download and its gradebook, both known only from others' parsers.

Files are `<title>_<username>_attempt_YYYY-MM-DD-HH-MM-SS_<file>`, with a `.txt` receipt.
"""

import os
import re
from collections.abc import Sequence, Set
from datetime import datetime

from autograder.classroom.lms.facts import Enrolment, Identity, Label, Lms
from autograder.classroom.lms.formats import GradebookFile, Labels, Row, match_by_folder
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File

LMS = Lms("blackboard", "Blackboard", portable_ids=True)
NAME = re.compile(
    r"(?:^|/)(?P<who>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))",
    re.S,
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)\s*$", re.M)


def label_files(files: Sequence[File]) -> Labels:
    for folder, matches in match_by_folder(NAME, files).items():
        receipts = {
            match["who"]: _read_receipt(file) for file, match in matches if not match["file"]
        }
        # Both a title and a username may hold `_`. Without a receipt, the title is what all share.
        shared = os.path.commonprefix([match["who"] for _, match in matches])  # noqa: RUF071
        title = shared[: shared.rfind("_") + 1]
        for file, match in matches:
            name, username = receipts.get(match["who"]) or (match["who"].removeprefix(title),) * 2
            try:
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                continue
            student = Identity(username, name, LMS.name, username)
            yield file.name, Label((student,), match["file"] or "", folder, time)


def _read_receipt(file: File) -> tuple[str, str] | None:
    """Give the name and username on the receipt's first line."""
    try:
        text = file.read().decode(errors="replace") if file.size < 2**20 else ""
    except Unreadable:
        return None
    match = RECEIPT.match(text)
    if match and f"_{match['username']}_attempt_" in file.name:
        return match["name"], match["username"]
    return None


class GradeCenter(GradebookFile):
    lms = LMS
    id_headings = ("Username", "Student ID")
    name_headings = ("Last Name", "First Name")
    upload_headings = (*id_headings, *name_headings)
    why_no_match = "Check that the download and the gradebook are of one course."
    # Not a total, which is `up to` its points, nor a column of text or percentages.
    grade_heading = re.compile(
        r"(?P<title>.*) \[Total Pts: (?P<points>[\d.,]+)(?: Score)?\] ?\|(?P<number>\d+)",
        re.S | re.I,
    )

    @staticmethod
    def fits(headings: Set[str]) -> bool:
        return "username" in headings and any("totalpts" in heading for heading in headings)

    def read_enrolment(self, row: Row) -> Enrolment:
        username = row.read(*self.id_headings)
        name = self.read_name(row) or username
        return Enrolment(Identity(username, name, LMS.name, username, self.read_aliases(row)))
