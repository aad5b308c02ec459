"""The template process: import the libraries once, then fork a process for each submission.

It never imports `smac` or a check, and it never sees a submission. Large libraries make each fork
dearer, so it loads one only when it is first asked to.
"""

import gc
import importlib
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.errors import UserError
from autograder.sandbox.confinement.guards import Confinement, Guards, prove
from autograder.sandbox.confinement.stand_ins import relay_signal, send_signals_through
from autograder.sandbox.guest.runner import prepare_libraries, run_student_process
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.wire.limits import adopt_orphans, release_library_pages

TIDY_MILLISECONDS = 20
# These are known to leave no thread running when they are imported.
SAFE_TO_LOAD = ("matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn", "statsmodels")


def serve(control: int, confinement: dict[str, Any], private: list[str]) -> NoReturn:
    folder = Path.cwd()
    try:
        guards = Guards(Confinement(**confinement), [Path(path) for path in private])
        prove(guards, folder)
        prepare_libraries(guards)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        _Template(socket.socket(fileno=control), folder, guards, Shell()).serve()
    except UserError as refusal:
        sys.stderr.write(f"{refusal}\n")
    except Exception:
        traceback.print_exc()
    finally:
        _remove(folder)
        os._exit(0)


class _Template:
    def __init__(self, control: socket.socket, folder: Path, guards: Guards, shell: Shell) -> None:
        self.control = control
        self.folder = folder
        self.guards = guards
        self.shell = shell
        self.leases: dict[int, tuple[socket.socket, int]] = {}
        # Pipes on which submissions ask for signals to be sent, each with its process group.
        self.relays: dict[int, int] = {}
        self.dying: set[int] = set()
        self.tried: set[str] = set()
        self.poller = select.poll()

    def serve(self) -> None:
        adopt_orphans()
        _freeze_heap()
        self.poller.register(self.control, select.POLLIN)
        try:
            while self._handle_events():
                self._tidy(os.WNOHANG)
        finally:
            for lease in list(self.leases):
                self._end(lease)
            self._tidy(0)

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
            channel, lease = (socket.socket(fileno=number) for number in descriptors)
            try:
                with lease.makefile() as modules:
                    self._load(modules.readline().split())
                self._fork(channel, lease)
            except OSError as error:
                with channel, lease, suppress(ConnectionError):
                    lease.send(str(error).encode())
        return True

    def _load(self, modules: list[str]) -> None:
        by_package = defaultdict(list)
        for name in modules:
            if name not in self.tried:
                by_package[name.partition(".")[0]].append(name)
        if not by_package:
            return
        self.tried.update(modules)
        gc.disable()
        for package, names in sorted(
            by_package.items(), key=lambda item: item[0] not in SAFE_TO_LOAD
        ):
            if package in SAFE_TO_LOAD or _loads_cleanly(names):
                _import_all(names)
        self.shell.warm_up_tables()
        _freeze_heap()

    def _relay(self, pipe: int) -> None:
        if not relay_signal(pipe, self.relays[pipe]):
            del self.relays[pipe]
            self.poller.unregister(pipe)
            os.close(pipe)

    def _close_inherited(self, lease: socket.socket) -> None:
        for connection in (self.control, lease, *(other for other, _ in self.leases.values())):
            connection.close()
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


def _import_all(modules: Iterable[str]) -> None:
    for name in modules:
        # A notebook that needs one that fails will meet the error itself.
        with suppress(Exception, SystemExit):
            importlib.import_module(name)


def _loads_cleanly(modules: list[str]) -> bool:
    """Try in a fork whether they crash or leave a thread running, which a fork would lack."""
    if (pid := os.fork()) == 0:
        try:
            _import_all(modules)
        finally:
            os._exit(threading.active_count() > 1)
    return os.waitpid(pid, 0)[1] == 0


def _freeze_heap() -> None:
    """Freeze the heap. The collector never writes to frozen objects, so forks share their pages."""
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
