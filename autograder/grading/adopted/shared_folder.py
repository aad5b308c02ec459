"""nbgrader runs an assignment's notebooks in one folder, so each may read what an earlier one wrote."""

import json
import os
import stat
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from autograder.disk import LITTER, Files
from autograder.grading.adopted.nbgrader_round import NbgraderRound
from autograder.grading.execution import Execution, Setting
from autograder.kit.protocol import Stopped
from autograder.notebooks.cells import Cells
from autograder.sandbox.host.process import StudentProcess
from autograder.sandbox.wire.limits import MEGABYTE

# nbgrader's kernel quits after each notebook, and so writes out the files that were left open.
FLUSH = """\
import contextlib, gc, io
for file in gc.get_objects():
    with contextlib.suppress(Exception):
        isinstance(file, io.IOBase) and file.flush()
"""


@dataclass(frozen=True)
class Written:
    """What notebooks left in the folder."""

    # By runs that met no hidden case, and so fit for a run that is shown.
    shown: Files = field(default_factory=dict)
    # As under nbgrader. These may hold a hidden case, so they give only scores.
    exact: Files = field(default_factory=dict)

    def __or__(self, later: "Written") -> "Written":
        return Written(self.shown | later.shown, self.exact | later.exact)


@dataclass(frozen=True)
class SharingSetting(Setting):
    is_last: bool
    # Starts a process among `Written.exact`, if those files differ.
    start_exact: Callable[[], AbstractContextManager[StudentProcess]] | None


class SharingRound(NbgraderRound):
    """Keeps what the notebook wrote, for the next one."""

    def __init__(self, run: Execution, *, exact: bool = False) -> None:
        super().__init__(run, exact=exact)
        assert isinstance(run.setting, SharingSetting)
        self._setting = run.setting
        self.written = Written()
        self.needs_exact = not exact and run.setting.start_exact is not None

    def exact_run(self) -> Execution:
        run = super().exact_run()
        start = self._setting.start_exact or run.setting.start
        return Execution(replace(run.setting, start=start), run.plan, run.dropped)

    def take_scores(self, exact: Self) -> None:
        super().take_scores(exact)
        self.written = replace(self.written, exact=exact.written.exact)

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self.written = Written()
        self._before = process.file_states()

    def at_end(self, process: StudentProcess) -> None:
        super().at_end(process)
        if self._setting.is_last:
            return
        if process.has_open_file:
            with suppress(Stopped):
                process.put_in_place(FLUSH, ())
        states = process.file_states().items() - self._before.items()
        room = int(process.limits.disk_mb * MEGABYTE)
        files = read_own(process.scratch, {path for path, _ in states}, room)
        self.written = Written(files, files)
        if files:
            # The next notebook's tests come after this one's, and may see their effects in a file.
            self.before_test()
            self.before_test_in_place()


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
