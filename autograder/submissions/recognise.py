"""Tell which assignment a notebook is from its cells; its name and metadata are not asked."""

import re
from dataclasses import dataclass
from functools import cache

from autograder.course.assignments import Assignment, Course
from autograder.notebooks.cells import Cells, same_text

CHECKED = re.compile(r"""\.check\(\s*["'](\w+)["']""")
DEFINED = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
NAMED = re.compile(r"""\bNotebook\(\s*["'](\w+)["']""")
ENOUGH_EVIDENCE = 3


@dataclass(frozen=True)
class _Traits:
    cells: frozenset[str]
    checked: frozenset[str]
    defined: frozenset[str]
    named: frozenset[str]


def _traits(notebook: Cells) -> _Traits:
    code = "\n".join(cell.source for cell in notebook if cell.is_code)
    return _Traits(
        frozenset(same_text(cell.source) for cell in notebook if len(cell.source) > 60),
        frozenset(CHECKED.findall(code)),
        frozenset(function or value for function, value in DEFINED.findall(code)),
        frozenset(NAMED.findall(code)),
    )


@cache
def _handouts(course: Course) -> dict[str, _Traits]:
    built = [each for each in course.assignments.values() if each.handout_path.is_file()]
    traits = {each.name: _traits(each.handout) for each in built}
    # A cell that several handouts share, such as the imports, says nothing.
    return {
        name: _Traits(
            own.cells.difference(*(other.cells for other in traits.values() if other is not own)),
            own.checked,
            own.defined,
            own.named,
        )
        for name, own in traits.items()
    }


def assignments_in(notebook: Cells, course: Course) -> list[Assignment]:
    """Every assignment that the notebook is to be graded for."""
    return [*filter(None, [recognise(notebook, course)])]


def recognise(notebook: Cells, course: Course) -> Assignment | None:
    """The assignment with most in common with the notebook, if any has enough."""
    seen = _traits(notebook)
    evidence = {
        name: 3 * len(seen.defined & handout.checked)
        + 2 * len(seen.checked & handout.checked)
        + len(seen.cells & handout.cells)
        + 3 * (name in seen.named)
        for name, handout in _handouts(course).items()
    }
    best = max(evidence, key=lambda name: evidence[name], default=None)
    return course.assignments[best] if best and evidence[best] >= ENOUGH_EVIDENCE else None
