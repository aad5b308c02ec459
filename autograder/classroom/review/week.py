"""The page for a week's work: take in, set due times, and give out.

Whatever has a command is done by running that command, one at a time, and showing what it prints.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from flask import Blueprint, abort, current_app, g, render_template, request, send_file, url_for
from werkzeug import Response

from autograder.classroom.gradebook import policy, times
from autograder.classroom.gradebook.grades import apply_policy
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.records import make_digest
from autograder.classroom.lms import moodle_api, web
from autograder.classroom.pull import choose_addresses, find_client, list_addresses
from autograder.classroom.review import layout
from autograder.classroom.review.layout import NOT_HERE, done, get_book, require_owner
from autograder.errors import UserError

views = Blueprint("week", __name__)

LARGEST_UPLOAD = 500 * 10**6
SMAC = (sys.executable, "-P", "-c", "from autograder.cli import app; app(prog_name='smac')")
FILE_FIELDS = ("work", "roster", "groups", "gradebook")
DRY_RUN = "--dry-run"


@dataclass(frozen=True)
class Job:
    """A command that a marker started. Its folder has `upload/`, `out/` and what it prints."""

    title: str
    marker: str
    arguments: tuple[str, ...]
    folder: Path
    process: subprocess.Popen[bytes]
    # Of the grades as they were when it started.
    version: str

    @property
    def id(self) -> str:
        return make_digest(self.folder, self.arguments)

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    @property
    def can_be_confirmed(self) -> bool:
        return DRY_RUN in self.arguments and self.process.poll() == 0

    def read_output(self) -> str:
        printed = (self.folder / "printed").read_text(encoding="utf-8", errors="replace")
        return printed.replace(f"{self.folder}/out/", "").replace(f"{self.folder}/", "")

    def list_files(self) -> list[str]:
        made = () if self.is_running else self.folder.glob("out/[!.]*")
        return sorted(path.name for path in made)


class Jobs:
    """Runs one command at a time, and keeps the last for its output."""

    def __init__(self) -> None:
        self.last: Job | None = None
        self._lock = threading.Lock()

    @contextmanager
    def taking_turn(self) -> Iterator[None]:
        with self._lock:
            if self.last and self.last.is_running:
                raise Conflict(f"{self.last.marker} has started something else. Wait for its end.")
            yield

    def make_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="smac-review-"))
        (folder / "upload").mkdir()
        (folder / "out").mkdir()
        return folder

    def start(self, title: str, folder: Path, *arguments: object) -> None:
        words, version = tuple(map(str, arguments)), _read_version()
        with (folder / "printed").open("wb") as printed:
            process = subprocess.Popen(
                [*SMAC, *words],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.STDOUT,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            )
        earlier, self.last = self.last, Job(title, g.link.name, words, folder, process, version)
        if earlier and earlier.folder != folder:
            shutil.rmtree(earlier.folder)

    def close(self) -> None:
        """Stop a running command as Ctrl+C does, which keeps its finished results."""
        if self.last:
            self.last.process.send_signal(signal.SIGINT)
            self.last.process.wait()
            shutil.rmtree(self.last.folder)


def _read_version() -> str:
    """Give a text that changes with each mark, ruling, decision and edit of the policy."""
    book = get_book()
    query = "SELECT (SELECT max(id) FROM marks), (SELECT max(id) FROM rulings), total(made)"
    latest = book.run(f"{query} FROM decisions WHERE kind != 'match'").fetchone()
    return make_digest(tuple(latest), policy.read_policy_file(book))


def _get_jobs() -> Jobs:
    jobs: Jobs = current_app.extensions["jobs"]
    return jobs


def allow_uploads() -> None:
    """Raise the limit on a request's size. It must run before anything reads the form."""
    if request.blueprint == views.name:
        request.max_content_length = LARGEST_UPLOAD


@views.before_request
def _refuse_while_names_are_hidden() -> None:
    if current_app.config["HIDE_NAMES"]:
        require_owner()


@views.get("/week")
def week() -> str:
    book = get_book()
    addresses, assignments = list_addresses(book.folder), book.assignments()
    return render_template(
        "week.html",
        job=_get_jobs().last,
        addresses=addresses,
        assignments=assignments,
        choices=make_digest(addresses, list(assignments), layout.list_sections()),
        students=[] if g.polling or g.names.hidden else book.students().values(),
        policy=policy.read_policy(book),
        policy_text=policy.read_policy_file(book),
        write_time=times.write_time,
        largest_mb=LARGEST_UPLOAD // 10**6,
    )


