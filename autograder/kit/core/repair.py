"""Find where a slip is, by trying the checks on the student's own code with one small change."""

from collections.abc import Callable

from ..protocol.plain import holds_keys
from ..protocol.probe import Stopped
from .judging import Judging
from .verdict import Failure
from .wording import brief_hint

# No more of a function's variants are tried once they have used this much time.
REPAIR_SECONDS = 1.0
# A variant earns nothing, so the tests of chance may refuse a right one far more readily.
TRIAL_ALPHA = 1e-3


def repair_hint(
    name: str, judging: Judging, failure_of: Callable[[Judging], Failure | None]
) -> str:
    """The hint of the first variant that passes. `failure_of` runs the checks on one."""
    probe, kind = judging.probe, judging.found[name].kind
    deadline = probe.seconds + REPAIR_SECONDS
    try:
        variants = probe.variants(name)
    except Stopped:
        return ""
    for variant in variants:
        if kind == "function" and probe.seconds > deadline:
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
        if failure.cause == "limit":
            break
    return ""
