"""The words that checks are written in. Students get a copy of this package as `selfcheck`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .answers import Call, Student
    from .checks import check
    from .judges.chance import Summary
    from .judges.evidence import Scaled
    from .judges.expectations import expect
    from .jupyter.notebook import Notebook
    from .verdicts import Mistake, fail

__all__ = ["Call", "Mistake", "Notebook", "Scaled", "Student", "Summary", "check", "expect", "fail"]

_MODULES = {
    "Call": "answers",
    "Mistake": "verdicts",
    "Notebook": "jupyter.notebook",
    "Scaled": "judges.evidence",
    "Student": "answers",
    "Summary": "judges.chance",
    "check": "checks",
    "expect": "judges.expectations",
    "fail": "verdicts",
}


def __getattr__(name: str) -> object:
    """Import on first use: reading a stored verdict should not load SciPy and Matplotlib."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
