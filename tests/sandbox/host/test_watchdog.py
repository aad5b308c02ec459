"""The watchdog charges a notebook only for what is still its own."""

import signal
import subprocess
import time

import pytest

from autograder.kit.protocol import Stopped
from autograder.sandbox.host.watchdog import LOOK_SECONDS, Watchdog
from autograder.sandbox.wire.limits import Limits


def test_killed_processes_that_are_not_yet_reaped_do_not_count(tmp_path):
    leader = subprocess.Popen(["sleep", "60"], process_group=0)
    others = [subprocess.Popen(["sleep", "60"], process_group=leader.pid) for _ in range(3)]
    try:
        watchdog = Watchdog(leader.pid, tmp_path, Limits(processes=2))
        watchdog.allow(60, Stopped("took too long", ""))
        time.sleep(2 * LOOK_SECONDS)
        with pytest.raises(Stopped, match="more than 2 processes"):
            watchdog.watch()
        watchdog.kill_all_but({leader.pid})
        time.sleep(2 * LOOK_SECONDS)
        watchdog.watch()
        assert [other.wait() for other in others] == [-signal.SIGKILL] * 3
        assert leader.poll() is None
    finally:
        for process in (leader, *others):
            process.kill()
            process.wait()
