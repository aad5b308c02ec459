"""Tell whose each file is from the names that a learning management system gives it."""

from collections.abc import Sequence

from autograder.classroom.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader
from autograder.classroom.lms.labels import Label
from autograder.notebooks.files import File

# The first to know a name has the file, so the loosest pattern comes last.
READERS = (
    *(gradescope.labels, moodle.labels, brightspace.labels, blackboard.labels, canvas.labels),
    nbgrader.labels,
)


def lms_labels(files: Sequence[File]) -> dict[str, Label]:
    """The files that some LMS named, by their names."""
    found: dict[str, Label] = {}
    files = [file for file in files if not file.name.startswith("__MACOSX/")]
    for reader in READERS:
        found.update(reader([file for file in files if file.name not in found]))
    return found
