"""What the LMSs' files have in common: the names in a download, CSV tables, and gradebooks."""

import csv
import io
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import ClassVar

import yaml
from dateutil import parser as dates

from autograder.classroom.lms.facts import Identity, Label, Lms, Status, simplify, simplify_id
from autograder.errors import UserError
from autograder.notebooks.files import File

# The files of one download, each with how its name matches the LMS's pattern.
Download = dict[File, re.Match[str]]
Labelled = Iterator[tuple[File, Label]]

# It leaves every value as text, so that an id such as 0071 keeps its zeros.
LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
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
# What stands in a cell that has no grade, and in one that may get none.
BLANKS = ("-", "needs grading", "needs marking", "in progress")
EXCUSES = ("ex", "n/a")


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


@dataclass(frozen=True, eq=False)
class Row:
    line: int
    # One for each heading.
    cells: list[str]
    # The first column with each simplified heading.
    indexes: Mapping[str, int]

    def read_all(self, *headings: str) -> list[str]:
        """Give the cells under these headings, without those that are missing or empty."""
        names = (name for name in map(simplify, headings) if name in self.indexes)
        return [cell for name in names if (cell := self.cells[self.indexes[name]])]

    def read(self, *headings: str) -> str:
        """Give the first cell under these headings that is not empty."""
        return next(iter(self.read_all(*headings)), "")


@dataclass(frozen=True)
class Table:
    """A CSV file from its headings down, without empty rows."""

    path: Path
    encoding: str
    separator: str
    header: Row
    rows: list[Row]

    def has(self, heading: str) -> bool:
        return simplify(heading) in self.header.indexes

    def write_alike(self, path: Path, rows: Iterable[Iterable[str]]) -> None:
        """Write another file with this one's encoding, separator, line ends and quoting."""
        data = self.path.read_bytes()
        encoding = "utf-8-sig" if data.startswith(BOM_UTF8) else self.encoding
        quotes_all = data.removeprefix(BOM_UTF8).startswith(b'"')
        with path.open("w", encoding=encoding, errors="replace", newline="") as stream:
            writer = csv.writer(
                stream,
                delimiter=self.separator,
                lineterminator="\r\n" if b"\r" in data else "\n",
                quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL,
            )
            writer.writerows(rows)


def read_table(path: Path, are_headings: Callable[[Set[str]], bool]) -> Table | None:
    """Read a CSV file, or give None if no row is its headings, which are tested simplified."""
    # It is slow to import, and most runs read no table.
    from bs4 import UnicodeDammit

    if path.stat().st_size > LARGEST_BYTES:
        raise UserError(f"{path} is over {LARGEST_BYTES // 2**20} MB, too large for a class.")
    if b"\0" in (data := path.read_bytes()):
        raise UserError(f"{path} is not CSV text. Open it in a spreadsheet, and save as CSV UTF-8.")
    # These are Excel's "CSV UTF-8" and its plain "CSV".
    decoded = UnicodeDammit(data, ["utf-8", "cp1252"])
    text = unicodedata.normalize("NFC", decoded.unicode_markup or "").replace("\xa0", " ")
    lines = io.StringIO(text, newline="").readlines()
    starts: dict[str, int] = {}
    for index, line in enumerate(lines[:LONGEST_PREAMBLE]):
        for separator in SEPARATORS:
            if separator not in starts and are_headings(set(map(simplify, line.split(separator)))):
                starts[separator] = index
    if not starts:
        return None
    # The separator is the one that cuts its headings into most cells.
    separator = max(starts, key=lambda sign: lines[starts[sign]].count(sign))
    header, *rows = _read_rows(path, lines, starts[separator], separator)
    return Table(path, decoded.original_encoding or "utf-8", separator, header, rows)


