from scipy.stats import binom, hypergeom


def cups_found(cups_correct: int, cups: int, milk_first: int) -> int:
    return milk_first - (cups - cups_correct) // 2


def at_least(found: float, cups: int, milk_first: int) -> float:
    """The chance that a guesser finds this many milk-first cups, or more."""
    return float(hypergeom.sf(found - 1, cups, milk_first, milk_first))


def p_value(cups_correct: int, cups: int, milk_first: int, more: int = 0) -> float:
    """With `more`, that of a taster who found so many more cups."""
    return at_least(cups_found(cups_correct, cups, milk_first) + more, cups, milk_first)


def binomial(k: int, n: int, p: float) -> float:
    return float(binom.pmf(k, n, p))


def binomial_tail(k: int, n: int, p: float) -> float:
    """The chance of k successes or more."""
    return float(binom.sf(k - 1, n, p))
