"""Grading into one folder again, after a change or an accident. All students are made up."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import open_store
from autograder.course.assignments import PACKAGE
from tests.classroom.small_course import read_csv, smac, start_smac, worked, write_files
from tests.support import eventually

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
import resource
from autograder.classroom.results.archive import Archive
save_result = Archive.save_result
def fill_the_disk(archive, *arguments, **options):
    save_result(archive, *arguments, **options)
    archive._run("COMMIT")
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
Archive.save_result = fill_the_disk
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
    if not (out / "feedback").exists():
        return []
    with open_store(out) as store:
        return [sheet for sheet in sheets(store) if sheet.total is not None]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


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
    assert "Traceback" not in output
    assert len(read_csv(out / "scores.csv")) == 20
    done = len(finished(out))
    assert done == 3

    # Two runs at once take turns, so between them they grade what is left just once.
    runs = [start_smac(small_course, *arguments[:-1], 4) for _ in range(2)]
    outputs = [run.communicate(timeout=240)[0] for run in runs]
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
    assert re.search(r"Faults.*\(2\)\n.*hidden\.py.*\n.*code 9", output)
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


def test_a_result_is_not_reused_once_anything_behind_it_changes(small_course, tmp_path):
    root = shutil.copytree(small_course, tmp_path / "course")
    for package in (PACKAGE, PACKAGE.parent / "smac"):
        shutil.copytree(package, root / "packages" / package.name)
    folder = write_files(tmp_path / "in", {"al.ipynb": worked(root, "tripling")})
    # One process, which forgets what it has read before each run, and grades nothing but the first.
    program = f"""
import sys
from pathlib import Path
from autograder.classroom import batch
from autograder.classroom import run
from autograder.course import assignments as course, cache

def graded():
    cache.software_fingerprint.cache_clear()
    options = run.Options(Path({str(tmp_path / "out")!r}), jobs=1)
    paths = [Path({str(folder)!r})]
    return run.grade_class(paths, course.Course(Path.cwd()), options, max, print).graded

print(graded(), graded())
batch.grade_all = lambda *arguments, **options: None
run.Sandbox = lambda **options: __import__("contextlib").nullcontext()
for name, old, new in [
    ("solutions/tripling/public.py", "[5]", "[6]"),
    ("solutions/tripling/hidden.py", "99", "98"),
    ("solutions/tripling/data/sizes.csv", "1", "2"),
    ("solutions/tripling/tripling.md", "cells: 3000", "cells: 3001"),
    ("packages/smac/datasets.py", "import", "import "),
    ("packages/autograder/grading/engine.py", "import", "import "),
]:
    text = Path(name).read_text()
    Path(name).write_text(text.replace(old, new))
    changed = graded()
    Path(name).write_text(text)
    print(changed, graded())
sys.exit()
"""
    assert smac(root, before=program).splitlines() == ["1 0"] * 7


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
