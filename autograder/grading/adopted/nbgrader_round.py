"""nbgrader runs each test as a cell of the notebook, and scores it by what the cell shows."""

from contextlib import suppress
from dataclasses import replace

from autograder.course.formats.adopted import SourceNotebook
from autograder.grading.adopted.copies import Fork
from autograder.grading.adopted.rounds import LiveRound
from autograder.grading.execution import Execution
from autograder.grading.notes import cell_errors
from autograder.kit.live import CaseRuns, LiveTest
from autograder.kit.protocol import CaseRun, Stopped, out_of_time
from autograder.kit.verdicts import Verdict
from autograder.notebooks.code import WORD, analyse
from autograder.notebooks.script import CodeCell, Script
from autograder.sandbox.host.process import StudentProcess

ONLY_HIDDEN = "The lines of this test that you were given pass, but its hidden lines do not."


class NbgraderRound(LiveRound):
    assignment: SourceNotebook

    def exact_run(self) -> Execution:
        plan = self.run.plan
        script = Script(tuple(map(self._with_hidden, plan.script.cells)))
        return Execution(self.run.setting, replace(plan, script=script), self.run.dropped)

    def _with_hidden(self, cell: CodeCell) -> CodeCell:
        if not self.has_hidden_test(cell):
            return cell
        source = self.assignment.tests[cell.test].cases[0].code.source
        return replace(cell, source=source, code=analyse(source))

    def after_step(self, process: StudentProcess, position: int) -> None:
        if question := self.run.script.steps[position].cell.test:
            self.positions[question] = position

    def before_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if not cell.test:
            return
        self.before_test()
        test = self.assignment.tests[cell.test]
        if self.exact or not test.has_hidden:
            self.before_test_in_place()
        elif tried := self.in_copy(process, cell.test, test, cell):
            self.runs[cell.test] = tried.runs
            if tried.effects and self._are_used_below(set(tried.effects.rebound), cell):
                self.needs_exact = True

    def has_hidden_test(self, cell: CodeCell) -> bool:
        return bool(cell.test) and self.assignment.tests[cell.test].has_hidden

    def advance(self, fork: Fork, cell: CodeCell) -> LiveTest | None:
        if self.has_hidden_test(cell):
            return self.assignment.tests[cell.test]
        fork.run_cell(cell)
        return None

    def _are_used_below(self, rebound: set[str], cell: CodeCell) -> bool:
        """Whether later code reads a name that only the hidden lines gave this value."""
        public = set(cell.source.split("\n"))
        hidden = [it for it in self._with_hidden(cell).source.split("\n") if it not in public]
        names = rebound.intersection(WORD.findall("\n".join(hidden)))
        cells = self.run.script.cells
        functions = (s.statement for s in self.run.script.steps if s.statement.is_definition)
        if not any(each.test for each in cells[cells.index(cell) + 1 :]):
            return False
        if any(names & function.reads for function in functions):
            return True
        for below in map(self._with_hidden, cells[cells.index(cell) + 1 :]):
            if names & below.code.needs:
                return True
            names -= below.code.binds
        return False

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if not cell.test:
            return
        own, test = self._as_test(cell), self.assignment.tests[cell.test]
        hidden = self.runs.get(cell.test, [own])[0]
        # A copy gave the score. The words are those of the part that the student was given.
        if isinstance(hidden, CaseRun) and isinstance(own, CaseRun):
            only_hidden = own.passed and bool(cell.source.strip()) and test.has_hidden
            hidden = replace(hidden, problem=ONLY_HIDDEN if only_hidden else own.problem)
        self.runs[cell.test] = [hidden]

    def at_end(self, process: StudentProcess) -> None:
        pass

    def _as_test(self, cell: CodeCell) -> CaseRun | Stopped:
        run, limits = self.run, self.run.limits
        if stop := next((it for place, it in run.dropped.items() if place.cell is cell), None):
            return stop
        if cell not in run.transcript.endings or run.timing.is_spent:
            return out_of_time(limits.notebook_seconds, "the notebook")
        crash = next(
            (it for place, it in run.transcript.crashes.items() if place.cell is cell), None
        )
        tested = run.transcript.endings[cell].as_test(crash)
        return replace(tested, problem=cell_errors(cell, run)[0]) if crash else tested

    def verdict(self, question: str) -> Verdict:
        """A test whose last line gives a number earns that many points."""
        verdict, points = super().verdict(question), self.assignment.tests[question].points
        given = _number(self.runs.get(question, ())) if verdict.passed else None
        if given is None or given == points:
            return verdict
        if given > points:
            self.faults[question] = f"its cell gave {given:g} points, and is worth {points:g}."
            return Verdict((), 0, "wrong")
        problem = f"The test gave {given:g} of its {points:g} points."
        check = replace(verdict.checks[0], status="failed", problem=problem)
        return Verdict((check,), given / points, "wrong")


def _number(runs: CaseRuns) -> float | None:
    with suppress(ValueError):
        if runs and isinstance(run := runs[0], CaseRun) and (number := float(run.value)) >= 0:
            return number
    return None
