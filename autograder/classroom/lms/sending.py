"""Decide which grades go to an LMS, and remember those that went.

A gradebook file and an API both give a `Target`, with a `Slot` for each student. Planning changes
nothing, so a plan can be shown before it is carried out.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from enum import StrEnum
from typing import Generic, TypeVar

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import HOLDS, AssignmentInfo
from autograder.classroom.gradebook.sheets import Sheet, read_sheets
from autograder.classroom.lms.facts import Lms
from autograder.classroom.lms.formats import Row, read_number

HUNDREDTH = Decimal("0.01")
CELL = "lms = ? AND assignment = ? AND heading = ? AND student IN (?, ?)"


class Action(StrEnum):
    """What becomes of a slot. Each value is the heading that a TA sees its students under."""

    NEW = "Get a grade"
    UPDATED = "Changed since they were sent"
    REPLACED = "Had another grade, now replaced"
    SAME = "Have their grade already"
    KEPT = "Hold a grade that smac did not send, so left as they were; --replace replaces them"
    DIVIDED = "Left as they were, since one member's grade would replace the whole group's"
    DOUBLE_PENALTY = "Not sent, since the LMS would take a late penalty on top of smac's"
    NEWER = "May have handed in newer work; download it, and grade it with the worksheet"
    UNMARKED = "Have answers that are left to mark"
    WAITING = "Have no grade until you see to it in `smac review`, so left as they were"
    NOT_DUE = "Not yet due, so left as they were"
    ABSENT = "Have no work that counts and is surely theirs, so left as they were"
    CLOSED = "Excused, not assigned or locked in the LMS, so left as they were"


CAPPED = "Have a bonus that passes the maximum, which is all that the LMS takes"
UNCOUNTED = "Handed in something that was not counted, and so not sent"
UNMATCHED = "Join them to a student in `smac review`, since no place in the LMS is surely theirs"
# These lists ask nothing of the TA, so they may be cut short.
FOR_INFORMATION = (Action.NEW, Action.NOT_DUE, Action.ABSENT, Action.CLOSED)


@dataclass(frozen=True, kw_only=True)
class Target:
    """Where an assignment's grades go in an LMS, and what that place does with them."""

    lms: Lms
    title: str
    # The LMS's number for its column, by which the grades that were sent there are remembered.
    column: str
    points: Decimal
    # Whether a grade for one member of a group goes to all of them.
    spreads_group_grades: bool = False
    # Whether it takes a late penalty by itself; None if it does not say.
    deducts_for_lateness: bool | None = None


@dataclass(kw_only=True, eq=False)
class Slot:
    """One student's place in the LMS as it is now, and what is to be done with it."""

    # The id that its gradebook file has, and any that stood in for it before the LMS gave it out.
    lms_id: str
    former_id: str = ""
    # How a message names them, and their key in the results, if they have one.
    who: str
    student: str
    # The grade as the LMS writes it; empty if there is none.
    current: str
    # Whether they are excused, or the grade is locked.
    closed: bool
    due: datetime | None
    # Whether the LMS may have a later attempt than any in the results.
    has_newer_work: bool = False

    # `Plan.decide` fills in the rest.
    sheet: Sheet | None = None
    action: Action = Action.ABSENT
    # smac's grade in the target's points, if it has one that can be given out.
    grade: Decimal | None = None
    # Why it waits.
    reason: str = ""

    @property
    def is_sent(self) -> bool:
        return self.action in (Action.NEW, Action.UPDATED, Action.REPLACED)

    @property
    def arrives(self) -> bool:
        """Whether the LMS holds smac's grade once the plan is carried out."""
        return self.is_sent or self.action is Action.SAME

    @property
    def is_due(self) -> bool:
        dues = [self.due, self.sheet.submission.due if self.sheet else None]
        return all(due <= datetime.now(UTC) for due in dues if due)

    @property
    def group(self) -> str:
        return self.sheet.submission.group if self.sheet else ""

    def describe(self) -> str:
        """Give the student's line under the action's heading."""
        who, current = self.who, self.current
        late = " (late)" if self.sheet and self.sheet.submission.late else ""
        if self.is_sent:
            change = f"{current} to {self.grade}" if current else self.grade
            return f"{who}: {change}{late}"
        if self.grade is not None:
            return f"{who}: {current or 'no grade'}, where smac has {self.grade}{late}"
        if self.reason:
            return f"{who}: {self.reason}" + (f" The LMS still has {current}." if current else "")
        return who


@dataclass(kw_only=True, eq=False)
class Cell(Slot):
    """A slot in a gradebook file."""

    row: Row


S = TypeVar("S", bound=Slot)


