"""`smac grade`"""

import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import console, errors, plain_errors, show_progress
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.classroom.request import Request

Out = Annotated[
    Path, typer.Option(metavar="DIR", help="Where results go. Earlier ones there are kept.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help="The most notebooks at a time.", show_default="all cores"
    ),
]
Unconfined = Annotated[
    bool,
    typer.Option("--unconfined", help="Run students' code with all your rights. Unsafe."),
]


def grade(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Notebooks, folders, zips or an LMS's download. With none, what is in --out "
            "is brought up to date.",
        ),
    ] = None,
    assignment: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take in and grade only this one. It may be repeated."),
    ] = None,
    autograder: Annotated[
        list[Path] | None,
        typer.Option(
            "--autograder",
            "-a",
            metavar="X",
            help="Grade an existing assignment: an Otter autograder zip or its folder, or an "
            "nbgrader source/NAME folder. It may be repeated, and is remembered in --out.",
        ),
    ] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Forget the --autograder of this assignment."),
    ] = None,
    course: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The course that grades --out from now on."),
    ] = None,
    out: Out = Path("results"),
    jobs: Jobs = None,
    due: Annotated[
        str | None,
        typer.Option(
            metavar="'YYYY-MM-DD HH:MM -05:00'",
            help="The due time of these paths' assignment, local if it has no zone. It is "
            "remembered in policy.yaml.",
        ),
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A CSV of groups, such as the LMS's export, for these paths' assignments. Each "
            "member gets the group's grade. It is remembered in policy.yaml.",
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The LMS's gradebook or worksheet, or any CSV of students. It gives names and "
            "sections, and shows who handed in nothing. It is remembered in --out.",
        ),
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class, and write its scores, gradebook and feedback pages."""
    with plain_errors():
        prepare_to_grade()
        from autograder.classroom.gradebook.times import find_local_zone, read_time
        from autograder.classroom.request import Request

        if due is not None:
            try:
                read_time(due, find_local_zone())
            except ValueError as error:
                raise typer.BadParameter(str(error), param_hint="--due") from None
        request = Request(
            out=out,
            paths=paths or (),
            assignments=assignment or (),
            due=due or "",
            groups=groups,
            roster=roster,
            course=course,
            autograders=autograder or (),
            forget=forget or (),
            jobs=jobs,
            unconfined=unconfined,
        )
        run_grading(request)


def prepare_to_grade() -> None:
    """Set this process up for grading. Call it before NumPy is imported."""
    if not hasattr(os, "fork"):
        from autograder.sandbox.confinement.guards import USE_THE_CONTAINER

        raise UserError(f"Windows can't grade. {USE_THE_CONTAINER}")
    # Workers already fill the cores, and a process with threads is not safe to fork.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make many objects and little garbage; at its usual rate the collector slows them.
    gc.set_threshold(50_000)


def run_grading(request: "Request") -> None:
    """Grade under a progress bar, and print the summary."""
    from autograder.classroom.gradebook.database import open_gradebook
    from autograder.classroom.run import grade_class
    from autograder.cli.summary import print_summary

    try:
        with show_progress("notebooks") as show:
            run = grade_class(request, show)
    except KeyboardInterrupt:
        errors.print("Stopped. Finished results are kept; the same command does the rest.")
        raise typer.Exit(130) from None
    console.print(f"Notebooks graded: {run.graded}. Unchanged: {run.reused}.\n")
    with open_gradebook(request.out) as book:
        print_summary(book, run)
