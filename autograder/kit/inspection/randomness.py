"""Count the random numbers that one call draws, by how far its generators have moved on.

The count is an upper bound, or unknown: a call whose randomness can't all be seen is given the
benefit of the doubt. Numbers drawn on lines that lead nowhere are left out of it.
"""

import ast
import copy
import gc
import random
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..names import find_bound
from ..plain import plain
from .source import Namespace, definition

# A decimal takes 64 random bits. Code that names one of these may take fewer for each number.
NARROW_DRAWS = dict.fromkeys(("int16", "uint16", "bytes", "randbytes"), 16) | dict.fromkeys(
    ("integers", "randint", "randrange", "random_integers", "getrandbits", "choice", "float32"), 32
)
# Unseen randomness repeats even a coin flip this often with a chance under 1e-9.
REPLAYS = 32
SEED_NUMBERS = 20
SEEDING = frozenset({"Generator", "RandomState", "Random", "random_state", "seed", "manual_seed"})
MAX_NEW_GENERATORS = 50
_default_rng = np.random.default_rng
_GLOBAL_PYTHON = random.random.__self__  # type: ignore[attr-defined]


def count_draws(call: Callable[[], Any], namespace: Namespace, enough: int) -> int | None:
    """Count the numbers that the call drew, if that is surely fewer than `enough`."""
    sources = _find_generators(namespace)
    before = [copy.deepcopy(source) for source in sources]
    seed, watcher = random.Random().getrandbits(64), _Watcher(namespace, sources)
    with _recording_new_generators(namespace, seed) as made, watcher.watching(made):
        result = repr(plain(call()))
    pairs = [*zip(before, sources, strict=True), *made]
    width = min((NARROW_DRAWS.get(name, 64) for name in watcher.names), default=64)
    drawn = sum(_count_bits_used(start, now, enough * width) for start, now in pairs) // width
    # A few numbers may be the seed of a generator that can't be seen, a library's or their own.
    may_seed = watcher.names & SEEDING or watcher.lines >= enough / 2
    if (
        drawn >= enough
        or len(made) == MAX_NEW_GENERATORS
        or (0 < drawn <= SEED_NUMBERS and may_seed)
        or (watcher.has_diverted and not drawn)
    ):
        return None
    # The count holds only if the generators that were seen decide the result.
    for _ in range(REPLAYS):
        for start, source in pairs[: len(sources)]:
            _set_state(source, _state(start))
        with (
            _recording_new_generators(namespace, seed) as made,
            watcher.watching(made) if watcher.has_diverted else nullcontext(),
        ):
            if repr(plain(call())) != result:
                return None
    return drawn


def _state(source: Any) -> Any:
    return source.getstate() if isinstance(source, random.Random) else source.state


def _set_state(source: Any, state: Any) -> None:
    if isinstance(source, random.Random):
        source.setstate(state)
    else:
        source.state = state


def _find_generators(namespace: Namespace) -> list[Any]:
    """Find the generators within a few steps of the notebook's names."""
    found: dict[int, Any] = {}
    global_numpy = np.random.get_bit_generator()  # type: ignore[attr-defined]
    level = [global_numpy, _GLOBAL_PYTHON, *namespace.values()]
    for _ in range(3):
        following: list[Any] = []
        for value in level:
            if isinstance(value, np.random.Generator | np.random.RandomState):
                # A RandomState has no public name for its bit generator.
                parts = gc.get_referents(value)
                value = next((p for p in parts if isinstance(p, np.random.BitGenerator)), None)
            if isinstance(value, np.random.BitGenerator) or type(value) is random.Random:
                found[id(value)] = value
            elif isinstance(value, FunctionType):
                following += [*(value.__defaults__ or ()), *(value.__closure__ or ())]
            elif not isinstance(value, ModuleType | type):
                following += gc.get_referents(value)[:20]
        level = following
    return list(found.values())


@contextmanager
def _recording_new_generators(namespace: Namespace, seed: int) -> Iterator[list[tuple[Any, Any]]]:
    """Yields each generator that `default_rng` makes, as it started and as it is."""
    made: list[tuple[Any, Any]] = []
    entropy = seed

    def default_rng(seed: Any = None) -> np.random.Generator:
        if (
            isinstance(seed, np.random.Generator | np.random.BitGenerator)
            or len(made) == MAX_NEW_GENERATORS
        ):
            return _default_rng(seed)
        generator = _default_rng([entropy, len(made)] if seed is None else seed)
        made.append((copy.deepcopy(generator.bit_generator), generator.bit_generator))
        return generator

    scopes = (vars(np.random), namespace)
    places = [(s, name) for s in scopes for name, value in s.items() if value is _default_rng]
    for scope, name in places:
        scope[name] = default_rng
    try:
        yield made
    finally:
        for scope, name in places:
            scope[name] = _default_rng


