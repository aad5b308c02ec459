"""Where a question stands after the plain run and the rescues, and what its failure hangs on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from autograder.course.question import Question
from autograder.grading.checkpoints import Checkpoints, is_answer
from autograder.grading.judging import Round
from autograder.grading.running.execution import Execution
from autograder.grading.running.plan import Plan
from autograder.grading.running.rescues import RESCUES, Need
from autograder.grading.running.transcript import Place
from autograder.kit.protocol import Crash
from autograder.kit.verdicts import Verdict
from autograder.notebooks.cells import Cells
from autograder.notebooks.program import ANY_NAME, Identifiers
from autograder.submissions.answers import answer_cells
from autograder.submissions.script import CodeCell

MAX_RESCUE_RUNS = 6


@dataclass(frozen=True)
class Standing:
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
        return answer_cells(self.run.script, self.names)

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
        in_magic = any(ANY_NAME in each.binds and each.reads & self.names for each in own)
        return bool(self.cells) or in_magic or is_answer(self.verdict)

    @cached_property
    def uses(self) -> Identifiers:
        """The names that go into the answer."""
        asked = self.names | self.round.asked[self.question.name]
        last = self.round.last_position(self.question.name)
        return self.run.script.needed_for(asked, until=last)

    @cached_property
    def errors(self) -> list[tuple[Crash, CodeCell | None]]:
        """The errors behind the failure, and their cells; one that a check met has no cell."""
        return list(dict.fromkeys(self._trace_errors()))

    def _trace_errors(self) -> Iterator[tuple[Crash, CodeCell | None]]:
        """From each name that is missing, back to the statement that should have given it."""
        verdict, run = self.verdict, self.run
        steps, transcript = run.script.steps, run.transcript
        unreached = {s for s in transcript.past_failure(steps) if s.cell not in run.plan.finish}
        missing = {verdict.missing_name, verdict.crash.missing_name if verdict.crash else ""}
        if verdict.crash:
            yield verdict.crash, None
        real = [step for step in steps if not step.statement.is_stub]
        waiting = [step for step in real if step.statement.binds & self.names][-1:]
        followed = {""}
        while waiting or missing - followed:
            if names := missing - followed:
                waiting += [step for step in real if step.statement.binds & {*names, ANY_NAME}]
                followed |= names
                continue
            step = waiting.pop()
            line = transcript.failed_at[step.cell] if step in unreached else step.statement.line
            if crash := transcript.crashes.get(Place(step.cell, line)):
                yield crash, step.cell
                missing.add(crash.missing_name)

    @cached_property
    def need(self) -> Need:
        crashes = tuple(crash for crash, _ in self.errors)
        # A star import or a `%run` could give any name that is missing.
        lacks = self.verdict.missing_name or any(crash.missing_name for crash in crashes)
        return Need(self.uses | ({ANY_NAME} if lacks else set()), crashes, self.is_attempted)

    def improves_on(self, other: "Standing") -> bool:
        """Of two verdicts with one score, the one that got further says more about the answer."""
        if self.is_faulty:
            return not other.verdict.share
        ours, theirs = ((v.share, v.passed, is_answer(v)) for v in (self.verdict, other.verdict))
        got_further = bool(other.errors) and self.errors != other.errors
        return ours > theirs or (ours == theirs and got_further)


def judge_with_rescues(
    notebook: Cells,
    plain: Execution,
    questions: Sequence[Question],
    judged: Callable[[Execution, Sequence[Question]], Round],
    may_be_rescued: Callable[[Standing], bool] = lambda _: True,
) -> tuple[dict[str, Standing], list[Round]]:
    """Each question's best standing, and every round that was made, the plain one first."""
    rounds = [judged(plain, questions)]
    best = {question.name: Standing(question, rounds[0]) for question in questions}
    latest = dict(best)
    while len(rounds) <= MAX_RESCUE_RUNS:
        run = rounds[-1].run
        short = [
            each for name, each in latest.items() if best[name].is_open and may_be_rescued(each)
        ]
        if (rescue := _next_rescue(notebook, run, short)) is None:
            break
        plan, helped = rescue
        rounds.append(judged(Execution(run.setting, plan, run.dropped), helped))
        for question in helped:
            latest[question.name] = standing = Standing(question, rounds[-1])
            if standing.improves_on(best[question.name]):
                best[question.name] = standing
    return best, rounds


def _next_rescue(
    notebook: Cells, run: Execution, short: list[Standing]
) -> tuple[Plan, list[Question]] | None:
    for rescue in RESCUES:
        helped = [each for each in short if rescue(notebook, run, each.need)]
        if helped and (plan := rescue(notebook, run, reduce(or_, (s.need for s in helped)))):
            return plan, [each.question for each in helped]
    return None
