"""A change counts as the same as its original only on evidence, and a real difference is found."""

import base64
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

# In a process of its own, since the comparison sets seeds, timers and the tracer.
RUN = """
import json, sys, numpy as np, pandas as pd, matplotlib.pyplot as plt
from autograder.authoring.audit.guest import chance, comparing
# Counts end each comparison, never the clock.
comparing.SECONDS_FOR_A_CHANGE = chance.SECONDS = 1e6
comparing.CALL_SECONDS = chance.CALL_SECONDS = 5
comparing.MOST_CALLS = 80
for task in json.load(sys.stdin):
    table = pd.DataFrame({"x": [1, 2]})
    comparing.compare(dict(np=np, plt=plt, rng=np.random.default_rng(), table=table), task)
"""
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


def task(name):
    original, old, new, call, _ = CASES[name]
    line = original[: original.index(old)].count("\n") + 1
    return {
        "names": ["f"],
        "original": original,
        "right_answers": [original, GUARDED]
        if name == "disputed"
        else [MODELS.get(name, original)],
        "calls": [("f", base64.b64encode(pickle.dumps((call, {}))).decode())] if call else [],
        "changes": [(original.replace(old, new, 1), line, "operator")],
    }


@pytest.fixture(scope="module")
def conclusions():
    tasks = json.dumps([task(name) for name in CASES])
    done = subprocess.run([sys.executable, "-c", RUN], input=tasks, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(
        zip(CASES, (json.loads(line)[1:] for line in done.stdout.splitlines()), strict=True)
    )


def test_only_what_is_the_same_is_called_the_same(conclusions):
    assert {name: each[0] for name, each in conclusions.items()} == {
        name: case[-1] for name, case in CASES.items()
    }


def test_the_evidence_is_given(conclusions):
    assert conclusions["at a threshold"][1] == "It differs on f(0.05): True, not False."
    assert "so do right answers" in conclusions["disputed"][1]
    assert conclusions["plot"][1].endswith("in its labels.")
