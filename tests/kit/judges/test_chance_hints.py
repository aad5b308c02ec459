"""Which hint and which picture a wrong random function gets, and the error that a check states."""

from xml.etree import ElementTree

import pytest
from scipy import stats

from autograder.kit import Mistake, Scaled, expect
from autograder.kit.answers import Answer, Judging
from autograder.kit.judges.chance import Reading, judge_distribution
from autograder.kit.verdicts import Failure
from tests.kit.judges.test_false_fails import Simulated, coin

SPREADS = [Mistake(lambda n, sd=sd: stats.norm(66, sd), f"sd {sd}") for sd in (1.897, 2, 3.6)]


def share(n, p=0.5, times=1):
    return Scaled(stats.binom(n, p), times / n)


def spread(student):
    expect(student.f).to_follow(lambda n: stats.norm(66, 6), on=[1], mistakes=SPREADS)


def simulated_spread(student):
    wrong = [Mistake(lambda n, rng, sd=sd: rng.normal(66, sd), f"sd {sd}") for sd in (2.5, 2)]
    expect(student.f).to_resemble(lambda n, rng: rng.normal(66, 6), on=[1], mistakes=wrong)


def heads(student):
    expect(student.f).to_follow(
        share, on=[1, 301], mistakes=[Mistake(lambda n: share(n, 0.7), "bent")]
    )


@pytest.mark.parametrize(
    ("body", "result", "hint"),
    [
        (spread, "rng.normal(66, 2)", "sd 2"),
        (spread, "rng.normal(66, 1.897)", "sd 1.897"),
        (spread, "rng.normal(66, 2.8)", ""),
        (spread, "rng.normal(66.8, 2)", ""),
        (spread, "rng.uniform(66 - 6.2, 66 + 6.2)", ""),
        (simulated_spread, "rng.normal(66, 2)", "sd 2"),
        (simulated_spread, "rng.normal(66, 0.8)", ""),
        (heads, "rng.binomial(n, 0.7) / n", "bent"),
        (heads, "rng.binomial(n, 0.72) / n", ""),
        (heads, "round(100 * rng.binomial(n, 0.5) / n, 1)", "That is a percentage, 100 times too large. Give a share, from 0 to 1."),
        (heads, "rng.binomial(n, 0.5) / n, np.ones(n), 'H'", "That holds separate items. Its first item is the answer: give that alone."),
        (heads, "n, rng.binomial(n, 0.5) / n", "That holds separate items. Its second item is the answer: give that alone."),
    ],
)  # fmt: skip
def test_the_best_fit_gives_the_hint_and_a_poor_one_gives_none(judge, body, result, hint):
    source = f"def f(n):\n    assert n\n    return {result}"
    assert judge(source, body).failure.hint == hint


@pytest.mark.parametrize("body", [spread, heads, simulated_spread])
@pytest.mark.parametrize(
    "result", ["0.5", "-1e140", "rng.normal() * 1e-200", "66 + rng.random() * 1e-13", "rng.standard_cauchy()", "1e300 * rng.choice([0, 1])", "rng.choice([0, np.nan, np.inf])"]
)  # fmt: skip
def test_any_results_give_a_small_sound_picture(judge, body, result):
    picture = judge(f"def f(n):\n    return {result}", body).failure.picture
    assert ElementTree.fromstring(picture).tag.endswith("svg")
    assert len(picture) < 3000
    assert "nan" not in picture


def draws_and_verdict(draw, law, error, seed=0):
    made = []

    def counting(rng, times, n):
        made.append(times)
        return draw(rng, times, n)

    answer = Answer("f", Judging(Simulated(counting, seed), seed, 30, 10))
    try:
        judge_distribution(answer, law, [(101,)], Reading(), None, [], error)
    except Failure:
        return sum(made), False
    return sum(made), True


def test_a_larger_stated_error_takes_far_fewer_draws():
    usual, stated = (draws_and_verdict(coin(0.5), share, error) for error in (None, 0.03))
    assert usual[1] and stated[1]
    assert stated[0] < usual[0] / 8


@pytest.mark.parametrize(
    ("draw", "law", "error"),
    [
        (coin(0.53), share, 0.03),
        (coin(0.49), share, 0.01),
        (lambda rng, times, n: rng.normal(0.1, 1, times), lambda n: stats.norm(), 0.1),
    ],
)
def test_the_stated_error_is_caught(draw, law, error):
    assert not any(draws_and_verdict(draw, law, error, seed)[1] for seed in range(8))


@pytest.mark.parametrize("error", [0, -0.1, float("nan")])
def test_an_error_must_be_above_0(error):
    with pytest.raises(ValueError, match="above 0"):
        draws_and_verdict(coin(0.5), share, error)


def test_a_first_trial_that_always_succeeds_is_caught(judge):
    def darts(student):
        expect(student.f).to_follow(lambda n: share(n, 0.8), on=[1, 10_007])

    assert not judge("def f(n): return (1 + rng.binomial(n - 1, 0.8)) / n", darts).passed


def test_another_shape_with_the_right_centre_and_spread_is_caught(judge):
    assert not judge("def f(n): return 66 + 6 * 3**0.5 * rng.uniform(-1, 1)", spread).passed


@pytest.mark.parametrize(("faces", "words"), [([1, 2, 6], None), ([1, 2, 5], "gave 2.5, but")])
def test_a_law_that_lists_its_values_allows_no_others(says, faces, words):
    def listed(student):
        law = Scaled(stats.rv_discrete(values=([6, 1, 2], [1 / 3] * 3)), 0.5)
        expect(student.f).to_follow(lambda n: law, on=[1], draws=60)

    says(f"def f(n): return rng.choice({faces}) / 2", listed, words)


@pytest.mark.parametrize(("size", "words"), [(4, "5 numbers, not 4"), (6, "5 numbers, not 6")])
def test_an_array_of_the_wrong_length_is_told_how(says, size, words):
    def five(student):
        expect(student.f).to_follow(lambda n: stats.norm(), on=[5], length=lambda n: n)

    says(f"def f(n): return rng.normal(size={size} * n // 5)", five, words)
