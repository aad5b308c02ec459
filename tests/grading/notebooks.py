"""Grade made-up notebooks in this process."""

from dataclasses import replace

from autograder.grading.engine import grade
from tests.support import COURSE, code, position

GAUSS = "def gauss_sum(n):\n    return sum(range(n + 1))"
WRONG_GAUSS = "def gauss_sum(n):\n    return n"


def graded(sandbox, name, cells, course=COURSE, **options):
    return grade(tuple(cells), course.assignments[name], sandbox, **{"pictures": False, **options})


def question(result, name):
    return next(each for each in result.questions if each.name == name)


def lost(result):
    """The coded questions that did not pass, with their outcomes."""
    return {q.name: q.outcome for q in result.questions if q.outcome != "passed" and not q.written}


def above(cells, text, *added):
    at = position(cells, text)
    return [*cells[:at], *(code(c) if isinstance(c, str) else c for c in added), *cells[at:]]


def changed(cells, text, **fields):
    at = position(cells, text)
    return [*cells[:at], replace(cells[at], **fields), *cells[at + 1 :]]
