import numpy as np
import pandas as pd
import pytest

from autograder.kit import expect, fail

BIRDS = pd.DataFrame(
    {"kind": ["wren", "crow", "owl", "crow"], "nest": [1, 0, 2, 1], "mass": [9.0, 500, 300, 400]}
)
MEANS = "t.groupby('kind').mass.mean()"
BY_NEST = "t.groupby('nest').mass.sum()"
BY_BAND = "t.groupby(pd.cut(t.mass, [5, 10, 350, 900]), observed=True).nest.sum()"
BOTH = "t.groupby(['kind', 'nest']).mass.sum()"
BY_MONTH = "t.mass.set_axis(pd.period_range('2001-01', periods=4, freq='M'))"
TABLE = "t.groupby('kind').agg({'mass': ['min', 'max']})"


@pytest.mark.parametrize(
    ("right", "got", "ordered", "words"),
    [
        (MEANS, f"{MEANS}[::-1]", None, None),
        (MEANS, f"{MEANS}[::-1]", True, "another order"),
        (MEANS, f"{MEANS}.set_axis(['wren', 'crow', 'owl'])", None, "it should give {'crow': 450"),
        (MEANS, f"{MEANS}.rename(str.title)", None, "label 'crow'"),
        (MEANS, f"{MEANS}[::-1].to_dict()", None, None),
        (MEANS, f"{MEANS}[::-1].reset_index()", None, None),
        (f"{MEANS}.to_dict()", f"{MEANS}[::-1].reset_index()", None, None),
        (f"{MEANS}.to_dict()", f"({MEANS} + 1).reset_index()", None, "it should give"),
        (MEANS, f"{MEANS}.to_numpy()", None, None),
        (f"{MEANS}[:2]", MEANS, None, "extra label 'wren'"),
        (f"{MEANS}.sort_values()", MEANS, None, "another order"),
        (f"{MEANS}.sort_values()", MEANS, False, None),
        (BY_BAND, f"{BY_BAND}[::-1]", None, None),
        (BY_NEST, f"{BY_NEST}[::-1]", None, None),
        (BY_NEST, f"{BY_NEST}.set_axis({BY_NEST}.index[::-1])", None, "it should give"),
        (BOTH, f"{BOTH}[::-1]", None, None),
        (BOTH, f"{BOTH}.set_axis({BOTH}.index[::-1])", None, "it should give"),
        (BOTH, f"{BOTH}[::-1].to_dict()", None, None),
        (BOTH, f"({BOTH} + 1).to_dict()", None, "it should give"),
        (BOTH, "t.groupby(['nest', 'kind']).mass.sum()", None, None),
        (BY_MONTH, f"{BY_MONTH}.to_timestamp()[::-1]", None, None),
        (BY_MONTH, f"{BY_MONTH}.shift(1, 'M').to_timestamp()", None, "have a row with the label"),
        (f"{BY_MONTH}.to_timestamp().tz_localize('UTC')", BY_MONTH, None, None),
        (
            f"{BY_MONTH}.to_timestamp()",
            f"{BY_MONTH}.to_timestamp().resample('ME').sum()",
            None,
            None,
        ),
        (BY_BAND, BY_BAND.replace("350", "350.0"), None, None),
        ("[[1], [1, 1]]", "(r.append(1) or r for r in [[]] * 2)", None, "have 1 item"),
        (BY_BAND, BY_BAND.replace("350", "360"), None, "have a row with the label"),
        ("t.kind.where(t.nest > 0)", "t.kind.where(t.nest > 0, 'nan')", None, "it should give"),
        (TABLE, f"{TABLE}[::-1]", None, None),
        (TABLE, f"{TABLE}.set_axis(['owl', 'crow', 'wren'])", None, "row 'crow'"),
        ("t.set_index('kind').sort_index()", "t.set_index('kind')", None, None),
        ("t.set_index('kind').sort_index()", "t", None, None),
        ("t", "__import__('polars').DataFrame(t.to_dict('list'))", None, None),
        # Row numbers that are left over are no labels.
        ("t[t.mass > 99]", "t[t.mass > 99].reset_index(drop=True)", None, None),
        ("t[t.mass > 99]", "t[t.mass > 99].set_axis([7, 8, 9])", None, None),
        ("t.sort_values('mass')", "t.sort_values('mass', ignore_index=True)", None, None),
        ("t.sort_values('mass')", "t", None, "position 1"),
        ("t.mass.sort_values(ignore_index=True)", "t.mass", None, "it should give"),
        ("t[t.mass > 99]", "t[t.mass > 99].sort_values('mass')", None, "position 0"),
        (
            "t[t.mass > 99]",
            "t[t.mass > 99].sort_values('mass', ignore_index=True)",
            None,
            "position 0",
        ),
        ("t.drop(columns='nest')", "t", None, "not have the column 'nest'"),
        (f"{MEANS}.reset_index()", f"{MEANS}.to_frame()", None, None),
        # Tied rows may come in any order.
        ("t.sort_values('nest')", "t[::-1].sort_values('nest', kind='stable')", "nest", None),
        ("t.sort_values('nest')", "t.sort_values('mass')", "nest", "another order"),
        (
            "t.sort_values(['kind', 'nest'])",
            "t.iloc[[3, 1, 2, 0]]",
            ["kind", "nest"],
            "another order",
        ),
        (
            "t.sort_values('nest')",
            "t.sort_values('nest').assign(mass=t.mass.to_numpy())",
            "nest",
            "column",
        ),
        ("t.kind.value_counts()", "t.kind.value_counts()[['crow', 'owl', 'wren']]", True, None),
        ("t.kind.value_counts()", "t.kind.value_counts()[['crow', 'wren', 'owl']]", True, None),
        (
            "t.kind.value_counts()",
            "t.kind.value_counts()[['owl', 'crow', 'wren']]",
            True,
            "another order",
        ),
        ("t", "t[::-1].reset_index(drop=True)", False, None),
        ("t", "t.assign(mass=t.mass[::-1].to_numpy())", False, "column 'mass'"),
        ("[[1, 2], [3, 4]]", "[(3, 4), (1, 2)]", False, None),
        ("[[1, 2], [3, 4]]", "[(2, 1), (3, 4)]", False, "it should give"),
    ],
)
def test_rows_are_matched_by_their_labels(says, right, got, ordered, words):
    def check(student):
        expect(student.f).to_match(
            [eval(right, {"t": BIRDS, "pd": pd})], on=[BIRDS], ordered=ordered
        )

    says(f"def f(t): return {got}", check, words)


