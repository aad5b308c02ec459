"""nbgrader runs an assignment's notebooks in one folder, so each may read what an earlier one wrote."""

import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from autograder.disk import LITTER, Files
from autograder.grading.adopted.nbgrader_round import NbgraderRound
from autograder.notebooks.cells import Cells
from autograder.sandbox.host.process import StudentProcess
from autograder.sandbox.wire.limits import MEGABYTE


class SharingRound(NbgraderRound):
    """Keeps what the notebook wrote. A run that met hidden cases keeps nothing, as it may hold one."""

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self.written: Files = {}
        self._before = process.file_states()

    def at_end(self, process: StudentProcess) -> None:
        super().at_end(process)
        if not self.exact:
            states = process.file_states().items() - self._before.items()
            room = int(process.limits.disk_mb * MEGABYTE)
            self.written = read_own(process.scratch, {path for path, _ in states}, room)


def read_own(scratch: Path, paths: set[str], room: int) -> Files:
    """Student code can swap anything here for a link at any time, so none is ever followed."""
    files = {}
    with suppress(RecursionError):
        for folder, folders, names, descriptor in os.fwalk(scratch):
            folders[:] = [name for name in folders if name not in LITTER]
            for name in (name for name in names if f"{folder}/{name}" in paths):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with (
                    suppress(OSError),
                    os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file,
                ):
                    status = os.fstat(file.fileno())
                    if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
                        data = file.read(min(status.st_size, room))
                        files[Path(folder, name).relative_to(scratch).as_posix()] = data
                        room -= len(data)
    return files


def as_file(notebook: Cells) -> bytes:
    """Its code, for another notebook to `%run`."""
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    cells = [{**blank, "source": cell.source} for cell in notebook if cell.is_code]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
