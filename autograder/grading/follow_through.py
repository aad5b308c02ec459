"""One slip costs once: judge an answer again, with the solution in place of a wrong one that it uses.

That run holds a solution, so only a share of the points, whether the answer raised, and which limits
it met leave this module. Its words, outputs, errors and faults are all thrown away.
"""

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from autograder.course.assignments import Assignment
from autograder.grading.execution import Enough, Execution
from autograder.grading.judging import Round, Rules
from autograder.grading.notes import limits_met
from autograder.grading.rescues import JudgedAnswer
from autograder.kit.protocol import Limit, Stopped
from autograder.notebooks.answers import answer_cells, defines
from autograder.notebooks.cells import Cell
from autograder.notebooks.code import ANY_NAME, WORD, Code, Identifiers, analyse
from autograder.notebooks.script import CodeCell, Script, read_script
from autograder.sandbox.host.process import StudentProcess


@dataclass(frozen=True)
class FollowThrough:
    # The earlier questions whose wrong answers this one uses.
    earlier: tuple[str, ...]
    # None if the run could not be made safely, or the answer's code does not fit the solution.
    share: float | None
    limits_met: tuple[Limit, ...]


def follow_through(
    answers: Mapping[str, JudgedAnswer], beside: Mapping[str, bytes], rules: Rules, *, may_run: bool
) -> dict[str, FollowThrough]:
    """`answers` are in the master's order. Questions that use the same slips share a run."""
    groups: defaultdict[tuple[JudgedAnswer, ...], list[JudgedAnswer]] = defaultdict(list)
    wrong: list[JudgedAnswer] = []
    uses: dict[JudgedAnswer, Identifiers] = {}
    for each in answers.values():
        if each.verdict.passed or each.is_faulty or not each.is_attempted:
            continue
        modules = _own_modules(each, beside)
        uses[each] = each.uses | modules.needed_for(each.uses)
        if each.is_open and (slips := _slips_behind(each, uses[each], wrong)):
            groups[slips].append(each)
        if each.cells or answer_cells(modules, each.names):
            wrong.append(each)
    found = {}
    for slips, later in groups.items():
        shares, met = _shares(slips, later, rules) if may_run else ({}, ())
        for each in later:
            used = tuple(slip.question.name for slip in slips if slip.names & uses[each])
            found[each.question.name] = FollowThrough(used, shares.get(each.question.name), met)
    return found


def _own_modules(answer: JudgedAnswer, beside: Mapping[str, bytes]) -> Script:
    """The code that was handed in beside the notebook, and that the notebook names."""
    if not (paths := [path for path in beside if path.endswith(".py")]):
        return Script(())
    words = {word for cell in answer.run.script.cells for word in WORD.findall(cell.source)}
    named = (path for path in paths if PurePath(path).stem in words)
    cells = (Cell(beside[path].decode(errors="replace"), is_code=True) for path in named)
    return read_script(tuple(cells), answer.round.assignment)


def _solution(assignment: Assignment, question: str) -> list[Code]:
    cells = (cell for cell in assignment.master.cells if cell.question == question and cell.block)
    return [analyse(cell.source) for cell in cells if cell.kind == "code"]


def _with_imports(assignment: Assignment, solution: Sequence[Code]) -> str:
    """The student may have imported a library under another name, or not at all."""
    needs = frozenset().union(*(code.needs for code in solution))
    given = (analyse(cell.source) for cell in assignment.handout if cell.is_code)
    imports = (
        ast.unparse(node)
        for code in given
        for node in ast.parse(code.python).body
        if (found := code.by_line.get(node.lineno)) and found.is_import and found.binds & needs
    )
    return "\n".join([*imports, *(code.python for code in solution)])


def _slips_behind(
    answer: JudgedAnswer, used: Identifiers, wrong: Sequence[JudgedAnswer]
) -> tuple[JudgedAnswer, ...]:
    """The wrong answers that this one uses, and those that their solutions use in turn."""
    slips: list[JudgedAnswer] = []
    for slip in reversed(wrong):
        if slip.names & used and not slip.names & answer.names:
            slips.insert(0, slip)
            for code in _solution(slip.round.assignment, slip.question.name):
                used |= answer.run.script.needed_for(code.needs)
    return tuple(slips)


def _shares(
    slips: Sequence[JudgedAnswer], later: Sequence[JudgedAnswer], rules: Rules
) -> tuple[dict[str, float], tuple[Limit, ...]]:
    # Each rescue keeps those before it, so the fullest plan suits all of these questions.
    runs = [each.run for each in (*slips, *later)]
    base = max(runs, key=lambda run: (len(run.plan.rescues), len(run.plan.finish)))
    replaced = frozenset().union(*(slip.names for slip in slips))
    script = base.script
    # A slip that raises must not keep the rest of its cell from running.
    failed = {cell for slip in slips for cell in slip.cells if cell in base.transcript.failed_at}
    plan = replace(base.plan, finish=base.plan.finish | failed)
    # What hung on a wrong answer may well finish on the solution.
    dropped = {
        place: stop
        for place, stop in base.dropped.items()
        if (statement := place.cell.code.by_line.get(place.line)) is None
        or statement.binds & replaced
        or not script.needed_for(statement.reads) & replaced
    }
    run = Execution(replace(base.setting, pictures=False), plan, dropped)
    judged = _WithSolutions(run, later, rules, slips)
    run.run(judged)
    shares = {}
    for each in later:
        again = JudgedAnswer(each.question, judged)
        if each.question.name in judged.faults:
            continue
        if not again.checkpoints.was_judged:
            shares[each.question.name] = 0.0
        # Code that is written for another form of the earlier answer raises only in this run.
        elif again.verdict.passed or each.errors or not again.errors:
            shares[each.question.name] = again.verdict.share
    return shares, limits_met([judged])


class _WithSolutions(Round):
    """Puts a solution in place each time that the student's code has given its names a value."""

    def __init__(
        self,
        run: Execution,
        later: Sequence[JudgedAnswer],
        rules: Rules,
        slips: Sequence[JudgedAnswer],
    ) -> None:
        super().__init__(run, [each.question for each in later], rules)
        self._slips = slips
        self._later: Identifiers = frozenset().union(*(each.names for each in later))

    def after_step(self, process: StudentProcess, position: int) -> None:
        step = self.run.script.steps[position]
        statement, gives = step.statement, step.cell.code.binds
        for slip in self._slips:
            # A change in place is part of the slip only within the slip's own cell.
            in_own_cell = gives & slip.names and not gives & self._later
            changed = self.run.script.changes(statement) if in_own_cell else statement.binds
            # A star import or a `%run` gives the names that stand in no cell.
            if changed & slip.names or (ANY_NAME in changed and not slip.cells):
                self._put_in_place(process, slip)
        super().after_step(process, position)
        if all(each.is_final for each in self.checkpoints.values()):
            raise Enough

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        for slip in self._slips:
            if any(defines(part, slip.names) for part in cell.code.broken):
                self._put_in_place(process, slip)

    def _put_in_place(self, process: StudentProcess, slip: JudgedAnswer) -> None:
        source = _with_imports(self.assignment, _solution(self.assignment, slip.question.name))
        try:
            process.put_in_place(source, slip.names)
        except Stopped:
            raise Enough from None
