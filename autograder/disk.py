"""List a folder, pack a zip, and write a file so that it is always whole."""

import io
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

# Contents by path, with `/` between folders.
Files = dict[str, bytes]
# Files and folders that programs leave beside a person's work.
LITTER = frozenset(
    {
        *("__pycache__", ".ipynb_checkpoints", ".virtual_documents", ".git", ".venv"),
        *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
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
    """The same files always give the same bytes. Scripts are marked as executable."""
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
