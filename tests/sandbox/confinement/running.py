"""Run code under the guards: as a student's, or in a bare fork."""

import os

from autograder.sandbox.host.process import start_process
from autograder.sandbox.wire.limits import Limits

PRELUDE = "import ctypes, fcntl, os, resource, socket, subprocess"


def attempt(sandbox, source, limits=Limits()):  # noqa: B008
    """Gives the code's crash, if any."""
    with start_process(sandbox, limits, {}, "seed") as process:
        return process.run_cell(f"{PRELUDE}\n{source}")


def in_a_fork(work):
    """Confinement can't be undone. Gives the text of what `work` raised, if anything."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            work()
        except Exception as error:
            os.write(writing, f"{type(error).__name__}: {error}".encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        raised = pipe.read()
    os.waitpid(pid, 0)
    return raised
