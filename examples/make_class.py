"""Write the made-up class in `class/` from the handouts and each assignment's known answers."""

import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from autograder.authoring.answers import solved
from autograder.course.assignments import Course, load_module

HERE = Path(__file__).parent
COURSE = Course(HERE.parent)
CORE = ["fib_diffs", "gauss_sums", "even_loop", "proportion_heads", "estimate_pi"]

# For each student, the label in answers.py of each answer that is not the model solution.
LABELS = {
    "all-right": {},
    "plain-python": {
        "fib_diffs": "index-comprehension",
        "gauss_sum": "recursive",
        "sum_of_squares": "while-countdown",
        "sum_evens": "accumulator-named-sum",
        "test_sum_evens": "returns-a-verdict",
        "proportion_heads": "from-import-randint",
        "biased_heads": "uniform-below-p",
        "plot_estimates": "bar-for-each-value",
        "estimate_pi": "full-square-sqrt-while",
        "plot_darts": "colour-map-and-circle",
    },
    "near-misses": {
        "fib_diffs": "wraps-around",
        "gauss_sum": "stops-early",
        "sum_of_squares": "caret-is-xor",
        "sum_evens": "rule-builtin-sum",
        "test_sum_evens": "only-even-n",
        "proportion_heads": "biased-049",
        "plot_estimates": "no-labels",
        "estimate_pi": "same-x-and-y",
        "darts_needed": "twice",
    },
    "accidents": {},
    "unfinished": {"gauss_sum": "prints-only", "proportion_heads": "fixed-seed-inside"},
    "wrong-files": {"sum_evens": "overshoots-odd-n", "estimate_pi": "forgets-the-4"},
}
WRITTEN = {
    "plain-python": {
        "diff_pattern": "They are the Fibonacci numbers again, two places behind.",
        "seven_heads": "My histogram has a tall bar at 0.7, so a fair coin often does that.",
    },
    "near-misses": {
        "diff_pattern": "They get bigger.",
        "seven_heads": "7 is more than 5, so it is bent.",
    },
}
SCRATCH_CELLS = {
    "fib_diffs": "from google.colab import drive\nimport numpy as np",
    "gauss_sums": "sum = 0\ngauss_sum = gauss_sum(100)",
    "even_loop": 'n = input("n? ")\nimport os\nos._exit(1)',
    "proportion_heads": "%matplotlib inline\n%pip install seaborn",
    "estimate_pi": "darts = np.ones(10**10)",
}
# The first question that `unfinished` leaves blank. The other handouts are untouched.
STOPS_AT = {"gauss_sums": "sum_of_squares", "proportion_heads": "plot_estimates"}
FILE_NAMES = {"gauss_sums": "hw (1).ipynb", "even_loop": "even_loop.ipynb.txt"}


def answers_of(student: str, name: str) -> dict[str, str]:
    assignment = COURSE.own[name]
    known = load_module(assignment.folder, "answers").ANSWERS
    chosen = {a.question: a.source for a in known if LABELS[student].get(a.question) == a.label}
    if (student, name) == ("accidents", "fib_diffs"):
        chosen["fib_diffs"] = "def fib_diffs(values)\n    return np.diff(values)"
    return chosen | WRITTEN.get(student, {})


def notebook_text(student: str, name: str) -> str:
    assignment = COURSE.own[name]
    notebook = nbformat.read(assignment.handout_path, as_version=4)
    cells = solved(assignment, answers_of(student, name))
    if student == "unfinished":
        ids = [cell.id for cell in cells]
        cells = cells[: ids.index(f"answer-{STOPS_AT[name]}")] if name in STOPS_AT else ()
    for cell, filled in zip(notebook.cells, cells, strict=False):
        cell.source = filled.source
    if student == "accidents":
        place = -2 if name == "gauss_sums" else 3
        notebook.cells.insert(place, new_code_cell(SCRATCH_CELLS[name], id="scratch"))
    return str(nbformat.writes(notebook)) + "\n"


def main() -> None:
    shutil.rmtree(HERE / "class", ignore_errors=True)
    for student in LABELS:
        folder = HERE / "class" / student
        folder.mkdir(parents=True)
        for name in CORE:
            text, file_name = notebook_text(student, name), f"{name}.ipynb"
            if student == "accidents":
                file_name = FILE_NAMES.get(name, file_name)
            elif (student, name) == ("wrong-files", "gauss_sums"):
                text = text[:2000]
            elif (student, name) == ("wrong-files", "fib_diffs"):
                text, file_name = (
                    "%PDF-1.4\n% Stands for a notebook printed to PDF.\n",
                    "fib_diffs.pdf",
                )
            (folder / file_name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
