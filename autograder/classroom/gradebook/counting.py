"""Say which of a student's attempts counts and what its lateness costs, or why none counts."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import find_student, list_weeks
from autograder.classroom.gradebook.policy import Rules, read_policy
from autograder.classroom.gradebook.records import (
    Attempt,
    Decision,
    DecisionKind,
    Person,
    Reason,
    Submission,
    format_number,
)
from autograder.classroom.gradebook.results import read_graded
from autograder.classroom.gradebook.sheets import make_sheets
from autograder.classroom.gradebook.times import LONGEST, place_in_zone
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import ON_TIME, Lateness, bare
from autograder.classroom.lms.formats import simplify_id

T = TypeVar("T")
DAY = timedelta(days=1)
ZERO = timedelta(0)
UNKNOWN = Lateness(ZERO, None)


@dataclass(frozen=True, kw_only=True)
class Case:
    """One student's attempts at one assignment, which are their group's if they have one."""

    student: str
    assignment: str
    # In the order that they were first seen.
    attempts: Sequence[Attempt]
    rules: Rules
    group: str
    # This student's due time, and how much later that is than the one that an LMS measures from.
    # `allowance` is None for an extension of an assignment that has no due time here.
    due: datetime | None
    allowance: timedelta | None
    excused: bool
    feedback_sent_at: float | None


class Term:
    """The policy as it was last applied, and the TAs' decisions as they are now."""

    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.policy = read_policy(book)
        decisions = book.decisions("kind IN ('choice', 'verdict', 'time', 'split')")
        self._decisions = {(made.kind, made.student, made.subject): made for made in decisions}
        self._splits = [decision for decision in decisions if decision.kind == "split"]
        self._rules: dict[str, Rules] = {}
        self._assignments = list(book.assignments())

    def find_decision(self, kind: DecisionKind, student: str, subject: str) -> Decision | None:
        return self._decisions.get((kind, student, subject))

    def rules(self, assignment: str) -> Rules:
        """Give an assignment's rules, with the LMS's groups if the policy lists none."""
        if assignment not in self._rules:
            rules, groups = self.policy.rules(assignment), defaultdict(list)
            query = "SELECT team, person FROM enrolments WHERE assignment = ? AND team != ''"
            for group, member in () if rules.groups else self.book.run(query, (assignment,)):
                groups[group].append(member)
            if groups:
                rules = replace(rules, groups={name: tuple(keys) for name, keys in groups.items()})
            self._rules[assignment] = rules
        return self._rules[assignment]

    def find_owner(self, attempt: Attempt) -> str:
        """Give the student whose own attempt this is, after splits and joins."""
        split = None if attempt.lms else self.find_decision("split", attempt.student, attempt.place)
        return find_student(self.book, split.value if split else attempt.student)

    def list_own_attempts(self, student: str) -> list[Attempt]:
        keys = {person.key for person in self.book.known_as(student)}
        keys |= {split.student for split in self._splits if split.value in keys}
        attempts = [attempt for key in sorted(keys) for attempt in self.book.attempts(key)]
        if not self._splits:
            return attempts
        return [attempt for attempt in attempts if self.find_owner(attempt) == student]

    def list_group_mates(self, student: str) -> set[str]:
        """Give everyone who shares a group with this student, or is a group that has this name."""
        names, mates = self.book.known_as(student), set()
        for assignment in self._assignments:
            rules = self.rules(assignment)
            for person in names:
                if group := rules.group_of.get(person.key) or _find_group_named(person, rules):
                    mates |= self._list_members(rules, group)
        return mates

    def _list_members(self, rules: Rules, group: str) -> set[str]:
        """Give the members, and whoever is only the group's name on a folder."""
        spellings = [name for name, named in rules.group_named.items() if named == group]
        people = (person for name in spellings for person in self.book.named(name))
        folders = [person.key for person in people if _find_group_named(person, rules)]
        return {find_student(self.book, key) for key in (*rules.groups[group], *folders)}

    def _find_group(
        self, student: str, names: Iterable[Person], rules: Rules
    ) -> tuple[str, set[str]]:
        """Give the group of a student with these names, and its members. One in none is alone."""
        for person in names:
            if group := rules.group_of.get(person.key):
                return group, self._list_members(rules, group)
        return "", {student}

    def list_cases(self, student: str) -> list[Case]:
        """Give a case for each assignment that has work, in the order of the due times.

        Files that can't be read or placed are a case with no assignment's name.
        """
        names = self.book.known_as(student)
        person = next((name for name in names if name.key == student), None)
        if person is None:
            return []
        own = defaultdict(list)
        for attempt in _mark_made_good(self.list_own_attempts(student)):
            own[attempt.assignment].append(attempt)
        cases = []
        for assignment in {*own, *self._assignments}:
            rules, attempts = self.rules(assignment), own[assignment]
            group, keys = self._find_group(student, names, rules)
            if group:
                everyones = (attempt for key in keys for attempt in self.list_own_attempts(key))
                attempts = [attempt for attempt in everyones if attempt.assignment == assignment]
            if attempts and (group or not _find_group_named(person, rules)):
                cases.append(self._make_case(student, assignment, attempts, group, keys))
        return sorted(
            cases,
            key=lambda case: (case.due.timestamp() if case.due else math.inf, case.assignment),
        )

    def find_due(self, student: str, assignment: str) -> datetime | None:
        """Give a student's own due time, whether or not they have handed anything in."""
        group, keys = self._find_group(student, self.book.known_as(student), self.rules(assignment))
        return self._make_case(student, assignment, [], group, keys).due

    def _make_case(
        self, student: str, assignment: str, attempts: list[Attempt], group: str, keys: set[str]
    ) -> Case:
        """Work out a student's due time, and when they were sent feedback.

        A member's extension or extra time holds for the whole group, and so does feedback.
        """
        rules, lms_dues, sent, excused = self.rules(assignment), [], [], False
        for key in keys:
            rows = self.book.run(
                """SELECT due, excused, time FROM people
                LEFT JOIN enrolments AS e ON e.person = key AND e.assignment = :assignment
                LEFT JOIN feedback_sent AS f ON f.person = key AND f.assignment = :assignment
                WHERE student = :key""",
                {"key": key, "assignment": assignment},
            )
            for lms_due, is_excused, time in rows:
                lms_dues += [datetime.fromisoformat(lms_due)] if lms_due else []
                sent += [time] if time else []
                excused |= bool(is_excused) and key == student
        # An LMS's due time with no zone is on some teacher's clock, and so is no instant.
        lms_due = max((due for due in lms_dues if due.tzinfo), default=None)
        usual = max(filter(None, [lms_due, rules.due]), default=None)
        extra = max(self._look_up(self.policy.extra_time, keys), default=ZERO)
        dues = self._look_up(rules.extensions, keys, assignment, group)
        if usual and (extra or not dues):
            dues.append((usual.astimezone(UTC) + extra).astimezone(usual.tzinfo))
        due, start = max(dues, default=None), lms_due or rules.due
        allowance: timedelta | None = extra
        if due:
            allowance = due.astimezone(UTC) - start.astimezone(UTC) if start else None
        return Case(
            student=student,
            assignment=assignment,
            attempts=sorted(
                attempts,
                key=lambda attempt: (
                    attempt.first_seen_at,
                    attempt.order,
                    attempt.position,
                    attempt.id,
                ),
            ),
            rules=rules,
            group=group,
            due=due,
            allowance=allowance,
            excused=excused,
            feedback_sent_at=min(sent, default=None),
        )

    def _look_up(
        self, given: Mapping[str, T], students: Iterable[str], assignment: str = "", group: str = ""
    ) -> list[T]:
        """Give what the policy grants to these students, by any name of theirs, or to their group."""
        names = {group}
        for student in students if given else ():
            names.update(self.book.aliases(student))
            for person in self.book.known_as(student):
                names.add(person.key)
                # An id that holds for one assignment is someone else's in another.
                lasts = not find_lms(person.lms).ids_per_assignment
                if lasts or assignment in list_weeks(self.book, person.key):
                    names.add(person.lms_id)
        names = {simplify_id(name) for name in names if name}
        return [value for name, value in given.items() if simplify_id(name) in names]

    def judge(self, case: Case, slip_days: int) -> list[Submission]:
        """Give a submission for each attempt. At most one counts.

        Each rule below rules some attempts out, and the latest of the rest counts. `slip_days` are
        those that the student has left. Under `counts: best` the marks are read, so the attempts
        must be in the `submissions` table already.
        """
        found = [self._time_attempt(case, attempt, slip_days) for attempt in case.attempts]
        left = [submission for submission in found if not submission.attempt.problem]
        readable = [submission.attempt for submission in left]
        choice = self._find_choice(case)
        chosen = next(
            (attempt for attempt in readable if choice and attempt.id == choice.value), None
        )
        lost: dict[str, Reason] = {}

        def keep(
            test: Callable[[Submission], object], reason: Reason, *, always: bool = False
        ) -> None:
            """Unless `always`, a test that no attempt passes rules none out."""
            passing = [entry for entry in left if entry.attempt is chosen or test(entry)]
            if passing or always:
                lost.update({entry.attempt.id: reason for entry in left if entry not in passing})
                left[:] = passing

        def read_verdict(submission: Submission) -> str:
            verdict = self.find_decision(
                "verdict", submission.attempt.student, submission.attempt.id
            )
            return verdict.value if verdict else ""

        def is_dismissed(submission: Submission) -> bool:
            """A draft that was dismissed may since have been submitted."""
            attempt = submission.attempt
            in_question = attempt.stray or attempt.draft or _came_after_feedback(submission, case)
            return in_question and read_verdict(submission) == "dismiss"

        keep(lambda entry: not is_dismissed(entry), "dismissed", always=True)
        keep(lambda entry: read_verdict(entry) or not entry.attempt.stray, "stray", always=True)
        keep(lambda entry: not _is_another_groups(entry.attempt, case), "other_group", always=True)
        keep(
            lambda entry: read_verdict(entry) or not _came_after_feedback(entry, case),
            "after_feedback",
            always=True,
        )
        keep(lambda _: not chosen, "not_chosen")
        keep(lambda entry: not entry.past_cut_off, "cut_off")
        keep(lambda entry: not entry.attempt.replaced, "replaced")
        keep(lambda entry: entry.attempt.worked, "untouched")
        overruled = _find_overruled([submission.attempt for submission in left])
        keep(lambda entry: entry.attempt.id not in overruled, "overruled")
        if case.rules.counts == "latest on time":
            keep(lambda entry: not entry.late, "late")
        if case.rules.counts == "best" and len(left) > 1:
            # One that could still be the best comes up for marking, rather than lose unseen.
            merits = {
                sheet.submission.attempt.id: (round(sheet.at_most, 6), sheet.total is not None)
                for sheet in make_sheets(self.book, left)
            }
            keep(lambda entry: merits[entry.attempt.id] == max(merits.values()), "lower")
        keep(lambda entry: not entry.attempt.spare, "spare")
        winner = _find_latest([submission.attempt for submission in left])

        def conclude(submission: Submission) -> Submission:
            attempt = submission.attempt
            if attempt.problem:
                good = attempt.replaced or (winner is not None and is_later(winner, attempt))
                return replace(submission, reason="made_good" if good else "unreadable", hold="")
            submission = replace(
                submission, number=readable.index(attempt) + 1, out_of=len(readable)
            )
            if attempt is winner:
                unconfirmed = attempt.draft and not (chosen or read_verdict(submission))
                return replace(
                    submission,
                    counts=True,
                    reason="chosen" if chosen else _explain_win(set(lost.values()), left),
                    hold="draft" if unconfirmed else submission.hold,
                    passed_over=tuple(sorted({other.file for other in readable} - {attempt.file})),
                )
            reason = lost.get(attempt.id, "earlier")
            same = winner and (attempt.digest, attempt.beside) == (winner.digest, winner.beside)
            # Last week's file again changes no grade, but this week's is then missing.
            if same and reason != "stray":
                reason = "same"
            doubtful = _is_doubtful(attempt, reason, winner, choice)
            return replace(submission, reason=reason, doubtful=doubtful, hold="")

        return [conclude(submission) for submission in found]

    def _find_choice(self, case: Case) -> Decision | None:
        """Give the last choice under any of a student's names, since a list can change their key."""
        keys = [case.group] if case.group else [one.key for one in self.book.known_as(case.student)]
        choices = (self.find_decision("choice", key, case.assignment) for key in keys)
        return max(filter(None, choices), key=lambda choice: choice.made, default=None)

    def _time_attempt(self, case: Case, attempt: Attempt, slip_days: int) -> Submission:
        """Work out what an attempt's lateness costs. The same work is as late as its first copy."""
        repeats = [other for other in case.attempts if self._is_copy(attempt, other)]
        is_set = self.find_decision("time", attempt.student, attempt.id)
        told = [self._read_lateness(case, repeat) for repeat in ([attempt] if is_set else repeats)]
        time = min((time for time, _ in told if time), default=None)
        if known := [lateness for _, lateness in told if lateness not in (None, UNKNOWN)]:
            bounds = [lateness.most for lateness in known if lateness and lateness.most is not None]
            least = min(lateness.least for lateness in known if lateness)
            most = min(bounds, default=LONGEST)
        else:
            least, most = ZERO, LONGEST if any(lateness for _, lateness in told) else ZERO

        rules = case.rules
        by_lms = any(find_lms(repeat.lms).deducts_for_lateness for repeat in repeats)
        exempt = case.excused or (by_lms and not rules.penalise_canvas)
        (days, cost), (most_days, most_cost) = (
            _price_lateness(lateness, rules, slip_days, exempt=exempt) for lateness in (least, most)
        )
        cap = f", up to {format_number(100 * rules.penalty_cap)}%" if rules.penalty_cap < 1 else ""
        decides_which = rules.counts == "latest on time" and len(repeats) < len(case.attempts)
        sure = case.excused or (cost == most_cost and not (decides_which and most_days > days == 0))
        return Submission(
            student=case.student,
            attempt=attempt,
            hold="" if sure else "time",
            group=case.group,
            excused=case.excused,
            time=time,
            due=case.due,
            late=days > 0,
            days_late=days if days == most_days or not days else None,
            penalty=cost.penalty if sure else 0,
            rate=f"{rules.late_penalty}{cap}" if rules.late_penalty.share and not exempt else "",
            past_cut_off=cost.past_cut_off,
            slip_days=cost.slip_days,
            slip_days_left=slip_days - cost.slip_days if self.policy.slip_days else None,
        )

    def _is_copy(self, attempt: Attempt, other: Attempt) -> bool:
        """Say whether two attempts are the same work: one notebook, with the same files or points."""
        if other is attempt or other.problem or other.digest != attempt.digest:
            return other is attempt
        ours, theirs = read_graded(self.book, attempt.work), read_graded(self.book, other.work)
        return other.beside == attempt.beside or bool(
            ours and theirs and ours.points == theirs.points
        )

    def _read_lateness(
        self, case: Case, attempt: Attempt
    ) -> tuple[datetime | None, Lateness | None]:
        """Give when an attempt came and how late. A file that was added by hand tells neither."""
        decided = self.find_decision("time", attempt.student, attempt.id)
        if decided and decided.value.isdigit():
            late = timedelta(seconds=int(decided.value))
            return None, Lateness(late, late)
        # What an LMS says of a stray's lateness is about the other assignment.
        lateness = None if attempt.stray else attempt.lateness
        try:
            time = (
                datetime.fromisoformat(decided.value)
                if decided
                else find_instant(attempt, case.rules)
            )
        except ValueError:
            time = None
        exact = decided or lateness is None or bool(attempt.time and attempt.time.tzinfo)
        if time and case.due and exact:
            # A due time includes its minute. UTC keeps a day 24 hours long when the clocks change.
            late = time.astimezone(UTC).replace(second=0, microsecond=0) - case.due.astimezone(UTC)
            return time, Lateness(max(late, ZERO), max(late, ZERO))
        if lateness and case.allowance is None:
            return time, Lateness(ZERO, lateness.most)
        if lateness and case.allowance is not None:
            most = None if lateness.most is None else max(lateness.most - case.allowance, ZERO)
            return time, Lateness(max(lateness.least - case.allowance, ZERO), most)
        if attempt.time and not case.due:
            return time, ON_TIME
        return time, UNKNOWN if attempt.lms or attempt.time else None


