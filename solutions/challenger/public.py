import numpy as np

from autograder.kit import Mistake, Student, check, expect

from . import reference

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
CENTRED = "The average has already been taken off x. Use x as it is."
AVERAGED_FIRST = "You average p first. Answer the question for each candidate, and then average."
UNWEIGHTED = "That counts every candidate equally. Use the weights."
DIVIDED_AGAIN = "The weights add up to 1 already, so take the sum of the products, not their mean."
EACH_CANDIDATE = "That is one product for each candidate. Add them up."
TOO_TINY = (
    "The product of so many probabilities is rounded to 0. Take the log of each one, and add."
)
ONE_RING = Mistake(
    lambda p, w: reference.all_of(p, w, rings=1),
    "That is the probability for one ring. There are six.",
    credit=0.25,
)


def expect_flights(student: Student, temperature: np.ndarray, damaged: np.ndarray) -> None:
    """Demand every flight at its place, in any style."""
    some = damaged > 0
    expect(student.plot_launches.plot(temperature, damaged)).to_show(
        temperature,
        damaged,
        mistakes=[
            Mistake(
                (temperature[some], damaged[some]),
                "The flights with no damage are evidence too. Draw them all.",
                credit=0.5,
            ),
            Mistake(
                (temperature, damaged / 6),
                "Draw the number of damaged rings, not their share.",
                credit=0.5,
            ),
            Mistake(
                (damaged, temperature),
                "The axes are swapped. The horizontal values come first.",
                credit=0.5,
            ),
        ],
    )


@check("plot_launches")
def draws_the_flights(student: Student) -> None:
    """Draws every flight at its place."""
    expect_flights(student, TEMPERATURE, DAMAGED)


@check("plot_launches", weight=2)
def has_points(student: Student) -> None:
    """The flights are separate points."""
    plot = student.plot_launches.plot(TEMPERATURE, DAMAGED)
    expect(plot).to_show(TEMPERATURE, DAMAGED, styles=["points"])


@check("plot_launches", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_launches.plot(TEMPERATURE, DAMAGED)).to_have_labels()


@check("cold_ring_chance")
def one_ring(student: Student) -> None:
    """The probability of damage to one ring at 44.6 °F."""
    expect(student.cold_ring_chance).to_equal(
        0.37754067,
        within=0.009,
        mistakes=[
            Mistake(
                0.6225,
                "That is the chance that the ring stays sound. Check the sign of the log-odds.",
            ),
            Mistake(0.321, "That is the chance of two damaged rings. p itself is asked for."),
            Mistake(
                0.119, "That is the example, 10 degrees below average. Work out x for this day."
            ),
            Mistake(0.6065, "That is `np.exp` of the log-odds. Put them through `expit`."),
            Mistake(0.9959, "Check the signs: alpha is negative."),
            Mistake(-0.5, "Those are the log-odds. Put them through `expit`."),
            Mistake.when(
                lambda got: 0 < got < 0.01,
                "Check x and the signs. x is the temperature minus the average, so on a cold day it is "
                "negative, and so is beta.",
            ),
        ],
    )


@check("rings_log_likelihood")
def few_flights(student: Student) -> None:
    """Right for two small sets of flights."""
    expect(student.rings_log_likelihood).to_match(
        reference.rings_log_likelihood,
        on=FLIGHTS,
        mistakes=[
            Mistake(
                lambda x, y, a, b: reference.flight_logs(x, y, a, b, rings=len(x)).sum(),
                "The number of trials is the 6 rings, not the number of flights.",
                credit=0.5,
            ),
            Mistake(
                lambda *call: np.exp(reference.flight_logs(*call)).sum(),
                "You add the probabilities. Add their logs, from `logpmf`.",
                credit=0.5,
            ),
            Mistake(
                lambda *call: np.exp(reference.rings_log_likelihood(*call)),
                "That is the likelihood itself. Add up the logs instead.",
                credit=0.25,
            ),
            Mistake(
                lambda *call: reference.flight_logs(*call).mean(),
                "That is the mean of the logs. Return their sum.",
                credit=0.5,
            ),
            Mistake(
                lambda *call: reference.flight_logs(*call).prod(),
                "Logs are added, not multiplied.",
                credit=0.5,
            ),
            Mistake(
                lambda *call: np.log(np.exp(reference.flight_logs(*call)).sum()),
                "You add the probabilities and then take the log. Take each log first.",
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x, y, -a, -b),
                "Your p is the chance that a ring stays sound. Check the sign of the log-odds.",
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x, y, a, -b),
                "Add beta times x to alpha. Do not subtract it.",
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x, y, b, a),
                "alpha is the intercept, and beta is the slope that multiplies x.",
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x - x.mean(), y, a, b),
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x - 69.6, y, a, b),
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                lambda x, y, a, b: reference.rings_log_likelihood(x - 1600 / 23, y, a, b),
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                lambda *call: reference.without_coefficient(*call),
                "The number of ways to pick the damaged rings, the binomial coefficient, is missing. "
                "`stats.binom.logpmf` includes it.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, *_: np.isnan(got),
                "p must be from 0 to 1. Put the log-odds through `expit`, "
                "and pass the count, the 6 rings and then p.",
            ),
            Mistake(
                [-np.inf, -np.inf],
                "Some count is impossible in your model. The counts are in `damaged`, and they "
                "come first, before the 6 rings and p.",
            ),
            Mistake(
                lambda *call: reference.flight_logs(*call),
                "That is one log for each flight. Add them up.",
                credit=0.5,
            ),
        ],
    )


