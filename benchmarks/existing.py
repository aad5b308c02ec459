"""Time an Otter lab and an nbgrader lab beside their own tools.

The lab and its class are made up. Everything runs on one core. The original tools grade only a few
of the notebooks, since each takes them about as long as any other.
"""

import json
import random
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.peers import NBGRADER, environment
from benchmarks.timing import SMAC, Rows, timed
from tests.grading.adopted import made_up
from tests.support import read_scores

SET_UP = """import numpy as np
import pandas as pd
import matplotlib.pyplot as plt

trips = pd.read_csv("trips.csv")
trips.head()"""
PLOT = "plt.hist(trips['minutes'], bins=20)\nplt.xlabel('Minutes');"
# Each has its right answer, a wrong one, a public test and a hidden test.
QUESTIONS = [
    ("count = len(trips)", "count = trips.size", "count > 0", "count == 2000"),
    ("longest = trips['minutes'].max()", "longest = 1", "longest > 0", "longest == 60"),
    (
        "short = trips[trips['minutes'] < 10]",
        "short = trips",
        "short.shape[1] == 3",
        "short['minutes'].max() == 9",
    ),
    (
        "by_day = trips.groupby('day')['km'].mean()",
        "by_day = trips.groupby('day')['km'].sum()",
        "len(by_day) == 7",
        "by_day.max() < 20",
    ),
    (
        "def speed(km, minutes):\n    return 60 * km / minutes",
        "def speed(km, minutes):\n    return km / minutes",
        "speed(0, 1) == 0",
        "speed(5, 30) == 10",
    ),
    (
        "ordered = trips.sort_values('km')",
        "ordered = trips",
        "len(ordered) == 2000",
        "ordered['km'].is_monotonic_increasing",
    ),
    (
        "def standard(x):\n    return (x - np.mean(x)) / np.std(x)",
        "def standard(x):\n    return x - np.mean(x)",
        "len(standard(np.arange(3))) == 3",
        "np.isclose(standard(np.arange(9)).std(), 1)",
    ),
    (
        "means = [np.random.choice(trips['km'], 50).mean() for _ in range(200)]",
        "means = [0] * 200",
        "len(means) == 200",
        "5 < np.mean(means) < 15",
    ),
]
SHARE_WRONG = 0.15
AUTOMATIC_TOTALS = """
    SELECT work.student_id, SUM(grade.auto_score) FROM grade
    JOIN submitted_notebook notebook ON notebook.id = grade.notebook_id
    JOIN submitted_assignment work ON work.id = notebook.assignment_id GROUP BY 1
"""


def trips() -> str:
    rng = random.Random(0)
    rows = (f"{at % 7},{rng.randint(1, 60)},{rng.uniform(1, 19):.1f}\n" for at in range(2000))
    return "day,minutes,km\n" + "".join(rows)


def answers(student: int) -> list[str]:
    rng = random.Random(student)
    chosen = (wrong if rng.random() < SHARE_WRONG else right for right, wrong, _, _ in QUESTIONS)
    return [f"# Student {student}\n{each}" for each in chosen]


def otter_cells(student: int) -> list[Any]:
    cells = [made_up.OTTER_SET_UP, SET_UP, PLOT]
    for number, answer in enumerate(answers(student)):
        cells += [answer, f"grader.check('q{number}')"]
    return cells


def nbgrader_cells(given: list[str]) -> list[Any]:
    cells: list[Any] = [SET_UP, made_up.answer("plot", "# YOUR CODE HERE")]
    for number, (_, _, public, hidden) in enumerate(QUESTIONS):
        test = made_up.asserting(f"q{number}", f"assert {public}", 1, f"assert {hidden}")
        cells += [made_up.answer(f"a{number}", given[number]), test]
    return cells


def write_labs(folder: Path, size: int, sample: int) -> None:
    tests = {
        f"q{n}": made_up.ok_test(
            f"q{n}", made_up.public(f">>> assert {public}"), made_up.hidden(f">>> assert {hidden}")
        )
        for n, (_, _, public, hidden) in enumerate(QUESTIONS)
    }
    made_up.write_otter(folder / "lab.zip", tests, {"trips.csv": trips()}, seed=1)
    source = nbgrader_cells([right for right, _, _, _ in QUESTIONS])
    made_up.write_notebook(folder / "source/lab/lab.ipynb", source)
    (folder / "source/lab/trips.csv").write_text(trips())
    for student in range(size):
        name = f"made-up-{student:03}"
        cells = made_up.handed_in(nbgrader_cells(answers(student)), plot=PLOT)
        made_up.write_notebook(folder / f"otter/{name}/lab.ipynb", otter_cells(student))
        for tree in ("nbgrader", "submitted")[: 1 + (student < sample)]:
            made_up.write_notebook(folder / f"{tree}/{name}/lab/lab.ipynb", cells)


def with_otter(folder: Path, size: int, sample: int) -> tuple[float, dict[str, float]]:
    """Give the seconds for a class of `size`, and the total of each student in the sample."""
    otter = environment(f"otter-grader=={version('otter-grader')}") / "otter"
    seconds, totals = 0.0, {}
    for own in sorted((folder / "otter").iterdir())[:sample]:
        seconds += timed([otter, "run", "-a", "lab.zip", own / "lab.ipynb"], folder, 1).seconds
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        totals[own.name] = sum(test.get("score", 0) for test in tests)
    return seconds / sample * size, totals


def with_nbgrader(folder: Path, size: int, sample: int) -> tuple[float, dict[str, float]]:
    """Its start is timed apart, and counts once, since a whole class shares it."""
    nbgrader = environment(NBGRADER) / "nbgrader"
    timed([nbgrader, "generate_assignment", "lab"], folder, 1)
    seconds = timed([nbgrader, "autograde", "lab"], folder, 1).seconds
    start = timed([nbgrader, "autograde", "lab"], folder, 1).seconds
    with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
        totals = dict(gradebook.execute(AUTOMATIC_TOTALS))
    return start + (seconds - start) / sample * size, totals


def existing_labs(folder: Path, size: int, sample: int) -> Rows:
    folder.mkdir()
    write_labs(folder, size, sample)
    for tool, autograder, original in (
        ("otter", "lab.zip", with_otter),
        ("nbgrader", "source/lab", with_nbgrader),
    ):
        command = [SMAC, "grade", tool, "-a", autograder, "--out", f"out-{tool}"]
        ours = timed(command, folder, 1).seconds
        theirs, totals = original(folder, size, sample)
        scores = read_scores(folder / f"out-{tool}")
        for student, total in totals.items():
            own = sum(float(row["score"]) for row in scores if row["student"] == student)
            if own != total:
                raise RuntimeError(f"{student} has {own} here, and {total} from {tool}.")
        figure = f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.1f} times faster"
        yield f"**An existing {tool} lab, {size} notebooks, start-up included**", figure
