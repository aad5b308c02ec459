"""What a TA can decide about attempts and students. Each is called inside `grades.transaction`.

None of them grades anything, since every readable attempt has its result already, and none of them
touches a mark, since marks are on the work.
"""

from datetime import timedelta

from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import recount, recount_students
from autograder.classroom.gradebook.people import enrol_name, make_placed_key
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import Decision, Submission
from autograder.classroom.gradebook.times import read_when, show_time
from autograder.errors import UserError

ABOUT_PEOPLE = ("join", "match", "apart", "split", "together")


class NeedsConfirmation(UserError):
    """The TA is to read this, and then ask again with `confirmed`."""


def decide_on_attempt(book: Gradebook, submission: Submission, kind: str, time: str = "") -> None:
    """Choose, accept or dismiss an attempt, set its time, or say whether its place is its student's."""
    attempt = submission.attempt
    if kind == "choose" and not attempt.problem:
        whose = submission.group or submission.student
        _decide(book, Decision("choice", whose, attempt.assignment, attempt.id))
    elif kind in ("accept", "dismiss"):
        _decide(book, Decision("acceptance", attempt.student, attempt.id, kind))
    elif kind == "time":
        said = _check_time(book, submission, time)
        _decide(book, Decision("time", attempt.student, attempt.id, said))
    elif kind == "together":
        _decide(book, Decision("together", attempt.student, attempt.place))
    elif kind == "split" and not attempt.lms:
        key = make_placed_key(book, attempt.student, attempt.place)
        enrol_name(book, key, attempt.student)
        _decide(book, Decision("split", attempt.student, attempt.place, key))
    else:
        raise UserError("That can't be decided about this attempt.")


def _check_time(book: Gradebook, submission: Submission, text: str) -> str:
    """Give what a TA typed as an attempt's time, in words that mean the same on any machine."""
    name = submission.attempt.assignment
    try:
        when = read_when(text, read_policy(book).rules(name).clock)
        if not (isinstance(when, timedelta) or submission.due):
            raise ValueError(f"{name} has no due time to compare that with.")
    except ValueError as error:
        raise UserError(f"{error} You can also write `on time` or `2 days late`.") from None
    return text.strip() if isinstance(when, timedelta) else show_time(when)


def join_students(book: Gradebook, goes: str, stays: str, *, confirmed: bool = False) -> None:
    """Make two students one. The second key stays, unless only the first is an LMS's."""
    from_lms = [any(person.lms for person in book.known_as(key)) for key in (goes, stays)]
    if all(from_lms) and not confirmed:
        raise NeedsConfirmation(
            f"The LMS knows both `{goes}` and `{stays}`, each by an id of their own, so they may "
            "well be two people. Joined, they get one grade for each assignment."
        )
    if from_lms == [True, False]:
        goes, stays = stays, goes
    _decide(book, Decision("join", goes, value=stays))


def keep_apart(book: Gradebook, student: str, other: str) -> None:
    """Say that two students with alike names are two people."""
    _decide(book, Decision("apart", min(student, other), max(student, other)))


def take_back(book: Gradebook, decision: Decision) -> None:
    book.delete("decisions", kind=decision.kind, student=decision.student, subject=decision.subject)
    if decision.kind == "match":
        # Or else the alias would make it again.
        keep_apart(book, decision.student, decision.value)
    else:
        _follow(book, decision)


def list_decisions(book: Gradebook, student: str) -> list[Decision]:
    """Give the decisions that bear on this student, oldest first, each ready for `take_back`."""
    query = """WITH names AS (SELECT key FROM people WHERE student = ?1),
        own AS (SELECT * FROM submissions WHERE student = ?1)
        SELECT * FROM decisions WHERE CASE
            WHEN kind IN ('acceptance', 'time') THEN subject IN (SELECT attempt FROM own)
            WHEN kind = 'choice' THEN student IN names
                OR (student, subject) IN (SELECT team, assignment FROM own)
            ELSE student IN names OR value IN names OR (kind = 'apart' AND subject IN names) END
        ORDER BY made"""
    return [Decision(*row) for row in book.run(query, student)]


def describe_decision(book: Gradebook, decision: Decision) -> str:
    student, subject, value = decision.student, decision.subject, decision.value
    if decision.kind in ("acceptance", "time"):
        said = {"accept": "accepted", "dismiss": "not accepted"}.get(value, f"handed in: {value}")
        return f"An attempt at `{book.attempt(subject).assignment}` was {said}."
    return {
        "choice": f"An attempt at `{subject}` was chosen.",
        "join": f"The work of `{student}` is that of `{value}`.",
        "match": f"A list of the class shows that `{student}` is `{value}`.",
        "apart": f"`{student}` and `{subject}` are two people.",
        "split": f"The work of `{student}` in `{subject}` is that of another student, `{value}`.",
        "together": f"The work of `{student}` in `{subject}` is their own.",
    }[decision.kind]


def _decide(book: Gradebook, decision: Decision) -> None:
    book.save("decisions", **vars(decision) | {"made": book.read_clock()})
    _follow(book, decision)


def _follow(book: Gradebook, decision: Decision) -> None:
    """Count again for those whom a decision, or its taking back, bears on."""
    if decision.kind in ABOUT_PEOPLE:
        recount(book, [decision.student, decision.value])
    else:
        work = book.attempt(decision.value if decision.kind == "choice" else decision.subject).work
        students = {row["student"] for row in book.find("submissions", work=work)}
        recount_students(Term(book), students)
