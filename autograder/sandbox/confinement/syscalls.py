"""A seccomp filter for what Landlock leaves open."""

import errno
import os
import socket
from typing import Any

import pyseccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

from autograder.sandbox.confinement.guards import Confinement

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
# The version of Landlock that first governs truncation.
TRUNCATION_VERSION = 3


class CallRules:
    """The filter is built once in the template, and each student's process then loads it."""

    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._filter = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        self._deny(f"{NETWORK} {OLDER_FILE_ATTRIBUTES} {OTHER_PROCESSES} {KERNEL}")
        self._deny(ONLY_ON_ITSELF, Arg(0, NE, 0))
        # Unlike a stream pair, a datagram pair can send to any named socket.
        for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
            self._deny("socketpair", Arg(1, MASKED_EQ, 0xF, kind))
        self._deny_commands("ioctl", SET_FILE_FLAGS)
        for number in NEWER_FILE_ATTRIBUTES:
            self._filter.add_rule(pyseccomp.ERRNO(errno.EOPNOTSUPP), number)
        self._ignore_modes_and_dates()
        self._deny_opening(ACCESS_BITS, mask=ACCESS_BITS)
        # Its flags lie in memory, out of the filter's sight. Programs then use `openat`.
        self._filter.add_rule(pyseccomp.ERRNO(errno.ENOSYS), OPENAT2)
        self._deny(UNSUPPORTED, answer=errno.EOPNOTSUPP)
        # Pretending to succeed keeps every process in the one group that is killed at the end.
        self._deny("setsid setpgid", answer=SUCCESS)
        if 0 < confinement.landlock < TRUNCATION_VERSION:
            # This Landlock would let code empty a file that it may only read.
            self._deny("truncate truncate64")
            self._deny_opening(os.O_RDONLY | os.O_TRUNC, mask=ACCESS_BITS | os.O_TRUNC)

    def apply(self) -> None:
        if self._confinement.relays_signals:
            # This Landlock can't hold signals in, so none may go to another process.
            self._deny(SIGNALS_BY_PID, Arg(0, NE, os.getpid()))
            self._deny("tkill pidfd_send_signal")
            self._deny_commands("fcntl", SET_OWNER_FCNTLS)
            self._deny_commands("ioctl", SET_OWNER_IOCTLS)
        self._filter.load()

    def _ignore_modes_and_dates(self) -> None:
        self._deny(MODES_AND_OWNERS, answer=SUCCESS)
        self._filter.add_rule(pyseccomp.ERRNO(SUCCESS), FCHMODAT2)
        path, dates = Arg(1, NE, 0), Arg(2, NE, 0)
        no_path, no_dates = Arg(1, EQ, 0), Arg(2, EQ, 0)
        self._deny("utimensat", no_path, answer=SUCCESS)
        self._deny("utimensat", path, dates, answer=SUCCESS)
        # This is how `Path.touch` asks whether a file exists. After a success, it would not make one.
        self._deny("utimensat", path, no_dates)

    def _deny(self, names: str, *conditions: Any, answer: int = errno.EPERM) -> None:
        """The call is not made, and gives this error number."""
        for name in names.split():
            # A call that this kind of processor lacks needs no rule.
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
                self._filter.add_rule(pyseccomp.ERRNO(answer), name, *conditions)

    def _deny_commands(self, name: str, commands: tuple[int, ...]) -> None:
        for command in commands:
            self._deny(name, Arg(1, MASKED_EQ, LOW_32_BITS, command))

    def _deny_opening(self, flags: int, mask: int) -> None:
        for name, position in OPEN_CALLS.items():
            self._deny(name, Arg(position, MASKED_EQ, mask, flags))
