"""An LMS's gradebook file, and what each LMS's module must say of its own."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.classroom.lms.table import Row, Table
from autograder.classroom.results.records import Lms, Person, folded


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str
    # What the LMS says that it is out of, as written; several if the rows disagree.
    points: frozenset[str]
    # The LMS's own number for it, which outlasts a change of title.
    number: str = ""


@dataclass(frozen=True)
class GradebookFormat:
    lms: Lms
    # Whether a row's headings, in `plain` form, are this LMS's.
    fits: Callable[[Set[str]], bool]
    columns: Callable[["Gradebook"], Iterable[Column]]
    # The headings of ids, with the LMS's own first, and those of names.
    ids: tuple[str, ...]
    names: tuple[str, ...]
    # Why a student from this LMS's download may be in no row.
    on_no_match: str
    # What stands in a cell that has no grade, in small letters.
    blanks: tuple[str, ...] = ("", "-")
    # Whether a student can get no grade in this column.
    is_closed: Callable[["Gradebook", Row, Column], bool] = lambda book, row, column: False
    # What a student from this LMS's download has under the first of `ids`.
    id_of: Callable[[Person], str] = lambda student: student.lms_id
    # Whether the file is for one assignment, and whether a grade may pass the column's points.
    one_column: bool = False
    takes_bonus: bool = True
    advice: Callable[["Gradebook"], Iterable[str]] = lambda book: ()


@dataclass(frozen=True)
class Gradebook:
    path: Path
    format: GradebookFormat
    table: Table
    header: Row
    # Each column's index, by its heading in `plain` form.
    headings: dict[str, int]
    body: list[Row]

    @property
    def lms(self) -> Lms:
        return self.format.lms

    @cached_property
    def columns(self) -> list[Column]:
        return list(self.format.columns(self))

    @cached_property
    def students(self) -> list[Row]:
        """A heading that is repeated further down is no student."""
        heading = self.id(self.header)
        return [row for row in self.body if self.id(row) not in ("", heading)]

    def has(self, heading: str) -> bool:
        return plain(heading) in self.headings

    def cell(self, row: Row, heading: str) -> str:
        index = self.headings.get(plain(heading))
        return "" if index is None else row[index]

    def id(self, row: Row) -> str:
        return plain_id(self._id_cell(row))

    def name(self, row: Row) -> str:
        return ", ".join(filter(None, (self.cell(row, heading) for heading in self.format.names)))

    def who(self, row: Row) -> str:
        return f"{self.name(row)} ({self._id_cell(row)})".strip()

    def headings_like(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        for index in range(len(self.header.cells)):
            if match := pattern.fullmatch(self.header[index]):
                yield index, match

    def _id_cell(self, row: Row) -> str:
        return next(filter(None, (self.cell(row, heading) for heading in self.format.ids)), "")


def plain(text: str) -> str:
    """Words without their case and punctuation. Numbers stay apart: `1.2` is not `12`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\W_]+", " ", folded(text)))


def plain_id(text: str) -> str:
    """Without what an LMS puts before it, and whatever a spreadsheet does to a number."""
    text = folded(text).strip().removeprefix("#")
    number = re.fullmatch(r"(?:participant\s*)?(\d+|\d{1,3}(?:[,.\s']\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]).lstrip("0") or "0" if number else text
