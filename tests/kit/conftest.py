import linecache
import textwrap

import pytest

from autograder.kit import check
from autograder.kit.core.checks import run_checks
from autograder.kit.core.student import Judging
from autograder.kit.inspection.inspector import Inspector

IMPORTS = (
    "import numpy as np, pandas as pd, matplotlib.pyplot as plt; rng = np.random.default_rng(1)"
)


@pytest.fixture
def judge(request):
    """Run checks on some source in this process; gives the verdict."""

    def run(source, *bodies, **judging):
        source, namespace = textwrap.dedent(source), {}
        filename = f"<{request.node.name} {hash(source)}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        exec(IMPORTS, namespace)
        exec(compile(source, filename, "exec"), namespace)
        checks = [body if hasattr(body, "body") else check("q")(body) for body in bodies]
        settings = {"seed": 0, "draw_seconds": 600, "call_seconds": 600, **judging}
        return run_checks(checks, Judging(Inspector(namespace, 3000), **settings))

    return run
