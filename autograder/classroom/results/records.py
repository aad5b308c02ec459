"""What a results folder knows of students, assignments and files, beside the results."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from autograder.course.question import Question, Scale

# Empty for a student from a plain folder.
Lms = Literal["", "canvas", "moodle", "blackboard", "brightspace", "gradescope"]


@dataclass(frozen=True)
class Person:
    # Unique in a results folder; the `student` column of every table.
    key: str
    name: str
    lms: Lms = ""
    # Moodle's is the participant id, which holds for one assignment only.
    lms_id: str = ""
    # The student's folder under `feedback/`. The store chooses it.
    folder: str = ""


@dataclass(frozen=True)
class AssignmentInfo:
    name: str
    title: str
    questions: tuple[Question, ...]
    fingerprint: str
    scale: Scale = field(default_factory=Scale)

    @property
    def points(self) -> float:
        return self.scale.possible(sum(each.points for each in self.questions if not each.bonus))


@dataclass(frozen=True)
class Attempt:
    """A file that was handed in for an assignment. Once it is stored, it is never removed."""

    id: str
    # The name that it came under, whatever has been decided about that student since.
    student: str
    # For a file that can't be graded this is a guess, and may be empty.
    assignment: str
    # The name that the student knows the file by, where it was last seen, and in which download.
    file: str
    path: str
    place: str
    # Of its bytes, and of the list of the files beside it.
    digest: str
    beside: str = ""
    # Why it can't be graded.
    problem: str = ""
    worked: bool = True
    # Whether a fuller copy came with it.
    spare: bool = False
    # Empty for a file from a plain folder.
    lms: Lms = ""
    # Higher for a later attempt, and empty where the download tells no order.
    order: tuple[int, ...] = ()
    # As the LMS gives them: the time in ISO form, often with no zone, and its own word on lateness.
    time: str = ""
    late: bool = False
    # When the run that first saw it began, in seconds since 1970, and its place in that run.
    seen: float = 0
    position: int = 0
    # How many students the largest download that holds it has, and what that download is for.
    download_size: int = 0
    download_for: tuple[str, ...] = ()
    # Whether the plain folder that held it now holds something else in its place.
    replaced: bool = False
    # Whether the order is from times on disk, which copying may have changed.
    order_from_disk: bool = False
    # Format 1 kept no bytes.
    has_bytes: bool = True
    # The digest of the assignment's other notebooks, if it has several.
    parts: str = ""
    # The name that Canvas put on it, in `bare` form. For a group's work that is the group's.
    canvas_name: str = ""

    @property
    def work(self) -> str:
        """Equal for copies of the same files, which share one result."""
        return f"{self.student}/{self.assignment}/{self.digest}/{self.beside}"

    @property
    def notebooks(self) -> str:
        """What a mark knows it by."""
        return self.digest + self.parts

    @property
    def stray(self) -> bool:
        """Whether it came in the download of another assignment."""
        elsewhere = bool(self.download_for) and self.assignment not in self.download_for
        return elsewhere and not self.problem


@dataclass(frozen=True)
class Submission:
    """The attempt that counts for a student and an assignment, as the policy sees it."""

    student: str
    assignment: str
    # The name that the student knows the file by, and where the TA finds it.
    file: str
    path: str
    digest: str
    fingerprint: str
    worked: bool = True
    order: int = 0
    # With its zone, as in `2027-01-15 16:58 UTC-05:00`. Empty where the LMS gives no time.
    submitted: str = ""
    late: bool = False
    # The student's other copies of this assignment.
    passed_over: tuple[str, ...] = ()
    # This student's due time, written as `submitted` is.
    due: str = ""
    # The share of the possible points that lateness costs.
    penalty: float = 0
    # Whose name it came under, if not this student's: a group's, or one that the TA joined.
    handed_in_by: str = ""
    group: str = ""
    beside: str = ""
    parts: str = ""

    @property
    def work(self) -> str:
        return f"{self.handed_in_by or self.student}/{self.assignment}/{self.digest}/{self.beside}"

    @property
    def attempt(self) -> str:
        """What a mark is given for. The same notebooks handed in again keep their marks."""
        return self.digest + self.parts


@dataclass(frozen=True)
class FileRecord:
    """What became of one file. A `not_graded` one has a row of its own in the scores."""

    # Empty for a file of the download itself, such as Brightspace's index.
    student: str
    file: str
    path: str
    status: Literal["graded", "not_graded", "not_used"]
    reason: str = ""
    # For a `not_graded` file this is only a guess.
    assignment: str = ""
    # Whether the TA should read the reason.
    doubtful: bool = False
    digest: str = ""
    # The folder or zip that it came in.
    place: str = ""
    submitted: str = ""
    late: bool = False
    # Whether it came in another assignment's download, and the TA has yet to decide on it.
    stray: bool = False


@dataclass(frozen=True)
class Change:
    """A grade that changed by other means than marking. The grades are as a TA reads them."""

    when: str
    student: str
    assignment: str
    before: str
    after: str
    why: str


def folded(name: str) -> str:
    """A name as a file system that ignores case and Unicode form sees it."""
    return unicodedata.normalize("NFC", name).casefold()


def bare(name: str) -> str:
    """Only a name's letters and digits, which is about what an LMS keeps of it in a download."""
    return re.sub(r"[\W_]", "", folded(name)) or name
