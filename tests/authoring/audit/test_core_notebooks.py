"""The checks of the five core notebooks let no changed answer through."""

import pytest

from tests.support import CORE, copy_course, smac


@pytest.mark.slow
@pytest.mark.parametrize("name", CORE)
def test_the_audit_finds_no_hole(name, tmp_path):
    done = smac("audit", name, cwd=copy_course(tmp_path, [name]))
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name}: 0 holes in" in done.stdout
