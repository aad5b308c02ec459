import numpy as np
from scipy.stats import binom, randint

from selfcheck import Mistake, Scaled, Student, check, expect

SHARES = np.array([0.0, 0.2, 0.4, 0.4, 0.5, 0.5, 0.5, 0.5, 0.6, 0.6, 0.7, 1.0])


def share(n: int, p: float = 0.5) -> Scaled:
    return Scaled(binom(n, p), 1 / n)


def off_centre(shares: np.ndarray, n: int, p: float = 0.5) -> bool:
    """Whole numbers of heads that vary, with the wrong probability at the largest size."""
    whole = np.allclose(shares * n, np.round(shares * n))
    standard_error = shares.std() / len(shares) ** 0.5
    return whole and (n < 200 or abs(shares.mean() - p) > 2 * standard_error > 1e-9)


UNFAIR = Mistake.when(
    off_centre,
    "Heads has the wrong probability. Count the outcomes that your code calls heads, and check "
    "`<` against `<=` and the ends of the range.",
)


WRONG_SCALE = [
    Mistake(
        lambda n, p=0.5: binom(n, p),
        "That is the number of heads. Divide it by n to get a share.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n, p), 100 / n),
        "That is a percentage. Return a share, from 0 to 1.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: binom(1, p**n),
        "`//` rounds down to a whole number, which is nearly always 0. Divide with `/`.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: binom(1, p),
        "The result is always 0 or 1, as for a single flip. Make n separate flips, and use them all.",
        credit=0.25,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n - 1, p), 1 / n),
        "You flip only n - 1 times: `range(1, n)` leaves one out.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n + 1, p), 1 / n),
        "You flip n + 1 times, but divide by n. Check where your loop starts and stops.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: share(n + 1, p),
        "You flip n + 1 times. Check where your loop or range starts and stops.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n, p), 1 / (n + 1)),
        "You divide by n + 1. Divide by the number of flips, n.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n, p), 1 / n**2),
        "You divide by n twice: `np.mean` has already done it once.",
        credit=0.5,
    ),
    Mistake.raising(
        ZeroDivisionError,
        "You divide by something that can be 0, such as the loop's variable. Divide by n.",
    ),
    *(
        Mistake(
            lambda n, p=0.5, size=size: Scaled(binom(size, p), 1 / n),
            f"You always flip {size:,} times, but divide by n. Flip n times.",
            credit=0.5,
        )
        for size in (10, 1000)
    ),
    *(
        Mistake(
            lambda n, p=0.5, size=size: share(size, p),
            f"You always flip {size:,} times. Flip n times.",
            credit=0.5,
        )
        for size in (10, 1000)
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(n, p), 1 / 10),
        "You always divide by 10. Divide by n.",
        credit=0.5,
    ),
    Mistake(
        lambda n, p=0.5: Scaled(binom(1, p), 1 / n),
        "Only one flip counts. Start the count above the loop, add to it inside, and `return` after it.",
        credit=0.5,
    ),
]


@check("without_replacement")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.without_replacement).to_be_one_of("a", "b", "c", "d")


@check("share_of_sixes")
def fair_rolls(student: Student) -> None:
    """Varies as the share of sixes in n rolls does."""
    expect(student.share_of_sixes).to_follow(
        lambda n: share(n, 1 / 6),
        on=[60],
        mistakes=[
            Mistake(
                0,
                "A six never comes up, or is never counted. `rng.integers(a, b)` leaves `b` out, "
                "and each roll must be compared with the number 6.",
            ),
            Mistake(
                lambda n: share(n, 0.1),
                "A six comes up only one time in ten, as when decimals from 1 to 6 are rounded. "
                "Draw the six faces with `rng.integers`.",
            ),
            Mistake(lambda n: binom(n, 1 / 6), "That is the number of sixes. Take the mean."),
            Mistake.when(
                lambda got, n: 2 < np.mean(got) < 5,
                "That is the mean face. Compare the rolls with 6 first.",
            ),
        ],
    )


