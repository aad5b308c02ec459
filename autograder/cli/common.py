"""What the commands share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.console import Console

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course.assignments import Course

log = logging.getLogger(__name__)
# Markup is off because file names and students' text must stay text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
# Of a list that asks nothing of the TA. The others name everyone.
MOST_NAMES = 20


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report what the user can mend as a message and exit code 1."""
    try:
        yield
    except (UserError, OSError) as error:
        log.debug("Stopped by an error", exc_info=True)
        errors.print(str(error), style="red")
        raise typer.Exit(1) from None


def current_course(*, or_packaged: bool = False) -> "Course":
    from autograder.course.assignments import find_course, packaged_course

    course = find_course(Path.cwd()) or (packaged_course() if or_packaged else None)
    if course is None:
        raise UserError("This folder is not part of a course. Start one with `smac init DIR`.")
    log.info("The course is in %s", course.root)
    return course


def print_list(heading: str, lines: list[str], *, is_cut: bool = False) -> None:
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
    console.print(make_printable(text), style=style)


def make_printable(text: str) -> str:
    """Keep a student's name from reaching the terminal as control codes."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
