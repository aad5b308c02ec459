import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from autograder.kit import expect

X, Y = np.array([1.0, 2, 4, 8]), np.array([3.0, 5, 9, 17])
DAYS = pd.date_range("1854-09-01", periods=4).to_numpy()
DEMANDS = {
    "data": lambda plot: plot.to_show(X, Y),
    "line": lambda plot: plot.to_show_line(1, 2),
    "mark": lambda plot: plot.to_mark(y=0.5),
    "log": lambda plot: plot.to_use_scale(x="log"),
    "shade": lambda plot: plot.to_shade(14, within=0.01),
    "dates": lambda plot: plot.to_show(DAYS, Y),
    "colours": lambda plot: plot.to_colour(X, Y, by=X > 3),
}


@pytest.mark.parametrize(
    ("demand", "drawing", "says"),
    [
        ("data", "plt.plot(x, y); plt.show(); plt.close()", None),
        ("data", "plt.subplots(1, 2)[1][1].scatter(x[::-1], y[::-1])", None),
        ("data", "pd.Series(y, x).plot()", None),
        ("data", "plt.stem(x, y)", None),
        ("data", "plt.vlines(x, 0, y)", None),
        ("data", "plt.bar(x, y)", None),
        ("data", "plt.plot(y)", "Give the x values too"),
        ("data", "plt.plot(x[1:], y[1:])", "does not show the points"),
        ("data", "plt.figure()", "drew nothing"),
        ("line", "plt.plot([0, 9], [1, 19])", None),
        ("line", "plt.axline((0, 1), slope=2)", None),
        ("line", "plt.axline((0, 1), (1, 3))", None),
        ("line", "plt.plot([0, 9], [2, 11])", "no straight line"),
        ("mark", "plt.axhline(0.5)", None),
        ("mark", "plt.hlines(0.5, 0, 9)", None),
        ("mark", "plt.plot(x, [0.5] * 4)", None),
        ("mark", "plt.axvline(0.5)", "axhline"),
        ("log", "plt.semilogx(x, y)", None),
        ("log", "plt.loglog(x, y)", "y axis"),
        ("shade", "plt.fill_between(x, 2)", None),
        ("shade", "plt.fill_between(x, 2, where=x > 1)", "an area of 12"),
        ("dates", "plt.stem(days, y)", None),
        ("dates", "pd.Series(y, days).plot()", None),
        ("colours", "plt.bar(x, y, color=['r', 'r', 'b', 'b'])", None),
        ("colours", "plt.scatter(x, y, c=x)", "do not tell the groups apart"),
    ],
)
def test_a_plot_is_judged_by_its_data(judge, demand, drawing, says):
    source = f"def f(x, y, days):\n    {drawing}"
    verdict = judge(source, lambda student: DEMANDS[demand](expect(student.f.plot(X, Y, DAYS))))
    assert verdict.passed if says is None else says in verdict.failure.message
    assert not pyplot.get_fignums()
