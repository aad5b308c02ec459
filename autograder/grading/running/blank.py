"""Run an assignment's blank handout once for the class, for the pictures of its examples."""

import hashlib
import os
from functools import cache

from pydantic import TypeAdapter

from autograder.course.assignments import Assignment
from autograder.disk import replacing
from autograder.grading.result import Output
from autograder.grading.running.examples import DRAWS, Examples
from autograder.grading.running.execution import Watcher
from autograder.grading.running.first_run import first_run
from autograder.notebooks.cells import same_text
from autograder.sandbox.host.launcher import Sandbox
from autograder.submissions.script import CodeCell, Script, read_script

STORED = TypeAdapter(Examples)


@cache
def examples_of(assignment: Assignment, sandbox: Sandbox) -> Examples:
    """Workers share them through the sandbox's folder."""
    whose = repr((assignment.folder, assignment.name, assignment.fingerprint))
    path = sandbox.folder / f"examples-{hashlib.sha256(whose.encode()).hexdigest()}.json"
    if path.exists():
        return STORED.validate_json(path.read_bytes())
    examples = _drawn(assignment, sandbox)
    with replacing(path, writer=os.getpid()) as draft:
        draft.write_bytes(STORED.dump_json(examples))
    return examples


def _drawn(assignment: Assignment, sandbox: Sandbox) -> Examples:
    cells = read_script(assignment.handout, assignment).cells
    last = max((it.number for it in cells if _may_draw(it)), default=0)
    if not last:
        return {}
    run, _ = first_run(Script(cells[:last]), assignment, sandbox, {}, {}, pictures=True)
    run.run(Watcher())
    failed = {place.cell for place in (*run.transcript.crashes, *run.dropped)} | run.unrendered
    return {
        same_text(cell.source): tuple(Output(it.kind, it.data, it.cut) for it in shown)
        for cell, shown in run.transcript.outputs.items()
        if cell not in failed and any("image/png" in it.data for it in shown)
    }


def _may_draw(cell: CodeCell) -> bool:
    acts = any(not (it.is_import or it.is_definition) for it in cell.code.statements)
    return acts and bool(DRAWS.search(cell.source))
