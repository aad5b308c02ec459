from typing import Any

import numpy as np
import pandas as pd

from selfcheck import Mistake, Student, check, expect, fail

import pandas

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
COLUMNS = ["species", "island", *MEASUREMENTS, "sex", "year"]
# Every bird in this file is made up.
FEW_BIRDS = pd.DataFrame(
    [
        ("Gentoo", "Biscoe", 45.1, 14.2, 211, 4650, "female", 2007),
        ("Adelie", "Dream", 36.4, 17.1, 184, 3325, "female", 2007),
        ("Adelie", "Biscoe", 41.3, 19.6, 195, 4100, None, 2008),
        ("Gentoo", "Biscoe", 50.2, 15.9, 224, None, "male", 2008),
        ("Chinstrap", "Dream", 46.0, 17.5, 190, 3500, "female", 2008),
        ("Adelie", "Torgersen", 39.0, 18.9, 190, 3800, "male", 2009),
        ("Gentoo", "Biscoe", 48.4, 14.6, 217, 5125, "male", 2009),
        ("Chinstrap", "Dream", 51.7, 19.4, 201, 3975, "male", 2009),
        ("Adelie", "Dream", 43.5, None, 188, 3650, "male", 2009),
        ("Chinstrap", "Dream", 49.3, 18.1, 197, 3725, "male", 2007),
        ("Gentoo", "Biscoe", None, 15.2, 220, 5400, "male", 2007),
        ("Adelie", "Dream", 37.2, 18.0, 186, 3450, "female", 2008),
    ],
    columns=COLUMNS,
)
OTHER_SPECIES = FEW_BIRDS[FEW_BIRDS["species"] != "Chinstrap"].replace("Gentoo", "Emperor")
TOO_FEW = "`dropna()` also drops birds that lack something else. Name the columns in `subset`."
AS_ZERO = "You count a gap as 0. Leave that bird out."
BY_ISLAND = Mistake.when(lambda got, *_: "Dream" in dict(got), "Group by species, not by island.")
NO_LABELS = Mistake.when(
    lambda got, *_: isinstance(got, list | np.ndarray),
    "The numbers need their labels. Return a Series or a dict, with an entry for each species.",
)
NOT_OURS = "Take the species from `birds`, the table that is given. It need not hold our three."
OUR_SPECIES = [
    Mistake.when(lambda got, *_: "Gentoo" in dict(got), NOT_OURS),
    # These follow a check that has passed, so the cause is a species with no birds.
    *(
        Mistake.raising(kind, NOT_OURS)
        for kind in (KeyError, TypeError, ValueError, ZeroDivisionError)
    ),
]


def gaps_as_zero(birds: pd.DataFrame) -> pd.DataFrame:
    return birds.fillna(dict.fromkeys(MEASUREMENTS, 0))


@check("birds_per_year")
def three_years(student: Student) -> None:
    """The number of birds in each year."""
    gaps = "That leaves out birds with gaps. `.size()` counts every row."
    expect(student.birds_per_year).to_equal(
        {2007: 110, 2008: 114, 2009: 120},
        mistakes=[
            Mistake({2007: 109, 2008: 114, 2009: 119}, gaps),
            Mistake(
                {2007: 220770, 2008: 228912, 2009: 241080},
                "That adds up the years. `.size()` counts the rows.",
            ),
            Mistake.when(
                lambda got: isinstance(got, pd.DataFrame),
                "That has a result for every column. `.size()` gives one count for each group.",
            ),
            Mistake.when(lambda got: {"Dream", "Gentoo"} & set(dict(got)), "Group by year."),
            Mistake(344, "That counts all of the birds. Split them by year first, with `groupby`."),
            Mistake({2007: 103, 2008: 113, 2009: 117}, gaps),
        ],
    )


