"""Grade one notebook."""

import hashlib
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial

from pydantic import TypeAdapter

from autograder.course.assignments import Assignment
from autograder.course.check_files import describe_fault
from autograder.disk import replacing
from autograder.grading.checkpoints import Checkpoints
from autograder.grading.examples import plan_reuse
from autograder.grading.execution import Execution, Restart
from autograder.grading.notes import cell_results, notes
from autograder.grading.result import Attention, CellResult, QuestionResult, Result
from autograder.grading.scoring import coded_result, written_result
from autograder.kit.core.checks import run_checks
from autograder.kit.core.student import Judging
from autograder.kit.core.verdict import Verdict
from autograder.kit.protocol.probe import Limit
from autograder.notebooks.cells import Cells, same_text
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.probe import NotebookLost, RemoteProbe
from autograder.sandbox.host.process import StudentProcess, start_process
from autograder.submissions.answers import own_text
from autograder.submissions.script import answer_names, read_script

log = logging.getLogger(__name__)
Examples = dict[str, CellResult]
EXAMPLES = TypeAdapter(Examples)
MISSING_PACKAGE = re.compile(r"No module named '(\w+)")
NEVER_INSTALLED = {"smac", "autograder", "google"}


def grade(
    notebook: Cells,
    assignment: Assignment,
    sandbox: Sandbox,
    *,
    beside: Mapping[str, bytes] | None = None,
    only: Collection[str] | None = None,
    public_only: bool = False,
    pictures: bool = True,
) -> Result:
    """Grade every question, or `only` some. `beside` has the files handed in with the notebook.

    With `public_only`, no hidden check runs, so nothing in the result can come from one; its
    checks' statuses count, not its scores. Without `pictures`, no plot is rendered.
    """
    examples = _examples(assignment, sandbox)
    return _Grading(notebook, assignment, examples, only, public_only, pictures).run(sandbox)


@cache
def _examples(assignment: Assignment, sandbox: Sandbox) -> Examples:
    """The blank handout's cells that draw. Workers share them through the sandbox's folder."""
    path = sandbox.folder / f"examples-{assignment.name}-{assignment.fingerprint}.json"
    if path.exists():
        return EXAMPLES.validate_json(path.read_bytes())
    blank = _Grading(assignment.handout, assignment, {}, (), False, True).run(sandbox)
    drawing = [c for c in blank.cells if any("image/png" in each.data for each in c.outputs)]
    examples = {same_text(c.source): c for c in drawing if not c.errors}
    with replacing(path, writer=os.getpid()) as draft:
        draft.write_bytes(EXAMPLES.dump_json(examples))
    return examples


