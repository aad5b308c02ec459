"""The errors that are reported in plain words, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Something that the person at the keyboard can mend; the text says how."""


class MachineError(Exception):
    """The machine failed while it graded one notebook, which gets no score and is graded again."""


@contextmanager
def blaming_the_machine() -> Iterator[None]:
    """Turn an OSError into a MachineError."""
    try:
        yield
    except OSError as error:
        raise MachineError(f"the machine failed: {error}") from error
