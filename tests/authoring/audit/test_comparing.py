"""A change counts as the same as its original only on evidence, and a real difference is found."""

from dataclasses import replace

import numpy as np
import pytest

from autograder.authoring.audit import calls, comparing
from autograder.authoring.audit.mutants import Mutant
from autograder.authoring.audit.subjects import MODEL, CheckedCall, Subject
from autograder.notebooks.cells import Cell
from tests.support import COURSE

ABOVE = Cell(
    "import numpy as np, pandas as pd, matplotlib.pyplot as plt\ntable = pd.DataFrame({'x': [1, 2]})",
    is_code=True,
)
SCATTER = "def f(x): plt.scatter(x, x, c=x >= 2)"
GUARDED = "def f(x):\n if x < 0:\n  raise ValueError\n return x"
# The original, the text to replace and its replacement, one call, and whether they are the same.
CASES = {
    "adds a zero": ("def f(n): return sum(range(1, n))", "1, n", "0, n", (5,), True),
    "at a threshold": ("def f(p): return p < 0.05", "<", "<=", (0.5,), False),
    "on a tie": ("def f(xs, t): return sum(x > t for x in xs)", ">", ">=", ([1.5, 4], 2.5), False),
    "negative": ("def f(x): return abs(x)", "abs(x)", "x", (3,), False),
    "rounded": ("def f(p): return 1 - p", "1 - p", "round(1 - p, 2)", (0.25,), False),
    "unsorted": ("def f(xs): return sorted(xs)[0]", "sorted(xs)", "xs", ([1, 2, 3],), False),
    "changes its list": ("def f(xs): return list(xs).pop()", "list(xs)", "xs", ([1, 2],), False),
    "no longer raises": (GUARDED, "raise ValueError", "pass", (3,), False),
    "never reached": (
        "def f(x):\n if x == 2 ** 40:\n  x = 1\n return x",
        "= 1",
        "= 2",
        (3,),
        False,
    ),
    "objects": ("def f(x): return object()", "()", "( )", (3,), False),
    "mirrored": ("def f(n): return (rng.random(n) < 0.5).sum()", "<", ">", (9,), True),
    "biased": ("def f(n): return (rng.random(n) < 0.5).sum()", "0.5", "0.51", (9,), False),
    "mirror of a bias": ("def f(n): return (rng.random(n) < 0.45).sum()", "<", ">", (9,), False),
    "seeded": ("def f(n): return np.random.default_rng().random()", "g()", "g(0)", (9,), False),
    "plot": ("def f(x): plt.plot(x); plt.xlabel('x')", "plt.xlabel('x')", "pass", ([1, 2],), False),
    "colours swapped": (SCATTER, ">=", "<", (np.arange(5.0),), True),
    "colours moved": (SCATTER, ">=", ">", (np.arange(5.0),), False),
    "simulated": ("f = rng.random(1000).mean()", "1000", "1001", None, True),
    "simulated wrongly": ("f = rng.random(1000).mean()", "mean()", "mean() * 1.1", None, False),
    "same value": ("f = 6 / 2", "/", "//", None, True),
    "other value": ("f = 1 / 3", "1 / 3", "0.3333333", None, False),
    "a column": ("table['y'] = 1\nf = table.shape", "table['y'] = 1", "pass", None, False),
}
# Another right answer refuses what the original happens to accept.
CASES["disputed"] = (*CASES["negative"][:4], True)
# The change turns another right answer into the model.
CASES["as the model"] = ("def f(xs): return sorted(xs)[::-1]", "-1", "1", ([2, 1, 3],), True)
CASES["like neither"] = (*CASES["as the model"][:2], "2", ([2, 1, 3],), False)
MODELS = dict.fromkeys(("as the model", "like neither"), "def f(xs): return sorted(xs)")


def conclude(name, sandbox):
    original, old, new, arguments, _ = CASES[name]
    right = {MODEL: MODELS.get(name, original), "own": original}
    right |= {"guarded": GUARDED} if name == "disputed" else {}
    above = (ABOVE, replace(ABOVE, source="rng = np.random.default_rng()"))
    subject = Subject(COURSE.own["gauss_sums"], "f", above, ABOVE, ("f",), right, ())
    seen = [CheckedCall("f", arguments, None, True, "plt" in original)] if arguments else []
    line = original[: original.index(old)].count("\n") + 1
    mutant = Mutant("operator", original.replace(old, new, 1), old, new, line)
    with comparing.Comparison(subject, "own" if name in MODELS else MODEL, seen, sandbox) as made:
        return made.compare(mutant)


@pytest.fixture(autouse=True)
def counts_end_each_comparison(monkeypatch):
    monkeypatch.setattr(comparing, "SECONDS_FOR_A_MUTANT", 1e6)
    monkeypatch.setattr(comparing, "CALL_SECONDS", 20)
    monkeypatch.setattr(calls, "MOST_CALLS", 40)


EVIDENCE = {
    "at a threshold": "It differs on f(0.05): True, not False.",
    "disputed": "so do right answers",
    "plot": "in its labels.",
}


@pytest.mark.parametrize("name", CASES)
def test_only_what_is_the_same_is_called_the_same(name, sandbox):
    is_same, evidence = conclude(name, sandbox)
    assert is_same == CASES[name][-1], evidence
    assert EVIDENCE.get(name, "") in evidence
