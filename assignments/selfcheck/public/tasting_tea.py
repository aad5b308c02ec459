from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import binom, hypergeom

from selfcheck import Mistake, Scaled, Student, check, expect

# For each call of `simulated_chance`: the chance of exactly k, and those of the usual mix-ups.
CHANCES = {
    (1, 3, 0.2): {"exact": 0.384, "more": 0.488, "fewer": 0.896, "fair": 0.375, "failures": 0.096},
    (4, 5, 0.7): {
        "exact": 0.36015,
        "more": 0.52822,
        "fewer": 0.83193,
        "fair": 0.15625,
        "failures": 0.02835,
    },
}
P_VALUES = {(6, 8, 4): 17 / 70, (6, 6, 3): 1 / 20, (6, 10, 3): 17 / 24}
OR_MORE = "That is for k or more successes. We want exactly k."
OR_FEWER = "That is for k or fewer successes. We want exactly k."
STILL_FAIR = "Your trials succeed half of the time. Use `p`."
FAILURES = "That is for k failures. A success is the outcome with probability `p`."
TWO_SIDED = "That is two-sided: it counts very bad scores too. Count this score and better ones."


def share(event: str, times: float = 1) -> Callable[..., Scaled]:
    return lambda k, n, p, reps: Scaled(binom(reps, CHANCES[k, n, p][event]), times / reps)


@check("binomial_chance")
def small_cases(student: Student) -> None:
    """Right for three small cases."""
    expect(student.binomial_chance).to_match(
        [0.15625, 0.384, 0.6561],
        on=[(4, 5, 0.5), (1, 3, 0.2), (0, 4, 0.1)],
        mistakes=[
            Mistake(
                [0.03125, 0.128, 0.6561],
                "That is the chance of one order of the successes. Multiply by the number of orders.",
            ),
            Mistake([0.15625, 0.096, 0.0001], FAILURES),
            Mistake([0.1875, 0.488, 1.0], OR_MORE),
            Mistake([0.96875, 0.896, 0.6561], OR_FEWER),
            Mistake([0.15625, 0.375, 0.0625], STILL_FAIR),
            Mistake([0.3125, 0.6, 1.0], "The other trials must fail. Include their chance too."),
            Mistake([0.009765625, 0.3072, 0.6561], "There are n - k failures, not n."),
            Mistake([0, 0, 0], "`math.comb` takes the number of trials first, and then k."),
        ],
    )


@check("simulated_chance")
def varies_as_a_share(student: Student) -> None:
    """Varies as the share of `reps` experiments with exactly k successes does."""
    expect(student.simulated_chance).to_follow(
        share("exact"),
        on=[(1, 3, 0.2, 1), (1, 3, 0.2, 10), (4, 5, 0.7, 200)],
        mistakes=[
            Mistake(share("more"), OR_MORE),
            Mistake(share("fewer"), OR_FEWER),
            Mistake(share("fair"), STILL_FAIR),
            Mistake(share("failures"), FAILURES),
            Mistake(
                share("exact", times=100), "That is a percentage. Return a share, from 0 to 1."
            ),
            Mistake(
                lambda k, n, p, reps: binom(reps, CHANCES[k, n, p]["exact"]),
                "That is the number of such experiments. Divide it by `reps`.",
            ),
            Mistake(
                lambda k, n, p, reps: Scaled(binom(n * reps, p), 1 / reps),
                "That is the average number of successes. Compare each count with k first.",
            ),
            Mistake.when(
                lambda got, k, n, p, reps: np.allclose(got, CHANCES[k, n, p]["exact"]),
                "That is the exact chance. Run the experiments, and return what they give.",
            ),
            Mistake.when(
                lambda got, k, *_: k == 1 or not got.any(),
                "For a larger k you always get 0. Check that each experiment counts all n trials.",
            ),
        ],
    )


def score(cups_found: Any, cups: int, milk_first: int) -> Scaled:
    return Scaled(cups_found, 2, cups - 2 * milk_first)


def found(cups: int, milk_first: int) -> Any:
    return hypergeom(cups, milk_first, milk_first)


@check("guess_cups")
def varies_as_a_guesser(student: Student) -> None:
    """Varies as a guesser's score does."""
    expect(student.guess_cups).to_follow(
        lambda *design: score(found(*design), *design),
        on=[(8, 4), (10, 3)],
        mistakes=[
            Mistake(found, "That counts only the milk-first cups. The tea-first ones count too."),
            Mistake(
                lambda *design: Scaled(found(*design), 2),
                "Doubling the cups found works only when the two kinds are equally many.",
            ),
            Mistake(
                lambda *design: Scaled(found(*design), -2, 2 * design[1]),
                "That is the number of wrong labels. Count the right ones.",
            ),
            Mistake(
                lambda cups, milk: Scaled(found(cups, milk), 1, cups - milk),
                "Each missed cup spoils two labels, not one.",
            ),
            Mistake(
                lambda cups, milk: Scaled(found(cups, milk), 2 / cups, 1 - 2 * milk / cups),
                "That is the share of the cups. Return their number.",
            ),
            Mistake(
                lambda cups, milk: score(binom(milk, milk / cups), cups, milk),
                "Your taster can point to the same cup twice. Draw without replacement.",
            ),
            Mistake(
                lambda cups, milk: score(hypergeom(cups + milk, milk, milk), cups, milk),
                "`rng.hypergeometric` takes the number of each kind, not the number of all cups.",
            ),
            Mistake.when(
                lambda got, cups, _: np.all(got == cups),
                "Every label is always right. Shuffle a copy of the truth, not the truth itself.",
            ),
            Mistake.when(
                lambda got, cups, _: np.any((cups - got) % 2 == 1),
                "Your taster does not always point to exactly `milk_first` different cups. "
                "Do not guess each cup separately, and draw without replacement.",
            ),
        ],
    )


@check("tea_p_value")
def small_tastings(student: Student) -> None:
    """Right for three small tastings."""
    expect(student.tea_p_value).to_match(
        list(P_VALUES.values()),
        on=P_VALUES,
        mistakes=[
            Mistake(
                [16 / 70, 1 / 20, 21 / 40],
                "That is the chance of exactly this score. Better scores count too.",
            ),
            Mistake(
                [1 / 70, 0, 11 / 60],
                "You leave out the score itself: `sf(k)` is the chance of more than k.",
            ),
            Mistake([69 / 70, 1, 49 / 60], "That is for this score or a worse one. Turn it round."),
            Mistake(
                [37 / 256, 1 / 64, 193 / 512],
                "That is the binomial chance, which treats the cups as independent.",
            ),
            Mistake(
                [17 / 70, 1 / 20, 1 / 120],
                "Halving the score works only when the two kinds are equally many. "
                "Work out how many cups she missed.",
            ),
            Mistake(
                [0, 0, 0],
                "The marbles are the milk-first cups that she found, not all the cups that are right.",
            ),
            Mistake(
                [1, 1, np.nan],
                "`stats.hypergeom` takes the number of all cups first, unlike NumPy.",
            ),
            Mistake([34 / 70, 1 / 10, 1], TWO_SIDED),
            Mistake([34 / 70, 1 / 10, 17 / 12], TWO_SIDED),
            Mistake.when(
                lambda got, *tasting: abs(got - P_VALUES[tasting]) < 0.06,
                "That is close, but not exact. Calculate it: do not simulate, and do not round.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'binomial_chance': False,
 'simulated_chance': False,
 'guess_cups': False,
 'tea_p_value': False,
 'tea_verdict': True}
