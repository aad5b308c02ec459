"""Tell whether a notebook is a copy of an adopted assignment, and how much of it was worked."""

import re
from collections.abc import Iterable
from functools import cache

from autograder.course.formats.adopted import (
    Adopted,
    NbgraderAssignment,
    OtterAssignment,
    SourceNotebook,
)
from autograder.notebooks.cells import Cells, same_text
from autograder.notebooks.code import ANY_NAME, WORD, Identifiers
from autograder.notebooks.script import read_script
from autograder.submissions.adopted.restoring import restore

CHECKED = re.compile(r"""\.check\(\s*["']([^"'\n]+)["']""")
NAMED = re.compile(r"""\bNotebook\(\s*["']([^"'\n]+)\.ipynb""")
AS_CODE = re.compile(r"`[^`]+`")
# A likeness runs from 0 to 1. Below SURE, it may be another assignment with the same habits.
SURE = 0.5
POSSIBLE = 0.25


def likeness(notebook: Cells, assignment: Adopted) -> float:
    if isinstance(assignment, OtterAssignment):
        return _otter_likeness(notebook, assignment)
    assert isinstance(assignment, NbgraderAssignment)
    return max(_source_likeness(notebook, each) for each in assignment.notebooks)


def source_of(notebook: Cells, assignment: NbgraderAssignment) -> SourceNotebook:
    return max(assignment.notebooks, key=lambda each: _source_likeness(notebook, each))


def is_ungraded_part(notebook: Cells, assignment: NbgraderAssignment) -> bool:
    """Whether it is a copy of one of the source's notebooks that have no graded cell."""
    best = max((_source_likeness(notebook, each) for each in assignment.ungraded), default=0)
    return best >= SURE and best > likeness(notebook, assignment)


def _share(wanted: Identifiers, seen: Iterable[str]) -> float:
    return len(wanted.intersection(seen)) / len(wanted) if wanted else 0


def _otter_likeness(notebook: Cells, assignment: OtterAssignment) -> float:
    """The zip has no handout, so this goes by the names that the tests use, and by the checks."""
    # In prose, only what is set as code names a variable.
    text = "\n".join(
        c.source if c.is_code else " ".join(AS_CODE.findall(c.source)) for c in notebook
    )
    names = frozenset().union(*assignment.names.values())
    # Any notebook has an `x` or a `df`.
    telling = frozenset(name for name in names if len(name) > 2) or names
    by_names = _share(telling, WORD.findall(text))
    checked, tests = set(CHECKED.findall(text)), set(assignment.checked_as)
    by_checks = len(checked & tests) / len(checked | tests)
    # Every other lab has a `q1` too, so checks alone say little, unless there is nothing else.
    by_tests = max(0.8 * by_names + 0.2 * by_checks, 0.9 * by_names) if telling else by_checks
    # Each check that it has and we lack speaks for another assignment.
    by_tests *= len(checked & tests) / len(checked) if checked else 1
    return max(by_tests, SURE * (assignment.name in NAMED.findall(text)))


@cache
def _source_traits(source: SourceNotebook) -> tuple[Identifiers, Identifiers, Identifiers]:
    ids = frozenset(cell.grade_id for cell in source.handout) - {""}
    given = (it.released.source for it in source.cells if it.role != "answer")
    return ids, frozenset(map(same_text, given)) - {""}, frozenset().union(*source.names.values())


def _source_likeness(notebook: Cells, source: SourceNotebook) -> float:
    """Instructors copy last week's notebook with its ids, and some editors drop every id."""
    ids, texts, names = _source_traits(source)
    by_ids = _share(ids, (cell.grade_id for cell in notebook))
    # A handout may have nothing but stubs and tests that are wholly hidden.
    by_text = _share(texts, (same_text(cell.source) for cell in notebook)) if texts else by_ids
    by_names = _share(names, WORD.findall("\n".join(cell.source for cell in notebook)))
    if by_ids < SURE and any(cell.grade_id for cell in notebook) and by_text < 0.8:
        # It has the ids of another assignment, and shares only such text as a course's header.
        return 0.5 * by_ids * by_names
    return max(0.4 * by_ids + 0.4 * by_text + 0.2 * by_names, 0.9 * by_text)


def attempted(notebook: Cells, assignment: Adopted) -> int:
    """How many answers are the student's own."""
    if isinstance(assignment, NbgraderAssignment):
        return len(restore(notebook, source_of(notebook, assignment)).worked)
    statements = [step.statement for step in read_script(notebook, assignment).steps]
    is_stub = {name: each.is_stub for each in statements for name in each.binds}
    states = ([is_stub[n] for n in names if n in is_stub] for names in assignment.names.values())
    count = sum(bool(stubs) and not any(stubs) for stubs in states)
    # The answers may be in a module of the student's.
    return max(count, int(ANY_NAME in is_stub))
