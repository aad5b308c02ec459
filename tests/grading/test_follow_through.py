"""One slip costs once, and nothing but points leaves the run that holds a solution."""

from dataclasses import replace

import pytest

from autograder.kit.protocol import Limit
from autograder.sandbox.host.launcher import Sandbox
from tests.grading.notebooks import WRONG_GAUSS, changed, graded, lost, question
from tests.support import worked

THROUGH = "def sum_of_squares(n):\n    return gauss_sum(n) * (2 * n + 1) / 3"


def notebook(first=WRONG_GAUSS, then=THROUGH, **others):
    return worked("gauss_sums", gauss_sum=first, sum_of_squares=then, **others)


@pytest.mark.parametrize(
    "first", [WRONG_GAUSS, "def gauss_sum(n):\n    return total", "def gauss_sum(n)\n    return n"]
)
def test_an_answer_that_is_right_given_an_earlier_one_gets_its_points(sandbox, runs, first):
    result = graded(sandbox, "gauss_sums", notebook(first))
    answer = question(result, "sum_of_squares")
    assert lost(result) == {"gauss_sum": "failed"}
    assert (answer.score, answer.hint, answer.checks) == (answer.possible, "", ())
    assert "right, given your earlier answer to `gauss_sum`" in answer.message
    assert len(runs) == 2


def test_a_slip_is_followed_through_a_chain_of_answers(sandbox):
    cells = notebook(
        then=THROUGH.replace("/ 3", "/ 4"),
        squares_at_100="squares_at_100 = sum_of_squares(100) + gauss_sum(100) - 5050",
    )
    result = graded(sandbox, "gauss_sums", cells)
    assert lost(result) == {"gauss_sum": "failed", "sum_of_squares": "failed"}
    message = question(result, "sum_of_squares").message
    assert "uses your `gauss_sum`, which is not right" in message
    assert message.endswith("mending that alone gains no points here.")
    assert "mend that first" not in message


def test_the_solution_has_its_libraries_whatever_the_student_imported(sandbox):
    cells = notebook(one_to_100="one_to_100 = numpy.arange(1, 101)")
    cells = changed(cells, "import numpy as np", source="import numpy")
    assert lost(graded(sandbox, "gauss_sums", cells)) == {"gauss_sum": "failed"}


@pytest.mark.parametrize(
    ("first", "call"),
    [
        ("def gauss_sum(N):\n    return N", "gauss_sum(N=n)"),
        ("def gauss_sum(n, loud=False):\n    return n", "gauss_sum(n, loud=True)"),
        ("def gauss_sum(top, loud=False):\n    return top", "gauss_sum(n, True)"),
        (f"{WRONG_GAUSS}\nnp = sum = range = int = 3", "gauss_sum(n)"),
    ],
    ids=["renamed", "added-by-name", "added-by-position", "names-reused"],
)
def test_the_solution_fits_the_students_calls_and_names(sandbox, first, call):
    cells = notebook(first, THROUGH.replace("gauss_sum(n)", call))
    result = graded(sandbox, "gauss_sums", cells, only=["gauss_sum", "sum_of_squares"])
    assert lost(result) == {"gauss_sum": "failed"}


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("from mine import gauss_sum", "from mine import sum_of_squares"),
        ("import mine\ngauss_sum = mine.gauss_sum", "sum_of_squares = mine.sum_of_squares"),
        ("from mine import *", ""),
        ("%run mine.py", ""),
    ],
)
@pytest.mark.parametrize(("divisor", "outcome"), [(3, None), (4, "failed")])
def test_a_slip_is_followed_through_a_handed_in_module(sandbox, first, then, divisor, outcome):
    module = f"{WRONG_GAUSS}\n{THROUGH.replace('/ 3', f'/ {divisor}')}".encode()
    result = graded(sandbox, "gauss_sums", notebook(first, then), beside={"mine.py": module})
    assert (lost(result)["gauss_sum"], lost(result).get("sum_of_squares")) == ("failed", outcome)


def test_code_that_fits_only_the_students_own_form_goes_to_the_ta(sandbox):
    first = "def gauss_sum(n):\n    return {'sum': n}"
    cells = notebook(first, THROUGH.replace("gauss_sum(n)", "gauss_sum(n)['sum']"))
    answer = question(graded(sandbox, "gauss_sums", cells), "sum_of_squares")
    assert (answer.score, answer.doubt.cause) == (None, "follow_through")


def test_a_limit_that_only_this_run_meets_is_reported(sandbox):
    then = "def sum_of_squares(n):\n    return np.ones(10**10 * (gauss_sum(3) == 6)).sum()"
    assert graded(sandbox, "gauss_sums", notebook(then=then)).limits_met == (Limit.MEMORY,)


def test_an_answer_that_was_not_attempted_is_not_filled_in(sandbox, runs):
    result = graded(sandbox, "gauss_sums", notebook("def gauss_sum(n):\n    ..."))
    assert lost(result) == {"gauss_sum": "not_attempted", "sum_of_squares": "failed"}
    assert runs == [()]


def test_a_later_answer_is_not_put_in_place_for_an_earlier_one(sandbox):
    first = "def gauss_sum(n):\n    return 3 * sum_of_squares(n) / (2 * n + 1)"
    result = graded(sandbox, "gauss_sums", notebook(first, "def sum_of_squares(n):\n    return n"))
    assert set(lost(result)) == {"gauss_sum", "sum_of_squares"}


