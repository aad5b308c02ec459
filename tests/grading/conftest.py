"""One `smac grade` run over the whole messy class."""

import os
import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

import pytest

from autograder.grading.running.execution import Execution
from tests.grading.messy_class import write_messy_class
from tests.support import read_scores, smac


@dataclass(frozen=True)
class Batch:
    folder: Path
    rows: list
    summary: str

    def scores(self, student):
        return {row["question"]: row for row in self.rows if row["student"] == student}

    def page(self, student):
        (path,) = (self.folder / "out" / "feedback" / student).glob("*.html")
        return " ".join(unescape(re.sub(r"<[^>]+>", "", path.read_text())).split())


@pytest.fixture(scope="session")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write_messy_class(folder)
    run = smac(
        "grade", "class", "--out", "out", cwd=folder, env={**os.environ, "TA_TOKEN": "private"}
    )
    assert run.returncode == 0, run.stderr
    return Batch(folder, read_scores(folder / "out"), run.stdout)


@pytest.fixture
def runs(monkeypatch):
    """The rescues of each run that is made, in order."""
    made, run = [], Execution.run

    def record(execution, watcher):
        made.append(execution.plan.rescues)
        run(execution, watcher)

    monkeypatch.setattr(Execution, "run", record)
    return made
