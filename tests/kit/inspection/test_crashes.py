"""The hint for each kind of error, from the real error."""

import errno
import linecache

import pytest

from autograder.kit.inspection.crashes import explain

START = "import math, random, numpy as np, pandas as pd\nrng = np.random.default_rng(0)\nx = np.arange(3.0)\nt = pd.DataFrame({'a': x, 'b': x})"


def crash_of(source):
    namespace, filename = {}, f"<{source}>"
    linecache.cache[filename] = (0, None, source.splitlines(keepends=True), filename)
    exec(START, namespace)
    try:
        exec(compile(source, filename, "exec"), namespace)
    except Exception as error:
        return explain(error, namespace)
    raise AssertionError("it ran")


HINTS = {
    "class Bin:\n def add(item): pass\nBin().add(1)": "needs `self` first",
    "reduce(max, x)": "from functools import reduce",
    "sqrt(2)": "np.sqrt",
    "2 * pi": "np.pi",
    "Counter(x)": "from collections import Counter",
    "statistics.mean(x)": "import statistics",
    "numpy.sum(x)": "import numpy",
    "size + 1": "Nothing is called `size`",
    "rnage(3)": "`range`",
    "TRUE": "`True`",
    "choice = b": "in quotes",
    "xrange(3)": "Did you mean `range`",
    "2(3 + 1)": "never multiplies",
    "print 'a'": "Python 2",
    "2 => 1": "comes second",
    "if x = 1: pass": "`==`",
    "def f(n)\n    pass": "ends in a colon",
    "def f(n):\nreturn n": "Indent",
    "y = 2x": "2 * n",
    "y = 1 − 2": "pasted",
    "np.mean(rng.choice(['H', 'T'], size=3))": "letters",
    "np.sum(rng.choice(['H', 'T'], size=3))": "letters",
    "sum(['H', 'T'])": "letters",
    "rng.randint(2)": "`integers`",
    "rng.binomial(1, 50)": "from 0 to 1",
    "rng.random(4 / 2)": "whole number",
    "range(1e3)": "here it is a float",
    "x[1 / 2]": "position must be a whole number",
    "x > 0 & x < 2": "brackets round each",
    "0 < x < 2": "one value",
    "x ^ 2": "not a power",
    "x.append(1)": "can't grow",
    "[1].mean()": "np.array",
    "[1] ** 2": "item by item",
    "x.mean + 1": "brackets after its name",
    "np.arrange(3)": "`arange`",
    "x + x[:2]": "different lengths",
    "sum(3)": "That is one number",
    "t[a]": "in quotes",
    "def f(column): return t['column']\nf('a')": "leave out the quotes",
    "x > 1 & 2 > x": "brackets round each comparison",
    "[][0] = 1": "`.append`",
    "def g(): pass\ndef f():\n g = g()\nf()": "hides the function",
    "t['c']": "No column",
    "t['A']": "Did you mean `a`",
    "t['a'][-1]": "iloc",
}


@pytest.mark.parametrize("source", HINTS)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_hint(source):
    crash = crash_of(source)
    assert HINTS[source] in crash.hint, crash


@pytest.mark.parametrize(
    ("source", "done"),
    [
        ("x.median()", "`mean`"),
        ("[].append(None + 1)", "`.append`"),
        ("x[0, 1]", "past the end"),
        ("from math import sqroot", "not available"),
    ],
)
def test_no_hint_asks_for_what_was_done(source, done):
    assert done not in crash_of(source).hint


def test_a_wrapped_error_keeps_its_facts():
    crash = crash_of("try: open('no such.csv')\nexcept OSError as e: raise ValueError from e")
    assert (crash.kind, crash.errno, crash.filename) == ("ValueError", errno.ENOENT, "no such.csv")
