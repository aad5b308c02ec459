"""An Otter test can stand beside a question's other checks."""

import pytest

from autograder.course.otter_tests import read_test
from autograder.kit import expect
from autograder.kit.checks import live_check
from tests.grading.adopted.made_up import hidden, ok_test, public

CASES = public(">>> double(1)\n2"), hidden(">>> double(50)\n100", failure_message="Go higher.")
_, TEST = read_test(ok_test("q", *CASES, points=[1, 3]), "q.py")


def doubles_three(student):
    expect(student.double).to_match(lambda n: 2 * n, on=[3])


@pytest.mark.parametrize(
    ("body", "share", "message"),
    [
        ("2 * n", 1, None),
        ("min(2 * n, 10)", 0.625, "Hidden case 2 failed. Go higher."),
        ("2 * n + (n == 1)", 0.875, "`double(1)` gave `3`; it should give `2`."),
    ],
)
def test_its_cases_share_its_weight(judge, body, share, message):
    verdict = judge(f"def double(n):\n    return {body}", doubles_three, live_check("q", TEST))
    assert verdict.share == share
    assert (verdict.failure and verdict.failure.message) == message
