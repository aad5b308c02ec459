"""Read a gradebook's numbers, and write new ones in the same way."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

from autograder.classroom.lms.gradebook import Column, Gradebook
from autograder.errors import UserError

HUNDREDTH = Decimal("0.01")
NUMBER = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?P<group>[., '\xa0\u202f])\d{3}(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<part>\d+))?"
)
# A thousand in one country, and one in the next.
AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_number(text: str) -> Decimal | None:
    if AMBIGUOUS.fullmatch(text) or not (match := NUMBER.fullmatch(text)):
        return None
    return Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["part"] or "0"))


def points_of(book: Gradebook, column: Column) -> Decimal:
    values = {read_number(text) for text in column.points}
    if len(values) == 1 and (points := values.pop()):
        return points
    says = " and ".join(f"`{text}`" for text in sorted(column.points) if text) or "nothing"
    raise UserError(
        f"{book.path} does not make clear what `{column.heading}` is out of: it says {says}. "
        "Give the number with --points."
    )


def scaled(earned: float, possible: float, points: Decimal) -> Decimal:
    """To two places, as an LMS shows it. Only a bonus takes it above `points`; rounding can't."""
    exact = Decimal(f"{earned:.6f}")
    if possible:  # an assignment that is all bonus has nothing to scale by
        exact = exact * points / Decimal(f"{possible:.6f}")
    grade = exact.quantize(HUNDREDTH, ROUND_HALF_UP)
    return grade if exact > points else min(grade, most(points))


def most(points: Decimal) -> Decimal:
    return points.quantize(HUNDREDTH, ROUND_DOWN)


def decimal_mark(book: Gradebook) -> str:
    """The one in the file's own numbers. Without any, one that the LMS is sure to read."""
    cells = [text for column in book.columns for text in sorted(column.points)]
    cells += [row[column.index] for column in book.columns for row in book.students]
    for text in cells:
        if not AMBIGUOUS.fullmatch(text) and (match := NUMBER.fullmatch(text)) and match["mark"]:
            return match["mark"]
    return "," if (book.lms, book.table.separator) == ("canvas", ";") else "."
