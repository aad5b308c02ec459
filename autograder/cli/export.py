"""`smac export`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, plain_errors
from autograder.errors import UserError

# Of a list that asks nothing of the TA. The others name everyone.
MOST_NAMES = 20


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of `smac grade`.")],
    gradebook: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The LMS's gradebook, or Moodle's grading worksheet."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file of grades to upload.")],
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
    individual_grades: Annotated[
        bool,
        typer.Option(
            "--individual-grades", help="The LMS grades the members of a group one by one."
        ),
    ] = False,
) -> None:
    """Fill the LMS's own gradebook file with the scores, and zip the feedback, ready to upload."""
    from autograder.classroom.lms import export as exporting

    with plain_errors():
        if points is not None and not 0 < points < 1e9:
            raise UserError("--points must be a number above 0.")
        options = exporting.ExportOptions(
            gradebook=gradebook,
            out=out,
            assignment=assignment,
            column=column,
            points=points,
            feedback_zip=feedback_zip,
            replace=replace,
            individual_grades=individual_grades,
        )
        try:
            exported = exporting.export(folder, options)
        except UserError as error:
            raise UserError("\n".join(map(_make_printable, str(error).split("\n")))) from None
    changes = [
        f"{change.student}, {change.assignment}: {change.before} to {change.after}. {change.why}"
        for change in exported.changes
    ]
    _print_list("Grades that changed in the results folder", changes)
    for filled in exported.columns:
        unchanged = sum(entry.action == "same" for entry in filled.entries.values())
        _say(
            f"{filled.assignment.name} ({filled.assignment.points:g} points) is in the column "
            f"`{filled.column.heading}` ({float(filled.target.points):g} points). "
            f"Grades: {len(filled.rows_sent)}. Already there: {unchanged}.",
            "bold",
        )
        _say("")
        for heading, lines in filled.remarks.items():
            _print_list(heading, lines, is_cut=heading in exporting.FOR_INFORMATION)
    for note in exported.notes:
        _say(note)


def _print_list(heading: str, lines: list[str], *, is_cut: bool = False) -> None:
    if not lines:
        return
    _say(f"{heading} ({len(lines)})", "bold yellow")
    shown = lines[:MOST_NAMES] if is_cut else lines
    for line in shown:
        _say(f"  {line}")
    if len(lines) > len(shown):
        _say(f"  and {len(lines) - len(shown)} more")
    _say("")


def _say(text: str, style: str | None = None) -> None:
    console.print(_make_printable(text), style=style)


def _make_printable(text: str) -> str:
    """Keep a student's name from reaching the terminal as control codes."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
