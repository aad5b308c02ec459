"""`smac export`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import make_printable, plain_errors, print_list, say
from autograder.errors import UserError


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
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
) -> None:
    """Fill the LMS's own gradebook file with the scores, and zip the feedback, ready to upload."""
    from autograder.classroom.lms import export as exporting
    from autograder.classroom.lms.sending import FOR_INFORMATION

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
            exported = (exporting.plan_export if dry_run else exporting.export)(folder, options)
        except UserError as error:
            raise UserError("\n".join(map(make_printable, str(error).split("\n")))) from None
    changes = [
        f"{change.student}, {change.assignment}: {change.before} to {change.after}. {change.why}"
        for change in exported.changes
    ]
    print_list("Grades that changed in the results folder", changes)
    for filled in exported.columns:
        unchanged = sum(entry.action == "same" for entry in filled.entries.values())
        say(
            f"{filled.assignment.name} ({filled.assignment.points:g} points) is in the column "
            f"`{filled.column.heading}` ({float(filled.target.points):g} points). "
            f"Grades: {len(filled.rows_sent)}. Already there: {unchanged}.",
            "bold",
        )
        say("")
        for heading, lines in filled.remarks.items():
            print_list(heading, lines, is_cut=heading in FOR_INFORMATION)
    for note in exported.notes:
        say(note)
