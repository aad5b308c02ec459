"""Make the n-th process start or write fail, in whichever process it happens.

Python reports each of them as an audit event. The counts lie in a file that all processes map.
"""

import errno
import mmap
import os
import sys
from pathlib import Path

CALLS, TO_FAIL, FAILED = range(3)
EVENTS = {"os.fork", "subprocess.Popen", "socketpair", "os.mkdir", "os.rename", "sqlite3.connect"}


def map_counts(path):
    with Path(path).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("i")


def inject(path, is_counted=lambda: True):
    counts = map_counts(path)

    def fail_one(event, arguments):
        # A process goes on without its entry in /proc, which only advises the kernel.
        writes = (
            event == "open" and arguments[2] & os.O_ACCMODE and "/proc/" not in str(arguments[0])
        )
        if event == "os.mkdir" and Path(arguments[0]).is_dir():
            return
        if (writes or event in EVENTS) and is_counted():
            counts[CALLS] += 1
            if counts[CALLS] == counts[TO_FAIL]:
                counts[FAILED] += 1
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    # Python goes on without its cache of bytecode too.
    sys.dont_write_bytecode = True
    sys.addaudithook(fail_one)
