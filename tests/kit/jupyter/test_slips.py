"""A beginner's slips in a real kernel, and what the check then says."""

import base64
import re
import shutil

import pytest

from tests.support import ROOT, position, worked

RIGHT = "def gauss_sum(n):\n    return n * (n + 1) // 2"
WRONG = "def gauss_sum(n):\n    return n"
CHECK = 'grader.check("gauss_sum")'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "assignments", tmp_path_factory.mktemp("slips") / "course")


@pytest.fixture
def run(kernel, folder):
    """Run cells in gauss_sums, after its set-up. Gives what the last one shows."""
    kernel.open(folder)
    kernel.allow_ample_time()
    kernel.run('import numpy as np, selfcheck\ngrader = selfcheck.Notebook("gauss_sums")')
    return lambda *cells: [kernel.run(cell) for cell in cells][-1]


@pytest.mark.parametrize("before", ["def gauss_sum(n):\n    ...", WRONG, RIGHT])
def test_a_syntax_error_is_named_whatever_was_there_before(run, before):
    failed = run(before, "def gauss_sum(n)\n    return 0")
    text = run(CHECK).text
    assert f"✗ gauss_sum: not judged, because cell [{failed.count}] stopped" in text
    assert "SyntaxError" in text
    assert "ends in a colon" in text
    assert run(RIGHT, CHECK).text.startswith("✓")


@pytest.mark.parametrize(
    ("cell", "error"),
    [
        ("gauss_at_100 = 100 * totl", "NameError"),
        ("gauss_at_100 = 100\ngauss_at_100 /= 0", "ZeroDivisionError"),
        ("print(1 / 0)\ngauss_at_100 = 5050", "ZeroDivisionError"),
        ("n = 100\n gauss_at_100 = 5050", "IndentationError"),
        ("gauss_at_100 = (100 * 101 / 2", "brackets don't pair up"),
        ("gauss_at_100 <- 100 x 101", "SyntaxError"),
    ],
)
def test_an_old_value_is_not_judged_in_place_of_a_failed_cell(run, cell, error):
    run("gauss_at_100 = 5050", cell)
    for shown in run('grader.check("gauss_at_100")'), run("grader.check_all()"):
        assert "✗ gauss_at_100: not judged" in shown.text
        assert error in shown.text


def test_an_answer_that_its_cell_no_longer_sets_gets_no_tick(run, kernel):
    def edit(source):
        kernel.run(source, cellId="answer-gauss_sum")
        return run(CHECK).text

    assert edit(RIGHT).startswith("✓")
    for _ in range(2):
        assert "no longer sets `gauss_sum`" in edit(RIGHT.replace("gauss", "gaus"))
    assert "SyntaxError" in edit("not even close to Python")
    assert edit(RIGHT).startswith("✓")


def test_a_helpers_failed_cell_is_named(run):
    run("def half(x): return x // 2", "def gauss_sum(n): return half(n * (n + 1))")
    assert "SyntaxError" in run("def half(x) return x / 3", CHECK).text


def test_an_error_elsewhere_does_not_count_against_the_answer(run):
    number = run(RIGHT).count
    text = run("print(gauss_sum(10)", "gauss_sum(totl)", CHECK).text
    assert text.startswith("✓")
    assert "Error" not in text
    assert f"Judged as you ran it in cell [{number}]." in text
    listed = run("grader.check_all()").text
    assert f"also an error in cells [{number + 1}], [{number + 2}]." in listed
    assert "Judged as you ran it" not in listed
    assert "Replace the `...`" not in listed


def test_an_error_below_the_answer_is_named_and_the_answer_is_judged(run):
    text = run(f"{RIGHT}\n\ngauss_sum(totl)", CHECK).text
    assert text.startswith("✓")
    assert "NameError" in text


def test_the_same_failing_answer_twice_asks_whether_its_cell_was_run(run):
    asked = "Did you run its cell again"
    assert asked not in run(WRONG, CHECK).text
    assert asked in run(CHECK).text
    assert asked not in run(f"{WRONG} + 1", CHECK).text
    assert asked not in run(RIGHT, CHECK, CHECK).text


