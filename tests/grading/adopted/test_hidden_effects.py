"""A later cell or test sees all that a hidden test did, as under the original tools."""

import pytest

from autograder.kit.protocol import Stopped
from autograder.sandbox.host.process import StudentProcess
from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    answer,
    asserting,
    cell,
    handed_in,
    hidden,
    ok_test,
    public,
    result_of,
    scores,
    write_notebook,
    write_otter,
)
from tests.warm import shared_sandbox

# Each is some cells, with a hidden test after each, and the scores that the original tools give.
LABS = {
    "a name that changes": ([("x = 1", "x == 1"), ("x = 2", "x == 2"), ("x = 3", "x == 2")], "110"),
    "an error": ([("x = 1", "x == 1"), ("x = 2 + 1 / 0", "x == 2"), ("x = 3", "x == 3")], "101"),
    "a test that changes a list": ([("x = [1]", "x.pop() == 1"), ("x += [2]", "x == [2]")], "11"),
    "a figure that is closed": (
        [
            ("import matplotlib.pyplot as plt", "plt"),
            ("plt.figure()", "not plt.get_fignums()"),
        ],
        "11",
    ),
    "colours that are set in drawing": (
        [
            ("from matplotlib.pyplot import scatter", "scatter"),
            ("dots = scatter([1, 2], [1, 2], c=[0, 1])", "len(dots.get_facecolors()) == 2"),
            ("x = [1]", "x.pop()"),
            ("pass", "len(dots.get_facecolors()) == 2"),
        ],
        "1111",
    ),
    "an open file": (
        [
            ("open('a', 'w').write('1\\n2\\n')\nlines = open('a')\nx = 1", "x == 1"),
            ("first = next(lines)", "first == '1\\n'"),
            ("print(first)", "x == 1"),
        ],
        "111",
    ),
    "a file that grows": (
        [
            ("import os\ndef add():\n    print(end='a', file=open('a', 'a'))", "add"),
            ("add()", "os.path.getsize('a') == 1"),
        ],
        "11",
    ),
    "a logger's level": (
        [
            ("import logging", "not logging.getLogger('lab').setLevel(10)"),
            ("pass", "logging.getLogger('lab').level == 10"),
        ],
        "11",
    ),
    "a submodule": (
        [("import wsgiref", "wsgiref; import wsgiref.util"), ("pass", "wsgiref.util")],
        "11",
    ),
    "a library's setting": (
        [
            ("import numpy as np", "not np.set_printoptions(precision=1)"),
            ("text = str(np.array([0.123]))", "text == '[0.1]'"),
        ],
        "11",
    ),
}


@pytest.fixture(params=["nbgrader", "otter"])
def graded(request, tmp_path, sandbox):
    def run(lab, last=None, sandbox=sandbox):
        cells, tests = [OTTER_SET_UP] * (request.param == "otter"), {}
        for at, (code, test) in enumerate(lab):
            if request.param == "otter":
                cases = public(">>> 1\n1", points=0), hidden(f">>> assert {test}", points=1)
                tests[f"q{at}"] = ok_test(f"q{at}", *cases)
                cells += [code, f"grader.check('q{at}')"]
            else:
                cells += [answer(f"a{at}", code), asserting(f"q{at}", "", 1, f"assert {test}")]
        more = [last] if last else []
        if request.param == "otter":
            return result_of(cells + more, write_otter(tmp_path / "lab.zip", tests), sandbox)
        folder = write_notebook(tmp_path / "source" / "lab" / "only.ipynb", cells).parent
        return result_of(handed_in(cells) + more, folder, sandbox)

    return run


def digits(result):
    return "".join(f"{score:g}" for score in scores(result).values())


@pytest.mark.parametrize("name", LABS)
def test_the_scores_are_the_original_tools(graded, name):
    lab, expected = LABS[name]
    result = graded(lab)
    assert digits(result) == expected
    assert not any(cell.errors for cell in result.cells if "1 / 0" not in cell.source)


