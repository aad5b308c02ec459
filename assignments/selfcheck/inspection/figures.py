"""Catch the figures that a call makes, as Jupyter would show them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..protocol.drawing import Panel
from ..protocol.probe import Drawing
from .drawn.panels import describe, within_bounds


@contextmanager
def new_figures() -> Iterator[list[Figure]]:
    """Collect the figures that are made, also those that get closed, and show none of them."""
    made: list[Figure] = []
    start, show, open_before = Figure.__init__, pyplot.show, Gcf.figs.copy()

    def start_and_record(figure: Figure, *args: Any, **kwargs: Any) -> None:
        start(figure, *args, **kwargs)
        made.append(figure)

    Gcf.figs.clear()
    Figure.__init__ = start_and_record  # type: ignore[method-assign,assignment]
    pyplot.show = lambda *args, **kwargs: None
    try:
        yield made
    finally:
        Figure.__init__, pyplot.show = start, show  # type: ignore[method-assign]
        Gcf.destroy_all()
        Gcf.figs.update(open_before)


def close_surplus_figures(made: list[Figure]) -> None:
    """One may stay for the next call to draw on, since making its axes is most of a plot's cost."""
    if len(made) > 1:
        Gcf.destroy_all()
        made.clear()


class ShownFigures:
    """A figure is described at the moment that it is shown: what comes later is not on it."""

    def __init__(self, made: list[Figure]) -> None:
        self.box_plots: list[dict[str, Any]] = []
        self._made = made
        self._panels: dict[int, list[Panel]] = {}
        self._changes: dict[int, list[Any]] = {}

    def show(self) -> None:
        for number, figure in enumerate(self._made):
            if number not in self._panels:
                self._panels[number] = describe(figure, number, self.box_plots)
                self._changes[number] = _contents(figure)
        Gcf.destroy_all()

    def drawing(self, returned: object) -> Drawing:
        # Jupyter shows a figure that is returned, wherever it was made.
        if isinstance(returned, Figure) and returned not in self._made:
            self._made.append(returned)
        late = any(_contents(self._made[n]) != was for n, was in self._changes.items())
        self.show()
        empty = [self._made[number] for number, panels in self._panels.items() if not panels]
        strays = any(any(each) for figure in empty for each in _contents(figure))
        panels = [panel for each in self._panels.values() for panel in each]
        return Drawing(within_bounds(panels), has_strays=late or strays)


def _contents(figure: Figure) -> list[Any]:
    return [
        (
            axes.get_xlabel(),
            axes.get_ylabel(),
            axes.get_title(),
            len(axes.lines),
            bool(axes.get_legend()),
        )
        for axes in figure.axes
    ]


@contextmanager
def watching_figures(made: list[Figure]) -> Iterator[ShownFigures]:
    """Use it inside `new_figures`."""
    shown, show, draw_boxes = ShownFigures(made), pyplot.show, Axes.bxp

    # pyplot, pandas and seaborn all draw box plots with this method.
    @wraps(draw_boxes)
    def draw_and_record(*args: Any, **kwargs: Any) -> Any:
        shown.box_plots.append(parts := draw_boxes(*args, **kwargs))
        return parts

    # Not the bound method itself: on loading its backend, pyplot sets attributes on `show`.
    pyplot.show = lambda *args, **kwargs: shown.show()
    Axes.bxp = draw_and_record  # type: ignore[method-assign]
    try:
        yield shown
    finally:
        pyplot.show, Axes.bxp = show, draw_boxes  # type: ignore[method-assign]
