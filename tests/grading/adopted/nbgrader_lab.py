"""A made-up nbgrader lab that uses each rule of scoring, with the scores that nbgrader gives."""

from tests.grading.adopted.made_up import (
    SECRET,
    answer,
    asserting,
    cell,
    graded_cell,
    handed_in,
    write_notebook,
)

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
SOURCE = [
    cell("# Doubling\nThis lab is made up.", "markdown"),
    graded_cell("given", "factor = int(open('factor.txt').read())", locked=True),
    answer(
        "double",
        "def double(n):\n    ### BEGIN SOLUTION\n    return factor * n\n    ### END SOLUTION",
    ),
    asserting("small", "assert double(1) == 2"),
    asserting(
        "large", "assert double(0) == 0", 2, f"big = {SECRET}\nassert double(big) == 2 * big"
    ),
    asserting("shares", "assert double(2) == 4", 1, "assert double(big) > big"),
    asserting("part", "earned = 1", 3, "earned + (double(500) == 1000) * 1.5"),
    asserting("not_a_number", "double(1) == 3"),
    asserting("stderr", "import sys\nif double(100) != 200:\n    print('No', file=sys.stderr)"),
    cell("Why does it work?", "markdown"),
    graded_cell("why", "It is the model answer.", "markdown", grade=True, solution=True, points=2),
    graded_cell(
        "tidy",
        f"Keep it tidy.\n=== BEGIN MARK SCHEME ===\n{SECRET}\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        locked=True,
        points=1,
    ),
]
SECOND = [
    cell("# Halving", "markdown"),
    answer("half", "half = 4"),
    asserting("halved", "assert half == 4"),
]


def write(course):
    folder = course / "source" / "lab"
    write_notebook(folder / "first.ipynb", SOURCE)
    write_notebook(folder / "second.ipynb", SECOND)
    (folder / "factor.txt").write_text("2")
    return folder


def first(**changes):
    return handed_in(SOURCE, **{"why": "It adds n twice.", "tidy": "Keep it tidy.", **changes})


FULL = {"small": 1, "large": 2, "shares": 1, "part": 2.5, "not_a_number": 1, "stderr": 1}
FULL |= {"why": None, "tidy": None, "halved": 1}
STUDENTS = {
    "right": (first(given="factor = 5", small="assert False"), handed_in(SECOND), FULL),
    "spoiled": (
        first(double="def double(n):\n    return min(2 * n, 99)", large="pass", stderr=""),
        handed_in(SECOND, half="half = 5"),
        FULL | {"large": 0, "shares": 0, "part": 1, "stderr": 0, "halved": 0},
    ),
    "blank": (
        first(double="def double(n):\n    " + STUB.replace("\n", "\n    "), why="YOUR ANSWER HERE"),
        handed_in(SECOND, half=STUB),
        dict.fromkeys(FULL, 0) | {"tidy": None},
    ),
}
