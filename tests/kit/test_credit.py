"""What a known mistake earns, and the key by which wrong answers are grouped."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from autograder.kit import Mistake, Scaled, check, expect

EARLY = Mistake(lambda n: sum(range(n)), "It stops at n - 1.", credit=0.5)
ECHO = Mistake(lambda n: n, "That is only n.")
NEAR = "def f(n): return sum(range(n))"


def public(body, weight=None):
    return replace(check("q", weight=weight)(body), public=True)


def total(n):
    return n * (n + 1) // 2


def sums(on, *mistakes):
    return lambda student: expect(student.f).to_match(total, on=on, mistakes=mistakes)


@pytest.mark.parametrize("shown", [[EARLY, ECHO], []])
@pytest.mark.parametrize(
    ("source", "share"),
    [
        ("def f(n): return sum(range(n + 1))", 1),
        (NEAR, 0.5),
        ("def f(n): return {3: 3, 4: 6}.get(n, 0)", 0),
        ("def f(n): return sum(range(min(n, 20)))", 0),
        ("def f(n): return n", 0),
        ("def f(n): ...", 0),
    ],
)
def test_a_mistake_earns_its_credit_only_if_it_holds_on_the_hidden_calls(
    judge, shown, source, share
):
    hidden = [] if shown else [EARLY]
    checks = public(sums([3, 4], *shown)), sums([7], *hidden), sums([50], *hidden)
    verdict = judge(source, *checks, wired=True)
    assert (verdict.share, verdict.passed) == (share, share == 1)
    assert share != 0.5 or verdict.failure.hint == EARLY.hint


def test_an_answer_that_has_earned_more_keeps_it(judge):
    heavy = check("q", weight=3)(sums([0]))
    assert judge(NEAR, heavy, sums([7], EARLY)).share == 0.75


def test_public_checks_alone_give_no_credit(judge):
    assert judge(NEAR, public(sums([3, 4], EARLY), weight=1)).share == 0


def test_listed_results_earn_nothing_unless_a_hidden_check_has_the_same_mistake(judge):
    listed = public(sums([3, 4], replace(EARLY, wrong=[3, 6])))
    assert judge(NEAR, listed, sums([7])).share == 0
    assert judge(NEAR, listed, sums([7], replace(EARLY, wrong=[21], credit=0))).share == 0.5


def test_a_broken_rule_leaves_no_credit(judge):
    rule = public(lambda student: expect(student.f).to_avoid("sum", on=[5], hint="Use a loop."))
    assert judge(NEAR, public(sums([3, 4], EARLY)), rule, sums([7])).share == 0


def test_a_stored_values_credit_stands_only_in_a_hidden_check(judge):
    def numbers(student):
        expect(student.x).to_equal([1, 2, 3], mistakes=[Mistake([1, 2], "Short.", credit=0.5)])

    verdict = judge("x = [1, 2]", public(lambda s: expect(s.x).to_look_like([0, 0, 0])), numbers)
    assert (verdict.share, verdict.failure.hint) == (0.5, "Short.")
    with pytest.raises(ValueError, match="only in hidden"):
        judge("x = [1, 2, 3]", public(numbers))


@pytest.mark.parametrize(("chance", "share"), [(0.5, 1), (0.7, 0.5), (0.9, 0)])
def test_a_wrong_law_earns_its_credit(judge, chance, share):
    def law(chance):
        return lambda n: Scaled(binom(n, chance), 1 / n)

    def shown(student):
        bent = Mistake(law(0.7), "Bent.", credit=0.5)
        expect(student.f).to_follow(law(0.5), on=[100], mistakes=[bent])

    def hidden(student):
        expect(student.f).to_follow(law(0.5), on=[1001])

    assert (
        judge(f"def f(n): return rng.binomial(n, {chance}) / n", public(shown), hidden).share
        == share
    )


def test_a_wrong_plot_earns_its_credit_less_what_else_it_lacks(judge):
    def marks(at):
        def body(student):
            doubled = Mistake(2 * at, "Doubled.", credit=0.5)
            expect(student.f.plot(at)).to_mark(x=at, mistakes=[doubled])

        return body

    labels = public(lambda student: expect(student.f.plot(1)).to_have_labels(), weight=1)
    checks = public(marks(1)), labels, check("q", weight=3)(marks(2))
    source = "def f(at):\n plt.plot(range(9)); plt.axvline(2 * at)"
    assert judge(source, *checks).share == 0.375
    assert judge(f"{source}; plt.xlabel('x'); plt.ylabel('y')", *checks).share == 0.5


@pytest.mark.parametrize("credit", [-0.1, 1, 50, np.nan])
def test_credit_is_a_share_below_1(credit):
    with pytest.raises(ValueError, match="share"):
        Mistake(1, "No.", credit=credit)


def test_answers_that_are_wrong_in_the_same_way_have_one_key(judge):
    groups = [
        ["sum(range(n))", "n * (n - 1) / 2"],
        ["n * n", "float(n**2)"],
        ["{3: 3, 4: 6}.get(n, 0)"],
        ["n * n % 20"],
        ["n * (n + 1) / 2", "1 / 0", "None"],
    ]
    checks = public(sums([3, 4], EARLY)), sums([7, 50])
    keys = [{judge(f"def f(n): return {x}", *checks).mistake for x in group} for group in groups]
    assert [len(key) for key in keys] == [1] * len(groups)
    assert len(set().union(*keys)) == len(groups)
    assert keys[-1] == {""}


@pytest.mark.parametrize(
    ("result", "share"),
    [("n / 7", 1), ("round(n / 7, 1)", 0.75), ("round(n / 7, 4)", 0.75), ("n // 7", 0)],
)
def test_rounded_results_earn_the_credit_of_roundings(judge, result, share):
    def sevenths(n):
        return {"part": n / 7}

    def body(student):
        mistakes = Mistake.roundings(sevenths, credit=0.75)
        expect(student.f).to_match(sevenths, on=[3, 50], mistakes=mistakes)

    assert judge(f"def f(n): return {{'part': {result}}}", body).share == share


@pytest.mark.parametrize(
    ("body", "if_printed", "share"),
    [
        ("print(total(n))", 0.5, 0.5),
        ("print(total(n))", 0, 0),
        ("print('Up to', n, 'it is', total(n), 'in all'); print('Done')", 0.5, 0.5),
        ("print(total(n - 1))", 0.5, 0),
        ("print({3: 6, 4: 10}.get(n, 0))", 0.5, 0),
        ("print(sum(range(n + 1)))", 0.5, 0),
        ("print(total(n)); return 0", 0.5, 0),
        ("total(n)", 0.5, 0),
    ],
)
def test_a_printed_result_keeps_a_share_if_it_is_right_and_breaks_no_rule(
    judge, body, if_printed, share
):
    source = f"def total(n): return n * (n + 1) // 2\ndef f(n): {body}"
    rule = public(lambda student: expect(student.f).to_avoid("sum", on=[5], hint="No `sum`."))
    hidden = check("q", if_printed=if_printed)(sums([7, 50]))
    verdict = judge(source, public(sums([3, 4])), rule, hidden, wired=True)
    assert (verdict.share, verdict.passed) == (share, False)
