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
CENTRED = "The average has already been taken off x. Use x as it is."
AVERAGED_FIRST = "You average p first. Answer the question for each candidate, and then average."
UNWEIGHTED = "That counts every candidate equally. Use the weights."
DIVIDED_AGAIN = "The weights add up to 1 already, so take the sum of the products, not their mean."
EACH_CANDIDATE = "That is one product for each candidate. Add them up."
TOO_TINY = (
    "The product of so many probabilities is rounded to 0. Take the log of each one, and add."
)
ONE_RING = Mistake(
    [0.3, 0.3675],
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
        [-3.73178501501, -4.770603941],
        on=FLIGHTS,
        mistakes=[
            Mistake(
                [-5.41857276533, float("-inf")],
                "The number of trials is the 6 rings, not the number of flights.",
                credit=0.5,
            ),
            Mistake(
                [1.1879874669, 1.28456383863],
                "You add the probabilities. Add their logs, from `logpmf`.",
                credit=0.5,
            ),
            Mistake(
                [0.0239500464659, 0.00847526005692],
                "That is the likelihood itself. Add up the logs instead.",
                credit=0.25,
            ),
            Mistake(
                [-1.24392833834, -1.19265098525],
                "That is the mean of the logs. Return their sum.",
                credit=0.5,
            ),
            Mistake(
                [-0.549750865734, 1.72794692499],
                "Logs are added, not multiplied.",
                credit=0.5,
            ),
            Mistake(
                [0.172260671137, 0.250419235536],
                "You add the probabilities and then take the log. Take each log first.",
                credit=0.5,
            ),
            Mistake(
                [-40.731785015, -29.070603941],
                "Your p is the chance that a ring stays sound. Check the sign of the log-odds.",
                credit=0.5,
            ),
            Mistake(
                [-7.37395241237, -28.8867710635],
                "Add beta times x to alpha. Do not subtract it.",
                credit=0.5,
            ),
            Mistake(
                [-119.064442971, -21.7515427922],
                "alpha is the intercept, and beta is the slope that multiplies x.",
                credit=0.5,
            ),
            Mistake(
                [-4.05006403125, -3.49879732599],
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                [-56.2410989272, -242.795750374],
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                [-56.1900986782, -242.665315617],
                CENTRED,
                credit=0.5,
            ),
            Mistake(
                [-8.23159468534, -11.349855153],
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
                [[-2.05351786516, -1.49976464021, -0.178502509636], [-0.917865663156, -1.81600616755, -0.997991660911, -1.03874044938]],
                "That is one log for each flight. Add them up.",
                credit=0.5,
            ),
        ],
    )


