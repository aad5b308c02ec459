"""A wrong answer that no check knows is told where its slip is."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from autograder.kit import Mistake, Scaled, check, expect
from autograder.kit.checks import Check
from autograder.kit.hints import explainers as repair

TABLE = pd.DataFrame({"day": [1, 2, 3, 4], "ill": [8, 4, 2, 11], "dead": [3, 9, 7, 5]})
PAIRS = [(3, 10), (7, 4), (5, 12)]
ARRAYS = [(np.array([1.0, 4, 9]), 2), (np.array([3.0, 5, 11, 2]), 7)]


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(repair, "REPAIR_SECONDS", math.inf)


def public(body):
    return Check("q", "", body, None, public=True)


def matching(right, on):
    return public(lambda student: expect(student.f).to_match(right, on=on))


def evens(n):
    return sum(range(0, n + 1, 2))


@pytest.mark.parametrize(
    ("source", "right", "on", "words"),
    [
        ("def f(k, n): return k + 1 / n", lambda k, n: (k + 1) / n, PAIRS, "check its brackets"),
        ("def f(k, n): return 3 * k - n", lambda k, n: 3 * k + n, PAIRS, "another sign than `-`"),
        ("def f(k, n): return divmod(k, n)[1]", lambda k, n: n % k, PAIRS, "changed places"),
        ("def f(k, n): return sum(range(k, n + 9))", lambda k, n: sum(range(k, n + 10)), PAIRS, "`9` in line 1: it is not the right value"),
        ("def f(x, t): return np.sum(x - t) ** 2", lambda x, t: sum((x - t) ** 2), ARRAYS, "closes too early"),
        ("def f(n):\n for k in range(n):\n  t = 0\n  t += k\n  u = t + 1\n return u", lambda n: sum(range(n)) + 1, [3, 5], "belongs above it"),
        ("def f(x, t): return x > t", lambda x, t: sum(x > t), ARRAYS, "yet to be added up"),
        ("def f(x): return np.mean(x[0:-1])", lambda x: np.mean(x[1:-1]), [[1, 2, 9]], "`0` in line 1"),
        ("def f(k, n): return k ^ 2 + n", lambda k, n: k**2 + n, PAIRS, "`^` is not a power"),
        (
            "def f(n):\n total = 0\n for k in range(n + 1):\n  if k % 2 == 0:\n   even = k\n  total += even\n return total",
            evens, [6, 9], "`total += even` in line 6: it is outside the `if`",
        ),
        (
            "days = pd.DataFrame(columns=['day', 'ill', 'dead'])\ndef f(t, d): return t[t.day > d]['dead'].sum()",
            lambda t, d: t[t.day >= d].ill.sum(), [(TABLE, 2), (TABLE, 3)], "two slips",
        ),
    ],
)  # fmt: skip
def test_the_slip_is_pointed_out(says, source, right, on, words):
    verdict = says(source, matching(right, on), words)
    assert verdict.share == 0
    assert "by hand" not in verdict.failure.message


def test_a_random_function_is_repaired_too(says):
    def body(student):
        expect(student.f).to_follow(lambda n: Scaled(binom(n, 1 / 6), 1 / n), on=[60])

    says("def f(n): return np.mean(rng.integers(1, 7, n)) == 6", public(body), "closes too early")


def test_a_random_functions_explained_error_gets_no_near_repair(says):
    def body(student):
        expect(student.f).to_follow(lambda a, b: binom(1, 0.38), on=[(0.4, 1.5)])

    verdict = says("def f(a, b): return rng.binomial(1, b)", public(body), "from 0 to 1")
    assert "Look at" not in verdict.failure.message


def test_a_variant_that_ignores_an_argument_is_no_repair(says):
    says("def f(k, n): return k * k - n", matching(lambda k, n: k * k, PAIRS), "by hand")


@pytest.mark.parametrize(
    ("source", "right", "on"),
    [
        ("def f(x): return (x - 2) / np.std(x)", lambda x: x - 2, [np.array([1, 2, 3])]),
        ("def f(n): return n % 4 != 0", lambda n: n % 400 != 0, [2024]),
        ("def f(c): return c * 5 / 9 + 32", lambda c: c * 9 / 5 + 32, [20, 31]),
    ],
)
def test_a_change_that_fits_by_chance_is_no_repair(judge, source, right, on):
    assert "Look at" not in judge(source, matching(right, on)).failure.hint


def test_with_no_repair_the_advice_stays(says):
    says("def f(k, n): return k % 3 + n % 5", matching(math.hypot, PAIRS), "by hand")


def test_a_hidden_checks_calls_reach_no_variant(says):
    def body(student):
        expect(student.f).to_match(lambda k, n: 3 * k + n, on=PAIRS)

    says("def f(k, n): return 3 * k - n", body, "by hand")


def test_variants_leave_the_notebooks_data_alone(judge):
    source = """
        log = []
        def f(k, n):
            log.insert(0, k)
            return len(log) if k < 0 else 3 * k - n
    """
    probes = []

    def body(student):
        probes.append(student.f)
        expect(student.f).to_match(lambda k, n: 3 * k + n, on=PAIRS)

    assert "another sign" in judge(source, public(body)).failure.hint
    assert probes[0](-1, 0) == len(PAIRS) + 1


@pytest.mark.parametrize(
    "line",
    [
        "with open(PATH, 'a') as log: print(k, file=log)",
        "pd.Series([k]).to_csv(PATH, mode='a', header=False)",
    ],
)
def test_code_that_writes_files_is_not_run_again(judge, tmp_path, line):
    source = f"PATH = {str(tmp_path / 'log')!r}\ndef f(k, n):\n {line}\n return 3 * k - n"
    judge(source, matching(lambda k, n: 3 * k + n, PAIRS))
    assert len((tmp_path / "log").read_text().split()) == len(PAIRS)


def test_variants_that_never_end_or_grow_without_end_are_stopped(says):
    source = """
        def f(n):
            kept, k = np.ones(1), 0
            while k < n:
                kept = np.append(kept, k)
                k += 1
            return len(kept)
    """
    says(source, matching(lambda n: math.sin(n), [50, 60]), "by hand")


def test_a_pattern_is_not_read_into_an_answer_that_failed_a_requirement(judge):
    @check("q", weight=0)
    def required(student):
        expect(student.f).to_match(math.hypot, on=PAIRS)

    def later(student):
        loose = Mistake.when(lambda *_: True, "It fails for large numbers only.")
        expect(student.f).to_match(math.hypot, on=[(300, 400), (500, 1200)], mistakes=[loose])

    assert not judge("def f(k, n): return k * n % 3", required, later).failure.hint
    assert "large" in judge("def f(k, n): return np.hypot(k, n) % 99", required, later).failure.hint


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("4 * r", "is 4 times the right one"),
        ("r / 6", "is 1/6 of the right one"),
    ],
)
def test_one_rule_that_links_all_results_is_named(says, result, words):
    source = f"def f(k, n):\n r = np.hypot(k, n)\n return {result}"
    says(source, lambda student: expect(student.f).to_match(math.hypot, on=PAIRS), words)
