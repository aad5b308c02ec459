"""Describe a run: its cells, notes on accidents for the student, and notices for the TA."""

import builtins
import re
from collections.abc import Iterator, Mapping, Sequence

from autograder.grading.execution import Execution, Place, Rescue
from autograder.grading.judging import Checkpoints, JudgedAnswer, Round
from autograder.grading.result import CellResult, Notice, Output, QuestionResult
from autograder.kit.error_hints import hint_for
from autograder.kit.protocol import Limit
from autograder.notebooks.answers import is_handed_out
from autograder.notebooks.cells import Cell, Cells
from autograder.notebooks.script import CodeCell
from autograder.sandbox.wire.messages import MAX_PICTURES_A_CELL, UNDRAWN, Remark

MAX_NOTES = 15
TAKEN_NAMES = frozenset(name for name in dir(builtins) if not name.startswith("_")) | {"grader"}
REMARKS: dict[Remark, str] = {
    "install": "tries to install a package. Nothing is installed during grading.",
    "timeit": "uses `%timeit`. In grading, the timed code is not repeated for long.",
}
RESCUE_NOTES: dict[Rescue, str] = {
    "lost_cells": "A cell of the handout that your code needs was missing, so it was put back.",
    "markdown": "Some of your code stands in a Markdown cell, so it was run as a code cell.",
    "data_path": "Your path to a data file does not exist here, so the file of that name was used.",
    "rest_of_cell": "An error stopped a cell that was needed, so the rest of that cell was run too.",
}
OUR_PACKAGES = ("smac", "autograder", "selfcheck")
NEVER_INSTALLED = {"google", *OUR_PACKAGES}
# For the Markdown of one notebook, with its pasted and saved pictures.
MAX_COPIED_CHARACTERS = 20_000_000
LEFT_OUT = "Cut short: a notebook's text and pictures are kept up to 20 million characters."
NOT_RUN = {"text/plain": "(An example, which grading did not need to run.)"}
# What Jupyter saves beside a picture, for a screen that can't show it.
FIGURE_TEXT = re.compile(r"^<Figure size .*>$", re.MULTILINE)
NOT_DRAWN = "Cut short: this cell's plots took too long to draw."


def _cite(place: Place) -> str:
    return f"{place.where.capitalize()} (`{place.text}`)"


def list_cell_errors(cell: CodeCell, run: Execution) -> list[str]:
    """Put each of a cell's errors in plain words, and those of syntax first."""
    errors = []
    broken = cell.code.broken if run.did_not_parse(cell) else ()
    for part in broken:
        errors.append(f"Cell {cell.number}, line {part.line} {part.error}. {hint_for(*part.facts)}")
    for place, crash in run.transcript.crashes.items() if cell in run.transcript.failed_at else ():
        if place.cell is cell and (place.line or not broken):
            subject = "The code" if crash.where == place.where or not place.line else _cite(place)
            errors.append(f"{subject} {crash} {crash.hint}")
    errors += [
        f"{_cite(place)} {stop}" for place, stop in run.dropped.items() if place.cell is cell
    ]
    return [error.strip() for error in errors]


def list_notes(run: Execution, questions: Sequence[Checkpoints]) -> tuple[str, ...]:
    rescued = [RESCUE_NOTES[rescue] for rescue in run.plan.rescues]
    found = [*rescued, *_note_running(run), *_note_names(run), *_note_questions(questions, run)]
    unique = list(dict.fromkeys(found))
    more = [f"There are {len(unique) - MAX_NOTES} more."] if len(unique) > MAX_NOTES else []
    return (*unique[:MAX_NOTES], *more)


