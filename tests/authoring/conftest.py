import pytest

from autograder.sandbox.host.launcher import Sandbox
from tests.authoring.draft import Draft


@pytest.fixture(scope="session")
def build_sandbox():
    """Unconfined, as in `smac build`."""
    with Sandbox(unconfined=True) as started:
        yield started


@pytest.fixture
def draft(tmp_path, build_sandbox):
    return Draft(tmp_path / "course", build_sandbox)