class _Grading:
    def __init__(
        self,
        notebook: Cells,
        assignment: Assignment,
        examples: Examples,
        only: Collection[str] | None,
        public_only: bool,
        pictures: bool,
    ) -> None:
        self.notebook = notebook
        self.assignment = assignment
        self.limits = assignment.master.limits
        self.questions = [q for q in assignment.master.questions if only is None or q.name in only]
        self.names = answer_names(assignment)
        self.checks = [check for check in assignment.checks if check.public or not public_only]
        script = read_script(notebook, assignment)
        self.reuse = plan_reuse(script, examples, frozenset().union(*self.names.values()))
        self.execution = Execution(script, self.limits, self.reuse, pictures=pictures)
        self.checkpoints = {
            question.name: Checkpoints(question.name, self.names[question.name], script.steps)
            for question in self.questions
            if not question.written
        }
        self.due: defaultdict[int, list[Checkpoints]] = defaultdict(list)
        for each in self.checkpoints.values():
            for position in each.positions:
                self.due[position].append(each)
        self.code = "\n".join(same_text(cell.source) for cell in script.cells)
        self.seed = hashlib.sha256(self.code.encode()).hexdigest()
        self.faults: dict[str, str] = {}
        self.process_lost = False
        self.limits_met: list[Limit | None] = []

    def run(self, sandbox: Sandbox) -> Result:
        files = self.assignment.master.files
        start = partial(start_process, sandbox, self.limits, files, self.seed, self.code)
        self.execution.run(start, self._after_step, self._at_end)
        results = tuple(self._results())
        stops = [stop.limit for stop in self.execution.dropped.values()]
        return Result(
            self.assignment.name,
            results,
            str(sandbox.confinement),
            notes(self.execution, list(self.checkpoints.values()), self.limits),
            tuple(self._attention(results)),
            tuple(cell_results(self.execution, self.reuse, self.limits)),
            tuple(dict.fromkeys(filter(None, [*self.limits_met, *stops]))),
        )

    def _after_step(self, process: StudentProcess, position: int) -> None:
        for each in self.due.get(position, ()):
            each.visit(position, partial(self._judge, process, each.question))
            self._restart_if_lost()

    def _at_end(self, process: StudentProcess) -> None:
        changed = bool(self.execution.transcript.ran_late)
        for each in self.checkpoints.values():
            each.finish(partial(self._judge, process, each.question), state_changed=changed)
            self._restart_if_lost()

    def _restart_if_lost(self) -> None:
        if self.process_lost:
            self.process_lost = False
            raise Restart

    def _judge(self, process: StudentProcess, question: str) -> Verdict:
        probe = RemoteProbe(process, f"{self.seed}:{question}")
        seconds = self.limits.question_seconds / 2, self.limits.call_seconds
        checks = [check for check in self.checks if check.question == question]
        try:
            if not any(
                check.share for check in self.assignment.checks if check.question == question
            ):
                raise LookupError(f"no check of `{question}` carries points")
            verdict = run_checks(checks, Judging(probe, int(self.seed, 16), *seconds))
        except NotebookLost:
            raise
        except (Exception, SystemExit) as error:
            folder = self.assignment.folder
            self.faults[question] = describe_fault(error, folder, folder / "hidden.py")
            verdict = Verdict((), 0, "wrong")
        finally:
            probe.close()
        log.debug("Judged %s: share %g, cause %s", question, verdict.share, verdict.cause)
        self.process_lost = probe.lost
        self.limits_met += probe.limits_met
        if verdict.cause == "limit":
            self.execution.hanging_names |= self.names[question]
        return verdict

    def _results(self) -> Iterator[QuestionResult]:
        for question in self.questions:
            if question.written:
                yield written_result(
                    question, own_text(self.notebook, self.assignment, question.name)
                )
            else:
                verdict = self.checkpoints[question.name].verdict
                sound = verdict.passed or question.name not in self.faults
                names = self.names[question.name]
                yield coded_result(question, names, verdict if sound else None, self.execution)

    def _attention(self, results: tuple[QuestionResult, ...]) -> Iterator[Attention]:
        if results and all(result.outcome == "not_attempted" for result in results):
            yield Attention("untouched", "The handout is untouched: no question is attempted.")
        for result in results:
            if result.outcome == "needs_review" and not result.answer:
                yield Attention(
                    "answer_not_found", f"`{result.name}`: look for it in the notebook."
                )
        if any(result.outcome in ("failed", "partial") for result in results):
            crashes = (crash.text for crash in self.execution.transcript.crashes.values())
            texts = " ".join([*crashes, *(result.message for result in results)])
            for package in sorted(set(MISSING_PACKAGE.findall(texts)) - NEVER_INSTALLED):
                yield Attention("package", f"To allow `{package}`, install it and grade again.")
        for question, fault in self.faults.items():
            yield Attention("fault", f"A check of `{question}` broke: {fault}")
        for question, each in self.checkpoints.items():
            verdict = each.verdict
            if verdict.cause == "limit" and verdict.failure:
                yield Attention("limit", verdict.failure.problem)
            if verdict.passed and verdict.few_draws:
                yield Attention("few_draws", f"`{question}` passed, but {verdict.few_draws[-1]}")
        for step, stop in list(self.execution.dropped.items())[:3]:
            yield Attention("limit", f"{step.where.capitalize()} {stop.what}, and was left out.")
