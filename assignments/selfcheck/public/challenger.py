import numpy as np

from selfcheck import Mistake, Student, check, expect

TEMPERATURE = np.array([55, 61, 68, 74, 80])
DAMAGED = np.array([3, 1, 0, 1, 0])
FLIGHTS = [
    (np.array([-10.0, 0, 5]), np.array([2, 1, 0]), -3.0, -0.1),
    (np.array([4, -7, 1.5, -12]), np.array([0, 3, 1, 5]), -0.8, -0.25),
]
CANDIDATES = [
    (np.array([0.1, 0.9]), np.array([0.75, 0.25])),
    (np.array([0.5, 0.05, 0.7]), np.array([0.2, 0.45, 0.35])),
]
AVERAGED_FIRST = "You average p first. Answer the question for each candidate, and then average."
UNWEIGHTED = "That counts every candidate equally. Use the weights."
DIVIDED_AGAIN = "The weights add up to 1 already, so take the sum of the products, not their mean."
ONE_RING = Mistake([0.3, 0.3675], "That is the probability for one ring. There are six.")


@check("plot_launches")
def draws_the_flights(student: Student) -> None:
    """Draws every flight as a point."""
    damage_only = Mistake(
        ([55, 61, 74], [3, 1, 1]), "The flights with no damage are evidence too. Draw them all."
    )
    shares = Mistake(
        (TEMPERATURE, DAMAGED / 6), "Draw the number of damaged rings, not their share."
    )
    plot = student.plot_launches.plot(TEMPERATURE, DAMAGED)
    expect(plot).to_show(TEMPERATURE, DAMAGED, styles=["points"], mistakes=[damage_only, shares])


@check("plot_launches", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_launches.plot(TEMPERATURE, DAMAGED)).to_have_labels()


@check("rings_log_likelihood")
def few_flights(student: Student) -> None:
    """Right for two small sets of flights."""
    expect(student.rings_log_likelihood).to_match(
        [-3.73178502, -4.77060394],
        on=FLIGHTS,
        mistakes=[
            Mistake(
                [1.18798747, 1.28456384],
                "You add the probabilities. Add their logs, from `logpmf`.",
            ),
            Mistake(
                [0.0239500465, 0.00847526006],
                "That is the likelihood itself. Add up the logs instead.",
            ),
            Mistake([-1.24392834, -1.19265099], "That is the mean of the logs. Return their sum."),
            Mistake(
                [-40.731785, -29.0706039],
                "Your p is the chance that a ring stays sound. Check the sign of the log-odds.",
            ),
            Mistake(
                [-119.064443, -21.7515428],
                "alpha is the intercept, and beta is the slope that multiplies x.",
            ),
            Mistake(
                [-4.05006403, -3.49879733],
                "The average has already been taken off x. Use x as it is.",
            ),
            Mistake(
                [-8.23159469, -11.3498552],
                "The binomial coefficient is missing. `stats.binom.logpmf` includes it.",
            ),
            Mistake.when(
                lambda got, *_: np.isnan(got),
                "p must be from 0 to 1. Put the log-odds through `expit`.",
            ),
            Mistake.when(
                lambda got, *_: got == -np.inf,
                "Some count is impossible in your model. The order is the count, the 6 rings, and then p.",
            ),
        ],
    )


@check("chance_all_damaged")
def all_six(student: Student) -> None:
    """Right for two candidates and for three."""
    expect(student.chance_all_damaged).to_match(
        [0.132861, 0.044302157],
        on=CANDIDATES,
        mistakes=[
            Mistake([0.000729, 0.00246345175], AVERAGED_FIRST),
            Mistake([0.265721, 0.0444246719], UNWEIGHTED),
            Mistake([0.0664305, 0.0147673857], DIVIDED_AGAIN),
            Mistake([0.000129924316, 0.000217270242], "Raise only p to the power, not its weight."),
            Mistake([0.21, 0.222625], "The bus had two days, but the shuttle has six rings."),
            ONE_RING,
        ],
    )


@check("chance_any_damaged")
def one_or_more(student: Student) -> None:
    """Right for two candidates and for three."""
    expect(student.chance_any_damaged).to_match(
        [0.601419, 0.665828499],
        on=CANDIDATES,
        mistakes=[
            Mistake([0.882351, 0.935972996], AVERAGED_FIRST),
            Mistake([0.734279, 0.749518036], UNWEIGHTED),
            Mistake([0.3007095, 0.221942833], DIVIDED_AGAIN),
            Mistake(
                [0.398581, 0.334171501],
                "That is the chance that all six stay sound. You want its opposite.",
            ),
            Mistake(
                [0.867139, 0.955697843],
                "That is the chance that not all six are damaged. Start from a ring's chance of staying sound.",
            ),
            Mistake(
                [0.265734, 0.126782527], "That is exactly one ring. Two or more count as well."
            ),
            Mistake([0.335685, 0.539045973], "That is two or more: `sf(k)` leaves k itself out."),
            Mistake(
                [1.8, 2.205],
                "That is the expected number of damaged rings, which can exceed 1. "
                "Start from the chance of none.",
            ),
            ONE_RING,
        ],
    )


# fmt: off
IS_WRITTEN = {'plot_launches': False,
 'rings_log_likelihood': False,
 'chance_all_damaged': False,
 'chance_any_damaged': False,
 'launch_advice': True}
