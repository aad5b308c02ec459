"""See what a test changes in a copy of the notebook, which the notebook itself then lacks."""

import builtins
import decimal
import inspect
import logging
import os
import pickle
import random
import sys
import tempfile
import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from matplotlib import rcParams

from autograder.sandbox.wire.messages import Effects

_numpy_state, _python_state = np.random.get_state, random.getstate
# Code that uses one of these may reach any name.
REFLECTION = frozenset({"eval", "exec", "globals"})


class Snapshot:
    """The notebook's names, its random generators, and all that `names` lead to."""

    def __init__(self, namespace: dict[str, Any], names: Collection[str]) -> None:
        self._namespace = namespace
        self._bound = dict(namespace)
        self._values = [namespace[name] for name in sorted(names) if name in namespace]
        self._content = _checksum(self._values, namespace)
        self._settings = _settings()
        # After a test's own `import a.b`, a later one may use `a.b` with no import.
        self._modules = {*sys.modules} if "import" in names else None
        self._random = _random_state()

    def effects(self) -> Effects:
        before, now, missing = self._bound, self._namespace, object()
        names = [name for name in {*before, *now} if isinstance(name, str)]
        rebound = [
            name for name in names if before.get(name, missing) is not now.get(name, missing)
        ]
        mutated = self._content is None or self._content != _checksum(self._values, now)
        mutated = mutated or self._settings != _settings()
        if self._modules is not None:
            late = sys.modules.keys() - self._modules
            mutated = mutated or any(name.rpartition(".")[0] in self._modules for name in late)
        return Effects(rebound, mutated, self._random, self._random != _random_state())


def _settings() -> object:
    """What a test may set for the whole process, and a later test's result may depend on."""
    pandas = sys.modules.get("pandas._config.config")
    context = decimal.getcontext()
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return (
        repr((np.get_printoptions(), np.geterr(), getattr(pandas, "_global_config", None))),
        (context.prec, context.rounding, sys.getrecursionlimit(), [*sys.path], Path.cwd()),
        [id(value) for value in dict.values(rcParams)],
        dict(os.environ),
        [each for each in warnings.filters if each[0] == "error"],
        _members(builtins),
        [(each, each.level) for each in loggers if isinstance(each, logging.Logger) and each.level],
    )


def _members(module: ModuleType) -> list[int]:
    """Changes when a test puts something of its own in a library, but not on a late import."""
    public = (value for name, value in vars(module).items() if not name.startswith("_"))
    return [id(value) for value in public if not isinstance(value, ModuleType)]


def _random_state() -> int:
    return zlib.crc32(pickle.dumps((_numpy_state(), _python_state())))


class _Checksum(pickle.Pickler):
    """Pickle names a function or a class. This follows the student's own to what they use."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(self, protocol=5)
        self.value = 0
        self.waiting: list[Any] = []
        self._namespace = namespace
        # The student's scratch folder, wherever their code has moved to since.
        self._folder = str(Path(tempfile.gettempdir()).resolve())

    def write(self, data: Any) -> None:
        self.value = zlib.crc32(
            data.raw() if isinstance(data, pickle.PickleBuffer) else data, self.value
        )

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and self._is_own(value.__globals__):
            self.waiting.append([*self._used_by(value)])
        elif isinstance(value, ModuleType) and self._is_own(vars(value)):
            self.waiting.append({k: v for k, v in vars(value).items() if not k.startswith("__")})
        elif isinstance(value, ModuleType):
            self.waiting.append(_members(value))
        elif isinstance(value, type) and self._is_own_class(value):
            own = {
                name: member
                for name, member in vars(value).items()
                if not name.startswith(("__", "_abc_")) or isinstance(member, FunctionType)
            }
            self.waiting.append([own, value.__bases__])
        elif isinstance(value, property):
            self.waiting.append([value.fget, value.fset, value.fdel])
        elif isinstance(value, staticmethod | classmethod):
            self.waiting.append(value.__func__)
        elif self._wraps_own(value):
            self.waiting.append([value.__wrapped__, getattr(value, "cache_info", tuple)()])
        elif not (isinstance(value, FunctionType) and value.__name__ == "<lambda>"):
            return NotImplemented
        return int, ()

    def _is_own(self, names: dict[str, Any]) -> bool:
        """Whether these are the names of the notebook, or of a module beside it."""
        return names is self._namespace or str(names.get("__file__")).startswith(self._folder)

    def _wraps_own(self, value: Any) -> bool:
        """As a library's decorator does, such as `functools.cache`."""
        inner = inspect.unwrap(value) if callable(value) else value
        is_function = inner is not value and isinstance(inner, FunctionType)
        return is_function and self._is_own(inner.__globals__)

    def _is_own_class(self, value: type) -> bool:
        module = sys.modules.get(value.__module__)
        return value.__module__ == "__main__" or self._is_own(getattr(module, "__dict__", {}))

    def _used_by(self, function: FunctionType) -> Iterator[Any]:
        yield function.__defaults__, function.__kwdefaults__, vars(function)
        yield from (cell.cell_contents for cell in function.__closure__ or ())
        codes = [function.__code__]
        for code in codes:
            if REFLECTION.intersection(code.co_names):
                raise pickle.PicklingError(function.__name__)
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
            yield from (function.__globals__.get(name) for name in code.co_names)


def _checksum(values: list[Any], namespace: dict[str, Any]) -> int | None:
    """None if something can't be looked into, such as a generator or an open file."""
    checksum = _Checksum(namespace)
    checksum.waiting.append(values)
    with suppress(Exception):
        for each in checksum.waiting:
            checksum.dump(each)
        return checksum.value
    return None
