"""Say which of a student's attempts counts and what its lateness costs, or why none counts.

A case gathers one student's attempts at one assignment. Some of them are barred. The rest are ranked
by their merits, and the first merit on which one falls behind is the reason that it does not count.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import list_weeks
from autograder.classroom.gradebook.policy import Penalty, Rules, read_policy
from autograder.classroom.gradebook.records import Attempt, Person, Submission
from autograder.classroom.gradebook.results import read_points
from autograder.classroom.gradebook.sheets import make_sheets
from autograder.classroom.gradebook.times import DAY, LONGEST, ZERO, place_in_zone, read_when
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import ON_TIME, Lateness, bare, simplify_id

UNKNOWN = Lateness(ZERO, None)
# Why the winner counts, by why the runner-up does not. Against any other, it is the latest.
WINS = {
    "not_chosen": "chosen",
    "cut_off": "only",
    "untouched": "only",
    "overruled": "by_hand",
    "late": "latest_on_time",
    "lower": "best",
}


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


class Term:
    """The policy as it was last applied, and the TAs' decisions as they are now."""

    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.policy = read_policy(book)
        self.assignments = list(book.assignments())
        decisions = book.decisions("choice", "acceptance", "time", "split")
        self.decisions = {(made.kind, made.student, made.subject): made for made in decisions}
        self._splits = [made for made in decisions if made.kind == "split"]
        self.rules = cache(self._read_rules)
        self.list_own_attempts = lru_cache(self._list_own_attempts)
        self.known_as = lru_cache(book.known_as)

    def read_decided(self, kind: Literal["acceptance", "time"], attempt: Attempt) -> str:
        """Give what a TA has said of an attempt, or nothing."""
        decision = self.decisions.get((kind, attempt.student, attempt.id))
        return decision.value if decision else ""

    def _read_rules(self, assignment: str) -> Rules:
        """Give the policy's rules, with what the LMS has said of its groups and its own penalty."""
        rules = self.policy.rules(assignment)
        groups = defaultdict(list)
        query = "SELECT team, person FROM enrolments WHERE assignment = ? AND team != ''"
        for group, member in self.book.run(query, assignment):
            groups[group].append(member)
        if self.book.find("addresses", assignment=assignment, deducts_for_lateness=False):
            rules = replace(rules, penalise_canvas=True)
        return replace(rules, groups=rules.groups or dict(groups))

    def _list_own_attempts(self, student: str) -> list[Attempt]:
        """Give the attempts under any of a student's names, after splits."""

        def find_name(attempt: Attempt) -> str:
            split = self.decisions.get(("split", attempt.student, attempt.place))
            return split.value if split and not attempt.lms else attempt.student

        keys = {person.key for person in self.known_as(student)}
        senders = keys | {split.student for split in self._splits if split.value in keys}
        attempts = (one for key in sorted(senders) for one in self.book.attempts(student=key))
        return [attempt for attempt in attempts if find_name(attempt) in keys]

    def list_cases(self, student: str, also: set[str]) -> list["Case"]:
        """Give a case for each assignment that may have work, and for these, by their due times.

        Files that can't be read or placed are a case with no assignment's name.
        """
        own = {attempt.assignment for attempt in self.list_own_attempts(student)}
        shared = {name for name in self.assignments if self.rules(name).groups}
        cases = (Case(self, student, name) for name in sorted(own | shared | also))
        return sorted(cases, key=lambda case: case.due.timestamp() if case.due else math.inf)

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
        case = Case(self, student, name)
        own = self.book.submissions("reason != 'made_good'", student=student)
        instead = [
            one for one in own if name in (one.attempt.assignment, *one.attempt.download_for)
        ]
        if case.excused:
            return Gap(name, "excused", instead)
        if readable := {one.attempt.assignment for one in instead if not one.attempt.problem}:
            return Gap(name, "not counted" if name in readable else "wrong notebook", instead)
        if instead:
            return Gap(name, "unreadable", instead)
        is_due = case.due <= datetime.now(UTC) if case.due else name in self.due_by_now
        return Gap(name, "missing" if is_due else "not due", ())


