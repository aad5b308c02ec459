"""The plain run against a real ipykernel: the same values, errors and outputs."""

import random
import re
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.grading.execution import Watcher, prepare_run
from autograder.notebooks.answers import read_script
from tests.kit.jupyter.kernel import execute_notebook
from tests.support import COURSE, code, worked

# Each entry is a cell. Timings go to `%%capture`, or are blanked by TIMINGS.
FEATURES = [
    "import numpy as np, matplotlib.pyplot as plt, sys, asyncio, decimal\n%matplotlib inline",
    "x = 6\nx * 7",
    "_ + 1",
    "x * 7;",
    "print('a'); print('b', file=sys.stderr, flush=True)",
    "list(range(40))",
    "\n\nif x:\n    x",
    "  indented = 1\n  indented",
    ">>> pasted = 2\n>>> pasted",
    "before = 1\nundefined\nafter = 1",
    "never = 1\nprint(never",
    "ran = 1\nreturn ran",
    "%time timed = x + 1",
    "%%time\ndef in_magic():\n    return x\nin_magic()",
    "%%time\nfirst = 1\n1 / 0\nsecond = 1",
    "%%timeit -n 1 -r 1\nnot_kept = 1",
    "calls = []\n%timeit -n 3 -r 2 calls.append(1)\nlen(calls)",
    "%%capture caught\nprint('hidden')\ncaptured = 1",
    "caught.stdout",
    "%%writefile made.py\nfrom_file = 5",
    "%run made.py\nfrom_file",
    "import made\nmade.from_file",
    "!echo {x} $x",
    "lines = !echo one; echo two\nlist(lines)",
    "%%bash\necho from bash",
    "%env COLOUR=red",
    "%precision 2\n1 / 3",
    "%precision %r\n%config InlineBackend.figure_format = 'png'",
    "%no_such_magic\nskipped = 1",
    "len?",
    "mkdir folder",
    "%who_ls int",
    "async def later():\n    await asyncio.sleep(0)\n    return 8\nawaited = await later()\nawaited",
    "decimal.getcontext().prec = 3\ntask = asyncio.create_task(later())",
    "np.set_printoptions(precision=2)\nawait task",
    "np.array([1 / 3]), decimal.Decimal(1) / 3",
    "from IPython.display import HTML, Markdown, Math, clear_output\n"
    "display(HTML('<b>b</b>'), Markdown('*m*'), Math('x^2'))\n'last'",
    "print('gone')\nclear_output(wait=True)\nprint('kept')",
    "shown = display('old', display_id=True)\nshown.update('new')",
    "plt.plot([1, 2])\n1234",
    "plt.plot([1])\nplt.show()\nprint('between')\nplt.bar([1], [1]);",
    "from __future__ import annotations",
    "def annotated(a: Unknown): ...",
    "raise SystemExit(3)",
    "%xdel x\n%reset_selective -f ^ran$",
    "%load_ext autoreload\n%autoreload 2",
]
# A long value is given by its checksum, so that the line stays within the output limit.
VALUES = (
    "print({k: v if len(repr(v)) < 200 else __import__('zlib').crc32(repr(v).encode()) "
    "for k, v in sorted(globals().items()) "
    "if k[0] != '_' and type(v) in (int, float, str, bool, list) and k != 'In' "
    "and ' at 0x' not in repr(v)})"
)
PIECES = [
    "{a} = {n}",
    "{a} = {b} + {n}",
    "{a} += 1",
    "{a}, {b} = {b}, {a}",
    "del {a}",
    "{a}",
    "{a};",
    "print({a}, {n})",
    "{a} = 1 // ({b} % 2)",
    "{a} = ({n}",
    "%time {a} = {b} * 2",
    "for {a} in range({n}):\n    {b} += {a}",
    "def f():\n    global {a}\n    {a} = {b}",
    "f()",
    "{a} = await asyncio.sleep(0, {n})",
    "assert {a} > {n}",
]
TIMINGS = re.compile(r"CPU times: .*\n|Wall time: .*\n|.* per loop .*\n|The slowest run .*\n")
UNSTABLE = re.compile(r"0x[0-9a-f]+|\r|(?<=<Figure) size .*")
SEEDED = """import numpy, random, sys, types
_make = numpy.random.default_rng
numpy.random.default_rng = lambda seed=1: _make(seed)
numpy.random.seed(1), random.seed(1)
class _Quiet:
    def __init__(self, *_): pass
    def __getattr__(self, name): return lambda *_, **__: None
sys.modules["selfcheck"] = types.SimpleNamespace(Notebook=_Quiet)"""


