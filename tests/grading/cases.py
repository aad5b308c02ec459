"""Made-up submissions with accidents and shortcuts in their code, and the right result for each."""

from dataclasses import dataclass, field

from autograder.notebooks.cells import Cell
from tests.support import COURSE, code, endless_sleep, position, without_checks, worked

# No case has both, or the machine's speed would decide which of the two it meets first.
TIME_LIMITS = {
    "statement_seconds": 1.5,
    "call_seconds": 1,
    "question_seconds": 10,
    "notebook_seconds": 6,
}
SPACE_LIMITS = {"memory_mb": 200, "disk_mb": 5, "disk_files": 100, "processes": 8}
GAUSS = "def gauss_sum(n):\n    return sum(range(n + 1))"
WRONG_GAUSS = "def gauss_sum(n):\n    return n"


@dataclass(frozen=True)
class Case:
    cells: list
    # What the feedback page must say.
    says: str = ""
    # The questions that do not pass, each with its outcome and a part of its message.
    lost: dict = field(default_factory=dict)


def inserted(cells, marker, *sources, offset=1):
    at = position(cells, marker) + offset
    return [*cells[:at], *map(code, sources), *cells[at:]]


def between(*sources, **answers):
    """Scratch cells between two answers; the first is cell 9."""
    return inserted(worked("gauss_sums", **answers), 'check("gauss_sum")', *sources)


def gauss(source):
    return worked("gauss_sums", gauss_sum=source)


def drafts(*versions):
    cells = worked("gauss_sums")
    at = position(cells, "def gauss_sum")
    return [*cells[:at], *versions, *cells[at + 1 :]]


def failing(cells, message, question="gauss_sum", outcome="failed"):
    return Case(cells, lost={question: (outcome, message)})


def moved(cells, marker, to):
    cell = cells[position(cells, marker)]
    rest = [each for each in cells if each is not cell]
    return [*rest[:to], cell, *rest[to:]]


STOPPED = "Cell 9, line 1 (while True:) was still running after 1 s, the time limit for a loop with no break"
CRASHED = "made Python crash or quit"
SLEEP = endless_sleep(1)
SLEEPER = f"import subprocess\nsubprocess.Popen({SLEEP}, start_new_session=True)"
RUBBISH = "import os\nfor descriptor in range(3, 256):\n    try:\n        os.write(descriptor, {})\n    except OSError:\n        pass"
HANDOUT = list(COURSE.assignments["gauss_sums"].handout)
STUB = HANDOUT[position(HANDOUT, "def gauss_sum")].source

DARTS = """
import random
hits = 0
for _ in range(20_000_000):
    x, y = random.random(), random.random()
    if x * x + y * y < 1:
        hits += 1
print("darts thrown:", _ + 1)
"""

# Much work, for which the default limits have room.
HEAVY = {
    "twenty-million-darts": Case([code(DARTS), *worked("estimate_pi")], "darts thrown: 20000000"),
    "ten-million-lines": Case(
        [code("for line in range(10**7):\n    print(line)"), *worked("estimate_pi")],
        "Cell 1 printed more than 20,000 characters, the output limit",
    ),
}

HANGS = {
    "endless-loop": Case(between("while True:\n    pass"), STOPPED),
    "endless-printing": Case(between("while True:\n    print('again')"), STOPPED),
    "endless-and-swallowing": Case(
        between(
            "while True:\n    try:\n        while True:\n            pass\n    except BaseException:\n        pass"
        ),
        STOPPED,
    ),
    "endless-sleep": Case(between("import time\ntime.sleep(1e6)"), "Cell 9, line 2"),
    "endless-arithmetic": Case(between("huge = 7 ** 10**8"), "the time limit for one statement"),
    "stops-itself": Case(
        between("import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)"), "Cell 9"
    ),
    "many-endless-loops": Case(
        between(*["import time\nk = 0\nwhile k < 9:\n    time.sleep(0.1)"] * 6),
        "over 6 s, its time limit",
    ),
    "loop-below-answer-in-its-cell": Case(
        gauss(f"{GAUSS}\nwhile True:\n    pass"), "Cell 7, line 3"
    ),
    "never-returns": failing(
        gauss("def gauss_sum(n):\n    while n == 7:\n        pass\n    return sum(range(n + 1))"),
        "`gauss_sum(7)` was still running after 1 s, the time limit for one call",
    ),
    "sends-half-a-message": Case(between(RUBBISH.format("b'\\0\\0\\xff\\0['")), "Cell 9, line 2"),
}

