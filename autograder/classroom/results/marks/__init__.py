"""The TAs' marks, in `marks.sqlite`. Grading changes a mark only to follow the master's rubric."""

from autograder.classroom.results.marks.book import (
    MarkBook,
    MarkConflict,
    Marks,
    open_marks,
    read_marks,
)
from autograder.classroom.results.marks.mark import Mark, Tick

__all__ = [
    "Mark",
    "MarkBook",
    "MarkConflict",
    "Marks",
    "Tick",
    "open_marks",
    "read_marks",
]
