from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import start_process
from autograder.sandbox.wire.limits import Limits


def test_a_large_library_is_loaded_once_some_code_names_it():
    def loaded(code):
        with start_process(sandbox, Limits(), {}, "seed", code) as process:
            names = ("pandas", "scipy.stats", "seaborn")
            return [it for it in names if not process.run_cell(f"import sys; sys.modules[{it!r}]")]

    with Sandbox() as sandbox:
        assert loaded("import numpy") == []
        assert loaded("import pandas") == ["pandas"]
        assert loaded("from scipy import stats") == ["pandas", "scipy.stats"]
