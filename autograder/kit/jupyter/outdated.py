"""Notice code that works with the student's libraries, but that newer ones refuse.

A library warns of a feature for some releases before it removes it, so its warning is the sign.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numpy.exceptions import VisibleDeprecationWarning

from ..inspection.source import cell_label, place

GOING_AWAY = (DeprecationWarning, FutureWarning, VisibleDeprecationWarning)
# Older versions warn like this of a label such as "$\pi$", and of every `groupby(...).apply`.
STILL_WORKS = ("invalid escape", "DataFrameGroupBy.apply operated on the grouping columns")


def listen(heard: list[str], *, show: bool) -> Callable[[], None]:
    """Add to `heard` the first such warning about a cell's own line. Gives a function to stop."""
    before: Any = warnings.showwarning
    module: Any = warnings
    # A listener that stopped under another one is still in the chain, which must not grow.
    while hasattr(before, "leaves_to"):
        before = before.leaves_to

    def hear(message: Any, category: type[Warning], filename: str, line: int, *rest: Any) -> None:
        text = " ".join(str(message).split())
        going = issubclass(category, GOING_AWAY) and not text.startswith(STILL_WORKS)
        if going and not heard and cell_label(filename):
            heard.append(f"In {place(filename, line)}: {text[:400]}")
        if show:
            before(message, category, filename, line, *rest)

    def stop() -> None:
        vars(hear)["leaves_to"] = before
        if module.showwarning is hear:
            module.showwarning = before

    module.showwarning = hear
    return stop


@contextmanager
def listening(heard: list[str]) -> Iterator[None]:
    with warnings.catch_warnings():
        for category in GOING_AWAY:
            warnings.simplefilter("default", category)
        listen(heard, show=False)
        yield
