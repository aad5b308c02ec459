"""Render a notebook's figures for the feedback page."""

import base64
import io
from contextlib import suppress
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.transforms import Bbox
from PIL import Image, ImageChops

from autograder.sandbox.wire.messages import MAX_PICTURE_BYTES

DOTS_PER_INCH = 90
MAX_PIXELS_ACROSS = 1400
# Inches to the left, below, to the right and above, for labels and legends that stick out.
MARGINS = (0.5, 0.6, 1.2, 0.3)


class Gallery:
    """Stands in for Jupyter's inline display: a figure is shown once, and then closed."""

    def __init__(self) -> None:
        self.room = 0
        self.wanted = True
        self.pictures: list[str] = []

    def show(self) -> None:
        for manager in Gcf.get_all_fig_managers():
            if self.wanted and self.room > 0 and manager.canvas.figure.axes:
                self.room -= 1
                # A label that Matplotlib can't typeset costs the picture, and nothing else.
                with suppress(Exception):
                    self.pictures.append(_png(manager.canvas.figure))
        Gcf.destroy_all()

    def take(self) -> list[str]:
        pictures, self.pictures = self.pictures, []
        return pictures


def has_open_figures() -> bool:
    return bool(Gcf.figs)


def _png(figure: Any) -> str:
    """Drawing once with margins and cropping is twice as quick as `bbox_inches="tight"`."""
    width, height = figure.get_size_inches()
    left, below, right, above = MARGINS
    frame = Bbox.from_extents(-left, -below, width + right, height + above)
    dpi = min(DOTS_PER_INCH, MAX_PIXELS_ACROSS / max(frame.size))
    figure.savefig(_Discard(), format="rgba", dpi=dpi, bbox_inches=frame, facecolor="white")
    pixels = figure.canvas.buffer_rgba()
    image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels).convert("RGB")
    if box := ImageChops.invert(image).getbbox():
        image = image.crop((max(box[0] - 6, 0), max(box[1] - 6, 0), box[2] + 6, box[3] + 6))
    while True:
        file = io.BytesIO()
        image.save(file, "png", compress_level=2)
        if file.tell() <= MAX_PICTURE_BYTES:
            return base64.b64encode(file.getvalue()).decode()
        image = image.reduce(2)


class _Discard(io.BytesIO):
    def write(self, data: Any) -> int:
        return 0