# Each is a cell, what a hidden test then does, and what a later test sees of that.
COUNTS = "import contextlib, functools\nseen = []\n"
TRACES = {
    "a private attribute": (
        "class A:\n    _n = 0\n    def __init__(self): A._n += 1",
        "A()",
        "A._n",
    ),
    "a cache": (f"{COUNTS}f = functools.cache(lambda: 1)", "f()", "f.cache_info().misses"),
    "a decorator": (
        f"{COUNTS}@contextlib.contextmanager\ndef f(): yield seen.append(1)",
        "f().__enter__()",
        "seen",
    ),
    "a setter": (
        f"{COUNTS}class A:\n    x = property(None, lambda self, x: seen.append(x))",
        "setattr(A(), 'x', 1)",
        "seen",
    ),
    "eval": (f"{COUNTS}def f(): eval('seen.append(1)')", "f()", "seen"),
    "the environment": ("import os", "os.environ.update(A='1')", "os.getenv('A')"),
    "a patched library": (
        "import numpy as np",
        "setattr(np.linalg, 'norm', 7)",
        "np.linalg.norm == 7",
    ),
}


@pytest.mark.parametrize("name", TRACES)
def test_what_a_test_leaves_reaches_the_next(graded, name):
    code, does, sees = TRACES[name]
    assert digits(graded([(code, f"[{does}]"), ("open", sees)])) == "11"


def test_a_process_that_dies_once_in_the_exact_run_costs_nothing(graded, monkeypatch):
    starts, start_cell = [], StudentProcess.start_cell

    def die_once(process, number, source, *rest):
        starts.append(source)
        if source == "y = 2" and starts.count(source) == 1:
            raise Stopped("made Python crash or quit", "")
        return start_cell(process, number, source, *rest)

    monkeypatch.setattr(StudentProcess, "start_cell", die_once)
    assert digits(graded([("x = 1", "x"), ("y = 2", "y == 2")])) == "11"
    assert starts.count("y = 2") == 2


def test_a_statement_that_only_the_exact_run_stops_is_reported(graded):
    result = graded(
        [("import os\nseen = []", "[seen.append(1)]"), ("y = os._exit(1) if seen else 2", "y")]
    )
    assert digits(result) == "10"
    assert any("was left out" in notice.text for notice in result.attention)


@pytest.mark.parametrize(
    ("code", "saved", "shown", "runs"),
    [
        ("y = 2", "", [], 1),
        ("print(seen)", "", ["[]\n"], 2),
        ("print(seen)", "mine", ["mine"], 1),
        # Or else the choice of saved outputs could spell out a hidden test.
        ("y = 2", "mine", ["mine"], 1),
        ("raise KeyError(seen)", "mine", ["KeyError: []"], 2),
    ],
)
def test_a_second_run_is_made_only_for_what_nothing_else_can_show(
    graded, monkeypatch, code, saved, shown, runs
):
    starts, start_cell = [], StudentProcess.start_cell

    def count(process, number, source, *rest):
        starts.append(source)
        return start_cell(process, number, source, *rest)

    monkeypatch.setattr(StudentProcess, "start_cell", count)
    last = cell(code) | {"outputs": [{"output_type": "stream", "name": "stdout", "text": saved}]}
    result = graded([("seen = []\nprint('first')", "seen.append('secret')")], last)
    texts = [output.data["text/plain"] for each in result.cells for output in each.outputs]
    assert (digits(result), texts, starts.count(code)) == ("0", ["first\n", *shown], runs)
    assert [output.kind == "saved" for output in result.cells[-1].outputs] == [
        text == "mine" for text in shown
    ]


def test_an_unconfined_notebook_cannot_show_what_a_hidden_test_left_in_a_file(graded, tmp_path):
    note = tmp_path / "note"
    note.touch()
    lab = [(f"note = open({str(note)!r}, 'r+')\nprint(note.read())", "note.write('secret')")]
    result = graded(lab, cell("note.close()\n1 / 0"), shared_sandbox(unconfined=True))
    assert (digits(result), note.read_text()) == ("1", "secret")
    assert "secret" not in repr(result.cells)
