"""Run the cases of Otter's tests, one at a time."""

import doctest
import inspect
import io
import re
import traceback
from contextlib import redirect_stdout
from dataclasses import replace
from types import FunctionType
from typing import Any

from ..protocol import CaseCode, CaseRun
from .crashes import explain
from .source import Namespace, Objects


class CaseRunner:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._test_file: Namespace = {}

    def run(self, code: CaseCode, is_first: bool) -> CaseRun:
        if is_first:
            self._test_file = {}
        run = self._run(code)
        return run if run.passed else replace(run, unanswered=self._uses_a_stub(code.source))

    def _uses_a_stub(self, source: str) -> bool:
        values = [
            self._namespace.get(name) for name in set(re.findall(r"(?<![\w.])[^\W\d]\w*", source))
        ]
        functions = (value for value in values if isinstance(value, FunctionType))
        is_unattempted = Objects(self._namespace).is_unattempted
        return any(value is ... for value in values) or any(map(is_unattempted, functions))

    def _run(self, code: CaseCode) -> CaseRun:
        if code.kind == "doctest":
            return run_doctest(code.source, self._namespace)
        with redirect_stdout(io.StringIO()):
            return run_function(code, self._test_file, self._namespace)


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


FILE_NAME = "<case>"


def run_function(code: CaseCode, test_file: Namespace, namespace: Namespace) -> CaseRun:
    """`test_file` has the names that the cases of one test share."""
    missing: list[str] = []
    try:
        if not test_file:
            exec(compile(code.setup, "<test>", "exec"), test_file)
        exec(compile(code.source, FILE_NAME, "exec"), test_file)
        function: Any = getattr(test_file[code.function], "test_func", test_file[code.function])
        wanted = list(inspect.signature(function).parameters)
        missing = [name for name in wanted if name != "env" and name not in namespace]
        function(**{name: namespace if name == "env" else namespace.get(name) for name in wanted})
    except (Exception, SystemExit) as error:
        crash = explain(error, namespace)
        if missing:
            crash = replace(crash, missing_name=missing[0][:100])
            return CaseRun(False, f"`{missing[0]}` is not defined.", crash)
        frames = traceback.walk_tb(error.__traceback__)
        numbers = [number for frame, number in frames if frame.f_code.co_filename == FILE_NAME]
        line = f"`{code.source.splitlines()[numbers[-1] - 1].strip()}`" if numbers else "The test"
        return CaseRun(False, f"{line} {crash} {crash.hint}".strip(), crash)
    return CaseRun(True)
