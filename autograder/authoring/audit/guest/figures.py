"""What the open figures show, whatever the order of their marks and the names of their colours."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

KINDS = ("points", "lines", "shapes", "images")
# A mark's kind, its numbers and its colour.
DrawnPart = tuple[str, list[float], object]


def drawn() -> dict[str, Any]:
    """By part, such as `points` or `title`. The figures are closed."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) is None or not pyplot.get_fignums():
        return {}
    panels = [axes for number in pyplot.get_fignums() for axes in pyplot.figure(number).axes]
    panels = [axes for axes in panels if axes.has_data() and axes.get_label() != "<colorbar>"]
    parts: dict[str, list[Any]] = {kind: [] for kind in KINDS}
    for number, axes in enumerate(panels):
        colours: dict[tuple[str, str], int] = {}
        for kind, values, colour in sorted(_marks(axes), key=lambda mark: repr(mark[:2])):
            known = [key for key in colours if key[0] == kind]
            parts[kind].append(
                [number, values, colours.setdefault((kind, repr(colour)), len(known))]
            )
    parts |= {
        "scales": [[axes.get_xscale(), axes.get_yscale()] for axes in panels],
        "labels": [
            [a.get_xlabel(), a.get_ylabel()] for a in panels if a.get_xlabel() + a.get_ylabel()
        ],
        "title": [axes.get_title() for axes in panels if axes.get_title()],
        "legend": [t.get_text() for a in panels if a.legend_ for t in a.legend_.get_texts()],
        "words": [text.get_text() for axes in panels for text in axes.texts],
        "aspect": [axes.get_aspect() for axes in panels if axes.get_aspect() != "auto"],
        "limits": [[a.get_xlim(), a.get_ylim()] for a in panels if not a.get_autoscale_on()],
    }
    pyplot.close("all")
    return parts


def _marks(axes: Any) -> Iterator[DrawnPart]:
    for line in axes.lines:
        if line.get_linestyle() == "None":
            yield from (("points", _numbers(xy), line.get_color()) for xy in line.get_xydata())
        else:
            yield "lines", _numbers(line.get_xydata()), line.get_color()
    for patch in axes.patches:
        outline = patch.get_patch_transform().transform(patch.get_path().vertices)
        yield "shapes", _numbers(outline), patch.get_facecolor()
    for image in axes.images:
        yield "images", _numbers(image.get_array()), None
    for each in axes.collections:
        each.update_scalarmappable()
        colours = each.get_facecolor().tolist() or [None]
        if type(each).__name__ == "PathCollection":
            kind, places = "points", each.get_offsets()
        else:
            kind = "lines" if type(each).__name__ == "LineCollection" else "shapes"
            places = [path.vertices for path in each.get_paths()]
        for index, place in enumerate(places):
            yield kind, _numbers(place), colours[index % len(colours)]


def _numbers(values: Any) -> list[float]:
    return [float(each) for each in np.asarray(values, dtype=float).ravel()]
