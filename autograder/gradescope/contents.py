"""What an unpacked autograder zip holds, beside Otter's files."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from autograder.course.assignments import Assignment, Course

SETTINGS_FILE = "smac.json"
COURSE_FOLDER = "course"


@dataclass(frozen=True)
class Container:
    """What the assignment's settings on Gradescope allow one submission."""

    seconds: float
    memory_mb: float


@dataclass(frozen=True)
class BundleSettings:
    assignment: str
    container: Container


SETTINGS = TypeAdapter(BundleSettings)


class Handouts(Course):
    """Every handout of the course, which is enough to recognise a notebook but not to grade it."""

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        paths = sorted((self.root / "assignments").glob("*.ipynb"))
        return {p.stem: Assignment(p.stem, self.root / "solutions" / p.stem, p) for p in paths}


@dataclass(frozen=True)
class Contents:
    # The one assignment whose master and checks are in the zip, and a course of it alone.
    assignment: Assignment
    course: Course
    handouts: Handouts
    container: Container


def read_contents(source: Path) -> Contents:
    settings = SETTINGS.validate_json((source / SETTINGS_FILE).read_bytes())
    course = Course(source / COURSE_FOLDER)
    assignment = course.assignments[settings.assignment]
    return Contents(assignment, course, Handouts(course.root), settings.container)
