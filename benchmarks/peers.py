"""Set up Otter and nbgrader, each in an environment of its own, with the same notebooks."""

import copy
import csv
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from autograder.course.assignments import Course
from benchmarks.made_up_class import CORE, notebook_with, save
from benchmarks.timing import timed

Sample = Sequence[tuple[str, str, Any]]
Command = list[str | Path]
STACK = ("numpy", "pandas", "scipy", "matplotlib", "seaborn", "ipykernel")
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


def environment(folder: Path, package: str) -> Path:
    """Gives the folder of its commands."""
    pins = [f"{name}=={version(name)}" for name in STACK]
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    install: Command = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, package, *pins], check=True)
    return folder / "bin"


def _code_cells(notebook: Any, set_up: str) -> list[Any]:
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        # Our grader skips the slider and the last look at all answers, so the peers may too.
        cell["source"] = re.sub(r"grader\.(slider|check_all)\(.*", "", cell["source"])
        cell["source"] = set_up if "selfcheck" in cell["source"] else cell["source"]
    return cells


def otter_commands(commands: Path, folder: Path, course: Course, sample: Sample) -> list[Command]:
    for name in CORE:
        (tests := folder / name / "tests").mkdir(parents=True)
        for question in course.assignments[name].master.questions:
            if not question.written:
                case = {"code": f">>> bool({TESTS[question.name]})\nTrue"}
                test = {"name": question.name, "points": 1, "suites": [{"cases": [case]}]}
                (tests / f"{question.name}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")
        subprocess.run([commands / "otter", "generate"], cwd=folder / name, check=True)
    runs: list[Command] = []
    for student, name, notebook in copy.deepcopy(sample):
        _code_cells(notebook, "import otter\ngrader = otter.Notebook()")
        path = save(folder / student / name / f"{name}.ipynb", notebook)
        bundle = folder / name / "autograder.zip"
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
            cell["source"] = f"assert {TESTS[checked[1]]}"
    return notebook


def nbgrader_commands(
    commands: Path, folder: Path, course: Course, sample: Sample
) -> list[Command]:
    """One command grades an assignment's whole sample, which is nbgrader's quickest way."""
    for name in CORE:
        source = _for_nbgrader(notebook_with(course.assignments[name], {}, "source"))
        save(folder / "source" / name / f"{name}.ipynb", source)
        timed([commands / "nbgrader", "generate_assignment", name], folder, cores=1)
    for student, name, notebook in copy.deepcopy(sample):
        save(folder / "submitted" / student / name / f"{name}.ipynb", _for_nbgrader(notebook))
    return [[commands / "nbgrader", "autograde", "--force", name] for name in CORE]


def nbgrader_share(commands: Path, folder: Path) -> float:
    timed([commands / "nbgrader", "export"], folder, cores=1)
    with (folder / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return sum(float(row["score"]) for row in rows) / sum(float(row["max_score"]) for row in rows)
