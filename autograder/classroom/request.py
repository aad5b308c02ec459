"""What a run over a class is asked to do, and what it did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.classroom.gradebook.records import Change
from autograder.classroom.lms.facts import Enrolment, Label
from autograder.workers import available_cores


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """One assignment's work and class list, as an LMS's API gave them."""

    # The assignment's address. The run notes in the table `addresses` which assignment it is.
    url: str
    # By a name that is the same in every pull, what the LMS says of each file and where it is now.
    # A hand-in that is stored already may be left out, but only with all its files.
    files: Mapping[str, tuple[Label, Path]]
    enrolments: Sequence[Enrolment] = ()
    # Whether the LMS takes a late penalty by itself, if it says.
    deducts_for_lateness: bool | None = None
    # Whether the LMS hides who is who, so that its list is no roster.
    is_anonymous: bool = False


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to grade. With no paths and no deliveries, the folder is brought up to date."""

    out: Path
    paths: Sequence[Path] = ()
    deliveries: Sequence[Delivery] = ()
    # The assignments that the run is limited to, if it is.
    assignments: Sequence[str] = ()
    due: str = ""
    groups: Path | None = None
    roster: Path | None = None
    # The course that the folder is to have from now on.
    course: Path | None = None
    # Otter's zips and nbgrader's source folders, and the names of remembered ones to forget.
    autograders: Sequence[Path] = ()
    forget: Sequence[str] = ()
    # The most notebooks at a time. By default, one for each core and a few more while some stall.
    jobs: int | None = None
    unconfined: bool = False

    @property
    def workers(self) -> int:
        return self.jobs or available_cores()


@dataclass
class Run:
    """What a run did."""

    graded: int = 0
    reused: int = 0
    changes: list[Change] = field(default_factory=list)
    # What the TA should know about this run, in whole sentences.
    notes: list[str] = field(default_factory=list)
