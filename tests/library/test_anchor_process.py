"""The Anchor Process, against R and against its own covariance matrix."""

import numpy as np
import pytest
from pytest import approx

import smac

SMALL = smac.ReferralTree((None, None, 0, 0, 1, 1, 2))
SMALL_Y = np.array([1.2, -0.4, 0.9, 1.6, 0.1, -0.8, 1.1])


@pytest.mark.parametrize(
    ("design", "rho", "variance", "naive", "gls_variance"),
    [
        ((100, 1, 1), 0, 0.01, 0.9471886139, 0.01),
        ((100, 1, 1), 0.95, 0.3144499602, 0.2198628863, 0.2826086957),
        ((100, 1, 2), 0.9, 0.4674744302, 0.1631912346, 0.1610169492),
        ((200, 1, 3), 0.8, 0.2361557643, 0.1951850990, 0.0432692308),
        ((200, 5, 3), 0.9, 0.1297771858, 0.2745980540, 0.0655172414),
    ],
)
def test_designs_match_r(design, rho, variance, naive, gls_variance):
    tree = smac.referral_tree(*design)
    assert smac.anchor_mean_variance(tree, rho) == approx(variance)
    assert smac.naive_coverage(tree, rho) == approx(naive, abs=1e-5)
    assert smac.anchor_gls(np.zeros(len(tree)), tree, rho, sigma=1).se ** 2 == approx(gls_variance)


def test_small_example_matches_r():
    gls = smac.anchor_gls(SMALL_Y, SMALL, rho=0.6, sigma=1.5)
    assert (gls.value, gls.se**2) == approx((0.5153846154, 0.6923076923))
    assert smac.anchor_mean_variance(SMALL, 0.6, sigma=1.5) == approx(0.7159591837)
    assert smac.anchor_log_likelihood(SMALL_Y, SMALL, 0.6, 0.5, 1.5) == approx(-8.857052177)


def test_gls_with_unknown_sigma_matches_the_matrix_formula():
    precision = np.linalg.inv(smac.anchor_correlation(SMALL, -0.4))
    mu = precision.sum(axis=0) @ SMALL_Y / precision.sum()
    variance = (SMALL_Y - mu) @ precision @ (SMALL_Y - mu) / 6 / precision.sum()
    gls = smac.anchor_gls(SMALL_Y, SMALL, -0.4)
    assert (gls.value, gls.se**2, gls.df) == approx((mu, variance, 6))


def test_simulation_has_the_right_mean_and_covariance():
    rng = np.random.default_rng(1)
    draws = np.array([smac.simulate_anchor(SMALL, 0.6, 5, 2, rng=rng) for _ in range(8000)])
    assert draws.mean(axis=0) == approx(5, abs=0.1)
    assert np.cov(draws.T) == approx(4 * smac.anchor_correlation(SMALL, 0.6), abs=0.25)


@pytest.mark.slow
def test_the_fit_covers_where_the_naive_interval_fails():
    tree = smac.referral_tree()

    def rate(interval):
        def draw(rng):
            return smac.simulate_anchor(tree, rho=0.8, mu=50, sigma=10, rng=rng)

        return smac.coverage(draw, interval, truth=50, studies=800, rng=1).rate

    assert rate(smac.naive_interval) == approx(0.195, abs=0.04)
    assert rate(lambda y: smac.fit_anchor(y, tree).interval) == approx(0.95, abs=0.022)


def test_a_large_fit_recovers_the_parameters_and_agrees_with_gls():
    tree = smac.referral_tree(20_000, starters=4, recruits=2)
    y = smac.simulate_anchor(tree, rho=0.6, mu=1e9, sigma=3, rng=1)
    fit = smac.fit_anchor(y, tree, level=0.8)
    assert (fit.mu - 1e9, fit.sigma) == approx((0, 3), abs=0.15)
    assert fit.rho == approx(0.6, abs=0.02)
    assert fit.interval.width == approx(smac.anchor_gls(y, tree, fit.rho).interval(0.8).width, 0.01)
