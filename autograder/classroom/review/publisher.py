"""Keep the tables and pages up to date with the marks, without making a marker wait for them."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.publish import publish
from autograder.errors import UserError

RETRY_SECONDS = 2
FAILED = "Marks are saved, but the tables and pages can't be updated: {}"


class Publisher:
    """Writes the files at once, in the thread that asks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # What went wrong the last time; empty if nothing did.
        self.problem = ""

    def follow(self, *students: str) -> None:
        """Have the tables written, and the pages of these students, or else of all."""
        try:
            with open_gradebook(self.folder) as book:
                publish(book)
            self.problem = ""
        except Exception as error:  # whatever it is, the markers must hear of it
            self.problem = FAILED.format(getattr(error, "strerror", None) or error)


class BackgroundPublisher(Publisher):
    """Writes them in a child process, since a busy thread would slow every request.

    Marks that come in while the files are being written share the next writing.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._changed = threading.Condition()
        self._child: subprocess.Popen[str] | None = None
        self._students: set[str] = set()
        # Everyone's at first, since the last review may have been killed just after a mark.
        self._everyone = True
        self._closing = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()
        if self._child:
            self._child.communicate()
        if self.problem:
            raise UserError(self.problem)

    def follow(self, *students: str) -> None:
        with self._changed:
            self._students.update(students)
            self._everyone |= not students
            self._changed.notify()

    def _work(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._closing or self._everyone or self._students,
                    RETRY_SECONDS if self.problem else None,
                )
                closing, students = self._closing, sorted(self._students)
                everyone = self._everyone or bool(self.problem)
                self._students, self._everyone = set(), False
            if everyone or students:
                self.problem = self._ask_child([] if everyone else students)

    def _ask_child(self, students: list[str]) -> str:
        if self._child is None or self._child.poll() is not None:
            # In its own group Ctrl+C passes it by. It ends when its input does.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                process_group=0,
            )
        assert self._child.stdin and self._child.stdout
        try:
            print(json.dumps(students), file=self._child.stdin, flush=True)
            return str(json.loads(self._child.stdout.readline()))
        except (OSError, ValueError):
            return FAILED.format("the process that writes them has stopped")


if __name__ == "__main__":
    publisher = Publisher(Path(sys.argv[1]))
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            publisher.follow(*json.loads(line))
            os.write(sys.stdout.fileno(), f"{json.dumps(publisher.problem)}\n".encode())
