"""Put one assignment's totals in one column, and account for every student and row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from autograder.classroom.export.history import ExportHistory, GradeCell
from autograder.classroom.export.numbers import decimal_mark, most, read_number, scaled
from autograder.classroom.export.students import Claim
from autograder.classroom.export.work import Work
from autograder.classroom.lms.gradebook import Column, Gradebook, plain
from autograder.classroom.lms.table import Row
from autograder.classroom.results.records import AssignmentInfo
from autograder.classroom.results.sheets import Sheet

RowRemark = Literal[
    "kept", "withdrawn", "unmatched", "ambiguous", "doubt", "not_graded", "absent", "closed",
    "replaced", "updated", "capped", "outdated", "deducted", "late", "no_feedback",
]  # fmt: skip
# What became of students, in the order that it is told.
REMARKS: dict[RowRemark, str] = {
    "kept": "Hold a grade that smac did not export, so left as they were; --replace replaces them",
    "withdrawn": "Hold a grade that smac exported and no longer has; change these in the LMS",
    "unmatched": "Not in the gradebook, so not exported",
    "ambiguous": "Not exported, because the id or the group leads to no row that is surely theirs",
    "doubt": "Wait for your decision in `smac review`, so left as they were",
    "not_graded": "Not graded, so left as they were; `smac review` says why",
    "absent": "Have no work that counts for it, so left as they were",
    "closed": "Excused, not assigned or locked in the LMS, so left as they were",
    "replaced": "Had another grade, now replaced",
    "updated": "Changed since they were exported",
    "capped": "Have a bonus that passes the maximum, which is all that Moodle takes",
    "outdated": "Graded before the assignment or the grader changed",
    "deducted": "Late, with the penalty taken",
    "late": "Late, with no penalty taken",
    "no_feedback": "Have no feedback in the zip; send them their page from the results folder",
}


@dataclass
class Filled:
    assignment: AssignmentInfo
    column: Column
    points: Decimal
    grades: int = 0
    unmarked: int = 0
    matched: list[tuple[Work, Row]] = field(default_factory=list)
    remarks: dict[RowRemark, list[str]] = field(default_factory=lambda: defaultdict(list))


class Filler:
    """Fills a gradebook's cells, and adds each grade to the history."""

    def __init__(self, book: Gradebook, history: ExportHistory, *, replace: bool) -> None:
        self._book, self._history, self._replace = book, history, replace
        self._mark = decimal_mark(book)

    def fill(self, filled: Filled, claims: Sequence[Claim]) -> None:
        claimed = Counter(row.line for claim in claims for row in claim.rows)
        graded = set()
        for claim in claims:
            work = claim.work
            own = [row for row in claim.rows if claim.sure and claimed[row.line] == 1]
            filled.matched += [(work, row) for row in own]
            open_rows = [row for row in own if self._is_open(filled, row)]
            filled.unmarked += work.unmarked if open_rows else 0
            for row in open_rows:
                if work.sheet and work.sheet.total is not None:
                    self._put(filled, row, work.sheet, work.sheet.total)
                    graded.add(row.line)
                else:
                    held: RowRemark = "doubt" if work.in_doubt else "not_graded"
                    filled.remarks[held].append(self._book.who(row))
            if disputed := [self._book.who(row) for row in claim.rows if row not in own]:
                filled.remarks["ambiguous"].append(f"{work.student.key}: {'; '.join(disputed)}")
            elif not own and work.assignment:
                filled.remarks["unmatched"].append(work.student.key)
        for row in self._book.students:
            who, before = self._book.who(row), row[filled.column.index]
            if row.line not in claimed:
                filled.remarks["absent"].append(who)
            if row.line not in graded and self._is_ours(filled, row):
                filled.remarks["withdrawn"].append(f"{who}: {before}")

    def _is_open(self, filled: Filled, row: Row) -> bool:
        if closed := self._book.format.is_closed(self._book, row, filled.column):
            filled.remarks["closed"].append(self._book.who(row))
        return not closed

    def _put(self, filled: Filled, row: Row, sheet: Sheet, total: float) -> None:
        book, remarks = self._book, filled.remarks
        before, who = row[filled.column.index], book.who(row)
        grade = earned = scaled(total, sheet.possible, filled.points)
        if not book.format.takes_bonus:
            grade = min(grade, most(filled.points))
        text, is_ours = str(grade).replace(".", self._mark), self._is_ours(filled, row)
        if read_number(before) != grade:
            if is_ours:
                remarks["updated"].append(f"{who}: {before} to {text}")
            elif before.casefold() not in book.format.blanks:
                if not self._replace:
                    late = ", and the work is late" if sheet.submission.late else ""
                    remarks["kept"].append(f"{who}: {before}, where smac has {text}{late}")
                    return
                remarks["replaced"].append(f"{who}: {before} to {text}")
            book.table.set(row, filled.column.index, text)
        self._history.add(self._cell(filled, row), grade)
        filled.grades += 1
        if grade < earned:
            remarks["capped"].append(f"{who}: {earned}")
        if sheet.outdated:
            remarks["outdated"].append(who)
        if sheet.submission.late:
            remarks["deducted" if sheet.deduction else "late"].append(who)

    def _is_ours(self, filled: Filled, row: Row) -> bool:
        grade = read_number(row[filled.column.index])
        is_closed = self._book.format.is_closed(self._book, row, filled.column)
        return not is_closed and self._history.recognise(self._cell(filled, row), grade)

    def _cell(self, filled: Filled, row: Row) -> GradeCell:
        heading = filled.column.number or plain(filled.column.title)
        return GradeCell(self._book.lms, filled.assignment.name, heading, self._book.id(row))
