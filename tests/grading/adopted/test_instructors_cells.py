"""Where the instructor's own code fails on this machine, no student gets 0 for it."""

import pytest

from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    answer,
    asserting,
    cell,
    handed_in,
    ok_test,
    public,
    result_of,
    scores,
    write_notebook,
    write_otter,
)

TOTAL = "total = sum(values)"


@pytest.fixture(params=["nbgrader", "otter"])
def graded(request, tmp_path, sandbox):
    def run(given, limits=""):
        folder = tmp_path / "source" / "lab"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "smac-limits.yaml").write_text(limits)
        if request.param == "otter":
            path = write_otter(folder / "lab.zip", {"q1": ok_test("q1", public(">>> total\n6"))})
            return result_of([OTTER_SET_UP, given, TOTAL], path, sandbox)
        cells = [given, answer("a", TOTAL), asserting("q1", "assert total == 6")]
        write_notebook(folder / "only.ipynb", cells)
        return result_of(handed_in(cells), folder, sandbox)

    return run


@pytest.mark.parametrize("exists", [True, False])
def test_a_shared_file_is_named_and_can_be_allowed(graded, tmp_path, exists):
    path = tmp_path / "shared" / "numbers.txt"
    path.parent.mkdir()
    if exists:
        path.write_text("1\n2\n3\n")
    given = f"values = [int(line) for line in open({str(path)!r})]"
    result = graded(given)
    assert scores(result) == {"q1": None}
    assert result.questions[0].doubt.subject == str(path)
    assert str(path) in result.attention[0].text and "readable_folders" in result.attention[0].text
    path.write_text("1\n2\n3\n")
    assert scores(graded(given, f"readable_folders: [{path.parent}]")) == {"q1": 1}


def test_a_file_in_the_home_folder_is_named(graded):
    result = graded("import os\nvalues = open(os.path.expanduser('~/shared/six.txt')).read()")
    assert result.questions[0].doubt.subject == "six.txt"


def test_a_mistyped_file_that_failed_for_the_student_too_is_just_wrong(graded):
    error = {"output_type": "error", "ename": "FileNotFoundError"}
    given = cell("values = [int(line) for line in open('/no/such.txt')]")
    result = graded(given | {"execution_count": 1, "outputs": [error]})
    assert result.questions[0].doubt is None


@pytest.mark.parametrize(
    ("given", "test", "own", "score"),
    [
        ("values = np.float(6)", "assert total == 6", "total = values", None),
        (
            "def load():\n    assert np.__version__ < '1'\nvalues = load()",
            "assert total == 6",
            "total = values",
            None,
        ),
        ("values = 6", "assert np.float(total) == 6", "total = values", None),
        ("values = 6", "assert total + 0 == 6", "total = 'six'", 0),
    ],
)
def test_an_error_that_the_solution_meets_too_is_no_zero(
    tmp_path, sandbox, given, test, own, score
):
    cells = ["import numpy as np", given, answer("a", "total = values"), asserting("b", test)]
    folder = write_notebook(tmp_path / "source" / "lab" / "only.ipynb", cells).parent
    result = result_of(handed_in(cells, a=own), folder, sandbox)
    assert scores(result) == {"b": score}
    assert any("own solution fails" in notice.text for notice in result.attention) == (
        score is None
    )
