"""Count what the report shows, one sheet at a time, so that no class is held in memory."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autograder.classroom.pages.anonymous import name_hider
from autograder.classroom.results.records import AssignmentInfo, Person, Submission
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.course.question import Question

# One mistake stands in a different place in each notebook.
PLACE = re.compile(r"\b([Cc])ell \d+(?:, line \d+)?")
PLACE_IN_BRACKETS = re.compile(r" \(cell \d+(?:, line \d+)?\)")
LONGEST_EXAMPLE = 1_200


@dataclass
class SharedMistake:
    """Students who went wrong in one way, and the shortest of their answers."""

    text: str
    answer: str
    message: str
    author: tuple[Person, Submission, AssignmentInfo]
    count: int = 0

    def anonymous(self, text: str) -> str:
        """The report is for showing to a class."""
        hidden = name_hider(*self.author)(text)
        return hidden if len(hidden) <= LONGEST_EXAMPLE else hidden[:LONGEST_EXAMPLE] + "…"


@dataclass
class QuestionTally:
    assignment: str
    question: Question
    outcomes: Counter[str] = field(default_factory=Counter)
    # By the hint or, for a written answer, by the TA's comment.
    mistakes: dict[str, SharedMistake] = field(default_factory=dict)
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
        result = score.automatic
        if score.outcome not in ("partial", "failed"):
            return
        if result.written:
            if score.mark and score.mark.comment:
                _join(self.mistakes, score.mark.comment, sheet, result.answer, "")
        elif result.outcome in ("partial", "failed"):
            groups = self.mistakes if result.hint else self.unexplained
            problem = result.message.removesuffix(result.hint).strip() if result.hint else ""
            _join(groups, _placeless(result.hint or result.message), sheet, result.answer, problem)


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
    def __init__(self) -> None:
        self.assignments: dict[str, AssignmentTally] = {}

    def add(self, sheet: Sheet) -> None:
        info = sheet.assignment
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

    def questions(self) -> list[QuestionTally]:
        by_name = sorted(self.assignments.items())
        return [question for _, each in by_name for question in each.questions.values()]


def _join(
    groups: dict[str, SharedMistake], text: str, sheet: Sheet, answer: str, message: str
) -> None:
    group = groups.get(text)
    if group is None or (answer and (not group.answer or len(answer) < len(group.answer))):
        author = (sheet.student, sheet.submission, sheet.assignment)
        group = groups[text] = SharedMistake(
            text, answer, message, author, group.count if group else 0
        )
    group.count += 1


def _placeless(text: str) -> str:
    text = PLACE_IN_BRACKETS.sub("", text)
    return PLACE.sub(lambda match: "A cell" if match[1] == "C" else "a cell", text)
