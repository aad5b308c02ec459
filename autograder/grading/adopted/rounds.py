"""What a run of an Otter notebook and one of an nbgrader notebook have in common."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from autograder.course.formats.adopted import Adopted
from autograder.grading.adopted.copies import Copies, FilesChanged, Fork, ForkedTest
from autograder.grading.execution import Execution, Restart
from autograder.grading.judging import Round, Rules
from autograder.kit.live import CaseRuns, LiveTest, verdict_of
from autograder.kit.protocol import CaseRun, Stopped
from autograder.kit.verdicts import Verdict
from autograder.notebooks.script import CodeCell
from autograder.sandbox.host.process import StudentProcess
from autograder.sandbox.wire.messages import Effects

log = logging.getLogger(__name__)


class LiveRound(Round):
    """One run in which every test is judged, since each may leave something for the next.

    An `exact` one runs hidden cases in the notebook's own process, and must never be shown.
    """

    assignment: Adopted

    def __init__(self, run: Execution, *, exact: bool = False) -> None:
        super().__init__(run, (), Rules((), ""))
        self.exact = exact
        # Whether copies can't give the scores. The rest of this run then meets no hidden case.
        self.needs_exact = False
        self.runs: dict[str, CaseRuns] = {}
        # Where each question was judged, as an index of the script's steps.
        self.positions: dict[str, int] = {}
        # Why the score of a question is above what its tool gives, if not for a rescue.
        self.lenient: dict[str, str] = {}
        # What hung or crashed, so that it is waited for only once.
        self.stopped: dict[str, CaseRuns] = {}
        tests = self.assignment.tests.values()
        code = [c.code.source + c.code.setup for test in tests for c in test.cases]
        self._is_seeded = any("seed" in it for it in (*code, *(c.source for c in run.script.cells)))
        # The state of the random generators when a copy last drew from them.
        self._drawn_from: int | None = None
        self._changed_a_value = False

    @classmethod
    def judged(cls, run: Execution) -> Self:
        shown = cls(run)
        run.run(shown)
        if shown.needs_exact:
            log.debug("A test may bear on a later one, so the notebook runs again with them all")
            exact = cls(shown.exact_run(), exact=True)
            exact.stopped = shown.stopped
            exact.run.run(exact)
            shown.take_scores(exact)
        return shown

    def exact_run(self) -> Execution:
        return Execution(self.run.setting, self.run.plan, self.run.dropped)

    def take_scores(self, exact: Self) -> None:
        """A failure keeps the words that this run had for it, if any."""
        for question, runs in exact.runs.items():
            words = [it.problem if isinstance(it, CaseRun) else "" for it in self.runs[question]]
            words += [""] * len(runs)
            self.runs[question] = [
                replace(run, problem=problem) if isinstance(run, CaseRun) else run
                for run, problem in zip(runs, words, strict=False)
            ]
        self.lenient = exact.lenient

    def verdict(self, question: str) -> Verdict:
        return verdict_of(self.assignment.tests[question], self.runs.get(question, ()))

    def last_position(self, question: str) -> int | None:
        return self.positions.get(question)

    def at_start(self, process: StudentProcess) -> None:
        self.runs, self.positions, self.lenient = {}, {}, {}
        self._drawn_from, self._changed_a_value = None, False
        last = next(filter(self.has_hidden_test, reversed(self.run.script.cells)), None)
        self._copies = Copies(self.run, self.advance, last)

    def before_test(self) -> None:
        self.needs_exact = not self.exact and (self.needs_exact or self._changed_a_value)

    def has_hidden_test(self, cell: CodeCell) -> bool:
        raise NotImplementedError

    def advance(self, fork: Fork, cell: CodeCell) -> LiveTest | None:
        """Do in a fork what the tool does at this cell, up to its hidden test, which is given."""
        raise NotImplementedError

    def in_copy(
        self, process: StudentProcess, question: str, test: LiveTest, cell: CodeCell | None = None
    ) -> ForkedTest | None:
        """None if a copy won't do. `cell` is the test's own, if nothing else happens in it."""
        # A fork lacks its parent's threads.
        self.needs_exact = self.needs_exact or process.has_helpers
        if self.needs_exact:
            return None
        if question in self.stopped:
            return ForkedTest(self.stopped[question], None)
        try:
            tried = self._copies.tried(process, test, cell)
        except FilesChanged:
            self.needs_exact = True
            raise Restart from None
        if tried.effects:
            self.note_effects(tried.effects, (case.code.source for case in test.cases))
        elif not self.note_stop(question, tried.runs):
            self.needs_exact = True
        return tried

    def note_effects(self, effects: Effects, sources: Iterable[str]) -> None:
        if self._drawn_from is not None:
            draws = effects.drew and not any("seed(" in source for source in sources)
            self.needs_exact = self.needs_exact or draws or effects.random_state != self._drawn_from
        # With no seed anywhere, no test can count on the generators' state.
        if effects.drew and self._is_seeded:
            self._drawn_from = effects.random_state
        self._changed_a_value = self._changed_a_value or effects.mutated

    def note_stop(self, question: str, runs: CaseRuns) -> bool:
        if not runs or not isinstance(stop := runs[-1], Stopped):
            return False
        self.stopped[question] = runs
        self.limits_met.append(stop.limit)
        self.run.timing.hanging_names |= self.names.get(question, frozenset())
        return True

    def before_test_in_place(self) -> None:
        """It may draw numbers, or use some, that would have come after a hidden case's."""
        if self._drawn_from is not None and not self.exact:
            self.needs_exact = True
