"""What a check can ask of a student's notebook, and the plain data that comes back.

`Inspector` answers in the student's own process. In grading, the same questions cross a channel.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, Protocol

Arguments = tuple[Any, ...]
MAX_REPORT_CHARACTERS = 4_000


class Limit(Enum):
    TIME = "time"
    MEMORY = "memory"
    DISK = "disk"
    PROCESSES = "processes"
    CALLS = "calls"


class Stopped(Exception):
    """The student's code passed a limit or crashed. `what` continues a sentence about it."""

    def __init__(self, what: str, advice: str, limit: Limit | None = None) -> None:
        super().__init__(f"{what}. {advice}")
        self.what = what
        self.advice = advice
        self.limit = limit


def out_of_time(seconds: float, of: str) -> Stopped:
    return Stopped(
        f"was still running after {seconds:g} s, the time limit for {of}",
        "Look for a loop that never ends, or do less work.",
        Limit.TIME,
    )


@dataclass(frozen=True)
class Crash:
    """An exception, seen from the student's own line."""

    kind: str
    text: str
    where: str = ""
    line: str = ""
    hint: str = ""
    # What the exception itself names, so that no one has to search its text.
    missing_module: str = ""
    missing_name: str = ""
    errno: int | None = None
    filename: str = ""

    def __post_init__(self) -> None:
        if sum(len(str(each)) for each in vars(self).values()) > MAX_REPORT_CHARACTERS:
            raise ValueError("longer than any true report")

    def __str__(self) -> str:
        place = f" in {self.where}" if self.where else ""
        line = f" (`{self.line}`)" if self.line else ""
        text = f": {self.text.rstrip('.')}" if self.text else ""
        return f"raised {self.kind}{place}{line}{text}."


@dataclass(frozen=True)
class Lookup:
    kind: Literal["missing", "stub", "function", "value"]
    # For a missing name, the student's most similar one.
    value: Any = None


@dataclass(frozen=True)
class Calls:
    values: list[Any]
    # The start of what the first call printed.
    printed: str = ""
    crash: Crash | None = None


@dataclass(frozen=True)
class Trace:
    """What a function and its helpers did during one call."""

    library_calls: list[str]
    library_calls_in_loops: list[str]
    own_calls: list[str]
    looped: bool
    # Whether a variable that grows in a loop decides the result.
    accumulated: bool
    # Whether that variable is a true total, and not a term that something else adds up.
    carried: bool


@dataclass(frozen=True)
class TestRun:
    """A student's test, run on one function."""

    returned: Any
    calls: int
    printed: str = ""
    crash: Crash | None = None


@dataclass(frozen=True)
class PlotLayer:
    """Points of a plot. A stem stands for its tip, and a bar for the middle of its top."""

    kind: Literal["points", "line", "bars", "stems"]
    # Rows of x, y, width (0 for all but bars) and a number for the colour.
    rows: list[tuple[float, float, float, int]]


@dataclass(frozen=True)
class Panel:
    """One Axes."""

    x_label: str
    y_label: str
    x_scale: str
    y_scale: str
    layers: list[PlotLayer]
    vertical_lines: list[float]
    horizontal_lines: list[float]
    # The left edge, the right edge and the area of each filled region.
    shaded: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Drawing:
    panels: list[Panel]
    crash: Crash | None = None


class Probe(Protocol):
    """Any method may raise Stopped."""

    @property
    def seconds(self) -> float:
        """The time that the student's code has used so far."""

    def look_up(self, name: str) -> Lookup: ...

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        """Call at least once and at most `times` times; a slow function returns early."""

    def slips(self, name: str) -> dict[str, str]:
        """Likely slips in a function's code, by kind, each as a hint."""

    def trace(self, name: str, arguments: Arguments) -> Trace: ...

    def draw(self, name: str, arguments: Arguments) -> Drawing: ...

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> TestRun:
        """Hand a test a function that looks up its values through `answer`."""
