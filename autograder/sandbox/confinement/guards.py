"""Choose how student code is confined, and confine a process."""

import ctypes
import os
import stat
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.confinement import syscalls
from autograder.sandbox.confinement.readable import own_folders

# The versions of Landlock that first govern truncation, and signals.
TRUNCATION_VERSION = 3
SIGNAL_SCOPE_VERSION = 6
FIRST_USER_ID = 50_000
USER_IDS = 10_000
CAPABILITY_VERSION = 0x20080522
CAP_DAC_READ_SEARCH = 2
PR_SET_NO_NEW_PRIVS = 38
WAYS_OUT = (
    "Grade in a Linux container or virtual machine, or on Gradescope. "
    "`--unconfined` runs the code with all of your own rights."
)


@dataclass(frozen=True)
class Confinement:
    # The version of Landlock to use; 0 for none.
    landlock: int = 0
    seccomp: bool = False
    # Root's way without Landlock: become a user who owns nothing.
    other_user: bool = False

    @property
    def relays_signals(self) -> bool:
        return self.seccomp and 0 < self.landlock < SIGNAL_SCOPE_VERSION

    def __str__(self) -> str:
        used = {"landlock": self.landlock, "user": self.other_user, "seccomp": self.seccomp}
        return "+".join(name for name, on in used.items() if on) or "none"


def landlock_version() -> int:
    if sys.platform != "linux":
        return 0
    import py_landlock

    try:
        return int(py_landlock.get_abi_version())
    except (py_landlock.LandlockError, OSError):
        return 0


def choose_confinement(private: Iterable[Path]) -> Confinement:
    version, seccomp = landlock_version(), sys.platform == "linux" and syscalls.available()
    if version and seccomp:
        return Confinement(landlock=version, seccomp=True)
    lack = "the libseccomp library" if version else "Landlock, a part of Linux since 5.13"
    refusal = f"Student code can't be confined here: this system lacks {lack}."
    if sys.platform != "linux" or os.geteuid() != 0:
        raise UserError(f"{refusal} {WAYS_OUT}")
    if exposed := [str(path) for path in (*private, *own_folders()) if _open_to_others(path)]:
        raise UserError(
            f"{refusal} It could run as an unprivileged user, once these are closed to other "
            f"users (`chmod go-rwx`): {', '.join(exposed)}. Or else: {WAYS_OUT}"
        )
    if not _open_to_others(Path(os.__file__)) or not _open_to_others(Path(sys.prefix)):
        raise UserError(f"{refusal} An unprivileged user can't read this Python. {WAYS_OUT}")
    return Confinement(seccomp=seccomp, other_user=True)


def _open_to_others(path: Path) -> bool:
    path = path.resolve()
    if any(parent.exists() and not parent.stat().st_mode & stat.S_IXOTH for parent in path.parents):
        return False
    return not path.exists() or bool(path.stat().st_mode & stat.S_IRWXO)


class Guards:
    """Prepared once in the template, so that confining each fork is quick."""

    def __init__(self, confinement: Confinement, private: list[Path]) -> None:
        self.confinement = confinement
        self._filter = syscalls.build_filter() if confinement.seccomp else None
        if self._filter and 0 < confinement.landlock < TRUNCATION_VERSION:
            syscalls.forbid_truncation(self._filter)
        self._libc = ctypes.CDLL(None, use_errno=True)
        if confinement.landlock:
            from autograder.sandbox.confinement.landlock import FileRules

            self._files = FileRules(private, confinement.landlock)

    def apply(self, scratch: Path) -> None:
        if self.confinement.landlock:
            self._files.apply(scratch)
            self._drop_capabilities()
        if self.confinement.other_user:
            self._become_other_user(scratch)
        if self._filter:
            if self.confinement.relays_signals:
                syscalls.forbid_signals_to_others(self._filter)
            self._filter.load()

    def _drop_capabilities(self) -> None:
        """Root keeps only its right to read, which Landlock bounds: Python may be a user's own."""
        header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        self._libc.capget(header, sets)
        kept = sets[1] & (1 << CAP_DAC_READ_SEARCH)
        if self._libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            raise OSError(ctypes.get_errno(), "capabilities could not be dropped")

    def _become_other_user(self, scratch: Path) -> None:
        # A user for each process, so that no submission can read or signal another.
        user = FIRST_USER_ID + os.getpid() % USER_IDS
        for path in (scratch, *scratch.rglob("*")):
            os.chown(path, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        self._libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
