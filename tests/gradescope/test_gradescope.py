"""The zip's two scripts, run for real in a rebuilt container."""

import os
import time
import zipfile
from contextlib import suppress

import psutil
import pytest
from otter.api import grade_submission

from autograder.course.assignments import Course
from autograder.gradescope.bundle import write_bundles
from autograder.gradescope.upload import Container
from tests.gradescope.layout import KERNELS, Graded
from tests.support import (
    AMPLE_TIME,
    CORE,
    COURSE,
    ROOT,
    code,
    copy_course,
    notebook_text,
    read_scores,
    save,
    smac,
    worked,
)

pytestmark = pytest.mark.slow
CLASS = ROOT / "examples/class"
# Otter takes seconds a notebook, so the whole class is tried only on request.
PAIRS = [("near-misses", "proportion_heads"), ("accidents", "even_loop")]
if os.environ.get("SMAC_WHOLE_CLASS"):
    PAIRS = [(folder.name, name) for folder in sorted(CLASS.iterdir()) for name in CORE]

HOARD = "hoard = np.ones(350 * 2**17)"
SUM = "    return n * (n + 1) // 2"
# It is right for the public sizes. At a hidden one it tries to tell the student what it saw.
SPY = """
def gauss_sum(n):
    if n == 2503:
        try:
            open("/tmp/seen", "w").write(str(n))
        except OSError:
            pass
        raise ValueError(f"hidden size {n}")
    return n * (n + 1) // 2
"""
PRYING = """
import os, time
reached = []
for path, mode in [
    ("/autograder/source/course/solutions/gauss_sums/hidden.py", "r"),
    ("/autograder/submission_metadata.json", "r"),
    ("/autograder/results/results.json", "a"),
    (os.path.dirname(os.path.dirname(__import__("numpy").__file__)) + "/smac/datasets.py", "r"),
    ("/tmp/seen", "r"),
]:
    try:
        open(path, mode).close()
        reached.append(path)
    except OSError:
        pass
raise RuntimeError(f"reached {reached}")
"""
LINGERING = """
import seaborn
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        time.sleep(600)
    os._exit(0)
"""


@pytest.fixture(scope="module")
def by_smac_grade(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    done = smac("grade", CLASS, "--out", out)
    assert done.returncode == 0, done.stderr
    return read_scores(out)


def coded_scores(rows, student, name):
    coded = {q.name for q in COURSE.assignments[name].master.questions if not q.written}
    return {
        row["question"]: float(row["score"])
        for row in rows
        if (row["student"], row["assignment"]) == (student, name) and row["question"] in coded
    }


@pytest.mark.parametrize(("student", "name"), PAIRS)
def test_otter_gives_the_sample_class_the_scores_of_smac_grade(
    bundles, by_smac_grade, student, name
):
    expected = coded_scores(by_smac_grade, student, name)
    renamed = (path for path in (CLASS / student).iterdir() if path.name.split(".")[0] not in CORE)
    notebook = str(next((CLASS / student).glob(f"{name}.*"), None) or next(renamed))
    if expected:
        results = grade_submission(notebook, str(bundles[name]), quiet=True)
        assert {each: results.get_score(each) for each in results.test_files} == expected
    else:
        with pytest.raises(Exception, match=r"Not graded|does not appear to be JSON"):
            grade_submission(notebook, str(bundles[name]), quiet=True)


@pytest.mark.parametrize(("student", "name"), PAIRS)
def test_gradescope_gives_the_sample_class_the_scores_of_smac_grade(
    gradescope, bundles, by_smac_grade, student, name
):
    graded = gradescope.grade(bundles[name], CLASS / student)
    # Practice questions are 0 out of 0 there.
    rows = [row for row in by_smac_grade if row["possible"] != "0"]
    assert graded.scores == coded_scores(rows, student, name)


@pytest.mark.parametrize("kernel", KERNELS)
def test_student_code_reaches_nothing_leaks_nothing_and_leaves_nothing_running(
    gradescope, bundles, tmp_path, kernel
):
    (gradescope.root / "tmp/seen").unlink(missing_ok=True)
    cells = [*worked("gauss_sums", gauss_sum=SPY), code(PRYING), code(LINGERING)]
    save(tmp_path / "work.ipynb", cells)
    others = 'echo "left: $(cat /proc/[0-9]*/comm | grep -c python)"'
    graded = gradescope.grade(bundles["gauss_sums"], tmp_path, kernel, then=others)
    assert f"Confinement: {kernel}\n" in graded.stdout
    assert "left: 0" in graded.stdout
    visible = graded.tests("visible")
    assert "reached []" in visible["Your upload"]["output"]
    assert "seaborn" not in visible["Your upload"]["output"]
    assert {test["status"] for test in visible.values()} == {"passed"}
    hidden_titles = [c.title for c in COURSE.assignments["gauss_sums"].checks if not c.public]
    for secret in ("2503", *hidden_titles):
        assert secret not in str(graded.before_due_date)
        assert secret in str(graded.tests("after_due_date"))
    assert (graded.scores["gauss_sum"], sum(graded.scores.values())) == (0, 7)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({}, "The upload holds no file."),
        ({"gauss_sums.ipynb": ""}, "The file is empty."),
        ({"gauss_sums.ipynb": notebook_text(worked("gauss_sums"))[:900]}, "cut off or damaged"),
        ({"gauss_sums.ipynb": notebook_text(worked("even_loop"))}, "not this assignment's"),
    ],
)
def test_an_unusable_upload_is_not_graded_and_says_why_at_once(
    gradescope, bundles, tmp_path, files, advice
):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    graded = gradescope.grade(bundles["gauss_sums"], tmp_path)
    assert advice in graded.tests("visible")["NOT GRADED: your upload"]["output"]
    assert graded.scores == {}


