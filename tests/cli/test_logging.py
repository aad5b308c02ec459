"""`smac -v` says what is being done, and nothing is logged without it."""

import pytest

from tests.support import save, smac, smac_afresh, worked


@pytest.mark.slow
def test_the_log_follows_a_notebook_from_its_file_to_its_verdicts(tmp_path):
    notebook = save(tmp_path / "ann.ipynb", worked("gauss_sums"))
    loud = smac_afresh("-v", "grade", notebook, "--out", tmp_path / "loud")
    for step in ("Python 3.", "confined by", "ann.ipynb", "gauss_sum: share 1", "tables and pages"):
        assert step in loud.stderr
    quiet = smac("grade", notebook, "--out", tmp_path / "quiet")
    assert "autograder" not in quiet.stderr
    assert quiet.stdout.replace("quiet", "loud") == loud.stdout


def test_the_log_shows_where_an_error_came_from(tmp_path):
    assert "Traceback" in smac("-v", "review", tmp_path / "none").stderr
    assert "Traceback" not in smac("review", tmp_path / "none").stderr
