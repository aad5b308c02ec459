"""Set up Otter and nbgrader, each in an environment of its own, with the same notebooks."""

import copy
import csv
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from autograder.course.assignments import Assignment, Course
from benchmarks.made_up_class import CORE, notebook_with, save
from benchmarks.timing import timed

Sample = Sequence[tuple[str, str, Any]]
Command = list[str | Path]
STACK = ("numpy", "pandas", "scipy", "matplotlib", "seaborn", "ipykernel")
OTTER, NBGRADER = "otter-grader==7.0.0", "nbgrader==0.9.6"
# The peers' environments and Otter's zips are slow to make, so they are kept between runs.
KEPT = Path(tempfile.gettempdir(), "smac-benchmarks")
# Ordinary tests, as a course would write them for these tools. They are far weaker than ours.
TESTS = {
    "fib_length": "fib_length == 10",
    "fib_sum": "fib_sum == 88",
    "fib_product": "fib_product == 0",
    "fib_diffs": "list(fib_diffs(np.array([3, 10, 8]))) == [7, -2]",
    "one_to_100": "list(one_to_100) == list(range(1, 101))",
    "gauss_sum": "gauss_sum(7) == 28 and gauss_sum(100) == 5050",
    "gauss_at_100": "gauss_at_100 == 5050",
    "sum_of_squares": "round(sum_of_squares(100)) == 338350",
    "squares_at_100": "round(squares_at_100) == 338350",
    "what_checking_shows": "what_checking_shows == 'c'",
    "sum_evens": "sum_evens(7) == 12 and sum_evens(100) == 2550",
    "test_sum_evens": "test_sum_evens(lambda n: n // 2 * (n // 2 + 1)) is not False",
    "without_replacement": "without_replacement == 'b'",
    "proportion_heads": "0.47 < proportion_heads(10000) < 0.53",
    "biased_heads": "0.17 < biased_heads(10000, 0.2) < 0.23",
    "plot_estimates": "callable(plot_estimates)",
    "uniform_guess": "abs(uniform_guess + 0.5) < 0.05",
    "estimate_pi": "3.05 < estimate_pi(10000) < 3.23",
    "plot_darts": "callable(plot_darts)",
    "darts_needed": "darts_needed == 'd'",
}


def _test(question: str) -> str:
    """Outside the core notebooks it asks only for an answer, which costs the peers nothing."""
    return TESTS.get(question, f"{question} is not ...")


def environment(package: str) -> Path:
    """Gives the folder of its commands."""
    pins = [f"{name}=={version(name)}" for name in STACK]
    folder = KEPT / package.replace("==", "-")
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    install: Command = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, package, *pins], check=True)
    return folder / "bin"


def _code_cells(notebook: Any, set_up: str) -> list[Any]:
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        # Our grader skips the slider and the last look at all answers, so the peers may too.
        cell["source"] = re.sub(r"grader\.(slider|check_all|hint)\(.*", "", cell["source"])
        cell["source"] = set_up if "selfcheck" in cell["source"] else cell["source"]
    return cells


def _otter_zip(commands: Path, assignment: Assignment) -> Path:
    files = {name: path.read_bytes() for name, path in assignment.master.files.items()}
    data = sorted({Path(name).parts[0] for name in files})
    for question in assignment.master.questions:
        if not question.written:
            case = {"code": f">>> bool({_test(question.name)})\nTrue"}
            test = {"name": question.name, "points": 1, "suites": [{"cases": [case]}]}
            files[f"tests/{question.name}.py"] = f"OK_FORMAT = True\ntest = {test!r}\n".encode()
    folder = KEPT / "zips" / hashlib.sha256(repr((OTTER, files)).encode()).hexdigest()
    if not (folder / "autograder.zip").exists():
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        subprocess.run([commands / "otter", "generate", *data], cwd=folder, check=True)
    return folder / "autograder.zip"


def otter_commands(folder: Path, course: Course, sample: Sample) -> list[Command]:
    commands = environment(OTTER)
    runs: list[Command] = []
    for student, name, notebook in copy.deepcopy(sample):
        _code_cells(notebook, "import otter\ngrader = otter.Notebook()")
        path = save(folder / student / name / f"{name}.ipynb", notebook)
        bundle = _otter_zip(commands, course.assignments[name])
        runs.append([commands / "otter", "run", "-a", bundle, "-o", path.parent, path])
    return runs


def otter_share(folder: Path) -> float:
    """Of the points, how many were given."""
    results = [json.loads(path.read_bytes()) for path in folder.glob("*/*/results.json")]
    tests = [test for result in results for test in result["tests"] if "score" in test]
    return sum(test["score"] for test in tests) / sum(test["max_score"] for test in tests)


def _for_nbgrader(notebook: Any) -> Any:
    for cell in _code_cells(notebook, ""):
        checked = re.match(r'grader\.check\("(\w+)"\)', cell["source"])
        if checked or cell["id"].startswith("answer-"):
            role = {"grade": bool(checked), "solution": not checked, "locked": bool(checked)}
            about = {"grade_id": cell["id"], "schema_version": 3, "task": False, **role}
            cell["metadata"] = {"nbgrader": about | ({"points": 1} if checked else {})}
        if checked:
            cell["source"] = f"assert {_test(checked[1])}"
    return notebook


def nbgrader_commands(folder: Path, course: Course, sample: Sample) -> list[Command]:
    """One command grades an assignment's whole sample, which is nbgrader's quickest way."""
    commands = environment(NBGRADER)
    for name in CORE:
        source = _for_nbgrader(notebook_with(course.assignments[name], {}, "source"))
        save(folder / "source" / name / f"{name}.ipynb", source)
        timed([commands / "nbgrader", "generate_assignment", name], folder, cores=1)
    for student, name, notebook in copy.deepcopy(sample):
        save(folder / "submitted" / student / name / f"{name}.ipynb", _for_nbgrader(notebook))
    return [[commands / "nbgrader", "autograde", "--force", name] for name in CORE]


def nbgrader_share(folder: Path) -> float:
    timed([environment(NBGRADER) / "nbgrader", "export"], folder, cores=1)
    with (folder / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return sum(float(row["score"]) for row in rows) / sum(float(row["max_score"]) for row in rows)
