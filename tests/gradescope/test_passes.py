"""A container's tighter limits, or a broken check, never give a zero that looks earned."""

import os
import time
from contextlib import suppress

import psutil
import pytest

from autograder.course.assignments import Course
from autograder.errors import MachineError
from autograder.gradescope import results, run
from autograder.gradescope.run import OUT_OF_MEMORY, OUT_OF_TIME, Deadlines, grade_in_time
from autograder.gradescope.upload import Container, Upload
from autograder.sandbox.wire.limits import held_bytes
from tests.grading.notebooks import graded, question
from tests.support import AMPLE_TIME, COURSE, copy_course, replace_in, worked

ENDLESS = "def gauss_sum(n):\n    while True:\n        pass"
HUNGRY = "def gauss_sum(n):\n    np.empty(100_000_000)\n    return n * (n + 1) // 2"
HALF_FOR_STOPPING_EARLY = """
import smac
from autograder.kit import Mistake, check, expect

@check("gauss_sum")
def any_n(student):
    "Right for any n."
    early = Mistake(lambda n: smac.gauss_sum(n - 1), "Your sum stops early.", credit=0.5)
    expect(student.gauss_sum).to_match(smac.gauss_sum, on=[5, 40, 4001], mistakes=[early])
"""
PAST, AMPLE = -1, 600


@pytest.fixture(autouse=True)
def only_what_grading_adds(monkeypatch):
    """The test run's own memory is no part of the container."""
    before = {child.pid for child in psutil.Process().children(recursive=True)}

    def is_added(pid):
        # A fork of this process shares whatever earlier tests have left in it.
        with suppress(ProcessLookupError):
            return pid not in before and os.getpgid(pid) != os.getpgrp()

    monkeypatch.setattr(run, "held_bytes", lambda pids: held_bytes(set(filter(is_added, pids))))
    monkeypatch.setattr(run, "KILL_COUNTS", ())


def scored(sandbox, cells, usual=AMPLE, hurried=AMPLE, memory_mb=768, course=COURSE):
    deadlines = Deadlines(time.monotonic() + usual, time.monotonic() + hurried)
    assignment, container = course.assignments["gauss_sums"], Container(600, memory_mb)
    upload = Upload(tuple(cells), {}, ())
    result = grade_in_time(upload, assignment, sandbox, container, deadlines, public_only=False)
    return result and {test["name"]: test for test in results.list_scored_tests(result)}


def assert_only_gauss_sum_is_held_up(tests, reason, label="NEEDS REVIEW", possible=3):
    test = tests.pop(f"{label}: gauss_sum")
    assert (test["score"], test["max_score"]) == (0, possible)
    assert reason in test["output"]
    assert [each["score"] for each in tests.values()] == [1, 1, 3, 1, 1]


def test_a_notebook_that_misses_the_deadline_keeps_what_it_passes_in_a_hurry(sandbox):
    tests = scored(sandbox, worked("gauss_sums", gauss_sum=ENDLESS), usual=PAST)
    assert_only_gauss_sum_is_held_up(tests, OUT_OF_TIME)


def test_there_is_no_result_when_both_deadlines_pass(sandbox):
    assert scored(sandbox, worked("gauss_sums", gauss_sum=ENDLESS), PAST, PAST) is None


def test_an_answer_that_needs_more_memory_is_in_doubt_until_the_container_has_it(sandbox):
    cells = worked("gauss_sums", gauss_sum=HUNGRY)
    assert_only_gauss_sum_is_held_up(scored(sandbox, cells), OUT_OF_MEMORY)
    assert scored(sandbox, cells, memory_mb=3072)["gauss_sum"]["score"] == 3


def test_the_total_is_bounded_where_no_one_process_passes_its_limit(sandbox, monkeypatch, tmp_path):
    course = Course(copy_course(tmp_path, ["gauss_sums"], **AMPLE_TIME))
    monkeypatch.setattr(run, "SPARE_MB", 768 - 200)
    holds = "import time\ndef gauss_sum(n):\n    if n > 2000:\n        held = np.ones(250 * 2**17)\n        time.sleep(99)\n    return n * (n + 1) // 2"
    assert_only_gauss_sum_is_held_up(
        scored(sandbox, worked("gauss_sums", gauss_sum=holds), course=course), OUT_OF_MEMORY
    )


def test_a_process_that_the_kernel_ended_is_noticed(sandbox, monkeypatch, tmp_path):
    (events := tmp_path / "memory.events").write_text("max 5\noom_kill 1\n")
    monkeypatch.setattr(run, "KILL_COUNTS", (events, tmp_path / "missing"))
    guard = run.MemoryGuard(Container(600, 768), sandbox)
    events.write_text("max 90\noom_kill 1\n")
    assert not guard.ran_short
    events.write_text("max 90\noom_kill 2\n")
    assert guard.ran_short


def test_an_ordinary_wrong_answer_is_in_no_doubt(sandbox):
    tests = scored(sandbox, worked("gauss_sums", gauss_sum="def gauss_sum(n):\n    return n"))
    assert (tests["gauss_sum"]["score"], tests["gauss_sum"]["max_score"]) == (0, 3)


def test_a_fault_in_a_check_is_not_a_zero(sandbox, tmp_path):
    course = copy_course(tmp_path, ["gauss_sums"])
    replace_in(
        course / "solutions/gauss_sums/hidden.py", "to_match(smac.gauss_sum", "to_match(oops"
    )
    tests = scored(sandbox, worked("gauss_sums"), course=Course(course))
    assert "oops" not in str(tests)
    assert_only_gauss_sum_is_held_up(tests, "A check of this question broke.", "NOT GRADED", 0)


def test_a_fault_of_the_machine_gives_no_score(sandbox):
    full_disk = "def gauss_sum(n):\n    raise OSError(28, 'No space left on device')"
    with pytest.raises(MachineError, match="No space left"):
        scored(sandbox, worked("gauss_sums", gauss_sum=full_disk))


def test_a_mistake_earns_the_same_credit_as_in_a_class(sandbox, tmp_path):
    folder = copy_course(tmp_path, ["gauss_sums"])
    (folder / "solutions/gauss_sums/hidden.py").write_text(HALF_FOR_STOPPING_EARLY)
    cells = worked("gauss_sums", gauss_sum="def gauss_sum(n):\n    return sum(range(n))")
    in_class = question(graded(sandbox, "gauss_sums", cells, Course(folder)), "gauss_sum")
    on_gradescope = scored(sandbox, cells, course=Course(folder))["gauss_sum"]
    assert (in_class.score, on_gradescope["score"]) == (1.5, 1.5)
    assert in_class.mistake
