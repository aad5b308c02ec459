"""The student's process: confine it, then run cells and fork as the grader asks."""

import mmap
import os
import random
import resource
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache, partial
from os import _exit, fork, getpid, waitpid
from pathlib import Path
from types import EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any, Literal, NoReturn

import numpy as np
import psutil

from autograder.kit.inspection.crashes import explain
from autograder.kit.inspection.inspector import Inspector
from autograder.kit.inspection.source import cell_label, place
from autograder.kit.protocol import Arguments, CaseCode, CaseRun, Crash, Lookup
from autograder.sandbox.confinement.guards import Confinement, Guards
from autograder.sandbox.confinement.stand_ins import accept_attributes_in, adapt_libraries
from autograder.sandbox.guest.display import Stream, open_figures
from autograder.sandbox.guest.live import Cases, take_checks
from autograder.sandbox.guest.seeds import renew_entropy, reseed, seed_cell
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.guest.substitutes import put_in_place, redirect_missing_paths
from autograder.sandbox.wire.codec import Channel
from autograder.sandbox.wire.limits import CORES, MEGABYTE, MEMORY_HEADROOM, Limits, claimed_bytes
from autograder.sandbox.wire.messages import Order, Outputs, Progress, Shown

NOTEBOOK_RECURSION_LIMIT = 3_000
CHECK_RECURSION_LIMIT = 12_000
RESERVE_BYTES = 8 * MEGABYTE
OPEN_FILES = 256
FIRST_TO_END = "1000"
_python_state, _set_python_state = random.getstate, random.setstate
# Values that can be read without running any of the student's code.
HARMLESS = (
    *(NoneType, EllipsisType, FunctionType, bool, int, float, str, range),
    *(np.ndarray, np.int64, np.float64),
)


def run_student_process(connection: socket.socket, guards: Guards, shell: Shell) -> None:
    _Runner(Channel(connection), guards, shell).server.serve()


class _Server:
    """Answers numbered requests with the methods of `target`."""

    def __init__(self, channel: Channel, target: object) -> None:
        self._channel = channel
        self._target = target
        self._pid = getpid()
        self._number = 0

    def serve(self) -> Order:
        """Returns only when a paused cell is told to go on."""
        while True:
            self._number, method, arguments = self._channel.receive()
            if method == "go_on":
                order: Order = arguments[0]
                return order
            self.reply(getattr(self._target, method)(*arguments))

    def reply(self, content: Any) -> None:
        if getpid() != self._pid:
            # The student's own fork has run off the end of its statement.
            _exit(0)
        self._channel.send([self._number, "done", content])


