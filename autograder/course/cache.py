"""Digests that say whether anything has changed, and a cache of slow work that goes by them."""

import hashlib
import logging
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from autograder.disk import paths_under, replacing

log = logging.getLogger(__name__)
PACKAGE = Path(__file__).parents[1]
FOLDER = ".smac-cache"
T = TypeVar("T")


def digest(parts: Iterable[str | bytes]) -> str:
    encoded = (os.fsencode(part) for part in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in encoded)).hexdigest()


def digest_files(files: Mapping[str, Path]) -> str:
    """Digest the files' names and contents, wherever on disk they lie."""
    parts: list[str | bytes] = []
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            parts += [name, hashlib.file_digest(file, "sha256").digest()]
    return digest(parts)


@cache
def software_fingerprint() -> str:
    """Digest the grader, `smac`, and the versions of Python and of every installed package."""
    installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    code = [*paths_under(PACKAGE, skip=["packaged_course"]), *paths_under(PACKAGE.parent / "smac")]
    files = {path.relative_to(PACKAGE.parent).as_posix(): path for path in code}
    return digest([digest_files(files), sys.version, *sorted(path.name for path in installed)])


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
        """Digest the key together with the value, so that a damaged file counts as none."""
        return digest([self.name, self.key, software_fingerprint(), data])
