"""Estimate each question's difficulty, and find the questions that strong students fail.

`responses` is a students x questions matrix: 1 for full points, 0 for less and NaN for no score.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

import smac

_Floats = NDArray[np.float64]

# The chance that a report flags any question which tells students apart as well as the rest do.
FALSE_ALARMS = 0.01
# A flagged question has under this share of the typical question's slope,
FLAT = 0.25
# and at least this share of the strongest third fail it.
MANY = 0.2
# Or, whatever its slope, it is clear that fewer than this share of the strongest third pass.
FEW = 1 / 3
FEWEST_OF_EACH = 5
Z_95 = 1.96


@dataclass(frozen=True)
class Difficulty:
    # Log-odds above the average question's, and half the width of their 95% interval.
    log_odds: float
    margin: float
    # The pass rates of the strongest and the weakest third, for a flagged question only.
    flag: tuple[float, float] | None


def rate_questions(passed: Sequence[dict[str, bool]]) -> Iterator[Difficulty]:
    """Rate each question, from whether each student earned its full points."""
    students = sorted(set().union(*passed))
    responses = np.array([[one.get(key, np.nan) for one in passed] for key in students], float)
    flagged = strong_students_fail(responses)
    for column, (difficulty, sd) in enumerate(zip(*difficulties(responses), strict=True)):
        yield Difficulty(float(difficulty), float(Z_95 * sd), flagged.get(column))


def difficulties(responses: _Floats) -> tuple[_Floats, _Floats]:
    """Log-odds above the average question's, and the sd of that difference.

    Adding one number to the k difficulties and the mean ability changes no prediction, so only
    their k + 1 unit priors bound it. That puts a variance of 1 / (k + 1) into each difficulty,
    however large the class. It is the same error in all of them, so no comparison has it.
    """
    fit = smac.fit_irt(responses)
    shared = 1 / (responses.shape[1] + 1)
    sd = np.sqrt(np.maximum(fit.difficulty_sd**2 - shared, 0))
    return fit.difficulty - fit.difficulty.mean(), sd


def strong_students_fail(responses: _Floats) -> dict[int, tuple[float, float]]:
    """The flagged columns, with the pass rates of the strongest and of the weakest third.

    A question's slope is how its log-odds rise with strength on the other questions. It is set
    against the class's typical slope and not the model's, which a class of equals would not fit.
    """
    answered = ~np.isnan(responses)
    above_average = np.nan_to_num(responses - np.nanmean(responses, axis=0))
    sums, counts = above_average.sum(axis=1), answered.sum(axis=1)
    z = NormalDist().inv_cdf(1 - FALSE_ALARMS / responses.shape[1])
    slopes: dict[int, tuple[float, float]] = {}
    thirds: dict[int, tuple[_Floats, _Floats]] = {}
    for column in range(responses.shape[1]):
        who = answered[:, column] & (counts > 1)
        passed = responses[who, column]
        # Rounded, so that students with the same answers tie.
        strength = ((sums[who] - above_average[who, column]) / (counts[who] - 1)).round(9)
        if not who.any() or np.ptp(strength) == 0:
            continue
        low, high = np.quantile(strength, [1 / 3, 2 / 3])
        thirds[column] = passed[strength >= high], passed[strength <= low]
        if min(passed.sum(), (1 - passed).sum()) >= FEWEST_OF_EACH:
            slope = np.corrcoef(strength, passed)[0, 1] / passed.std()
            slopes[column] = slope, 1 / np.sqrt(passed.size * passed.var())

    def is_flat(column: int) -> bool:
        others = [slope for other, (slope, _) in slopes.items() if other != column]
        if column not in slopes or not others:
            return False
        (slope, error), typical = slopes[column], max(float(np.median(others)), 0)
        # The median's own error, taking the other questions to be about as noisy as this one.
        error *= np.sqrt(1 + np.pi / 2 / len(others))
        return bool(slope < FLAT * typical and typical - slope > z * error)

    return {
        column: (float(strong.mean()), float(weak.mean()))
        for column, (strong, weak) in thirds.items()
        if (is_flat(column) and strong.mean() <= 1 - MANY)
        or strong.mean() < FEW - z * np.sqrt(FEW * (1 - FEW) / strong.size)
    }
