"""Gather what bears on one student's grade for one assignment: their group, attempts and due time."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, lru_cache
from typing import Literal

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import list_weeks
from autograder.classroom.gradebook.policy import Rules, read_policy
from autograder.classroom.gradebook.records import Attempt, Decision, Person, Submission
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import bare, simplify_id


@dataclass(frozen=True, kw_only=True)
class Case:
    """One student's attempts at one assignment, which are their group's if they have one."""

    student: str
    assignment: str
    # Oldest first.
    attempts: Sequence[Attempt]
    rules: Rules
    group: str
    # This student's due time, and how much later that is than the one that an LMS measures from.
    # `allowance` is None for an extension of an assignment that has no due time here.
    due: datetime | None
    allowance: timedelta | None
    excused: bool
    # In seconds since 1970; infinite until it is sent.
    feedback_sent_at: float
    choice: Decision | None


@dataclass(frozen=True)
class Gap:
    """An assignment at which a student has no attempt that counts."""

    assignment: str
    state: Literal["excused", "not due", "missing", "unreadable", "not counted", "wrong notebook"]
    # What they handed in for it: files that can't be read, or that don't count for it.
    instead: Sequence[Submission]

    @property
    def is_owed(self) -> bool:
        return self.state not in ("excused", "not due")


def find_age(attempt: Attempt, among: Collection[Attempt]) -> tuple[float, bool, tuple[int, ...]]:
    """Give a key that is higher for a later attempt, in whatever order the downloads were graded.

    An attempt was there by the time that it, or any that its LMS puts after it, was first seen.
    Within one run, a file that was added by hand comes after the LMS's.
    """
    later = [other for other in among if other.follows(attempt)]
    there_by = min(other.first_seen_at for other in (attempt, *later))
    return there_by, not attempt.lms, attempt.order


class Term:
    """The policy as it was last applied, and the TAs' decisions as they are now."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.policy, self.assignments = book, read_policy(book), list(book.assignments())
        decisions = book.decisions("choice", "acceptance", "time", "split")
        self._decisions = {(made.kind, made.student, made.subject): made for made in decisions}
        self._splits = [decision for decision in decisions if decision.kind == "split"]
        self.rules = cache(self._read_rules)
        self.list_own_attempts = lru_cache(self._list_own_attempts)
        self._known_as = lru_cache(book.known_as)

    def read_decided(self, kind: Literal["acceptance", "time"], attempt: Attempt) -> str:
        """Give what a TA has said of an attempt, or nothing."""
        decision = self._decisions.get((kind, attempt.student, attempt.id))
        return decision.value if decision else ""

    def _read_rules(self, assignment: str) -> Rules:
        """Give the policy's rules, with what the LMS has said of its groups and its own penalty."""
        rules, groups = self.policy.rules(assignment), defaultdict(list)
        query = "SELECT team, person FROM enrolments WHERE assignment = ? AND team != ''"
        for group, member in self.book.run(query, assignment):
            groups[group].append(member)
        if self.book.find("addresses", assignment=assignment, deducts_for_lateness=False):
            rules = replace(rules, penalise_canvas=True)
        return replace(rules, groups=rules.groups or dict(groups))

    def find_owner(self, attempt: Attempt) -> str:
        """Give the student whose own attempt this is, after splits and joins."""
        split = self._decisions.get(("split", attempt.student, attempt.place))
        return self.book.find_student(split.value if split and not attempt.lms else attempt.student)

    def _list_own_attempts(self, student: str) -> list[Attempt]:
        keys = {person.key for person in self._known_as(student)}
        keys |= {split.student for split in self._splits if split.value in keys}
        attempts = (attempt for key in sorted(keys) for attempt in self.book.attempts(student=key))
        return [attempt for attempt in attempts if self.find_owner(attempt) == student]

    def list_cases(self, student: str, also: set[str]) -> list[Case]:
        """Give a case for each assignment that may have work, and for these, by their due times.

        Files that can't be read or placed are a case with no assignment's name.
        """
        own = {attempt.assignment for attempt in self.list_own_attempts(student)}
        shared = {name for name in self.assignments if self.rules(name).groups}
        cases = (self.find_case(student, name) for name in sorted(own | shared | also))
        return sorted(cases, key=lambda case: case.due.timestamp() if case.due else math.inf)

    def find_case(self, student: str, assignment: str) -> Case:
        """Give a student's case. A member's extension, extra time or feedback holds for the group."""
        rules = self.rules(assignment)
        group, members = self._find_group(student, rules)
        shared = (attempt for member in members for attempt in self.list_own_attempts(member))
        attempts = [attempt for attempt in shared if attempt.assignment == assignment]
        ages = {one: (find_age(one, attempts), one.position, one.added_at) for one in attempts}
        query = """SELECT student, due, excused, time FROM people
            LEFT JOIN enrolments AS e ON e.person = key AND e.assignment = ?2
            LEFT JOIN feedback_sent AS f ON f.person = key AND f.assignment = ?2 WHERE student = ?1"""
        told = [row for member in members for row in self.book.run(query, member, assignment)]
        lms_dues = [datetime.fromisoformat(row["due"]) for row in told if row["due"]]
        names = self._list_names(members, assignment)
        due, allowance = self._find_due(rules, names, group, max(lms_dues, default=None))
        # A list of the class can change a student's key, so a choice may be under any of theirs.
        keys = [group] if group else [person.key for person in self._known_as(student)]
        choices = (self._decisions.get(("choice", key, assignment)) for key in keys)
        return Case(
            student=student,
            assignment=assignment,
            attempts=sorted(attempts, key=lambda attempt: (ages[attempt], attempt.id)),
            rules=rules,
            group=group,
            due=due,
            allowance=allowance,
            excused=any(row["excused"] for row in told if row["student"] == student),
            feedback_sent_at=min((row["time"] for row in told if row["time"]), default=math.inf),
            choice=max(filter(None, choices), key=lambda choice: choice.made, default=None),
        )

    def _find_group(self, student: str, rules: Rules) -> tuple[str, set[str]]:
        """Give a student's group, and all whose attempts are theirs.

        Those are the members, and any folder that is named for the group. Such a folder is no
        student, and so has no attempts of its own.
        """

        def is_folder(person: Person) -> bool:
            is_member = person.key in rules.group_of or find_lms(person.lms).groups_use_a_members_id
            return not is_member and bare(person.name) in rules.group_named

        own = self._known_as(student)
        group = next((rules.group_of[one.key] for one in own if one.key in rules.group_of), "")
        if not group:
            return "", {student} - {person.key for person in own if is_folder(person)}
        spellings = [name for name, named in rules.group_named.items() if named == group]
        folders = [one.key for name in spellings for one in self.book.named(name) if is_folder(one)]
        return group, set(map(self.book.find_student, (*rules.groups[group], *folders)))

    def _list_names(self, students: Collection[str], assignment: str) -> set[str]:
        """Give all that the policy may call these students when it grants them more time."""
        names = set()
        for student in (
            students if self.policy.extra_time or self.rules(assignment).extensions else ()
        ):
            names.update(self.book.aliases(student))
            for person in self._known_as(student):
                names.add(person.key)
                # An id that holds for one assignment is someone else's in another.
                lasts = not find_lms(person.lms).ids_per_assignment
                if lasts or assignment in list_weeks(self.book, person.key):
                    names.add(person.lms_id)
        return {simplify_id(name) for name in names if name}

    def _find_due(
        self, rules: Rules, names: Collection[str], group: str, lms_due: datetime | None
    ) -> tuple[datetime | None, timedelta | None]:
        """Give `Case.due` and `Case.allowance` for whoever has these names, and is in this group."""
        extras = [more for who, more in self.policy.extra_time.items() if simplify_id(who) in names]
        extra = max(extras, default=timedelta(0))
        extended = {*names, simplify_id(group)}
        dues = [due for who, due in rules.extensions.items() if simplify_id(who) in extended]
        usual = max(filter(None, [lms_due, rules.due]), default=None)
        if usual and (extra or not dues):
            dues.append((usual.astimezone(UTC) + extra).astimezone(usual.tzinfo))
        if not dues:
            return None, extra
        due, start = max(dues), lms_due or rules.due
        return due, due.astimezone(UTC) - start.astimezone(UTC) if start else None

    @cached_property
    def due_by_now(self) -> list[str]:
        """The assignments that are due. With no due time, one is once half of the class has done it."""
        query = """SELECT 2 * count(*) >= (SELECT count(*) FROM people WHERE listed)
            FROM submissions WHERE assignment = ? AND counts"""
        dues = {name: self.policy.rules(name).due for name in self.assignments}
        return [
            name
            for name, due in dues.items()
            if (due <= datetime.now(UTC) if due else self.book.fetch_value(query, name))
        ]

    def explain_gap(self, student: str, name: str) -> Gap:
        case, own = self.find_case(student, name), self.book.submissions(student=student)
        instead = [
            one
            for one in own
            if name in (one.attempt.assignment, *one.attempt.download_for)
            and one.reason != "made_good"
        ]
        if case.excused:
            return Gap(name, "excused", instead)
        if readable := {one.attempt.assignment for one in instead if not one.attempt.problem}:
            return Gap(name, "not counted" if name in readable else "wrong notebook", instead)
        if instead:
            return Gap(name, "unreadable", instead)
        is_due = case.due <= datetime.now(UTC) if case.due else name in self.due_by_now
        return Gap(name, "missing" if is_due else "not due", ())