def _count_bits_used(start: Any, now: Any, most: int) -> int:
    """Find where the generator's next words stand in the stream that it began with; `most` if beyond."""
    width = 32 if isinstance(start, random.Random | np.random.MT19937) else 64
    following = _peek_words(now, 2)
    # Most generators have not moved, or hardly, and a short look finds those.
    for length in (SEED_NUMBERS, most // width):
        stream = _peek_words(start, length + 2)
        places = np.flatnonzero((stream[:-1] == following[0]) & (stream[1:] == following[1]))
        if places.size:
            return int(places[0]) * width
    return most


def _peek_words(source: Any, count: int) -> Any:
    twin = copy.deepcopy(source)
    if isinstance(twin, random.Random):
        return np.frombuffer(twin.randbytes(4 * count), "<u4")
    return twin.random_raw(count)


class _Watcher:
    """The names in the student's code that ran, and how many of its lines ran.

    Unused lines draw from other streams. So their numbers are not counted, and if one of them
    does reach the result after all, a replay gives another result.
    """

    def __init__(self, namespace: Namespace, sources: list[Any]) -> None:
        self.has_diverted = False
        self._sources = sources
        self._unused: dict[int, set[int]] = {}
        self._diverted_in: FrameType | None = None
        self._other_states: dict[Any, Any] = {}
        self._swapped: list[Any] = []
        self.names: set[str] = set()
        self.lines = 0
        self._namespace = namespace

    @contextmanager
    def watching(self, made: list[tuple[Any, Any]]) -> Iterator[None]:
        self._made = made
        tracer = sys.gettrace()
        sys.settrace(self._on_event)
        try:
            yield
        finally:
            sys.settrace(tracer)

    def _on_event(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self._namespace:
            return None
        self.lines += self._diverted_in is None
        if event == "call" and id(code := frame.f_code) not in self._unused:
            node = definition(code)
            numbers = [
                name for name, value in frame.f_locals.items() if type(value) in (int, float)
            ]
            is_def = isinstance(node, ast.FunctionDef)
            self._unused[id(code)] = find_unused_lines(node, numbers) if is_def else set()  # type: ignore[arg-type]
            # A function may have been imported under another name.
            known = [getattr(self._namespace.get(name), "__name__", "") for name in code.co_names]
            keywords = [name for const in code.co_consts if type(const) is tuple for name in const]
            named = (*code.co_names, *code.co_consts, *keywords, *known)
            self.names.update(word for word in named if isinstance(word, str))
        is_unused = event == "line" and frame.f_lineno in self._unused[id(frame.f_code)]
        if is_unused and self._diverted_in is None:
            self._diverted_in, self.has_diverted = frame, True
            self._swapped = [*self._sources, *(now for _, now in self._made)]
            self._swap_streams()
        elif frame is self._diverted_in and not is_unused and event != "exception":
            self._diverted_in = None
            self._swap_streams()
        return self._on_event

    def _swap_streams(self) -> None:
        for source in self._swapped:
            other = self._other_states.get(source) or _state(type(source)())
            self._other_states[source] = _state(source)
            _set_state(source, other)


BLOCKS = (ast.For, ast.While, ast.If)
PLAIN = (*BLOCKS, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass)


def find_unused_lines(function: ast.FunctionDef, numbers: Collection[str]) -> set[int]:
    """Find the lines whose values never reach the result. `numbers` are names that hold one."""
    if any(isinstance(node, ast.Global | ast.Nonlocal | ast.Yield) for node in ast.walk(function)):
        return set()
    changeable = find_bound(ast.iter_child_nodes(function)) - set(numbers)
    unused = list(_statements(function.body))
    needed: set[str] = set()
    kept: set[int] = set()
    while used := [
        line_of_code for line_of_code in unused if _matters(line_of_code, needed, changeable)
    ]:
        for statement in used:
            unused.remove(statement)
            for part in _own_parts(statement):
                needed |= _names(part)
                kept |= _lines(part) | {statement.lineno}
    return {line for line_of_code in unused for line in _lines(line_of_code)} - kept


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if isinstance(statement, BLOCKS):
            yield from _statements(statement.body + statement.orelse)


def _own_parts(statement: ast.stmt) -> list[ast.AST]:
    if isinstance(statement, BLOCKS):
        return [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
    return [statement]


def _matters(statement: ast.stmt, needed: set[str], changeable: set[str]) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, ast.stmt) and not isinstance(node, PLAIN):
            return True
        if _is_stored(node) and (type(node) is not ast.Name or node.id in needed):
            return True
        # A call on a line of its own is there to change something, as `hits.append(x)` does.
        if isinstance(node, ast.Expr) and _names(node) & changeable:
            return True
    return False


def _is_stored(node: ast.AST) -> bool:
    is_target = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    return is_target and isinstance(node.ctx, ast.Store)  # type: ignore[attr-defined]


def _names(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(name):
            return {name}
        case ast.BinOp(ast.Constant(0), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.Constant(0)):
            return set()
    return {name for part in ast.iter_child_nodes(node) for name in _names(part)}


def _lines(node: ast.AST) -> set[int]:
    return set(range(node.lineno, node.end_lineno + 1))  # type: ignore[attr-defined]