@check("species_means")
def small_table(student: Student) -> None:
    """Right for two columns of a small table with gaps."""
    expect(student.species_means).to_match(
        [{'Adelie': 3665.0, 'Chinstrap': 3733.33333333, 'Gentoo': 5058.33333333}, {'Adelie': 18.4, 'Chinstrap': 18.3333333333, 'Gentoo': 14.975}],
        on=[(FEW_BIRDS, "body_mass_g"), (FEW_BIRDS, "bill_depth_mm")],
        mistakes=[
            Mistake(
                [{'Adelie': 3525.0, 'Chinstrap': 3733.33333333, 'Gentoo': 4887.5}, {'Adelie': 18.0, 'Chinstrap': 18.3333333333, 'Gentoo': 14.4}],
                TOO_FEW,
                credit=0.5,
            ),
            Mistake(
                [{'Adelie': 3665.0, 'Chinstrap': 3733.33333333, 'Gentoo': 3793.75}, {'Adelie': 14.72, 'Chinstrap': 18.3333333333, 'Gentoo': 14.975}],
                AS_ZERO,
                credit=0.5,
            ),
            Mistake(
                [pandas.Series([4100.0, 3975.0, 5400.0], index=pandas.Index(['Adelie', 'Chinstrap', 'Gentoo'], name='species')), pandas.Series([19.6, 19.4, 15.9], index=pandas.Index(['Adelie', 'Chinstrap', 'Gentoo'], name='species'))],
                "Those are the largest values. Take the means.",
                credit=0.25,
            ),
            Mistake(
                [pandas.Series([18325.0, 11200.0, 15175.0], index=pandas.Index(['Adelie', 'Chinstrap', 'Gentoo'], name='species')), pandas.Series([73.6, 55.0, 59.9], index=pandas.Index(['Adelie', 'Chinstrap', 'Gentoo'], name='species'))],
                "Those are totals. Take the means.",
                credit=0.25,
            ),
            Mistake.when(
                lambda got, *_: isinstance(got, float),
                "That is one mean. Split the birds with `groupby`, for one mean for each species.",
            ),
            Mistake.when(
                lambda got, *_: isinstance(got, pd.DataFrame) and got.shape[1] > 1,
                "That is a table. Pick the one column, and keep the species as its labels.",
            ),
            Mistake([{'Adelie': 3650.0, 'Chinstrap': 3725.0, 'Gentoo': 5125.0}, {'Adelie': 18.45, 'Chinstrap': 18.1, 'Gentoo': 14.9}], "Those are medians. Take the means.", credit=0.25),
            Mistake(
                [{'Adelie': 3665.0, 'Chinstrap': 3733.33333333, 'Gentoo': 5058.33333333}, {'Adelie': 3665.0, 'Chinstrap': 3733.33333333, 'Gentoo': 5058.33333333}],
                "That is always the mass. Use `column`, the name that is given.",
                credit=0.5,
            ),
            BY_ISLAND,
            Mistake.when(
                lambda got, *_: pd.Series(got).nunique() == 1 < len(got),
                "Every species has the same mean. Take each from that species' own rows.",
            ),
            NO_LABELS,
        ],
    )


@check("species_means")
def means_of_other_species(student: Student) -> None:
    """Right for a table of Adelie and Emperor penguins."""
    expect(student.species_means).to_match(
        [{'Adelie': 39.48, 'Emperor': 47.9}], on=[(OTHER_SPECIES, "bill_length_mm")], mistakes=OUR_SPECIES
    )


