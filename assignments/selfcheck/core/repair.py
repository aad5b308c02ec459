"""Find where a slip is, by trying the checks on the student's own code with one small change."""

from collections.abc import Callable

from ..protocol.plain import holds_keys
from ..protocol.probe import Stopped
from .judging import Judging
from .verdict import Failure
from .wording import brief_hint

# Variants are tried until they have had this many calls, so that a hint does not hang on the clock.
MOST_CALLS = 1500
# What a function that calls itself without end counts as.
ENDLESS_CALLS = 300
# Only a slow function meets this limit first.
REPAIR_SECONDS = 1.0
# A variant earns nothing, so the tests of chance may refuse a right one far more readily.
TRIAL_ALPHA = 1e-3


def repair_hint(
    name: str, judging: Judging, failure_of: Callable[[Judging], Failure | None]
) -> str:
    """The hint of the first variant that passes. `failure_of` runs the checks on one."""
    probe, kind = judging.probe, judging.found[name].kind
    deadline, calls = probe.seconds + REPAIR_SECONDS, 0
    try:
        variants = probe.variants(name)
    except Stopped:
        return ""
    for variant in variants:
        if calls > MOST_CALLS or (calls and probe.seconds > deadline):
            break
        if variant.found.kind != kind or holds_keys(variant.found.value):
            continue
        seconds = probe.seconds + judging.draw_seconds, judging.call_seconds
        trial = Judging(probe, judging.seed, *seconds, TRIAL_ALPHA, is_trial=True)
        trial.found[name] = variant.found
        if (failure := failure_of(trial)) is None:
            # The first variant is the code as it stands. It has no slips, and gives no hint.
            slips = [brief_hint(each) for each in variant.slips[:2]]
            if len(slips) == 2:
                return f"There are two slips. First: {slips[0]} Second: {slips[1]}"
            return "".join(slips)
        calls += trial.calls_made or kind == "function"
        if failure.crash and failure.crash.kind == "RecursionError":
            calls += ENDLESS_CALLS
        if failure.cause == "limit":
            break
    return ""
