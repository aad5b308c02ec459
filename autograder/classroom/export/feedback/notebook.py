"""A student's notebook as it ran, with the scores, hints and comments after each answer."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from textwrap import indent
from typing import Any

from autograder.classroom.export.feedback.markdown import templates
from autograder.classroom.export.feedback.work_cells import Json, work_cells
from autograder.classroom.export.work import Work
from autograder.classroom.pages.prompts import prompt_of
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import number
from autograder.disk import zipped
from autograder.grading.result import Outcome
from autograder.notebooks.cells import FEEDBACK_MARK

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


def feedback_notebook(store: Store, work: Work) -> Json:
    if sheet := work.sheet:
        handed_in = store.archive.read(sheet.submission.digest) or b""
        cells = list(_with_feedback(sheet, work_cells(store.cells(sheet.submission), handed_in)))
    else:
        cells = [_ours(_rendered("not_graded", records=work.unread))]
    return {"cells": _with_ids(cells), "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}


def as_file(notebook: Json, name: str, assignment: str) -> bytes | None:
    """In a form that opens under this name, if any does. Canvas keeps the student's own name for it."""
    suffix = PurePosixPath(name.lower()).suffix
    text = json.dumps(notebook, indent=1) + "\n"
    if suffix == ".py":
        import jupytext

        script = jupytext.writes(jupytext.reads(text, "ipynb"), "py:percent")
        return str(script).encode(errors="replace")
    if suffix == ".zip":
        return zipped({f"{assignment}-feedback.ipynb": text.encode()})
    return text.encode() if suffix in NOTEBOOK_SUFFIXES or ".ipynb" in name.lower() else None


def _with_feedback(sheet: Sheet, cells: Sequence[Json]) -> Iterator[Json]:
    # An outdated result may be for a question that has since gone.
    titles = {each.name: prompt_of(each).title for each in sheet.assignment.questions}
    rows, after = [], defaultdict(list)
    for score in sheet.scores:
        question = score.automatic
        row = titles.get(question.name, question.name), RESULTS[score.outcome], _points(score)
        rows.append(row)
        place = max((at for at in question.answer_cells if at < len(cells)), default=None)
        # Where the result does not say which cell holds a written answer, it is quoted.
        answer = question.answer if place is None and question.written else ""
        title, result, points = row
        text = _rendered(
            "question", score=score, title=title, result=result, points=points, answer=answer
        )
        after[place].append(_ours(indent(text, "> ", lambda _: True)))
    yield _ours(_rendered("summary", sheet=sheet, rows=rows))
    for index, cell in enumerate(cells):
        yield cell
        yield from after[index]
    yield from after[None]


def _points(score: Score) -> str:
    question = score.automatic
    if not question.possible:
        return "no points"
    earned = "?" if score.score is None else number(score.score)
    return f"{earned} / {number(question.possible)}{' bonus' if question.bonus else ''}"


def _rendered(template: str, **values: Any) -> str:
    return templates().get_template(f"{template}.md.jinja").render(values).strip()


def _ours(text: str) -> Json:
    source = f"{FEEDBACK_MARK}\n\n{text}"
    return {"cell_type": "markdown", "id": "", "metadata": {"editable": False}, "source": source}


def _with_ids(cells: list[Json]) -> list[Json]:
    """A cell keeps its id, by which its answer is found, unless that would make the file invalid."""
    theirs, used = {cell["id"] for cell in cells}, set()
    fresh = (name for n in range(2 * len(cells)) if (name := f"feedback-{n}") not in theirs)
    for cell in cells:
        if cell["id"] in used or not CELL_ID.fullmatch(cell["id"]):
            cell["id"] = next(fresh)
        used.add(cell["id"])
    return cells