class _Runner:
    """The notebook's own process. Each public method answers the request of its name."""

    def __init__(self, channel: Channel, guards: Guards, shell: Shell) -> None:
        self.server = _Server(channel, self)
        self._channel = channel
        self._guards = guards
        self._shell = shell
        self._kernel = shell.kernel
        self._fork = 0
        self._cases = Cases(shell.namespace, shell.screen)
        self._crash: Crash | None = None
        # Given up after a MemoryError, to leave room for reporting it.
        self._reserve = mmap.mmap(-1, RESERVE_BYTES)
        self._kernel.on_error = self._explain

    def start(self, scratch: str, limits: Limits, seed: str) -> Crash | None:
        """Move into the scratch folder and be confined to it. Give the error, if that fails."""
        self._scratch, screen = Path(scratch), self._shell.screen
        with Path(os.devnull).open("r+b") as nothing:
            for descriptor in (0, 1, 2):
                os.dup2(nothing.fileno(), descriptor)
        screen.outputs = Outputs(limits)
        sys.stdout, sys.stderr = Stream(screen, "stdout"), Stream(screen, "stderr")
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
        tempfile.tempdir = scratch
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(NOTEBOOK_RECURSION_LIMIT)
        try:
            confine(self._guards, self._scratch, limits)
        except Exception as error:
            return Crash(type(error).__name__, str(error), errno=getattr(error, "errno", None))
        # Last on the path and only once confined, so that a handed-in `pandas.py` replaces nothing.
        sys.path += ["", scratch]
        reseed(seed, {})
        return None

    def start_cell(self, number: int, source: str, draws: bool) -> Progress:
        """Run a cell. The reply comes at its first pause, and each `go_on` gets the next."""
        screen = self._shell.screen
        screen.renders, screen.cell_number = draws, number
        renew_entropy(f"{number}:{source}")
        self._kernel.run_pausing(number, source, partial(self._pause, "statement"))
        if open_figures():
            self._pause("figures", 0)
            with suppress(Exception):
                screen.show_figures()
        return self._progress("nothing", 0, screen.take())

    def find_data(self, paths: list[str]) -> None:
        redirect_missing_paths(self._kernel, paths)

    def put_in_place(self, source: str, names: list[str], aliases: list[str]) -> Crash | None:
        """Gives the error that kept the code from running to its end, if there is one."""
        try:
            code = compile(source, self._kernel.compile.cache(source), "exec")
            put_in_place(code, names, aliases, self._shell.namespace, self._scratch)
        except Exception as error:
            return explain(error, self._shell.namespace)
        return None

    def seed_next_cell(self, seed: int, variable: str) -> None:
        seed_cell(seed, variable, self._shell.namespace)

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        return self._cases.run(code, is_first)

    def peek(self, name: str) -> Lookup | None:
        value = self._shell.namespace.get(name)
        holds_objects = type(value) is np.ndarray and value.dtype.hasobject
        if type(value) not in HARMLESS or holds_objects:
            return None
        return Inspector(self._shell.namespace, 0).look_up(name)

    def fork_for_checks(self, seed: str, cells: list[int]) -> int:
        """Fork a process to answer a question's checks. Give the error number, or 0."""
        # With no seed its random numbers go on from the notebook's, and a fork would reseed these.
        state = None if seed else _python_state()
        with self._take_connection() as connection:
            try:
                self._fork = fork()
            except OSError as error:
                return error.errno or 0
            if self._fork == 0:
                if state:
                    _set_python_state(state)
                self._serve_checks(connection, seed, cells)
        return 0

    def serve_in_place(self, seed: str, cells: list[int]) -> NoReturn:
        """Give this process up to a check, since a fork would lack its threads."""
        connection = self._take_connection()
        self.server.reply(0)
        self._serve_checks(connection, seed, cells)

    def reap_fork(self) -> None:
        with suppress(ChildProcessError):
            waitpid(self._fork, 0)

    def _take_connection(self) -> socket.socket:
        _, (descriptor,), _, _ = socket.recv_fds(self._channel.connection, 1, 1)
        return socket.socket(fileno=descriptor)

    def _serve_checks(self, connection: socket.socket, seed: str, cells: list[int]) -> NoReturn:
        try:
            self._channel.connection.close()
            if seed:
                reseed(seed, self._shell.namespace)
            channel = Channel(connection)
            _Server(channel, _CheckProcess(self._shell, channel, cells)).serve()
        finally:
            _exit(1)

    def _pause(self, before: Literal["statement", "figures"], line: int) -> Order:
        self.server.reply(self._progress(before, line, []))
        return self.server.serve()

    def _explain(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            self._reserve.close()
        if isinstance(error, SyntaxError) and cell_label(error.filename or ""):
            where = place(error.filename or "", error.lineno or 1)
            self._crash = Crash(type(error).__name__, str(error.msg)[:200], where)
        else:
            self._crash = explain(error, self._shell.namespace)

    def _progress(
        self, before: Literal["statement", "figures", "nothing"], line: int, outputs: list[Shown]
    ) -> Progress:
        kernel, crash = self._kernel, self._crash
        failed, remark = kernel.failed, kernel.remark
        self._crash, kernel.failed, kernel.remark = None, False, ""
        ending = self._shell.screen.ending() if before == "nothing" else None
        facts = crash, failed, remark, _background()
        return Progress(before, line, *facts, outputs, ending, take_checks())


def _background() -> bool:
    # Python has no `waitid` on macOS before 3.13.
    with suppress(ChildProcessError, AttributeError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return threading.active_count() > 1 or signal.getitimer(signal.ITIMER_REAL)[0] > 0


class _CheckProcess(Inspector):
    """The throwaway process in which one question is checked."""

    def __init__(self, shell: Shell, channel: Channel, cells: list[int]) -> None:
        screen = shell.screen
        figures = [figure for number in cells for figure in screen.figures.get(number, [])]
        # The running cell shows its figures only when it ends.
        figures += open_figures() if screen.cell_number in cells else []
        super().__init__(shell.namespace, CHECK_RECURSION_LIMIT, figures=figures)
        self._channel = channel
        self._live_cases = Cases(shell.namespace, screen)
        screen.renders = False
        # No one sees the tables of a check.
        shell.kernel.display_formatter.formatters["text/html"].enabled = False

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        return self._live_cases.run(code, is_first)

    def run_test(self, name: str, answer: object = None) -> Any:
        return super().run_test(name, self._ask_grader)

    def _ask_grader(self, arguments: Arguments) -> Any:
        self._channel.send([0, "ask", arguments])
        return self._channel.receive()


def prepare_libraries(guards: Guards) -> None:
    """Fix the number of cores, and fit libraries to the confinement. Call it in the template."""
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: CORES)
    if guards.confinement != Confinement():
        adapt_libraries()
    _list_own_modules()


@cache
def _list_own_modules() -> list[ModuleType]:
    """List the grader's modules. A fork that looked through them all would copy a page for each."""
    return [module for name, module in sys.modules.items() if name.split(".")[0] == "autograder"]


def confine(guards: Guards, scratch: Path, limits: Limits) -> None:
    if sys.platform == "linux":
        # If the machine itself runs out of memory, the kernel ends this process and not the grader.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text(FIRST_TO_END)
    memory = claimed_bytes(psutil.Process())
    guards.apply(scratch, limits.readable_folders)
    _set_limits(limits, memory)
    # The grader's own files can no longer be read, and `%autoreload` would try to.
    for module in _list_own_modules():
        vars(module).pop("__file__", None)
    if guards.confinement.seccomp:
        accept_attributes_in(scratch)


def _set_limits(limits: Limits, memory_at_start: int) -> None:
    memory = memory_at_start + limits.memory_mb * MEGABYTE * MEMORY_HEADROOM
    # The grader times the code; the CPU limit only ends a process that has lost its grader.
    seconds = 3 * limits.notebook_seconds + limits.statement_seconds + limits.question_seconds
    for kind, amount in (
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MEGABYTE + 1),
        (resource.RLIMIT_CPU, seconds + 60),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # A limit that is already lower stays, and macOS takes none on memory.
        with suppress(ValueError):
            resource.setrlimit(kind, (int(amount), int(amount)))
