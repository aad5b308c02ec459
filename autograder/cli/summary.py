"""The few lines that end a run."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.notices import HEADINGS, Notice, read_notices
from autograder.classroom.gradebook.records import Change
from autograder.classroom.gradebook.sheets import read_sheets
from autograder.classroom.run import Run
from autograder.cli.common import console, say

MOST_LINES = 8
MOST_NAMES = 3
LONGEST_TEXT = 300


@dataclass
class _Row:
    notebooks: int = 0
    late: int = 0
    to_mark: int = 0
    # Of the questions that are answered in code and have a score.
    earned: float = 0
    possible: float = 0


def print_summary(book: Gradebook, run: Run) -> None:
    """Print a row for each assignment, the grades that changed, and the notices."""
    rows: dict[str, _Row] = defaultdict(_Row)
    for sheet in read_sheets(book):
        row = rows[sheet.assignment.name]
        row.notebooks += 1
        row.late += sheet.submission.late
        for score in sheet.scores:
            row.to_mark += score.outcome == "needs_review"
            if score.score is not None and not score.automatic.written:
                row.earned += score.score
                row.possible += score.automatic.possible
    if rows:
        console.print(
            _make_table({name: rows[name] for name in book.assignments() if name in rows})
        )
    if run.changes:
        console.print(f"\nGrades that changed ({len(run.changes)})", style="bold yellow")
        _print_changes(run.changes)
    notices = read_notices(book)
    # Faults come last, where they can't scroll away.
    for kind in reversed(HEADINGS):
        if own := [notice for notice in notices if notice.kind == kind]:
            style = "bold white on red" if kind == "fault" else "bold yellow"
            console.print(f"\n{HEADINGS[kind]} ({len(own)})", style=style)
            _print_notices(own)
    console.print(f"\nScores, gradebook, feedback pages and report.html are in {book.folder}.")
    for note in run.notes:
        say(note, "yellow")
    if to_mark := sum(row.to_mark for row in rows.values()):
        console.print(f"Answers left to mark: {to_mark}. Run `smac review {book.folder}`.")


def _make_table(rows: dict[str, _Row]) -> Table:
    table = Table("Assignment", box=None, pad_edge=False)
    for heading in ("Notebooks", "Late", "Mean on code", "To mark"):
        table.add_column(heading, justify="right")
    for name, row in rows.items():
        mean = f"{row.earned / row.possible:.0%}" if row.possible else "-"
        table.add_row(Text(name), str(row.notebooks), str(row.late), mean, str(row.to_mark))
    return table


def _print_changes(changes: Iterable[Change]) -> None:
    """Print every change, under its reason."""
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for change in changes:
        line = f"{change.student}: {change.before} to {change.after}"
        lines[change.assignment, change.why].append(line)
    for (assignment, why), own in lines.items():
        say(f"  {assignment}: {why}")
        for line in own:
            say(f"    {line}")


def _print_notices(notices: Iterable[Notice]) -> None:
    """Print one line for each thing said, however many students it is said of."""
    students = defaultdict(list)
    for notice in notices:
        students[notice.assignment, notice.text].append(notice.student)
    for (assignment, text), names in list(students.items())[:MOST_LINES]:
        who = ", ".join(names[:MOST_NAMES])
        who += f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
        who += f" ({assignment})" if assignment else ""
        line = ": ".join(filter(None, (who.strip(), text[:LONGEST_TEXT])))
        say(f"  {line}")
    if len(students) > MOST_LINES:
        console.print(f"  and {len(students) - MOST_LINES} more, which `smac review` lists.")
