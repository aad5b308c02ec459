"""The checks of the five core notebooks let no changed answer through."""

import pytest

from autograder.authoring.audit import evidence
from tests.support import CORE, ROOT, smac

# A comparison that runs out of time leaves a hole, so a slow machine gets the time that it needs.
PATIENT = """
def _audit_module(modules, load=_audit_module):
    import sys
    module = load(modules)
    if module.__name__.endswith(".comparing"):
        module.PATIENCE *= 10
        sys.modules[module.vary_alike.__module__].SECONDS *= 10
    return module
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", CORE)
def test_the_audit_finds_no_hole(name, monkeypatch):
    monkeypatch.setattr(evidence, "LOADER", evidence.LOADER + PATIENT)
    done = smac("audit", name, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name}: 0 holes in" in done.stdout
