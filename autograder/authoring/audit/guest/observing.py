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
from collections.abc import Callable, Iterator, Mapping, Set
from types import FrameType, ModuleType
from typing import Any

import numpy as np

FILE = "<answer>"
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
# What a run did, by part: its result, what it printed, the title of its plot and so on.
Observed = dict[str, Any]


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
        self._generators: list[Any] = []

    def load(self, names: list[str], seed: int, seconds: float) -> Observed:
        """Run the answer's cell. Its result is the values among `names`."""
        public = {k: v for k, v in self.notebook.items() if not k.startswith("_")}
        self.namespace = {k: _own_copy(v) if k in self.source else v for k, v in public.items()}
        self._generators = [v for v in public.values() if isinstance(v, GENERATORS)]

        def run() -> dict[str, Any]:
            exec(compile(self.source, FILE, "exec"), self.namespace)
            given = {name: self.namespace[name] for name in names}
            return {k: v for k, v in given.items() if isinstance(v, type) or not callable(v)}

        observed = self._observe(run, seed, seconds)
        self._generators += [v for v in self.namespace.values() if isinstance(v, GENERATORS)]
        self._generators = list({id(each): each for each in self._generators}.values())
        return observed

    def call(self, name: str, invocation: Any, seed: int, seconds: float) -> Observed:
        args, kwargs = copy.deepcopy(invocation)
        observed = self._observe(lambda: self.namespace[name](*args, **kwargs), seed, seconds)
        with contextlib.suppress(Incomparable):
            observed["arguments"] = flat((args, kwargs))
        return observed

    def _observe(self, run: Callable[[], Any], seed: int, seconds: float) -> Observed:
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
            _drawn()
            return {"error": type(error).__name__}
        return {"result": result, "printed": printed.getvalue(), **_drawn()}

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
def _seeded(seed: int, generators: list[Any]) -> Iterator[None]:
    seeds, usual = itertools.count(seed * 1000), np.random.default_rng
    random.seed(next(seeds))
    np.random.seed(next(seeds))
    for each in generators:
        if isinstance(each, np.random.Generator):
            each.bit_generator.state = type(each.bit_generator)(next(seeds)).state
        else:
            each.seed(next(seeds))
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


def _drawn() -> Observed:
    """What the open figures show. They are closed."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) is None or not pyplot.get_fignums():
        return {}
    panels = [axes for number in pyplot.get_fignums() for axes in pyplot.figure(number).axes]
    panels = [axes for axes in panels if axes.has_data()]
    drawn = {
        "data": [_marks(axes) for axes in panels],
        "scales": [[axes.get_xscale(), axes.get_yscale()] for axes in panels],
        "labels": [text for a in panels for text in (a.get_xlabel(), a.get_ylabel()) if text],
        "title": [axes.get_title() for axes in panels if axes.get_title()],
        "legend": [t.get_text() for a in panels if a.legend_ for t in a.legend_.get_texts()],
        "words": [text.get_text() for axes in panels for text in axes.texts],
        "aspect": [axes.get_aspect() for axes in panels if axes.get_aspect() != "auto"],
        "limits": [[a.get_xlim(), a.get_ylim()] for a in panels if not a.get_autoscale_on()],
    }
    pyplot.close("all")
    return {part: flat(value) for part, value in drawn.items()}


def _marks(axes: Any) -> list[Any]:
    return [
        [line.get_xydata() for line in axes.lines],
        [each.get_patch_transform().transform(each.get_path().vertices) for each in axes.patches],
        [image.get_array() for image in axes.images],
        [
            [c.get_offsets(), c.get_array(), c.get_facecolor(), [p.vertices for p in c.get_paths()]]
            for c in axes.collections
        ],
    ]
