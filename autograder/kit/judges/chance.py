"""Judge a random function by the distribution of its results."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..answers import Answer
from ..plain import plain
from ..protocol import Arguments, Limit, Stopped
from ..verdicts import Failure, Mistake
from ..wording import count
from .evidence import Bets, Floats, Law, law_for, rules_out_shift
from .sampling import (
    Reading,
    Sample,
    WrongDraws,
    describe_flaw,
    describe_impossible,
    describe_repeats,
)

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
