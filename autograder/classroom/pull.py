"""`smac pull`: fetch from an LMS the work that a results folder lacks, and its list of the class."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from autograder.classroom.gradebook.database import FILE_NAME, open_gradebook
from autograder.classroom.lms import canvas_api, moodle_api
from autograder.classroom.lms.web import LmsAssignment, RemoteFile, find_origin, map_requests
from autograder.classroom.request import Delivery
from autograder.errors import UserError

MOST_FILE_BYTES = 100_000_000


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
        return dict(book.run("SELECT url, assignment FROM addresses ORDER BY url"))


def choose_addresses(folder: Path, address: str | None, assignment: str | None) -> list[str]:
    """Give the address that was named, or else those that the folder knows.

    They are all on one site, since ids from two would be taken for one another, and so that a
    token can't go to a site that it is not for.
    """
    known = list_addresses(folder)
    if address is None:
        if chosen := [url for url, name in known.items() if assignment in (None, name)]:
            return chosen
        raise UserError(
            f"Nothing {f'for {assignment} ' if assignment else ''}was pulled into {folder}. Run "
            "`smac pull URL` with the assignment's address from your browser."
        )
    find_client(address)
    if others := {find_origin(url) for url in known} - {find_origin(address)}:
        raise UserError(f"{folder} is for {min(others)}. Give another --out for another site.")
    return [address]


def fetch_work(source: LmsAssignment, folder: Path, scratch: Path) -> tuple[Delivery, list[str]]:
    """Download into `scratch` the hand-ins that are new, and give sentences on them for the TA."""
    source.read_class()
    stored = _list_stored(source, folder)
    wanted, notes = [], []
    for file in source.files:
        if file.size > MOST_FILE_BYTES:
            notes.append(
                f"{file.label.students[0].key} handed in {file.label.name}, which is over "
                f"{MOST_FILE_BYTES // 10**6} MB and was not fetched."
            )
        elif file.hand_in not in stored:
            wanted.append(file)

    def save(file: RemoteFile) -> Path:
        """Download a file. Its own name comes from a student, so it is saved under another."""
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as stream:
            stream.write(source.download(file.url, file.size))
        return Path(stream.name)

    saved = zip(wanted, map_requests(save, wanted), strict=True)
    delivery = Delivery(
        url=source.address,
        files={f"{file.hand_in}/{file.label.name}": (file.label, path) for file, path in saved},
        enrolments=list(source.students.values()),
        is_anonymous=source.is_anonymous,
        deducts_for_lateness=source.target.deducts_for_lateness,
    )
    counts = f"Students: {len(source.students)}. New files: {len(wanted)}."
    return delivery, [f"{source.target.title}. {counts}", *notes]


def _list_stored(source: LmsAssignment, folder: Path) -> set[str]:
    """Give the hand-ins to leave out. Until the assignment is known, every pull takes them all."""
    if not (folder / FILE_NAME).exists():
        return set()
    addresses = list_addresses(folder)
    with open_gradebook(folder) as book:
        places = {one.place for one in book.attempts() if one.lms == source.target.lms.name}
        paths = [one.path for one in book.attempts()]
        paths += book.fetch_column("SELECT path FROM other_files")
    if not source.has_download_ids and places - addresses.keys():
        raise UserError(
            f"{folder} has work from downloads, and this token can't tell whose it is: that takes "
            "the rights of a teacher who can edit the course."
        )
    if not addresses.get(source.address):
        return set()
    start = f"{source.address}/"
    return {path.removeprefix(start).partition("/")[0] for path in paths if path.startswith(start)}
