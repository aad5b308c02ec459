"""The checks of the five core notebooks let no changed answer through."""

import pytest

from tests.support import CORE, ROOT, smac


@pytest.mark.slow
@pytest.mark.parametrize("name", CORE)
def test_the_audit_finds_no_hole(name):
    done = smac("audit", name, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name}: 0 holes in" in done.stdout
