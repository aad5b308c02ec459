"""Match students to the rows of an LMS's gradebook, and assignments to its columns.

Students are matched by id, never by name alone, and whatever is in doubt is left to the TA.
"""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Person
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import ON_TIME, bare, look_alike, spell_as_downloads
from autograder.classroom.lms.formats import Column, GradebookFile, Row, simplify, simplify_id
from autograder.classroom.lms.sending import Work, list_recipients
from autograder.errors import UserError

# Grades-<course>-<the assignment's title>-<its number>
WORKSHEET_NAME = re.compile(r"Grades-.+-.+-\d+")
MINUTE, QUARTER_HOUR = timedelta(minutes=1), timedelta(minutes=15)
WIDEST_ZONE_GAP = timedelta(hours=26)


@dataclass(frozen=True)
class Matches:
    """Whose rows the work on one assignment goes to."""

    work: dict[Row, Work]
    # The work that has no row, and that which could be for any of these rows.
    unmatched: list[Work]
    ambiguous: list[tuple[Work, list[Row]]]


def match_rows(file: GradebookFile, works: Sequence[Work]) -> Matches:
    """Find each student's row by the LMS's own id, or else by any other id that names them."""
    rows = _RowsById(file)
    people = [person for work in works for person in work.known_as]
    own_rows = rows.find_own_rows(people)
    # Numbers of two kinds can agree by chance, so a class's are all taken for its commonest kind.
    numbers = [text for work in works for text in _list_other_ids(work) if text.isdigit()]
    hits = {heading: len(ids.keys() & numbers) for heading, ids in rows.by_heading.items()}
    number_headings = [heading for heading in hits if hits[heading] == max(hits.values())]

    def find_rows(work: Work) -> list[Row]:
        others = _list_other_ids(work)
        found = (
            [row for person in work.known_as for row in own_rows[person.key]]
            or rows.find([text for text in others if not text.isdigit()], file.id_headings)
            or rows.find([text for text in others if text.isdigit()], number_headings)
        )
        return list(dict.fromkeys(found))

    claims = [(work, find_rows(work)) for work in works]
    claimants = Counter(row for _, claimed in claims for row in claimed)
    matches = Matches({}, [], [])
    for work, claimed in claims:
        if (
            len(claimed) == 1
            and claimants[claimed[0]] == 1
            and _is_in_group(file, claimed[0], work)
        ):
            matches.work[claimed[0]] = work
        elif claimed:
            matches.ambiguous.append((work, claimed))
        elif any(submission.attempt.assignment for submission in work.submissions):
            matches.unmatched.append(work)
    return matches


class _RowsById:
    def __init__(self, file: GradebookFile) -> None:
        self.file = file
        self.by_heading: dict[str, dict[str, list[Row]]] = {}
        for heading in file.id_headings:
            self.by_heading[heading] = defaultdict(list)
            for row in file.students:
                if text := simplify_id(file.table.read_cell(row, heading)):
                    self.by_heading[heading][text].append(row)

    def find(self, ids: Sequence[str], headings: Sequence[str]) -> list[Row]:
        """Give the rows that have most of these ids."""
        counts = Counter(
            row
            for text in ids
            for row in {row for name in headings for row in self.by_heading[name].get(text, [])}
        )
        return [row for row in counts if counts[row] == max(counts.values())]

    def find_own_rows(self, people: Sequence[Person]) -> dict[str, list[Row]]:
        """Give the rows that have the id which this LMS gave each person, by the person's key."""
        file = self.file
        found: dict[str, list[Row]] = defaultdict(list)
        named = set()
        for person in (person for person in people if person.lms == file.lms.name):
            own_id = file.find_own_id(person.name, person.lms_id)
            found[person.key] = self.find([simplify_id(own_id)], file.id_headings[:1])
            if any(_have_one_name(file.read_name(row), person.name) for row in found[person.key]):
                named.add(person.key)
        # Such an id may be a team's. It is a student's where the name, or a classmate's, says so.
        if file.lms.ids_per_assignment and (file.table.has("Group") or not named):
            return defaultdict(list, {key: found[key] for key in named})
        return found


