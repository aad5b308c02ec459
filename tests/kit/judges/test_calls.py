"""What a call takes, gives, raises, prints and changes."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from autograder.kit import Call, Mistake, expect

LONG = "word " * 1000
TABLE = pd.DataFrame({"x": [2.0, np.nan, 1]})
DEMANDS = {
    "keywords": lambda f: f.to_match(lambda x, by=1: x * by, on=[2, Call(2, by=3)]),
    "random": lambda f: f.to_follow(lambda x, by: norm(x, by), on=[Call(2, by=3)], draws=50),
    "text": lambda f: f.to_match(["AA"], on=[" aa "]),
    "loose text": lambda f: f.to_match(["AA"], on=[" aa "], exact=False),
    "long text": lambda f: f.to_match([LONG + "end"], on=[LONG]),
    "none": lambda f: f.to_match([None, 1], on=[0, 1]),
    "set": lambda f: f.to_match([{1, (2, "b")}], on=[[1, 1, (2, "b")]]),
    "span": lambda f: f.to_match([pd.Timedelta(hours=36)], on=[datetime.date(2001, 1, 1)]),
    "raises": lambda f: f.to_raise(ValueError, on=[-1]),
    "raises own": lambda f: f.to_raise("Empty", on=[-1]),
    "prints": lambda f: f.to_print(["1\n2"], on=[2], mistakes=[Mistake(["0\n1"], "From 0.")]),
    "prints as": lambda f: f.to_print(lambda x: print("Hello,", x), on=["Bo"]),
    "keeps list": lambda f: f.to_keep_arguments(on=[[3, 1, 2]]),
    "keeps table": lambda f: f.to_keep_arguments(on=[Call(x=TABLE)]),
}


@pytest.mark.parametrize(
    ("demand", "source", "words"),
    [
        ("keywords", "def f(x, *, by=1): return x * by", None),
        ("keywords", "def f(x, by=1): return x", "`f(2, by=3)` gave 2; it should give 6."),
        ("keywords", "def f(x, times=1): return x * times", "Keep the parameters"),
        ("random", "def f(x, *, by): return rng.normal(x, by)", None),
        ("random", "def f(x, *, by): return rng.normal(100 * x, by)", "`f(2, by=3)`"),
        ("text", "def f(x): return x.strip().upper()", None),
        ("text", "def f(x): return x", "only in letter case"),
        ("loose text", "def f(x): return x", None),
        ("long text", "def f(x): return x + 'end'", None),
        ("long text", "def f(x): return x + 'and'", "from character 4,981"),
        ("none", "def f(x): return x or None", None),
        ("none", "def f(x): return x", "gave 0; it should give None"),
        ("none", "def f(x): print(x)", "printed 1 but returned nothing"),
        ("set", "def f(x): return frozenset(x)", None),
        ("set", "def f(x): return {1, (2, 'B')}", "it should give {(2, 'b'), 1}"),
        ("set", "def f(x): return x", "should be a set"),
        ("span", "def f(x): return pd.Timestamp('2001-01-02 12:00') - pd.Timestamp(x)", None),
        ("span", "def f(x): return np.timedelta64(36, 'h')", None),
        (
            "span",
            "def f(x): return x.replace(day=2) - x",
            "gave 1 day; it should give 1 day, 12:00:00",
        ),
        ("span", "def f(x): return 1.5", "be a span of time"),
        ("raises", "def f(x): raise UnicodeError('a kind of ValueError')", None),
        ("raises", "def f(x): return x[0]", "It should raise ValueError"),
        ("raises", "def f(x): print('ValueError')", "A message is not an exception"),
        ("raises", "def f(x): return x", "gave -1; it should raise ValueError"),
        ("raises own", "class Empty(Exception): pass\ndef f(x): raise Empty", None),
        ("prints", "def f(x): print('1 ', 2, '', sep='\\n')", None),
        ("prints", "def f(x): print(*range(x), sep='\\n')", "From 0."),
        ("prints", "def f(x): print(1)", "printed 1 line; line 2 should be '2'"),
        ("prints", "def f(x): print(1, 2, 3, sep='\\n')", "it should print 2 lines"),
        ("prints as", "def f(x): print(f'Hello, {x}')", None),
        ("prints as", "def f(x): return f'Hello, {x}'", "Use `print`"),
        ("keeps list", "def f(x): return sorted(x)", None),
        ("keeps list", "def f(x): x.sort()", "changed its argument 1"),
        ("keeps table", "def f(x): return x.dropna()", None),
        ("keeps table", "def f(x): x['y'] = 1", "changed its argument `x`"),
        ("keeps table", "def f(x): x.index = [5, 6, 7]", "changed"),
        ("keeps table", "def f(x): x.fillna(0, inplace=True)", "changed"),
    ],
)
def test_a_call_is_judged_by_all_that_it_does(says, demand, source, words):
    says(source, lambda student: DEMANDS[demand](expect(student.f)), words)


@pytest.mark.parametrize(
    "telling",
    [
        "raise ValueError(seen)",
        "raise ValueError('\\n'.join(map(str, seen)))",
        "raise type(str(seen), (Exception,), {})",
        "raise NameError('', name=str(seen))",
        "print(seen)",
        "return seen",
        "return str(seen)",
        "return {str(seen): seen}",
        "return type(str(seen), (), {})()",
    ],
)
def test_a_hidden_check_quotes_one_short_line(judge, telling):
    inputs = list(range(770_001, 770_041))
    source = (
        f"seen = []\ndef f(x):\n    seen.append(x)\n    if len(seen) < 40: return x\n    {telling}"
    )
    verdict = judge(source, lambda s: expect(s.f).to_match(inputs, on=inputs), wired=True)
    assert sum(str(each) in verdict.failure.message for each in inputs[:-1]) <= 7
    assert len(verdict.failure.message) < 300


def test_printing_to_the_notebooks_own_stream_is_printing(says, capsys):
    source = "import sys\ndef f(n, file=sys.stdout):\n    print(n, file=file)"
    says(source, lambda s: expect(s.f).to_print(["3"], on=[3]), None)
    print("after")
    assert capsys.readouterr().out == "after\n"
