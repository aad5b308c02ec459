"""A TA's marks, in `marks.sqlite`. Grading reads this file and never writes to it."""

from dataclasses import astuple, dataclass
from pathlib import Path

from autograder.classroom.results.database import open_database
from autograder.errors import UserError
from autograder.grading.result import QuestionResult

FILE_NAME = "marks.sqlite"
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (
    student TEXT, assignment TEXT, question TEXT,
    score REAL, comment TEXT, answer TEXT, possible REAL, revision INTEGER,
    PRIMARY KEY (student, assignment, question));
"""


class MarkConflict(UserError):
    """Someone else saved a mark on this question after it was shown."""


@dataclass(frozen=True)
class Mark:
    """A mark on a written answer, or an override of an automatic score with its reason."""

    # None once the mark is taken back. The row stays, so that its revision never repeats.
    score: float | None
    comment: str
    # What the mark was given for.
    answer: str
    possible: float
    revision: int

    def fits(self, question: QuestionResult) -> bool:
        return (self.answer, self.possible) == (_storable(question.answer), question.possible)


# By student and assignment, then by question.
Marks = dict[tuple[str, str], dict[str, Mark]]


def read_marks(folder: Path, student: str | None = None) -> Marks:
    marks: Marks = {}
    if (folder / FILE_NAME).exists():
        with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database:
            query = "SELECT * FROM marks" + ("" if student is None else " WHERE student = :student")
            for who, assignment, question, *mark in database.execute(query, {"student": student}):
                marks.setdefault((who, assignment), {})[question] = Mark(*mark)
    return marks


def save_mark(
    folder: Path,
    student: str,
    assignment: str,
    question: QuestionResult,
    *,
    score: float | None,
    comment: str = "",
    revision: int,
) -> Mark:
    """Mark the automatic result that the TA saw, or take a mark back with a score of None.

    `revision` is that of the mark which the TA saw, and 0 if there was none.
    """
    if score is not None and not 0 <= score <= question.possible:
        raise UserError(f"The score must be from 0 to {question.possible:g}.")
    if score is not None and not question.written and not comment.strip():
        raise UserError("Give a reason for overriding an automatic score.")
    answer = _storable(question.answer)
    mark = Mark(score, _storable(comment.strip()), answer, question.possible, revision + 1)
    key = (student, assignment, question.name)
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database, database:
        database.execute("BEGIN IMMEDIATE")
        query = "SELECT revision FROM marks WHERE student = ? AND assignment = ? AND question = ?"
        if (database.execute(query, key).fetchone() or (0,)) != (revision,):
            raise MarkConflict("This mark was changed elsewhere. Look at it again before saving.")
        database.execute("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", key + astuple(mark))
    return mark


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
