"""What checks conclude, and the mistakes that they know."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NoReturn, Protocol

import numpy as np

from .protocol import Arguments, Crash, Limit, Lookup, invoke

# absent: no such name, or the wrong kind of thing under it. stub: the `...` is still there.
Cause = Literal["wrong", "absent", "stub", "limit"]


# How an answer went wrong, as far as that tells which slips in its code can be the cause.
Symptom = Literal["result", "constant", "crash", "nothing", "endless", "plot", "mark", "weak_test"]
LONGEST_MESSAGE = 1000
ROUNDED = "That is the right value, rounded. Leave it unrounded."
# What an instructor's function raises on a result of a kind that it was not written for.
WRONG_KIND = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


class Subject(Protocol):
    """The answer that a failure is about."""

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> str: ...

    def look_up(self) -> Lookup: ...


class Facts:
    """What a judge found out about a wrong answer. The explainers make a hint of it."""

    def __init__(self, fitting: "Mistakes" = ()) -> None:
        self._fitting = list(fitting)

    def find_mistakes(self) -> list["Mistake"]:
        """Find the check's known mistakes that the answer fits, the nearest first."""
        return self._fitting


@dataclass(eq=False)
class Failure(Exception):
    """An answer fell short."""

    problem: str
    # What the check or its judge can tell by itself. A surer cause takes its place.
    hint: str = ""
    cause: Cause = "wrong"
    _: KW_ONLY
    # The answer whose code can be searched for slips, and what to search for.
    answer: Subject | None = None
    symptom: Symptom = "result"
    facts: Facts | None = None
    # For several values that were judged one by one: the part that was earned, and what was not.
    share: float = 0
    parts: Sequence["Failure"] = ()
    crash: Crash | None = None
    limit: Limit | None = None
    missing_name: str = ""
    # A typed answer that may be right but says too little, such as a date without its year.
    incomplete: str = ""

    def __post_init__(self) -> None:
        # Both can quote the student's process, which may say anything at any length.
        self.problem, self.hint = self.problem[:LONGEST_MESSAGE], self.hint[:LONGEST_MESSAGE]
        super().__init__(self.problem)


def fail(problem: str, hint: str = "") -> NoReturn:
    """End a check: say what happened and, if you know it, what the mistake was."""
    raise Failure(problem, hint)


@dataclass(frozen=True)
class CheckResult:
    title: str
    public: bool
    status: Literal["passed", "failed", "skipped"]
    problem: str = ""
    hint: str = ""
    # SVG text that the judge drew from plain numbers, to show beside the message.
    picture: str = ""
    # Whether labelled rows were compared with no word on whether their order counts.
    order_assumed: bool = False

    @property
    def message(self) -> str:
        return f"{self.problem} {self.hint}".strip()


@dataclass(frozen=True)
class Verdict:
    """All of one question's checks, at one point in a notebook."""

    checks: tuple[CheckResult, ...]
    # The share of the question's points that the answer earned, from 0 to 1.
    share: float
    cause: Cause | None = None
    few_draws: tuple[str, ...] = ()
    # Whether the answer was one of a question's choices, right or wrong.
    is_choice: bool = False
    # Whether a value or a choice was looked at for its form alone, so a pass proves little.
    form_only: bool = False
    # The first exception that failed a check, and the first limit that did.
    crash: Crash | None = None
    limit: Limit | None = None
    # The first name that a check asked for and the notebook does not define.
    missing_name: str = ""
    # A typed answer that may be right but says too little to be judged, in words for a TA.
    incomplete: str = ""
    # The same for answers with the same known mistake or the same wrong results, in any run.
    # Empty where nothing shows that two answers are wrong in the same way.
    mistake: str = ""

    @property
    def passed(self) -> bool:
        return self.cause is None

    @property
    def failure(self) -> CheckResult | None:
        """The failed check that tells the student most."""
        failed = [check for check in self.checks if check.status == "failed"]
        return next((check for check in failed if check.hint), failed[0] if failed else None)


@dataclass(frozen=True)
class Mistake:
    """`wrong` takes the place of the right answer: a value, a function, outputs or a law.

    An answer with just this mistake earns the share `credit` of the question. Mistakes with the
    same hint count as one, so a hidden check can list a public one again for its own inputs.
    """

    wrong: Any
    hint: str
    credit: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.credit < 1:
            raise ValueError("`credit` is a share of the question, from 0 to below 1")

    @staticmethod
    def when(test: Callable[..., Any], hint: str) -> "Mistake":
        """Make a mistake that shows as a pattern. `test` gets the result, then the call's arguments."""
        return Mistake(Pattern(test), hint)

    @staticmethod
    def raising(kind: type[BaseException], hint: str) -> "Mistake":
        """Make a mistake that shows as an exception."""
        return Mistake(Raises(kind.__name__), hint)

    @staticmethod
    def roundings(right: Any, credit: float) -> list["Mistake"]:
        """Make the mistakes of rounding a value, or a function's results, to 1 to 6 decimals."""
        return [Mistake(_round(right, digits), ROUNDED, credit) for digits in range(1, 7)]

    @property
    def is_example(self) -> bool:
        return not isinstance(self.wrong, Pattern | Raises)


def _round(value: Any, digits: int) -> Any:
    if callable(value):
        return lambda *given, **named: _round(value(*given, **named), digits)
    if isinstance(value, dict):
        return {key: _round(item, digits) for key, item in value.items()}
    return np.round(value, digits)


Mistakes = Sequence[Mistake]


@dataclass(frozen=True)
class Pattern:
    test: Callable[..., Any]

    def fits(self, result: Any, arguments: Arguments = ()) -> bool:
        try:
            with np.errstate(all="ignore"):
                return bool(invoke(self.test, (result, *arguments)))
        except WRONG_KIND:
            return False


@dataclass(frozen=True)
class Raises:
    kind: str
