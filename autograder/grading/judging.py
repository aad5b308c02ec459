"""Judge each question at its places in one run of a notebook."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from autograder.course.assignments import describe_fault
from autograder.course.question import Question
from autograder.course.solution import analyse_solution
from autograder.errors import MachineError
from autograder.grading.execution import Execution, Restart, Watcher
from autograder.kit.answers import Judging
from autograder.kit.checks import Check, run_checks
from autograder.kit.protocol import Crash, Limit
from autograder.kit.verdicts import Verdict
from autograder.notebooks.answers import find_answer_cells
from autograder.notebooks.code import ANY_NAME, Identifiers, analyse
from autograder.notebooks.script import CodeCell, Script, Step
from autograder.sandbox.host.process import NotebookLost, RemoteProbe, StudentProcess

log = logging.getLogger(__name__)


def is_answer(verdict: Verdict) -> bool:
    return verdict.cause not in ("absent", "stub")


def rank(verdict: Verdict) -> tuple[float, bool, bool]:
    """Order verdicts from the worst to the best."""
    return verdict.share, verdict.passed, is_answer(verdict)


class Checkpoints:
    """When a question is judged, and which of its verdicts counts.

    There are up to three: where the answer was last given, at the last `grader.check` of it, and
    at the end. The best counts, except that of several choices the last does, since the best would
    allow a second guess. In an ordinary notebook they are all one, and it is judged once.

    Positions are indexes of steps; a question is judged after the step.
    """

    def __init__(
        self, question: str, names: Identifiers, script: Script, *, at_check_only: bool = False
    ) -> None:
        steps = script.steps
        self.question = question
        self.at_answer: Verdict | None = None
        self.at_check: Verdict | None = None
        self.at_end: Verdict | None = None
        self.check = max(
            (i for i, s in enumerate(steps) if question in s.statement.checks), default=None
        )
        self._names = names
        self._script = script
        self._steps = steps
        self._at_check_only = at_check_only and self.check is not None
        self._answers = set() if self._at_check_only else self._answer_positions()
        self.positions = {*self._answers, *([] if self.check is None else [self.check])}
        self._latest: tuple[int, Verdict] | None = None
        self._final: Verdict | None = None
        self._choice: Verdict | None = None
        self._done: set[int] = set()

    def _answer_positions(self) -> set[int]:
        """The end of each cell that binds the name, or the last moment that a `def` of it holds."""
        steps = self._steps
        binding = [i for i, step in enumerate(steps) if step.statement.binds & self._names]
        real = [
            i
            for i in binding
            if steps[i].statement.is_definition and not steps[i].statement.is_stub
        ]
        if real and len(self._names) == 1:
            # Drafts above the last `def` are not judged.
            binding = [i for i in binding if i >= real[-1]]
        positions = set()
        for index, following in zip(binding, [*binding[1:], len(steps)], strict=False):
            step = steps[index]
            end = index + len(step.cell.code.statements) - 1 - step.index
            if following > end:
                positions.add(end)
            elif step.statement.is_definition or steps[following].statement.is_stub:
                positions.add(following - 1)
        return positions

    def visit(self, position: int, judge: Callable[[], Verdict]) -> None:
        if self._final or position in self._done:
            return
        verdict = self._unchanged_verdict(position) or judge()
        self._done.add(position)
        self._latest = position, verdict
        has_answer = self.at_answer and is_answer(self.at_answer)
        if position in self._answers and (is_answer(verdict) or not has_answer):
            self.at_answer = verdict
        if position == self.check:
            self.at_check = verdict
        last_answer = max(self._answers, default=-1)
        if verdict.is_choice:
            self._choice = verdict
            self._final = verdict if position >= last_answer else None
        elif verdict.passed and position in (self.check, last_answer):
            self._final = verdict

    def finish(self, judge: Callable[[], Verdict], *, state_changed: bool) -> None:
        decided = self._final or self._choice or (self.at_answer and self.at_answer.passed)
        if self._at_check_only and self.at_check and not self.at_check.missing_name:
            return
        if not (decided or self.at_end):
            known = None if state_changed else self._unchanged_verdict(len(self._steps) - 1)
            self.at_end = known or judge()

    def _unchanged_verdict(self, position: int) -> Verdict | None:
        """The latest verdict, if nothing that has run since can have changed it."""
        if self._latest is None:
            return None
        since, verdict = self._latest
        relevant = self._script.needed_for(self._names) | {ANY_NAME}
        # A timed-out answer is slow to judge, so judge it again only if a name that it uses changed.
        cautious = verdict.cause not in ("limit", "stub")
        for step in self._steps[since + 1 : position + 1]:
            statement = step.statement
            if statement.is_grader_call:
                continue
            # One that reads no name, such as a typed choice, gives its own name and does no more.
            acts = bool(statement.reads) and not statement.is_definition
            own_action = acts and not step.cell.unchanged
            if self._script.changes(statement) & relevant or (cautious and own_action):
                return None
        return verdict

    @property
    def was_judged(self) -> bool:
        return any((self.at_answer, self.at_check, self.at_end))

    @property
    def is_final(self) -> bool:
        """Whether nothing further on can change the verdict."""
        return self._final is not None

    @property
    def verdict(self) -> Verdict:
        if final := self._final or self._choice:
            return final
        return max(filter(None, (self.at_check, self.at_answer, self.at_end)), key=rank)

    @property
    def passed_late(self) -> bool:
        """Whether the answer needed something from a cell below its check."""
        return bool(self.at_end and self.at_end.passed and self.at_answer)

    @property
    def spoiled_by(self) -> Step | None:
        """A step that stores the function's result under the function's own name."""
        steps = [step for step in self._steps if self.question in step.statement.binds]
        if not any(step.statement.is_definition for step in steps):
            return None
        calls = (
            s for s in steps if not s.statement.is_definition and self.question in s.statement.reads
        )
        return next(calls, None)


@dataclass(frozen=True)
class Rules:
    """What every run of one notebook is judged by."""

    checks: tuple[Check, ...]
    seed: str
    # Whether small changes to a wrong answer are tried, to find a hint.
    repairs: bool = True
    # Whether a known mistake earns its part credit.
    credits: bool = True


class Round(Watcher):
    """One run, with some of the questions judged in it."""

    def __init__(self, run: Execution, questions: Iterable[Question], rules: Rules) -> None:
        self.run = run
        self.assignment = run.setting.assignment
        self.names = self.assignment.answer_names
        self._questions = {question.name: question for question in questions}
        # Otter's tests are written for one place, and later cells often reuse their names.
        tests = {n for n, test in self.assignment.master.tests.items() if test.public_part.cases}
        self.checkpoints = {
            name: Checkpoints(name, self.names[name], run.script, at_check_only=name in tests)
            for name in self._questions
        }
        # For each question, the names that its checks asked for.
        self.asked: defaultdict[str, set[str]] = defaultdict(set)
        self.faults: dict[str, str] = {}
        self.limits_met: list[Limit | None] = []
        self._rules = rules
        self._process_lost = False
        self._stopped_in_place: set[str] = set()
        self._died_once: set[str] = set()

    def verdict(self, question: str) -> Verdict:
        return self.checkpoints[question].verdict

    def find_own_cells(self, question: str) -> list[CodeCell]:
        """Find the cells that answer a question by their place, as one that only draws does."""
        questions = [q.name for q in self.assignment.master.questions]
        return self.run.script.find_cells_above_check(question, questions)

    def last_position(self, question: str) -> int | None:
        """The last step after which the question is judged; None if only at the end."""
        return max(self.checkpoints[question].positions, default=None)

    def after_step(self, process: StudentProcess, position: int) -> None:
        for question, checkpoints in self.checkpoints.items():
            if position in checkpoints.positions:
                checkpoints.visit(position, partial(self._judge, process, question))
                self._restart_if_lost()

    def at_end(self, process: StudentProcess) -> None:
        changed = bool(self.run.transcript.ran_late)
        for question, checkpoints in self.checkpoints.items():
            answered = checkpoints.was_judged and is_answer(checkpoints.verdict)
            # A practice answer has no points to gain, unless it lacked a name from further down.
            if answered and not (self._questions[question].points or checkpoints.verdict.crash):
                continue
            # An answer that is as wrong as before keeps the hint that it has.
            judge = partial(self._judge, process, question, repairs=not answered)
            checkpoints.finish(judge, state_changed=changed)
            self._restart_if_lost()

    def _restart_if_lost(self) -> None:
        if self._process_lost:
            self._process_lost = False
            raise Restart

    def _judge(self, process: StudentProcess, question: str, *, repairs: bool = True) -> Verdict:
        """Run a question's checks in a fork of the process.

        A fork lacks its parent's threads, so a process that has some is used up instead.
        """
        in_place = process.has_helpers and question not in self._stopped_in_place
        cells = [cell.number for cell in self.find_own_cells(question)]
        probe = RemoteProbe(process, f"{self._rules.seed}:{question}", cells, in_place)
        test = self.assignment.master.tests.get(question)
        files = process.file_states() if test and test.has_hidden else None
        self.asked[question].update(test.names if test else ())
        for code in self.assignment.master.test_code.get(question, ()):
            self.asked[question] |= analyse(code.source).needs
        try:
            verdict = self._run_checks(probe, question, repairs and self._rules.repairs)
        finally:
            probe.close()
        log.debug("Judged %s: share %g", question, verdict.share)
        if None in probe.limits_met and not verdict.passed and question not in self._died_once:
            # The machine may have killed the process, so the answer gets a second try.
            self._died_once.add(question)
            raise Restart
        if in_place and verdict.cause == "limit" and self.run.transcript.left_running:
            # Something else that the notebook left running may be to blame, and a fork lacks it.
            self._stopped_in_place.add(question)
            raise Restart
        # A file that a hidden case changed may hold that case, for a later cell to print.
        self._process_lost = probe.lost or (files is not None and files != process.file_states())
        self.limits_met += probe.limits_met
        if not verdict.passed and is_answer(verdict):
            self.run.watch(self.names[question])
        if verdict.cause == "limit":
            self.run.timing.hanging_names |= self.names[question]
        return verdict

    def _run_checks(self, probe: RemoteProbe, question: str, repairs: bool) -> Verdict:
        limits, assignment = self.run.limits, self.assignment
        seconds = limits.question_seconds / 2, limits.call_seconds
        seed, credits = int(self._rules.seed, 16), self._rules.credits
        judging = Judging(probe, seed, *seconds, repairs=repairs, credits=credits)
        try:
            asked = self._questions[question]
            if asked.points and not assignment.is_scored(asked):
                raise LookupError(f"no check of `{question}` carries points")
            return run_checks([c for c in self._rules.checks if c.question == question], judging)
        except (NotebookLost, MachineError):
            raise
        except (Exception, SystemExit) as error:
            folder = assignment.folder
            self.faults[question] = describe_fault(error, folder, folder / "hidden.py")
            return Verdict((), 0, "wrong")
        finally:
            self.asked[question] |= judging.found.keys()


def judge_run(run: Execution, questions: Iterable[Question], rules: Rules) -> Round:
    made = Round(run, questions, rules)
    run.run(made)
    return made


@dataclass(frozen=True)
class JudgedAnswer:
    """A question's verdict in one run."""

    question: Question
    round: Round

    @property
    def run(self) -> Execution:
        return self.round.run

    @property
    def checkpoints(self) -> Checkpoints:
        return self.round.checkpoints[self.question.name]

    @property
    def verdict(self) -> Verdict:
        return self.round.verdict(self.question.name)

    @property
    def names(self) -> Identifiers:
        return self.round.names[self.question.name]

    @cached_property
    def cells(self) -> list[CodeCell]:
        named = [] if self.is_update else find_answer_cells(self.run.script, self.names)
        return named or (self.round.find_own_cells(self.question.name) if self.is_placed else [])

    @cached_property
    def is_update(self) -> bool:
        """Whether it is to change a variable that stands above it, as `t = t.dropna()` does."""
        master, name = self.round.assignment.master, self.question.name
        return self.is_placed and bool(analyse_solution(master, name).needs & self.names)

    @property
    def has_stub(self) -> bool:
        """Whether the notebook still has a cell of the question as it was handed out."""
        stubs = self.round.assignment.list_stubs(self.question.name)
        sources = {cell.source.strip() for cell in self.run.script.cells}
        return any(stub.strip() in sources for stub in stubs)

    @property
    def is_placed(self) -> bool:
        """Whether it may set no name, but draw or change a value, and so is known by its place."""
        assignment, name = self.round.assignment, self.question.name
        return assignment.is_compared(self.question) or assignment.asked_names.get(name) == []

    @property
    def is_faulty(self) -> bool:
        return not self.verdict.passed and self.question.name in self.round.faults

    @property
    def is_open(self) -> bool:
        """Whether another run may judge it. A choice that was made gets no second guess."""
        return not (self.verdict.passed or self.verdict.is_choice or self.is_faulty)

    @cached_property
    def is_attempted(self) -> bool:
        script = self.run.script
        own = (s.statement for s in script.steps if not (s.cell.unchanged or s.statement.is_stub))
        # A magic such as `%time` can give the answer too.
        in_magic = any(ANY_NAME in line.binds and line.reads & self.names for line in own)
        return bool(self.cells) or in_magic or is_answer(self.verdict)

    @cached_property
    def uses(self) -> Identifiers:
        """The names that go into the answer."""
        asked = self.names | self.round.asked[self.question.name]
        if self.is_placed:
            asked = asked.union(*(cell.code.needs for cell in self.cells))
        last = self.round.last_position(self.question.name)
        return self.run.script.needed_for(asked, until=last)

    @cached_property
    def errors(self) -> list[tuple[Crash, CodeCell | None]]:
        """The errors behind the failure, and their cells; one that a check met has no cell."""
        crash, missing = self.verdict.crash, {self.verdict.missing_name}
        steps = self.run.script.steps
        giving = [s for s in steps if s.statement.binds & self.names and not s.statement.is_stub]
        if crash is None:
            return [*self.run.trace_errors(giving[-1:], missing)]
        return [(crash, None), *self.run.trace_errors(giving[-1:], {*missing, crash.missing_name})]
