"""What one call of a student's function drew."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..protocol.drawing import Panel
from .verdict import Failure
from .wording import count


@dataclass(frozen=True)
class Plot:
    call: str
    panels: list[Panel]
    has_strays: bool
    # Gives a hint from the function's code, such as an argument that it never uses.
    slip: Callable[..., str]
    # The figures on which a check has found the data that it asked for.
    data_figures: set[int] = field(default_factory=set)

    @property
    def places(self) -> list[tuple[int, tuple[float, float]]]:
        """In reading order."""
        return sorted({(panel.figure, panel.place) for panel in self.panels})

    @property
    def data_panels(self) -> list[Panel]:
        return [panel for panel in self.panels if panel.figure in self.data_figures] or self.panels

    def panel(self, number: int) -> "Plot":
        """One panel alone. They are counted from 1, in reading order."""
        if number < 1:
            raise ValueError("panels are counted from 1")
        if number > len(places := self.places):
            has = count(len(places), "panel")
            raise Failure(f"{self.call} has {has} with data, so there is no panel {number}.")
        panels = [each for each in self.panels if (each.figure, each.place) == places[number - 1]]
        return Plot(f"{self.call} (panel {number})", panels, self.has_strays, self.slip)

    def note_data(self, shows_it: Callable[["Plot"], bool]) -> bool:
        """Whether some figure shows the data. Such figures are where additions must be."""
        figures = {
            figure
            for figure in {panel.figure for panel in self.panels}
            if shows_it(replace(self, panels=[p for p in self.panels if p.figure == figure]))
        }
        self.data_figures.update(figures)
        return bool(figures)
