"""Collect what a cell prints, displays and draws, as Jupyter's front end would."""

import base64
import io
import sys
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.display import display
from matplotlib._pylab_helpers import Gcf
from matplotlib.transforms import Bbox
from PIL import Image

from autograder.kit.inspection.figures import MAX_CELL_FIGURES, record_box_plots
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import (
    MAX_PICTURE_BYTES,
    UNDRAWN,
    Ending,
    OutputKind,
    Outputs,
    Shown,
)

DOTS_PER_INCH = 90
MAX_PIXELS_ACROSS = 1400
# Inches to the left, below, to the right and above, for labels and legends that stick out.
MARGINS = (0.5, 0.6, 1.2, 0.3)
BORDER = 6
WHITE = 0xFFFFFFFF
LONGEST_VALUE = 200


def open_figures() -> list[Any]:
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


def png(figure: Any) -> str:
    """Draw a figure as base64. Margins and cropping are twice as quick as `bbox_inches="tight"`."""
    width, height = figure.get_size_inches()
    left, below, right, above = MARGINS
    frame = Bbox.from_extents(-left, -below, width + right, height + above)
    dpi = min(DOTS_PER_INCH, MAX_PIXELS_ACROSS / max(frame.size))
    figure.savefig(_Discard(), format="rgba", dpi=dpi, bbox_inches=frame, facecolor="white")
    pixels = np.asarray(figure.canvas.buffer_rgba())
    ink = pixels.view(np.uint32)[..., 0] != WHITE
    pixels = pixels[_span(ink.any(axis=1)), _span(ink.any(axis=0))]
    image = Image.frombytes("RGB", pixels.shape[1::-1], pixels.tobytes(), "raw", "RGBX")
    while True:
        file = io.BytesIO()
        image.save(file, "png", compress_level=2)
        if file.tell() <= MAX_PICTURE_BYTES:
            return base64.b64encode(file.getvalue()).decode()
        image = image.reduce(2)


def _alt_text(figure: Any) -> str:
    parts = [figure.get_suptitle()]
    for axes in figure.axes:
        x, y = axes.get_xlabel(), axes.get_ylabel()
        parts += [axes.get_title(), x and f"x axis: {x}", y and f"y axis: {y}"]
    return " ".join(f"{part.rstrip('.')}." for part in parts if part)


def _span(has_ink: Any) -> slice:
    """From the first row or column with ink to the last, and a border."""
    (at,) = np.nonzero(has_ink)
    return slice(max(at[0] - BORDER, 0), at[-1] + 1 + BORDER) if len(at) else slice(None)


class _Discard(io.BytesIO):
    def write(self, data: Any) -> int:
        return 0


class Screen:
    def __init__(self) -> None:
        self.outputs = Outputs(Limits())
        self.renders = True
        self.so_far = Ending()
        self._clear_next = False
        self._picture_left_out = False
        self._by_id: dict[str, Shown] = {}
        # By each cell's number, the figures that it showed. A check may ask for their data.
        self.figures: dict[int, list[Any]] = {}
        self.cell_number = 0
        record_box_plots()

    def show(self, kind: OutputKind, data: dict[str, Any], display_id: str = "") -> None:
        if self._clear_next:
            self.clear(wait=False)
        shown = self.outputs.add(kind, _as_text(data), cut=self._picture_left_out)
        self._picture_left_out = False
        if display_id:
            self._by_id[display_id] = shown

    def update(self, data: dict[str, Any], display_id: str) -> None:
        if shown := self._by_id.get(display_id):
            self.outputs.replace(shown, _as_text(data))

    def clear(self, *, wait: bool) -> None:
        self._clear_next = wait
        if wait:
            self.outputs.full = False
        else:
            self.outputs.clear()

    def take(self) -> list[Shown]:
        self._clear_next = False
        self._by_id.clear()
        return self.outputs.take()

    def ending(self) -> Ending:
        ending, self.so_far = self.so_far, Ending()
        return ending

    def describe_figure(self, figure: Any, **_: object) -> dict[str, str]:
        """A figure's MIME bundle: its picture, and its title and labels for those who can't see it."""
        if not (figure.axes or figure.lines):
            return {}
        shown = self.figures.get(self.cell_number, [])
        self.figures[self.cell_number] = [*shown, figure][-MAX_CELL_FIGURES:]
        if not self.renders:
            return dict(UNDRAWN)
        if self.outputs.picture_room <= 0 and not self._clear_next:
            self._picture_left_out = True
            return {}
        try:
            return {"image/png": png(figure), "text/alt": _alt_text(figure)}
        except Exception as error:
            # A label that Matplotlib can't typeset costs the picture, and nothing else.
            self.show("stderr", {"text/plain": f"This plot could not be drawn: {error}\n"})
            return {}

    def show_figures(self) -> None:
        """As Jupyter's inline backend does: a figure is shown once, and then closed."""
        try:
            for figure in open_figures():
                display(figure)
        finally:
            Gcf.destroy_all()


def _as_text(data: dict[str, Any]) -> dict[str, str]:
    return {
        kind: base64.b64encode(content).decode() if isinstance(content, bytes) else content
        for kind, content in data.items()
        if isinstance(kind, str) and isinstance(content, str | bytes)
    }


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, screen: Screen, kind: Literal["stdout", "stderr"]) -> None:
        self._screen = screen
        self._kind = kind

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        if text and self._kind == "stderr" and self._screen.so_far.stderr != "text":
            warns = sys._getframe(1).f_globals.get("__name__") in ("warnings", "_py_warnings")
            self._screen.so_far = replace(
                self._screen.so_far, stderr="warning" if warns else "text"
            )
        if text and not self._screen.outputs.full:
            self._screen.show(self._kind, {"text/plain": text})
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open: later cells print here too."""


class CellPublisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *_: Any, **options: Any) -> None:
        display_id = (options.get("transient") or {}).get("display_id", "")
        if options.get("update"):
            self.shell.screen.update(data, display_id)
        else:
            self.shell.screen.show("display", data, display_id)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.screen.clear(wait=wait)


class ResultHook(DisplayHook):
    """Shows the value of a cell's last line."""

    shell: Any

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        screen, text = self.shell.screen, str(format_dict.get("text/plain", ""))
        screen.so_far = replace(screen.so_far, value=text[:LONGEST_VALUE])
        screen.show("display", format_dict)

    def _nothing(self, *_: object) -> None:
        pass

    write_output_prompt = log_output = _nothing
