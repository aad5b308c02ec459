"""The student's process: confine it, then run statements and fork copies as the grader asks."""

import __future__

import ast
import mmap
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from os import _exit, chdir, fork, getpid, waitpid
from pathlib import Path
from types import EllipsisType, FunctionType, NoneType
from typing import Any

import numpy as np

from autograder.kit.inspection.crashes import explain
from autograder.kit.inspection.inspector import FirstCharacters, Inspector
from autograder.kit.inspection.source import place
from autograder.kit.protocol.probe import Arguments, Crash, Lookup
from autograder.sandbox.confinement.guards import Guards
from autograder.sandbox.guest.pictures import has_open_figures
from autograder.sandbox.guest.restrictions import confine
from autograder.sandbox.guest.seeds import reseed
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.wire.channel import Channel
from autograder.sandbox.wire.limits import MEGABYTE, Limits
from autograder.sandbox.wire.messages import Ran

NOTEBOOK_RECURSION_LIMIT = 3_000
CHECK_RECURSION_LIMIT = 12_000
RESERVE_BYTES = 8 * MEGABYTE
# Values that can be read without running any of the student's code.
HARMLESS = (
    *(NoneType, EllipsisType, FunctionType, bool, int, float, str, range),
    *(np.ndarray, np.int64, np.float64),
)


def run_student_process(connection: socket.socket, guards: Guards, shell: Shell) -> None:
    channel = Channel(connection)
    number, _, (scratch, limit_values, seed) = channel.receive()
    limits = Limits(**limit_values)
    with Path(os.devnull).open("r+b") as nothing:
        for descriptor in (0, 1, 2):
            os.dup2(nothing.fileno(), descriptor)
    chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
    tempfile.tempdir = scratch
    sys.path.append(scratch)
    sys.dont_write_bytecode = True
    runner = _Runner(channel, shell, limits, scratch)
    try:
        confine(guards, Path(scratch), limits)
    except Exception as error:
        channel.send([number, "done", f"{type(error).__name__}: {error}"])
        return
    reseed(seed, {})
    channel.send([number, "done", ""])
    _serve(channel, runner)


def _serve(channel: Channel, server: object) -> None:
    pid = getpid()
    while True:
        number, method, arguments = channel.receive()
        reply = getattr(server, method)(*arguments)
        if getpid() != pid:
            # The student's own fork has run off the end of its statement.
            _exit(0)
        channel.send([number, "done", reply])


class _Runner:
    def __init__(self, channel: Channel, shell: Shell, limits: Limits, scratch: str) -> None:
        self._channel = channel
        self._shell = shell
        self._scratch = scratch
        self._output_limit = limits.output_characters
        self._cells: dict[str, tuple[str, list[ast.stmt]]] = {}
        self._copy = self._future = 0
        # Given up after a MemoryError, to leave room for reporting it.
        self._reserve = mmap.mmap(-1, RESERVE_BYTES)
        shell.gallery.room = limits.plots

    def run(self, key: str, number: int, source: str, index: int, render: bool, echo: bool) -> Ran:
        """Run one statement of a cell. The cell's source comes with its first statement."""
        if source:
            self._cells[key] = self._shell.load_cell(number, source)
        filename, statements = self._cells[key]
        self._shell.gallery.wanted, self._shell.note = render, ""
        sys.stdout = sys.stderr = output = FirstCharacters(self._output_limit)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), NOTEBOOK_RECURSION_LIMIT))
        crash = self._execute(statements[index], filename, echo)
        if crash and crash.kind == "FileNotFoundError" and self._go_home():
            self._shell.note = (
                "found its file only after grading went back to the notebook's folder."
            )
            crash = self._execute(statements[index], filename, echo)
        return self._report(output.text, crash)

    def show(self, render: bool) -> Ran:
        self._shell.gallery.wanted, self._shell.note = render, ""
        self._shell.gallery.show()
        return self._report("", None)

    def peek(self, name: str) -> list[Lookup]:
        value = self._shell.namespace.get(name)
        harmless = type(value) in HARMLESS and not (
            type(value) is np.ndarray and value.dtype.hasobject
        )
        return [Inspector(self._shell.namespace, 0).look_up(name)] if harmless else []

    def fork_copy(self, seed: str) -> None:
        self._channel.send([0, "ready", None])
        _, (descriptor,), _, _ = socket.recv_fds(self._channel.connection, 1, 1)
        with socket.socket(fileno=descriptor) as connection:
            self._copy = fork()
            if self._copy == 0:
                try:
                    self._channel.connection.close()
                    reseed(seed, self._shell.namespace)
                    channel = Channel(connection)
                    _serve(channel, _Copy(self._shell, channel))
                finally:
                    _exit(1)

    def bury_copy(self) -> None:
        with suppress(ChildProcessError):
            waitpid(self._copy, 0)

    def _execute(self, statement: ast.stmt, filename: str, echo: bool) -> Crash | None:
        namespace = self._shell.namespace
        try:
            if echo and isinstance(statement, ast.Expr):
                value = eval(compile(ast.Expression(statement.value), filename, "eval"), namespace)
                if value is not None:
                    namespace["_"] = value
                    if not has_open_figures():
                        print(repr(value))
            else:
                code = compile(ast.Module([statement], []), filename, "exec", self._future)
                self._future |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, namespace)
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._reserve.close()
            if isinstance(error, SyntaxError) and error.filename == filename:
                return Crash("SyntaxError", error.msg, place(filename, error.lineno or 1))
            return explain(error, namespace)
        return None

    def _go_home(self) -> bool:
        with suppress(OSError):
            if str(Path.cwd()) == self._scratch:
                return False
        with suppress(OSError):
            chdir(self._scratch)
        return True

    def _report(self, output: str, crash: Crash | None) -> Ran:
        pictures = self._shell.gallery.take()
        return Ran(output, pictures, crash, self._shell.note, has_open_figures(), _background())


def _background() -> bool:
    # Python has no `waitid` on macOS before 3.13.
    with suppress(ChildProcessError, AttributeError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return threading.active_count() > 1 or signal.getitimer(signal.ITIMER_REAL)[0] > 0


class _Copy(Inspector):
    """The throwaway process in which one question is checked."""

    def __init__(self, shell: Shell, channel: Channel) -> None:
        super().__init__(shell.namespace, CHECK_RECURSION_LIMIT)
        self._channel = channel
        shell.gallery.wanted = False

    def run_test_by_asking(self, name: str) -> Any:
        def ask(arguments: Arguments) -> Any:
            self._channel.send([0, "ask", arguments])
            return self._channel.receive()

        return self.run_test(name, ask)
