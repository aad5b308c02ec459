"""Run a notebook in other ways, for a question that fell short in the plain run.

Each rescue looks at the latest run and gives the plan for the next one, or None if that could not
differ for the question. A plan keeps the rescues before it, since one fault often hides another.
"""

import errno
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from autograder.course.question import Question
from autograder.grading.execution import Execution, Place, Plan, Rescue
from autograder.grading.judging import JudgedAnswer, Round, rank
from autograder.kit.protocol import Crash
from autograder.notebooks.answers import MAX_CELL_CHARACTERS, is_handed_out
from autograder.notebooks.cells import Cells, normalise_text
from autograder.notebooks.code import ANY_NAME, Identifiers, analyse
from autograder.notebooks.script import CodeCell, Script, Step
from autograder.sandbox.wire.messages import file_meant, fold_name

FENCED = re.compile(r"^ *```.*\n((?s:.*?))^ *```", re.MULTILINE)
MAX_RESCUE_RUNS = 6


@dataclass(frozen=True)
class Need:
    """What some failures may hang on: the names that go into them, and the errors behind them."""

    names: Identifiers
    crashes: list[Crash]
    is_attempted: bool


def _find_need(answers: Sequence[JudgedAnswer]) -> Need:
    names = frozenset().union(*(answer.uses for answer in answers))
    crashes = [crash for answer in answers for crash, _ in answer.errors]
    if any(a.verdict.missing_name for a in answers) or any(c.missing_name for c in crashes):
        # A star import or a `%run` could give any name that is missing.
        names |= {ANY_NAME}
    return Need(names, crashes, any(answer.is_attempted for answer in answers))


def _add_rescue(plan: Plan, rescue: Rescue) -> Plan:
    return replace(plan, rescues=tuple(dict.fromkeys([*plan.rescues, rescue])))


