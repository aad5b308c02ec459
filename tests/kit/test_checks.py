"""How checks share a question's points."""

from dataclasses import replace

import pytest

from autograder.kit import Mistake, check, expect, fail


def passing(student):
    assert student is not None


def failing(student):
    fail("No.")


def hinting(student):
    fail("No.", "This is why.")


def public(body, weight=None):
    return replace(check("q", weight=weight)(body), public=True)


@pytest.mark.parametrize(
    ("checks", "share", "statuses"),
    [
        ([(0, passing), (1, passing), (3, failing)], 0.25, "passed passed failed"),
        ([(0, hinting), (1, passing)], 0, "failed skipped"),
        ([(1, passing), (0, hinting)], 0, "passed failed"),
        ([(0, failing), (1, passing), (1, hinting)], 0, "failed skipped skipped"),
    ],
)
def test_weights_share_the_points_and_requirements_guard_them(judge, checks, share, statuses):
    verdict = judge("", *(check("q", weight=weight)(body) for weight, body in checks))
    assert (verdict.share, [each.status for each in verdict.checks]) == (share, statuses.split())


@pytest.mark.parametrize(
    ("shown", "hidden", "share"),
    [(passing, passing, 1), (passing, failing, 0), (failing, passing, 0.75)],
)
def test_a_public_check_earns_nothing_but_can_cost_its_weight(judge, shown, hidden, share):
    assert judge("", public(shown, 1), check("q", weight=3)(hidden)).share == share


def test_a_public_check_never_says_which_way_a_value_is_off(judge):
    verdict = judge("x = 5", public(lambda student: expect(student.x).to_equal(3)))
    assert verdict.failure.message == "`x` is 5, which is not right."


@pytest.mark.parametrize(
    ("source", "share", "cause"),
    [
        ("a, b, c, d = 1, 2, 3, 4.05", 1, None),
        ("a, b, c, d = 1, 2, 3, 5", 0.75, "wrong"),
        ("a, b, c = ..., 2, 3", 0.5, "wrong"),
        ("a, b, c, d = 'one', 2, 0, 4", 0.5, "wrong"),
        ("a = b = c = d = ...", 0, "stub"),
    ],
)
def test_several_values_each_earn_their_part(judge, source, share, cause):
    right = {"a": 1, "b": 2, "c": 3, "d": 4}
    verdict = judge(
        source,
        public(lambda student: expect(student).each.to_look_like(dict.fromkeys(right, 0))),
        lambda student: expect(student).each.to_equal(right, within={"d": 0.1}),
    )
    assert (verdict.share, verdict.cause) == (share, cause)


def test_the_entries_of_one_value_each_earn_their_part(judge):
    def entries(student):
        expect(student.x).each.to_equal({"a": 1, "b": 2}, mistakes={"b": [Mistake(4, "Squared.")]})

    verdict = judge("x = {'a': 1, 'b': 4}", entries)
    assert verdict.share == 0.5
    assert verdict.failure.message == "`x['b']` is 4, which is too large. Squared."


def test_a_missing_value_costs_only_its_own_check(judge):
    verdict = judge("b = 2", lambda s: expect(s.a).to_equal(1), lambda s: expect(s.b).to_equal(2))
    assert (verdict.share, verdict.cause) == (0.5, "wrong")
