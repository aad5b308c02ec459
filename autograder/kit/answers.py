"""A check's view of the student's notebook: `student.name` is whatever they stored as `name`."""

import math
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from .plain import MAX_DEPTH, MAX_ITEMS, Opaque, holds_keys
from .protocol import (
    Arguments,
    Calls,
    Crash,
    Kept,
    Keywords,
    Limit,
    Lookup,
    Observed,
    Panel,
    Probe,
    Stopped,
    with_leaves,
)
from .verdicts import Facts, Failure, Mistake, Mistakes, Raises
from .wording import brief_crash, count, one_line, quote, show, show_call

# Judges an answer against what is right, and is told the known mistakes.
Judge = Callable[[Any, Mistakes], None]


@dataclass(frozen=True)
class Plot:
    call: str
    panels: list[Panel]
    judging: "Judging"
    has_strays: bool = False
    # The function that drew it, if one did.
    answer: "Answer | None" = None
    # The figures on which a check has found the data that it asked for.
    data_figures: set[int] = field(default_factory=set)

    @property
    def places(self) -> list[tuple[int, tuple[float, float]]]:
        """The places of the panels, in reading order."""
        return sorted({(panel.figure, panel.place) for panel in self.panels})

    @property
    def data_panels(self) -> list[Panel]:
        return [panel for panel in self.panels if panel.figure in self.data_figures] or self.panels

    def panel(self, number: int) -> "Plot":
        """Give one panel alone. They are counted from 1, in reading order."""
        if number < 1:
            raise ValueError("panels are counted from 1")
        if number > len(places := self.places):
            has = count(len(places), "panel")
            raise Failure(f"{self.call} has {has} with data, so there is no panel {number}.")
        panels = [p for p in self.panels if (p.figure, p.place) == places[number - 1]]
        return replace(
            self, call=f"{self.call} (panel {number})", panels=panels, data_figures=set()
        )

    def judge(self, verb: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
        self.judging.judge(verb, self.answer.name if self.answer else "", judge, right, mistakes)


# The most that a right answer's chance of failing one question can be.
FALSE_FAIL_BOUND = 1e-9


@dataclass(frozen=True)
class Suspicion:
    """A known mistake that an answer may have, and where a check listed it."""

    mistake: Mistake
    verb: str
    name: str


@dataclass
class Tally:
    """What the judges note as they go, for the verdict and for their own budgets."""

    random_tests: int = 0
    calls: int = 0
    has_choice: bool = False
    order_assumed: bool = False
    # The names whose form was checked, and those whose value was.
    form_checked: set[str] = field(default_factory=set)
    value_checked: set[str] = field(default_factory=set)
    few_draws: list[str] = field(default_factory=list)
    # The mistakes with credit that a wrong result fits.
    suspicions: list[Suspicion] = field(default_factory=list)
    # The plain results that calls have given the running check, each with its call's wording.
    returned: list[tuple[Any, str]] = field(default_factory=list)


@dataclass
class Judging:
    """What the checks of one question share."""

    probe: Probe
    seed: int
    # Time for sampling random functions, and the time after which one call is stopped.
    draw_seconds: float
    call_seconds: float
    alpha: float = FALSE_FAIL_BOUND
    # Whether small changes to a wrong answer are tried, to find a hint.
    repairs: bool = True
    # Whether a known mistake earns its part credit, which takes the checks' time once more.
    credits: bool = True
    # Whether the running check is public, and so quick. Hidden ones have the full power.
    public: bool = False
    # Whether the checks are run again on a variant of the answer, or with a mistake as the right one.
    is_trial: bool = False
    assumed: Suspicion | None = None
    found: dict[str, Lookup] = field(default_factory=dict)
    plots: dict[tuple[str, bytes], Plot] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    @property
    def is_first_run(self) -> bool:
        """Whether a failure will be shown. In any other run, all that matters is that it fails."""
        return not (self.is_trial or self.assumed)

    def next_alpha(self) -> float:
        """Give the next test its share of the bound. The shares 1/2, 1/6, 1/12, ... add up to 1."""
        self.tally.random_tests += 1
        return self.alpha / (self.tally.random_tests * (self.tally.random_tests + 1))

    def call_that_gave(self, value: Any) -> str:
        return next((call for result, call in reversed(self.tally.returned) if result is value), "")

    def start_again(self, **changes: Any) -> "Judging":
        """Make one for another run of the same checks, with a new allowance of time."""
        seconds = self.probe.seconds + self.draw_seconds
        return replace(self, draw_seconds=seconds, tally=Tally(), **changes)

    def judge(self, verb: str, name: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
        """Judge an answer, and note the mistakes with credit that a wrong one may have.

        When the checks are run again for such a mistake, it takes the place of what is right.
        """
        if not (assumed := self.assumed):
            try:
                return judge(right, mistakes)
            except Failure as failure:
                may_earn = self.credits and not self.is_trial and any(m.credit for m in mistakes)
                if failure.facts and may_earn:
                    fitting = (m for m in failure.facts.find_mistakes() if m.credit)
                    self.tally.suspicions += [Suspicion(mistake, verb, name) for mistake in fitting]
                raise
        stand_ins = [m.wrong for m in mistakes if m.is_example and m.hint == assumed.mistake.hint]
        if not stand_ins and (verb, name) == (assumed.verb, assumed.name):
            if self.public:
                # The mistake is a hidden check's own, and may have no meaning for these calls.
                return None
            stand_ins = [assumed.mistake.wrong] if callable(assumed.mistake.wrong) else []
        *others, last = stand_ins or [right]
        for stand_in in others:
            with suppress(Failure):
                return judge(stand_in, ())
        return judge(last, ())


# So that `expect` can tell which call a plain result came from.
RUNNING: ContextVar[Judging | None] = ContextVar("running", default=None)


# Of one value. Each page is a message within the channel's own bounds.
MAX_PAGES = 1_000
MAX_BYTES = 500 * 2**20


def longest(data: Any) -> int:
    """Give the greatest length of anything in some plain data."""
    if isinstance(data, list | dict):
        items = data.values() if isinstance(data, dict) else data
        return max([len(data), *(longest(i) for i in items if type(i) not in (int, float))])
    if isinstance(data, np.ndarray | pd.DataFrame):
        return int(max(data.shape))
    return len(data) if isinstance(data, str | set | pd.Series) else 0


class Pages:
    def __init__(self, probe: Probe, most_rows: float) -> None:
        self._probe = probe
        self._most_rows = most_rows
        self._pages = self._bytes = 0

    def fill_in(self, data: Any, depth: int = 0) -> Any:
        """Read in each part of `data` that was left out, unless it has more rows than wanted."""
        return (
            with_leaves(data, lambda part: self._read(part, depth)) if depth < MAX_DEPTH else data
        )

    def _read(self, part: Any, depth: int) -> Any:
        if not (isinstance(part, Opaque) and 0 < part.rows <= self._most_rows):
            return part
        pages, start, rows = list[Any](), 0, 5 * MAX_ITEMS
        # The student's process may send anything as a page.
        with suppress(TypeError, ValueError):
            while self._pages < MAX_PAGES and self._bytes <= MAX_BYTES:
                page = self._probe.page(part.key, start, rows)
                self._pages, self._bytes = self._pages + 1, self._bytes + _bytes_of(page.data)
                if isinstance(page.data, Opaque) or page.rows < 1:
                    break
                pages.append(self.fill_in(page.data, depth + 1))
                start, rows = start + page.rows, page.rows
                if start >= part.rows:
                    return _joined(pages)
        return Opaque(f"{part.description}, which is more than a check can read")


def _bytes_of(data: Any) -> int:
    if isinstance(data, pd.DataFrame | pd.Series):
        return int(np.sum(data.memory_usage(deep=True)))
    if isinstance(data, dict):
        data = [*data, *data.values()]
    if isinstance(data, np.ndarray) and not data.dtype.hasobject:
        return data.nbytes
    is_container = isinstance(data, list | set | tuple | np.ndarray)
    return sys.getsizeof(data) + (sum(map(_bytes_of, data)) if is_container else 0)


def _joined(parts: list[Any]) -> Any:
    match parts[0]:
        case pd.DataFrame() | pd.Series():
            return pd.concat(parts)
        case np.ndarray():
            return np.concatenate(parts)
        case str():
            return "".join(parts)
        case dict():
            return {key: item for part in parts for key, item in dict(part).items()}
        case set():
            return set().union(*parts)
    return [item for part in parts for item in part]


@dataclass(frozen=True)
class Answer:
    # How messages name it: `total`, `model.coef_` or `Stack().size`.
    name: str
    judging: Judging
    # Given for all but the notebook's own names, which are looked up when first needed.
    found: Lookup | None = None
    # Whether a call that the check made gave it, or gave the object that it is part of.
    from_call: bool = False

    @property
    def key(self) -> str:
        """What the probe knows it by."""
        if self.found:
            return self.found.key
        # A variant of the answer may stand in for it.
        found = self.judging.found.get(self.name)
        return found.key if found and found.key else self.name

    @property
    def value(self) -> Any:
        """The student's value, as plain data."""
        return self.value_up_to(math.inf)

    def value_up_to(self, rows: float) -> Any:
        found = self.look_up()
        if found.kind == "function":
            hint = "To get a function's result, call it: put brackets after its name."
            raise Failure(f"`{self.name}` is a function; it should be a value.", hint, "absent")
        return self.in_full(found.value, rows)

    def in_full(self, data: Any, rows: float = math.inf) -> Any:
        """Read the large parts of a value or a result, if they have at most so many rows."""
        if not holds_keys(data):
            return data
        with within_limits(self.judging, f"Reading `{self.name}`") as probe:
            return Pages(probe, rows).fill_in(data)

    def part(self, part: Any, *, is_item: bool) -> "Answer":
        """Give an attribute or an item, as it is now."""
        whole = self.look_up()
        name = f"{self.name}[{show(part)}]" if is_item else f"{self.name}.{part}"
        with within_limits(self.judging, f"Reading `{name}`") as probe:
            found = probe.reach(self.key, part, is_item)
        if found.crash:
            self.crashed(f"`{name}`", found.crash)
        if found.kind == "missing":
            what = f" is {quote(whole.value)}, which" if whole.kind == "value" else ""
            lacks = f"item {show(part)}" if is_item else f"`{part}`"
            hint = _spelling_hint(found)
            if isinstance(whole.value, Opaque) and str(part)[-1:] == "_" != str(part)[:1]:
                hint = "A model has that only after its `fit` has been called."
            raise Failure(f"`{self.name}`{what} has no {lacks}.", hint)
        return Answer(name, self.judging, found, self.from_call)

    def plot(self, arguments: Arguments) -> Plot:
        # Several checks often look at the same plot, and drawing it is slow.
        key = (self.key, pickle.dumps(arguments))
        if key not in self.judging.plots:
            call = show_call(self.name, arguments)
            with self.running(call) as probe:
                drawing = probe.draw(self.key, arguments)
            if drawing.crash:
                self.crashed(call, drawing.crash)
            if not drawing.panels:
                hint = "Do the drawing inside the function, on a figure that is made there too."
                raise Failure(f"{call} drew nothing.", hint)
            plot = Plot(call, drawing.panels, self.judging, drawing.has_strays, self)
            self.judging.plots[key] = plot
        return replace(self.judging.plots[key], judging=self.judging)

    def calls(self, arguments: Arguments, times: int = 1) -> Calls:
        with self.running(lambda: show_call(self.name, arguments)) as probe:
            made = probe.call(self.key, arguments, times)
        self.judging.tally.calls += len(made.values)
        return made

    def observe(self, arguments: Arguments, *, report_arguments: bool = False) -> Observed:
        with self.running(lambda: show_call(self.name, arguments)) as probe:
            return probe.observe(self.key, arguments, report_arguments)

    def evaluate(self, call: str, source: str, keys: dict[str, str]) -> Observed:
        """Run a test cell that uses this answer. `call` is how messages name it."""
        self.judging.tally.calls += 1
        with within_limits(self.judging, call, self) as probe:
            return probe.evaluate(source, keys)

    def results(
        self, arguments: Arguments, times: int = 1, mistakes: Sequence[Mistake] = ()
    ) -> list[Any]:
        """Give one or more results. A call that raises or returns nothing fails the check."""
        calls = self.calls(arguments, times)
        if calls.crash:
            self.crashed(show_call(self.name, arguments), calls.crash, mistakes)
        if any(value is None for value in calls.values):
            self.returned_nothing(show_call(self.name, arguments), calls.printed)
        return calls.values

    def returned_nothing(self, call: str, printed: str) -> NoReturn:
        problem, hint = f"{call} returned nothing.", ""
        if line := one_line(printed):
            problem = f"{call} printed {line} but returned nothing."
            hint = "Use `return`: `print` shows a value, but does not hand it back."
        raise Failure(problem, hint, answer=self, symptom="nothing", facts=Facts())

    @contextmanager
    def running(self, call: Any) -> Iterator[Probe]:
        """Use the probe on a function. `call` is its wording, or a function that gives it."""
        found = self.look_up()
        if found.kind != "function" and not (self.from_call and isinstance(found.value, Opaque)):
            problem = f"`{self.name}` is {quote(found.value)}; it should be a function."
            hint = f"Define it with `def`, and don't store a result under the name `{self.name}`."
            raise Failure(problem, hint, "absent")
        with within_limits(self.judging, call, self) as probe:
            yield probe

    def quoted(self, crash: Crash) -> Crash:
        """Give what may be shown of a crash. In a hidden check it could be made of the hidden inputs."""
        return crash if self.judging.public else brief_crash(crash)

    def crashed(self, call: str, crash: Crash, mistakes: Mistakes = ()) -> NoReturn:
        shown = self.quoted(crash)
        raising = (mistake for mistake in mistakes if isinstance(mistake.wrong, Raises))
        facts = Facts([mistake for mistake in raising if mistake.wrong.kind == crash.kind])
        raise Failure(
            f"{call} {shown}", shown.hint, answer=self, symptom="crash", facts=facts, crash=crash
        )

    def look_up(self) -> Lookup:
        if not self.found and self.name not in self.judging.found:
            with within_limits(self.judging, f"Reading `{self.name}`") as probe:
                self.judging.found[self.name] = probe.look_up(self.name)
        found = self.found or self.judging.found[self.name]
        if found.kind == "stub":
            problem = f"`{self.name}` is not attempted yet. Replace the `...`, and run its cell."
            raise Failure(problem, cause="stub")
        if found.kind == "missing":
            problem = f"`{self.name}` is not defined. Keep the name as given, and run its cell."
            raise Failure(problem, _spelling_hint(found), "absent", missing_name=self.name)
        return found


@contextmanager
def within_limits(judging: Judging, doing: Any, answer: Answer | None = None) -> Iterator[Probe]:
    """Use the probe, and fail at a limit. `doing` is its wording, or a function that gives it."""
    try:
        yield judging.probe
    except Stopped as stop:
        problem = f"{doing() if callable(doing) else doing} {stop.what}."
        searched = answer if stop.limit is Limit.TIME else None
        raise Failure(
            problem, stop.advice, "limit", answer=searched, symptom="endless", limit=stop.limit
        ) from stop


def _spelling_hint(found: Lookup) -> str:
    is_named = isinstance(found.value, str) and found.value
    return f"There is a {show(found.value)}: check the spelling." if is_named else ""


# In a result of up to this many items, each can be expected or used as a handle by itself.
MAX_NAMED_PARTS = 100


class Call:
    """In `on`, one call with keyword arguments: `Call([3, 1], reverse=True)`."""

    def __init__(self, /, *by_position: Any, **by_name: Any) -> None:
        given = (*by_position, Keywords(by_name)) if by_name else by_position
        self.arguments: Arguments = with_leaves(given, _as_argument)


def _as_argument(value: Any) -> Any:
    if not isinstance(value, Handle):
        return value
    (answer := answer_of(value)).look_up()
    return Kept(answer.key, answer.name)


def argument_lists(on: Iterable[Any]) -> list[Arguments]:
    """Read `on`: a tuple is a call's several arguments, and anything else is its only one."""
    calls = [call if isinstance(call, Call | tuple) else (call,) for call in on]
    if not calls:
        raise ValueError("`on` lists no calls")
    return [(call if isinstance(call, Call) else Call(*call)).arguments for call in calls]


class Handle:
    """Stands for something of the student's, which stays in their process.

    Its attributes and items are handles too. A call gives plain data or, for an object, a handle.
    """

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    @property
    def value(self) -> Any:
        """As plain data."""
        return _equal_to_tuples(self._answer.value)

    def plot(self, /, *by_position: Any, **by_name: Any) -> Plot:
        """Give what one call draws."""
        return self._answer.plot(Call(*by_position, **by_name).arguments)

    def attribute(self, name: str) -> "Handle":
        """Reach an attribute, even one whose name a handle has itself, such as `value` and `__len__`."""
        return Handle(self._answer.part(name, is_item=False))

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("__") or name == "_answer":
            raise AttributeError(f'for this name, write `.attribute("{name}")`')
        return self.attribute(name)

    def __getitem__(self, key: Any) -> "Handle":
        return Handle(self._answer.part(key, is_item=True))

    def __call__(self, /, *by_position: Any, **by_name: Any) -> Any:
        answer, arguments = self._answer, Call(*by_position, **by_name).arguments
        call, seen = show_call(answer.name, arguments), answer.observe(arguments)
        if seen.crash:
            answer.crashed(call, seen.crash)
        # A method may well do its work and return nothing.
        if seen.result is None and not answer.found:
            answer.returned_nothing(call, seen.printed)
        return _received(answer.in_full(seen.result), call.strip("`"), answer.judging, seen.key)

    # Without these, `if account.balance != 10` would be true whatever the balance.
    def __eq__(self, other: object) -> Any:
        return self.value == (other.value if isinstance(other, Handle) else other)

    def __ne__(self, other: object) -> Any:
        return self.value != (other.value if isinstance(other, Handle) else other)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __iter__(self) -> Iterator[Any]:
        if isinstance(value := self.value, Opaque) or not isinstance(value, Iterable):
            raise Failure(f"`{self._answer.name}` is {show(value)}; it should hold several items.")
        return iter(value)

    def __repr__(self) -> str:
        return f"`{self._answer.name}`"


class _Items(list[Any]):
    """A list that equals a tuple of the same items, since plain data does not tell them apart."""

    # For a named tuple or a kind of list, what its attributes are reached by.
    _handle: Handle | None = None

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __getattr__(self, name: str) -> Handle:
        # NumPy and pandas try these on whatever they are given.
        is_tried = name.startswith("_") or name in ("dtype", "keys", "ndim", "shape", "to_numpy")
        if is_tried or self._handle is None:
            raise AttributeError(name)
        return self._handle.attribute(name)


def _equal_to_tuples(data: Any) -> Any:
    if type(data) is list and len(data) <= MAX_NAMED_PARTS:
        return _Items(map(_equal_to_tuples, data))
    return data


def _received(data: Any, name: str, judging: Judging, key: str = "") -> Any:
    """Give a call's result for the check: plain data, with a handle in place of each object in it."""
    if isinstance(data, Opaque) and not data.rows:
        key = key or data.key
    handle = Handle(Answer(name, judging, Lookup("value", data, key), from_call=True))
    if isinstance(data, list) and len(data) <= MAX_NAMED_PARTS:
        data = [_received(item, f"{name}[{i}]", judging) for i, item in enumerate(data)]
    elif isinstance(data, dict) and len(data) <= MAX_NAMED_PARTS:
        data = {
            k: _received(item, f"{name}[{show(k, width=30)}]", judging) for k, item in data.items()
        }
    if isinstance(data, list):
        data = _Items(data)
        data._handle = handle if key else None
    elif key:
        return handle
    judging.tally.returned.append((data, name))
    return data


def answer_of(handle: Handle) -> Answer:
    return handle._answer


def draw_cell_plot(judging: Judging) -> Plot:
    """Give what the cells that answer the question have drawn."""
    with within_limits(judging, "Reading the plot") as probe:
        drawing = probe.draw_cells()
    if not drawing.panels:
        problem = "No plot was drawn. Draw it in the cell just above the check, and run that cell."
        raise Failure(problem, cause="absent")
    return Plot("Your cell", drawing.panels, judging, drawing.has_strays)


class Student:
    def __init__(self, judging: Judging) -> None:
        self.__judging = judging

    def cell_plot(self) -> Plot:
        """What the cell that answers the question drew."""
        return draw_cell_plot(self.__judging)

    def __getattr__(self, name: str) -> Handle:
        return Handle(Answer(name, self.__judging))
