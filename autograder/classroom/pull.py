"""`smac pull`: fetch from an LMS the work that a results folder lacks, and its list of the class."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.gradebook.database import FILE_NAME, open_gradebook
from autograder.classroom.lms import canvas_api, moodle_api
from autograder.classroom.lms.facts import Enrolment
from autograder.classroom.lms.web import LmsAssignment, RemoteFile, find_origin, map_requests
from autograder.classroom.request import Delivery
from autograder.errors import UserError

MOST_FILE_BYTES = 100_000_000


@dataclass(frozen=True)
class Pulled:
    """An assignment as its LMS has it now."""

    source: LmsAssignment
    # By their user ids.
    students: dict[str, Enrolment]
    delivery: Delivery
    new_hand_ins: int
    # Sentences on what could not be fetched.
    notes: list[str]


def find_client(address: str) -> Callable[[str, str], LmsAssignment]:
    """Give what opens this address with a token, by the form of the address."""
    find_origin(address)
    if moodle_api.ADDRESS.search(address):
        return moodle_api.MoodleAssignment
    if canvas_api.ADDRESS.search(address):
        return canvas_api.CanvasAssignment
    raise UserError(
        "That is not an assignment's address. Moodle's end like /mod/assign/view.php?id=12, and "
        "Canvas's like /courses/3/assignments/45."
    )


def list_addresses(folder: Path) -> dict[str, str]:
    """Give each address that was pulled, with its assignment's name if that is known yet."""
    if not (folder / FILE_NAME).exists():
        return {}
    with open_gradebook(folder) as book:
        return dict(book.run("SELECT url, assignment FROM addresses ORDER BY rowid"))


def choose_addresses(folder: Path, address: str | None, assignment: str | None) -> list[str]:
    """Give the address that was named, or else those that the folder knows.

    They are all on one site, since ids from two would be taken for one another, and so that a
    token can't go to a site that it is not for.
    """
    known = list_addresses(folder)
    if address is None:
        if chosen := [url for url, name in known.items() if assignment in (None, name)]:
            return chosen
        what = assignment or "Nothing"
        raise UserError(
            f"{what} {'was not' if assignment else 'was'} pulled into {folder}. Run `smac pull URL` "
            "with the assignment's address from your browser."
        )
    find_client(address)
    if others := {find_origin(url) for url in known} - {find_origin(address)}:
        raise UserError(f"{folder} is for {min(others)}. Give another --out for another site.")
    return [address]


def fetch_work(source: LmsAssignment, folder: Path, scratch: Path) -> Pulled:
    """List an assignment's students, and download into `scratch` the hand-ins that are new."""
    students = source.list_students()
    stored = _list_stored(source, folder)
    hand_ins: dict[str, list[RemoteFile]] = defaultdict(list)
    notes = []
    for file in source.list_files(students):
        if file.size <= MOST_FILE_BYTES:
            hand_ins[file.hand_in].append(file)
        else:
            notes.append(
                f"{file.label.students[0].key} handed in {file.label.name}, which is over "
                f"{MOST_FILE_BYTES // 10**6} MB and was not fetched."
            )
    new = [files for files in hand_ins.values() if not any(file.path in stored for file in files)]
    wanted = [file for files in new for file in files]
    saved = _download(source, wanted, scratch)
    delivery = Delivery(
        url=source.address,
        lms=source.lms,
        files={file.path: (file.label, path) for file, path in zip(wanted, saved, strict=True)},
        enrolments=list(students.values()),
        is_anonymous=source.is_anonymous,
        deducts_for_lateness=source.deducts_for_lateness,
    )
    return Pulled(source, students, delivery, len(new), notes)


def _list_stored(source: LmsAssignment, folder: Path) -> set[str]:
    """Give the files to leave out. Until the assignment is known, every pull takes them all."""
    if not (folder / FILE_NAME).exists():
        return set()
    with open_gradebook(folder) as book:
        if source.why_no_download_ids and any(
            attempt.lms == source.lms and not attempt.place.startswith("http")
            for attempt in book.attempts()
        ):
            raise UserError(
                f"{folder} has work from downloads, and this token can't tell whose it is: "
                f"{source.why_no_download_ids}."
            )
        query = "SELECT assignment FROM addresses WHERE url = ?"
        if not book.fetch_value(query, source.address):
            return set()
        paths = [file.path for file in book.other_files()]
        paths += [attempt.path for attempt in book.attempts()]
    start = f"{source.address}/"
    return {path.removeprefix(start) for path in paths if path.startswith(start)}


def _download(source: LmsAssignment, files: Sequence[RemoteFile], scratch: Path) -> list[Path]:
    """Download files, and save each under a number, since its name comes from a student."""
    folder = Path(tempfile.mkdtemp(dir=scratch))

    def save(number: int) -> Path:
        path = folder / str(number)
        path.write_bytes(source.download(files[number]))
        return path

    return map_requests(save, range(len(files)))
