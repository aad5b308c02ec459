"""The bound on failing a right answer, at an alpha large enough to see, and the power beside it."""

import numpy as np
import pytest
from scipy import stats

import smac
from autograder.kit import Scaled, Summary, check, expect
from autograder.kit.answers import FALSE_FAIL_BOUND, Judging
from autograder.kit.checks import run_checks
from autograder.kit.judges.evidence import Bets, Law, _compute_log_factors
from autograder.kit.protocol import Calls, Lookup

SIZES = [1, 7, 101, 10_007]


class Simulated:
    """A student whose function is `draw(rng, times, *arguments)`, with calls that cost `cost`."""

    def __init__(self, draw, seed, cost=0.0):
        self.draw, self.rng, self.cost, self.seconds = draw, np.random.default_rng(seed), cost, 0.0

    def look_up(self, name):
        return Lookup("function")

    def slips(self, name):
        return {}

    def variants(self, name):
        return []

    def call(self, name, arguments, times):
        times = 1 if self.cost else times
        self.seconds += self.cost
        return Calls(self.draw(self.rng, times, *arguments).tolist())


def verdicts(draw, body, runs, alpha=FALSE_FAIL_BOUND, cost=0.0):
    sittings = (Judging(Simulated(draw, seed, cost), seed, 30, 10, alpha) for seed in range(runs))
    return [run_checks([check("q")(body)], judging) for judging in sittings]


def coin(p):
    return lambda rng, times, n: rng.binomial(n, p, times) / n


def fair_coin(student):
    expect(student.f).to_follow(smac.heads_distribution, on=SIZES)


def skewed(n):
    return stats.gamma(n)


def skewed_draws(rng, times, n):
    return rng.gamma(n, size=times)


def follows_skewed(student):
    expect(student.f).to_follow(skewed, on=[0.3], draws=200)


def resembles_skewed(student):
    expect(student.f).to_resemble(lambda n, rng: rng.gamma(n), on=[0.3], draws=200)


@pytest.mark.parametrize(
    ("draw", "body", "runs"),
    [
        (coin(0.5), fair_coin, 400),
        (skewed_draws, follows_skewed, 400),
        (skewed_draws, resembles_skewed, 100),
    ],
)
def test_right_answers_fail_less_often_than_alpha(draw, body, runs):
    alpha = 0.2
    failures = sum(not verdict.passed for verdict in verdicts(draw, body, runs, alpha))
    assert failures <= alpha * runs


def test_the_bound_holds_for_a_look_after_every_draw_and_is_not_idle():
    law, rng, alpha, runs = Law(stats.binom(3, 0.1)), np.random.default_rng(0), 0.2, 2000
    stakes = _compute_log_factors(law).reshape(-1, len(law.probabilities))
    alarms = 0
    for draws in rng.binomial(3, 0.1, (runs, 60)):
        paths = np.exp(np.cumsum(stakes[:, law.bins(draws.astype(float))], axis=1))
        alarms += paths.mean(axis=0).max() >= 1 / alpha
    assert alpha * runs / 20 < alarms <= alpha * runs


@pytest.mark.parametrize(
    "source",
    [
        stats.binom(1, 0.5),
        stats.binom(10_007, 0.785),
        stats.poisson(0.2),
        stats.norm(3, 2),
        stats.binom(5, 0),
    ],
)
def test_every_bet_is_fair(source):
    law = Law(source)
    possible = law.probabilities > 0
    means = np.exp(_compute_log_factors(law)[..., possible]) @ law.probabilities[possible]
    np.testing.assert_allclose(means, 1, rtol=1e-9)


def test_a_pair_that_is_swapped_undoes_its_bet():
    """The two orders of a pair are equally likely, so their stakes must average 1."""
    pilot, stakes = np.arange(100.0), []
    for pair in ([5.0], [80.0]), ([80.0], [5.0]):
        bets = Bets()
        bets.against_sample(pilot, *map(np.array, pair))
        stakes.append(np.exp(bets.evidence))
    assert np.mean(stakes) == pytest.approx(1)


