import math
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
OR_MORE = "That is for k or more successes. We want exactly k."
OR_FEWER = "That is for k or fewer successes. We want exactly k."
STILL_FAIR = "Your trials succeed half of the time. Use `p`."
ALL_FIRST = "`stats.hypergeom` takes the number of all marbles first."
FAILURES = "That is for k failures. A success is the outcome with probability `p`."
TWO_LABELS = "Each missed cup spoils two labels, not one."
HALVED = (
    "Halving the score works only when the two kinds are equally many. "
    "Work out how many cups she missed."
)
TWO_SIDED = "That is two-sided: it counts very bad scores too. Count this score and better ones."
COARSE = (
    "It goes wrong for a p that is not a whole percent. Draw with `rng.binomial`, or compare "
    "`rng.random()` with p."
)


def look_up(event: str, k: int, n: int, p: float) -> float:
    return CHANCES[k, n, p][event]


def share(chance: Callable[..., float], event: str, times: float = 1) -> Callable[..., Scaled]:
    return lambda k, n, p, reps: Scaled(binom(reps, chance(event, k, n, p)), times / reps)


def list_miscounts(chance: Callable[..., float]) -> list[Mistake]:
    """List the wrong laws. `chance(event, k, n, p)` gives the chances that `CHANCES` names."""
    return [
        Mistake(share(chance, "more"), OR_MORE, credit=0.5),
        Mistake(share(chance, "fewer"), OR_FEWER, credit=0.5),
        Mistake(share(chance, "fair"), STILL_FAIR, credit=0.5),
        Mistake(share(chance, "failures"), FAILURES, credit=0.5),
        Mistake(
            share(chance, "exact", times=100),
            "That is a percentage. Return a share, from 0 to 1.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: binom(reps, chance("exact", k, n, p)),
            "That is the number of such experiments. Divide it by `reps`.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: Scaled(binom(reps, chance("exact", k, n, p)), 1 / n),
            "You divide by n. The share is out of `reps` experiments.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: Scaled(binom(reps - 1, chance("exact", k, n, p)), 1 / reps),
            "You run one experiment too few: `range(1, reps)` leaves one out.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: binom(1, chance("exact", k, n, p)),
            "The result is always 0 or 1, as for one experiment. Run `reps` new ones.",
            credit=0.25,
        ),
        Mistake(
            lambda k, n, p, reps: Scaled(binom(reps, 1 - chance("exact", k, n, p)), 1 / reps),
            "You count the experiments that do not have k successes. Compare with `==`.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: Scaled(binom(n, binom(reps, p).pmf(k)), 1 / n),
            "`n` and `reps` have changed places. One experiment has `n` trials, and there are "
            "`reps` experiments.",
            credit=0.5,
        ),
        Mistake(
            lambda k, n, p, reps: Scaled(binom(n * reps, p), 1 / reps),
            "That is the average number of successes. Compare each count with k first.",
            credit=0.25,
        ),
    ]


