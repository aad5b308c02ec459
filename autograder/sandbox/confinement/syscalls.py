"""A seccomp filter for what Landlock leaves open."""

import errno
import os
import socket
from contextlib import suppress
from typing import Any

NETWORK = "socket connect bind listen"
# Landlock does not govern these, and seccomp can't see which file is meant. So they do nothing to
# any file, and report success, because copying or unpacking a file sets its mode and date.
MODES_AND_OWNERS = "chmod fchmod fchmodat chown fchown lchown fchownat"
OLDER_FILE_ATTRIBUTES = "utime utimes futimesat utimensat_time64 chown32 fchown32 lchown32"
# Programs do without these if told that the file system has none. `fallocate` could take up disk
# that no file's size shows.
UNSUPPORTED = "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr fallocate"
OTHER_PROCESSES = (
    "ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp setpriority "
    "ioprio_set migrate_pages move_pages"
)
# These would outlive the submission, or reach around the other guards.
KERNEL = (
    "shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open "
    "mq_unlink add_key request_key keyctl io_uring_setup bpf perf_event_open userfaultfd unshare "
    "setns open_by_handle_at inotify_add_watch fanotify_init syslog"
)
# Older libseccomps lack these calls' names. The last three are setxattrat, removexattrat and
# file_setattr.
FCHMODAT2, OPENAT2 = 452, 437
NEWER_FILE_ATTRIBUTES = (463, 466, 469)
# These change a file that is open only for reading: its flags, its version number, or its seal.
SET_FILE_FLAGS = (0x40086602, 0x401C5820, 0x40087602, 0x40086604, 0x40806685)
# Which argument holds the flags.
OPEN_CALLS = {"open": 1, "openat": 2}
# Opening with both of these bits asks for neither reading nor writing, so Landlock lets it pass.
ACCESS_BITS = 0b11
ONLY_ON_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
SIGNALS_BY_PID = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
SET_OWNER_FCNTLS = (8, 15)
SET_OWNER_IOCTLS = (0x8901, 0x8902)
LOW_32_BITS = 0xFFFFFFFF
SUCCESS = 0


def _deny(rules: Any, names: str, *conditions: Any, answer: int = errno.EPERM) -> None:
    """The call is not made, and gives this error number."""
    import pyseccomp

    for name in names.split():
        # A call that this kind of processor lacks needs no rule.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(pyseccomp.ERRNO(answer), name, *conditions)


def _second_argument(value: int, mask: int = LOW_32_BITS) -> Any:
    import pyseccomp

    return pyseccomp.Arg(1, pyseccomp.MASKED_EQ, mask, value)


def _deny_opening(rules: Any, flags: int, mask: int) -> None:
    import pyseccomp

    for name, position in OPEN_CALLS.items():
        _deny(rules, name, pyseccomp.Arg(position, pyseccomp.MASKED_EQ, mask, flags))


def build_filter() -> Any:
    """Build the filter, which each student's process then loads."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    _deny(rules, f"{NETWORK} {OLDER_FILE_ATTRIBUTES} {OTHER_PROCESSES} {KERNEL}")
    _deny(rules, ONLY_ON_ITSELF, pyseccomp.Arg(0, pyseccomp.NE, 0))
    # Unlike a stream pair, a datagram pair can send to any named socket.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        _deny(rules, "socketpair", _second_argument(kind, mask=0xF))
    for request in SET_FILE_FLAGS:
        _deny(rules, "ioctl", _second_argument(request))
    for number in NEWER_FILE_ATTRIBUTES:
        rules.add_rule(pyseccomp.ERRNO(errno.EOPNOTSUPP), number)
    _ignore_modes_and_dates(rules)
    _deny_opening(rules, ACCESS_BITS, mask=ACCESS_BITS)
    # Its flags lie in memory, out of the filter's sight. Programs then use `openat`.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), OPENAT2)
    _deny(rules, UNSUPPORTED, answer=errno.EOPNOTSUPP)
    # Pretending to succeed keeps every process in the one group that is killed at the end.
    _deny(rules, "setsid setpgid", answer=SUCCESS)
    return rules


def _ignore_modes_and_dates(rules: Any) -> None:
    import pyseccomp

    _deny(rules, MODES_AND_OWNERS, answer=SUCCESS)
    rules.add_rule(pyseccomp.ERRNO(SUCCESS), FCHMODAT2)
    path, dates = pyseccomp.Arg(1, pyseccomp.NE, 0), pyseccomp.Arg(2, pyseccomp.NE, 0)
    no_path, no_dates = pyseccomp.Arg(1, pyseccomp.EQ, 0), pyseccomp.Arg(2, pyseccomp.EQ, 0)
    _deny(rules, "utimensat", no_path, answer=SUCCESS)
    _deny(rules, "utimensat", path, dates, answer=SUCCESS)
    # This is how `Path.touch` asks whether a file exists. After a success, it would not make one.
    _deny(rules, "utimensat", path, no_dates)


def forbid_truncation(rules: Any) -> None:
    """Forbid emptying a file that may only be read, for kernels whose Landlock allows that."""
    _deny(rules, "truncate truncate64")
    _deny_opening(rules, os.O_RDONLY | os.O_TRUNC, mask=ACCESS_BITS | os.O_TRUNC)


def forbid_signals_to_others(rules: Any) -> None:
    """Forbid signals to other processes, for kernels whose Landlock can't hold them in."""
    import pyseccomp

    _deny(rules, SIGNALS_BY_PID, pyseccomp.Arg(0, pyseccomp.NE, os.getpid()))
    _deny(rules, "tkill pidfd_send_signal")
    for command in SET_OWNER_FCNTLS:
        _deny(rules, "fcntl", _second_argument(command))
    for request in SET_OWNER_IOCTLS:
        _deny(rules, "ioctl", _second_argument(request))


def available() -> bool:
    """Whether libseccomp is there and this kernel takes a filter."""
    with suppress(ImportError, OSError, RuntimeError):
        import pyseccomp

        return bool(pyseccomp.get_api() >= 2)
    return False
