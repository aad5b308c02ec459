"""Landlock's rules. The list is made once, since resolving its paths costs more than a fork."""

import fcntl
import os
import resource
from collections.abc import Iterable, Iterator
from pathlib import Path

from py_landlock import (
    AccessFs,
    PathBeneathAttr,
    RulesetAttr,
    abi,
    add_rule,
    create_ruleset,
    get_abi_version,
    restrict_self,
)
from py_landlock.prctl import set_no_new_privs

from autograder.sandbox.confinement.guards import library_roots, readable_paths

NEVER = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.EXECUTE | AccessFs.IOCTL_DEV
# The low numbers are left to the channels, which must fit under a student's limit on open files.
FIRST_HELD_DESCRIPTOR = 256


class FileRules:
    """What a process may read. The paths stay open, since on WSL2's Windows drives a closed one lapses."""

    def __init__(self, private: list[Path], version: int) -> None:
        # The library's first call starts a program to find libc, which each fork would do again.
        get_abi_version()
        roots, known = library_roots(), abi.ABIVersion(version)
        self._private = private
        self._handled = RulesetAttr(
            abi.get_supported_fs(known),
            abi.get_supported_net(known),
            abi.get_supported_scope(known),
        )
        self._in_scratch = int(abi.get_supported_fs(known) & ~NEVER)
        readable = int(AccessFs.READ_FILE | AccessFs.EXECUTE)
        rules = [
            *((path, readable) for path in readable_paths(roots, private)),
            # Imports must list the folder that `smac` is in; names are all that this shows.
            *((root, int(AccessFs.READ_DIR)) for root in roots if root.is_dir()),
            (Path(os.devnull), int(AccessFs.READ_FILE | AccessFs.WRITE_FILE)),
        ]
        # A large environment has more packages than the usual limit on open files.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self._rules = [(_hold_open(path), access) for path, access in rules]

    def apply(self, scratch: Path, readable: Iterable[str]) -> None:
        """Restrict this fork to the libraries, its scratch folder and the `readable` folders."""
        ruleset = create_ruleset(self._handled)
        for descriptor, access in [*self._rules, *self._rules_to_read(readable)]:
            add_rule(ruleset, PathBeneathAttr(access, descriptor))
            os.close(descriptor)
        add_rule(ruleset, PathBeneathAttr(self._in_scratch, _hold_open(scratch)))
        set_no_new_privs()
        restrict_self(ruleset, None)
        os.close(ruleset)

    def _rules_to_read(self, folders: Iterable[str]) -> Iterator[tuple[int, int]]:
        """For the folders that an assignment shares, less what is private in them."""
        roots = [Path(folder).resolve() for folder in folders if Path(folder).exists()]
        for path in readable_paths(roots, self._private) if roots else ():
            listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
            yield _hold_open(path), int(AccessFs.READ_FILE | listing)


def _hold_open(path: Path) -> int:
    descriptor = os.open(path, os.O_PATH)
    try:
        return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, FIRST_HELD_DESCRIPTOR)
    finally:
        os.close(descriptor)
