"""The feedback pages as a zip for Moodle's "Upload multiple feedback files in a zip"."""

import re
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.classroom.export.fill import Filled
from autograder.classroom.export.gradebook import Gradebook
from autograder.classroom.export.students import plain_id
from autograder.classroom.pages import feedback
from autograder.classroom.results.store import Store


def write_feedback_zip(file: BinaryIO, store: Store, book: Gradebook, filled: Filled) -> int:
    """Gives the number of pages. A page that waits for a mark is left out."""
    name = filled.assignment.name
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for work, row in filled.matched:
            graded = feedback.page_path(store.folder, work.student, name)
            page = (
                graded if work.possible else feedback.unread_page_path(store.folder, work.student)
            )
            if not work.unmarked:
                # Moodle splits the folder's name at `_`. Before 4.1 it needs the last one too.
                who = re.sub(r"[\W_]+", " ", book.cell(row, "Full name")).strip() or "Participant"
                participant = plain_id(book.cell(row, "Identifier"))
                folder = f"{who}_{participant}_assignsubmission_file_"
                archive.writestr(f"{folder}/{name}-feedback.html", page.read_bytes())
        return len(archive.namelist())
