"""A question, as its master states it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class Scale:
    """How an Otter autograder turns the sum of the questions' scores into the total."""

    out_of: float | None = None
    # With this share of the points or more the total is full, and with less it is 0.
    pass_share: float | None = None

    def possible(self, points: float) -> float:
        return self.out_of or points

    def earned(self, score: float, points: float) -> float:
        share = score / points if points else 0
        if self.pass_share is not None:
            # Scores are kept to four decimals.
            return self.possible(points) if round(share, 4) >= round(self.pass_share, 4) else 0
        return score if self.out_of is None else share * self.out_of


@dataclass(frozen=True)
class Seeding:
    """As Otter does before each cell, seed the generators or, if there is one, set the variable."""

    seed: int
    variable: str = ""
    # What the variable is set to in the handout.
    students_seed: int | None = None


@dataclass(frozen=True)
class TestCode:
    """A test cell that must give for a student what it gives for the solution."""

    title: str
    source: str
    where: str
    hidden: bool
    weight: float = 1
    hint: str = ""


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    # Whether a TA marks it.
    written: bool
    where: str
    rubric: tuple[RubricItem, ...] = ()
    # Markdown: what the question asks, and for a written one the instructor's own answer.
    prompt: str = ""
    model_answer: str = ""
    # Its points add to the score, and not to what is possible.
    bonus: bool = False
    # Markdown that a student may ask for, with `grader.hint`.
    hint: str = ""
    # Whether the answer that a TA marks is code, and not prose.
    in_code: bool = False
    # For the hand-marked part of a question that also has checks: that question's name.
    part_of: str = ""
    # Otter's zip does not say what a manual question is worth. `points` is 0 until a TA does.
    points_unknown: bool = False
    # The master's keys of these names, which say how an answer is compared with the solution.
    within: float | None = None
    ordered: bool | None = None
    seeded: bool = False
    coincidence: bool = False
    all_or_nothing: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether its answer stands in Markdown cells."""
        return self.written and not self.in_code

    @property
    def asked_as(self) -> str:
        """The name that its cells have, in the master and in the handout."""
        return self.part_of or self.name
