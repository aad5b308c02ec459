"""Time SMaC's commands, and the peers beside them: `uv run python -m benchmarks --help`."""

import compileall
import shutil
import sysconfig
import tempfile
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from autograder.course.assignments import PACKAGE, Course, packaged_course
from benchmarks import commands, core_notebooks, large_classes
from benchmarks.every_notebook import every_notebook
from benchmarks.existing import existing_labs
from benchmarks.lms import pull_and_push
from benchmarks.review import review
from benchmarks.styles import STYLES


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help="See docs/performance.md. All by default.")
    ] = None,
    style: Annotated[
        list[str] | None,
        typer.Option(help=f"{', '.join(STYLES)}, or a JSON file. Repeatable; all by default."),
    ] = None,
    notebook: Annotated[
        list[str] | None, typer.Option(help="Time only this one in `course`. Repeatable.")
    ] = None,
    copies: Annotated[int, typer.Option(min=2, help="Of each notebook, in `course`.")] = 25,
    size: Annotated[int, typer.Option(min=5, help="Notebooks in an ordinary class.")] = 500,
    sample: Annotated[int, typer.Option(min=1, help="How many of those the peers grade.")] = 25,
    large: Annotated[int, typer.Option(min=50, help="Notebooks in `term` and `upgrade`.")] = 15_000,
    students: Annotated[int, typer.Option(min=200, help="Students in `review`.")] = 5_000,
    weeks: Annotated[int, typer.Option(min=1, help="Assignments in `review`.")] = 3,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds of pages in `review`.")] = 40,
    hide_names: Annotated[bool, typer.Option(help="For `smac review`.")] = False,
    assignment: Annotated[str, typer.Option(help="For commands that take one.")] = "gauss_sums",
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        course = Course(Path(scratch))
        # These are generators, so a part runs only when it is read.
        every_part = {
            "course": chain.from_iterable(
                every_notebook(course, each, notebook or [], copies) for each in style or STYLES
            ),
            "core": core_notebooks.beside_otter(course, size, sample),
            "thirty": core_notebooks.class_of_30(course, assignment),
            "existing": existing_labs(course.root / "labs", min(size, 100), min(sample, 10)),
            "nbgrader": core_notebooks.beside_nbgrader(course, size, sample),
            "cores": core_notebooks.cores(course, size),
            "accidents": large_classes.accidents(course, size),
            "term": large_classes.whole_term(course, large),
            "review": review(students, weeks, rounds, ["--hide-names"] if hide_names else []),
            "upgrade": large_classes.upgrade(course.root / "old", large),
            "lms": pull_and_push(course.root / "lms", min(size, 300)),
            "lab": commands.one_file_lab(course.root / "lab"),
            "export": commands.export(course, assignment, size),
            "build": commands.build(course, assignment),
            "bundle": commands.bundle(course, assignment),
            "audit": commands.audit(course, assignment),
            "pytest": commands.answers(assignment),
        }
        if set(parts or []) - every_part.keys():
            raise typer.BadParameter(f"The parts are {', '.join(every_part)}.")
        for folder in (sysconfig.get_path("purelib"), PACKAGE, PACKAGE.parent / "smac"):
            compileall.compile_dir(folder, quiet=2, workers=0)
        for name in ("solutions", "assignments"):
            shutil.copytree(packaged_course().root / name, course.root / name)
        print("| What | Measured |\n|---|---|", flush=True)
        for part in parts or every_part:
            for what, figure in every_part[part]:
                print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
