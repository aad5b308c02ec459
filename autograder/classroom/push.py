"""`smac push`: plan what an LMS is to get, post it, and read it back.

A student gets their grade and feedback page after their own due time, and before it a receipt. A
file's name holds a digest of what it says, so the LMS itself tells whether it has been posted.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.classroom.batch import Batch
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import Attempt, make_digest
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.lms import sending
from autograder.classroom.lms.sending import Action, Plan, Slot
from autograder.classroom.lms.web import (
    FeedbackFile,
    LmsAssignment,
    LmsGrade,
    RequestRefused,
    map_requests,
)
from autograder.classroom.pages import feedback
from autograder.classroom.pages.render import render_page
from autograder.classroom.request import Request, choose_course
from autograder.classroom.run import scratch_folder
from autograder.errors import UserError
from autograder.grading.result import Result

# An LMS lets the last write win, so this many students or groups are read again and then written.
BATCH = 20
PAGE = "Get their feedback page"
RECEIPT = "Get a receipt, which says whether their file arrived and runs"
NO_PAGE = "Their feedback page can't be seen or changed now; push again when it can"
FOR_INFORMATION = (PAGE, RECEIPT, NO_PAGE)


class LeftOut(UserError):
    """Nothing can be posted for this assignment."""


@dataclass(kw_only=True, eq=False)
class Post(Slot):
    """A slot in an LMS's API."""

    user: str
    held: LmsGrade
    # Of the page or receipt to post, if there is one.
    file_name: str = ""
    # Why the post did not arrive.
    problem: str = ""


