"""What the LMSs' files have in common: the names in a download, CSV tables, and gradebooks."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from dateutil import parser as dates

from autograder.classroom.lms.facts import Enrolment, Label, Lms, folded
from autograder.errors import UserError
from autograder.notebooks.files import JUNK, File

# Each with the file's name in the download.
Labels = Iterator[tuple[str, Label]]
Matches = list[tuple[File, re.Match[str]]]

BOM = "\ufeff"
SEPARATORS = ",;\t|"
LARGEST_BYTES = 50 * 2**20
# In lines, of a title or notes above the headings.
LONGEST_PREAMBLE = 100
NUMBER = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?P<group>[., '\xa0\u202f])\d{3}(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<part>\d+))?"
)
# A thousand in one country, and one in the next.
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def match_by_folder(pattern: re.Pattern[str], files: Sequence[File]) -> dict[str, Matches]:
    """Group the files that match by the folder where the match starts, which is one download.

    The pattern goes from the start of a folder's or a file's name to the end of the path. The
    copies that Jupyter and macOS leave beside an LMS's files are left out.
    """
    found: dict[str, Matches] = defaultdict(list)
    for file in files:
        if match := pattern.search(file.name):
            own = match[0].lstrip("/")
            folder = file.name[: match.end() - len(own)]
            if not JUNK.search(folder + own.split("/")[0]):
                found[folder].append((file, match))
    return found


def read_time(text: str) -> datetime | None:
    """Read a time, or give None for what can't be read, such as a date in French."""
    try:
        return dates.parse(text)
    except (ValueError, OverflowError):
        return None


def read_number(text: str) -> Decimal | None:
    """Read a number in any country's spelling, or give None unless its value is certain."""
    if AMBIGUOUS_NUMBER.fullmatch(text) or not (match := NUMBER.fullmatch(text)):
        return None
    return Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["part"] or "0"))


def simplify(text: str) -> str:
    """Drop case, spaces and punctuation. Numbers stay apart: `1.2` is not `12`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\W_]+", " ", folded(text)))


def simplify_id(text: str) -> str:
    """Drop what an LMS puts before an id, and undo what a spreadsheet does to a number."""
    text = folded(text).strip().removeprefix("#")
    number = re.fullmatch(r"(?:participant\s*)?(\d+|\d{1,3}(?:[,.\s']\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]).lstrip("0") or "0" if number else text


@dataclass(frozen=True, eq=False)
class Row:
    line: int
    # One for each heading.
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A CSV file from its headings down, without empty rows."""

    path: Path
    # The whole file. Bytes that are not UTF-8, as in Excel's plain "CSV", are kept as escapes.
    text: str
    separator: str
    headings: list[str]
    rows: list[Row]

    @cached_property
    def indexes(self) -> dict[str, int]:
        """The first column with each simplified heading."""
        found: dict[str, int] = {}
        for index, heading in enumerate(self.headings):
            found.setdefault(simplify(heading), index)
        return found

    def has(self, heading: str) -> bool:
        return simplify(heading) in self.indexes

    def read_cells(self, row: Row, *headings: str) -> list[str]:
        """Give a row's cells under these headings, without those that are missing or empty."""
        indexes = (self.indexes.get(simplify(heading)) for heading in headings)
        return [row.cells[index] for index in indexes if index is not None and row.cells[index]]

    def read_cell(self, row: Row, *headings: str) -> str:
        """Give a row's first cell under these headings that is not empty."""
        return next(iter(self.read_cells(row, *headings)), "")

    def require_utf8(self) -> None:
        try:
            self.text.encode()
        except UnicodeError:
            raise UserError(f"{self.path} is not UTF-8. Save it as CSV UTF-8.") from None


def read_table(path: Path, are_headings: Callable[[Set[str]], bool]) -> Table | None:
    """Read a CSV file, or give None if no row is its headings, which are tested simplified.

    The separator is the one that cuts the headings into most cells.
    """
    if path.stat().st_size > LARGEST_BYTES:
        raise UserError(f"{path} is over {LARGEST_BYTES // 2**20} MB, too large for a class.")
    text = path.read_bytes().decode(errors="surrogateescape")
    if "\0" in text:
        raise UserError(f"{path} is not CSV text. Open it in a spreadsheet, and save as CSV UTF-8.")
    lines = io.StringIO(text.removeprefix(BOM), newline="").readlines()
    candidates = []
    for separator in SEPARATORS:
        for index, line in enumerate(lines[:LONGEST_PREAMBLE]):
            cells = line.split(separator)
            if are_headings({simplify(cell) for cell in cells}):
                candidates.append((len(cells), separator, index))
                break
    if not candidates:
        return None
    _, separator, start = max(candidates, key=lambda candidate: candidate[0])
    header, *rows = _read_rows(path, lines, start, separator)
    width, first = len(header.cells), [simplify(cell) for cell in header.cells[:2]]
    for row in rows:
        # A stray separator moves the row's cells, and a grade would be read from the wrong one.
        if len(row.cells) > width:
            raise UserError(f"{path}, line {row.line} has more cells than there are headings.")
        # Excel drops empty cells from the ends of some rows.
        row.cells.extend([""] * (width - len(row.cells)))
    rows = [row for row in rows if [simplify(cell) for cell in row.cells[:2]] != first]
    return Table(path, text, separator, header.cells, rows)


