"""Run a doctest as Otter does: with no option set, on a copy of the notebook's names."""

import doctest
import re
from typing import Any

from ...protocol.live import CaseRun
from ..crashes import explain
from ..source import Namespace

# From version 2, NumPy prints `np.True_` and `np.float64(0.5)` where it printed `True` and `0.5`.
NUMPY_SCALAR = re.compile(
    r"""\bnp\.(?:(True|False)_|(?:u?int|float)\d+\(([^()]*)\)|str_\(('[^']*'|"[^"]*")\))"""
)
LONGEST_QUOTE = 300


def _as_numpy_1(text: str) -> str:
    return NUMPY_SCALAR.sub(lambda found: found[found.lastindex or 0], text)


def _quoted(text: str) -> str:
    text = text.strip()
    cut = text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."
    return f"`{cut}`" if text else "nothing"


class _Checker(doctest.OutputChecker):
    forgave = False

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        if super().check_output(want, got, optionflags):
            return True
        same = super().check_output(_as_numpy_1(want), _as_numpy_1(got), optionflags)
        self.forgave = self.forgave or same
        return same


class _Runner(doctest.DocTestRunner):
    """Keeps the failures as data. Like Otter's, it runs the examples after a failed one too."""

    def __init__(self, checker: _Checker, namespace: Namespace) -> None:
        super().__init__(checker, verbose=False)
        self.failed: list[CaseRun] = []
        self._namespace = namespace

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        code, due = _quoted(example.source), _quoted(example.exc_msg or example.want)
        self.failed.append(CaseRun(False, f"{code} gave {_quoted(got)}; it should give {due}."))

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        crash = explain(exc_info[1], self._namespace)
        problem = f"{_quoted(example.source)} {crash} {crash.hint}".strip()
        self.failed.append(CaseRun(False, problem, crash))


def run_doctest(source: str, namespace: Namespace) -> CaseRun:
    examples = doctest.DocTestParser().get_examples(source)
    runner = _Runner(checker := _Checker(), namespace)
    runner.run(doctest.DocTest(examples, namespace, "test", None, None, source), clear_globs=False)
    if runner.failed:
        return runner.failed[0]
    return CaseRun(True, accident="numpy_repr" if checker.forgave else "")
