"""Count what the report shows, one sheet at a time, so that no class is held in memory."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.classroom.results.records import AssignmentInfo, Person, Submission
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.course.question import Question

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
    # On answers that were attempted.
    points_lost: float = 0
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
        if score.score is None or score.outcome not in ("partial", "failed"):
            return
        result, lost = score.automatic, score.automatic.possible - score.score
        self.points_lost += lost
        if result.written or score.comment:
            self._add_marked(sheet, score, lost)
        if not result.written and result.outcome not in ("passed", "not_attempted"):
            groups = self.mistakes if result.hint else self.unexplained
            problem = result.message.removesuffix(result.hint).strip() if result.hint else ""
            text = placeless(result.hint or result.message)
            _join(groups, text, sheet, result.answer, problem, lost)

    def _add_marked(self, sheet: Sheet, score: Score, lost: float) -> None:
        answer = score.automatic.answer
        # Items may be worth more in all than the question is, and then each cost only its share.
        worth = max(sum(tick.points for tick in score.missed), lost)
        for tick in score.missed:
            _join(
                self.missed,
                tick.text,
                sheet,
                answer,
                "",
                tick.points * lost / worth if worth else 0,
            )
        if score.comment:
            _join(self.comments, score.comment, sheet, answer, "", lost)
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
    def __init__(self, students: Iterable[Person] = ()) -> None:
        """`students` may include those with no sheet, whose names are to be hidden too."""
        self._students = {student.key: student for student in students}
        self.assignments: dict[str, AssignmentTally] = {}

    def add(self, sheet: Sheet) -> None:
        info = sheet.assignment
        self._students[sheet.student.key] = sheet.student
        if info.name not in self.assignments:
            questions = {each.name: QuestionTally(info.name, each) for each in info.questions}
            self.assignments[info.name] = AssignmentTally(info, questions)
        tally = self.assignments[info.name]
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

    def people(self) -> tuple[Person, ...]:
        return tuple(self._students.values())

    def questions(self) -> list[QuestionTally]:
        by_name = sorted(self.assignments.items())
        return [question for _, each in by_name for question in each.questions.values()]


def _join(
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


def placeless(text: str) -> str:
    text = PLACE_IN_BRACKETS.sub("", text)
    return PLACE.sub(lambda match: "A cell" if match[1] == "C" else "a cell", text)
