"""Remember slow work on a course, for as long as nothing behind it changes."""

import hashlib
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from autograder.course.assignments import Assignment, software_fingerprint
from autograder.disk import paths_under, replacing

log = logging.getLogger(__name__)
FOLDER = ".smac-cache"
T = TypeVar("T")


@dataclass(frozen=True)
class Slot:
    """One place in a course's cache. It holds one value, which is good only under `key`."""

    root: Path
    name: str
    key: str

    @property
    def _path(self) -> Path:
        return self.root / FOLDER / f"{digest([self.name])[:24]}.json"

    def read(self, kind: TypeAdapter[T]) -> T | None:
        try:
            seal, _, data = self._path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return kind.validate_json(data) if seal.decode("latin-1") == self._seal(data) else None

    def write(self, kind: TypeAdapter[T], value: T) -> None:
        data = kind.dump_json(value)
        try:
            with replacing(self._path, writer=os.getpid()) as draft:
                draft.write_bytes(f"{self._seal(data)}\n".encode() + data)
            self._path.with_name(".gitignore").write_text("*\n")
        except OSError as error:
            log.info("Could not remember %s: %s", self.name, error)

    def _seal(self, data: bytes) -> str:
        """It covers the value too, so a damaged file counts as none."""
        return digest([self.name, self.key, software_fingerprint(), data])


def digest(parts: Iterable[str | bytes]) -> str:
    each = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(each)).hexdigest()


def sources(assignment: Assignment) -> dict[Path, bytes]:
    """Its folder's files, and those in `solutions/` that any assignment's checks might read."""
    beside = sorted(assignment.folder.parent.iterdir())
    shared = [p for p in beside if p.is_file() and p.name != "syllabus.md"]
    shared += [p for each in beside if each.name.startswith("_") for p in paths_under(each)]
    # Listing a folder does not follow the links to folders inside it.
    linked = [p for p in assignment.folder.rglob("*") if p.is_symlink() and p.is_dir()]
    own = [p for folder in (assignment.folder, *linked) for p in paths_under(folder)]
    return {path: path.read_bytes() for path in (*own, *shared) if "__pycache__" not in path.parts}
