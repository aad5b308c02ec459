"""Write `report.html`, which tells what to teach again."""

import hashlib
import json
import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path

from markupsafe import Markup

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo, Person, Submission, format_number
from autograder.classroom.gradebook.sheets import Score, Sheet
from autograder.classroom.pages.environment import templates, write_page
from autograder.classroom.pages.names import Spellings, make_hider, read_spellings, spell_names
from autograder.classroom.pages.render import (
    lift_pictures,
    markdown,
    notice,
    python_source,
    with_code,
)
from autograder.course.question import Question

FILE_NAME = "report.html"
MOST_GROUPS = 5
Z_95 = 1.96

# Counting

# One mistake stands in a different place in each notebook.
PLACE = re.compile(r"\b([Cc])ell \d+(?:, line \d+)?")
PLACE_IN_BRACKETS = re.compile(r" \(cell \d+(?:, line \d+)?\)")


@dataclass
class SharedMistake:
    """Students who went wrong in one way, and the shortest of their answers."""

    text: str
    answer: str
    message: str
    author: tuple[Person, Submission, AssignmentInfo]
    count: int = 0
    points_lost: float = 0


@dataclass
class QuestionTally:
    assignment: str
    question: Question
    outcomes: Counter[str] = field(default_factory=Counter)
    points_lost: float = 0
    # At most one group.
    blank: dict[str, SharedMistake] = field(default_factory=dict)
    # By the hint.
    mistakes: dict[str, SharedMistake] = field(default_factory=dict)
    # By the rubric's item, and by the TA's comment. One answer may be in both.
    missed: dict[str, SharedMistake] = field(default_factory=dict)
    comments: dict[str, SharedMistake] = field(default_factory=dict)
    # What each marked answer with no comment lost, and how many of them missed no item either.
    uncommented: list[float] = field(default_factory=list)
    without_reason: int = 0
    # By the message.
    unexplained: dict[str, SharedMistake] = field(default_factory=dict)
    # Whether each student earned full points.
    responses: dict[str, bool] = field(default_factory=dict)

    @property
    def scored(self) -> int:
        return self.outcomes.total() - self.waiting

    @property
    def waiting(self) -> int:
        return self.outcomes["needs_review"] + self.outcomes["not_graded"]

    def add(self, sheet: Sheet, score: Score, *, worked: bool) -> None:
        self.outcomes[score.outcome] += 1
        # An untouched handout says nothing of ability, or of which question is the harder.
        if score.score is not None and worked:
            self.responses[sheet.student.key] = score.outcome == "passed"
        if score.score is None or score.outcome == "passed":
            return
        result, lost = score.automatic, score.automatic.possible - score.score
        self.points_lost += lost
        if score.outcome == "not_attempted":
            _add_to_group(self.blank, "Left blank.", sheet, "", "", lost)
            return
        if result.written or score.comment:
            self._add_marked(sheet, score, lost)
        if not result.written and result.outcome not in ("passed", "not_attempted"):
            groups = self.mistakes if result.hint else self.unexplained
            problem = result.message.removesuffix(result.hint).strip() if result.hint else ""
            text = remove_places(result.hint or result.message)
            _add_to_group(groups, text, sheet, result.answer, problem, lost)

    def _add_marked(self, sheet: Sheet, score: Score, lost: float) -> None:
        answer = score.automatic.answer
        # Items may be worth more in all than the question is, and then each cost only its share.
        worth = max(sum(tick.points for tick in score.missed), lost)
        for tick in score.missed:
            _add_to_group(
                self.missed,
                tick.text,
                sheet,
                answer,
                "",
                tick.points * lost / worth if worth else 0,
            )
        if score.comment:
            _add_to_group(self.comments, score.comment, sheet, answer, "", lost)
        else:
            self.uncommented.append(lost)
            self.without_reason += not score.missed


@dataclass
class AssignmentTally:
    info: AssignmentInfo
    questions: dict[str, QuestionTally]
    notebooks: int = 0
    late: int = 0
    # Each student's points on the coded questions, and in all; only those that are final.
    coded: list[float] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)


