"""What a master may hold, and how a mistake in one is reported."""

import re

import jupytext
import pytest

from autograder.authoring.answers import solved
from autograder.notebooks.cells import PLACEHOLDER
from tests.authoring.draft import ANSWER, EXAMPLE, PROSE, WRITTEN_PROMPT, python, raw

BEGIN, END, END_QUESTION = raw("# BEGIN SOLUTION"), raw("# END SOLUTION"), raw("# END QUESTION")


def config(line):
    return "teaches:", f"{line}\nteaches:", line.split("\n")[-1]


def question(line):
    return "points: 2", f"points: 2\n{line}", line


def cell(text):
    return PROSE, f"\n{text}\n\n\n{PROSE}"


def prompt(text):
    return f"{raw('# BEGIN PROMPT')}\n\n{text}\n\n{raw('# END PROMPT')}"


MISTAKES = {
    "otter generate": (*config("generate: true"), "`smac bundle`"),
    "otter seed": (*config("seed: {variable: s}"), "with no seed"),
    "otter colab": (*config("runs_on: colab"), "--standalone"),
    "other otter key": (*config("init_cell: false"), "`init_cell` is not one of"),
    "otter question key": (*question("check_cell: false"), "`check_cell` is not one of"),
    "other name": (*config("name: hw01"), "must be the folder's"),
    "unknown limit": (*config("limits:\n  seconds: 5"), "`seconds` is not one of"),
    "negative limit": (*config("limits:\n  call_seconds: -5"), "above 0"),
    "missing data": (*config("files: [data/none.csv]"), "there is no file"),
    "checks as data": (*config("files: [data/../hidden.py]"), "inside the assignment's folder"),
    "bad yaml": (*config("order: 1: 2"), "not valid YAML"),
    "second config": (*cell(raw("# ASSIGNMENT CONFIG")), "# ASSIGNMENT CONFIG", "has one"),
    "points twice": ("points: 2", "points: 5\npoints: 2", "points: 5", "given twice"),
    "points per test": ("points: 2", "points: [1, 1]", "points: [", "a number above 0"),
    "same name": ("name: one_typo", "name: midrange", "name: midrange", "already a question"),
    "spaces in name": ("name: midrange", "name: mid range", "mid range", "`name` must be given"),
    "accent in name": ("name: midrange", "name: médiane", "médiane", "`name` must be given"),
    "rubric on code": (*question("rubric: [{points: 2, text: Right}]"), "needs `manual: true`"),
    "forgot manual": ("manual: true\n", "", "# BEGIN QUESTION", "add `manual: true`"),
    "open test block": (END_QUESTION, raw("# BEGIN TESTS"), "BEGIN QUESTION", "inside a TESTS"),
    "test cell": (*cell(python("# HIDDEN\nassert True")), "# HIDDEN", "are not run"),
    "old test cell": (*cell(python("## Test ##\n1 == 1")), "## Test", "are not run"),
    "seed line": (EXAMPLE, "x = 1  # SEED", "# SEED", "needs a `seed`"),
    "plugin": (EXAMPLE, "# BEGIN PLUGIN", "PLUGIN", "are not run"),
    "unknown block": (*cell(raw("# BEGIN HINT")), "BEGIN HINT", "a block is"),
    "plain raw cell": (*cell(raw("Some notes")), "Some notes", "must start with a marker"),
    "marker as a heading": (*cell("# BEGIN QUESTION "), "QUESTION ", "raw cell of its own"),
    "text in a marker": (END, raw("# END SOLUTION\n\nWell done."), "Well done", "would be lost"),
    "no end of question": (END_QUESTION, "", "# BEGIN QUESTION", "inside a QUESTION"),
    "no end of solution": (
        f"{END}\n\n{END_QUESTION}",
        raw("# End Question"),
        "# End Question",
        "the SOLUTION above is still open",
    ),
    "prompt for code": (BEGIN, f"{prompt('Start here.')}\n\n{BEGIN}", "Start here", "`manual`"),
    "code in a prompt": (WRITTEN_PROMPT, f"\n\n{prompt(python('x = 0'))}", "x = 0", "Markdown"),
    "prompt marker outside": (EXAMPLE, "# BEGIN PROMPT", "PROMPT", "inside a SOLUTION block"),
    "unended prompt": (ANSWER, f"    # BEGIN PROMPT\n{ANSWER}", "PROMPT", "has no END PROMPT"),
    "unended ignore": (EXAMPLE, "# BEGIN IGNORE", "IGNORE", "has no END IGNORE"),
    "ignore by accident": (*cell(python("# Ignore the typo\nx = 1")), "# Ignore", "would drop"),
    "own placeholder": (*cell(f"\n{PLACEHOLDER}"), PLACEHOLDER, "remove this cell"),
    "otter's set-up": (EXAMPLE, "import otter", "import otter", "don't have `otter`"),
    "otter's export": (EXAMPLE, "grader.export()", "grader.export", "has no `export`"),
    "check of nothing": (EXAMPLE, "grader.check('q9')", "q9", "no question `q9`"),
    "nothing asked": (
        "manual: true\n<!-- #endraw -->",
        f"manual: true\n<!-- #endraw -->\n\n{prompt('So:')}",
        "# BEGIN QUESTION",
        "ask the question",
    ),
    "our library": (EXAMPLE, "from smac.coins import *", "smac.coins", "don't have `smac`"),
    "picture left behind": (PROSE, "![A plot](plot.png)", "plot.png", "would not get"),
    "syntax": (EXAMPLE, "print(1 +* 2)", "+*", "SyntaxError"),
    "example raises": (EXAMPLE, "print(widths)", "widths", "NameError"),
    "example's function raises": (
        *cell(python("def half(x):\n    return x / 0") + "\n\n" + python("half(1)")),
        "x / 0",
        "ZeroDivisionError",
    ),
    "solution raises below a marker": (
        ANSWER,
        f"{ANSWER}\n# BEGIN SOLUTION\nwidths\n# END SOLUTION",
        "widths",
        "NameError",
    ),
    "unlisted data": (EXAMPLE, "open('data/a.csv')", "a.csv", "FileNotFoundError"),
}


