"""Find the manual questions in a handout that `otter assign` made.

Otter puts an HTML comment above each of them and another below, with neither a name nor points. So
a question is known by its prompt.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from autograder.notebooks.cells import Cell, Cells, normalise_text, strip_placeholder

BEGIN = "<!-- BEGIN QUESTION -->"
END = "<!-- END QUESTION -->"
ONLY_A_CHECK = re.compile(r"grader\.check\([^()]*\)")
# The comments, and the line that `show_question_points` adds to a prompt.
MARKS = re.compile(rf"{BEGIN}|{END}|^_Points:_ [\d.]+$", re.MULTILINE)
WORDS_IN_A_NAME = 5


@dataclass(frozen=True)
class ManualPart:
    # The rest of the cell that has the opening comment, and that cell's index.
    prompt: str
    start: int
    # The indexes of the cells below it, up to the closing comment.
    indexes: tuple[int, ...]
    has_code: bool


def find_manual_parts(notebook: Cells) -> list[ManualPart]:
    prose = {index: cell.source for index, cell in enumerate(notebook) if not cell.is_code}
    edges = [index for index, text in prose.items() if BEGIN in text or END in text]
    parts = []
    for start, end in zip(edges, [*edges[1:], len(notebook)], strict=False):
        if BEGIN not in prose[start]:
            continue
        below = [i for i in range(start + 1, end) if not _is_only_a_check(notebook[i])]
        # Otter puts a comment at the top of its cell, so any words above one are the student's.
        if end in prose and re.split(f"{BEGIN}|{END}", prose[end])[0].strip():
            below.append(end)
        prompt = prose[start].partition(BEGIN)[2].replace(END, "").strip()
        has_code = any(notebook[index].is_code for index in below)
        parts.append(ManualPart(prompt, start, tuple(below), has_code))
    return parts


def _is_only_a_check(cell: Cell) -> bool:
    return cell.is_code and bool(ONLY_A_CHECK.fullmatch(cell.source.strip()))


def strip_marks(text: str) -> str:
    """Take out what `otter assign` added to a cell of the master."""
    return MARKS.sub("", text)


def name_prompt(prompt: str) -> str:
    """Name a question by its first words.

    >>> name_prompt("**Question 2.1.** Why does the chart rise?")
    'question_2_1_why_does'
    """
    words = re.findall(r"[^\W_]+", strip_marks(prompt[:1000]).lower())
    return "_".join(words[:WORDS_IN_A_NAME])[:40] or "manual"


def find_manual_answer(
    notebook: Cells, prompts: Sequence[str], number: int
) -> tuple[int, ...] | None:
    """Find the cells that a student filled for `prompts[number]`; None if its place is lost.

    `prompts` has those of all the manual questions in order, which tells equal ones apart.
    """
    parts = find_manual_parts(notebook)
    names = [name_prompt(prompt) for prompt in prompts]
    found = [name_prompt(part.prompt) for part in parts]
    for _, start, end, found_start, found_end in SequenceMatcher(None, names, found).get_opcodes():
        # Equally many unlike prompts in the same place have been reworded.
        if start <= number < end and end - start == found_end - found_start:
            return _list_filled_cells(
                notebook, parts[found_start + number - start], prompts[number]
            )
    return None


def _list_filled_cells(notebook: Cells, part: ManualPart, prompt: str) -> tuple[int, ...]:
    def is_filled(text: str) -> bool:
        lines = normalise_text(strip_placeholder(strip_marks(text))).splitlines()
        return not {"...", *normalise_text(prompt).splitlines()}.issuperset(lines)

    # Some editors let a student type into the prompt's own cell.
    first = [part.start] if is_filled(part.prompt) else []
    return (*first, *(index for index in part.indexes if is_filled(notebook[index].source)))
