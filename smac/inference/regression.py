"""The least-squares line and its summary table."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from smac._checks import Floats, paired
from smac.inference.intervals import Estimate


@dataclass(frozen=True, eq=False)
class LineFit:
    """A fit of y = intercept + slope x + error. `sigma` is the residual standard error."""

    intercept: Estimate
    slope: Estimate
    residuals: Floats
    sigma: float
    df: int
    r_squared: float

    @property
    def adjusted_r_squared(self) -> float:
        """1 - (1 - R^2) (n - 1) / (n - 2)."""
        return 1 - (1 - self.r_squared) * (self.df + 1) / self.df

    @property
    def f_statistic(self) -> float:
        """With one predictor, F is the square of the slope's t."""
        return self.slope.t**2

    def predict(self, x: ArrayLike) -> Floats:
        """The height of the line at x."""
        return self.intercept.value + self.slope.value * np.asarray(x, dtype=np.float64)

    def summary(self, predictor: str = "x") -> str:
        """The table that R prints for `summary(lm(y ~ x))`."""
        quartiles = np.quantile(self.residuals, [0, 0.25, 0.5, 0.75, 1])
        width = max(len("(Intercept)"), len(predictor))
        return "\n".join(
            [
                "Residuals:",
                " ".join(f"{label:>10}" for label in ("Min", "1Q", "Median", "3Q", "Max")),
                " ".join(f"{quartile:>10.5g}" for quartile in quartiles),
                "",
                "Coefficients:",
                f"{'':{width}} {'Estimate':>12} {'Std. Error':>12} {'t value':>9} {'Pr(>|t|)':>10}",
                f"{'(Intercept)':{width}} {_coefficient_row(self.intercept)}",
                f"{predictor:{width}} {_coefficient_row(self.slope)}",
                "Signif. codes: *** p < 0.001, ** p < 0.01, * p < 0.05, . p < 0.1",
                "",
                f"Residual standard error: {self.sigma:.4g} on {self.df} degrees of freedom",
                f"Multiple R-squared: {self.r_squared:.4g}, "
                f"Adjusted R-squared: {self.adjusted_r_squared:.4g}",
                f"F-statistic: {self.f_statistic:.4g} on 1 and {self.df} DF, "
                f"p-value: {self.slope.p_value:.4g}",
            ]
        )


def least_squares(x: ArrayLike, y: ArrayLike) -> LineFit:
    """The line with the smallest sum of squared residuals, SSE.

    slope = Sxy / Sxx, with standard error sigma / sqrt(Sxx), where sigma^2 = SSE / (n - 2).
    intercept = mean(y) - slope mean(x), with standard error sigma sqrt(1 / n + mean(x)^2 / Sxx).

    >>> fit = least_squares([0, 1, 2, 3], [1, 3, 2, 6])
    >>> round(fit.intercept.value, 4), round(fit.slope.value, 4), round(fit.r_squared, 4)
    (0.9, 1.4, 0.7)
    """
    xs, ys = paired(x, y, minimum=3)
    dx, dy = xs - xs.mean(), ys - ys.mean()
    sxx, syy = float(dx @ dx), float(dy @ dy)
    slope = float(dx @ dy) / sxx
    residuals = dy - slope * dx
    sse, df = float(residuals @ residuals), xs.size - 2
    sigma = sqrt(sse / df)
    intercept_se = sigma * sqrt(1 / xs.size + xs.mean() ** 2 / sxx)
    return LineFit(
        intercept=Estimate(float(ys.mean() - slope * xs.mean()), intercept_se, df),
        slope=Estimate(slope, sigma / sqrt(sxx), df),
        residuals=residuals,
        sigma=sigma,
        df=df,
        r_squared=1 - sse / syy if syy else float("nan"),
    )


def slope_se(x: ArrayLike, y: ArrayLike) -> float:
    """The standard error of the least-squares slope: sigma / (sd(x) sqrt(n - 1)).

    >>> round(slope_se([0, 1, 2, 3], [1, 3, 2, 6]), 4)
    0.6481
    """
    return least_squares(x, y).slope.se


def _coefficient_row(coefficient: Estimate) -> str:
    p = coefficient.p_value
    codes = ((0.001, " ***"), (0.01, " **"), (0.05, " *"), (0.1, " ."))
    stars = next((code for limit, code in codes if p < limit), "")
    numbers = f"{coefficient.value:>12.7g} {coefficient.se:>12.7g} {coefficient.t:>9.3f} {p:>10.3g}"
    return numbers + stars
