"""The bootstrap, against what can be worked out exactly and against SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import smac

VALUES = np.array([3.0, 4, 4, 7, 9, 12, 30])


def test_resampled_means_have_the_samples_mean_and_its_plain_variance_over_n():
    means = smac.bootstrap(VALUES, np.mean, 5000, rng=1)
    assert means.mean() == approx(VALUES.mean(), abs=0.2)
    assert means.var() == approx(VALUES.var() / len(VALUES), rel=0.08)


def test_two_groups_are_resampled_independently_even_from_one_seed():
    gaps = smac.bootstrap_differences(VALUES, VALUES + 5, np.mean, 5000, rng=1)
    assert gaps.mean() == approx(5, abs=0.3)
    assert gaps.var() == approx(2 * VALUES.var() / len(VALUES), rel=0.08)


def test_the_percentile_interval_is_scipys():
    theirs = stats.bootstrap(
        (VALUES,), np.mean, n_resamples=200, confidence_level=0.8, method="percentile", rng=1
    )
    ours = smac.percentile_interval(theirs.bootstrap_distribution, 0.8)
    assert (ours.low, ours.high) == approx(tuple(theirs.confidence_interval))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: smac.bootstrap([], np.mean, 5), "values needs at least 1"),
        (lambda: smac.bootstrap(VALUES, np.mean, 0), "reps must be a whole number"),
        (lambda: smac.bootstrap_differences([1], [np.nan], np.mean, 5), "x2 has a missing"),
        (lambda: smac.percentile_interval(VALUES, 95), "level must be strictly between"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
