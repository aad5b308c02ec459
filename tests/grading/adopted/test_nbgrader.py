import json
import os

import pytest

from autograder.classroom.gradebook.records import to_json
from autograder.grading.live_runs import read_written_files
from tests.grading.adopted import nbgrader_lab as lab
from tests.grading.adopted.made_up import (
    SECRET,
    answer,
    asserting,
    cell,
    document,
    graded_cell,
    handed_in,
    question,
    result_of,
    scores,
    write_notebook,
)

SECOND = {"second.ipynb": json.dumps(document(handed_in(lab.SECOND))).encode()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return lab.write(tmp_path_factory.mktemp("course"))


@pytest.fixture
def graded(tmp_path, sandbox):
    def run(cells, **changes):
        folder = write_notebook(tmp_path / "source" / "lab" / "only.ipynb", cells).parent
        return result_of(handed_in(cells, **changes), folder, sandbox)

    return run


@pytest.mark.parametrize("student", lab.STUDENTS)
def test_each_question_gets_nbgraders_score(student, source, sandbox):
    first, second, expected = lab.STUDENTS[student]
    beside = {"second.ipynb": json.dumps(document(second)).encode()}
    result = result_of(first, source, sandbox, beside)
    assert scores(result) == expected
    assert [each.name for each in result.questions][-2:] == ["first/tidy", "second/halved"]
    assert SECRET not in to_json(result) and "model answer" not in to_json(result)
    halved = question(result, "halved")
    if student == "blank":
        assert {each.outcome for each in result.questions} == {"not_attempted", "needs_review"}
    else:
        assert result.cells[halved.answer_cells[0]].source.startswith("half = ")


def without_metadata(cells):
    return [each | {"metadata": {}} for each in cells]


@pytest.mark.parametrize(
    "cells",
    [
        lab.first(given=None, large=None, tidy=None),
        without_metadata(lab.first()),
        [*lab.first()[:3], cell("assert False", **lab.SOURCE[3]["metadata"]), *lab.first()[3:]],
        [each | {"cell_type": "markdown"} for each in lab.first()],
    ],
    ids=["deleted", "no metadata", "copied", "other cell types"],
)
def test_tests_come_from_the_source_whatever_was_done_to_them(cells, source, sandbox):
    result = result_of(cells, source, sandbox, SECOND)
    assert scores(result) == lab.FULL
    assert question(result, "why").answer == "It adds n twice."


def test_an_answer_below_its_untouched_cell_goes_to_a_ta(source, sandbox):
    cells = lab.first(why="YOUR ANSWER HERE")
    cells.insert(-1, cell("Because it adds.", "markdown"))
    why = question(result_of(cells, source, sandbox, SECOND), "why")
    assert (why.outcome, why.answer) == ("needs_review", "Because it adds.")


@pytest.mark.parametrize(("beside", "score"), [({}, 0), ({"second.ipynb": b""}, None)])
def test_a_missing_notebook_scores_nothing_and_a_damaged_one_is_not_graded(
    source, sandbox, beside, score
):
    result = result_of(lab.first(), source, sandbox, beside)
    assert scores(result) == lab.FULL | {"halved": score}
    assert [each.kind for each in result.attention] == ["lost_notebook"]


def test_no_later_cell_can_show_a_hidden_test(source, sandbox):
    spy = "seen = []\ndef double(n):\n    seen.append(n)\n    print(In[-1], seen)\n    return 2 * n"
    cells = [
        *lab.first(double=spy),
        "print(In, seen, globals().get('big'))",
        "raise ValueError(seen)",
    ]
    result = result_of(cells, source, sandbox, SECOND)
    assert scores(result) == lab.FULL
    assert SECRET not in to_json(result)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_warning_is_an_accident(graded, is_hidden):
    code = "import warnings\nwarnings.warn('old')\nassert size == 2"
    test = asserting("b", "", 1, code) if is_hidden else asserting("b", code)
    (only,) = graded([answer("a", "size = 2"), test]).questions
    assert (only.score, only.lenient) == (
        1,
        "nbgrader would give less. The test passed, and only showed a warning.",
    )


def test_no_rescue_goes_past_a_failed_assertion(graded):
    test = asserting("b", "assert size == 2\nother = 3\nassert other == 3")
    later = asserting("c", "assert other == 3")
    assert scores(graded([answer("a", "size = 2"), test, later], a="size = 1")) == {"b": 0, "c": 0}


def test_more_than_a_cells_points_is_a_fault_of_the_test(graded):
    result = graded([answer("a", "size = 2"), asserting("b", "size")])
    assert result.questions[0].outcome == "not_graded"
    assert "gave 2 points, and is worth 1" in result.attention[0].text


def test_marked_code_is_shown_with_its_output(graded):
    result = graded(
        [graded_cell("a", "print(1)", grade=True, solution=True, points=2)], a="print(7)"
    )
    (only,) = result.questions
    assert (only.outcome, only.answer) == ("needs_review", "print(7)")
    assert result.cells[only.answer_cells[0]].outputs[0].data == {"text/plain": "7\n"}


def test_a_handout_with_no_text_is_known_by_its_ids(graded):
    cells = [answer("x", "x = 1"), asserting("one", "", hidden="assert x == 1")]
    (result,) = graded(cells, x=lab.STUB).questions
    assert (result.score, result.outcome) == (0, "not_attempted")


@pytest.mark.parametrize("change", ["stock.items.append(1)", "add(1)", "Shelf().fill()"])
def test_a_later_test_sees_what_a_hidden_one_changed_in_a_module(tmp_path, sandbox, change):
    cells = [
        answer("a", "import stock\nfrom stock import Shelf, add"),
        asserting("changes", "", hidden=change),
        asserting("sees", "", hidden="assert stock.items == [1]"),
    ]
    folder = write_notebook(tmp_path / "source" / "lab" / "only.ipynb", cells).parent
    (folder / "stock.py").write_text(
        "items = []\ndef add(n): items.append(n)\nclass Shelf:\n    def fill(self): add(1)"
    )
    assert scores(result_of(handed_in(cells), folder, sandbox)) == {"changes": 1, "sees": 1}


def test_a_student_is_told_when_only_the_hidden_lines_fail(graded):
    cells = [
        answer("a", "size = 2"),
        asserting("b", "assert size > 1", hidden="assert size > 5"),
        asserting("c", "assert size > 3", hidden="assert size > 5"),
    ]
    only_hidden, both = graded(cells).questions
    assert "its hidden lines do not" in only_hidden.message
    assert "assert size > 3" in both.message and "hidden lines" not in both.message


def test_a_hand_marked_cell_that_is_worth_nothing_does_not_wait(graded):
    by_hand = {"grade": True, "solution": True, "points": 0}
    result = graded(
        [
            graded_cell("why", "Because.", "markdown", **by_hand),
            graded_cell("blank", "YOUR ANSWER HERE", "markdown", **by_hand),
            graded_cell("tidy", "Keep it tidy.", "markdown", task=True, locked=True, points=0),
        ]
    )
    assert scores(result) == {"why": 0, "blank": 0, "tidy": 0}
    assert [it.outcome for it in result.questions] == ["passed", "not_attempted", "not_attempted"]


def test_a_notebook_finds_what_an_earlier_one_wrote_but_shows_no_hidden_test(tmp_path, sandbox):
    writes = "open('out/size.txt', 'w').write('3')\nopen('n', 'w').write('2')"
    first = [
        answer("writes", f"import os\nsize = 3\nos.makedirs('out', exist_ok=True)\n{writes}"),
        asserting("wrote", "assert size", hidden=f"open('n', 'a').write('{SECRET}');"),
    ]
    second = [
        answer("reads", "seen = open('out/size.txt').read() + open('n').read()\nprint(seen)"),
        asserting("read", f"assert seen.startswith('32') and len(seen) == {2 + len(SECRET)}"),
        answer("runs", "%run a.ipynb"),
        asserting("ran", "assert size == 3"),
    ]
    folder = write_notebook(tmp_path / "source" / "lab" / "a.ipynb", first).parent
    write_notebook(folder / "b.ipynb", second)
    (folder / "n").write_text("1")
    beside = {"b.ipynb": json.dumps(document(handed_in(second))).encode()}
    result = result_of(handed_in(first), folder, sandbox, beside)
    assert scores(result) == {"wrote": 1, "read": 1, "ran": 1}
    assert SECRET not in to_json(result)


@pytest.mark.parametrize(
    ("code", "hidden_lines"),
    [
        ("def save():\n    print(end='hi', file=open('out', 'w'))", "save()"),
        ("file = open('out', 'w')\nfile.write('hi')", "assert True"),
        ("file = open('out', 'w')\ndef save():\n    file.write('hi')", "save()"),
    ],
    ids=["by a hidden test", "never closed", "both"],
)
def test_a_file_reaches_the_third_notebook(tmp_path, sandbox, code, hidden_lines):
    first = [answer("writes", code), asserting("wrote", "", hidden=hidden_lines)]
    later = {
        "b.ipynb": [answer("idles", "x = 1"), asserting("idled", "assert x")],
        "c.ipynb": [answer("reads", "text = open('out').read()"), asserting("read", "assert text")],
    }
    folder = write_notebook(tmp_path / "source" / "lab" / "a.ipynb", first).parent
    for name, cells in later.items():
        write_notebook(folder / name, cells)
    beside = {name: json.dumps(document(handed_in(it))).encode() for name, it in later.items()}
    result = result_of(handed_in(first), folder, sandbox, beside)
    assert scores(result) == {"wrote": 1, "idled": 1, "read": 1}


def test_no_link_brings_an_outside_file_to_a_later_notebook(tmp_path):
    outside, scratch = tmp_path / "outside", tmp_path / "scratch"
    for folder in (outside, scratch):
        folder.mkdir()
        (folder / "a").write_text(folder.name)
    (scratch / "soft").symlink_to(outside / "a")
    (scratch / "hard").hardlink_to(outside / "a")
    (scratch / "folder").symlink_to(outside)
    os.mkfifo(scratch / "pipe")
    paths = {f"{scratch}/{name}" for name in ("a", "soft", "hard", "folder", "folder/a", "pipe")}
    assert read_written_files(scratch, paths, 100) == {"a": b"scratch"}
