import gc
import os
import sys

import pytest
from hypothesis import settings

from autograder import pytest_plugin
from tests.warm import shared_sandbox

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")


def pytest_configure():
    # Many containers set this, and each of the tests' many processes would then compile the grader.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # The workers already fill the cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # The known answers need no sandbox of their own.
    pytest_plugin._sandbox = lambda config: shared_sandbox(unconfined=False)


def pytest_collection_finish():
    # What has been imported stays, so neither this process nor its forks need look through it.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def sandbox():
    return shared_sandbox(unconfined=False)
