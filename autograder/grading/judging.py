"""Judge questions at their places in one run of a notebook."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from autograder.course.check_files import describe_fault
from autograder.course.question import Question
from autograder.grading.checkpoints import Checkpoints, is_answer
from autograder.grading.running.execution import Execution, Restart, Watcher
from autograder.kit.answers import Judging
from autograder.kit.checks import Check, run_checks
from autograder.kit.protocol import Limit
from autograder.kit.verdicts import Verdict
from autograder.sandbox.host.probe import NotebookLost, RemoteProbe
from autograder.sandbox.host.process import StudentProcess
from autograder.submissions.script import answer_names

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rules:
    """What every run of one notebook is judged by."""

    checks: tuple[Check, ...]
    seed: str
    # Whether small changes to a wrong answer are tried, to find a hint.
    repairs: bool = True


class Round(Watcher):
    """One run, with some of the questions judged in it."""

    def __init__(self, run: Execution, questions: Iterable[Question], rules: Rules) -> None:
        self.run = run
        self.assignment = run.setting.assignment
        self.names = answer_names(self.assignment)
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
        self._due: defaultdict[int, list[Checkpoints]] = defaultdict(list)
        for each in self.checkpoints.values():
            for position in each.positions:
                self._due[position].append(each)
        self._process_lost = False
        self._stopped_in_place: set[str] = set()

    def verdict(self, question: str) -> Verdict:
        return self.checkpoints[question].verdict

    def last_position(self, question: str) -> int | None:
        """The last step after which the question is judged; None if only at the end."""
        return max(self.checkpoints[question].positions, default=None)

    def after_step(self, process: StudentProcess, position: int) -> None:
        for each in self._due.get(position, ()):
            each.visit(position, partial(self._judge, process, each.question))
            self._restart_if_lost()

    def at_end(self, process: StudentProcess) -> None:
        changed = bool(self.run.transcript.ran_late)
        for each in self.checkpoints.values():
            answered = each.was_judged and is_answer(each.verdict)
            # A practice answer has no points to gain, unless it lacked a name from further down.
            if answered and not self._questions[each.question].points and not each.verdict.crash:
                continue
            # An answer that is as wrong as before keeps the hint that it has.
            judge = partial(self._judge, process, each.question, repairs=not answered)
            each.finish(judge, state_changed=changed)
            self._restart_if_lost()

    def _restart_if_lost(self) -> None:
        if self._process_lost:
            self._process_lost = False
            raise Restart

    def _judge(self, process: StudentProcess, question: str, *, repairs: bool = True) -> Verdict:
        """A fork lacks its parent's threads, so a process that has some is used up instead."""
        in_place = process.has_helpers and question not in self._stopped_in_place
        process.judged_in_place = in_place
        probe = RemoteProbe(process, f"{self._rules.seed}:{question}")
        test = self.assignment.master.tests.get(question)
        files = process.file_states() if test and test.has_hidden else None
        self.asked[question].update(test.names if test else ())
        try:
            verdict = self._run_checks(probe, question, repairs and self._rules.repairs)
        finally:
            probe.close()
        log.debug("Judged %s: share %g", question, verdict.share)
        if in_place and verdict.cause == "limit" and self.run.transcript.left_running:
            # Something else that the notebook left running may be to blame, and a fork lacks it.
            self._stopped_in_place.add(question)
            raise Restart
        # A file that a hidden case changed may hold that case, for a later cell to print.
        self._process_lost = probe.lost or (files is not None and files != process.file_states())
        self.limits_met += probe.limits_met
        if verdict.cause == "limit":
            self.run.timing.hanging_names |= self.names[question]
        return verdict

    def _run_checks(self, probe: RemoteProbe, question: str, repairs: bool) -> Verdict:
        limits, assignment = self.run.limits, self.assignment
        seconds = limits.question_seconds / 2, limits.call_seconds
        judging = Judging(probe, int(self._rules.seed, 16), *seconds, repairs=repairs)
        try:
            carried = any(check.share for check in assignment.checks if check.question == question)
            if self._questions[question].points and not carried:
                raise LookupError(f"no check of `{question}` carries points")
            return run_checks([c for c in self._rules.checks if c.question == question], judging)
        except NotebookLost:
            raise
        except (Exception, SystemExit) as error:
            folder = assignment.folder
            self.faults[question] = describe_fault(error, folder, folder / "hidden.py")
            return Verdict((), 0, "wrong")
        finally:
            self.asked[question] |= judging.found.keys()


def judged(run: Execution, questions: Iterable[Question], rules: Rules) -> Round:
    made = Round(run, questions, rules)
    run.run(made)
    return made
