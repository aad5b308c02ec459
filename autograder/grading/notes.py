"""Tell the student of the accidents in their notebook, and record how each cell ran."""

import builtins
from collections.abc import Iterator, Sequence

from autograder.grading.checkpoints import Checkpoints
from autograder.grading.examples import Reuse
from autograder.grading.execution import Execution
from autograder.grading.result import CellResult, Output
from autograder.sandbox.wire.limits import Limits
from autograder.submissions.script import CodeCell, Step

MAX_NOTES = 15
TAKEN_NAMES = frozenset(name for name in dir(builtins) if not name.startswith("_")) | {"grader"}
# Cells that work in grading, but often surprise their author.
SURPRISES = {
    "os.chdir(": "changes the working folder, so later cells may not find their files.",
    "%reset": "erases every name. Answers above it were checked before that.",
}


def _cite(step: Step) -> str:
    return f"{step.where.capitalize()} (`{step.statement.text}`)"


def cell_errors(cell: CodeCell, execution: Execution) -> list[str]:
    errors = [f"Cell {cell.number}, line {part.line} {part.error}." for part in cell.code.broken]
    for step, crash in execution.transcript.crashes.items():
        if step.cell is cell:
            subject = "The code" if crash.where == step.where else _cite(step)
            errors.append(f"{subject} {crash} {crash.hint}".strip())
    errors += [
        f"{_cite(step)} {stop}" for step, stop in execution.dropped.items() if step.cell is cell
    ]
    return errors


def cell_results(execution: Execution, reuse: Reuse, limits: Limits) -> Iterator[CellResult]:
    room = 10 * limits.output_characters
    for cell in execution.script.cells:
        if cell.number:
            example = reuse.drawn.get(cell)
            output = execution.transcript.output.get(cell, "")
            kept = min(limits.output_characters, room)
            room = max(room - min(len(output), kept), 0)
            outputs = [Output("stdout", {"text/plain": output[:kept]}, len(output) > kept)]
            outputs = outputs if output else []
            pictures = execution.transcript.pictures.get(cell, ())
            outputs += [Output("display", {"image/png": picture}) for picture in pictures]
            errors = tuple(cell_errors(cell, execution)[:MAX_NOTES])
            shown = example.outputs if example else tuple(outputs)
            yield CellResult(cell.number, cell.source, shown, errors, cell.unchanged)


def notes(
    execution: Execution, questions: Sequence[Checkpoints], limits: Limits
) -> tuple[str, ...]:
    found = [*_on_running(execution, limits), *_on_names(execution), *_on_questions(questions)]
    unique = list(dict.fromkeys(found))
    more = [f"There are {len(unique) - MAX_NOTES} more."] if len(unique) > MAX_NOTES else []
    return (*unique[:MAX_NOTES], *more)


def _on_running(execution: Execution, limits: Limits) -> Iterator[str]:
    transcript = execution.transcript
    if execution.out_of_time:
        yield (
            f"The notebook ran for over {limits.notebook_seconds:g} s, its time limit, so slow "
            "statements after that were left out. Remove or shorten the slow cells."
        )
    for cell in execution.script.cells:
        stopped = any(step.cell is cell for step in execution.dropped)
        # The handout's own cells fail whenever an answer that they use does; that is not news.
        if cell.number and (stopped or not cell.unchanged):
            yield from (
                f"{error} The rest of the notebook still ran."
                for error in cell_errors(cell, execution)
            )
        if len(transcript.output.get(cell, "")) > limits.output_characters:
            limit = f"{limits.output_characters:,} characters, the output limit"
            yield f"Cell {cell.number} printed more than {limit}. Print less inside loops."
        if not cell.unchanged:
            yield from (
                f"Cell {cell.number} {text}"
                for sign, text in SURPRISES.items()
                if sign in cell.source
            )
    for step, remark in transcript.remarks.items():
        yield f"{step.where.capitalize()} {remark}"
    for step in transcript.left_running:
        yield f"{_cite(step)} left a thread or a process running. It was ended after grading."
    for step in transcript.ran_late:
        if step.cell.number and not step.cell.unchanged:
            yield f"{_cite(step)} needs a cell below it. Keep cells in the order that they run in."


def _on_names(execution: Execution) -> Iterator[str]:
    if any(cell.number == 0 for cell in execution.script.cells):
        yield "A cell of the handout that your code needs was missing, so it was put back."
    for step in execution.script.steps:
        if not step.cell.unchanged and not step.statement.is_import:
            for name in sorted(step.statement.binds & TAKEN_NAMES):
                if "Notebook(" not in step.statement.text:
                    yield (
                        f"Cell {step.cell.number} uses `{name}` as a variable name, so the real "
                        f"`{name}` no longer works below it. Rename the variable."
                    )


def _on_questions(questions: Sequence[Checkpoints]) -> Iterator[str]:
    if unchecked := [f"`{each.question}`" for each in questions if each.check is None]:
        yield f"There is no `grader.check` cell for {', '.join(unchecked)}. It was graded anyway."
    for each in questions:
        if each.spoiled_by:
            yield (
                f"{_cite(each.spoiled_by)} stores something else under the name `{each.question}`. "
                "Your answer was graded as it stood before. Give results a name of their own."
            )
        if each.passed_late:
            yield f"`{each.question}` works only after a cell below it has run. Move that cell up."
