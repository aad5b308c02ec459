"""Read a gradebook file, and tell from its headings which LMS it is from."""

from pathlib import Path

from autograder.classroom.lms import blackboard, brightspace, canvas, moodle
from autograder.classroom.lms.gradebook import Gradebook, plain
from autograder.classroom.lms.table import BrokenQuotes, Row, Table, read_table
from autograder.errors import UserError

FORMATS = (moodle.GRADEBOOK, canvas.GRADEBOOK, brightspace.GRADEBOOK, blackboard.GRADEBOOK)
SEPARATORS = ",;\t|"
LARGEST_BYTES = 50 * 2**20
UNKNOWN = (
    "is neither Canvas's gradebook (Grades, Export), with the columns `Student` and `ID`, nor "
    "Moodle's grading worksheet in English (the assignment's Download grading worksheet), with "
    "`Identifier` and `Grade`, nor Blackboard's or Brightspace's. From a spreadsheet, save it as "
    "CSV UTF-8."
)


def read_gradebook(path: Path) -> Gradebook:
    if path.stat().st_size > LARGEST_BYTES:
        raise UserError(f"{path} is over {LARGEST_BYTES // 2**20} MB, so it is no gradebook.")
    data, broken = path.read_bytes(), []
    if b"\0" in data:
        raise UserError(f"{path} is not CSV text. Open it in a spreadsheet, and save as CSV UTF-8.")
    for separator in SEPARATORS:
        try:
            table = read_table(data, separator)
        except BrokenQuotes as error:
            broken.append(error.args[0])
            continue
        for header in table.rows:
            headings = {plain(header[at]): at for at in reversed(range(len(header.cells)))}
            for each in FORMATS:
                if len(headings) > 1 and each.fits(headings.keys()):
                    book = Gradebook(
                        path, each, table, header, headings, _body(path, table, header)
                    )
                    _ = book.columns  # a format refuses here what it can't fill
                    return book
    if len(broken) == len(SEPARATORS):
        raise UserError(f"{path}, line {max(broken)}: a quote is not closed. Download it again.")
    raise UserError(f"{path} {UNKNOWN}")


def _body(path: Path, table: Table, header: Row) -> list[Row]:
    rows = [row for row in table.rows if row.line > header.line]
    for row in rows:
        # A stray separator moves the row's cells, and its grade would land in the wrong one.
        if len(row.cells) > len(header.cells) and any(row[at] for at in range(len(row.cells))):
            raise UserError(
                f"{path}, line {row.line} has more cells than there are headings. "
                "Download it again."
            )
    return rows
