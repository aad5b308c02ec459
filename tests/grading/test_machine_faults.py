"""A fault of the machine is never a score."""

import errno
import os
import shutil
import socket
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import pytest

from autograder.errors import MachineError
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import Link
from tests.grading.notebooks import WRONG_GAUSS, above, graded, lost
from tests.support import worked

ONLY = ["gauss_sum", "sum_of_squares"]
THROUGH = "def sum_of_squares(n):\n    return gauss_sum(n) * (2 * n + 1) / 3"


def needing_every_kind_of_run():
    """It gets the plain run, a rescue and follow-through."""
    first = f"1 / 0\n{WRONG_GAUSS}"
    return worked("gauss_sums", gauss_sum=first, sum_of_squares=THROUGH)


def fail_at(monkeypatch, owner, name, number):
    """Make one call of a function fail. The list that is given then holds that call."""
    real, calls, failed = getattr(owner, name), count(), []

    def call(*arguments, **options):
        is_read = name == "open" and arguments[1:2] != ("xb",)
        if not is_read and next(calls) == number:
            failed.append(arguments)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, call)
    return failed


@pytest.mark.parametrize(
    ("owner", "name"), [(Sandbox, "fork"), (socket, "socketpair"), (Path, "mkdir"), (Path, "open")]
)
def test_each_start_and_write_that_fails_leaves_the_notebook_ungraded(sandbox, owner, name):
    cells, options = needing_every_kind_of_run(), {"beside": {"notes.txt": b"x"}, "repairs": False}
    for number in count():
        with pytest.MonkeyPatch.context() as monkeypatch:
            failed = fail_at(monkeypatch, owner, name, number)
            try:
                result = graded(sandbox, "gauss_sums", cells, only=ONLY, **options)
            except MachineError:
                continue
        assert not failed
        break
    assert number >= 3
    assert lost(result) == {"gauss_sum": "failed"}


def test_a_data_file_that_cannot_be_copied_leaves_the_notebook_ungraded(sandbox, monkeypatch):
    fail_at(monkeypatch, shutil, "copyfile", 0)
    with pytest.raises(MachineError, match="No space left"):
        graded(sandbox, "final_project", worked("final_project"))


FULL = f"raise OSError({errno.ENOSPC}, 'No space left on device')"
NO_FORK = (
    f"import sys\ndef refuse():\n    raise OSError({errno.EAGAIN}, 'No room')\n"
    "sys.modules['autograder.sandbox.guest.runner'].fork = refuse"
)


@pytest.mark.parametrize(
    "cells",
    [
        lambda: above(worked("gauss_sums"), "def gauss_sum", FULL),
        lambda: worked("gauss_sums", gauss_sum=f"def gauss_sum(n):\n    {FULL}"),
        lambda: above(worked("gauss_sums"), "def gauss_sum", NO_FORK),
    ],
    ids=["a cell writes", "an answer writes", "the fork for a check"],
)
def test_a_fault_in_the_students_process_leaves_the_notebook_ungraded(sandbox, cells):
    with pytest.raises(MachineError):
        graded(sandbox, "gauss_sums", cells(), only=ONLY)


@pytest.mark.parametrize("request_name", ["go_on", "call"])
def test_a_process_that_is_killed_from_outside_costs_nothing(sandbox, monkeypatch, request_name):
    request, killed, started = Link.request, [], []

    def kill_once(link, method, *arguments, **options):
        if method == "start_cell":
            started.append(arguments[1])
        if method == request_name and "def gauss_sum" in started[-1] and not killed:
            killed.append(method)
            for process in psutil.Process(sandbox.group).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return request(link, method, *arguments, **options)

    monkeypatch.setattr(Link, "request", kill_once)
    result = graded(sandbox, "gauss_sums", worked("gauss_sums"), only=ONLY)
    assert (killed, lost(result), result.notes) == ([request_name], {}, ())
