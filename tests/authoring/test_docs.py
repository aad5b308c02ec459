"""The instructor's pages are true."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.authoring.answers import solved
from autograder.course.assignments import Course
from autograder.course.master_settings import AssignmentSettings, QuestionSettings
from autograder.grading.engine import grade
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
# The words before a fenced block, its language and its content.
STEP = re.compile(r"(.*?)^(`{3,})(\w+)\n(.*?)^\2$", re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_the_ten_minute_guide_works_to_the_letter(tmp_path, sandbox):
    section = GUIDE.split("## Your own question in ten minutes")[1].split("\n## ")[0]
    folder, printed = tmp_path, ""
    for words, _, language, content in STEP.findall(section):
        if language != "sh":
            path = folder / re.search(r"to the end of\s+`(.+?)`:", words)[1]
            path.write_text(path.read_text() + content)
            continue
        for program, *arguments in map(shlex.split, content.splitlines()):
            if program == "cd":
                folder /= arguments[0]
                continue
            command = [Path(sys.executable).with_name(program), *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stdout + done.stderr
            printed = done.stdout
    assert "centres: 0 holes" in printed
    centres = Course(folder).assignments["centres"]
    assert "sorted(" not in centres.handout_path.read_text()
    scores = {each.name: each.score for each in grade(solved(centres), centres, sandbox).questions}
    assert scores == {"spread": 1, "midrange": 2, "one_typo": None, "tall": 2, "trimmed_mean": 3}
    assert [path.name for path in centres.folder.iterdir()] == ["centres.md"]


def test_every_key_is_in_the_guide():
    keys = [*AssignmentSettings.model_fields, *QuestionSettings.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in GUIDE] == []
