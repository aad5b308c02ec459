import linecache
import pickle
import textwrap
from functools import cache, partial

import pytest
from pydantic import TypeAdapter

from autograder.kit import check
from autograder.kit.answers import Judging
from autograder.kit.checks import run_checks
from autograder.kit.inspection.inspector import Inspector
from autograder.sandbox.host.process import PROBE_REPLIES, RemoteProbe
from autograder.sandbox.wire.codec import decode, encode, pickle_request

IMPORTS = (
    "import numpy as np, pandas as pd, matplotlib.pyplot as plt; rng = np.random.default_rng(1)"
)


adapter = cache(TypeAdapter)


class WiredProbe(RemoteProbe):
    """Sends each request and reply through the codec, as grading does, but within this process."""

    seconds = 0.0

    def __init__(self, inspector):
        self.inspector = inspector

    def look_up(self, name):
        return self.request("look_up", name)

    def run_test(self, name, answer):
        return self.inspector.run_test(name, answer)

    def request(self, method, *arguments):
        reply = getattr(self.inspector, method)(*pickle.loads(pickle_request(arguments)))
        return adapter(PROBE_REPLIES[method]).validate_python(decode(encode(reply)))


@pytest.fixture
def judge(request):
    """Run checks on some source in this process; gives the verdict."""

    def run(source, *bodies, wired=False, **judging):
        source, namespace = textwrap.dedent(source), {}
        filename = f"<{request.node.name} {hash(source)}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        exec(IMPORTS, namespace)
        exec(compile(source, filename, "exec"), namespace)
        checks = [body if hasattr(body, "body") else check("q")(body) for body in bodies]
        settings = {"seed": 0, "draw_seconds": 600, "call_seconds": 600, **judging}
        probe = Inspector(namespace, 3000)
        return run_checks(checks, Judging(WiredProbe(probe) if wired else probe, **settings))

    return run


@pytest.fixture
def says(judge):
    """Assert that a check passes or, given words, fails with them. Its data crosses the wire."""
    wired = partial(judge, wired=True)

    def run(source, body, words):
        verdict = wired(source, body)
        message = verdict.failure.message if verdict.failure else None
        assert message is None if words is None else words in (message or "It passed."), message
        return verdict

    return run
