"""What reading either tool's assignment needs."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.course.formats.python_names import imports_in
from autograder.course.master_cells import MasterCell, read_settings
from autograder.course.master_settings import LimitSettings
from autograder.disk import paths_under
from autograder.sandbox.wire.limits import Limits

LIMITS_FILE = "smac-limits.yaml"
# Looser than for our own assignments, since these were written with no such limits in mind.
LIMITS = Limits(
    call_seconds=30, question_seconds=300, notebook_seconds=600, memory_mb=4096, disk_mb=1000
)


def read_limits(folder: Path, limits: Limits = LIMITS) -> Limits:
    path = folder / LIMITS_FILE
    if not path.is_file():
        return limits
    cell = MasterCell("raw", path.read_text("utf-8-sig", errors="replace"), path, 1)
    return replace(limits, **read_settings(cell, LimitSettings).model_dump(exclude_unset=True))


def files_of(folder: Path) -> dict[str, Path]:
    paths = paths_under(folder, skip=[LIMITS_FILE])
    # Listing a folder does not follow a link to another, by which assignments often share data.
    linked = [path for path in folder.glob("*") if path.is_symlink() and path.is_dir()]
    paths += [path for each in linked for path in paths_under(each)]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def code_in(files: Mapping[str, Path]) -> Iterator[str]:
    modules = (path for name, path in files.items() if name.endswith(".py"))
    return (path.read_text("utf-8-sig", errors="replace") for path in modules)


def with_helpers_imports(modules: Iterable[str], files: Mapping[str, Path]) -> set[str]:
    """The modules, and all that those among the support files can't be imported without."""
    found, new = set[str](), set(modules)
    while new:
        found |= new
        paths = {it.replace(".", "/") + end for it in new for end in (".py", "/__init__.py")}
        helpers = {path: files[path] for path in paths & files.keys()}
        new = set(imports_in(code_in(helpers), always=True)) - found
    return found


def digest_of(files: Mapping[str, Path], *settings: object) -> str:
    digest = hashlib.sha256(ascii(settings).encode())
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            digest.update(ascii(name).encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
