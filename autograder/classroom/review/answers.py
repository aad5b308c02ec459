"""An answer and its mark, as a page gets them."""

from dataclasses import dataclass

from markupsafe import Markup

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.pages.render.cells import some_cells
from autograder.classroom.results.marks import Mark, MarkBook
from autograder.classroom.results.marks.mark import automatic_score, stands_alone
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import number
from autograder.classroom.review.board.rows import basis_of, seen_of
from autograder.classroom.review.names import NameFilter
from autograder.course.question import Question
from autograder.grading.result import CellResult


@dataclass(frozen=True)
class ShownMark:
    # None for a mark that was taken back.
    score: float | None
    possible: float
    comment: str
    # The ticked items; None if the score was typed.
    met: list[int] | None
    marker: str
    time: str


@dataclass(frozen=True)
class Earlier:
    """A mark that no longer counts, why not, and the answer that it was for."""

    mark: ShownMark
    why: str
    answer: str


@dataclass(frozen=True)
class MarkState:
    """Where one student stands on one question."""

    student: str
    assignment: str
    question: str
    possible: float
    # Both come back with a mark, to show that it is for what is still there.
    basis: str
    seen: str
    mark: ShownMark | None
    earlier: Earlier | None
    # Those for this answer and then those for others, each the newest first.
    history: list[ShownMark]
    # The score that settles a doubt about it.
    proposed: float | None


def score_of(sheet: Sheet, question: str) -> Score | None:
    return next((score for score in sheet.scores if score.automatic.name == question), None)


def question_of(sheet: Sheet, name: str) -> Question | None:
    return next((each for each in sheet.assignment.questions if each.name == name), None)


def standing(book: MarkBook, sheet: Sheet, score: Score, names: NameFilter) -> MarkState:
    result, basis = score.automatic, basis_of(sheet, score)
    earlier = None
    if score.mark and score.stale:
        why = _why_stale(score.mark, score, sheet.submission.attempt)
        earlier = Earlier(shown(score.mark), why, names.hider(sheet)(score.mark.answer))
    history = book.history((sheet.student.key, sheet.assignment.name, result.name))
    history.sort(key=lambda mark: not mark.fits(result, sheet.submission.attempt))
    return MarkState(
        *(code_name(sheet.student.key), sheet.assignment.name, result.name, result.possible),
        *(basis, seen_of(basis, score)),
        mark=shown(score.counted) if score.counted else None,
        earlier=earlier,
        history=[shown(each) for each in history or filter(None, [score.mark])],
        proposed=result.doubt.proposed if result.doubt and not stands_alone(result) else None,
    )


def shown(mark: Mark) -> ShownMark:
    met = [tick.item for tick in mark.ticks if tick.met] if mark.ticks else None
    return ShownMark(mark.score, mark.possible, mark.comment, met, mark.marker, mark.time)


def _why_stale(mark: Mark, score: Score, attempt: str) -> str:
    result = score.automatic
    if mark.possible != result.possible:
        return f"The question is now worth {number(result.possible)}."
    if stands_alone(result) or mark.attempt is None:
        return "The answer has changed."
    if mark.attempt != attempt:
        return "Another attempt counts now."
    before, now = (
        "none" if each is None else number(each)
        for each in (mark.automatic, automatic_score(result))
    )
    return f"The automatic score has gone from {before} to {now}."


def rendered_answer(store: Store, sheet: Sheet, score: Score, names: NameFilter) -> Markup:
    """The answer's cells with what they printed and drew; empty if there is no answer."""
    result, cells = score.automatic, store.cells(sheet.submission)
    if own := [cells[at] for at in result.answer_cells if at < len(cells)]:
        return some_cells(names.cells(sheet, own))
    # A result from format 1 does not say which cells hold the answer.
    question, text = question_of(sheet, result.name), names.hider(sheet)(result.answer)
    is_code = not (question and question.is_prose)
    return some_cells([CellResult(0, text, is_code=is_code)] if text else [])
