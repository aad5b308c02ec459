"""What a results folder knows of students, assignments and files, beside the results."""

from dataclasses import dataclass
from typing import Literal

from autograder.course.question import Question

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

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions if not question.bonus)


@dataclass(frozen=True)
class Submission:
    """The one notebook that counts for a student and an assignment."""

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

    @property
    def attempt(self) -> str:
        """What a mark is given for. The same notebook handed in again keeps its marks."""
        return self.digest


@dataclass(frozen=True)
class FileRecord:
    """What became of one file. A `not_graded` one has a row of its own in the scores."""

    # Empty for a file of the download itself, such as Brightspace's index.
    student: str
    file: str
    path: str
    status: Literal["graded", "not_graded", "not_used"]
    reason: str = ""
    # For a `not_graded` file this is only a guess, from the rest of its download.
    assignment: str = ""
    # Whether the TA should read the reason.
    doubtful: bool = False
    digest: str = ""
    # The folder or zip that it came in.
    place: str = ""
    submitted: str = ""
    late: bool = False
