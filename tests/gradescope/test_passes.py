"""A container's tighter limits, or a broken check, never give a zero that looks earned."""

import time

from autograder.course.assignments import Course
from autograder.gradescope import results
from autograder.gradescope.contents import Container
from autograder.gradescope.passes import OUT_OF_MEMORY, OUT_OF_TIME, Deadlines, grade_in_time
from tests.support import COURSE, copy_course, replace_in, worked

ENDLESS = "def gauss_sum(n):\n    while True:\n        pass"
HUNGRY = "def gauss_sum(n):\n    np.empty(50_000_000)\n    return n * (n + 1) // 2"
PAST, AMPLE = -1, 600


def scored(sandbox, cells, usual=AMPLE, hurried=AMPLE, memory_mb=768, course=COURSE):
    deadlines = Deadlines(time.monotonic() + usual, time.monotonic() + hurried)
    assignment, container = course.assignments["gauss_sums"], Container(600, memory_mb)
    result = grade_in_time(
        tuple(cells), assignment, sandbox, container, deadlines, public_only=False
    )
    return result and {test["name"]: test for test in results.scored_tests(result)}


def assert_only_gauss_sum_is_not_graded(tests, reason):
    test = tests.pop("NOT GRADED: gauss_sum")
    assert test["max_score"] == 0
    assert reason in test["output"]
    assert [each["score"] for each in tests.values()] == [1, 1, 3, 1, 1]


def test_a_notebook_that_misses_the_deadline_keeps_what_it_passes_in_a_hurry(sandbox):
    tests = scored(sandbox, worked("gauss_sums", gauss_sum=ENDLESS), usual=PAST)
    assert_only_gauss_sum_is_not_graded(tests, OUT_OF_TIME)


def test_there_is_no_result_when_both_deadlines_pass(sandbox):
    assert scored(sandbox, worked("gauss_sums", gauss_sum=ENDLESS), PAST, PAST) is None


def test_an_answer_that_needs_more_memory_is_not_graded_until_the_container_has_it(sandbox):
    cells = worked("gauss_sums", gauss_sum=HUNGRY)
    assert_only_gauss_sum_is_not_graded(scored(sandbox, cells), OUT_OF_MEMORY)
    assert scored(sandbox, cells, memory_mb=3072)["gauss_sum"]["score"] == 3


def test_a_fault_in_a_check_is_not_a_zero(sandbox, tmp_path):
    course = copy_course(tmp_path, ["gauss_sums"])
    replace_in(
        course / "solutions/gauss_sums/hidden.py", "to_match(smac.gauss_sum", "to_match(oops"
    )
    tests = scored(sandbox, worked("gauss_sums"), course=Course(course))
    assert "oops" not in str(tests)
    assert_only_gauss_sum_is_not_graded(tests, "A check of this question broke.")
