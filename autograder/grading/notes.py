"""Tell the student of the accidents in their notebook."""

import builtins
from collections.abc import Iterator, Sequence

from autograder.grading.checkpoints import Checkpoints
from autograder.grading.running.execution import Execution
from autograder.grading.running.plan import Rescue
from autograder.grading.running.transcript import Place
from autograder.kit.error_hints import hint_for
from autograder.sandbox.wire.messages import Remark
from autograder.submissions.script import CodeCell

MAX_NOTES = 15
TAKEN_NAMES = frozenset(name for name in dir(builtins) if not name.startswith("_")) | {"grader"}
# Cells that work in grading, but often surprise their author.
SURPRISES = {
    "os.chdir(": "changes the working folder, so later cells may not find their files.",
    "%reset": "erases every name. Answers above it were checked before that.",
}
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
PARSE_ERRORS = ("SyntaxError", "IndentationError", "TabError")


def _cite(place: Place) -> str:
    return f"{place.where.capitalize()} (`{place.text}`)"


def _errors(cell: CodeCell, run: Execution) -> Iterator[tuple[str, bool]]:
    """Each error in plain words, and whether it is one of syntax."""
    crashes = run.transcript.crashes if cell in run.transcript.failed_at else {}
    broken = cell.code.broken if run.did_not_parse(cell) else ()
    for part in broken:
        hint = hint_for(*part.facts)
        yield f"Cell {cell.number}, line {part.line} {part.error}. {hint}".strip(), True
    for place, crash in crashes.items():
        if place.cell is cell and (place.line or not broken):
            subject = "The code" if crash.where == place.where or not place.line else _cite(place)
            yield f"{subject} {crash} {crash.hint}".strip(), crash.kind in PARSE_ERRORS
    for place, stop in run.dropped.items():
        if place.cell is cell:
            yield f"{_cite(place)} {stop}", False


def cell_errors(cell: CodeCell, run: Execution) -> list[str]:
    return [error for error, _ in _errors(cell, run)]


def syntax_errors(cell: CodeCell, run: Execution) -> list[str]:
    return [error for error, is_syntax in _errors(cell, run) if is_syntax]


def notes(run: Execution, questions: Sequence[Checkpoints]) -> tuple[str, ...]:
    rescued = [RESCUE_NOTES[rescue] for rescue in run.plan.rescues]
    found = [*rescued, *_on_running(run), *_on_names(run), *_on_questions(questions, run)]
    unique = list(dict.fromkeys(found))
    more = [f"There are {len(unique) - MAX_NOTES} more."] if len(unique) > MAX_NOTES else []
    return (*unique[:MAX_NOTES], *more)


def _on_running(run: Execution) -> Iterator[str]:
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
            yield from (f"{error} The cells below still ran." for error in cell_errors(cell, run))
        printed = [each for each in transcript.outputs.get(cell, ()) if each.kind == "stdout"]
        if any(each.cut for each in printed):
            limit = f"{limits.output_characters:,} characters, the output limit"
            whole = sum(len(each.data.get("text/plain", "")) for each in printed)
            if whole >= limits.output_characters:
                yield f"Cell {cell.number} printed more than {limit}. Print less inside loops."
        if not cell.unchanged:
            yield from (
                f"Cell {cell.number} {text}"
                for sign, text in SURPRISES.items()
                if sign in cell.source
            )
    for place, remark in transcript.remarks.items():
        yield f"{place.where.capitalize()} {REMARKS[remark]}"
    for place in transcript.left_running:
        yield f"{_cite(place)} left a thread or a process running. It was ended after grading."
    for place in transcript.ran_late:
        if place.cell.number and not place.cell.unchanged:
            yield f"{_cite(place)} needs a cell below it. Keep cells in the order that they run in."


def _on_names(run: Execution) -> Iterator[str]:
    for step in run.script.steps:
        if not step.cell.unchanged and not step.statement.is_import:
            for name in sorted(step.statement.binds & TAKEN_NAMES):
                if "Notebook(" not in step.statement.text:
                    yield (
                        f"Cell {step.cell.number} uses `{name}` as a variable name, so the real "
                        f"`{name}` no longer works below it. Rename the variable."
                    )


def _on_questions(questions: Sequence[Checkpoints], run: Execution) -> Iterator[str]:
    # A question that is only a test has no cell in the handout.
    placed = {cell.question for cell in run.setting.assignment.master.cells}
    lost = [each.question for each in questions if each.check is None and each.question in placed]
    if unchecked := [f"`{question}`" for question in lost]:
        yield f"There is no `grader.check` cell for {', '.join(unchecked)}. It was graded anyway."
    for each in questions:
        if each.spoiled_by:
            yield (
                f"{_cite(Place.of(each.spoiled_by))} stores something else under the name `{each.question}`. "
                "Your answer was graded as it stood before. Give results a name of their own."
            )
        if each.passed_late:
            yield f"`{each.question}` works only after a cell below it has run. Move that cell up."
