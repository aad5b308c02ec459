import numpy as np
from scipy.stats import norm, poisson, uniform

from selfcheck import Mistake, Scaled, Student, Summary, check, expect, fail

MEANS = np.array([2.2, 3.1, 3.3, 3.4, 3.6, 4.2, 4.4, 6.8])
EDGES = np.arange(2.0, 8.0)


def how_many(*arguments: float) -> int:
    return int(arguments[-1])


def mean_count(mu: float, n: int, studies: int = 1) -> Scaled:
    return Scaled(poisson(n * mu), 1 / n)


def all_alike(got: np.ndarray, *arguments: float) -> bool:
    """Whether each call gave one value over and over."""
    return not np.ptp(got.reshape(-1, how_many(*arguments)), axis=1).any()


def piling_up(got: np.ndarray, mu: float, n: int, studies: int) -> bool:
    """Whether the items are means of n answers, then of 2n, then of 3n, and so on."""
    totals = got.reshape(-1, studies) * n * np.arange(1, studies + 1)
    whole = np.isclose(totals, totals.round(), rtol=0)
    return bool(whole.all() and not np.allclose(got * n, np.round(got * n)))


NOT_COUNTS = "Those are not means of whole numbers. Draw the answers with `rng.poisson`."
UPSIDE_DOWN = "The time is the distance divided by the speed of 100 km an hour."
ROUNDED = Mistake.when(
    lambda got, *_: np.ptp(got) > 0 and np.all(got == got.round(8)),
    "Your times are rounded. Return them unrounded.",
)
NOT_NORMAL = [
    Mistake(
        lambda km, sd, _, low=low, width=width: uniform(km / 100 + low * sd, width * sd),
        "Your scatter is uniform, and not a bell. Draw it with `rng.normal`.",
        credit=0.25,
    )
    for low, width in [(-1, 2), (0, 1), (-(3**0.5), 12**0.5)]
]


def usual_trip(km: float, sd: float, trips: int) -> object:
    return norm(3.5, sd)


@check("trip_times")
def normal_times(student: Student) -> None:
    """Times scatter around 3.5 hours for 350 km, by the sd that is given."""
    expect(student.trip_times).to_follow(
        usual_trip,
        on=[(350, 0.25, 100)],
        length=how_many,
        mistakes=[
            Mistake(3.5, "That is the deterministic model. Add the normal scatter."),
            Mistake(
                lambda km, sd, _: norm(3, sd),
                "Those centre on 3 hours. Work from `km`, and divide with `/`: `//` rounds down.",
            ),
            Mistake(
                lambda km, sd, _: norm(km, sd),
                "Those centre on the distance, not the time.",
                credit=0.5,
            ),
            Mistake(
                lambda km, sd, _: norm(0, sd),
                "That is the scatter alone. Add the prediction.",
                credit=0.25,
            ),
            Mistake(
                lambda km, sd, _: norm(km / 100, 1), "Your sd is always 1. Use `sd`.", credit=0.5
            ),
            Mistake(
                lambda km, sd, _: norm(km / 100, sd**2),
                "`rng.normal` takes the sd, not its square.",
                credit=0.5,
            ),
            Mistake(
                lambda km, sd, _: norm(km / 100, sd**0.5),
                "Your sd is 0.5. Use `sd` as it is: take no root, and no fixed number.",
                credit=0.5,
            ),
            Mistake(
                lambda km, sd, _: norm(km / 100, sd / 100),
                "`sd` is in hours, so do not divide it.",
                credit=0.5,
            ),
            Mistake(
                lambda km, sd, _: norm(sd, km / 100),
                "`rng.normal` takes the mean first, and then the sd.",
                credit=0.5,
            ),
            Mistake(lambda km, sd, _: norm(100 / km, sd), UPSIDE_DOWN, credit=0.5),
            Mistake(lambda km, sd, _: norm(100 * km, sd), UPSIDE_DOWN, credit=0.5),
            Mistake(
                lambda km, sd, _: norm(0.6 * km, sd),
                "Those centre on minutes. Give hours.",
                credit=0.5,
            ),
            Mistake(
                lambda km, sd, _: norm(km / 100, km / 100 * sd),
                "Add the scatter. Do not multiply by it.",
                credit=0.5,
            ),
            Mistake.when(all_alike, "All your trips share one draw. Draw each time separately."),
            ROUNDED,
            *NOT_NORMAL,
        ],
    )


