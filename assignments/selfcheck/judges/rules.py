"""Rules about how a result is reached, judged by what a call does."""

from collections.abc import Sequence

from ..core.answer import Answer
from ..core.verdict import Failure
from ..core.wording import count, show_call
from ..protocol.probe import Arguments, Trace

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
    # A wrong result may come from a total that the slip keeps from growing.
    if not (trace.accumulated or answer.judging.requirement_failed):
        problem = f"{call} ran a loop, but its result does not come from a total built up there."
        raise Failure(problem, f"The loop itself must do the adding, not a formula. {advice}")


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