def _note_running(run: Execution) -> Iterator[str]:
    transcript, limits = run.transcript, run.limits
    if run.timing.ran_out:
        yield (
            f"The notebook ran for over {limits.notebook_seconds:g} s, its time limit, so slow "
            "statements after that were left out. Remove or shorten the slow cells."
        )
    stopped = {place.cell for place in run.dropped}
    for cell in run.script.cells:
        # The handout's own cells fail whenever an answer that they use does; that is not news.
        if cell.number and (cell in stopped or not cell.unchanged):
            yield from (
                f"{error} The cells below still ran." for error in list_cell_errors(cell, run)
            )
        printed = [output for output in transcript.outputs.get(cell, ()) if output.kind == "stdout"]
        if any(output.cut for output in printed):
            limit = f"{limits.output_characters:,} characters, the output limit"
            whole = sum(len(output.data.get("text/plain", "")) for output in printed)
            if whole >= limits.output_characters:
                yield f"Cell {cell.number} printed more than {limit}. Print less inside loops."
    for place, remark in transcript.remarks.items():
        yield f"{place.where.capitalize()} {REMARKS[remark]}"
    for place in transcript.left_running:
        yield f"{_cite(place)} left a thread or a process running. It was ended after grading."
    for place in transcript.ran_late:
        if place.cell.number and not place.cell.unchanged:
            yield f"{_cite(place)} needs a cell below it. Keep cells in the order that they run in."


def _note_names(run: Execution) -> Iterator[str]:
    for step in run.script.steps:
        if not step.cell.unchanged and not step.statement.is_import:
            for name in sorted(step.statement.binds & TAKEN_NAMES):
                if "Notebook(" not in step.statement.text:
                    yield (
                        f"Cell {step.cell.number} uses `{name}` as a variable name, so the real "
                        f"`{name}` no longer works below it. Rename the variable."
                    )


def _note_questions(questions: Sequence[Checkpoints], run: Execution) -> Iterator[str]:
    # A question that is only a test has no cell in the handout.
    placed = {cell.question for cell in run.setting.assignment.master.cells}
    if lost := [f"`{q.question}`" for q in questions if q.check is None and q.question in placed]:
        yield f"There is no `grader.check` cell for {', '.join(lost)}. It was graded anyway."
    for checkpoints in questions:
        if checkpoints.spoiled_by:
            yield (
                f"{_cite(Place.of(checkpoints.spoiled_by))} stores something else under the name "
                f"`{checkpoints.question}`. Your answer was graded as it stood before. Give "
                "results a name of their own."
            )
        if checkpoints.passed_late:
            yield f"`{checkpoints.question}` works only after a cell below it has run. Move that cell up."


def find_notices(
    results: Sequence[QuestionResult], answers: Mapping[str, JudgedAnswer], rounds: Sequence[Round]
) -> Iterator[Notice]:
    if results and all(result.outcome == "not_attempted" for result in results):
        yield Notice("untouched", "The handout is untouched: no question is attempted.")
    for result in results:
        if (
            result.written
            and result.score is None
            and not (result.answer or result.answer_cells or result.doubt)
        ):
            text = f"`{result.name}`: look for it in the notebook."
            yield Notice("answer_not_found", text, (result.name,))
    needs = {}
    for result in results:
        if result.doubt and result.doubt.cause == "missing_package":
            needs[result.name] = result.doubt.subject
        elif result.written:
            needs[result.name] = _find_missing_package(result.answer_cells, rounds[0].run)
    for package in sorted(set(needs.values()) - {"", *NEVER_INSTALLED}):
        held_up = tuple(name for name in needs if needs[name] == package)
        yield Notice("package", f"To allow `{package}`, install it and grade again.", held_up)
    for question, fault in {q: f for round_ in rounds for q, f in round_.faults.items()}.items():
        yield Notice("fault", f"A check of `{question}` broke: {fault}")
    for question, answer in answers.items():
        verdict = answer.verdict
        if verdict.cause == "limit" and verdict.failure:
            yield Notice("limit", verdict.failure.problem)
        if verdict.passed and verdict.few_draws:
            yield Notice("few_draws", f"`{question}` passed, but {verdict.few_draws[-1]}")
    for place, stop in list(rounds[-1].run.dropped.items())[:3]:
        yield Notice("limit", f"{place.where.capitalize()} {stop.what}, and was left out.")


