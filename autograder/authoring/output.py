"""Bring `assignments/` into line with a build, and touch nothing that a build did not write."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.course.assignments import Course
from autograder.disk import Files
from autograder.errors import UserError


def about(handout: Path) -> dict[str, Any]:
    """What a build recorded in a handout; empty for a missing or a damaged one."""
    try:
        return dict(json.loads(handout.read_bytes())["metadata"]["smac"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def differences(course: Course, files: Files, *, whole: bool) -> list[str]:
    """The paths in `assignments/` that differ from `files`, or are left over from other builds."""
    folder = course.root / "assignments"
    changed = {
        name
        for name, data in files.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != data
    }
    # A copy of a handout has no checks under its name, and is someone's work.
    checks = [*folder.glob("selfcheck/public/[!_]*.py")]
    handouts = {folder / f"{path.stem}.ipynb" for path in checks}
    replaced = {path for path in handouts if whole or path.name in files}
    old = {*folder.glob("selfcheck/**/*.py"), *replaced} - {*checks}
    old |= _data_of(replaced) - _data_of(handouts - replaced)
    if whole:
        old |= {*checks, *folder.glob("data/**/SOURCES*.md")}
    present = {path.relative_to(folder).as_posix() for path in old if path.is_file()}
    return sorted(changed | (present - set(files)))


def _data_of(handouts: Iterable[Path]) -> set[Path]:
    """The files that went with these handouts, and the credits beside them."""
    found = set()
    for path in handouts:
        for name in about(path).get("files", []):
            # Someone may have edited the handout, and nothing outside its folder is ours.
            if (file := path.parent / str(name)).resolve().is_relative_to(path.parent.resolve()):
                found |= {file, file.with_name(f"SOURCES-{path.stem}.md")}
    return found


def write(course: Course, files: Files, paths: list[str]) -> None:
    """Every file is written aside before any is moved in, and a failure moves the old ones back."""
    folder = course.root / "assignments"
    _refuse_others_notebooks(folder, paths)
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".build-") as aside:
        moves = [
            (folder / name, Path(aside, f"new-{index}"), Path(aside, f"old-{index}"))
            for index, name in enumerate(paths)
        ]
        for name, (path, new, old) in zip(paths, moves, strict=True):
            if name in files:
                new.write_bytes(files[name])
            if path.exists():
                shutil.copy2(path, old)
        done: list[tuple[Path, Path]] = []
        try:
            for path, new, old in moves:
                _put(new, path)
                done.append((old, path))
        except BaseException:
            for old, path in done:
                _put(old, path)
            raise


def _refuse_others_notebooks(folder: Path, paths: list[str]) -> None:
    """Such as an instructor's own notebook, from before it had a master."""
    for path in (folder / name for name in paths if name.endswith(".ipynb") and "/" not in name):
        was_built = about(path) or (folder / f"selfcheck/public/{path.stem}.py").exists()
        if path.is_file() and not was_built:
            raise UserError(f"{path} would be overwritten, and smac did not write it. Move it.")


def _put(source: Path, path: Path) -> None:
    """With no `source`, there is to be no file at `path`."""
    if source.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        source.replace(path)
    else:
        path.unlink()
