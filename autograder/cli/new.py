"""`smac new`."""

from typing import Annotated

import typer

from autograder.cli.common import console, current_course, plain_errors


def new(name: Annotated[str, typer.Argument(help="Letters, digits and _.")]) -> None:
    """Start an assignment in solutions/, from a small one that works."""
    with plain_errors():
        from autograder.authoring.scaffold import start_assignment

        master = start_assignment(current_course(), name)
        console.print(f"Edit {master}, then run `smac build {name}`.")
