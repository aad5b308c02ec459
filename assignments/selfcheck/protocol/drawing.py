"""A plot as plain data, in the units of its axes."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

# The most marks that are read from one call's figures.
MAX_MARKS = 200_000
# The columns of a layer's rows.
X, Y, WIDTH, COLOUR, BASE = range(5)


@dataclass(frozen=True)
class PlotLayer:
    """Marks of one kind. "steps" are the bars that an outline would enclose."""

    kind: Literal["points", "line", "bars", "stems", "steps"]
    # A row for each mark. For a bar or stem, X is its middle and Y its length from BASE.
    rows: Any
    # Whether the bars lie flat, so that their X is on the vertical axis.
    sideways: bool = False

    def __post_init__(self) -> None:
        rows = self.rows
        if type(rows) is not np.ndarray or rows.shape[1:] != (5,) or rows.dtype != float:
            raise ValueError("not the rows of a layer")


@dataclass(frozen=True)
class Box:
    position: float
    quartiles: tuple[float, float, float]
    sideways: bool


@dataclass(frozen=True)
class PlotAxis:
    label: str
    scale: str
    low: float
    high: float
    # Labels that stand in place of numbers, each with its position.
    names: list[tuple[float, str]]
    # Where pandas counts dates in periods, the period, such as "M".
    period: str
    is_off: bool


@dataclass(frozen=True)
class Panel:
    """One Axes. Twin axes have the same figure and place."""

    figure: int
    place: tuple[float, float]
    x: PlotAxis
    y: PlotAxis
    title: str
    legend: list[str]
    layers: list[PlotLayer] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    vertical_lines: list[float] = field(default_factory=list)
    horizontal_lines: list[float] = field(default_factory=list)
    # The area of each filled region that lies within the limits.
    shaded: list[float] = field(default_factory=list)
    # Where each upright stem starts: its end that is nearer to 0.
    stem_feet: list[float] = field(default_factory=list)
