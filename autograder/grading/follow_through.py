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
from autograder.course.solution import analyse_solution
from autograder.grading.execution import Enough, Execution, Place
from autograder.grading.judging import JudgedAnswer, Round, Rules
from autograder.grading.notes import list_limits_met
from autograder.kit.names import called, find_changed, list_parameters, root_name
from autograder.kit.protocol import Limit, Stopped
from autograder.notebooks.answers import defines, find_answer_cells, read_script
from autograder.notebooks.cells import Cell
from autograder.notebooks.code import ANY_NAME, WORD, Identifiers
from autograder.notebooks.script import CodeCell, Script, Step
from autograder.sandbox.host.process import StudentProcess


@dataclass(frozen=True)
class FollowThrough:
    # The earlier questions whose wrong answers this one uses, and that were replaced.
    earlier: tuple[str, ...] = ()
    # None if the run could not be made safely, or the answer's code does not fit the solution.
    share: float | None = 0
    limits_met: tuple[Limit, ...] = ()
    # The practice questions whose slips this answer is the first to pay for.
    borne: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Slip:
    """A wrong answer to put the solution in place of, and what else of it to undo."""

    answer: JudgedAnswer
    # The student's own statements that changed given data on the way to the answer.
    spoiling: frozenset[Step] = frozenset()
    # The student's other names that may hold the same value as the answer.
    aliases: Identifiers = frozenset()
    # All the names but its own by which it may reach a later answer.
    effects: Identifiers = frozenset()

    def reaches(self, used: Identifiers) -> bool:
        return bool((self.answer.names | self.effects) & used)


def follow_through(
    answers: Mapping[str, JudgedAnswer], rules: Rules, *, may_run: bool
) -> dict[str, FollowThrough]:
    """Judge again each answer that rests on an earlier slip. `answers` are in the master's order.

    A practice answer has no points to lose, so its slip stays in place for the first graded answer
    that fails with it.
    """
    uses = {
        answer: answer.uses | _own_modules(answer).needed_for(answer.uses)
        for answer in answers.values()
        if answer.is_attempted and not (answer.verdict.passed or answer.is_faulty)
    }
    # Answers that rest on the same slips share a run.
    runs = defaultdict[tuple[_Slip, ...], list[JudgedAnswer]](list)
    found, slips, unpaid = {}, list[_Slip](), set[_Slip]()
    for answer, used in uses.items():
        borne = [s for s in slips if s in unpaid and s.reaches(used) and answer.question.points]
        unpaid.difference_update(borne)
        found[answer] = FollowThrough(borne=_name_questions(used, _without_effects(borne)))
        paid = [slip for slip in slips if slip not in borne]
        groups = {_slips_behind(answer, used, _without_effects(paid))}
        if any(slip.effects & used for slip in paid):
            groups.add(_slips_behind(answer, used, paid))
        for group in groups - {()} if answer.is_open else ():
            runs[group].append(answer)
        if answer.cells or find_answer_cells(_own_modules(answer), answer.names):
            slips.append(_trace_slip(answer))
            if not answer.question.points:
                unpaid.add(slips[-1])
    for group in sorted(runs, key=_is_guess):
        later = [answer for answer in runs[group] if found[answer].share != 1]
        shares, met = _shares(group, later, rules) if may_run and later else ({}, ())
        for answer in later:
            before, share = found[answer], shares.get(answer)
            gains = (share or 0) > max(before.share or 0, answer.verdict.share)
            if gains or not _is_guess(group):
                earlier = _name_questions(uses[answer], group)
                found[answer] = FollowThrough(earlier, share, before.limits_met + met, before.borne)
    return {answer.question.name: followed for answer, followed in found.items()}


def _is_guess(slips: Sequence[_Slip]) -> bool:
    """Say whether slips have effects, which are a guess and count only if undoing them gains."""
    return list(slips) != _without_effects(slips)


def _without_effects(slips: Sequence[_Slip]) -> list[_Slip]:
    return [_Slip(slip.answer) for slip in slips]


