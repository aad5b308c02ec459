"""Put a check's questions to a throwaway copy of the student's process."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, TypeVar

from autograder.kit.plain import holds_keys
from autograder.kit.protocol import (
    Arguments,
    Calls,
    CaseCode,
    CaseRun,
    Drawing,
    Draws,
    Limit,
    Lookup,
    Observed,
    Page,
    Stopped,
    TestRun,
    Trace,
    Variant,
    out_of_time,
)
from autograder.sandbox.host.process import Link, StudentProcess, garbled
from autograder.sandbox.wire.exact import Exact

T = TypeVar("T")


class NotebookLost(Exception):
    """The notebook's own process is gone, through no fault of the answer being checked."""


class RemoteProbe:
    """A copy that passes a limit or crashes is replaced by a new one when it is next needed."""

    def __init__(self, process: StudentProcess, seed: str) -> None:
        # Set when the notebook's process did not survive a copy.
        self.lost = False
        self.limits_met: list[Limit | None] = []
        self._process = process
        self._seed = seed
        self._started = process.watchdog.seconds
        self._copy = ExitStack()
        self._link: Link | None = None

    @property
    def seconds(self) -> float:
        return self._process.watchdog.seconds - self._started

    def look_up(self, name: str) -> Lookup:
        if self._link is None and not self.lost:
            try:
                # What has to be kept can be kept only in the copy.
                if (found := self._process.peek(name)) and not holds_keys(found.value):
                    return found
            except Stopped as stop:
                raise NotebookLost from stop
        return self._request("look_up", (name,), Lookup)

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        calls = self._request("call", (name, Exact(arguments), times), Calls)
        if len(calls.values) > times or not (calls.values or calls.crash):
            raise garbled()
        return calls

    def observe(self, name: str, arguments: Arguments, report_arguments: bool) -> Observed:
        return self._request("observe", (name, Exact(arguments), report_arguments), Observed)

    def reach(self, name: str, part: Any, is_item: bool) -> Lookup:
        return self._request("reach", (name, Exact(part), is_item), Lookup)

    def page(self, key: str, start: int, rows: int) -> Page:
        return self._request("page", (key, start, rows), Page)

    def count_draws(self, name: str, arguments: Arguments, enough: int) -> Draws:
        return self._request("count_draws", (name, Exact(arguments), enough), Draws)

    def slips(self, name: str) -> dict[str, str]:
        return self._request("slips", (name,), dict[str, str])

    def variants(self, name: str) -> list[Variant]:
        return self._request("variants", (name,), list[Variant])

    def trace(self, name: str, arguments: Arguments) -> Trace:
        return self._request("trace", (name, Exact(arguments)), Trace)

    def draw(self, name: str, arguments: Arguments) -> Drawing:
        return self._request("draw", (name, Exact(arguments)), Drawing)

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        if is_first:
            # As in Otter, the test's random numbers go on from the notebook's.
            self._seed = ""
            if not self._process.judged_in_place:
                self.close()
        return self._request("run_case", (asdict(code), is_first), CaseRun)

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> TestRun:
        def reply(arguments: Any) -> None:
            if not isinstance(arguments, list) or self._link is None:
                raise garbled()
            self._link.channel.send(answer(tuple(arguments)))

        return self._request("run_test_by_asking", (name,), TestRun, reply)

    def close(self) -> None:
        self._link = None
        try:
            self._copy.close()
        except Stopped:
            self.lost = True

    def _request(
        self,
        method: str,
        arguments: Arguments,
        reply_type: type[T],
        on_question: Callable[[Any], None] | None = None,
    ) -> T:
        if self.lost:
            raise garbled()
        if self._link is None:
            try:
                self._link = self._copy.enter_context(self._process.copy(self._seed))
            except Stopped as stop:
                raise NotebookLost from stop
        limits = self._process.limits
        left = limits.question_seconds - self.seconds
        if left < limits.call_seconds:
            self._process.watchdog.allow(left, out_of_time(limits.question_seconds, "a question"))
        else:
            overrun = out_of_time(limits.call_seconds, "one call")
            self._process.watchdog.allow(limits.call_seconds, overrun)
        try:
            reply = self._link.request(method, arguments, reply_type, on_question)
            self._process.stop_if_over_limit(getattr(reply, "crash", None))
            return reply
        except Stopped as stop:
            self.limits_met.append(stop.limit)
            self.close()
            raise
