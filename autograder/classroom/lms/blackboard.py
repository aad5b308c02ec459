"""Blackboard: its download and its gradebook, both known only from others' parsers.

Files are `<title>_<username>_attempt_YYYY-MM-DD-HH-MM-SS_<file>`, with a `.txt` receipt.
"""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from autograder.classroom.lms.gradebook import Column, Gradebook, GradebookFormat
from autograder.classroom.lms.labels import Label, Labels, by_folder
from autograder.classroom.results.records import Person
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File

NAME = re.compile(
    r"(?:^|/)(?P<who>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))",
    re.S,
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)\s*$", re.M)
# Not a total, which is `up to` its points, nor a column of text or percentages.
COLUMN = re.compile(
    r"(?P<title>.*) \[Total Pts: (?P<points>[\d.,]+)(?: Score)?\] ?\|(?P<id>\d+)", re.S | re.I
)


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        receipts = {match["who"]: _receipt(file) for file, match in matches if not match["file"]}
        # Both a title and a username may hold `_`. Without a receipt, the title is what all share.
        shared = os.path.commonprefix([match["who"] for _, match in matches])  # noqa: RUF071
        title = shared[: shared.rfind("_") + 1]
        for file, match in matches:
            name, username = receipts.get(match["who"]) or (match["who"].removeprefix(title),) * 2
            try:
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                continue
            student = Person(username, name, "blackboard", username)
            yield file.name, Label((student,), match["file"] or "", folder, time.isoformat())


def _receipt(file: File) -> tuple[str, str] | None:
    """The name and username on the receipt's first line."""
    try:
        text = file.read().decode(errors="replace") if file.size < 2**20 else ""
    except Unreadable:
        return None
    match = RECEIPT.match(text)
    if match and f"_{match['username']}_attempt_" in file.name:
        return match["name"], match["username"]
    return None


def _columns(book: Gradebook) -> Iterator[Column]:
    for at, match in book.headings_like(COLUMN):
        yield Column(at, match[0], match["title"], frozenset([match["points"]]), match["id"])


GRADEBOOK = GradebookFormat(
    "blackboard",
    fits=lambda headings: "username" in headings and any("totalpts" in it for it in headings),
    columns=_columns,
    ids=("Username", "Student ID"),
    names=("Last Name", "First Name"),
    on_no_match="Check that the download and the gradebook are of one course.",
    blanks=("", "-", "needs grading", "needs marking", "in progress"),
    advice=lambda _: ["This format has not been tried in Blackboard. Check its preview."],
)
