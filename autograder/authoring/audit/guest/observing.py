"""Run a version of an answer under a given seed, and take down all that it does."""

import contextlib
import copy
import io
import itertools
import math
import numbers
import random
import signal
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Set
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from autograder.authoring.audit.guest.figures import drawn

FILE = "<answer>"
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
# What a run did, by part: its result, what it printed, the title of its plot and so on.
Behaviour = dict[str, Any]


class Incomparable(Exception):
    """A result is an object that has no plain form."""


class TooSlow(BaseException):
    pass


class Version:
    """An answer, with a copy of the notebook's variables to itself."""

    def __init__(self, source: str, notebook: dict[str, Any], line: int = 0) -> None:
        self.source, self.notebook, self.line = source, notebook, line
        # Whether `line` has run.
        self.reached = not line
        self.namespace: dict[str, Any] = {}
        self._generators: dict[str, Any] = {}

    def load(self, names: list[str], seed: int, seconds: float) -> Behaviour:
        """Run the answer's cell. Its result is the values among `names`."""
        public = {k: v for k, v in self.notebook.items() if not k.startswith("_")}
        self.namespace = {k: _own_copy(v) if k in self.source else v for k, v in public.items()}
        self._generators = {k: v for k, v in public.items() if isinstance(v, GENERATORS)}

        def run() -> Any:
            exec(compile(self.source, FILE, "exec"), self.namespace)
            given = [self.namespace[name] for name in names]
            values = [v for v in given if isinstance(v, type) or not callable(v)]
            return values[0] if len(values) == 1 else values

        observed = self._observe(run, seed, seconds)
        # A generator gets its seed by its name, also where the answer made a new one of that name.
        own = {k: v for k, v in self.namespace.items() if isinstance(v, GENERATORS)}
        self._generators = {f"{k} above": v for k, v in self._generators.items()} | own
        return observed

    def call(self, name: str, invocation: Any, seed: int, seconds: float) -> Behaviour:
        args, kwargs = copy.deepcopy(invocation)
        observed = self._observe(lambda: self.namespace[name](*args, **kwargs), seed, seconds)
        with contextlib.suppress(Incomparable):
            observed["arguments"] = flat((args, kwargs))
        return observed

    def _observe(self, run: Callable[[], Any], seed: int, seconds: float) -> Behaviour:
        printed = io.StringIO()
        try:
            with (
                _seeded(seed, self._generators),
                contextlib.redirect_stdout(printed),
                _time_limit(seconds),
                self._watching(),
            ):
                result = flat(run())
        except Incomparable:
            raise
        except (Exception, TooSlow) as error:
            drawn()
            return {"error": type(error).__name__}
        parts = {part: flat(value) for part, value in drawn().items()}
        return {"result": result, "printed": printed.getvalue(), **parts}

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        def trace(frame: FrameType, *_: Any) -> Any:
            if frame.f_code.co_filename != FILE:
                return None
            self.reached = self.reached or frame.f_lineno == self.line
            return None if self.reached else trace

        sys.settrace(None if self.reached else trace)
        try:
            yield
        finally:
            sys.settrace(None)


def _own_copy(value: Any) -> Any:
    if not isinstance(value, (*GENERATORS, ModuleType)):
        with contextlib.suppress(Exception):
            return copy.deepcopy(value)
    return value


@contextlib.contextmanager
def _seeded(seed: int, generators: dict[str, Any]) -> Iterator[None]:
    seeds, usual = itertools.count(seed * 1000), np.random.default_rng
    random.seed(next(seeds))
    np.random.seed(next(seeds))
    for name, each in generators.items():
        own = zlib.crc32(f"{name} {seed}".encode())
        if isinstance(each, np.random.Generator):
            each.bit_generator.state = type(each.bit_generator)(own).state
        else:
            each.seed(own)
    vars(np.random)["default_rng"] = lambda seed=None: usual(next(seeds) if seed is None else seed)
    try:
        yield
    finally:
        vars(np.random)["default_rng"] = usual


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TooSlow

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def flat(value: Any) -> Any:
    """Numbers and text in nested lists. Labels stay, and the kind of container does not."""
    if value is None or isinstance(value, str | numbers.Number):
        return value
    if type(value).__module__.startswith("matplotlib"):
        return None
    if hasattr(value, "iloc"):
        return flat([list(map(list, value.axes)), value.to_numpy()])
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if value.dtype.kind in "biuf" else flat(value.tolist())
    if isinstance(value, Mapping | Set):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted(map(flat, items), key=repr)
    if isinstance(value, list | tuple | range | Iterator):
        return [flat(each) for each in value]
    if type(value).__module__.split(".")[0] in ("datetime", "pandas") and not callable(value):
        return flat(value.tolist()) if hasattr(value, "tolist") else repr(value)
    raise Incomparable


def same(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return one == other or (len(one) == len(other) and all(map(same, one, other)))
    if isinstance(one, float) or isinstance(other, float):
        with contextlib.suppress(TypeError, OverflowError):
            both_nan = math.isnan(one) and math.isnan(other)
            return both_nan or math.isclose(one, other, rel_tol=1e-11, abs_tol=1e-300)
    return bool(one == other)
