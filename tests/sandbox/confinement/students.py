"""Run code as a student's, in a real confined process."""

from autograder.sandbox.host.process import start_process
from autograder.sandbox.wire.limits import Limits

PRELUDE = "import ctypes, fcntl, os, resource, socket, subprocess"


def attempt(sandbox, source, limits=Limits()):  # noqa: B008
    """Gives the code's crash, if any."""
    cell = f"exec({f'{PRELUDE}{chr(10)}{source}'!r}, globals())"
    with start_process(sandbox, limits, {}, "seed") as process:
        return process.run(1, cell, 0, (120, "a test"), render=False, echo=False).crash
