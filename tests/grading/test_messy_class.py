"""Accidents cost no right answer its points, and shortcuts earn none."""

import psutil
import pytest

from tests.file_cases import KEPT, NOT_GRADED
from tests.grading.cases import ACCIDENTS, SHORTCUTS

CASES = {**ACCIDENTS, **SHORTCUTS}


@pytest.mark.parametrize("student", CASES)
def test_gets_the_right_result(batch, student):
    case, scores = CASES[student], batch.scores(student)
    assert len(scores) >= 4
    for question, row in scores.items():
        if question in case.lost:
            outcome, message = case.lost[question]
            assert (row["outcome"], float(row["score"])) == (outcome, 0), row["message"]
            assert message in row["message"]
        elif row["outcome"] != "needs_review":
            assert (row["outcome"], row["score"]) == ("passed", row["possible"]), row["message"]
    assert case.says in batch.page(student)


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


def test_no_submission_affects_the_last_one(batch):
    assert {row["outcome"] for row in batch.scores("zz-graded-last").values()} == {"passed"}


def test_the_ta_hears_of_the_untouched_handout(batch):
    assert "untouched" in batch.summary.lower()


def test_nothing_outlives_the_grading(batch):
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if "86311" in command]


def test_pages_stay_small(batch):
    assert max(page.stat().st_size for page in batch.folder.glob("out/feedback/*/*.html")) < 500_000
