import pytest
from hypothesis import settings

from tests.warm import shared_sandbox

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sandbox():
    return shared_sandbox(unconfined=False)
