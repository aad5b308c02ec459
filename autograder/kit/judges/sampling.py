"""Draw from a student's random function, within a budget of time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answer
from ..plain import Opaque
from ..protocol import Arguments
from ..verdicts import Failure, Mistake
from ..wording import count, show, show_call
from .compare import SEQUENCE, as_number
from .evidence import Flaw, Floats, Law

PLACES = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Summary:
    """One number made from each result. `of` gets the result, then the call's arguments."""

    name: str
    of: Callable[..., float]


@dataclass(frozen=True)
class Reading:
    """How a call's result becomes draws: one number, an array of them, or a summary of it."""

    length: Callable[..., int] | None = None
    summary: Summary | None = None

    def draws_per_call(self, arguments: Arguments) -> int:
        return self.length(*arguments) if self.length and not self.summary else 1

    def draws(self, result: Any, name: str, arguments: Arguments) -> Floats:
        if self.length is None and self.summary is None:
            number = as_number(result)
            if not _is_real(number):
                raise _wrong_form(result, name, arguments, "be one number")
            return np.array([number], dtype=float)
        if self.length is not None:
            result = _array(result, name, arguments, self.length(*arguments))
        if self.summary is None:
            return np.asarray(result)
        try:
            with np.errstate(all="ignore"):
                return np.array([self.summary.of(result, *arguments)], dtype=float)
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError) as error:
            if self.length is not None:
                raise
            raise _wrong_form(result, name, arguments, "have the form that is asked for") from error


def _is_real(number: Any) -> bool:
    return type(number) is float or (type(number) in (int, bool) and abs(number) < 1e300)


def _extras_hint(result: Any) -> str:
    """For the number that is asked for, returned along with things of another kind."""
    if not isinstance(result, list) or not 1 < len(result) <= len(PLACES):
        return ""
    for kinds in (float,), (float, int):
        numbers = [index for index, item in enumerate(result) if type(item) in kinds]
        if len(numbers) == 1:
            return f"That holds {len(result)} things. Return only the {PLACES[numbers[0]]}, the number."
    return ""


def _length_hint(got: int, length: int) -> str:
    if got == 0:
        return "That is empty. Add a result to it on each repeat."
    if got == 1:
        return "That is only one result. Keep one from each repeat, and `return` after the loop."
    if got == length - 1:
        return "That is one too few. Check your loop's ends: `range(1, n)` has only n - 1 items."
    if got == length + 1:
        return "That is one too many. Start from an empty list, and check your loop's ends."
    return ""


def _wrong_form(
    result: Any, name: str, arguments: Arguments, demand: str, length: int = 0
) -> Failure:
    hint = "That is text. Return the number itself." if isinstance(result, str) else ""
    if isinstance(result, Opaque) and result.description == "a function":
        hint = "To get a function's result, call it: put brackets after its name."
    elif isinstance(result, SEQUENCE) and demand == "be one number":
        hint = _extras_hint(result) or (
            "That holds separate items. Boil them down to the one number that is asked for."
        )
    elif isinstance(result, SEQUENCE) and "array" in demand:
        if any(isinstance(item, SEQUENCE) for item in result[:1]):
            hint = (
                "That is a whole table of numbers. Boil each row down to one number, or pick one."
            )
        elif len(result) in [each for each in arguments if isinstance(each, int)]:
            hint = "Its length is another of the arguments. Check which count is which, and any `axis`."
        elif len(result) != length:
            hint = _length_hint(len(result), length)
    elif isinstance(result, int | float) and "array" in demand:
        hint = "That is one number. Collect a result from each repeat, and return them all."
    return Failure(
        f"{show_call(name, arguments)} gave {show(result)}; the result should {demand}.", hint
    )


def _array(result: Any, name: str, arguments: Arguments, length: int) -> Floats:
    demand = f"be an array of {count(length, 'number')}"
    if isinstance(result, pd.DataFrame) and result.shape[1] == 1:
        result = result.iloc[:, 0]
    if not isinstance(result, SEQUENCE) or len(result) != length:
        raise _wrong_form(result, name, arguments, demand, length)
    if not (isinstance(result, np.ndarray) and result.ndim == 1 and result.dtype.kind in "biuf"):
        numbers = [
            as_number(item)
            for item in (result.tolist() if isinstance(result, pd.Series) else result)
        ]
        if not all(map(_is_real, numbers)):
            raise _wrong_form(result, name, arguments, demand, length)
        result = numbers
    return np.asarray(result, dtype=float)


