"""Tell which assignment a notebook is from its cells."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from autograder.course.assignments import POSSIBLE, SURE, Assignment, Course
from autograder.notebooks.cells import Cells, normalise_text

CHECKED = re.compile(r"""\.check\(\s*["']([\w.-]+)["']""")
DEFINED = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
NAMED = re.compile(r"""\bNotebook\(\s*["']([\w-]+)["']""")
ONLY_IMPORTS = re.compile(r"((import|from) .*(\n|\Z))*")
ENOUGH_EVIDENCE = 3
# Another course may well share a name or two with ours, but hardly this many.
ENOUGH_NAMES = 3


@dataclass(frozen=True)
class _Traits:
    cells: frozenset[str]
    checked: frozenset[str]
    defined: frozenset[str]
    named: frozenset[str]


def _read_traits(notebook: Cells) -> _Traits:
    code = "\n".join(cell.source for cell in notebook if cell.is_code)
    return _Traits(
        frozenset(normalise_text(cell.source) for cell in notebook if len(cell.source) > 60),
        frozenset(CHECKED.findall(code)),
        frozenset(function or value for function, value in DEFINED.findall(code)),
        frozenset(NAMED.findall(code)),
    )


@cache
def _read_handouts(course: Course) -> dict[str, _Traits]:
    built = [own for own in course.own.values() if own.handout_path.is_file()]
    traits = {own.name: _read_handout_traits(own) for own in built}
    # A cell that several handouts share, such as the imports, says nothing.
    counts = Counter(cell for own in traits.values() for cell in own.cells)
    shared = {cell for cell, count in counts.items() if count > 1}
    return {name: replace(own, cells=own.cells - shared) for name, own in traits.items()}


def find_assignments(notebook: Cells, course: Course) -> list[Assignment]:
    """List every assignment that the notebook is to be graded for, the likeliest first."""
    likenesses = {adopted: adopted.likeness(notebook) for adopted in course.adopted.values()}
    likeliest = sorted(likenesses, key=lambda adopted: -likenesses[adopted])[:1]
    best = None if max(likenesses.values(), default=0) >= SURE else recognise(notebook, course)
    if best is None:
        return [adopted for adopted in likeliest if likenesses[adopted] >= POSSIBLE]
    seen, handouts = _read_traits(notebook), _read_handouts(course)
    taken = handouts[best.name].checked

    def is_there_too(name: str, own: _Traits) -> bool:
        """A function and a cell or two, copied from last week's work, do not hand that in again."""
        has_cells = _has_most_of(own.cells, seen.cells)
        has_checks = _has_most_of(own.checked - taken, seen.checked)
        has_answers = bool(seen.defined & own.checked - taken)
        return has_cells or (has_answers and (has_checks or name in seen.named))

    others = (name for name, own in handouts.items() if is_there_too(name, own))
    return [best, *(course.assignments[name] for name in others if name != best.name)]


def _has_most_of(whole: frozenset[str], seen: frozenset[str]) -> bool:
    return len(whole & seen) >= max(2, len(whole) / 2)


def find_weak_tie(notebook: Cells, assignment: Assignment) -> frozenset[str]:
    """Give the names that the notebook shares with the assignment, if nothing else ties them."""
    seen, own = _read_traits(notebook), _read_handout_traits(assignment)
    names = seen.defined & own.checked
    ids = {cell.id for cell in assignment.handout if cell.id.startswith("answer-")}
    signs = (
        assignment.name in seen.named,
        seen.checked & own.checked,
        any(not ONLY_IMPORTS.fullmatch(cell) for cell in seen.cells & own.cells),
        any(cell.id in ids for cell in notebook),
        len(names) >= ENOUGH_NAMES,
    )
    return frozenset() if any(signs) else names


@cache
def _read_handout_traits(assignment: Assignment) -> _Traits:
    return _read_traits(assignment.handout)


def recognise(notebook: Cells, course: Course) -> Assignment | None:
    """Find the assignment with most in common with the notebook, if any has enough."""
    seen = _read_traits(notebook)
    evidence = {
        name: 3 * len(seen.defined & handout.checked)
        + 2 * len(seen.checked & handout.checked)
        + len(seen.cells & handout.cells)
        + 3 * (name in seen.named)
        for name, handout in _read_handouts(course).items()
    }
    best = max(evidence, key=lambda name: evidence[name], default=None)
    return course.assignments[best] if best and evidence[best] >= ENOUGH_EVIDENCE else None
