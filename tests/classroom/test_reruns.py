"""Grading into one folder again, after a change or an accident. All students are made up."""

import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import suppress

import psutil
import pytest

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.sheets import read_sheets
from autograder.course.assignments import PACKAGE
from tests.classroom.driver import canvas, canvas_gradebook
from tests.classroom.small_course import read_csv, smac, start_smac, worked, write_files
from tests.support import eventually, replace_in
from tests.warm import ForkedCommand

# The run grades one notebook and then waits, so it is stopped there however late the signal is.
GRADES_ONE = """
import signal, time
from autograder import workers
from autograder.grading import engine
# A shell's background job, as pytest may be, passes on an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
workers.PATIENCE_SECONDS = 3600
steps = iter([engine.grade, lambda *_, **__: time.sleep(3600)])
engine.grade = lambda *arguments, **options: next(steps)(*arguments, **options)
"""
# The limit on a file's size stands in for a full disk, for the grader but not for its sandbox.
FULL_DISK = """
import resource, shutil, types
from autograder.classroom import batch
record_result, calls = batch.record_result, []
def fill_the_disk(*arguments, **options):
    if calls:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        shutil.disk_usage = lambda path: types.SimpleNamespace(free=0)
    calls.append(record_result(*arguments, **options))
batch.record_result = fill_the_disk
"""
DYING_WORKER = """
import os
from autograder.grading import engine
grade = engine.grade
def dying(cells, *rest, **options):
    return os._exit(9) if "fatal" in cells[-1].source else grade(cells, *rest, **options)
engine.grade = dying
"""


def counts(output):
    return tuple(map(int, re.search(r"graded: (\d+)\. Unchanged: (\d+)", output).groups()))


def finished(out):
    if not (out / "results.sqlite").exists():
        return []
    with open_gradebook(out) as book:
        return [sheet for sheet in read_sheets(book) if sheet.total is not None]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.slow
def test_a_run_resumes_after_ctrl_c_a_kill_and_a_full_disk(small_course, tmp_path):
    folder = write_files(tmp_path / "in", {f"s{n}.ipynb": worked(small_course) for n in range(10)})
    out, done = tmp_path / "out", 0
    arguments = ("grade", folder, "--out", out, "--jobs", 1)
    for stop, code in (signal.SIGINT, 130), (signal.SIGKILL, -9):
        process = start_smac(small_course, *arguments, before=GRADES_ONE, start_new_session=True)
        assert eventually(lambda: len(finished(out)) > done)  # noqa: B023
        children = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group; a kill reaches only the one process.
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        output, _ = process.communicate(timeout=240)
        assert (process.returncode, "Traceback" in output) == (code, False)
        assert eventually(lambda: all(map(is_gone, children)))  # noqa: B023
        done = len(finished(out))
        assert {row["score"] for row in read_csv(out / "scores.csv")} == {"2", ""}

    output = smac(small_course, *arguments, before=FULL_DISK, code=1)
    assert "Traceback" not in output and "the disk is full" in " ".join(output.split())
    assert len(read_csv(out / "scores.csv")) == 20
    done = len(finished(out))
    assert done == 3

    # Two runs at once take turns, so between them they grade what is left just once.
    runs = [ForkedCommand([*arguments[:-1], 4], small_course) for _ in range(2)]
    outputs = [run.wait().stdout for run in runs]
    assert sorted(map(counts, outputs)) == [(0, 10), (10 - done, done)]
    assert [row["doubling"] for row in read_csv(out / "gradebook.csv")] == ["4"] * 10
    pages = [path for path in (out / "feedback").rglob("*") if path.is_file()]
    assert [page.read_text().endswith("</html>") for page in pages] == [True] * 10


def test_only_what_changed_or_had_a_fault_is_graded_again(small_course, tmp_path):
    root = shutil.copytree(small_course, tmp_path / "course")
    files = {
        "al/x.ipynb": worked(root),
        "al/y.ipynb": worked(root, "tripling"),
        "bo/x.ipynb": worked(root, extra="fatal = 1"),
        "cy/x.ipynb": worked(root),
    }
    folder = write_files(tmp_path / "in", files)
    out, hidden = folder / "results", root / "solutions/tripling/hidden.py"
    arguments, sound = ("grade", folder, "--out", out), hidden.read_text()

    hidden.write_text(sound + "\nthis is not Python")
    output = smac(root, *arguments, before=DYING_WORKER)
    faults = re.search(r"Faults.*\(2\)\n.*\n.*", output)[0]
    assert "hidden.py" in faults and "code 9" in faults
    assert "hidden.py" not in (out / "feedback/al/tripling.html").read_text()
    totals = [list(row.values()) for row in read_csv(out / "gradebook.csv")]
    assert totals == [["al", "4", "not_graded"], ["bo", "not_graded", ""], ["cy", "4", ""]]

    hidden.write_text(sound)
    write_files(folder, {"cy/x.ipynb": worked(root, quadruple=None), "di.ipynb": worked(root)})
    page = out / "feedback/al/doubling.html"
    written = page.stat().st_mtime_ns
    assert counts(smac(root, *arguments)) == (4, 1)
    assert [row["doubling"] for row in read_csv(out / "gradebook.csv")] == ["4", "4", "2", "4"]

    hidden.write_text(sound.replace("[10, 99]", "[11, 98]"))
    shutil.rmtree(out / "feedback/bo")
    assert counts(smac(root, *arguments)) == (1, 4)
    assert page.stat().st_mtime_ns == written
    assert "<b>4</b> / 4" in (out / "feedback/bo/doubling.html").read_text()


