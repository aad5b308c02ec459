"""What a run takes a folder for, and what it stores when the machine fails."""

import errno

import pytest

from autograder.errors import MachineError


def test_a_folder_named_for_an_assignment_says_which_its_work_is(folder):
    files = {
        "ann/hw1/work.ipynb": folder.work(5),
        "ann/hw2/last week.ipynb": folder.work(8),
        "ann/hw9/work.ipynb": folder.work(7),
    }
    assert folder.grade(folder.plain("submitted", files)) == {"ann": 5}
    assert "not for hw9" in folder.said and folder.totals("hw2") == {"ann": "not_graded"}


@pytest.mark.parametrize(
    ("target", "error", "code"),
    [
        ("classroom.batch.in_workers", OSError(errno.EAGAIN, "No more processes"), 1),
        ("grading.engine.grade", MachineError("No room"), 0),
        ("classroom.batch.record_result", OSError(errno.ENOSPC, "No room"), 1),
    ],
)
def test_a_fault_of_the_machine_is_no_score_and_is_graded_again(
    folder, monkeypatch, target, error, code
):
    def fail(*_, **__):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(f"autograder.{target}", fail)
        totals = folder.grade(folder.file("ann.ipynb", folder.work(5)), code=code)
    assert totals == {"ann": "not_graded"}
    assert folder.grade() == {"ann": 5}


def test_a_due_time_needs_a_zone_where_the_machines_own_is_unknown(folder):
    folder.environment["TZ"] = ""
    work = folder.file("ann.ipynb", folder.work(5))
    assert folder.grade(work, "--due", "2026-03-02 17:00", code=1) == {}
    assert "Give the time's zone" in folder.said
    assert folder.grade(work, "--due", "2026-03-02 17:00 Europe/Paris") == {"ann": 5}
