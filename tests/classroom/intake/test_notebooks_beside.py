"""A second notebook is kept with the first only if the first runs it."""

import zipfile

from tests.classroom.small_course import read_csv
from tests.support import code, notebook_text, smac, worked


def test_a_notebook_that_is_run_by_another_is_there(tmp_path):
    answer = "%run helpers.ipynb\ndef gauss_sum(n):\n    return total(n)"
    helpers = [code("def total(n):\n    return n * (n + 1) // 2")]
    (tmp_path / "class").mkdir()
    with zipfile.ZipFile(tmp_path / "class/ann.zip", "w") as archive:
        archive.writestr("work.ipynb", notebook_text(worked("gauss_sums", gauss_sum=answer)))
        archive.writestr("helpers.ipynb", notebook_text(helpers))
    done = smac("grade", tmp_path / "class", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert {row["outcome"] for row in read_csv(tmp_path / "out/scores.csv")} == {"passed"}
