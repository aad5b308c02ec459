import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from autograder.kit import Mistake, expect
from autograder.kit.judges.compare import Standard
from autograder.kit.plain import plain

TABLE = pd.DataFrame({"x": [1, 2], "name": ["a", "b"]})


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        *(
            (got, 5050)
            for got in (5050.0, np.int32(5050), Fraction(5050), Decimal(5050), np.array(5050))
        ),
        (5050.000000001, 5050),
        (float(10**20 + 1), 10**20 + 1),
        (0.1 + 0.2, 0.3),
        *(
            (got, [1, 2])
            for got in ((1, 2), range(1, 3), np.array([1.0, 2]), pd.Series([1, 2], [7, 5]))
        ),
        ([1, np.nan], [1, np.nan]),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}),
        (TABLE[["name", "x"]].set_axis([5, 6]), TABLE),
        (" Broad  st", "Broad St"),
        *((got, pd.Timestamp("1854-09-02")) for got in ("1854-09-02", datetime.date(1854, 9, 2))),
        (np.True_, True),
    ],
)
def test_equal(got, expected):
    assert Standard().difference(plain(got), plain(expected)) is None


@pytest.mark.parametrize(
    ("got", "expected", "kind"),
    [
        (10**12 + 1, 10**12, "value"),
        (1e12 + 1, 10**12, "value"),
        (10**400, 1.5, "value"),
        (np.nan, 1, "value"),
        (np.inf, 1e308, "value"),
        (0.333, 1 / 3, "value"),
        ("5050", 5050, "type"),
        ([5050], 5050, "type"),
        (2, True, "type"),
        (3, [3], "type"),
        ({1, 2}, [1, 2], "type"),
        ([1], [1, 2], "shape"),
        ([2, 1], [1, 2], "value"),
        ({"a": 1}, {"a": 1, "b": 2}, "shape"),
        (TABLE[["x"]], TABLE, "shape"),
        (TABLE[::-1], TABLE, "value"),
        ("soon", pd.Timestamp("1854-09-02"), "type"),
    ],
)
def test_different(got, expected, kind):
    assert Standard().difference(plain(got), plain(expected)).kind == kind


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 0.5", "`x` is 0.5, which is too large."),
        (
            "x = 0.33",
            "`x` is 0.33, which is too small. That is the right value, rounded. Leave it unrounded.",
        ),
        ("x = 3", "`x` is 3, which is too large. Upside down."),
        ("x = ...", "`x` is not attempted yet. Replace the `...`, and run its cell."),
        (
            "X = 1",
            "`x` is not defined. Keep the name as given, and run its cell. There is a 'X': check the spelling.",
        ),
    ],
)
def test_a_message_about_a_value_keeps_the_value_secret(judge, source, message):
    verdict = judge(
        source,
        lambda student: expect(student.x).to_equal(1 / 3, mistakes=[Mistake(3, "Upside down.")]),
    )
    assert verdict.failure.message == message


@pytest.mark.parametrize(("second", "is_rounded"), [(0.96, True), (0.1, False)])
def test_a_list_is_called_rounded_only_if_all_of_it_is(judge, second, is_rounded):
    verdict = judge(f"x = [0.9, {second}]", lambda s: expect(s.x).to_equal([0.94, 0.961]))
    assert ("rounded" in verdict.failure.message) == is_rounded


def test_each_call_gets_its_own_copy_of_the_arguments(judge):
    values = np.array([3, 1, 2])
    source = "def f(values):\n    first = values[0]\n    values.sort()\n    return first"
    assert judge(
        source, lambda student: expect(student.f).to_match([3, 3], on=[values, values])
    ).passed


@pytest.mark.parametrize(
    ("body", "passes"),
    [("np.mean(v)", False), ("v.mean()", False), ("helper(v)", False), ("mean(v)", True)],
)
def test_a_rule_about_calls_goes_by_what_is_called(judge, body, passes):
    source = f"""
        from statistics import mean as average
        def helper(v): return average(v.tolist())
        def mean(v): return sum(v) / len(v)
        def f(v): return {body}
    """
    on = [np.array([1.0, 2.0])]
    assert (
        judge(source, lambda s: expect(s.f).to_avoid("mean", on=on, hint="By hand.")).passed
        == passes
    )
    calls_helper = judge(source, lambda s: expect(s.f).to_call("helper", on=on, hint="Reuse it."))
    assert calls_helper.passed == (body == "helper(v)")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("t.copy", "brackets after"),
        ("t.groupby('mass')", "DataFrameGroupBy"),
        ("t.rename(columns=str.title)", "a column called 'mass'"),
    ],
)
def test_slips_with_a_table_are_named(says, result, words):
    table = pd.DataFrame({"mass": [1, 2]})
    says(f"def f(t): return {result}", lambda s: expect(s.f).to_match([table], on=[table]), words)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("pd.DataFrame({'kind': ['wren', 'crow'], 'mass': [9, 450]})", None),
        ("pd.DataFrame({'kind': ['wren', 'crow'], 'mass': [450, 9]})", "row 'crow' is not right"),
        ("pd.DataFrame({'a': [450, 9], 'b': [1, 2]}, ['crow', 'wren'])", "one column of values"),
        ("450", "should be a Series"),
    ],
)
def test_labels_typed_with_no_name_are_found_in_a_column(says, value, words):
    right = pd.Series({"crow": 450, "wren": 9})
    says(f"x = {value}", lambda s: expect(s.x).to_equal(right), words)


@pytest.mark.parametrize(
    ("labels", "days", "words"),
    [
        ("pd.PeriodIndex(['2020-02', '2020-01'], freq='M')", ["2020-01-31", "2020-02-29"], None),
        ("['2020-02-29', '2020-01-31']", ["2020-01-31", "2020-02-29"], None),
        ("['2020-01', '2020-02']", ["2020-01-01", "2020-02-01"], "is not right"),
        ("['2020-02', '2020-01']", ["2020-01-17", "2020-02-03"], "a row with the label"),
    ],
)
def test_a_day_or_a_month_as_a_label_may_be_text_or_a_period(says, labels, days, words):
    right = pd.Series([1, 2], pd.to_datetime(days))
    says(f"x = pd.Series([2, 1], {labels})", lambda s: expect(s.x).to_equal(right), words)
