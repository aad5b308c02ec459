"""`smac push`: plan what an LMS is to get, post it, and read it back.

A student gets their grade and feedback page after their own due time, and before it a receipt. A
file's name holds a digest of what it says, so the LMS itself tells whether it has been posted.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.classroom.batch import Batch
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import Attempt, make_digest
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.lms import sending
from autograder.classroom.lms.sending import Action, Plan, Slot
from autograder.classroom.lms.web import FeedbackFile, LmsAssignment, RequestRefused, map_requests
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
NOT_IN_LMS = "Have work here and are not in the LMS's list; join them to a student in `smac review`"
FOR_INFORMATION = (PAGE, RECEIPT, NO_PAGE)
PAGE_COMMENT = "Your graded notebook is attached. Open it in a browser."
RECEIPT_COMMENT = "This is not a grade. The attached page says what arrived."


class LeftOut(UserError):
    """Nothing can be posted for this assignment."""


class Push:
    """What to post for an assignment that was just pulled and graded. Making one changes nothing."""

    def __init__(self, book: Gradebook, source: LmsAssignment, *, overwrite: bool) -> None:
        name = book.fetch_value("SELECT assignment FROM addresses WHERE url = ?", source.address)
        if not (assignment := book.assignments().get(name)):
            raise LeftOut("it has no work yet that says which notebook it is")
        if why := source.closed or sending.explain_no_grades(assignment):
            raise LeftOut(why)
        self._book, self._source = book, source
        # By user: what the LMS holds, the name of the file to post, and what a receipt tells of.
        self._held = source.read_grades(list(source.students))
        self._file_names: dict[str, str] = {}
        self._arrived: dict[str, list[Attempt]] = {}
        slots = {user: self._make_slot(user, name) for user in self._held}
        self.plan, work = Plan(assignment, source.target, slots), sending.list_work(book, name)
        self.plan.decide(book, work, overwrite=overwrite)
        strangers = work.keys() - {slot.student for slot in slots.values()}
        self.plan.remarks[NOT_IN_LMS] = sorted(student for student in strangers if work[student])
        for user, slot in slots.items():
            self._choose_file(user, slot)
        self.users = [user for user in slots if slots[user].is_sent or user in self._file_names]

    def _make_slot(self, user: str, name: str) -> Slot:
        entry, held = self._source.students[user], self._held[user]
        query = """SELECT DISTINCT student FROM enrolments JOIN people ON key = person
            WHERE assignment = ? AND lms = ? AND lms_id = ? AND (lms_id != '' OR key = ?)"""
        identity = entry.student
        found = self._book.fetch_column(query, name, identity.lms, identity.lms_id, identity.key)
        student = found[0] if len(found) == 1 else ""
        in_files = identity.lms_id.removeprefix(self._source.target.lms.member_prefix)
        return Slot(
            # An LMS may give out the id that its files have only once someone downloads them.
            ids=tuple(filter(None, [in_files, f"user {user}"])),
            who=student or identity.key,
            student=student,
            current="" if held.score is None else f"{held.score:.2f}",
            closed=held.closed,
            due=(entry.status and entry.status.due) or read_policy(self._book).rules(name).due,
        )

    def _choose_file(self, user: str, slot: Slot) -> None:
        """Choose the page or the receipt that is due, unless the LMS has it or can't take it."""
        source, held, sheet = self._source, self._held[user], slot.sheet
        own = (submission.attempt for submission in self._book.submissions(student=slot.student))
        here = [attempt for attempt in own if attempt.place == source.address]
        if slot.arrives and sheet:
            scores = [(score.score, score.message) for score in sheet.scores]
            lateness = sheet.deduction, sheet.submission.days_late, sheet.submission.slip_days_left
            says = make_digest(sheet.submission.attempt.digest, sheet.possible, scores, lateness)
            name, heading = f"smac-feedback-{says[:8]}.html", PAGE
        elif slot.action is Action.NOT_DUE and here and source.shows_receipts:
            last, status = max(one.order[:1] for one in here), source.students[user].status
            self._arrived[user] = [attempt for attempt in here if attempt.order[:1] == last]
            ids = [attempt.id for attempt in self._arrived[user]]
            says = make_digest(
                ids, sheet and sheet.submission.attempt.work, status and status.draft
            )
            name, heading = f"smac-receipt-{says[:8]}.html", RECEIPT
        else:
            return
        if held.feedback_closed:
            self.plan.remarks[NO_PAGE].append(f"{slot.who}: {held.feedback_closed}")
        elif name not in held.feedback_names:
            self._file_names[user] = name
            self.plan.remarks[heading].append(slot.who)

    def carry_out(self, request: Request) -> list[str]:
        """Post what was planned, and give a line for each student whose post did not arrive."""
        book, slots, results = self._book, self.plan.slots, {}
        # Anything in a stored result may come from a hidden check, so receipts need a run of their own.
        sheets = [slots[user].sheet for user in self.users if user in self._arrived]
        if attempts := {sheet.submission.attempt for sheet in sheets if sheet}:
            with scratch_folder() as scratch:
                course = choose_course(request, scratch, [])
                with Batch(book, request, course, scratch) as batch:
                    results = batch.run_public_checks(attempts)
        # Before anything is posted, so that after a kill the grades are known as smac's.
        with transaction(book):
            self.plan.record_sent(book)
        # A grade for one member may change the others', so a group stays in one batch.
        by_group = defaultdict(list)
        for user in self.users:
            by_group[slots[user].group or (user,)].append(user)
        groups, problems = list(by_group.values()), dict[str, str]()
        for start in range(0, len(groups), BATCH):
            problems |= self._post(groups[start : start + BATCH], results)
        return [f"{slots[user].who}: {text}" for user, text in problems.items()]

    def _post(
        self, groups: Sequence[list[str]], results: Mapping[Attempt, Result]
    ) -> dict[str, str]:
        """Post to the groups of which the LMS still holds what the plan saw. Give each user's problem."""
        book, source, slots = self._book, self._source, self.plan.slots
        before = source.read_grades([user for group in groups for user in group])
        problems: dict[str, str] = {}
        for group in groups:
            if any(before[user] != self._held[user] for user in group):
                changed = "Someone changed this in the LMS meanwhile. Push again to see."
                problems |= dict.fromkeys(group, changed)
        users = [user for group in groups for user in group if user not in problems]
        scores = {user: float(slots[user].grade or 0) for user in users if slots[user].is_sent}
        files = {user: self._make_file(user, results) for user in users if user in self._file_names}
        with transaction(book):
            # Work that comes after its student's full feedback waits for a TA.
            for user in files.keys() - self._arrived.keys():
                values = (slots[user].student, self.plan.assignment.name, book.read_clock())
                book.run("INSERT OR IGNORE INTO feedback_sent VALUES (?, ?, ?)", *values)

        def send(user: str) -> None:
            try:
                source.post(user, before[user], scores.get(user), files.get(user))
            except RequestRefused as refusal:
                problems[user] = str(refusal)

        map_requests(send, users)
        # Moodle reports success even for a grade that it ignores.
        for user, now in source.read_grades(users).items():
            if user in scores and (now.score is None or abs(now.score - scores[user]) > 0.005):
                holds = "no grade" if now.score is None else f"{now.score:g}"
                problems.setdefault(user, f"{scores[user]:g} was sent, and the LMS holds {holds}.")
            if user in files and not (
                now.feedback_closed or files[user].name in now.feedback_names
            ):
                problems.setdefault(user, "The feedback was sent, and the LMS does not show it.")
        return problems

    def _make_file(self, user: str, results: Mapping[Attempt, Result]) -> FeedbackFile:
        sheet = self.plan.slots[user].sheet
        counted = sheet.submission.attempt if sheet else None
        if sheet and counted and user not in self._arrived:
            page, comment = feedback.render(sheet, read_cells(self._book, counted)), PAGE_COMMENT
        else:
            told = {"enrolment": self._source.students[user], "arrived": self._arrived[user]}
            result, comment = counted and results.get(counted), RECEIPT_COMMENT
            page = render_page(
                "receipt.html", plan=self.plan, **told, counted=counted, result=result
            )
        return FeedbackFile(self._file_names[user], page.encode(errors="replace"), comment)