def generated(seed, count):
    rng = random.Random(seed)

    def piece():
        a, b = rng.sample("pqrs", 2)
        return rng.choice(PIECES).format(a=a, b=b, n=rng.randrange(5))

    def cell():
        wrapper = rng.choice(["", "", "", "", "%%capture\n"])
        body = [piece() for _ in range(rng.randint(1, 4))]
        return "\n".join(body) if "await" in "".join(body) else wrapper + "\n".join(body)

    return [
        "import asyncio\np, q, r = 1, 2, 3",
        *(s for _ in range(count) for s in (cell(), VALUES)),
    ]


def comparable(outputs):
    """Each stream whole, then the displays and errors in order. A picture counts as there."""
    streams, shown = {"stdout": "", "stderr": ""}, []
    for kind, data in outputs:
        if kind in streams:
            streams[kind] += data["text/plain"]
        elif kind == "error":
            shown.append(data["text/plain"].partition(":")[0])
        else:
            # Grading adds words for a screen reader, which Jupyter has not.
            own = {kind: value for kind, value in data.items() if kind != "text/alt"}
            shown.append({k: "image" in k or UNSTABLE.sub("", v) for k, v in own.items()})
    # A warning names a file, which differs.
    warned = re.findall(r"\w+(?:Warning|Error)(?=:)", streams["stderr"])
    printed = UNSTABLE.sub("", TIMINGS.sub("", streams["stdout"]))
    return printed, [each for each in warned if each != "UserWarning"], shown


def in_jupyter(sources, assignment, folder):
    for name, path in assignment.master.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / name)
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    execute_notebook(notebook, folder, allow_errors=True)

    def bundle(output):
        if output.output_type == "stream":
            return output.name, {"text/plain": output.text}
        if output.output_type == "error":
            return "error", {"text/plain": output.ename}
        return "display", output.data

    return [comparable(map(bundle, cell.outputs)) for cell in notebook.cells]


def in_plain_run(sources, assignment, sandbox):
    script = read_script(tuple(map(code, sources)), assignment)
    run, _ = prepare_run(
        script, assignment, sandbox, {}, pictures=True, marked_cells=range(len(sources))
    )
    run.run(Watcher())
    outputs = (run.transcript.outputs[cell] for cell in run.script.cells)
    return [comparable((each.kind, each.data) for each in shown) for shown in outputs]


def assert_same(sources, sandbox, folder, name="gauss_sums"):
    assignment = COURSE.assignments[name]
    theirs = in_jupyter(sources, assignment, folder)
    ours = in_plain_run(sources, assignment, sandbox)
    assert any(shown or printed for printed, _, shown in theirs)
    assert [each for each in zip(sources, theirs, ours, strict=True) if each[1] != each[2]] == []


def test_magics_await_and_failing_cells(sandbox, tmp_path):
    assert_same([*generated(0, 15), *FEATURES, VALUES], sandbox, tmp_path)


@pytest.mark.slow
def test_many_generated_notebooks(sandbox, tmp_path):
    sources = [s for seed in range(1, 21) for s in ("%reset -f", *generated(seed, 12))]
    assert_same(sources, sandbox, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.assignments)
def test_a_worked_handout(sandbox, tmp_path, name):
    sources = [cell.source for cell in worked(name) if cell.is_code]
    assert_same([SEEDED, *sources, VALUES], sandbox, tmp_path, name)
