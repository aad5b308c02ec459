"""`smac push`: plan what an LMS is to get, post it, and read it back.

A student gets their grade and feedback page after their own due time, and before it a receipt. A
file's name holds a digest of what it says, so the LMS itself tells whether it has been posted.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.classroom.batch import run_public_checks
from autograder.classroom.courses import choose_course
from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import find_by_identity
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import Attempt, make_digest
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.lms import sending
from autograder.classroom.lms.moodle import MEMBER
from autograder.classroom.lms.sending import Action, Plan, Slot
from autograder.classroom.lms.web import (
    FeedbackFile,
    LmsAssignment,
    LmsGrade,
    RequestRefused,
    map_requests,
)
from autograder.classroom.pages import feedback
from autograder.classroom.pages.environment import render_page
from autograder.classroom.request import Request, Run
from autograder.classroom.run import scratch_folder
from autograder.errors import UserError
from autograder.grading.result import Result

# An LMS lets the last write win, so this many students or groups are read again and then written.
BATCH = 20
PAGE = "Get their feedback page"
RECEIPT = "Get a receipt, which says whether their file arrived and runs"
NO_PAGE = "Their feedback page can't be seen or changed now; push again when it can"
NOT_IN_LMS = "Have work here and are not in the LMS's list; join them to a student in `smac review`"
FOR_INFORMATION = (PAGE, RECEIPT, NO_PAGE)
PAGE_COMMENT = "Your graded notebook is attached. Open it in a browser."
RECEIPT_COMMENT = "This is not a grade. The attached page says what arrived."


class LeftOut(UserError):
    """Nothing can be posted for this assignment."""


@dataclass
class Post:
    """What one student is to get."""

    user: str
    slot: Slot
    # What the LMS held when this was planned.
    held: LmsGrade
    # The name of the file that they get, if they get one.
    file_name: str = ""
    # For a receipt, what they last handed in. Otherwise the file is their feedback page.
    arrived: Sequence[Attempt] = ()

    @property
    def score(self) -> float | None:
        return float(self.slot.grade or 0) if self.slot.is_sent else None

    @property
    def counted(self) -> Attempt | None:
        return self.slot.sheet.submission.attempt if self.slot.sheet else None


@dataclass(frozen=True)
class Push:
    source: LmsAssignment
    plan: Plan[str]
    posts: list[Post]


def plan_push(book: Gradebook, source: LmsAssignment, *, overwrite: bool) -> Push:
    """Work out what to post for an assignment that was just pulled and graded. Nothing changes."""
    name = book.fetch_value("SELECT assignment FROM addresses WHERE url = ?", source.address)
    if not (assignment := book.assignments().get(name)):
        raise LeftOut("it has no work yet that says which notebook it is")
    if why := source.closed or sending.explain_no_grades(assignment):
        raise LeftOut(why)
    held, slots = source.read_grades(list(source.students)), {}
    usual_due = read_policy(book).rules(name).due
    for user, state in held.items():
        identity, status = source.students[user].student, source.students[user].status
        student = find_by_identity(book, identity, name) or ""
        slots[user] = Slot(
            # Moodle gives out the id that its files have only once someone downloads them.
            ids=tuple(filter(None, [identity.lms_id.removeprefix(MEMBER), f"user {user}"])),
            who=student or identity.key,
            student=student,
            current="" if state.score is None else f"{state.score:.2f}",
            closed=state.closed,
            due=status.due if status and status.due else usual_due,
        )
    work = sending.list_work(book, name)
    plan = Plan(assignment, source.target, slots)
    sending.plan_grades(book, plan, work, overwrite=overwrite)
    strangers = work.keys() - {slot.student for slot in slots.values()}
    plan.remarks[NOT_IN_LMS] = sorted(student for student in strangers if work[student])
    posts = [Post(user, slot, held[user]) for user, slot in plan.slots.items()]
    for post in posts:
        _choose_file(book, source, plan, post)
    return Push(source, plan, [post for post in posts if post.slot.is_sent or post.file_name])


def _choose_file(book: Gradebook, source: LmsAssignment, plan: Plan[str], post: Post) -> None:
    """Give a post the page or the receipt that is due, unless the LMS has it or can't take it."""
    slot, who = post.slot, post.slot.who
    if slot.arrives and (sheet := slot.sheet):
        scores = [(score.score, score.message) for score in sheet.scores]
        lateness = sheet.deduction, sheet.submission.days_late, sheet.submission.slip_days_left
        says = make_digest(sheet.submission.attempt.digest, sheet.possible, scores, lateness)
        name, heading, arrived = f"smac-feedback-{says[:8]}.html", PAGE, []
    elif slot.action is Action.NOT_DUE and (arrived := _list_arrived(book, source, who)):
        status = source.students[post.user].status
        counted = post.counted and post.counted.work
        says = make_digest([one.id for one in arrived], counted, status and status.draft)
        name, heading = f"smac-receipt-{says[:8]}.html", RECEIPT
    else:
        return
    if post.held.feedback_closed:
        plan.remarks[NO_PAGE].append(f"{who}: {post.held.feedback_closed}")
    elif name not in post.held.feedback_names:
        post.file_name, post.arrived = name, arrived
        plan.remarks[heading].append(who)