@dataclass
class Plan(Generic[S]):
    book: Gradebook
    assignment: AssignmentInfo
    target: Target
    slots: list[S]

    def __post_init__(self) -> None:
        # Lines about students, by their heading, in the order that they are told.
        self.remarks: dict[str, list[str]] = defaultdict(list, {action: [] for action in Action})
        self._column = self.target.lms.name, self.assignment.name, self.target.column

    def decide(self, *, overwrite: bool, early: bool = False) -> None:
        """Decide for each slot whether its grade is sent.

        `overwrite` allows replacing grades that smac did not send. `early` allows sending to a class
        that is not yet due, but never to the few who have longer than their class.
        """
        name, target, slots = self.assignment.name, self.target, self.slots
        sheets = {sheet.student.key: sheet for sheet in read_sheets(self.book, assignment=name)}
        senders = list_senders(self.book, name)
        for slot in slots:
            slot.sheet = sheets.get(slot.student)
        self.remarks[UNMATCHED] = sorted(sheets.keys() - {slot.student for slot in slots})
        early = early and not any(slot.sheet and slot.is_due for slot in slots)
        for slot in slots:
            sheet = slot.sheet
            is_ours = self._find_sent(slot) > 0
            is_penalised = sheet and sheet.deduction and not sheet.submission.past_cut_off
            if slot.closed or (sheet and sheet.submission.excused):
                slot.action = Action.CLOSED
            elif slot.has_newer_work:
                slot.action = Action.NEWER
            elif not (early or slot.is_due):
                slot.action = Action.NOT_DUE
            elif not (is_ours or slot.student in senders):
                slot.action = Action.ABSENT
            elif sheet is None or sheet.total is None:
                slot.reason = _explain_no_total(sheet)
                slot.action = Action.WAITING if slot.reason else Action.UNMARKED
            elif target.deducts_for_lateness and is_penalised:
                slot.action = Action.DOUBLE_PENALTY
            else:
                takes_bonus = target.lms.takes_bonus
                slot.grade = scale_grade(sheet.total, sheet.possible, target.points, takes_bonus)
                slot.action = _compare(slot, is_ours=is_ours, overwrite=overwrite)
        if target.spreads_group_grades:
            self._hold_divided_groups()
        self._add_remarks()

    def _hold_divided_groups(self) -> None:
        """Send nothing to a group unless all of its members are to end up with the same grade."""
        members = [one for one in self.slots if one.group and one.action is not Action.CLOSED]
        grades: dict[str, set[Decimal | None]] = defaultdict(set)
        for slot in members:
            grades[slot.group].add(slot.grade if slot.is_sent else read_number(slot.current))
        for slot in members:
            if slot.is_sent and len(grades[slot.group]) > 1:
                slot.action = Action.DIVIDED

    def _add_remarks(self) -> None:
        for slot in self.slots:
            if slot.action is not Action.SAME:
                self.remarks[slot.action].append(slot.describe())
            if slot.is_sent and (sheet := slot.sheet):
                earned = scale_grade(sheet.total or 0, sheet.possible, self.target.points)
                if earned != slot.grade:
                    self.remarks[CAPPED].append(f"{slot.who}: {earned}")
        for one in self.book.submissions("doubtful OR reason = 'unreadable'"):
            if self.assignment.name in (one.attempt.assignment, *one.attempt.download_for):
                self.remarks[UNCOUNTED].append(f"{one.student}, {one.attempt.file}: {one.why}")

    def record_sent(self) -> None:
        """Remember the grades as smac's own. Call it in a transaction, before they are sent.

        They may never arrive, so a slot keeps each grade that it could still hold. Once the LMS shows
        one, those before it are forgotten, and a teacher who puts one of them back has made it theirs.
        """
        for slot in self.slots:
            if shown := self._find_sent(slot):
                query = f"DELETE FROM sent WHERE {CELL} AND rowid < ?"
                self.book.run(query, *self._column, slot.lms_id, slot.former_id, shown)
            if slot.arrives:
                query = "REPLACE INTO sent VALUES (?, ?, ?, ?, ?)"
                self.book.run(query, *self._column, slot.lms_id, _spell(slot.grade))

    def _find_sent(self, slot: Slot) -> int:
        """Give the row that records the slot's present grade as one that smac sent, or else 0."""
        query = f"SELECT rowid FROM sent WHERE {CELL} AND grade = ?"
        values = slot.lms_id, slot.former_id, _spell(read_number(slot.current))
        return self.book.fetch_value(query, *self._column, *values) or 0


def list_senders(book: Gradebook, assignment: str) -> dict[str, str]:
    """Give the students whose work on an assignment counts or can't be read, each with their group."""
    unreadable = book.submissions("reason = 'unreadable'")
    senders = {one.student: "" for one in unreadable if one.attempt.assignment in ("", assignment)}
    counted = book.submissions("counts", assignment=assignment)
    return senders | {one.student: one.group for one in counted}


def explain_no_grades(assignment: AssignmentInfo) -> str:
    """Say why an assignment can have no grades at all, or give nothing if it can."""
    if names := ", ".join(assignment.without_points):
        return f"these manual questions have no points yet: {names}. Give them in `smac review`"
    return "" if any(question.points for question in assignment.questions) else "it has no points"


def _explain_no_total(sheet: Sheet | None) -> str:
    """Say what a grade waits for, or give nothing if that is only the marking of written answers."""
    if sheet is None:
        return "No attempt that counts is surely theirs."
    if hold := sheet.submission.hold:
        return HOLDS[hold]
    waiting = [score.automatic for score in sheet.scores if score.outcome == "needs_review"]
    if any(question.doubt or not question.written for question in waiting):
        return "A score waits for your decision."
    return "" if waiting else "It was not graded."


def _compare(slot: Slot, *, is_ours: bool, overwrite: bool) -> Action:
    if not slot.current:
        return Action.NEW
    if read_number(slot.current) == slot.grade:
        return Action.SAME
    if is_ours:
        return Action.UPDATED
    return Action.REPLACED if overwrite else Action.KEPT


def scale_grade(
    earned: float, possible: float, points: Decimal, with_bonus: bool = True
) -> Decimal:
    """Scale a total to two places. Only a bonus takes it above `points`; rounding can't."""
    exact = Decimal(f"{earned:.6f}")
    # An assignment that is all bonus has nothing to scale by.
    if possible:
        exact = exact * points / Decimal(f"{possible:.6f}")
    grade = exact.quantize(HUNDREDTH, ROUND_HALF_UP)
    if with_bonus and exact > points:
        return grade
    return min(grade, points.quantize(HUNDREDTH, ROUND_DOWN))


def _spell(grade: Decimal | None) -> str | None:
    return None if grade is None else f"{grade.normalize():f}"
