"""Decide which grades go to an LMS, by file or by API, and remember those that went.

Planning changes nothing, so a plan can be shown before it is carried out.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import Literal

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import AssignmentInfo, Person, Submission
from autograder.classroom.gradebook.sheets import Sheet, read_sheets
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.lms.formats import read_number

HUNDREDTH = Decimal("0.01")
CELL = "lms = ? AND assignment = ? AND heading = ? AND student = ?"

Action = Literal[
    "new", "same", "updated", "replaced", "kept", "withdrawn", "group", "double_penalty", "newer",
    "draft", "time", "doubt", "unmarked", "not_graded", "not_due", "absent", "closed",
]  # fmt: skip
SENT: tuple[Action, ...] = ("new", "updated", "replaced")
# The headings under which a TA is told of students, in order.
HEADINGS: dict[Action, str] = {
    "kept": "Hold a grade that smac did not send, so left as they were; --replace replaces them",
    "withdrawn": "Hold a grade that smac sent and no longer has; change these in the LMS",
    "group": "Left as they were, since one member's grade would replace another's",
    "double_penalty": "Not sent, since the LMS would take a late penalty on top of smac's",
    "newer": "May have handed in newer work; download it, and grade it with the worksheet",
    "draft": "A draft or a reopened attempt, so no grade until you accept it in `smac review`",
    "time": "Late by an unknown amount, so no grade until you set the time in `smac review`",
    "doubt": "Wait for your decision in `smac review`, so left as they were",
    "unmarked": "Have answers that are left to mark",
    "not_graded": "Not graded, so left as they were; `smac review` says why",
    "not_due": "Not yet due, so left as they were",
    "absent": "Have no work that counts for it, so left as they were",
    "closed": "Excused, not assigned or locked in the LMS, so left as they were",
    "replaced": "Had another grade, now replaced",
    "updated": "Changed since they were sent",
}
CAPPED = "Have a bonus that passes the maximum, which is all that the LMS takes"
OUTDATED = "Graded before the assignment or the grader changed"
DEDUCTED = "Late, with the penalty taken"
LATE = "Late, with no penalty taken"
# These lists ask nothing of the TA, so they may be cut short.
FOR_INFORMATION = (HEADINGS["absent"], HEADINGS["closed"], OUTDATED, DEDUCTED, LATE)


@dataclass(frozen=True)
class Work:
    """All that one student handed in for one assignment."""

    student: Person
    # Every name that is theirs, and the email addresses, user names and numbers of those.
    known_as: tuple[Person, ...]
    aliases: tuple[str, ...]
    # Oldest first, whether they count or not, with the unreadable files that fit no assignment.
    submissions: tuple[Submission, ...]
    # None if nothing could be read.
    sheet: Sheet | None

    @property
    def group(self) -> str:
        return self.sheet.submission.group if self.sheet else ""

    @property
    def total(self) -> float | None:
        return self.sheet.total if self.sheet else None

    @property
    def unmarked(self) -> int:
        scores = self.sheet.scores if self.sheet else ()
        return sum(score.outcome == "needs_review" for score in scores)


@dataclass(frozen=True, kw_only=True)
class Target:
    """Where an assignment's grades go in an LMS, and what that place does with them."""

    lms: str
    assignment: str
    # What the place is remembered by: a column's number, or an address.
    heading: str
    points: Decimal
    # Whether a grade may pass `points`.
    takes_bonus: bool = True
    # Whether a grade for one member of a group goes to all of them.
    spreads_group_grades: bool = False
    # Whether it is known to deduct for lateness by itself.
    deducts_for_lateness: bool = False


@dataclass(frozen=True, kw_only=True)
class Slot:
    """One student's place in the LMS, as it is now."""

    # The LMS's id for them, and how a message names them.
    student_id: str
    who: str
    work: Work | None
    # The grade as the LMS writes it; empty if there is none.
    current: str = ""
    # Whether they are excused, or the grade is locked.
    closed: bool = False
    # Whether the LMS may have a later attempt than any in `work`.
    has_newer_work: bool = False
    # Their own due time, where only the LMS's file gives it.
    due: datetime | None = None


