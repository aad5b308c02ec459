"""The checks of the five core notebooks let no changed answer through."""

import pytest

from autograder.authoring.audit import evidence
from tests.support import CORE, copy_course, smac

# The audit compares a change with its original for as long as its clock allows. Here that clock
# counts the calls, so that neither a slow machine nor a fast one finds other holes.
BY_COUNTS = """
def _audit_module(modules, load=_audit_module):
    import itertools, sys, types
    module = load(modules)
    if not module.__name__.endswith(".comparing"):
        return module
    chance = sys.modules[module.vary_alike.__module__]
    chance.SECONDS, chance.MOST_DRAWS = 1e6, 1600

    def compare(notebook, task):
        calls = 20 if "plot" in task["original"] or "plt" in task["original"] else 150
        ticks = itertools.count(0, module.SECONDS_FOR_A_CHANGE / calls)
        module.time = types.SimpleNamespace(process_time=ticks.__next__)
        module.compare(notebook, task)

    return types.SimpleNamespace(compare=compare)
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", CORE)
def test_the_audit_finds_no_hole(name, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "LOADER", evidence.LOADER + BY_COUNTS)
    done = smac("audit", name, cwd=copy_course(tmp_path, [name]))
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name}: 0 holes in" in done.stdout
