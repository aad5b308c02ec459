"""`smac push`: plan what an LMS is to get, post it, and read it back.

A student gets their grade and feedback page after their own due time, and before it a receipt. A
file's name holds a digest of what it says, so the LMS itself tells whether it has been posted.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

from autograder.classroom.courses import choose_course
from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook, open_gradebook
from autograder.classroom.gradebook.people import find_by_identity
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import Attempt, make_digest
from autograder.classroom.gradebook.results import read_beside, read_file
from autograder.classroom.lms import sending
from autograder.classroom.lms.facts import Status
from autograder.classroom.lms.feedback import make_page
from autograder.classroom.lms.moodle import MEMBER
from autograder.classroom.lms.sending import Entry, Slot, Target
from autograder.classroom.lms.web import FeedbackFile, LmsGrade, RequestRefused, map_requests
from autograder.classroom.pages.environment import templates
from autograder.classroom.pull import Pulled
from autograder.classroom.request import Request, Run
from autograder.classroom.run import scratch_folder
from autograder.grading.engine import grade
from autograder.grading.result import Result
from autograder.notebooks.cells import read_notebook
from autograder.sandbox.host.launcher import Sandbox
from autograder.workers import available_cores, in_workers

# An LMS lets the last write win, so each batch is read again just before it is written.
BATCH = 20
NO_FEEDBACK = "Get no feedback file yet; push again when that has changed"
NOT_IN_LMS = "Have work here and are not in the LMS's list; join them to a student in `smac review`"
FEEDBACK_COMMENT = "Your graded notebook is attached. Open it in a browser."
RECEIPT_COMMENT = "This is not a grade. The attached page says what arrived."


@dataclass(frozen=True)
class Receipt:
    """What a student handed in, told before their due time."""

    name: str
    attempts: tuple[Attempt, ...]
    # The one that would be graded now, if there is any.
    counted: Attempt | None
    is_draft: bool


@dataclass(frozen=True)
class Post:
    """What one student is to get."""

    user: str
    entry: Entry
    # What the LMS held when this was planned.
    held: LmsGrade
    # The name of the file that they get, if they get one: a receipt, or else their feedback page.
    file_name: str = ""
    receipt: Receipt | None = None

    @property
    def score(self) -> float | None:
        return float(self.entry.grade or 0) if self.entry.is_sent else None


@dataclass
class Plan:
    pulled: Pulled
    assignment: str
    # Why nothing can be posted for it at all.
    left_out: str = ""
    target: Target | None = None
    entries: list[Entry] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    # Lines about students, by their heading.
    remarks: dict[str, list[str]] = field(default_factory=dict)


def plan_push(folder: Path, pulled: Pulled, *, replace_grades: bool = False) -> Plan:
    """Work out what to post for an assignment that was just pulled and graded. Nothing changes."""
    source = pulled.source
    with open_gradebook(folder) as book:
        name = book.fetch_value("SELECT assignment FROM addresses WHERE url = ?", source.address)
        if not (info := book.assignments().get(name)):
            return Plan(pulled, name, "it has no work yet that says which notebook it is")
        if why := source.closed or sending.explain_no_grades(info):
            return Plan(pulled, name, why)
        target = Target(
            lms=source.lms,
            assignment=name,
            heading=source.column,
            points=Decimal(str(source.points)),
            takes_bonus=source.takes_bonus,
            spreads_group_grades=source.spreads_group_grades,
            deducts_for_lateness=bool(source.deducts_for_lateness),
        )
        plan = Plan(pulled, name, target=target)
        _plan_posts(book, plan, target, replace_grades=replace_grades)
        return plan


def _plan_posts(book: Gradebook, plan: Plan, target: Target, *, replace_grades: bool) -> None:
    students = plan.pulled.students
    held = plan.pulled.source.read_grades(list(students))
    works = {work.student.key: work for work in sending.list_work(book, plan.assignment)}
    keys = {
        user: find_by_identity(book, students[user].student, plan.assignment) or "" for user in held
    }
    recipients = sending.list_recipients(book, target.lms, plan.assignment)
    slots = []
    for user, state in held.items():
        # The id in downloads is shared with export's records, but may be given out only later.
        student_id, own_id = students[user].student.lms_id.removeprefix(MEMBER), f"user {user}"
        slots.append(
            Slot(
                student_id=student_id if student_id and own_id not in recipients else own_id,
                who=keys[user] or students[user].student.key,
                work=works.get(keys[user]),
                current="" if state.score is None else f"{state.score:.2f}",
                closed=state.closed,
            )
        )
    plan.entries = sending.plan_grades(book, target, slots, overwrite=replace_grades)
    unsent = []
    rules = read_policy(book).rules(plan.assignment)
    for (user, state), entry in zip(held.items(), plan.entries, strict=True):
        post, status = Post(user, entry, state), students[user].status or Status()
        if entry.grade is not None and (entry.is_sent or entry.action == "same"):
            name = _name_file("feedback", _make_feedback(book, entry))
            if state.feedback_closed and not _was_sent(book, plan, user, name):
                unsent.append(f"{entry.slot.who}: {state.feedback_closed}")
            post = replace(post, file_name=name)
        elif _is_before_due(entry, status.due or rules.due) and plan.pulled.source.shows_receipts:
            post = _add_receipt(book, plan, post, status)
        if state.feedback_closed or post.file_name in state.feedback_names:
            post = replace(post, file_name="", receipt=None)
        if entry.is_sent or post.file_name:
            plan.posts.append(post)
    plan.remarks = sending.list_remarks(target, plan.entries)
    plan.remarks[NO_FEEDBACK] = unsent
    strangers = works.keys() - keys.values()
    plan.remarks[NOT_IN_LMS] = sorted(key for key in strangers if works[key].sheet)


def _is_before_due(entry: Entry, due: datetime | None) -> bool:
    if entry.action == "closed":
        return False
    return entry.action == "not_due" or (due is not None and due > datetime.now(UTC))


def _add_receipt(book: Gradebook, plan: Plan, post: Post, status: Status) -> Post:
    """Give the post a receipt, if the student has handed in anything at this address."""
    work, address = post.entry.slot.work, plan.pulled.source.address
    key = post.entry.slot.who
    arrived = [one.attempt for one in book.submissions(key) if one.attempt.place == address]
    if not arrived:
        return post
    latest = max(attempt.order[:1] for attempt in arrived)
    attempts = tuple(attempt for attempt in arrived if attempt.order[:1] == latest)
    counted = work.sheet.submission.attempt if work and work.sheet else None
    receipt = Receipt(plan.pulled.students[post.user].student.name, attempts, counted, status.draft)
    says = make_digest([one.id for one in attempts], counted and counted.work, status.draft)
    return replace(post, file_name=_name_file("receipt", says.encode()), receipt=receipt)


def _make_feedback(book: Gradebook, entry: Entry) -> bytes:
    assert entry.slot.work and entry.slot.work.sheet, "a grade comes from a sheet"
    page = make_page(book, entry.slot.work.sheet)
    # Its first line names the grader's version, and a change of that alone is not worth a post.
    return b"<!doctype html>\n" + page.partition(b"\n")[2]


def _name_file(kind: str, content: bytes) -> str:
    return f"smac-{kind}-{hashlib.sha256(content).hexdigest()[:8]}.html"


def _was_sent(book: Gradebook, plan: Plan, user: str, name: str) -> bool:
    """Whether a file was posted where the LMS does not let us see it."""
    query = "SELECT 1 FROM sent WHERE heading = ? AND student = ? AND grade = ?"
    return bool(book.fetch_value(query, plan.pulled.source.address, user, name))


def carry_out(request: Request, plan: Plan) -> list[str]:
    """Post what was planned, and give a line for each student whose post did not arrive."""
    if plan.target is None:
        return []
    problems: list[str] = []
    with open_gradebook(request.out) as book:
        receipts = _make_receipts(book, request, plan)
        # Before anything is posted, so that after a kill the grades are known as smac's.
        with grades.transaction(book):
            sending.record_sent(book, plan.target, plan.entries)
        for batch in _split_into_batches(plan.posts):
            problems += _post_batch(book, plan, batch, receipts)
    return problems


def _split_into_batches(posts: Sequence[Post]) -> Iterator[list[Post]]:
    """Keep a group in one batch, since a grade for one member may change the others'."""
    groups: dict[str, list[Post]] = defaultdict(list)
    for post in posts:
        work = post.entry.slot.work
        groups[f"group {work.group}" if work and work.group else post.user].append(post)
    batch: list[Post] = []
    for members in groups.values():
        batch += members
        if len(batch) >= BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def _post_batch(
    book: Gradebook, plan: Plan, batch: Sequence[Post], receipts: dict[str, bytes]
) -> list[str]:
    source = plan.pulled.source
    problems = _find_changed(plan, batch)
    posts = [post for post in batch if post.user not in problems]
    files = {}
    for post in posts:
        if post.receipt:
            files[post.user] = FeedbackFile(post.file_name, receipts[post.user], RECEIPT_COMMENT)
        elif post.file_name:
            page = _make_feedback(book, post.entry)
            files[post.user] = FeedbackFile(post.file_name, page, FEEDBACK_COMMENT)
    informed = [post.entry.slot.who for post in posts if post.file_name and not post.receipt]
    with grades.transaction(book):
        grades.record_feedback(book, plan.assignment, informed)

    def send(post: Post) -> None:
        try:
            source.post(post.user, post.score, files.get(post.user))
        except RequestRefused as refusal:
            problems[post.user] = str(refusal)

    map_requests(send, posts)
    posted = [post for post in posts if post.user not in problems]
    after = source.read_grades([post.user for post in posted])
    with grades.transaction(book):
        for post in posted:
            if problem := _compare(post, after[post.user]):
                problems[post.user] = problem
            elif post.file_name:
                values = (source.lms, plan.assignment, source.address, post.user, post.file_name)
                book.run("REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", values)
    return [
        f"{post.entry.slot.who}: {problems[post.user]}" for post in batch if post.user in problems
    ]


