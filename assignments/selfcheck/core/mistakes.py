"""Known mistakes, each with the sentence that a student who makes it should read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..protocol.arguments import Arguments, invoke
from ..protocol.probe import Crash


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
