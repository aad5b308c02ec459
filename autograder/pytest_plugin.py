"""Run each assignment's `answers.py` under pytest, through the real engine."""

import gc
from collections.abc import Iterator
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.authoring.answers import KnownAnswer, load_known_answers
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.authoring.trials import AnswerTrial
    from autograder.course.assignments import OwnAssignment
    from autograder.sandbox.host.launcher import Sandbox


def _in_assignment(path: Path) -> bool:
    folder = path.parent
    return folder.parent.name == "solutions" and any(folder.glob(f"{folder.name}.*"))


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """Answers alone are spread over the cores by forks, which start far sooner than xdist's workers."""
    paths = [Path(argument.partition("::")[0]) for argument in config.args]
    only_answers = all(_in_assignment(p if p.is_file() else p / "answers.py") for p in paths)
    return 0 if only_answers else None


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
    from autograder.authoring.trials import open_sandbox

    sandbox = open_sandbox()
    config.add_cleanup(sandbox.__exit__)
    return sandbox.__enter__()


class AnswersFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from autograder.course.assignments import Course

        folder = self.path.parent
        assignment = Course(folder.parents[1]).assignments[folder.name]
        try:
            answers = load_known_answers(folder)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        if not answers:
            raise self.CollectError(f"{self.path}:1: list the answers in `ANSWERS`.")
        for answer in answers:
            name = f"{answer.question}-{'right' if answer.is_right else 'wrong'}-{answer.label}"
            yield AnswerItem.from_parent(self, name=name, assignment=assignment, answer=answer)

    @cached_property
    def tried_together(self) -> "dict[AnswerItem, AnswerTrial]":
        """The selected answers, tried on all cores. One that is missing here is tried alone."""
        # First, so that it warms up during the imports.
        sandbox = _sandbox(self.config)
        from autograder.authoring.trials import try_answer
        from autograder.grading.solution import list_checks
        from autograder.workers import WorkerFailure, available_cores, in_workers

        items = [
            item
            for item in self.session.items
            if isinstance(item, AnswerItem) and item.parent is self
        ]
        # Under xdist the cores are in use already, and other workers may have some of these.
        if len(items) < 2 or hasattr(self.config, "workerinput"):
            return {}
        assignment = items[0].assignment
        # Loaded once here, for the workers to inherit.
        list_checks(assignment, sandbox)
        gc.freeze()
        trials = in_workers(
            lambda at: try_answer(items[at].answer, assignment, sandbox),
            len(items),
            available_cores(),
        )
        with closing(trials):
            return {
                items[at]: trial for at, trial in trials if not isinstance(trial, WorkerFailure)
            }


class AnswerItem(pytest.Item):
    def __init__(self, *, assignment: "OwnAssignment", answer: KnownAnswer, **node: Any) -> None:
        super().__init__(**node)
        self.assignment = assignment
        self.answer = answer

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        assert isinstance(self.parent, AnswersFile)
        trial = self.parent.tried_together.pop(self, None)
        if trial is None:
            from autograder.authoring.trials import try_answer

            trial = try_answer(self.answer, self.assignment, _sandbox(self.config))
        self.add_report_section("call", "feedback", trial.feedback)
        if trial.problem:
            pytest.fail(trial.problem, pytrace=False)