def _name_questions(used: Identifiers, slips: Sequence[_Slip]) -> tuple[str, ...]:
    return tuple(slip.answer.question.name for slip in slips if slip.reaches(used))


def _trace_slip(answer: JudgedAnswer) -> _Slip:
    """Find what a wrong answer did to the given data, and which other names may hold it."""
    script = answer.run.script
    last = answer.round.last_position(answer.question.name)
    no_data = script.imported.union(*answer.round.names.values())
    handed = _find_handed_over(script)
    given, own, aliases, effects = set[str](), set[str](), set[str](), set[str]()
    spoiling = set()
    for step in script.steps[: None if last is None else last + 1]:
        statement = step.statement
        changed = script.changes(statement).union(handed.get(step, ()))
        if step.cell.unchanged:
            given |= statement.binds - no_data
        elif changed & given & answer.uses:
            spoiling.add(step)
            effects |= changed
        else:
            own |= statement.binds - no_data
        if statement.binds & answer.names and not statement.is_definition:
            aliases |= (statement.reads | statement.binds) & own
    # A wrong function does its harm wherever it is called.
    effects.update(*(names for s, names in handed.items() if s.statement.reads & answer.names))
    effects = (effects | aliases) - answer.names
    return _Slip(answer, frozenset(spoiling), frozenset(aliases), frozenset(effects))


def _find_handed_over(script: Script) -> dict[Step, Identifiers]:
    """For each step that calls a function which changes its arguments, find the names that it uses."""
    definitions = (s.statement for s in script.steps if _changes_arguments(s.statement.node))
    functions = {name for statement in definitions for name in statement.binds}
    return {
        step: step.statement.reads - script.imported - functions
        for step in script.steps
        if step.statement.reads & functions and not step.statement.is_definition
    }


def _changes_arguments(function: ast.stmt) -> bool:
    """Say whether a statement defines a function that may change an argument in place."""
    if not isinstance(function, ast.FunctionDef):
        return False
    changed = find_changed(function.body)
    for node in ast.walk(function):
        match node:
            case ast.AugAssign(target):
                changed.add(root_name(target))
            # A call whose result goes unused, such as `rng.shuffle(values)`, is made for its effect.
            case ast.Expr(ast.Call(args=[ast.Name(name), *_]) as call) if called(call) != "print":
                changed.add(name)
    return not changed.isdisjoint(list_parameters(function))


def _own_modules(answer: JudgedAnswer) -> Script:
    """The code that was handed in beside the notebook, and that the notebook names."""
    beside = answer.run.setting.beside
    if not (paths := [path for path in beside if path.endswith(".py")]):
        return Script(())
    words = {word for cell in answer.run.script.cells for word in WORD.findall(cell.source)}
    named = (path for path in paths if PurePath(path).stem in words)
    cells = (Cell(beside[path].decode(errors="replace"), is_code=True) for path in named)
    return read_script(tuple(cells), answer.round.assignment)


def _write_solution(assignment: Assignment, question: str) -> str:
    """Write a solution with its imports, which the student may have changed or deleted."""
    solution = analyse_solution(assignment.master, question)
    given = (step.statement for step in read_script(assignment.handout, assignment).steps)
    imports = (found.node for found in given if found.is_import and found.binds & solution.needs)
    return "\n".join([*map(ast.unparse, imports), solution.python])


def _slips_behind(
    answer: JudgedAnswer, used: Identifiers, earlier: Sequence[_Slip]
) -> tuple[_Slip, ...]:
    """The slips that this answer uses, and those that their solutions use in turn."""
    slips: list[_Slip] = []
    for slip in reversed(earlier):
        is_chain = slip.answer.is_update or answer.is_update
        if slip.reaches(used) and (is_chain or not slip.answer.names & answer.names):
            slips.insert(0, slip)
            solution = analyse_solution(answer.round.assignment.master, slip.answer.question.name)
            used |= answer.run.script.needed_for(solution.needs)
    return tuple(slips)


