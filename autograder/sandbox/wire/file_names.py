"""When a path that is missing here means one of the files that are here."""

import re
from collections.abc import Iterable
from pathlib import PurePath, PureWindowsPath

# What browsers, Drive, Windows and macOS add to the name of a second copy.
COPY_MARK = re.compile(r"^copy of |( ?\(\d+\)|( -)? copy( \d+)?)+(?=\.\w+$)")


def file_meant(missing: str | PurePath, paths: Iterable[str]) -> str | None:
    """The first of `paths` with the same name or, failing that, the name before it was copied."""
    by_name = {PurePath(path).name.lower(): path for path in reversed([*paths])}
    # Windows' rules split at either kind of slash.
    name = PureWindowsPath(missing).name.lower()
    return by_name.get(name) or by_name.get(COPY_MARK.sub("", name[:255]))
