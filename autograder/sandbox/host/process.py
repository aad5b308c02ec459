"""The grader's side of one student's process. Whatever goes wrong in it is raised as Stopped."""

import os
import shutil
import signal
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from autograder.errors import UserError
from autograder.kit.protocol.probe import Arguments, Crash, Limit, Lookup, Stopped, out_of_time
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.watchdog import Watchdog, over_disk, over_memory
from autograder.sandbox.wire.channel import WatchedChannel
from autograder.sandbox.wire.codec import BadMessage
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Ran

T = TypeVar("T")
HOUSEKEEPING_SECONDS = 10
# A student's test asks for one value at a time.
MAX_QUESTIONS = 20_000


def garbled() -> Stopped:
    return Stopped("disturbed the link to the grader", "Write only to files that you opened.")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Link:
    """Numbered requests over a channel, with each reply checked against the type that is due."""

    def __init__(self, connection: socket.socket, watchdog: Watchdog) -> None:
        self.channel = WatchedChannel(connection, watchdog.watch)
        self._number = 0

    def request(
        self,
        method: str,
        arguments: Arguments,
        reply_type: type[T],
        on_question: Callable[[Any], None] | None = None,
    ) -> T:
        self._number += 1
        try:
            self.channel.send([self._number, method, arguments])
            for _ in range(MAX_QUESTIONS + 1):
                match self.channel.receive():
                    case [int(number), "done", reply] if number == self._number:
                        return cast(T, _adapter(reply_type).validate_python(reply))
                    case [int(), str("ask" | "ready"), question] if on_question:
                        on_question(question)
                    case _:
                        raise garbled()
            what = f"made more than {MAX_QUESTIONS:,} calls, the limit for a test"
            raise Stopped(what, "A few well-chosen cases are enough.", Limit.CALLS)
        except (BadMessage, ValidationError):
            raise garbled() from None
        except (EOFError, ConnectionError):
            advice = "Remove any `exit`, and look for a function that calls itself without end."
            raise Stopped("made Python crash or quit", advice) from None


class StudentProcess:
    def __init__(
        self, pid: int, link: Link, watchdog: Watchdog, scratch: Path, limits: Limits
    ) -> None:
        self.watchdog = watchdog
        self.limits = limits
        self._pid = pid
        self._link = link
        self._scratch = scratch
        self._loaded: set[str] = set()

    def run(
        self,
        cell: int,
        source: str,
        index: int,
        time: tuple[float, str],
        *,
        render: bool,
        echo: bool,
    ) -> Ran:
        """Run a cell's statement number `index`, under a time limit and its name."""
        key = f"{cell}:{hash(source)}"
        unsent = "" if key in self._loaded else source
        self._loaded.add(key)
        return self._run("run", (key, cell, unsent, index, render, echo), time)

    def show_figures(self, *, render: bool) -> Ran:
        return self._run("show", (render,), (self.limits.call_seconds, "drawing a cell's plots"))

    def _run(self, method: str, arguments: Arguments, time: tuple[float, str]) -> Ran:
        self.watchdog.allow(time[0], out_of_time(*time))
        ran = self._link.request(method, arguments, Ran)
        self.stop_if_over_limit(ran.crash)
        self.watchdog.check_holdings()
        return ran

    def peek(self, name: str) -> Lookup | None:
        """Read a name without a fork, if that runs none of the student's code."""
        self.watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        found = self._link.request("peek", (name,), list[Lookup])
        return found[0] if found else None

    def stop_if_over_limit(self, crash: Crash | None) -> None:
        """The kernel enforces two of the limits, and they show as exceptions."""
        if crash and crash.kind.endswith("MemoryError"):
            raise over_memory(self.limits)
        if crash and "File too large" in crash.text:
            raise over_disk(self.limits)

    @contextmanager
    def copy(self, seed: str) -> Iterator[Link]:
        """A throwaway fork. The notebook is held still meanwhile, and what the fork made goes."""
        watchdog, files = self.watchdog, self._files()
        ours, theirs = socket.socketpair()
        before = watchdog.members()

        def hand_over(_: object) -> None:
            with suppress(BlockingIOError):
                socket.send_fds(self._link.channel.connection, [b"+"], [theirs.fileno()])

        with ours:
            with theirs:
                self._housekeeping("fork_copy", (seed,), hand_over)
            watchdog.paused = before
            _signal(before, signal.SIGSTOP)
            try:
                yield Link(ours, watchdog)
            finally:
                # Stopped first, so that none of them can fork while they are listed.
                _signal({-self._pid}, signal.SIGSTOP)
                _signal(watchdog.members() - before, signal.SIGKILL)
                _signal({-self._pid}, signal.SIGCONT)
                watchdog.paused = set()
        self._housekeeping("bury_copy", ())
        for name in self._files() - files:
            with suppress(OSError):
                (self._scratch / name).unlink()
        watchdog.check_holdings()

    def _files(self) -> set[str]:
        try:
            return {path.name for path in self._scratch.iterdir()}
        except OSError:
            return set()

    def _housekeeping(
        self, method: str, arguments: Arguments, on_question: Callable[[Any], None] | None = None
    ) -> None:
        self.watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        self._link.request(method, arguments, type(None), on_question)


def _signal(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


@contextmanager
def start_process(
    sandbox: Sandbox, limits: Limits, files: Mapping[str, Path], seed: str, code: str = ""
) -> Iterator[StudentProcess]:
    """A confined process in a new scratch folder that holds `files`, ready to run `code`."""
    large = any(name in code for name in ("pandas", "scipy", "seaborn", "statsmodels"))
    pid, connection, lease = sandbox.fork(large_libraries=large)
    with ExitStack() as stack:
        stack.enter_context(lease)
        stack.enter_context(connection)
        stack.callback(_signal, {-pid}, signal.SIGKILL)
        scratch = sandbox.folder / str(pid)
        scratch.mkdir(mode=0o700)
        for name, path in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, scratch / name)
        watchdog = Watchdog(pid, scratch, limits)
        watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        link = Link(connection, watchdog)
        try:
            refusal = link.request("start", (str(scratch), asdict(limits), seed), str)
        except Stopped as stop:
            refusal = f"it {stop.what}"
        if refusal:
            raise UserError(f"A process for student code could not be confined: {refusal}")
        yield StudentProcess(pid, link, watchdog, scratch, limits)