class Tally:
    """Counts what the report shows, one sheet at a time, so that no class is held in memory."""

    def __init__(self, book: Gradebook) -> None:
        self.names = read_spellings(book)
        self._assignments: dict[str, AssignmentTally] = {}
        for name, info in book.assignments().items():
            questions = {asked.name: QuestionTally(name, asked) for asked in info.questions}
            self._assignments[name] = AssignmentTally(info, questions)

    @property
    def assignments(self) -> list[AssignmentTally]:
        """Those that have work, in the course's order."""
        return [tally for tally in self._assignments.values() if tally.notebooks]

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
                question.add(sheet, score, worked=worked)


def _add_to_group(
    groups: dict[str, SharedMistake],
    text: str,
    sheet: Sheet,
    answer: str,
    message: str,
    lost: float,
) -> None:
    group = groups.get(text)
    if group is None or (answer and (not group.answer or len(answer) < len(group.answer))):
        author = (sheet.student, sheet.submission, sheet.assignment)
        so_far = (group.count, group.points_lost) if group else (0, 0)
        group = groups[text] = SharedMistake(text, answer, message, author, *so_far)
    group.count += 1
    group.points_lost += lost


def remove_places(text: str) -> str:
    """Take the cell and line out of a message, so that equal mistakes read alike."""
    text = PLACE_IN_BRACKETS.sub("", text)
    return PLACE.sub(lambda match: "A cell" if match[1] == "C" else "a cell", text)


# The histogram of scores

MOST_BARS = 16
# With fewer final totals than this, those at hand are mostly of students who wrote nothing.
MOSTLY = 0.9


@dataclass(frozen=True)
class Distribution:
    coded_only: bool
    possible: float
    students: int
    mean: float
    median: float
    step: int
    # Each bar's lowest score and its count.
    bars: list[tuple[str, int]]


def distribution(tally: AssignmentTally) -> Distribution | None:
    coded = sum(
        question.points
        for question in tally.info.questions
        if not (question.written or question.bonus)
    )
    coded_only = 0 < coded < tally.info.points and len(tally.totals) < MOSTLY * len(tally.coded)
    scores, possible = (tally.coded, coded) if coded_only else (tally.totals, tally.info.points)
    if not scores:
        return None
    top = max(possible, *scores)
    step = next(
        size * 10**power
        for power in range(12)
        for size in (1, 2, 5)
        if top / (size * 10**power) < MOST_BARS
    )
    counts = Counter(math.floor(round(score / step, 6)) for score in scores)
    bars = [
        (format_number(at * step), counts[at]) for at in range(math.floor(round(top / step, 6)) + 1)
    ]
    middle = statistics.fmean(scores), statistics.median(scores)
    return Distribution(coded_only, possible, len(scores), *middle, step, bars)


# Examples

LONGEST_EXAMPLE = 1_200
# A name drawn in a picture can't be hidden.
PICTURE = re.compile(r"!\[[^\]]{0,200}\]\([^)]{0,400}\)|<img\b[^>]{0,400}>", re.IGNORECASE)


class Quoter:
    """Quotes students. The report is for showing to a class, so it names no one in the class."""

    def __init__(self, names: Spellings) -> None:
        self._class = names

    def heading(self, tally: QuestionTally, group: SharedMistake) -> Markup:
        """Give a group's heading. Staff's own wording loses only what reads as a name."""
        quotes_student = tally.unexplained.get(group.text) is group
        return with_code(self._hidden(group, group.text, strict=quotes_student))

    def message(self, group: SharedMistake) -> Markup:
        return with_code(self._hidden(group, group.message))

    def answer(self, tally: QuestionTally, group: SharedMistake) -> Markup:
        if not group.answer:
            return Markup()
        text = PICTURE.sub("(a picture)", lift_pictures(group.answer)[0])
        # Hidden first, since half of a name would not be known for one.
        text = self._hidden(group, text[: 2 * LONGEST_EXAMPLE])
        shown = (markdown if tally.question.is_prose else python_source)(text[:LONGEST_EXAMPLE])
        return shown + notice("Cut short.") if len(text) > LONGEST_EXAMPLE else shown

    def _hidden(self, group: SharedMistake, text: str, *, strict: bool = True) -> str:
        student, submission, assignment = group.author
        own = spell_names([student])
        return make_hider(own, self._class, submission, assignment, strict=strict)(text)


# Difficulty

FEWEST_STUDENTS = 30
FEWEST_QUESTIONS = 3
MOST_WAITING = 0.1
CACHE = ".report-cache.json"


