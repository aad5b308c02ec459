"""Store what the lists of the class say, and the rules that a run's options set."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from autograder.classroom.gradebook import policy
from autograder.classroom.gradebook.counting import Case, Term, find_instant
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import enrol_list, join_names
from autograder.classroom.gradebook.records import Attempt, Person
from autograder.classroom.gradebook.times import read_typed_time, write_time
from autograder.classroom.intake.attempts import Intake
from autograder.classroom.lms.downloads import find_lms, is_worksheet, read_class_list
from autograder.classroom.lms.facts import (
    ON_TIME,
    Enrolment,
    Identity,
    Status,
    bare,
    least_late,
    spell_as_downloads,
)
from autograder.classroom.lms.moodle import LMS as MOODLE
from autograder.classroom.lms.moodle import is_named
from autograder.classroom.request import Request
from autograder.errors import UserError

QUARTER_HOUR = timedelta(minutes=15)
WIDEST_ZONE_GAP = timedelta(hours=26)
# With `other ids`, the teams fit but the assignment has had a worksheet with other participants' ids.
Fit = Literal["ids", "teams", "other ids", "none"]


class ClassLists:
    """The lists that came with a run. They are read before anything is changed."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._groups = read_class_list(request.groups) if request.groups else []
        if request.groups and not any(entry.group for entry in self._groups):
            raise UserError(f"{request.groups} puts nobody in a group. It needs a column `group`.")
        self._roster = read_class_list(request.roster) if request.roster else []
        worksheets = map(read_class_list, filter(is_worksheet, request.paths))
        self._all = [self._groups, self._roster, *worksheets]
        # The roster or the list of groups may be one too.
        self._worksheets = [listed for listed in self._all if any(one.status for one in listed)]

    def store_people(self, book: Gradebook) -> set[str]:
        """Store the listed people whose ids last, and give what a download may call each known group.

        This comes before the work, so that a member keeps their own name and not the group's.
        """
        for listed in (self._roster, self._groups):
            lasting = [one for one in listed if not find_lms(one.student.lms).ids_per_assignment]
            _enrol(book, lasting, roster=listed is self._roster)
        lists = [*self._all, *(delivery.enrolments for delivery in self._request.deliveries)]
        groups = {entry.group for listed in lists for entry in listed}
        groups.update(book.fetch_column("SELECT DISTINCT team FROM enrolments"))
        for rules in policy.read_policy(book, policy.read_policy_file(book)).assignments.values():
            groups.update(rules.groups)
        return {name for group in groups if group for name in spell_as_downloads(group)}

    def store_rules(self, book: Gradebook, intake: Intake) -> None:
        """Store the policy with what the options add to it, and what the lists say of the work."""
        request, meant = self._request, self._find_meant(book, intake.found)
        weeks = [self._find_week(book, meant[0], listed) for listed in self._worksheets]
        members = [entry for entry in self._groups if entry.group]
        groups = defaultdict(list)
        for key, entry in zip(_enrol(book, members, meant), members, strict=True):
            groups[entry.group].append(key)
        changes: dict[str, dict[str, object]] = defaultdict(dict)
        for name in meant:
            if groups:
                changes[name]["groups"] = dict(groups)
            if request.due:
                zone = policy.read_policy(book, policy.read_policy_file(book)).rules(name).zone
                try:
                    changes[name]["due"] = write_time(read_typed_time(request.due, zone))
                except ValueError as error:
                    raise UserError(f"--due: {error}") from None
        policy.store_policy(book, policy.edit_policy(book, changes))
        _check_zones(book)
        for week, listed in zip(weeks, self._worksheets, strict=True):
            record_enrolments(book, week, listed, roster=listed is self._roster)
        for delivery in request.deliveries:
            name, deducts = intake.places.get(delivery.url, ""), delivery.deducts_for_lateness
            book.save("addresses", url=delivery.url, assignment=name, deducts_for_lateness=deducts)
            record_enrolments(book, name, delivery.enrolments, roster=not delivery.is_anonymous)

    def _find_week(self, book: Gradebook, meant: str, listed: Sequence[Enrolment]) -> str:
        """Give the assignment that a worksheet is for. Only as a list may it be another week's."""
        fits = fit_worksheet(book, listed)
        fit, own = fits.get(meant), min((name for name in fits if fits[name] == "ids"), default="")
        if fit in ("ids", "teams") or not (fit or own):
            return meant
        if listed is self._roster or listed is self._groups:
            return own
        if fit != "none" and self._request.assignments:
            return meant
        raise UserError(
            f"The worksheet {f'is for {own}' if own else 'does not fit the work'}, so nothing was "
            f"changed. Moodle's ids hold for one assignment, so give the worksheet of {meant}"
            f"{'' if fit == 'none' else f', or add --assignment {meant} if this is it'}."
        )

    def _find_meant(self, book: Gradebook, found: Sequence[Attempt]) -> list[str]:
        """Give the assignments that the options are for. Refuse an option that could reach another."""
        request, given = self._request, {attempt.assignment for attempt in found} - {""}
        worked = {attempt.assignment for attempt in found if attempt.worked and not attempt.stray}
        meant = sorted(request.assignments or worked or (given if found else book.assignments()))
        is_unclear = not request.assignments and (request.due or (self._groups and not given))
        if len(meant) != 1 and (is_unclear or self._worksheets):
            raise UserError(
                "A worksheet, --due and --groups need to know their assignment. There is work on "
                f"{', '.join(meant) or 'none'}, so nothing was changed. Say which with "
                "--assignment NAME."
            )
        return meant


