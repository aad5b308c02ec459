"""List the files in a folder or a zip. Zips are read in memory and never extracted."""

import io
import os
import re
import stat
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from autograder.notebooks.cells import SAVE_AGAIN, Unreadable

UTF8_NAME = 0x800


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in a zip, not yet read."""

    name: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    # Why it must not be opened.
    refusal: str = ""

    def read(self) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            with self.open() as stream:
                # The size was held to the limits, and a zip may lie about it.
                return stream.read(self.size)
        except Exception as error:  # zipfile and zlib raise many kinds on a damaged member
            raise Unreadable(f"The file can't be read ({error}). Hand it in again.") from error


def printable(name: str) -> str:
    """A file name can hold bytes that are not text; escaping them keeps two such names apart."""
    return os.fsencode(name).decode(errors="backslashreplace")


def file_at(path: Path, name: str) -> File:
    status = path.lstat()
    refusal = ""
    if stat.S_ISDIR(status.st_mode):
        refusal = "The folder is empty or can't be opened."
    elif not stat.S_ISREG(status.st_mode):
        refusal = f"This is a link or a special file, which is never opened. {SAVE_AGAIN}"
    return File(
        printable(name), status.st_size, status.st_mtime, partial(_open, str(path)), refusal
    )


def _open(path: str) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


def files_in(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> list[File]:
    """All that a folder holds, oldest first. Links are listed, and never followed."""
    files, pending = [], [(path, path.name) for path in folder.iterdir()]
    while pending:
        path, name = pending.pop()
        is_folder = stat.S_ISDIR(path.lstat().st_mode)
        if is_folder and skip(path):
            continue
        inside = _listing(path) if is_folder else []
        pending += [(each, f"{name}/{each.name}") for each in inside]
        if not inside:
            files.append(file_at(path, f"{name}/" if is_folder else name))
    return oldest_first(files)


def _listing(folder: Path) -> list[Path]:
    """Nothing for a folder that can't be read, which then costs only the student whose it is."""
    try:
        return [path for path in folder.iterdir() if path.lstat()]
    except OSError:
        return []


def _member_name(info: zipfile.ZipInfo) -> str:
    """A Mac writes UTF-8 without the flag that says so, and keeps accents apart from letters."""
    name = info.filename
    if not info.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def members(archive: zipfile.ZipFile, opener: Callable[[zipfile.ZipInfo], IO[bytes]]) -> list[File]:
    files = []
    for info in archive.infolist():
        name, refusal = _member_name(info), ""
        if leaves_its_folder(name):
            refusal = "The file's path leads out of its folder."
        elif name.endswith("/"):
            continue
        elif info.flag_bits & 1:
            refusal = "The zip needs a password. Hand in the notebook without one."
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile unpacks the other kinds without any bound on their size.
            refusal = f"The zip uses an unusual kind of compression. {SAVE_AGAIN}"
        modified = time.mktime((*info.date_time, 0, 0, -1))
        name = name.removeprefix("./")
        files.append(File(name, info.file_size, modified, partial(opener, info), refusal))
    return oldest_first(files)


def oldest_first(files: Iterable[File]) -> list[File]:
    return sorted(files, key=lambda file: (file.modified, file.name))


def leaves_its_folder(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/", name)) or ".." in PureWindowsPath(name).parts


def unzip(data: bytes) -> list[File]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = members(archive, archive.open)
    except Exception as error:  # zipfile raises many kinds on a damaged directory
        raise Unreadable(f"The zip is cut off or damaged ({error}). Hand it in again.") from error
    for file in files:
        if leaves_its_folder(file.name):
            raise Unreadable(f"The zip has a path that leaves its folder, `{file.name[:80]}`.")
    return files
