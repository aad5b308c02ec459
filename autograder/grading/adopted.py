"""Grade an assignment that was made for Otter or nbgrader, to the score that its own tool gives."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePath

from autograder.course.assignments import SURE, AdoptedAssignment, Assignment
from autograder.course.nbgrader import NbgraderAssignment, Restored, SourceNotebook
from autograder.course.otter import OtterAssignment
from autograder.course.question import Question
from autograder.course.support import LIMITS_FILE
from autograder.disk import Files
from autograder.grading.doubts import find_doubt, make_doubt, put_in_doubt
from autograder.grading.execution import Execution, prepare_run
from autograder.grading.judging import JudgedAnswer
from autograder.grading.live_runs import LiveRound, NbgraderRound, OtterRound
from autograder.grading.notes import RESCUE_NOTES
from autograder.grading.rescues import judge_with_rescues
from autograder.grading.result import (
    MAX_ANSWER_CHARACTERS,
    CellResult,
    Doubt,
    Notice,
    Outcome,
    QuestionResult,
    Result,
)
from autograder.grading.scoring import NOT_FOUND, TO_MARK, build_result, score_code, shown_round
from autograder.kit.live import verdict_of
from autograder.kit.protocol import Accident, CaseRun, Crash
from autograder.notebooks.answers import digest_pictures, read_script
from autograder.notebooks.cells import Cell, Cells, Unreadable, read_notebook
from autograder.notebooks.code import analyse
from autograder.notebooks.manual import find_manual_answer
from autograder.notebooks.script import CodeCell, Script
from autograder.sandbox.host.launcher import Sandbox

ACCIDENTS: dict[Accident, str] = {
    "numpy_repr": "A value is right, and only NumPy's way of printing it differs, as `np.True_` "
    "does from `True`.",
    "warning": "The test passed, and only showed a warning.",
}
UNANSWERED = "Not attempted: the answer is as it was handed out."
AS_HANDED_OUT = "Not attempted: the cell is as it was handed out."
NO_POINTS = "This is worth no points, so it is not marked."
FILE_ERRORS = ("FileNotFoundError", "PermissionError")
Beside = Mapping[str, bytes]


@dataclass(frozen=True)
class JudgedNotebook:
    """One notebook after all of its runs."""

    assignment: AdoptedAssignment
    cells: Cells
    answers: dict[str, JudgedAnswer]
    rounds: Sequence[LiveRound]
    # The results of the questions that a TA marks.
    by_hand: dict[str, QuestionResult]
    notes: tuple[str, ...] = ()


def grade_adopted(
    notebook: Cells, assignment: Assignment, sandbox: Sandbox, beside: Beside, *, pictures: bool
) -> Result:
    """Grade an attempt: one notebook for Otter, and maybe several for nbgrader."""
    if isinstance(assignment, OtterAssignment):
        result = _grade_otter(assignment, notebook, sandbox, beside, pictures)
    else:
        assert isinstance(assignment, NbgraderAssignment)
        result = _grade_nbgrader(assignment, notebook, sandbox, beside, pictures)
    lenient = [Notice("lenient", f"`{q.name}`: {q.lenient}") for q in result.questions if q.lenient]
    unread = {
        question.name: question.doubt.subject
        for question in result.questions
        if question.doubt and question.doubt.cause == "unreadable_file"
    }
    files = [
        Notice(
            "fault",
            f"Notebooks can't read `{path}` here. If it is the course's, put it among the "
            f"assignment's files or list its folder under `readable_folders` in {LIMITS_FILE}.",
            tuple(name for name in unread if unread[name] == path),
        )
        for path in sorted(set(unread.values()))
    ]
    return replace(result, attention=(*result.attention, *lenient, *files))


def _grade_otter(
    assignment: OtterAssignment, notebook: Cells, sandbox: Sandbox, beside: Beside, pictures: bool
) -> Result:
    manual = [question for question in assignment.master.questions if question.written]
    if any(cell.from_script for cell in notebook):
        # Otter runs a script as one cell, which it seeds once.
        code = "\n\n".join(cell.source for cell in notebook if cell.is_code)
        notebook = (Cell(code, is_code=True),)
    prompts = [question.prompt for question in manual]
    by_hand = {
        question.name: _hand_to_ta(
            question, notebook, find_manual_answer(notebook, prompts, number)
        )
        for number, question in enumerate(manual)
    }
    cells = read_script(notebook, assignment).cells
    script = Script(tuple(cell for cell in cells if not notebook[cell.index or 0].ignored))
    # Otter copies its files over the student's, but leaves a folder of theirs as it is.
    files = {n: p for n, p in assignment.master.files.items() if "/" not in n or n not in beside}
    marked = [index for result in by_hand.values() for index in result.answer_cells]
    plain, _ = prepare_run(
        script, assignment, sandbox, beside, pictures=pictures, marked_cells=marked, files=files
    )
    judged = _judge(assignment, notebook, plain, OtterRound, by_hand)
    return _doubt_if_unlike(_score(judged, sandbox), notebook, assignment)


def _grade_nbgrader(
    assignment: NbgraderAssignment, first: Cells, sandbox: Sandbox, beside: Beside, pictures: bool
) -> Result:
    handed_in = {assignment.part_of(first): first}
    for name in {source.name for source in assignment.notebooks} - handed_in.keys():
        with suppress(KeyError, Unreadable):
            handed_in[name] = read_notebook(f"{name}.ipynb", beside[f"{name}.ipynb"])
    if len(handed_in) > 1:
        beside = {f"{assignment.part_of(first)}.ipynb": _write_code(first), **beside}
    parts = {}
    for judged in _judge_sources(assignment, handed_in, sandbox, beside, pictures):
        _blame_the_source(judged, assignment, sandbox)
        parts[judged.assignment.name] = _score(judged, sandbox)
    results = [
        parts.get(source.name) or _score_absent(source, damaged=f"{source.name}.ipynb" in beside)
        for source in assignment.notebooks
    ]
    whole = _join_results(results) if len(results) > 1 else results[0]
    whole = replace(whole, assignment=assignment.name, confinement=str(sandbox.confinement))
    return _doubt_if_unlike(whole, first, assignment)


def _judge_sources(
    assignment: NbgraderAssignment,
    handed_in: Mapping[str, Cells],
    sandbox: Sandbox,
    beside: Beside,
    pictures: bool,
) -> Iterator[JudgedNotebook]:
    """Run the notebooks in order, each among the files that the earlier ones wrote."""
    config = assignment.config
    beside = {name: data for name, data in beside.items() if not config.ignores_file(name)}
    students_own = {PurePath(n).as_posix() for n in config.students_files.get(assignment.name, ())}
    given = {n: path for n, path in assignment.master.files.items() if n not in students_own}
    sources = [source for source in assignment.notebooks if source.name in handed_in]
    written: Files = {}
    written_exactly: Files = {}
    for source in sources:
        restored = source.restore(handed_in[source.name])
        questions = [question for question in source.master.questions if question.written]
        by_hand = {question.name: _find_marked_work(question, restored) for question in questions}
        marked = [index for result in by_hand.values() for index in result.answer_cells]
        script = _read_restored_script(restored, source)
        plain, exact = (
            prepare_run(
                script,
                source,
                sandbox,
                {**beside, **left},
                pictures=pictures,
                marked_cells=marked,
                files={name: path for name, path in given.items() if name not in left},
            )[0]
            for left in (written, written_exactly)
        )
        make_round = partial(
            NbgraderRound,
            keeps_files=source is not sources[-1],
            start_exact=None if written == written_exactly else exact.setting.start,
        )
        judged = _judge(source, restored.cells, plain, make_round, by_hand)
        if numbers := [
            str(cell.number) for cell in script.cells if cell.index in restored.put_back
        ]:
            note = "Tests and locked cells are as your instructor wrote them."
            judged = replace(judged, notes=(f"{note} Put back: cell {', '.join(numbers)}.",))
        yield judged
        shown = shown_round(judged.answers, judged.rounds)
        assert isinstance(shown, NbgraderRound)
        written, written_exactly = written | shown.written, written_exactly | shown.written_exactly


def _read_restored_script(restored: Restored, source: SourceNotebook) -> Script:
    cells = []
    for cell in read_script(restored.cells, source).cells:
        origin = restored.origins[cell.index or 0]
        if origin and origin.role == "test":
            cells.append(replace(cell, test=origin.question))
        elif not (origin and origin.skipped):
            cells.append(cell)
    return Script(tuple(cells))


def _write_code(notebook: Cells) -> bytes:
    """Write a notebook's code as a file, for another notebook to `%run`."""
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": (),
        "execution_count": None,
    }
    cells = [{**blank, "source": cell.source} for cell in notebook if cell.is_code]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def _judge(
    assignment: AdoptedAssignment,
    notebook: Cells,
    plain: Execution,
    make_round: Callable[[Execution, Cells], LiveRound],
    by_hand: dict[str, QuestionResult],
) -> JudgedNotebook:
    rounds: list[LiveRound] = []

    def judge_run(run: Execution, _: object) -> LiveRound:
        rounds.append(make_round(run, notebook).judge())
        return rounds[-1]

    tested = [question for question in assignment.master.questions if not question.written]
    answers, _ = judge_with_rescues(notebook, plain, tested, judge_run, _may_be_rescued)
    return JudgedNotebook(assignment, notebook, answers, rounds, by_hand)


