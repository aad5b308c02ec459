"""Landlock's rules. The list is made once, since resolving its paths costs more than a fork."""

import os
from contextlib import suppress
from pathlib import Path

from py_landlock import (
    AccessFs,
    PathBeneathAttr,
    RulesetAttr,
    Scope,
    abi,
    add_rule,
    create_ruleset,
    get_abi_version,
    restrict_self,
)
from py_landlock.prctl import set_no_new_privs

from autograder.sandbox.confinement.readable import library_roots, readable_paths

NEVER = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.EXECUTE | AccessFs.IOCTL_DEV


class FileRules:
    def __init__(self, private: list[Path], *, hold_signals: bool) -> None:
        version, roots = get_abi_version(), library_roots()
        self._handled = RulesetAttr(
            abi.get_supported_fs(version),
            abi.get_supported_net(version),
            abi.get_supported_scope(version) if hold_signals else Scope(0),
        )
        self._in_scratch = int(abi.get_supported_fs(version) & ~NEVER)
        readable = int(AccessFs.READ_FILE | AccessFs.EXECUTE)
        self._rules = [
            *((str(path), readable) for path in readable_paths(roots, private)),
            # Imports must list the folder that `smac` is in; names are all that this shows.
            *((str(root), int(AccessFs.READ_DIR)) for root in roots if root.is_dir()),
            (os.devnull, int(AccessFs.READ_FILE | AccessFs.WRITE_FILE)),
        ]

    def apply(self, scratch: Path) -> None:
        ruleset = create_ruleset(self._handled)
        for path, access in (*self._rules, (str(scratch), self._in_scratch)):
            # A library that has gone since needs no rule.
            with suppress(FileNotFoundError):
                descriptor = os.open(path, os.O_PATH)
                add_rule(ruleset, PathBeneathAttr(access, descriptor))
                os.close(descriptor)
        set_no_new_privs()
        restrict_self(ruleset, None)
        os.close(ruleset)
