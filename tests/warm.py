"""Run the command in a fork of the tests' process, which saves it seconds of starting up."""

import atexit
import gc
import io
import logging
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, redirect_stdout
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
import typer

from autograder import authoring, classroom, cli
from autograder.course.assignments import Course
from autograder.grading.engine import grade
from autograder.sandbox.host.launcher import Sandbox

# Typer would work this out again in every fork.
COMMAND = typer.main.get_command(cli.app)
_started = ExitStack()
atexit.register(_started.close)


@cache
def shared_sandbox(*, unconfined):
    return _started.enter_context(Sandbox(unconfined=unconfined))


def share_sandboxes(monkeypatch):
    """Give a command one of the running sandboxes wherever it would start one."""
    confined, unconfined = shared_sandbox(unconfined=False), shared_sandbox(unconfined=True)

    def enter(new):
        return confined if new.confinement == confined.confinement else unconfined

    monkeypatch.setattr(Sandbox, "__enter__", enter)
    monkeypatch.setattr(Sandbox, "__exit__", lambda *_: None)
    # The libraries that one command chooses must not stay chosen for other tests.
    monkeypatch.setattr(Sandbox, "warm", lambda *_: None)


@cache
def import_workflows():
    for package in (authoring, classroom, cli):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


def warm_up(root):
    """Grade a course's handouts in this process, so that no fork does what is only done once.

    Compiling templates, schemas and patterns is most of the time of a small run.
    """
    import_workflows()
    with (
        pytest.MonkeyPatch.context() as monkeypatch,
        tempfile.TemporaryDirectory() as out,
        redirect_stdout(io.StringIO()),
    ):
        share_sandboxes(monkeypatch)
        monkeypatch.chdir(root)
        COMMAND(["grade", "assignments", "--out", out], standalone_mode=False)
    # The command left this to its workers.
    for assignment in Course(Path(root)).assignments.values():
        grade(assignment.handout, assignment, shared_sandbox(unconfined=False))
    gc.freeze()


class ForkedCommand:
    """The command, running in a process group of its own. `before` is code to run there first."""

    def __init__(self, arguments, cwd, environment=(), before=""):
        import_workflows()
        for unconfined in (False, True):
            shared_sandbox(unconfined=unconfined)
        self.arguments = [*map(str, arguments)]
        self.out, self.errors = tempfile.TemporaryFile("w+"), tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = multiprocessing.get_context("fork").Process(
            target=self._run, args=(cwd, environment, before)
        )
        self.process.start()

    def _run(self, cwd, environment, before):
        os.setpgrp()
        os.chdir(cwd)
        os.environ.update(environment)
        time.tzset()
        sys.stdout, sys.stderr = self.out, self.errors
        logging.getLogger().handlers.clear()
        share_sandboxes(pytest.MonkeyPatch())
        exec(before, {})
        COMMAND(self.arguments, prog_name="smac")

    def signal(self, number):
        """Send a signal to the command and its workers, as a terminal does."""
        os.killpg(self.process.pid, number)

    def wait(self):
        """Give what `subprocess.run` would."""
        self.process.join()
        with self.out, self.errors:
            self.out.seek(0)
            self.errors.seek(0)
            printed = self.out.read(), self.errors.read()
        return subprocess.CompletedProcess(self.arguments, self.process.exitcode, *printed)
