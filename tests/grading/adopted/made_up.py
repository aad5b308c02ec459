"""Made-up assignments in Otter's and nbgrader's formats, and students' copies of them."""

import json
from pathlib import Path

from autograder.course.adopted import read_autograder
from autograder.disk import zipped
from autograder.grading.engine import grade
from autograder.notebooks.cells import cells_of

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
OTTER_SET_UP = "import otter\ngrader = otter.Notebook()"
# It stands in hidden tests only, so it must reach no student.
SECRET = "918273"


def cell(source, kind="code", **metadata):
    rest = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, **rest}


def document(cells):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    return {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 4}


def write_notebook(path: Path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document(cells)))
    return path


def public(code, **settings):
    return {"code": code, "hidden": False, **settings}


def hidden(code, **settings):
    return {"code": code, "hidden": True, **settings}


def ok_test(name, *cases, **settings):
    test = {"name": name, "suites": [{"cases": list(cases), "type": "doctest"}], **settings}
    return f"OK_FORMAT = True\n\ntest = {test!r}\n"


def write_otter(path: Path, tests, files=None, **config):
    contents = {f"tests/{name}.py": text for name, text in tests.items()}
    contents |= {f"files/{name}": text for name, text in (files or {}).items()}
    contents |= {"otter_config.json": json.dumps(config), "run_autograder": ""}
    path.write_bytes(zipped({name: text.encode() for name, text in contents.items()}))
    return path


def graded_cell(grade_id, source, kind="code", **settings):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return cell(source, kind, nbgrader={**flags, "grade_id": grade_id, **settings})


def answer(grade_id, source):
    return graded_cell(grade_id, source, solution=True)


def asserting(grade_id, source, points=1, hidden=""):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return graded_cell(grade_id, source + region, grade=True, locked=True, points=points)


def handed_in(source_cells, **changes):
    """A student's copy: the solutions and no hidden tests, but for changes by id. None deletes."""
    cells = []
    for each in document(source_cells)["cells"]:
        text = each["source"].split("\n### BEGIN HIDDEN TESTS")[0]
        text = changes.get(each["metadata"].get("nbgrader", {}).get("grade_id"), text)
        cells += [] if text is None else [{**each, "source": text}]
    return cells


def result_of(cells, autograder: Path, sandbox, beside=None):
    assignment = read_autograder(autograder, autograder.parent)
    return grade(cells_of(document(cells)), assignment, sandbox, beside=beside)


def scores(result):
    return {each.name.rpartition("/")[2]: each.score for each in result.questions}


def question(result, name):
    return next(each for each in result.questions if each.name.rpartition("/")[2] == name)