def fit_worksheet(book: Gradebook, entries: Sequence[Enrolment]) -> dict[str, Fit]:
    """Say for each assignment what shows that a Moodle worksheet is its own, where anything tells.

    Participants' ids settle it, since they differ in every assignment. Teams may be the same each
    week, so then the times must bear it out. Work that came by another route has neither.
    """

    def read_number(person: Person | Identity) -> str:
        return person.lms_id.removeprefix(MOODLE.member_prefix) if person.lms == MOODLE.name else ""

    names = {read_number(entry.student): entry.student.name for entry in entries}
    teams = {
        name: entry.status or Status()
        for entry in entries
        for name in spell_as_downloads(entry.group)
    }
    people, attempts = book.people(), [one for one in book.attempts() if not one.stray]
    sent = {(one.assignment, one.student) for one in attempts if one.lms == MOODLE.name}
    enrolled = set(map(tuple, book.run("SELECT assignment, person FROM enrolments")))
    by_id = {
        name
        for name, key in sent | enrolled
        if (number := read_number(people[key])) in names
        and is_named(names[number], people[key].name)
    }
    has_another = {name for name, key in enrolled if read_number(people[key]).isdigit()}
    agree: dict[str, set[bool]] = defaultdict(set)
    for attempt in attempts:
        if status := teams.get(bare(people[attempt.student].name)):
            signs = agree[attempt.assignment]
            if attempt.times_are_real and status.time:
                gap = status.time.replace(tzinfo=None) - attempt.file_time
                signs.add(abs(gap) <= WIDEST_ZONE_GAP)
            # Two notebooks may have been handed in to one assignment of Moodle's.
            if by_id and by_id.isdisjoint(attempt.download_for):
                signs.add(False)
    fits: dict[str, Fit] = {name: "none" for name, _ in sent}
    for name, signs in agree.items():
        fits[name] = "none" if signs == {False} else "other ids" if name in has_another else "teams"
    return fits | dict.fromkeys(by_id, "ids")


def _check_zones(book: Gradebook) -> None:
    """Refuse a time that is to be compared with a due time, and whose zone is not understood."""
    find_rules = policy.read_policy(book).rules
    for attempt in book.attempts():
        try:
            if (rules := find_rules(attempt.assignment)).due and not attempt.lateness:
                find_instant(attempt, rules)
        except ValueError as error:
            raise UserError(f"{attempt.path}: {error} Nothing was changed.") from None


def _enrol(
    book: Gradebook, entries: Sequence[Enrolment], weeks: Collection[str] = (), roster: bool = False
) -> list[str]:
    """Give each entry's key. Everyone on a `roster` has a row in the tables, even with no work."""
    groups = {name for entry in entries for name in spell_as_downloads(entry.group)} - {""}
    keys = enrol_list(book, [entry.student for entry in entries], weeks, groups)
    for key in keys if roster else ():
        book.update("people", {"on_roster": True}, key=key)
    return keys


def record_enrolments(
    book: Gradebook,
    assignment: str,
    entries: Sequence[Enrolment],
    *,
    roster: bool = False,
    may_be_newer: bool = False,
) -> set[str]:
    """Store an LMS's list of one assignment, with its groups and statuses. Then call `recount`.

    If the list `may_be_newer` than the work, give the students who may have late work that we lack.
    """
    keys = _enrol(book, entries, [assignment], roster)
    if not assignment:
        return set()
    for key, entry in zip(keys, entries, strict=True):
        status = entry.status or Status()
        # A time with no zone is on some teacher's clock, and so is no instant.
        due = status.due.isoformat() if status.due and status.due.tzinfo else None
        told = {"team": entry.group, "due": due, "excused": status.excused}
        book.save("enrolments", person=key, assignment=assignment, **told)
    join_names(book)
    term, rows = Term(book), []
    for key, entry in zip(keys, entries, strict=True):
        if entry.status:
            student = book.find_student(key)
            attempts = Case(term, student, assignment).attempts
            own = [one for one in attempts if one.lms == entry.student.lms and not one.stray]
            draft_since = _keep_latest(book, key, assignment, entry.status)
            rows.append(_Listed(student, entry.status, own, draft_since))
    return _record_statuses(book, rows, may_be_newer=may_be_newer)