@dataclass(frozen=True)
class Entry:
    """What is to be done with one slot."""

    slot: Slot
    action: Action
    # smac's grade in the target's points, if it has one that can be given out.
    grade: Decimal | None = None

    @property
    def is_sent(self) -> bool:
        return self.action in SENT

    def describe(self) -> str:
        """Give the student's line under the action's heading."""
        who, current = self.slot.who, self.slot.current
        if self.action in ("updated", "replaced"):
            return f"{who}: {current} to {self.grade}"
        if self.action in ("kept", "group"):
            sheet = self.slot.work and self.slot.work.sheet
            late = ", and the work is late" if sheet and sheet.submission.late else ""
            return f"{who}: {current or 'no grade'}, where smac has {self.grade}{late}"
        return f"{who}: {current}" if self.action == "withdrawn" else who


def list_work(book: Gradebook, assignment: str) -> list[Work]:
    """List the students who have an attempt that counts, or only files that can't be read."""
    sheets = {sheet.student.key: sheet for sheet in read_sheets(book, assignment=assignment)}
    handed_in: dict[str, list[Submission]] = defaultdict(list)
    for name in ("", assignment):
        for submission in book.submissions(assignment=name):
            handed_in[submission.student].append(submission)
    found = []
    for key, student in book.students().items():
        own = tuple(handed_in[key])
        if key in sheets or any(submission.reason == "unreadable" for submission in own):
            names, aliases = tuple(book.known_as(key)), tuple(book.aliases(key))
            found.append(Work(student, names, aliases, own, sheets.get(key)))
    return found


def explain_no_grades(assignment: AssignmentInfo) -> str:
    """Say why an assignment can have no grades at all, or give nothing if it can."""
    if assignment.without_points:
        names = ", ".join(assignment.without_points)
        return f"these manual questions have no points yet: {names}. Give them in `smac review`"
    return "" if any(question.points for question in assignment.questions) else "it has no points"


def explain_too_early(book: Gradebook, assignment: str) -> str:
    """Say why an assignment's grades should wait until the TA names it, or give nothing."""
    due = read_policy(book).rules(assignment).due
    if due is None:
        own = [submission.due for submission in book.submissions(None, assignment, where="counts")]
        due = min(filter(None, own)) if own and all(own) else None
    if due and due > datetime.now(UTC):
        return f"it is not due until {show_time(due)}"
    students: dict[str, set[str]] = defaultdict(set)
    working: dict[str, set[str]] = defaultdict(set)
    for attempt in book.attempts():
        students[attempt.place].add(attempt.student)
        if attempt.assignment == assignment and (attempt.worked or attempt.problem):
            # Each week's download may have had the same path, so its own count is asked first.
            if assignment in attempt.download_for:
                return ""
            working[attempt.place].add(attempt.student)
    if any(2 * len(working[place]) >= len(students[place]) for place in working):
        return ""
    return "no download or folder has it from at least half of its students"


def plan_grades(
    book: Gradebook,
    target: Target,
    slots: Iterable[Slot],
    *,
    overwrite: bool = False,
    before_due: bool = False,
) -> list[Entry]:
    """Decide for each slot whether its grade is sent.

    `overwrite` allows replacing grades that smac did not send, and `before_due` sending a grade
    before the student's own due time.
    """
    entries = []
    for slot in slots:
        is_ours = _find_sent(book, target, slot) is not None
        entries.append(_decide(target, slot, is_ours, overwrite=overwrite, before_due=before_due))
    return _hold_divided_groups(entries) if target.spreads_group_grades else entries


def _decide(
    target: Target, slot: Slot, is_ours: bool, *, overwrite: bool, before_due: bool
) -> Entry:
    sheet = slot.work.sheet if slot.work else None
    if slot.closed or (sheet and sheet.submission.excused):
        return Entry(slot, "closed")
    if slot.has_newer_work:
        return Entry(slot, "newer")
    dues = filter(None, [sheet.submission.due, slot.due] if sheet else [])
    if not before_due and any(due > datetime.now(UTC) for due in dues):
        return Entry(slot, "not_due")
    if sheet is None or sheet.total is None:
        waits_for = _explain_no_total(slot.work)
        is_gone = is_ours and waits_for in ("absent", "not_graded", "doubt")
        return Entry(slot, "withdrawn" if is_gone else waits_for)
    if target.deducts_for_lateness and sheet.deduction and not sheet.submission.past_cut_off:
        return Entry(slot, "double_penalty")
    grade = scale_grade(sheet.total, sheet.possible, target.points)
    if not target.takes_bonus:
        grade = min(grade, target.points.quantize(HUNDREDTH, ROUND_DOWN))
    if not slot.current:
        return Entry(slot, "new", grade)
    if read_number(slot.current) == grade:
        return Entry(slot, "same", grade)
    if is_ours:
        return Entry(slot, "updated", grade)
    return Entry(slot, "replaced" if overwrite else "kept", grade)