def _find_changed(plan: Plan, batch: Sequence[Post]) -> dict[str, str]:
    """Give those to leave out, since the LMS no longer holds what the plan saw."""
    source = plan.pulled.source
    now = source.read_grades([post.user for post in batch])
    changed = {post.user for post in batch if now[post.user] != post.held}
    if source.spreads_group_grades:
        group_of = {post.user: plan.pulled.students[post.user].group for post in batch}
        groups = {group_of[user] for user in changed} - {""}
        changed |= {user for user, group in group_of.items() if group in groups}
    return dict.fromkeys(changed, "Someone changed this in the LMS meanwhile. Push again to see.")


def _compare(post: Post, now: LmsGrade) -> str:
    """Say what the LMS lacks of a post. Moodle reports success even for a grade that it ignores."""
    if post.score is not None and (now.score is None or abs(now.score - post.score) > 0.005):
        holds = "no grade" if now.score is None else f"{now.score:g}"
        return f"{post.score:g} was sent, and the LMS holds {holds}."
    if post.file_name and not now.feedback_closed and post.file_name not in now.feedback_names:
        return "The feedback was sent, and the LMS does not show it."
    return ""


def _make_receipts(book: Gradebook, request: Request, plan: Plan) -> dict[str, bytes]:
    receipts = {post.user: post.receipt for post in plan.posts if post.receipt}
    counted = {one.counted.id: one.counted for one in receipts.values() if one.counted}
    results = _run_public_checks(book, request, list(counted.values()))
    render = partial(templates().get_template("receipt.html").render, plan=plan)
    pages = {}
    for user, receipt in receipts.items():
        result = results.get(receipt.counted.id) if receipt.counted else None
        page = render(receipt=receipt, result=result)
        pages[user] = f"<!doctype html>\n{page}".encode(errors="replace")
    return pages


