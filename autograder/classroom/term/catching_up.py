"""Settle again for what has happened between two runs of `smac grade`."""

from collections.abc import Iterable
from itertools import product

from autograder.classroom.results.store import Store
from autograder.classroom.term.decisions import read_decisions
from autograder.classroom.term.policy.file import FIRST_TEXT, policy_text
from autograder.classroom.term.settle import Term, settle


def settle_if_behind(store: Store) -> None:
    """Apply an edit of the policy file, or a decision or mark whose process was killed just after it."""
    edited = policy_text(store) != (store.note("policy") or FIRST_TEXT)
    if edited or str(read_decisions(store.folder).all) != (store.note("settled") or "()"):
        with store.writing():
            settle(store)
    else:
        settle_marked(store, product(store.students(), store.assignments()))


def settle_marked(store: Store, marked: Iterable[tuple[str, str]]) -> None:
    """Where the best attempt counts, a mark for a student and assignment can make it another."""
    term = Term(store)

    def has_moved(student: str, assignment: str) -> bool:
        if term.policy.rules(assignment).counts != "best":
            return False
        history = term.histories(student).get(assignment)
        counted = history.counted if history else None
        stored = store.submissions(student).get(assignment)
        return bool(counted and stored and counted.attempt.work != stored.work)

    if students := {student for student, assignment in marked if has_moved(student, assignment)}:
        with store.writing():
            settle(store, sorted(students))
