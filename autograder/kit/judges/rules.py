"""Judge how a result is reached, and the tests that a student writes."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..answers import Answer
from ..plain import plain
from ..protocol import Arguments, TestRun, Trace
from ..verdicts import Failure, Mistake
from ..wording import QUOTED_WIDTH, count, show, show_call
from .compare import SEQUENCE

SUMMING_FUNCTIONS = frozenset(
    {"sum", "fsum", "nansum", "cumsum", "cumulative_sum", "reduce", "accumulate", "sumprod"}
    | {"dot", "inner", "einsum", "trace", "mean", "fmean", "average"}
)


def _trace(answer: Answer, arguments: Arguments) -> tuple[str, Trace]:
    call = show_call(answer.name, arguments)
    with answer.running(call) as probe:
        trace = probe.trace(answer.key, arguments)
    # A call that raises is reported as that, not as a broken rule.
    if crash := answer.calls(arguments).crash:
        answer.crashed(call, crash)
    return call, trace


def judge_loop(answer: Answer, arguments: Arguments) -> None:
    call, trace = _trace(answer, arguments)
    if not trace.carried:
        # So is a total that is printed and not returned.
        answer.results(arguments)
    # Beside a real running total, a summing function outside the loop only checks the work.
    used = trace.library_calls_in_loops if trace.carried else trace.library_calls
    advice = "Start a total at 0, add to it on each pass of a `for` or `while` loop, and return it."
    if summing := sorted(SUMMING_FUNCTIONS.intersection(used)):
        problem = f"{call} lets `{summing[0]}` do the adding."
        raise Failure(problem, f"This question allows no summing function. {advice}")
    if not trace.looped:
        problem = f"{call} ran no `for` or `while` loop."
        raise Failure(
            problem, f"This question asks for a loop, not a formula or recursion. {advice}"
        )
    if not trace.accumulated:
        problem = f"{call} ran a loop, but its result does not come from a total built up there."
        raise Failure(problem, f"The loop itself must do the adding. {advice}")


def judge_avoids(answer: Answer, arguments: Arguments, names: Sequence[str], hint: str) -> None:
    call, trace = _trace(answer, arguments)
    if used := [name for name in names if name in trace.library_calls]:
        raise Failure(f"{call} uses `{used[0]}`, which this question does not allow.", hint)


def judge_calls(answer: Answer, arguments: Arguments, name: str, hint: str) -> None:
    call, trace = _trace(answer, arguments)
    if name not in (*trace.own_calls, *trace.library_calls):
        raise Failure(f"{call} never calls `{name}`.", hint)


def judge_draws(answer: Answer, arguments: Arguments, at_least: int, hint: str) -> None:
    call = show_call(answer.name, arguments)
    with answer.running(call) as probe:
        draws = probe.count_draws(answer.key, arguments, int(at_least))
    if draws.crash:
        answer.crashed(call, draws.crash)
    if draws.too_few is not None:
        drew = count(min(draws.too_few, at_least), "random number")
        raise Failure(f"{call} drew only about {drew}; it needs {at_least:,}.", hint)


Candidate = Callable[..., Any] | Mapping[Any, Any]
# The student chooses the inputs, so reference functions must be quick up to this size.
LARGEST_INPUT = 10**12


def _run_test(answer: Answer, candidate: Candidate) -> tuple[TestRun, bool]:
    """Run a student's test on a candidate. Also say whether that had every value asked for."""
    complete = True

    def value_for(arguments: Arguments) -> Any:
        nonlocal complete
        whole = [int(a) if isinstance(a, float) and a.is_integer() else a for a in arguments]
        try:
            if any(
                isinstance(argument, int | float) and abs(argument) > LARGEST_INPUT
                for argument in whole
            ):
                raise ValueError
            if callable(candidate):
                return plain(candidate(*whole))
            return plain(candidate[whole[0] if len(whole) == 1 else tuple(whole)])
        except (TypeError, ValueError, LookupError, ArithmeticError):
            complete = False
            return None

    with answer.running(f"`{answer.name}`") as probe:
        return probe.run_test(answer.key, value_for), complete


def _is_accepted(run: TestRun) -> bool:
    if run.crash:
        return False
    if isinstance(run.returned, SEQUENCE):
        return all(isinstance(item, int | np.bool_) and item for item in run.returned)
    return run.returned is None or bool(
        isinstance(run.returned, int | float | str) and run.returned
    )


def judge_test(answer: Answer, right: Candidate, mistakes: Sequence[Mistake]) -> None:
    # In a shuffled order, a test can't pass by counting how often it has been run.
    trials = [None, None, *mistakes]
    random.Random(answer.judging.seed).shuffle(trials)
    runs = [(trial, *_run_test(answer, trial.wrong if trial else right)) for trial in trials]
    name = f"`{answer.name}`"
    for trial, run, complete in runs:
        if trial or (not complete and not callable(right)):
            continue
        if run.crash and run.crash.kind != "AssertionError":
            answer.crashed(f"Given a right function, {name}", run.crash)
        if not run.calls:
            hint = "Call the function that your test is given, by the name in its `def` line."
            raise Failure(f"{name} never calls the function that it should test.", hint)
        if not _is_accepted(run):
            how = (
                answer.quoted(run.crash)
                if run.crash
                else f"returned {show(run.returned, 6, QUOTED_WIDTH)}."
            )
            hint = "One of the values that your test expects is wrong. Work it out again by hand."
            raise Failure(f"{name} rejects a right function: it {how}", hint)
    missed = {id(trial): run for trial, run, _ in runs if trial and _is_accepted(run)}
    only_printed = [run for run in missed.values() if run.printed and run.returned is None]
    if len(only_printed) == len(mistakes):
        hint = "Printing a verdict is not enough. Use `assert`, or return True or False."
        raise Failure(f"{name} lets every wrong function through.", hint)
    for mistake in mistakes:
        if id(mistake) in missed:
            problem = f"{name} lets a wrong function through."
            raise Failure(problem, mistake.hint, answer=answer, symptom="weak_test")