class Push:
    """What to post for an assignment that was just pulled and graded. Making one changes nothing."""

    def __init__(self, book: Gradebook, source: LmsAssignment, *, overwrite: bool) -> None:
        name = book.fetch_value("SELECT assignment FROM addresses WHERE url = ?", source.address)
        if not (assignment := book.assignments().get(name)):
            raise LeftOut("it has no work yet that says which notebook it is")
        if why := source.closed or sending.explain_no_grades(assignment):
            raise LeftOut(why)
        self._book, self._source = book, source
        held = source.read_grades(list(source.students))
        slots = [self._make_slot(name, user, held[user]) for user in held]
        self.plan = Plan(book, assignment, source.target, slots)
        self.plan.decide(overwrite=overwrite)
        for slot in slots:
            self._choose_file(slot)
        self.posts = [slot for slot in slots if slot.is_sent or slot.file_name]

    def _make_slot(self, name: str, user: str, held: LmsGrade) -> Post:
        entry = self._source.students[user]
        identity = entry.student
        query = """SELECT DISTINCT student FROM enrolments JOIN people ON key = person
            WHERE assignment = ? AND lms = ? AND lms_id = ? AND (lms_id != '' OR key = ?)"""
        found = self._book.fetch_column(query, name, identity.lms, identity.lms_id, identity.key)
        student = found[0] if len(found) == 1 else ""
        in_files = identity.lms_id.removeprefix(self._source.target.lms.member_prefix)
        return Post(
            user=user,
            held=held,
            # An LMS may give out the id that its files have only once someone downloads them.
            lms_id=in_files or f"user {user}",
            former_id=f"user {user}",
            who=student or identity.key,
            student=student,
            current=held.shown,
            closed=held.closed,
            due=(entry.status and entry.status.due) or read_policy(self._book).rules(name).due,
        )

    def _choose_file(self, post: Post) -> None:
        """Choose the page or the receipt that is due, unless the LMS has it or can't take it."""
        sheet = post.sheet
        is_early = post.action is Action.NOT_DUE and self._source.shows_receipts
        if post.arrives and sheet:
            scores = [(score.score, score.message) for score in sheet.scores]
            lateness = sheet.deduction, sheet.submission.days_late, sheet.submission.slip_days_left
            says = make_digest(sheet.submission.attempt.digest, sheet.possible, scores, lateness)
            name, heading = f"smac-feedback-{says[:8]}.html", PAGE
        elif is_early and (ids := [attempt.id for attempt in self._list_arrived(post)]):
            status = self._source.students[post.user].status
            counted = sheet and sheet.submission.attempt.work
            says = make_digest(ids, counted, status and status.draft)
            name, heading = f"smac-receipt-{says[:8]}.html", RECEIPT
        else:
            return
        if post.held.feedback_closed:
            self.plan.remarks[NO_PAGE].append(f"{post.who}: {post.held.feedback_closed}")
        elif name not in post.held.feedback_names:
            post.file_name = name
            self.plan.remarks[heading].append(post.who)

    def _list_arrived(self, post: Post) -> list[Attempt]:
        """List the files of a student's latest hand-in."""
        own = (submission.attempt for submission in self._book.submissions(student=post.student))
        here = [attempt for attempt in own if attempt.place == self._source.address]
        last = max((attempt.order[:1] for attempt in here), default=())
        return [attempt for attempt in here if attempt.order[:1] == last]

    def carry_out(self, request: Request) -> list[str]:
        """Post what was planned, and give a line for each student whose post did not arrive."""
        results = {}
        # Anything in a stored result may come from a hidden check, so receipts need a run of their own.
        sheets = (post.sheet for post in self.posts if not post.arrives)
        if attempts := {sheet.submission.attempt for sheet in sheets if sheet}:
            with scratch_folder() as scratch:
                course = choose_course(request, scratch, [])
                with Batch(self._book, request, course, scratch) as batch:
                    results = batch.run_public_checks(attempts)
        # Before anything is posted, so that after a kill the grades are known as smac's.
        with transaction(self._book):
            self.plan.record_sent()
        # A grade for one member may change the others', so a group stays in one batch.
        by_group = defaultdict(list)
        for post in self.posts:
            by_group[post.group or post].append(post)
        groups = list(by_group.values())
        for start in range(0, len(groups), BATCH):
            self._post(self._keep_unchanged(groups[start : start + BATCH]), results)
        return [f"{post.who}: {post.problem}" for post in self.posts if post.problem]

    def _keep_unchanged(self, groups: Sequence[list[Post]]) -> list[Post]:
        """Read the LMS again, and give the posts of the groups for which it holds what the plan saw."""
        now = self._source.read_grades([post.user for group in groups for post in group])
        for group in groups:
            is_changed = any(now[post.user] != post.held for post in group)
            for post in group:
                post.held = now[post.user]
                if is_changed:
                    post.problem = "Someone changed this in the LMS meanwhile. Push again to see."
        return [post for group in groups for post in group if not post.problem]

    def _post(self, posts: Sequence[Post], results: Mapping[Attempt, Result]) -> None:
        book, source = self._book, self._source
        files = {post: self._make_file(post, results) for post in posts if post.file_name}
        with transaction(book):
            # Work that comes after its student's full feedback waits for a TA.
            for post in (post for post in files if post.arrives):
                values = (post.student, self.plan.assignment.name, book.read_clock())
                book.run("INSERT OR IGNORE INTO feedback_sent VALUES (?, ?, ?)", *values)

        def send(post: Post) -> None:
            score = float(post.grade or 0) if post.is_sent else None
            try:
                source.post(post.user, post.held, score, files.get(post))
            except RequestRefused as refusal:
                post.problem = str(refusal)

        map_requests(send, posts)
        # Moodle reports success even for a grade that it ignores.
        held = source.read_grades([post.user for post in posts])
        for post in (post for post in posts if not post.problem):
            now = held[post.user]
            if post.is_sent and now.shown != str(post.grade):
                post.problem = (
                    f"{post.grade} was sent, and the LMS holds {now.shown or 'no grade'}."
                )
            elif post in files and not (
                now.feedback_closed or post.file_name in now.feedback_names
            ):
                post.problem = "The feedback was sent, and the LMS does not show it."

    def _make_file(self, post: Post, results: Mapping[Attempt, Result]) -> FeedbackFile:
        counted = post.sheet.submission.attempt if post.sheet else None
        if post.arrives and post.sheet and counted:
            page = feedback.render(post.sheet, read_cells(self._book, counted))
        else:
            page = render_page(
                "receipt.html",
                plan=self.plan,
                enrolment=self._source.students[post.user],
                arrived=self._list_arrived(post),
                counted=counted,
                result=counted and results.get(counted),
            )
        return FeedbackFile(post.file_name, page.encode(errors="replace"))
