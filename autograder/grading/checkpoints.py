"""When a question is judged, and which of its verdicts counts.

There are up to three: where the answer was last given, at the last `grader.check` of it, and at
the end. The best counts, except that of several choices the last does: the best would allow a
second guess. In an ordinary notebook they are all one, and it is judged once.
"""

from collections.abc import Callable

from autograder.kit.verdicts import Verdict
from autograder.notebooks.program import ANY_NAME, Identifiers
from autograder.submissions.script import Script, Step


def is_answer(verdict: Verdict) -> bool:
    return verdict.cause not in ("absent", "stub")


class Checkpoints:
    """Positions are indexes of steps; a question is judged after the step."""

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
        self._answers = {} if self._at_check_only else self._answer_positions()
        self._latest: tuple[int, Verdict] | None = None
        self._final: Verdict | None = None
        self._choice: Verdict | None = None
        self._done: set[int] = set()

    @property
    def positions(self) -> set[int]:
        return {*self._answers, *([] if self.check is None else [self.check])}

    def _answer_positions(self) -> dict[int, Step]:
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
        positions = {}
        for index, following in zip(binding, [*binding[1:], len(steps)], strict=False):
            step = steps[index]
            end = index + len(step.cell.code.statements) - 1 - step.index
            if following > end:
                positions[end] = step
            elif step.statement.is_definition or steps[following].statement.is_stub:
                positions[following - 1] = step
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
        settled = self._final or self._choice or (self.at_answer and self.at_answer.passed)
        if self._at_check_only and self.at_check and not self.at_check.missing_name:
            return
        if not (settled or self.at_end):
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
            if (statement.binds | statement.touches - {"plt"}) & relevant or (
                cautious and own_action
            ):
                return None
        return verdict

    @property
    def was_judged(self) -> bool:
        return any((self.at_answer, self.at_check, self.at_end))

    @property
    def is_settled(self) -> bool:
        """Whether nothing further on can change the verdict."""
        return self._final is not None

    @property
    def verdict(self) -> Verdict:
        if settled := self._final or self._choice:
            return settled
        verdicts = [each for each in (self.at_check, self.at_answer, self.at_end) if each]
        return max(verdicts, key=lambda each: (each.share, each.passed, is_answer(each)))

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
