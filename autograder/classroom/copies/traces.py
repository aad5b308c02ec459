"""What a student left in a notebook that another could have only by chance or by copying."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from autograder.classroom.pages.render.sanitise import lift_pictures
from autograder.classroom.pages.report.tally import placeless
from autograder.classroom.results.sheets import Sheet
from autograder.grading.result import CellResult, QuestionResult

TraceKind = Literal["written", "picture", "comments", "added_cell", "cell_id", "wrong_result"]

MOST_CELLS = 200
LONGEST_TEXT = 20_000
# The build's ids, even those of an earlier handout: an answer's, or 12 digits of a cell's hash.
HANDED_OUT_ID = re.compile(r"answer-.*|[0-9a-f]{12}")
# Jupyter and Colab draw a new cell's id at random, but some tools number the cells.
COUNTED_ID = re.compile(r".{0,5}|\d{1,7}|[A-Za-z_ -]+[-_ ]\d{1,4}|cell\d+")
COMMENT = re.compile(r"(?:^|\s)#(.*)")


@dataclass(frozen=True)
class CopyTrace:
    kind: TraceKind
    # A question's name, or empty for a cell that answers none.
    question: str
    text: str
    is_code: bool = False
    # What must be equal in two notebooks. Where it is empty, the text's phrases are compared.
    key: str = ""
    # Its index among the notebook's cells, for a cell that answers no question.
    cell: int | None = None


def traces(sheet: Sheet, cells: Sequence[CellResult]) -> Iterator[CopyTrace]:
    prose = {each.name for each in sheet.assignment.questions if each.is_prose}
    answers = [score.automatic for score in sheet.scores]
    for result in answers:
        yield from _in_answer(result, is_prose=result.name in prose)
    answering = {index for result in answers for index in result.answer_cells}
    own = (
        (index, cell)
        for index, cell in enumerate(cells)
        if not cell.unchanged and not HANDED_OUT_ID.fullmatch(cell.id)
    )
    for index, cell in islice(own, MOST_CELLS):
        text = _text(cell.source)
        if not COUNTED_ID.fullmatch(cell.id):
            yield CopyTrace("cell_id", "", text, cell.is_code, key=cell.id, cell=index)
        if index not in answering and not any(text.strip() in each.answer for each in answers):
            yield CopyTrace("added_cell", "", text, cell.is_code, cell=index)


def _in_answer(result: QuestionResult, *, is_prose: bool) -> Iterator[CopyTrace]:
    name, text = result.name, _text(result.answer)
    if is_prose:
        yield CopyTrace("written", name, text)
        if result.pictures_digest:
            yield CopyTrace("picture", name, text, key=f"{name} {result.pictures_digest}")
        return
    # Right code is often equal by chance, but the remarks in it are not.
    if comments := COMMENT.findall(text):
        yield CopyTrace("comments", name, "\n".join(f"#{line}" for line in comments))
    # A hint means that the mistake is a well-known one.
    if result.outcome in ("partial", "failed") and not result.hint:
        yield CopyTrace("wrong_result", name, text, True, key=f"{name} {placeless(result.message)}")


def _text(source: str) -> str:
    return lift_pictures(source)[0][:LONGEST_TEXT]
