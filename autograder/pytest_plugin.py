"""Run each assignment's `answers.py` under pytest, through the real engine."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.authoring.answers import KnownAnswer, solved
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course.assignments import Assignment
    from autograder.sandbox.host.launcher import Sandbox


def _in_assignment(path: Path) -> bool:
    folder = path.parent
    return folder.parent.name == "solutions" and any(folder.glob(f"{folder.name}.*"))


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Check files are loaded by the engine, not as test modules."""
    is_check_file = collection_path.suffix == ".py" and collection_path.name != "answers.py"
    return True if is_check_file and _in_assignment(collection_path) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name == "answers.py" and _in_assignment(file_path):
        return AnswersFile.from_parent(parent, path=file_path)
    return None


@cache
def _sandbox(config: pytest.Config) -> "Sandbox":
    from autograder.sandbox.host.launcher import Sandbox

    try:
        sandbox = Sandbox()
    except UserError:
        # These answers are the instructor's own code.
        sandbox = Sandbox(unconfined=True)
    config.add_cleanup(sandbox.__exit__)
    return sandbox.__enter__()


class AnswersFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from autograder.course.assignments import Course
        from autograder.course.check_files import load_module

        folder = self.path.parent
        assignment = Course(folder.parents[1]).assignments[folder.name]
        try:
            answers = getattr(load_module(folder, "answers"), "ANSWERS", None)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        if not answers:
            raise self.CollectError(f"{self.path}:1: list the answers in `ANSWERS`.")
        for answer in answers:
            name = f"{answer.question}-{'right' if answer.is_right else 'wrong'}-{answer.label}"
            yield AnswerItem.from_parent(self, name=name, assignment=assignment, answer=answer)


class AnswerItem(pytest.Item):
    def __init__(self, *, assignment: "Assignment", answer: KnownAnswer, **node: Any) -> None:
        super().__init__(**node)
        self.assignment = assignment
        self.answer = answer

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        from autograder.grading.engine import grade

        answer, question = self.answer, self.answer.question
        notebook = solved(self.assignment, {question: answer.source})
        sources = [cell.source for cell in notebook]
        if (check := f'grader.check("{question}")') not in sources:
            pytest.fail(f"the handout has no coded question `{question}`", pytrace=False)
        graded = grade(
            notebook[: sources.index(check) + 1],
            self.assignment,
            _sandbox(self.config),
            only=[question],
            pictures=False,
        )
        (result,) = graded.questions
        said = " ".join(
            [f"{result.outcome}: {result.message}", *(a.text for a in graded.attention)]
        )
        self.add_report_section("call", "feedback", said)
        is_sent_back = result.doubt is not None and result.doubt.cause == "incomplete"
        is_caught = result.outcome in ("failed", "partial") or is_sent_back
        if not (result.outcome == "passed" if answer.is_right else is_caught):
            kind = "right" if answer.is_right else "wrong"
            pytest.fail(f"a {kind} answer came out as {said}", pytrace=False)
        if answer.hint not in result.message:
            pytest.fail(f"the feedback lacks {answer.hint!r}. It is {said}", pytrace=False)