@check("bill_slopes")
def small_colony(student: Student) -> None:
    """Right for a small table with gaps."""
    gap = "A gap spoils the fit. First drop the birds that lack either bill measurement."
    expect(student.bill_slopes).to_match(
        [{'Adelie': 0.483524229075, 'Chinstrap': 0.324175824176, 'Gentoo': 0.307174887892}],
        on=[FEW_BIRDS],
        mistakes=[
            Mistake([{'Adelie': 0.65977443609, 'Chinstrap': 0.324175824176, 'Gentoo': 0.121212121212}], TOO_FEW, credit=0.5),
            Mistake([{'Adelie': -1.95149470746, 'Chinstrap': 0.324175824176, 'Gentoo': -0.00384473997189}], AS_ZERO, credit=0.5),
            Mistake(
                [{'Adelie': 1.93785310734, 'Chinstrap': 2.81448763251, 'Gentoo': 2.60126582278}],
                "x and y are swapped. Length is x, and depth is y.",
                credit=0.5,
            ),
            Mistake(
                [{'Adelie': 0.265984258075, 'Chinstrap': 0.324175824176, 'Gentoo': 0.307174887892}],
                f"The variance counts birds that the covariance skips. {gap}",
                credit=0.5,
            ),
            Mistake(
                [{'Adelie': -0.203594713656, 'Chinstrap': 2.44871794872, 'Gentoo': 0.186322869955}], "Those are intercepts. Return the slopes.", credit=0.5
            ),
            Mistake(
                [{'Adelie': 0.967987050424, 'Chinstrap': 0.955190477288, 'Gentoo': 0.893892352295}],
                "Those are correlations. Return the slopes.",
                credit=0.25,
            ),
            NO_LABELS,
            Mistake.when(
                lambda got, _: all(np.size(each) > 1 for each in dict(got).values()),
                "Each entry holds a whole fit. Keep its slope alone.",
            ),
            BY_ISLAND,
            Mistake.when(lambda got, _: pd.Series(got).isna().any(), gap),
            Mistake.raising(np.linalg.LinAlgError, gap),
            Mistake.when(
                lambda got, _: pd.Series(got).nunique() == 1 < len(got),
                "Every species has the same slope. Fit each line to that species' own rows.",
            ),
        ],
    )


@check("bill_slopes")
def slopes_of_other_species(student: Student) -> None:
    """Right for a table of Adelie and Emperor penguins."""
    expect(student.bill_slopes).to_match(
        [{'Adelie': 0.483524229075, 'Emperor': 0.307174887892}], on=[OTHER_SPECIES], mistakes=OUR_SPECIES
    )


def heavy_colony(size: int, seed: int) -> pd.DataFrame:
    """Birds that are shaped much like the real ones, but half as heavy again."""
    rng = np.random.default_rng(seed)
    kind, male = rng.permutation(size) % 3, rng.permutation(size) % 2
    females = np.array([[37, 17.6, 188, 3400], [47, 17.6, 192, 3500], [46, 14.2, 213, 4700]])
    luck = rng.normal(size=(size, 1)) + rng.normal(size=(size, 4))
    sizes = females[kind] + np.outer(male, [4, 1.5, 7, 650]) + luck * [1.5, 0.6, 4, 200]
    birds = pd.DataFrame((sizes * [1, 1, 1, 1.5]).round(1), columns=MEASUREMENTS)
    islands = np.array(["Torgersen", "Dream", "Biscoe"])
    birds["species"] = np.array(["Adelie", "Chinstrap", "Gentoo"])[kind]
    birds["island"] = islands[np.where(kind == 0, rng.integers(3, size=size), kind)]
    birds["sex"] = np.array(["female", "male"])[male]
    return birds[COLUMNS[:-1]]


