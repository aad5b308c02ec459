"""Work out a sheet: one student's scores on one assignment, from the result, marks and policy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Row

from pydantic import Json

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Person,
    Submission,
    format_number,
    from_json,
    from_row,
)
from autograder.classroom.gradebook.results import make_failed_result
from autograder.grading.result import Outcome, QuestionResult, Result

# Three thirds written as 0.33 must still add up to full points.
ROUNDING = 0.0101
UNFINISHED = "Grading has not reached this notebook. Run the same `smac grade` command again."
CHANGED = (
    "The answer, its points or its rubric changed after it was marked, so it will be marked again."
)
REGRADED = (
    "The notebook or its automatic score changed after course staff set this score, "
    "so they will look at it again."
)


@dataclass(frozen=True)
class Tick:
    """One item of the rubric, and whether the answer met it."""

    # The same for every mark of a question that uses this item, however it is reworded.
    item: int
    text: str
    points: float
    met: bool


@dataclass(frozen=True, kw_only=True)
class Mark:
    """A mark on a written answer, or an override of an automatic score with its reason."""

    id: int
    # None for a mark that takes the one before it back.
    score: float | None
    comment: str
    # Empty if the score was typed.
    ticks: Json[tuple[Tick, ...]]
    # Who gave it, and when in seconds since 1970. They are empty and 0 where that is not known.
    marker: str
    time: float
    # The answer as it then was.
    answer: str
    possible: float
    automatic: float | None
    # Empty unless it is for one member of a group.
    person: str = ""

    @property
    def given_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.time).astimezone() if self.time else None

    @property
    def missed(self) -> list[Tick]:
        """The items that were not ticked. With full points, none is missed."""
        return [tick for tick in self.ticks if not tick.met and self.score != self.possible]


@dataclass(frozen=True)
class Ruling:
    """The share of a question's points that a TA gave to every answer with one mistake."""

    id: int
    share: float
    comment: str
    marker: str


@dataclass(frozen=True)
class Score:
    """One question's final score."""

    automatic: QuestionResult
    score: float | None
    outcome: Outcome
    # All that the student is told, as plain text.
    message: str
    # The mark that counts or, if `stale`, one that was given for something else.
    mark: Mark | None = None
    stale: bool = False
    ruling: Ruling | None = None
    # It changes with the answer and with its mark. A form quotes it, to say what was on screen.
    etag: str = ""
    # What identifies the answer, as in the table `answers`.
    content: str = ""
    stands_alone: bool = False

    @property
    def counted(self) -> Mark | None:
        return None if self.stale else self.mark

    @property
    def met(self) -> list[Tick]:
        """The rubric's items that were ticked. There are none if the score was typed."""
        return [tick for tick in self.counted.ticks if tick.met] if self.counted else []

    @property
    def missed(self) -> list[Tick]:
        return self.counted.missed if self.counted else []

    @property
    def comment(self) -> str:
        given = self.counted or self.ruling
        return given.comment if given else ""

    @property
    def marker(self) -> str:
        """Who gave the score. It is for staff, and is empty where that is not known."""
        given = self.counted or self.ruling
        return given.marker if given else ""


@dataclass(frozen=True)
class Sheet:
    """One student's scores on one assignment."""

    student: Person
    assignment: AssignmentInfo
    submission: Submission
    # It has no cells; `results.read_cells` gives them.
    result: Result
    scores: tuple[Score, ...]
    # Of the assignment and grader that gave the result; empty if grading has not reached it.
    fingerprint: str

    def find_score(self, question: str) -> Score | None:
        return next((score for score in self.scores if score.automatic.name == question), None)

    @property
    def unscaled(self) -> tuple[float, float]:
        """The sums of the questions' scores and of their points."""
        points = sum(score.automatic.possible for score in self.scores if not score.automatic.bonus)
        return sum(score.score or 0 for score in self.scores), points

    @property
    def possible(self) -> float:
        return self.assignment.scale.possible(self.unscaled[1])

    @property
    def earned(self) -> float:
        """The points so far, which is not a grade while `total` is None."""
        return self.assignment.scale.earned(*self.unscaled)

    @property
    def deduction(self) -> float:
        """The points that lateness costs. `total` is less by them, and `earned` is not."""
        if self.submission.past_cut_off:
            return self.earned
        return min(self.earned, self.possible * self.submission.penalty)

    @property
    def total(self) -> float | None:
        """The grade, or None while anything that it depends on waits."""
        unscored = any(score.score is None for score in self.scores)
        if unscored or self.submission.hold or self.assignment.without_points:
            return None
        return self.earned - self.deduction

    @property
    def status(self) -> str:
        """The word for what holds up the total; empty if there is one."""
        if self.total is not None:
            return ""
        faulty = any(score.outcome == "not_graded" for score in self.scores)
        return "not_graded" if faulty else "needs_review"

    @property
    def at_most(self) -> float:
        """The total if all that waits for a score got full points."""
        scores = tuple(
            replace(score, score=score.automatic.possible) if score.score is None else score
            for score in self.scores
        )
        at_best = replace(self, scores=scores)
        return at_best.earned - at_best.deduction


