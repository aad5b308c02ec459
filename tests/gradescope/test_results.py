"""How each kind of result reaches Gradescope and Otter."""

import pytest
from otter.test_files import GradingResults

from autograder.gradescope import results
from autograder.grading.result import Doubt, QuestionResult, Result
from autograder.otter_plugin import SmacPlugin

PACKAGE = Doubt("missing_package", "xgboost", "`xgboost` is not installed.", "at n = 2503", 1.5)
TEXT = Doubt("unclaimed_text", "", "There is text that no question claims.", "", 0)
RESULT = Result(
    "week",
    (
        QuestionResult("right", 2, 2, "passed", "Right."),
        QuestionResult("doubted", 3, None, "needs_review", "It raised.", doubt=PACKAGE),
        QuestionResult("extra", 4, 4, "passed", "Right.", bonus=True),
        QuestionResult("extra_missed", 4, 0, "failed", "Wrong.", bonus=True),
        QuestionResult("practice", 0, 0, "failed", "Wrong."),
        QuestionResult("essay", 5, None, "needs_review", "To mark.", written=True, answer="Yes."),
        QuestionResult("stray", 5, None, "needs_review", "Blank.", written=True, doubt=TEXT),
    ),
    "landlock+seccomp",
)
POINTS = {
    "right": (2, 2),
    "NEEDS REVIEW: doubted": (1.5, 3),
    "extra": (4, 0),
    "extra_missed": (0, 0),
    "practice": (0, 0),
    "NEEDS REVIEW: stray": (0, 0),
}
PROPOSAL = "`xgboost` is not installed. The proposed score is 1.5 of 3."


def test_gradescope_gets_doubts_bonus_and_practice():
    tests = {test["name"]: test for test in results.list_scored_tests(RESULT)}
    assert {name: (t["score"], t["max_score"]) for name, t in tests.items()} == POINTS
    assert {test["visibility"] for test in tests.values()} == {"after_due_date"}
    assert PROPOSAL in tests["NEEDS REVIEW: doubted"]["output"]
    assert tests["practice"]["status"] == "failed"


def test_the_evidence_is_for_the_staff_alone():
    assert f"NEEDS REVIEW: doubted. {PROPOSAL} at n = 2503" in results.list_staff_lines(RESULT)
    assert "2503" not in str(
        [results.list_scored_tests(RESULT), results.list_public_tests((), RESULT)]
    )


def test_the_cause_of_a_doubt_shows_at_once_and_no_score_does():
    tests = {test["name"]: test for test in results.list_public_tests((), RESULT)}
    assert PACKAGE.reason in tests["doubted: public checks"]["output"]
    assert TEXT.reason in tests["stray: written answer"]["output"]
    assert {(test["score"], test["max_score"]) for test in tests.values()} == {(0, 0)}
    assert "1.5" not in str(tests)


def test_otter_gets_the_same_and_never_a_proposal_as_a_final_score():
    plugin, graded = SmacPlugin("work.ipynb", {}, {}), GradingResults([])
    vars(plugin).update(_result=RESULT, _upload_notes=())
    plugin.after_grading(graded)
    assert {name: (f.score, f.possible) for name, f in graded.results.items()} == POINTS
    assert (graded.total, graded.possible) == (7.5, 5)
    assert [graded.get_result(name).grade for name in ("extra", "practice")] == [1, 0]
    assert f"NEEDS REVIEW: doubted. {PROPOSAL}" in graded.output
    with pytest.raises(KeyError):
        graded.get_score("doubted")
