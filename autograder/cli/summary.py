"""The few lines that end a run."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.classroom.results.attention import HEADINGS, Concern, file_concerns, sheet_concerns
from autograder.classroom.results.records import Change
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import Store
from autograder.classroom.run import Run

MOST_LINES = 8
MOST_NAMES = 3
LONGEST_TEXT = 300


def print_summary(store: Store, run: Run, console: Console) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    points: dict[str, list[tuple[float, float]]] = defaultdict(list)
    concerns = list(file_concerns(store))
    for sheet in sheets(store):
        name = sheet.assignment.name
        waiting = sum(score.outcome == "needs_review" for score in sheet.scores)
        tallies[name].update(notebooks=1, late=int(sheet.submission.late), waiting=waiting)
        points[name] += [
            (score.score, score.automatic.possible)
            for score in sheet.scores
            if score.score is not None and not score.automatic.written
        ]
        concerns += sheet_concerns(sheet)
    if tallies:
        console.print(_table(tallies, points))
    if run.changes:
        console.print(f"\nGrades that changed ({len(run.changes)})", style="bold yellow")
        _print_changes(run.changes, console)
    # Faults come last, where they can't scroll away.
    for kind in reversed(HEADINGS):
        if own := [concern for concern in concerns if concern.kind == kind]:
            style = "bold white on red" if kind == "fault" else "bold yellow"
            console.print(f"\n{HEADINGS[kind]} ({len(own)})", style=style)
            _print_lines(own, console)
    console.print(f"\nScores, gradebook, feedback pages and report.html are in {store.folder}.")
    for reason in run.lost:
        console.print(reason, style="yellow")
    for path in run.moved:
        console.print(f"A file there was not as smac wrote it, and is kept as {path}.")
    if waiting := sum(tally["waiting"] for tally in tallies.values()):
        console.print(f"Answers left to mark: {waiting}. Run `smac review {store.folder}`.")


def _table(tallies: dict[str, Counter[str]], points: dict[str, list[tuple[float, float]]]) -> Table:
    table = Table("Assignment", box=None, pad_edge=False)
    for heading in ("Notebooks", "Late", "Mean on code", "To mark"):
        table.add_column(heading, justify="right")
    for name, tally in sorted(tallies.items()):
        earned, possible = (sum(pair[at] for pair in points[name]) for at in (0, 1))
        mean = f"{earned / possible:.0%}" if possible else "-"
        table.add_row(
            Text(name), str(tally["notebooks"]), str(tally["late"]), mean, str(tally["waiting"])
        )
    return table


def _print_changes(changes: Iterable[Change], console: Console) -> None:
    """Every one, under its reason."""
    grades: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in changes:
        grades[each.assignment, each.why].append(f"{each.student}: {each.before} to {each.after}")
    for (assignment, why), lines in grades.items():
        _print_line(f"{assignment}: {why}", console)
        for line in lines:
            _print_line(f"  {line}", console)


def _print_line(line: str, console: Console) -> None:
    """A student's text must not reach the terminal as control codes."""
    console.print("  " + "".join(each if each.isprintable() else " " for each in line))


def _print_lines(concerns: Iterable[Concern], console: Console) -> None:
    """One line for each thing said, however many students it is said of."""
    students = defaultdict(list)
    for concern in concerns:
        students[concern.assignment, concern.text].append(concern.student)
    for (assignment, text), names in list(students.items())[:MOST_LINES]:
        who = ", ".join(names[:MOST_NAMES])
        who += f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
        who += f" ({assignment})" if assignment else ""
        _print_line(": ".join(filter(None, (who.strip(), text[:LONGEST_TEXT]))), console)
    if len(students) > MOST_LINES:
        console.print(f"  and {len(students) - MOST_LINES} more, which `smac review` lists.")
