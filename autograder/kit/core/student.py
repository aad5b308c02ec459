"""A check's view of the student's notebook: `student.name` is whatever they stored as `name`."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ..protocol.probe import Arguments, Calls, Crash, Drawing, Limit, Lookup, Panel, Probe, Stopped
from .mistakes import Mistake, hint_for_crash
from .verdict import Failure
from .wording import show, show_call

# The most that a right answer's chance of failing one question can be.
FALSE_FAIL_BOUND = 1e-9


@dataclass
class Judging:
    """What the checks of one question share."""

    probe: Probe
    seed: int
    # Time for sampling random functions, and the time after which one call is stopped.
    draw_seconds: float
    call_seconds: float
    alpha: float = FALSE_FAIL_BOUND
    # Public checks are quick; hidden ones have the full power.
    public: bool = False
    random_tests: int = 0
    judged_a_choice: bool = False
    # The names whose form was checked, and those whose value was.
    form_checked: set[str] = field(default_factory=set)
    value_checked: set[str] = field(default_factory=set)
    few_draws: list[str] = field(default_factory=list)
    found: dict[str, Lookup] = field(default_factory=dict)
    drawings: dict[tuple[str, bytes], Drawing] = field(default_factory=dict)

    def next_alpha(self) -> float:
        """The shares 1/2, 1/6, 1/12, ... add up to 1, however many tests there are."""
        self.random_tests += 1
        return self.alpha / (self.random_tests * (self.random_tests + 1))


def argument_lists(on: Iterable[Any]) -> list[Arguments]:
    """In `on`, a tuple is a call's several arguments, and anything else is its only one."""
    calls = [each if isinstance(each, tuple) else (each,) for each in on]
    if not calls:
        raise ValueError("`on` lists no calls")
    return calls


@dataclass(frozen=True)
class Plot:
    """What one call of a student's function drew."""

    call: str
    panels: list[Panel]
    judging: Judging


@dataclass(frozen=True)
class Answer:
    name: str
    judging: Judging

    @property
    def value(self) -> Any:
        """The student's value, as plain data."""
        found = self._look_up()
        if found.kind == "function":
            hint = "To get a function's result, call it: put brackets after its name."
            raise Failure(f"`{self.name}` is a function; it should be a value.", hint, "absent")
        return found.value

    def __call__(self, *arguments: Any) -> Any:
        """The result of one call, as plain data."""
        return self.results(arguments)[0]

    def plot(self, *arguments: Any) -> Plot:
        call = show_call(self.name, arguments)
        # Several checks often look at the same plot, and drawing it is slow.
        key = (self.name, pickle.dumps(arguments))
        if key not in self.judging.drawings:
            with self.running(call) as probe:
                self.judging.drawings[key] = probe.draw(self.name, arguments)
        drawing = self.judging.drawings[key]
        if drawing.crash:
            self.crashed(call, drawing.crash)
        if not drawing.panels:
            raise Failure(f"{call} drew nothing.", "Do the drawing inside the function.")
        return Plot(call, drawing.panels, self.judging)

    def calls(self, arguments: Arguments, times: int = 1) -> Calls:
        with self.running(lambda: show_call(self.name, arguments)) as probe:
            return probe.call(self.name, arguments, times)

    def results(
        self, arguments: Arguments, times: int = 1, mistakes: Sequence[Mistake] = ()
    ) -> list[Any]:
        """One or more results. A call that raises or returns nothing fails the check."""
        calls = self.calls(arguments, times)
        if calls.crash:
            self.crashed(show_call(self.name, arguments), calls.crash, mistakes)
        if any(value is None for value in calls.values):
            call = show_call(self.name, arguments)
            if printed := calls.printed.strip().split("\n")[0][:60]:
                hint = "Use `return`: `print` shows a value, but does not hand it back."
                raise Failure(f"{call} printed {printed} but returned nothing.", hint)
            hint = self.slip("early_return", "blank") or "End the function with `return`."
            raise Failure(f"{call} returned nothing.", hint)
        return calls.values

    @contextmanager
    def running(self, call: Any) -> Iterator[Probe]:
        """Use the probe on a function. `call` is its wording, or a function that gives it."""
        found = self._look_up()
        if found.kind != "function":
            problem = f"`{self.name}` is {show(found.value)}; it should be a function."
            hint = f"Define it with `def`, and don't store a result under the name `{self.name}`."
            raise Failure(problem, hint, "absent")
        try:
            yield self.judging.probe
        except Stopped as stop:
            hint = (self.slip("endless") if stop.limit is Limit.TIME else "") or stop.advice
            wording = call() if callable(call) else call
            raise Failure(f"{wording} {stop.what}.", hint, "limit", limit=stop.limit) from stop

    def crashed(self, call: str, crash: Crash, mistakes: Sequence[Mistake] = ()) -> NoReturn:
        hint = hint_for_crash(crash, mistakes) or self.slip()
        raise Failure(f"{call} {crash}", hint, crash=crash)

    def slip(self, *kinds: str) -> str:
        """A hint from the code itself: for one of `kinds`, or else for any slip that fits."""
        try:
            found = self.judging.probe.slips(self.name)
        except Stopped:
            return ""
        wanted = kinds or [kind for kind in found if kind not in ("seed", "endless")]
        return next((found[kind] for kind in wanted if kind in found), "")

    def _look_up(self) -> Lookup:
        if self.name not in self.judging.found:
            try:
                self.judging.found[self.name] = self.judging.probe.look_up(self.name)
            except Stopped as stop:
                problem = f"Reading `{self.name}` {stop.what}."
                raise Failure(problem, stop.advice, "limit", limit=stop.limit) from stop
        found = self.judging.found[self.name]
        if found.kind == "stub":
            problem = f"`{self.name}` is not attempted yet. Replace the `...`, and run its cell."
            raise Failure(problem, cause="stub")
        if found.kind == "missing":
            problem = f"`{self.name}` is not defined. Keep the name as given, and run its cell."
            hint = f"There is a {show(found.value)}: check the spelling." if found.value else ""
            raise Failure(problem, hint, "absent", missing_name=self.name)
        return found


class Student:
    def __init__(self, judging: Judging) -> None:
        self.__judging = judging

    def __getattr__(self, name: str) -> Answer:
        return Answer(name, self.__judging)