def put_back_lost_cells(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Plan to run the handout's deleted cells first, if they give a name that is needed."""
    if "lost_cells" in run.plan.rescues or not need.is_attempted:
        return None
    lost = _find_lost_cells(run)
    if not any(cell.code.binds & need.names for cell in lost):
        return None
    return replace(_add_rescue(run.plan, "lost_cells"), script=Script((*lost, *run.script.cells)))


def _find_lost_cells(run: Execution) -> list[CodeCell]:
    """Find the handout's cells that give what the notebook uses before it has it, such as `np`."""
    assignment, script = run.setting.assignment, run.script
    present = {normalise_text(cell.source) for cell in script.cells}
    answers = frozenset().union(*assignment.answer_names.values())
    deleted = Script(
        tuple(
            CodeCell(0, cell.source, analyse(cell.source), True)
            for cell in assignment.handout
            if cell.is_code and normalise_text(cell.source) not in present
            if not analyse(cell.source).binds & answers
        )
    )
    bound, wanted = {"grader"}, set[str]()
    for cell in script.cells:
        wanted |= cell.code.needs - bound
        bound |= cell.code.binds
    # A value that the student gives further down is theirs, whatever an example called so.
    wanted -= bound - deleted.imported
    return list(dict.fromkeys(step.cell for step in deleted.select(wanted)))


def run_markdown(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Plan to run Markdown cells that give a name which no code gives, so never a second answer."""
    given = (step.statement for step in run.script.steps if not step.statement.is_stub)
    wanted = need.names - {ANY_NAME} - {name for statement in given for name in statement.binds}
    found = list(_find_code_in_markdown(notebook, run, wanted)) if wanted else []
    if not found:
        return None
    cells = sorted([*run.script.cells, *found], key=lambda c: -1 if c.index is None else c.index)
    return replace(_add_rescue(run.plan, "markdown"), script=Script(tuple(cells)))


def _find_code_in_markdown(
    notebook: Cells, run: Execution, wanted: Identifiers
) -> Iterator[CodeCell]:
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
    """Plan to give the data files to paths that don't exist here."""
    if "data_path" in run.plan.rescues or not run.setting.files or not need.is_attempted:
        return None
    # Some libraries do not say which file they missed.
    missed = any(
        crash.errno is not None
        and (not crash.filename or file_meant(crash.filename, run.setting.files))
        for crash in need.crashes
    )
    # The code may have looked for the file without raising.
    own = "\n".join(cell.source for cell in run.script.cells if not cell.unchanged).lower()
    elsewhere = any(
        fold_name(own).count(PurePath(path).name) > own.count(f'"{path}') + own.count(f"'{path}")
        for path in map(fold_name, run.setting.assignment.master.files)
    )
    return _add_rescue(run.plan, "data_path") if missed or elsewhere else None


def finish_cells_that_supply(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Plan to finish the cells in which an error kept a needed name from getting its first value.

    This is tried first, since a line that Jupyter never reached may also spoil a right name.
    """
    first: dict[str, Step] = {}
    for step in run.script.steps:
        for name in () if step.statement.is_stub else step.statement.binds & need.names:
            first.setdefault(name, step)
    supplying = set(first.values())
    return _plan_finishing(run, [step for step in _list_held_up(run) if step in supplying])


def finish_cells(notebook: Cells, run: Execution, need: Need) -> Plan | None:
    """Plan to finish every cell in which an error held up a statement that may matter."""
    script = run.script
    definitions = (step.statement for step in script.steps if step.statement.is_definition)
    functions = {name: statement.reads for statement in definitions for name in statement.binds}
    values = (script.first_given.keys() & need.names) - script.imported - functions.keys()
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

    return _plan_finishing(run, list(filter(matters, _list_held_up(run))))


def _list_held_up(run: Execution) -> Iterator[Step]:
    """The statements that an error kept from running, and those that needed a later one."""
    yield from run.list_unreached()
    later: set[str] = set()
    for step in reversed(run.script.steps):
        crash = run.transcript.crashes.get(Place.of(step))
        if crash and crash.missing_name in later:
            yield step
        later |= step.statement.binds


def _plan_finishing(run: Execution, steps: list[Step]) -> Plan | None:
    # A test that has failed must not go on.
    cells = {step.cell for step in steps if not step.cell.test} - run.plan.finish
    plan = replace(_add_rescue(run.plan, "rest_of_cell"), finish=run.plan.finish | cells)
    return plan if cells else None


RESCUES: tuple[Callable[[Cells, Execution, Need], Plan | None], ...] = (
    put_back_lost_cells,
    run_markdown,
    finish_cells_that_supply,
    give_data_files,
    finish_cells,
)


def judge_with_rescues(
    notebook: Cells,
    plain: Execution,
    questions: Sequence[Question],
    judged: Callable[[Execution, Sequence[Question]], Round],
    may_be_rescued: Callable[[JudgedAnswer], bool] = lambda _: True,
) -> tuple[dict[str, JudgedAnswer], list[Round]]:
    """Each question's best answer, and every round that was made, the plain one first."""
    rounds = [judged(plain, questions)]
    best = {question.name: JudgedAnswer(question, rounds[0]) for question in questions}
    latest = dict(best)
    while len(rounds) <= MAX_RESCUE_RUNS:
        run = rounds[-1].run
        short = [a for name, a in latest.items() if best[name].is_open and may_be_rescued(a)]
        for rescue in RESCUES:
            helped = [answer for answer in short if rescue(notebook, run, _find_need([answer]))]
            if helped and (plan := rescue(notebook, run, _find_need(helped))):
                break
        else:
            break
        asked = [answer.question for answer in helped]
        rounds.append(judged(Execution(run.setting, plan, run.dropped), asked))
        for question in asked:
            latest[question.name] = answer = JudgedAnswer(question, rounds[-1])
            if _improves(answer, best[question.name]):
                best[question.name] = answer
    return best, rounds


def _improves(new: JudgedAnswer, old: JudgedAnswer) -> bool:
    """Say whether a verdict is better: by its score, or else because it got further."""
    if new.is_faulty:
        return not old.verdict.share
    got_further = bool(old.errors) and new.errors != old.errors
    return (rank(new.verdict), got_further) > (rank(old.verdict), False)
