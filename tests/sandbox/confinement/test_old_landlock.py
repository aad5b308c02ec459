"""The rules held to the versions of Landlock that older kernels have."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from autograder.sandbox.confinement import landlock
from autograder.sandbox.confinement.guards import Guards, choose_confinement
from autograder.sandbox.confinement.stand_ins import REQUEST, relay_signal
from tests.sandbox.confinement.running import in_a_fork

OPENAT2 = (
    "import ctypes\nhow = (ctypes.c_uint64 * 3)(os.O_TRUNC)\n"
    "ctypes.CDLL(None).syscall(437, -100, bytes(path), how, 24)"
)
WAYS_TO_EMPTY = {
    "open to read": "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "open for neither": "os.open(path, 3 | os.O_TRUNC)",
    "openat2": OPENAT2,
    "truncate": "os.truncate(path, 0)",
}


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A file that confined code may read, and that its user owns."""
    (tmp_path / "library").mkdir()
    (tmp_path / "scratch").mkdir()
    (path := tmp_path / "library/module.py").write_text("kept")
    roots = landlock.library_roots()
    monkeypatch.setattr(landlock, "library_roots", lambda: [*roots, path.parent])
    return path


def run_confined(source, path, version, *, seccomp=True):
    def work():
        confinement = replace(choose_confinement([]), landlock=version, seccomp=seccomp)
        scratch = path.parents[1] / "scratch"
        Guards(confinement, []).apply(scratch)
        exec(source, {"os": os, "path": path, "scratch": scratch})

    return in_a_fork(work)


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("way", WAYS_TO_EMPTY)
def test_a_library_cannot_be_emptied(library, way, version):
    run_confined(WAYS_TO_EMPTY[way], library, version)
    assert library.read_text() == "kept"
    # Landlock alone lets it through before version 3, which shows that the rules are that old.
    run_confined(WAYS_TO_EMPTY[way], library, version, seccomp=False)
    assert library.read_text() == ("" if version < 3 else "kept")


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_in_the_scratch_folder_can_still_be_written_anew(library, version):
    source = "for text in ('first', '2'): (scratch / 'a').write_text(text)"
    assert run_confined(source, library, version) == ""
    assert (library.parents[1] / "scratch/a").read_text() == "2"


@pytest.mark.parametrize("own", [True, False])
def test_a_signal_is_relayed_only_within_the_group(own):
    reading, writing = os.pipe()
    command = [sys.executable, "-Sc", "input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
        os.write(writing, REQUEST.pack(process.pid, 9) + b"x")
        assert relay_signal(reading, process.pid if own else os.getpgrp())
        assert not relay_signal(reading, process.pid)
        process.communicate(b"\n")
    os.close(reading)
    os.close(writing)
    assert process.returncode == (-9 if own else 0)
