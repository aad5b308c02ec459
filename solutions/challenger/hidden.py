import numpy as np

from autograder.kit import Mistake, Student, check, expect

from . import public, reference

RNG = np.random.default_rng(19)
X = RNG.uniform(-15, 9, size=1000)
COUNTS = RNG.binomial(6, 0.3, size=1000)
CANDIDATES = [
    (np.array([0.37]), np.array([1.0])),
    (np.array([1.0, 0.0, 0.02, 0.6]), np.array([0.1, 0.3, 0.45, 0.15])),
    (RNG.beta(0.8, 2, size=50), RNG.dirichlet(np.ones(50))),
]


@check("plot_launches")
def other_flights(student: Student) -> None:
    """Other flights are drawn rightly."""
    temperature, damaged = np.array([72, 48, 66, 66, 85, 59, 91]), np.array([0, 6, 2, 0, 1, 4, 0])
    public.expect_flights(student, temperature, damaged)


@check("rings_log_likelihood", if_printed=0.5)
def any_flights(student: Student) -> None:
    """Right for one flight, for six damaged rings, and for a thousand flights."""
    expect(student.rings_log_likelihood).to_match(
        reference.rings_log_likelihood,
        on=[
            (np.array([3.5]), np.array([0]), 0.4, 0.3),
            (np.array([-20, 2, 2, 9, -4]), np.array([6, 0, 1, 0, 4]), -1.7, -0.16),
            (X, COUNTS, -1.1, 0.04),
        ],
        mistakes=[
            Mistake.when(lambda got, *_: got == -np.inf, public.TOO_TINY),
            Mistake.raising(ValueError, public.TOO_TINY),
            *Mistake.roundings(reference.rings_log_likelihood, credit=0.75),
        ],
    )


@check("chance_all_damaged", if_printed=0.5)
def all_six(student: Student) -> None:
    """Right for one candidate, for many, and for a p of 0 or 1."""
    expect(student.chance_all_damaged).to_match(
        lambda p, weights: reference.damage_counts(p, weights)[-1],
        on=CANDIDATES,
        mistakes=Mistake.roundings(reference.all_of, credit=0.75),
    )


@check("chance_any_damaged", if_printed=0.5)
def one_or_more(student: Student) -> None:
    """Right for one candidate, for many, and for a p of 0 or 1."""
    expect(student.chance_any_damaged).to_match(
        lambda p, weights: 1 - reference.damage_counts(p, weights)[0],
        on=CANDIDATES,
        mistakes=Mistake.roundings(reference.any_of, credit=0.75),
    )
