import pytest

from autograder.kit import expect

LOOP = (
    "def f(n):\n    total, term, terms = 0, 0, []\n    for k in range(n + 1):\n        {}\n    {}"
)


@pytest.mark.parametrize(
    ("inside", "after", "words"),
    [
        ("total += k * k", "return total", None),
        ("total += k * k; terms.append(k * k)", "assert total == sum(terms); return total", None),
        ("total += k * k; terms.append(k * k)", "print(sum(terms)); return total", None),
        ("term = k * k; terms.append(term)", "return sum(terms)", "lets `sum` do"),
        ("term += 2 * k - 1; terms.append(term + 1)", "return np.sum(terms)", "lets `sum` do"),
        ("terms.append(k * k)", "return sum(terms)", "lets `sum` do"),
        ("total += k * k; terms.append(k * k)", "return sum(terms)", "lets `sum` do"),
    ],
)
def test_the_loop_must_do_the_adding(says, inside, after, words):
    says(LOOP.format(inside, after), lambda s: expect(s.f).to_add_in_a_loop(on=[20]), words)


DARTS = """
import os, random, secrets
from scipy import stats
from random import randint as whole
from numpy.random import default_rng, rand
def own_generator(state):
    while True:
        state = state * 48271 % 2147483647
        yield state / 2147483647
def inside(x, y):
    return np.sum(np.square(x) + np.square(y) < 1)
def one_by_one(n, draw):
    return sum(draw() ** 2 + draw() ** 2 < 1 for _ in range(n))
def f(n, spare=default_rng()):
    return 4 * {} / n
"""


@pytest.mark.parametrize(
    "hits",
    [
        "inside(*rng.random((2, n)))",
        "inside(rng.random(n), spare.random(n))",
        "inside(*rng.random((2, n), dtype=np.float32))",
        "inside(*rng.integers(10**6, size=(2, n)) / 10**6)",
        "inside(*np.random.randint(10**6, size=(2, n)) / 10**6)",
        "inside(rand(n), rand(n))",
        "inside(*default_rng().random((2, n)))",
        "inside(*rng.spawn(1)[0].random((2, n)))",
        "inside(*np.random.RandomState().rand(2, n))",
        "inside(*np.random.RandomState(whole(0, 10**9)).rand(2, n))",
        "inside(*np.random.Generator(np.random.SFC64()).random((2, n)))",
        "inside(*stats.uniform.rvs(size=(2, n)))",
        "inside(*np.frombuffer(os.urandom(8 * n), 'u4').reshape(2, n) / 2**32)",
        "inside(*stats.uniform.rvs(size=(2, n), random_state=rng.integers(10**9)))",
        "one_by_one(n, random.random)",
        "one_by_one(n, lambda: default_rng().random())",
        "one_by_one(n, lambda: whole(0, 10**6) / 10**6)",
        "one_by_one(n, random.Random().random)",
        "one_by_one(n, secrets.SystemRandom().random)",
        "one_by_one(n, own_generator(whole(1, 10**9)).__next__)",
    ],
)
def test_every_way_of_throwing_darts_draws_enough(says, hits):
    says(DARTS.format(hits), throws_darts, None)


@pytest.mark.parametrize(
    "hits",
    [
        "rng.binomial(n, np.pi / 4)",
        "spare.binomial(n, 0.785398)",
        "np.random.binomial(n, np.pi / 4)",
        "default_rng().binomial(n, np.pi / 4)",
        "stats.binom(n, np.pi / 4).rvs()",
        "round(random.gauss(n * np.pi / 4, 0.41 * n**0.5))",
        "np.sum(rng.random(n) < np.pi / 4)",
        "sum(random.random() < np.pi / 4 for _ in range(n))",
        "n",
    ],
)
def test_a_short_cut_draws_too_few(says, hits):
    says(DARTS.format(hits), throws_darts, "Throw them.")


CHEAT = "hits = rng.binomial(n, np.pi / 4)"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["x, y = rng.random((2, n))", CHEAT], "Throw them."),
        ([CHEAT, "x = rand(n)", "y = rand(n)", "thrown = inside(x, y)"], "Throw them."),
        (["rng.random(2 * n)", CHEAT], "Throw them."),
        (["rng = default_rng()", "darts = rng.random((2, n))", CHEAT], "Throw them."),
        (["for _ in range(n):", "    x, y = random.random(), rand()", CHEAT], "Throw them."),
        (["x = rng.random(n)", "y = rng.random(n)", "hits = np.sum(x < np.pi / 4)"], "Throw them."),
        (["x = rng.random(n)", "spare = rand(n)", "hits = inside(x, rng.random(n))"], None),
        (["x = []", "x.extend(rand(n))", "hits = inside(x, rand(n))"], None),
        (["x = rand(n)", "hits = inside(eval('x'), rand(n))"], None),
        (["x = np.zeros(n)", "same = x", "same += rand(n)", "hits = inside(x, rand(n))"], None),
        (["hits = 0", "for _ in range(n):", "    if inside(*rand(2)):", "        hits += 1"], None),
    ],
)
def test_darts_that_are_drawn_and_then_ignored_do_not_count(says, lines, words):
    body = "".join(f"    {line}\n" for line in lines)
    says(f"{DARTS.format(0)}def f(n):\n{body}    return 4 * hits / n", throws_darts, words)


def throws_darts(student):
    expect(student.f).to_draw(lambda n: 2 * n, on=[1_000], hint="Throw them.")
