"""A made-up Otter lab that uses each rule of scoring, with the scores that Otter gives."""

from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    SECRET,
    cell,
    hidden,
    ok_test,
    public,
    write_otter,
)

FUNCTIONS = f"""
import math
from otter.test_files import test_case
from helper import DOUBLED

OK_FORMAT = False
name = "functions"
points = 3

@test_case(points=1, success_message="Well doubled.")
def test_small(double):
    assert double(2) == DOUBLED

@test_case(hidden=True, name="Doubles {SECRET}", failure_message="Try a large number.")
def test_large(env):
    assert math.isclose(env["double"]({SECRET}), 2 * {SECRET})
"""
TWO, LARGE = ">>> double(1)\n2", f">>> double({SECRET}) == 2 * {SECRET}\nTrue"
TESTS = {
    "shared": ok_test("shared", public(TWO), hidden(LARGE), hidden(TWO), points=3),
    "listed": ok_test("listed", public(TWO), hidden(LARGE), points=[0.5, 2]),
    "each": ok_test("each", public(TWO, points=0), hidden(LARGE, points=4), hidden(TWO)),
    "unstated": ok_test("unstated", public(TWO), {"code": LARGE}),
    "whole": ok_test("whole", public(TWO), hidden(LARGE), points=2, all_or_nothing=True),
    "practice": ok_test("practice", public(TWO), points=0),
    "functions": FUNCTIONS,
    "file_name": ok_test("named", public(">>> total\n6")),
    "reused": ok_test("reused", hidden(">>> value\n1")),
    "twice": ok_test("twice", hidden(">>> again\n2")),
    "tagged": ok_test("tagged", public(">>> kept\n1")),
    "seeded": ok_test("seeded", hidden(">>> random.seed(7)\n>>> draw == random.random()\nTrue")),
    "next_draw": ok_test("next_draw", hidden(">>> round(random.random(), 3)\n0.324")),
    "fills": ok_test("fills", hidden(">>> basket.append(1)\n>>> local = 1")),
    "filled": ok_test("filled", public(">>> basket, 'local' in globals()\n([1], False)")),
}
FILES = {"helper.py": "DOUBLED = 4\n", "data/numbers.txt": "1 2 3"}
DOUBLE = "def double(n):\n    return 2 * n"
TOTAL = "total = sum(map(int, open('data/numbers.txt').read().split()))"


def write(folder):
    return write_otter(folder / "lab-autograder_2027.zip", TESTS, FILES, seed=7)


def notebook(double=DOUBLE, total=TOTAL, again="again = 2", value="value = 1"):
    return [
        *(OTTER_SET_UP, "import random", double),
        "for name in ['shared', 'listed', 'each']:\n    grader.check(name)",
        *(total, "grader.check('file_name')"),
        *(value, "grader.check('reused')", "value = 2"),
        *("again = 1", "grader.check('twice')", again, "grader.check('twice')"),
        cell("kept = 1", otter={"tests": ["tagged"]}),
        cell("total = kept = double = None", tags=["otter_ignore"]),
        *("kept = 2", "draw = random.random()", "grader.check('seeded')"),
        *("grader.check('next_draw')", "basket = []", "grader.check('fills')"),
        *("grader.check('filled')", "grader.check_all()\ngrader.export(pdf=False)"),
    ]


FULL = {
    "shared": 3,
    "listed": 2.5,
    "each": 4,
    "unstated": 1,
    "whole": 2,
    "practice": 0,
    "functions": 3,
}
FULL |= dict.fromkeys(
    ["named", "reused", "twice", "tagged", "seeded", "next_draw", "fills", "filled"], 1
)
SMALL_ONLY = {"shared": 2, "listed": 0.5, "each": 0, "unstated": 0.5, "whole": 0, "functions": 1}
STUDENTS = {
    "right": (notebook(), FULL),
    "spoiled": (
        notebook(
            "def double(n):\n    return min(2 * n, 99)", "total = 5", "again = 3", "value = 0"
        ),
        FULL | SMALL_ONLY | {"named": 0, "twice": 0, "reused": 0},
    ),
    "blank": (
        notebook("def double(n):\n    ...", "total = ...", "again = ...", "value = ..."),
        FULL | dict.fromkeys([*SMALL_ONLY, "named", "twice", "reused"], 0),
    ),
}
