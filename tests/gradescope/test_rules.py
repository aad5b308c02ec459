"""Handed-in files, doubts and follow-through, in the run that Gradescope makes."""

import json
import subprocess
import sys
import zipfile

from tests.gradescope.layout import Graded
from tests.support import save, worked

ANSWERS = {
    "one_to_100": "import not_installed_here\none_to_100 = not_installed_here.total(100)",
    "gauss_sum": "from mine import total\ndef gauss_sum(n):\n    return total(n)",
    "sum_of_squares": "def sum_of_squares(n):\n    return sum(k * k for k in range(n))",
    "squares_at_100": "squares_at_100 = sum_of_squares(100)",
}


def test_the_engines_rules_hold_and_follow_through_shows_only_later(bundles, tmp_path):
    with zipfile.ZipFile(bundles["gauss_sums"]) as archive:
        archive.extractall(tmp_path / "source")
    save(tmp_path / "submission/work.ipynb", worked("gauss_sums", **ANSWERS))
    (tmp_path / "submission/mine.py").write_text("def total(n):\n    return n * (n + 1) // 2")
    command = [sys.executable, "-m", "autograder.gradescope.run", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    graded = Graded(json.loads((tmp_path / "results/results.json").read_text()), done.stdout)
    later = graded.tests("after_due_date")
    assert "not_installed_here" in later["NEEDS REVIEW: one_to_100"]["output"]
    assert [graded.scores[name] for name in list(ANSWERS)[1:]] == [3, 1.5, 1]
    assert "earlier answer" in later["squares_at_100"]["output"]
    assert "earlier answer" not in str(graded.before_due_date)