def _read_rows(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(line, [_clean_cell(cell) for cell in cells])
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: a quote is not closed ({error}).") from None


def _clean_cell(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


@dataclass(frozen=True)
class Column:
    """An assignment's column in an LMS's gradebook."""

    index: int
    heading: str
    title: str
    # What the LMS says that it is out of, as written; several if the rows disagree.
    points: frozenset[str]
    # The LMS's own number for it, which outlasts a change of title.
    number: str = ""


class GradebookFile:
    """The table of grades that an LMS exports and imports. Each LMS's module has a subclass."""

    lms: ClassVar[Lms]
    # The headings of ids, with the LMS's own first, and those of names.
    id_headings: ClassVar[tuple[str, ...]]
    name_headings: ClassVar[tuple[str, ...]]
    # The headings that an upload keeps, beside the columns that are filled.
    upload_headings: ClassVar[tuple[str, ...]]
    # Why a student from this LMS's download may be in no row.
    why_no_match: ClassVar[str]
    # What stands in a cell that has no grade, in small letters.
    blanks: ClassVar[tuple[str, ...]] = ("", "-")
    is_for_one_assignment: ClassVar[bool] = False
    # Whether a grade may pass the column's points.
    takes_bonus: ClassVar[bool] = True
    # Whether a grade for one member of a group may go to all of them.
    spreads_group_grades: ClassVar[bool] = False
    # Whether a column that is only complete or incomplete looks like one of points.
    hides_pass_fail: ClassVar[bool] = False

    def __init__(self, table: Table) -> None:
        self.table, self.path = table, table.path
        self.students = [row for row in table.rows if self.is_student(row)]

    @staticmethod
    def fits(headings: Set[str]) -> bool:
        """Say whether these simplified headings are this LMS's."""
        raise NotImplementedError

    def find_columns(self) -> list[Column]:
        """List the columns that take grades."""
        raise NotImplementedError

    def match_headings(self, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
        matches = enumerate(map(pattern.fullmatch, self.table.headings))
        return [(index, match) for index, match in matches if match]

    def is_student(self, row: Row) -> bool:
        return bool(self.read_id(row))

    def read_id(self, row: Row) -> str:
        return simplify_id(self.table.read_cell(row, *self.id_headings))

    def read_name(self, row: Row) -> str:
        return ", ".join(self.table.read_cells(row, *self.name_headings))

    def read_aliases(self, row: Row) -> tuple[str, ...]:
        return tuple(self.table.read_cells(row, *self.id_headings[1:]))

    def read_grade(self, row: Row, column: Column) -> str:
        """Give a cell's grade as it is written, or nothing if it has none."""
        text = row.cells[column.index]
        return "" if text.casefold() in self.blanks else text

    def describe(self, row: Row) -> str:
        """Name a row's student for the TA."""
        return f"{self.read_name(row)} ({self.table.read_cell(row, *self.id_headings)})".strip()

    def read_enrolment(self, row: Row) -> Enrolment:
        raise NotImplementedError

    def find_own_id(self, name: str, lms_id: str) -> str:
        """Give what a student from this LMS's download has under the first of `id_headings`."""
        return lms_id

    def is_closed(self, row: Row, column: Column) -> bool:
        """Say whether a student can get no grade in this column."""
        return False

    def choose_decimal_mark(self) -> str:
        """Give the mark in the file's own grades and points, or else a full stop."""
        columns = self.find_columns()
        cells = [text for column in columns for text in sorted(column.points)]
        cells += [row.cells[column.index] for column in columns for row in self.students]
        numbers = (NUMBER.fullmatch(text) for text in cells if read_number(text) is not None)
        return next((match["mark"] for match in numbers if match and match["mark"]), ".")

    def prepare_upload(self, rows: Sequence[Row]) -> list[Row]:
        """Give the rows to upload for these students, as the LMS needs them."""
        return list(rows)

    def advise(self) -> list[str]:
        """Say what the TA should know before uploading."""
        return [f"This format has not been tried in {self.lms.title}. Check its preview."]
