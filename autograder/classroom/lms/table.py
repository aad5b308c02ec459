"""A CSV file that is written back byte for byte, but for the cells that were set.

The `csv` module forgets quoting and line ends, so it can't do that.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.classroom.results.writing import FORMULA

BOM = "\ufeff"
# A spreadsheet shows these as they are. Moodle writes `-` for no date.
HARMLESS = re.compile(r"\s*(-|[-+][\d.,]+%?)?\s*")


@dataclass
class Row:
    line: int
    # As they stand in the file, with their quotes.
    cells: list[str]
    end: str

    def __getitem__(self, column: int) -> str:
        return self.text(column).strip()

    def text(self, column: int) -> str:
        raw = self.cells[column] if column < len(self.cells) else ""
        return raw[1:-1].replace('""', '"') if raw.startswith('"') else raw


@dataclass
class Table:
    bom: str
    separator: str
    rows: list[Row]

    def set(self, row: Row, column: int, text: str) -> None:
        # Excel drops empty cells from the ends of some rows.
        row.cells += [""] * (column + 1 - len(row.cells))
        quoted = row.cells[column].startswith('"') or re.search(f'["\r\n{self.separator}]', text)
        row.cells[column] = '"' + text.replace('"', '""') + '"' if quoted else text

    def disarm_formulas(self) -> list[Row]:
        """Put an apostrophe before each would-be formula, and give the rows that had one."""
        found = [
            (row, column, text)
            for row in self.rows
            for column in range(len(row.cells))
            if FORMULA.match(text := row.text(column)) and not HARMLESS.fullmatch(text)
        ]
        for row, column, text in found:
            self.set(row, column, f"'{text}")
        return [row for row, _, _ in found]

    def to_bytes(self) -> bytes:
        lines = (self.separator.join(row.cells) + row.end for row in self.rows)
        return (self.bom + "".join(lines)).encode(errors="surrogateescape")


class BrokenQuotes(ValueError):
    """Its text is the number of the line."""


def read_table(data: bytes, separator: str) -> Table:
    # Bytes that are not UTF-8, as in Excel's plain "CSV", pass through untouched.
    text = data.decode(errors="surrogateescape")
    bom = BOM if text.startswith(BOM) else ""
    return Table(bom, separator, list(_rows(text.removeprefix(BOM), separator)))


def _rows(text: str, separator: str) -> Iterator[Row]:
    cell = re.compile(
        rf'("(?:[^"]|"")*+"|(?!")[^{separator}\r\n]*+)([{separator}]|\r\n|\n|\r|\Z)',
    )
    position, line = 0, 1
    while position < len(text):
        cells, end = [], separator
        while end == separator:
            if not (match := cell.match(text, position)):
                raise BrokenQuotes(line)
            cells.append(match[1])
            end, position = match[2], match.end()
        yield Row(line, cells, end)
        line += 1 + sum(each.count("\n") for each in cells)
