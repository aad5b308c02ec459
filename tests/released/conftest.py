from pathlib import Path
from zipfile import ZipFile

import pytest


@pytest.fixture
def unpack(tmp_path):
    """Unpack a fixture into a folder of its own, so that no test can change the original."""

    def unpacked(name):
        with ZipFile(Path(__file__).with_name(f"{name}.zip")) as archive:
            archive.extractall(tmp_path / name)
        return tmp_path / name

    return unpacked
