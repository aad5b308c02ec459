import shutil
from zipfile import ZipFile

import pytest

from tests.classroom.driver import Folder, canvas


@pytest.fixture(scope="session")
def graded_three(weeks, tmp_path_factory):
    folder = Folder(weeks, tmp_path_factory.mktemp("three"))
    points = {"leeann_11": 8, "leeann_12": 1, "müllerben_LATE_13": 0}
    files = {canvas(who, 500 + score): folder.work(score) for who, score in points.items()}
    folder.grade(folder.zip("submissions.zip", files))
    return folder.out


@pytest.fixture
def three(folder, graded_three):
    """A folder in which three made-up Canvas students have 8, 1 and 0 out of 10."""
    shutil.copytree(graded_three, folder.out)
    return folder


@pytest.fixture
def export(folder):
    """Gives the text of the upload, or None if the export was refused."""

    def run(text, *options, encoding="utf-8", name="given.csv"):
        given, out = folder.file(name, text.encode(encoding)), folder.top / "out.csv"
        out.unlink(missing_ok=True)
        folder.smac("export", folder.out, "--gradebook", given, "--out", out, *options, code=None)
        assert given.read_bytes() == text.encode(encoding)
        return out.read_bytes().decode(encoding) if out.exists() else None

    return run


@pytest.fixture
def feedback(folder):
    """Gives the files in the zip that `export` wrote."""

    def read():
        with ZipFile(folder.top / "out-feedback.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return read
