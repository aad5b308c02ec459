"""Where numbers, dates and categories stand on an axis, and which marks are in view."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

from ...protocol.drawing import BASE, WIDTH, Panel, PlotAxis, X, Y
from ..chance.laws import Floats

TOLERANCE = 1e-6


def _as_dates(array: Any) -> Any:
    """The values as dates, if they are dates or spell them; otherwise None."""
    if pd.api.types.infer_dtype(array) in ("datetime64", "datetime", "date", "string"):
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
    if axis.names and len(distinct := pd.unique(array)) <= 1000:
        found = [_named_position(value, axis.names) for value in pd.Index(distinct)]
        # A long axis labels only some of its bars, and the others follow in order.
        offsets = {position - i for i, position in enumerate(found) if position is not None}
        if len(offsets) == 1 and len(found) - found.count(None) >= 2:
            found = [i + min(offsets) for i in range(len(found))]
        if None not in found:
            yield np.array(found, float)[pd.Index(distinct).get_indexer(pd.Index(array))], True


def _named_position(value: Any, names: list[tuple[float, str]]) -> float | None:
    spelt = str(value).strip().casefold()
    same = [position for position, name in names if name.strip().casefold() == spelt]
    return next(iter(same or (position for position, name in names if _means(name, value))), None)


def _means(name: str, value: Any) -> bool:
    try:
        if isinstance(value, pd.Timestamp):
            # A label such as "Sep 6" leaves out what the reader knows.
            date = value.to_pydatetime()
            return any(parser.parse(name, default=date, dayfirst=d) == date for d in (False, True))
        return bool(float(name.replace("−", "-")) == value)
    except (ValueError, OverflowError):
        return False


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
