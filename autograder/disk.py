"""List a folder, pack a zip, and write a file whole, without harm to anyone else's."""

import hashlib
import io
import os
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

# Contents by path, with `/` between folders.
Files = dict[str, bytes]
# In a folder that a user named for our output: a digest of each file that we wrote there.
WRITTEN = ".smac-written"
# Files and folders that programs leave beside a person's work.
LITTER = frozenset(
    {
        *("__pycache__", ".ipynb_checkpoints", ".virtual_documents", ".git", ".venv"),
        *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", WRITTEN),
    }
)


def paths_under(folder: Path, skip: Collection[str] = ()) -> list[Path]:
    """Every file in a folder, in order, less litter and whatever is named in `skip`."""
    unwanted = {*LITTER, *skip}
    return sorted(
        path
        for path in folder.rglob("*")
        if unwanted.isdisjoint(path.relative_to(folder).parts) and path.is_file()
    )


def files_under(folder: Path, prefix: str, skip: Collection[str] = ()) -> Files:
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in paths_under(folder, skip)
    }


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Zip files, always to the same bytes. Scripts are marked as executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def replacing(path: Path, writer: object = "") -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if all of it gets written.

    Its name is fixed, so what a kill leaves behind is gone after the next write. Writers that
    may overlap each give a `writer` of their own.
    """
    draft = path.with_name(f".{path.name}{writer}.tmp")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_own(paths: Collection[Path]) -> Iterator[dict[Path, Path]]:
    """A draft for each path that a user named. If any would cost them a file, none is written.

    A file may be replaced only if it is as we left it, or is empty, or is the same as its draft.
    """
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(replacing(path, os.getpid())) for path in paths}
        yield drafts
        seals = {path: _seal(path.name, draft) for path, draft in drafts.items()}
        if others := [str(path) for path in paths if not _may_replace(path, seals[path])]:
            raise FileExistsError(
                f"{', '.join(others)} would be overwritten, and smac did not write what is there "
                "now. Nothing was written. Choose another name, or move or delete the old one."
            )
        # Before the files themselves, so that a kill leaves none that we would not know again.
        for path, seal in seals.items():
            if seal not in _seals(path.parent):
                with path.with_name(WRITTEN).open("ab") as record:
                    record.write(b"%s\n" % seal)


def write_own(files: Mapping[Path, bytes]) -> None:
    with replacing_own(files) as drafts:
        for path, data in files.items():
            drafts[path].write_bytes(data)


def _may_replace(path: Path, new_seal: bytes) -> bool:
    if not path.is_file():
        return not path.exists()
    return not path.stat().st_size or _seal(path.name, path) in {new_seal, *_seals(path.parent)}


def _seals(folder: Path) -> list[bytes]:
    record = folder / WRITTEN
    return record.read_bytes().split() if record.exists() else []


def _seal(name: str, content: Path) -> bytes:
    """Digest a file with its name, since a copy that someone has put by is theirs."""
    with content.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(name) + b"/"))
    return digest.hexdigest().encode()
