"""The grader's side of one student's process. Whatever goes wrong in it is raised as Stopped."""

import errno
import os
import shutil
import signal
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import psutil
from pydantic import TypeAdapter, ValidationError

from autograder.errors import MachineError, UserError, blaming_the_machine
from autograder.kit.plain import holds_keys
from autograder.kit.protocol import (
    Arguments,
    Calls,
    CaseCode,
    CaseRun,
    Crash,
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
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.watchdog import Watchdog, over_disk, over_memory
from autograder.sandbox.wire.codec import BadMessage, WatchedChannel
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Order, Progress

T = TypeVar("T")
HOUSEKEEPING_SECONDS = 10
# A student's test asks for one value at a time.
MAX_QUESTIONS = 20_000
# A full or broken disk, or no room for another process or open file. No limit of ours gives these.
MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EAGAIN, errno.ENFILE)
# What a handed-in file's path can be to blame for.
PATH_ERRORS = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ)
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def garbled() -> Stopped:
    return Stopped("disturbed the link to the grader", "Write only to files that you opened.")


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
                    case [int(), "failed", int(code)] if code in errno.errorcode:
                        raise MachineError(f"a process could not be started: {os.strerror(code)}")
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
        # Whether checks use up the process itself, in place of a fork.
        self.judged_in_place = False
        self._pid = pid
        self._link = link
        self.scratch = scratch
        self._background = False

    def start_cell(self, number: int, source: str, draws: bool) -> Progress:
        """Start a cell, which pauses before its first statement."""
        time = self.limits.call_seconds, "starting a cell"
        return self._run("start_cell", (number, source, draws), time)

    def go_on(self, order: Order, time: tuple[float, str]) -> Progress:
        """Take a paused cell to its next pause, under a time limit and its name."""
        return self._run("go_on", (order,), time)

    def run_cell(self, source: str, number: int = 0) -> Crash | None:
        """Run a whole cell that is not the notebook's own; gives its error, if any."""
        progress = self.start_cell(number, source, False)
        crash, time = progress.crash, (self.limits.statement_seconds, "one statement")
        while progress.before != "nothing":
            progress = self.go_on("stop" if progress.failed else "run", time)
            crash = crash or progress.crash
        return crash

    def find_data(self, names: Iterable[str]) -> None:
        """From now on, give these files to missing paths that end in their names."""
        self._housekeeping("find_data", ([str(self.scratch / name) for name in names],))

    def put_in_place(self, source: str, names: Iterable[str], aliases: Iterable[str] = ()) -> None:
        """Run code that gives `names`. Of other names, only `aliases` with the same value change."""
        seconds = self.limits.statement_seconds
        self.watchdog.allow(seconds, out_of_time(seconds, "one statement"))
        arguments = source, sorted(names), sorted(aliases)
        for crash in self._link.request("put_in_place", arguments, list[Crash]):
            self.stop_if_over_limit(crash)

    def seed_next_cell(self, seed: int, variable: str) -> None:
        self._housekeeping("seed_next_cell", (seed, variable))

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        """Run one case of a live test in the notebook's own process."""
        seconds = self.limits.statement_seconds
        self.watchdog.allow(seconds, out_of_time(seconds, "one case"))
        run = self._link.request("run_case", (code, is_first), CaseRun)
        self.stop_if_over_limit(run.crash)
        return run

    def file_states(self) -> dict[str, tuple[int, int]]:
        """For all that the scratch folder holds, its size and when it last changed."""
        states = {}
        for folder, folders, files in os.walk(self.scratch):
            for path in (f"{folder}/{name}" for name in (*folders, *files)):
                with suppress(OSError):
                    status = os.lstat(path)
                    states[path] = status.st_size, status.st_ctime_ns
        return states

    def _run(self, method: str, arguments: Arguments, time: tuple[float, str]) -> Progress:
        self.watchdog.allow(time[0], out_of_time(*time))
        progress = self._link.request(method, arguments, Progress)
        self._background = progress.background
        self.stop_if_over_limit(progress.crash)
        self.watchdog.check_holdings()
        return progress

    @property
    def has_helpers(self) -> bool:
        """Whether it has threads or child processes, which a fork of it would lack."""
        with suppress(psutil.Error):
            return self._background or psutil.Process(self._pid).num_threads() > 1
        return False

    def peek(self, name: str) -> Lookup | None:
        """Read a name without a fork, if that runs none of the student's code."""
        self.watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        found = self._link.request("peek", (name,), list[Lookup])
        return found[0] if found else None

    def stop_if_over_limit(self, crash: Crash | None) -> None:
        """Raise if an exception shows a limit that the kernel enforces, or a fault of the machine."""
        if crash and crash.errno in MACHINE_ERRORS:
            raise MachineError(f"the machine failed: {os.strerror(crash.errno or 0)}")
        if crash and crash.kind.endswith("MemoryError"):
            raise over_memory(self.limits)
        if crash and crash.errno == errno.EFBIG:
            raise over_disk(self.limits)

    def open_for_checks(self, seed: str) -> AbstractContextManager[Link]:
        """A process to put a check's questions to. Leaving raises Stopped if this one is spent."""
        return self._itself(seed) if self.judged_in_place else self._fork(seed)

    def _connect(self, method: str, seed: str) -> socket.socket:
        with blaming_the_machine():
            ours, theirs = socket.socketpair()

        def hand_over(_: object) -> None:
            with suppress(BlockingIOError):
                socket.send_fds(self._link.channel.connection, [b"+"], [theirs.fileno()])

        with theirs, ExitStack() as unless_connected:
            unless_connected.enter_context(ours)
            self._housekeeping(method, (seed,), hand_over)
            unless_connected.pop_all()
        return ours

    @contextmanager
    def _itself(self, seed: str) -> Iterator[Link]:
        with self._connect("serve_in_place", seed) as connection:
            yield Link(connection, self.watchdog)
        _signal({-self._pid}, signal.SIGKILL)
        raise Stopped("was used up by a check", "")

    @contextmanager
    def _fork(self, seed: str) -> Iterator[Link]:
        """Link to a new fork. The notebook is held still meanwhile, and what the fork made goes."""
        watchdog, files = self.watchdog, self._files()
        before = watchdog.members()
        with self._connect("fork_for_checks", seed) as ours:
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
        self._housekeeping("reap_fork", ())
        for name in self._files() - files:
            with suppress(OSError):
                (self.scratch / name).unlink()
        watchdog.check_holdings()

    def _files(self) -> set[str]:
        try:
            return {path.name for path in self.scratch.iterdir()}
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


