"""Settle again for what has happened since a run planned its work: results, marks and edits."""

from collections.abc import Collection, Iterable
from functools import partial
from itertools import product

from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.formats import FILE_NAME as MARKS
from autograder.classroom.results.marks.scheme import follow_masters
from autograder.classroom.results.records import Change
from autograder.classroom.results.store import Store
from autograder.classroom.term.changes import report_changes
from autograder.classroom.term.decisions import read_decisions
from autograder.classroom.term.policy.file import FIRST_TEXT, policy_text
from autograder.classroom.term.settle import Term, settle


def settle_graded(store: Store, graded: Collection[str]) -> list[Change]:
    """New results can say which attempt is the best. Gives the grades that the run has changed."""
    if (store.folder / MARKS).exists():
        with open_marks(store.folder, write=True) as book:
            follow_masters(book, store.assignments().values())
    with store.writing():
        term = Term(store)
        shared = term.decisions.all or any(it.groups for it in term.policy.assignments.values())
        settle(store, store.students(unlisted=True) if shared and graded else sorted(graded))
        return report_changes(store, partial(_why_it_counts, term))


def _why_it_counts(term: Term, student: str, assignment: str) -> str:
    history = term.histories(student).get(assignment)
    if history and (counted := history.counted):
        return f"{counted.attempt.file}, from {counted.attempt.place}, counts now. {counted.why}"
    if history:
        return f"No attempt counts now. {history.standings[-1].why}"
    if (joined := term.decisions.joined(student)) != student:
        return f"Course staff joined this name to {joined}, whose work it is now."
    return "The work is now that of another student, or of a group's members."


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
    best = {name for name in store.assignments() if term.policy.rules(name).counts == "best"}

    def has_moved(student: str, assignment: str) -> bool:
        history = term.histories(student).get(assignment)
        counted = history.counted if history else None
        stored = store.submissions(student).get(assignment)
        return bool(counted and stored and counted.attempt.work != stored.work)

    if students := {
        student for student, name in marked if name in best and has_moved(student, name)
    }:
        with store.writing():
            settle(store, sorted(students))
