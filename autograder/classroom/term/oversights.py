"""Rules in the policy that miss someone, which must not go unsaid."""

from collections.abc import Iterator

from autograder.classroom.results.store import Store
from autograder.classroom.term.policy.rules import AssignmentPolicy
from autograder.classroom.term.settle import Term

MOST_NAMES = 5


def oversights(store: Store) -> Iterator[tuple[str, str]]:
    """Each with its assignment."""
    term = Term(store)
    for assignment in store.assignments():
        rules = term.policy.rules(assignment)
        if rules.extensions or rules.groups or rules.penalty or rules.due:
            yield from ((assignment, text) for text in _missed(store, assignment, rules))


def _missed(store: Store, assignment: str, rules: AssignmentPolicy) -> Iterator[str]:
    students = store.students(unlisted=True)
    known = {*students, *(each.lms_id for each in students.values()), *rules.groups}
    for name in sorted(rules.extensions.keys() - known):
        yield f"`{name}` has an extension, but no student has that key or id."
    handed = list(store.submitted(assignment))
    if rules.groups and (alone := [each.student for each in handed if not each.group]):
        more = f" and {len(alone) - MOST_NAMES} more" if len(alone) > MOST_NAMES else ""
        yield f"In no group, so graded alone: {', '.join(alone[:MOST_NAMES])}{more}."

    from_lms = [(students[it.handed_in_by or it.student].lms, it) for it in handed if it.order]
    if (rules.due or rules.penalty) and any(lms == "moodle" for lms, _ in from_lms):
        yield "Moodle's download has no times of handing in, so none of its work is taken as late."
    spared = any(lms == "canvas" and each.late for lms, each in from_lms)
    if rules.penalty and spared and not rules.penalise_canvas:
        yield (
            "Late work from Canvas lost no points, since Canvas's own late policy would deduct "
            "again. If you have none there, set `penalise_canvas: yes`."
        )