def _read_rows(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    """Give the headings, and then each row that is neither empty nor the headings again."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        headings = [cell.strip() for cell in next(reader)]
        names = [simplify(heading) for heading in headings]
        indexes = {name: names.index(name) for name in names}
        yield Row(line, headings, indexes)
        line += reader.line_num
        for read in reader:
            # A stray separator moves the row's cells, and a grade would be read from the wrong one.
            cells = [cell.strip() for cell in read]
            if any(cells) and len(cells) > len(headings):
                raise UserError(f"{path}, line {line} has more cells than there are headings.")
            if any(cells) and [simplify(cell) for cell in cells[:2]] != names[:2]:
                # Excel drops empty cells from the ends of some rows.
                yield Row(line, cells + [""] * (len(headings) - len(cells)), indexes)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: a quote is not closed ({error}).") from None


@dataclass(frozen=True)
class Column:
    """An assignment's column in an LMS's gradebook."""

    index: int
    heading: str
    title: str
    # What the LMS says that it is out of, as written.
    points: str = ""
    # The LMS's own number for it, which outlasts a change of title.
    number: str = ""


class GradebookFile:
    """The table of grades that an LMS exports and imports. Each LMS's module has a subclass."""

    lms: ClassVar[Lms]
    # Patterns for the simplified headings that show a table to be this LMS's.
    telling_headings: ClassVar[tuple[str, ...]]
    # The headings of ids, with the LMS's own first, and those of names.
    id_headings: ClassVar[tuple[str, ...]]
    name_headings: ClassVar[tuple[str, ...]]
    # The headings that an upload keeps, beside the columns that are filled.
    upload_headings: ClassVar[tuple[str, ...]]
    # The heading of a column that takes grades. Its groups are named for fields of `Column`.
    grade_heading: ClassVar[re.Pattern[str]]
    # Why a student from this LMS's download may be in no row.
    why_no_match: ClassVar[str]

    def __init__(self, table: Table) -> None:
        self.table, self.path = table, table.path
        self.students = [row for row in table.rows if self.read_id(row)]

    @classmethod
    def fits(cls, headings: Set[str]) -> bool:
        """Say whether these simplified headings are this LMS's."""
        patterns = map(re.compile, cls.telling_headings)
        return all(any(map(pattern.fullmatch, headings)) for pattern in patterns)

    def identify(self, row: Row) -> Identity:
        """Give a row's student as the LMS's download does. By default their id is their key."""
        key = row.read(*self.id_headings)
        return Identity(key, self.read_name(row) or key, self.lms.name, key)

    def read_status(self, row: Row) -> Status | None:
        """Give what a table of one assignment says of a student's work."""
        return None

    def find_columns(self) -> list[Column]:
        """List the columns that take grades."""
        matches = enumerate(map(self.grade_heading.fullmatch, self.table.header.cells))
        return [Column(index, match[0], **match.groupdict("")) for index, match in matches if match]

    def read_id(self, row: Row) -> str:
        return simplify_id(row.read(*self.id_headings))

    def read_name(self, row: Row) -> str:
        return ", ".join(row.read_all(*self.name_headings))

    def read_grade(self, row: Row, column: Column) -> str:
        """Give a cell's grade as it is written, or nothing if it has none."""
        text = row.cells[column.index]
        return "" if text.casefold() in BLANKS else text

    def is_closed(self, row: Row, column: Column) -> bool:
        """Say whether a student can get no grade in this column."""
        return row.cells[column.index].casefold() in EXCUSES

    def describe(self, row: Row) -> str:
        """Name a row's student for the TA."""
        return f"{self.read_name(row)} ({row.read(*self.id_headings)})".strip()

    def find_own_id(self, name: str, lms_id: str) -> str:
        """Give what a student from this LMS's download has under the first of `id_headings`."""
        return lms_id.removeprefix(self.lms.member_prefix)

    def choose_decimal_mark(self) -> str:
        """Give the mark in the file's own points and grades, or else a full stop."""
        columns = self.find_columns()
        cells = [column.points for column in columns]
        cells += [row.cells[column.index] for column in columns for row in self.students]
        numbers = (NUMBER.fullmatch(text) for text in cells if read_number(text) is not None)
        return next((match["mark"] for match in numbers if match and match["mark"]), ".")

    def prepare_upload(self, rows: Sequence[Row]) -> list[Row]:
        """Give the rows to upload for these students, as the LMS needs them."""
        return list(rows)

    def advise(self) -> str:
        """Say what the TA should know before uploading."""
        return f"This format has not been tried in {self.lms.title}. Check its preview."
