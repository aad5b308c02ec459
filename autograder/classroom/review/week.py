"""The page for a week's work: take in, set due times, and give out.

Whatever has a command is done by running that command, one at a time, and showing what it prints.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path, PureWindowsPath
from uuid import uuid4

from flask import Blueprint, Response, abort, current_app, g, render_template, request, send_file

from autograder.classroom.gradebook import policy, times
from autograder.classroom.gradebook.grades import apply_policy, transaction
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.records import make_digest
from autograder.classroom.lms import moodle_api, web
from autograder.classroom.pull import choose_addresses, find_client, list_addresses
from autograder.classroom.review import layout
from autograder.classroom.review.layout import book, done, require_owner
from autograder.errors import UserError

views = Blueprint("week", __name__)

LARGEST_UPLOAD = 500 * 10**6
SMAC = (sys.executable, "-P", "-c", "from autograder.cli import app; app(prog_name='smac')")
DRY_RUN = "--dry-run"
# What the forms may start, with its options. Grades go out only once their plan is confirmed.
COMMANDS = {"grade": [], "pull": [], "push": [DRY_RUN, "--yes"], "export": [DRY_RUN]}
WEEK = "./week"
STARTING = threading.Lock()


class Job:
    """A command that a marker started. Its folder keeps `upload/`, `out/` and what it printed."""

    def __init__(self, folder: Path, arguments: Sequence[str]) -> None:
        self.folder, self.arguments = folder, arguments
        self.marker = g.link.name
        # For a command that only shows what it would do: the grades that it shows.
        self.plan = _digest_grades() if DRY_RUN in arguments else ""
        (folder / "out").mkdir(parents=True, exist_ok=True)
        with (folder / "printed.txt").open("wb") as printed:
            self._process = subprocess.Popen(
                [*SMAC, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.STDOUT,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            )

    @property
    def status(self) -> str:
        return {None: "Running", 0: "Finished"}.get(self._process.poll(), "Failed")

    def read_output(self) -> str:
        printed = (self.folder / "printed.txt").read_text(encoding="utf-8", errors="replace")
        return printed.replace(f"{self.folder}/out/", "").replace(f"{self.folder}/", "")

    def list_files(self) -> list[str]:
        made = () if self.status == "Running" else self.folder.glob("out/[!.]*")
        return sorted(path.name for path in made)

    def stop(self) -> None:
        """Stop the command as Ctrl+C does, which keeps its finished results."""
        self._process.send_signal(signal.SIGINT)
        self._process.wait()


def _start(folder: Path, arguments: Sequence[str]) -> Response:
    if arguments[0] == "push":
        require_owner()
    with STARTING:
        if (last := current_app.extensions["job"]) and last.status == "Running":
            raise Conflict(f"{last.marker} has started something else. Wait for its end.")
        current_app.extensions["job"] = Job(folder, arguments)
    return done(WEEK)


def _digest_grades() -> str:
    """Give a text that changes with any grade, and with a policy that is yet to be applied."""
    query = "SELECT student, assignment, total FROM grades ORDER BY student, assignment"
    # A transaction first brings the stored grades up to date with the marks.
    with transaction(book):
        return make_digest(*map(tuple, book.run(query)), policy.read_policy_file(book))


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
    addresses, assignments = list_addresses(book.folder), book.assignments()
    students = "SELECT key, name FROM people WHERE listed"
    return render_template(
        "week.html",
        job=current_app.extensions["job"],
        addresses=addresses,
        assignments=assignments,
        choices=make_digest(addresses, list(assignments), layout.list_sections()),
        students=[] if g.polling or g.names.hidden else layout.select(students),
        policy=policy.read_policy(book),
        policy_text=policy.read_policy_file(book),
        write_time=times.write_time,
        largest_mb=LARGEST_UPLOAD // 10**6,
    )


@views.post("/<any(grade, pull, push, export):command>")
def run(command: str, *arguments: str) -> Response:
    """Start a command, with each of the form's fields as the option that it is named for."""
    folder = book.folder / "commands" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{uuid4().hex[:4]}"
    words = [command, *arguments, *COMMANDS[command], *_save_uploads(folder / "upload")]
    words += [f"--{name}" for name in ("replace", "individual-grades") if name in request.form]
    for name in ("assignment", "column", "points"):
        if value := request.form.get(name, "").strip():
            words.append(f"--{name}={value}")
    if command == "export":
        words += [str(book.folder), f"--out={folder}/out/upload.csv"]
    else:
        words.append(f"--out={book.folder}")
    return _start(folder, words)


