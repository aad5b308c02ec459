"""Match students to the rows of an LMS's gradebook, and assignments to its columns.

Students are matched by id, never by name alone, and whatever is in doubt is left to the TA.
"""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt
from autograder.classroom.lms import moodle
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import (
    bare,
    look_alike,
    simplify,
    simplify_id,
    spell_as_downloads,
)
from autograder.classroom.lms.formats import Column, GradebookFile, Row
from autograder.classroom.lms.sending import Work, list_work
from autograder.errors import UserError

# Grades-<course>-<the assignment's title>-<its number>
WORKSHEET_NAME = re.compile(r"Grades-.+-.+-\d+")


@dataclass(frozen=True)
class Matches:
    """Whose rows the work on one assignment goes to."""

    work: Work
    students: dict[Row, str]
    # The other students, each with the rows that may be theirs.
    left_out: dict[str, list[Row]]

    @property
    def has_rows(self) -> bool:
        return bool(self.students) or any(self.left_out.values())


def match_rows(book: Gradebook, file: GradebookFile, assignment: str) -> Matches:
    """Find each student's row by the LMS's own id, or else by any other id that names them."""
    index: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in file.students:
        for heading in file.id_headings:
            index[heading, simplify_id(row.read(heading))].append(row)

    def find_rows(ids: Collection[str], headings: Sequence[str]) -> list[Row]:
        """Give the rows that have most of these ids."""
        counts: Counter[Row] = Counter()
        for text in filter(None, ids):
            counts.update({row for heading in headings for row in index[heading, text]})
        best = (row for row in counts if counts[row] == max(counts.values()))
        return sorted(best, key=lambda row: row.line)

    work = list_work(book, assignment)
    other_ids = {student: _list_portable_ids(book, student) for student in work}
    # Numbers of two kinds can agree by chance, so a class's are all taken for its commonest kind.
    numbers = {text for ids in other_ids.values() for text in ids if text.isdigit()}
    hits = {name: sum(bool(index[name, n]) for n in numbers) for name in file.id_headings}
    number_headings = [heading for heading in hits if hits[heading] == max(hits.values())]
    enrolled = _list_enrolled(book, assignment)

    def claim_rows(student: str) -> list[Row]:
        own = set()
        for person in (one for one in book.known_as(student) if one.lms == file.lms.name):
            own_id = simplify_id(file.find_own_id(person.name, person.lms_id))
            # An id that holds for one assignment may be from another week, or a team's.
            is_sure = not file.lms.ids_per_assignment or person.key in enrolled
            rows = find_rows([own_id], file.id_headings[:1])
            own |= {row for row in rows if is_sure or _is_named(file, row, person.name)}
        return (
            sorted(own, key=lambda row: row.line)
            or find_rows(other_ids[student] - numbers, file.id_headings)
            or find_rows(other_ids[student] & numbers, number_headings)
        )

    claims = {student: claim_rows(student) for student in work}
    claimants = Counter(row for rows in claims.values() for row in rows)
    matches = Matches(work, {}, {})
    for student, rows in claims.items():
        sheet = work[student]
        group = sheet.submission.group if sheet else ""
        if len(rows) == 1 and claimants[rows[0]] == 1 and _is_in_group(file, rows[0], group):
            matches.students[rows[0]] = student
        elif rows or sheet:
            matches.left_out[student] = rows
    return matches


def _list_portable_ids(book: Gradebook, student: str) -> set[str]:
    """List a student's ids that the university gave, which any gradebook may have."""
    portable = (person for person in book.known_as(student) if find_lms(person.lms).portable_ids)
    return {simplify_id(one.lms_id or one.key) for one in portable} | {*book.aliases(student)}


def _list_enrolled(book: Gradebook, assignment: str) -> set[str]:
    return {row["person"] for row in book.find("enrolments", assignment=assignment)}


def _is_named(file: GradebookFile, row: Row, in_download: str) -> bool:
    # Under anonymous marking a folder has this word, and a row has no name.
    if in_download == "Participant" or not (in_row := file.read_name(row)):
        return in_download == "Participant"
    return bare(in_download) in spell_as_downloads(in_row) or look_alike(in_row, in_download)


def _is_in_group(file: GradebookFile, row: Row, group: str) -> bool:
    """Say whether a worksheet agrees with the list of groups that the work was graded with."""
    if not (group and file.lms is moodle.LMS and file.table.has("Group")):
        return True
    return bare(group) in spell_as_downloads(row.read("Group"))


# Assignments and columns


def name_assignment(assignments: Collection[AssignmentInfo], name: str) -> AssignmentInfo:
    """Give the assignment that `--assignment` names, by its name or title."""
    exact = [assignment for assignment in assignments if assignment.name == name]
    found = exact or [one for one in assignments if simplify(name) in _list_titles(one)]
    return _choose_one(found, assignments)


def _choose_one(
    found: Sequence[AssignmentInfo], assignments: Collection[AssignmentInfo] = ()
) -> AssignmentInfo:
    if len(found) != 1:
        names = ", ".join(assignment.name for assignment in found or assignments)
        raise UserError(f"Say with --assignment which one of these is meant: {names}.")
    return found[0]


