"""Record the notebook as it ran, with its Markdown and pictures, within fixed bounds."""

from collections.abc import Iterator, Sequence

from autograder.grading.notes import MAX_NOTES, cell_errors
from autograder.grading.result import CellResult, Output
from autograder.grading.running.execution import Execution
from autograder.notebooks.cells import Cell, Cells
from autograder.submissions.answers import is_handed_out
from autograder.submissions.script import CodeCell

# For the Markdown of one notebook, with its pasted pictures.
MAX_MARKDOWN_CHARACTERS = 20_000_000
LEFT_OUT = "Cut short: a notebook's text and pictures are kept up to 20 million characters."
NOT_DRAWN = "Cut short: this cell's plots took too long to draw."


def cell_results(notebook: Cells, run: Execution, first: Sequence[int]) -> tuple[CellResult, ...]:
    """One for each cell of the notebook. Those at `first` hold answers, and get room first."""
    code = {cell.index: cell for cell in run.script.cells if cell.number}
    results = {i: _code(cell, notebook[i].id, run) for i, cell in code.items() if i is not None}
    prose = [i for i in dict.fromkeys([*first, *range(len(notebook))]) if i not in results]
    results |= zip(prose, _markdown([notebook[i] for i in prose], run), strict=True)
    return tuple(results[index] for index in range(len(notebook)))


def _code(cell: CodeCell, cell_id: str, run: Execution) -> CellResult:
    errors = cell_errors(cell, run)[:MAX_NOTES]
    if cell in run.drawn and not errors:
        outputs = run.drawn[cell]
    else:
        shown = run.transcript.outputs.get(cell, ())
        outputs = tuple(Output(each.kind, each.data, each.cut) for each in shown)
    if cell in run.unrendered:
        outputs += (Output("stderr", {"text/plain": NOT_DRAWN}),)
    return CellResult(cell.number, cell.source, outputs, tuple(errors), cell.unchanged, id=cell_id)


def _markdown(cells: Sequence[Cell], run: Execution) -> Iterator[CellResult]:
    room = MAX_MARKDOWN_CHARACTERS
    for cell in cells:
        source, pictures = cell.source[:room], {}
        room -= len(source)
        for name, bundle in cell.attachments.items():
            if (size := len(name) + sum(map(len, [*bundle, *bundle.values()]))) <= room:
                pictures[name] = bundle
                room -= size
        errors = () if (source, pictures) == (cell.source, cell.attachments) else (LEFT_OUT,)
        unchanged = is_handed_out(cell, run.setting.assignment)
        yield CellResult(0, source, (), errors, unchanged, False, cell.id, pictures)
