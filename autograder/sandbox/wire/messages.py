"""What both ends of the channel must agree on."""

from dataclasses import dataclass

from autograder.kit.protocol.probe import Crash

MAX_PICTURE_BYTES = 300_000
# A request for a process is one byte; this one asks for pandas and SciPy ready loaded.
WANTS_LARGE_LIBRARIES = b"L"


@dataclass(frozen=True)
class Ran:
    output: str
    pictures: list[str]
    crash: Crash | None
    note: str
    figures_open: bool
    # Whether a thread, a process or a timer is still going.
    background: bool

    def __post_init__(self) -> None:
        if len(self.note) > 200 or any(len(each) > 2 * MAX_PICTURE_BYTES for each in self.pictures):
            raise ValueError("longer than any true report")
