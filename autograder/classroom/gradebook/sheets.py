"""Work out a sheet: one student's scores on one assignment, from the result, marks and policy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Person,
    Submission,
    format_number,
    from_json,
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
    ticks: tuple[Tick, ...]
    # Who gave it, and when in ISO form. Both are empty where that is not known.
    marker: str
    time: str
    # What it was given for: the attempt's id, and the answer as it then was.
    attempt: str
    content: str | None
    answer: str
    possible: float
    automatic: float | None
    question: str = ""
    # Empty unless it is for one member of a group.
    person: str = ""
    # Equal for marks that say the same.
    look: str = ""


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
    def met(self) -> tuple[Tick, ...]:
        """The rubric's items that were ticked. There are none if the score was typed."""
        return tuple(tick for tick in self.counted.ticks if tick.met) if self.counted else ()

    @property
    def missed(self) -> tuple[Tick, ...]:
        return _list_missed(self.counted) if self.counted else ()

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
        return self._deduct(self.earned)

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
        waiting = sum(score.automatic.possible for score in self.scores if score.score is None)
        earned, points = self.unscaled
        most = self.assignment.scale.earned(earned + waiting, points)
        return most - self._deduct(most)

    @property
    def outdated(self) -> bool:
        """Whether others have since been graded with a changed assignment or grader."""
        return self.fingerprint not in ("", self.assignment.fingerprint)

    def _deduct(self, earned: float) -> float:
        if self.submission.past_cut_off:
            return earned
        return min(earned, self.possible * self.submission.penalty)


def read_sheets(
    book: Gradebook, *, student: str | None = None, assignment: str | None = None
) -> Iterator[Sheet]:
    """Give the sheets of the attempts that count, one at a time, by student and then assignment."""
    return make_sheets(book, book.submissions(student, assignment, where="counts"))


def read_sheet(book: Gradebook, student: str, assignment: str) -> Sheet | None:
    with book.reading():
        return next(iter([*read_sheets(book, student=student, assignment=assignment)]), None)


def make_sheets(book: Gradebook, submissions: Iterable[Submission]) -> Iterator[Sheet]:
    """Give the sheet that each of these readable attempts has, or would have if it counted."""
    assignments = book.assignments()
    read_edits = cache(partial(_read_edits, book))
    for submission in submissions:
        attempt, person = submission.attempt, book.person(submission.student)
        assert person is not None
        info = assignments[attempt.assignment]
        query = "SELECT json, fingerprint FROM results WHERE work = ?"
        if stored := book.run(query, (attempt.work,)).fetchone():
            result, fingerprint = _add_given_points(from_json(Result, stored[0]), info), stored[1]
        else:
            result, fingerprint = make_failed_result(info, UNFINISHED, UNFINISHED), ""
        query = """SELECT question, mark, stale, ruling, etag, content, stands_alone
            FROM marked_answers WHERE student = ? AND assignment = ? AND attempt = ?"""
        rows = {row[0]: row[1:] for row in book.run(query, (person.key, info.name, attempt.id))}
        scores = []
        for question in result.questions:
            mark_id, stale, ruling_id, *identity = rows.get(question.name, (None, False, None))
            mark = read_marks(book, "id = ?", mark_id)[0] if mark_id else None
            if mark and not stale:
                mark = _apply_edits(mark, read_edits(info.name, question.name))
            ruling = find_ruling(book, "id = ?", ruling_id) if ruling_id else None
            scores.append(make_score(question, mark, bool(stale), ruling, *identity))
        yield Sheet(person, info, submission, result, tuple(scores), fingerprint)


def _add_given_points(result: Result, info: AssignmentInfo) -> Result:
    """Put in the points that a TA gave to the written questions which came without any."""
    if all(question.possible or not question.written for question in result.questions):
        return result
    points = {question.name: question.points for question in info.questions if question.written}
    questions = tuple(
        question if question.possible else replace(question, possible=points.get(question.name, 0))
        for question in result.questions
    )
    return replace(result, questions=questions)


