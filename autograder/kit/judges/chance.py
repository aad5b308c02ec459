"""Judge a random function by the distribution of its results, within a budget of time."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..answers import FALSE_FAIL_BOUND, Answer
from ..plain import plain
from ..protocol import Arguments, Limit, Stopped
from ..verdicts import WRONG_KIND, Facts, Failure, Mistake, Mistakes
from ..wording import count, show, show_call
from .compare import SEQUENCE, as_number
from .evidence import Bets, Flaw, Floats, Law, law_for, rules_out_shift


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
        return [mistake for mistake in self.rivals if fits_samples(mistake, self.seen, bound)]


def list_laws(mistake: Mistake, samples: list[Sample]) -> Iterator[tuple[Sample, Law]]:
    for sample in samples:
        # A wrong law may have no meaning for some arguments.
        with suppress(ArithmeticError, ValueError):
            yield sample, law_for(mistake.wrong, sample.arguments)


def fits_samples(mistake: Mistake, samples: list[Sample], bound: float) -> bool:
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


# A binomial probability that is off by this much is missed once in 1 / MISS_CHANCE gradings.
PROBABILITY_ERROR = 0.007
PUBLIC_PROBABILITY_ERROR = 0.05
MISS_CHANCE = 1e-4
DRAWS = 1000
PUBLIC_DRAWS = 300
PUBLIC_CALLS = 50
# The smaller sizes of a binomial law test its spread, which shows best in a handful of trials.
SMALL_SIZE_TRIALS = 8000
CALLS_PER_TRIAL = 90
FEWEST_CALLS = 20
# With fewer calls than this, and under this share of those planned, the TA is told of a pass.
ENOUGH_CALLS = 30
ENOUGH_OF_THE_PLAN = 0.25
CALLS_TO_EXPOSE_A_CONSTANT = 12
PILOT_DRAWS = 400


@dataclass(frozen=True)
class _Plan:
    calls: int
    seconds: float
    # When set, sampling goes on past `calls` until a mean this far off is ruled out.
    shift: float = 0.0
    # While every call gives the same, sampling goes on until there are this many.
    calls_if_all_alike: int = 0

    def stages(self) -> Iterator[int]:
        """A gross mistake is caught in the first few calls."""
        calls = min(self.calls, 6)
        while calls < self.calls:
            yield calls
            calls = min(self.calls, calls * 6)
        yield calls
        while self.shift and calls < 16 * self.calls:
            calls += math.ceil(self.calls / 4)
            yield calls


def _calls_for(draws: int | None, answer: Answer, reading: Reading, arguments: Arguments) -> int:
    draws = draws or (PUBLIC_DRAWS if answer.judging.public else DRAWS)
    return max(4, math.ceil(draws / max(reading.draws_per_call(arguments), 1)))


def _plan_for(error: float, sample: Sample, law: Law, seconds: float) -> _Plan:
    """Enough calls to see `error`: in the probability of a binomial law, or else in the mean."""
    if not math.isfinite(law.sd):
        raise ValueError("`error` needs a law with a standard deviation; give `draws` instead")
    shift = error * law.trials * abs(law.scale) if law.trials else error
    draws = -2 * math.log(MISS_CHANCE) * (law.sd / shift) ** 2
    calls = math.ceil(draws / max(sample.reading.draws_per_call(sample.arguments), 1))
    return _Plan(max(calls, 8), seconds, shift if law.sd else 0.0)


def _plans(
    samples: list[Sample], laws: list[Law], draws: int | None, error: float | None
) -> list[_Plan]:
    answer, reading = samples[0].answer, samples[0].reading
    seconds = _budget(answer)
    most = max(law.trials for law in laws)
    if error is not None and (draws or not error > 0):
        raise ValueError("`error` is a number above 0, and takes the place of `draws`")
    if error and (not most or reading.length):
        pairs = zip(samples, laws, strict=True)
        return [_plan_for(error, sample, law, seconds / len(samples)) for sample, law in pairs]
    if draws or not most or reading.length:
        sizes = [_calls_for(draws, answer, reading, sample.arguments) for sample in samples]
        return [_Plan(size, seconds / len(samples)) for size in sizes]
    error = error or (PUBLIC_PROBABILITY_ERROR if answer.judging.public else PROBABILITY_ERROR)
    largest = sum(law.trials == most for law in laws)
    plans = []
    for sample, law in zip(samples, laws, strict=True):
        if law.trials == most and law.sd > 0:
            plans.append(_plan_for(error, sample, law, 0.75 * seconds / largest))
        else:
            trials = max(law.trials, 1)
            calls = max(min(CALLS_PER_TRIAL * trials, SMALL_SIZE_TRIALS // trials), FEWEST_CALLS)
            calls = min(calls, PUBLIC_CALLS) if answer.judging.public else calls
            plans.append(_Plan(calls, 0.25 * seconds / max(len(laws) - largest, 1)))
    return plans


def _calls_to_refuse_repeats(law: Law, alpha: float) -> int:
    """None for a law that is all but constant itself, where it would take too many."""
    likeliest = float(law.probabilities.max())
    return math.ceil(math.log(alpha) / math.log(likeliest)) + 1 if likeliest <= 0.95 else 0


def _budget(answer: Answer) -> float:
    """Half of the time that is left, so that later checks have some too."""
    return max(answer.judging.draw_seconds - answer.judging.probe.seconds, 0.02) / 2


def _may_be_constant(sample: Sample) -> bool:
    """Being slow must not hide a fixed result, so such a function may overrun its budget."""
    judging, calls = sample.answer.judging, len(sample.calls)
    affordable = judging.probe.seconds + sample.seconds / max(calls, 1) < 1.6 * judging.draw_seconds
    return affordable and calls < CALLS_TO_EXPOSE_A_CONSTANT and (calls < 2 or sample.repeats)


def _sample_in_stages(
    samples: list[Sample], plans: list[_Plan], weigh: Callable[[int, Floats], bool]
) -> None:
    """`weigh` gets a sample's index and its new draws, and says whether there are enough."""
    judging = samples[0].answer.judging
    slow = False
    for index, (sample, plan) in enumerate(zip(samples, plans, strict=True)):
        too_slow = False
        try:
            for calls in plan.stages():
                new = sample.grow(calls, plan.seconds)
                if not len(new) or (weigh(index, new) and len(sample.calls) >= plan.calls):
                    break
            while sample.repeats and len(sample.calls) < plan.calls_if_all_alike:
                if not len(new := sample.grow(len(sample.calls) + 20, plan.seconds)):
                    break
                weigh(index, new)
            while sample is samples[-1] and _may_be_constant(sample):
                weigh(index, sample.grow(len(sample.calls) + 1, math.inf))
        except Failure as failure:
            # A function that was slow but right on a smaller size has not hung on a larger one.
            stop = failure.__cause__
            if not (too_slow := slow and isinstance(stop, Stopped) and stop.limit is Limit.TIME):
                raise
        slow = slow or sample.seconds > len(sample.calls) * judging.call_seconds / 500
        if len(sample.calls) < min(ENOUGH_CALLS, ENOUGH_OF_THE_PLAN * plan.calls):
            made = f"{count(len(sample.calls), 'call')} of the {plan.calls:,} planned"
            judging.tally.few_draws.append(f"{sample.call} was so slow that it got {made}.")
        if too_slow:
            return


