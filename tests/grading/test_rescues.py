"""The plain run comes first, and a rescue is made only where it could add points."""

import unicodedata
from dataclasses import replace

import pytest

from autograder.notebooks.cells import Cell
from tests.grading.notebooks import GAUSS, WRONG_GAUSS, above, changed, graded, lost, question
from tests.support import COURSE, code, position, worked

COLAB = "from google.colab import drive\ndrive.mount('/content/drive')\n"
DRIVE = "/content/drive/MyDrive/stats"
READS = 'read_csv("data'


@pytest.mark.parametrize(
    "answers",
    [
        {},
        {"gauss_sum": WRONG_GAUSS},
        {
            "gauss_sum": "def gauss_sum(n):\n    return total\nprint(gauss_sum(1))\nprint(gauss_sum(2))"
        },
        {"gauss_sum": "def gauss_sum(n)\n    return n", "gauss_at_100": "gauss_at_100 = ..."},
    ],
    ids=["right", "wrong", "raises", "does-not-parse"],
)
def test_an_ordinary_notebook_takes_one_run(sandbox, runs, answers):
    result = graded(sandbox, "gauss_sums", worked("gauss_sums", **answers))
    assert set(lost(result)) == set(answers)
    assert runs == [()]


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.assignments)
def test_a_blank_handout_takes_one_run(sandbox, runs, name):
    result = graded(sandbox, name, COURSE.assignments[name].handout)
    assert {each.outcome for each in result.questions} == {"not_attempted"}
    assert runs == [()]


@pytest.mark.parametrize(
    "scratch",
    [
        "%%timeit -n 1 -r 1\none_to_100 = [1]",
        "print(one_to_10)\none_to_100 = one_to_100[1:]",
        "one_to_100 = one_to_100[1:]\nprint(one_to_100",
    ],
)
def test_a_line_that_jupyter_never_applies_costs_nothing(sandbox, runs, scratch):
    cells = worked("gauss_sums", gauss_at_100="gauss_at_100 = sum(one_to_100)")
    assert not lost(graded(sandbox, "gauss_sums", above(cells, "gauss_at_100 =", scratch)))
    assert runs == [()]


def test_a_rescue_does_not_apply_a_line_that_would_spoil_it(sandbox):
    cells = worked("gauss_sums", gauss_at_100="gauss_at_100 = sum(one_to_100)")
    cells = above(cells, "gauss_at_100 =", "print(typo)\none_to_100 = one_to_100[1:]")
    cells = changed(cells, "import numpy", source=f"{COLAB}import numpy as np")
    assert not lost(graded(sandbox, "gauss_sums", cells))


def test_the_rest_of_a_cell_is_run_and_the_student_is_told(sandbox, runs):
    result = graded(sandbox, "gauss_sums", worked("gauss_sums", gauss_sum=COLAB + GAUSS))
    assert not lost(result)
    assert "the rest of that cell was run" in question(result, "gauss_sum").message
    assert question(result, "sum_of_squares").message == "All checks passed."
    assert runs == [(), ("rest_of_cell",)]


def test_a_wrong_answer_behind_an_error_gets_its_own_hint(sandbox):
    cells = worked("gauss_sums", gauss_sum=f"import made_up_package\n{WRONG_GAUSS}")
    result = graded(sandbox, "gauss_sums", cells)
    assert lost(result) == {"gauss_sum": "failed"}
    assert "`gauss_sum(2)` gave 2" in question(result, "gauss_sum").message
    assert not result.attention


@pytest.mark.parametrize(
    ("source", "outcome"),
    [
        ('what_checking_shows = "a"\ntypo\nwhat_checking_shows = "c"', "failed"),
        ('what_checking_shows = "c"\ntypo\nwhat_checking_shows = "a"', "passed"),
        ('typo\nwhat_checking_shows = "c"', "passed"),
    ],
)
def test_no_rescue_is_a_second_guess_at_a_choice(sandbox, source, outcome):
    result = graded(sandbox, "gauss_sums", worked("gauss_sums", what_checking_shows=source))
    assert question(result, "what_checking_shows").outcome == outcome


@pytest.mark.parametrize(
    "source",
    [
        r"herschel = pd.read_csv(r'C:\Users\ann\VIRGINIS_interp.csv')",
        f"{COLAB}import os\nos.chdir('{DRIVE}')\nherschel = pd.read_csv('virginis_interp.csv')",
        f"name = 'virginis_interp'\nwith open(f'{DRIVE}/{{name}}.csv') as file:\n"
        "    herschel = pd.read_csv(file)",
        "herschel = pd.read_csv('virginis_interp (1).csv')",
        f"herschel = pd.read_csv('{DRIVE}/Copy of virginis_interp.csv')",
    ],
    ids=["windows", "colab", "built-from-parts", "downloaded-twice", "copied-in-drive"],
)
def test_the_data_file_is_given_to_a_missing_path_of_its_name(sandbox, source):
    cells = changed(worked("virginis"), READS, source=source)
    result = graded(sandbox, "virginis", cells, only=["virginis"])
    assert not lost(result)
    assert "the file of that name was used" in result.questions[0].message


