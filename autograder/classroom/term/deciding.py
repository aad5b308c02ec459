"""What a TA can ask and decide about attempts and students.

Each decision is stored, takes effect at once, and gives the students whose sheets may have changed,
for `publish`. None of them grades anything, since every attempt has its result already.
"""

import time
from collections.abc import Callable
from dataclasses import replace

from autograder.classroom.intake.students import placed_names
from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.records import Attempt, bare
from autograder.classroom.results.store import Store
from autograder.classroom.term.decisions import Decision, drop_decision, save_decision
from autograder.classroom.term.handing_over import hand_over_marks
from autograder.classroom.term.settle import History, Term, settle
from autograder.errors import UserError


def attempts_of(store: Store, student: str) -> dict[str, History]:
    """By assignment, each with why it does or does not count."""
    return Term(store).histories(student)


def decisions_about(store: Store, student: str) -> list[Decision]:
    """Those that bear on this student, oldest first, each ready for `take_back`."""
    term = Term(store)
    return [each for each in term.decisions.all if student in _affected(term, each)]


def choose_attempt(store: Store, student: str, attempt_id: str) -> set[str]:
    """It counts from now on, for the student's group too, whatever else is handed in."""

    def decide(term: Term) -> Decision:
        for assignment, history in term.histories(student).items():
            for each in history.standings:
                if each.attempt.id == attempt_id and each.attempt.problem:
                    raise UserError(f"{each.attempt.file} can't be graded, so it can't count.")
                if each.attempt.id == attempt_id:
                    return Decision("choice", history.group or student, assignment, attempt_id)
        raise UserError("This is no longer one of this student's attempts. Look at them again.")

    return _apply(store, decide)


def decide_stray(store: Store, attempt_id: str, *, accept: bool) -> set[str]:
    """An accepted stray is an attempt like any other. A dismissed one is no longer listed."""
    attempt = _attempt(store, attempt_id)
    if not attempt.stray:
        raise UserError(f"{attempt.file} is not a stray.")
    verdict = "accept" if accept else "dismiss"
    return _apply(store, lambda _: Decision("stray", attempt.student, attempt_id, verdict))


def join_students(store: Store, student: str, into: str) -> set[str]:
    """From now on, all that comes under the name `student` is the work of `into`."""

    def decide(term: Term) -> Decision:
        goes, stays = (term.decisions.joined(_known(store, key)) for key in (student, into))
        if goes == stays:
            raise UserError("These are one student already.")
        return Decision("join", goes, value=stays)

    return _apply(store, decide)


def keep_apart(store: Store, student: str, other: str) -> set[str]:
    """Two students with alike names are two people."""
    first, second = sorted(_known(store, key) for key in (student, other))
    return _apply(store, lambda _: Decision("apart", first, second))


def split_off(store: Store, attempt_id: str) -> set[str]:
    """What this name has in the attempt's folder or zip is the work of another, new student."""
    attempt = _by_hand(store, attempt_id)

    def decide(term: Term) -> Decision:
        others = [it for it in term.own(term.decisions.owner(attempt)) if it.place != attempt.place]
        if not others:
            raise UserError("All of this student's work came from one place.")
        # A name that an earlier split left behind is used again, so that its marks come back.
        names = placed_names(attempt.student, attempt.place)
        key = next(name for name in names if not term.own(name))
        return Decision("split", attempt.student, attempt.place, key)

    return _apply(store, decide)


def keep_together(store: Store, attempt_id: str) -> set[str]:
    """The attempt is from the same person as the others of that name."""
    attempt = _by_hand(store, attempt_id)
    return _apply(store, lambda _: Decision("together", attempt.student, attempt.place))


def take_back(store: Store, decision: Decision) -> set[str]:
    return _apply(store, lambda _: decision, undo=True)


def _apply(store: Store, decide: Callable[[Term], Decision], *, undo: bool = False) -> set[str]:
    read_marks(store.folder, "")  # marks in an older format are bound to the results as they are
    with store.writing():
        before = Term(store)
        decision = decide(before)
        if undo:
            drop_decision(store.folder, decision)
        else:
            save_decision(store.folder, replace(decision, made=time.time()))
        after = Term(store)
        students = _affected(before, decision) | _affected(after, decision)
        settle(store, sorted(students))
        hand_over_marks(before, after, sorted(students))
        if store.note("settled") == str(before.decisions.all):
            store.save_note("settled", str(after.decisions.all))
    return students


def _affected(term: Term, decision: Decision) -> set[str]:
    keys = {decision.student}
    if decision.kind in ("join", "split", "apart"):
        keys.add(decision.value or decision.subject)
    if decision.kind == "stray" and (attempt := term.store.archive.attempt(decision.subject)):
        keys.add(term.decisions.owner(attempt))
    keys |= set(map(term.decisions.joined, keys))
    names = {name for key in keys for name in term.decisions.sources(key)}
    people = filter(None, map(term.store.student, names))
    bare_names = {*map(bare, names), *(bare(each.name) for each in people)}
    for assignment, rules in term.policy.assignments.items():
        for group, members in rules.groups.items():
            if names.intersection(members) or bare(group) in bare_names:
                keys |= term.group_keys(assignment, group)
    return keys


def _known(store: Store, key: str) -> str:
    if store.student(key) is None:
        raise UserError(f"There is no student `{key}`.")
    return key


def _attempt(store: Store, attempt_id: str) -> Attempt:
    if attempt := store.archive.attempt(attempt_id):
        return attempt
    raise UserError("There is no such attempt.")


def _by_hand(store: Store, attempt_id: str) -> Attempt:
    if (attempt := _attempt(store, attempt_id)).lms:
        raise UserError("The LMS says whose this attempt is. To undo a join, take it back.")
    return attempt
