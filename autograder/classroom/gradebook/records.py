"""The records that the gradebook stores, and their JSON."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from sqlite3 import Row
from typing import Any, Literal, TypeVar, cast

import pydantic_core
from pydantic import TypeAdapter

from autograder.classroom.lms.facts import Lateness
from autograder.course.question import Question, Scale

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Person:
    """A name that work or a list of the class came under. Several can be joined into a student."""

    # Unique in a results folder; the `student` column of every table.
    key: str
    name: str
    # The LMS that gave the name, and its id for them. Both are empty for a plain folder.
    lms: str = ""
    lms_id: str = ""
    # Their folder under `feedback/`.
    folder: str = ""
    section: str = ""


@dataclass(frozen=True)
class AssignmentInfo:
    """An assignment, as it was when it was last graded."""

    name: str
    title: str
    questions: tuple[Question, ...]
    fingerprint: str
    scale: Scale = field(default_factory=Scale)

    @property
    def without_points(self) -> tuple[str, ...]:
        """The questions whose points a TA has yet to give. Until then there are no totals."""
        return tuple(question.name for question in self.questions if question.points_unknown)

    @property
    def points(self) -> float:
        asked = (question for question in self.questions if not question.bonus)
        return self.scale.possible(sum(question.points for question in asked))

    def find_question(self, name: str) -> Question | None:
        return next((question for question in self.questions if question.name == name), None)


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """A file that was handed in for an assignment. Once it is stored, it is never removed."""

    id: str
    # The key of the person that it came under, whatever has been decided about them since.
    student: str
    # For a file that can't be graded this is a guess, and may be empty.
    assignment: str
    # The name that the student knows the file by, where it was last seen, and in which download.
    file: str
    path: str
    place: str
    # Digests: of its bytes, of the list of files beside it, and of the assignment's other notebooks.
    digest: str
    beside: str = ""
    parts: str = ""
    # Why it can't be graded.
    problem: str = ""
    worked: bool = True
    # Whether a fuller copy came with it.
    spare: bool = False
    # Whether the plain folder that held it now holds something else in its place.
    replaced: bool = False
    # When the run that first saw its work began, in seconds since 1970, and its place in that run.
    first_seen_at: float = 0
    position: int = 0
    # When the run that stored it began, which is later for a copy in another folder.
    added_at: float = 0

    # The rest is what an LMS says of it.
    lms: str = ""
    # The LMS's number for the file and the highest in its hand-in; or else its time in seconds,
    # and 0. Empty where the download tells no order.
    order: tuple[int, ...] = ()
    # Whether the order is from times on disk, which copying may have changed.
    order_from_disk: bool = False
    # Whether its download's files are spread in time, as uploads are and copies are not. None if the
    # download is too small to tell, or is not ordered by its files' times.
    times_are_real: bool | None = None
    # When it was handed in. A time without an offset may come with a zone's name, such as PST.
    time: datetime | None = None
    zone_name: str = ""
    lateness: Lateness | None = None
    # Whether it is a draft now, and whether any list has shown it as submitted.
    draft: bool = False
    was_submitted: bool = False
    # Where an LMS puts a group's name beside a member's id: that name, in `bare` form.
    filed_as: str = ""
    # How many students the largest download that holds it has, and what that download is for.
    download_size: int = 0
    download_for: tuple[str, ...] = ()

    @property
    def work(self) -> str:
        """Equal for one person's copies of the same files, which share one result."""
        return f"{self.student}/{self.assignment}/{self.digest}/{self.beside}"

    @property
    def stray(self) -> bool:
        """Whether it came in the download of another assignment."""
        elsewhere = bool(self.download_for) and self.assignment not in self.download_for
        return elsewhere and not self.problem

    @property
    def is_only_a_draft(self) -> bool:
        return self.draft and not self.was_submitted

    @property
    def hand_in(self) -> tuple[object, ...]:
        """Equal for files that came together."""
        return self.student, self.place, self.time, self.order[1:]

    @property
    def is_ordered_by_time(self) -> bool:
        return self.order[1:] == (0,)

    @property
    def file_time(self) -> datetime:
        """For an attempt that its files' times order: that minute, on the clock that they are in."""
        clock = datetime.fromtimestamp(self.order[0], UTC).astimezone()
        return clock.replace(second=0, tzinfo=None)

    def follows(self, other: "Attempt") -> bool:
        """Whether their LMS's own order puts this one later."""
        alike = self.lms == other.lms and self.is_ordered_by_time == other.is_ordered_by_time
        return alike and self.order > other.order > ()


