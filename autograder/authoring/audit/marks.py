"""`harmless.txt`: one line for each change that may keep its points."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from autograder.authoring.audit.findings import Tried

MARKS_FILE = "harmless.txt"
ANY_ANSWER = "*"


def mark_for(tried: Tried, label: str | None = None) -> str:
    """It names no line number, so it survives edits to any other line."""
    change = tried.change
    repeat = f" ({change.repeat})" if change.repeat > 1 else ""
    return f"{tried.question}/{label or tried.label}: {change.before} => {change.after}{repeat}"


def read_marks(folder: Path) -> dict[str, str]:
    """Each line that holds a mark, by its place."""
    path = folder / MARKS_FILE
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    lines = enumerate(map(str.strip, text.splitlines()), start=1)
    return {f"{path}:{n}": line for n, line in lines if line and not line.startswith("#")}


def fits(line: str, tried: Tried) -> bool:
    # Code may hold a `#` of its own, so the reason is whatever follows the mark.
    bare, marks = _unspaced(line), (mark_for(tried), mark_for(tried, ANY_ANSWER))
    return any(f"{bare}#".startswith(f"{_unspaced(mark)}#") for mark in marks)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def stale(marks: dict[str, str], kept: Sequence[Tried], skipped: Collection[str]) -> Iterator[str]:
    """Marks that fit no change that keeps its points, but for those of `skipped` questions."""
    for place, line in marks.items():
        if line.partition("/")[0] not in skipped and not any(fits(line, each) for each in kept):
            yield f"{place}: {line}"