def _save_uploads(folder: Path) -> Iterator[str]:
    """Save each uploaded file, and give the argument that names it."""
    for field in ("work", "roster", "groups", "gradebook"):
        for upload in request.files.getlist(field):
            # A browser may send a whole path, with either kind of slash.
            if name := PureWindowsPath(upload.filename or "").name.replace("\0", "").strip(". "):
                if (path := folder / name).exists():
                    raise UserError(f"Two of these files are named {name}. Rename one.")
                folder.mkdir(parents=True, exist_ok=True)
                upload.save(path)
                yield str(path) if field == "work" else f"--{field}={path}"


@views.post("/address")
def add_address() -> Response:
    """Pull from a new address. A token that was typed is kept, once the LMS has accepted it."""
    require_owner()
    address = request.form["address"].strip()
    choose_addresses(book.folder, address, None)
    origin, secret = web.find_origin(address), request.form["secret"].strip()
    if username := request.form["username"].strip():
        secret = moodle_api.sign_in(address, username, request.form["secret"])
    if not (token := secret or web.find_token(origin)):
        raise UserError(f"There is no token for {origin} yet, so give one.")
    source = find_client(address)(address, token)
    if secret:
        web.keep_token(origin, secret)
    return run("pull", source.address)


@views.post("/confirm")
def confirm() -> Response:
    """Do what the last command only showed."""
    job = current_app.extensions["job"]
    is_shown = job and job.folder.name == request.form["job"]
    if not (is_shown and job.plan and job.status == "Finished"):
        raise Conflict("Something else was run since you saw this plan. Ask for it again.")
    if job.plan != _digest_grades():
        raise Conflict("Grades have changed since this plan was made. Ask for it again.")
    return _start(job.folder, [word for word in job.arguments if word != DRY_RUN])


@views.get("/download")
def download() -> Response:
    job, name = current_app.extensions["job"], request.args.get("name", "")
    if not (job and name in job.list_files()):
        abort(404, "Something else was run since that file was made. Export again.")
    return send_file((job.folder / "out" / name).resolve(), as_attachment=True)


@views.post("/due")
def set_due() -> Response:
    """Set an assignment's due time, or one student's."""
    name, student = request.form["assignment"], request.form["student"].strip()
    if name not in book.assignments():
        abort(404, layout.NOT_HERE)
    if student and not book.person(student):
        raise UserError(f"No student has the key “{student}”. Choose one from the field's list.")
    try:
        zone = times.read_zone(request.form["zone"].strip())
        due = times.write_time(times.read_time(request.form["time"].replace("T", " "), zone))
    except ValueError as error:
        raise UserError(str(error)) from None
    with layout.change():
        setting = {"extensions": {student: due}} if student else {"due": due}
        apply_policy(book, policy.edit_policy(book, {name: setting}))
    return done(WEEK, f"{name} is due at {due}{f' for {student}' if student else ''}.")


@views.post("/policy")
def save_policy() -> Response:
    with layout.change():
        layout.require_seen(policy.read_policy_file(book), "Someone has changed the policy.")
        apply_policy(book, request.form["text"].replace("\r\n", "\n"))
    gaps = dict.fromkeys(notice.text for notice in read_notices(book) if notice.kind == "policy")
    return done(WEEK, " ".join(["The policy is saved and applied.", *list(gaps)[:3]]))
