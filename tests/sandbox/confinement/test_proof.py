"""A sandbox whose rules do not work refuses, with the cause."""

import os
from pathlib import Path

import numpy as np
import pytest

import smac
from autograder.errors import UserError
from autograder.sandbox.confinement import landlock
from autograder.sandbox.confinement.guards import (
    Guards,
    choose_confinement,
    library_roots,
    own_folders,
    prove,
)
from autograder.sandbox.host.launcher import Sandbox
from tests.sandbox.confinement.running import attempt, in_a_fork


def refusal(folder):
    return in_a_fork(lambda: prove(Guards(choose_confinement([]), [folder]), folder))


def test_a_sound_confinement_passes_and_leaves_nothing(tmp_path):
    assert refusal(tmp_path) == ""
    assert list(tmp_path.iterdir()) == []


def test_rules_that_are_accepted_and_not_kept_are_found(tmp_path, monkeypatch):
    monkeypatch.setattr(landlock, "restrict_self", lambda *_: None)
    assert f"could read {tmp_path}/canary-" in refusal(tmp_path)


def test_rules_that_the_system_refuses_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(landlock, "restrict_self", lambda *_: os.close(-1))
    assert "refused the rules ([Errno 9] Bad file descriptor)" in refusal(tmp_path)


def test_a_library_that_cannot_be_read_stops_the_grading():
    with (
        Sandbox([Path(np.__file__).parent]) as sandbox,
        pytest.raises(UserError, match=r"can't read \S+numpy/__init__.py.*/mnt/c") as refused,
    ):
        attempt(sandbox, "pass")
    assert "Traceback" not in str(refused.value)


def test_the_paths_of_the_rules_stay_open_for_wsl(sandbox):
    assert attempt(sandbox, "pass") is None
    descriptors = Path(f"/proc/{sandbox.group}/fd").iterdir()
    held = {d.readlink() for d in descriptors if int(d.name) >= landlock.FIRST_HELD_DESCRIPTOR}
    assert set(library_roots()) <= held


def test_the_grader_and_smac_are_known_wherever_they_are_installed():
    assert own_folders() == [Path(smac.__file__).parent, Path(landlock.__file__).parents[2]]
