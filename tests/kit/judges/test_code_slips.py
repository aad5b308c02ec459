"""Hints that come from the student's code, whatever the question."""

import numpy as np
import pytest
from scipy.stats import norm

from autograder.kit import Mistake, expect


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 2 * x if least == 'True' else x", "without quotes"),
        ("return 2 * [each for each in x if each > least]", "repeats it"),
        ("return 2 * ages[ages > least]", "`ages` in line 2 is the notebook's"),
        (
            "return np.random.default_rng().choice([each for each in x if each < least - 9])",
            "empty",
        ),
    ],
)
def test_a_misreading_is_named(says, body, words):
    def check(student):
        expect(student.f).to_match([[10, 14]], on=[(np.array([1, 5, 7]), 2)])

    says(f"def f(x, least):\n    {body}\nages = np.array([30, 40])", check, words)


def test_a_certain_slip_outranks_a_mistake_that_fits(says):
    def check(student):
        every = Mistake([1, 1], "Every item counts. Use `&`.")
        expect(student.f).to_match([0.5, 0], on=[np.array([1, 5]), np.array([9])], mistakes=[every])

    source = "def f(x):\n hits = (x > 2) & (x < 7)\n return len(hits) / len(x)"
    assert "&" not in says(source, check, "counts the False items too").failure.hint


def test_a_helper_that_is_not_written_yet_is_the_cause(says):
    source = "def half(x):\n ...\ndef f(x):\n out = []\n out.append(half(x) + 1)\n return out"
    verdict = says(source, lambda s: expect(s.f).to_match([[2]], on=[2]), "`half` (line 1)")
    assert "append" not in verdict.failure.hint


def test_the_notebooks_data_outranks_a_loose_pattern_in_random_results(says):
    loose = Mistake.when(lambda got, mean: True, "Anything.")

    def check(student):
        expect(student.f).to_follow(norm, on=[0], mistakes=[loose])

    says("usual = 50\ndef f(mean): return np.random.normal(usual)", check, "never uses `mean`")


@pytest.mark.parametrize(
    ("claim", "words"),
    [("(f(3) == 6, 'three')", "never fail"), ("f(2) == 4 or f(3) == 6", "its own `assert`")],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_an_assert_that_is_too_weak_is_named(says, claim, words):
    def check(student):
        squares = Mistake(lambda n: n * n, "It squares.")
        expect(student.test).to_tell_apart(lambda n: 2 * n, mistakes=[squares])

    says(f"def test(f): assert {claim}", check, words)
