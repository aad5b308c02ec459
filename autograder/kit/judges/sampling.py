"""Draw from a student's random function, within a budget of time."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..answers import FALSE_FAIL_BOUND, Answer
from ..protocol import Arguments
from ..verdicts import WRONG_KIND, Facts, Failure, Mistake, Mistakes
from ..wording import count, show, show_call
from .compare import SEQUENCE, as_number
from .evidence import Bets, Flaw, Floats, Law, law_for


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
                raise _refuse_form(result, name, arguments, "be one number", 0.0)
            return np.array([number], dtype=float)
        if self.length is not None:
            result = _read_array(result, name, arguments, self.length(*arguments))
        if self.summary is None:
            return np.asarray(result)
        try:
            with np.errstate(all="ignore"):
                return np.array([self.summary.of(result, *arguments)], dtype=float)
        except WRONG_KIND as error:
            if self.length is not None:
                raise
            raise _refuse_form(
                result, name, arguments, "have the form that is asked for", None
            ) from error


def _is_real(number: Any) -> bool:
    return type(number) is float or (type(number) in (int, bool) and abs(number) < 1e300)


@dataclass(frozen=True)
class WrongForm(Facts):
    """A random function's result, beside an example of the form that it should have."""

    got: Any
    example: Any

    def find_mistakes(self) -> list[Mistake]:
        return []


def _refuse_form(
    result: Any, name: str, arguments: Arguments, demand: str, example: Any
) -> Failure:
    problem = f"{show_call(name, arguments)} gave {show(result)}; the result should {demand}."
    return Failure(problem, facts=WrongForm(result, example))


def _read_array(result: Any, name: str, arguments: Arguments, length: int) -> Floats:
    demand = f"be an array of {count(length, 'number')}"
    if isinstance(result, pd.DataFrame) and result.shape[1] == 1:
        result = result.iloc[:, 0]
    if not isinstance(result, SEQUENCE) or len(result) != length:
        has = f", not {len(result):,}" if isinstance(result, SEQUENCE) else ""
        raise _refuse_form(result, name, arguments, demand + has, [0.0])
    if not (isinstance(result, np.ndarray) and result.ndim == 1 and result.dtype.kind in "biuf"):
        numbers = [
            as_number(item)
            for item in (result.tolist() if isinstance(result, pd.Series) else result)
        ]
        if not all(map(_is_real, numbers)):
            raise _refuse_form(result, name, arguments, demand, [0.0])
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
        """Draw more from a function that has failed already. A new failure only ends the drawing."""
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
                failure.answer = self.answer
                raise
        return np.concatenate([np.zeros(0), *self.calls[before:]])


@dataclass(frozen=True)
class WrongDraws(Facts):
    """A random function's results, which do not fall as they should."""

    # One for each call in `on`, and the one that was refused.
    samples: list[Sample]
    refused: Sample
    mistakes: Mistakes
    # The law of each sample or, where there is none, how to simulate, and a right simulation.
    laws: Sequence[Law] = ()
    simulated: Callable[[Callable[..., Any], Arguments, int], Floats] | None = None
    pilot: Floats | None = None

    @property
    def seen(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.calls]

    @property
    def rivals(self) -> list[Mistake]:
        """The mistakes that are a law or a simulation."""
        return [m for m in self.mistakes if m.is_example and callable(m.wrong)]

    def find_mistakes(self) -> list[Mistake]:
        """Find those that the draws so far don't rule out. A true one all but never is."""
        if self.simulated:
            return self.rivals
        bound = -math.log(FALSE_FAIL_BOUND)
        return [mistake for mistake in self.rivals if stands(mistake, self.seen, bound)]


def list_laws(mistake: Mistake, samples: list[Sample]) -> Iterator[tuple[Sample, Law]]:
    for sample in samples:
        # A wrong law may have no meaning for some arguments.
        with suppress(ArithmeticError, ValueError):
            yield sample, law_for(mistake.wrong, sample.arguments)


def stands(mistake: Mistake, samples: list[Sample], bound: float) -> bool:
    """Whether the evidence against a mistake's law, as a logarithm, stays below the bound."""
    evidence = []
    for sample, law in list_laws(mistake, samples):
        if law.impossible(sample.values).any():
            return False
        bets = Bets()
        bets.against_law(law, sample.values)
        evidence.append(bets.evidence)
    # A good fit at one size must not make up for a poor one at another.
    return bool(evidence) and max(*evidence, sum(evidence)) < bound


def _name_subject(sample: Sample) -> str:
    if summary := sample.reading.summary:
        return f"{summary.name} of {sample.call}"
    return f"the items of {sample.call}" if sample.reading.length else sample.call


def describe_impossible(sample: Sample, law: Law, value: float) -> str:
    low, high = law.ends
    if low == high:
        demand = f"it must be {show(low)}"
    elif np.isfinite(value) and law.discrete and low <= value <= high:
        lowest = law.lowest_values(4)
        possible = ", ".join(show(low_value, 4) for low_value in lowest[:3]) + " and so on" * (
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
    first = show(sample.calls[0][0])
    if summary := sample.reading.summary:
        return f"{sample.call} gave {first} as {summary.name} on every call."
    return (
        f"{sample.call} gave {'the same result' if sample.reading.length else first} on every call."
    )


def describe_flaw(sample: Sample, flaw: Flaw, mean: float, sd: float) -> str:
    values = sample.values
    start = f"Over {count(len(sample.calls), 'call')}, {_name_subject(sample)}"
    if flaw in ("high", "low"):
        return f"{start} averaged {show(values.mean(), 4)}; it should average {show(mean, 4)}."
    with np.errstate(over="ignore"):
        spread = float(np.sqrt(np.mean((values - mean) ** 2)))
    if flaw == "shape" or (spread > sd) != (flaw == "wide"):
        return f"{start} gave some values too often and others too seldom."
    amount = "much" if flaw == "wide" else "little"
    figures = f"by about {show(spread, 3)}, where it should vary by {show(sd, 3)}"
    return f"{start} varied too {amount}: {figures}."
