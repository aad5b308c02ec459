from dataclasses import replace

import numpy as np
from scipy.stats import norm, poisson

import smac
from autograder.kit import Mistake, Scaled, Student, check, expect

from . import public

MEANS = smac.sample_means(3.4, 5, 200, rng=14)
EDGES = np.arange(2.5, 36, 2) / 5

WRONG_TIMES = [
    Mistake(
        lambda km, sd, _: norm(km // 100, sd), "`//` rounds down. Divide with `/`.", credit=0.5
    ),
    Mistake(lambda km, sd, _: norm(3, sd), "Your trips always take 3 hours. Use `km`.", credit=0.5),
    *public.NOT_NORMAL,
    Mistake.when(
        lambda got, km, sd, _: abs(got.mean() - km / 100) > sd / 5,
        "Your times centre on the wrong value. At 100 km an hour, the mean is `km / 100`.",
    ),
]


def driving_time(km: float, sd: float, trips: int) -> object:
    return norm(km / 100, sd)


def one_study(mu: float, n: int, studies: int) -> smac.ScaledCount:
    return smac.sample_mean_distribution(mu, n)


def all_studies(mu: float, n: int, studies: int) -> smac.ScaledCount:
    return smac.sample_mean_distribution(mu, n * studies)


def over_all_studies(mistake: Mistake) -> Mistake:
    """Turn a wrong law of one study's mean into that of the overall mean."""

    def law(mu: float, n: int, studies: int) -> Scaled:
        one = mistake.wrong(mu, n, studies)
        return Scaled(poisson(studies * one.counts.mean()), one.scale / studies)

    return replace(mistake, wrong=law)


@check("trip_times", if_printed=0.5)
def other_trips(student: Student) -> None:
    """Right for other distances and sds."""
    expect(student.trip_times).to_follow(
        driving_time,
        on=[(85, 0.004, 1)],
        length=public.how_many,
        draws=30,
        mistakes=WRONG_TIMES,
    )
    # A mean of 17 sds keeps every time positive, and many draws show the shape.
    expect(student.trip_times).to_follow(
        driving_time,
        on=[(4270.5, 2.5, 1000)],
        length=public.how_many,
        draws=4000,
        mistakes=WRONG_TIMES,
    )


@check("bent_coin_model")
def fixed_but_unknown(student: Student) -> None:
    """What we know about a bent coin."""
    expect(student.bent_coin_model).to_choose(
        "c",
        mistakes=[
            Mistake(
                "a", "Two outcomes need not be equally likely: a lottery ticket wins or loses."
            ),
            Mistake("b", "Another 100 tosses would give another share. Some doubt always remains."),
            Mistake("d", "The model comes first. It is what produces the tosses."),
        ],
    )


@check("spot_the_estimand")
def what_we_are_after(student: Student) -> None:
    """Which one is the estimand."""
    expect(student.spot_the_estimand).to_choose(
        "a",
        mistakes=[
            Mistake("b", "That is the estimate: what came out on this one attempt."),
            Mistake("c", "That is the estimator: the method."),
            Mistake("d", "Those are the data. What does the lecturer want to learn from them?"),
        ],
    )


@check("sample_means", if_printed=0.5)
def separate_poisson_studies(student: Student) -> None:
    """Each study has n Poisson answers of its own, for any mu, n and number of studies."""

    means = expect(student.sample_means)
    means.to_follow(
        one_study,
        on=[(0.35, 1, 150), (3.7, 2, 1), (11.3, 6, 150), (1.9, 41, 150)],
        length=public.how_many,
        draws=600,
        mistakes=public.WRONG_MEANS,
    )
    # Studies that share answers can each look right on their own.
    means.to_follow(
        all_studies,
        on=[(4.4, 5, 9)],
        length=public.how_many,
        summary=public.OVERALL_MEAN,
        draws=150,
        mistakes=[public.SHARED, *(over_all_studies(m) for m in public.WRONG_MEANS if m.credit)],
    )


@check("plot_study_means", weight=3)
def other_means(student: Student) -> None:
    """The histogram is right for other means."""
    expect(student.plot_study_means.plot(MEANS, EDGES)).to_show_histogram(MEANS)


@check("plot_study_means", weight=2)
def other_line(student: Student) -> None:
    """The line stands at their mean."""
    plot = student.plot_study_means.plot(MEANS, EDGES)
    expect(plot).to_show_histogram(MEANS)
    expect(plot).to_mark(x=MEANS.mean())
