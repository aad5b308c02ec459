"""Keep a team's grade out of another week's Moodle worksheet, which has the same teams in it."""

import re
from collections.abc import Sequence

from autograder.classroom.export.columns import is_named_for
from autograder.classroom.export.history import ExportHistory
from autograder.classroom.export.students import Claim
from autograder.classroom.lms.gradebook import Gradebook
from autograder.classroom.results.records import AssignmentInfo
from autograder.errors import UserError

# Grades-<course>-<the assignment's title>-<its number>
AS_MOODLE_NAMES_IT = re.compile(r"Grades-.+-.+-\d+")


def refuse_another_week(
    book: Gradebook, assignment: AssignmentInfo, claims: Sequence[Claim], history: ExportHistory
) -> None:
    rows = [row for claim in claims if claim.by_team for row in claim.rows]
    earlier = history.students(book.lms, assignment.name)
    if not rows or is_named_for(book, assignment) or earlier & set(map(book.id, rows)):
        return
    if earlier:
        sign = "that was exported to another worksheet before"
    elif all(book.cell(row, "Status").startswith("No submission") for row in rows):
        sign = "it says that they have handed in nothing"
    elif AS_MOODLE_NAMES_IT.match(book.path.stem):
        sign = "its name has another title"
    else:
        return
    raise UserError(
        f"The teams in {book.path.name} have grades for {assignment.name}, but {sign}, so nothing "
        f"was written. If it is the right worksheet, add --assignment {assignment.name}."
    )