@check("binomial_chance")
def small_cases(student: Student) -> None:
    """Right for three small cases."""
    expect(student.binomial_chance).to_match(
        [0.15625, 0.384, 0.6561, 0.314263005607],
        on=[(4, 5, 0.5), (1, 3, 0.2), (0, 4, 0.1), (2, 7, 0.315)],
        mistakes=[
            Mistake(
                [0.03125, 0.128, 0.6561, 0.0149649050289],
                "That is the chance of one order of the successes. Multiply by the number of orders.",
                credit=0.5,
            ),
            Mistake(
                [0.15625, 0.384, 2.6244, 0.104754335202],
                "There are n choose k orders of the successes, not n. Use `math.comb`.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, k, n, p: math.isclose(got, n / k * p**k * (1 - p) ** (n - k)),
                "n choose k is not the fraction n / k. Use `math.comb`.",
            ),
            Mistake(
                [3.75, 0.384, 0.6561, 0.628526011214],
                "You count each order k! times. Divide by k! too, or use `math.comb`.",
                credit=0.5,
            ),
            Mistake(
                [0.15625, 1.536, 377.9136, 4525.38728074],
                "`a / b * c` multiplies by c. Put brackets round both factorials that you divide by.",
                credit=0.5,
            ),
            Mistake(
                [5.0, 0.96, 0.0, 45.31275],
                "`*` multiplies. For a power, write `p ** k`.",
                credit=0.5,
            ),
            Mistake(
                [0.8125, 1.24, 1.6561, 2.23454288893],
                "The successes and the failures must all happen, so multiply their chances.",
                credit=0.5,
            ),
            Mistake([0.15625, 0.096, 0.0001, 0.0305599899209], FAILURES, credit=0.5),
            Mistake.when(
                lambda got, k, n, p: type(got) is int and 0 <= got <= n,
                "That is a whole number, as `rng.binomial` draws one. Calculate the chance of "
                "exactly k successes, and draw nothing.",
            ),
            Mistake([0.1875, 0.488, 1.0, 0.701433366183], OR_MORE, credit=0.25),
            Mistake([0.96875, 0.896, 0.6561, 0.612829639423], OR_FEWER, credit=0.5),
            Mistake([0.15625, 0.375, 0.0625, 0.1640625], STILL_FAIR, credit=0.5),
            Mistake(
                [0.3125, 0.6, 1.0, 2.083725],
                "The other trials must fail. Include their chance too.",
                credit=0.5,
            ),
            Mistake(
                [0.15625, 0.024, 0.0001, 0.00646239011113],
                "A failure has probability 1 - p, not p.",
                credit=0.5,
            ),
            Mistake(
                [-0.1875, 0.56, 0.9999, 2.0806236358],
                "`**` comes before `-`. Put brackets round 1 - p.",
                credit=0.5,
            ),
            Mistake(
                [0.009765625, 0.3072, 0.6561, 0.147460058806],
                "There are n - k failures, not n.",
                credit=0.5,
            ),
            Mistake(
                [0.01953125, 0.48, 1.0, 0.977735863125],
                "There are n - k failures, not k.",
                credit=0.5,
            ),
            Mistake(
                [0.15625, 0.48, 0.9, 1.427351625],
                "All n - k failures count. Raise 1 - p to that power.",
                credit=0.5,
            ),
            Mistake(
                [-3.990234375, -0.6928, 0.6561, -1.85253994119],
                "`**` comes before `-`. Put brackets round n - k.",
                credit=0.5,
            ),
            Mistake(
                [0.0, 0.0, 0.0, 0.0],
                "`math.comb` takes the number of trials first, and then k.",
                credit=0.5,
            ),
            Mistake(
                [0.15625, 0.576, 0.9999, 2.07726260989],
                "The power applies to all of 1 - p. Put brackets round that first.",
                credit=0.5,
            ),
        ],
    )


@check("simulated_chance")
def varies_as_a_share(student: Student) -> None:
    """Varies as the share of `reps` experiments with exactly k successes does."""
    expect(student.simulated_chance).to_follow(
        share(look_up, "exact"),
        on=[(1, 3, 0.2, 1), (1, 3, 0.2, 61), (4, 5, 0.7, 61)],
        error=0.1,
        mistakes=[
            *list_miscounts(look_up),
            Mistake.when(
                lambda got, k, n, p, reps: np.allclose(got, CHANCES[k, n, p]["exact"]),
                "That is the exact chance. Run the experiments, and return what they give.",
            ),
            Mistake.when(
                lambda got, k, n, p, reps: (
                    set(got) <= {0, 1} and (got.any() if reps == 1 else got.mean() < 0.2)
                ),
                "You get 0 or 1, not a share. "
                "Compare each count with k first, inside the brackets of `np.mean`.",
            ),
            Mistake.when(
                lambda got, *_: not got.any(),
                "You always get 0. `rng.binomial` takes n first, and each count is compared with k.",
            ),
            Mistake.when(
                lambda got, k, *_: got.any() == (k == 1),
                "For a larger k you always get 0. Check that each experiment counts all n trials.",
            ),
        ],
    )


@check("simulated_chance")
def rare_successes(student: Student) -> None:
    """Right for a p that is not a whole percent."""
    coarse = Mistake.when(lambda got, *_: got.min() == 1 or 0 < got.mean() < 0.75, COARSE)
    expect(student.simulated_chance).to_follow(
        lambda *_: Scaled(binom(61, 0.851870), 1 / 61),
        on=[(0, 40, 0.004, 61)],
        draws=8,
        mistakes=[coarse],
    )


