"""What grading one notebook gives. It is plain data, and it is stored as it stands."""

from dataclasses import dataclass
from typing import Literal

from autograder.kit.core.verdict import CheckResult

Outcome = Literal["passed", "partial", "failed", "not_attempted", "needs_review", "not_graded"]


@dataclass(frozen=True)
class QuestionResult:
    name: str
    possible: float
    score: float | None
    outcome: Outcome
    # The whole feedback as plain text, with `code` in backticks. It ends with the hint.
    message: str
    # The sentence that names the student's mistake; empty when no known mistake fits.
    hint: str = ""
    checks: tuple[CheckResult, ...] = ()
    written: bool = False
    # The student's text for a written question; for the others, the code that answers it.
    answer: str = ""


@dataclass(frozen=True)
class CellResult:
    """One code cell as it ran. Messages name cells by `number`, counted from 1."""

    number: int
    source: str
    output: str = ""
    # PNG pictures in base64.
    plots: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    # Whether the cell is just as it was handed out.
    unchanged: bool = False


@dataclass(frozen=True)
class Attention:
    """Something that a TA should look at."""

    kind: Literal["untouched", "limit", "few_draws", "fault", "answer_not_found", "package"]
    text: str


@dataclass(frozen=True)
class Result:
    assignment: str
    questions: tuple[QuestionResult, ...]
    confinement: str
    # Accidents in the notebook that the student should know of, in plain words.
    notes: tuple[str, ...] = ()
    attention: tuple[Attention, ...] = ()
    cells: tuple[CellResult, ...] = ()
