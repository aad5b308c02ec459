"""What both ends of the channel must agree on."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath, PureWindowsPath
from typing import Literal

from autograder.kit.protocol import CaseRun, Crash
from autograder.sandbox.wire.limits import Limits

OutputKind = Literal["stdout", "stderr", "display", "error"]
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
MARKUP_TYPES = ("text/html", "text/markdown", "text/latex")
# What stands in the place of a plot that was not drawn.
UNDRAWN = {"text/plain": "(A plot, which grading did not need to draw.)"}
MAX_ALT_CHARACTERS = 300
MAX_PICTURE_BYTES = 300_000
MAX_PICTURE_CHARACTERS = MAX_PICTURE_BYTES * 4 // 3
MAX_OUTPUTS_A_CELL = 200
MAX_PICTURES_A_CELL = 30
# In multiples of a cell's text limit. A table's HTML is several times as long as its text.
MARKUP_A_CELL, TEXT_A_NOTEBOOK, MARKUP_A_NOTEBOOK = 10, 10, 50
# What to do with the statement that a cell has paused before. `stop` ends the cell.
Order = Literal["run", "skip", "stop"]
# What grading does otherwise than Jupyter, and the student should hear of.
Remark = Literal["", "install", "timeit"]
# What browsers, Drive, Windows and macOS add to the name of a second copy.
COPY_MARK = re.compile(r"^copy of |( ?\(\d+\)|( -)? copy( \d+)?)+(?=\.\w+$)")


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
        for output in shown:
            self._notebook_text -= len(output.data.get("text/plain", ""))
            self._notebook_markup -= sum(len(output.data.get(kind, "")) for kind in MARKUP_TYPES)
            self._notebook_pictures -= sum(kind in output.data for kind in PICTURE_TYPES)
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
        if any(output is shown for output in self._shown):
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
                if kind == "text/alt" and content:
                    kept[kind] = content[:MAX_ALT_CHARACTERS]
                continue
            cut = cut or len(kept.get(kind, "")) < len(content)
        return kept, cut


@dataclass(frozen=True)
class Ending:
    """What nbgrader reads off a cell that has run."""

    # The text of its last line's value.
    value: str = ""
    stderr: Literal["", "warning", "text"] = ""

    def as_test(self) -> CaseRun:
        """Give the outcome of a test cell that ended so, with no error."""
        if self.stderr == "text":
            return CaseRun(False, "The test wrote to `sys.stderr`, which counts as a failure.")
        return CaseRun(True, accident="warning" if self.stderr else "", value=self.value)


@dataclass(frozen=True)
class Progress:
    """What a cell did since it last paused."""

    # Where it stands now: before a statement, before drawing its open figures, or at its end.
    before: Literal["statement", "figures", "nothing"]
    line: int
    crash: Crash | None
    # Whether Jupyter would end the cell here. A magic can show an error and go on.
    failed: bool
    remark: Remark
    # Whether a thread, a process or a timer is still going.
    background: bool
    # All of the cell's, at its end.
    outputs: list[Shown]
    ending: Ending | None
    # The names that `grader.check` was given.
    checks_asked: list[str]


def fold_name(name: str) -> str:
    """One spelling for names that differ in case, or in a Mac's way of writing an accent."""
    return unicodedata.normalize("NFC", name).lower()


def file_meant(missing: str | PurePath, paths: Iterable[str]) -> str | None:
    """The first of `paths` with the same name or, failing that, the name before it was copied."""
    by_name = {fold_name(PurePath(path).name): path for path in reversed([*paths])}
    # Windows' rules split at either kind of slash.
    name = fold_name(PureWindowsPath(missing).name)
    return by_name.get(name) or by_name.get(COPY_MARK.sub("", name[:255]))
