"""Find a written answer in a notebook.

The handout puts an HTML comment on each side of the answer, in cells that students can't edit.
They survive added cells, lost metadata, a reworded master and export as a script.
"""

import re

from autograder.notebooks.cells import Cells

PLACEHOLDER = "_Type your answer here, replacing this text._"
END_MARK = "<!-- END ANSWER -->"


def begin_mark(question: str) -> str:
    return f"<!-- BEGIN ANSWER {question} -->"


def answer_cell_id(question: str, number: int = 1) -> str:
    return f"answer-{question}"[:60] + (f"--{number}" if number > 1 else "")


def written_answer(notebook: Cells, question: str) -> str | None:
    """The student's text: empty if there is none, and None if its place can't be found."""
    text = "\n\n".join(cell.source for cell in notebook)
    between = rf"{re.escape(begin_mark(question))}(.*?)(?:{END_MARK}|<!-- BEGIN ANSWER|\Z)"
    marked = [_own_words(found) for found in re.findall(between, text, re.DOTALL)]
    # The cell's id finds an answer that was moved away from its question.
    by_id = [_own_words(cell.source) for cell in notebook if cell.id == answer_cell_id(question)]
    if not marked and not by_id:
        return None
    parts = list(dict.fromkeys(filter(None, marked)))
    parts += [part for part in by_id if part and not any(part in known for known in parts)]
    return "\n\n".join(parts)


def _own_words(text: str) -> str:
    words = text.replace(PLACEHOLDER, "").replace(PLACEHOLDER.strip("_"), "")
    return words.strip() if words.strip(" \n#_") else ""
