"""What the commands share."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.console import Console

from autograder.errors import MachineError, UserError

if TYPE_CHECKING:
    from autograder.course.assignments import Course

log = logging.getLogger(__name__)
# Markup is off because file names and students' text must stay text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
# Of a list that asks nothing of the TA. The others name everyone.
MOST_NAMES = 20
SECONDS_BETWEEN_LINES = 5


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report what the user can mend as a message and exit code 1."""
    try:
        yield
    except (UserError, MachineError, OSError) as error:
        log.debug("Stopped by an error", exc_info=True)
        errors.print(str(error), style="red")
        raise typer.Exit(1) from None


def current_course() -> "Course":
    """Find the course that the working directory belongs to."""
    from autograder.course.assignments import find_course

    if (course := find_course(Path.cwd())) is None:
        raise UserError("This folder is not part of a course. Start one with `smac init DIR`.")
    log.info("The course is in %s", course.root)
    return course


@contextmanager
def show_progress(things: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function to call with how many things are graded, and how many there are.

    It draws a bar on a terminal. Elsewhere, as in the review, it prints a line now and then.
    """
    from rich.progress import MofNCompleteColumn, Progress

    # No refreshing thread and no redirected streams, since workers fork under the bar.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not errors.is_terminal,
    )
    task = bar.add_task("Reading", total=None)
    last_line_at = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal last_line_at
        is_due = time.monotonic() - last_line_at > SECONDS_BETWEEN_LINES
        if is_due and 0 < done < total and not errors.is_terminal:
            errors.print(f"Graded {done:,} of {total:,} {things}.")
            last_line_at = time.monotonic()
        # A large class has far more steps than the bar can show.
        if not done or done - bar.tasks[0].completed >= total / 500:
            bar.update(task, description="Grading", completed=done, total=total, refresh=True)

    with bar:
        yield show


def print_list(heading: str, lines: list[str], *, is_cut: bool = False) -> None:
    """Print a heading with a count, and the lines below it. An empty list prints nothing."""
    if not lines:
        return
    say(f"{heading} ({len(lines)})", "bold yellow")
    shown = lines[:MOST_NAMES] if is_cut else lines
    for line in shown:
        say(f"  {line}")
    if len(lines) > len(shown):
        say(f"  and {len(lines) - len(shown)} more")
    say("")


def say(text: str, style: str | None = None) -> None:
    """Print one line that may quote a student."""
    console.print(make_printable(text), style=style)


def make_printable(text: str) -> str:
    """Replace control codes, which a student's name or text could send to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