def _shares(
    slips: Sequence[_Slip], later: Sequence[JudgedAnswer], rules: Rules
) -> tuple[dict[JudgedAnswer, float], tuple[Limit, ...]]:
    """What each later answer earns without the slips, if it can be judged so."""
    wrong = [slip.answer for slip in slips]
    # Each rescue keeps those before it, so the fullest plan suits all of these questions.
    runs = [answer.run for answer in (*wrong, *later)]
    base = max(runs, key=lambda run: (len(run.plan.rescues), len(run.plan.finish)))
    replaced = frozenset().union(*(answer.names for answer in wrong))
    # An update can't be done over, so the solution runs in its stead.
    updates = [
        step
        for answer in wrong
        for step in answer.run.script.steps
        if answer.is_update and step.cell in answer.cells
        if answer.run.script.changes(step.statement) & answer.names
    ]
    spoiling = [step for slip in slips for step in slip.spoiling]
    skipped = frozenset(map(Place.of, (*updates, *spoiling)))
    # A slip that raises must not keep the rest of its cell from running.
    failed = {
        cell for answer in wrong for cell in answer.cells if cell in base.transcript.failed_at
    }
    finish = base.plan.finish | failed | {place.cell for place in skipped}
    # What hung on a wrong answer may well finish on the solution.
    dropped = {
        place: stop
        for place, stop in base.dropped.items()
        if place.statement is None
        or place.statement.binds & replaced
        or not base.script.needed_for(place.statement.reads) & replaced
    }
    plan = replace(base.plan, finish=finish, skip=skipped)
    run = Execution(replace(base.setting, pictures=False), plan, dropped)
    judged = _WithSolutions(run, later, rules, slips)
    run.run(judged)
    shares = {}
    for answer in later:
        again = JudgedAnswer(answer.question, judged)
        if answer.question.name in judged.faults:
            continue
        if not again.checkpoints.was_judged:
            shares[answer] = 0.0
        # A practice question has no weights, so even a pass has a share of 0.
        elif again.verdict.passed:
            shares[answer] = 1.0
        # Code that is written for another form of the earlier answer raises only in this run.
        elif answer.errors or not again.errors:
            shares[answer] = again.verdict.share
    return shares, list_limits_met([judged])


class _WithSolutions(Round):
    """Puts a solution in place each time that the student's code has given its names a value."""

    def __init__(
        self,
        run: Execution,
        later: Sequence[JudgedAnswer],
        rules: Rules,
        slips: Sequence[_Slip],
    ) -> None:
        super().__init__(run, [answer.question for answer in later], rules)
        self._slips = slips
        self._later: Identifiers = frozenset().union(*(answer.names for answer in later))
        answers = (JudgedAnswer(q, self) for q in self.assignment.master.questions if not q.written)
        self._updating = {cell for answer in answers if answer.is_update for cell in answer.cells}

    def after_step(self, process: StudentProcess, position: int) -> None:
        step = self.run.script.steps[position]
        statement, gives = step.statement, step.cell.code.binds
        for slip in (slip for slip in self._slips if not slip.answer.is_update):
            # A later question that updates the value builds on the solution.
            if step.cell in self._updating and step.cell.code.needs & slip.answer.names:
                continue
            # A change in place is part of the slip only within the slip's own cell.
            in_own_cell = gives & slip.answer.names and not gives & self._later - slip.answer.names
            changed = self.run.script.changes(statement) if in_own_cell else statement.binds
            # A star import or a `%run` gives the names that stand in no cell.
            if changed & slip.answer.names or (ANY_NAME in changed and not slip.answer.cells):
                self._put_in_place(process, slip)
        super().after_step(process, position)
        if all(checkpoints.is_final for checkpoints in self.checkpoints.values()):
            raise Enough

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        for slip in self._slips:
            if slip.answer.is_update:
                if cell in slip.answer.cells[-1:]:
                    self._put_in_place(process, slip)
            elif any(defines(part, slip.answer.names) for part in cell.code.broken):
                self._put_in_place(process, slip)

    def _put_in_place(self, process: StudentProcess, slip: _Slip) -> None:
        source = _write_solution(self.assignment, slip.answer.question.name)
        try:
            process.put_in_place(source, slip.answer.names, slip.aliases)
        except Stopped:
            raise Enough from None
