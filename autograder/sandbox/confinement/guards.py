"""Choose how student code is confined, prove that it holds, and confine a process."""

import ctypes
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from autograder.errors import UserError

SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/local/bin", "/usr/local/lib", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/random"),
    *("/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
OWN_PACKAGES = ("smac", "autograder")
# The version of Landlock that first governs signals.
SIGNAL_SCOPE_VERSION = 6
FIRST_USER_ID = 50_000
USER_IDS = 10_000
CAPABILITY_VERSION = 0x20080522
CAP_DAC_READ_SEARCH = 2
PR_SET_NO_NEW_PRIVS = 38
CONTAINER_COMMAND = (
    "docker run --rm -it --cap-add SYS_PTRACE -p 127.0.0.1:8000:8000 "
    '-v "${PWD}:/private/course" -v smac-home:/private/home localhost/smac'
)
USE_THE_CONTAINER = (
    "Grade in the container. Build it once, in SMaC's folder:\n"
    "  docker build -t localhost/smac -f Containerfile .\n"
    f"Then start it in your course's folder, and open the link that it prints:\n  {CONTAINER_COMMAND}"
)
WAYS_OUT = (
    f"{USE_THE_CONTAINER}\n"
    "Or grade on Gradescope. `--unconfined` runs the code with all of your own rights."
)
# Lists the files and folders that its user can write to.
FIND_WRITABLE = (
    "find / ( -path /proc -o -path /sys ) -prune -o ( -type d -o -type f ) -writable -print -prune "
    "-o -type d ! ( -readable -executable ) -prune"
)
LIBRARIES = ("json", "numpy", "IPython")
ON_ANOTHER_DRIVE = (
    "Keep Python, its packages and the temporary folder on Linux's own disk, and not on a shared "
    "drive such as WSL2's /mnt/c."
)


def own_folders() -> list[Path]:
    """The reference functions and the grader, which holds the packaged course."""
    return [Path(__file__).resolve().parents[3] / name for name in OWN_PACKAGES]


def library_roots() -> list[Path]:
    """List the folders of Python and its libraries, without the repository of an editable install."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    python = [
        prefix / name for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    found = {
        Path(str(path)).resolve() for path in (*SYSTEM, *python, *site.getsitepackages(), *packages)
    }
    return sorted(path for path in found if path.exists() and found.isdisjoint(path.parents))


def readable_paths(roots: list[Path], private: Iterable[Path]) -> list[Path]:
    """List the paths to allow, less what is private.

    Landlock can only allow, so a folder that holds something private is allowed entry by entry.
    """
    copies = [
        folder / name
        for root in roots
        for folder in (root, *root.glob("python*/*-packages"))
        for name in OWN_PACKAGES
        if (folder / name).exists()
    ]
    hidden = {path.resolve() for path in (*private, *own_folders(), *copies)}
    holding = {parent for path in hidden for parent in path.parents}

    def allowed(path: Path) -> Iterator[Path]:
        if path in hidden:
            return
        if path in holding:
            for entry in path.iterdir():
                # A link needs no rule of its own: Landlock judges where it leads.
                if not entry.is_symlink():
                    yield from allowed(entry)
        else:
            yield path

    return [path for root in roots for path in allowed(root)]


@dataclass(frozen=True)
class Confinement:
    # The version of Landlock to use; 0 for none.
    landlock: int = 0
    seccomp: bool = False
    # Root's way without Landlock: become a user who owns nothing.
    other_user: bool = False
    # Whether those users have no place in which to pass anything to each other.
    users_apart: bool = False

    @property
    def is_sealed(self) -> bool:
        """Whether a process can pass nothing on: by the network, or in a file for a later one."""
        return self.seccomp and (self.landlock > 0 or self.users_apart)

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


def has_seccomp() -> bool:
    """Say whether libseccomp is there and this kernel takes a filter."""
    with suppress(ImportError, OSError, RuntimeError):
        import pyseccomp

        return bool(pyseccomp.get_api() >= 2)
    return False


def choose_confinement(private: Iterable[Path]) -> Confinement:
    version, seccomp = landlock_version(), has_seccomp()
    if version and seccomp:
        return Confinement(landlock=version, seccomp=True)
    lack = "the libseccomp library" if version else "Landlock, a part of Linux since 5.13"
    refusal = f"Student code can't be confined here: this system lacks {lack}."
    # With nothing asked, the only fault can be that this process may not become another user.
    if sys.platform != "linux" or _ask_as_stranger(lambda: ""):
        raise UserError(f"{refusal} {WAYS_OUT}")
    secrets = [path.resolve() for path in (*private, *own_folders())]
    if exposed := _ask_as_stranger(lambda: ", ".join(map(str, filter(_is_open, secrets)))):
        raise UserError(
            f"{refusal} It could run as an unprivileged user, once these are closed to other "
            f"users (`chmod go-rwx`): {exposed}. Or else: {WAYS_OUT}"
        )
    python = (Path(os.__file__), Path(sys.prefix))
    if _ask_as_stranger(lambda: "" if all(map(_is_open, python)) else "closed"):
        raise UserError(f"{refusal} An unprivileged user can't read this Python. {WAYS_OUT}")
    return Confinement(seccomp=seccomp, other_user=True, users_apart=not find_shared_places())


def find_shared_places() -> str:
    """Name the places through which one unprivileged user could pass something to another."""

    def search() -> str:
        if _readable(Path(f"/proc/{os.getppid()}/cmdline")):
            return "/proc"
        found = subprocess.run(FIND_WRITABLE.split(), capture_output=True, cwd="/", check=False)
        # A device that is mounted, as /dev/null can be, is listed as a file.
        paths = [Path(line) for line in os.fsdecode(found.stdout).splitlines()]
        places = ", ".join(str(path) for path in paths if not path.is_char_device())
        return places or os.fsdecode(found.stderr)

    return _ask_as_stranger(search)


def _ask_as_stranger(question: Callable[[], str]) -> str:
    """Give the answer of a user who owns nothing, since a mount's permissions may not be true."""

    def ask() -> str:
        _become(FIRST_USER_ID + USER_IDS)
        return question()

    return _ask_in_a_fork(ask)


def _is_open(path: Path) -> bool:
    """Whether this user can read it, enter it, or could once it is made."""
    for attempt in (lambda: os.open(path, os.O_RDONLY), lambda: os.chdir(path)):
        with suppress(PermissionError, NotADirectoryError):
            with suppress(FileNotFoundError):
                attempt()
            return True
    return False


def _become(user: int) -> None:
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    # In the container the grader is not root, and then a change of user keeps its capabilities.
    _drop_capabilities()
    _call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def _drop_capabilities(but: int = 0) -> None:
    header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    _call_libc("capget", header, sets)
    kept = sets[1] & but
    _call_libc("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def _call_libc(name: str, *arguments: object) -> None:
    if ctypes.CDLL(None, use_errno=True)[name](*arguments):
        raise OSError(ctypes.get_errno(), f"{name} was refused")


def _assign_user(scratch: Path) -> int:
    """Give this scratch folder to a user who has no other, in any sandbox, and return that user."""
    # Windows lacks it, and imports this module to refuse.
    import fcntl

    with Path(__file__).open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        taken = {os.getuid()}
        for other in scratch.parents[1].glob("smac-*/[0-9]*"):
            with suppress(FileNotFoundError):
                taken.add(other.stat().st_uid)
        users = (FIRST_USER_ID + (os.getpid() + step) % USER_IDS for step in range(USER_IDS))
        user = next(user for user in users if user not in taken)
        os.chown(scratch, user, user)
    for path in scratch.rglob("*"):
        os.chown(path, user, user)
    return user


class Guards:
    """Confines a process. The rules are prepared once in the template, so that each fork is quick."""

    def __init__(self, confinement: Confinement, private: list[Path]) -> None:
        self.confinement = confinement
        # These two modules load libraries that only Linux has.
        if confinement.seccomp:
            from autograder.sandbox.confinement.syscalls import CallRules

            self._calls = CallRules(confinement)
        if confinement.landlock:
            from autograder.sandbox.confinement.landlock import FileRules

            self._files = FileRules(private, confinement.landlock)

    def apply(self, scratch: Path, readable: Iterable[str] = ()) -> None:
        if self.confinement.landlock:
            self._files.apply(scratch, readable)
            # Root keeps its right to read, which Landlock bounds: Python may be a user's own.
            _drop_capabilities(but=1 << CAP_DAC_READ_SEARCH)
        if self.confinement.other_user:
            shared = [folder for folder in readable if Path(folder).exists()]
            _become(_assign_user(scratch))
            if closed := [folder for folder in shared if not os.access(folder, os.R_OK | os.X_OK)]:
                raise UserError(f"without Landlock, every user must be able to read {closed[0]}.")
        if self.confinement.seccomp:
            self._calls.apply()


def prove(guards: Guards, folder: Path) -> None:
    """Raises UserError unless a confined process can read the libraries, and not a canary."""
    if not (guards.confinement.landlock or guards.confinement.other_user):
        return
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        tempfile.NamedTemporaryFile(dir=folder, prefix="canary-") as canary,
    ):
        fault = _ask_in_a_fork(lambda: _fault(guards, Path(scratch), Path(canary.name)))
    if fault:
        raise UserError(f"Student code can't be confined here: {fault} {WAYS_OUT}")


def _ask_in_a_fork(find_fault: Callable[[], str]) -> str:
    """Give what is wrong, or nothing. A fork that dies counts as a fault."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.write(writing, os.fsencode(find_fault()))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        fault = os.fsdecode(pipe.read())
    return "a confined process died at once." if os.waitpid(pid, 0)[1] else fault


def _fault(guards: Guards, scratch: Path, canary: Path) -> str:
    libraries = [Path(spec.origin) for spec in map(find_spec, LIBRARIES) if spec and spec.origin]
    try:
        guards.apply(scratch)
    except Exception as error:
        return f"the system refused the rules ({error})."
    # The grader's own files may lie on another file system than the canary.
    for secret in (canary, Path(__file__)):
        if _readable(secret):
            return f"the rules do not hold, since a confined process could read {secret}."
    for library in libraries:
        if not _readable(library):
            return (
                f"a confined process can't read {library}. Libraries must be installed under "
                f"{sys.prefix}, and outside the submissions and the results. {ON_ANOTHER_DRIVE}"
            )
    try:
        (scratch / "written").touch()
    except OSError:
        return f"a confined process can't write in {scratch}. {ON_ANOTHER_DRIVE}"
    return ""


def _readable(path: Path) -> bool:
    try:
        path.open("rb").close()
    except OSError:
        return False
    return True
