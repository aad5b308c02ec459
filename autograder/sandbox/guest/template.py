"""The template process: import the libraries once, then fork a process for each submission.

It never imports `smac` or a check, and it never sees a submission. A fork costs twice as much with
pandas and SciPy loaded, so they are in a second template, which loads each when it is first asked for.
"""

import ctypes
import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.errors import UserError
from autograder.sandbox.confinement.guards import Confinement, Guards, prove
from autograder.sandbox.confinement.stand_ins import relay_signal, send_signals_through
from autograder.sandbox.guest.runner import prepare_libraries, run_student_process
from autograder.sandbox.guest.shell import Shell, load_large_libraries
from autograder.sandbox.wire.limits import release_library_pages
from autograder.sandbox.wire.messages import WANTS_NOTHING, WARM_LIST, modules_in

PR_SET_CHILD_SUBREAPER = 36
TIDY_MILLISECONDS = 20


def serve(control: int, confinement: dict[str, Any], private: list[str], frugal: bool) -> NoReturn:
    folder = Path.cwd()
    try:
        guards = Guards(Confinement(**confinement), [Path(path) for path in private])
        prove(guards, folder)
        prepare_libraries(guards)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        _Template(socket.socket(fileno=control), folder, guards, Shell(), loads=frugal).serve()
    except UserError as refusal:
        sys.stderr.write(f"{refusal}\n")
    except Exception:
        traceback.print_exc()
    finally:
        _remove(folder)
        os._exit(0)


class _Template:
    def __init__(
        self,
        control: socket.socket,
        folder: Path,
        guards: Guards,
        shell: Shell,
        loads: bool,
    ) -> None:
        self.control = control
        self.folder = folder
        self.guards = guards
        self.shell = shell
        # Whether it loads large libraries itself. A second template copies most of its pages.
        self.loads = loads
        self.leases: dict[int, tuple[socket.socket, int]] = {}
        # Pipes on which submissions ask for signals to be sent, each with its process group.
        self.relays: dict[int, int] = {}
        self.dying: set[int] = set()
        self.tried: set[str] = set()
        self.poller = select.poll()
        self.large: tuple[socket.socket, int] | None = None

    def serve(self) -> None:
        if sys.platform == "linux":
            # Orphans come here, so that their end can be waited for.
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        _settle()
        self.poller.register(self.control, select.POLLIN)
        try:
            while self._handle_events():
                self._tidy(os.WNOHANG)
        finally:
            for lease in list(self.leases):
                self._end(lease)
            self._tidy(0)
            if self.large:
                self.large[0].close()
                os.waitpid(self.large[1], 0)

    def _handle_events(self) -> bool:
        for descriptor, _ in self.poller.poll(TIDY_MILLISECONDS if self.dying else None):
            if descriptor in self.leases:
                self._end(descriptor)
                continue
            if descriptor in self.relays:
                self._relay(descriptor)
                continue
            request, descriptors, _, _ = socket.recv_fds(self.control, 1, 2)
            if not request:
                return False
            channel, lease = (socket.socket(fileno=each) for each in descriptors)
            if request == WANTS_NOTHING or self.loads:
                self._load(modules_in(request))
                self._fork(channel, lease)
            else:
                self._pass_on(request, channel, lease)
        return True

    def _load(self, modules: list[str]) -> None:
        if missing := [name for name in modules if name not in self.tried]:
            self.tried.update(missing)
            gc.disable()
            load_large_libraries(missing)
            _settle()

    def _relay(self, pipe: int) -> None:
        if not relay_signal(pipe, self.relays[pipe]):
            del self.relays[pipe]
            self.poller.unregister(pipe)
            os.close(pipe)

    def _pass_on(self, request: bytes, channel: socket.socket, lease: socket.socket) -> None:
        with channel, lease:
            if self.large is None:
                ours, theirs = socket.socketpair()
                with theirs:
                    if (pid := os.fork()) == 0:
                        try:
                            self._close_inherited(ours, channel, lease)
                            self._load_warm_list()
                            shared = self.folder, self.guards, self.shell
                            _Template(theirs, *shared, loads=True).serve()
                        finally:
                            os._exit(0)
                self.large = ours, pid
            socket.send_fds(self.large[0], [request], [channel.fileno(), lease.fileno()])

    def _load_warm_list(self) -> None:
        """Returns in a process that has them. Loading can't be undone, so each try is a fork."""
        if not (self.folder / WARM_LIST).exists():
            return
        names = json.loads((self.folder / WARM_LIST).read_bytes())
        while names and (pid := os.fork()):
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            if code == 0:
                os._exit(0)
            # The code says which one started a thread. After a crash, none is loaded.
            culprit = names[code - 1].partition(".")[0] if 0 < code <= len(names) else None
            names = [name for name in names if culprit and name.partition(".")[0] != culprit]
        if name := load_large_libraries(names):
            os._exit(names.index(name) + 1)
        self.shell.screen.take()

    def _close_inherited(self, *others: socket.socket) -> None:
        held = [*self.leases.values(), *filter(None, [self.large])]
        for each in (self.control, *others, *(connection for connection, _ in held)):
            each.close()
        for pipe in self.relays:
            os.close(pipe)

    def _fork(self, channel: socket.socket, lease: socket.socket) -> None:
        relay = os.pipe() if self.guards.confinement.relays_signals else None
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                self._close_inherited(lease)
                if relay:
                    os.close(relay[0])
                    send_signals_through(relay[1])
                run_student_process(channel, self.guards, self.shell)
            finally:
                os._exit(1)
        channel.close()
        if relay:
            os.close(relay[1])
            self.relays[relay[0]] = pid
            self.poller.register(relay[0], select.POLLIN)
        self.leases[lease.fileno()] = lease, pid
        self.poller.register(lease, select.POLLIN)
        with suppress(ConnectionError):
            lease.send(str(pid).encode())

    def _end(self, descriptor: int) -> None:
        lease, pid = self.leases.pop(descriptor)
        self.poller.unregister(descriptor)
        lease.close()
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        self.dying.add(pid)

    def _tidy(self, options: int) -> None:
        for group in list(self.dying):
            try:
                while os.waitpid(-group, options)[0]:
                    pass
            except ChildProcessError:
                self.dying.remove(group)
                _remove(self.folder / str(group))


def _settle() -> None:
    """After imports. The collector never writes to frozen objects, so forks share their pages."""
    gc.freeze()
    gc.enable()
    release_library_pages()


def _remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        # Student code can make folders that are closed, or nested deeper than Python will go.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], check=False, cwd="/")
