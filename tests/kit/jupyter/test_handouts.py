"""Work through the built handouts as a student does."""

import re
import shutil

import nbformat
import pytest

from autograder.notebooks.cells import read_notebook
from tests.support import COURSE, ROOT, position, slow_unless_core, worked

BUILT = sorted(path.stem for path in (ROOT / "assignments").glob("*.ipynb"))
# For each core notebook: a function that it asks for, a wrong body for it, and the hint.
FUNCTIONS = {
    "fib_diffs": ("fib_diffs(values)", "return -np.diff(values)", "the wrong way round"),
    "gauss_sums": ("gauss_sum(n)", "return sum(range(n))", "stops at n - 1"),
    "even_loop": ("sum_evens(n)", "return sum(range(1, n + 1, 2))", "adds the odd numbers"),
    "proportion_heads": ("proportion_heads(n)", "return 0.5", "what we expect on average"),
    "estimate_pi": ("estimate_pi(n)", "return np.random.binomial(n, np.pi / 4) / n", "by 4"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all tests, so that the kit in it is compiled once."""
    copy = tmp_path_factory.mktemp("home") / "my course é"
    return shutil.copytree(ROOT / "assignments", copy, ignore=shutil.ignore_patterns("*.ipynb"))


@pytest.fixture
def opened(kernel, folder):
    """Open a handout in a copy of the folder, under another name. Gives its cells."""

    def open_handout(name):
        renamed = shutil.copy(ROOT / "assignments" / f"{name}.ipynb", folder / "Untitled (2).ipynb")
        kernel.open(folder)
        kernel.allow_ample_time()
        return read_notebook(renamed.name, renamed.read_bytes())

    return open_handout


# One function is checked by its results, and the other by their distribution.
@pytest.fixture(params=["gauss_sums", "estimate_pi"])
def attempt(request, kernel, opened):
    """Give the notebook's function this body, and check it."""
    cells = opened(request.param)
    signature, wrong_body, hint = FUNCTIONS[request.param]
    check = f'grader.check("{signature.partition("(")[0]}")'
    kernel.run_all(cells[: position(cells, "import numpy") + 1])

    def run(body):
        run.cell = kernel.run(f"def {signature}:\n    {body}").count
        return kernel.run(check)

    run.wrong_body, run.hint = wrong_body, hint
    return run


@pytest.mark.parametrize("module", ["smac", "autograder", "otter", "ipywidgets", "nbformat"])
def test_the_students_python_lacks_our_packages(kernel, opened, module):
    opened("gauss_sums")
    assert kernel.run(f"import {module}").error.startswith("ModuleNotFoundError")


@pytest.mark.parametrize("name", slow_unless_core(BUILT))
def test_blank_is_not_attempted_and_then_the_solution_passes(kernel, opened, name):
    coded = [q.name for q in COURSE.assignments[name].master.questions if not q.written]
    blank = dict(kernel.run_all(opened(name)))
    for question in coded:
        assert f"{question}: not attempted yet." in blank[f'grader.check("{question}")'].text
    assert "✓" not in blank["grader.check_all()"].text
    assert blank["grader.check_all()"].text.count(": not attempted yet.") == len(coded)
    saved = nbformat.read(ROOT / "assignments" / f"{name}.ipynb", as_version=4)
    stopping = [
        c.source for c in saved.cells if "raises-exception" not in c.metadata.get("tags", [])
    ]
    assert [source for source in stopping if source in blank and blank[source].error] == []

    kernel.run("%reset -f")
    solved = kernel.run_all(worked(name))
    assert [(source, shown.error) for source, shown in solved if shown.error] == []
    for question in coded:
        shown = dict(solved)[f'grader.check("{question}")']
        assert shown.text.startswith((f"✓ {question}: passes", f"◐ {question}: has")), shown.text
        assert shown.pictures == 0
    summary = solved[-1][1].text
    assert len(re.findall(r"^[✓◐]", summary, re.MULTILINE)) == len(coded), summary
    assert not re.search(r"not right|not attempted|an error", summary), summary


@pytest.mark.parametrize("attempt", FUNCTIONS, indirect=True)
def test_a_wrong_answer_gets_its_hint(attempt):
    shown = attempt(attempt.wrong_body)
    assert "not right yet" in shown.text
    assert attempt.hint in shown.html.partition("<b>Hint:</b>")[2], shown.text


def test_an_exception_points_to_the_students_line(attempt):
    shown = attempt("total = 0\n    return np.array([1, 2]).reshape(total, 5)")
    assert f"ValueError in cell {attempt.cell}, line 3 (`return np.array(" in shown.text


def test_an_endless_loop_is_stopped(attempt, kernel):
    kernel.run(
        "import selfcheck.kit.jupyter.notebook; selfcheck.kit.jupyter.notebook.CALL_SECONDS = 0.3"
    )
    shown = attempt("while True:\n        try: abs(1)\n        except Exception: pass")
    assert "was still running after 0.3 s" in shown.text
    assert kernel.run("import time; time.sleep(0.25); 1 + 1").text == "2"


@pytest.mark.parametrize("verb", ["return ", "raise ValueError"])
def test_html_from_the_student_stays_text(attempt, verb):
    shown = attempt(f"{verb}('<img src=x>`<b>$a$')")
    assert "&lt;img src=x&gt;" in shown.html
    assert "<img src=x" not in shown.html
    assert "$a$" not in shown.html


def test_the_slider_does_no_harm_without_ipywidgets(kernel, opened):
    blank = opened("estimate_pi")
    slider = position(blank, "grader.slider")
    kernel.run_all(blank[: position(blank, "default_rng") + 1])
    answers = [index for index, cell in enumerate(blank) if cell.id.startswith("answer-")]

    shown = kernel.run_all([blank[index] for index in [*answers, slider]])[-1][1]
    assert (shown.error, shown.pictures) == ("", 0)
    assert "finish those first" in shown.text

    shown = kernel.run_all(worked("estimate_pi")[: slider + 1])[-1][1]
    assert (shown.error, shown.pictures) == ("", 1)
    assert "The slider needs the ipywidgets package." in shown.text


def test_a_mistyped_question_gets_the_list_of_questions(kernel, opened):
    cells = opened("gauss_sums")
    kernel.run(cells[position(cells, "Notebook(")].source)
    assert "This notebook has `one_to_100`, `gauss_sum`" in kernel.run('grader.check("q1")').text
