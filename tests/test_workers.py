import os
import time
from contextlib import closing

import pytest

from autograder import workers
from autograder.workers import WorkerFailure, in_workers


def test_a_worker_that_dies_or_raises_costs_only_its_task():
    def work(task):
        return os._exit(7) if task == 1 else 6 // (task - 2)

    assert dict(in_workers(work, 4, jobs=1)) == {
        0: -3,
        1: WorkerFailure("its process ended with code 7"),
        2: WorkerFailure("ZeroDivisionError: integer division or modulo by zero"),
        3: 6,
    }


def test_a_hanging_task_gives_up_its_slot(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0.05)
    outcomes = in_workers(
        lambda task: time.sleep(600) if task == 0 else os.getpid(), 3, jobs=1, extra_workers=True
    )
    (first, process), (second, _) = next(outcomes), next(outcomes)
    outcomes.close()
    assert {first, second} == {1, 2}
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_without_extra_workers_a_slow_task_keeps_its_slot(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0)
    outcomes = in_workers(lambda task: time.sleep(0.3 * (task == 0)), 3, jobs=1, watch=lambda: 0.01)
    assert [task for task, _ in outcomes] == [0, 1, 2]


def test_a_worker_with_nothing_left_to_do_is_ended():
    outcomes = in_workers(lambda task: time.sleep(600) if task == 0 else os.getpid(), 2, jobs=2)
    with closing(outcomes), pytest.raises(ProcessLookupError):
        os.kill(next(outcomes)[1], 0)


def test_a_worker_is_replaced_after_many_tasks(monkeypatch):
    monkeypatch.setattr("autograder.workers.MOST_TASKS", 3)
    pids = [pid for _, pid in in_workers(lambda _: os.getpid(), 7, 1)]
    assert [pids.count(pid) for pid in dict.fromkeys(pids)] == [3, 3, 1]
