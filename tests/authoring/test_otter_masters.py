"""A master that was written for Otter builds, and its questions can gain checks one at a time."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.authoring import build as building
from autograder.authoring.answers import solved
from autograder.authoring.build import build
from autograder.classroom.gradebook.records import to_json
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.gradescope.bundle import write_bundles
from autograder.gradescope.upload import Container
from autograder.grading.engine import grade
from autograder.notebooks.cells import Cell
from autograder.notebooks.recognise import recognise
from tests.authoring import otter_master
from tests.authoring.otter_master import question
from tests.grading.adopted.made_up import SECRET, cell, scores
from tests.support import save

SMALL_ONLY = "def double(n):\n    return min(2 * n, 99)"
KIT_CHECK = '''from autograder.kit import Mistake, Student, check, expect


@check("q1")
def fifty(student: Student) -> None:
    """Doubles 50."""
    capped = Mistake(lambda n: 99, "It stops at 99.")
    expect(student.double).to_match(lambda n: 2 * n, on=[50], mistakes=[capped])
'''
AS_A_STUDENT = """
from selfcheck import Notebook
grader, double = Notebook("lab"), ...
print(grader.check("q1"))
double = lambda n: n
print(grader.check("q1"))
double = lambda n: 2 * n
print(grader.check("q1"), grader.check("q4"))
"""


def built(root, sandbox, name="lab"):
    course = Course(root)
    files = build(course, None, sandbox)
    building.update_assignments(course, files, building.list_outdated(course, files, whole=True))
    return course.assignments[name], files


@pytest.fixture(scope="module")
def lab(tmp_path_factory, build_sandbox):
    return built(otter_master.write(tmp_path_factory.mktemp("course")).parents[1], build_sandbox)


def test_students_get_no_hidden_test_no_seed_and_no_otter(lab):
    _, files = lab
    assert "one.txt" in files and "key.txt" not in files
    for text in (SECRET, "0.324", "double(-1)", "seed(7)", "import otter"):
        assert [name for name, data in files.items() if text.encode() in data] == []


def test_a_name_with_a_hyphen_builds_checks_and_is_recognised(tmp_path, build_sandbox):
    folder = otter_master.write(tmp_path)
    (folder / "lab.ipynb").rename(folder / "lab-01.ipynb")
    folder.rename(folder.with_name("lab-01"))
    assignment, _ = built(tmp_path, build_sandbox, "lab-01")
    command = [sys.executable, "-Bc", AS_A_STUDENT.replace('"lab"', '"lab-01"')]
    said = subprocess.check_output(command, cwd=assignment.handout_path.parent, text=True)
    assert "q1: passes these checks" in said
    only_named = (Cell('grader = Notebook("lab-01")', True),)
    assert recognise(only_named, Course(tmp_path)) == assignment


def test_public_tests_work_under_grader_check(lab):
    folder = lab[0].handout_path.parent
    said = subprocess.check_output([sys.executable, "-Bc", AS_A_STUDENT], cwd=folder, text=True)
    assert "q1: not attempted yet" in said and "q1: passes these checks" in said
    assert "`double(2)` gave `2`; it should give `4`." in said
    assert "q4: has no check here" in said


def test_each_test_is_scored_by_otters_rules_where_its_check_stands(lab, build_sandbox):
    assignment, _ = lab
    result = grade(
        solved(assignment, {"q1": SMALL_ONLY, "q2": "draw = 2"}), assignment, build_sandbox
    )
    assert scores(result) == {"q1": 1, "q2": 0, "q3": 1, "q4": 1, "q5": None}
    assert result.questions[0].message == "Hidden case 2 failed. Try a large number."
    assert result.questions[0].live


def test_a_hidden_case_reaches_no_later_cell(lab, build_sandbox):
    assignment, _ = lab
    spy = "def double(n):\n    open('one.txt', 'a').write(f' {n}')"
    cells = solved(assignment, {"q1": spy, "q3": "print(open('one.txt').read())"})
    assert SECRET not in to_json(grade(cells, assignment, build_sandbox))


@pytest.mark.slow
def test_its_zip_grades_and_scales_on_gradescope(lab, tmp_path):
    assignment, _ = lab
    course = Course(assignment.folder.parents[1])
    (path,) = write_bundles(course, None, tmp_path, Container(600, 768))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "source")
    answers = {"q1": SMALL_ONLY, "q2": "draw = random.random()"}
    save(tmp_path / "submission" / "lab.ipynb", solved(assignment, answers))
    subprocess.run([sys.executable, "-m", "autograder.gradescope.run", tmp_path], check=True)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    tests = {each["name"]: each for each in results["tests"]}
    assert [tests[name]["score"] for name in ("q1", "q2", "q3", "q4")] == [1, 4, 1, 1]
    assert results["score"] == 14
    assert tests["q1: public checks"]["status"] == "passed"


def test_a_question_gains_a_kit_check_and_its_hint(tmp_path, build_sandbox):
    (otter_master.write(tmp_path) / "hidden.py").write_text(KIT_CHECK)
    assignment, _ = built(tmp_path, build_sandbox)
    (q1,) = grade(
        solved(assignment, {"q1": SMALL_ONLY}), assignment, build_sandbox, only=["q1"]
    ).questions
    assert (q1.score, q1.hint) == (0.5, "It stops at 99.")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (
            question("name: q", "x = 1  # SOLUTION", "x = x\n# HIDDEN\nx == 1"),
            "line 2: this would leak",
        ),
        (question("name: q\npoints: [1, 2]", "x = 1  # SOLUTION", "x == 1"), "different length"),
        (
            [*question("name: q1.1", None, "1 == 1"), *question("name: q1-1", None, "1 == 1")],
            "already a question called `q1.1`",
        ),
        (question("name: q", "x = 1  # SOLUTION", "x == 2"), "gets 0 of 1 points"),
        (question("name: q", "x = 1  # Solution", "x == 1"), "this would leak"),
        (
            [
                cell("# ASSIGNMENT CONFIG\nplugins: [a.B]", "raw"),
                *question("name: q", None, "1 == 1"),
            ],
            "`plugins` to .*a.B",
        ),
    ],
)
def test_a_mistake_is_refused(tmp_path, build_sandbox, cells, words):
    otter_master.write(tmp_path, cells)
    with pytest.raises(UserError, match=words):
        built(tmp_path, build_sandbox)


def test_a_question_with_no_tests_is_unscored_as_in_otter(tmp_path, build_sandbox, caplog):
    cells = [*question("name: q", None, "1 == 1"), *question("name: r", "x = 7531  # SOLUTION")]
    folder = otter_master.write(tmp_path, cells)
    assignment, files = built(tmp_path, build_sandbox)
    assert [each.points for each in assignment.master.questions] == [1, 0]
    assert "nothing grades `r`, so it is worth 0" in caplog.text
    assert b"7531" not in files["lab.ipynb"]
    (folder / "hidden.py").touch()
    with pytest.raises(UserError, match="nothing grades `r`"):
        built(tmp_path, build_sandbox)


def test_a_manual_question_needs_no_model_answer(tmp_path, build_sandbox):
    manual = [
        cell("# BEGIN QUESTION\nname: why\nmanual: true", "raw"),
        cell("Say why.", "markdown"),
        *(cell("# BEGIN PROMPT", "raw"), cell("_Write here._", "markdown")),
        *(cell("# END PROMPT", "raw"), cell("# END QUESTION", "raw")),
    ]
    otter_master.write(tmp_path, [*question("name: q", None, "1 == 1"), *manual])
    assert built(tmp_path, build_sandbox)[0].master.questions[1].written


def test_functions_and_a_seed_variable_build(tmp_path, build_sandbox):
    config = "# ASSIGNMENT CONFIG\ntests: {ok_format: false}\n"
    config += "seed: {variable: seed, autograder_value: 42, student_value: 5}"
    test = "# HIDDEN\ndef test_it(x):\n    assert x == 43\n\ntest_it(x)  # IGNORE"
    cells = [
        cell(config, "raw"),
        "seed = 42",
        *question("name: q", "x = seed + 1  # SOLUTION", test),
    ]
    otter_master.write(tmp_path, cells)
    assignment, _ = built(tmp_path, build_sandbox)
    assert "seed = 5" in [each.source for each in assignment.handout]


def test_questions_are_numbered_as_otter_allows(tmp_path, build_sandbox):
    cells = [
        *question("name: q1.1", "x = 1  # SOLUTION", "x == 1"),
        *question("name: 2-a", "y = 2  # SOLUTION", "y == 2"),
        *question("name: q3.1\nmanual: true", cell("Because.", "markdown")),
    ]
    otter_master.write(tmp_path, cells)
    assignment, _ = built(tmp_path, build_sandbox)
    result = grade(solved(assignment, {"q1.1": "x = 3"}), assignment, build_sandbox)
    assert scores(result) == {"q1.1": 0, "2-a": 1, "q3.1": None}
    assert result.questions[2].answer == "Because."
    nbformat.validate(json.loads(assignment.handout_path.read_bytes()))