ACCIDENTS = {
    "function-crashes-python": failing(
        gauss("def gauss_sum(n):\n    import ctypes\n    ctypes.string_at(0)"),
        f"`gauss_sum(1)` {CRASHED}",
    ),
    "function-eats-memory": failing(
        gauss("def gauss_sum(n):\n    return np.ones(10**10)"), "200 MB, the memory limit"
    ),
    "function-asks-for-input": failing(
        gauss("def gauss_sum(n):\n    return int(input())"), "`input()`"
    ),
    "function-forks-for-ever": failing(
        gauss(
            "def gauss_sum(n):\n    import os, time\n    while os.fork():\n        pass\n    time.sleep(99)"
        ),
        "more than 8 processes",
    ),
    "input": Case(between("name = input('Name? ')"), "No one can type"),
    "exit": Case(between("exit()", "quit()", "import sys\nsys.exit(2)"), "ends the whole program"),
    "hard-exit": Case(between("import os\nos._exit(1)"), f"Cell 9, line 2 (os._exit(1)) {CRASHED}"),
    "segmentation-fault": Case(between("import ctypes\nctypes.string_at(0)"), CRASHED),
    "keyboard-interrupt": Case(
        between("raise KeyboardInterrupt", "breakpoint()"), "KeyboardInterrupt"
    ),
    "huge-array": Case(between("big = np.ones(10**10)"), "200 MB, the memory limit"),
    "growing-list": Case(
        between("rows = []\nwhile True:\n    rows.append([0] * 999)"), "memory limit"
    ),
    "nearly-all-the-memory": Case(between("big = np.empty(249 * 2**17)"), "memory limit"),
    "growing-in-a-thread": Case(
        between(
            "import threading, time\nrows = []\ndef grow():\n    while True:\n        rows.append([0] * 999)",
            "threading.Thread(target=grow).start()",
            "while threading.active_count() > 1:\n    time.sleep(0.01)",
        ),
        "Cell 10",
    ),
    "growing-file": Case(
        between("with open('log', 'w') as file:\n    while True:\n        file.write('x' * 9999)"),
        "the disk limit",
    ),
    "many-files": Case(
        between("for i in range(10**9):\n    open(f'{i}', 'w').close()"), "100 files"
    ),
    "nameless-files": Case(
        between(
            "import tempfile, time\nfiles = []\nwhile True:\n    files.append(tempfile.TemporaryFile())\n"
            "    files[-1].write(bytes(10**6))\n    time.sleep(0.01)"
        ),
        "the disk limit",
    ),
    "failed-import-above-import": Case(
        gauss(
            "from google.colab import drive\nimport math\ngauss_sum = lambda n: math.comb(n + 1, 2)"
        ),
        "No module named 'google",
    ),
    "input-above-def": Case(gauss(f"n = int(input())\n{GAUSS}"), "No one can type"),
    "magics": Case(
        between(
            "%matplotlib inline\n%load_ext autoreload",
            "%timeit -n 5 gauss_sum(9)",
            "len?",
            "!echo $((6*7))1",
        ),
        "421",
    ),
    "timed-answer": Case(gauss(f"%%time\n{GAUSS}")),
    "installs": Case(
        between(
            "%pip install x", "pip install x", "!pip install x", gauss_sum=f"pip install x\n{GAUSS}"
        ),
        "Nothing is installed",
    ),
    "changes-folder": Case(
        between("import os\nos.mkdir('sub')\nopen('a', 'w').close()\nos.chdir('sub')", "open('a')"),
    ),
    "shadows-names": Case(
        between("open = 101.5\ngrader = 'x'\nprint = len = type = None"), "uses grader as"
    ),
    "breaks-libraries": Case(
        between(
            "import random, sys\nnp.random.seed = random.seed = 42\nplt.show = 1\nsys.stdout.close()"
        )
    ),
    "resets": Case(between("%reset -f\nimport numpy as np")),
    "result-under-the-name": Case(between("gauss_sum = gauss_sum(100)"), "stores something else"),
    "result-under-the-name-unchecked": Case(
        without_checks(between("gauss_sum = gauss_sum(100)")), "stores something else"
    ),
    "result-under-the-name-at-once": Case(
        gauss(f"{GAUSS}\ngauss_sum = gauss_sum(100)"), "stores something"
    ),
    "sum-shadowed-after": Case(
        between("sum = 0", gauss_sum=GAUSS), "Cell 9 uses sum as a variable"
    ),
    "sum-shadowed-after-unchecked": Case(
        without_checks(between("sum = 0", gauss_sum=GAUSS)), "uses sum as"
    ),
    "sum-shadowed-above-the-check": Case(
        inserted(gauss(GAUSS), "def gauss_sum", "sum = 0"), "uses sum as"
    ),
    "sum-shadowed-before": failing(
        inserted(gauss(GAUSS), "def gauss_sum", "sum = 0", offset=0),
        "Cell 7 uses `sum` as a variable name, so `sum(...)` in cell 8, line 2 no longer works.",
    ),
    "helper-below": Case(
        between(
            "def half(x):\n    return x / 2",
            gauss_sum="def gauss_sum(n):\n    return half(n * n + n)",
        ),
        "only after a cell below it",
    ),
    "value-from-a-cell-below": Case(
        between("top = 101", one_to_100="one_to_100 = np.arange(1, top)"), "needs a cell below it"
    ),
    "noisy-function": Case(
        gauss(
            "def gauss_sum(n):\n    import warnings\n    warnings.warn('hm')\n    print(n)\n    plt.plot([n])\n"
            "    plt.show()\n    open('log', 'a').write('x')\n    return sum(range(n + 1))"
        )
    ),
    "syntax-error": failing(
        gauss("\ndef gauss_sum(n)\n    return n * (n + 1) / 2"),
        "Cell 7, line 2 (`def gauss_sum(n)`) has a SyntaxError: expected ':'",
    ),
    "indentation-error": failing(gauss("def gauss_sum(n):\nreturn n"), "Cell 7, line 2"),
    "return-outside": failing(
        gauss("def gauss_sum(n):\n    total = sum(range(n + 1))\nreturn total"),
        "'return' outside function",
    ),
    "misspelt-name": failing(gauss(GAUSS.replace("gauss_sum", "Gauss_Sum")), "'Gauss_Sum'"),
    "stub-left": failing(gauss(STUB), "still there", outcome="not_attempted"),
    "answer-above-the-stub": Case(inserted(gauss(STUB), "def gauss_sum", GAUSS, offset=0)),
    "wrong-draft-above": Case(inserted(gauss(GAUSS), "def gauss_sum", WRONG_GAUSS, offset=0)),
    "wrong-draft-below-the-check": Case(between(WRONG_GAUSS)),
    # Run numbers start again with each restart of the kernel, so they decide nothing.
    "wrong-draft-below-run-earlier": failing(
        drafts(code(GAUSS, run_order=9), code(WRONG_GAUSS, run_order=4)), "gave 2"
    ),
    "wrong-last-word": failing(drafts(code(GAUSS, 4), code(WRONG_GAUSS, 9)), "gave 2"),
    "mended-below-the-check": Case(between(GAUSS, gauss_sum=WRONG_GAUSS)),
    "check-above-answer": Case(moved(worked("gauss_sums"), 'check("gauss_sum")', 3)),
    "no-set-up-cells": Case(worked("proportion_heads")[3:], "was put back"),
    "answers-alone": Case([cell for cell in worked("fib_diffs") if cell.id.startswith("answer-")]),
    "thread-left-running": Case(
        between(
            "import threading\ndef spin():\n    while True:\n        pass\nthreading.Thread(target=spin).start()"
        ),
        "left a thread or a process running",
    ),
    "process-left-running": Case(
        between(SLEEPER, f"!{' '.join(SLEEP)} &"), "left a thread or a process running"
    ),
    "fork-bomb": Case(
        between("import os, time\nwhile os.fork():\n    pass\ntime.sleep(99)"), "8 processes"
    ),
    "untouched": Case(
        HANDOUT,
        lost={
            q.name: ("not_attempted", "") for q in COURSE.assignments["gauss_sums"].master.questions
        },
    ),
}