def _is_unanswered(answer: JudgedAnswer) -> bool:
    """Say whether a name that the test needs is still as it was handed out."""
    last = answer.round.last_position(answer.question.name)
    steps = answer.run.script.steps[: None if last is None else last + 1]
    latest = {name: step.statement for step in steps for name in step.statement.binds}
    if any(latest[name].is_stub for name in answer.names & latest.keys()):
        return True
    if answer.cells or answer.verdict.share:
        return False
    crashes = answer.run.transcript.crashes.values()
    return any(crash.kind == "NotImplementedError" for crash in crashes)


def _may_be_rescued(answer: JudgedAnswer) -> bool:
    """Say whether another run may judge an answer.

    The rest of a cell that stops at a blank is the instructor's work, and earns nothing.
    """
    failed = [cell for _, cell in answer.errors if cell]
    at_blank = any(statement.is_stub for cell in failed for statement in cell.code.statements)
    unworked = any(p.cell.unchanged and not p.cell.test for p in answer.run.transcript.crashes)
    return not (_is_unanswered(answer) or at_blank or (unworked and not answer.cells))


def _score(judged: JudgedNotebook, sandbox: Sandbox) -> Result:
    results = [
        judged.by_hand.get(question.name) or _score_test(question.name, judged, sandbox)
        for question in judged.assignment.master.questions
    ]
    result = build_result(
        judged.assignment, judged.cells, results, judged.answers, judged.rounds, sandbox
    )
    return replace(result, notes=(*judged.notes, *result.notes))