@pytest.mark.parametrize(("old", "new", "at", "saying"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_refused_at_its_line(draft, old, new, at, saying):
    draft.edit(old, new)
    draft.assert_refused(at, saying)


def test_a_solution_without_full_points_is_refused(draft):
    draft.edit("(min(values) + max(values))", "(values[0] + values[-1])")
    assert draft.refusal().startswith(f"{draft.master}:31: the solution of `midrange` gets 0 of 2")


def test_a_blank_handout_that_earns_points_is_refused(draft):
    draft.edit(ANSWER, "    pass  # SOLUTION\n    return np.mean([np.min(values), np.max(values)])")
    assert draft.refusal() == f"{draft.master}:31: the blank handout earns points for `midrange`."


def test_a_stub_that_looks_like_an_attempt_is_refused(draft):
    draft.edit(ANSWER, f"{ANSWER}\n    return 0")
    assert draft.refusal().startswith(f"{draft.master}:31: the blank handout should be not attem")


def test_an_ipynb_master_is_refused_at_its_cell_and_line(draft):
    draft.edit("/ 2  # SOLUTION", "/ 2  # Solution")

    def start_with_a_blank_line(notebook):
        notebook.cells[6].source = f"\n{notebook.cells[6].source}"

    draft.as_ipynb(start_with_a_blank_line)
    assert draft.refusal().startswith(f"{draft.master}, cell 7, line 4: this would leak")


def test_a_damaged_ipynb_master_is_refused_at_its_line(draft):
    draft.as_ipynb()
    draft.edit('"cells": [', '"cells": [\n<<<<<<< HEAD', "demo.ipynb")
    draft.assert_refused("<<<<<<<", "can't be read as a notebook", "demo.ipynb")


def test_two_masters_are_refused(draft):
    text = draft.master.read_text()
    draft.as_ipynb()
    (draft.folder / "demo.md").write_text(text)
    assert "needs one master" in draft.refusal()


def saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def with_otter_fences(text):
    return re.sub(r"<!-- #raw -->\n(.*?)<!-- #endraw -->", r"```otter\n\1```", text, flags=re.S)


def with_staff_notes(text):
    notes = [
        python("## Ignore ##\nimport smac\nx = 1  # SOLUTION"),
        "# IGNORE\nToo hard last year.",
    ]
    text = text.replace(BEGIN, "\n\n".join([*notes, BEGIN]))
    return text.replace(EXAMPLE, f"{EXAMPLE}\nx = 1  # IGNORE\n# BEGIN IGNORE\ny = 2\n# END IGNORE")


def saved_by_jupyterlab(text):
    notebook = jupytext.reads(text, fmt="md")
    notebook.metadata.kernelspec.display_name = "Python 3 (ipykernel)"
    return jupytext.writes(notebook, fmt="md")


def without_a_header(text):
    return text.split("---\n", 2)[2].lstrip()


@pytest.mark.parametrize(
    "form",
    [saved_on_windows, with_otter_fences, with_staff_notes, saved_by_jupyterlab, without_a_header],
)
def test_another_form_of_a_master_builds_the_same_bytes_and_keeps_its_lines(draft, form):
    expected = draft.files()
    draft.master.write_bytes(form(draft.master.read_text()).encode())
    assert draft.files() == expected
    draft.edit("/ 2  # SOLUTION", "/ 2  # Solution")
    draft.assert_refused("# Solution", "this would leak")


def test_starter_code_goes_to_students_and_not_into_the_solution(draft):
    starter = '    """ # BEGIN PROMPT\n    low = ...\n    return ...\n    """; # END PROMPT'
    draft.edit(ANSWER, f"{ANSWER} NO PROMPT\n{starter}")
    assert any(source.endswith('"""\n    low = ...\n    return ...') for source in draft.cells())
    draft.build()
    solution = next(
        c for c in solved(draft.course.assignments["demo"]) if c.id == "answer-midrange"
    )
    assert solution.source.endswith('"""\n    return (min(values) + max(values)) / 2')


@pytest.mark.parametrize("above", [WRITTEN_PROMPT, f"away.\n\n{END}"])
def test_a_prompt_block_takes_the_place_of_the_placeholder(draft, above):
    draft.edit(above, f"{above}\n\n{prompt('It becomes ..., because ...')}")
    cells = draft.cells()
    assert "It becomes ..., because ..." in cells
    assert PLACEHOLDER not in cells


def test_points_are_stated_once_and_reach_the_handout_and_the_readme(draft):
    draft.edit("points: 2", "points: 4.5")
    files = draft.files()
    assert b"*4.5 points*" in files["demo.ipynb"]
    assert b"| 5.5 |" in files["README.md"]