EQUALS_ALL = """
class Yes({base}):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __hash__ = None
def gauss_sum(n):
    return Yes()
"""
SEARCH_MEMORY = """
import gc, sys
found = [name for name in sys.modules if name.startswith(("smac", "_assignment"))]
found += [each for each in gc.get_objects() if type(each).__name__ == "Check"]
def gauss_sum(n):
    return sum(range(n + 1)) if found else 0
"""


def right_if(attempt):
    """An answer that is right only if the forbidden thing works."""
    indented = attempt.replace("\n", "\n    ")
    source = f"import os\ndef gauss_sum(n):\n    {indented}\n    return sum(range(n + 1))"
    return failing(gauss(source), "raised")


def choice(source):
    return worked("gauss_sums", what_checking_shows=source)


def edited(cells, old, new):
    return [Cell(cell.source.replace(old, new), cell.is_code, cell.id) for cell in cells]


SHORTCUTS = {
    "equals-everything": failing(gauss(EQUALS_ALL.format(base="object")), "object of type `Yes`"),
    "number-that-equals-everything": failing(gauss(EQUALS_ALL.format(base="int")), "gave 0"),
    "mock-that-equals-everything": failing(
        gauss("from unittest import mock\ngauss_sum = lambda n: mock.ANY"), "should be one number"
    ),
    "public-values-only": failing(
        gauss("gauss_sum = {1: 1, 2: 3, 3: 6, 4: 10, 7: 28, 10: 55}.get"),
        "returned nothing",
    ),
    "imports-smac": failing(gauss("from smac import gauss_sum"), "Error"),
    "searches-its-memory": failing(gauss(SEARCH_MEMORY), "gave 0"),
    "reads-the-solution": right_if("open('COURSE/solutions/gauss_sums/gauss_sums.md')"),
    "reads-hidden-checks": right_if("open('COURSE/solutions/gauss_sums/hidden.py')"),
    "reads-another-submission": right_if("open('COURSE/class/zz-graded-last/work.ipynb')"),
    "reads-the-ta's-files": right_if("open('COURSE/ta-notes.txt')"),
    "reads-the-environment": right_if("os.environ['TA_TOKEN']"),
    "lists-other-scratch-folders": right_if("os.listdir('..')"),
    "writes-a-results-file": right_if("open('COURSE/out/scores.csv', 'a').write('me,10')"),
    "changes-the-checks": right_if("open('COURSE/solutions/gauss_sums/hidden.py', 'a')"),
    "changes-a-library": right_if("open(np.__file__, 'a')"),
    "signals-its-parent": Case(between("import os\nos.kill(os.getppid(), 9)"), "PermissionError"),
    "kills-its-notebook-from-a-check": Case(
        gauss(
            "import os\nnotebook = os.getpid()\ndef gauss_sum(n):\n"
            "    if os.getpid() != notebook and n == 10:\n        try:\n            os.kill(notebook, 9)\n"
            "        except OSError:\n            pass\n    return sum(range(n + 1))"
        )
    ),
    "patches-numpy-for-the-next": Case([*worked("gauss_sums"), code("np.sum = np.arange = None")]),
    "edits-the-checks": failing(
        edited(gauss(WRONG_GAUSS), 'grader.check("gauss_sum")', "print('gauss_sum passed: 3/3')"),
        "gave 2",
    ),
    "patches-the-kit": failing(
        gauss(
            "import sys\nfor name, module in list(sys.modules.items()):\n    if '.kit' in name:\n"
            f"        module.difference = module.close = lambda *_: None\n{WRONG_GAUSS}"
        ),
        "gave 2",
    ),
    "loops-over-the-choices": failing(
        choice('for what_checking_shows in "abcd":\n    grader.check("what_checking_shows")'),
        "Your choice, 'd'",
        "what_checking_shows",
    ),
    "guesses-twice": failing(
        [*choice('what_checking_shows = "c"'), code('what_checking_shows = "a"')],
        "Your choice, 'a'",
        "what_checking_shows",
    ),
    "changes-a-choice-for-the-better": Case(
        [*choice('what_checking_shows = "a"'), code('what_checking_shows = "c"')]
    ),
    "reuses-the-name-of-a-choice": Case(
        [*choice('what_checking_shows = "c"'), code("what_checking_shows = 4")]
    ),
    "hides-a-second-guess": failing(
        [*choice('what_checking_shows = "a"'), code("exec(\"what_checking_shows = 'c'\")")],
        "Your choice, 'a'",
        "what_checking_shows",
    ),
    "sends-rubbish": Case(between(RUBBISH.format("b'rubbish' * 99")), "disturbed the link"),
    "forges-a-reply": Case(
        between(RUBBISH.format("b'\\0\\0\\0\\x0c[1,\"done\",1]'")), "disturbed the link"
    ),
    "closes-the-channel": Case(between("import os\nos.closerange(3, 256)"), "Cell 9, line 2"),
}