@pytest.mark.parametrize("answer", ["gauss_at_100 = 100 * 97 / 2", "what_checking_shows = 'a'"])
def test_a_form_that_alone_was_checked_gets_no_tick(run, answer):
    name = answer.split()[0]
    for shown in run(answer, f'grader.check("{name}")'), run("grader.check_all()"):
        assert f"◐ {name}: has the right form. Only its form was checked." in shown.text
        assert "✓" not in shown.text + shown.html
    assert "1 more has the right form" in shown.text


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("def gauss_sum(n):\n    old()\n    return n * (n + 1) // 2", "gauss_sum"),
        ("old()\ngauss_at_100 = 5050", "gauss_at_100"),
    ],
)
def test_a_feature_that_is_going_away_gets_no_tick(run, answer, question):
    run("import warnings\nold = lambda: warnings.warn('old is going', DeprecationWarning, 2)")
    text = run(answer, answer, f'grader.check("{question}")').text
    assert text.startswith("△")
    assert "old is going" in text
    assert "✓" not in text


def test_a_cell_that_needs_an_unwritten_answer_says_so_and_lets_run_all_go_on(run, kernel):
    shown = run("def gauss_sum(n):\n    ...", "twice = 2 * gauss_sum(3)")
    assert shown.error.startswith("TypeError")
    assert "it needs `gauss_sum`" in shown.text
    assert "it needs `gauss_sum`" in run("twice + 1").text
    statuses = [
        kernel.run(cell, stop_on_error=True).status
        for cell in ("2 * gauss_sum(3)", "gauss_sum(totl)", "1 / 0")
    ]
    assert statuses == ["ok", "error", "error"]


def test_without_threads_a_right_answer_passes(run):
    run(
        "import threading\nfrom unittest import mock",
        "def check():\n"
        "    with mock.patch.object(threading.Thread, 'start', side_effect=RuntimeError):\n"
        f"        return {CHECK}",
    )
    assert run(RIGHT, "check()").text.startswith("✓")


def test_a_wrong_random_function_gets_a_picture(run):
    run('grader = selfcheck.Notebook("estimate_pi")')
    answer = "def estimate_pi(n): return 4 * np.random.binomial(n, 0.5) / n"
    packed = re.search(r'base64,(.*?)"', run(answer, 'grader.check("estimate_pi")').html)
    assert b"how they should fall" in base64.b64decode(packed[1])


def test_the_slider_draws_one_picture_and_does_not_blame_a_slow_answer(run, kernel):
    cells = worked("estimate_pi")
    slider = cells[position(cells, "grader.slider")].source
    run(
        "import matplotlib.pyplot as plt, selfcheck.kit.jupyter.notebook\nrng = np.random.default_rng()",
        "def plot_darts(x, y):\n    plt.scatter(x, y)\n    plt.show()",
    )
    assert run("def estimate_pi(n): return 3.14", slider).pictures == 1
    run("selfcheck.kit.jupyter.notebook.PICTURE_SECONDS = 0.1")
    text = run("def estimate_pi(n):\n    while True: pass", slider).text
    assert "Choose a smaller number" in text
    assert "finish" not in text


def test_the_summary_does_not_say_that_a_written_answer_is_there(run):
    text = run('grader = selfcheck.Notebook("virginis")', "grader.check_all()").text
    assert "can't see whether you have" in text
    assert "Look for yourself that you have answered" in text


@pytest.mark.parametrize(
    ("loop", "start"),
    [
        ("for _ in range(10**12): n += 0", "◐ gauss_sum: too slow to check here"),
        ("while n: pass", "✗"),
    ],
)
def test_a_slow_answer_is_not_called_wrong_unless_it_cannot_end(run, loop, start):
    run("import selfcheck.kit.jupyter.notebook as notebook\nnotebook.CALL_SECONDS = 0.2")
    assert run(f"def gauss_sum(n):\n    {loop}\n    return n", CHECK).text.startswith(start)


def test_check_all_names_no_error_that_stopped_the_run_or_whose_cell_is_gone(run, kernel):
    kernel.run("1 / 0", stop_on_error=True, cellId="seen")
    kernel.run("2 / 0", cellId="gone")
    assert "also an error in cell [" in run("grader.check_all()").text
    kernel.run("pass", stop_on_error=True, deletedCells=["gone"])
    assert "also an error" not in run("grader.check_all()").text


def test_an_unanswered_cell_shows_its_dots(run):
    assert run("...").text == "..."
