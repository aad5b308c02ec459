"""Grade one notebook: the plain run, then rescues that can only add points, then doubts."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from autograder.course.assignments import Assignment
from autograder.grading.adopted import grade_adopted
from autograder.grading.doubts import find_doubt, make_doubt, put_in_doubt
from autograder.grading.execution import prepare_run
from autograder.grading.follow_through import FollowThrough, follow_through
from autograder.grading.judging import JudgedAnswer, Rules, judge_run
from autograder.grading.rescues import judge_with_rescues
from autograder.grading.result import QuestionResult, Result
from autograder.grading.scoring import (
    apply_follow_through,
    build_result,
    find_hand_marked,
    score_code,
)
from autograder.grading.solution import list_checks
from autograder.kit.checks import Check
from autograder.notebooks.answers import read_script
from autograder.notebooks.cells import Cells, with_linked_pictures
from autograder.notebooks.recognise import find_weak_tie
from autograder.sandbox.host.launcher import Sandbox


def grade(
    notebook: Cells,
    assignment: Assignment,
    sandbox: Sandbox,
    *,
    beside: Mapping[str, bytes] | None = None,
    only: Collection[str] | None = None,
    public_only: bool = False,
    pictures: bool = True,
    repairs: bool = True,
    credits: bool = True,
    alone: bool = False,
) -> Result:
    """Grade every question, or `only` some. `beside` has the files handed in with the notebook.

    With `public_only`, no hidden check runs and no solution runs beside the notebook, so nothing
    in the result can come from one; its checks' statuses count, not its scores. Without
    `pictures`, the result holds none.
    Follow-through looks only at the questions that are graded. `alone` says that no student
    code runs on this machine afterwards, as in a container that grades one submission. Without
    `repairs`, no hint is looked for by trying small changes to a wrong answer, and without
    `credits` a known mistake earns no part credit.
    """
    beside = beside or {}
    notebook = with_linked_pictures(notebook, beside)
    if assignment.tool != "smac":
        assert only is None and not public_only, "these are for a course's own assignments"
        return grade_adopted(notebook, assignment, sandbox, beside, pictures=pictures)
    questions = [q for q in assignment.master.questions if only is None or q.name in only]
    written = {q.name: find_hand_marked(q, notebook, assignment) for q in questions if q.written}
    marked = [index for result in written.values() for index in result.answer_cells]
    script = read_script(notebook, assignment)
    plain, seed = prepare_run(
        script, assignment, sandbox, beside, pictures=pictures, marked_cells=marked
    )
    every_check = list_checks(assignment, sandbox, forms=public_only)
    checks = tuple(_list_public_parts(every_check) if public_only else every_check)
    rules = Rules(checks, seed, repairs, credits)
    coded = [question for question in questions if not question.written]
    answers, rounds = judge_with_rescues(notebook, plain, coded, partial(judge_run, rules=rules))
    followed = {}
    if not public_only:
        # A solution must not get out.
        sealed = sandbox.confinement.is_sealed or (alone and sandbox.confinement.seccomp)
        unhinted = replace(rules, repairs=False)
        followed = follow_through(answers, unhinted, may_run=sealed)
    results = [
        written[q.name]
        if q.written
        else _score_coded(answers[q.name], followed.get(q.name), notebook, sandbox)
        for q in questions
    ]
    if names := find_weak_tie(notebook, assignment):
        found = make_doubt(
            "weak_tie", "", f"It defines {', '.join(f'`{n}`' for n in sorted(names))}."
        )
        results = [r if r.outcome == "not_graded" else put_in_doubt(r, found) for r in results]
    result = build_result(assignment, notebook, results, answers, rounds, sandbox)
    met = chain(result.limits_met, *(found.limits_met for found in followed.values()))
    return replace(result, limits_met=tuple(dict.fromkeys(met)))


def _list_public_parts(checks: Iterable[Check]) -> Iterator[Check]:
    for check in checks:
        if check.public:
            yield check
        elif check.live and check.live.public_part.cases:
            yield replace(check, live=check.live.public_part)


def _score_coded(
    answer: JudgedAnswer,
    followed: FollowThrough | None,
    notebook: Cells,
    sandbox: Sandbox,
) -> QuestionResult:
    result = score_code(answer)
    if followed:
        result = apply_follow_through(result, answer.verdict.share, followed)
    if result.outcome not in ("failed", "partial"):
        return result
    found = find_doubt(answer, notebook, sandbox.folder)
    if not found and followed and followed.share is None:
        found = make_doubt("follow_through", followed.earlier[0], result.message)
    return put_in_doubt(result, found) if found else result
