"""Run the command in a fork of the tests' process, which saves it two seconds of imports."""

import atexit
import logging
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from importlib import import_module

from autograder.cli import app
from autograder.sandbox.host.launcher import Sandbox

# Each command's slowest import, made here once so that no fork makes it again.
WORKFLOWS = {
    "grade": ["autograder.classroom.run", "autograder.classroom.batch", "autograder.cli.summary"],
    "pull": ["autograder.classroom.pull"],
    "push": ["autograder.classroom.push"],
    "export": ["autograder.classroom.lms.export"],
    "build": ["autograder.authoring.build"],
    "audit": ["autograder.authoring.audit.run"],
    "bundle": ["autograder.gradescope.bundle"],
}
_started = ExitStack()
atexit.register(_started.close)


@cache
def shared_sandbox(*, unconfined):
    return _started.enter_context(Sandbox(unconfined=unconfined))


@cache
def prepare_grading():
    """Do once what each run would do on first use. That is most of a small run's time."""
    for module in (
        "jupytext",
        "nbformat",
        "autograder.kit.judges.expectations",
        *WORKFLOWS["grade"],
    ):
        import_module(module)
    import_module("autograder.course.cache").software_fingerprint()
    templates = import_module("autograder.classroom.pages.environment").templates()
    for name in templates.list_templates():
        templates.get_template(name)
    templates.filters["python_source"]("size = 1")
    templates.filters["markdown"]("Some *words*.")


def run_forked(arguments, cwd, environment=()):
    """As `subprocess.run` would, but with the shared sandboxes in place of new ones."""
    confined = shared_sandbox(unconfined=False)
    unconfined = shared_sandbox(unconfined=True)
    for module in WORKFLOWS.get(arguments[0], ()):
        import_module(module)
    if arguments[0] in ("grade", "pull", "push"):
        prepare_grading()

    def command():
        os.chdir(cwd)
        os.environ.update(environment)
        time.tzset()
        sys.stdout, sys.stderr = out, errors
        logging.getLogger().handlers.clear()
        Sandbox.__enter__ = lambda new: (
            confined if new.confinement == confined.confinement else unconfined
        )
        Sandbox.__exit__ = lambda *_: None
        # The libraries that one command chooses must not stay chosen for other tests.
        Sandbox.warm = lambda *_: None
        app(arguments, prog_name="smac")

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = multiprocessing.get_context("fork").Process(target=command)
        process.start()
        process.join()
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(arguments, process.exitcode, out.read(), errors.read())
