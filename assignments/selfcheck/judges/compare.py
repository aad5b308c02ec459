"""Compare plain data with what is expected: type, then shape, then value."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.wording import count, show
from ..protocol.plain import Opaque
from . import labels
from .scalars import TIME, items_of, only_item, same_scalar, surely_same, wrong_type
from .scalars import as_number as as_number

SEQUENCE = (list, np.ndarray, pd.Series)


@dataclass(frozen=True)
class Difference:
    kind: Literal["type", "shape", "order", "value"]
    # For all but a value, words that follow "it should": "be a number".
    demand: str = ""
    # Where in the value: "position 3", "column 'x', position 0".
    path: str = ""
    got: Any = None
    expected: Any = None


@dataclass(frozen=True)
class Standard:
    """How alike two values must be."""

    within: float | None = None
    # Whether letter case and spaces count. By default they do in arrays and tables, which no one types.
    exact: bool | None = None
    # By default order counts, unless the expected labels are simply sorted.
    ordered: bool | None = None
    form_only: bool = False

    def difference(self, got: Any, expected: Any) -> Difference | None:
        """The first way in which `got` differs. Both are plain data."""
        if isinstance(expected, (pd.DataFrame, dict, set, *SEQUENCE)):
            is_computed = isinstance(got, np.ndarray | labels.Labelled) and self.exact is None
            standard = replace(self, exact=True) if is_computed else self
            found = standard._in_container(labels.with_labels_of(expected, got), expected)
            return replace(found, got=got, expected=expected) if found and not found.path else found
        if isinstance(expected, (str, *TIME)):
            got = only_item(got)
        if demand := wrong_type(got, expected):
            return Difference("type", demand, got=got, expected=expected)
        same = self.form_only or same_scalar(got, expected, self.within, bool(self.exact))
        return None if same else Difference("value", got=got, expected=expected)

    def _first(self, parts: Iterable[tuple[str, Any, Any]]) -> Difference | None:
        for place, got, expected in parts:
            if found := self.difference(got, expected):
                return replace(found, path=f"{place}, {found.path}" if found.path else place)
        return None

    def _in_container(self, got: Any, expected: Any) -> Difference | None:
        if isinstance(got, Opaque) and got.rows:
            noun = "row" if isinstance(expected, pd.DataFrame) else "item"
            return Difference("shape", f"have {count(len(expected), noun)}")
        if isinstance(expected, set):
            return self._in_set(got, expected)
        if isinstance(expected, dict):
            return self._in_dict(got, expected)
        if isinstance(expected, pd.DataFrame):
            if not isinstance(got, pd.DataFrame):
                return Difference("type", "be a table (a DataFrame)")
            if missing := [name for name in expected.columns if name not in got.columns]:
                return Difference("shape", f"have a column called {show(missing[0])}")
        elif isinstance(got, pd.DataFrame):
            if isinstance(expected, pd.Series) and got.shape[1] != 1:
                return Difference("shape", f"have one column of values, not {got.shape[1]:,}")
            got = got.iloc[:, 0] if got.shape[1] == 1 else got.to_numpy()
        elif isinstance(got, set) and self.ordered is False:
            got = list(got)
        elif not isinstance(got, SEQUENCE):
            kind = "a Series" if isinstance(expected, pd.Series) else "a list or an array"
            return Difference("type", f"be {kind}")
        if labels.go_by_labels(got, expected):
            return self._by_labels(got, expected)
        if len(got) != len(expected):
            if isinstance(expected, pd.DataFrame):
                return Difference("shape", f"have {count(len(expected), 'row')}")
            return Difference("shape", f"have {count(len(expected), 'item')}, not {len(got):,}")
        if self.ordered is False:
            got, expected = self._sorted(got, expected), self._sorted(expected, expected)
        return self._row_by_row(got, expected, None)

    def _in_set(self, got: Any, expected: set[Any]) -> Difference | None:
        if not isinstance(got, set):
            return Difference("type", "be a set")
        if len(got) != len(expected):
            return Difference("shape", f"have {count(len(expected), 'member')}, not {len(got):,}")
        members = [[_as_lists(member) for member in each] for each in (got, expected)]
        found = replace(self, ordered=True)._row_by_row(*(self._sorted(m, m) for m in members))
        return found and Difference("value")

    def _in_dict(self, got: Any, expected: dict[Any, Any]) -> Difference | None:
        if isinstance(got, pd.DataFrame) and not any(name in expected for name in got.columns):
            got = labels.as_one_column(got)
        if isinstance(got, pd.Series):
            got = dict(zip(got.index, items_of(got), strict=True))
        if not isinstance(got, dict):
            return Difference("type", "be a dict")
        got, expected = ({labels.label_key(k): v for k, v in d.items()} for d in (got, expected))
        if missing := [key for key in expected if key not in got]:
            return Difference("shape", f"have the key {show(missing[0])}")
        if extra := [key for key in got if key not in expected]:
            return Difference("shape", f"not have the key {show(extra[0], width=30)}")
        found = self._first((f"entry {show(key)}", got[key], expected[key]) for key in expected)
        return found or self._order(bool(self.ordered) and list(got) != list(expected))

    def _by_labels(self, got: Any, expected: Any) -> Difference | None:
        if got.index.equals(expected.index):
            return self._row_by_row(got, expected, expected.index)
        theirs, ours = (labels.numbered_labels(each.index) for each in (got, expected))
        if missing := [label for label, times in ours if (label, times) not in theirs]:
            return Difference("shape", f"have a row with the label {show(missing[0])}")
        if extra := [label for label, times in theirs if (label, times) not in ours]:
            return Difference("shape", f"not have the extra label {show(extra[0], width=30)}")
        positions = [theirs[key] for key in ours]
        counts = not labels.is_simply_sorted(expected) if self.ordered is None else self.ordered
        found = self._row_by_row(got.iloc[positions], expected, expected.index)
        return found or self._order(counts and positions != sorted(positions))

    def _order(self, is_wrong: bool) -> Difference | None:
        wrong = is_wrong and not self.form_only
        return Difference("order", "be in another order") if wrong else None

    def _sorted(self, value: Any, expected: Any) -> Any:
        if isinstance(expected, pd.DataFrame):
            return labels.sorted_rows(value, list(expected.columns))
        return sorted(items_of(value), key=lambda item: labels.sorting_key(item, bool(self.exact)))

    def _row_by_row(self, got: Any, expected: Any, index: Any = None) -> Difference | None:
        """The two have one length. `index` holds the labels by which messages name the rows."""
        if isinstance(expected, pd.DataFrame):
            for name in expected.columns:
                if found := self._row_by_row(got[name], expected[name], index):
                    return replace(found, path=f"column {show(name)}, {found.path}")
            return None
        rows: Any = range(len(expected))
        if not isinstance(got, list) and not isinstance(expected, list):
            got, expected = np.asarray(got), np.asarray(expected)
            if got.shape == expected.shape:
                same = surely_same(got, expected, self.within)
                if self.form_only and {got.dtype.kind, expected.dtype.kind} <= set("iuf"):
                    return None
                rows = np.flatnonzero(~same.all(axis=tuple(range(1, same.ndim))))
        # Order is free among the rows, not within each.
        within_row = replace(self, ordered=None) if self.ordered is False else self
        for row in rows:
            pair = items_of(got[row : row + 1])[0], items_of(expected[row : row + 1])[0]
            if type(pair[0]) is type(pair[1]) in (int, float, str) and pair[0] == pair[1]:
                continue
            if self.form_only and type(pair[0]) is float and pair[0] != pair[0]:
                continue
            is_nested_table = isinstance(pair[1], labels.Labelled)
            if found := (self if is_nested_table else within_row).difference(*pair):
                place = f"position {row}" if index is None else f"row {show(index[row])}"
                return replace(found, path=f"{place}, {found.path}" if found.path else place)
        return None


def _as_lists(member: Any) -> Any:
    return [_as_lists(part) for part in member] if isinstance(member, tuple) else member


def difference(got: Any, expected: Any, within: float | None = None) -> Difference | None:
    return Standard(within).difference(got, expected)
