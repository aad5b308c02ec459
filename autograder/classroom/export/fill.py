"""Put one assignment's totals in one column, and account for every student and row."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from autograder.classroom.export.gradebook import Column, Gradebook
from autograder.classroom.export.numbers import decimal_mark, read_number, scaled
from autograder.classroom.export.table import Row
from autograder.classroom.export.work import Work
from autograder.classroom.results.records import AssignmentInfo

# What became of students, in the order that it is told.
REMARKS = {
    "unmatched": "Not in the gradebook, so not exported",
    "ambiguous": "Not exported, because the id does not lead to one row of their own",
    "not_graded": "Not graded, so left as they were; `smac review` says why",
    "absent": "Handed in nothing for it, so left as they were",
    "excused": "Excused or not assigned in Canvas, so left as they were",
    "locked": "Locked in Moodle, so left as they were",
    "replaced": "Had another grade, now replaced",
    "outdated": "Graded before the assignment or the grader changed",
    "late": "Late, with no penalty taken",
}


@dataclass
class Filled:
    assignment: AssignmentInfo
    column: Column
    points: Decimal
    grades: int = 0
    unmarked: int = 0
    matched: list[tuple[Work, Row]] = field(default_factory=list)
    # Students, by a key of REMARKS.
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def fill(
    book: Gradebook, filled: Filled, work: Sequence[Work], rows: Mapping[str, list[Row]]
) -> None:
    claims = Counter(row.line for each in work for row in rows[each.student.key])
    mark = decimal_mark(book)
    for each in work:
        own = rows[each.student.key]
        if len(own) == 1 and claims[own[0].line] == 1:
            filled.matched.append((each, own[0]))
            _fill_cell(book, filled, each, own[0], mark)
        else:
            filled.remarks["ambiguous" if own else "unmatched"].append(each.student.key)
    filled.remarks["absent"] = [book.who(row) for row in book.students if row.line not in claims]


def _fill_cell(book: Gradebook, filled: Filled, work: Work, row: Row, mark: str) -> None:
    before, who = row[filled.column.index], book.who(row)
    if before.upper() in ("EX", "N/A"):
        filled.remarks["excused"].append(who)
    elif book.cell(row, "Grade can be changed").casefold() == "no":
        filled.remarks["locked"].append(who)
    elif work.total is None:
        filled.unmarked += work.unmarked
        filled.remarks["not_graded"].append(who)
    else:
        grade = scaled(work.total, work.possible, filled.points)
        text = str(grade).replace(".", mark)
        filled.grades += 1
        if read_number(before) != grade:
            book.table.set(row, filled.column.index, text)
            if before not in ("", "-"):
                filled.remarks["replaced"].append(f"{who}: {before} to {text}")
        if work.outdated:
            filled.remarks["outdated"].append(who)
        if work.late:
            filled.remarks["late"].append(who)
