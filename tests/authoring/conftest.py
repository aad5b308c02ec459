import pytest

from tests.authoring.draft import Draft
from tests.warm import shared_sandbox


@pytest.fixture(scope="session")
def build_sandbox():
    """Unconfined, as in `smac build`."""
    return shared_sandbox(unconfined=True)


@pytest.fixture
def draft(tmp_path, build_sandbox):
    return Draft(tmp_path / "course", build_sandbox)
