"""Keep the tables and pages up to date with the marks, without making the TA wait for them."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from autograder.errors import UserError

RETRY_SECONDS = 2
NICENESS = 15
# It takes the students whose pages are due, or none for all, and gives back what went wrong.
Writer = Callable[[Path, list[str]], str]


def write_here(folder: Path, students: list[str]) -> str:
    from autograder.classroom.publish import publish
    from autograder.classroom.results.store import open_store

    try:
        with open_store(folder) as store:
            publish(store, *students)
    except Exception as error:  # whatever it is, the TA must hear of it
        return str(getattr(error, "strerror", None) or error or type(error).__name__)
    return ""


@contextmanager
def writing_aside() -> Iterator[Writer]:
    """A writer in a process of its own, since a busy thread would slow every request."""
    children: list[subprocess.Popen[str]] = []

    def write(folder: Path, students: list[str]) -> str:
        if not children or children[-1].poll() is not None:
            # In its own group Ctrl+C passes it by. It ends when its input does.
            command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
            children.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, process_group=0)
            )
        child = children[-1]
        assert child.stdin and child.stdout
        try:
            child.stdin.write(json.dumps([str(folder), students]) + "\n")
            child.stdin.flush()
            return str(json.loads(child.stdout.readline()))
        except (OSError, ValueError):
            return "the process that writes them has stopped"

    try:
        yield write
    finally:
        for child in children:
            child.communicate()


class Publisher:
    """Marks that come in while the files are being written share the next writing."""

    def __init__(
        self, folder: Path, patience: float | None = 0, write: Writer = write_here
    ) -> None:
        """`follow` waits `patience` seconds for the files, and with None until they are written."""
        self._folder, self._patience, self._write = folder, patience, write
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._changed = threading.Condition()
        self._students: set[str] = set()
        # Everyone's at first, since the last review may have been killed just after a mark.
        self._everyone = True
        self._asked = self._done = 0
        self._closing = False
        self.problem = ""

    def __enter__(self) -> Self:
        self._thread.start()
        self.follow()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join()
        if self.problem:
            raise UserError(self.problem)

    def follow(self, *students: str) -> None:
        """Have the tables written, and the pages of these students, or else of all."""
        with self._changed:
            self._students.update(students)
            self._everyone |= not students
            self._asked = asked = self._asked + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._done >= asked, self._patience)

    def _work(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._closing or self._asked > self._done,
                    RETRY_SECONDS if self.problem else None,
                )
                closing, asked = self._closing, self._asked
                students = [] if self._everyone or self.problem else sorted(self._students)
                self._students, self._everyone = set(), False
            if asked > self._done or self.problem:
                cause = self._write(self._folder, students)
                self.problem = cause and (
                    f"Marks are saved, but the tables and pages can't be updated: {cause}"
                )
            with self._changed:
                self._done = asked
                self._changed.notify_all()


if __name__ == "__main__":
    os.nice(NICENESS)
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            where, due = json.loads(line)
            os.write(sys.stdout.fileno(), f"{json.dumps(write_here(Path(where), due))}\n".encode())
