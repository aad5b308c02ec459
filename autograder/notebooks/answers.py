"""Tell a student's own cells from the handout's, and find their answers without running them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from autograder.course.assignments import Assignment
from autograder.course.question import Question
from autograder.notebooks.cells import (
    Cell,
    Cells,
    find_answer_indexes,
    find_claimed_indexes,
    holds_answer,
    is_as_built,
    normalise_text,
    read_written_answer,
    strip_placeholder,
)
from autograder.notebooks.code import BrokenPart, Code, Identifiers, analyse
from autograder.notebooks.manual import find_manual_answer, find_manual_parts, strip_marks
from autograder.notebooks.script import CodeCell, Script

MAX_CELL_CHARACTERS = 200_000
MAX_CODE_CHARACTERS = 1_000_000
INLINE_PICTURE = re.compile(r"data:image/[\w+.-]{1,20};base64,([\w+/=]+)")
# A comment, a string, or the body of a magic that shows its text.
NOT_CODE = re.compile(
    r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\n]*"|'[^'\n]*'|%%(?:markdown|html|latex)(?s:.*)"""
)
PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg)\b", re.IGNORECASE)
# A label or a short remark in scratch code has fewer.
FEWEST_WORDS = 4


@cache
def _list_handout_cells(assignment: Assignment) -> frozenset[str]:
    return frozenset(normalise_text(cell.source) for cell in assignment.handout)


def _list_handout_lines(assignment: Assignment) -> set[str]:
    return {line for cell in _list_handout_cells(assignment) for line in cell.split("\n")}


def is_handed_out(cell: Cell, assignment: Assignment) -> bool:
    return is_as_built(cell) or normalise_text(cell.source) in _list_handout_cells(assignment)


def read_script(notebook: Cells, assignment: Assignment) -> Script:
    cells: list[CodeCell] = []
    room = MAX_CODE_CHARACTERS
    for index, cell in enumerate(notebook):
        if not cell.is_code:
            continue
        source, too_long = cell.source, len(cell.source) > min(room, MAX_CELL_CHARACTERS)
        if too_long:
            source = source[:1000]
            limits = f"{MAX_CELL_CHARACTERS:,} characters a cell and {MAX_CODE_CHARACTERS:,} in all"
            broken = BrokenPart(1, source, f"was not run: code is limited to {limits}")
            code = Code("", (), (broken,), frozenset(), frozenset())
        else:
            room -= len(source)
            code = analyse(source)
        unchanged = normalise_text(source) in _list_handout_cells(assignment)
        cells.append(
            CodeCell(len(cells) + 1, source, code, unchanged, index, too_long, cell.checks_after)
        )
    return Script(tuple(cells))


def defines(part: BrokenPart, names: Identifiers) -> bool:
    """Whether code that does not parse was meant to give one of the names."""
    either = "|".join(map(re.escape, names))
    return bool(re.search(rf"(?im)^\s*(def\s+({either})\b|({either})\s*(=|<-|\(.*:$))", part.text))


def find_answer_cells(script: Script, names: Identifiers) -> list[CodeCell]:
    """The student's own cells that give one of the names, or try to."""
    return [
        cell
        for cell in script.cells
        if not cell.unchanged
        and (
            any(s.binds & names and not s.is_stub for s in cell.code.statements)
            or any(defines(part, names) for part in cell.code.broken)
        )
    ]


@dataclass(frozen=True)
class Writing:
    """What a student gave for a TA to read."""

    # Empty if there is none, and None if its place can't be found.
    text: str | None
    # Indexes of the notebook's cells.
    cells: tuple[int, ...]


def find_own_writing(notebook: Cells, assignment: Assignment, question: Question) -> Writing:
    """Find a hand-marked answer. The handout's own prompt or stub counts as none."""
    if find_manual_parts(notebook) and not any(cell.id.startswith("answer-") for cell in notebook):
        return _find_own_manual_part(notebook, assignment, question)
    if question.in_code:
        return _find_own_code(notebook, assignment, question)
    text = read_written_answer(notebook, question.name)
    text = "" if text == read_written_answer(assignment.handout, question.name) else text
    return Writing(text, tuple(find_answer_indexes(notebook, question.name)))


def _find_own_manual_part(notebook: Cells, assignment: Assignment, question: Question) -> Writing:
    """Find the answer in a handout that `otter assign` made of the same master."""
    manual = [other for other in assignment.master.questions if other.written]
    filled = find_manual_answer(notebook, [q.prompt for q in manual], manual.index(question))
    if filled is None:
        return Writing(None, ())
    own = tuple(index for index in filled if not is_handed_out(notebook[index], assignment))
    return Writing("\n\n".join(notebook[index].source for index in own), own)


