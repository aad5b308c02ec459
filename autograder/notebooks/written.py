"""Find a written answer in a notebook.

The handout puts an HTML comment on each side of the answer, in cells that students can't edit.
They survive added cells, lost metadata, a reworded master and export as a script.
"""

import hashlib
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from autograder.notebooks.cells import Cell, Cells

PLACEHOLDER = "_Type your answer here, replacing this text._"
END_MARK = "<!-- END ANSWER -->"


def begin_mark(question: str) -> str:
    return f"<!-- BEGIN ANSWER {question} -->"


def answer_cell_id(question: str, number: int = 1) -> str:
    # A cell's id can't have a dot.
    return f"answer-{question}"[:60].replace(".", "-") + (f"--{number}" if number > 1 else "")


def written_answer(notebook: Cells, question: str) -> str | None:
    """The student's text: empty if there is none, and None if its place can't be found."""
    text = "\n\n".join(cell.source for cell in notebook)
    marked = [own_words(found) for found in _between(re.escape(begin_mark(question))).findall(text)]
    # The cell's id finds an answer that was moved away from its question.
    by_id = [own_words(cell.source) for cell in notebook if cell.id == answer_cell_id(question)]
    if not marked and not by_id:
        return None
    parts = list(dict.fromkeys(filter(None, marked)))
    parts += [part for part in by_id if part and not any(part in known for known in parts)]
    return "\n\n".join(parts)


def answer_indexes(notebook: Cells, question: str) -> list[int]:
    """The cells that hold a written answer, or the place for it if it is blank."""
    parts = _marked_parts(notebook, re.escape(begin_mark(question)))
    own = [index for index, cell in enumerate(notebook) if cell.id == answer_cell_id(question)]
    filled = {index for index, part in parts if own_words(part)}
    filled |= {index for index in own if own_words(notebook[index].source)}
    return sorted(filled) or own


def claimed_indexes(notebook: Cells) -> set[int]:
    """The cells that hold an answer to any question, also one of another assignment."""
    parts = _marked_parts(notebook, re.escape(begin_mark("NAME")).replace("NAME", r"\S{1,200}"))
    by_id = {index for index, cell in enumerate(notebook) if cell.id.startswith("answer-")}
    return by_id | {index for index, part in parts if own_words(part)}


def is_as_built(cell: Cell) -> bool:
    """A handout's cell gets its id from its text, so this knows those of any version of it."""
    return cell.id == hashlib.sha256(f"{cell.source}1".encode()).hexdigest()[:12]


def _between(begin: str) -> re.Pattern[str]:
    return re.compile(rf"{begin}(.*?)(?:{END_MARK}|(?=<!-- BEGIN ANSWER)|\Z)", re.DOTALL)


def _marked_parts(notebook: Cells, begin: str) -> Iterator[tuple[int, str]]:
    """The index of each cell that reaches in between the marks, and that part of its text."""
    text = "\n\n".join(cell.source for cell in notebook)
    starts = list(accumulate((len(cell.source) + 2 for cell in notebook), initial=0))
    for found in _between(begin).finditer(text):
        low, high = found.span(1)
        for index in range(bisect(starts, low) - 1, bisect(starts, high)):
            yield index, text[max(low, starts[index]) : min(high, starts[index + 1])]


def own_words(text: str) -> str:
    words = text.replace(PLACEHOLDER, "").replace(PLACEHOLDER.strip("_"), "")
    return words.strip() if words.strip(" \n#_") else ""
