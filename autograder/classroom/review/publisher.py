"""Keep the tables and pages up to date with the marks, without making a marker wait for them."""

import io
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, cast

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.publish import publish
from autograder.errors import UserError

FAILED = "Marks are saved, but the tables and pages can't be updated: {}"


class Publisher:
    """Has a child process write the files, since a busy thread would slow every request."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # What went wrong the last time; empty if nothing did.
        self.problem = ""
        # In its own group Ctrl+C passes it by. It ends when its input does.
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        self._child = Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0, process_group=0)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        # The last review may have been killed just after a mark.
        self.follow()

    def follow(self) -> None:
        with suppress(BrokenPipeError):
            cast(IO[bytes], self._child.stdin).write(b".")

    def close(self) -> None:
        cast(IO[bytes], self._child.stdin).close()
        self._listener.join()
        if self.problem and (problem := try_to_publish(self._folder)):
            raise UserError(problem)

    def _listen(self) -> None:
        with cast(IO[bytes], self._child.stdout) as lines:
            for line in lines:
                self.problem = line.decode(errors="replace").strip()
        if self._child.wait():
            self.problem = FAILED.format("their process has stopped. Start the review again.")


def try_to_publish(folder: Path) -> str:
    """Write the files, and give a line on what went wrong, if anything did."""
    try:
        with open_gradebook(folder) as book:
            publish(book)
    except Exception as error:  # whatever it is, the markers must hear of it
        return " ".join(FAILED.format(getattr(error, "strerror", None) or error).split())
    return ""


if __name__ == "__main__":
    # One read takes all the requests that came during the last writing, so they share the next.
    while os.read(sys.stdin.fileno(), io.DEFAULT_BUFFER_SIZE):
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), f"{try_to_publish(Path(sys.argv[1]))}\n".encode())
