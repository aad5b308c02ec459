"""Made-up results folders, written straight to the gradebook, and the files that an LMS gives."""

import csv
import io
import time
from dataclasses import replace

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.grades import (
    apply_policy,
    record_result,
    recount,
    transaction,
)
from autograder.classroom.gradebook.marks import Marking, record_assignment
from autograder.classroom.gradebook.people import save_person
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Person, Submission
from autograder.classroom.gradebook.results import pack_result
from autograder.classroom.gradebook.sheets import Sheet, add_up_ticks, make_score, read_sheet
from autograder.classroom.lms.facts import LATE_BY_AN_UNKNOWN_AMOUNT
from autograder.classroom.publish import publish
from autograder.course.question import Question, RubricItem
from autograder.grading.result import QuestionResult, Result

WHY = Question(
    "why",
    2,
    True,
    "",
    (RubricItem(1.5, "Names the rule."), RubricItem(0.5, "Gives an example.")),
    prompt="Say **why**. <script>window.ran = 1</script>",
    model_answer="Each is the `sum` of two.",
)
SUMS = AssignmentInfo("sums", "Gauss's Sums, Part 1", (Question("total", 4, False, ""), WHY), "1")


def canvas(name, number):
    return Person(f"{name}_{number}", name, "canvas", str(number))


def moodle(name, number):
    return Person(f"{name}_{number}", name, "moodle", str(number))


def plain(name):
    return Person(name, name)


def coded(score, name="total", possible=4, message="Wrong.", hint="", answer="total = 1"):
    outcome = {None: "not_graded", possible: "passed", 0: "failed"}.get(score, "partial")
    text = f"{message} {hint}".strip()
    return QuestionResult(name, possible, score, outcome, text, hint, answer=answer)


def written(text):
    if text == "":
        return QuestionResult("why", 2, 0, "not_attempted", "Not attempted.", written=True)
    return QuestionResult("why", 2, None, "needs_review", "", written=True, answer=text or "")


def made_up_attempt(student, name, place="", **facts):
    file = f"{student.key}-{name}.ipynb"
    usual = {"file": file, "path": f"in/{file}", "digest": f"{student.key} {place}"}
    return Attempt(
        id=f"{student.key}-{name}-{place}",
        student=student.key,
        assignment=name,
        place=place or name,
        lms=student.lms,
        first_seen_at=time.time(),
        **usual | facts,
    )


def hand_in(folder, work, assignment=SUMS, late=(), place="", facts=None, position=0, **extras):
    """Store each student's question results, as `smac grade` would before it writes the tables.

    Results for a student and a `place` that were stored before are those of a regrade. Another
    place makes another, later attempt. `facts` are the attempt's, and `extras` the result's.
    """
    folder.mkdir(exist_ok=True)
    name = assignment.name
    with open_gradebook(folder, create=True) as book, transaction(book):
        record_assignment(book, assignment, position)
        for student, questions in work.items():
            save_person(book, student)
            lateness = {"lateness": LATE_BY_AN_UNKNOWN_AMOUNT} if student in late else {}
            attempt = made_up_attempt(student, name, place, **lateness | (facts or {}))
            book.save_attempt(next(book.attempts(id=attempt.id), attempt))
            result = Result(name, tuple(questions), "", **extras)
            record_result(book, attempt.work, pack_result(result, attempt, assignment.fingerprint))
        recount(book)


def hand_in_unreadable(folder, student, assignment="sums"):
    with open_gradebook(folder) as book, transaction(book):
        save_person(book, student)
        file = f"{student.name}.pdf"
        book.save_attempt(made_up_attempt(student, assignment, "pdf", file=file, problem="A PDF."))
        recount(book)


def hand_in_unregraded(folder, student, place):
    """Store a new attempt that a run has yet to grade."""
    with open_gradebook(folder) as book, transaction(book):
        book.save_attempt(made_up_attempt(student, "sums", place))
        recount(book)


def set_policy(folder, text):
    with open_gradebook(folder) as book, transaction(book):
        apply_policy(book, text)


def write_tables(folder):
    with open_gradebook(folder, create=True) as book:
        publish(book)


def sheet_of(folder, student, assignment=None):
    with open_gradebook(folder) as book:
        name = (
            assignment or next(book.submissions("counts", student=student.key)).attempt.assignment
        )
        return read_sheet(book, student.key, name)


def mark(folder, student, points=None, comment="", question=1, met=None, marker=""):
    """`met` has the positions of the ticked items, which then give the points."""
    sheet = sheet_of(folder, student)
    score = sheet.scores[question]
    info, ticks = sheet.assignment, ()
    with open_gradebook(folder) as book, transaction(book):
        marking = Marking(book, info.name, info.find_question(score.automatic.name))
        if met is not None:
            ticks = marking.make_ticks([marking.list_items()[position]["id"] for position in met])
            points = add_up_ticks(ticks, score.automatic.possible)
        marking.give_mark(student.key, score, points, comment, ticks, marker)


def unstored_sheet(student, info, results, marks=None, **submitted):
    """A sheet that is in no gradebook. `marks` are by question."""
    attempt = made_up_attempt(student, info.name)
    submission = Submission(student=student.key, attempt=attempt, **{"reason": "only"} | submitted)
    scores = tuple(make_score(result, (marks or {}).get(result.name)) for result in results)
    return Sheet(student, info, submission, Result(info.name, tuple(results), ""), scores, "1")


def renamed(name, title):
    return replace(SUMS, name=name, title=title)


def canvas_gradebook(people, title):
    """`people` are (name, id); the column is out of 20."""
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{title} (77)", "Final Score"],
        ["", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "20.00", "(read only)"],
        *([name, number, f"s{number}", f"u{number}", "A", "", "0.00"] for name, number in people),
    ]
    return _csv(rows)


def moodle_worksheet(people):
    """`people` are (name, participant id); the grade is out of 20."""
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
    rest = ["Submitted for grading", "", "20.00", "Yes", "-", ""]
    rows = [[f"Participant {n}", name, f"u{n}@example.org", *rest] for name, n in people]
    return "\ufeff" + _csv([header, *rows])


def _csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
