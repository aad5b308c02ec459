"""A plot against the solution's: the same data pass, whichever library drew them."""

import pytest

from autograder.kit.judges.same_plot import judge_same_plot, why_unreadable

SOURCE = """
import seaborn as sns
t = pd.DataFrame({{"x": np.arange(60) / 2, "y": rng.gamma(3, size=60), "kind": list("abc") * 20}})
t["day"] = pd.date_range("2020-01-31", periods=60, freq="ME")
means = t.groupby("kind").y.mean()
def solution(): {}
def answer(): {}
"""
SCATTER, HISTOGRAM = "plt.scatter(t.x, t.y)", "plt.hist(t.y)"
BARS, BOXES = "plt.bar(means.index, means)", "sns.boxplot(t, x='kind', y='y')"


@pytest.mark.parametrize(
    ("solution", "answer", "words"),
    [
        (SCATTER, "t.plot.scatter('x', 'y')", None),
        (SCATTER, "sns.scatterplot(t, x='x', y='y', hue='kind')", None),
        (SCATTER, "plt.scatter(t.y, t.x)", "swapped"),
        (SCATTER, "plt.plot(t.x, t.y)", "another style"),
        ("plt.scatter(t.x[:9], t.y[:9])", SCATTER, "60 points, where 9 belong"),
        ("t.plot.scatter('x', 'y')", SCATTER, "no label"),
        ("sns.regplot(t, x='x', y='y', ci=None)", "t.plot.scatter('x', 'y'); plt.axline((0, np.polyfit(t.x, t.y, 1)[1]), slope=np.polyfit(t.x, t.y, 1)[0])", None),
        ("sns.regplot(t, x='x', y='y', ci=None)", "t.plot.scatter('x', 'y')", "no straight line"),
        ("t.plot('day', 'y')", "sns.lineplot(t, x='day', y='y')", None),
        ("plt.plot(t.day, t.y)", "t.plot('day', 'y')", None),
        ("plt.plot(t.day, t.y)", "t.plot('day', 'x')", "does not show"),
        ("plt.plot(t.x, t.y, 'o-')", "plt.plot(t.x, t.y)", None),
        ("plt.plot(t.x, t.y)", "plt.plot(t.x, t.y); plt.plot(t.x, t.x / 9)", None),
        ("plt.plot(t.x, t.y)", "plt.plot(t.x, t.y); plt.plot(t.x, t.y + 1)", "where 60 belong"),
        (BARS, "sns.barplot(t, x='kind', y='y')", None),
        (f"{BARS}; plt.bar(means.index, means / 2, bottom=means)", "pd.concat([means, means / 2], axis=1).plot.bar(stacked=True)", None),
        (f"{BARS}; plt.bar(means.index, means / 2, bottom=means)", f"{BARS}; plt.bar(means.index, means / 2)", "cover one another"),
        (f"{BARS}; plt.bar(means.index, [9, 1, 1])", f"{BARS}; plt.bar(means.index, [9, 1, 1])", None),
        (BARS, "means.sort_values().plot.barh()", None),
        (BARS, "plt.bar(means.index, means[::-1])", "does not show"),
        ("sns.barplot(t, x='kind', y='y')", "means.plot.bar(ylabel='y')", None),
        ("means.set_axis([2019, 2020, 2021]).plot.bar()", "plt.bar([2019, 2020, 2021], means)", None),
        (HISTOGRAM, "sns.histplot(t.y, bins=7, kde=True)", None),
        (HISTOGRAM, "t.y.plot.hist(bins=np.arange(0, 20, 0.5), density=True)", None),
        ("plt.hist(t.y, histtype='step')", "plt.hist(t.y, 23, rwidth=0.8)", None),
        (HISTOGRAM, "plt.hist(t.x)", "do not count"),
        (HISTOGRAM, "plt.hist(t.y[1:], 13)", "do not count"),
        (HISTOGRAM, "plt.hist(t.y + 1, 13)", "do not count"),
        (f"{HISTOGRAM}; plt.axvline(t.y.mean())", f"{HISTOGRAM}; plt.axvline(3.3)", "no vertical line"),
        (BOXES, "t.boxplot('y', by='kind', ylabel='y')", None),
        (BOXES, "sns.boxplot(t, x='kind', y='x')", "no box with"),
    ],
)  # fmt: skip
def test_a_plot_must_show_what_the_solutions_does(says, solution, answer, words):
    def check(student):
        judge_same_plot(student.answer.plot(), student.solution.plot().panels)

    says(SOURCE.format(solution, answer), check, words)


@pytest.mark.parametrize(
    "solution", ["plt.pie(means)", "plt.imshow([means])", "sns.violinplot(t, x='kind', y='y')"]
)
def test_a_plot_that_cannot_be_read_is_refused(judge, solution):
    reasons = []
    judge(
        SOURCE.format(solution, "pass"),
        lambda s: reasons.append(why_unreadable(s.solution.plot().panels)),
    )
    assert "can't be read" in reasons[0]
