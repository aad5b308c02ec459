"""A question, as its master states it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    written: bool
    where: str
    rubric: tuple[RubricItem, ...] = ()
    # Markdown: what the question asks, and for a written one the instructor's own answer.
    prompt: str = ""
    model_answer: str = ""
    # Its points add to the score, and not to what is possible.
    bonus: bool = False
