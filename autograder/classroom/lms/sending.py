"""Decide which grades go to an LMS, and remember those that went.

A gradebook file and an API both give a `Target`, with a `Slot` for each student. Planning changes
nothing, so a plan can be shown before it is carried out.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from enum import StrEnum
from typing import Generic, TypeVar

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import HOLDS, AssignmentInfo
from autograder.classroom.gradebook.sheets import Sheet, read_sheets
from autograder.classroom.lms.facts import Lms
from autograder.classroom.lms.formats import read_number

# What a slot is found by: a file's row, or a user's id.
K = TypeVar("K")
# Each student with work on an assignment, and their sheet, or None if no file of theirs can be read.
Work = dict[str, Sheet | None]
HUNDREDTH = Decimal("0.01")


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
    ABSENT = "Have no work that counts for it, so left as they were"
    CLOSED = "Excused, not assigned or locked in the LMS, so left as they were"


CAPPED = "Have a bonus that passes the maximum, which is all that the LMS takes"
LATE = "Were late"
UNCOUNTED = "Handed in something that was not counted, and so not sent"
# These lists ask nothing of the TA, so they may be cut short.
FOR_INFORMATION = (Action.NEW, Action.NOT_DUE, Action.ABSENT, Action.CLOSED, LATE)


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


@dataclass(kw_only=True)
class Slot:
    """One student's place in the LMS as it is now, and what is to be done with it."""

    # The LMS's ids for them, with the one that its gradebook file has first.
    ids: tuple[str, ...]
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

    # `plan_grades` fills in the rest.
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
    def group(self) -> str:
        return self.sheet.submission.group if self.sheet else ""

    def describe(self) -> str:
        """Give the student's line under the action's heading."""
        who, current = self.who, self.current
        if self.is_sent:
            return f"{who}: {current} to {self.grade}" if current else f"{who}: {self.grade}"
        if self.grade is not None:
            late = ", and the work is late" if self.sheet and self.sheet.submission.late else ""
            return f"{who}: {current or 'no grade'}, where smac has {self.grade}{late}"
        if self.reason:
            return f"{who}: {self.reason}" + (f" The LMS still has {current}." if current else "")
        return who


@dataclass(frozen=True)
class Plan(Generic[K]):
    assignment: AssignmentInfo
    target: Target
    slots: dict[K, Slot]
    # Lines about students, by their heading, in the order that they are told.
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def list_work(book: Gradebook, assignment: str) -> Work:
    work: Work = {
        submission.student: None
        for name in ("", assignment)
        for submission in book.submissions(assignment=name, where="reason = 'unreadable'")
    }
    return work | {sheet.student.key: sheet for sheet in read_sheets(book, assignment=assignment)}


def explain_no_grades(assignment: AssignmentInfo) -> str:
    """Say why an assignment can have no grades at all, or give nothing if it can."""
    if assignment.without_points:
        names = ", ".join(assignment.without_points)
        return f"these manual questions have no points yet: {names}. Give them in `smac review`"
    return "" if any(question.points for question in assignment.questions) else "it has no points"


def plan_grades(
    book: Gradebook, plan: Plan[K], work: Work, *, overwrite: bool, early: bool = False
) -> None:
    """Decide for each of a plan's slots whether its grade is sent.

    `overwrite` allows replacing grades that smac did not send. `early` allows sending to a class
    that is not yet due, but never to the few who have longer than their class.
    """
    target, slots = plan.target, plan.slots.values()
    for slot in slots:
        slot.sheet = work.get(slot.student)
    early = early and not any(slot.sheet and _is_due(slot) for slot in slots)
    for slot in slots:
        sheet, is_ours = slot.sheet, _find_sent(book, plan, slot) is not None
        if slot.closed or (sheet and sheet.submission.excused):
            slot.action = Action.CLOSED
        elif slot.has_newer_work:
            slot.action = Action.NEWER
        elif not (early or _is_due(slot)):
            slot.action = Action.NOT_DUE
        elif sheet is None:
            if is_ours or slot.student in work:
                slot.action, slot.reason = Action.WAITING, "No attempt can be graded and counts."
        elif sheet.total is None:
            slot.action, slot.reason = _explain_no_total(sheet)
        elif target.deducts_for_lateness and sheet.deduction and not sheet.submission.past_cut_off:
            slot.action = Action.DOUBLE_PENALTY
        else:
            slot.grade = scale_grade(
                sheet.total, sheet.possible, target.points, target.lms.takes_bonus
            )
            slot.action = _compare(slot.current, slot.grade, is_ours=is_ours, overwrite=overwrite)
    if target.spreads_group_grades:
        _hold_divided_groups(slots)
    _add_remarks(book, plan)


