"""Moodle: its download, its grading worksheet, and the names in its zip of feedback files.

A download has `Full Name_<participant id>_assignsubmission_file/<file>`, or the same laid flat.
A team's folder has the group's name and id in the same places, and nothing in the download tells
the two apart. So a number alone never says who someone is.
"""

import html
import re
from collections.abc import Iterator, Sequence

from autograder.classroom.lms.gradebook import Column, Gradebook, GradebookFormat
from autograder.classroom.lms.labels import Label, Labels, by_folder
from autograder.classroom.lms.table import Row
from autograder.classroom.results.records import Person, bare
from autograder.errors import UserError
from autograder.notebooks.files import File

NAME = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.S
)


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        for file, match in matches:
            who = student(match["name"], match["id"])
            yield file.name, Label((who,), match["file"] or file.name, folder)


def student(name: str, participant_id: str | None) -> Person:
    key = f"{name}_{participant_id}" if participant_id else name
    return Person(key, name, "moodle", participant_id or key)


def folder_names(name: str) -> set[str]:
    """What a download may make of a person's or a group's name, in `bare` form."""
    return {bare(name), bare(html.escape(name, quote=False))}


def feedback_folder(book: Gradebook, row: Row) -> str:
    """Always a participant's, never a team's. Moodle splits it at `_`, and before 4.1 needs the last."""
    who = re.sub(r"[\W_]+", " ", book.name(row)).strip() or "Participant"
    return f"{who}_{book.id(row)}_assignsubmission_file_"


def _columns(book: Gradebook) -> Iterator[Column]:
    if book.has("Scale"):
        raise UserError(f"{book.path} is graded on a scale. Set the grade type to Point in Moodle.")
    if not book.has("Last modified (grade)"):
        raise UserError(
            f"{book.path} has lost its column `Last modified (grade)`, without which Moodle "
            "refuses it. Download the grading worksheet again."
        )
    points = frozenset(book.cell(row, "Maximum Grade") for row in book.students) - {""}
    at = book.headings["grade"]
    yield Column(at, book.header[at], book.header[at], points, "grade")


def _advice(book: Gradebook) -> Iterator[str]:
    if book.table.separator != ",":
        yield f"This file's separator is {book.table.separator!r}. Say so on the upload form."
    if any("," in text for text in book.columns[0].points):
        yield "This file has decimal commas. Check that Moodle's preview keeps the decimals."
    yield (
        "Upload the worksheet first and the zip after it: Moodle skips a student whose grade "
        "or feedback has changed since the worksheet was downloaded."
    )


GRADEBOOK = GradebookFormat(
    "moodle",
    fits=lambda headings: {"identifier", "grade"} <= headings,
    columns=_columns,
    ids=("Identifier", "ID number", "Username", "Email address"),
    names=("Full name",),
    on_no_match=(
        "Moodle's ids hold for one assignment, so take that assignment's worksheet. "
        "A team's work needs its column `Group`."
    ),
    is_closed=lambda book, row, _: book.cell(row, "Grade can be changed").casefold() == "no",
    one_column=True,
    takes_bonus=False,
    advice=_advice,
)
