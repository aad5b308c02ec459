"""The zips for Canvas's Re-Upload Submissions and Moodle's upload of feedback files."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.classroom.export.feedback.notebook import as_file, feedback_notebook
from autograder.classroom.export.fill import Filled
from autograder.classroom.export.work import Work
from autograder.classroom.lms import canvas, moodle
from autograder.classroom.lms.gradebook import Gradebook
from autograder.classroom.lms.labels import FEEDBACK_COMMENT
from autograder.classroom.pages import feedback
from autograder.classroom.publish import publish
from autograder.classroom.results.records import Attempt
from autograder.classroom.results.store import Store
from autograder.classroom.term.settle import Term

# Names in the zip, with their contents.
Entries = Iterator[tuple[str, bytes]]


def write_zip(path: Path, store: Store, book: Gradebook, filled: Filled) -> int:
    """Gives the number of files. Work that waits for a mark or a decision is left out."""
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.comment = FEEDBACK_COMMENT
        for name, data in WRITERS[book.lms](store, book, filled):
            archive.writestr(name, data)
        return len(archive.namelist())


def can_be_sent(book: Gradebook, filled: Filled) -> bool:
    """Canvas takes no feedback for a class that handed in somewhere else."""
    sources = {person.lms for work, _ in filled.matched for person in work.known_as}
    return book.lms != "canvas" or "canvas" in sources


def _is_ready(work: Work) -> bool:
    return not work.unmarked and not work.in_doubt


def _moodle_pages(store: Store, book: Gradebook, filled: Filled) -> Entries:
    publish(store)  # a review that was killed may have left a page behind its mark
    name = filled.assignment.name
    for work, row in filled.matched:
        graded = feedback.page_path(store.folder, work.student, name)
        page = graded if work.sheet else feedback.unread_page_path(store.folder, work.student)
        if _is_ready(work):
            yield f"{moodle.feedback_folder(book, row)}/{name}-feedback.html", page.read_bytes()


def _canvas_notebooks(store: Store, book: Gradebook, filled: Filled) -> Entries:
    """Canvas gives a file to every member of a group, so they must all have the same feedback."""
    term, left_out = Term(store), filled.remarks["no_feedback"]
    readers: dict[str, list[tuple[Work, str]]] = defaultdict(list)
    for work, row in filled.matched:
        if name := _upload_name(term, work, filled.assignment.name):
            readers[name].append((work, book.who(row)))
        elif _is_ready(work):
            left_out.append(f"{book.who(row)}: Canvas has no file of theirs to attach it to")
    for name, members in readers.items():
        work = members[0][0]
        if not all(_is_ready(each) for each, _ in members):
            left_out += [f"{who}: their group waits" for each, who in members if _is_ready(each)]
        elif any(_told(each) != _told(work) for each, _ in members):
            left_out += [f"{who}: the group's members have different marks" for _, who in members]
        elif data := as_file(feedback_notebook(store, work), name, filled.assignment.name):
            yield name, data
        else:
            left_out += [f"{who}: {name} can't hold a notebook" for _, who in members]


def _told(work: Work) -> object:
    return work.sheet and [(score.score, score.message) for score in work.sheet.scores]


def _upload_name(term: Term, work: Work, assignment: str) -> str:
    """Canvas takes feedback only on a file of the latest submission, whichever attempt counts."""
    key, store = work.student.key, term.store
    group = term.policy.rules(assignment).group_of.get(key)
    counted = work.sheet.submission.digest if work.sheet else ""
    files = [
        (attempt, person.lms_id)
        for member in (sorted(term.group_keys(assignment, group)) if group else [key])
        for attempt in term.own(member)
        if _came_under(attempt, assignment) and (person := store.student(attempt.student))
        # An anonymous download has no ids.
        if attempt.lms == "canvas" and attempt.order and person.lms_id.isdigit()
    ]

    def merit(file: tuple[Attempt, str]) -> tuple[object, ...]:
        attempt = file[0]
        is_notebook = attempt.file.lower().endswith(".ipynb")
        own = attempt.student == key
        return attempt.order[-1], is_notebook, attempt.digest == counted, own, attempt.order[0]

    if not files:
        return ""
    attempt, user_id = max(files, key=merit)
    return canvas.upload_name(attempt.path, user_id, attempt.order[0])


def _came_under(attempt: Attempt, assignment: str) -> bool:
    """A stray is a file of the Canvas assignment that it was handed in to, not of its own."""
    return assignment in (attempt.download_for or (attempt.assignment or assignment,))


WRITERS = {"canvas": _canvas_notebooks, "moodle": _moodle_pages}
