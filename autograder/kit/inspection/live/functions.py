"""Run a case that is a function, which names what it needs as parameters and fails by raising."""

import inspect
import traceback
from dataclasses import replace
from typing import Any

from ...protocol.live import CaseCode, CaseRun
from ..crashes import explain
from ..source import Namespace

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