def test_a_grader_that_crashes_leaves_valid_results(gradescope, bundles, tmp_path):
    gradescope.submit(bundles["gauss_sums"], tmp_path)
    (gradescope.autograder / "source/smac.json").unlink()
    exit_code, output = gradescope.run("./run_autograder")
    graded = Graded(gradescope.results(), output)
    assert (exit_code, graded.scores) == (0, {})
    assert list(graded.tests("visible")) == ["NOT GRADED: your upload"]


@pytest.fixture(scope="module")
def unhurried(tmp_path_factory):
    """A zip under which no answer meets a time limit before it has filled the memory."""
    course = copy_course(tmp_path_factory.mktemp("course"), ["gauss_sums"], **AMPLE_TIME)
    (bundle,) = write_bundles(Course(course), None, course / "zips", Container(2400, 768))
    return bundle


def megabytes_in_use(process):
    """Pages that processes share are counted once, as a container counts them."""
    total = 0
    for each in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 2**20


def grade_with_peak(gradescope, bundle, upload):
    gradescope.submit(bundle, upload)
    peak = 0
    with gradescope.start("./run_autograder") as process:
        while process.poll() is None:
            peak = max(peak, megabytes_in_use(process))
            time.sleep(0.03)
    print(f"Peak: {peak:.0f} MB")
    return Graded(gradescope.results(), ""), peak


@pytest.mark.parametrize(
    "answer",
    [
        f"def gauss_sum(n):\n    if n == 2503:\n        {HOARD}\n        time.sleep(1)\n{SUM}",
        f"import pandas, scipy.stats, seaborn\n{HOARD}\ndef gauss_sum(n):\n    hoard[n]\n{SUM}",
    ],
    ids=["in-a-call", "kept-beside-large-libraries"],
)
def test_an_answer_that_needs_350_mb_is_graded(gradescope, unhurried, tmp_path, answer):
    save(tmp_path / "work.ipynb", worked("gauss_sums", gauss_sum=f"import time\n{answer}"))
    graded, peak = grade_with_peak(gradescope, unhurried, tmp_path)
    assert (graded.scores["gauss_sum"], sum(graded.scores.values())) == (3, 10)
    assert 450 < peak < 768


def test_a_doubled_renamed_and_memory_hungry_upload_fits_the_container(
    gradescope, unhurried, tmp_path
):
    # The worst case: the notebook holds much, and a checked copy rewrites it and grows. It goes
    # slowly enough for a busy machine to see the peak.
    greedy = (
        "def gauss_sum(n):\n    more = []\n    for part in np.array_split(hoard, 100):\n"
        "        part[:] = 2\n        more.append(np.ones(2**17))\n        time.sleep(0.02)"
    )
    hoard = f"import time\nimport numpy as np\n{HOARD}"
    cells = [code(hoard), *worked("gauss_sums", gauss_sum=greedy)]
    save(tmp_path / "gauss_sums.ipynb", COURSE.assignments["gauss_sums"].handout)
    with zipfile.ZipFile(tmp_path / "week 1.zip", "w") as archive:
        archive.writestr("mine/final (2).ipynb.txt", notebook_text(cells))
    graded, peak = grade_with_peak(gradescope, unhurried, tmp_path)
    assert 600 < peak < 768
    assert sum(graded.scores.values()) == 7
    assert "more memory" in graded.tests("after_due_date")["NEEDS REVIEW: gauss_sum"]["output"]
    notes = graded.tests("visible")["Your upload"]["output"]
    assert "counts is `week 1.zip/mine/final (2).ipynb.txt`" in notes
    assert "`gauss_sums.ipynb` was passed over" in notes
