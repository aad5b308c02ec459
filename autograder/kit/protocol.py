"""What a check can ask of a student's notebook, and the plain data that comes back.

`Inspector` answers in the student's own process. In grading, the same questions cross a channel.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, Protocol

import numpy as np

# Values by position and then, if there are any, one `Keywords`.
Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Keywords:
    values: dict[str, Any]


@dataclass(frozen=True)
class Kept:
    """As an argument, stands for an object that stays in the student's process."""

    key: str
    wording: str


def split(arguments: Arguments) -> tuple[Arguments, dict[str, Any]]:
    if arguments and isinstance(arguments[-1], Keywords):
        return arguments[:-1], arguments[-1].values
    return arguments, {}


def invoke(function: Callable[..., Any], arguments: Arguments, **more: Any) -> Any:
    by_position, by_name = split(arguments)
    return function(*by_position, **by_name, **more)


def with_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same lists, tuples and dicts, with `change` applied to everything else in them."""
    if isinstance(value, list):
        return [with_leaves(item, change) for item in value]
    if type(value) is tuple:
        return tuple(with_leaves(item, change) for item in value)
    if type(value) is dict:
        return {key: with_leaves(item, change) for key, item in value.items()}
    if type(value) is Keywords:
        return Keywords(with_leaves(value.values, change))
    return change(value)


# The most marks that are read from one call's figures.
MAX_MARKS = 200_000
# The columns of a layer's rows.
X, Y, WIDTH, COLOUR, BASE = range(5)


@dataclass(frozen=True)
class PlotLayer:
    """Marks of one kind. "steps" are the bars that an outline would enclose."""

    kind: Literal["points", "line", "bars", "stems", "steps"]
    # A row for each mark. For a bar or stem, X is its middle and Y its length from BASE.
    rows: Any
    # Whether the bars lie flat, so that their X is on the vertical axis.
    sideways: bool = False
    # Whether the bars hide what is behind them.
    is_solid: bool = False

    def __post_init__(self) -> None:
        rows = self.rows
        if type(rows) is not np.ndarray or rows.shape[1:] != (5,) or rows.dtype != float:
            raise ValueError("not the rows of a layer")


@dataclass(frozen=True)
class Box:
    position: float
    quartiles: tuple[float, float, float]
    sideways: bool


@dataclass(frozen=True)
class PlotAxis:
    label: str
    scale: str
    low: float
    high: float
    # Labels that stand in place of numbers, each with its position.
    names: list[tuple[float, str]]
    # Where pandas counts dates in periods, the period, such as "M".
    period: str
    is_off: bool
    # Whether its numbers are days, as Matplotlib counts dates.
    has_dates: bool = False


@dataclass(frozen=True)
class Panel:
    """One Axes. Twin axes have the same figure and place."""

    figure: int
    place: tuple[float, float]
    x: PlotAxis
    y: PlotAxis
    title: str
    legend: list[str]
    layers: list[PlotLayer] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    vertical_lines: list[float] = field(default_factory=list)
    horizontal_lines: list[float] = field(default_factory=list)
    # The area of each filled region that lies within the limits.
    shaded: list[float] = field(default_factory=list)
    # Where each upright stem starts: its end that is nearer to 0.
    stem_feet: list[float] = field(default_factory=list)


MAX_PRINTED_CHARACTERS = 100_000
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
        if sum(len(str(text)) for text in vars(self).values()) > MAX_REPORT_CHARACTERS:
            raise ValueError("longer than any true report")

    def __str__(self) -> str:
        place = f" in {self.where}" if self.where else ""
        line = f" (`{self.line}`)" if self.line else ""
        text = f": {self.text.removesuffix('.')}" if self.text else ""
        return f"raised {self.kind}{place}{line}{text}."


@dataclass(frozen=True)
class Lookup:
    kind: Literal["missing", "stub", "function", "value"]
    # For a missing name, the student's most similar one.
    value: Any = None
    # For an attribute or an item: what the student's process keeps it under, or why it has none.
    key: str = ""
    crash: Crash | None = None


@dataclass(frozen=True)
class Variant:
    """An answer with a small change to its code."""

    # A hint for each slip that the change would undo.
    hints: list[str]
    found: Lookup
    # Whether no more than one sign, number or bound is changed.
    is_slight: bool


@dataclass(frozen=True)
class Calls:
    values: list[Any]
    # The start of what the first call printed.
    printed: str = ""
    crash: Crash | None = None


@dataclass(frozen=True)
class Observed:
    """All that one call did."""

    result: Any = None
    # What the result is kept under, if it has attributes that its plain copy lacks.
    key: str = ""
    printed: str = ""
    # If they were asked for, the arguments as the call left them: by position, then by name.
    arguments: list[Any] = field(default_factory=list)
    crash: Crash | None = None
    # The names of the exception's class and of all that it derives from.
    raised: list[str] = field(default_factory=list)
    # For a test cell, what it drew.
    panels: list[Panel] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    """Some rows of a value that is too large to come in one piece."""

    data: Any
    rows: int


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
class Drawing:
    panels: list[Panel]
    crash: Crash | None = None
    # Whether labels or lines went onto a figure with no data, or onto one already shown.
    has_strays: bool = False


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


class Probe(Protocol):
    """Any method may raise Stopped. A `name` is one in the notebook, or a kept object's key."""

    @property
    def seconds(self) -> float:
        """The time that the student's code has used so far."""

    def look_up(self, name: str) -> Lookup: ...

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        """Call at least once and at most `times` times; a slow function returns early."""

    def observe(self, name: str, arguments: Arguments, report_arguments: bool) -> Observed: ...

    def reach(self, name: str, part: Any, is_item: bool) -> Lookup:
        """An attribute or an item of an object."""

    def page(self, key: str, start: int, rows: int) -> Page: ...

    def count_draws(self, name: str, arguments: Arguments, enough: int) -> Observed:
        """The result is how many numbers a call draws, or None if enough or they can't be counted."""

    def return_printed(self, name: str) -> str:
        """Give the key of a function like this one that, in place of None, returns what it printed."""

    def slips(self, name: str) -> dict[str, str]:
        """Likely slips in a function's code, by kind, each as a hint."""

    def variants(self, name: str) -> list[Variant]:
        """Those of a function or a value, the likeliest first, after the answer as it stands."""

    def trace(self, name: str, arguments: Arguments) -> Trace: ...

    def draw(self, name: str, arguments: Arguments) -> Drawing: ...

    def draw_cells(self) -> Drawing:
        """What the cells that answer the question have drawn."""

    def evaluate(self, source: str, keys: dict[str, str]) -> Observed:
        """Run a test cell that ends in an expression. `keys` says what some names stand for."""

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        """One case of a live test, which may be the test's first."""

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> Observed:
        """Hand a test a function that looks up its values through `answer`."""
