"""Cells with their outputs, and whole notebooks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from autograder.classroom.pages.render.pictures import picture
from autograder.classroom.pages.render.prose import as_typed, html_fragment, markdown
from autograder.classroom.pages.render.sanitise import lift_pictures
from autograder.classroom.pages.render.text import notice, python_source, terminal_text, with_code
from autograder.grading.result import CellResult, Output

MOST_CELLS = 2_000
# Characters of a student's own Markdown and code that one call lays out. The rest is plain text.
MOST_LAID_OUT = 100_000
# HTML is this many times quicker to lay out than Markdown or code.
HTML_DISCOUNT = 4
CELL = Markup('<section class="nb-cell%s"%s>%s</section>')


@dataclass
class Allowance:
    """What is left to spend on laying out, so that no notebook holds up a page."""

    characters: int = MOST_LAID_OUT

    def covers(self, characters: int) -> bool:
        if characters > self.characters:
            return False
        self.characters -= characters
        return True


def notebook(
    cells: Sequence[CellResult], marked: Collection[int] = (), label: str = "The answer"
) -> Markup:
    """All cells. Each has the id `cell-INDEX`; the `marked` ones stand out, under `#answer`."""
    allowance, first, pieces = Allowance(), min(marked, default=None), []
    for index, each in enumerate(cells):
        if index in marked or (
            index < MOST_CELLS and (each.source.strip() or each.outputs or each.errors)
        ):
            heading = (
                Markup('<p class="nb-label" id="answer">%s</p>') % label
                if index == first
                else Markup()
            )
            kind = (" nb-code" if each.is_code else "") + (" nb-marked" if index in marked else "")
            pieces.append(
                CELL % (kind, Markup(' id="cell-%d"') % index, heading + _inside(each, allowance))
            )
    if len(cells) > MOST_CELLS:
        pieces.append(
            notice(f"Cut short: only the first {MOST_CELLS:,} of {len(cells):,} cells are shown.")
        )
    return Markup().join(pieces)


def some_cells(cells: Iterable[CellResult], allowance: Allowance | None = None) -> Markup:
    """Cells without ids, such as an answer's, to stand anywhere on a page."""
    allowance = allowance or Allowance()
    return Markup().join(
        CELL % (" nb-code" if each.is_code else "", "", _inside(each, allowance)) for each in cells
    )


def _inside(cell: CellResult, allowance: Allowance) -> Markup:
    if not cell.is_code:
        return _prose(cell, allowance) + Markup().join(map(notice, cell.errors))
    handed_out = " · as handed out" if cell.unchanged else ""
    pieces = [
        Markup('<p class="nb-number">Cell %d%s</p>') % (cell.number, handed_out),
        python_source(cell.source, highlight=cell.unchanged or allowance.covers(len(cell.source))),
    ]
    box = Markup('<div class="nb-output nb-%s">%s</div>')
    for output in cell.outputs:
        # `errors` says the same as an error's output, in plainer words.
        if not (output.kind == "error" and cell.errors):
            pieces.append(box % (output.kind, _output(output, cell.number, allowance)))
        if output.cut:
            pieces.append(notice("Cut short: the rest is past the output limit."))
    pieces += [box % ("error", Markup("<pre>%s</pre>") % with_code(error)) for error in cell.errors]
    return Markup().join(pieces)


def _prose(cell: CellResult, allowance: Allowance) -> Markup:
    if not cell.source.strip():
        return Markup() if cell.errors else notice("This cell is empty.")
    if cell.unchanged or allowance.covers(len(lift_pictures(cell.source)[0])):
        return markdown(cell.source, cell.attachments)
    return as_typed(cell.source, cell.attachments)


def _output(output: Output, number: int, allowance: Allowance) -> Markup:
    """The richest form that can be shown with no script."""
    data = output.data
    html = data.get("text/html", "")
    if (
        html
        and allowance.covers(len(lift_pictures(html)[0]) // HTML_DISCOUNT)
        and (shown := html_fragment(html))
    ):
        return shown
    for kind in ("text/markdown", "text/latex"):
        if data.get(kind):
            return (
                markdown(data[kind])
                if allowance.covers(len(data[kind]))
                else as_typed(data[kind], {})
            )
    if shown := picture(data, f"A picture from cell {number}"):
        return shown
    shown = terminal_text(data["text/plain"]) if data.get("text/plain") else Markup()
    if data.keys() - {"text/plain"}:
        shown += notice(
            "The full form of this output is too large or needs a script, so it is not shown."
        )
    return shown