def match_columns(
    file: GradebookFile, assignments: Sequence[AssignmentInfo], name: str | None
) -> dict[str, Column]:
    """Give a column to each assignment that has one, or the column of this name to the only one."""
    columns = file.find_columns()
    if name:
        return {_choose_one(assignments).name: _name_column(columns, name)}
    if file.lms is moodle.LMS:
        return {assignments[0].name: columns[0]}
    titled = {column: simplify(column.title) for column in columns}
    owners = {
        column: [one.name for one in assignments if title in _list_titles(one)]
        for column, title in titled.items()
    }
    found = {}
    for assignment in assignments:
        titles = _list_titles(assignment)
        own = [column for column in columns if assignment.name in owners[column]]
        # `Quiz on X` may not be X, so it is a doubt.
        free = (column for column in columns if not owners[column])
        alike = own or [one for one in free if any(title in titled[one] for title in titles)]
        if len(own) == 1 and len(owners[own[0]]) == 1:
            found[assignment.name] = own[0]
        elif alike or not any(owners.values()):
            example = shlex.quote(alike[0].heading) if alike else "TITLE"
            raise UserError(
                f"It is not certain which column is for {assignment.name} ({assignment.title}):"
                f"{_list_headings(alike or columns)}\n"
                f"Settle it as in: --assignment {assignment.name} --column {example}"
            )
    return found


def _name_column(columns: Sequence[Column], name: str) -> Column:
    """Give the column that `--column` names, by its heading, its title or its number."""

    def list_names(column: Column) -> set[str]:
        return {simplify(column.heading), simplify(column.title), column.number} - {""}

    exact = [column for column in columns if column.heading == name]
    found = exact or [column for column in columns if simplify(name) in list_names(column)]
    if len(found) != 1:
        raise UserError(f"--column must name one of these:{_list_headings(found or columns)}")
    return found[0]


def _list_titles(assignment: AssignmentInfo) -> set[str]:
    return {simplify(assignment.name), simplify(assignment.title)} - {""}


def _list_headings(columns: Sequence[Column]) -> str:
    lines = "".join(f"\n  {column.heading}" for column in columns)
    return lines or "\n  (none: create the assignment in the LMS, then export the gradebook again)"


# Moodle's worksheet


def match_worksheet(
    book: Gradebook, file: GradebookFile, assignments: Sequence[AssignmentInfo], named: str | None
) -> list[AssignmentInfo]:
    """List the one of these assignments that a worksheet is for, if any fits.

    Its participants' ids tell, since they differ in every assignment. Teams and email addresses are
    the same each week, so with only those the file's name or the TA must tell.
    """
    people, rows = book.people(), {file.read_id(row): row for row in file.students}
    teams = {name for row in file.students for name in spell_as_downloads(row.read("Group"))}

    def is_participant(key: str) -> bool:
        person = people[key]
        row = rows.get(file.find_own_id(person.name, person.lms_id))
        return bool(row and person.lms == file.lms.name and _is_named(file, row, person.name))

    by_id, by_team, by_alias = [], [], []
    for assignment in assignments:
        name, matches = assignment.name, match_rows(book, file, assignment.name)
        senders = {attempt.student for attempt in list_in_moodle(book, assignment=name)}
        if any(map(is_participant, senders | _list_enrolled(book, name))):
            by_id.append(assignment)
        elif any(bare(people[key].name) in teams for key in (*senders, *matches.work)):
            by_team.append(assignment)
        elif not senders and matches.students:
            by_alias.append(assignment)
    if not (found := by_id or [*by_team, *by_alias]):
        return []
    titled = [assignment for assignment in found if _is_titled(file, assignment)]
    chosen = _choose_one(titled or found)
    if not (named or by_id or titled):
        _refuse_another_week(book, file, chosen.name, of_teams=chosen in by_team)
    return [chosen]


def list_in_moodle(book: Gradebook, **columns: str) -> list[Attempt]:
    """List the attempts that were handed in to their own assignment in Moodle, oldest first."""
    attempts = (submission.attempt for submission in book.submissions(**columns))
    own = (attempt for attempt in attempts if attempt.lms == moodle.LMS.name and not attempt.stray)
    return sorted(own, key=lambda attempt: attempt.order)


def _is_titled(file: GradebookFile, assignment: AssignmentInfo) -> bool:
    """Say whether the file's name has the assignment's, as a part between hyphens."""
    parts = file.path.stem.split("-")
    ends = range(len(parts) + 1)
    runs = {simplify(" ".join(parts[start:end])) for end in ends for start in range(end)}
    return bool(runs & _list_titles(assignment))


def _refuse_another_week(
    book: Gradebook, file: GradebookFile, assignment: str, *, of_teams: bool
) -> None:
    query = "SELECT student FROM sent WHERE lms = ? AND assignment = ?"
    # An id that is no number is from the API, and says nothing of worksheets.
    earlier = set(filter(str.isdigit, book.fetch_column(query, file.lms.name, assignment)))
    if earlier & set(map(file.read_id, file.students)):
        return
    if earlier:
        sign = "that was exported to another worksheet before"
    elif of_teams and all(row.read("Status").startswith("No submission") for row in file.students):
        sign = "it says that they have handed in nothing"
    elif of_teams and WORKSHEET_NAME.match(file.path.stem):
        sign = "its name has another title"
    else:
        return
    raise UserError(
        f"The students in {file.path.name} have grades for {assignment}, but {sign}, so nothing "
        f"was written. If it is the right worksheet, add --assignment {assignment}."
    )