def _list_other_ids(work: Work) -> list[str]:
    """List a student's ids that the university gave, which any gradebook may have."""
    portable = (person for person in work.known_as if find_lms(person.lms).portable_ids)
    ids = [*(person.lms_id or person.key for person in portable), *work.aliases]
    return list(dict.fromkeys(map(simplify_id, ids)))


def _have_one_name(in_row: str, in_download: str) -> bool:
    # Under anonymous marking a folder has this word, and a row has no name.
    if in_download == "Participant" or not in_row:
        return in_download == "Participant"
    return bare(in_download) in spell_as_downloads(in_row) or look_alike(in_row, in_download)


def _is_in_group(file: GradebookFile, row: Row, work: Work) -> bool:
    """Say whether a worksheet agrees with the list of groups that the work was graded with."""
    if not (work.group and file.is_for_one_assignment and file.table.has("Group")):
        return True
    return bare(work.group) in spell_as_downloads(file.table.read_cell(row, "Group"))


def name_assignment(assignments: Sequence[AssignmentInfo], name: str) -> AssignmentInfo:
    """Give the assignment that `--assignment` names, by its name or title."""
    found = [assignment for assignment in assignments if assignment.name == name] or [
        assignment for assignment in assignments if simplify(name) in _list_titles(assignment)
    ]
    if len(found) != 1:
        raise UserError(f"--assignment must name one of these: {_join_names(assignments)}.")
    return found[0]


def choose_one(assignments: Sequence[AssignmentInfo]) -> AssignmentInfo:
    """Give the assignment for a single column, or ask which it is."""
    if len(assignments) > 1:
        names = _join_names(assignments)
        raise UserError(f"Say with --assignment which of these goes in the column: {names}.")
    return assignments[0]


def name_column(file: GradebookFile, name: str) -> Column:
    """Give the column that `--column` names, by its heading, its title or its number."""
    columns = file.find_columns()
    found = [column for column in columns if column.heading == name] or [
        column
        for column in columns
        if simplify(name)
        in (simplify(column.heading), simplify(column.title), column.number or None)
    ]
    if len(found) != 1:
        raise UserError(f"--column must name one of these:{_list_headings(found or columns)}")
    return found[0]


def match_columns(file: GradebookFile, assignments: Sequence[AssignmentInfo]) -> dict[str, Column]:
    """Give a column to each assignment that has one. `Quiz on X` may not be X, so it is a doubt."""
    columns = file.find_columns()
    exact = {
        assignment.name: [
            column for column in columns if simplify(column.title) in _list_titles(assignment)
        ]
        for assignment in assignments
    }
    taken = [column for own in exact.values() for column in own]
    for assignment in assignments:
        own, titles = exact[assignment.name], _list_titles(assignment)
        alike = own or [
            column
            for column in columns
            if column not in taken and any(title in simplify(column.title) for title in titles)
        ]
        if alike and (len(own) != 1 or taken.count(own[0]) > 1):
            raise UserError(
                f"It is not certain which column is for {assignment.name} ({assignment.title}):"
                f"{_list_headings(alike)}\nSettle it as in: --assignment {assignment.name} "
                f"--column {shlex.quote(alike[0].heading)}"
            )
    if assignments and not taken:
        wanted = ", ".join(f"{assignment.name} ({assignment.title})" for assignment in assignments)
        raise UserError(
            f"No column of {file.path} is named for {wanted}. Choose one with --column:"
            f"{_list_headings(columns)}"
        )
    return {name: own[0] for name, own in exact.items() if own}


def _list_titles(assignment: AssignmentInfo) -> set[str]:
    return {simplify(assignment.name), simplify(assignment.title)} - {""}


def _join_names(assignments: Sequence[AssignmentInfo]) -> str:
    return ", ".join(assignment.name for assignment in assignments)


def _list_headings(columns: Sequence[Column]) -> str:
    lines = "".join(f"\n  {column.heading}" for column in columns)
    return lines or "\n  (none: create the assignment in the LMS, then export the gradebook again)"