def _add_file(scratch: Path, name: str, content: bytes) -> None:
    """Write a handed-in file, unless its path is taken, impossible, or leads out of the folder."""
    path = scratch / name
    if ".." in path.parts or not path.is_relative_to(scratch) or "\0" in name:
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        if error.errno not in PATH_ERRORS:
            raise


@contextmanager
def start_process(
    sandbox: Sandbox,
    limits: Limits,
    files: Mapping[str, Path],
    seed: str,
    code: str = "",
    beside: Mapping[str, bytes] | None = None,
) -> Iterator[StudentProcess]:
    """A confined process in a new scratch folder that holds `files`, ready to run `code`.

    The files in `beside` were handed in. They are added wherever `files` leave room.
    """
    pid, connection, lease = sandbox.fork(code)
    with ExitStack() as stack:
        stack.enter_context(lease)
        stack.enter_context(connection)
        stack.callback(_signal, {-pid}, signal.SIGKILL)
        scratch = sandbox.folder / str(pid)
        scratch.mkdir(mode=0o700)
        for name, path in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, scratch / name)
        for name, content in (beside or {}).items():
            _add_file(scratch, name, content)
        watchdog = Watchdog(pid, scratch, limits)
        watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        link = Link(connection, watchdog)
        try:
            refusal = link.request("start", (str(scratch), limits, seed), str)
        except Stopped as stop:
            refusal = f"it {stop.what}"
        if refusal:
            raise UserError(f"A process for student code could not be confined: {refusal}")
        yield StudentProcess(pid, link, watchdog, scratch, limits)


class NotebookLost(Exception):
    """The notebook's own process is gone, through no fault of the answer being checked."""


class RemoteProbe:
    """Puts a check's questions to a throwaway fork of the student's process.

    A fork that passes a limit or crashes is replaced by a new one when it is next needed.
    """

    def __init__(self, process: StudentProcess, seed: str, cells: Iterable[int] = ()) -> None:
        """`cells` are the numbers of those that answer the question."""
        self._cells = list(cells)
        # Set when the notebook's process did not survive a check.
        self.lost = False
        self.limits_met: list[Limit | None] = []
        self._process = process
        self._seed = seed
        self._started = process.watchdog.seconds
        self._fork = ExitStack()
        self._link: Link | None = None

    @property
    def seconds(self) -> float:
        return self._process.watchdog.seconds - self._started

    def look_up(self, name: str) -> Lookup:
        if self._link is None and not self.lost:
            try:
                # What has to be kept can be kept only in the fork.
                if (found := self._process.peek(name)) and not holds_keys(found.value):
                    return found
            except Stopped as stop:
                raise NotebookLost from stop
        return self._request("look_up", (name,), Lookup)

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        calls = self._request("call", (name, arguments, times), Calls)
        if len(calls.values) > times or not (calls.values or calls.crash):
            raise garbled()
        return calls

    def observe(self, name: str, arguments: Arguments, report_arguments: bool) -> Observed:
        return self._request("observe", (name, arguments, report_arguments), Observed)

    def reach(self, name: str, part: Any, is_item: bool) -> Lookup:
        return self._request("reach", (name, part, is_item), Lookup)

    def page(self, key: str, start: int, rows: int) -> Page:
        return self._request("page", (key, start, rows), Page)

    def count_draws(self, name: str, arguments: Arguments, enough: int) -> Draws:
        return self._request("count_draws", (name, arguments, enough), Draws)

    def return_printed(self, name: str) -> str:
        return self._request("return_printed", (name,), str)

    def slips(self, name: str) -> dict[str, str]:
        return self._request("slips", (name,), dict[str, str])

    def variants(self, name: str) -> list[Variant]:
        return self._request("variants", (name,), list[Variant])

    def trace(self, name: str, arguments: Arguments) -> Trace:
        return self._request("trace", (name, arguments), Trace)

    def draw(self, name: str, arguments: Arguments) -> Drawing:
        return self._request("draw", (name, arguments), Drawing)

    def draw_cells(self) -> Drawing:
        return self._request("draw_numbered_cells", (self._cells,), Drawing)

    def evaluate(self, source: str, keys: dict[str, str]) -> Observed:
        return self._request("evaluate", (source, keys), Observed)

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        if is_first:
            # As in Otter, the test's random numbers go on from the notebook's.
            self._seed = ""
            if not self._process.judged_in_place:
                self.close()
        return self._request("run_case", (code, is_first), CaseRun)

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> TestRun:
        def reply(arguments: Any) -> None:
            if not isinstance(arguments, list) or self._link is None:
                raise garbled()
            self._link.channel.send(answer(tuple(arguments)))

        return self._request("run_test_by_asking", (name,), TestRun, reply)

    def close(self) -> None:
        self._link = None
        try:
            self._fork.close()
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
                self._link = self._fork.enter_context(self._process.open_for_checks(self._seed))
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
