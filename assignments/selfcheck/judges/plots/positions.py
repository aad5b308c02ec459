"""Where numbers, dates and categories stand on an axis, and which marks are in view."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

from ...protocol.drawing import BASE, WIDTH, Panel, PlotAxis, X, Y
from ..chance.laws import Floats

TOLERANCE = 1e-6
DateKey = tuple[Any, ...]
# What a label leaves out is filled in differently from these two.
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def _as_dates(array: Any) -> Any:
    """The values as dates, if they are dates or spell them; otherwise None."""
    if (kind := pd.api.types.infer_dtype(array)) == "period":
        return pd.PeriodIndex(array).to_timestamp()
    if kind in ("datetime64", "datetime", "date", "string"):
        with suppress(ValueError):
            return pd.to_datetime(array, format="ISO8601", utc=True).tz_localize(None)
    return None


def coordinates(values: Any) -> Floats:
    """Numbers and dates as Matplotlib places them."""
    array = np.ravel(values)
    if (dates := _as_dates(array)) is not None:
        return np.asarray((dates - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1))
    return np.asarray(array, dtype=float)


def placings(values: Any, axis: PlotAxis) -> Iterator[tuple[Floats, bool]]:
    """Each way in which the values can stand on this axis, and whether it is by their names."""
    array = np.asarray(values)
    if axis.period and (dates := _as_dates(array)) is not None:
        with suppress(ValueError, TypeError):
            yield np.asarray(dates.to_period(axis.period).asi8, float), False
    # Categories have no place but that of their names.
    with suppress(ValueError, TypeError):
        yield coordinates(array), False
    if not axis.names:
        return
    codes, distinct = pd.factorize(array)
    for found in _named_positions(distinct, axis.names):
        # A long axis labels only some of its bars, and the others follow in order.
        offsets = {position - i for i, position in enumerate(found) if position is not None}
        if len(offsets) == 1 and len(found) - found.count(None) >= 2:
            found = [i + min(offsets) for i in range(len(found))]
        if None not in found:
            yield np.array(found, float)[codes], True


def _named_positions(values: Any, names: list[tuple[float, str]]) -> Iterator[list[float | None]]:
    """The position of each value's label, with the labels read as text or numbers, then as dates."""
    by_name = {_name_key(name): position for position, name in names}
    yield [by_name.get(_name_key(value)) for value in values]
    if (dates := _as_dates(values)) is None:
        return
    for day_first in (False, True):
        by_date = {_date_key(name, day_first): position for position, name in names}
        yield [next((by_date[k] for k in _date_keys(date) if k in by_date), None) for date in dates]


def _name_key(name: Any) -> float | str:
    text = str(name).strip().casefold()
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text


def _date_key(name: str, day_first: bool) -> DateKey:
    """The year, month, day and time in a label, with None for what it leaves out, as "Sep 6" does."""
    try:
        one, other = (parser.parse(name, default=each, dayfirst=day_first) for each in DEFAULTS)
    except (ValueError, OverflowError):
        return ()
    pairs = zip(one.timetuple()[:3], other.timetuple()[:3], strict=True)
    return (*(part if part == again else None for part, again in pairs), one.time())


def _date_keys(date: Any) -> Iterator[DateKey]:
    """The labels that can stand for a date, the fullest first."""
    year, month, day = date.year, date.month, date.day
    for parts in (
        (year, month, day),
        (None, month, day),
        (year, month, None),
        (None, month, None),
        (year, None, None),
    ):
        yield (*parts, date.time())


def within_limits(values: Any, axis: PlotAxis, reach: Any = 0.0) -> Any:
    margin = reach + 1e-9 * (axis.high - axis.low if axis.scale == "linear" else np.abs(values))
    return (axis.low - margin <= values) & (values <= axis.high + margin)


def axes_of(panel: Panel, sideways: bool) -> tuple[PlotAxis, PlotAxis]:
    """The axis along which marks stand, and the one that measures them."""
    return (panel.y, panel.x) if sideways else (panel.x, panel.y)


def in_view(rows: Floats, panel: Panel, sideways: bool) -> Any:
    along, across = axes_of(panel, sideways)
    tips = within_limits(rows[:, Y] + rows[:, BASE], across)
    is_empty_bar = (rows[:, WIDTH] > 0) & (rows[:, Y] == 0)
    return within_limits(rows[:, X], along, rows[:, WIDTH] * 0.499) & (tips | is_empty_bar)


def rows_of(panel: Panel, kinds: Sequence[str], sideways: bool) -> Floats:
    layers = [each for each in panel.layers if each.kind in kinds and each.sideways == sideways]
    return finite(np.concatenate([np.zeros((0, 5)), *(each.rows for each in layers)]))


def finite(rows: Floats) -> Floats:
    return np.asarray(rows[(np.abs(rows) < 1e150).all(axis=1)])
