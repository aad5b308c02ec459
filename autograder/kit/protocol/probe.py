"""What a check can ask of a student's notebook, and the plain data that comes back.

`Inspector` answers in the student's own process. In grading, the same questions cross a channel.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, Protocol

from .arguments import Arguments as Arguments
from .drawing import Panel

if TYPE_CHECKING:
    from .live import CaseCode, CaseRun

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
        if sum(len(str(each)) for each in vars(self).values()) > MAX_REPORT_CHARACTERS:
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
    slips: list[str]
    found: Lookup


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


@dataclass(frozen=True)
class Page:
    """Some rows of a value that is too large to come in one piece."""

    data: Any
    rows: int


@dataclass(frozen=True)
class Draws:
    # None when there are enough, or when they can't be counted.
    too_few: int | None = None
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
class Drawing:
    panels: list[Panel]
    crash: Crash | None = None
    # Whether labels or lines went onto a figure with no data, or onto one already shown.
    has_strays: bool = False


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

    def count_draws(self, name: str, arguments: Arguments, enough: int) -> Draws: ...

    def slips(self, name: str) -> dict[str, str]:
        """Likely slips in a function's code, by kind, each as a hint."""

    def variants(self, name: str) -> list[Variant]:
        """Those of a function or a value, the likeliest first, after the answer as it stands."""

    def trace(self, name: str, arguments: Arguments) -> Trace: ...

    def draw(self, name: str, arguments: Arguments) -> Drawing: ...

    def run_case(self, code: "CaseCode", is_first: bool) -> "CaseRun":
        """One case of a live test, which may be the test's first."""

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> TestRun:
        """Hand a test a function that looks up its values through `answer`."""
