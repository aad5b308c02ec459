"""`expect(student.name.plot(...))`: everything that a check can demand of a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...core.mistakes import Mistakes
from ...core.plot import Plot
from . import additions, data, summaries


@dataclass(frozen=True)
class PlotExpectation:
    plot: Plot

    def to_show(
        self, x: Any, y: Any, *, styles: Sequence[data.Style] = data.STYLES, mistakes: Mistakes = ()
    ) -> None:
        """These points, among any others. A mistake is a pair `(x, y)`."""
        data.judge_data(self.plot, x, y, styles, mistakes)

    def to_show_line(self, intercept: float, slope: float, *, mistakes: Mistakes = ()) -> None:
        """A straight line of any length. A mistake is a pair `(intercept, slope)`."""
        additions.judge_line(self.plot, intercept, slope, mistakes)

    def to_show_histogram(self, sample: Any, *, edges: Any = None, mistakes: Mistakes = ()) -> None:
        """With any bins, unless their `edges` are given."""
        summaries.judge_histogram(self.plot, sample, edges, mistakes)

    def to_show_boxes(self, samples: Mapping[Any, Any] | Sequence[Any]) -> None:
        """A box for each sample. In a dict, the keys are the labels that the boxes must have."""
        summaries.judge_boxes(self.plot, samples)

    def to_colour(self, x: Any, y: Any, *, by: Any, mistakes: Mistakes = ()) -> None:
        """These points, with one colour for each value in `by`. A mistake is another `by`."""
        data.judge_colours(self.plot, x, y, by, mistakes)

    def to_mark(self, *, x: Any = None, y: Any = None, mistakes: Mistakes = ()) -> None:
        """A vertical line at `x`, a horizontal one at `y`, or both. A mistake is another place."""
        if x is None and y is None:
            raise ValueError("to_mark needs `x` or `y`")
        for axis, value in (("x", x), ("y", y)):
            if value is not None:
                additions.judge_mark(self.plot, axis, value, mistakes)

    def to_shade(self, area: float, *, within: float, mistakes: Mistakes = ()) -> None:
        """A mistake is another area."""
        additions.judge_shading(self.plot, area, within, mistakes)

    def to_use_scale(self, *, x: str = "linear", y: str = "linear") -> None:
        additions.judge_scale(self.plot, x, y)

    def to_have_labels(self) -> None:
        for axis in ("x", "y"):
            additions.judge_label(self.plot, axis)

    def to_have_title(self, *words: Any) -> None:
        """A title, with these words in it."""
        additions.judge_title(self.plot, words)

    def to_have_legend(self, *entries: Any) -> None:
        additions.judge_legend(self.plot, entries)

    def to_have_panels(self, number: int) -> None:
        additions.judge_panels(self.plot, number)
