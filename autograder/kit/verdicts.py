"""What checks conclude, and the mistakes that they know."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import numpy as np

from .protocol import Arguments, Crash, Limit, invoke

# absent: no such name, or the wrong kind of thing under it. stub: the `...` is still there.
Cause = Literal["wrong", "absent", "stub", "limit"]


class Failure(Exception):
    """An answer fell short. `hint` names the mistake, and is empty when none is known."""

    def __init__(
        self,
        problem: str,
        hint: str = "",
        cause: Cause = "wrong",
        *,
        share: float = 0,
        picture: str = "",
        crash: Crash | None = None,
        limit: Limit | None = None,
        missing_name: str = "",
        is_vague: bool = False,
        advice: str = "",
    ) -> None:
        super().__init__(problem)
        # Both can quote the student's process, which may say anything at any length.
        self.problem = problem[:1000]
        self.hint = hint[:1000]
        self.cause: Cause = cause
        # The part of the check that the answer did earn.
        self.share = share
        self.picture = picture
        self.crash = crash
        self.limit = limit
        self.missing_name = missing_name
        # Whether the hint, if there is one, leaves open where the slip is.
        self.is_vague = is_vague or not hint
        # What to try, if no hint is found at all.
        self.advice = advice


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
    """`wrong` takes the place of the right answer: a value, a function, outputs or a law."""

    wrong: Any
    hint: str

    @staticmethod
    def when(test: Callable[..., Any], hint: str) -> "Mistake":
        """A mistake that shows as a pattern. `test` gets the result, then the call's arguments."""
        return Mistake(Pattern(test), hint)

    @staticmethod
    def raising(kind: type[BaseException], hint: str) -> "Mistake":
        """A mistake that shows as an exception."""
        return Mistake(Raises(kind.__name__), hint)

    @property
    def is_example(self) -> bool:
        return not isinstance(self.wrong, Pattern | Raises)


Mistakes = Sequence[Mistake]


@dataclass(frozen=True)
class Pattern:
    test: Callable[..., Any]

    def fits(self, result: Any, arguments: Arguments = ()) -> bool:
        try:
            with np.errstate(all="ignore"):
                return bool(invoke(self.test, (result, *arguments)))
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            # The result is of a kind that the pattern was not written for.
            return False


@dataclass(frozen=True)
class Raises:
    kind: str


def hint_for_crash(crash: Crash, mistakes: Iterable[Mistake]) -> str:
    raised = (each for each in mistakes if isinstance(each.wrong, Raises))
    return next((each.hint for each in raised if each.wrong.kind == crash.kind), crash.hint)
