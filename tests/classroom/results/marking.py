"""Give one mark without the review."""

from autograder.classroom.results.marks import open_marks


def save_mark(folder, student, assignment, question, *, attempt="", **given):
    with open_marks(folder, write=True) as book:
        return book.give((student, assignment), question, attempt=attempt, **given)
