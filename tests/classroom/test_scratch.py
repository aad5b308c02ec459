import os
import signal
import subprocess
import sys

from autograder.classroom.run import scratch_folder

KILLED = """
import os, signal
from autograder.classroom.run import scratch_folder
with scratch_folder() as folder:
    (folder / "ann.zip").write_text("Her work.")
    print(folder, flush=True)
    os.killpg(0, signal.SIGKILL)
"""


def test_the_folder_is_private_and_goes_at_the_end():
    with scratch_folder() as folder:
        (folder / "ann.zip").write_text("Her work.")
        assert folder.stat().st_mode & 0o077 == 0
    assert not folder.exists()


def test_the_folder_goes_when_the_run_is_killed(tmp_path):
    # The cleaner shares the output's pipe, so this waits for it too.
    done = subprocess.run(
        [sys.executable, "-c", KILLED],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        start_new_session=True,
        check=False,
    )
    assert done.returncode == -signal.SIGKILL and done.stdout.startswith(str(tmp_path))
    assert list(tmp_path.iterdir()) == []
