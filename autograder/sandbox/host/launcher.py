"""The grader's handle on the template process, from which each submission's process is forked."""

import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from autograder.errors import MachineError, UserError
from autograder.sandbox.confinement.guards import USE_THE_CONTAINER, Confinement, choose_confinement
from autograder.sandbox.wire.limits import CORES

log = logging.getLogger(__name__)
BOOT = (
    "import gc, json, sys; gc.disable(); settings = json.load(sys.stdin); sys.path[:] = settings.pop('path'); "
    "from autograder.sandbox.guest.template import serve; serve(**settings)"
)
_PANDAS, _SCIPY = ("pandas.plotting._matplotlib",), ("scipy.stats", "scipy.optimize")
# What the template loads once some code names a package. Each makes every later fork dearer.
LARGE_LIBRARIES = {
    "pandas": _PANDAS,
    "scipy": _SCIPY,
    "seaborn": (*_PANDAS, *_SCIPY, "seaborn"),
    "statsmodels": (*_PANDAS, *_SCIPY),
}


def clean_environment(folder: Path) -> dict[str, str]:
    return {
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        # Kept between runs, because Matplotlib takes seconds to list the fonts.
        "MPLCONFIGDIR": os.path.expanduser("~/.cache/smac-matplotlib"),  # noqa: PTH111
        # One thread and one heap: forks are safe, and memory is counted truly.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "NUMEXPR_NUM_THREADS": "1",
        "POLARS_MAX_THREADS": "1",
        "RAYON_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
        # Numba refuses a request for more threads than this, and its OpenMP aborts in a fork.
        "NUMBA_NUM_THREADS": str(CORES),
        "NUMBA_THREADING_LAYER": "forksafe",
        # joblib's workers are new programs that share named semaphores. It then does the work itself.
        "JOBLIB_MULTIPROCESSING": "0",
        # These say how this machine must run its libraries, and hold nothing of the TA's.
        **{
            name: os.environ[name]
            for name in ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
            if name in os.environ
        },
    }


def _import_path() -> list[str]:
    """The grader's own, less the current folder, where a submitted `pandas.py` could lie."""
    folders = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    return [*(path for path in folders if Path(path).is_absolute()), str(Path(__file__).parents[3])]


class Sandbox:
    """The running template. Entering returns at once while it warms up, and workers may share it.

    `private` lists what student code must not read even if it lies among the libraries.
    """

    def __init__(
        self,
        private: Iterable[Path] = (),
        *,
        unconfined: bool = False,
        confinement: Confinement | None = None,
    ) -> None:
        if not hasattr(os, "fork"):
            raise UserError(f"Windows can't grade or build. {USE_THE_CONTAINER}")
        self._warmed: Sequence[str] = ()
        self._private = [Path(path).resolve() for path in private]
        self.confinement = confinement or (
            Confinement() if unconfined else choose_confinement(self._private)
        )

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="smac-")).resolve()
        self.folder.chmod(0o711 if self.confinement.other_user else 0o700)
        log.info("Starting the sandbox in %s, confined by %s", self.folder, self.confinement)
        self._control, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()
        with theirs:
            # In a session of its own, the template survives a Ctrl-C or a kill, and cleans up.
            self._template = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT],
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                cwd=self.folder,
                env=clean_environment(self.folder),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            settings = {
                "path": _import_path(),
                "control": theirs.fileno(),
                "confinement": asdict(self.confinement),
                "private": [str(path) for path in (*self._private, self.folder)],
            }
        assert self._template.stdin is not None
        with self._template.stdin as pipe:
            pipe.write(json.dumps(settings).encode())
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._template.wait()
        self._log.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def group(self) -> int:
        """The process group of the template, which no student's process is in."""
        return self._template.pid

    def warm(self, modules: Sequence[str]) -> None:
        """Have the template also load these modules, which must be trusted."""
        self._warmed = modules

    def fork(self, code: str) -> tuple[int, socket.socket, socket.socket]:
        """A new process for this code: its id, its channel, and a lease whose closing ends it."""
        (channel, their_channel), (lease, their_lease) = socket.socketpair(), socket.socketpair()
        named = [
            module for name, large in LARGE_LIBRARIES.items() if name in code for module in large
        ]
        reply = b""
        with suppress(ConnectionError):
            with their_channel, their_lease:
                lease.sendall(" ".join([*named, *self._warmed]).encode() + b"\n")
                socket.send_fds(
                    self._control, [b"+"], [their_channel.fileno(), their_lease.fileno()]
                )
            reply = lease.recv(200)
        if reply.isdigit():
            return int(reply), channel, lease
        channel.close()
        lease.close()
        if reply:
            raise MachineError(f"a process could not be started: {reply.decode()}")
        log = os.pread(self._log.fileno(), 100_000, 0).decode(errors="replace")[-2000:]
        raise UserError(f"The process that runs student code has stopped.\n{log.strip()}")
