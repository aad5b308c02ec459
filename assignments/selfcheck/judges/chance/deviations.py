"""Say what is wrong with a random function's results."""

import numpy as np

from ...core.wording import count, show
from .evidence import Flaw
from .laws import Law
from .sampling import Sample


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
