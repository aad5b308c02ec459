"""The course's data sets, as new pandas data frames. `data/SOURCES.md` has credit and licences."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def load_virginis() -> DataFrame:
    """Herschel's (1833) orbit of gamma Virginis: year, posangle, distance, velocity.

    >>> load_virginis().shape
    (14, 4)
    """
    return _read("virginis_interp.csv")


def load_snow_dates() -> DataFrame:
    """Snow's (1855) cholera counts by day: date, attacks, deaths. The last row has no date.

    >>> int(load_snow_dates().deaths.sum())
    616
    """
    return _read("snow_dates.csv", dates=["date"])


def load_snow_deaths() -> DataFrame:
    """The deaths on Snow's map: case, x, y.

    >>> len(load_snow_deaths())
    578
    """
    return _read("snow_deaths.csv")


def load_snow_pumps() -> DataFrame:
    """The water pumps on Snow's map: pump, label, x, y.

    >>> load_snow_pumps().set_index("pump").label[7]
    'Broad St'
    """
    return _read("snow_pumps.csv")


def load_snow_streets() -> DataFrame:
    """The streets on Snow's map: street, n, x, y. Join each street's n points in order.

    >>> load_snow_streets().street.nunique()
    528
    """
    return _read("snow_streets.csv")


def load_orings() -> DataFrame:
    """Launches before Challenger: flight, temperature, n_rings, damaged, damaged_incl_blowby.

    >>> int(load_orings().damaged.sum())
    7
    """
    return _read("orings.csv")


def load_draft_lottery() -> DataFrame:
    """The US draft lottery for 1970: day_rank, month, day, draft_number.

    >>> load_draft_lottery().query("draft_number == 1")[["month", "day"]].values
    array([[ 9, 14]])
    """
    return _read("draft_lottery_1970.csv")


def load_penguins() -> DataFrame:
    """Gorman's penguins at Palmer Station: species, island, four measurements, sex, year.

    >>> load_penguins().shape
    (344, 8)
    """
    return _read("penguins.csv")


def _read(name: str, dates: list[str] | None = None) -> DataFrame:
    import pandas as pd  # Imported here to keep `import smac` quick.

    with (files("smac") / "data" / name).open(encoding="utf-8") as table:
        return pd.read_csv(table, parse_dates=dates)