def _is_due(slot: Slot) -> bool:
    dues = [slot.due, slot.sheet.submission.due if slot.sheet else None]
    return all(due <= datetime.now(UTC) for due in dues if due)


def _explain_no_total(sheet: Sheet) -> tuple[Action, str]:
    if hold := sheet.submission.hold:
        return Action.WAITING, HOLDS[hold]
    waiting = [score.automatic for score in sheet.scores if score.outcome == "needs_review"]
    if any(question.doubt or not question.written for question in waiting):
        return Action.WAITING, "A score waits for your decision."
    return (Action.UNMARKED, "") if waiting else (Action.WAITING, "It was not graded.")


def _compare(current: str, grade: Decimal, *, is_ours: bool, overwrite: bool) -> Action:
    if not current:
        return Action.NEW
    if read_number(current) == grade:
        return Action.SAME
    if is_ours:
        return Action.UPDATED
    return Action.REPLACED if overwrite else Action.KEPT


def _hold_divided_groups(slots: Iterable[Slot]) -> None:
    """Send nothing to a group unless all of its members are to end up with the same grade."""
    members = [slot for slot in slots if slot.group and slot.action is not Action.CLOSED]
    grades: dict[str, set[Decimal | None]] = defaultdict(set)
    for slot in members:
        grades[slot.group].add(slot.grade if slot.is_sent else read_number(slot.current))
    for slot in members:
        if slot.is_sent and len(grades[slot.group]) > 1:
            slot.action = Action.DIVIDED


def _add_remarks(book: Gradebook, plan: Plan[K]) -> None:
    plan.remarks.update({action: [] for action in Action if action is not Action.SAME})
    for slot in plan.slots.values():
        if slot.action is not Action.SAME:
            plan.remarks[slot.action].append(slot.describe())
        if slot.is_sent and (sheet := slot.sheet):
            earned = scale_grade(sheet.total or 0, sheet.possible, plan.target.points)
            if earned != slot.grade:
                plan.remarks[CAPPED].append(f"{slot.who}: {earned}")
            if sheet.submission.late:
                cost = "the penalty" if sheet.deduction else "no penalty"
                plan.remarks[LATE].append(f"{slot.who}: {cost} taken")
    for other in book.submissions(where="doubtful OR reason = 'unreadable'"):
        if plan.assignment.name in (other.attempt.assignment, *other.attempt.download_for):
            plan.remarks[UNCOUNTED].append(f"{other.student}, {other.attempt.file}: {other.why}")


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


# The record of what was sent

CELL = "lms = ? AND assignment = ? AND heading = ? AND student = ?"


def record_sent(book: Gradebook, plan: Plan[K]) -> None:
    """Remember a plan's grades as smac's own. Call it in a transaction, before they are sent.

    They may never arrive, so a slot keeps each grade that it could still hold. Once the LMS shows
    one, those before it are forgotten, and a teacher who puts one of them back has made it theirs.
    """
    for slot in plan.slots.values():
        cells, shown = _list_cells(plan, slot), _find_sent(book, plan, slot)
        for cell in cells if shown else ():
            book.run(f"DELETE FROM sent WHERE {CELL} AND rowid < ?", (*cell, shown))
        if slot.arrives:
            book.run("REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", (*cells[0], _spell(slot.grade)))


def _find_sent(book: Gradebook, plan: Plan[K], slot: Slot) -> int | None:
    """Give the row that records the slot's present grade as one that smac sent."""
    query, grade = f"SELECT rowid FROM sent WHERE {CELL} AND grade = ?", read_number(slot.current)
    rows = (book.fetch_value(query, *cell, _spell(grade)) for cell in _list_cells(plan, slot))
    return next(filter(None, rows), None)


def _list_cells(plan: Plan[K], slot: Slot) -> list[tuple[str, str, str, str]]:
    target = plan.target
    return [(target.lms.name, plan.assignment.name, target.column, one) for one in slot.ids]


def _spell(grade: Decimal | None) -> str | None:
    return None if grade is None else f"{grade.normalize():f}"
