import pytest
from typer.testing import CliRunner

from autograder.cli import app


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def export(tmp_path, folder):
    """Gives what the command said, and the file that it wrote, if any."""

    def run(text, *options, encoding="utf-8", name="given.csv"):
        given, out = tmp_path / name, tmp_path / "out.csv"
        given.write_bytes(text.encode(encoding))
        out.unlink(missing_ok=True)
        arguments = ["export", folder, "--gradebook", given, "--out", out, *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == (0 if out.exists() else 1)
        assert given.read_bytes() == text.encode(encoding)
        return result.output, out.read_bytes().decode(encoding) if out.exists() else None

    return run
