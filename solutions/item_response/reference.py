import numpy as np
from scipy import special


def chance_right(ability: float, difficulty: float, mean_ability: float) -> float:
    return float(special.expit(ability - difficulty + mean_ability))


def gap(difficulty: float, chances: np.ndarray, answers: np.ndarray) -> float:
    """The slope of the log posterior."""
    return float(np.sum(chances - answers) - difficulty)


def nudge_difficulty(difficulty: float, chances: np.ndarray, answers: np.ndarray) -> float:
    """The log posterior's slope, over the most that it can curve: p (1 - p) is at most 1/4."""
    return difficulty + gap(difficulty, chances, answers) / (len(answers) / 4 + 1)