def _keep_latest(book: Gradebook, key: str, assignment: str, status: Status) -> bool | None:
    """Store a worksheet's status. If a later one is stored, say whether that was of a draft."""
    if status.time and not status.time.tzinfo:
        time = status.time.isoformat()
        for row in book.find("statuses", person=key, assignment=assignment):
            if row["time"] > time:
                return bool(row["draft"])
        book.save("statuses", person=key, assignment=assignment, time=time, draft=status.draft)
    return None


@dataclass(frozen=True)
class _Listed:
    """A student's status in an LMS, and the attempts that we have from there, oldest first."""

    student: str
    status: Status
    attempts: list[Attempt]
    # Whether the work is a draft by a later list. None if this one is the latest.
    draft_since: bool | None

    @property
    def clock_time(self) -> datetime | None:
        """The listed time, if it names no zone and the attempts have their files' times to compare."""
        time, has_times = self.status.time, all(one.is_ordered_by_time for one in self.attempts)
        return time if time and not time.tzinfo and self.attempts and has_times else None


def _record_statuses(book: Gradebook, rows: Sequence[_Listed], *, may_be_newer: bool) -> set[str]:
    """Give each status to the hand-in that it is said of: the student's latest at its time.

    So a list that is older than a download says nothing of the work that came after it.
    """
    gap, newer = _find_clock_gap(rows), set()
    uploads = (attempt.file_time for row in rows if row.clock_time for attempt in row.attempts)
    last_upload = max(uploads, default=datetime.min) + timedelta(minutes=1)
    for row in rows:
        known, time = row.attempts, row.clock_time
        # Submit may only have been pressed later. That is certain if any file is later still.
        is_after_all = time and time - (gap or timedelta(0)) > last_upload
        if may_be_newer and is_after_all and _makes_later(row.status, known[-1]):
            newer.add(row.student)
            continue
        if time and gap is not None:
            # A file on disk may have only the time at which it was unzipped.
            on_disk = [attempt for attempt in known if attempt.order_from_disk]
            known = [attempt for attempt in known if attempt.file_time + gap <= time] or on_disk
        since = row.draft_since if known[-1:] == row.attempts[-1:] else None
        for attempt in known:
            if attempt.order[:1] == known[-1].order[:1]:
                # It is read again, since it may have another member's status by now.
                book.save_attempt(_add_status(book.attempt(attempt.id), row.status, since))
    return newer


def _find_clock_gap(rows: Sequence[_Listed]) -> timedelta | None:
    """Give how far a list's clock is ahead of a download's, if half agree. Neither names its zone."""
    # The time of a reopening is no file's.
    timed = [
        (one.clock_time, one.attempts) for one in rows if one.clock_time and one.status.lateness
    ]
    counts: Counter[timedelta] = Counter()
    for time, attempts in timed:
        gaps = (time - attempt.file_time for attempt in attempts)
        counts.update({gap - gap % QUARTER_HOUR for gap in gaps if abs(gap) <= WIDEST_ZONE_GAP})
    common = [gap for gap, count in counts.items() if 2 * count >= len(timed)]
    return max(common, key=lambda gap: (counts[gap], -abs(gap)), default=None)


def _makes_later(status: Status, attempt: Attempt) -> bool:
    settled = ON_TIME if attempt.draft or not attempt.lateness else attempt.lateness
    return bool(status.lateness and status.lateness.least > settled.least)


def _add_status(attempt: Attempt, status: Status, draft_since: bool | None) -> Attempt:
    """Work that is submitted again is as early as it first was. A draft's time holds for a draft."""
    draft = status.draft if draft_since is None else draft_since
    if status.draft and (attempt.was_submitted or not draft):
        return replace(attempt, draft=draft)
    lateness, before = status.lateness or attempt.lateness, attempt.lateness
    time = status.time if status.time and status.time.tzinfo else None
    if not attempt.is_only_a_draft:
        time = attempt.time or time
        if before and before.most is not None:
            lateness = least_late(lateness, before)
    submitted = attempt.was_submitted or bool((status.time or status.lateness) and not status.draft)
    return replace(
        attempt, draft=draft, was_submitted=submitted, lateness=lateness, time=time or attempt.time
    )