def _score_test(name: str, judged: JudgedNotebook, sandbox: Sandbox) -> QuestionResult:
    answer, notebook = judged.answers[name], judged.cells
    counted = next(live for live in judged.rounds if live is answer.round)
    result = _explain_leniency(_word_result(answer), counted, judged.rounds[0])
    if result.outcome not in ("failed", "partial"):
        return result
    found = (
        _doubt_file(answer, notebook, sandbox)
        or find_doubt(answer, notebook, sandbox.folder)
        or _doubt_saved_pass(answer, counted, notebook)
    )
    return put_in_doubt(result, found) if found else result


def _word_result(answer: JudgedAnswer) -> QuestionResult:
    result = score_code(answer)
    is_blank = result.outcome == "failed" and _is_unanswered(answer)
    if is_blank or result.outcome == "not_attempted":
        return replace(result, outcome="not_attempted", message=UNANSWERED, hint="")
    if result.outcome == "partial" and result.score == result.possible:
        # Only a case that is worth nothing failed.
        return replace(result, outcome="passed")
    if result.outcome == "passed":
        cases = answer.round.assignment.master.tests[result.name].cases
        words = dict.fromkeys(case.success_message for case in cases if case.success_message)
        return replace(result, message=" ".join(["All checks passed.", *words]))
    # The error that kept an answer from being made must not crowd out the instructor's words.
    failure = answer.verdict.failure
    if failure and failure.hint and not result.hint:
        return replace(result, message=f"{result.message} {failure.hint}", hint=failure.hint)
    return result