# Why an attempt counts or does not, by the `reason` of its submission.
WHY = {
    "only": "It is the only attempt that can count.",
    "latest": "It is the latest attempt.",
    "best": "It is the best attempt, or may be once it is marked.",
    "latest_on_time": "It is the latest attempt that was on time.",
    "by_hand": "It was added by hand, after the LMS's attempts.",
    "chosen": "Course staff chose it.",
    "unreadable": "It can't be graded.",
    "made_good": "It can't be graded, and has since been replaced or removed.",
    "before_a_copy": "It may be the latest: the one that counts bears the time that it was copied.",
    "not_chosen": "Course staff chose another attempt.",
    "stray": "It was handed in under another assignment, so it counts only if you accept it.",
    "after_feedback": "It came after the student's feedback, so it counts only if you accept it.",
    "dismissed": "Course staff did not accept it.",
    "other_group": (
        "The LMS gave it under another group's name than the list of groups has for this student. "
        "Download both afresh, or choose it in the review."
    ),
    "replaced": "Its folder now holds another file in its place.",
    "untouched": "An untouched handout; a worked notebook counts instead.",
    "overruled": "A file that was added by hand counts instead.",
    "late": "It was late, and the latest attempt that was on time counts.",
    "cut_off": "It came after the cut-off, so an earlier attempt counts.",
    "lower": "Another attempt scores higher, or may once it is marked.",
    "spare": "Another worked copy came with it, and counts instead.",
    "earlier": "An earlier attempt; the latest one counts.",
    "repeat": "A copy of an earlier attempt, so it counts again only if you choose it.",
    "same": "The same as the attempt that counts.",
}
# Why the attempt that counts has no grade until a TA decides.
Hold = Literal["", "draft", "time"]
HOLDS: dict[Hold, str] = {
    "draft": "It is a draft or was reopened, so it has no grade until you accept it.",
    "time": "The late rules need to know when it was handed in. Set its time in the review.",
}


@dataclass(frozen=True, kw_only=True)
class Submission:
    """An attempt as one student's: what the policy and the decisions make of it."""

    student: str
    attempt: Attempt
    counts: bool = False
    reason: str = "unreadable"
    hold: Hold = ""
    # Whether a TA should check that it is right not to count.
    doubtful: bool = False
    group: str = ""
    excused: bool = False
    # When its first copy was handed in, and this student's due time, where they are known.
    time: datetime | None = None
    due: datetime | None = None
    late: bool = False
    # The days begun since the due time; None if the LMS says only that it is late.
    days_late: int | None = 0
    # The share of the possible points that lateness costs, and the policy's rate in words.
    penalty: float = 0
    rate: str = ""
    past_cut_off: bool = False
    # The slip days that it uses, and those left after it; None if the policy gives none.
    slip_days: int = 0
    slip_days_left: int | None = None
    # Which of the student's readable attempts it is, from 1, and the other files among them.
    number: int = 1
    out_of: int = 1
    passed_over: tuple[str, ...] = ()

    @property
    def why(self) -> str:
        sentences = WHY[self.reason], self.attempt.problem, HOLDS.get(self.hold)
        return " ".join(filter(None, sentences))

    @property
    def needs_acceptance(self) -> bool:
        """Whether the TA is asked to accept or dismiss it."""
        return self.reason in ("stray", "after_feedback") or self.hold == "draft"


DecisionKind = Literal[
    "choice", "acceptance", "time", "join", "match", "apart", "split", "together"
]


@dataclass(frozen=True)
class Decision:
    """What a TA decided. A match is a join that an alias made, and each run makes those afresh.

    | kind        | student                | subject          | value                         |
    |-------------|------------------------|------------------|-------------------------------|
    | choice      | a student, or a group  | an assignment    | the attempt's id              |
    | acceptance  | the name it came under | the attempt's id | `accept` or `dismiss`         |
    | time        | the name it came under | the attempt's id | what `read_when` takes        |
    | join, match | the name that goes     |                  | the name that stays           |
    | apart       | one student            | the other        |                               |
    | split       | the name it came under | a folder or zip  | the new student               |
    | together    | the name it came under | a folder or zip  |                               |
    """

    kind: DecisionKind
    student: str
    subject: str = ""
    value: str = ""
    # In seconds since 1970.
    made: float = 0


@dataclass(frozen=True)
class Change:
    """A grade that changed by other means than marking. The grades are as a TA reads them."""

    when: str
    student: str
    assignment: str
    before: str
    after: str
    why: str


def to_json(record: object) -> str:
    return pydantic_core.to_json(record).decode()


def from_json(kind: type[T], text: str | bytes) -> T:
    return cast(T, _adapter(kind).validate_json(text))


def from_row(kind: type[T], row: Row) -> T:
    """Make a record of the columns that are named as its fields are."""
    return cast(T, _adapter(kind).validate_python(dict(row)))


def make_digest(*parts: object) -> str:
    """Give a short text that is equal only for equal parts."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def format_number(value: float) -> str:
    return f"{round(value, 4):.12g}"


def make_storable(text: str) -> str:
    """Replace the lone surrogates that a notebook or a browser can send, which SQLite refuses."""
    return text.encode(errors="replace").decode()
