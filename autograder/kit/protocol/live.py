"""Cases of Otter's and nbgrader's tests, which need live objects and so run beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from .probe import Crash

# What made the original tool fail an answer that is right.
Accident = Literal["", "numpy_repr", "warning"]


@dataclass(frozen=True)
class CaseCode:
    """All of a case that the student's process is told."""

    kind: Literal["doctest", "function", "cell"]
    source: str
    # For a function: its name, and its file without the cases, which runs before the first of them.
    function: str = ""
    setup: str = ""


@dataclass(frozen=True)
class CaseRun:
    passed: bool
    # What went wrong. It comes from the student's process, which may have seen a hidden case.
    problem: str = ""
    crash: Crash | None = None
    accident: Accident = ""
    # For a cell: the text of its last line's value.
    value: str = ""
    # Whether it failed on a name whose `...` is still there.
    unanswered: bool = False


@dataclass
class DeclaredCase:
    """Stands in for Otter's `test_case` decorator, since Otter takes seconds to import."""

    name: str | None = None
    points: float | None = None
    hidden: bool = False
    success_message: str | None = None
    failure_message: str | None = None
    test_func: Callable[..., Any] | None = None

    def __call__(self, function: Callable[..., Any]) -> "DeclaredCase":
        self.test_func = function
        return self