def _explain_leniency(
    result: QuestionResult, counted: LiveRound, plain: LiveRound
) -> QuestionResult:
    """Say so, and why, if the original tool would give less."""
    name, reasons = result.name, []
    share = counted.verdict(name).share
    runs = [run for run in counted.runs.get(name, ()) if isinstance(run, CaseRun)]
    accidents = [ACCIDENTS[run.accident] for run in runs if run.passed and run.accident]
    strict = [replace(run, passed=run.passed and not run.accident) for run in runs]
    if verdict_of(counted.tests[name], strict).share < share:
        reasons += accidents
    if name in counted.lenient:
        reasons.append(counted.lenient[name])
    if plain.verdict(name).share < share:
        reasons += [RESCUE_NOTES[rescue] for rescue in counted.run.plan.rescues]
    if not reasons:
        return result
    said = " ".join([f"{plain.assignment.tool} would give less.", *dict.fromkeys(reasons)])
    before = result.message.removesuffix(result.hint).strip()
    return replace(result, message=f"{before} {said} {result.hint}".strip(), lenient=said)


def _doubt_file(answer: JudgedAnswer, notebook: Cells, sandbox: Sandbox) -> Doubt | None:
    """Doubt a failure on a file that the student may well have had, such as a hub's shared data."""
    for crash, cell in answer.errors:
        saved = notebook[cell.index] if cell and cell.index is not None else None
        if crash.kind not in FILE_ERRORS or (saved and saved.saved_error == crash.kind):
            continue
        path = PurePath(crash.filename)
        if path.is_absolute() or ".." in path.parts or (saved and saved.run_order):
            # `~` is the scratch folder, whose path differs from run to run.
            name = path.name if path.is_relative_to(sandbox.folder) else crash.filename
            return make_doubt("unreadable_file", name or crash.text, f"The code {crash}")
    return None


def _doubt_saved_pass(answer: JudgedAnswer, counted: LiveRound, notebook: Cells) -> Doubt | None:
    """Doubt a failure of the public part, if the saved notebook shows this answer passing it."""
    name = answer.question.name
    if not answer.cells or name not in counted.failed_publicly:
        return None
    passed = re.compile(rf"^{re.escape(name)} results: All test cases passed!", re.MULTILINE)
    answered = max(
        (notebook[c.index].run_order for c in answer.cells if c.index is not None), default=0
    )
    for cell in answer.run.script.cells:
        if cell.index is None:
            continue
        saved = notebook[cell.index]
        is_clean = cell.test == name and not saved.saved_error and analyse(saved.source).statements
        if (is_clean or passed.search(saved.saved_text)) and 0 < answered <= saved.run_order:
            here = answer.verdict.failure.problem if answer.verdict.failure else ""
            seen = f"Cell {cell.number} passed for the student. Here: {here}"
            return make_doubt("worked_for_student", "checks", seen)
    return None


def _doubt_if_unlike(result: Result, notebook: Cells, assignment: AdoptedAssignment) -> Result:
    """Doubt all of a notebook that looks unlike the assignment, unless it passes a test."""
    if (
        any(question.score for question in result.questions)
        or assignment.likeness(notebook) >= SURE
    ):
        return result
    found = make_doubt("weak_tie", "", "It has few of the assignment's names, and passes no test.")
    doubted = (q if q.outcome == "not_graded" else put_in_doubt(q, found) for q in result.questions)
    return replace(result, questions=tuple(doubted), attention=())


def _blame_the_source(
    judged: JudgedNotebook, assignment: NbgraderAssignment, sandbox: Sandbox
) -> None:
    """Make it a fault, and no score, where the source's own solution meets the same error."""
    for name, answer in judged.answers.items():
        if answer.verdict.passed or _is_unanswered(answer):
            continue
        if _doubt_file(answer, judged.cells, sandbox):
            continue
        for crash in _find_instructors_errors(answer):
            if (name, crash.kind, crash.text) in _find_solutions_errors(assignment, sandbox):
                answer.round.faults[name] = (
                    f"the source's own solution fails here too, with {crash.kind}: {crash.text}. "
                    "Mend the source, or install the versions that it was written for."
                )


def _find_instructors_errors(answer: JudgedAnswer) -> list[Crash]:
    """Find the errors in the instructor's cells that do not just say that the answer is wrong."""

    def is_suspect(crash: Crash, cell: CodeCell | None) -> bool:
        if crash.missing_name or crash.kind == "NotImplementedError":
            return False
        if cell is None or cell.test:
            return crash.kind != "AssertionError"
        return cell.unchanged

    return [crash for crash, cell in answer.errors if is_suspect(crash, cell)]