def _run_public_checks(
    book: Gradebook, request: Request, attempts: Sequence[Attempt]
) -> dict[str, Result]:
    """Run these attempts afresh, since anything in a stored result may come from a hidden check."""
    if not attempts:
        return {}
    with scratch_folder() as scratch:
        course = choose_course(request, scratch, Run())
        if attempts[0].assignment not in course.own:
            # An adopted assignment's tests can't be run apart from the hidden ones.
            return {}
        assignment = course.own[attempts[0].assignment]

        def load(task: int) -> tuple[str, bytes, dict[str, bytes]]:
            attempt = attempts[task]
            notebook = read_file(book, attempt.digest) or b""
            return attempt.file, notebook, dict(read_beside(book, attempt))

        def check(job: tuple[str, bytes, dict[str, bytes]]) -> Result:
            name, notebook, beside = job
            cells = read_notebook(name, notebook)
            return grade(
                cells, assignment, sandbox, beside=beside, public_only=True, pictures=False
            )

        private = [course.root.resolve(), request.out.resolve()]
        with Sandbox(private=private, unconfined=request.unconfined) as sandbox:
            outcomes = in_workers(check, len(attempts), request.jobs or available_cores(), load)
            return {
                attempts[task].id: result for task, result in outcomes if isinstance(result, Result)
            }
