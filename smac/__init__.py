"""Statistics by simulation: the models, experiments and data of the SMaC course.

The plots are in `smac.plots`, so that importing `smac` does not load Matplotlib.
"""

from smac.datasets import (
    load_draft_lottery,
    load_orings,
    load_penguins,
    load_snow_dates,
    load_snow_deaths,
    load_snow_pumps,
    load_snow_streets,
    load_virginis,
)
from smac.inference.bootstrap import bootstrap, bootstrap_differences, percentile_interval
from smac.inference.density import kde, kde_bandwidth
from smac.inference.error_rates import SimulatedRate, coverage, rejection_rate
from smac.inference.estimators import (
    EstimatorStudy,
    relative_efficiency,
    study_estimator,
    summarize_estimates,
)
from smac.inference.intervals import Estimate, Interval
from smac.inference.permutation import (
    exact_permutation_p_value,
    permutation_p_distribution,
    permutation_p_value,
    permuted_slopes,
)
from smac.inference.regression import LineFit, least_squares, slope_se
from smac.inference.two_samples import PooledTest, pooled_t, pooled_t_test
from smac.models.anchor_fit import AnchorFit, anchor_gls, anchor_log_likelihood, fit_anchor
from smac.models.anchor_process import (
    anchor_correlation,
    anchor_mean_variance,
    naive_coverage,
    naive_interval,
    simulate_anchor,
)
from smac.models.bayes_binomial import (
    LogitPosterior,
    LogitPrior,
    fit_binomial_logit,
    rstanarm_prior,
)
from smac.models.bayes_linear import LinearPosterior, NormalMixture, fit_bayesian_linear
from smac.models.item_response import IrtFit, fit_irt, simulate_irt
from smac.models.referrals import ReferralTree, referral_tree
from smac.simulation.coins import heads_distribution, proportion_heads, proportions_by_size
from smac.simulation.darts import Darts, estimate_pi, pi_distribution, throw_darts
from smac.simulation.experiments import (
    bernoulli_trials,
    binomial_counts,
    hypergeometric_counts,
    hypergeometric_distribution,
    poisson_counts,
    sample_mean_distribution,
    sample_means,
)
from smac.simulation.game_show import monty_hall, monty_hall_distribution
from smac.simulation.scaled_count import ScaledCount
from smac.simulation.sequences import fib_diffs, fibonacci, gauss_sum, sum_evens, sum_of_squares
from smac.simulation.tea import guess_tea, tea_distribution, tea_p_value

__all__ = [
    "AnchorFit",
    "Darts",
    "Estimate",
    "EstimatorStudy",
    "Interval",
    "IrtFit",
    "LineFit",
    "LinearPosterior",
    "LogitPosterior",
    "LogitPrior",
    "NormalMixture",
    "PooledTest",
    "ReferralTree",
    "ScaledCount",
    "SimulatedRate",
    "anchor_correlation",
    "anchor_gls",
    "anchor_log_likelihood",
    "anchor_mean_variance",
    "bernoulli_trials",
    "binomial_counts",
    "bootstrap",
    "bootstrap_differences",
    "coverage",
    "estimate_pi",
    "exact_permutation_p_value",
    "fib_diffs",
    "fibonacci",
    "fit_anchor",
    "fit_bayesian_linear",
    "fit_binomial_logit",
    "fit_irt",
    "gauss_sum",
    "guess_tea",
    "heads_distribution",
    "hypergeometric_counts",
    "hypergeometric_distribution",
    "kde",
    "kde_bandwidth",
    "least_squares",
    "load_draft_lottery",
    "load_orings",
    "load_penguins",
    "load_snow_dates",
    "load_snow_deaths",
    "load_snow_pumps",
    "load_snow_streets",
    "load_virginis",
    "monty_hall",
    "monty_hall_distribution",
    "naive_coverage",
    "naive_interval",
    "percentile_interval",
    "permutation_p_distribution",
    "permutation_p_value",
    "permuted_slopes",
    "pi_distribution",
    "poisson_counts",
    "pooled_t",
    "pooled_t_test",
    "proportion_heads",
    "proportions_by_size",
    "referral_tree",
    "rejection_rate",
    "relative_efficiency",
    "rstanarm_prior",
    "sample_mean_distribution",
    "sample_means",
    "simulate_anchor",
    "simulate_irt",
    "slope_se",
    "study_estimator",
    "sum_evens",
    "sum_of_squares",
    "summarize_estimates",
    "tea_distribution",
    "tea_p_value",
    "throw_darts",
]
