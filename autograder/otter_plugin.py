"""Hand the grading of `otter run` and `otter.api.grade_submission` to our engine.

Otter imports this file from inside the submission's folder, where a student's `pandas.py` may
lie. So the top of it imports only what Otter has loaded, and the rest waits until the files are
moved away.
"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError
from otter.test_files import OKTestFile, TestCase
from otter.test_files.abstract_test import TestCaseResult

if TYPE_CHECKING:
    from autograder.grading.result import QuestionResult


class SmacPlugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        root = Path(config.autograder_dir).resolve()
        upload_folder = self._move_upload_away(root)

        from autograder.errors import MachineError, UserError
        from autograder.gradescope.upload import read_contents, read_upload
        from autograder.grading.engine import grade
        from autograder.notebooks.cells import Unreadable
        from autograder.sandbox.host.launcher import Sandbox

        try:
            with Sandbox(private=[root]) as sandbox:
                contents = read_contents(root / "source")
                upload = read_upload(upload_folder, contents)
                self._result = grade(
                    upload.notebook,
                    contents.assignment,
                    sandbox,
                    beside=upload.beside,
                    pictures=False,
                    alone=True,
                )
        except (Unreadable, UserError, MachineError) as error:
            # Otter's results have no empty score, and zeros would look earned.
            raise OtterRuntimeError(f"Not graded. {error}") from None
        self._upload_notes = upload.notes
        scale = contents.assignment.master.scale
        config.points_possible, config.score_threshold = scale.out_of, scale.pass_share

    def _move_upload_away(self, root: Path) -> Path:
        """Otter goes on to start a kernel in this folder, and to unpickle any log that is there."""
        submission, upload = root / "submission", root / "upload"
        shutil.rmtree(submission / "tests")
        for name in ("__init__.py", self.plugin_config["stand_in"]):
            (submission / name).unlink()
        upload.mkdir()
        for path in list(submission.iterdir()):
            path.rename(upload / path.name)
        nbformat.write(nbformat.v4.new_notebook(), submission / Path(self.submission_path).name)
        return upload

    def before_execution(self, submission: Any) -> Any:
        return nbformat.v4.new_notebook()

    def after_grading(self, results: Any) -> None:
        """A written answer has no score yet, and nor has a question whose check broke."""
        questions = self._result.questions
        scored = [q for q in questions if q.doubt or not (q.written or q.score is None)]
        # New results, so that a failure of Otter's own idle kernel is forgotten too.
        results.__init__([_make_test_file(question) for question in scored], results.notebook)
        results.set_output(self.generate_report())

    def generate_report(self) -> str:
        from autograder.gradescope.results import list_staff_lines

        result = self._result
        written = [f"To be marked by hand: {q.name}" for q in result.questions if q.written]
        return "\n".join([*self._upload_notes, *list_staff_lines(result), *written, *result.notes])


def _make_test_file(question: "QuestionResult") -> Any:
    """One of Otter's own classes, so that its pickled results load without this package."""
    from autograder.gradescope.results import NEEDS_REVIEW, count_points, describe_doubt

    def case(title: str, message: str, *, hidden: bool, passed: bool, points: float = 0) -> Any:
        return TestCaseResult(TestCase(title, "", hidden, points, None, None), message, passed)

    name, message = question.name, question.message
    if question.doubt:
        # Under its own name, a program that asks for the score would take a proposal as final.
        name = f"{NEEDS_REVIEW}: {name}"
        message = f"{describe_doubt(question, question.doubt)}\n{message}"
    score, possible = count_points(question)
    passed = question.outcome == "passed"
    # An answer that could not be checked at all has not passed the public checks either.
    hidden = bool(question.checks)
    cases = [case(name, message, hidden=hidden, passed=passed, points=possible)]
    cases += [
        case(check.title, check.status, hidden=not check.public, passed=check.status == "passed")
        for check in question.checks
    ]
    # Otherwise Otter divides by what is possible, to find the share that was earned.
    file = OKTestFile(
        name, name, [case_result.test_case for case_result in cases], all_or_nothing=not possible
    )
    file.test_case_results = cases
    file.update_score(score)
    return file
