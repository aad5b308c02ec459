"""Pack the installed grader as a wheel, with no source tree and no build backend."""

import tempfile
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipInfo

from wheel.wheelfile import WheelFile

from autograder.course.assignments import PACKAGE
from autograder.disk import files_under

DISTRIBUTION = "smac-autograder"
WHEEL = b"Wheel-Version: 1.0\nGenerator: smac\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class _RepeatableWheel(WheelFile):  # type: ignore[misc]
    def writestr(self, name: str | ZipInfo, data: bytes | str, *_: object) -> None:
        """With no date, so that the same files always give the same bytes."""
        entry = ZipInfo(str(name))
        entry.external_attr = 0o100644 << 16
        super().writestr(entry, data, self.compression)


def own_wheel() -> tuple[str, bytes]:
    """Its file name and its bytes. The packaged course is left out: a zip brings its own."""
    installed = distribution(DISTRIBUTION)
    stem = f"{DISTRIBUTION.replace('-', '_')}-{installed.version}"
    files = files_under(PACKAGE, "autograder", skip=["packaged_course"])
    files |= files_under(PACKAGE.parent / "smac", "smac")
    files[f"{stem}.dist-info/WHEEL"] = WHEEL
    for name in ("METADATA", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem}-py3-none-any.whl")
        with _RepeatableWheel(path, "w") as wheel:
            for name, data in files.items():
                wheel.writestr(name, data)
        return path.name, path.read_bytes()
