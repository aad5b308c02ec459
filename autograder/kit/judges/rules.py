"""What a check can demand of how a result is reached, and of a test that a student writes."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..answers import Answer, argument_lists
from ..plain import plain
from ..protocol import Arguments, Observed, Trace, invoke
from ..verdicts import WRONG_KIND, Failure, Mistakes
from ..wording import count, quote, show_call
from .compare import SEQUENCE

SUMMING_FUNCTIONS = frozenset(
    {"sum", "fsum", "nansum", "cumsum", "cumulative_sum", "reduce", "accumulate", "sumprod"}
    | {"dot", "inner", "einsum", "trace", "mean", "fmean", "average"}
)
LOOP = "Start a total at 0, add to it on each pass of a `for` or `while` loop, and return it."
Candidate = Callable[..., Any] | Mapping[Any, Any]
# The student chooses the inputs, so reference functions must be quick up to this size.
LARGEST_INPUT = 10**12


@dataclass(frozen=True)
class RuleExpectation:
    answer: Answer

    def _list_calls(self, on: Iterable[Any]) -> list[Arguments]:
        """List the calls to watch. A variant has none, since it does not run as the notebook's code."""
        return [] if self.answer.judging.is_trial else argument_lists(on)

    def _trace(self, on: Iterable[Any]) -> Iterator[tuple[str, Arguments, Trace]]:
        for arguments in self._list_calls(on):
            call = show_call(self.answer.name, arguments)
            with self.answer.running(call) as probe:
                trace = probe.trace(self.answer.key, arguments)
            # A call that raises is reported as that, not as a broken rule.
            if crash := self.answer.calls(arguments).crash:
                self.answer.crashed(call, crash)
            yield call, arguments, trace

    def to_add_in_a_loop(self, *, on: Iterable[Any]) -> None:
        """A function whose result is a total built up by a loop of ten passes or more."""
        for call, arguments, trace in self._trace(on):
            if not trace.carried:
                # A total that is printed and not returned is reported as that.
                self.answer.results(arguments)
            # Beside a real running total, a summing function outside the loop only checks the work.
            used = trace.library_calls_in_loops if trace.carried else trace.library_calls
            if summing := sorted(SUMMING_FUNCTIONS.intersection(used)):
                problem = f"{call} lets `{summing[0]}` do the adding."
                raise Failure(problem, f"This question allows no summing function. {LOOP}")
            if not trace.looped:
                hint = f"This question asks for a loop, not a formula or recursion. {LOOP}"
                raise Failure(f"{call} ran no `for` or `while` loop.", hint)
            if not trace.accumulated:
                did = "ran a loop, but its result does not come from a total built up there"
                raise Failure(f"{call} {did}.", f"The loop itself must do the adding. {LOOP}")

    def to_avoid(self, *names: str, on: Iterable[Any], hint: str) -> None:
        """A function that, with its helpers, calls no library function of these names."""
        for call, _, trace in self._trace(on):
            if used := [name for name in names if name in trace.library_calls]:
                raise Failure(f"{call} uses `{used[0]}`, which this question does not allow.", hint)

    def to_call(self, name: str, *, on: Iterable[Any], hint: str) -> None:
        for call, _, trace in self._trace(on):
            if name not in (*trace.own_calls, *trace.library_calls):
                raise Failure(f"{call} never calls `{name}`.", hint)

    def to_draw(self, at_least: Callable[..., int], *, on: Iterable[Any], hint: str) -> None:
        """A function that draws `at_least(*arguments)` random numbers, and takes no short cut."""
        for arguments in self._list_calls(on):
            call, enough = show_call(self.answer.name, arguments), int(invoke(at_least, arguments))
            with self.answer.running(call) as probe:
                seen = probe.count_draws(self.answer.key, arguments, enough)
            if seen.crash:
                self.answer.crashed(call, seen.crash)
            if isinstance(seen.result, int):
                drew = count(min(seen.result, enough), "random number")
                raise Failure(f"{call} drew only about {drew}; it needs {enough:,}.", hint)

    def to_tell_apart(self, right: Candidate, *, mistakes: Mistakes) -> None:
        """A test that accepts `right` (a function, or a dict of values) and rejects each mistake."""
        answer, name = self.answer, f"`{self.answer.name}`"
        # In a shuffled order, a test can't pass by counting how often it has been run.
        candidates = [right, right, *(mistake.wrong for mistake in mistakes)]
        order = random.Random(answer.judging.seed).sample(range(len(candidates)), len(candidates))
        runs = {index: _run_test(answer, candidates[index]) for index in order}
        for seen, values in (runs[0], runs[1]):
            # A dict may lack a value that the test asks for.
            if callable(right) or all(value is not None for value in values):
                _demand_acceptance(answer, seen, len(values))
        wrong = ((mistake, runs[index][0]) for index, mistake in enumerate(mistakes, start=2))
        missed = [(mistake, seen) for mistake, seen in wrong if _is_accepted(seen)]
        if sum(bool(seen.printed) and seen.result is None for _, seen in missed) == len(mistakes):
            hint = "Printing a verdict is not enough. Use `assert`, or return True or False."
            raise Failure(f"{name} lets every wrong function through.", hint)
        for mistake, _ in missed:
            problem = f"{name} lets a wrong function through."
            raise Failure(problem, mistake.hint, answer=answer, symptom="weak_test")


def _run_test(answer: Answer, candidate: Candidate) -> tuple[Observed, list[Any]]:
    """Run a student's test on a candidate. Also give the values that the test asked it for."""
    values = []

    def reply(arguments: Arguments) -> Any:
        values.append(_find_value(candidate, arguments))
        return values[-1]

    with answer.running(f"`{answer.name}`") as probe:
        return probe.run_test(answer.key, reply), values


def _find_value(candidate: Candidate, arguments: Arguments) -> Any:
    """Give a candidate's value for the student's arguments, or None if it has none."""
    whole = [int(a) if isinstance(a, float) and a.is_integer() else a for a in arguments]
    if any(isinstance(a, int | float) and abs(a) > LARGEST_INPUT for a in whole):
        return None
    try:
        if callable(candidate):
            return plain(candidate(*whole))
        return plain(candidate[whole[0] if len(whole) == 1 else tuple(whole)])
    except WRONG_KIND:
        return None


def _is_accepted(seen: Observed) -> bool:
    if isinstance(seen.result, SEQUENCE):
        return all(isinstance(item, int | np.bool_) and item for item in seen.result)
    is_true = isinstance(seen.result, int | float | str) and bool(seen.result)
    return not seen.crash and (seen.result is None or is_true)


def _demand_acceptance(answer: Answer, seen: Observed, calls: int) -> None:
    """Fail unless a test has called a right function, and accepted it."""
    name = f"`{answer.name}`"
    if seen.crash and seen.crash.kind != "AssertionError":
        answer.crashed(f"Given a right function, {name}", seen.crash)
    if not calls:
        hint = "Call the function that your test is given, by the name in its `def` line."
        raise Failure(f"{name} never calls the function that it should test.", hint)
    if not _is_accepted(seen):
        returned = f"returned {quote(seen.result)}."
        how = answer.quoted(seen.crash) if seen.crash else returned
        hint = "One of the values that your test expects is wrong. Work it out again by hand."
        raise Failure(f"{name} rejects a right function: it {how}", hint)
