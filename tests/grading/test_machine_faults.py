"""A fault of the machine is never a score."""

import errno
import os
import socket
import sys
from contextlib import suppress
from itertools import count

import psutil
import pytest

from autograder.errors import MachineError
from autograder.grading import engine
from autograder.grading.judging import Rules
from autograder.sandbox.host import launcher
from autograder.sandbox.host.process import Link, start_process
from autograder.sandbox.wire.limits import Limits
from tests import warm
from tests.grading import faults
from tests.grading.faults import CALLS, FAILED, TO_FAIL
from tests.grading.notebooks import GAUSS, WRONG_GAUSS, graded, lost
from tests.support import code, copy_course, read_scores, replace_in, save, smac, worked

ONLY = ["gauss_sum", "sum_of_squares"]
THROUGH = "def sum_of_squares(n):\n    return gauss_sum(n) * (2 * n + 1) / 3"
CHECK = "grader.check('gauss_sum')"
# It gets the plain run, a rescue and follow-through, and it writes a file of its own.
EVERY_KIND_OF_RUN = [f"1 / 0\n{WRONG_GAUSS}", CHECK, THROUGH, "open('log', 'w').close()"]
STUDENTS = 40


@pytest.fixture
def counts_file(tmp_path):
    (tmp_path / "counts").write_bytes(bytes(12))
    return tmp_path / "counts"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course"), ["gauss_sums"])
    (course / "solutions/gauss_sums/given.txt").write_text("1")
    master = course / "solutions/gauss_sums/gauss_sums.md"
    replace_in(master, "CONFIG\n", "CONFIG\nfiles: [given.txt]\n")
    warm.warm_up(course)
    return course


def grade_class(course, folder, out):
    """Gives the run, and each student's outcome and score for the question that is right."""
    done = smac("grade", folder, "--out", out, "--jobs", 1, cwd=course)
    rows = read_scores(out) if (out / "scores.csv").exists() else []
    return done, [(r["outcome"], r["score"]) for r in rows if r["question"] == "sum_of_squares"]


def injecting(monkeypatch, install):
    def app(*arguments, real=warm.COMMAND, **options):
        install()
        real(*arguments, **options)

    monkeypatch.setattr(warm, "COMMAND", app)


@pytest.mark.slow
def test_each_start_and_write_for_a_notebook_fails_in_turn(
    course, tmp_path, counts_file, monkeypatch
):
    """The n-th notebook meets the n-th fault: in its worker, the template or its own processes."""
    counts = faults.map_counts(counts_file)
    # The search for a hint starts nothing, and would be most of this test's time.
    monkeypatch.setattr(
        engine, "Rules", lambda checks, seed, *_: Rules(checks, seed, repairs=False)
    )
    for number in range(STUDENTS):
        save(
            tmp_path / f"class/s{number:02}/work.ipynb",
            [*map(code, [*EVERY_KIND_OF_RUN, f"{number}"])],
        )
        (tmp_path / f"class/s{number:02}/notes.txt").write_text("x")

    def prepare_run(*arguments, real=engine.prepare_run, **options):
        counts[CALLS], counts[TO_FAIL] = 0, counts[TO_FAIL] + 1
        return real(*arguments, **options)

    def socketpair(real=socket.socketpair):
        sys.audit("socketpair")
        return real()

    def install():
        socket.socketpair = socketpair
        command = os.getpid()
        faults.inject(counts_file, lambda: os.getpid() != command)

    boot = f"import runpy; runpy.run_path({faults.__file__!r})['inject']({str(counts_file)!r}); "
    with pytest.MonkeyPatch.context() as faulty:
        faulty.setattr(launcher, "BOOT", boot + launcher.BOOT)
        faulty.setattr(engine, "prepare_run", prepare_run)
        injecting(faulty, install)
        with launcher.Sandbox() as sandbox:
            # Once it has forked, the template has done all that it does at its start.
            with start_process(sandbox, Limits(), {}, "seed"):
                pass
            faulty.setattr(warm, "shared_sandbox", lambda **_: sandbox)
            _, outcomes = grade_class(course, tmp_path / "class", tmp_path / "out")
    failed = counts[FAILED]
    assert 25 < failed == counts[CALLS] < STUDENTS
    assert sorted(outcomes) == [("not_graded", "")] * failed + [("passed", "3")] * (
        STUDENTS - failed
    )
    assert (
        grade_class(course, tmp_path / "class", tmp_path / "out")[1] == [("passed", "3")] * STUDENTS
    )


@pytest.mark.slow
def test_each_start_and_write_of_the_command_fails_in_turn(course, tmp_path, counts_file):
    counts = faults.map_counts(counts_file)
    save(tmp_path / "class/ann.ipynb", [code(GAUSS), code(CHECK), code(THROUGH)])

    def install():
        command = os.getpid()
        faults.inject(counts_file, lambda: os.getpid() == command)

    for number in count(1):
        counts[CALLS], counts[TO_FAIL] = 0, number
        with pytest.MonkeyPatch.context() as monkeypatch:
            injecting(monkeypatch, install)
            done, outcomes = grade_class(course, tmp_path / "class", tmp_path / f"out{number}")
        if counts[FAILED] < number:
            break
        assert "Traceback" not in done.stderr
        if outcomes != [("passed", "3")]:
            assert outcomes in ([], [("not_graded", "")])
            assert grade_class(course, tmp_path / "class", tmp_path / f"out{number}")[1] == [
                ("passed", "3")
            ]
    assert number > 10


FULL = f"raise OSError({errno.ENOSPC}, 'No space left on device')"


def test_a_full_disk_that_an_answer_meets_leaves_the_notebook_ungraded(sandbox):
    cells = worked("gauss_sums", gauss_sum=f"def gauss_sum(n):\n    {FULL}")
    with pytest.raises(MachineError, match="No space left"):
        graded(sandbox, "gauss_sums", cells, only=ONLY)


@pytest.mark.parametrize("request_name", ["go_on", "call"])
def test_a_process_that_is_killed_from_outside_costs_nothing(sandbox, monkeypatch, request_name):
    request, killed, started = Link.request, [], []

    def kill_once(link, method, *arguments, **options):
        if method == "start_cell":
            started.append(arguments[1])
        if method == request_name and "def gauss_sum" in started[-1] and not killed:
            killed.append(method)
            for process in psutil.Process(sandbox.group).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return request(link, method, *arguments, **options)

    monkeypatch.setattr(Link, "request", kill_once)
    result = graded(sandbox, "gauss_sums", worked("gauss_sums"), only=ONLY)
    assert (killed, lost(result), result.notes) == ([request_name], {}, ())