@check("rings_log_likelihood")
def many_flights(student: Student) -> None:
    """Right for a thousand flights."""
    expect(student.rings_log_likelihood).to_match(
        reference.rings_log_likelihood,
        on=[(np.linspace(-10, 10, 1000), np.full(1000, 2), -1.0, -0.1)],
        mistakes=[
            Mistake(
                lambda *call: np.log(np.exp(reference.rings_log_likelihood(*call))),
                TOO_TINY,
                credit=0.5,
            ),
            Mistake.raising(ValueError, TOO_TINY),
        ],
    )


@check("never_late")
def three_days(student: Student) -> None:
    """The probability that the bus is on time three days running."""
    expect(student.never_late).to_equal(
        0.547,
        within=0.008,
        mistakes=[
            Mistake(0.343, AVERAGED_FIRST),
            Mistake(
                0.73, "Give each candidate its own chance of being on time, and its own weight."
            ),
            Mistake(0.7, "That is one day. It must be on time on all three."),
            Mistake(
                0.79,
                "That is the chance of not being late twice. Start from being on time on one day.",
            ),
            Mistake(2.1, "`* 3` multiplies. For a power, write `** 3`."),
            Mistake(0.3076, "Raise only the chance to the power, not its weight."),
            Mistake(0.365, UNWEIGHTED),
            Mistake(
                0.183,
                "That is late three days running. On time has probability 1 - p, with the same weight.",
            ),
            Mistake(0.817, "That is on time at least once. It must be on time on all three days."),
            Mistake(0.61, "That is two days running. There are three."),
        ],
    )


@check("chance_all_damaged")
def all_six(student: Student) -> None:
    """Right for two candidates and for three."""
    expect(student.chance_all_damaged).to_match(
        reference.all_of,
        on=CANDIDATES,
        mistakes=[
            Mistake(lambda p, w: reference.all_of(p, w, rings=1) ** 6, AVERAGED_FIRST, credit=0.25),
            Mistake(lambda p, w: reference.all_of(p, w**0 / len(w)), UNWEIGHTED, credit=0.25),
            Mistake(lambda p, w: reference.all_of(p, w**0), UNWEIGHTED, credit=0.25),
            Mistake(lambda p, w: reference.all_of(p, w) / len(w), DIVIDED_AGAIN, credit=0.5),
            Mistake(
                lambda p, w: reference.all_of(p, w**6),
                "Raise only p to the power, not its weight.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: reference.all_of(w, p),
                "Raise p to the power, not its weight.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, *_: got < 0,
                "A probability is never below 0. Work with probabilities here, not their logs.",
            ),
            Mistake(
                lambda p, w: reference.all_of(p, w, rings=2),
                "The bus had two days, but the shuttle has six rings.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: reference.all_of(1 - p, w),
                "That is the chance that all six stay sound. p is the chance of damage.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 6 * reference.all_of(p, w, rings=1),
                "You multiply p by 6. Raise it to the power, with `**`.",
                credit=0.5,
            ),
            ONE_RING,
            Mistake(lambda p, w: w * p**6, EACH_CANDIDATE, credit=0.5),
        ],
    )


@check("chance_any_damaged")
def one_or_more(student: Student) -> None:
    """Right for two candidates and for three."""
    expect(student.chance_any_damaged).to_match(
        reference.any_of,
        on=CANDIDATES,
        mistakes=[
            Mistake(
                lambda p, w: 1 - reference.all_of(1 - p, w, rings=1) ** 6,
                AVERAGED_FIRST,
                credit=0.25,
            ),
            Mistake(lambda p, w: reference.any_of(p, w**0 / len(w)), UNWEIGHTED, credit=0.25),
            Mistake(lambda p, w: reference.any_of(p, w) / len(w), DIVIDED_AGAIN, credit=0.5),
            Mistake(
                lambda p, w: 1 - reference.all_of(1 - p, w) / len(w), DIVIDED_AGAIN, credit=0.5
            ),
            Mistake(
                lambda p, w: 1 - reference.any_of(p, w),
                "That is the chance that all six stay sound. You want its opposite.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 1 - reference.all_of(p, w),
                "That is the chance that not all six are damaged. Start from a ring's chance of staying sound.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: reference.all_of(p, w),
                "That is the chance that all six are damaged. One is enough.",
            ),
            Mistake(
                lambda p, w: reference.any_of(p, w) + len(w) - 1,
                "Put brackets round each candidate's whole answer before you multiply it by its weight.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 1 - reference.all_of(1 - p, w**0),
                "Multiply each candidate's whole answer, in brackets, by its weight.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 1 - 6 * reference.all_of(1 - p, w, rings=1),
                "`* 6` multiplies. For a power, write `** 6`.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 1 - reference.all_of(1 - p * w, w**0),
                "The weight comes last. Work out each candidate's answer from its p alone.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: reference.damage_counts(p, w)[1],
                "That is exactly one ring. Two or more count as well.",
                credit=0.25,
            ),
            Mistake(
                lambda p, w: reference.damage_counts(p, w)[2:].sum(),
                "That is two or more: `sf(k)` leaves k itself out.",
                credit=0.5,
            ),
            Mistake(
                lambda p, w: 6 * reference.all_of(p, w, rings=1),
                "That is the expected number of damaged rings, which can exceed 1. "
                "Start from the chance of none.",
            ),
            ONE_RING,
            Mistake(lambda p, w: w * (1 - (1 - p) ** 6), EACH_CANDIDATE, credit=0.5),
        ],
    )
