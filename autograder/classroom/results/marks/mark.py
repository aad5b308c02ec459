"""A mark, and the rule for when it still counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.grading.result import QuestionResult

OPENS_BLOCK = re.compile(r"^[ \t]*(?:def|class|for|while|if|with|try)\b.*:[ \t]*(?:#.*)?$", re.M)
# Three thirds written as 0.33 must still add up to full points.
ROUNDING = 0.0101


@dataclass(frozen=True)
class Tick:
    """One item of the rubric, and whether the answer met it."""

    # The same for every mark of a question that uses this item, however it is reworded.
    item: int
    text: str
    points: float
    met: bool


@dataclass(frozen=True)
class Mark:
    """A mark on a written answer, or an override of an automatic score with its reason."""

    # None once the mark is taken back. The row stays, so that its revision never repeats.
    score: float | None
    comment: str
    # What the mark was given for.
    answer: str
    possible: float
    revision: int
    # None in a mark from format 1, which knew of no pictures.
    pictures: str | None = ""
    # The digest of the notebook. None if a mark from format 1 was out of date already.
    attempt: str | None = ""
    automatic: float | None = None
    # Empty if the score was typed.
    ticks: tuple[Tick, ...] = ()
    # Who gave it, and when in ISO 8601. Both are empty in a mark from format 1.
    marker: str = ""
    time: str = ""
    # The last mark on each other answer that this student had here, the newest first.
    set_aside: "tuple[Mark, ...]" = ()

    @property
    def each(self) -> "tuple[Mark, ...]":
        """This mark and those set aside, each on its own."""
        return replace(self, set_aside=()), *self.set_aside

    @staticmethod
    def of_each(marks: "Iterable[Mark]") -> "Mark":
        """The reverse of `each`: the first of these, with the rest set aside."""
        current, *set_aside = marks
        return replace(current, set_aside=tuple(set_aside))

    def given_for(self, question: QuestionResult, attempt: str) -> "Mark | None":
        """The mark for this result: the current one, or one from when its attempt last counted."""
        fitting = (it for it in (self, *self.set_aside) if it.fits(question, attempt))
        # Two students who were joined may have had different marks for the same words.
        return min(fitting, key=lambda it: it.attempt != attempt, default=None)

    def fits(self, question: QuestionResult, attempt: str) -> bool:
        if self.possible != question.possible:
            return False
        if not stands_alone(question):
            return (self.attempt, self.automatic) == (attempt, automatic_score(question))
        if self.attempt == attempt:
            # Text, such as a time or a path, may differ from one run of a notebook to the next.
            drawn = question.pictures_digest.partition(":")[0]
            same_pictures = self.pictures is None or self.pictures.partition(":")[0] == drawn
        else:
            same_pictures = (self.pictures or "") == question.pictures_digest
        return same_pictures and unspaced(self.answer) == unspaced(question.answer)


def stands_alone(question: QuestionResult) -> bool:
    """Whether a mark is for the answer itself, and so holds in any notebook with that answer."""
    return question.written and bool(question.answer.strip())


def automatic_score(question: QuestionResult) -> float | None:
    return question.doubt.proposed if question.doubt else question.score


def unspaced(answer: str) -> str:
    """An answer without its spacing, except for the nesting of code, which is its meaning."""
    answer = storable(answer)
    if not OPENS_BLOCK.search(answer):
        return " ".join(answer.split())
    lines = [line.expandtabs(4) for line in answer.splitlines() if line.strip()]
    words, indents = [], [0]
    for line in lines:
        indent = len(line) - len(line.lstrip())
        while indent < indents[-1]:
            indents.pop()
            words.append("\N{LEFTWARDS ARROW TO BAR}")
        if indent > indents[-1]:
            indents.append(indent)
            words.append("\N{RIGHTWARDS ARROW TO BAR}")
        words += line.split()
    return " ".join(words)


def ticked_score(ticks: Sequence[Tick], possible: float) -> float:
    met = [tick.points for tick in ticks if tick.met]
    total = round(sum(met), 4)
    rounded_down = len(met) == len(ticks) > 1 and possible - total <= ROUNDING
    return possible if total > possible or rounded_down else total


def check_mark(question: QuestionResult, score: float, comment: str) -> None:
    if not 0 <= score <= question.possible:
        raise UserError(f"The score must be from 0 to {question.possible:g}.")
    accepted = question.doubt and score == question.doubt.proposed
    if not (question.written or accepted or comment.strip()):
        raise UserError("Give a reason for overriding an automatic score.")


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()
