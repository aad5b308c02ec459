"""What grading one notebook gives. It is plain data, and it is stored as it stands."""

import ast
import hashlib
import re
from dataclasses import dataclass, field
from typing import Literal

from autograder.kit.protocol import Limit
from autograder.kit.verdicts import CheckResult
from autograder.notebooks.code import analyse
from autograder.notebooks.script import Script

Outcome = Literal["passed", "partial", "failed", "not_attempted", "needs_review", "not_graded"]
MAX_ANSWER_CHARACTERS = 20_000
OPENS_BLOCK = re.compile(r"^[ \t]*(?:def|class|for|while|if|with|try)\b.*:[ \t]*(?:#.*)?$", re.M)
MAKES_GENERATOR = re.compile(r"(\w+) = [\w.]*(?:default_rng|RandomState|Random)\([^()]*\)")
# Content by MIME type, as Jupyter keeps it. Pictures other than SVG are in base64.
MimeBundle = dict[str, str]
DoubtCause = Literal[
    "missing_package",
    "confinement",
    "unreadable_file",
    "worked_for_student",
    "incomplete",
    "unclaimed_text",
    "unclaimed_code",
    "weak_tie",
    "follow_through",
    "container",
]


@dataclass(frozen=True)
class Doubt:
    """Why a failure may be the grader's. The question is `needs_review` until a TA decides."""

    cause: DoubtCause
    # What doubts of one cause must share to be resolved together, such as a package's name.
    subject: str
    # For the TA: one sentence on the cause, and what was seen. A student can forge the evidence.
    reason: str
    evidence: str
    # The automatic score, and the feedback that goes with it once the doubt is resolved.
    proposed: float
    message: str = ""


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
    # Where the answer stands, as indexes of the result's cells.
    answer_cells: tuple[int, ...] = ()
    # Equal for answers that hold the same pasted pictures, and empty for those that hold none.
    pictures_digest: str = ""
    doubt: Doubt | None = None
    # Its points add to the score, and not to what is possible.
    bonus: bool = False
    # Whether its tests ran in the student's process, where their outcome could be forged.
    live: bool = False
    # Why its score is above what Otter or nbgrader would give; empty if it is not.
    lenient: str = ""
    # Equal for wrong answers with the same named mistake or the same wrong results; else empty.
    mistake: str = ""

    @property
    def automatic_score(self) -> float | None:
        """The score, or the one that its doubt proposes."""
        return self.doubt.proposed if self.doubt else self.score


@dataclass(frozen=True)
class Output:
    # `saved` is from the notebook as it was handed in, and not from the grader's run.
    kind: Literal["stdout", "stderr", "display", "error", "saved"]
    data: MimeBundle
    # Whether a limit cut this output short, or left out those after it.
    cut: bool = False


@dataclass(frozen=True)
class CellResult:
    """One cell as it ran. Messages name code cells by `number`, counted from 1; others have 0."""

    number: int
    source: str
    outputs: tuple[Output, ...] = ()
    # What went wrong in it, in plain words.
    errors: tuple[str, ...] = ()
    # Whether the cell is just as it was handed out.
    unchanged: bool = False
    is_code: bool = True
    id: str = ""
    # A Markdown cell's pasted pictures, by the name after `attachment:`.
    attachments: dict[str, MimeBundle] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    """Something that a TA should look at."""

    kind: Literal[
        "untouched",
        "limit",
        "few_draws",
        "fault",
        "answer_not_found",
        "package",
        "lenient",
        "lost_notebook",
    ]
    text: str
    # It is over once all of these have a score. With none, it lasts.
    questions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    assignment: str
    questions: tuple[QuestionResult, ...]
    confinement: str
    # Accidents in the notebook that the student should know of, in plain words.
    notes: tuple[str, ...] = ()
    attention: tuple[Notice, ...] = ()
    cells: tuple[CellResult, ...] = ()
    # The limits that stopped any of the student's code.
    limits_met: tuple[Limit, ...] = ()

    @property
    def faults(self) -> list[str]:
        """What went wrong in a check or in the grader."""
        return [notice.text for notice in self.attention if notice.kind == "fault"]


def identify_answer(result: Result, question: QuestionResult) -> str:
    """A digest of what a TA marks in an answer; empty if there is no such answer.

    It covers all of the words and pictures. For code it covers the cells that the code rests on,
    and whether it ran, but not its output, which random draws change. It reads only the result,
    so an answer that an earlier release stored gets the same digest.
    """
    if not (question.written and question.answer.strip()):
        return ""
    own = [result.cells[index] for index in question.answer_cells]
    is_whole = len(question.answer) < MAX_ANSWER_CHARACTERS or not own
    text = question.answer if is_whole else " ".join(cell.source for cell in own)
    parts: list[object] = [remove_spacing(text), question.pictures_digest]
    if any(cell.is_code for cell in own):
        above = [cell.source for cell in result.cells[: max(question.answer_cells)] if cell.is_code]
        needs = [analyse(cell.source).needs for cell in own if cell.is_code]
        parts = [
            remove_spacing(text),
            [cell.attachments for cell in own if cell.attachments],
            _list_suppliers(above, frozenset().union(*needs)),
            any(cell.errors for cell in own),
        ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _list_suppliers(sources: list[str], names: frozenset[str]) -> list[str]:
    """List the statements that go into the names, but for those that make or use a generator."""
    steps = Script.of(sources).select(names)
    texts = [ast.unparse(step.statement.node) for step in steps]
    generators = {found[1] for found in map(MAKES_GENERATOR.fullmatch, texts) if found}
    changed = (step.statement.binds | step.statement.touches for step in steps)
    return [text for text, own in zip(texts, changed, strict=True) if not own <= generators]


def remove_spacing(answer: str) -> str:
    """Give an answer without its spacing, except for the nesting of code, which is its meaning."""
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