def make_score(
    question: QuestionResult,
    mark: Mark | None = None,
    stale: bool = False,
    ruling: Ruling | None = None,
    etag: str = "",
    content: str = "",
    stands_alone: bool = False,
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
    return Score(
        question, score, outcome, message, mark, stale, ruling, etag, content, stands_alone
    )


def _word_mark(question: QuestionResult, mark: Mark) -> str:
    if question.written:
        lost = [
            f"Missed ({format_number(tick.points)}): {tick.text}" for tick in _list_missed(mark)
        ]
        return " ".join(["Marked by course staff.", *lost, mark.comment]).strip()
    if mark.comment:
        return f"Score set by course staff: {mark.comment}"
    return f"Course staff confirmed the automatic score. {question.message}".strip()


def _list_missed(mark: Mark) -> tuple[Tick, ...]:
    """List the items that a mark did not tick. With full points, none is missed."""
    if mark.score == mark.possible:
        return ()
    return tuple(tick for tick in mark.ticks if not tick.met)


def add_up_ticks(ticks: Sequence[Tick], possible: float) -> float:
    met = [tick.points for tick in ticks if tick.met]
    total = round(sum(met), 4)
    rounded_down = len(met) == len(ticks) > 1 and possible - total <= ROUNDING
    return possible if total > possible or rounded_down else total


def read_marks(book: Gradebook, where: str, *values: object) -> list[Mark]:
    """Give marks as they were given, the newest first."""
    rows = book.run(f"SELECT * FROM marks WHERE {where} ORDER BY time DESC, id DESC", values)
    names, marks = [column[0] for column in rows.description], []
    for row in rows:
        fields = dict(zip(names, row, strict=True))
        when = datetime.fromtimestamp(fields["time"]).astimezone()
        fields["time"] = when.isoformat(timespec="seconds") if fields["time"] else ""
        fields["ticks"] = from_json(tuple[Tick, ...], fields["ticks"])
        marks.append(Mark(**fields))
    return marks


def find_ruling(book: Gradebook, where: str, *values: object) -> Ruling | None:
    """Give the newest of these rulings, unless it takes the one before it back."""
    query = f"SELECT id, share, comment, marker FROM rulings WHERE {where} ORDER BY id DESC"
    row = book.run(query, values).fetchone()
    return Ruling(*row) if row and row[1] is not None else None


@dataclass(frozen=True)
class _Edits:
    """A question's rubric as it is now, and the rewordings of its comments."""

    # For each id that a tick may have: the item's id, words and points today.
    items: Mapping[int, tuple[int, str, float]]
    # The old words, the new ones, and the last mark that was given before the change.
    rewordings: Sequence[tuple[str, str, int]]


def _read_edits(book: Gradebook, assignment: str, question: str) -> _Edits:
    items = book.run(
        """SELECT ticked.id, item.id, item.text, item.points FROM rubric AS ticked
        JOIN rubric AS item ON item.id = coalesce(ticked.same_as, ticked.id)
        WHERE ticked.assignment = ? AND ticked.question = ? AND item.state = 'listed'""",
        (assignment, question),
    )
    rewordings = book.run(
        """SELECT old, new, last_mark FROM rewordings WHERE assignment = ? AND question = ?
        ORDER BY rowid""",
        (assignment, question),
    )
    return _Edits({row[0]: row[1:] for row in items}, rewordings.fetchall())


def _apply_edits(mark: Mark, edits: _Edits) -> Mark:
    """Give a mark with today's words and points for its ticks, and today's words for its comment."""
    for old, new, last_mark in edits.rewordings:
        if mark.comment == old and mark.id <= last_mark:
            mark = replace(mark, comment=new)
    ticks = tuple(
        Tick(*edits.items[tick.item], met=tick.met)
        for tick in mark.ticks
        if tick.item in edits.items
    )
    if ticks == mark.ticks:
        return mark
    return replace(mark, ticks=ticks, score=add_up_ticks(ticks, mark.possible))