def test_a_choice_gets_no_second_guess(sandbox):
    choice = 'what_checking_shows = "c" if gauss_sum(3) == 6 else "a"'
    result = graded(sandbox, "gauss_sums", notebook(what_checking_shows=choice))
    assert lost(result)["what_checking_shows"] == "failed"


def test_nothing_but_points_leaves_the_run(sandbox, runs):
    then = (
        "seen = f'<{gauss_sum(100)}>'\nprint(seen)\n"
        "def sum_of_squares(n):\n    raise ValueError(seen)"
    )
    result = graded(sandbox, "gauss_sums", notebook(then=then))
    assert len(runs) == 2
    assert "<100>" in repr(result)
    assert "<5050>" not in repr(result)


def test_no_solution_runs_with_the_public_checks_alone(sandbox, runs):
    result = graded(sandbox, "gauss_sums", notebook(), public_only=True)
    assert (lost(result)["sum_of_squares"], runs) == ("failed", [()])


def test_where_the_network_is_open_the_ta_is_asked(sandbox, runs):
    with Sandbox(confinement=replace(sandbox.confinement, seccomp=False)) as open_sandbox:
        result = graded(open_sandbox, "gauss_sums", notebook())
    answer = question(result, "sum_of_squares")
    assert (answer.score, answer.doubt.cause, answer.doubt.proposed) == (None, "follow_through", 0)
    assert runs == [()]


MEANS = "def bootstrap_means(values, reps):\n    return np.array([np.mean(resample(values)) for _ in range(reps)])"
GAPS = (
    "def median_gaps(control, treated, reps):\n    return np.array("
    "[np.median(resample(treated)) - np.median(resample(control)) for _ in range(reps)])"
)


def test_a_practice_answer_follows_through_too(sandbox):
    cells = worked(
        "slope_inference",
        seedling_noise="seedling_noise = np.std(residuals, ddof=1)",
        seedling_slope_se="seedling_slope_se = seedling_noise / np.std(water, ddof=1) / 5**0.5",
    )
    only = ["seedling_noise", "seedling_slope_se"]
    answer = question(graded(sandbox, "slope_inference", cells, only=only), "seedling_slope_se")
    assert answer.outcome == "passed"
    assert "right, given your earlier answer to `seedling_noise`" in answer.message


def test_the_first_graded_answer_bears_a_practice_slip_and_later_ones_follow_through(sandbox):
    five = "def resample(values):\n    return rng.choice(values, size=5)"
    cells = worked("bootstrap", resample=five, bootstrap_means=MEANS, median_gaps=GAPS)
    only = ["resample", "bootstrap_means", "median_gaps"]
    result = graded(sandbox, "bootstrap", cells, only=only, repairs=False)
    assert set(lost(result)) == {"resample", "bootstrap_means"}
    assert "uses your `resample`" in question(result, "bootstrap_means").message
    assert "right, given your earlier answer" in question(result, "median_gaps").message


@pytest.mark.parametrize(
    "slip",
    [
        "temperatures = temperatures[temperatures > 18]\nwarm_days = temperatures",
        "temperatures[temperatures < 18] = 0\nwarm_days = temperatures",
    ],
)
@pytest.mark.parametrize(("ddof", "also_lost"), [(1, []), (0, ["temperature_sd"])])
def test_a_slip_that_changed_the_given_data_costs_once(sandbox, slip, ddof, also_lost):
    spread = f"temperature_sd = np.std(temperatures, ddof={ddof})"
    cells = worked("first_steps", warm_days=slip, temperature_sd=spread)
    result = graded(sandbox, "first_steps", cells, only=["warm_days", "temperature_sd"])
    assert list(lost(result)) == ["warm_days", *also_lost]
    # A slip of its own, the missing `ddof`, costs what it would cost alone.
    assert question(result, "temperature_sd").score == (1 if also_lost else 2)


@pytest.mark.parametrize("kept", ["gauss_sum = total", "gauss_sum = total = total"])
def test_a_slip_is_followed_under_another_name(sandbox, kept):
    cells = notebook(f"def total(n):\n    return n\n{kept}", THROUGH.replace("gauss_sum", "total"))
    result = graded(sandbox, "gauss_sums", cells, only=["gauss_sum", "sum_of_squares"])
    assert lost(result) == {"gauss_sum": "failed"}


@pytest.mark.parametrize(
    "change", ["values[values < 18] = 0", "values *= 2", "np.put(values, 0, 9)"]
)
def test_a_helper_that_changed_the_given_data_in_place_costs_once(sandbox, change):
    slip = f"def warm(values):\n    {change}\n    return values\nwarm_days = warm(temperatures)"
    cells = worked("first_steps", warm_days=slip)
    result = graded(sandbox, "first_steps", cells, only=["warm_days", "temperature_sd"])
    assert list(lost(result)) == ["warm_days"]
    assert "given your earlier answer" in question(result, "temperature_sd").message


def test_a_wrong_function_that_changed_its_argument_in_place_costs_once(sandbox):
    first = "def gauss_sum(n):\n    n += 1\n    return n"
    then = "size = np.array(0)\ngauss_sum(size)\n" + THROUGH.replace(
        "gauss_sum(n)", "n * (n + 1 + size) / 2"
    )
    result = graded(
        sandbox, "gauss_sums", notebook(first, then), only=["gauss_sum", "sum_of_squares"]
    )
    assert lost(result) == {"gauss_sum": "failed"}