@check("proportion_heads")
def fair_flips(student: Student) -> None:
    """Varies as the share of heads in n fair flips does."""
    expect(student.proportion_heads).to_follow(
        share,
        on=[1, 10, 301],
        mistakes=[
            Mistake(
                0.5, "0.5 is what we expect on average. Flip the coins, and return their share."
            ),
            *WRONG_SCALE,
            Mistake(
                lambda n: share(n, 0.6),
                "That is the bent coin of the example. Make it fair.",
                credit=0.5,
            ),
            Mistake(
                lambda n: share(n, 1 / 3),
                "Your coin has three sides: `random.randint(a, b)` includes both `a` and `b`.",
                credit=0.5,
            ),
            Mistake(
                lambda n: share(n, 2 / 3),
                "Your coin has three sides, and two of them count as heads. Check the ends of the range.",
                credit=0.5,
            ),
            Mistake(
                lambda n: Scaled(binom(n, 0.5), 1 / n, shift=1),
                "Your sides are 1 and 2, so their mean is not a share. Use 1 and 0.",
                credit=0.5,
            ),
            Mistake(
                lambda n: Scaled(binom(n, 0.5), 2 / n, shift=-1),
                "Your sides are 1 and -1, so their mean is not a share. Use 1 and 0.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, n: max(got) == 2 if n == 1 else min(got) >= 0 and max(got) > 1,
                "Your coin can show a 2. Check the ends of the range: `random.randint(a, b)` "
                "includes `b`, and `rng.integers(a, b)` does not.",
            ),
            Mistake.when(
                lambda got, n: n > 1 or np.isinf(got).any(),
                "You divide by something that can be 0, such as the number of tails. Divide by n.",
            ),
            Mistake(1, "Every flip counts as heads. Check the sides, and what you count."),
            Mistake(
                0,
                "Heads never comes up, or is never counted. NumPy's `integers(a, b)` and `randint` "
                "leave `b` out, and you must compare with the very value that you draw.",
            ),
            Mistake(
                lambda n: Scaled(randint(0, n + 1), 1 / n),
                "You pick the number of heads directly, so all counts are equally likely. "
                "Flip each coin separately.",
            ),
            Mistake.when(
                lambda got, n: n > 1 or (len(set(got)) == len(got) and np.ptp(got) > 0.5),
                "You average random decimals. Turn each into heads or tails first.",
            ),
            UNFAIR,
        ],
    )


@check("biased_heads")
def bent_flips(student: Student) -> None:
    """Varies as the share of heads in n flips of a bent coin does."""
    expect(student.biased_heads).to_follow(
        share,
        on=[(1, 0.9), (301, 0.2)],
        mistakes=[
            Mistake(
                lambda n, p: share(n, 1 - p),
                "That is the share of tails. Heads should be the side with probability p.",
                credit=0.5,
            ),
            Mistake(
                lambda n, p: Scaled(binom(n, 0.5), p / n),
                "You multiply a fair coin's share by p. Use p when you flip the coin instead.",
            ),
            Mistake(
                lambda n, p: Scaled(binom(n, 0.5), abs(2 * p - 1) / n, min(p, 1 - p)),
                "You draw the numbers p and 1 - p themselves. Draw 1 or 0, and give the chances as `p=`.",
                credit=0.25,
            ),
            Mistake(
                lambda n, p: share(n),
                "Your coin is still fair. Use p when you flip it.",
                credit=0.25,
            ),
            Mistake(
                lambda n, p: share(n, 0.6),
                "That is the 0.6 of the example. Use p in its place.",
                credit=0.5,
            ),
            Mistake(
                lambda n, p: share(n, 0.0025),
                "The 0.0025 was only an example. Use p in its place.",
                credit=0.5,
            ),
            Mistake(
                lambda n, p: share(n, p / 100),
                "You treat p as a percentage. It is a probability, from 0 to 1.",
                credit=0.5,
            ),
            *WRONG_SCALE,
            UNFAIR,
        ],
    )


@check("biased_heads")
def rare_heads(student: Student) -> None:
    """Right for a p that is not a whole percent."""
    coarse = Mistake.when(
        lambda got, n, p: p / 2 < abs(np.mean(got) - p) < 0.1,
        "Your coin rounds p, to a whole percent or to one decimal. Use p itself, for instance in "
        "the `p=` of `rng.choice`.",
    )
    expect(student.biased_heads).to_follow(share, on=[(2000, 0.0025)], draws=10, mistakes=[coarse])


def expect_histogram(student: Student, shares: np.ndarray) -> None:
    short = Mistake(
        shares[shares < 1],
        "Your bins stop short of 1. What lies outside the bins is left out.",
        credit=0.5,
    )
    expect(student.plot_estimates.plot(shares)).to_show_histogram(shares, mistakes=[short])


@check("plot_estimates")
def draws_a_histogram(student: Student) -> None:
    """Draws a histogram of the estimates."""
    expect_histogram(student, SHARES)


@check("plot_estimates", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_estimates.plot(SHARES)).to_have_labels()


# fmt: off
IS_WRITTEN = {'without_replacement': False,
 'share_of_sixes': False,
 'proportion_heads': False,
 'biased_heads': False,
 'plot_estimates': False,
 'seven_heads': True}
PRACTICE = {'share_of_sixes': True}
HINTS = {'share_of_sixes': 'Inside the function, draw the rolls with `rng.integers` '
                   'and `size=n`. Compare them with 6, and return the mean of '
                   'that comparison.',
 'biased_heads': 'Look at the bent coin near the top. If heads has the '
                 'probability `p`, then tails has `1 - p`. List the two in the '
                 'same order as the sides.'}
