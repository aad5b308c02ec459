"""The container's entry point: close it to other users, and run `smac` as the course's owner."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.confinement.guards import (
    CONTAINER_COMMAND,
    Confinement,
    choose_confinement,
    find_shared_places,
    own_folders,
)

# A desktop engine's mounts may ignore permissions, so they lie under a folder that keeps its own.
PRIVATE = Path("/private")
COURSE, HOME = PRIVATE / "course", PRIVATE / "home"
# Scratch folders lie in /tmp, so it can still be passed through. /proc shows every command line.
MODES = {"/tmp": 0o711, "/dev/shm": 0o700, "/dev/mqueue": 0o700, "/proc": 0o700}
# Without Landlock the grader needs these to give each notebook a user, measure it, and clean up.
CAPABILITIES = "+setuid,+setgid,+chown,+dac_override,+fowner,+kill,+sys_ptrace"
CAP_SYS_PTRACE = 19
REVIEW = ("review", "results", "--host", "0.0.0.0", "--port", "8000", "--no-browser")


def start(arguments: list[str]) -> None:
    """Run `smac` with these arguments, or the review if they are only its options."""
    if os.geteuid() != 0 or not COURSE.is_dir():
        raise UserError(f"Start it as root, with a course at {COURSE}:\n  {CONTAINER_COMMAND}")
    owner = COURSE.stat()
    HOME.mkdir(exist_ok=True)
    for path in (PRIVATE, HOME, *HOME.rglob("*"), *own_folders()):
        os.lchown(path, owner.st_uid, owner.st_gid)
    become_owner = [f"--reuid={owner.st_uid}", f"--regid={owner.st_gid}", "--clear-groups"]
    for name, mode in MODES.items():
        # An engine may refuse. Whether that matters is tried next.
        with suppress(OSError):
            os.chown(name, owner.st_uid, owner.st_gid)
            Path(name).chmod(mode)
    if (confinement := choose_confinement([COURSE, HOME])).other_user:
        _require_isolation(confinement)
        become_owner += [f"--inh-caps={CAPABILITIES}", f"--ambient-caps={CAPABILITIES}"]
    if not arguments or arguments[0] in ("--url", "--hide-names"):
        arguments = [*REVIEW, *arguments]
        with suppress(FileExistsError):
            (COURSE / "results").mkdir(mode=0o700)
            os.chown(COURSE / "results", owner.st_uid, owner.st_gid)
    os.chdir(COURSE)
    os.environ["HOME"] = str(HOME)
    smac = str(Path(sys.executable).with_name("smac"))
    os.execvp("setpriv", ["setpriv", *become_owner, smac, *arguments])


def _require_isolation(confinement: Confinement) -> None:
    """Refuse to start if grading would be less private than under Landlock, or score otherwise."""
    if not confinement.seccomp:
        raise UserError("This engine lacks seccomp, so students' code could use the network.")
    if not confinement.users_apart:
        raise UserError(
            "This engine lacks Landlock, and students' code could pass data through: "
            f"{find_shared_places()}. "
            f"Mount your folders under {PRIVATE}, or read-only if students may read them."
        )
    held = Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0]
    if not int(held, 16) & (1 << CAP_SYS_PTRACE):
        raise UserError("To measure memory without Landlock, it needs `--cap-add SYS_PTRACE`.")


if __name__ == "__main__":
    try:
        start(sys.argv[1:])
    except UserError as refusal:
        sys.exit(str(refusal))
