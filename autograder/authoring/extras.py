"""What a build writes outside `assignments/` when asked, and where it may go."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.packing import standalone, week_zip
from autograder.course.assignments import Assignment, Course
from autograder.disk import Files
from autograder.errors import UserError


@dataclass(frozen=True)
class Extras:
    zip_file: Path | None = None
    standalone: Path | None = None
    solutions: Path | None = None


def refuse_bad_places(course: Course, extras: Extras) -> None:
    if extras.zip_file and extras.zip_file.suffix != ".zip":
        raise UserError(f"--zip takes a file name that ends in .zip, not `{extras.zip_file}`.")
    reserved = {"assignments": "what students get", "solutions": "masters and checks"}
    for path in filter(None, (extras.zip_file, extras.standalone, extras.solutions)):
        for name, purpose in reserved.items():
            if _is_inside(path, course.root / name):
                raise UserError(
                    f"{path} is in {name}/, which is for {purpose}. Name another place."
                )
    if extras.solutions and extras.standalone and _is_inside(extras.solutions, extras.standalone):
        raise UserError(f"{extras.standalone} is for students. Put the solutions somewhere else.")


def _is_inside(path: Path, folder: Path) -> bool:
    # Some disks, such as a Mac's, take `Assignments` for `assignments`.
    return Path(str(path.resolve()).lower()).is_relative_to(str(folder.resolve()).lower())


def extra_files(
    course: Course, assignments: list[Assignment], built: Files, extras: Extras
) -> Iterator[tuple[Path, bytes]]:
    if extras.zip_file:
        yield extras.zip_file, week_zip(course, assignments, built, extras.zip_file.stem)
    for each in assignments:
        if extras.standalone:
            yield extras.standalone / each.handout_path.name, standalone(each, built)
        if extras.solutions:
            from autograder.authoring.solution_notebook import solution_notebook

            yield extras.solutions / f"{each.name}_solution.ipynb", solution_notebook(each, built)