@check("simulated_chance")
def runs_the_experiments(student: Student) -> None:
    """Makes draws for each of the experiments."""
    expect(student.simulated_chance).to_draw(
        lambda k, n, p, reps: reps,
        on=[(4, 5, 0.7, 150)],
        hint="Run each of the `reps` experiments, and do not start from the exact chance.",
    )


@check("two_or_more")
def upper_tail(student: Student) -> None:
    """The chance of 2 reds or more."""
    expect(student.two_or_more).to_equal(
        285 / 495,
        within=0.005,
        mistakes=[
            Mistake(210 / 495, "That is not the whole upper tail. Count 2, 3 and 4 reds."),
            Mistake(75 / 495, "`sf(2)` is the chance of more than 2, so it leaves 2 out."),
            Mistake(1, ALL_FIRST),
            Mistake(np.nan, ALL_FIRST),
            Mistake(420 / 495, "That is the chance of 2 blues or more. Give the number of reds."),
            Mistake(0.5942, "That is the bag of the example. Describe the new one."),
        ],
    )


@check("cups_found")
def from_the_score(student: Student) -> None:
    """Right for equal groups and for unequal ones."""
    expect(student.cups_found).to_match(
        [3, 3, 1, 5],
        on=[(6, 8, 4), (8, 12, 5), (6, 10, 3), (7, 7, 5)],
        mistakes=[
            Mistake([3, 4, 3, 3], HALVED),
            Mistake(
                [1, 2, 2, 0],
                "Those are the cups that she missed. How many does that leave?",
            ),
            Mistake([2, 1, -1, 5], TWO_LABELS),
        ],
    )


def score(cups_found: Any, cups: int, milk_first: int) -> Scaled:
    return Scaled(cups_found, 2, cups - 2 * milk_first)


def found(cups: int, milk_first: int) -> Any:
    return hypergeom(cups, milk_first, milk_first)


def guessing(cups: int, milk_first: int) -> Scaled:
    return score(found(cups, milk_first), cups, milk_first)


WRONG_GUESSERS = [
    Mistake(
        lambda cups, milk: score(hypergeom(cups, cups - milk, milk), cups, milk),
        "You count the tea-first cups that she points to. Give the milk-first cups first, "
        "and keep the cups found apart from those missed.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: Scaled(found(cups, milk), 1, cups - 2 * milk),
        "That counts only the tea-first cups. The milk-first ones count too.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: score(found(8, 4), cups, milk),
        "Your taster always draws from Fisher's 8 cups. Use `cups` and `milk_first`.",
        credit=0.5,
    ),
    Mistake(
        found, "That counts only the milk-first cups. The tea-first ones count too.", credit=0.5
    ),
    Mistake(
        lambda *design: Scaled(found(*design), 2),
        "Doubling the cups found works only when the two kinds are equally many.",
        credit=0.5,
    ),
    Mistake(
        lambda *design: Scaled(found(*design), -2, 2 * design[1]),
        "That is the number of wrong labels. Count the right ones.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: Scaled(found(cups, milk), 1, cups - milk),
        TWO_LABELS,
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: Scaled(found(cups, milk), 2 / cups, 1 - 2 * milk / cups),
        "That is the share of the cups. Return their number.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: score(binom(milk, milk / cups), cups, milk),
        "Your taster can point to the same cup twice. Draw without replacement.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: score(hypergeom(cups + milk, milk, milk), cups, milk),
        "`rng.hypergeometric` takes the number of each kind, not the number of all cups.",
        credit=0.5,
    ),
    Mistake(
        lambda cups, milk: score(hypergeom(cups + milk, cups, milk), cups, milk),
        "That is SciPy's order. `rng.hypergeometric` takes the red, the blue and the number taken.",
        credit=0.5,
    ),
    Mistake.when(
        lambda got, cups, milk: np.all(got == milk),
        "That counts the cups that she points to. Compare her labels with the true ones.",
    ),
    Mistake.when(
        lambda got, cups, _: np.any(got > cups),
        "More labels are right than there are cups. The tea-first cups are only those of `cups` "
        "that are not milk first.",
    ),
    Mistake.when(
        lambda got, cups, _: np.all(got == cups),
        "Every label is always right, so your taster can't miss. Shuffle a copy of the truth, "
        "not the truth itself, or take only `milk_first` cups from the bag.",
    ),
    Mistake.when(
        lambda got, cups, _: np.any((cups - got) % 2 == 1) and np.all(got >= 0),
        "Your taster does not always point to exactly `milk_first` different cups. "
        "Do not guess each cup separately, and draw without replacement.",
    ),
]


