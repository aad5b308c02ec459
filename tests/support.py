"""Made-up notebooks and courses, and a way to run the real command."""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.answers import solved
from autograder.course.assignments import Course
from autograder.notebooks.cells import Cell
from tests.warm import ForkedCommand

ROOT = Path(__file__).parents[1]
COURSE = Course(ROOT)
CORE = ["fib_diffs", "gauss_sums", "even_loop", "proportion_heads", "estimate_pi"]
# For code that fills memory, which some machines do very slowly.
AMPLE_TIME = {"call_seconds": 200, "statement_seconds": 200, "question_seconds": 400}
SMAC = str(Path(sys.executable).with_name("smac"))


def slow_unless_core(names):
    """For `parametrize`: the default run tries the core assignments, and `-m slow` the others."""
    return [name if name in CORE else pytest.param(name, marks=pytest.mark.slow) for name in names]


def worked(name, **answers):
    """The cells of a handout with the solutions, or the given answers, filled in."""
    return list(solved(COURSE.assignments[name], answers))


def code(source, run_order=0):
    return Cell(source, is_code=True, run_order=run_order)


def position(cells, text):
    return next(index for index, cell in enumerate(cells) if cell.is_code and text in cell.source)


def without_checks(cells):
    return [cell for cell in cells if not cell.source.startswith("grader.check")]


def notebook_text(cells):
    made = [
        (new_code_cell if cell.is_code else new_markdown_cell)(
            cell.source, id=cell.id or f"added-{index}"
        )
        for index, cell in enumerate(cells)
    ]
    for cell, saved in zip(cells, made, strict=True):
        if cell.run_order:
            saved.execution_count = cell.run_order
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return nbformat.writes(new_notebook(cells=made, metadata={"kernelspec": kernel}))


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook_text(cells), encoding="utf-8")
    return path


def copy_course(folder, names, **limits):
    """A built course with some of our assignments, under other limits if given."""
    for name in names:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "solutions" / name, folder / "solutions" / name, ignore=ignore)
        (folder / "assignments").mkdir(exist_ok=True)
        shutil.copy(ROOT / "assignments" / f"{name}.ipynb", folder / "assignments")
        if limits:
            master = folder / "solutions" / name / f"{name}.md"
            replace_in(
                master,
                "# ASSIGNMENT CONFIG\n",
                f"# ASSIGNMENT CONFIG\n{yaml.dump({'limits': limits})}",
            )
    return folder


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, f"{old!r} is not in {path}"
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def smac(*arguments, cwd=ROOT, environment=(), before=""):
    return ForkedCommand(arguments, cwd, environment, before).wait()


def smac_afresh(*arguments, cwd=ROOT, **options):
    """In a new process with a sandbox of its own, for a test that is about either."""
    command = [SMAC, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, **options)


def endless_sleep(number):
    """A command by which to find a process. No other run of the tests has the same one."""
    return ["sleep", f"{86_400 + number}.{os.getpid()}"]


def processes_running(command):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == command]


def eventually(condition):
    """Waits far longer than a busy machine needs. A test that passes never waits it out."""
    deadline = time.monotonic() + 240
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


def read_scores(out):
    with (out / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
