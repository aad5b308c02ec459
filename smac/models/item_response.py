"""The item-response (IRT) model.

Student j answers question k rightly with log-odds ability_j - difficulty_k + mean_ability.
Abilities and difficulties are N(0, 1), and mean_ability is N(0.75, 1).
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, Ints, Rng, sample

_PRIOR_MEAN_ABILITY = 0.75
_WIDEST_ABILITY = 8
_TOLERANCE = 1e-6
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class IrtFit:
    """Estimates and posterior sds. `ability` is relative to `mean_ability`."""

    difficulty: Floats
    difficulty_sd: Floats
    ability: Floats
    ability_sd: Floats
    mean_ability: float
    mean_ability_sd: float


@dataclass(frozen=True, eq=False)
class _Marginal:
    """The log likelihood with the abilities integrated out, and what comes with it."""

    log_likelihood: float
    gradient: Floats
    information: Floats
    ability: Floats
    ability_variance: Floats
    # How a student's mean ability moves with each question's difficulty (students x questions).
    sensitivity: Floats


def simulate_irt(
    ability: ArrayLike,
    difficulty: ArrayLike,
    mean_ability: float = _PRIOR_MEAN_ABILITY,
    *,
    rng: Rng = None,
) -> Ints:
    """A students x questions matrix with 1 for a right answer and 0 for a wrong one.

    >>> simulate_irt(ability=[-2, 2], difficulty=[-3, 0, 3], rng=1)
    array([[1, 0, 0],
           [1, 1, 1]])
    """
    gaps = np.subtract.outer(sample("ability", ability), sample("difficulty", difficulty))
    chance = scipy.special.expit(gaps + mean_ability)
    return (np.random.default_rng(rng).random(chance.shape) < chance).astype(np.int64)


def fit_irt(responses: ArrayLike) -> IrtFit:
    """Fit a students x questions matrix of 0 and 1, with NaN for a missing answer.

    Given the questions, students are independent, so each ability is integrated out on a grid.
    Newton's method then finds the mode of the difficulties and mean_ability, and the curvature
    there gives their sds (Laplace). No matrix is larger than students x max(questions, grid).

    >>> fit = fit_irt([[1, 1, 0], [1, 0, 0], [1, np.nan, 1], [1, 1, 0]])
    >>> fit.difficulty.round(1), fit.ability.round(1)
    (array([-0.8, -0.1,  0.9]), array([ 0. , -0.6,  0.5,  0. ]))
    """
    right, answered = _right_and_answered(responses)
    questions = right.shape[1]
    # theta is (difficulties, mean_ability); the data see only difficulty - mean_ability.
    contrast = np.column_stack([np.eye(questions), -np.ones(questions)])
    prior_mean = np.append(np.zeros(questions), _PRIOR_MEAN_ABILITY)

    def evaluate(theta: Floats) -> tuple[_Marginal, float]:
        marginal = _integrate_abilities(right, answered, contrast @ theta)
        return marginal, marginal.log_likelihood - float(np.sum((theta - prior_mean) ** 2)) / 2

    theta = prior_mean
    marginal, height = evaluate(theta)
    for _ in range(_MOST_STEPS):
        precision = contrast.T @ marginal.information @ contrast + np.eye(questions + 1)
        covariance = np.linalg.inv(precision).astype(np.float64)
        step = covariance @ (contrast.T @ marginal.gradient - (theta - prior_mean))
        # A full step can overshoot far from the mode, so halve it until it climbs.
        while np.abs(step).max() > _TOLERANCE:
            trial, trial_height = evaluate(theta + step)
            if trial_height > height:
                theta, marginal, height = theta + step, trial, trial_height
                break
            step /= 2
        else:
            return _summarize(theta, covariance, contrast, marginal)
    raise RuntimeError(f"The item-response fit did not settle in {_MOST_STEPS} steps.")


def _integrate_abilities(right: Floats, answered: Floats, hardness: Floats) -> _Marginal:
    # The spacing is at most the smallest sd that an ability's posterior can have.
    spacing = min(0.25, 1 / np.sqrt(1 + hardness.size / 4))
    grid = np.linspace(-_WIDEST_ABILITY, _WIDEST_ABILITY, int(2 * _WIDEST_ABILITY / spacing) + 2)
    log_odds = grid[:, None] - hardness
    chance = scipy.special.expit(log_odds)
    log_joint = np.outer(right.sum(axis=1), grid) - answered @ np.logaddexp(0, log_odds).T
    log_joint -= grid**2 / 2
    log_evidence = scipy.special.logsumexp(log_joint, axis=1, keepdims=True)
    weights = np.exp(log_joint - log_evidence)

    ability = weights @ grid
    variance = weights @ grid**2 - ability**2
    sensitivity = answered * ((weights * (grid - ability[:, None])) @ chance)
    answers_at = weights.T @ answered
    # A Schur complement: the information if abilities were known, less what they absorb.
    if_known = np.diag(np.sum(answers_at * chance * (1 - chance), axis=0))
    return _Marginal(
        log_likelihood=float(log_evidence.sum() - right.sum(axis=0) @ hardness),
        gradient=np.sum(answers_at * chance, axis=0) - right.sum(axis=0),
        information=if_known - (sensitivity.T / variance) @ sensitivity,
        ability=ability,
        ability_variance=variance,
        sensitivity=sensitivity,
    )


def _summarize(theta: Floats, covariance: Floats, contrast: Floats, marginal: _Marginal) -> IrtFit:
    sds = np.sqrt(covariance.diagonal())
    # An ability is also uncertain because the questions that measured it are.
    moved = marginal.sensitivity @ (contrast @ covariance @ contrast.T)
    from_questions = np.sum(moved * marginal.sensitivity, axis=1)
    return IrtFit(
        difficulty=theta[:-1],
        difficulty_sd=sds[:-1],
        ability=marginal.ability,
        ability_sd=np.sqrt(marginal.ability_variance + from_questions),
        mean_ability=float(theta[-1]),
        mean_ability_sd=float(sds[-1]),
    )


def _right_and_answered(responses: ArrayLike) -> tuple[Floats, Floats]:
    matrix = np.asarray(responses, dtype=np.float64)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"responses must be students x questions, not shape {matrix.shape}.")
    right, answered = matrix == 1, ~np.isnan(matrix)
    if np.any(answered & ~right & (matrix != 0)):
        raise ValueError("responses must hold only 0, 1 and NaN.")
    return right.astype(np.float64), answered.astype(np.float64)
