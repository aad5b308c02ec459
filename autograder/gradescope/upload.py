"""Read an unpacked autograder zip, and find the notebook among the files that a student uploaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from autograder.course.assignments import Course, OwnAssignment
from autograder.disk import Files
from autograder.notebooks.cells import SAVE_AGAIN, Cells, Unreadable
from autograder.notebooks.files import (
    File,
    Finding,
    choose_notebooks,
    files_beside,
    files_in,
    list_failures,
    load_notebook,
    survey,
)
from autograder.notebooks.recognise import find_assignments

SETTINGS_FILE = "smac.json"
COURSE_FOLDER = "course"
MAX_FILES_NAMED = 10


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
    def own(self) -> dict[str, OwnAssignment]:
        paths = sorted((self.root / "assignments").glob("*.ipynb"))
        return {p.stem: OwnAssignment(p.stem, self.root / "solutions" / p.stem, p) for p in paths}


@dataclass(frozen=True)
class Contents:
    # The one assignment whose master and checks are in the zip, and a course of it alone.
    assignment: OwnAssignment
    course: Course
    handouts: Handouts
    container: Container


def read_contents(source: Path) -> Contents:
    settings = SETTINGS.validate_json((source / SETTINGS_FILE).read_bytes())
    course = Course(source / COURSE_FOLDER)
    assignment = course.own[settings.assignment]
    return Contents(assignment, course, Handouts(course.root), settings.container)


@dataclass(frozen=True)
class Upload:
    notebook: Cells
    # The modules and data that were handed in with it.
    beside: Files
    # Which file counts, and which were passed over.
    notes: tuple[str, ...]


def read_upload(folder: Path, contents: Contents) -> Upload:
    """Find the assignment's notebook, or raise Unreadable with advice for the student."""
    files = files_in(folder)
    findings = [
        _unless_misplaced(finding, files, contents) for finding in survey(files, contents.course)
    ]
    problems = [f"`{finding.name}`: {finding.reason}" for finding in list_failures(findings)][
        :MAX_FILES_NAMED
    ]
    chosen = choose_notebooks(findings).get(contents.assignment.name)
    if chosen is None:
        raise Unreadable("\n".join(problems) or f"The upload holds no file. {SAVE_AGAIN}")
    copies = [
        f"`{finding.name}` was passed over: of several copies, the fullest counts."
        for finding in findings
        if finding.kind == "notebook" and finding is not chosen
    ]
    notes = (f"The notebook that counts is `{chosen.name}`.", *copies[:MAX_FILES_NAMED], *problems)
    return Upload(load_notebook(files, chosen), files_beside(files, chosen), notes)


def _unless_misplaced(finding: Finding, files: Sequence[File], contents: Contents) -> Finding:
    """Mark another week's notebook as foreign. Handouts share cells, so it can pass for this one."""
    if finding.kind not in ("notebook", "foreign"):
        return finding
    name = contents.assignment.name
    if finding.kind == "notebook":
        held = find_assignments(load_notebook(files, finding), contents.handouts)
        if name in (assignment.name for assignment in held):
            return finding
    reason = f"This is not this assignment's notebook. Hand in your copy of `{name}.ipynb`."
    return replace(finding, kind="foreign", reason=reason)
