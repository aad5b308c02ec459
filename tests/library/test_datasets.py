"""The data sets, against R's summaries of the originals."""

from pytest import approx

import smac


def test_virginis():
    assert smac.load_virginis().velocity.mean() == approx(-0.9447142857142857)


def test_cholera_dates_are_dates_and_one_is_missing():
    table = smac.load_snow_dates()
    assert table.attacks[table.date.isna()].tolist() == [45]
    assert table.deaths[table.date < "1854-09-08"].sum() == 470
    assert table.date[table.deaths.idxmax()].day == 2


def test_cholera_map():
    pairs = smac.load_snow_deaths().merge(smac.load_snow_pumps(), how="cross")
    distance = (pairs.x_x - pairs.x_y) ** 2 + (pairs.y_x - pairs.y_y) ** 2
    nearest = pairs.label[distance.groupby(pairs.case).idxmin()].value_counts()
    assert (nearest["Broad St"], nearest["Oxford St #2"]) == (359, 24)
    assert len(smac.load_snow_streets()) == 1241


def test_orings():
    temperature = smac.load_orings().temperature
    assert (temperature.mean(), temperature.std()) == approx((69.56521739, 7.057079533))


def test_draft_numbers_are_each_drawn_once():
    assert sorted(smac.load_draft_lottery().draft_number) == list(range(1, 367))


def test_penguins_have_three_species_and_a_few_gaps():
    birds = smac.load_penguins()
    assert birds.species.value_counts().to_dict() == {"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}
    assert (birds.body_mass_g.isna().sum(), birds.sex.isna().sum()) == (2, 11)
