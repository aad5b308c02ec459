"""The grader's side of one student's process. Whatever goes wrong in it is raised as Stopped."""

import errno
import os
import shutil
import signal
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from pydantic import TypeAdapter, ValidationError

from autograder.errors import MachineError, UserError, blaming_the_machine
from autograder.kit.plain import holds_keys
from autograder.kit.protocol import (
    Arguments,
    Calls,
    CaseCode,
    CaseRun,
    Crash,
    Limit,
    Lookup,
    Probe,
    Stopped,
    out_of_time,
)
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.watchdog import Watchdog, send_signal
from autograder.sandbox.wire.codec import BadMessage, WatchedChannel
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Order, Progress

# For a request that runs none of the student's code.
HOUSEKEEPING_SECONDS = 10
# A student's test asks for one value at a time.
MAX_QUESTIONS = 20_000
# What a handed-in file's path can be to blame for.
PATH_ERRORS = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ)
# By the name of each of a probe's methods, the type that it gives.
PROBE_REPLIES = {
    name: get_type_hints(method)["return"]
    for name, method in vars(Probe).items()
    if callable(method) and not name.startswith("_")
}
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class TimeLimit(NamedTuple):
    seconds: float
    # What it is the limit for, such as "one call".
    of: str
    used: float = 0


def garbled() -> Stopped:
    return Stopped("disturbed the link to the grader", "Write only to files that you opened.")


class Link:
    """Numbered requests over a channel, with each reply checked against the type that is due."""

    def __init__(self, connection: socket.socket, watchdog: Watchdog) -> None:
        self._channel = WatchedChannel(connection, watchdog.watch)
        self._watchdog = watchdog
        self._number = 0

    def request(
        self,
        method: str,
        *arguments: object,
        reply_type: Any = None,
        time: TimeLimit | None = None,
        answer: Callable[[Arguments], Any] | None = None,
        hand_over: socket.socket | None = None,
    ) -> Any:
        """Call a method in the guest, which may meanwhile ask for values of `answer`."""
        if time:
            self._watchdog.allow(time.seconds - time.used, out_of_time(time.seconds, time.of))
        else:
            self._watchdog.allow(HOUSEKEEPING_SECONDS, garbled())
        self._number += 1
        try:
            self._channel.send([self._number, method, arguments])
            if hand_over:
                socket.send_fds(self._channel.connection, [b"+"], [hand_over.fileno()])
            reply = _adapter(reply_type).validate_python(self._receive_reply(answer))
        except (BadMessage, ValidationError, BlockingIOError):
            raise garbled() from None
        except (EOFError, ConnectionError):
            advice = "Remove any `exit`, and look for a function that calls itself without end."
            raise Stopped("made Python crash or quit", advice) from None
        if crash := reply if isinstance(reply, Crash) else getattr(reply, "crash", None):
            self._watchdog.check_crash(crash)
        return reply

    def _receive_reply(self, answer: Callable[[Arguments], Any] | None) -> Any:
        for _ in range(MAX_QUESTIONS + 1):
            match self._channel.receive():
                case [int(number), "done", reply] if number == self._number:
                    return reply
                case [int(), "ask", list(arguments)] if answer:
                    self._channel.send(answer(tuple(arguments)))
                case _:
                    raise garbled()
        what = f"made more than {MAX_QUESTIONS:,} calls, the limit for a test"
        raise Stopped(what, "A few well-chosen cases are enough.", Limit.CALLS)


