import pytest

from tests.authoring.draft import Draft
from tests.warm import share_sandboxes, shared_sandbox


@pytest.fixture(autouse=True)
def no_new_sandbox(monkeypatch):
    share_sandboxes(monkeypatch)


@pytest.fixture(scope="session")
def build_sandbox():
    """Unconfined, as in `smac build`."""
    return shared_sandbox(unconfined=True)


@pytest.fixture
def draft(tmp_path, build_sandbox):
    return Draft(tmp_path / "course", build_sandbox)
