"""The little that lists and queues need to know of a sheet."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.classroom.results.attention import Concern, sheet_concerns
from autograder.classroom.results.marks.book import MarkKey
from autograder.classroom.results.marks.mark import automatic_score, stands_alone, unspaced
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.grading.result import DoubtCause


@dataclass(frozen=True, slots=True)
class QuestionTopic:
    assignment: str
    question: str


@dataclass(frozen=True, slots=True)
class DoubtTopic:
    cause: DoubtCause
    subject: str


# What the answers in one queue share.
Topic = QuestionTopic | DoubtTopic


@dataclass(slots=True)
class Entry:
    """One student's answer in a queue. Its row holds the same object, so both see a shared mark."""

    topic: Topic
    key: MarkKey
    # Equal for answers that can share a mark, and for those of them that also have the same one.
    basis: str
    seen: str
    marked: bool
    attempt: str
    # Whether it can take its group's mark without its sheet being read, before or after.
    simple: bool


@dataclass(frozen=True, slots=True)
class SheetRow:
    entries: tuple[Entry, ...]
    concerns: tuple[Concern, ...]
    blank: tuple[QuestionTopic, ...]
    # Differs whenever a page would show this sheet differently.
    stamp: int
    # The other name whose marks this sheet may show.
    handed_in_by: str = ""


def row_of(sheet: Sheet) -> SheetRow:
    blank = tuple(
        QuestionTopic(sheet.assignment.name, score.automatic.name)
        for score in sheet.scores
        if score.automatic.written and score.outcome == "not_attempted"
    )
    scores = [(score.score, score.revision, score.message) for score in sheet.scores]
    stamp = hash(repr((sheet.submission, sheet.total, scores)))
    entries, concerns = tuple(_entries(sheet)), tuple(sheet_concerns(sheet))
    return SheetRow(entries, concerns, blank, stamp, sheet.submission.handed_in_by)


def _entries(sheet: Sheet) -> Iterator[Entry]:
    for score in sheet.scores:
        result = score.automatic
        topics: list[Topic] = []
        # A blank answer has its zero already, and after a fault there is no answer to show.
        if result.written and (score.mark or score.outcome == "needs_review"):
            topics.append(QuestionTopic(sheet.assignment.name, result.name))
        # An answer that is there to be read is never given a proposed score.
        if result.doubt and not stands_alone(result):
            topics.append(DoubtTopic(result.doubt.cause, result.doubt.subject))
        key = (sheet.student.key, sheet.assignment.name, result.name)
        for topic in topics:
            basis = basis_of(sheet, score)
            seen, marked = seen_of(basis, score), score.score is not None
            yield Entry(
                topic, key, basis, seen, marked, sheet.submission.attempt, _is_simple(sheet, score)
            )


def _is_simple(sheet: Sheet, score: Score) -> bool:
    """Whether a new mark would set no other aside, and would change nothing else in the row."""
    result = score.automatic
    waits = stands_alone(result) and result.outcome == "needs_review" and not result.doubt
    is_latest = score.revision == (score.counted.revision if score.counted else 0)
    named = any(result.name in each.questions for each in sheet.result.attention)
    return waits and is_latest and not (named or sheet.submission.handed_in_by)


def basis_of(sheet: Sheet, score: Score) -> str:
    """A digest of what a mark would be given for."""
    result = score.automatic
    asked = (sheet.assignment.name, result.name, float(result.possible))
    if stands_alone(result):
        return digest(asked, unspaced(result.answer), result.pictures_digest)
    return digest(asked, sheet.student.key, sheet.submission.attempt, automatic_score(result))


def seen_of(basis: str, score: Score) -> str:
    """A digest of an answer and its mark. A new mark must quote it, so it buries nothing unseen."""
    mark = score.mark
    if mark is None:
        return digest(basis)
    met = [tick.item for tick in mark.ticks if tick.met]
    return digest(basis, mark.score, mark.comment, met, score.stale and unspaced(mark.answer))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
