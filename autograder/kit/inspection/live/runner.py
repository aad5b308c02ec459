"""Run the cases of Otter's tests, one at a time."""

import io
import re
from contextlib import redirect_stdout
from dataclasses import replace
from types import FunctionType

from ...protocol.live import CaseCode, CaseRun
from ..objects import Objects
from ..source import Namespace
from .doctests import run_doctest
from .functions import run_function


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
        functions = (each for each in values if isinstance(each, FunctionType))
        is_unattempted = Objects(self._namespace).is_unattempted
        return any(each is ... for each in values) or any(map(is_unattempted, functions))

    def _run(self, code: CaseCode) -> CaseRun:
        if code.kind == "doctest":
            return run_doctest(code.source, self._namespace)
        with redirect_stdout(io.StringIO()):
            return run_function(code, self._test_file, self._namespace)
