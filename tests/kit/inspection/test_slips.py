"""Each slip is found where it is, and not in the right code that looks most like it."""

import ast

import pytest

from autograder.kit import expect
from autograder.kit.inspection.slips import list_slips

LOOP = "out = []\nfor _ in range(n):\n    m = rng.poisson(3)\n"
# The kind, a body with that slip, and a body without it.
SLIPS = [
    ("whole_for_item", "for v in x: n += x", "for v in x: n += v / x"),
    ("whole_for_item", "for i in range(len(x)): n += x", "for i in range(len(x)): n += x[i]"),
    ("overwritten", "for v in x: m = v\nreturn m", "for v in x: m = n; n = m + v\nreturn n"),
    (
        "counted_twice",
        "for _ in range(n): x.append(rng.normal(0, 1, n))",
        "for _ in range(n): x.append(rng.normal(0, 1, n).mean())",
    ),
    ("discarded", f"{LOOP}    out.append(m)\nreturn m", f"{LOOP}    out.append(m)\nreturn out"),
    ("discarded", "x.dropna()", "x.dropna(inplace=True)"),
    ("discarded", "rng.permutation(x)", "rng.shuffle(x)"),
    ("discarded", "np.delete(x, 0)", "x = np.delete(x, 0)"),
    ("misread", "big = x > n\nreturn len(big)", "return len(x[x > n])"),
    ("misread", "hits = (x > n) & (x < 9)\nreturn len(hits)", "return len({x} & {n})"),
    ("overwritten", "for v in x: m = v\nreturn m", "for v in x:\n if v == n: m = v\nreturn m"),
    ("misread", "hits = x > n\nreturn len(hits) / len(x)", "hits = x > n\nreturn sum(hits) / len(hits)"),
    ("endless", "while n > 1: x += 1", "while n > 1:\n if x.pop(): break"),
    ("repeated", "out = []\nreturn 2 * out", "out = []\nout = np.array(out)\nreturn 2 * out"),
]  # fmt: skip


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
    ],
)
def test_a_plots_slip_is_named(says, body, words):
    def check(student):
        plot = student.f.plot([1, 2, 2, 3, 5])
        expect(plot).to_show_histogram([1, 2, 2, 3, 5])
        expect(plot).to_mark(x=2)
        expect(plot).to_have_labels()

    says(f"def f(x):\n    {body}\ntotals = np.arange(9)", check, words)
