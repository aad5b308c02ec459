"""`smac init`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, plain_errors


def init(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    empty: Annotated[bool, typer.Option("--empty", help="Start with no assignments.")] = False,
) -> None:
    """Copy the course into a folder to make it your own, or start an empty one."""
    with plain_errors():
        from autograder.authoring.scaffold import start_course

        start_course(folder, empty=empty)
        step = "Run `smac new NAME` there" if empty else "Edit solutions/ there"
        console.print(f"The course is in {folder}. {step}, then run `smac build`.")