def match_worksheet(
    book: Gradebook, file: GradebookFile, works: Mapping[str, Sequence[Work]], *, is_named: bool
) -> AssignmentInfo | None:
    """Give the assignment that a worksheet is for, among those in `works`, or None if none fits.

    Its participants' ids tell, since they differ in every assignment. Teams and email addresses are
    the same each week, so with only those the file's name or the TA must tell.
    """
    rows, people = _RowsById(file), book.people()
    teams = {
        name
        for row in file.students
        for name in spell_as_downloads(file.table.read_cell(row, "Group"))
    }
    by_id, by_team, by_alias = [], [], []
    for name, own in works.items():
        assignment = book.assignments()[name]
        senders = [
            people[attempt.student] for work in own for attempt in list_handed_in(file, work, name)
        ]
        query = "SELECT person FROM enrolments WHERE assignment = ?"
        enrolled = [people[key] for (key,) in book.run(query, (name,))]
        if any(rows.find_own_rows([*senders, *enrolled]).values()):
            by_id.append(assignment)
        elif any(
            bare(person.name) in teams for person in [*senders, *(work.student for work in own)]
        ):
            by_team.append(assignment)
        elif not senders and match_rows(file, own).work:
            by_alias.append(assignment)
    if not (found := by_id or [*by_team, *by_alias]):
        return None
    chosen = choose_one([one for one in found if _is_titled(file, one)] or found)
    if not (is_named or by_id or _is_titled(file, chosen)):
        _refuse_another_week(book, file, chosen.name, of_teams=chosen in by_team)
    return chosen


def list_handed_in(file: GradebookFile, work: Work, assignment: str) -> list[Attempt]:
    """List the attempts that were handed in to this assignment in the file's LMS."""
    attempts = (submission.attempt for submission in work.submissions)
    return [
        attempt
        for attempt in attempts
        if attempt.lms == file.lms.name and attempt.assignment == assignment and not attempt.stray
    ]


def _is_titled(file: GradebookFile, assignment: AssignmentInfo) -> bool:
    """Say whether the file's name has the assignment's, as a part between hyphens."""
    parts = file.path.stem.split("-")
    ends = range(len(parts) + 1)
    runs = {simplify(" ".join(parts[start:end])) for end in ends for start in range(end)}
    return bool(runs & _list_titles(assignment))


def _refuse_another_week(
    book: Gradebook, file: GradebookFile, assignment: str, *, of_teams: bool
) -> None:
    # An id that is no number is from an API, and says nothing of worksheets.
    earlier = set(filter(str.isdigit, list_recipients(book, file.lms.name, assignment)))
    statuses = (file.table.read_cell(row, "Status") for row in file.students)
    if earlier & set(map(file.read_id, file.students)):
        return
    if earlier:
        sign = "that was exported to another worksheet before"
    elif of_teams and all(status.startswith("No submission") for status in statuses):
        sign = "it says that they have handed in nothing"
    elif of_teams and WORKSHEET_NAME.match(file.path.stem):
        sign = "its name has another title"
    else:
        return
    raise UserError(
        f"The students in {file.path.name} have grades for {assignment}, but {sign}, so nothing "
        f"was written. If it is the right worksheet, add --assignment {assignment}."
    )


def find_newer_work(file: GradebookFile, matches: Matches, assignment: str) -> set[Row]:
    """Find the rows of a worksheet whose lateness may be that of work which we don't have.

    A row's time may be later than its file's only because Submit was pressed later. That is certain
    if any file in the download is later still, or if an earlier worksheet has settled it.
    """
    times: dict[Row, tuple[datetime, datetime]] = {}
    doubtful = set()
    for row, work in matches.work.items():
        status = file.read_enrolment(row).status
        dated = [attempt for attempt in list_handed_in(file, work, assignment) if attempt.order]
        if status and status.time and dated:
            latest = max(dated, key=lambda attempt: attempt.order)
            uploaded = datetime.fromtimestamp(latest.order[0], UTC).astimezone()
            times[row] = status.time, uploaded.replace(second=0, tzinfo=None)
            if status.lateness != ON_TIME and (latest.lateness is None or latest.draft):
                doubtful.add(row)
    # The worksheet is in the teacher's zone, and the files' times in the site's.
    gaps = Counter(submitted - uploaded for submitted, uploaded in times.values())
    zones = [gap for gap in gaps if abs(gap) <= WIDEST_ZONE_GAP and not gap % QUARTER_HOUR]
    gap = max(zones, key=lambda gap: (gaps[gap], -abs(gap)), default=timedelta(0))
    newest = max((uploaded for _, uploaded in times.values()), default=datetime.min)
    return {row for row in doubtful if times[row][0] - gap > newest + MINUTE}
