"""Save a mark for one student or a group, except where that would bury what the TA has not seen."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from pydantic import BaseModel, ConfigDict, Field

from autograder.classroom.results.marks import Mark, MarkBook, MarkConflict, open_marks
from autograder.classroom.results.marks.book import MarkKey
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.results.scores import Score, final_score
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.review.answers import question_of, score_of, shown
from autograder.classroom.review.board.board import Board
from autograder.classroom.review.board.queues import Group
from autograder.classroom.review.board.rows import Entry, QuestionTopic, basis_of, seen_of
from autograder.errors import UserError

LONGEST_COMMENT = 10_000
GONE = "This answer is no longer in the results."


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Marking(Request):
    student: str
    assignment: str
    question: str
    basis: str
    seen: str
    # Whether it is also for everyone else with this answer and this mark.
    together: bool = False
    # None takes the mark back.
    score: float | None = Field(strict=True)
    comment: str = Field(default="", max_length=LONGEST_COMMENT)
    # The ticked items; None if the score was typed.
    met: list[int] | None = None


def save(board: Board, store: Store, marking: Marking, marker: str) -> bool:
    """Whether the student named now has this mark. If not, it was saved for no one."""
    with board.current() as index:
        student = board.students.get(marking.student)
        key = (student.key if student else "", marking.assignment, marking.question)
        group: Group = {}
        if marking.together:
            queue = index.queue(QuestionTopic(marking.assignment, marking.question))
            group = queue.group(marking.basis, marking.seen)
        with open_marks(board.folder, write=True) as book:
            # A group may be much of the class, so only those that need it are read.
            exact = board.is_exact(book)
            simple = {at: it for at, it in group.items() if exact and it.simple and it.key != key}
            others = (it.key for at, it in group.items() if at not in simple)
            found = current_scores(board, store, dict.fromkeys([key, *others]))
            if key not in found:
                raise UserError(GONE)
            sheet, score = found[key]
            if not _as_seen(sheet, score, marking.seen):
                return basis_of(sheet, score) == marking.basis and _has_already(score, marking)
            mark = _give(book, found.values(), marking, marker)
            if simple:
                attempts = {each.key[0]: each.attempt for each in simple.values()}
                book.share(mark, marking.assignment, marking.question, attempts)
            change = book.last_change()
        if simple:
            now = final_score(score.automatic, mark, sheet.submission.attempt)
            board.follow_shared(simple, seen_of(marking.basis, now), mark.score is not None, change)
    return True


def _give(
    book: MarkBook, found: Collection[tuple[Sheet, Score]], marking: Marking, marker: str
) -> Mark:
    """Mark each of these that is still as the TA saw it. The first is, and its mark is given back."""
    question = question_of(next(iter(found))[0], marking.question)
    scheme = Scheme(book, marking.assignment, question) if question else None
    ticked = marking.score is not None and marking.met is not None
    ticks = scheme.ticks(marking.met or ()) if scheme and ticked else ()
    first, *_ = (
        book.give(
            (sheet.student.key, marking.assignment),
            score.automatic,
            attempt=sheet.submission.attempt,
            score=marking.score,
            comment=marking.comment,
            ticks=ticks,
            marker=marker,
            revision=score.revision,
        )
        for sheet, score in found
        if _as_seen(sheet, score, marking.seen)
    )
    if scheme and marking.together and marking.score is not None:
        scheme.offer_comment(first)
    return first


def settle(
    board: Board, store: Store, doubts: list[Entry], *, full: bool, comment: str, marker: str
) -> None:
    """Give each of these doubts its proposed score, or else full points."""
    found = current_scores(board, store, [entry.key for entry in doubts])
    with open_marks(board.folder, write=True) as book:
        for entry in doubts:
            if entry.key in found and _as_seen(*found[entry.key], entry.seen):
                _settle(book, *found[entry.key], full, comment, marker)


def _settle(
    book: MarkBook, sheet: Sheet, score: Score, full: bool, comment: str, marker: str
) -> None:
    result = score.automatic
    if result.doubt:
        with suppress(MarkConflict):  # another marker has just settled this one
            book.give(
                (sheet.student.key, sheet.assignment.name),
                result,
                attempt=sheet.submission.attempt,
                score=result.possible if full else result.doubt.proposed,
                comment=comment,
                marker=marker,
                revision=score.revision,
            )


def adopt_marks(store: Store, students: Iterable[str]) -> None:
    """Make the marks that came with work under another name, such as a group's, these students' own.

    Otherwise they would be lost when the first name's answer is marked again.
    """
    found = [sheet for student in students for sheet in sheets(store, student=student)]
    with open_marks(store.folder, write=True) as book:
        for sheet in found:
            key = (sheet.student.key, sheet.assignment.name)
            own, attempt = book.of_sheet(*key), sheet.submission.attempt
            for score in sheet.scores:
                mine = own.get(score.automatic.name)
                unchanged = score.revision == (mine.revision if mine else 0)
                is_own = mine and mine.given_for(score.automatic, attempt)
                if score.counted and unchanged and not is_own:
                    book.add(key, score.automatic, attempt, score.counted)


def current_scores(
    board: Board, store: Store, keys: Iterable[MarkKey]
) -> dict[MarkKey, tuple[Sheet, Score]]:
    keys = list(keys)
    read = board.sheets(store, {key[:2] for key in keys})
    return {
        key: (sheet, score)
        for key in keys
        if (sheet := read.get(key[:2])) and (score := score_of(sheet, key[2]))
    }


def _as_seen(sheet: Sheet, score: Score, seen: str) -> bool:
    return seen_of(basis_of(sheet, score), score) == seen


def _has_already(score: Score, marking: Marking) -> bool:
    """Whether this very mark is there, as when the reply to a save went missing."""
    if score.counted is None:
        return marking.score is None and not score.stale
    mark = shown(score.counted)
    given = (marking.score, marking.comment.strip(), marking.met and sorted(marking.met))
    return (mark.score, mark.comment, mark.met) == given
