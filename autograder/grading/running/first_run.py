"""Set up the plain run of a notebook, whose setting every other run of it shares."""

import hashlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from autograder.course.assignments import Assignment
from autograder.grading.running.examples import Examples
from autograder.grading.running.execution import Execution
from autograder.grading.running.plan import Plan, Setting
from autograder.notebooks.cells import same_text
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import start_process
from autograder.submissions.script import Script


def first_run(
    script: Script,
    assignment: Assignment,
    sandbox: Sandbox,
    beside: Mapping[str, bytes],
    examples: Examples,
    *,
    pictures: bool,
    files: Mapping[str, Path] | None = None,
) -> tuple[Execution, str]:
    """The run, not yet started, and the seed that its code gives. `files` replace the master's."""
    master = assignment.master
    files = master.files | master.grading_files if files is None else files
    code = "\n".join(same_text(cell.source) for cell in script.cells)
    seed = hashlib.sha256(code.encode()).hexdigest()
    start = partial(start_process, sandbox, master.limits, files, seed, code, beside)
    setting = Setting(assignment, start, (*files, *beside), examples, pictures)
    return Execution(setting, Plan(script)), seed