def find_instant(attempt: Attempt, rules: Rules) -> datetime | None:
    """Give when an attempt was handed in, on the course's clock. Raises ValueError."""
    time = attempt.time
    if time is None:
        return None
    if attempt.zone_name:
        time = place_in_zone(time.replace(tzinfo=None), attempt.zone_name, rules.due)
    elif time.tzinfo is None and rules.due and not rules.clock:
        raise ValueError(
            "Its time has no zone, and a due time in UTC does not say what the course's clock is. "
            "Set `zone` in policy.yaml, as in `zone: America/New_York`."
        )
    zone = rules.clock or (rules.due.tzinfo if rules.due else None)
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(zone)


@dataclass(frozen=True)
class _Cost:
    penalty: float = 0
    slip_days: int = 0
    past_cut_off: bool = False


def _price_lateness(
    lateness: timedelta, rules: Rules, slip_days: int, *, exempt: bool
) -> tuple[int, _Cost]:
    """Give the days begun since the due time, and what they cost."""
    days = math.ceil(lateness / DAY) if lateness > rules.grace else 0
    if days and rules.cut_off is not None and lateness > rules.cut_off:
        return days, _Cost(penalty=1, past_cut_off=True)
    if exempt:
        return days, _Cost()
    used = min(days, slip_days)
    charged = days - used if rules.late_penalty.per_day else min(days - used, 1)
    return days, _Cost(min(rules.late_penalty.share * charged, rules.penalty_cap), used)


