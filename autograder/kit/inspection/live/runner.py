"""Run the cases of Otter's tests, one at a time."""

import io
from contextlib import redirect_stdout

from ...protocol.live import CaseCode, CaseRun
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
        if code.kind == "doctest":
            return run_doctest(code.source, self._namespace)
        with redirect_stdout(io.StringIO()):
            return run_function(code, self._test_file, self._namespace)