@pytest.mark.parametrize(
    ("right", "ordered", "assumed"),
    [({"a": 1, "b": 2}, None, True), ({"a": 1, "b": 2}, True, False), ([1, 2], None, False)],
)
def test_a_check_says_when_it_assumed_an_order(judge, right, ordered, assumed):
    verdict = judge("x = [1, 2]", lambda s: expect(s.x).to_equal(pd.Series(right), ordered=ordered))
    assert verdict.checks[0].order_assumed == assumed


def large_table(rows):
    numbers = np.arange(rows)
    return pd.DataFrame({"x": numbers / 7, "kind": np.array(["a", "bb"], object)[numbers % 2]})


@pytest.mark.parametrize(
    ("rows", "body", "words"),
    [
        (120_000, "return t.assign(x=t.x * (1 + 1e-9)), 5", None),
        (120_000, "t.loc[119_998, 'kind'] = 'A'; return t, 5", "position 119998 is 'A', not 'a'"),
        (120_000, "return t[1:], 5", "have 120,000 rows"),
        (120_000, "return pd.concat([t, t]), 5", "have 120,000 rows"),
    ],
)
def test_a_large_table_is_compared_in_full(says, rows, body, words):
    table = large_table(rows)
    says(f"def f(t): {body}", lambda s: expect(s.f).to_match([(table, 5)], on=[table]), words)


@pytest.mark.parametrize(
    "value", ["list(range(150_000))", "np.arange(150_000)", "'ab' * 600_000", "set(range(150_000))"]
)
def test_other_large_values_come_in_pages(says, value):
    says(f"x = {value}", lambda student: expect(student.x).to_equal(eval(value)), None)


def test_a_missing_value_has_the_form_of_any_column(says):
    example = pd.DataFrame({"city": ["a", "b"]})
    source = "t = pd.DataFrame({'city': ['Rome', np.nan]})"
    says(source, lambda s: expect(s.t).to_look_like(example), None)


def test_extra_columns_can_be_allowed(says):
    def check(student):
        expect(student.f).to_match([BIRDS[["mass"]]], on=[BIRDS], extra_columns=True)

    says("def f(t): return t", check, None)


@pytest.mark.parametrize(
    ("right", "got", "words"),
    [
        ("pd.DataFrame({'a': pd.to_datetime(['2024-01-05'])})", "pd.DataFrame({'a': ['2024-01-05']})", "not text"),
        ("pd.Series(pd.to_timedelta(['3 days']))", "pd.Series(['3 days'])", "not text"),
        ("pd.DataFrame({'a': [5]})", "pd.DataFrame({'a': ['5']})", "be one number"),
        ("[pd.Timestamp('2024-01-05')]", "['2024-01-05']", None),
        ("NOON", "NOON.tz_convert('Asia/Tokyo')", None),
        ("NOON", "NOON.tz_localize(None).tz_localize('Asia/Tokyo')", "not right"),
        ("NOON", "'2027-01-15 17:00 UTC'", None),
        ("pd.Series([NOON])", "pd.Series([NOON]).dt.tz_convert('Asia/Tokyo')", None),
        ("pd.Series([NOON])", "pd.Series([NOON]).dt.tz_localize(None)", "not right"),
    ],
)  # fmt: skip
def test_text_is_no_date_in_a_table_and_zoned_times_are_instants(says, right, got, words):
    noon = "pd.Timestamp('2027-01-15 12:00', tz='America/New_York')"
    right, got = right.replace("NOON", noon), got.replace("NOON", noon)
    says(f"x = {got}", lambda s: expect(s.x).to_equal(eval(right)), words)


@pytest.mark.parametrize(
    ("got", "words"), [("{'mass': range(7)}", None), ("{'kg': [1]}", "'mass'")]
)
def test_an_example_with_no_rows_leaves_their_number_open(says, got, words):
    example = BIRDS[["mass"]][:0]
    says(f"x = pd.DataFrame({got})", lambda s: expect(s.x).to_look_like(example), words)


def test_a_shape_equals_a_tuple(says):
    def check(student):
        if (
            student.x.shape.value != (2, 3)
            or student.x.shape != (2, 3)
            or student.x.shape == (3, 2)
        ):
            fail("Not equal.")

    says("x = np.ones((2, 3))", check, None)
