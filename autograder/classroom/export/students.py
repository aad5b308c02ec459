"""Find each student's row by id. Names are never compared, since two students can share one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from autograder.classroom.export.gradebook import ID_HEADINGS, Gradebook
from autograder.classroom.export.table import Row
from autograder.classroom.results.records import Person
from autograder.classroom.results.store import folded

# These know a student by an id of the university's, which any gradebook may have.
PORTABLE = ("", "blackboard", "gradescope")


def candidate_rows(book: Gradebook, students: Iterable[Person]) -> dict[str, list[Row]]:
    """For each student's key, the rows that could be theirs. Only a single one is a match."""
    index: dict[str, dict[str, list[Row]]] = {}
    for heading in ID_HEADINGS[book.lms]:
        index[heading] = defaultdict(list)
        for row in book.students:
            if value := plain_id(book.cell(row, heading)):
                index[heading][value].append(row)
    students = list(students)
    ids = {each.key: plain_id(each.lms_id or each.key) for each in students}
    # Numbers of two kinds can agree by chance, so a class's numbers are all of its commonest kind.
    numbers = [ids[each.key] for each in students if each.lms in PORTABLE]
    hits = Counter(
        heading
        for heading in index
        for each in numbers
        if each.isdigit() and each in index[heading]
    )
    numbered = [heading for heading in hits if hits[heading] == max(hits.values())]

    def rows_of(student: Person) -> list[Row]:
        value = ids[student.key]
        if student.lms == book.lms:
            headings = list(index)[:1]
        elif student.lms in PORTABLE:
            headings = numbered if value.isdigit() else list(index)
        else:
            headings = []
        rows = {row.line: row for each in headings for row in index[each].get(value, [])}
        return list(rows.values())

    return {student.key: rows_of(student) for student in students}


def plain_id(text: str) -> str:
    """Without Moodle's prefix, or the leading zeros that Excel drops."""
    text = folded(text).strip()
    number = re.fullmatch(r"(?:participant\s*)?0*(\d+)(?:[.,]00?)?", text)
    return number[1] if number else text