@cache
def _find_solutions_errors(
    assignment: NbgraderAssignment, sandbox: Sandbox
) -> set[tuple[str, str, str]]:
    """Give the question, kind and message of each error that fails the source's own solution."""
    files = _read_solution(assignment)
    handed_in = {name.removesuffix(".ipynb"): read_notebook(name, files[name]) for name in files}
    return {
        (name, crash.kind, crash.text)
        for judged in _judge_sources(assignment, handed_in, sandbox, files, pictures=False)
        for name, answer in judged.answers.items()
        if not (answer.verdict.passed or _is_unanswered(answer))
        for crash, _ in answer.errors
    }


def _read_solution(assignment: NbgraderAssignment) -> Files:
    paths = [source.master.path for source in assignment.notebooks]
    return {path.name: path.read_bytes() for path in paths}


def try_solution(assignment: NbgraderAssignment, sandbox: Sandbox) -> Result:
    """Grade the source's own solution."""
    files = _read_solution(assignment)
    first = read_notebook(*next(iter(files.items())))
    return grade_adopted(first, assignment, sandbox, files, pictures=False)


def _hand_to_ta(question: Question, notebook: Cells, own: tuple[int, ...] | None) -> QuestionResult:
    """Make the result for an answer in the cells at `own`, which is None if its place is lost."""
    result = QuestionResult(
        question.name, question.points, None, "needs_review", NOT_FOUND, written=True
    )
    if own is None:
        return result
    if not own:
        return replace(result, score=0, outcome="not_attempted", message=AS_HANDED_OUT)
    cells = [notebook[index] for index in own]
    return replace(
        result,
        message=TO_MARK,
        answer="\n\n".join(cell.source for cell in cells)[:MAX_ANSWER_CHARACTERS],
        answer_cells=own,
        pictures_digest=digest_pictures(cells),
    )


def _find_marked_work(question: Question, restored: Restored) -> QuestionResult:
    """Find what a TA marks in an nbgrader notebook: an answer's cell, or the work on a task."""
    result, own = _hand_to_ta(question, restored.cells, None), tuple[int, ...]()
    for index, origin in enumerate(restored.origins):
        if origin and origin.question == question.name:
            own = restored.find_work(index)
            # A task may be about the whole notebook, so equal cells below it are not equal answers.
            if origin.role == "task":
                result = replace(result, message=TO_MARK)
            else:
                result = _hand_to_ta(question, restored.cells, own)
            result = replace(result, answer_cells=own or (index,))
    if question.points or result.score is not None:
        return result
    # One that is worth nothing must not hold up the total.
    outcome: Outcome = "passed" if own else "not_attempted"
    return replace(result, score=0, outcome=outcome, message=NO_POINTS)


def _score_absent(source: SourceNotebook, *, damaged: bool) -> Result:
    text = f"`{source.name}.ipynb` {'is cut off or damaged' if damaged else 'was not handed in'}."
    score = None if damaged else 0
    outcome: Outcome = "not_graded" if damaged else "not_attempted"
    results = [
        QuestionResult(
            question.name, question.points, score, outcome, text, written=question.written
        )
        for question in source.master.questions
    ]
    return Result(source.name, tuple(results), "", attention=(Notice("lost_notebook", text),))


def _join_results(parts: Sequence[Result]) -> Result:
    """Make one result, in which each notebook's cells follow a heading with its name."""
    cells: list[CellResult] = []
    questions: list[QuestionResult] = []
    notes: list[str] = []
    for part in parts:
        name = f"`{part.assignment}.ipynb`"
        if part.cells:
            cells.append(CellResult(0, f"# {name}", unchanged=True, is_code=False))
        for question in part.questions:
            moved = tuple(index + len(cells) for index in question.answer_cells)
            questions.append(replace(question, answer_cells=moved))
        cells += part.cells
        notes += [f"{name}: {note}" for note in part.notes]
    notices = dict.fromkeys(notice for part in parts for notice in part.attention)
    untouched = all(question.outcome == "not_attempted" for question in questions)
    return Result(
        assignment="",
        questions=tuple(questions),
        confinement="",
        notes=tuple(notes),
        attention=tuple(notice for notice in notices if untouched or notice.kind != "untouched"),
        cells=tuple(cells),
        limits_met=tuple(dict.fromkeys(limit for part in parts for limit in part.limits_met)),
    )
