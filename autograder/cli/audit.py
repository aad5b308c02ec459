"""`smac audit`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.build import AssignmentNames
from autograder.cli.common import console, current_course, errors, plain_errors

if TYPE_CHECKING:
    from autograder.authoring.audit.findings import Audit, Tried
    from autograder.authoring.audit.run import OnProgress
    from autograder.course.assignments import Assignment

# Of the changes that are listed only for information.
SHOWN_OF_EACH_KIND = 5
SECONDS_BETWEEN_LINES = 10


def audit(
    names: AssignmentNames = None,
    question: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="NAME", help="Only this question. Repeatable."),
    ] = None,
    show_all: Annotated[
        bool,
        typer.Option("--all", help="List all that is for information, and what gets no hint."),
    ] = False,
) -> None:
    """Grade slightly changed right answers, and report those that keep their points."""
    with plain_errors():
        from autograder.authoring.audit import run

        assignments = current_course().select(names)
        with _progress() as progress:
            audits = run.audit(assignments, question, progress)
    shown = [
        pair for pair in zip(assignments, audits, strict=True) if not question or _ran(pair[1])
    ]
    for assignment, each in shown:
        _for_information(each, show_all=show_all)
        _to_mend(each, assignment)
    for _, each in shown:
        console.print(_summary(each), style="green" if each.is_clean else "red")
    if not assignments:
        console.print("This course has no assignment yet.")
    raise typer.Exit(0 if all(each.is_clean for each in audits) else 1)


def _ran(audit: "Audit") -> bool:
    return bool(audit.tried or audit.harmless or audit.problems)


@contextmanager
def _progress() -> "Iterator[OnProgress]":
    """A bar on a terminal; in a log, a line now and then."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no thread to redraw it, since the audit forks.
    with Progress(*columns, console=errors, transient=True, auto_refresh=False) as bar:
        task, last = bar.add_task("Grading changed answers", total=None), -SECONDS_BETWEEN_LINES
        bar.refresh()

        def show(done: int, total: int) -> None:
            nonlocal last
            bar.update(task, completed=done, total=total, refresh=True)
            if not errors.is_terminal and time.monotonic() - last >= SECONDS_BETWEEN_LINES:
                errors.print(f"Graded {done:,} of {total:,} changed answers.")
                last = int(time.monotonic())

        yield show


def _show(tried: "Tried") -> None:
    console.print(f"  {tried.question}, from the answer `{tried.label}`")
    console.print(f"    - {tried.change.before}", style="red")
    console.print(f"    + {tried.change.after}", style="green")
    console.print(f"    {tried.detail}")


def _for_information(audit: "Audit", *, show_all: bool) -> None:
    unnamed = [each for each in audit.of("caught") if not each.has_hint] if show_all else []
    for heading, listed in (
        ("lose points with no hint that names the mistake", unnamed),
        ("pass the student's check, and then lose points", audit.of("surprise")),
        ("keep their points, and showed no difference from their original", audit.of("same")),
    ):
        if listed:
            console.print(f"{audit.assignment}: changes that {heading}", style="bold")
            for each in listed if show_all else listed[:SHOWN_OF_EACH_KIND]:
                _show(each)
            if not show_all and len(listed) > SHOWN_OF_EACH_KIND:
                console.print(f"  and {len(listed) - SHOWN_OF_EACH_KIND} more, which --all lists.")
            console.print()


def _to_mend(audit: "Audit", assignment: "Assignment") -> None:
    from autograder.authoring.audit.marks import MARKS_FILE, mark_for

    if faults := audit.of("fault"):
        console.print(f"{audit.assignment}: changes that BREAK a check", style="bold red")
        for each in faults:
            _show(each)
        console.print()
    if holes := audit.of("hole"):
        console.print(f"{audit.assignment}: HOLES, which get points", style="bold red")
        for each in holes:
            _show(each)
        console.print("\nMend the checks. For a change that is harmless, copy its line into")
        console.print(f"{assignment.folder / MARKS_FILE}:\n")
        console.print("\n".join(map(mark_for, holes)), end="\n\n")
    for mark in audit.stale_marks:
        console.print(f"This mark is stale, so delete it: {mark}", style="yellow")
    for problem in audit.problems:
        console.print(f"{audit.assignment}: {problem}", style="red")


def _summary(audit: "Audit") -> str:
    holes, wrong = len(audit.of("hole")), audit.of("caught", "surprise")
    counts = {
        "broke a check": len(audit.of("fault")),
        "marked harmless": len(audit.harmless),
        "with no difference": len(audit.of("same")),
        "stopped as too slow": len(audit.of("stopped")),
        "caught": len(wrong),
    }
    text = (
        f"{audit.assignment}: {holes} hole{'s' * (holes != 1)} in "
        f"{len(audit.tried) + len(audit.harmless):,} changed answers"
    )
    text += "".join(f", {count:,} {words}" for words, count in counts.items() if count)
    if wrong:
        named = sum(each.has_hint for each in wrong) / len(wrong)
        late = len(audit.of("surprise"))
        text += f" ({named:.0%} with a named hint, {late} only after the student's check)"
    if audit.problems:
        text += f". Right answers that could not be audited: {len(audit.problems)}"
    return f"{text}."