@dataclass(frozen=True)
class Item:
    assignment: str
    question: str
    difficulty: float
    sd: float
    # The pass rates of the strongest and the weakest third, for a flagged question only.
    strong: float | None = None
    weak: float | None = None


def read_items(folder: Path, questions: Sequence[QuestionTally]) -> list[Item]:
    """Give the item analysis. It is kept on disk, since it alone needs NumPy and SciPy."""
    # Blank answers are scored first, so a half-marked question looks far harder than it is.
    questions = [tally for tally in questions if tally.waiting <= MOST_WAITING * tally.scored]
    questions = [tally for tally in questions if len(tally.responses) >= FEWEST_STUDENTS]
    if len(questions) < FEWEST_QUESTIONS:
        return []
    digest = hashlib.sha256(Path(__file__).with_name("difficulty.py").read_bytes())
    for tally in questions:
        digest.update(json.dumps([tally.assignment, tally.question.name, tally.responses]).encode())
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [Item(*row) for row in json.loads((folder / CACHE).read_bytes())[digest.hexdigest()]]
    items = _analyse(questions)
    write_page(folder / CACHE, json.dumps({digest.hexdigest(): [astuple(item) for item in items]}))
    return items


def _analyse(questions: Sequence[QuestionTally]) -> list[Item]:
    import numpy as np

    from autograder.classroom.pages.difficulty import difficulties, strong_students_fail

    students = sorted({student for tally in questions for student in tally.responses})
    row = {student: at for at, student in enumerate(students)}
    responses = np.full((len(students), len(questions)), np.nan)
    for column, tally in enumerate(questions):
        responses[[row[key] for key in tally.responses], column] = list(tally.responses.values())
    difficulty, sd = difficulties(responses)
    flagged = strong_students_fail(responses)
    return [
        Item(tally.assignment, tally.question.name, float(difficulty[at]), float(sd[at]), *rates)
        for at, tally in enumerate(questions)
        for rates in [flagged.get(at, ())]
    ]


# The page


def write_report(folder: Path, tally: Tally) -> None:
    assignments = tally.assignments
    questions = [question for counted in assignments for question in counted.questions.values()]
    items = sorted(read_items(folder, questions), key=lambda item: -item.difficulty)
    latest = _find_latest(assignments)
    text = (
        templates()
        .get_template(FILE_NAME)
        .render(
            assignments=assignments,
            latest=latest,
            commonest_mistakes=_list_commonest_mistakes(latest) if latest else [],
            items=items,
            reach=math.ceil(
                max((abs(item.difficulty) + Z_95 * item.sd for item in items), default=0)
            ),
            z=Z_95,
            fewest_students=FEWEST_STUDENTS,
            fewest_questions=FEWEST_QUESTIONS,
            distribution=distribution,
            commonest=_list_commonest,
            questions={
                (counted.assignment, counted.question.name): counted for counted in questions
            },
            examples=Quoter(tally.names),
        )
    )
    write_page(folder / FILE_NAME, f"<!doctype html>\n{text}")


def _find_latest(assignments: Sequence[AssignmentTally]) -> AssignmentTally | None:
    """Give the last assignment of the course that more than a few early students have handed in."""
    most = max((tally.notebooks for tally in assignments), default=0)
    return next((tally for tally in reversed(assignments) if 2 * tally.notebooks >= most), None)


def _list_commonest_mistakes(tally: AssignmentTally) -> list[tuple[QuestionTally, SharedMistake]]:
    """List the commonest mistakes on graded questions. Many students skip or hurry the others."""
    found = []
    for counted in tally.questions.values():
        if counted.question.points:
            for groups in (counted.mistakes, counted.missed, counted.comments, counted.blank):
                found += [(counted, group) for group in _list_commonest(groups.values())]
            found += [
                (counted, group) for group in _list_commonest(counted.unexplained.values(), 2)
            ]
    return sorted(found, key=lambda pair: -pair[1].count)[:MOST_GROUPS]


def _list_commonest(groups: Iterable[SharedMistake], at_least: int = 1) -> list[SharedMistake]:
    common = (group for group in groups if group.count >= at_least)
    return sorted(common, key=lambda group: (-group.count, group.text))[:MOST_GROUPS]
