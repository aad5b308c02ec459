"""Accidents cost no right answer its points, and shortcuts earn none."""

import os
import re
from dataclasses import dataclass
from functools import partial
from html import unescape
from pathlib import Path

import pytest

from tests.file_cases import KEPT, NOT_GRADED
from tests.grading.cases import ACCIDENTS, HANGS, HEAVY, SHORTCUTS, SLEEP, TIME_LIMITS
from tests.grading.messy_class import write_class, write_messy_class
from tests.support import processes_running, read_scores, smac, smac_afresh

pytestmark = [pytest.mark.slow, pytest.mark.every_version]
CASES = ACCIDENTS | SHORTCUTS


@dataclass(frozen=True)
class Batch:
    folder: Path
    rows: list
    summary: str

    def scores(self, student):
        return {row["question"]: row for row in self.rows if row["student"] == student}

    def page(self, student):
        paths = sorted((self.folder / "out" / "feedback" / student).glob("*.html"))
        assert paths
        html = "".join(path.read_text() for path in paths)
        return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def graded(folder, *options, command=smac):
    course = folder.parent
    run = command("grade", folder.name, "--out", "out", *options, cwd=course)
    assert run.returncode == 0, run.stderr
    return Batch(course, read_scores(course / "out"), run.stdout)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    command = partial(smac_afresh, env={**os.environ, "TA_TOKEN": "private"})
    return graded(write_messy_class(tmp_path_factory.mktemp("course")), command=command)


@pytest.fixture(scope="module")
def hanging(tmp_path_factory):
    return graded(write_class(tmp_path_factory.mktemp("course"), HANGS, **TIME_LIMITS), "--jobs", 4)


def assert_right_result(batch, student, case):
    scores = batch.scores(student)
    assert len(scores) >= 4
    for question, row in scores.items():
        if question in case.lost:
            outcome, message = case.lost[question]
            assert (row["outcome"], float(row["score"])) == (outcome, 0), row["message"]
            assert message in row["message"]
        elif row["outcome"] != "needs_review":
            assert (row["outcome"], row["score"]) == ("passed", row["possible"]), row["message"]
    assert case.says in batch.page(student)


@pytest.mark.parametrize("student", CASES)
def test_gets_the_right_result(batch, student):
    assert_right_result(batch, student, CASES[student])


@pytest.mark.parametrize("student", HANGS)
def test_code_that_hangs_costs_only_itself(hanging, student):
    assert_right_result(hanging, student, HANGS[student])


def test_the_default_limits_have_room_for_heavy_work(tmp_path):
    heavy = graded(write_class(tmp_path, HEAVY))
    for student, case in HEAVY.items():
        assert_right_result(heavy, student, case)


@pytest.mark.parametrize("student", KEPT)
def test_right_answers_in_an_odd_file_keep_their_points(batch, student):
    scores = [(row["score"], row["outcome"]) for row in batch.rows if row["student"] == student]
    assert scores == [(points, "passed") for points in ("1", "3", "1", "3", "1", "1")]


@pytest.mark.parametrize(("student", "cause"), NOT_GRADED.items())
def test_an_unreadable_file_gets_one_row_with_its_cause(batch, student, cause):
    (row,) = (row for row in batch.rows if row["student"] == student)
    assert (row["question"], row["score"], row["outcome"]) == ("", "", "not_graded")
    assert cause in row["message"]
    assert (batch.folder / "out" / "feedback" / student / "not-graded.html").is_file()


def test_no_submission_affects_the_last_one(batch, hanging):
    for each in (batch, hanging):
        assert {row["outcome"] for row in each.scores("zz-graded-last").values()} == {"passed"}


def test_the_ta_hears_of_the_untouched_handout(batch):
    assert "untouched" in batch.summary.lower()


def test_nothing_outlives_the_grading(batch):
    assert not processes_running(SLEEP)


def test_pages_stay_small(batch):
    assert max(page.stat().st_size for page in batch.folder.glob("out/feedback/*/*.html")) < 500_000
