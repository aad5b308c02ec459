"""What the TA should know before uploading, beyond what became of each student."""

from collections.abc import Iterator, Sequence

from autograder.classroom.export.fill import Filled
from autograder.classroom.lms.gradebook import Gradebook
from autograder.classroom.results.records import bare
from autograder.classroom.results.store import Store


def strays(store: Store) -> Iterator[str]:
    for record in store.files():
        if record.stray:
            yield (
                f"{record.student} handed in {record.assignment} under another assignment. It "
                "was not exported; accept it in `smac review` to count it."
            )


def upload_advice(book: Gradebook, filled: Sequence[Filled]) -> Iterator[str]:
    if book.header.line > 1:
        yield f"Before uploading, delete what is above the headings on line {book.header.line}."
    for each in filled if book.lms == "canvas" else ():
        if each.remarks["deducted"]:
            yield (
                f"The grades of {each.assignment.name} have the late penalty taken. Check that "
                "Canvas's own late policy is off, or it will deduct again."
            )
        if each.remarks["absent"] and _looks_like_group_work(book, each):
            yield (
                f"The names in the download of {each.assignment.name} are not those in the "
                "gradebook. If they are groups', only one member of each has a grade here: "
                "grade the download again with --groups."
            )
    yield from book.format.advice(book)


def _looks_like_group_work(book: Gradebook, filled: Filled) -> bool:
    """Canvas gives a group's work the name of the group, and the id of one member."""
    alone = [
        (work.student.name, row)
        for work, row in filled.matched
        if work.student.lms == "canvas" and work.sheet and not work.sheet.submission.group
    ]
    return sum(bare(name) != bare(book.name(row)) for name, row in alone) > len(alone) / 2
