"""Otter runs a test at each `grader.check` of it, or else at the end. The last time counts."""

from autograder.course.formats.adopted import OtterAssignment
from autograder.course.question import Seeding
from autograder.grading.adopted.copies import Fork, OutOfStep
from autograder.grading.adopted.rounds import LiveRound
from autograder.grading.execution import Restart
from autograder.kit.live import CaseRuns, LiveTest, run_cases
from autograder.kit.protocol import CaseRun
from autograder.notebooks.script import CodeCell
from autograder.sandbox.host.process import StudentProcess

LATE = "It works only after a cell below its `grader.check` has run. Move that cell up."


class OtterRound(LiveRound):
    assignment: OtterAssignment

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self._position = 0
        self._is_seeded = self._is_seeded or bool(self.assignment.master.seeding)

    def before_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if seeding := self.run.seeding_of(cell):
            self._note_seeding(seeding)

    def after_step(self, process: StudentProcess, position: int) -> None:
        self._position = position
        self._run_asked(process, self.run.script.steps[position].cell)

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        # Otter runs these in a cell of their own.
        if cell.checks_after and (seeding := self.assignment.master.seeding):
            self.run.seed(process, seeding)
            self._note_seeding(seeding)
        self.run.transcript.checks_asked += cell.checks_after
        self._run_asked(process)

    def at_end(self, process: StudentProcess) -> None:
        at_check = dict(self.positions)
        for _, question in sorted(self.assignment.checked_as.items(), key=lambda it: f"{it[0]}.py"):
            if question not in self.runs:
                self._check(process, question)
        for question, position in at_check.items():
            if self._waited_for_a_later_cell(question, position):
                before = self.runs[question]
                self._check(process, question)
                if self.verdict(question).passed:
                    self.lenient[question] = LATE
                else:
                    self.runs[question], self.positions[question] = before, position

    def _waited_for_a_later_cell(self, question: str, position: int) -> bool:
        verdict, script = self.verdict(question), self.run.script
        late = {place.cell for place in self.run.transcript.ran_late}
        later = [s for at, s in enumerate(script.steps) if at > position or s.cell in late]
        given = {name for s in later if not s.statement.is_stub for name in s.statement.binds}
        return not verdict.passed and verdict.missing_name in given

    def _note_seeding(self, seeding: Seeding) -> None:
        if not seeding.variable:
            self._drawn_from = None

    def _only_check(self, cell: CodeCell) -> str:
        """The question that this cell checks, if it does nothing else."""
        match cell.code.statements:
            case [only] if only.is_grader_call and len(only.checks) == 1 and not cell.checks_after:
                return self.assignment.checked_as.get(min(only.checks), "")
        return ""

    def has_hidden_test(self, cell: CodeCell) -> bool:
        question = self._only_check(cell)
        return bool(question) and self.assignment.tests[question].has_hidden

    def advance(self, fork: Fork, cell: CodeCell) -> LiveTest | None:
        if seeding := self.run.seeding_of(cell):
            fork.process.seed_next_cell(seeding.seed, seeding.variable, fork.link)
        asked = [self.assignment.checked_as.get(name) for name in fork.run_cell(cell)]
        if not (asked or cell.checks_after):
            return None
        question = self._only_check(cell)
        if asked != [question]:
            raise OutOfStep
        test = self.assignment.tests[question]
        if test.has_hidden:
            return test
        if not fork.run_quick_test(test).effects:
            raise OutOfStep
        return None

    def _run_asked(self, process: StudentProcess, cell: CodeCell | None = None) -> None:
        asked, self.run.transcript.checks_asked = self.run.transcript.checks_asked, []
        for name in dict.fromkeys(asked):
            if question := self.assignment.checked_as.get(name):
                is_alone = cell and len(asked) == 1 and self._only_check(cell) == question
                self._check(process, question, cell if is_alone else None)

    def _check(self, process: StudentProcess, question: str, cell: CodeCell | None = None) -> None:
        test = self.assignment.tests[question]
        self.positions[question] = self._position
        self.before_test()
        if self.exact or not test.has_hidden:
            self.before_test_in_place()
            self.runs[question] = self._in_place(process, question, test)
            return
        tried = self.in_copy(process, question, test, cell)
        if tried is None:
            public = self._in_place(process, question, test.public_part)
            self.runs[question] = _with_public(test, [CaseRun(False)] * len(test.cases), public)
            return
        runs = self.runs[question] = tried.runs
        pairs = zip(test.cases, runs, strict=False)
        # A public case that came after a hidden one has lost its words. A new copy gives them.
        if any(
            not c.hidden and isinstance(r, CaseRun) and not (r.passed or r.problem)
            for c, r in pairs
        ):
            drawn_from, self._drawn_from = self._drawn_from, None
            again = self.in_copy(process, question, test.public_part)
            self.runs[question] = _with_public(test, runs, again.runs if again else ())
            self._drawn_from = drawn_from

    def _in_place(self, process: StudentProcess, question: str, test: LiveTest) -> CaseRuns:
        key = question if test is self.assignment.tests[question] else f"{question} (public)"
        if key not in self.stopped:
            runs = run_cases(test, process.run_case)
            if not self.note_stop(key, runs):
                return runs
            raise Restart
        return self.stopped[key]


def _with_public(test: LiveTest, runs: CaseRuns, public: CaseRuns) -> CaseRuns:
    """The runs, with the words of each public failure from a run of the public cases alone."""
    places = [at for at, case in enumerate(test.cases) if not case.hidden]
    merged = list(runs)
    for at, again in zip(places, public, strict=False):
        run = runs[at] if at < len(runs) else None
        if (
            isinstance(run, CaseRun)
            and isinstance(again, CaseRun)
            and not (run.passed or again.passed)
        ):
            merged[at] = again
    return merged
