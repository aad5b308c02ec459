"""The checks of three core notebooks let no changed answer through.

The two with random answers take eight minutes, so `smac audit` is left to try them.
"""

import pytest

from tests.support import copy_course, smac


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fib_diffs", "gauss_sums", "even_loop"])
def test_the_audit_finds_no_hole(name, tmp_path):
    done = smac("audit", name, cwd=copy_course(tmp_path, [name]))
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name}: 0 holes in" in done.stdout