def _explain_no_total(work: Work | None) -> Action:
    if work is None:
        return "absent"
    if work.sheet is None:
        return "not_graded"
    if hold := work.sheet.submission.hold:
        return hold
    waiting = [score.automatic for score in work.sheet.scores if score.outcome == "needs_review"]
    if any(question.doubt or not question.written for question in waiting):
        return "doubt"
    return "unmarked" if waiting else "not_graded"


def _hold_divided_groups(entries: Sequence[Entry]) -> list[Entry]:
    """Send nothing to a group unless all of its members are to end up with the same grade."""
    results: dict[str, set[Decimal | None]] = defaultdict(set)
    for entry in entries:
        if entry.slot.work and entry.slot.work.group and entry.action != "closed":
            grade = entry.grade if entry.is_sent else read_number(entry.slot.current)
            results[entry.slot.work.group].add(grade)
    return [
        replace(entry, action="group")
        if entry.is_sent and entry.slot.work and len(results[entry.slot.work.group]) > 1
        else entry
        for entry in entries
    ]


def list_remarks(target: Target, entries: Sequence[Entry]) -> dict[str, list[str]]:
    """Give lines about students by their heading, in the order that they are told."""
    headings = (*HEADINGS.values(), CAPPED, OUTDATED, DEDUCTED, LATE)
    remarks: dict[str, list[str]] = {heading: [] for heading in headings}
    for entry in entries:
        if entry.action in HEADINGS:
            remarks[HEADINGS[entry.action]].append(entry.describe())
        who, sheet = entry.slot.who, entry.slot.work and entry.slot.work.sheet
        if entry.is_sent and sheet:
            earned = scale_grade(sheet.total or 0, sheet.possible, target.points)
            if earned != entry.grade:
                remarks[CAPPED].append(f"{who}: {earned}")
            if sheet.outdated:
                remarks[OUTDATED].append(who)
            if sheet.submission.late:
                remarks[DEDUCTED if sheet.deduction else LATE].append(who)
    return remarks


def scale_grade(earned: float, possible: float, points: Decimal) -> Decimal:
    """Scale a total to two places. Only a bonus takes it above `points`; rounding can't."""
    exact = Decimal(f"{earned:.6f}")
    # An assignment that is all bonus has nothing to scale by.
    if possible:
        exact = exact * points / Decimal(f"{possible:.6f}")
    grade = exact.quantize(HUNDREDTH, ROUND_HALF_UP)
    return grade if exact > points else min(grade, points.quantize(HUNDREDTH, ROUND_DOWN))


def record_sent(book: Gradebook, target: Target, entries: Iterable[Entry]) -> None:
    """Remember a plan's grades as smac's own. Call it in a transaction, before they are sent.

    They may never arrive, so a slot keeps each grade that it could still hold. Once the LMS shows
    one, those before it are forgotten, and a teacher who puts one of them back has made it theirs.
    """
    for entry in entries:
        cell = (target.lms, target.assignment, target.heading, entry.slot.student_id)
        if (shown := _find_sent(book, target, entry.slot)) is not None:
            book.run(f"DELETE FROM sent WHERE {CELL} AND rowid < ?", (*cell, shown))
        if entry.grade is not None and (entry.is_sent or entry.action == "same"):
            book.run("REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", (*cell, _spell(entry.grade)))


def list_recipients(book: Gradebook, lms: str, assignment: str) -> set[str]:
    """Give the ids that this assignment's grades were sent to."""
    query = "SELECT student FROM sent WHERE lms = ? AND assignment = ?"
    return {student for (student,) in book.run(query, (lms, assignment))}


def _find_sent(book: Gradebook, target: Target, slot: Slot) -> int | None:
    """Give the row that records the slot's present grade as one that smac sent."""
    if (grade := read_number(slot.current)) is None:
        return None
    values = (target.lms, target.assignment, target.heading, slot.student_id, _spell(grade))
    row: int | None = book.fetch_value(
        f"SELECT rowid FROM sent WHERE {CELL} AND grade = ?", *values
    )
    return row


def _spell(grade: Decimal) -> str:
    return f"{grade.normalize():f}"
