"""Write `report.html`, which tells what to teach again. It names no one in the class."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from markupsafe import Markup

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.sheets import Score, Sheet
from autograder.classroom.pages import render
from autograder.classroom.pages.names import NameFilter
from autograder.course.question import Question
from autograder.grading.result import QuestionResult

FILE_NAME = "report.html"
MOST_GROUPS = 5
# One mistake stands in a different place in each notebook.
PLACE = re.compile(r"\b([Cc])ell \d+(?:, line \d+)?")
PLACE_IN_BRACKETS = re.compile(r" \(cell \d+(?:, line \d+)?\)")
LONGEST_EXAMPLE = 1_200
# A name drawn in a picture can't be hidden.
PICTURE = re.compile(r"!\[[^\]]{0,200}\]\([^)]{0,400}\)|<img\b[^>]{0,400}>", re.IGNORECASE)
# What a group's answers share. A `message` is that of a wrong result which has no hint.
Kind = Literal["hint", "message", "item", "comment", "blank", "no_comment"]


@dataclass
class Group:
    """Answers that lost points in one way. The shortest is their example, and `student` gave it."""

    kind: Kind
    text: str
    tally: "QuestionTally"
    student: str
    example: QuestionResult
    count: int = 0
    points_lost: float = 0

    @property
    def heading(self) -> str:
        # Staff's own wording loses only what reads as a name.
        return self._hide_names(self.text, strict=self.kind == "message")

    @property
    def problem(self) -> str:
        """What the checks said of the example, before the hint."""
        problem = self.example.message.removesuffix(self.example.hint).strip()
        return self._hide_names(problem) if self.kind == "hint" else ""

    @property
    def answer(self) -> Markup:
        if self.kind in ("blank", "no_comment") or not self.example.answer:
            return Markup()
        text = PICTURE.sub("(a picture)", render.lift_pictures(self.example.answer)[0])
        # Hidden first, since half of a name would not be known for one.
        text = self._hide_names(text[: 2 * LONGEST_EXAMPLE])
        show = render.markdown if self.tally.question.is_prose else render.python_source
        rest = render.notice("Cut short.") if len(text) > LONGEST_EXAMPLE else ""
        return show(text[:LONGEST_EXAMPLE]) + rest

    def _hide_names(self, text: str, *, strict: bool = True) -> str:
        return self.tally.names.text(self.student, self.tally.assignment, text, strict=strict)


@dataclass
class QuestionTally:
    assignment: str
    question: Question
    names: NameFilter
    outcomes: Counter[str] = field(default_factory=Counter)
    points_lost: float = 0
    groups: dict[tuple[Kind, str], Group] = field(default_factory=dict)
    # Whether each student earned full points.
    responses: dict[str, bool] = field(default_factory=dict)

    @property
    def waiting(self) -> int:
        return self.outcomes["needs_review"] + self.outcomes["not_graded"]

    @property
    def scored(self) -> int:
        return self.outcomes.total() - self.waiting

    @property
    def can_be_rated(self) -> bool:
        # Blank answers are scored first, so a half-marked question looks far harder than it is.
        return self.waiting <= MOST_WAITING * self.scored and len(self.responses) >= FEWEST_STUDENTS

    def add(self, student: str, score: Score, *, worked: bool) -> None:
        self.outcomes[score.outcome] += 1
        # An untouched handout says nothing of ability, or of which question is the harder.
        if score.score is not None and worked:
            self.responses[student] = score.outcome == "passed"
        if score.score is None or score.outcome == "passed":
            return
        result, lost = score.automatic, score.automatic.possible - score.score
        self.points_lost += lost
        for kind, text, points in _list_reasons(score, lost):
            group = self.groups.setdefault((kind, text), Group(kind, text, self, student, result))
            group.count += 1
            group.points_lost += points
            if 0 < len(result.answer) < (len(group.example.answer) or math.inf):
                group.student, group.example = student, result

    def list_groups(self, kind: Kind) -> tuple[list[Group], int]:
        """List the commonest groups of a kind, and count the answers in the rest."""
        groups = [group for group in self.groups.values() if group.kind == kind]
        groups.sort(key=lambda group: (-group.count, group.text))
        shared = [group for group in groups if group.count > 1 or kind != "message"]
        shown = shared if kind == "item" else shared[:MOST_GROUPS]
        return shown, sum(group.count for group in groups[len(shown) :])


def _list_reasons(score: Score, lost: float) -> Iterator[tuple[Kind, str, float]]:
    """Give each group that an answer is in, with the points that it lost there."""
    result = score.automatic
    if score.outcome == "not_attempted":
        yield "blank", "Left blank.", lost
        return
    # Items may be worth more in all than the question is, and then each cost only its share.
    worth = max(sum(tick.points for tick in score.missed), lost)
    for tick in score.missed:
        yield "item", tick.text, tick.points * lost / worth if worth else 0
    # The reason for an override, and a word to one member of a group, may well be private.
    is_personal = score.counted and (score.counted.person or not result.written)
    if score.comment and not is_personal:
        yield "comment", score.comment, lost
    elif result.written and not score.comment:
        yield "no_comment", "Marked down with no comment.", lost
        if not score.missed:
            yield "no_comment", "With no rubric item either, and so told no reason.", lost
    if not result.written and result.outcome not in ("passed", "not_attempted"):
        text = PLACE_IN_BRACKETS.sub("", result.hint or result.message)
        text = PLACE.sub(lambda match: "A cell" if match[1] == "C" else "a cell", text)
        yield "hint" if result.hint else "message", text, lost


BARS = 10
# With fewer final totals than this, those at hand are mostly of students who wrote nothing.
MOSTLY = 0.9


class Histogram:
    def __init__(self, scores: list[float], possible: float, *, coded_only: bool = False) -> None:
        self.scores, self.possible, self.coded_only = scores, possible, coded_only
        highest = round(max(possible, 1, *scores), 4)
        self.step = math.ceil(highest / BARS)
        counts = Counter(int(round(score / self.step, 6)) for score in scores)
        # Each bar's lowest score and its count.
        self.bars = [(at * self.step, counts[at]) for at in range(int(highest / self.step) + 1)]
        self.middle = (statistics.fmean(scores), statistics.median(scores)) if scores else None


@dataclass
class AssignmentTally:
    info: AssignmentInfo
    questions: dict[str, QuestionTally]
    notebooks: int = 0
    late: int = 0
    # Each student's points on the coded questions, and in all; only those that are final.
    coded: list[float] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)

    @property
    def histogram(self) -> Histogram:
        coded = sum(it.points for it in self.info.questions if not (it.written or it.bonus))
        if 0 < coded < self.info.points and len(self.totals) < MOSTLY * len(self.coded):
            return Histogram(self.coded, coded, coded_only=True)
        return Histogram(self.totals, self.info.points)

    @property
    def commonest(self) -> list[Group]:
        """The commonest mistakes on graded questions. Many students skip or hurry the others."""
        groups: list[Group] = []
        for tally in self.questions.values():
            if tally.question.points:
                for kind in ("hint", "item", "comment", "blank", "message"):
                    groups += tally.list_groups(kind)[0]
        return sorted(groups, key=lambda group: -group.count)[:MOST_GROUPS]


FEWEST_STUDENTS = 30
FEWEST_QUESTIONS = 3
MOST_WAITING = 0.1


class Report:
    """Counts what the report shows, one sheet at a time, so that no class is held in memory."""

    def __init__(self, book: Gradebook) -> None:
        names = NameFilter(book, hidden=True)
        self._folder = book.folder
        self._assignments: dict[str, AssignmentTally] = {}
        for name, info in book.assignments().items():
            questions = {asked.name: QuestionTally(name, asked, names) for asked in info.questions}
            self._assignments[name] = AssignmentTally(info, questions)

    def add(self, sheet: Sheet) -> None:
        tally = self._assignments[sheet.assignment.name]
        tally.notebooks += 1
        tally.late += sheet.submission.late
        if (total := sheet.total) is not None:
            tally.totals.append(total)
        coded = [score.score for score in sheet.scores if not score.automatic.written]
        if None not in coded:
            tally.coded.append(sum(filter(None, coded)))
        worked = any(score.outcome != "not_attempted" for score in sheet.scores)
        for score in sheet.scores:
            # An outdated result may be for a question that has since gone.
            if question := tally.questions.get(score.automatic.name):
                question.add(sheet.student.key, score, worked=worked)

    def write(self) -> None:
        assignments = [tally for tally in self._assignments.values() if tally.notebooks]
        questions = [tally for counted in assignments for tally in counted.questions.values()]
        rated = [tally for tally in questions if tally.can_be_rated]
        difficulties = []
        if len(rated) >= FEWEST_QUESTIONS:
            # Only this needs NumPy and SciPy.
            from autograder.classroom.pages.difficulty import rate_questions

            ratings = rate_questions([tally.responses for tally in rated])
            difficulties = list(zip(rated, ratings, strict=True))
        # An assignment that only a few early students have handed in is not the latest yet.
        most = max((counted.notebooks for counted in assignments), default=0)
        reach = max((abs(one.log_odds) + one.margin for _, one in difficulties), default=0)
        page = render.render_page(
            FILE_NAME,
            assignments=assignments,
            latest=next((it for it in reversed(assignments) if 2 * it.notebooks >= most), None),
            difficulties=sorted(difficulties, key=lambda pair: -pair[1].log_odds),
            reach=math.ceil(reach),
            fewest_students=FEWEST_STUDENTS,
            fewest_questions=FEWEST_QUESTIONS,
        )
        render.write_page(self._folder / FILE_NAME, page)
