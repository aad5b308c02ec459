"""Keep the tables and pages up to date with the marks, without making a marker wait for them."""

import io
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

FAILED = "Marks are saved, but the tables and pages can't be updated: {}"


class Publisher:
    """Writes the files at once, in the thread that asks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # What went wrong the last time; empty if nothing did.
        self.problem = ""

    def follow(self) -> None:
        try:
            with open_gradebook(self.folder) as book:
                publish(book)
            self.problem = ""
        except Exception as error:  # whatever it is, the markers must hear of it
            self.problem = FAILED.format(getattr(error, "strerror", None) or error)


class BackgroundPublisher(Publisher):
    """Has a child process write them, since a busy thread would slow every request."""

    def __enter__(self) -> Self:
        # In its own group Ctrl+C passes it by. It ends when its input does.
        command = [sys.executable, "-P", "-m", __name__, str(self.folder)]
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, process_group=0
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        # The last review may have been killed just after a mark.
        self.follow()
        return self

    def __exit__(self, *_: object) -> None:
        assert self._child.stdin
        self._child.stdin.close()
        self._listener.join()
        if self.problem:
            super().follow()
        if self.problem:
            raise UserError(self.problem)

    def follow(self) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):
            self._child.stdin.write(b".")

    def _listen(self) -> None:
        assert self._child.stdout
        with self._child.stdout as lines:
            for line in lines:
                self.problem = line.decode(errors="replace").strip()
        if self._child.wait():
            self.problem = FAILED.format("their process has stopped. Start the review again.")


if __name__ == "__main__":
    publisher = Publisher(Path(sys.argv[1]))
    # One read takes all the requests that came during the last writing, so they share the next.
    while os.read(sys.stdin.fileno(), io.DEFAULT_BUFFER_SIZE):
        publisher.follow()
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), f"{' '.join(publisher.problem.split())}\n".encode())
