"""`smac build`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, current_course, plain_errors
from autograder.disk import write_own
from autograder.errors import UserError

AssignmentNames = Annotated[
    list[str] | None, typer.Argument(help="Assignments; all of them by default.")
]


def build(
    names: AssignmentNames = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Test everything afresh, write nothing, and fail if assignments/ is out of date.",
        ),
    ] = False,
    zip_file: Annotated[
        Path | None,
        typer.Option("--zip", metavar="FILE", help="Also write them as one zip to hand out."),
    ] = None,
    standalone: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write notebooks that need no file beside them."),
    ] = None,
    solutions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write executed solution notebooks.")
    ] = None,
) -> None:
    """Write the students' notebooks in assignments/ from the masters in solutions/."""
    with plain_errors():
        from autograder.authoring.packing import Extras, make_extra_files, refuse_bad_places
        from autograder.sandbox.host.launcher import Sandbox

        course, extras = current_course(), Extras(zip_file, standalone, solutions)
        if check and extras != Extras():
            raise UserError(
                "--check writes nothing. Leave out --zip, --standalone and --solutions."
            )
        refuse_bad_places(course, extras)
        # The instructor's own code needs no confinement, so building works on any system that forks.
        with Sandbox(unconfined=True) as sandbox:
            # Only now, so that the sandbox warms up meanwhile.
            from autograder.authoring import build as building

            files = building.build(
                course,
                names,
                sandbox,
                lambda each: console.print(f"✓ {each.name}"),
                remember=not check,
            )
        changed = building.list_outdated(course, files, whole=not names)
        if check and changed:
            raise UserError(f"assignments/ is out of date: {', '.join(changed)}. Run `smac build`.")
        # Before assignments/, which a failure here must leave as it was.
        extra = dict(make_extra_files(course, course.select(names), files, extras))
        write_own(extra)
        for path in extra:
            console.print(f"Wrote {path}.")
        if changed:
            building.update_assignments(course, files, changed)
            console.print(f"Updated {len(changed)} file{'s' * (len(changed) > 1)} in assignments/.")
        else:
            console.print("assignments/ is up to date.")
