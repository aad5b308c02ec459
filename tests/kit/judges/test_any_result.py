"""Whatever a function returns, the answer gets a verdict: it never breaks the check."""

import datetime

import numpy as np
import pandas as pd
import pytest

from autograder.kit import Mistake, check, expect
from autograder.kit.answers import Judging
from autograder.kit.checks import run_checks
from autograder.kit.inspection.inspector import Inspector

DAYS = pd.date_range("2001-01-01", periods=2)
PAIRS = pd.MultiIndex.from_tuples([("a", 1), ("b", None)])
RESULTS = [
    *(None, True, 3, 10**400, 2.51234, np.nan, np.inf, 1j, "", "Sep 2", "3 days", DAYS[0]),
    *(datetime.timedelta(3), [], [1, "a"], [[1, 2], [3]], [None, {1}], [10**400, 1.5]),
    *({1, "a"}, {(1, None), 2}, {}, {"a": 1, "b": [2]}, {1: 2, (3, 4): 5}, {DAYS[0]: 1}),
    *(
        np.array([1.5, np.nan]),
        np.eye(2),
        np.array(["a", "b"]),
        np.zeros((2, 0)),
        DAYS,
        DAYS - DAYS[0],
    ),
    *(pd.Series([1, 2]), pd.Series([1, None], ["a", "b"]), pd.Series(["x", None], DAYS)),
    *(pd.Series([1j, 2], PAIRS), pd.Series([1, 2], [np.nan, "a"]), pd.Series([], dtype=float)),
    *(
        pd.DataFrame(),
        pd.DataFrame({"a": [1, 2]}),
        pd.DataFrame({"a": ["x", None], "b": DAYS}, PAIRS),
    ),
    pd.DataFrame({"a": [2.0, 1]}, pd.Index([1, 0], name="a")),
]


@pytest.mark.slow
@pytest.mark.parametrize("ordered", [None, False])
@pytest.mark.parametrize("right", RESULTS, ids=range(len(RESULTS)))
def test_every_result_equals_itself_and_is_judged_against_any_other(right, ordered):
    @check("q")
    def matches(student):
        mistakes = [Mistake([7.25], "Seven."), Mistake([{"a": 0}], "A dict.")]
        expect(student.f).to_match([right], on=[()], ordered=ordered, mistakes=mistakes)

    for got in [*RESULTS, object(), len, np.datetime64("NaT"), np.timedelta64("NaT")]:
        probe = Inspector({"f": lambda got=got: got}, 0)
        verdict = run_checks([matches], Judging(probe, 0, 600, 600))
        assert verdict.passed or (got is not right and verdict.failure.problem)