def predictions(student: Student, known: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """The student's mass for each new bird. They are not shown the real one."""
    got: Any = student.predict_mass(known, new.drop(columns="body_mass_g"))
    if isinstance(got, pd.Series | pd.DataFrame) and set(got.index) == set(new.index):
        # pandas pairs rows by their numbers, and so does the notebook's `typical_error`.
        got = got.loc[new.index]
    try:
        is_data = isinstance(got, list | np.ndarray | pd.Series | pd.DataFrame)
        masses = np.asarray(got if is_data else [], dtype=float).squeeze()
    except (TypeError, ValueError):
        masses = np.array([])
    if masses.shape != (len(new),):
        hints = {
            1: "That is one mass. Collect one for each bird, and `return` them after the loop.",
            3: "That is one mass for each species. Give each new bird that of its own species.",
            len(known): "Those are for the known birds. Fit to `known`, but predict for `new`.",
        }
        usual = "Use your fitted model on each row of `new`, and return those masses alone."
        fail(
            f"For {len(new)} new birds, `predict_mass` should give {len(new)} numbers.",
            hints.get(masses.size, usual),
        )
    if not np.isfinite(masses).all():
        fail(
            "`predict_mass` gave `nan` or `inf` for some birds.",
            "pandas pairs rows by their labels, and leaves a gap where one has no partner. "
            "`print` each step to see where the gaps come in.",
        )
    return masses


def typical_error(masses: Any, real: Any) -> float:
    return float(np.sqrt(np.mean((np.asarray(masses) - np.asarray(real)) ** 2)))


@check("predict_mass")
def one_mass_each(student: Student) -> None:
    """Gives one mass for each new bird. The error for 2009 is judged when you hand in."""
    known, new = heavy_colony(216, seed=1), heavy_colony(90, seed=2)
    predictions(student, known, new)
    masses = student.predict_mass(known, new.drop(columns="body_mass_g"))
    expect(masses).to_look_like(pd.Series(1.0, index=new.index))


@check("predict_mass", weight=5)
def learns_from_known(student: Student) -> None:
    """In a made-up colony of heavier birds, it beats one guess for all."""
    known, new = heavy_colony(216, seed=1), heavy_colony(90, seed=2)
    masses, real = predictions(student, known, new), new["body_mass_g"]
    error, lazy = typical_error(masses, real), typical_error(known["body_mass_g"].mean(), real)
    if error < 0.95 * lazy:
        return
    if np.ptp(masses) == 0:
        hint = "Every bird gets the same mass. Use what `new` says about each."
    elif 0.55 < masses.mean() / real.mean() < 0.8:
        hint = (
            "Those masses suit the real penguins. Fit your model to `known`, inside the function."
        )
    elif abs(masses.mean()) > 10 * real.mean():
        hint = (
            "Those masses are far out. Check which number is the slope and which the intercept: "
            "`np.polyfit` gives the slope first."
        )
    elif 0.5 < 1000 * masses.mean() / real.mean() < 2:
        hint = "Those are kilograms. Return grams."
    elif abs(np.corrcoef(masses, real)[0, 1]) > 0.5 and abs(masses.mean() / real.mean() - 1) > 0.2:
        hint = (
            "Your masses follow the real ones, but at another level. Check that mass is the y of "
            "your fit, that you add the intercept, and that you predict from the column you fitted."
        )
    elif typical_error(np.sort(masses), np.sort(real)) < lazy / 2:
        hint = "The masses are plausible, but go with the wrong birds. Keep the order of `new`."
    else:
        hint = "Try your model on `known` itself, and compare its masses with the real ones."
    fail(
        f"In a colony of heavier birds, your typical error is {error:,.0f} g. "
        f"One guess for all is {lazy:,.0f} g off.",
        hint,
    )


# fmt: off
IS_WRITTEN = {'birds_per_year': False,
 'species_means': False,
 'bill_slopes': False,
 'bill_figure': True,
 'gentoo_doubt': True,
 'predict_mass': False,
 'penguin_report': True}
CODE_BY_HAND = {'bill_figure': True, 'gentoo_doubt': True, 'predict_mass': True}
PRACTICE = {'birds_per_year': True}
HINTS = {'birds_per_year': 'Group by the year. Then `.size()` counts the rows of each '
                   'group.',
 'species_means': 'Follow the line that finds `heaviest`. `column` already '
                  'holds a name, so it needs no quotes.',
 'bill_slopes': 'Drop the rows that lack a bill measurement. Then loop over '
                'the species, fit a line to each group, and keep its slope in '
                'a dict.',
 'bill_figure': 'Each call of `plt.scatter` or `plt.plot` adds to the same '
                'figure, in a new colour. Give each a `label`, and end with '
                '`plt.legend()`.',
 'gentoo_doubt': '`measured[measured["species"] == "Gentoo"]` keeps those '
                 'birds. You could shuffle as for the draft lottery, use the '
                 'standard error of the slope, or resample whole rows.',
 'predict_mass': 'Plot the mass against each measurement, and compare its mean '
                 'between groups. Start with the one column that tells you '
                 'most, and then bring in a second.'}
