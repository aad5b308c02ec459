"""One student's attempts at every assignment, and what a TA decides about them."""

from collections.abc import Iterator
from typing import Literal

from flask import Blueprint, Response, abort, g, jsonify, render_template, request

from autograder.classroom.results.records import Attempt, Person, Submission
from autograder.classroom.results.sheets import make_sheet
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.review.board.rows import digest
from autograder.classroom.review.saving import Request, adopt_marks
from autograder.classroom.review.views.common import NOT_HERE, board, student_named
from autograder.classroom.term import deciding
from autograder.classroom.term.decisions import Decision
from autograder.classroom.term.namesakes import MaybeOne, MaybeTwo
from autograder.classroom.term.policy.times import shown
from autograder.classroom.term.standing import WHY
from autograder.errors import UserError
from autograder.grading.result import Result

views = Blueprint("attempts", __name__, url_prefix="/attempts/<student>")
ABOUT_PEOPLE = ("join", "apart", "split", "together")


class Ruling(Request):
    kind: Literal["choose", "accept", "dismiss", "join", "apart", "split", "together", "take_back"]
    # An attempt's or a decision's digest, or another student's key.
    subject: str


@views.get("")
def attempts(student: str) -> str:
    person = student_named(student)
    with open_store(g.folder) as store:
        histories = deciding.attempts_of(store, person.key)
        decisions = [
            (digest(each), _in_words(store, each))
            for each in deciding.decisions_about(store, person.key)
            if not (g.names.hidden and each.kind in ABOUT_PEOPLE)
        ]
        counted = store.submissions(person.key)
    namesakes = board().namesakes.get(person.key, [])
    places = {each.attempt.place for history in histories.values() for each in history.standings}
    return render_template(
        "attempts.html",
        person=person,
        histories=histories,
        counted=counted,
        assignments=board().assignments,
        decisions=decisions,
        others=[
            each.other if each.student == person.key else each.student
            for each in namesakes
            if isinstance(each, MaybeOne)
        ],
        maybe_two=[each for each in namesakes if isinstance(each, MaybeTwo)],
        can_split=len(places) > 1 and not g.names.hidden,
        reasons=WHY,
        digest=digest,
        shown=shown,
    )


@views.get("/<attempt>")
def notebook(student: str, attempt: str) -> str:
    person = student_named(student)
    with open_store(g.folder) as store:
        found = _attempt(store, person, attempt)
        cells = store.cells(found)
    info = board().assignments.get(found.assignment) or abort(404, NOT_HERE)
    submission = Submission(person.key, info.name, found.file, found.path, found.digest, "")
    sheet = make_sheet(person, info, submission, Result(info.name, (), ""), {})
    cells = g.names.cells(sheet, cells)
    return render_template("attempt.html", person=person, attempt=found, info=info, cells=cells)


@views.post("")
def decide(student: str) -> Response:
    person, asked = student_named(student), Ruling.model_validate(request.get_json())
    if g.names.hidden and asked.kind in ABOUT_PEOPLE:
        raise UserError("Show names first: this is about who the student is.")
    with open_store(g.folder) as store:
        affected = _decide(store, person, asked)
        adopt_marks(store, affected)
        is_left = bool(deciding.attempts_of(store, person.key))
    board().follow_decision(affected)
    # A split that is taken back leaves no one of this name.
    return jsonify(address=f"/attempts/{student}" if is_left else "/")


def _decide(store: Store, person: Person, asked: Ruling) -> set[str]:
    if asked.kind == "join":
        return deciding.join_students(store, _key_of(store, asked.subject, person), person.key)
    if asked.kind == "apart":
        return deciding.keep_apart(store, person.key, asked.subject)
    if asked.kind == "take_back":
        for decision in deciding.decisions_about(store, person.key):
            if digest(decision) == asked.subject:
                return deciding.take_back(store, decision)
        raise UserError("Someone has taken that back already.")
    attempt = _attempt(store, person, asked.subject).id
    if asked.kind == "choose":
        return deciding.choose_attempt(store, person.key, attempt)
    if asked.kind == "split":
        return deciding.split_off(store, attempt)
    if asked.kind == "together":
        return deciding.keep_together(store, attempt)
    return deciding.decide_stray(store, attempt, accept=asked.kind == "accept")


def _key_of(store: Store, typed: str, besides: Person) -> str:
    """A student's key as it is typed, or else the one other student of that name."""
    typed = typed.strip()
    named = [each.key for each in store.named(typed) if each.key != besides.key]
    if store.student(typed) and not (typed == besides.key and named):
        return typed
    if len(named) > 1:
        raise UserError(f"Several students have that name. Type one of: {', '.join(named)}.")
    return named[0] if named else typed


def _own(store: Store, person: Person) -> Iterator[Attempt]:
    for history in deciding.attempts_of(store, person.key).values():
        yield from (each.attempt for each in history.standings)


def _attempt(store: Store, person: Person, code: str) -> Attempt:
    found = (each for each in _own(store, person) if digest(each.id) == code)
    return next(found, None) or abort(404, "This is no longer one of this student's attempts.")


def _in_words(store: Store, decision: Decision) -> str:
    student, subject, value = decision.student, decision.subject, decision.value
    if decision.kind == "stray":
        attempt = store.archive.attempt(subject)
        verdict = "accepted" if value == "accept" else "not accepted"
        return f"A stray for `{attempt.assignment if attempt else '?'}` was {verdict}."
    return {
        "choice": f"An attempt at `{subject}` was chosen.",
        "join": f"The work of `{student}` is that of `{value}`.",
        "apart": f"`{student}` and `{subject}` are two people.",
        "split": f"The work of `{student}` in `{subject}` is that of another student, `{value}`.",
        "together": f"The work of `{student}` in `{subject}` is their own.",
    }[decision.kind]
