"""Judge the tests of one notebook, with rescues and doubts, and say where we differ from its tool."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.grading.adopted.rounds import LiveRound
from autograder.grading.doubts import doubt, doubt_about, in_doubt
from autograder.grading.execution import Execution
from autograder.grading.notes import RESCUE_NOTES
from autograder.grading.rescues import JudgedAnswer as Standing
from autograder.grading.rescues import judge_with_rescues
from autograder.grading.result import Doubt, QuestionResult
from autograder.grading.scoring import coded_result
from autograder.kit.live import verdict_of
from autograder.kit.protocol import Accident, CaseRun
from autograder.notebooks.cells import Cells
from autograder.notebooks.code import analyse

ACCIDENTS: dict[Accident, str] = {
    "numpy_repr": "A value is right, and only NumPy's way of printing it differs, as `np.True_` "
    "does from `True`.",
    "warning": "The test passed, and only showed a warning.",
}
UNANSWERED = "Not attempted: the answer is as it was handed out."


@dataclass(frozen=True)
class Judged:
    results: dict[str, QuestionResult]
    standings: dict[str, Standing]
    rounds: Sequence[LiveRound]

    @property
    def shown(self) -> Execution:
        """The last run that a verdict came from, so that the page agrees with the score."""
        counted = {id(each.round) for each in self.standings.values()}
        return [self.rounds[0], *(it for it in self.rounds if id(it) in counted)][-1].run


def judge(notebook: Cells, plain: Execution, kind: type[LiveRound], scratch_root: Path) -> Judged:
    rounds: list[LiveRound] = []

    def judged(run: Execution, _: object) -> LiveRound:
        rounds.append(kind.judged(run))
        return rounds[-1]

    questions = [each for each in plain.setting.assignment.master.questions if not each.written]
    standings, _ = judge_with_rescues(notebook, plain, questions, judged, _may_be_rescued)
    results = {}
    for name, standing in standings.items():
        result = _compared(_result(standing), standing, rounds[0])
        if result.outcome in ("failed", "partial") and (result.score or 0) < result.possible:
            found = doubt_about(standing, notebook, scratch_root) or _saved_pass(standing, notebook)
            result = in_doubt(result, found) if found else result
        results[name] = result
    return Judged(results, standings, rounds)


def _is_unanswered(standing: Standing) -> bool:
    """Whether a name that the test needs is still as it was handed out."""
    last = standing.round.last_position(standing.question.name)
    steps = standing.run.script.steps[: None if last is None else last + 1]
    latest = {name: step.statement for step in steps for name in step.statement.binds}
    if any(latest[name].is_stub for name in standing.names & latest.keys()):
        return True
    if standing.cells or standing.verdict.share:
        return False
    return any(it.kind == "NotImplementedError" for it in standing.run.transcript.crashes.values())


def _may_be_rescued(standing: Standing) -> bool:
    """The rest of a cell that stops at a blank is the instructor's work, and earns nothing."""
    crashes = standing.run.transcript.crashes
    at_blank = any(
        cell and any(s.is_stub for s in cell.code.statements) for _, cell in standing.errors
    )
    unworked = any(place.cell.unchanged and not place.cell.test for place in crashes)
    return not (_is_unanswered(standing) or at_blank or (unworked and not standing.cells))


def _result(standing: Standing) -> QuestionResult:
    result = replace(coded_result(standing), live=True)
    if result.outcome == "not_attempted" or (
        result.outcome == "failed" and _is_unanswered(standing)
    ):
        return replace(result, outcome="not_attempted", message=UNANSWERED, hint="")
    if result.outcome == "partial" and result.score == result.possible:
        # Only a case that is worth nothing failed.
        return replace(result, outcome="passed")
    if result.outcome == "passed":
        cases = _live(standing).assignment.tests[result.name].cases
        words = dict.fromkeys(case.success_message for case in cases if case.success_message)
        return replace(result, message=" ".join(["All checks passed.", *words]))
    # The error that kept an answer from being made must not crowd out the instructor's words.
    failure = standing.verdict.failure
    if failure and failure.hint and not result.hint:
        return replace(result, message=f"{result.message} {failure.hint}", hint=failure.hint)
    return result


def _live(standing: Standing) -> LiveRound:
    assert isinstance(standing.round, LiveRound)
    return standing.round


def _compared(result: QuestionResult, standing: Standing, plain: LiveRound) -> QuestionResult:
    """Say so if the original tool would give less."""
    name, counted = result.name, _live(standing)
    runs = [it for it in counted.runs.get(name, ()) if isinstance(it, CaseRun)]
    reasons = [ACCIDENTS[it.accident] for it in runs if it.passed and it.accident]
    strict = [replace(it, passed=it.passed and not it.accident) for it in runs]
    share = standing.verdict.share
    if not reasons or verdict_of(plain.assignment.tests[name], strict).share >= share:
        reasons = []
    if name in counted.lenient:
        reasons.append(counted.lenient[name])
    if share > plain.verdict(name).share:
        reasons += [RESCUE_NOTES[rescue] for rescue in standing.run.plan.rescues]
    if not reasons:
        return result
    said = " ".join([f"{plain.assignment.tool} would give less.", *dict.fromkeys(reasons)])
    before = result.message.removesuffix(result.hint).strip()
    return replace(result, message=f"{before} {said} {result.hint}".strip(), lenient=said)


def _saved_pass(standing: Standing, notebook: Cells) -> Doubt | None:
    """The saved notebook shows the public part passing on this same answer, and here it fails."""
    name, run = standing.question.name, standing.run
    if not standing.cells or not any(
        isinstance(it, CaseRun) and it.problem for it in _live(standing).runs.get(name, ())
    ):
        return None
    passed = re.compile(rf"^{re.escape(name)} results: All test cases passed!", re.MULTILINE)
    answered = max(notebook[it.index].run_order for it in standing.cells if it.index is not None)
    for cell in (each for each in run.script.cells if each.index is not None):
        saved = notebook[cell.index or 0]
        ran_cleanly = (
            cell.test == name and not saved.saved_error and analyse(saved.source).statements
        )
        if (ran_cleanly or passed.search(saved.saved_text)) and 0 < answered <= saved.run_order:
            here = standing.verdict.failure.problem if standing.verdict.failure else ""
            seen = f"Cell {cell.number} passed for the student. Here: {here}"
            return doubt("worked_for_student", "checks", seen)
    return None