def _find_group_named(person: Person, rules: Rules) -> str:
    """Give the group that this name stands for, if it is no person's."""
    if person.key in rules.group_of or find_lms(person.lms).groups_use_a_members_id:
        return ""
    return rules.group_named.get(bare(person.name), "")


def _is_another_groups(attempt: Attempt, case: Case) -> bool:
    return (
        bool(case.group) and case.rules.group_named.get(attempt.filed_as, case.group) != case.group
    )


def _came_after_feedback(submission: Submission, case: Case) -> bool:
    """Say whether work came after its student's feedback. A file that a TA adds by hand never does."""
    attempt, sent = submission.attempt, case.feedback_sent_at
    if sent is None or attempt.first_seen_at <= sent or not (attempt.lms or attempt.time):
        return False
    if submission.time:
        return submission.time.timestamp() > sent
    before = [other for other in case.attempts if other.first_seen_at <= sent and not other.problem]
    return all(is_later(attempt, other) and other.work != attempt.work for other in before)


def _mark_made_good(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Among one student's attempts, mark each unreadable file of no known assignment that is over.

    Such a file is taken as replaced by a later one of its name, or by the student's first notebook.
    """
    readable = [attempt for attempt in attempts if not attempt.problem]

    def is_made_good(damaged: Attempt) -> bool:
        later = [attempt for attempt in readable if is_later(attempt, damaged)]
        return bool(later) and (
            later == readable or any(other.file == damaged.file for other in later)
        )

    return [
        replace(attempt, replaced=True)
        if not attempt.assignment and is_made_good(attempt)
        else attempt
        for attempt in attempts
    ]


def _scale(attempt: Attempt) -> tuple[str, bool, bool]:
    """Give the kind of an attempt's `order`. Only orders of one kind can be compared."""
    return attempt.lms, bool(attempt.order), attempt.order[1:] == (0,)


def is_later(one: Attempt, other: Attempt) -> bool:
    """Say whether `one` came later: by the LMS's order, or else by when each was first seen."""
    if _scale(one) == _scale(other) and one.order != other.order:
        return one.order > other.order
    return (one.first_seen_at, not one.lms) > (other.first_seen_at, not other.lms)


def _find_latest(attempts: Sequence[Attempt]) -> Attempt | None:
    ordered = sorted(
        attempts,
        key=lambda attempt: (attempt.order, attempt.first_seen_at, attempt.position, attempt.id),
    )
    last = {_scale(attempt): attempt for attempt in ordered}.values()
    return max(
        last,
        key=lambda attempt: (attempt.first_seen_at, not attempt.lms, attempt.position, attempt.id),
        default=None,
    )


def _find_overruled(attempts: Sequence[Attempt]) -> set[str]:
    """Give the LMS's attempts that were known when a file was added by hand, and any before them."""
    added = max(
        (attempt.first_seen_at for attempt in attempts if not attempt.lms), default=-math.inf
    )
    known = [attempt for attempt in attempts if attempt.lms and attempt.first_seen_at <= added]
    return {
        attempt.id
        for attempt in attempts
        if attempt in known
        or any(_scale(other) == _scale(attempt) and other.order > attempt.order for other in known)
    }


def _explain_win(reasons: Collection[Reason], left: Sequence[Submission]) -> Reason:
    if "overruled" in reasons and not any(submission.attempt.lms for submission in left):
        return "by_hand"
    if "lower" in reasons:
        return "best"
    if "late" in reasons:
        return "latest_on_time"
    others = len(left) > 1 or any(
        reason in reasons for reason in ("overruled", "replaced", "spare")
    )
    return "latest" if others else "only"


def _is_doubtful(
    attempt: Attempt, reason: Reason, winner: Attempt | None, choice: Decision | None
) -> bool:
    """Say whether a TA should check that this attempt is right not to count."""
    match reason:
        case "stray" | "after_feedback":
            return True
        case "other_group":
            return choice is None or attempt.first_seen_at > choice.made
        case "not_chosen":
            return choice is not None and attempt.first_seen_at > choice.made
        case "untouched":
            return winner is not None and is_later(attempt, winner)
        case "spare":
            together = winner is not None and _hand_in(attempt) == _hand_in(winner)
            return together and not attempt.file.lower().endswith(".py")
    return False


def _hand_in(attempt: Attempt) -> tuple[object, ...]:
    return attempt.student, attempt.place, attempt.time, attempt.order[1:]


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
    """Explains gaps. `due` has the assignments that the class should have handed in by now."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._term = book, Term(book)
        self.due = [name for name in book.assignments() if self._is_due(name)]

    def _is_due(self, assignment: str) -> bool:
        """With no due time, an assignment is due once half of the class has handed it in."""
        if due := self._term.policy.rules(assignment).due:
            return due <= datetime.now(UTC)
        query = """SELECT 2 * count(*) >= (SELECT count(*) FROM people WHERE listed)
            FROM submissions WHERE assignment = ? AND counts"""
        return bool(self._book.fetch_value(query, assignment))

    def explain(self, student: str, assignment: str) -> Gap:
        instead = tuple(
            submission
            for submission in self._book.submissions(student)
            if assignment in (submission.attempt.assignment, *submission.attempt.download_for)
        )
        return Gap(assignment, self._find_state(student, assignment, instead), instead)

    def _find_state(self, student: str, assignment: str, instead: tuple[Submission, ...]) -> State:
        query = """SELECT 1 FROM people JOIN enrolments ON person = key
            WHERE student = ? AND assignment = ? AND excused"""
        if self._book.fetch_value(query, student, assignment):
            return "excused"
        if instead:
            readable = {found.attempt.assignment for found in instead if not found.attempt.problem}
            if not readable:
                return "unreadable"
            return "not counted" if assignment in readable else "wrong notebook"
        due = self._term.find_due(student, assignment)
        is_due = due <= datetime.now(UTC) if due else assignment in self.due
        return "missing" if is_due else "not due"
