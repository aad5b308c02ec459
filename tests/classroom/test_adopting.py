"""`smac grade --autograder`, through the real command."""

import json
import os
import zipfile

import pytest

from autograder.disk import paths_under, zipped
from tests.classroom.driver import Folder
from tests.grading.adopted import nbgrader_lab
from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    SECRET,
    answer,
    asserting,
    cell,
    document,
    graded_cell,
    handed_in,
    hidden,
    ok_test,
    write_notebook,
    write_otter,
)
from tests.support import read_scores, smac, smac_afresh

TESTS = {"q1": ok_test("q1", hidden(f">>> total_cost < {SECRET}\nTrue"), points=4)}


def work(*cells):
    return json.dumps(document([OTTER_SET_UP, *cells, "grader.check('q1')"])).encode()


def rows(folder, assignment):
    found = (each for each in read_scores(folder / "results") if each["assignment"] == assignment)
    return {(each["student"], each["question"].rpartition("/")[2]): each["score"] for each in found}


def grade(folder, *arguments):
    done = smac("grade", *arguments, "--jobs", 1, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A Canvas download for an Otter lab, and nbgrader's tree for another, in one run."""
    folder = tmp_path_factory.mktemp("term")
    write_otter(folder / "costs.zip", TESTS, points_possible=10)
    exported = {"costs.ipynb": work("from own import *\ntotal_cost"), "own.py": b"total_cost = 1"}
    download = {
        "ann_1_11_costs_2027_01_15T09_30_00.zip": zipped({**exported, ".OTTER_LOG": b"\x80"}),
        "bob_2_12_costs.ipynb": work("total_cost = 10**9"),
        "cat_3_13_costs.ipynb": work("another_labs_answer = 1"),
    }
    (folder / "submissions.zip").write_bytes(zipped(download))
    nbgrader_lab.write(folder)
    for student, (first, second, _) in nbgrader_lab.STUDENTS.items():
        own = write_notebook(folder / "submitted" / student / "lab" / "first.ipynb", first).parent
        write_notebook(own / "renamed.ipynb", second)
        (own / "timestamp.txt").write_text("2027-01-15 16:58:03.201344 America/Toronto")
    arguments = ("submissions.zip", "submitted", "-a", "costs.zip", "--autograder", "source/lab")
    done = smac_afresh("grade", *arguments, cwd=folder, env=os.environ | {"TZ": "UTC"})
    assert done.returncode == 0, done.stderr
    return folder


def test_an_otter_lab_is_graded_from_a_download_and_scaled(term):
    assert rows(term, "costs") == {
        ("ann_1", "q1"): "4",
        ("ann_1", "(scale)"): "6",
        ("bob_2", "q1"): "0",
        ("bob_2", "(scale)"): "0",
    }
    assert "ann_1,10," in (term / "results" / "gradebook.csv").read_text()
    (other,) = (each for each in read_scores(term / "results") if each["student"] == "cat_3")
    assert other["outcome"] == "not_graded" and "none of this course's" in other["message"]


def test_nbgraders_tree_is_read_with_its_times(term):
    assert rows(term, "lab") == {
        (student, name): "" if score is None else f"{score:g}"
        for student, (_, _, expected) in nbgrader_lab.STUDENTS.items()
        for name, score in expected.items()
    }
    assert "2027-01-15 21:58 UTC" in (term / "results" / "files.csv").read_text()


def test_no_page_holds_a_hidden_test(term):
    pages = paths_under(term / "results" / "feedback")
    assert {"costs.html", "lab.html", "not-graded.html"} == {page.name for page in pages}
    assert [page for page in pages if SECRET in page.read_text()] == []


def test_a_hand_marked_cell_is_marked_in_review(term):
    with Folder(term, term).review() as review:
        first_answer = review.call("/next?assignment=lab&question=first/why")
        assert "It is the model answer." in review.text(first_answer)
        review.add_item("first/why", "Says why.", 1.5, "lab")
        review.mark("right", "first/why", met=[0], assignment="lab")
    assert rows(term, "lab")["right", "why"] == "1.5"


def test_canvas_gets_the_scaled_total_and_feedback_with_no_hidden_test(term):
    (term / "book.csv").write_text(
        "Student,ID,costs (7)\n    Points Possible,,20\nAnn,1,\nBob,2,\n"
    )
    done = smac("export", "results", "--gradebook", "book.csv", "--out", "upload.csv", cwd=term)
    assert done.returncode == 0, done.stderr
    assert "Ann,1,20" in (term / "upload.csv").read_text()
    with zipfile.ZipFile(term / "upload-feedback.zip") as archive:
        feedback = "".join(
            archive.read(it).decode() for it in archive.namelist() if it.endswith(".ipynb")
        )
    assert "Hidden case 1 failed" in feedback and SECRET not in feedback


def test_stored_work_follows_a_changed_autograder_and_outlasts_a_lost_one(term):
    write_otter(term / "costs.zip", {"q1": ok_test("q1", hidden(">>> total_cost > 0\nTrue"))})
    (term / "source").rename(term / "moved")
    said = grade(term)
    assert "Notebooks graded: 2." in said and "lab was left as it is" in said
    assert rows(term, "costs") == {("ann_1", "q1"): "1", ("bob_2", "q1"): "1"}
    assert rows(term, "lab")["right", "large"] == "2"


def test_a_library_that_the_class_needs_stops_the_run_before_any_grade(tmp_path):
    write_otter(tmp_path / "costs.zip", TESTS)
    (tmp_path / "class").mkdir()
    for n, student in enumerate(["ann", "bob", "cat"]):
        (tmp_path / "class" / f"{student}.ipynb").write_bytes(
            work("import no_such_library", f"total_cost = {n}")
        )
    done = smac("grade", "class", "-a", "costs.zip", cwd=tmp_path)
    assert done.returncode == 1
    assert "imports `no_such_library`" in done.stderr and "pip install" in done.stderr
    assert not (tmp_path / "results" / "scores.csv").exists()


def test_a_library_that_a_support_module_needs_stops_the_run_too(tmp_path):
    tests = {"q1": ok_test("q1", hidden(">>> import helper\n>>> total_cost\n1"))}
    files = {"helper.py": "import plots.bars", "plots/bars.py": "import helper, no_such_library"}
    write_otter(tmp_path / "costs.zip", tests, files)
    (tmp_path / "ann.ipynb").write_bytes(work("total_cost = 1"))
    done = smac("grade", "ann.ipynb", "-a", "costs.zip", cwd=tmp_path)
    assert done.returncode == 1 and "imports `no_such_library`, which" in done.stderr


def test_a_module_that_the_notebook_writes_and_a_notebook_to_read_are_no_trouble(tmp_path):
    writing = [
        answer("module", "%%writefile shapes.py\nSIDES = 4"),
        asserting("sides", "import shapes\nassert shapes.SIDES == 4"),
    ]
    reading = [cell("# How to debug", "markdown"), "print('Read the last line first.')"]
    for name, cells in {"writing": writing, "reading": reading}.items():
        write_notebook(tmp_path / "source" / "lab" / f"{name}.ipynb", cells)
        write_notebook(tmp_path / "submitted" / "ann" / "lab" / f"{name}.ipynb", handed_in(cells))
    write_notebook(tmp_path / "submitted" / "bob" / "lab" / "reading.ipynb", reading)
    said = grade(tmp_path, "submitted", "-a", "source/lab")
    ann, bob = read_scores(tmp_path / "results")
    assert ann["score"] == "1" and "Doubts" not in said
    assert bob["outcome"] == "not_graded" and "has no graded cell" in bob["message"]


def test_a_mark_on_a_task_does_not_outlast_a_change_to_a_later_notebook(tmp_path):
    task = graded_cell("tidy", "Keep it tidy.", "markdown", task=True, locked=True, points=2)
    notebooks = {"first": nbgrader_lab.SECOND, "second": [answer("work", "size = 1"), task]}
    own = tmp_path / "submitted" / "ann" / "lab"
    for name, cells in notebooks.items():
        write_notebook(tmp_path / "source" / "lab" / f"{name}.ipynb", cells)
        write_notebook(own / f"{name}.ipynb", cells)
    grade(tmp_path, "submitted", "-a", "source/lab")
    with Folder(tmp_path, tmp_path).review() as review:
        review.mark("ann", "second/tidy", 1, assignment="lab")
    (own / "notes.txt").write_text("No notebook has changed.")
    grade(tmp_path, "submitted")
    assert rows(tmp_path, "lab")["ann", "tidy"] == "1"
    write_notebook(own / "second.ipynb", [answer("work", "size = 2"), task])
    grade(tmp_path, "submitted")
    assert rows(tmp_path, "lab")["ann", "tidy"] == ""


def test_a_test_that_the_sources_own_solution_fails_is_told_until_it_is_mended(tmp_path):
    source = [
        answer("size", "size = 3"),
        asserting("old", "import numpy as np\nassert np.float(size) == 3"),
        asserting("hard", "assert size == 3"),
    ]
    write_notebook(tmp_path / "source" / "lab" / "lab.ipynb", source)
    write_notebook(tmp_path / "in" / "ann" / "lab.ipynb", handed_in(source, size="size = 2"))
    said = " ".join(grade(tmp_path, "in", "-a", "source/lab").split())
    assert "No one passes `lab/old`, and nor does the source's own solution" in said
    assert "lab/hard" not in said
    with Folder(tmp_path, tmp_path).review("--hide-names") as review:
        assert "No one passes" in review.text()
    source[1] = asserting("old", "assert float(size) == 3")
    write_notebook(tmp_path / "source" / "lab" / "lab.ipynb", source)
    assert "No one passes" not in grade(tmp_path)