class Case:
    """One student's attempts at one assignment, which are their group's if they have one.

    A member's extension, extra time or feedback holds for the group.
    """

    def __init__(self, term: Term, student: str, assignment: str) -> None:
        self.term, self.student, self.assignment = term, student, assignment
        self.rules = term.rules(assignment)
        self.group, members = self._find_group()
        shared = (attempt for member in members for attempt in term.list_own_attempts(member))
        self.ages = _find_ages([attempt for attempt in shared if attempt.assignment == assignment])
        # Oldest first.
        self.attempts = sorted(
            self.ages, key=lambda one: (self.ages[one], one.position, one.added_at, one.id)
        )
        query = """SELECT student, due, excused, time FROM people
            LEFT JOIN enrolments AS e ON e.person = key AND e.assignment = ?2
            LEFT JOIN feedback_sent AS f ON f.person = key AND f.assignment = ?2 WHERE student = ?1"""
        told = [row for member in members for row in term.book.run(query, member, assignment)]
        self.excused = any(row["excused"] for row in told if row["student"] == student)
        self.feedback_sent_at = min((row["time"] for row in told if row["time"]), default=math.inf)
        lms_dues = [datetime.fromisoformat(row["due"]) for row in told if row["due"]]
        self.due, self.allowance = self._find_due(members, max(lms_dues, default=None))
        # A list of the class can change a student's key, so a choice may be under any of theirs.
        keys = [self.group] if self.group else [person.key for person in term.known_as(student)]
        choices = filter(None, (term.decisions.get(("choice", key, assignment)) for key in keys))
        self.choice = max(choices, key=lambda choice: choice.made, default=None)

    def _find_group(self) -> tuple[str, set[str]]:
        """Give the student's group, and all whose attempts are theirs.

        Those are the members, and any folder that is named for the group. Such a folder is no
        student, and so has no attempts of its own.
        """
        book, rules = self.term.book, self.rules

        def is_folder(person: Person) -> bool:
            is_member = person.key in rules.group_of or find_lms(person.lms).groups_use_a_members_id
            return not is_member and bare(person.name) in rules.group_named

        own = self.term.known_as(self.student)
        group = next((rules.group_of[one.key] for one in own if one.key in rules.group_of), "")
        if not group:
            return "", {self.student} - {person.key for person in own if is_folder(person)}
        spellings = [name for name, named in rules.group_named.items() if named == group]
        folders = [one.key for name in spellings for one in book.named(name) if is_folder(one)]
        return group, set(map(book.find_student, (*rules.groups[group], *folders)))

    def _list_names(self, members: Collection[str]) -> Iterator[str]:
        """Give all that the policy may call these students when it grants them more time."""
        for member in members:
            yield from self.term.book.aliases(member)
            for person in self.term.known_as(member):
                yield person.key
                # An id that holds for one assignment is someone else's in another.
                lasts = not find_lms(person.lms).ids_per_assignment
                if lasts or self.assignment in list_weeks(self.term.book, person.key):
                    yield person.lms_id or person.key

    def _find_due(
        self, members: Collection[str], lms_due: datetime | None
    ) -> tuple[datetime | None, timedelta | None]:
        """Give the members' due time, and how much later it is than the one that an LMS measures from.

        That allowance is None for an extension of an assignment that has no due time here.
        """
        rules = self.rules
        has_grants = rules.extra_time or rules.extensions
        names = {simplify_id(name) for name in self._list_names(members if has_grants else ())}
        extras = [more for who, more in rules.extra_time.items() if simplify_id(who) in names]
        extra = max(extras, default=ZERO)
        names.add(simplify_id(self.group))
        dues = [due for who, due in rules.extensions.items() if simplify_id(who) in names]
        usual = max(filter(None, [lms_due, rules.due]), default=None)
        if usual and (extra or not dues):
            dues.append((usual.astimezone(UTC) + extra).astimezone(usual.tzinfo))
        if not dues:
            return None, extra
        due, start = max(dues), lms_due or rules.due
        return due, due.astimezone(UTC) - start.astimezone(UTC) if start else None

    # Which attempt counts

    def judge(self, slip_days: int) -> Iterator[Submission]:
        """Give a submission for each attempt. At most one counts.

        `slip_days` are those that the student has left. Under `counts: best` the marks are read, so
        the attempts must be in the `submissions` table already.
        """
        priced = [self._price_attempt(attempt, slip_days) for attempt in self.attempts]
        reasons = {one.attempt: self._find_bar(one) for one in priced}
        merits = self._list_merits([one for one in priced if not reasons[one.attempt]])
        ranked = sorted(merits, key=lambda attempt: list(merits[attempt].values()), reverse=True)
        winner = ranked[0] if ranked else None
        for loser in ranked[1:]:
            theirs, best = merits[loser], merits[ranked[0]]
            reasons[loser] = next(reason for reason in best if theirs[reason] != best[reason])
        readable = [attempt for attempt in self.attempts if not attempt.problem]
        for submission in priced:
            attempt = submission.attempt
            if attempt is winner:
                accepted = self._is_chosen(attempt) or self.term.read_decided("acceptance", attempt)
                # A reopening is over once other work has followed it.
                is_open = attempt.is_only_a_draft or (attempt.draft and attempt is readable[-1])
                yield replace(
                    submission,
                    counts=True,
                    reason=WINS.get(reasons[ranked[1]], "latest") if ranked[1:] else "only",
                    hold="draft" if is_open and not accepted else submission.hold,
                    number=readable.index(attempt) + 1,
                    out_of=len(readable),
                    passed_over=tuple(sorted({other.file for other in readable} - {attempt.file})),
                )
            else:
                reason = self._refine_reason(attempt, reasons[attempt], winner)
                doubtful = self._is_doubtful(attempt, reason, winner)
                yield replace(submission, reason=reason, doubtful=doubtful, hold="")

    def _is_chosen(self, attempt: Attempt) -> bool:
        return self.choice is not None and self.choice.value == attempt.id

    def _find_bar(self, submission: Submission) -> str:
        """Give the reason that keeps an attempt from counting even if there is no other, if any."""
        attempt = submission.attempt
        if attempt.problem:
            return "unreadable"
        if self._is_chosen(attempt):
            return ""
        decided = self.term.read_decided("acceptance", attempt)
        # Work came by the time that it was first seen. A file that a TA adds is never too new.
        told = submission.time.timestamp() if submission.time else math.inf
        came = min(told, attempt.first_seen_at)
        after_feedback = (attempt.lms or attempt.time) and came > self.feedback_sent_at
        # A draft that was dismissed may since have been submitted.
        if decided == "dismiss" and (attempt.stray or attempt.draft or after_feedback):
            return "dismissed"
        if attempt.stray and not decided:
            return "stray"
        if self.group and self.rules.group_named.get(attempt.filed_as, self.group) != self.group:
            return "other_group"
        return "after_feedback" if after_feedback and not decided else ""

    def _list_merits(self, candidates: Sequence[Submission]) -> dict[Attempt, dict[str, Any]]:
        """Give each attempt's merits, weightiest first, under the reason for falling behind on each."""
        totals = {}
        if self.rules.counts == "best" and len(candidates) > 1:
            # One that could still be the best comes up for marking, rather than lose unseen.
            for sheet in make_sheets(self.term.book, candidates):
                totals[sheet.submission.attempt] = round(sheet.at_most, 6), sheet.total is not None
        merits = {}
        for position, submission in enumerate(candidates):
            attempt, later = submission.attempt, candidates[position + 1 :]
            merits[attempt] = {
                "not_chosen": self._is_chosen(attempt),
                "cut_off": not submission.past_cut_off,
                "replaced": not attempt.replaced,
                "untouched": attempt.worked,
                "overruled": not (attempt.lms and any(map(_overrules_the_lms, later))),
                "late": not (submission.late and self.rules.counts == "latest on time"),
                "lower": totals.get(attempt),
                "spare": not attempt.spare,
                "earlier": position,
            }
        return merits

    def _refine_reason(self, attempt: Attempt, reason: str, winner: Attempt | None) -> str:
        if attempt.problem:
            return "made_good" if self._is_made_good(attempt, winner) else reason
        # Last week's file again changes no grade, but this week's is then missing.
        if winner is None or reason == "stray":
            return reason
        if (attempt.digest, attempt.beside) == (winner.digest, winner.beside):
            return "same"
        if reason == "earlier" and attempt.times_are_real and winner.times_are_real is False:
            return "before_a_copy"
        came_again = attempt.added_at > max(attempt.first_seen_at, winner.added_at)
        return "repeat" if came_again and not attempt.lms and reason == "earlier" else reason

    def _is_doubtful(self, attempt: Attempt, reason: str, winner: Attempt | None) -> bool:
        """Say whether a TA should check that this attempt is right not to count."""
        if reason in ("other_group", "not_chosen"):
            return self.choice is None or attempt.first_seen_at > self.choice.made
        if winner and reason == "untouched":
            return self.ages[attempt] > self.ages[winner]
        if winner and reason == "spare":
            return attempt.hand_in == winner.hand_in and not attempt.file.lower().endswith(".py")
        return reason in ("stray", "after_feedback", "repeat", "before_a_copy")

    def _is_made_good(self, damaged: Attempt, winner: Attempt | None) -> bool:
        """Say whether an unreadable file is over, since a later one counts in its place.

        One of no known assignment is over after a later file of its name, or a first notebook.
        """
        if damaged.replaced:
            return True
        if self.assignment:
            return winner is not None and self.ages[winner] > self.ages[damaged]
        ages = _find_ages(self.term.list_own_attempts(self.student))
        readable = [attempt for attempt in ages if not attempt.problem]
        later = [attempt for attempt in readable if ages[attempt] > ages[damaged]]
        return any(later == readable or attempt.file == damaged.file for attempt in later)

    # Lateness

    def _price_attempt(self, attempt: Attempt, slip_days: int) -> Submission:
        """Work out what an attempt's lateness costs. The same work is as late as it was first submitted.

        Lateness may be known only as a range. If its two ends cost differently, the grade is held.
        """
        rules = self.rules
        copies = [other for other in self.attempts if self._is_copy(attempt, other)]
        is_timed = self.term.read_decided("time", attempt)
        timely = [
            copy for copy in copies if copy is attempt or not (is_timed or copy.is_only_a_draft)
        ]
        told = list(map(self._read_lateness, timely))
        ranges = [lateness for _, lateness in told if lateness]
        known = [lateness for lateness in ranges if lateness != UNKNOWN] or ranges or [ON_TIME]
        least = min(lateness.least for lateness in known)
        most = min(LONGEST if lateness.most is None else lateness.most for lateness in known)

        by_lms = any(find_lms(copy.lms).deducts_for_lateness for copy in copies)
        is_exempt = self.excused or (by_lms and not rules.penalise_canvas)
        penalty, to_spend = (Penalty(), 0) if is_exempt else (rules.late_penalty, slip_days)
        days, cost = self._price_lateness(least, penalty, to_spend)
        most_days, most_cost = self._price_lateness(most, penalty, to_spend)
        decides_which = rules.counts == "latest on time" and len(copies) < len(self.attempts)
        sure = self.excused or (cost == most_cost and not (decides_which and most_days > days == 0))
        return Submission(
            student=self.student,
            attempt=attempt,
            hold="" if sure else "time",
            group=self.group,
            excused=self.excused,
            time=min((time for time, _ in told if time), default=None),
            due=self.due,
            late=days > 0,
            days_late=days if days in (0, most_days) else None,
            penalty=cost.penalty if sure else 0,
            rate=penalty.describe(rules.penalty_cap),
            past_cut_off=cost.past_cut_off,
            slip_days=cost.slip_days,
            slip_days_left=slip_days - cost.slip_days if rules.slip_days else None,
        )

    def _is_copy(self, attempt: Attempt, other: Attempt) -> bool:
        """Say whether two attempts are the same work: one notebook, with the same files or points."""
        if other.problem or other.digest != attempt.digest:
            return other is attempt
        if other.beside == attempt.beside:
            return True
        points = read_points(self.term.book, attempt.work)
        return points is not None and points == read_points(self.term.book, other.work)

    def _read_lateness(self, attempt: Attempt) -> tuple[datetime | None, Lateness | None]:
        """Give when an attempt came and how late. A file that was added by hand tells neither."""
        decided = self.term.read_decided("time", attempt)
        try:
            time = read_when(decided, UTC) if decided else find_instant(attempt, self.rules)
        except ValueError:
            time = None
        if isinstance(time, timedelta):
            return None, Lateness(time, time)
        # What an LMS says of a stray's lateness is about the other assignment.
        told = None if attempt.stray else attempt.lateness
        if (
            time
            and self.due
            and (decided or told is None or (attempt.time and attempt.time.tzinfo))
        ):
            # A due time includes its minute. UTC keeps a day 24 hours long when the clocks change.
            late = time.astimezone(UTC).replace(second=0, microsecond=0) - self.due.astimezone(UTC)
            return time, Lateness(max(late, ZERO), max(late, ZERO))
        if told is None:
            if attempt.time and not self.due:
                return time, ON_TIME
            return time, UNKNOWN if attempt.lms or attempt.time else None
        if self.allowance is None:
            return time, Lateness(ZERO, told.most)
        most = None if told.most is None else max(told.most - self.allowance, ZERO)
        return time, Lateness(max(told.least - self.allowance, ZERO), most)

    def _price_lateness(
        self, lateness: timedelta, penalty: Penalty, slip_days: int
    ) -> tuple[int, "_Cost"]:
        """Give the days begun since the due time, and what they cost."""
        rules = self.rules
        days = math.ceil(lateness / DAY) if lateness > rules.grace else 0
        if days and rules.cut_off is not None and lateness > rules.cut_off:
            return days, _Cost(penalty=1, past_cut_off=True)
        used = min(days, slip_days)
        charged = days - used if penalty.per_day else min(days - used, 1)
        return days, _Cost(min(penalty.share * charged, rules.penalty_cap), used)


@dataclass(frozen=True)
class _Cost:
    penalty: float
    slip_days: int = 0
    past_cut_off: bool = False


def _find_ages(attempts: Collection[Attempt]) -> dict[Attempt, tuple[float, bool, tuple[int, ...]]]:
    """Give keys that are higher for later attempts, in whatever order the downloads were graded.

    An attempt was there by the time that it, or any that its LMS puts after it, was first seen.
    Within one run, a file that was added by hand comes after the LMS's.
    """
    ages = {}
    for attempt in attempts:
        later = [other for other in attempts if other.follows(attempt)]
        there_by = min(other.first_seen_at for other in (attempt, *later))
        ages[attempt] = there_by, not attempt.lms, attempt.order
    return ages


def _overrules_the_lms(submission: Submission) -> bool:
    attempt = submission.attempt
    return attempt.worked and not (attempt.lms or attempt.replaced or submission.past_cut_off)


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
