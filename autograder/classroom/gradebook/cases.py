"""Gather what bears on one student's grade for one assignment: their group, attempts and due time."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, lru_cache
from typing import Literal

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import find_student, list_weeks
from autograder.classroom.gradebook.policy import Rules, read_policy
from autograder.classroom.gradebook.records import Attempt, Decision, Person, Submission
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import bare
from autograder.classroom.lms.formats import simplify_id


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
        self.book = book
        self.policy = read_policy(book)
        self.assignments = list(book.assignments())
        decisions = book.decisions("kind IN ('choice', 'acceptance', 'time', 'split')")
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
        for group, member in self.book.run(query, (assignment,)):
            groups[group].append(member)
        query = "SELECT 1 FROM addresses WHERE assignment = ? AND NOT deducts_for_lateness"
        if self.book.fetch_value(query, assignment):
            rules = replace(rules, penalise_canvas=True)
        return replace(rules, groups=rules.groups or dict(groups))

    def find_owner(self, attempt: Attempt) -> str:
        """Give the student whose own attempt this is, after splits and joins."""
        split = self._decisions.get(("split", attempt.student, attempt.place))
        return find_student(
            self.book, split.value if split and not attempt.lms else attempt.student
        )

    def _list_own_attempts(self, student: str) -> list[Attempt]:
        keys = {person.key for person in self._known_as(student)}
        keys |= {split.student for split in self._splits if split.value in keys}
        attempts = (attempt for key in sorted(keys) for attempt in self.book.attempts(key))
        return [attempt for attempt in attempts if self.find_owner(attempt) == student]

    def list_cases(self, student: str) -> list[Case]:
        """Give a case for each assignment that has work, in the order of the due times.

        Files that can't be read or placed are a case with no assignment's name.
        """
        own = {attempt.assignment for attempt in self.list_own_attempts(student)}
        shared = {name for name in self.assignments if self.rules(name).groups}
        cases = (self.find_case(student, name) for name in sorted(own | shared))
        return sorted(
            (case for case in cases if case.attempts),
            key=lambda case: case.due.timestamp() if case.due else math.inf,
        )

    def find_case(self, student: str, assignment: str) -> Case:
        """Give a student's case. A member's extension, extra time or feedback holds for the group."""
        rules = self.rules(assignment)
        group, members = self._find_group(student, rules)
        attempts = [
            attempt
            for member in members
            for attempt in self.list_own_attempts(member)
            if attempt.assignment == assignment
        ]
        lms_dues, sent, excused = [], math.inf, False
        query = """SELECT due, excused, time FROM people
            LEFT JOIN enrolments AS e ON e.person = key AND e.assignment = ?2
            LEFT JOIN feedback_sent AS f ON f.person = key AND f.assignment = ?2 WHERE student = ?1"""
        for member in members:
            for lms_due, is_excused, sent_at in self.book.run(query, (member, assignment)):
                if lms_due:
                    lms_dues.append(datetime.fromisoformat(lms_due))
                sent = min(sent, sent_at or math.inf)
                excused |= bool(is_excused) and member == student
        names = self._list_names(members, assignment)
        due, allowance = self._find_due(rules, names, group, max(lms_dues, default=None))
        # A list of the class can change a student's key, so a choice may be under any of theirs.
        keys = [group] if group else [person.key for person in self._known_as(student)]
        choices = (self._decisions.get(("choice", key, assignment)) for key in keys)
        return Case(
            student=student,
            assignment=assignment,
            attempts=sorted(
                attempts,
                key=lambda one: (find_age(one, attempts), one.position, one.added_at, one.id),
            ),
            rules=rules,
            group=group,
            due=due,
            allowance=allowance,
            excused=excused,
            feedback_sent_at=sent,
            choice=max(filter(None, choices), key=lambda choice: choice.made, default=None),
        )

    def _find_group(self, student: str, rules: Rules) -> tuple[str, set[str]]:
        """Give a student's group, and all whose attempts are theirs.

        Those are the members, and any folder that is named for the group. Such a folder is no
        student, and so has no attempts of its own.
        """
        own = self._known_as(student)
        group = next((rules.group_of[one.key] for one in own if one.key in rules.group_of), "")
        if not group:
            is_folder = any(one.key == student and _is_group_folder(one, rules) for one in own)
            return "", set() if is_folder else {student}
        spellings = [name for name, named in rules.group_named.items() if named == group]
        people = (person for name in spellings for person in self.book.named(name))
        folders = [person.key for person in people if _is_group_folder(person, rules)]
        return group, {find_student(self.book, key) for key in (*rules.groups[group], *folders)}

    def _list_names(self, students: Collection[str], assignment: str) -> set[str]:
        """Give all that the policy may call these students when it grants them more time."""
        if not (self.policy.extra_time or self.rules(assignment).extensions):
            return set()
        names = set()
        for student in students:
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


def _is_group_folder(person: Person, rules: Rules) -> bool:
    is_someone = person.key in rules.group_of or find_lms(person.lms).groups_use_a_members_id
    return not is_someone and bare(person.name) in rules.group_named


State = Literal["excused", "not due", "missing", "unreadable", "not counted", "wrong notebook"]


@dataclass(frozen=True)
class Gap:
    """An assignment at which a student has no attempt that counts."""

    assignment: str
    state: State
    # What they handed in for it: files that can't be read, or that don't count for it.
    instead: tuple[Submission, ...]

    @property
    def is_owed(self) -> bool:
        return self.state not in ("excused", "not due")


class Gaps:
    """Explains gaps."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._term = book, Term(book)

    @cached_property
    def due(self) -> list[str]:
        """The assignments that the class should have handed in by now."""
        return [name for name in self._term.assignments if self._is_due(name)]

    def _is_due(self, assignment: str) -> bool:
        """With no due time, an assignment is due once half of the class has handed it in."""
        if due := self._term.policy.rules(assignment).due:
            return due <= datetime.now(UTC)
        query = """SELECT 2 * count(*) >= (SELECT count(*) FROM people WHERE listed)
            FROM submissions WHERE assignment = ? AND counts"""
        return bool(self._book.fetch_value(query, assignment))

    def explain(self, student: str, assignment: str) -> Gap:
        case = self._term.find_case(student, assignment)
        instead = tuple(
            submission
            for submission in self._book.submissions(student, where="reason != 'made_good'")
            if assignment in (submission.attempt.assignment, *submission.attempt.download_for)
        )
        readable = {found.attempt.assignment for found in instead if not found.attempt.problem}
        if case.excused:
            return Gap(assignment, "excused", instead)
        if readable:
            return Gap(
                assignment, "not counted" if assignment in readable else "wrong notebook", instead
            )
        if instead:
            return Gap(assignment, "unreadable", instead)
        is_due = case.due <= datetime.now(UTC) if case.due else assignment in self.due
        return Gap(assignment, "missing" if is_due else "not due", ())