def test_the_tests_of_a_question_share_one_alpha():
    judging = Judging(None, 0, 1, 1)
    assert sum(judging.next_alpha() for _ in range(1000)) < FALSE_FAIL_BOUND == 1e-9


@pytest.mark.parametrize("p", [0.493, 0.507])
def test_a_probability_off_by_0_007_is_caught(p):
    assert not any(verdict.passed for verdict in verdicts(coin(p), fair_coin, 100))


def test_flips_that_come_in_pairs_are_caught_by_their_spread():
    def paired(rng, times, n):
        return (2 * rng.binomial(n // 2, 0.5, times) + rng.binomial(n % 2, 0.5, times)) / n

    assert not any(verdict.passed for verdict in verdicts(paired, fair_coin, 30))


def test_a_slow_right_answer_gets_fewer_draws_and_the_ta_is_told():
    (verdict,) = verdicts(coin(0.5), fair_coin, 1, cost=0.5)
    assert verdict.share == 1
    assert verdict.few_draws[0] == "`f(1)` was so slow that it got 3 calls of the 90 planned."


def poisson_means(mu, n, studies):
    return Scaled(stats.poisson(mu * n), 1 / n)


def array_check(student):
    expect(student.f).to_follow(
        poisson_means, on=[(2.5, 7, 50)], length=lambda mu, n, studies: studies
    )


def summary_check(student):
    gap = Summary("the gap between the two items", lambda pair, rho: pair[1] - pair[0])
    expect(student.f).to_follow(
        lambda rho: stats.norm(0, (2 - 2 * rho) ** 0.5), on=[0.8], summary=gap
    )


@pytest.mark.parametrize(
    ("body", "result", "says"),
    [
        (array_check, "rng.poisson(a[0], (a[2], a[1])).mean(axis=1)", None),
        (array_check, "sorted(rng.poisson(a[0] * a[1], a[2]) / a[1])", None),
        (array_check, "rng.poisson(a[0], (a[2], a[1])).mean(axis=0)", "an array of 50 numbers"),
        (array_check, "rng.poisson(a[0], a[2])", "varied too much"),
        (array_check, "rng.normal(a[0], 0.6, a[2])", "only possible values"),
        (
            array_check,
            "np.random.default_rng(3).poisson(17.5, a[2]) / 7",
            "same result on every call",
        ),
        (summary_check, "rng.multivariate_normal([0, 0], [[1, a[0]], [a[0], 1]])", None),
        (
            summary_check,
            "rng.normal(size=2)",
            "the gap between the two items of `f(0.8)` varied too much",
        ),
        (summary_check, "3", "the form that is asked for"),
        (resembles_skewed, "rng.gamma(a[0])", None),
        (resembles_skewed, "rng.gamma(3 * a[0])", "averaged"),
        (resembles_skewed, "0.3", "on every call"),
        (resembles_skewed, "np.nan", "nan"),
    ],
)
def test_arrays_summaries_and_simulations(judge, body, result, says):
    verdict = judge(f"def f(*a):\n    return {result}", body)
    assert verdict.passed if says is None else says in verdict.failure.message


def test_being_slow_does_not_hide_a_constant():
    (verdict,) = verdicts(lambda rng, times, n: np.full(times, n // 2 / n), fair_coin, 1, cost=3)
    assert "on every call" in verdict.failure.message


@pytest.mark.parametrize("p", [0, 1])
def test_a_certain_outcome_allows_no_other(p):
    def certain(student):
        expect(student.f).to_follow(lambda n: smac.heads_distribution(n, p), on=[20])

    assert verdicts(coin(p), certain, 1)[0].passed
    assert f"it must be {p}" in verdicts(coin(0.5), certain, 1)[0].failure.message
