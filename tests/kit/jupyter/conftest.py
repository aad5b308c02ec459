import pytest

from tests.kit.jupyter.kernel import make_environment, start_kernel

# What a check might reach for, and Windows lacks. The libraries have loaded before it goes.
WITHOUT_UNIX = """
import os, signal, sys
import matplotlib.pyplot, pandas, scipy.stats
for name in ("resource", "fcntl", "pwd", "grp", "termios", "pty"):
    sys.modules[name] = None
del os.fork, os.killpg, signal.SIGALRM, signal.alarm, signal.setitimer, signal.pthread_kill
"""


@pytest.fixture(scope="session")
def students_python(tmp_path_factory):
    return make_environment(tmp_path_factory.mktemp("python"))


@pytest.fixture(scope="session")
def kernel(students_python, tmp_path_factory):
    """One for all notebooks, since starting it takes longer than most of them do."""
    with start_kernel(students_python, tmp_path_factory.mktemp("home")) as started:
        assert not started.run(WITHOUT_UNIX).error
        yield started
