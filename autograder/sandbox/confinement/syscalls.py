"""A seccomp filter for what Landlock leaves open."""

import errno
import os
import socket
from contextlib import suppress
from typing import Any

NETWORK = "socket connect bind listen"
FILE_ATTRIBUTES = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr truncate fallocate"
)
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
# fchmodat2, setxattrat, removexattrat and file_setattr: older libseccomps lack these names.
NEWER_FILE_ATTRIBUTES = (452, 463, 466, 469)
SET_FILE_FLAGS = (0x40086602, 0x401C5820)
ONLY_ON_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
SIGNALS_BY_PID = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
SET_OWNER_FCNTLS = (8, 15)
SET_OWNER_IOCTLS = (0x8901, 0x8902)
LOW_32_BITS = 0xFFFFFFFF


def _deny(rules: Any, names: str, *conditions: Any) -> None:
    import pyseccomp

    for name in names.split():
        # A call that this kind of processor lacks needs no rule.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(pyseccomp.ERRNO(errno.EPERM), name, *conditions)


def _second_argument(value: int, mask: int = LOW_32_BITS) -> Any:
    import pyseccomp

    return pyseccomp.Arg(1, pyseccomp.MASKED_EQ, mask, value)


def build_filter() -> Any:
    """Built once, in the template; each student's process loads it."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    _deny(rules, f"{NETWORK} {FILE_ATTRIBUTES} {OTHER_PROCESSES} {KERNEL}")
    _deny(rules, ONLY_ON_ITSELF, pyseccomp.Arg(0, pyseccomp.NE, 0))
    # Unlike a stream pair, a datagram pair can send to any named socket.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        _deny(rules, "socketpair", _second_argument(kind, mask=0xF))
    for request in SET_FILE_FLAGS:
        _deny(rules, "ioctl", _second_argument(request))
    for number in NEWER_FILE_ATTRIBUTES:
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), number)
    # Pretending to succeed keeps every process in the one group that is killed at the end.
    for name in ("setsid", "setpgid"):
        rules.add_rule(pyseccomp.ERRNO(0), name)
    return rules


def forbid_signals_to_others(rules: Any) -> None:
    """For kernels whose Landlock can't yet hold signals in."""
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