@check("guess_cups")
def varies_as_a_guesser(student: Student) -> None:
    """Varies as a guesser's score does."""
    expect(student.guess_cups).to_follow(
        guessing,
        on=[(8, 4), (10, 3)],
        mistakes=WRONG_GUESSERS,
    )


@check("tea_p_value")
def small_tastings(student: Student) -> None:
    """Right for three small tastings."""
    expect(student.tea_p_value).to_match(
        [0.242857142857, 0.05, 0.708333333333],
        on=[(6, 8, 4), (6, 6, 3), (6, 10, 3)],
        mistakes=[
            Mistake(
                [0.228571428571, 0.05, 0.525],
                "That is the chance of exactly this score. Better scores count too.",
                credit=0.5,
            ),
            Mistake(
                [0.0142857142857, 0.0, 0.183333333333],
                "You leave out the score itself: `sf(k)` is the chance of more than k.",
                credit=0.5,
            ),
            Mistake(
                [0.0, 0.0, 0.00833333333333],
                "`sf(k)` is the chance of more than k, so take 1 off the cups found. You add 1.",
                credit=0.5,
            ),
            Mistake(
                [0.757142857143, 0.5, 1.0],
                "You count the next worse score too. Start at the cups that she found.",
                credit=0.5,
            ),
            Mistake(
                [0.985714285714, 1.0, 0.816666666667],
                "That is for this score or a worse one. Turn it round.",
                credit=0.5,
            ),
            Mistake(
                [0.757142857143, 0.95, 0.291666666667],
                "That is the chance of a worse score. Turn it round.",
                credit=0.5,
            ),
            Mistake(
                [0.14453125, 0.015625, 0.376953125],
                "That is the binomial chance, which treats the cups as independent.",
            ),
            Mistake(
                [0.242857142857, 0.05, 0.00833333333333],
                HALVED,
                credit=0.5,
            ),
            Mistake(
                [0.757142857143, 0.05, 1.0],
                TWO_LABELS,
                credit=0.5,
            ),
            Mistake(
                [0.985714285714, 1.0, 0.183333333333],
                "You start from the cups that she missed. Start from those that she found.",
                credit=0.5,
            ),
            Mistake(
                [-0.985714285714, -1.0, -0.816666666667],
                "The `- 1` belongs inside the brackets of `sf`.",
                credit=0.5,
            ),
            Mistake(
                [0.242857142857, 0.242857142857, 0.985714285714],
                "Your bag always holds Fisher's 8 cups. Describe it with `cups` and `milk_first`.",
                credit=0.5,
            ),
            Mistake(
                [0.206785345717, 0.206785345717, 0.916989164087],
                "`reds` is the example's bag of marbles. Describe a bag of cups.",
                credit=0.25,
            ),
            Mistake(
                [0.0, 0.0, 0.0],
                "The marbles are the milk-first cups that she found, not all the cups that are right.",
                credit=0.25,
            ),
            Mistake(
                [1, 1, np.nan],
                "`stats.hypergeom` takes the number of all cups first, unlike NumPy.",
            ),
            Mistake(
                [0.485714285714, 0.1, 1], TWO_SIDED, credit=0.5
            ),
            Mistake([0.485714285714, 0.1, 1.41666666667], TWO_SIDED, credit=0.5),
            Mistake.when(
                lambda got, *_: 0 < got < 1 and got == round(got, 6),
                "That is not exact. Calculate it: do not simulate, and do not round.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'binomial_chance': False,
 'simulated_chance': False,
 'two_or_more': False,
 'cups_found': False,
 'guess_cups': False,
 'tea_p_value': False,
 'tea_verdict': True}
PRACTICE = {'two_or_more': True, 'cups_found': True}
HINTS = {'two_or_more': 'Describe the bag to `stats.hypergeom` as above: all marbles '
                'first. Then remember that 2 or more is the same as more than '
                '1.',
 'cups_found': 'Go in three steps: how many labels are wrong, how many '
               'milk-first cups she missed, and how many that leaves.'}
