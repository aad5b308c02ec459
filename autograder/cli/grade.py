"""`smac grade`"""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, current_course, errors, plain_errors
from autograder.errors import UserError


def grade(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Notebooks, folders, zips or an LMS's download. With none, what is in --out "
            "is brought up to date.",
        ),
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
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. Earlier ones there are kept.")
    ] = Path("results"),
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Notebooks at a time.", show_default="all cores"),
    ] = None,
    due: Annotated[
        str | None,
        typer.Option(
            metavar="'YYYY-MM-DD HH:MM -05:00'",
            help="The due time of these paths' assignments, local if it has no zone. It is "
            "remembered in policy.yaml.",
        ),
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A CSV of groups, such as Canvas's export, for these paths' assignments. Each "
            "member gets the group's grade. It is remembered in policy.yaml.",
        ),
    ] = None,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Run students' code with all your rights. Unsafe."),
    ] = False,
) -> None:
    """Grade a class, and write its scores, gradebook and feedback pages."""
    # Workers already fill the cores, and a process with threads is not safe to fork.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make many objects and little garbage; at its usual rate the collector slows them.
    gc.set_threshold(50_000)
    with plain_errors():
        if not hasattr(os, "fork"):
            raise UserError("Grading needs Linux. On Windows, run it inside WSL2.")
        from rich.progress import MofNCompleteColumn, Progress

        from autograder.classroom.plan import PolicyOptions
        from autograder.classroom.results.store import open_store
        from autograder.classroom.run import Options, grade_class
        from autograder.classroom.term.policy.groups import read_groups
        from autograder.classroom.term.policy.times import read_time
        from autograder.cli.summary import print_summary
        from autograder.workers import available_cores

        if due is not None:
            try:
                read_time(due, None)
            except ValueError as error:
                raise typer.BadParameter(str(error), param_hint="--due") from None
        course = current_course(or_packaged=True)
        settings = PolicyOptions(due or "", tuple(read_groups(groups)) if groups else ())
        options = Options(
            out, jobs or available_cores(), unconfined, settings, tuple(autograder or ())
        )
        # No refreshing thread and no redirected streams, since workers fork under the bar.
        bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=errors,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not errors.is_terminal,
        )
        task = bar.add_task("Reading", total=None)

        def show(done: int, total: int) -> None:
            redraw = done % max(1, total // 500) == 0
            bar.update(task, description="Grading", completed=done, total=total, refresh=redraw)

        def say_waiting() -> None:
            errors.print(f"Waiting for another `smac grade` to finish with {out}.")

        try:
            with bar:
                run = grade_class(paths or [], course, options, show, say_waiting)
        except KeyboardInterrupt:
            errors.print("Stopped. Finished results are kept; the same command does the rest.")
            raise typer.Exit(130) from None
        console.print(f"Notebooks graded: {run.graded}. Unchanged: {run.reused}.\n")
        with open_store(out) as store:
            print_summary(store, run, console)