class Sample:
    """The draws made so far for one list of arguments."""

    def __init__(
        self, answer: Answer, arguments: Arguments, reading: Reading, mistakes: Sequence[Mistake]
    ) -> None:
        self.answer = answer
        self.arguments = arguments
        self.reading = reading
        self.calls: list[Floats] = []
        self.seconds = 0.0
        self._mistakes = mistakes

    @property
    def call(self) -> str:
        return show_call(self.answer.name, self.arguments)

    @property
    def values(self) -> Floats:
        return np.concatenate([np.zeros(0), *self.calls])

    @property
    def repeats(self) -> bool:
        """Whether every call gave the same."""
        return len(self.calls) > 1 and all(np.array_equal(c, self.calls[0]) for c in self.calls)

    def grow_to_explain(self, calls: int, seconds: float) -> None:
        """The function has failed already, so a new failure only ends the drawing."""
        with suppress(Failure):
            self.grow(calls, self.seconds + seconds)

    def grow(self, calls: int, seconds: float) -> Floats:
        """Draw until there are `calls` calls in all, or `seconds` are used. Gives the new draws."""
        probe, before = self.answer.judging.probe, len(self.calls)
        while len(self.calls) < calls and self.seconds < seconds:
            started = probe.seconds
            results = self.answer.results(self.arguments, calls - len(self.calls), self._mistakes)
            self.seconds += probe.seconds - started
            try:
                self.calls += [
                    self.reading.draws(r, self.answer.name, self.arguments) for r in results
                ]
            except Failure as failure:
                slip = self.answer.slip()
                raise Failure(failure.problem, slip or failure.hint, is_vague=not slip) from None
        return np.concatenate([np.zeros(0), *self.calls[before:]])


def _subject(sample: Sample) -> str:
    if summary := sample.reading.summary:
        return f"{summary.name} of {sample.call}"
    return f"the items of {sample.call}" if sample.reading.length else sample.call


def describe_impossible(sample: Sample, law: Law, value: float) -> str:
    low, high = law.ends
    if low == high:
        demand = f"it must be {show(low)}"
    elif np.isfinite(value) and law.discrete and low <= value <= high:
        lowest = law.lowest_values(4)
        possible = ", ".join(show(each, 4) for each in lowest[:3]) + " and so on" * (
            len(lowest) > 3
        )
        demand = f"the only possible values are {possible}"
    elif np.isfinite(low) and np.isfinite(high):
        demand = f"it must be from {show(low)} to {show(high)}"
    else:
        demand = "that can't happen"
    if summary := sample.reading.summary:
        return f"{sample.call} gave {show(value)} as {summary.name}, but {demand}."
    return f"{sample.call} gave {'an item ' if sample.reading.length else ''}{show(value)}, but {demand}."


def describe_repeats(sample: Sample) -> str:
    first = sample.calls[0]
    result = (
        "the same result" if sample.reading.length or sample.reading.summary else show(first[0])
    )
    return f"{sample.call} gave {result} on every call."


def describe_flaw(sample: Sample, flaw: Flaw, mean: float, sd: float) -> str:
    values = sample.values
    start = f"Over {count(len(sample.calls), 'call')}, {_subject(sample)}"
    if flaw in ("high", "low"):
        return f"{start} averaged {show(values.mean(), 4)}; it should average {show(mean, 4)}."
    with np.errstate(over="ignore"):
        spread = float(np.sqrt(np.mean((values - mean) ** 2)))
    if flaw == "shape" or (spread > sd) != (flaw == "wide"):
        return f"{start} gave some values too often and others too seldom."
    amount = "much" if flaw == "wide" else "little"
    figures = f"by about {show(spread, 3)}, where it should vary by {show(sd, 3)}"
    return f"{start} varied too {amount}: {figures}."
