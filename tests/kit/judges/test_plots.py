import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from autograder.kit import Mistake, expect

X, Y = np.array([1.0, 2, 4, 8]), np.array([3.0, 5, 9, 17])
DAYS = pd.date_range("1854-09-01", periods=4).to_numpy()
MONTHS = pd.date_range("2001-01-31", periods=4, freq="ME")
NAMES = ["ash", "elm", "fir", "oak"]
SAMPLE = np.random.default_rng(0).uniform(0, 0.94, 200)
EDGES = np.linspace(0, 1, 5)
GROUPS = {"low": SAMPLE[:100], "high": SAMPLE[100:] + 1}
SOURCE = """
def f(x, y, days, months, names, v):
    a, b = v[:100], v[100:] + 1
    {}
"""
SHORT, SHORTER = Mistake((X[:3], Y[:3]), "The last."), Mistake((X[:2], Y[:2]), "The last two.")
DEMANDS = {
    "data": lambda plot: expect(plot).to_show(X, Y),
    "mistaken": lambda plot: expect(plot).to_show(X, Y, mistakes=[SHORTER, SHORT]),
    "line": lambda plot: expect(plot).to_show_line(1, 2),
    "mark": lambda plot: expect(plot).to_mark(y=0.5),
    "log": lambda plot: expect(plot).to_use_scale(x="log"),
    "shade": lambda plot: expect(plot).to_shade(14, within=0.01),
    "dates": lambda plot: expect(plot).to_show(DAYS, Y),
    "text dates": lambda plot: expect(plot).to_show(
        [str(day)[:10] for day in DAYS], Y.astype(object)
    ),
    "years": lambda plot: expect(plot).to_show([1718, 1720, 1756, 1803], Y),
    "months": lambda plot: expect(plot).to_show(MONTHS, Y),
    "names": lambda plot: expect(plot).to_show(NAMES, Y, styles=["bars"]),
    "colours": lambda plot: expect(plot).to_colour(X, Y, by=X > 3),
    "histogram": lambda plot: expect(plot).to_show_histogram(SAMPLE),
    "edges": lambda plot: expect(plot).to_show_histogram(SAMPLE, edges=EDGES),
    "boxes": lambda plot: expect(plot).to_show_boxes(GROUPS),
    "labels": lambda plot: expect(plot).to_have_labels(),
    "title": lambda plot: expect(plot).to_have_title("trees"),
    "legend": lambda plot: expect(plot).to_have_legend("male"),
    "panels": lambda plot: expect(plot).to_have_panels(2),
    "second": lambda plot: expect(plot.panel(2)).to_show(X, Y),
    "data and line": lambda plot: (expect(plot).to_show(X, Y), expect(plot).to_show_line(0, 1)),
}
CASES = [
    ("data", "plt.plot(x, y); plt.show(); plt.close()", None),
    ("data", "plt.subplots(1, 2)[1][1].scatter(x[::-1], y[::-1])", None),
    ("data", "pd.Series(y, x).plot()", None),
    ("data", "pd.Series(y, x).plot.bar()", None),
    ("years", "plt.plot(pd.to_datetime(['1718', '1720', '1756', '1803'], format='%Y'), y)", None),
    (
        "years",
        "plt.plot(pd.to_datetime(['1718', '1720', '1756', '1804'], format='%Y'), y)",
        "3 of them",
    ),
    ("mistaken", "plt.scatter(x[:2], y[:2]); plt.scatter(x[2:], -y[2:])", "It shows 2 of them"),
    ("boxes", "import seaborn; seaborn.boxplot({'low': a, 'high': b}, log_scale=True)", None),
    ("data", "plt.stem(x, y)", None),
    ("data", "plt.vlines(x, 0, y)", None),
    ("data", "plt.bar(x, y)", None),
    ("data", "plt.bar(x, y, align='edge')", None),
    ("data", "plt.loglog(x, y); plt.gca().invert_xaxis()", None),
    ("data", "plt.plot(x[::-1], y[::-1])", None),
    ("data", "plt.plot(x[[1, 0, 3, 2]], y[[1, 0, 3, 2]])", "goes back and forth"),
    ("data", "plt.plot(x[[1, 0, 3, 2]], y[[1, 0, 3, 2]], 'o')", None),
    ("dates", "plt.plot(days[[1, 0, 3, 2]], y[[1, 0, 3, 2]])", "Sort them by x"),
    ("legend", "plt.plot(x, label='Males'); plt.legend()", None),
    ("legend", "plt.plot(x, label='Females'); plt.legend()", "no entry"),
    ("data", "plt.plot(y)", "Give the x values too"),
    ("names", "i = np.arange(4); plt.bar(i, y, 0.3); plt.xticks(i + 0.15, names)", None),
    ("names", "i = np.arange(4) * 3; plt.bar(i + 1, y); plt.xticks(i, names)", None),
    ("names", "i = np.arange(4); plt.bar(i + 1, y); plt.xticks(i + 0.15, names)", "does not show"),
    ("data", "plt.scatter(x, y, s=[0, 9, 9, 9])", "It shows 3 of them"),
    ("data", "plt.scatter(x, y, c=x, cmap='Greys')", "It shows 3 of them"),
    ("data", "plt.scatter(x, y, c='white', edgecolors='black')", None),
    ("data", "plt.scatter(x, y, facecolors='none', edgecolors='red')", None),
    ("data", "plt.axhspan(0, 20); plt.scatter(x, y, c='white')", None),
    ("log", "plt.plot(x, y); plt.xscale('function', functions=(np.log, np.exp))", None),
    ("shade", "t = np.linspace(0, 7, 2001); plt.vlines(t, 0, 2)", None),
    ("shade", "plt.bar(np.arange(70) / 10, 2, width=0.1)", None),
    ("shade", "plt.bar(np.arange(70) / 10, 1, width=0.1)", "an area of 7"),
    ("names", "plt.bar(names[::-1], y)", "at the wrong labels"),
    ("data", "plt.plot(x[1:], y[1:])", "It shows 3 of them"),
    ("data", "plt.figure()", "drew nothing"),
    ("data", "plt.plot(x, y, alpha=0)", "does not show the points"),
    ("data", "plt.scatter(x, y); plt.ylim(4, 20)", "limits of the axes"),
    ("data", "plt.bar(x, y); plt.ylim(0, 10)", "limits of the axes"),
    ("data", "plt.plot(x[:2], y[:2]); plt.show(); plt.plot(x[2:], y[2:])", "does not show"),
    ("mistaken", "plt.plot(x[:3], y[:3])", "The last."),
    ("line", "plt.plot([0, 9], [1, 19])", None),
    ("line", "plt.axline((0, 1), slope=2)", None),
    ("line", "plt.axline((0, 1), (1, 3))", None),
    (
        "line",
        "plt.axis([0, 4, 1, 9]); plt.plot([0, 1], [0, 1], transform=plt.gca().transAxes)",
        None,
    ),
    ("line", "plt.plot([0, 9], [2, 11])", "no straight line"),
    ("line", "plt.plot([0, 0], [9, 9.5])", "never uses `x`"),
    ("line", "plt.plot([0, 9], [1, 19]); plt.xlim(10, 20)", "limits of the axes"),
    ("mark", "plt.axhline(0.5)", None),
    ("mark", "plt.semilogy(x, y); plt.axhline(0.5)", None),
    ("mark", "plt.hlines(0.5, 0, 9)", None),
    ("mark", "plt.plot(x, y); plt.hlines(0.5, 4, 4)", "axhline"),
    ("mark", "plt.hlines(0.5, 0, 1, transform=plt.gca().get_yaxis_transform())", None),
    ("mark", "plt.plot(x, [0.5] * 4)", None),
    ("mark", "plt.axvline(0.5)", "axhline"),
    ("mark", "plt.axhline(0.5); plt.ylim(1, 2)", "limits of the axes"),
    ("mark", "plt.plot(x, y); plt.show(); plt.axhline(0.5)", "`plt.show()` ends a figure"),
    ("log", "plt.semilogx(x, y)", None),
    ("log", "plt.loglog(x, y)", "y axis"),
    ("shade", "plt.fill_between(x, 2)", None),
    ("shade", "plt.fill_between(x, 2, where=x > 1)", "an area of 12"),
    ("dates", "plt.stem(days, y)", None),
    ("dates", "pd.Series(y, days).plot()", None),
    ("dates", "pd.Series(y, days).plot.bar()", None),
    ("dates", "plt.bar(pd.Index(days).strftime('%b %d'), y)", None),
    ("dates", "plt.bar(range(4), y); plt.xticks([0, 2], ['1854-09-01', '1854-09-03'])", None),
    ("dates", "pd.Series(y, days[::-1]).plot.bar()", "does not show"),
    ("text dates", "plt.plot(days, y)", None),
    ("dates", "plt.bar(pd.Index(days).strftime('%d/%m/%Y'), y)", None),
    ("months", "plt.bar(months.strftime('%B %Y'), y)", None),
    ("months", "pd.Series(y, months).plot.bar()", None),
    ("labels", "plt.plot(x); plt.xlabel('x'); plt.ylabel('y'); plt.axis('off')", "switched on"),
    ("months", "pd.Series(y, months).plot()", None),
    ("names", "plt.bar(names[::-1], y[::-1])", None),
    ("names", "plt.barh(names, y)", None),
    ("names", "plt.bar(names, y); plt.bar(names, y + 1)", "hidden behind others"),
    ("names", "plt.bar(names, y, zorder=3); plt.bar(names, y + 1)", None),
    ("names", "plt.bar(names, y); plt.bar(names, y + 1, alpha=0.5)", None),
    ("names", "plt.bar(names, y); plt.bar(names, y + 1, 0.2)", None),
    ("names", "plt.bar(names, y); plt.bar(names, y - 1)", None),
    ("names", "pd.DataFrame({'x': x, 'y': y}, names).plot.bar()", None),
    ("names", "pd.DataFrame({'x': x, 'y': y}, names).plot.barh(stacked=True)", None),
    ("names", "plt.bar(names[::-1], y)", "does not show"),
    ("names", "plt.bar(range(4), y)", "does not show"),
    ("colours", "plt.bar(x, y, color=['r', 'r', 'b', 'b'])", None),
    ("colours", "plt.scatter(x, y, c=x)", "4 colours for 2 groups"),
    ("colours", "plt.scatter(x, y, c=x > 1)", "Check the condition"),
    ("histogram", "plt.hist(v, density=True, log=True)", None),
    ("histogram", "plt.hist(v, rwidth=0.8)", None),
    ("histogram", "plt.hist(v, orientation='horizontal')", None),
    ("histogram", "plt.hist(v, histtype='step')", None),
    ("histogram", "plt.hist(v, histtype='stepfilled', orientation='horizontal')", None),
    ("histogram", "plt.hist([v[:50], v[50:]], stacked=True)", None),
    ("histogram", "plt.hist([v[:50], v[50:]], stacked=True, histtype='step')", None),
    ("histogram", "plt.hist([v / 2, v[:9], v])", None),
    ("histogram", "plt.stairs(*np.histogram(v))", None),
    ("histogram", "import seaborn; seaborn.histplot(x=v, element='step')", None),
    ("histogram", "import seaborn; seaborn.histplot(y=v, element='step', fill=False)", None),
    ("histogram", "import seaborn; seaborn.histplot(x=v, hue=v > 0.3, multiple='stack')", None),
    ("histogram", "plt.hist(v, bins=np.arange(0, 1, 0.1))", "Your bins run from 0 to 0.9"),
    ("histogram", "plt.hist(v, bins=np.arange(1.5, 13))", "Your bins run from 1.5"),
    ("histogram", "plt.hist(v, bins=np.arange(10))", "one bar"),
    ("histogram", "plt.hist(v); plt.xlim(0, 0.5)", "limits of the axes"),
    ("histogram", "plt.hist(v[1:])", "something else"),
    ("histogram", "plt.hist(v, cumulative=True)", "do not count"),
    ("histogram", "plt.plot(v)", "has no bars"),
    ("edges", "plt.hist(v, np.linspace(0, 1, 5))", None),
    ("edges", "plt.hist(v, 4)", "should have the edges"),
    ("boxes", "plt.boxplot([a, b], notch=True, tick_labels=['low', 'high'])", None),
    ("boxes", "pd.DataFrame({'high': b, 'low': a}).plot.box()", None),
    ("boxes", "import seaborn; seaborn.boxplot({'low': a, 'high': b}, orient='h')", None),
    ("boxes", "plt.boxplot([b, a], tick_labels=['low', 'high'])", "does not label"),
    ("boxes", "plt.boxplot([a, b[1:]], tick_labels=['low', 'high'])", "quartiles of 'high'"),
    ("boxes", "plt.hist(a)", "no box plot"),
    ("labels", "plt.plot(x, y); plt.xlabel('x'); plt.ylabel('y'); plt.show()", None),
    ("labels", "plt.plot(x, y); plt.show(); plt.xlabel('x'); plt.ylabel('y')", "on another figure"),
    (
        "labels",
        "p = plt.gca(); p.plot(x); plt.show(); p.set(xlabel='x', ylabel='y')",
        "on another figure",
    ),
    ("labels", "plt.xlabel('x'); pd.DataFrame({'y': y}).plot()", "on another figure"),
    ("title", "plt.plot(x); plt.suptitle('Tall Trees')", None),
    ("title", "plt.plot(x); plt.title('Streets')", "should say 'trees'"),
    ("title", "plt.plot(x)", "no title"),
    ("legend", "plt.plot(x, label='Male birds'); plt.legend()", None),
    ("legend", "plt.plot(x, label='female'); plt.legend()", "no entry for 'male'"),
    ("legend", "plt.plot(x, label='male')", "no legend"),
    ("panels", "p, q = plt.subplots(2)[1]; p.plot(x); q.plot(y)", None),
    ("panels", "plt.plot(x); plt.twinx().plot(y)", "has 1 panel"),
    ("panels", "plt.plot(x); plt.show(); plt.plot(y)", "separate figures"),
    ("second", "p, q = plt.subplots(1, 2)[1]; q.plot(x, y); p.plot(y)", None),
    ("second", "p, q = plt.subplots(2)[1]; p.plot(x, y); q.plot(y, x)", "(panel 2) does not"),
    ("data and line", "plt.scatter(x, y); plt.show(); plt.plot(x, x)", "on another figure"),
]


