"""Write a results folder's files so that they are always whole and never run as formulas."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from filelock import BaseFileLock, FileLock

from autograder.disk import replacing

FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
CsvValues = Sequence[str | float | None]


def publishing(folder: Path) -> BaseFileLock:
    """Let one thread or process at a time write the tables and pages of a results folder."""
    return FileLock(folder / ".publish.lock", poll_interval=0.002)


@contextmanager
def replacing_text(path: Path) -> Iterator[TextIO]:
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def write_csv(path: Path, header: CsvValues, rows: Iterable[CsvValues]) -> None:
    with replacing_text(path) as file:
        writer = csv.writer(file)
        writer.writerow(map(csv_cell, header))
        writer.writerows(map(csv_cell, row) for row in rows)


def csv_cell(value: str | float | None) -> str:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    if not isinstance(value, str):
        return "" if value is None else number(value)
    text = value.replace("\0", "")
    return f"'{text}" if FORMULA.match(text) else text


def number(value: float) -> str:
    return f"{round(value, 4):.12g}"