@check("trip_times")
def unrounded_times(student: Student) -> None:
    """The times are not rounded."""
    if ROUNDED.wrong.fits(np.asarray(student.trip_times(350, 0.25, 20))):
        fail("`trip_times(350, 0.25, 20)` gave times with only a few decimals.", ROUNDED.hint)


@check("bent_coin_model")
def coin_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.bent_coin_model).to_be_one_of("a", "b", "c", "d")


@check("spot_the_estimand")
def estimand_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.spot_the_estimand).to_be_one_of("a", "b", "c", "d")


@check("one_study")
def one_poisson_mean(student: Student) -> None:
    """Varies as the mean of n Poisson answers does."""
    expect(student.one_study).to_follow(
        mean_count,
        on=[(2.5, 7), (8.6, 3)],
        draws=60,
        mistakes=[
            Mistake(lambda mu, n: poisson(n * mu), "That is the total. Take the mean."),
            Mistake(
                lambda mu, n: poisson(mu),
                "That varies as one answer does. Draw n, with `size`, and take their mean.",
            ),
            Mistake.when(
                lambda got, mu, n: (
                    np.mean(np.isclose(got * n, np.round(got * n), 0, 1e-6)) < 0.05
                    and np.all(got != got.round(8))
                ),
                NOT_COUNTS,
            ),
        ],
    )
    if WHOLE.wrong.fits(np.array([student.one_study(2.5, 7) for _ in range(15)]), (2.5, 7, 1)):
        fail("In 15 calls, `one_study(2.5, 7)` gave no mean with decimals.", WHOLE.hint)


EVERY_ANSWER = "Those are the separate answers. Take the mean of each study's answers."
WRONG_SHAPES = {
    (7,): "You give n means. Give one for each study: check your loop, or the `axis` of your mean.",
    (3,): "One study is missing: `range(1, studies)` leaves one out.",
    (5,): "There is one item too many. Start from an empty list, and run `studies` studies.",
    (2000,): "You always run 2,000 studies. Use `studies`.",
    (28,): EVERY_ANSWER,
    (4, 7): EVERY_ANSWER,
    (7, 4): EVERY_ANSWER,
}
WHOLE = Mistake.when(
    lambda got, mu, n, _: np.ptp(got) > 0 and np.all(2 * got == np.round(2 * got)),
    "Your results are whole numbers. Take the mean, not the median or the largest, and keep "
    "its decimals: "
    "`round`, `//` and an array of integers all lose them.",
)
WRONG_MEANS = [
    Mistake(
        lambda mu, n, _: Scaled(poisson(n * mu), 1),
        "Those are totals. Divide each by n to get a mean.",
        credit=0.5,
    ),
    Mistake(
        lambda mu, n, _: mean_count(mu, 1),
        "Those vary as single answers do. Each study should draw n answers and take their mean.",
        credit=0.25,
    ),
    Mistake(lambda mu, n, _: mean_count(5, n), "Your mean is always 5. Use `mu`.", credit=0.5),
    Mistake(
        lambda mu, n, _: mean_count(mu, 13),
        "Your studies always have 13 answers. Use `n`.",
        credit=0.5,
    ),
    Mistake(
        lambda mu, n, _: mean_count(int(mu), n), "You round `mu` down. Use it as it is.", credit=0.5
    ),
    Mistake(
        lambda mu, n, _: mean_count(n, n),
        "Your mean is n. `rng.poisson` takes `mu` first.",
        credit=0.5,
    ),
    Mistake(
        lambda mu, n, studies: mean_count(mu, studies),
        "Each of your samples has `studies` answers. It should have n.",
        credit=0.5,
    ),
    Mistake(
        lambda mu, n, studies: Scaled(poisson(n * mu), 1 / studies),
        "You divide each total by `studies`. Divide it by n.",
        credit=0.5,
    ),
    Mistake(
        lambda mu, n, _: Scaled(poisson((n - 1) * mu), 1 / n),
        "You draw only n - 1 answers: `range(1, n)` leaves one out.",
        credit=0.5,
    ),
    Mistake.when(
        lambda got, mu, n, _: np.allclose(got, mu),
        "`mu` is what we expect on average. Draw the answers, and return their means.",
    ),
    Mistake.when(
        lambda got, *call: all_alike(got, *call) and np.ptp(got) > 0,
        "All your studies share one sample. Draw a new one for each study.",
    ),
    WHOLE,
    Mistake.when(
        piling_up,
        "Earlier studies' answers stay in your list. Give each study just its own n new answers.",
    ),
    Mistake.when(
        lambda got, mu, n, _: np.mean(got * n == np.round(got * n)) < 0.01,
        NOT_COUNTS,
    ),
    Mistake.when(
        lambda got, mu, n, _: np.ptp(got) > 0 and np.allclose(got * n, np.round(got * n)),
        "Your answers are counts, but not new Poisson(mu) ones. Give each study "
        "its own n new answers, from `rng.poisson`.",
    ),
]
SHARED = Mistake.when(
    lambda *_: True,
    "Your studies depend on each other. Give each its own n new answers.",
)
OVERALL_MEAN = Summary("the overall mean", lambda means, *_: means.mean())


