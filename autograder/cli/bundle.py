"""`smac bundle`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import console, current_course, plain_errors

if TYPE_CHECKING:
    from collections.abc import Sequence

    from autograder.course.question import Question


def bundle(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the zips go.")],
    names: Annotated[
        list[str] | None, typer.Argument(help="Assignments; all of them by default.")
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=1, max=40, help="The autograder's timeout on Gradescope.")
    ] = 10,
    memory_mb: Annotated[
        int, typer.Option(min=768, help="The container's memory on Gradescope.")
    ] = 768,
) -> None:
    """Write an autograder zip for each assignment, for Gradescope and `otter run`."""
    with plain_errors():
        from autograder.gradescope.bundle import write_bundles
        from autograder.gradescope.upload import Container

        written = write_bundles(current_course(), names, out, Container(minutes * 60, memory_mb))
        for path, assignment in written.items():
            console.print(f"{path}  {_points_line(assignment.master.questions)}")
        console.print("The zips hold the answers. Keep them from students.")


def _points_line(questions: "Sequence[Question]") -> str:
    """What to enter in the assignment's settings on Gradescope."""
    points = sum(each.points for each in questions if not each.written and not each.bonus)
    bonus = sum(each.points for each in questions if not each.written and each.bonus)
    by_hand = [
        f"{each.name} ({each.points:g}{' bonus' if each.bonus else ''})"
        for each in questions
        if each.written and each.points
    ]
    line = f"Autograder points: {points:g}."
    line += f" Bonus on top of that: {bonus:g}." if bonus else ""
    return line + (f" Mark by hand: {', '.join(by_hand)}." if by_hand else "")