@check("rings_log_likelihood")
def many_flights(student: Student) -> None:
    """Right for a thousand flights."""
    expect(student.rings_log_likelihood).to_match(
        [-1366.69968813],
        on=[(np.linspace(-10, 10, 1000), np.full(1000, 2), -1.0, -0.1)],
        mistakes=[
            Mistake(
                [float("-inf")],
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
        [0.132861, 0.0443021570312],
        on=CANDIDATES,
        mistakes=[
            Mistake([0.000729, 0.00246345175037], AVERAGED_FIRST, credit=0.25),
            Mistake([0.265721, 0.044424671875], UNWEIGHTED, credit=0.25),
            Mistake([0.531442, 0.133274015625], UNWEIGHTED, credit=0.25),
            Mistake([0.0664305, 0.0147673856771], DIVIDED_AGAIN, credit=0.5),
            Mistake(
                [0.000129924316406, 0.000217270242262],
                "Raise only p to the power, not its weight.",
                credit=0.5,
            ),
            Mistake(
                [0.018017578125, 0.00173397421875],
                "Raise p to the power, not its weight.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, *_: got < 0,
                "A probability is never below 0. Work with probabilities here, not their logs.",
            ),
            Mistake(
                [0.21, 0.222625],
                "The bus had two days, but the shuttle has six rings.",
                credit=0.5,
            ),
            Mistake(
                [0.398581, 0.334171500781],
                "That is the chance that all six stay sound. p is the chance of damage.",
                credit=0.5,
            ),
            Mistake(
                [1.8, 2.205],
                "You multiply p by 6. Raise it to the power, with `**`.",
                credit=0.5,
            ),
            ONE_RING,
            Mistake([[7.5e-07, 0.13286025], [0.003125, 7.03125e-09, 0.04117715]], EACH_CANDIDATE, credit=0.5),
        ],
    )


@check("chance_any_damaged")
def one_or_more(student: Student) -> None:
    """Right for two candidates and for three."""
    expect(student.chance_any_damaged).to_match(
        [0.601419, 0.665828499219],
        on=CANDIDATES,
        mistakes=[
            Mistake(
                [0.882351, 0.935972996203],
                AVERAGED_FIRST,
                credit=0.25,
            ),
            Mistake([0.734279, 0.749518036458], UNWEIGHTED, credit=0.25),
            Mistake([0.3007095, 0.221942833073], DIVIDED_AGAIN, credit=0.5),
            Mistake(
                [0.8007095, 0.88860949974], DIVIDED_AGAIN, credit=0.5
            ),
            Mistake(
                [0.398581, 0.334171500781],
                "That is the chance that all six stay sound. You want its opposite.",
                credit=0.5,
            ),
            Mistake(
                [0.867139, 0.955697842969],
                "That is the chance that not all six are damaged. Start from a ring's chance of staying sound.",
                credit=0.5,
            ),
            Mistake(
                [0.132861, 0.0443021570312],
                "That is the chance that all six are damaged. One is enough.",
            ),
            Mistake(
                [1.601419, 2.66582849922],
                "Put brackets round each candidate's whole answer before you multiply it by its weight.",
                credit=0.5,
            ),
            Mistake(
                [0.468558, 0.248554109375],
                "Multiply each candidate's whole answer, in brackets, by its weight.",
                credit=0.5,
            ),
            Mistake(
                [-3.2, -2.795],
                "`* 6` multiplies. For a power, write `** 6`.",
                credit=0.5,
            ),
            Mistake(
                [0.156926247559, -0.589028115935],
                "The weight comes last. Work out each candidate's answer from its p alone.",
                credit=0.5,
            ),
            Mistake(
                [0.265734, 0.126782526563],
                "That is exactly one ring. Two or more count as well.",
                credit=0.25,
            ),
            Mistake(
                [0.335685, 0.539045972656],
                "That is two or more: `sf(k)` leaves k itself out.",
                credit=0.5,
            ),
            Mistake(
                [1.8, 2.205],
                "That is the expected number of damaged rings, which can exceed 1. "
                "Start from the chance of none.",
            ),
            ONE_RING,
            Mistake([[0.35141925, 0.24999975], [0.196875, 0.119208649219, 0.34974485]], EACH_CANDIDATE, credit=0.5),
        ],
    )


# fmt: off
IS_WRITTEN = {'plot_launches': False,
 'cold_ring_chance': False,
 'rings_log_likelihood': False,
 'never_late': False,
 'chance_all_damaged': False,
 'chance_any_damaged': False,
 'launch_advice': True}
PRACTICE = {'cold_ring_chance': True, 'never_late': True}
HINTS = {'plot_launches': "`plt.scatter(across, up)` draws points. Use the function's "
                  'two arguments, and then label the axes.',
 'cold_ring_chance': 'Find x first, by taking off the average temperature. '
                     'Then find the log-odds, and then p.',
 'rings_log_likelihood': 'Take the steps of the example above, with the whole '
                         'array `x` at once. You get a log for each flight, '
                         'and add them up.',
 'never_late': 'Make a table like the one above. For each candidate, the '
               'chance of being on time once is 1 - p.',
 'chance_all_damaged': 'Follow the table for the bus, with an array for each '
                       'column, and six rings in place of two days.',
 'chance_any_damaged': 'All six staying sound is like the bus being on time '
                       'six days running. Any other result has some damage.'}