@check("sample_means")
def one_mean_for_each_study(student: Student) -> None:
    """Gives one mean for each study."""
    means = student.sample_means(2.5, 7, 4)
    shape = np.shape(np.array(means, dtype=object))
    if shape in WRONG_SHAPES:
        fail("`sample_means(2.5, 7, 4)` should give an array of 4 means.", WRONG_SHAPES[shape])


@check("sample_means")
def poisson_means(student: Student) -> None:
    """The means vary as those of n Poisson answers do."""
    expect(student.sample_means).to_follow(
        mean_count,
        on=[(2.5, 7, 30), (8.6, 3, 50)],
        length=how_many,
        draws=600,
        mistakes=WRONG_MEANS,
    )


@check("sample_means")
def separate_studies(student: Student) -> None:
    """The studies share no answers."""
    expect(student.sample_means).to_follow(
        lambda mu, n, studies: mean_count(mu, n * studies),
        on=[(3.2, 6, 8)],
        length=how_many,
        summary=OVERALL_MEAN,
        draws=100,
        mistakes=[SHARED],
    )


@check("plot_study_means")
def draws_a_histogram(student: Student) -> None:
    """Draws a histogram of the means."""
    expect(student.plot_study_means.plot(MEANS, EDGES)).to_show_histogram(MEANS)


@check("plot_study_means", weight=30)
def uses_the_edges(student: Student) -> None:
    """The bins have the edges that are given."""
    for edges in (EDGES, np.arange(1.0, 8.0, 1.5)):
        expect(student.plot_study_means.plot(MEANS, edges)).to_show_histogram(MEANS, edges=edges)


@check("plot_study_means", weight=15)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_study_means.plot(MEANS, EDGES)).to_have_labels()


@check("plot_study_means", weight=10)
def marks_the_mean(student: Student) -> None:
    """A vertical line stands at the mean of the means."""
    expect(student.plot_study_means.plot(MEANS, EDGES)).to_mark(
        x=3.875,
        mistakes=[
            Mistake(
                5, "Your line is always at 5. Work out the mean of the `means` that are given."
            ),
            Mistake(3.5, "Your line is at the median. Put it at the mean."),
            Mistake(4.5, "Your line is in the middle of the edges. Put it at the mean of `means`."),
            Mistake(6.8, "Your line is at the largest value. Put it at the mean."),
        ],
    )


# fmt: off
IS_WRITTEN = {'trip_times': False,
 'modelling_people': True,
 'bent_coin_model': False,
 'spot_the_estimand': False,
 'one_study': False,
 'sample_means': False,
 'plot_study_means': False}
PRACTICE = {'one_study': True}
HINTS = {'one_study': 'Draw the answers with `rng.poisson`, as in the cell above, but '
              'from your two arguments. Then give them to `np.mean`.'}
