from pathlib import Path

import pytest

from tests.classroom.driver import Folder, write_weeks
from tests.classroom.small_course import smac, write_course


@pytest.fixture(scope="session")
def small_course(tmp_path_factory) -> Path:
    root = tmp_path_factory.mktemp("course")
    write_course(root)
    smac(root, "build")
    return root


@pytest.fixture(scope="session")
def weeks(tmp_path_factory) -> Path:
    """The built course of `driver.write_weeks`."""
    root = write_weeks(tmp_path_factory.mktemp("weeks"))
    smac(root, "build")
    return root


@pytest.fixture
def folder(weeks, tmp_path) -> Folder:
    return Folder(weeks, tmp_path)