def _find_missing_package(indexes: Sequence[int], run: Execution) -> str:
    """A package that is not installed, and that stopped these cells or one that they need."""
    errors = run.trace_errors(step for step in run.script.steps if step.cell.index in indexes)
    missing = (crash.missing_module for crash, _ in errors if crash.kind == "ModuleNotFoundError")
    return next(missing, "").partition(".")[0]


def list_limits_met(rounds: Sequence[Round]) -> tuple[Limit, ...]:
    met = [limit for round_ in rounds for limit in round_.limits_met]
    stops = [stop.limit for round_ in rounds for stop in round_.run.dropped.values()]
    return tuple(dict.fromkeys(filter(None, [*met, *stops])))


def describe_cells(notebook: Cells, run: Execution, first: Sequence[int]) -> tuple[CellResult, ...]:
    """One for each cell of the notebook. Those at `first` hold answers, and get room first."""
    code = {cell.index: cell for cell in run.script.cells if cell.number}
    results, room = {}, _Room()
    for index in dict.fromkeys([*first, *range(len(notebook))]):
        if index in code:
            results[index] = _describe_code(code[index], notebook[index], run, room)
        else:
            results[index] = _describe_markdown(notebook[index], run, room)
    return tuple(results[index] for index in range(len(notebook)))


class _Room:
    """What is left for the text and pictures that are copied from a handed-in notebook."""

    def __init__(self) -> None:
        self._characters = MAX_COPIED_CHARACTERS

    def take(self, *texts: str) -> bool:
        """Make room for the texts, if there is enough for all of them."""
        size = sum(map(len, texts))
        fits = size <= self._characters
        self._characters -= size if fits else 0
        return fits

    def cut(self, text: str) -> str:
        kept = text[: self._characters]
        self._characters -= len(kept)
        return kept


def _describe_code(cell: CodeCell, saved: Cell, run: Execution, room: _Room) -> CellResult:
    shown = run.transcript.outputs.get(cell, ())
    outputs = [Output(output.kind, output.data, output.cut) for output in shown]
    errors = tuple(list_cell_errors(cell, run)[:MAX_NOTES])
    has_picture = any(kind.startswith("image/") for output in shown for kind in output.data)
    if run.setting.pictures and (errors or not has_picture):
        pictures = [
            Output("saved", {kind: content})
            for kind, content in saved.saved_pictures[:MAX_PICTURES_A_CELL]
            if room.take(content)
        ]
        if pictures:
            outputs = [output for output in outputs if output.data != UNDRAWN] + pictures
    is_grader_call = all(statement.is_grader_call for statement in cell.code.statements)
    if cell in run.transcript.left_out and not is_grader_call:
        printed = room.cut(FIGURE_TEXT.sub("", saved.saved_text).strip())
        outputs[:0] = [Output("saved", {"text/plain": printed})] if printed else []
        outputs = outputs or [Output("display", NOT_RUN)]
    if cell in run.unrendered:
        outputs.append(Output("stderr", {"text/plain": NOT_DRAWN}))
    return CellResult(cell.number, cell.source, tuple(outputs), errors, cell.unchanged, id=saved.id)


def _describe_markdown(cell: Cell, run: Execution, room: _Room) -> CellResult:
    source = room.cut(cell.source)
    pictures = {
        name: bundle
        for name, bundle in cell.attachments.items()
        if room.take(name, *bundle, *bundle.values())
    }
    errors = () if (source, pictures) == (cell.source, cell.attachments) else (LEFT_OUT,)
    unchanged = is_handed_out(cell, run.setting.assignment)
    return CellResult(0, source, (), errors, unchanged, False, cell.id, pictures)
