"""Let a submission signal its own processes where Landlock is too old to hold signals in.

There, seccomp refuses every signal to another process, since it can't tell whose that is. Closing
a pool of processes needs one, so the template sends it, and only within the submission's group.
"""

import os
import struct
from contextlib import suppress

REQUEST = struct.Struct("ii")


def send_signals_through(pipe: int) -> None:
    """In the student's process."""
    kill = os.kill

    def kill_or_ask(pid: int, signal: int, /) -> None:
        try:
            kill(pid, signal)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgrp():
                raise
            os.write(pipe, REQUEST.pack(pid, signal))

    os.kill = kill_or_ask


def relay_signal(pipe: int, group: int) -> bool:
    """In the template, which trusts nothing that it reads. False once the pipe is of no more use."""
    request = os.read(pipe, REQUEST.size)
    if len(request) < REQUEST.size:
        return False
    pid, signal = REQUEST.unpack(request)
    with suppress(OSError):
        if pid > 0 and os.getpgid(pid) == group:
            os.kill(pid, signal)
    return True