def read_sheets(book: Gradebook, **columns: str) -> Iterator[Sheet]:
    """Give the sheets of the attempts that count, one at a time, by student and then assignment."""
    return make_sheets(book, book.submissions("counts", **columns))


def read_sheet(book: Gradebook, student: str, assignment: str) -> Sheet | None:
    return next(iter([*read_sheets(book, student=student, assignment=assignment)]), None)


def make_sheets(book: Gradebook, submissions: Iterable[Submission]) -> Iterator[Sheet]:
    """Give the sheet that each of these readable attempts has, or would have if it counted."""
    assignments = book.assignments()
    for submission in submissions:
        attempt, student = submission.attempt, submission.student
        info = assignments[attempt.assignment]
        if stored := book.find("results", work=attempt.work):
            result, fingerprint = from_json(Result, stored[0]["json"]), stored[0]["fingerprint"]
        else:
            result, fingerprint = make_failed_result(info, UNFINISHED, UNFINISHED), ""
        own = {"student": student, "assignment": info.name, "attempt": attempt.id}
        rows = {row["question"]: row for row in book.find("marked_answers", **own)}
        scores = []
        for question in result.questions:
            if question.written and not question.possible:
                # It came without points, and a TA may have given it some.
                asked = info.find_question(question.name)
                question = replace(question, possible=asked.points if asked else 0)
            row = rows.get(question.name)
            scores.append(_read_score(book, question, row) if row else make_score(question))
        person = book.people("key = ?", student)[student]
        yield Sheet(person, info, submission, result, tuple(scores), fingerprint)


def _read_score(book: Gradebook, question: QuestionResult, row: Row) -> Score:
    """Give the score that a row of `marked_answers` says an answer has."""
    mark = row["mark"] and from_row(Mark, *book.find("marks", id=row["mark"]))
    if mark and not row["stale"]:
        mark = _follow_edits(book, mark, row["assignment"], question.name)
    ruling = row["ruling"] and from_row(Ruling, *book.find("rulings", id=row["ruling"]))
    score = make_score(question, mark, bool(row["stale"]), ruling)
    return replace(score, **{name: row[name] for name in ("etag", "content", "stands_alone")})


def _follow_edits(book: Gradebook, mark: Mark, assignment: str, question: str) -> Mark:
    """Give a mark with today's words and points for its ticks, and today's words for its comment."""
    for edit in book.find("rewordings", assignment=assignment, question=question):
        if mark.comment == edit["old"] and mark.id <= edit["last_mark"]:
            mark = replace(mark, comment=edit["new"])
    query = """SELECT id, text, points FROM rubric WHERE state = 'listed'
        AND id = (SELECT coalesce(same_as, id) FROM rubric WHERE id = ?)"""
    ticks = tuple(
        Tick(item, text, points, tick.met)
        for tick in mark.ticks
        for item, text, points in book.run(query, tick.item)
    )
    if ticks == mark.ticks:
        return mark
    return replace(mark, ticks=ticks, score=add_up_ticks(ticks, mark.possible))


def make_score(
    question: QuestionResult,
    mark: Mark | None = None,
    stale: bool = False,
    ruling: Ruling | None = None,
) -> Score:
    """Lay a mark, or else a ruling, over a question's automatic result."""
    if mark and question.doubt:
        # Its own message says that staff will look, which they now have.
        question = replace(question, message=question.doubt.message)
    score, outcome, message = question.score, question.outcome, question.message
    if stale:
        score, outcome, message = None, "needs_review", CHANGED if question.written else REGRADED
    elif mark:
        score, message = mark.score, _word_mark(question, mark)
    elif ruling:
        score = round(ruling.share * question.possible, 4)
        message = f"{question.message} Score set by course staff: {ruling.comment}"
    if (mark or ruling) and not stale:
        outcome = "passed" if score == question.possible else "partial" if score else "failed"
    return Score(question, score, outcome, message, mark, stale, ruling)


def _word_mark(question: QuestionResult, mark: Mark) -> str:
    if question.written:
        lost = [f"Missed ({format_number(tick.points)}): {tick.text}" for tick in mark.missed]
        return " ".join(["Marked by course staff.", *lost, mark.comment]).strip()
    if mark.comment:
        return f"Score set by course staff: {mark.comment}"
    return f"Course staff confirmed the automatic score. {question.message}".strip()


def add_up_ticks(ticks: Sequence[Tick], possible: float) -> float:
    met = [tick.points for tick in ticks if tick.met]
    total = round(sum(met), 4)
    rounded_down = len(met) == len(ticks) > 1 and possible - total <= ROUNDING
    return possible if total > possible or rounded_down else total
