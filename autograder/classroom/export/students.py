"""Find the rows that each piece of work is for: by a student's id, or by a Moodle team's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.classroom.export.work import Work
from autograder.classroom.lms.gradebook import Gradebook, plain_id
from autograder.classroom.lms.moodle import folder_names
from autograder.classroom.lms.table import Row
from autograder.classroom.results.records import Person, bare, folded

# These know a student by an id of the university's, which any gradebook may have.
PORTABLE = ("", "blackboard", "gradescope")


@dataclass(frozen=True)
class Claim:
    work: Work
    rows: list[Row]
    # Whether the work is for all of these rows. Otherwise it is for one, and which is not known.
    sure: bool
    # A team's name, unlike a participant's id, is the same in every week's worksheet.
    by_team: bool = False


class Roster:
    """A gradebook's rows by each kind of id, and by group."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._by_id: dict[str, dict[str, list[Row]]] = {}
        for heading in book.format.ids:
            self._by_id[heading] = defaultdict(list)
            for row in book.students:
                if value := plain_id(book.cell(row, heading)):
                    self._by_id[heading][value].append(row)
        self._teams: dict[str, list[Row]] = defaultdict(list)
        for row in book.students if book.lms == "moodle" else ():
            for name in folder_names(group) if (group := book.cell(row, "Group")) else ():
                self._teams[name].append(row)

    def claims(self, work: Sequence[Work]) -> list[Claim]:
        """For the work on one assignment."""
        people = [person for each in work for person in each.known_as]
        numbered, are_ids = self._kinds_of_number(people), self._are_ids(people)

        def rows_of(person: Person) -> list[Row]:
            if person.lms == self._book.lms:
                rows = self.own_rows(person)
                return [row for row in rows if are_ids or self._is_named(row, person)]
            value = plain_id(person.lms_id or person.key) if person.lms in PORTABLE else ""
            headings = numbered if value.isdigit() else self._by_id
            return [row for each in headings for row in self._by_id[each].get(value, [])]

        def claim(each: Work) -> Claim:
            if team := self._team(each):
                return team
            rows = {row.line: row for person in each.known_as for row in rows_of(person)}
            moved = any(self._has_left_group(each, row) for row in rows.values())
            return Claim(each, list(rows.values()), len(rows) == 1 and not moved)

        return [claim(each) for each in work]

    def own_rows(self, person: Person) -> list[Row]:
        """Those with the id that this LMS's download gave."""
        known = self._book.format
        value = plain_id(known.id_of(person)) if person.lms == known.lms else ""
        return self._by_id[known.ids[0]].get(value, [])

    def _kinds_of_number(self, people: Sequence[Person]) -> list[str]:
        """Numbers of two kinds can agree by chance, so a class's are all of its commonest kind."""
        ids = [plain_id(each.lms_id or each.key) for each in people if each.lms in PORTABLE]
        hits = Counter(
            heading
            for heading, rows in self._by_id.items()
            for each in ids
            if each.isdigit() and each in rows
        )
        return [heading for heading in hits if hits[heading] == max(hits.values())]

    def _are_ids(self, people: Sequence[Person]) -> bool:
        """Moodle's numbers may be teams'. They are participants' if some name bears that out."""
        if self._book.lms != "moodle":
            return True
        return not self._teams and any(
            not self._book.name(row) or _look_alike(self._book.name(row), person.name)
            for person in people
            for row in self.own_rows(person)
        )

    def _is_named(self, row: Row, person: Person) -> bool:
        # Under blind marking the folder is `Participant_12`, and the row `Participant 12`.
        names = {*folder_names(self._book.name(row)), "participant"}
        return bare(person.name) in names

    def _team(self, work: Work) -> Claim | None:
        for person in work.known_as:
            rows = self._teams.get(bare(person.name), []) if person.lms in ("", "moodle") else []
            # A team of one may be named for its member, and is no different then.
            if rows and not any(self._is_named(row, person) for row in self.own_rows(person)):
                exact = [row for row in rows if self._book.cell(row, "Group") == person.name]
                groups = {self._book.cell(row, "Group") for row in rows}
                return Claim(work, exact or rows, bool(exact) or len(groups) == 1, by_team=True)
        return None

    def _has_left_group(self, work: Work, row: Row) -> bool:
        """Whether the worksheet disagrees with the list of groups that the work was graded with."""
        graded_in = work.sheet.submission.group if work.sheet and self._teams else ""
        return bool(graded_in) and bare(graded_in) != bare(self._book.cell(row, "Group"))


def _look_alike(one: str, other: str) -> bool:
    """Whether two names are the same but for order, or for a part that one of them lacks."""
    first, second = (set(re.findall(r"[^\W_]+", folded(name))) for name in (one, other))
    return bare(one) == bare(other) or first <= second or second <= first