class StudentProcess:
    def __init__(self, link: Link, watchdog: Watchdog) -> None:
        self.link = link
        self.watchdog = watchdog
        self.limits = watchdog.limits
        self.scratch = watchdog.scratch
        self._one_statement = TimeLimit(self.limits.statement_seconds, "one statement")
        self._background = False

    def start_cell(self, number: int, source: str, draws: bool) -> Progress:
        """Start a cell, which pauses before its first statement."""
        time = TimeLimit(self.limits.call_seconds, "starting a cell")
        return self._advance(time, "start_cell", number, source, draws)

    def go_on(self, order: Order, time: TimeLimit) -> Progress:
        """Take a paused cell to its next pause."""
        return self._advance(time, "go_on", order)

    def _advance(self, time: TimeLimit, method: str, *arguments: object) -> Progress:
        progress: Progress = self.link.request(method, *arguments, reply_type=Progress, time=time)
        self._background = progress.background
        self.watchdog.check_holdings()
        return progress

    def run_cell(self, source: str, number: int = 0) -> Crash | None:
        """Run a whole cell that is not a student's, and give its error."""
        progress = self.start_cell(number, source, draws=False)
        crash = progress.crash
        while progress.before != "nothing":
            progress = self.go_on("stop" if progress.failed else "run", self._one_statement)
            crash = crash or progress.crash
        return crash

    def find_data(self, names: Iterable[str]) -> None:
        """From now on, give these files to missing paths that end in their names."""
        self.link.request("find_data", [str(self.scratch / name) for name in names])

    def put_in_place(self, source: str, names: Iterable[str], aliases: Iterable[str] = ()) -> None:
        """Run code that gives `names`. Of other names, only `aliases` with the same value change."""
        given = source, sorted(names), sorted(aliases)
        self.link.request("put_in_place", *given, reply_type=Crash | None, time=self._one_statement)

    def seed_next_cell(self, seed: int, variable: str) -> None:
        self.link.request("seed_next_cell", seed, variable)

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        """Run one case of a live test in the notebook's own process."""
        time = TimeLimit(self.limits.statement_seconds, "one case")
        run: CaseRun = self.link.request("run_case", code, is_first, reply_type=CaseRun, time=time)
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

    @property
    def has_helpers(self) -> bool:
        """Whether it has threads or child processes, which a fork of it would lack."""
        return self._background or self.watchdog.has_threads

    @contextmanager
    def use_up(self, seed: str, cells: list[int]) -> Iterator[Link]:
        """Link to this process itself for a question's checks. Leaving ends it, and raises Stopped."""
        with self._connect("serve_in_place", seed, cells) as connection:
            yield Link(connection, self.watchdog)
        send_signal({-self.watchdog.group}, signal.SIGKILL)
        raise Stopped("was used up by a check", "")

    @contextmanager
    def fork(self, seed: str, cells: list[int]) -> Iterator[Link]:
        """Link to a new fork. The notebook is held still meanwhile, and what the fork made goes."""
        watchdog, files = self.watchdog, self._list_scratch()
        before = watchdog.members()
        with self._connect("fork_for_checks", seed, cells) as connection:
            watchdog.paused = before
            send_signal(before, signal.SIGSTOP)
            try:
                yield Link(connection, watchdog)
            finally:
                # Stopped first, so that none of them can fork while they are listed.
                send_signal({-watchdog.group}, signal.SIGSTOP)
                watchdog.kill_all_but(before)
                send_signal({-watchdog.group}, signal.SIGCONT)
                watchdog.paused = set()
        self.link.request("reap_fork")
        for path in self._list_scratch() - files:
            with suppress(OSError):
                path.unlink()
        watchdog.check_holdings()

    @contextmanager
    def _connect(self, method: str, *arguments: object) -> Iterator[socket.socket]:
        with blaming_the_machine():
            ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                error = self.link.request(method, *arguments, reply_type=int, hand_over=theirs)
            if error in errno.errorcode:
                raise MachineError(f"a process could not be started: {os.strerror(error)}")
            yield ours

    def _list_scratch(self) -> set[Path]:
        try:
            return set(self.scratch.iterdir())
        except OSError:
            return set()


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
    with blaming_the_machine(), ExitStack() as stack:
        pid, connection, lease = sandbox.fork(code)
        stack.enter_context(lease)
        stack.enter_context(connection)
        stack.callback(send_signal, {-pid}, signal.SIGKILL)
        scratch = sandbox.folder / str(pid)
        scratch.mkdir(mode=0o700)
        for name, path in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, scratch / name)
        for name, content in (beside or {}).items():
            _add_file(scratch, name, content)
        watchdog = Watchdog(pid, scratch, limits)
        link = Link(connection, watchdog)
        try:
            refusal = link.request("start", str(scratch), limits, seed, reply_type=Crash | None)
        except Stopped as stop:
            raise MachineError(f"a new process {stop.what}") from stop
        if refusal:
            raise UserError(f"A process for student code could not be confined: {refusal.text}")
        yield StudentProcess(link, watchdog)


class NotebookLost(Exception):
    """The notebook's own process was stopped, through no fault of the answer being checked."""


class RemoteProbe:
    """A `Probe` whose every method is answered by a throwaway fork of the student's process.

    A fork that passes a limit or crashes is replaced by a new one when it is next needed. `cells`
    are the numbers of those that answer the question. With `in_place`, the process itself answers.
    """

    def __init__(
        self, process: StudentProcess, seed: str, cells: Iterable[int] = (), in_place: bool = False
    ) -> None:
        # Set when the notebook's process did not survive a check.
        self.lost = False
        self.limits_met: list[Limit | None] = []
        self._process = process
        self._seed = seed
        self._cells = list(cells)
        self._in_place = in_place
        self._started = process.watchdog.seconds
        self._fork = ExitStack()
        self._link: Link | None = None

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method not in PROBE_REPLIES:
            raise AttributeError(method)
        return partial(self.request, method)

    def request(
        self, method: str, *arguments: object, answer: Callable[[Arguments], Any] | None = None
    ) -> Any:
        if self.lost:
            raise garbled()
        if self._link is None:
            connect = self._process.use_up if self._in_place else self._process.fork
            try:
                self._link = self._fork.enter_context(connect(self._seed, self._cells))
            except Stopped as stop:
                raise NotebookLost from stop
        limits = self._process.limits
        time = TimeLimit(limits.call_seconds, "one call")
        if limits.question_seconds - self.seconds < limits.call_seconds:
            time = TimeLimit(limits.question_seconds, "a question", self.seconds)
        try:
            return self._link.request(
                method, *arguments, reply_type=PROBE_REPLIES[method], time=time, answer=answer
            )
        except Stopped as stop:
            self.limits_met.append(stop.limit)
            self.close()
            raise

    @property
    def seconds(self) -> float:
        return self._process.watchdog.seconds - self._started

    def look_up(self, name: str) -> Lookup:
        """Read a name, and spare the fork if that runs none of the student's code."""
        found: Lookup | None = None
        if self._link is None and not self.lost:
            try:
                found = self._process.link.request("peek", name, reply_type=Lookup | None)
            except Stopped as stop:
                raise NotebookLost from stop
        # What has to be kept can be kept only in the fork.
        return found if found and not holds_keys(found.value) else self.request("look_up", name)

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        calls: Calls = self.request("call", name, arguments, times)
        if len(calls.values) > times or not (calls.values or calls.crash):
            raise garbled()
        return calls

    def run_case(self, code: CaseCode, is_first: bool) -> Any:
        if is_first:
            # As in Otter, the test's random numbers go on from the notebook's.
            self._seed = ""
            if not self._in_place:
                self.close()
        return self.request("run_case", code, is_first)

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> Any:
        return self.request("run_test", name, answer=answer)

    def close(self) -> None:
        self._link = None
        try:
            self._fork.close()
        except Stopped:
            self.lost = True
