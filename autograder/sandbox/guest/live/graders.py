"""Stand in for the student's `grader`, ours or Otter's. The real checks are the grader's to run."""

import builtins
import sys
from collections.abc import Callable
from types import ModuleType

from autograder.kit.protocol import DeclaredCase

MAX_CHECKS = 1_000
# What `grader.check` has been asked for since the grader last heard.
_asked: list[str] = []


class _Grader:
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
    """Otter itself takes seconds to import, and its `export` far longer to run."""
    vars(builtins)["grader"] = _Grader()
    tests = _module("otter.test_files", test_case=DeclaredCase)
    _module("otter.test_files.exception_test", test_case=DeclaredCase)
    _module("otter", Notebook=_Grader, test_files=tests, __version__="7")
    _module("selfcheck", Notebook=_Grader)


def _module(name: str, **contents: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents)
    return module