def _list_arrived(book: Gradebook, source: LmsAssignment, student: str) -> list[Attempt]:
    """List what a student last handed in at this address, if a receipt can tell them of it."""
    attempts = (submission.attempt for submission in book.submissions(student))
    own = [one for one in attempts if one.place == source.address and source.shows_receipts]
    return [one for one in own if one.order[:1] == max(other.order[:1] for other in own)]


def carry_out(book: Gradebook, request: Request, push: Push) -> list[str]:
    """Post what was planned, and give a line for each student whose post did not arrive."""
    # Anything in a stored result may come from a hidden check, so receipts need a run of their own.
    counted = {post.counted for post in push.posts if post.arrived}
    results = {}
    if attempts := list(filter(None, counted)):
        with scratch_folder() as scratch:
            course = choose_course(request, scratch, Run())
            results = run_public_checks(book, request, course, attempts)
    # Before anything is posted, so that after a kill the grades are known as smac's.
    with grades.transaction(book):
        sending.record_sent(book, push.plan)
    # A grade for one member may change the others', so a group stays in one batch.
    by_group: dict[str | int, list[Post]] = defaultdict(list)
    for number, post in enumerate(push.posts):
        by_group[post.slot.group or number].append(post)
    groups = list(by_group.values())
    problems: dict[str, str] = {}
    for start in range(0, len(groups), BATCH):
        problems |= _post_batch(book, push, groups[start : start + BATCH], results)
    return [f"{push.plan.slots[user].who}: {text}" for user, text in problems.items()]


def _post_batch(
    book: Gradebook, push: Push, groups: Sequence[list[Post]], results: Mapping[str, Result]
) -> dict[str, str]:
    """Post to the groups of which the LMS still holds what the plan saw. Give each user's problem."""
    source, posts = push.source, []
    problems: dict[str, str] = {}
    before = source.read_grades([post.user for group in groups for post in group])
    for group in groups:
        if all(before[post.user] == post.held for post in group):
            posts += group
        else:
            changed = "Someone changed this in the LMS meanwhile. Push again to see."
            problems |= {post.user: changed for post in group}
    files = {post.user: _make_file(book, push, post, results) for post in posts if post.file_name}
    informed = [post.slot.student for post in posts if post.file_name and not post.arrived]
    with grades.transaction(book):
        grades.record_feedback(book, push.plan.assignment.name, informed)

    def send(post: Post) -> None:
        try:
            source.post(post.user, before[post.user], post.score, files.get(post.user))
        except RequestRefused as refusal:
            problems[post.user] = str(refusal)

    map_requests(send, posts)
    after = source.read_grades([post.user for post in posts])
    for post in posts:
        if problem := _find_missing(post, after[post.user]):
            problems.setdefault(post.user, problem)
    return problems


def _make_file(
    book: Gradebook, push: Push, post: Post, results: Mapping[str, Result]
) -> FeedbackFile:
    if post.slot.sheet and not post.arrived:
        sheet, comment = post.slot.sheet, PAGE_COMMENT
        page = feedback.render(sheet, read_cells(book, sheet.submission.attempt))
    else:
        result, comment = post.counted and results.get(post.counted.id), RECEIPT_COMMENT
        enrolment = push.source.students[post.user]
        page = render_page(
            "receipt.html", plan=push.plan, post=post, enrolment=enrolment, result=result
        )
    return FeedbackFile(post.file_name, page.encode(errors="replace"), comment)


def _find_missing(post: Post, now: LmsGrade) -> str:
    """Say what the LMS lacks of a post. Moodle reports success even for a grade that it ignores."""
    if post.score is not None and (now.score is None or abs(now.score - post.score) > 0.005):
        holds = "no grade" if now.score is None else f"{now.score:g}"
        return f"{post.score:g} was sent, and the LMS holds {holds}."
    if post.file_name and not now.feedback_closed and post.file_name not in now.feedback_names:
        return "The feedback was sent, and the LMS does not show it."
    return ""
