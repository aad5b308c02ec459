"""The folder in which a run unpacks zips. It holds students' files, so it must not outlast the run."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Its input ends when this process and its forks do, however they end.
CLEANER = ("/bin/sh", "-c", 'read _; command -p rm -rf -- "$1"', "sh")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that is removed at the end of the block, or just after a kill."""
    folder = tempfile.mkdtemp(prefix="smac-zips-")
    # In a session of its own, a Ctrl-C or a closed terminal passes it by.
    with subprocess.Popen([*CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True) as sh:
        try:
            yield Path(folder)
        finally:
            sh.communicate(b"\n")
