"""One thing in the student's notebook, as the judges reach it."""

import math
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from ..protocol.plain import Opaque, holds_keys
from ..protocol.probe import Arguments, Calls, Crash, Limit, Lookup, Observed, Probe, Stopped
from .judging import Judging
from .mistakes import Mistake, Pattern, hint_for_crash
from .paging import Pages
from .plot import Plot
from .verdict import Failure
from .wording import QUOTED_WIDTH, brief_crash, brief_hint, one_line, show, show_call

# Slips that explain one symptom only, and so are given only when they are asked for.
OTHER_SYMPTOMS = ("seed", "endless", "weak_assert", "one_line")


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
        return (self.look_up().key if self.judging.is_trial else "") or self.name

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
        with self._within_limits(f"Reading `{self.name}`") as probe:
            return Pages(probe, rows).fill_in(data)

    def part(self, part: Any, *, is_item: bool) -> "Answer":
        """An attribute or an item, as it is now."""
        whole = self.look_up()
        name = f"{self.name}[{show(part)}]" if is_item else f"{self.name}.{part}"
        with self._within_limits(f"Reading `{name}`") as probe:
            found = probe.reach(self.key, part, is_item)
        if found.crash:
            self.crashed(f"`{name}`", found.crash)
        if found.kind == "missing":
            what = (
                f" is {show(whole.value, width=QUOTED_WIDTH)}, which"
                if whole.kind == "value"
                else ""
            )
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
            self.judging.plots[key] = Plot(call, drawing.panels, drawing.has_strays, self.slip)
        return self.judging.plots[key]

    def calls(self, arguments: Arguments, times: int = 1) -> Calls:
        with self.running(lambda: show_call(self.name, arguments)) as probe:
            made = probe.call(self.key, arguments, times)
        self.judging.calls_made += len(made.values)
        return made

    def observe(self, arguments: Arguments, *, report_arguments: bool = False) -> Observed:
        with self.running(lambda: show_call(self.name, arguments)) as probe:
            return probe.observe(self.key, arguments, report_arguments)

    def results(
        self, arguments: Arguments, times: int = 1, mistakes: Sequence[Mistake] = ()
    ) -> list[Any]:
        """One or more results. A call that raises or returns nothing fails the check."""
        calls = self.calls(arguments, times)
        if calls.crash:
            self.crashed(show_call(self.name, arguments), calls.crash, mistakes)
        if any(value is None for value in calls.values):
            self.returned_nothing(show_call(self.name, arguments), calls.printed)
        return calls.values

    def returned_nothing(self, call: str, printed: str) -> NoReturn:
        if line := one_line(printed):
            hint = "Use `return`: `print` shows a value, but does not hand it back."
            raise Failure(f"{call} printed {line} but returned nothing.", hint)
        hint = self.slip("early_return", "blank", "gives_none", "discarded") or (
            "End the function with `return` and a value, whichever way its `if`s go. "
            "Methods such as `sort` and `append` give `None`."
        )
        raise Failure(f"{call} returned nothing.", hint)

    @contextmanager
    def running(self, call: Any) -> Iterator[Probe]:
        """Use the probe on a function. `call` is its wording, or a function that gives it."""
        found = self.look_up()
        if found.kind != "function" and not (self.from_call and isinstance(found.value, Opaque)):
            problem = f"`{self.name}` is {show(found.value, width=QUOTED_WIDTH)}; it should be a function."
            hint = f"Define it with `def`, and don't store a result under the name `{self.name}`."
            raise Failure(problem, hint, "absent")
        with self._within_limits(call) as probe:
            yield probe

    @contextmanager
    def _within_limits(self, doing: Any) -> Iterator[Probe]:
        try:
            yield self.judging.probe
        except Stopped as stop:
            hint = (self.slip("endless") if stop.limit is Limit.TIME else "") or stop.advice
            wording = doing() if callable(doing) else doing
            raise Failure(f"{wording} {stop.what}.", hint, "limit", limit=stop.limit) from stop

    def quoted(self, crash: Crash) -> Crash:
        """What may be shown of a crash. In a hidden check it could be made of the hidden inputs."""
        return crash if self.judging.public else brief_crash(crash)

    def crashed(self, call: str, crash: Crash, mistakes: Sequence[Mistake] = ()) -> NoReturn:
        shown = self.quoted(crash)
        hint = self.slip("quoted") or hint_for_crash(shown, mistakes) or self.slip()
        if crash.missing_name or crash.missing_module or crash.kind == "UnboundLocalError":
            raise Failure(f"{call} {shown}", hint, crash=crash)
        # The notebook's data seldom fit what a check hands in, whatever the error then says.
        if slip := self.slip("notebook_value"):
            raise Failure(f"{call} {shown}", slip, crash=crash)
        raise Failure(f"{call} {shown}", hint, crash=crash, is_vague=True)

    def plausible(self, mistakes: Sequence[Mistake]) -> Sequence[Mistake]:
        """A pattern is written for answers that meet the requirements, and misreads any other."""
        if self.judging.requirement_failed:
            return [each for each in mistakes if not isinstance(each.wrong, Pattern)]
        return mistakes

    def slip(self, *kinds: str) -> str:
        """A hint from the code itself: for one of `kinds`, or else for any slip that fits."""
        if self.judging.is_trial:
            return ""
        try:
            found = self.judging.probe.slips(self.key)
        except Stopped:
            return ""
        wanted = kinds or [kind for kind in found if kind not in OTHER_SYMPTOMS]
        hint = next((found[kind] for kind in wanted if kind in found), "")
        return hint if self.judging.public else brief_hint(hint)

    def look_up(self) -> Lookup:
        if not self.found and self.name not in self.judging.found:
            with self._within_limits(f"Reading `{self.name}`") as probe:
                self.judging.found[self.name] = probe.look_up(self.name)
        found = self.found or self.judging.found[self.name]
        if found.kind == "stub":
            problem = f"`{self.name}` is not attempted yet. Replace the `...`, and run its cell."
            raise Failure(problem, cause="stub")
        if found.kind == "missing":
            problem = f"`{self.name}` is not defined. Keep the name as given, and run its cell."
            raise Failure(problem, _spelling_hint(found), "absent", missing_name=self.name)
        return found


def _spelling_hint(found: Lookup) -> str:
    is_named = isinstance(found.value, str) and found.value
    return f"There is a {show(found.value)}: check the spelling." if is_named else ""
