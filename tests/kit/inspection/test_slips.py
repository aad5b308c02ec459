"""Each slip is found where it is, and not in the right code that looks most like it."""

import ast

import pytest

from autograder.kit import expect
from autograder.kit.inspection.slips import list_slips

LOOP = "out = []\nfor _ in range(n):\n    m = rng.poisson(3)\n"
# The kind, a body with that slip, and a body without it.
SLIPS = [
    ("after_loop", f"{LOOP}out.append(m)", f"{LOOP}    out.append(m)"),
    ("after_loop", f"{LOOP}if m > 1: n += 1", f"{LOOP}    if m > 1: break\nout.append(m)"),
    ("drawn_once", "m = rng.poisson(3)\nfor _ in x: x.append(m)", f"{LOOP}    out.append(m)"),
    ("whole_for_item", "for v in x: n += x", "for v in x: n += v / x"),
    ("whole_for_item", "for i in range(len(x)): n += x", "for i in range(len(x)): n += x[i]"),
    ("only_the_last", "for v in x: m = v\nreturn m", "for v in x: m = n; n = m + v\nreturn n"),
    ("unused_part", "for k, g in x.groupby(n): x.sum()", "for k, g in x.groupby(n): g.sum()"),
    (
        "counted_twice",
        "for _ in range(n): x.append(rng.normal(0, 1, n))",
        "for _ in range(n): x.append(rng.normal(0, 1, n).mean())",
    ),
    ("quoted", "plt.hist(x, bins='n')", "plt.hist(x, label='n')"),
    ("misread", "return len(x + 1)", "return len(x + [1])"),
    ("unused_list", f"{LOOP}    out.append(m)\nreturn m", f"{LOOP}    out.append(m)\nreturn out"),
    ("discarded", "x.dropna()", "x.dropna(inplace=True)"),
    ("discarded", "rng.permutation(x)", "rng.shuffle(x)"),
    ("discarded", "np.delete(x, 0)", "x = np.delete(x, 0)"),
    ("gives_none", "x = rng.shuffle(x)", "x = rng.permutation(x)"),
    ("gives_none", "return x.append(n)", "return np.append(x, n)"),
    ("gives_none", "x = x.sort()", "x = x.sort('a')"),
    ("uncalled", "return x.mean", "return x.agg(np.mean)"),
    ("unused_draw", "m = rng.choice(x)\nreturn x", "m = rng.choice(x)\nreturn m"),
    ("unreached", "return x\nreturn n", "if n: return x\nreturn n"),
    ("plot_words", "plt.xlabel = 'a'", "plt.xlabel('a')"),
    ("plot_words", "plt.legend", "plt.legend()"),
    ("plot_words", "plt.xlabel('a'); plt.xlabel('b')", "plt.xlabel('a'); plt.ylabel('b')"),
    ("quoted", "return x == 'n'", "return x['n']"),
    ("quoted", "for k, g in x: n['k'] = g", "for k, g in x: n.append(g['k'])"),
    ("quoted", "return rng.integers(n) == '6'", "return rng.choice(x) == '6'"),
    ("half_a_test", "return x == 1 or 2", "return x == 1 or n"),
    ("idle_test", "return x != 1 or x != n", "return x != 1 or n != 1"),
    ("idle_test", "x == n", "x = x == n"),
    ("quoted", "return {'a': x, 'b': 'a' - n}", "return 'a' * n"),
    ("misread", "return x ** 1 / 2", "return x ** (1 / 2)"),
    ("misread", "big = x > n\nreturn len(big)", "return len(x[x > n])"),
    ("misread", "return abs(x >= n)", "return abs(x) >= n"),
    ("decimal_comma", "return x - 1,96 * n", "return 1,96"),
    ("repeated", "out = []\nreturn 2 * out", "out = []\nout = np.array(out)\nreturn 2 * out"),
]


def kinds(body):
    source = "def f(x, n):\n" + "".join(f"    {line}\n" for line in body.splitlines())
    return [kind for kind, _, _ in list_slips(ast.parse(source).body[0])]


@pytest.mark.parametrize(("kind", "wrong", "right"), SLIPS)
def test_a_slip_is_told_from_right_code(kind, wrong, right):
    assert kind in kinds(wrong)
    assert kind not in kinds(right)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("plt.hist(totals / 100 + 2)", "`totals` in line 2 is the notebook's"),
        ("plt.hist(x); plt.axhline(2)", "runs the other way"),
        ("plt.hist(x); plt.axvline(2); plt.xlabel", "never called"),
    ],
)
def test_a_plots_slip_is_named(says, body, words):
    def check(student):
        plot = student.f.plot([1, 2, 2, 3, 5])
        expect(plot).to_show_histogram([1, 2, 2, 3, 5])
        expect(plot).to_mark(x=2)
        expect(plot).to_have_labels()

    says(f"def f(x):\n    {body}\ntotals = np.arange(9)", check, words)
