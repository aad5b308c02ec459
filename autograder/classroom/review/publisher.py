"""Keep the tables and pages up to date with the marks, without making the TA wait for them."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Self

from autograder.classroom.publish import publish
from autograder.classroom.results.store import open_store
from autograder.errors import UserError

PATIENCE_SECONDS = 1


class Publisher:
    """Marks that come in while the files are being written share the next writing."""

    def __init__(self, folder: Path, patience: float | None = PATIENCE_SECONDS) -> None:
        self._folder, self._patience = folder, patience
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._lock = threading.Lock()
        self._students: set[str] = set()
        # Everyone's at first, since the last review may have been killed just after a mark.
        self._everyone = True
        self._next: Future[None] | None = None
        self.problem = ""

    def __enter__(self) -> Self:
        self.follow()
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.shutdown()
        if self.problem:
            self._publish()
        if self.problem:
            raise UserError(self.problem)

    def follow(self, *students: str) -> None:
        """Returns when the files are written or, for a large class, goes on without them."""
        with self._lock:
            self._students.update(students)
            self._next = written = self._next or self._worker.submit(self._publish)
        wait([written], self._patience)

    def _publish(self) -> None:
        with self._lock:
            students = () if self._everyone else self._students
            self._students, self._everyone, self._next = set(), False, None
        try:
            with open_store(self._folder) as store:
                publish(store, *students)
            self.problem = ""
        except Exception as error:  # in this thread, nobody else would hear of it
            self._everyone = True
            cause = error.strerror if isinstance(error, OSError) else error
            self.problem = f"Marks are saved, but the tables and pages can't be updated: {cause}"
