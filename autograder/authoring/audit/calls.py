"""Make up calls like the checks' own, with other sizes, ties, bounds, signs and fractions."""

import copy
import itertools
import math
import numbers
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.kit.protocol import Arguments, Keywords, split

# The first calls keep to the kinds and signs of the checks' own, to show a difference that matters.
TAME_CALLS = 8
MOST_CALLS = 400


def make_calls(seen: list[Arguments], constants: list[Any]) -> tuple[list[Arguments], int]:
    """Make the same calls each time, and say how many of the first must not be left out.

    The answer's behaviour may turn at its `constants`.
    """
    chance, calls = random.Random(0), []
    small = sorted(seen, key=lambda arguments: len(repr(arguments)))
    for count in range(MOST_CALLS):
        # Small calls are quick, and make a difference easy to see.
        like = small[int(len(small) * chance.random() ** 2)]
        values = copy.deepcopy(_list_values(like))
        varier = _Varier(chance, constants, values, is_wild=count >= TAME_CALLS and count % 2 == 0)
        calls.append(_with_values(like, [varier.vary(value) for value in values]))
    first = [*calls[:TAME_CALLS], *_make_edge_calls(small[len(small) // 2], constants)]
    return [*first, *calls[TAME_CALLS:]][:MOST_CALLS], len(first)


def _make_edge_calls(like: Arguments, constants: list[Any]) -> Iterator[Arguments]:
    """Put each argument of one call in turn at each number that it might be compared with."""
    values = _list_values(like)
    firsts = [x for value in values if isinstance(value, list | np.ndarray) for x in value[:1]]
    edges = dict.fromkeys(x for x in (*constants, 0, *values, *firsts) if _is_number(x))
    for edge, (place, value) in itertools.product(edges, enumerate(values)):
        if _is_number(value):
            other = edge if isinstance(value, numbers.Integral) else float(edge)
        elif isinstance(value, list | np.ndarray) and len(value) and _is_number(value[0]):
            other = [edge, *value[1:]] if isinstance(value, list) else np.append(edge, value[1:])
        else:
            continue
        yield _with_values(like, [*values[:place], other, *values[place + 1 :]])


def _list_values(arguments: Arguments) -> list[Any]:
    by_position, by_name = split(arguments)
    return [*by_position, *by_name.values()]


def _with_values(like: Arguments, values: list[Any]) -> Arguments:
    by_position, by_name = split(like)
    named = dict(zip(by_name, values[len(by_position) :], strict=True))
    return (*values[: len(by_position)], *([Keywords(named)] if named else []))


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


class _Varier:
    """Varies the arguments of one call. Those of equal length stay of equal length."""

    def __init__(
        self, chance: random.Random, constants: list[Any], arguments: list[Any], is_wild: bool
    ) -> None:
        self.chance, self.is_wild = chance, is_wild
        items = [
            x for given in arguments if isinstance(given, list | np.ndarray) for x in given[:5]
        ]
        self.turning = [x for x in (*constants, *arguments, *items) if _is_number(x)] + [0, 1]
        self.texts = [x for x in constants if isinstance(x, str)]
        self.rows: dict[int, list[int]] = {}
        self.resizes = chance.random() < 0.6

    def vary(self, value: Any) -> Any:
        if isinstance(value, bool | np.bool_):
            return self.chance.random() < 0.5
        if _is_number(value):
            return self._number(value) if self.chance.random() < 0.75 else value
        if isinstance(value, str):
            forms = [value.upper(), value.lower(), f" {value} ", value[1:], value * 2, ""]
            return self.chance.choice([value] * 6 + forms + self.texts) if self.is_wild else value
        if isinstance(value, dict):
            return {key: self.vary(item) for key, item in value.items()}
        if type(value) is tuple:
            return tuple(map(self.vary, value))
        if hasattr(value, "iloc"):
            return self._table(value.iloc[self._rows(len(value))].copy())
        if isinstance(value, list | range) or (isinstance(value, np.ndarray) and value.ndim):
            items = self._items([value[row] for row in self._rows(len(value))])
            return np.array(items) if isinstance(value, np.ndarray) else items
        return value

    def _rows(self, length: int) -> list[int]:
        if length not in self.rows:
            rows = self.chance.sample(range(length), length)
            if length and self.resizes:
                size = self.chance.randint(0 if self.is_wild else 2, min(length, 30) + 3)
                rows = self.chance.choices(rows, k=size)
            self.rows[length] = sorted(rows) if self.chance.random() < 0.4 else rows
        return self.rows[length]

    def _items(self, items: list[Any]) -> list[Any]:
        share = self.chance.choice([0, 0.3, 1])
        return [self.vary(item) if self.chance.random() < share else item for item in items]

    def _table(self, table: Any) -> Any:
        if table.ndim == 1:
            return type(table)(self._items(list(table)), index=table.index, name=table.name)
        for name in table:
            table[name] = self._items(list(table[name]))
        return table

    def _number(self, value: Any) -> Any:
        if not math.isfinite(value):
            return value
        chance, is_whole = self.chance, isinstance(value, numbers.Integral)
        sign = -1 if value < 0 else 1
        if not self.is_wild:
            if is_whole:
                return sign * chance.randint(min(abs(value), 1), max(abs(value) * 3 // 2, 12))
            return value * chance.uniform(0.3, 1.1)
        turn = chance.choice(self.turning)
        fraction = value * chance.uniform(0.3, 1.5) + chance.random() / 10
        other = chance.choice([turn, turn, turn, turn + 1, turn - 1, -value, 3 * value, fraction])
        return other if is_whole else float(other)