@pytest.mark.parametrize(("demand", "drawing", "words"), CASES)
def test_a_plot_is_judged_as_its_reader_sees_it(says, demand, drawing, words):
    def check(student):
        DEMANDS[demand](student.f.plot(X, Y, DAYS, MONTHS, NAMES, v=SAMPLE))

    says(SOURCE.format(drawing), check, words)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("line", "words"), [("[0, 0], [9, 9.5]", "from (0, 9) to (0, 9.5)"), ("[3, 1, 2]", "3 points")]
)
def test_a_wrong_line_is_described(says, line, words):
    says(f"def f(): plt.plot({line})", lambda s: expect(s.f.plot()).to_show_line(1, 2), words)


def test_every_point_of_a_large_scatter_is_seen(says):
    x = np.random.default_rng(1).random(45_000)
    source = "def f(x): plt.scatter(x, x * x)"
    says(source, lambda student: expect(student.f.plot(x)).to_show(x, x * x), None)


@pytest.mark.parametrize("options", ["", "notch=True", "notch=True, patch_artist=True"])
def test_a_notch_that_reaches_past_the_quartiles_is_not_the_box(says, options):
    source, few = f"def f(v): plt.boxplot(v, {options})", [1, 2, 3, 9]
    says(source, lambda s: expect(s.f.plot(few)).to_show_boxes(few), None)


def test_a_path_may_double_back_if_its_points_do(says):
    x, y = [0, 2, 1], [0, 1, 3]
    says("def f(x, y): plt.plot(x, y)", lambda s: expect(s.f.plot(x, y)).to_show(x, y), None)


@pytest.mark.parametrize(("returned", "words"), [("figure", None), ("None", "made there too")])
def test_a_figure_from_outside_shows_only_if_it_is_returned(says, returned, words):
    source = (
        "figure, axes = plt.subplots()\nplt.close()\n"
        f"def f(x, y):\n    axes.plot(x, y)\n    return {returned}"
    )
    says(source, lambda s: expect(s.f.plot(X, Y)).to_show(X, Y), words)


def test_figures_that_are_open_stay_as_they_were(says):
    figure = pyplot.figure()
    says(
        "def f(x, y): plt.plot(x, y); plt.close('all')",
        lambda s: expect(s.f.plot(X, Y)).to_show(X, Y),
        None,
    )
    assert (pyplot.get_fignums(), figure.axes) == ([figure.number], [])
    pyplot.close(figure)