def test_a_result_is_not_reused_once_any_file_of_its_assignment_changes(small_course, tmp_path):
    root = shutil.copytree(small_course, tmp_path / "course")
    folder = write_files(tmp_path / "in", {"al.ipynb": worked(root, "tripling")})
    arguments = ("grade", folder, "--out", tmp_path / "out")
    assert [counts(smac(root, *arguments)) for _ in range(2)] == [(1, 0), (0, 1)]
    for name, old, new in [
        ("public.py", "[5]", "[6]"),
        ("data/sizes.csv", "1", "2"),
        ("tripling.md", "cells: 3000", "cells: 3001"),
    ]:
        replace_in(root / "solutions/tripling" / name, old, new)
        assert counts(smac(root, *arguments)) == (1, 0)


@pytest.mark.slow
def test_a_result_is_not_reused_once_the_grader_or_the_library_changes(small_course, tmp_path):
    root = shutil.copytree(small_course, tmp_path / "course")
    for package in (PACKAGE, PACKAGE.parent / "smac"):
        shutil.copytree(package, root / "packages" / package.name)
    folder = write_files(tmp_path / "in", {"al.ipynb": worked(root)})

    def grade():
        process = start_smac(root, "grade", folder, "--out", tmp_path / "out")
        return counts(process.communicate(timeout=240)[0])

    assert [grade(), grade()] == [(1, 0), (0, 1)]
    for name in ("smac/datasets.py", "autograder/grading/engine.py"):
        replace_in(root / "packages" / name, "import ", "import  ")
        assert grade() == (1, 0)


def test_an_unconfined_run_takes_only_what_it_is_given_and_its_results_are_not_reused(folder):
    folder = folder.with_own_course()
    work = folder.plain("in", {"ann.ipynb": folder.work(7), "bob.ipynb": folder.work(7)})
    folder.grade(work)
    folder.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    assert folder.grade(work / "ann.ipynb", "--unconfined") == {"ann": 8, "bob": 7}
    assert folder.grade() == {"ann": 8, "bob": 8} and counts(folder.said) == (2, 0)


def test_a_regrade_that_is_stopped_leaves_each_old_result_until_its_new_one_is_there(folder):
    folder = folder.with_own_course()
    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(7), "bob.ipynb": folder.work(7)}))
    folder.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    arguments = ("grade", "--out", folder.out, "--jobs", 1)
    process = ForkedCommand(arguments, folder.course, before=GRADES_ONE)
    assert eventually(lambda: any(sheet.total == 8 for sheet in finished(folder.out)))
    process.signal(signal.SIGINT)
    process.wait()
    assert sorted(folder.totals().values()) == [7, 8]
    assert folder.grade() == {"ann": 8, "bob": 8}
    assert sorted(folder.changes()) == [("ann", 7, 8), ("bob", 7, 8)]


def test_after_a_killed_run_export_sends_nothing_for_those_with_no_score(folder):
    files = {canvas(student, 10): folder.work(7) for student in ("ann_1", "bob_2")}
    arguments = ("grade", folder.zip("submissions.zip", files), "--out", folder.out, "--jobs", 1)
    process = ForkedCommand(arguments, folder.course, before=GRADES_ONE)
    assert eventually(lambda: finished(folder.out))
    process.signal(signal.SIGKILL)
    process.wait()
    rows = folder.export(canvas_gradebook("ann", "bob"), "--assignment", "hw1")
    assert [row["hw1 (1)"] for row in rows if row["ID"] and row["hw1 (1)"]] == ["7.00"]
    with zipfile.ZipFile(*folder.top.glob("*-feedback.zip")) as archive:
        assert len(archive.namelist()) == 1


@pytest.mark.slow
def test_scores_are_the_same_whatever_the_number_of_jobs(small_course, tmp_path):
    chancy = "import random\ndef double(n):\n    return 2 * n + (random.random() < 0.2)"
    files = {
        f"s{n}.ipynb": worked(small_course, double=chancy, extra=f"x = {n}") for n in range(12)
    }
    folder = write_files(tmp_path / "in", files)
    for jobs in (1, 3):
        smac(small_course, "grade", folder, "--out", tmp_path / str(jobs), "--jobs", jobs)
    one, three = (read_csv(tmp_path / jobs / "scores.csv") for jobs in "13")
    assert one == three
    assert len({row["outcome"] for row in one}) > 1


@pytest.mark.parametrize("arguments", [["--help"], ["grade", "--help"]])
def test_help_imports_nothing_slow(arguments):
    program = "from autograder.cli import app; app()"
    command = [sys.executable, "-X", "importtime", "-c", program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "grade" in result.stdout
    assert not re.search(r"\| +(otter|pandas|scipy)$", result.stderr, re.MULTILINE)
