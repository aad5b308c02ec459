"""What a TA can decide about attempts and students. Each is called inside `grades.transaction`.

None of them grades anything, since every readable attempt has its result already, and none of them
touches a mark, since marks are on the work.
"""

import re
from dataclasses import replace
from datetime import datetime

from autograder.classroom.gradebook.cases import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import recount, recount_students
from autograder.classroom.gradebook.people import enrol_name, find_student, make_placed_key
from autograder.classroom.gradebook.records import Attempt, Decision
from autograder.classroom.gradebook.times import read_length, read_typed_time, show_time
from autograder.errors import UserError

ABOUT_PEOPLE = ("join", "match", "apart", "split", "together")


class NeedsConfirmation(UserError):
    """The TA is to read this, and then ask again with `confirmed`."""


def choose_attempt(book: Gradebook, student: str, attempt_id: str) -> None:
    """Count this attempt from now on, for the student's group too, whatever else is handed in."""
    own = (found for found in book.submissions(student) if found.attempt.id == attempt_id)
    if (submission := next(own, None)) is None:
        raise UserError("This is no longer one of this student's attempts. Look at them again.")
    attempt = submission.attempt
    if attempt.problem:
        raise UserError(f"{attempt.file} can't be graded, so it can't count.")
    _decide(book, Decision("choice", submission.group or student, attempt.assignment, attempt_id))


def decide_acceptance(book: Gradebook, attempt_id: str, *, accept: bool) -> None:
    """Accept or dismiss a stray, a draft, or work that came after feedback."""
    attempt, value = _find_attempt(book, attempt_id), "accept" if accept else "dismiss"
    _decide(book, Decision("acceptance", attempt.student, attempt_id, value))


def set_time(book: Gradebook, attempt_id: str, text: str) -> None:
    """Say when an attempt was handed in: a time, `on time`, or a length such as `2 days late`."""
    attempt, value = _find_attempt(book, attempt_id), " ".join(text.lower().split())
    try:
        if length := re.fullmatch(r"((?:\d[\d.,]* ?[dhmw][a-z]*,? ?)+?) ?(late)?", value):
            value = f"{length[1].strip()} late" if read_length(length[1]) else "on time"
        elif value != "on time":
            term = Term(book)
            case = term.find_case(term.find_owner(attempt), attempt.assignment)
            value = read_typed_time(text, case.rules.clock).isoformat()
            if not case.due:
                raise ValueError(f"{attempt.assignment} has no due time to compare that with.")
    except ValueError as error:
        raise UserError(f"{error} You can also write `on time` or `2 days late`.") from None
    _decide(book, Decision("time", attempt.student, attempt_id, value))


def join_students(book: Gradebook, student: str, into: str, *, confirmed: bool = False) -> str:
    """Make two students one, and give the key that stays: `into`, unless only the other is an LMS's."""
    goes, stays = (find_student(book, _check_known(book, key)) for key in (student, into))
    if goes == stays:
        raise UserError("These are one student already.")
    from_lms = [any(person.lms for person in book.known_as(key)) for key in (goes, stays)]
    if all(from_lms) and not confirmed:
        raise NeedsConfirmation(
            f"The LMS knows both `{goes}` and `{stays}`, each by an id of their own, so they may "
            "well be two people. Joined, they get one grade for each assignment."
        )
    if from_lms == [True, False]:
        goes, stays = stays, goes
    _decide(book, Decision("join", goes, value=stays))
    return stays


def keep_apart(book: Gradebook, student: str, other: str) -> None:
    """Say that two students with alike names are two people."""
    first, second = sorted((_check_known(book, student), _check_known(book, other)))
    _decide(book, Decision("apart", first, second))


def split_off(book: Gradebook, attempt_id: str) -> None:
    """Make all that this name has in the attempt's folder or zip the work of a new student."""
    attempt, term = _find_attempt(book, attempt_id), Term(book)
    if attempt.lms:
        raise UserError("The LMS says whose this attempt is. To undo a join, take it back.")
    own = term.list_own_attempts(term.find_owner(attempt))
    if all((other.student, other.place) == (attempt.student, attempt.place) for other in own):
        raise UserError("All of this student's work came from one place.")
    key = make_placed_key(book, attempt.student, attempt.place)
    enrol_name(book, key, attempt.student)
    _decide(book, Decision("split", attempt.student, attempt.place, key))


def keep_together(book: Gradebook, attempt_id: str) -> None:
    """Say that an attempt is from the same person as the others of that name."""
    attempt = _find_attempt(book, attempt_id)
    _decide(book, Decision("together", attempt.student, attempt.place))


def take_back(book: Gradebook, decision: Decision) -> None:
    query = "DELETE FROM decisions WHERE kind = ? AND student = ? AND subject = ?"
    book.run(query, (decision.kind, decision.student, decision.subject))
    if decision.kind == "match":
        # Or else the alias would make it again.
        keep_apart(book, decision.student, decision.value)
    else:
        _follow(book, decision)


def decisions_about(book: Gradebook, student: str) -> list[Decision]:
    """Give the decisions that bear on this student, oldest first, each ready for `take_back`."""
    query = """WITH names AS (SELECT key FROM people WHERE student = :student),
        own AS (SELECT * FROM submissions WHERE student = :student)
        SELECT * FROM decisions WHERE CASE
            WHEN kind IN ('acceptance', 'time') THEN subject IN (SELECT attempt FROM own)
            WHEN kind = 'choice' THEN student IN names
                OR (student, subject) IN (SELECT team, assignment FROM own)
            ELSE student IN names OR value IN names OR (kind = 'apart' AND subject IN names) END
        ORDER BY made"""
    return [Decision(*row) for row in book.run(query, {"student": student})]


def describe_decision(book: Gradebook, decision: Decision) -> str:
    student, subject, value = decision.student, decision.subject, decision.value
    if decision.kind in ("acceptance", "time"):
        attempt = f"An attempt at `{_find_attempt(book, subject).assignment}`"
        if decision.kind == "acceptance":
            return f"{attempt} was {'accepted' if value == 'accept' else 'not accepted'}."
        if value.endswith(("late", "on time")):
            return f"{attempt} was {value}."
        return f"{attempt} was handed in at {show_time(datetime.fromisoformat(value))}."
    return {
        "choice": f"An attempt at `{subject}` was chosen.",
        "join": f"The work of `{student}` is that of `{value}`.",
        "match": f"A list of the class shows that `{student}` is `{value}`.",
        "apart": f"`{student}` and `{subject}` are two people.",
        "split": f"The work of `{student}` in `{subject}` is that of another student, `{value}`.",
        "together": f"The work of `{student}` in `{subject}` is their own.",
    }[decision.kind]


def _decide(book: Gradebook, decision: Decision) -> None:
    book.save_decision(replace(decision, made=book.read_clock()))
    _follow(book, decision)


def _follow(book: Gradebook, decision: Decision) -> None:
    """Count again for those whom a decision, or its taking back, bears on."""
    if decision.kind in ABOUT_PEOPLE:
        recount(book, [decision.student, decision.value])
    elif attempt := book.attempt(decision.value if decision.kind == "choice" else decision.subject):
        query = "SELECT DISTINCT student FROM submissions WHERE work = ?"
        recount_students(book, book.fetch_column(query, attempt.work))


def _check_known(book: Gradebook, key: str) -> str:
    if book.person(key) is None:
        raise UserError(f"There is no student `{key}`.")
    return key


def _find_attempt(book: Gradebook, attempt_id: str) -> Attempt:
    if attempt := book.attempt(attempt_id):
        return attempt
    raise UserError("There is no such attempt.")
