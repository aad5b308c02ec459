"""Each of nbgrader's settings that can change a score does here what it does there."""

import pytest

from tests.grading.adopted.made_up import (
    answer,
    asserting,
    cell,
    handed_in,
    result_of,
    scores,
    write_notebook,
)


@pytest.fixture
def graded(tmp_path, sandbox):
    def run(cells, config="", files=None, beside=None, **changes):
        (tmp_path / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")
        folder = write_notebook(tmp_path / "source" / "lab" / "only.ipynb", cells).parent
        for name, text in (files or {}).items():
            (folder / name).write_text(text)
        return scores(result_of(handed_in(cells, **changes), folder, sandbox, beside))

    return run


@pytest.mark.parametrize(
    ("config", "size"), [("", 1), ("c.Autograde.exclude_overwriting = {'lab': ['./own.py']}", 2)]
)
def test_a_students_file_is_kept_only_where_the_course_says_so(graded, config, size):
    cells = [answer("a", "from own import size"), asserting("b", f"assert size == {size}")]
    assert graded(cells, config, {"own.py": "size = 1"}, {"own.py": b"size = 2"}) == {"b": 1}


def test_ignored_files_are_not_there(graded):
    cells = [answer("a", "import os"), asserting("b", "assert os.listdir() == ['c.txt']")]
    config = "c.CourseDirectory.ignore = ['*.csv']"
    assert graded(cells, config, {"a.csv": "", "c.txt": ""}, {"b.csv": b""}) == {"b": 1}


@pytest.mark.parametrize(
    ("enabled", "text", "score"), [(1, "noise", 1), (1, "bad", 0), (0, "noise", 0)]
)
def test_text_on_stderr_fails_a_test_unless_it_is_ignored(graded, enabled, text, score):
    writes = f"print('some {text}', file=sys.stderr)"
    cells = [answer("a", "import sys"), asserting("b", writes), asserting("c", "", hidden=writes)]
    config = f"c.IgnorePattern.enabled = {bool(enabled)}\nc.IgnorePattern.pattern = r'n.ise'"
    assert graded(cells, config) == {"b": score, "c": score}


def test_the_code_is_told_that_nbgrader_is_grading(graded):
    mode = "import os\nmode = os.getenv('NBGRADER_EXECUTION')"
    test = "assert mode == 'autograde'"
    cells = [answer("a", mode), asserting("b", test), asserting("c", "", hidden=test)]
    assert graded(cells) == {"b": 1, "c": 1}


def test_a_cell_that_is_tagged_to_be_skipped_does_not_run(graded):
    cells = [answer("a", "size = 2"), cell("size = 3", tags=["skip-execution"])]
    assert graded([*cells, asserting("b", "assert size == 2")]) == {"b": 1}


@pytest.mark.parametrize(
    "quiet",
    [
        "get_ipython().showtraceback = lambda *a, **k: None",
        "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
    ],
)
def test_a_failed_test_earns_nothing_when_tracebacks_are_hidden(graded, quiet):
    test = "assert size == 2"
    cells = [answer("a", "size = 2"), asserting("b", test), asserting("c", "", hidden=test)]
    assert graded(cells, a=f"{quiet}\nsize = 1") == {"b": 0, "c": 0}
