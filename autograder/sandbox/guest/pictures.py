"""Render a notebook's figures for the feedback page."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.transforms import Bbox
from PIL import Image

from autograder.sandbox.wire.outputs import MAX_PICTURE_BYTES

DOTS_PER_INCH = 90
MAX_PIXELS_ACROSS = 1400
# Inches to the left, below, to the right and above, for labels and legends that stick out.
MARGINS = (0.5, 0.6, 1.2, 0.3)
BORDER = 6
WHITE = 0xFFFFFFFF


def open_figures() -> list[Any]:
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


def png(figure: Any) -> str:
    """Drawing once with margins and cropping is twice as quick as `bbox_inches="tight"`."""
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


def _span(has_ink: Any) -> slice:
    """From the first row or column with ink to the last, and a border."""
    (at,) = np.nonzero(has_ink)
    return slice(max(at[0] - BORDER, 0), at[-1] + 1 + BORDER) if len(at) else slice(None)


class _Discard(io.BytesIO):
    def write(self, data: Any) -> int:
        return 0
