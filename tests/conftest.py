import pytest
from hypothesis import settings

from autograder.sandbox.host.launcher import Sandbox

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as started:
        yield started
