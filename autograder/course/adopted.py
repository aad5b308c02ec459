"""Read what `--autograder` names, whether it is Otter's or nbgrader's."""

import logging
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from autograder.course.assignments import AdoptedAssignment
from autograder.course.nbgrader import read_nbgrader
from autograder.course.otter import CONFIG, read_otter
from autograder.disk import LITTER
from autograder.errors import UserError

log = logging.getLogger(__name__)
MAX_UNPACKED_BYTES = 4 * 2**30


def read_autograders(paths: Sequence[Path], scratch: Path) -> list[AdoptedAssignment]:
    """Read each one. Zips are unpacked in `scratch`, which must outlast the assignments."""
    found: dict[str, AdoptedAssignment] = {}
    for path in dict.fromkeys(path.resolve() for path in paths):
        new = read_autograder(path, scratch)
        if (old := found.setdefault(new.name, new)).source_digest != new.source_digest:
            raise UserError(
                f"{old.folder} and {new.folder} are both the assignment `{new.name}`. Give one of "
                "them, or rename one."
            )
        log.info("%s is %s's assignment %s", path, new.tool, new.name)
    return list(found.values())


def read_autograder(path: Path, scratch: Path) -> AdoptedAssignment:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if not path.is_dir():
        return read_otter(_unpack(path, scratch), path)
    # `otter assign` leaves the zip in dist/autograder, beside the solution.
    for folder in (path, path / "autograder"):
        zips = sorted(folder.glob("*autograder*.zip"))
        if len(zips) > 1:
            raise UserError(f"{folder} has {len(zips)} autograder zips. Give the one to use.")
        if zips:
            return read_autograder(zips[0], scratch)
        if (folder / CONFIG).is_file():
            return read_otter(folder, folder)
    has_nbgrader_cells = any(b'"grade_id"' in file.read_bytes() for file in path.glob("*.ipynb"))
    is_otter = (path / "tests").is_dir() and not has_nbgrader_cells
    return read_otter(path, path) if is_otter else read_nbgrader(path)


def _unpack(path: Path, scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} holds over 4 GB. Unpack it, and give the folder.")
            archive.extractall(folder)
    except (UserError, OSError):
        raise
    except Exception as error:  # zipfile and zlib raise many kinds on a damaged zip
        raise UserError(
            f"{path} can't be opened as a zip ({error}). Give the zip that `otter assign` wrote, "
            "or nbgrader's source/NAME folder."
        ) from error
    # Zipping a folder by hand puts that folder around everything.
    inside = [entry for entry in folder.iterdir() if entry.name not in LITTER]
    return inside[0] if len(inside) == 1 and (inside[0] / "tests").is_dir() else folder
