import pytest

from autograder.errors import MachineError
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import start_process
from autograder.sandbox.wire.limits import Limits

# The template runs this as it loads a library.
FAILS_ONE_FORK = """
import os
def refuse(fork=os.fork):
    os.fork = fork
    raise OSError(11, "No room")
os.fork = refuse
raise ImportError
"""


def test_a_large_library_is_loaded_once_some_code_names_it():
    def loaded(code):
        with start_process(sandbox, Limits(), {}, "seed", code) as process:
            names = ("pandas", "scipy.stats", "seaborn")
            return [it for it in names if not process.run_cell(f"import sys; sys.modules[{it!r}]")]

    with Sandbox() as sandbox:
        assert loaded("import numpy") == []
        assert loaded("import pandas") == ["pandas"]
        assert loaded("from scipy import stats") == ["pandas", "scipy.stats"]


def test_a_module_that_starts_a_thread_is_left_to_each_notebook(tmp_path, monkeypatch):
    (tmp_path / "quiet.py").write_text("")
    waits = "threading.Thread(target=threading.Event().wait, daemon=True).start()"
    (tmp_path / "busy.py").write_text(f"import threading\n{waits}")
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox() as sandbox:
        sandbox.warm(["busy", "quiet"])
        with start_process(sandbox, Limits(), {}, "seed") as process:
            assert not process.run_cell("import sys; sys.modules['quiet']")
            assert process.run_cell("sys.modules['busy']").kind == "KeyError"


def test_the_template_outlives_a_fork_that_fails(tmp_path, monkeypatch):
    (tmp_path / "pandas").mkdir()
    (tmp_path / "pandas" / "__init__.py").write_text(FAILS_ONE_FORK)
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox() as sandbox:
        with pytest.raises(MachineError, match="No room"):
            sandbox.fork("import pandas")
        with start_process(sandbox, Limits(), {}, "seed") as process:
            assert not process.run_cell("1")
