"""What a TA must be told of an Otter or nbgrader assignment itself, since no one score shows it."""

import json
import logging
from collections.abc import Iterator, Sequence
from statistics import median_high

from autograder.classroom.adopting import adopted_in, sample
from autograder.classroom.plan import Waiting
from autograder.classroom.results.attention import CAUTIONS, cautions
from autograder.classroom.results.store import Store
from autograder.course.assignments import Assignment, Course
from autograder.grading.adopted import try_solution
from autograder.sandbox.host.launcher import Sandbox
from autograder.workers import WorkerFailure, in_workers

log = logging.getLogger(__name__)
# `otter assign` puts this above each question that is to be marked from a PDF.
FOR_HAND_MARKING = "<!-- BEGIN QUESTION -->"


def note_cautions(
    graded: Sequence[Waiting], course: Course, store: Store, sandbox: Sandbox
) -> None:
    """They stand until a run grades that assignment again."""
    noted = cautions(store)
    for each in adopted_in(course):
        if not (own := [it for it in graded if it.assignment == each.name]):
            continue
        if each.tool == "nbgrader":
            noted[each.name] = [*_broken_tests(each, store, sandbox)]
        else:
            noted[each.name] = [*_manual_questions(own, store)]
        store.save_note(CAUTIONS, json.dumps(noted))
        store.commit()


def _manual_questions(graded: Sequence[Waiting], store: Store) -> Iterator[str]:
    counts = [
        sum(cell.source.count(FOR_HAND_MARKING) for cell in cells if not cell.is_code)
        for cells, _ in sample(graded, store)
    ]
    if count := median_high(counts or [0]):
        yield (
            f"Manual questions are in no total here, and the notebook has {count}. Otter's zip has "
            "neither their names nor their points. Mark them as you did before, or build the "
            "master with `smac build` to mark them in `smac review`."
        )


def _broken_tests(assignment: Assignment, store: Store, sandbox: Sandbox) -> Iterator[str]:
    """The source's own solution is tried only if there is a test that earned no one a point."""
    unearned = {it.name for it in assignment.master.questions if it.points and not it.written}
    for _, stored in store.results(assignment=assignment.name):
        unearned -= {it.name for it in (stored.questions if stored else ()) if it.score}
        if not unearned:
            return
    log.info("No one passes %s, so the source's solution is tried", ", ".join(sorted(unearned)))
    ((_, result),) = in_workers(lambda _: try_solution(assignment, sandbox), 1, 1)
    for each in () if result is None or isinstance(result, WorkerFailure) else result.questions:
        if each.name in unearned and not each.score and each.outcome != "not_attempted":
            cause = each.doubt.message if each.doubt else each.message
            yield (
                f"No one passes `{each.name}`, and nor does the source's own solution. Mend the "
                f"source or install the versions that it was written for. {cause}"
            )
