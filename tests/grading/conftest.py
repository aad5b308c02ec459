import pytest

from autograder.grading.execution import Execution


@pytest.fixture
def runs(monkeypatch):
    """The rescues of each run that is made, in order."""
    made, run = [], Execution.run

    def record(execution, watcher):
        made.append(execution.plan.rescues)
        run(execution, watcher)

    monkeypatch.setattr(Execution, "run", record)
    return made
