from pathlib import Path

import pytest
from flask import Flask
from jinja2 import FileSystemBytecodeCache

from tests.classroom.driver import Folder, write_weeks
from tests.classroom.small_course import smac, write_course
from tests.warm import warm_up


@pytest.fixture(scope="session", autouse=True)
def compiled_templates(tmp_path_factory):
    """Every review would otherwise compile the same templates again."""
    compiled = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))

    class Environment(Flask.jinja_environment):
        def __init__(self, app, **options):
            super().__init__(app, bytecode_cache=compiled, **options)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Flask, "jinja_environment", Environment)
        yield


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
    warm_up(root)
    return root


@pytest.fixture
def folder(weeks, tmp_path) -> Folder:
    return Folder(weeks, tmp_path)
