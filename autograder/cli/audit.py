"""`smac audit`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.build import AssignmentNames
from autograder.cli.common import console, current_course, errors, plain_errors

if TYPE_CHECKING:
    from autograder.authoring.audit.run import Audit, OnProgress, Trial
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
    known: Annotated[
        bool,
        typer.Option("--known", help="Only try the known mistakes against the students' checks."),
    ] = False,
) -> None:
    """Grade slightly changed right answers, and report those that keep their points."""
    with plain_errors():
        from autograder.authoring.audit import run

        assignments = current_course().select(names)
        with _show_progress() as progress:
            audits = run.audit(assignments, question, progress, known_only=known)
    shown = [
        (assignment, report)
        for assignment, report in zip(assignments, audits, strict=True)
        if not question or any(asked.name in question for asked in assignment.master.questions)
    ]
    for assignment, report in shown:
        _print_information(report, show_all=show_all)
        _print_faults(report, assignment)
    for _, report in shown:
        summary = f"{report.assignment}: {_count_ticks(report)}" if known else _summarise(report)
        if report.problems:
            summary += f". Answers that could not be audited: {len(report.problems)}"
        console.print(f"{summary}.", style="green" if report.is_clean else "red")
    if not assignments:
        console.print("This course has no assignment yet.")
    raise typer.Exit(0 if all(report.is_clean for report in audits) else 1)


@contextmanager
def _show_progress() -> "Iterator[OnProgress]":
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


def _print_trial(trial: "Trial") -> None:
    console.print(f"  {trial.question}, from the answer `{trial.label}`")
    console.print(f"    - {trial.mutant.before}", style="red")
    console.print(f"    + {trial.mutant.after}", style="green")
    console.print(f"    {trial.detail}")


def _print_information(audit: "Audit", *, show_all: bool) -> None:
    unnamed = [trial for trial in audit.select("caught") if not trial.has_hint] if show_all else []
    for heading, listed in (
        ("lose points with no hint that names the mistake", unnamed),
        ("pass the student's check, and then lose points", audit.select("surprise")),
        ("keep their points, and showed no difference from their original", audit.select("same")),
    ):
        if listed:
            console.print(f"{audit.assignment}: changes that {heading}", style="bold")
            for trial in listed if show_all else listed[:SHOWN_OF_EACH_KIND]:
                _print_trial(trial)
            if not show_all and len(listed) > SHOWN_OF_EACH_KIND:
                console.print(f"  and {len(listed) - SHOWN_OF_EACH_KIND} more, which --all lists.")
            console.print()


def _print_faults(audit: "Audit", assignment: "Assignment") -> None:
    from autograder.authoring.audit.run import HARMLESS_FILE

    if ticks := audit.select("false_tick"):
        heading = "known mistakes that get a TICK, and then lose everything"
        console.print(f"{audit.assignment}: {heading}", style="bold yellow")
        for trial in ticks:
            console.print(f"  {trial.question}, {trial.label}\n    {trial.detail}")
        console.print("Give the students' check a call that shows each of them.\n")
    if faults := audit.select("fault"):
        console.print(f"{audit.assignment}: changes that BREAK a check", style="bold red")
        for trial in faults:
            _print_trial(trial)
        console.print()
    if holes := audit.select("hole"):
        console.print(f"{audit.assignment}: HOLES, which get points", style="bold red")
        for trial in holes:
            _print_trial(trial)
        console.print("\nMend the checks. For a change that is harmless, copy its line into")
        console.print(f"{assignment.folder / HARMLESS_FILE}:\n")
        console.print("\n".join(hole.write_line() for hole in holes), end="\n\n")
    for mark in audit.stale_lines:
        console.print(f"This line is stale, so delete it: {mark}", style="yellow")
    for problem in audit.problems:
        console.print(f"{audit.assignment}: {problem}", style="red")


def _count_ticks(audit: "Audit") -> str:
    ticks = len(audit.select("false_tick"))
    return f"{ticks} known {'mistake gets' if ticks == 1 else 'mistakes get'} a false tick"


def _summarise(audit: "Audit") -> str:
    holes, wrong = len(audit.select("hole")), audit.select("caught", "surprise")
    changed = len(audit.trials) + len(audit.harmless) - len(audit.select("false_tick"))
    counts = {
        "broke a check": len(audit.select("fault")),
        "marked harmless": len(audit.harmless),
        "with no difference": len(audit.select("same")),
        "stopped as too slow": len(audit.select("stopped")),
        "caught": len(wrong),
    }
    text = f"{audit.assignment}: {holes} hole{'s' * (holes != 1)} in {changed:,} changed answers"
    text += "".join(f", {count:,} {words}" for words, count in counts.items() if count)
    if wrong:
        named = sum(trial.has_hint for trial in wrong) / len(wrong)
        late = len(audit.select("surprise"))
        text += f" ({named:.0%} with a named hint, {late} only after the student's check)"
    if audit.select("false_tick"):
        text += f". {_count_ticks(audit)}"
    return text
