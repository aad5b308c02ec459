"""What Otter's tests need in the student's process: a `grader`, and a way to run a case."""

import builtins
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.kit.inspection.cases import CaseRunner
from autograder.kit.protocol import CaseCode, CaseRun, DeclaredCase
from autograder.sandbox.guest.display import Screen
from autograder.sandbox.guest.seeds import renew_entropy
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Outputs

MAX_CHECKS = 1_000
# What `grader.check` has been asked for since the grader last heard.
_asked: list[str] = []


class _Grader:
    """Stands in for the student's `grader`, ours or Otter's. It only notes what is asked."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def check(self, question: object = "", *_: object, **__: object) -> None:
        if isinstance(question, str) and len(_asked) < MAX_CHECKS:
            _asked.append(question[:200])

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None


def take_checks() -> list[str]:
    asked, _asked[:] = [*_asked], []
    return asked


def install_graders() -> None:
    """Install the stand-ins. Otter takes seconds to import, and far longer to `export`."""
    vars(builtins)["grader"] = _Grader()
    tests = _install_module("otter.test_files", test_case=DeclaredCase)
    _install_module("otter.test_files.exception_test", test_case=DeclaredCase)
    _install_module("otter", Notebook=_Grader, test_files=tests, __version__="7")
    _install_module("selfcheck", Notebook=_Grader)


def _install_module(name: str, **contents: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents)
    return module


class Cases:
    """Runs the cases of tests in this process, with nothing shown."""

    def __init__(self, namespace: dict[str, Any], screen: Screen) -> None:
        self._runner = CaseRunner(namespace)
        self._screen = screen

    def run(self, code: CaseCode, is_first: bool) -> CaseRun:
        renew_entropy(code.source)
        screen = self._screen
        outputs, renders = screen.outputs, screen.renders
        # Some of what a test may ask of a figure, such as its colours, is set when it is drawn.
        screen.outputs, screen.renders = Outputs(Limits()), True
        try:
            return self._runner.run(code, is_first)
        finally:
            screen.outputs, screen.renders = outputs, renders
