"""An assignment's scores, in the bars of a histogram."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass

from autograder.classroom.pages.report.tally import AssignmentTally
from autograder.classroom.results.writing import number

MOST_BARS = 16
# With fewer final totals than this, those at hand are mostly of students who wrote nothing.
MOSTLY = 0.9


@dataclass(frozen=True)
class Distribution:
    coded_only: bool
    possible: float
    students: int
    mean: float
    median: float
    step: int
    # Each bar's lowest score and its count.
    bars: list[tuple[str, int]]


def distribution(tally: AssignmentTally) -> Distribution | None:
    coded = sum(
        question.points
        for question in tally.info.questions
        if not (question.written or question.bonus)
    )
    coded_only = 0 < coded < tally.info.points and len(tally.totals) < MOSTLY * len(tally.coded)
    scores, possible = (tally.coded, coded) if coded_only else (tally.totals, tally.info.points)
    if not scores:
        return None
    top = max(possible, *scores)
    step = next(
        size * 10**power
        for power in range(12)
        for size in (1, 2, 5)
        if top / (size * 10**power) < MOST_BARS
    )
    counts = Counter(math.floor(round(score / step, 6)) for score in scores)
    bars = [(number(at * step), counts[at]) for at in range(math.floor(round(top / step, 6)) + 1)]
    middle = statistics.fmean(scores), statistics.median(scores)
    return Distribution(coded_only, possible, len(scores), *middle, step, bars)