def _run(title: str, command: str, *arguments: object) -> Response:
    """Start a command, with each uploaded file as the option that its field is named for."""
    jobs = _get_jobs()
    with jobs.taking_turn():
        folder = jobs.make_folder()
        words = [*arguments]
        uploads = [(field, file) for field in FILE_FIELDS for file in request.files.getlist(field)]
        for field, upload in uploads:
            # A browser may send a whole path, with either kind of slash.
            if name := PureWindowsPath(upload.filename or "").name.strip(". "):
                path = folder / "upload" / name.replace("\0", "")
                if path.exists():
                    shutil.rmtree(folder)
                    raise UserError(f"Two of these files are named {name}. Rename one.")
                upload.save(path)
                words.append(path if field == "work" else f"--{field}={path}")
        for field in ("assignment", "column", "points"):
            if value := request.form.get(field, "").strip():
                words.append(f"--{field}={value}")
        if command == "export":
            words += [get_book().folder, f"--out={folder}/out/upload.csv"]
        else:
            words.append(f"--out={get_book().folder}")
        jobs.start(title, folder, command, *words)
    return done(url_for(".week"))


def _read_switches(*names: str) -> list[str]:
    return [f"--{name}" for name in names if name in request.form]


@views.post("/grade")
def grade() -> Response:
    return _run("Grading", "grade")


@views.post("/pull")
def pull() -> Response:
    if not (address := request.form.get("address", "").strip()):
        return _run("Pulling", "pull")
    require_owner()
    choose_addresses(get_book().folder, address, None)
    origin, secret = web.find_origin(address), request.form["secret"].strip()
    if username := request.form["username"].strip():
        secret = moodle_api.sign_in(address, username, request.form["secret"])
    if not (token := secret or web.find_token(origin)):
        raise UserError(f"There is no token for {origin} yet, so give one.")
    source = find_client(address)(address, token)
    if secret:
        web.keep_token(origin, secret)
    return _run("Pulling", "pull", source.address)


@views.post("/push")
def push() -> Response:
    require_owner()
    return _run("What a push would do", "push", DRY_RUN, "--yes", *_read_switches("replace"))


@views.post("/export")
def export() -> Response:
    switches = _read_switches("replace", "individual-grades")
    return _run("What an export would do", "export", DRY_RUN, *switches)


@views.post("/confirm")
def confirm() -> Response:
    """Do what the last command only showed."""
    jobs = _get_jobs()
    with jobs.taking_turn():
        job = jobs.last
        if not (job and job.can_be_confirmed and job.id == request.form["job"]):
            raise Conflict("Something else was run since you saw this plan. Ask for it again.")
        if job.version != _read_version():
            raise Conflict("Grades have changed since this plan was made. Ask for it again.")
        if job.arguments[0] == "push":
            require_owner()
        arguments = [word for word in job.arguments if word != DRY_RUN]
        jobs.start(job.arguments[0].capitalize(), job.folder, *arguments)
    return done(url_for(".week"))


@views.get("/download")
def download() -> Response:
    job, name = _get_jobs().last, request.args.get("name", "")
    if not (job and name in job.list_files()):
        abort(404, "That file is gone, since something else was run. Export again.")
    return send_file(job.folder / "out" / name, as_attachment=True)


@views.post("/due")
def set_due() -> Response:
    """Set an assignment's due time, or one student's."""
    name, student = request.form["assignment"], request.form["student"].strip()
    if name not in get_book().assignments():
        abort(404, NOT_HERE)
    if student and not get_book().person(student):
        raise UserError(f"No student has the key “{student}”. Choose one from the field's list.")
    try:
        zone = times.read_zone(request.form["zone"].strip())
        due = times.write_time(times.read_time(request.form["time"].replace("T", " "), zone))
    except ValueError as error:
        raise UserError(str(error)) from None
    with layout.change() as book:
        policy.write_policy(
            book, {name: {"extensions": {student: due}} if student else {"due": due}}
        )
        apply_policy(book)
    return done(url_for(".week"), f"{name} is due at {due}{f' for {student}' if student else ''}.")


@views.post("/policy")
def save_policy() -> Response:
    with layout.change() as book:
        if request.form["seen"] != make_digest(policy.read_policy_file(book)):
            raise Conflict("The policy has changed since you opened it. Reload the page.")
        text = request.form["text"].replace("\r\n", "\n")
        apply_policy(book, text)
        policy.save_policy_file(book, text)
    gaps = dict.fromkeys(notice.text for notice in read_notices(book) if notice.kind == "policy")
    return done(url_for(".week"), " ".join(["The policy is saved and applied.", *list(gaps)[:3]]))
