import numpy as np
import pandas as pd

import smac
from autograder.kit import Mistake, Student, check, expect, fail

from . import public, reference

PENGUINS = smac.load_penguins()
COMPLETE = PENGUINS.dropna()
EARLIER, LATER = (
    COMPLETE[rows].drop(columns="year").reset_index(drop=True)
    for rows in (COMPLETE["year"] < 2009, COMPLETE["year"] == 2009)
)
# So that rounding, or a method's own randomness, does not fail an error that was shown as just under.
LEEWAY_GRAMS = 5
# Birds that are alike in every column still differ by about twice as much.
LEAST_ERROR_GRAMS = 140


def four_species() -> pd.DataFrame:
    """Some of the real birds, in no order, with more gaps and a made-up species whose line falls."""
    birds = PENGUINS.sample(80, random_state=22).reset_index(drop=True)
    birds.loc[::6, "species"] = "King"
    birds.loc[::6, "bill_depth_mm"] = 40 - birds["bill_length_mm"] / 3 - birds["bill_depth_mm"] / 2
    birds[public.MEASUREMENTS] = birds[public.MEASUREMENTS].mask(
        np.random.default_rng(22).random((80, 4)) < 0.08
    )
    return birds


MIXED = four_species()
ONE_SPECIES = PENGUINS[PENGUINS["species"] == "Chinstrap"].head(9)


def keep_ours(results: dict[str, float]) -> dict[str, float]:
    return {name: results.get(name, np.nan) for name in ("Adelie", "Chinstrap", "Gentoo")}


def slopes_with_gaps(birds: pd.DataFrame) -> dict[str, float]:
    spoilt = birds.loc[birds[reference.BILL].isna().any(axis=1), "species"]
    return reference.bill_slopes(birds) | dict.fromkeys(spoilt, np.nan)


def one_slope_for_all(birds: pd.DataFrame) -> dict[str, float]:
    return dict.fromkeys(birds["species"], reference.bill_slopes(birds.assign(species=""))[""])


@check("species_means", if_printed=0.5)
def any_table(student: Student) -> None:
    """Right for one species and for four, and for each kind of measurement."""
    expect(student.species_means).to_match(
        reference.species_means,
        on=[(ONE_SPECIES, "bill_length_mm"), (MIXED, "flipper_length_mm"), (MIXED, "body_mass_g")],
        mistakes=[
            *Mistake.roundings(reference.species_means, credit=0.75),
            Mistake(
                lambda *call: keep_ours(reference.species_means(*call)), public.NOT_OURS, credit=0.5
            ),
            Mistake(
                lambda _, name: reference.species_means(PENGUINS, name),
                "You use the notebook's `penguins`. Work from `birds`.",
                credit=0.5,
            ),
        ],
    )


@check("bill_slopes", if_printed=0.5)
def any_colony(student: Student) -> None:
    """Right for one species and for four, with rising lines and a falling one."""
    expect(student.bill_slopes).to_match(
        reference.bill_slopes,
        on=[ONE_SPECIES, MIXED],
        mistakes=[
            *Mistake.roundings(reference.bill_slopes, credit=0.75),
            Mistake(
                slopes_with_gaps,
                "A gap spoils the fit. First drop the birds that lack either bill measurement.",
                credit=0.5,
            ),
            Mistake(
                one_slope_for_all,
                "Every species has the same slope. Fit each line to that species' own rows.",
                credit=0.5,
            ),
        ],
    )


def expect_error_under(student: Student, grams: int, hint: str) -> None:
    masses = public.predictions(student, EARLIER, LATER)
    error = public.typical_error(masses, LATER["body_mass_g"])
    if error < LEAST_ERROR_GRAMS:
        fail(
            f"For the birds of 2009, your typical error is {error:.0f} g, which no model can reach.",
            "You look up their real masses. Predict them from `known` alone.",
        )
    if error >= grams + LEEWAY_GRAMS:
        fail(
            f"For the birds of 2009, your typical error is {error:.0f} g, not under {grams} g.",
            hint,
        )


@check("predict_mass", weight=3, if_printed=0.5)
def useful_model(student: Student) -> None:
    """The typical error for the birds of 2009 is under 450 g."""
    hint = "Another column says more about the mass. Plot the mass against each, and compare."
    expect_error_under(student, 450, hint)


@check("predict_mass", weight=2)
def good_model(student: Student) -> None:
    """The typical error for the birds of 2009 is under 350 g."""
    hint = (
        "Look at which birds your model makes too light, by species and by sex, and allow for that."
    )
    expect_error_under(student, 350, hint)
