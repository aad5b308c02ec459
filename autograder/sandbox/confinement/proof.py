"""Try the confinement once, before any student's code depends on it.

A kernel can accept the rules and still not keep them, as on some shared and network drives. Then
either every answer would fail, or the solutions would be readable.
"""

import os
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.confinement.guards import WAYS_OUT, Guards

LIBRARIES = ("json", "numpy", "IPython")
ON_ANOTHER_DRIVE = (
    "Keep Python, its packages and the temporary folder on Linux's own disk, and not on a shared "
    "drive such as WSL2's /mnt/c."
)


def prove(guards: Guards, folder: Path) -> None:
    """Raises UserError unless a confined process can read the libraries, and not a canary."""
    if not (guards.confinement.landlock or guards.confinement.other_user):
        return
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        tempfile.NamedTemporaryFile(dir=folder, prefix="canary-") as canary,
    ):
        fault = _in_a_fork(guards, Path(scratch), Path(canary.name))
    if fault:
        raise UserError(f"Student code can't be confined here: {fault} {WAYS_OUT}")


def _in_a_fork(guards: Guards, scratch: Path, canary: Path) -> str:
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.write(writing, os.fsencode(_fault(guards, scratch, canary)))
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
