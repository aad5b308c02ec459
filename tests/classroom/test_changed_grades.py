"""What `smac grade` says and spares when it is run again. All students are made up."""

import re
import shutil

from autograder.classroom.publish import publish
from autograder.classroom.results.attention import sheet_concerns
from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.results.store import open_store
from autograder.grading.result import Doubt, QuestionResult
from tests.classroom.review.made_up import hand_in, mark, plain, sheet_of
from tests.classroom.small_course import read_csv, smac, worked, write_files, zipped

# Stops the run where grading would begin, and shows what a marker would see then.
UNDER_WAY = """
from autograder.classroom import batch
from autograder.classroom.results.sheets import sheets
def look(waiting, course, sandbox, store, **options):
    print([(sheet.total, sheet.outdated) for sheet in sheets(store)])
    raise KeyboardInterrupt
batch.grade_all = look
"""


def test_a_mended_check_regrades_the_class_with_no_download_at_hand(small_course, tmp_path):
    root, out = shutil.copytree(small_course, tmp_path / "course"), tmp_path / "out"
    capped = "def double(n):\n    return 2 * min(n, 50)"
    files = {"al_1_1_x.ipynb": worked(root), "bo_2_2_x.ipynb": worked(root, double=capped)}
    download = write_files(tmp_path, {"submissions.zip": zipped(files)}) / "submissions.zip"
    assert "changed (" not in smac(root, "grade", download, "--out", out)
    before = float(read_csv(out / "gradebook.csv")[1]["doubling"])
    download.unlink()
    hidden = root / "solutions/doubling/hidden.py"
    hidden.write_text(hidden.read_text().replace("99", "49"))

    stopped = smac(root, "grade", "--out", out, before=UNDER_WAY, code=130)
    assert f"[(4.0, True), ({before}, True)]" in stopped
    output = smac(root, "grade", "--out", out)
    assert re.search(rf"changed \(1\)\n.*again.*`double`.*\n +bo_2: {before:g} to 4\n", output)
    assert [(row["student"], row["after"]) for row in read_csv(out / "changes.csv")] == [
        ("bo_2", "4")
    ]


def test_marks_follow_the_masters_rubric_in_the_run_that_brings_it(small_course, tmp_path):
    root, out = shutil.copytree(small_course, tmp_path / "course"), tmp_path / "out"
    master = root / "solutions/tripling/tripling.md"
    text, item = master.read_text(), "{points: 1, text: Says so.}"
    files = write_files(tmp_path, {"al.ipynb": worked(root, "tripling", why="It adds.")})
    smac(root, "grade", files / "al.ipynb", "--out", out)
    sheet = sheet_of(out, plain("al"))
    with open_marks(out, write=True) as book:
        scheme = Scheme(book, "tripling", sheet.assignment.questions[-1])
        scheme.follow_master()
        given = {"attempt": sheet.submission.attempt, "ticks": scheme.ticks([1]), "revision": 0}
        book.give(("al", "tripling"), sheet.scores[-1].automatic, score=1, **given)
    before = sheet_of(out, plain("al")).total
    halves = "{points: 0.5, text: Says so.}, {points: 0.5, text: Says why.}"
    master.write_text(text.replace(item, halves))
    assert f"al: {before:g} to {before - 0.5:g}" in smac(root, "grade", "--out", out)


def test_a_settled_doubt_is_explained_and_no_longer_listed(small_course, tmp_path):
    answer = "import made_up\ndouble = made_up.double"
    work = worked(small_course, double=answer)
    files = write_files(tmp_path / "in", {"al.ipynb": work, "bo.ipynb": work})
    out = tmp_path / "out"
    assert "To allow `made_up`" in smac(small_course, "grade", files, "--out", out)
    for who in "al", "bo":
        mark(out, plain(who), 0, question=0)
    assert not list(sheet_concerns(sheet_of(out, plain("al"))))
    with open_store(out) as store:
        publish(store)
    assert "No module named" in read_csv(out / "scores.csv")[0]["message"]
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "No module named" in report and "will look" not in report


def test_a_folder_with_the_tas_own_gradebook_is_refused(small_course, tmp_path):
    folder = write_files(tmp_path, {"al.ipynb": worked(small_course), "out/gradebook.csv": "mine"})
    output = smac(small_course, "grade", folder / "al.ipynb", "--out", folder / "out", code=1)
    assert "was not written by smac" in output
    assert [path.read_text() for path in (folder / "out").iterdir()] == ["mine"]


def test_a_file_saved_over_one_of_ours_is_moved_aside(tmp_path):
    hand_in(tmp_path, {plain("al"): []})
    with open_store(tmp_path) as store:
        assert publish(store) == publish(store) == []
        (tmp_path / "gradebook.csv").write_text("mine")
        assert [path.read_text() for path in publish(store)] == ["mine"]
    assert read_csv(tmp_path / "gradebook.csv") == [{"student": "al", "sums": "0"}]


def test_doubts_are_told_by_cause_and_subject_and_hold_up_their_grades(small_course, tmp_path):
    def doubted(package):
        doubt = Doubt("missing_package", package, "It is not installed.", "", 0)
        return [QuestionResult(name, 2, None, "needs_review", "", doubt=doubt) for name in "ab"]

    packages = {"al": "torch", "bo": "jax", "cy": "torch"}
    hand_in(tmp_path, {plain(who): doubted(package) for who, package in packages.items()})
    output = smac(small_course, "grade", "--out", tmp_path)
    assert re.search(r"\(3\)\n  al, cy \(sums\): .*`torch`.\n  bo \(sums\): .*`jax`", output)
    assert {row["sums"] for row in read_csv(tmp_path / "gradebook.csv")} == {"needs_review"}