def judge_distribution(
    answer: Answer,
    source: Callable[..., Any],
    calls: list[Arguments],
    reading: Reading,
    draws: int | None,
    mistakes: Sequence[Mistake],
    error: float | None = None,
) -> None:
    laws = [law_for(source, arguments) for arguments in calls]
    samples = [Sample(answer, arguments, reading, mistakes) for arguments in calls]
    plans, bets = _plans(samples, laws, draws, error), [Bets() for _ in calls]
    # Each list of arguments has two tests: the bets, and the one for repeated results.
    alpha = answer.judging.next_alpha() / (2 * len(calls))
    plans = [
        replace(plan, calls_if_all_alike=_calls_to_refuse_repeats(law, alpha))
        for plan, law in zip(plans, laws, strict=True)
    ]

    def weigh(index: int, new: Floats) -> bool:
        law, sample, problem = laws[index], samples[index], ""
        if (impossible := law.impossible(new)).any():
            problem = describe_impossible(sample, law, float(new[impossible][0]))
        elif (
            sample.repeats
            and law.probabilities.max() ** (sample.values.size - sample.calls[0].size) <= alpha
        ):
            problem = describe_repeats(sample)
        else:
            bets[index].against_law(law, new)
            if bets[index].reach(alpha):
                problem = describe_flaw(sample, bets[index].flaw, law.mean, law.sd)
        if problem:
            raise Failure(problem, answer=answer, facts=WrongDraws(samples, sample, mistakes, laws))
        shift = plans[index].shift
        return not shift or rules_out_shift(law, sample.values, shift, MISS_CHANCE)

    _sample_in_stages(samples, plans, weigh)


def judge_against_simulation(
    answer: Answer,
    simulate: Callable[..., Any],
    calls: list[Arguments],
    reading: Reading,
    draws: int | None,
    mistakes: Sequence[Mistake],
) -> None:
    rng = np.random.default_rng([answer.judging.seed, answer.judging.tally.random_tests])
    alpha = answer.judging.next_alpha() / len(calls)
    samples = [Sample(answer, arguments, reading, mistakes) for arguments in calls]
    seconds, bets = _budget(answer) / len(calls), [Bets() for _ in calls]
    plans = [_Plan(_calls_for(draws, answer, reading, call), seconds) for call in calls]
    pilots: dict[int, Floats] = {}

    def simulated(function: Callable[..., Any], arguments: Arguments, size: int) -> Floats:
        needed = math.ceil(size / reading.draws_per_call(arguments))
        results = (plain(function(*arguments, rng=rng)) for _ in range(needed))
        try:
            return np.concatenate([reading.draws(r, answer.name, arguments) for r in results])[
                :size
            ]
        except Failure as failure:
            raise ValueError(f"the check's own simulation is wrong: {failure}") from None

    def weigh(index: int, new: Floats) -> bool:
        sample = samples[index]
        if index not in pilots:
            pilots[index] = simulated(simulate, sample.arguments, PILOT_DRAWS)
        pilot = pilots[index]
        if np.isfinite(new).all():
            bets[index].against_sample(pilot, new, simulated(simulate, sample.arguments, len(new)))
            if not bets[index].reach(alpha):
                return True
            problem = describe_flaw(
                sample, bets[index].flaw, float(pilot.mean()), float(pilot.std())
            )
        else:
            problem = f"{sample.call} gave a result with `nan` or `inf` in it."
        facts = WrongDraws(samples, sample, mistakes, simulated=simulated, pilot=pilot)
        raise Failure(problem, answer=answer, facts=facts)

    _sample_in_stages(samples, plans, weigh)
