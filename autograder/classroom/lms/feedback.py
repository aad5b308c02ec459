"""Make the file of feedback that an LMS gives a student: their page, or their own notebook.

The notebook is as it ran, with the scores, hints and comments after each answer.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from textwrap import indent
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import format_number
from autograder.classroom.gradebook.results import read_cells, read_file
from autograder.classroom.gradebook.sheets import Score, Sheet, make_score
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.pages import feedback
from autograder.classroom.pages.environment import prompt_of
from autograder.classroom.pages.render import PICTURE_TYPES, html_fragment, svg_picture
from autograder.disk import zipped
from autograder.grading.result import CellResult, MimeBundle, Outcome
from autograder.notebooks.cells import FEEDBACK_MARK, PACKED_BEGIN, PACKED_END

Json = dict[str, Any]
# A group's members open what one of them wrote, so no output may hold a script.
INERT = ("text/plain", "text/markdown", "text/latex", *PICTURE_TYPES)
CUT = "Cut short: the rest is past the output limit."
# In a notebook file, the JSON strings from one of these lines to the other.
PACKED = re.compile(f'"{re.escape(PACKED_BEGIN)}.*?{re.escape(PACKED_END)}'.encode(), re.S)
RESULTS: dict[Outcome, str] = {
    "passed": "✓ Passed",
    "partial": "◐ Partly right",
    "failed": "✗ Not right yet",
    "not_attempted": "Not attempted",
    "needs_review": "To be marked",
    "not_graded": "Not graded",
}
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# A browser may add one of the last two to a notebook's name.
NOTEBOOK_SUFFIXES = (".ipynb", "", ".json", ".txt")
CELL_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
# What could start markup, a formula or a link, anywhere or at the start of a line.
SPECIAL = re.compile(
    r"[\\$`*\[\]<>&|~@]|_(?![^\W_])|(?<![^\W_])_|:(?=//)|(?<=www)\.|\A[-+#=]|(?<=\A\d)[.)](?= )",
    re.I,
)


def make_group_sheet(book: Gradebook, sheets: Sequence[Sheet]) -> Sheet:
    """Give the sheet that all of a group may see, without any mark that is for one member."""

    def is_personal(score: Score) -> bool:
        query = "SELECT person FROM marks WHERE id = ?"
        return bool(score.mark and book.fetch_value(query, score.mark.id))

    scores = []
    for own in zip(*(sheet.scores for sheet in sheets), strict=True):
        shared = (score for score in own if not is_personal(score))
        scores.append(next(shared, make_score(own[0].automatic)))
    sheet = min(sheets, key=lambda sheet: sheet.submission.penalty)
    return replace(
        sheet,
        student=replace(sheet.student, name=sheet.submission.group),
        submission=replace(sheet.submission, slip_days=0, slip_days_left=None),
        scores=tuple(scores),
    )


def make_page(book: Gradebook, sheet: Sheet) -> bytes:
    page = feedback.render(sheet, read_cells(book, sheet.submission.attempt))
    return page.encode(errors="replace")


def make_notebook(book: Gradebook, sheet: Sheet, name: str = "") -> bytes | None:
    """Make the notebook in a form that opens under this file name, or give None if none does."""
    attempt = sheet.submission.attempt
    own = _convert_cells(read_cells(book, attempt), read_file(book, attempt.digest) or b"")
    cells = _mend_ids(list(_add_feedback(sheet, own)))
    notebook = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    text = json.dumps(notebook, indent=1) + "\n"
    suffix = PurePosixPath(name.lower()).suffix
    if suffix == ".py":
        import jupytext

        script = jupytext.writes(jupytext.reads(text, "ipynb"), "py:percent")
        return str(script).encode(errors="replace")
    if suffix == ".zip":
        return zipped({f"{sheet.assignment.name}-feedback.ipynb": text.encode()})
    return text.encode() if suffix in NOTEBOOK_SUFFIXES or ".ipynb" in name.lower() else None


def _add_feedback(sheet: Sheet, cells: Sequence[Json]) -> Iterator[Json]:
    # An outdated result may be for a question that has since gone.
    titles = {asked.name: prompt_of(asked).title for asked in sheet.assignment.questions}
    rows, after = [], defaultdict(list)
    for score in sheet.scores:
        question = score.automatic
        row = titles.get(question.name, question.name), RESULTS[score.outcome], _show_points(score)
        rows.append(row)
        place = max((at for at in question.answer_cells if at < len(cells)), default=None)
        # Where the result does not say which cell holds a written answer, it is quoted.
        answer = question.answer if place is None and question.written else ""
        title, result, points = row
        text = _render(
            "question", score=score, title=title, result=result, points=points, answer=answer
        )
        after[place].append(_make_feedback_cell(indent(text, "> ", lambda _: True)))
    yield _make_feedback_cell(_render("summary", sheet=sheet, rows=rows))
    for index, cell in enumerate(cells):
        yield cell
        yield from after[index]
    yield from after[None]


def _show_points(score: Score) -> str:
    question = score.automatic
    if not question.possible:
        return "no points"
    earned = "?" if score.score is None else format_number(score.score)
    return f"{earned} / {format_number(question.possible)}{' bonus' if question.bonus else ''}"


def _render(template: str, **values: Any) -> str:
    return _load_templates().get_template(f"{template}.md.jinja").render(values).strip()


def _make_feedback_cell(text: str) -> Json:
    source = f"{FEEDBACK_MARK}\n\n{text}"
    return {"cell_type": "markdown", "id": "", "metadata": {"editable": False}, "source": source}


def _mend_ids(cells: list[Json]) -> list[Json]:
    """Replace the ids that would make the file invalid. The others stay, as they find the answers."""
    theirs, used = {cell["id"] for cell in cells}, set()
    fresh = (name for n in range(2 * len(cells)) if (name := f"feedback-{n}") not in theirs)
    for cell in cells:
        if cell["id"] in used or not CELL_ID.fullmatch(cell["id"]):
            cell["id"] = next(fresh)
        used.add(cell["id"])
    return cells


def _convert_cells(cells: Sequence[CellResult], handed_in: bytes) -> list[Json]:
    found = [_convert_cell(cell) for cell in cells]
    packed = _find_packed_files(handed_in)
    # A single notebook needs these to run again, and grading takes them out of its set-up cell.
    if packed and (first := next((cell for cell in found if cell["cell_type"] == "code"), None)):
        first["source"] = f"{packed}\n{first['source']}"
        first["metadata"]["cellView"] = "form"
    return found


def _convert_cell(cell: CellResult) -> Json:
    common = {"id": cell.id, "metadata": {}, "source": cell.source}
    if cell.is_code:
        ran = {"execution_count": cell.number, "outputs": list(_convert_outputs(cell))}
        return {"cell_type": "code", **common, **ran}
    pictures = {name: _drop_scripts(bundle) for name, bundle in cell.attachments.items()}
    return {"cell_type": "markdown", **common, **({"attachments": pictures} if pictures else {})}


def _convert_outputs(cell: CellResult) -> Iterator[Json]:
    for output in cell.outputs:
        if output.kind == "display":
            yield {
                "output_type": "display_data",
                "data": _drop_scripts(output.data),
                "metadata": {},
            }
        # `errors` says the same as an error's output, in plainer words.
        elif not (output.kind == "error" and cell.errors):
            stream = "stdout" if output.kind == "stdout" else "stderr"
            yield _make_stream(output.data.get("text/plain", ""), stream)
        if output.cut:
            yield _make_stream(f"\n{CUT}\n")
    yield from (_make_stream(f"{error}\n") for error in cell.errors)


def _make_stream(text: str, stream: str = "stderr") -> Json:
    return {"output_type": "stream", "name": stream, "text": text}


def _drop_scripts(bundle: MimeBundle) -> MimeBundle:
    kept = {kind: bundle[kind] for kind in INERT if kind in bundle}
    if "text/html" in bundle and (html := html_fragment(bundle["text/html"])):
        kept["text/html"] = str(html)
    return kept


def _find_packed_files(handed_in: bytes) -> str:
    match = PACKED.search(handed_in)
    try:
        return "".join(json.loads(b'[%s"]' % match[0])) if match else ""
    except (ValueError, TypeError):
        return ""


def escape_markdown(value: object) -> str:
    """Put text on one line of Markdown that stays text in Jupyter and Colab, but for `code`."""
    if isinstance(value, Markup):
        return value
    pieces = CODE.split(re.sub(r"\r\n?", "\n", str(value)).strip())
    return "".join(_show_code(text) if at % 2 else _escape(text) for at, text in enumerate(pieces))


def _show_code(text: str) -> str:
    # Backticks read better where the cell is shown as source, but don't guard against these.
    return f"<code>{_escape(text)}</code>" if re.search(r"[\\$|<]", text) else f"`{text}`"


def _escape(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        # Formulas are looked for after Markdown is laid out, but never across a tag.
        entity = f"&#{ord(match[0])};"
        return f"<span>{entity}</span>" if match[0] in "$\\" else entity

    return SPECIAL.sub(escape, text).replace("\n", "<br>")


@cache
def _load_templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        finalize=escape_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=format_number, time=show_time, svg_picture=svg_picture)
    return environment
