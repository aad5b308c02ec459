import datetime
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import smac
from autograder.sandbox.wire.codec import pickle_request

DAYS = pd.date_range("2001-01-01", periods=3, name="day")
TABLE = pd.DataFrame(
    {
        "text": ["a", None, "é"],
        "mixed": [1, "b", (2, 3)],
        "whole": pd.array([1, None, 3], "Int64"),
        "small": np.float32([1, 2, 3]),
        "kind": pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True),
        "band": pd.cut([1, 5, 9], 2),
        "when": DAYS.tz_localize("Europe/Paris"),
        "month": DAYS.to_period("M"),
        "span": DAYS - DAYS[0],
    }
)


def sent(value):
    return pickle.loads(pickle_request(value))


@pytest.mark.parametrize(
    "value",
    [
        [(1, 2), {3}, {(4, 5): frozenset()}, range(2, 9, 3), b"raw", 1j, Fraction(1, 3), 10**30],
        Counter("aab"),
        [datetime.date(2001, 2, 3), datetime.datetime(2001, 2, 3, 4), datetime.timedelta(1, 2)],
        [np.int8(1), np.array([["a"], ["bc"]]), np.datetime64("2001-02"), np.array([None, 1])],
        [pd.Timestamp("2001-02-03"), pd.Timedelta(hours=1), pd.NA, pd.NaT, float("nan")],
    ],
)
def test_an_argument_keeps_its_type(value):
    assert repr(sent(value)) == repr(value)


@pytest.mark.parametrize(
    "table", [TABLE, TABLE.set_index(DAYS), TABLE.set_index(["kind", "whole"])]
)
def test_a_table_keeps_its_labels_and_dtypes(table):
    pd.testing.assert_frame_equal(sent(table), table)
    pd.testing.assert_series_equal(sent(table["text"]), table["text"])


class Own:
    """A class of a check file's."""


@pytest.mark.parametrize("value", [smac.gauss_sum, sent, lambda: 1, Own, Own()])
def test_a_function_or_class_of_the_course_is_never_sent(value):
    with pytest.raises(TypeError, match="not plain data"):
        sent([value])