def test_another_missing_file_is_not_replaced(sandbox, runs):
    cells = changed(worked("virginis"), READS, source="herschel = pd.read_csv('other.csv')")
    assert lost(graded(sandbox, "virginis", cells, only=["virginis"])) == {"virginis": "failed"}
    assert not any("data_path" in rescues for rescues in runs)


@pytest.mark.parametrize("text", [GAUSS, f"My answer:\n\n```python\n{GAUSS}\n```"])
def test_an_answer_in_a_markdown_cell_is_run(sandbox, text):
    cells = worked("gauss_sums")
    at = position(cells, "def gauss_sum")
    cells[at] = replace(cells[at], source=text, is_code=False)
    answer = question(graded(sandbox, "gauss_sums", cells), "gauss_sum")
    assert (answer.outcome, answer.answer_cells) == ("passed", (at,))
    assert "Markdown cell" in answer.message


def test_markdown_is_no_second_answer(sandbox):
    cells = [*worked("gauss_sums", gauss_sum=WRONG_GAUSS), Cell(GAUSS, is_code=False)]
    assert lost(graded(sandbox, "gauss_sums", cells)) == {"gauss_sum": "failed"}


@pytest.mark.parametrize(
    ("first", "answer"),
    [
        ("from mine import total", "total(n)"),
        ("%run mine.py", "total(n)"),
        ("%load_ext autoreload\n%autoreload 2\nimport mine", "mine.total(n)"),
        ("step = int(open('notes/step.txt').read())", "sum(range(0, n + 1, step))"),
    ],
)
def test_files_that_were_handed_in_are_there(sandbox, runs, first, answer):
    beside = {"mine.py": b"def total(n):\n    return n * (n + 1) // 2", "notes/step.txt": b"1"}
    cells = worked("gauss_sums", gauss_sum=f"{first}\ndef gauss_sum(n):\n    return {answer}")
    result = graded(sandbox, "gauss_sums", cells, beside=beside)
    assert (lost(result), result.notes, runs) == ({}, (), [()])
    assert {each.kind for cell in result.cells for each in cell.outputs} <= {"stdout", "display"}


def test_files_that_were_handed_in_replace_nothing(sandbox):
    names = ["pandas.py", "colorsys.py", "selfcheck/__init__.py", "data", "../escaped"]
    beside = dict.fromkeys([*names, *COURSE.assignments["virginis"].master.files], b"1 / 0")
    cells = [code("import colorsys"), *worked("virginis")]
    result = graded(sandbox, "virginis", cells, beside=beside, only=["virginis"])
    assert not lost(result)
    assert not any(cell.errors for cell in result.cells)
    assert not (sandbox.folder / "escaped").exists()


EXECUTOR = """from concurrent.futures import ThreadPoolExecutor
pool, seen = ThreadPoolExecutor(2), []
def gauss_sum(n):
    seen.append(n)
    return pool.submit(sum, range(n + 1)).result()
gauss_sum(4)"""


def test_a_notebook_with_live_threads_is_judged_and_keeps_no_trace_of_it(sandbox):
    cells = [*worked("gauss_sums", gauss_sum=EXECUTOR), code("seen")]
    result = graded(sandbox, "gauss_sums", cells)
    assert not lost(result)
    assert result.cells[-1].outputs[0].data == {"text/plain": "[4, 100]"}


LIBRARIES = {
    "polars": "import polars as pl\ndef gauss_sum(n):\n"
    "    table = pl.DataFrame({'k': range(1, n + 1)}).with_columns(odd=pl.col('k') % 2)\n"
    "    return table.group_by('odd').agg(pl.col('k').sum())['k'].sum()",
    "numba": "import numba\n@numba.njit(parallel=True)\ndef gauss_sum(n):\n    total = 0\n"
    "    for k in numba.prange(n + 1):\n        total += k\n    return total",
    "sklearn": "from sklearn.cluster import KMeans\ndef gauss_sum(n):\n"
    "    KMeans(2, n_init=1).fit(np.random.rand(60, 2))\n    return n * (n + 1) // 2",
    "processes": "from multiprocessing import Pool\npool = Pool(2)\ndef gauss_sum(n):\n"
    "    return sum(pool.map(abs, range(n + 1)))",
}


@pytest.mark.slow
@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_that_has_started_its_threads_works(sandbox, library):
    cells = worked("gauss_sums", gauss_sum=f"{LIBRARIES[library]}\ngauss_sum(4)")
    assert not lost(graded(sandbox, "gauss_sums", cells, only=["gauss_sum"]))


@pytest.mark.parametrize(("here", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_in_a_path_may_be_spelt_either_way(sandbox, here, typed):
    reads = f"one = int(open({unicodedata.normalize(typed, 'données.csv')!r}).read())"
    beside = {unicodedata.normalize(here, "données.csv"): b"1"}
    cells = worked("gauss_sums", gauss_sum=f"{reads}\n{GAUSS.replace('1', 'one')}")
    assert not lost(graded(sandbox, "gauss_sums", cells, only=["gauss_sum"], beside=beside))


def test_an_error_counts_though_the_notebook_has_taken_over_showing_it(sandbox):
    hides = "get_ipython().showtraceback = lambda *_, **__: None"
    result = graded(sandbox, "gauss_sums", [code(hides), code("1 / 0")], only=[])
    assert "ZeroDivisionError" in result.cells[1].errors[0]
