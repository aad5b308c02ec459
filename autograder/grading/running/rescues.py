"""The other ways to run a notebook, for a question that fell short in the plain run.

Each rescue looks at the latest run and gives the plan for the next one, or None if that could not
differ for the question. A plan keeps the rescues before it, since one fault often hides another.
"""

import errno
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from autograder.grading.running.execution import Execution
from autograder.grading.running.plan import Plan, Rescue
from autograder.grading.running.transcript import Place
from autograder.kit.protocol import Crash
from autograder.notebooks.cells import Cells
from autograder.notebooks.program import ANY_NAME, Identifiers, analyse
from autograder.sandbox.wire.file_names import file_meant
from autograder.submissions.answers import is_handed_out
from autograder.submissions.script import MAX_CELL_CHARACTERS, CodeCell, Script, Step, lost_cells

FENCED = re.compile(r"^ *```.*\n((?s:.*?))^ *```", re.MULTILINE)


@dataclass(frozen=True)
class Need:
    """What a question's failure may hang on: the names that go into it, and the errors behind it."""

    names: Identifiers
    crashes: tuple[Crash, ...]
    is_attempted: bool

    def __or__(self, other: "Need") -> "Need":
        attempted = self.is_attempted or other.is_attempted
        return Need(self.names | other.names, self.crashes + other.crashes, attempted)


def _with(plan: Plan, rescue: Rescue) -> Plan:
    return replace(plan, rescues=tuple(dict.fromkeys([*plan.rescues, rescue])))


def put_back_lost_cells(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    if "lost_cells" in run.plan.rescues or not need.is_attempted:
        return None
    lost = lost_cells(run.script.cells, run.setting.assignment)
    if not any(cell.code.binds & need.names for cell in lost):
        return None
    return replace(_with(run.plan, "lost_cells"), script=Script((*lost, *run.script.cells)))


def run_markdown(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Only for a name that no code gives, so Markdown is never a second answer."""
    given = (step.statement for step in run.script.steps if not step.statement.is_stub)
    wanted = need.names - {ANY_NAME} - {name for statement in given for name in statement.binds}
    found = list(_code_in_markdown(notebook, run, wanted)) if wanted else []
    if not found:
        return None
    cells = sorted([*run.script.cells, *found], key=lambda c: -1 if c.index is None else c.index)
    return replace(_with(run.plan, "markdown"), script=Script(tuple(cells)))


def _code_in_markdown(notebook: Cells, run: Execution, wanted: Identifiers) -> Iterator[CodeCell]:
    gives = re.compile(rf"\b({'|'.join(map(re.escape, wanted))})\b")
    for index, cell in enumerate(notebook):
        text = cell.source
        if cell.is_code or len(text) > MAX_CELL_CHARACTERS or not gives.search(text):
            continue
        if not is_handed_out(cell, run.setting.assignment):
            source = "\n".join(FENCED.findall(text)) or text
            code = analyse(source)
            if not code.broken and any(s.binds & wanted and not s.is_stub for s in code.statements):
                yield CodeCell(0, source, code, False, index)


def give_data_files(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    if "data_path" in run.plan.rescues or not run.setting.files or not need.is_attempted:
        return None
    # Some libraries do not say which file they missed.
    missed = any(
        crash.errno is not None
        and (not crash.filename or file_meant(crash.filename, run.setting.files))
        for crash in need.crashes
    )
    # The code may have looked for the file without raising.
    own = "\n".join(cell.source.lower() for cell in run.script.cells if not cell.unchanged)
    elsewhere = any(
        own.count(PurePath(path).name) > own.count(f'"{path}') + own.count(f"'{path}")
        for path in map(str.lower, run.setting.assignment.master.files)
    )
    return _with(run.plan, "data_path") if missed or elsewhere else None


def finish_cells_that_supply(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Tried first: a line that Jupyter never reached may also spoil a name that was right."""
    first: dict[str, Step] = {}
    for step in run.script.steps:
        for name in () if step.statement.is_stub else step.statement.binds & need.names:
            first.setdefault(name, step)
    supplying = set(first.values())
    return _finishing(run, [step for step in _held_up(run) if step in supplying])


def finish_cells(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    script = run.script
    functions = {
        name: step.statement.reads
        for step in script.steps
        if step.statement.is_definition
        for name in step.statement.binds
        if step.statement.text.startswith(f"def {name}")
    }
    given = frozenset().union(*(cell.code.binds for cell in script.cells))
    values = (need.names & given) - script.imported - functions.keys()
    lacks_a_file = any(crash.errno == errno.ENOENT for crash in need.crashes)

    def matters(step: Step) -> bool:
        statement = step.statement
        if script.changes(statement) & need.names:
            return True
        if step.cell.unchanged or statement.is_definition or not need.is_attempted:
            return False
        # A call can fill a list that it is given, set a global or write a file.
        used = statement.reads.union(*(functions.get(name, ()) for name in statement.reads))
        return lacks_a_file or bool(used & values)

    return _finishing(run, list(filter(matters, _held_up(run))))


def _held_up(run: Execution) -> Iterator[Step]:
    """The statements that an error kept from running, and those that needed a later one."""
    steps, transcript = run.script.steps, run.transcript
    yield from transcript.past_failure(steps)
    later: set[str] = set()
    for step in reversed(steps):
        crash = transcript.crashes.get(Place.of(step))
        if crash and crash.missing_name in later:
            yield step
        later |= step.statement.binds


def _finishing(run: Execution, steps: list[Step]) -> Plan | None:
    # A test that has failed must not go on.
    cells = {step.cell for step in steps if not step.cell.test} - run.plan.finish
    plan = replace(_with(run.plan, "rest_of_cell"), finish=run.plan.finish | cells)
    return plan if cells else None


RESCUES: tuple[Callable[[Cells, Execution, Need], Plan | None], ...] = (
    put_back_lost_cells,
    run_markdown,
    finish_cells_that_supply,
    give_data_files,
    finish_cells,
)
