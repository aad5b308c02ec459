"""A notebook's outputs as Jupyter's MIME bundles, held to their limits.

The student's process bounds what it sends, and the grader bounds again what it gets.
"""

from dataclasses import dataclass
from typing import Literal

from autograder.sandbox.wire.limits import Limits

OutputKind = Literal["stdout", "stderr", "display", "error"]
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
MARKUP_TYPES = ("text/html", "text/markdown", "text/latex")
MAX_PICTURE_BYTES = 300_000
MAX_PICTURE_CHARACTERS = MAX_PICTURE_BYTES * 4 // 3
MAX_OUTPUTS_A_CELL = 200
MAX_PICTURES_A_CELL = 30
# In multiples of a cell's text limit. A table's HTML is several times as long as its text.
MARKUP_A_CELL, TEXT_A_NOTEBOOK, MARKUP_A_NOTEBOOK = 10, 10, 50


@dataclass
class Shown:
    kind: OutputKind
    data: dict[str, str]
    # Whether a limit cut this output short, or left out those after it.
    cut: bool = False


class Outputs:
    """Collects one cell's outputs at a time, within what the whole notebook has room for."""

    def __init__(self, limits: Limits) -> None:
        self._size = limits.output_characters
        self._notebook_text = TEXT_A_NOTEBOOK * self._size
        self._notebook_markup = MARKUP_A_NOTEBOOK * self._size
        self._notebook_pictures = limits.plots
        self._shown: list[Shown] = []
        self.clear()

    def clear(self) -> None:
        self._shown = []
        # Set once nothing more can be printed, so that an endless `print` costs little.
        self.full = False
        self._text = min(self._size, self._notebook_text)
        self._markup = min(MARKUP_A_CELL * self._size, self._notebook_markup)
        self.picture_room = min(MAX_PICTURES_A_CELL, self._notebook_pictures)

    def take(self) -> list[Shown]:
        shown = self._shown
        for each in shown:
            self._notebook_text -= len(each.data.get("text/plain", ""))
            self._notebook_markup -= sum(len(each.data.get(kind, "")) for kind in MARKUP_TYPES)
            self._notebook_pictures -= sum(kind in each.data for kind in PICTURE_TYPES)
        self.clear()
        return shown

    def add(self, kind: OutputKind, data: dict[str, str], *, cut: bool = False) -> Shown:
        """Gives the output that holds the data, or the last one if there was no room."""
        last = self._shown[-1] if self._shown else None
        goes_on = last is not None and last.kind == kind and kind in ("stdout", "stderr")
        if last and not goes_on and len(self._shown) >= MAX_OUTPUTS_A_CELL:
            last.cut = True
            return last
        kept, shortened = self._fit(data)
        if last and goes_on:
            last.data["text/plain"] = last.data.get("text/plain", "") + kept.get("text/plain", "")
        else:
            last = Shown(kind, kept)
            self._shown.append(last)
        last.cut = last.cut or cut or shortened
        return last

    def replace(self, shown: Shown, data: dict[str, str]) -> None:
        """Update a display in place, as a progress bar does."""
        if any(each is shown for each in self._shown):
            self._text += len(shown.data.get("text/plain", ""))
            self._markup += sum(len(shown.data.get(kind, "")) for kind in MARKUP_TYPES)
            self.picture_room += sum(kind in shown.data for kind in PICTURE_TYPES)
            shown.data, shown.cut = self._fit(data)

    def _fit(self, data: dict[str, str]) -> tuple[dict[str, str], bool]:
        kept, cut = {}, False
        for kind, content in data.items():
            if kind == "text/plain":
                kept[kind] = content[: max(self._text, 0)]
                self._text -= len(kept[kind])
                self.full = len(kept[kind]) < len(content)
            elif kind in MARKUP_TYPES and len(content) <= self._markup:
                kept[kind] = content
                self._markup -= len(content)
            elif kind in PICTURE_TYPES:
                if self.picture_room > 0 and len(content) <= MAX_PICTURE_CHARACTERS:
                    kept[kind] = content
                    self.picture_room -= 1
            elif kind not in MARKUP_TYPES:
                continue
            cut = cut or len(kept.get(kind, "")) < len(content)
        return kept, cut
