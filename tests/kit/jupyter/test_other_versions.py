"""Known answers go through the student's check on versions that are not the grader's own."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from autograder.authoring.answers import KnownAnswer
from autograder.course.assignments import load_module
from autograder.notebooks.cells import answer_cell_id
from tests.support import COURSE, ROOT, worked

pytestmark = pytest.mark.slow

# As googlecolab/backend-info listed them in August 2026. Some right answers use the last three.
COLAB = [
    *("ipython==7.34.0", "numpy==2.1.3", "pandas==2.2.3", "scipy==1.16.3", "matplotlib==3.10.0"),
    *("seaborn", "statsmodels", "scikit-learn"),
]


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    folder, uv = tmp_path_factory.mktemp("colab"), os.environ.get("UV") or shutil.which("uv")
    assert uv, "this test makes its environment with uv"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", folder, *COLAB], check=True)
    return folder / "bin" / "python"


def steps(name, answers):
    """The solved notebook's code up to the last of the answers, with each tried in its place."""
    made, left = [], list(answers)
    for cell in worked(name):
        made += [asdict(each) for each in left if answer_cell_id(each.question) == cell.id]
        if not (left := [each for each in left if answer_cell_id(each.question) != cell.id]):
            return made
        if cell.is_code and not cell.source.startswith("grader.check"):
            made.append(cell.source)
    raise AssertionError(f"{name} has no cell for {left[0].question}")


def checked(python, folder, notebooks):
    handouts = shutil.copytree(ROOT / "assignments", folder / "handouts")
    command = [python, Path(__file__).with_name("check_answers.py"), folder / "said.json"]
    alone = os.environ | {"IPYTHONDIR": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(
        command, input=json.dumps(notebooks), text=True, cwd=handouts, env=alone, check=True
    )
    return json.loads((folder / "said.json").read_text(encoding="utf-8"))


def known_answers(name):
    return load_module(COURSE.assignments[name].folder, "answers").ANSWERS


def test_every_known_answer_is_checked_on_colabs_versions(colab, tmp_path):
    known = {name: known_answers(name) for name in COURSE.assignments}
    said = checked(colab, tmp_path, [steps(name, answers) for name, answers in known.items()])
    assert len(said) == sum(map(len, known.values()))
    # A public check may let a wrong answer through, since the hidden ones catch it.
    allowed = {True: ("passed", "form"), False: ("passed", "form", "outdated", "failed", "slow")}
    odd = [each for each in said if each["state"] not in allowed[each["is_right"]]]
    assert [(each["label"], each["text"]) for each in odd] == []
    wrong = [each["state"] for each in said if not each["is_right"]]
    assert wrong.count("failed") > 0.6 * len(wrong)


def test_colabs_versions_name_the_cell_and_what_newer_ones_refuse(colab, tmp_path):
    sources = {
        "def gauss_sum(n):\n    return totl": ("failed", "NameError in cell "),
        "def gauss_sum(n)\n    return 0": ("failed", "SyntaxError in cell "),
        "def gauss_sum(n):\n    return int(np.array([n * (n + 1) // 2]))": ("outdated", "line 2"),
        "gauss_at_100 = np.trapz([5050, 5050])": ("outdated", "`trapz` is deprecated"),
    }
    answers = [
        KnownAnswer("gauss_sum" if "def" in each else "gauss_at_100", "", each, is_right=True)
        for each in sources
    ]
    for each in checked(colab, tmp_path, [steps("gauss_sums", answers)]):
        state, words = sources.pop(each["source"])
        assert (each["state"], words in each["text"]) == (state, True), each["text"]
        assert "✓" not in each["text"]
    assert not sources