def _find_own_code(notebook: Cells, assignment: Assignment, question: Question) -> Writing:
    """The answer's cells, those added right below them, and any other that gives its names."""
    stubs = set(map(normalise_text, assignment.list_stubs(question.asked_as)))
    giving = find_answer_cells(
        read_script(notebook, assignment), assignment.answer_names[question.name]
    )
    places, inside = {cell.index for cell in giving if cell.index is not None}, False
    for index, cell in enumerate(notebook):
        added = not is_handed_out(cell, assignment) and not cell.id.startswith("answer-")
        is_own = holds_answer(cell.id, question.asked_as)
        is_stub = not cell.id.startswith("answer-") and normalise_text(cell.source) in stubs - {""}
        if inside := is_own or is_stub or (inside and added):
            places.add(index)
    sources = {index: notebook[index].source for index in sorted(places)}
    own = {i: text for i, text in sources.items() if normalise_text(text) not in {*stubs, ""}}
    return Writing("\n\n".join(own.values()) if places else None, tuple(own or sources))


def find_unclaimed_writing(notebook: Cells, assignment: Assignment) -> Writing:
    """The text and pictures that a student added outside every answer's place."""
    claimed, lines = find_claimed_indexes(notebook), _list_handout_lines(assignment)
    claimed |= {index for part in find_manual_parts(notebook) for index in part.indexes}
    asked = {question.name for question in assignment.master.questions if question.is_prose}
    added = {}
    for index, cell in enumerate(notebook):
        if index in claimed or is_handed_out(cell, assignment):
            continue
        new = [
            line
            for line in normalise_text(strip_marks(cell.source)).split("\n")
            if line not in lines
        ]
        text = strip_placeholder("\n".join(new))
        if text and (not cell.is_code or _may_hold_writing(cell.source, text, asked)):
            added[index] = text
    return Writing("\n\n".join(added.values()), tuple(added))


def find_unclaimed_code(notebook: Cells, assignment: Assignment) -> Writing:
    """The code that a student added, and that is neither an answer nor needed for one."""
    script, names = read_script(notebook, assignment), assignment.answer_names
    needed = script.needed_for(frozenset().union(*names.values())) - script.imported
    marked = (question for question in assignment.master.questions if question.written)
    claimed = {
        index
        for question in marked
        for index in find_own_writing(notebook, assignment, question).cells
    }
    handed_out = _list_handout_lines(assignment)
    added = {}
    for cell in script.cells:
        if cell.index is None or cell.index in claimed or cell.unchanged:
            continue
        own = [
            statement
            for statement in cell.code.statements
            if not (statement.is_import or statement.is_grader_call or statement.is_stub)
            and statement.text not in handed_out
            and not script.changes(statement) & needed
        ]
        if (own or cell.code.broken) and not is_handed_out(notebook[cell.index], assignment):
            added[cell.index] = cell.source
    return Writing("\n\n".join(added.values()), tuple(added))


def _may_hold_writing(source: str, added: str, asked: set[str]) -> bool:
    """Whether a code cell has only words, adds some or a picture, or gives a question's name."""
    code = analyse(source[:MAX_CELL_CHARACTERS])
    only_words = all(not s.binds and s.reads <= {"print"} for s in code.statements)
    quoted = NOT_CODE.findall(added[:MAX_CELL_CHARACTERS])
    says = any(len(text.split()) >= FEWEST_WORDS or PICTURE_FILE.search(text) for text in quoted)
    return only_words or says or bool(code.binds & asked)


def digest_pictures(cells: Iterable[Cell]) -> str:
    """Equal for cells that hold the same pictures, and empty for those that hold none."""
    pictures = []
    for cell in cells:
        shown = unquote(cell.source)
        pasted = (b for name, b in cell.attachments.items() if name in shown)
        pictures += [content for bundle in pasted for content in bundle.values()]
        pictures += INLINE_PICTURE.findall(cell.source)
    joined = " ".join("".join(picture.split()) for picture in pictures)
    return hashlib.sha256(joined.encode()).hexdigest() if pictures else ""


def count_attempted(notebook: Cells, assignment: Assignment) -> int:
    """How many questions have an answer of the student's own."""
    script, names = read_script(notebook, assignment), assignment.answer_names
    return sum(
        bool(
            find_own_writing(notebook, assignment, q).text
            if q.written
            else find_answer_cells(script, names[q.name])
        )
        for q in assignment.master.questions
    )
