"""Keep `smac` from overwriting a file in a results folder that it did not write."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from autograder.classroom.results import store
from autograder.classroom.results.writing import replacing_text
from autograder.errors import UserError

PUBLISHED = ("scores.csv", "gradebook.csv", "files.csv", "changes.csv", "report.html")
DIGESTS = ".written.json"
SIGNS_OF_OURS = (store.FILE_NAME, "marks.sqlite", ".publish.lock", DIGESTS)


def claim_folder(folder: Path, *, create: bool) -> None:
    if not create and not (folder / store.FILE_NAME).is_file():
        raise UserError(f"{folder} holds no results to grade again. Give the paths to grade.")
    if not any((folder / name).exists() for name in SIGNS_OF_OURS):
        for path in (*(folder / name for name in PUBLISHED), *folder.glob("feedback/*")):
            if path.exists():
                raise UserError(
                    f"{path} was not written by smac, and could be overwritten. "
                    "Give --out another folder."
                )
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def sparing_others_files(folder: Path) -> Iterator[list[Path]]:
    """Around writing the tables: one that was saved over since is moved aside, to the path given."""
    record, moved = folder / DIGESTS, []
    # With no record, as after a kill in the middle of writing, the files are taken to be ours.
    if record.exists():
        written = json.loads(record.read_bytes() or "{}")
        for name, digest in _digests(folder).items():
            if written.get(name) != digest:
                path = folder / name
                free = (path.with_stem(f"{path.stem} (yours {n})") for n in count(1))
                moved.append(path.rename(next(each for each in free if not each.exists())))
        record.unlink()
    yield moved
    with replacing_text(record) as file:
        json.dump(_digests(folder), file)


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for name in PUBLISHED:
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
