"""Confinement can't be undone, so a test that applies it does so in a fork."""

import os


def in_a_fork(work):
    """Gives the text of what `work` raised, if anything."""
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
