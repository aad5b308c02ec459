"""Made-up results folders, written straight to the store, and the files that an LMS gives a TA."""

import csv
import io
import time
from dataclasses import replace

from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import open_store, pack
from autograder.classroom.term.settle import settle
from tests.classroom.results.marking import save_mark

from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Person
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


def hand_in(folder, work, assignment=SUMS, late=(), place=None, download_for=(), **extras):
    """Store each student's question results, as `smac grade` would.

    Results for a student and a `place` that were stored before are those of a regrade. Another
    place makes another, later attempt.
    """
    folder.mkdir(exist_ok=True)
    name = assignment.name
    with open_store(folder, create=True) as store:
        store.save_assignment(assignment)
        for student, questions in work.items():
            key = store.enrol(student).key
            file = f"{key}-{name}.ipynb"
            attempt = Attempt(
                *(f"{key}-{name}-{place}", key, name, file, f"in/{file}", place or name),
                digest=place or "",
                lms=student.lms,
                late=student in late,
                seen=time.time(),
                download_for=download_for,
            )
            store.archive.save_attempt(attempt)
            result = Result(name, tuple(questions), "", **extras)
            store.archive.save_result(attempt.work, "1", pack(result), unconfined=False)
        settle(store)
        store.commit()


def hand_in_unreadable(folder, student, assignment="sums"):
    with open_store(folder) as store:
        key = store.enrol(student).key
        file = f"{student.name}.pdf"
        names = (f"{key}-pdf", key, assignment, file, file, assignment, "")
        store.archive.save_attempt(
            Attempt(*names, problem="A PDF.", lms=student.lms, seen=time.time())
        )
        settle(store)
        store.commit()


def sheet_of(folder, student):
    with open_store(folder) as store:
        (sheet,) = sheets(store, student=student.key)
    return sheet


def mark(folder, student, points, comment="", question=1):
    sheet = sheet_of(folder, student)
    score = sheet.scores[question]
    where = (folder, student.key, sheet.assignment.name, score.automatic)
    seen = {"attempt": sheet.submission.attempt, "revision": score.revision}
    save_mark(*where, score=points, comment=comment, **seen)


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
