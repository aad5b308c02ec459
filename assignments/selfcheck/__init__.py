"""The words that checks are written in. Students get a copy of this package as `selfcheck`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.checks import check
    from .core.mistakes import Mistake
    from .core.student import Call, Student
    from .core.verdict import fail
    from .judges.chance.laws import Scaled
    from .judges.chance.sampling import Summary
    from .judges.expectations import expect
    from .jupyter.notebook import Notebook

__all__ = ["Call", "Mistake", "Notebook", "Scaled", "Student", "Summary", "check", "expect", "fail"]

_MODULES = {
    "Call": "core.student",
    "Mistake": "core.mistakes",
    "Notebook": "jupyter.notebook",
    "Scaled": "judges.chance.laws",
    "Student": "core.student",
    "Summary": "judges.chance.sampling",
    "check": "core.checks",
    "expect": "judges.expectations",
    "fail": "core.verdict",
}


def __getattr__(name: str) -> object:
    """Import on first use: reading a stored verdict should not load SciPy and Matplotlib."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
