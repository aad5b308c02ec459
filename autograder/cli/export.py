"""`smac export`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, plain_errors
from autograder.errors import UserError

# These lists ask nothing of the TA, so they are cut short. The others name everyone.
MAY_BE_CUT = ("absent", "closed", "outdated", "deducted", "late")
MOST_NAMES = 20


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of `smac grade`.")],
    gradebook: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The LMS's gradebook, or Moodle's grading worksheet."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The filled copy, to upload.")],
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Export only this assignment.")
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="The column to fill, by title or number."),
    ] = None,
    points: Annotated[
        float | None,
        typer.Option(metavar="N", help="What the column is out of.", show_default="the file's"),
    ] = None,
    feedback_zip: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where the feedback zip goes.", show_default="beside --out"
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace grades that smac did not export.")
    ] = False,
) -> None:
    """Fill the LMS's own gradebook file with the scores, and zip the feedback, ready to upload."""
    from autograder.classroom.export import run
    from autograder.classroom.export.fill import REMARKS

    with plain_errors():
        if points is not None and not 0 < points < 1e9:
            raise UserError("--points must be a number above 0.")
        options = run.ExportOptions(
            gradebook, out, assignment, column, points, feedback_zip, replace
        )
        try:
            exported = run.export(folder, options)
        except UserError as error:
            raise UserError("\n".join(map(_printable, str(error).split("\n")))) from None
    for each in exported.filled:
        _say(
            f"{each.assignment.name} ({each.assignment.points:g} points) is in the column "
            f"`{each.column.heading}` ({float(each.points):g} points). Grades: {each.grades}.",
            "bold",
        )
        for kind, heading in REMARKS.items():
            if names := each.remarks[kind]:
                _say(f"\n{heading} ({len(names)})", "bold yellow")
                shown = names[:MOST_NAMES] if kind in MAY_BE_CUT else names
                for name in shown:
                    _say(f"  {name}")
                if len(names) > len(shown):
                    _say(f"  and {len(names) - len(shown)} more")
        _say("")
    for note in exported.notes:
        _say(note)


def _say(text: str, style: str | None = None) -> None:
    opening = "\n" if text.startswith("\n") else ""
    console.print(opening + _printable(text.removeprefix("\n")), style=style)


def _printable(text: str) -> str:
    """A student's name must not reach the terminal as control codes."""
    return "".join(each if each.isprintable() else "?" for each in text)
