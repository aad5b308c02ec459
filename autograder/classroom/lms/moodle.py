"""Moodle: its download, its grading worksheet, and the names in its zip of feedback files.

A download has `Full Name_<participant id>_assignsubmission_file/<file>`, or the same laid flat.
A team's folder has the group's name and id in the same places, and nothing in the download tells
the two apart. So a number alone never says who someone is.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

from autograder.classroom.lms.facts import (
    ON_TIME,
    Identity,
    Label,
    Lateness,
    Lms,
    Status,
    bare,
    look_alike,
    simplify,
    spell_as_downloads,
)
from autograder.classroom.lms.formats import (
    Column,
    Download,
    GradebookFile,
    Labelled,
    Row,
    read_time,
)
from autograder.errors import UserError

LMS = Lms(
    "moodle",
    "Moodle",
    ids_per_assignment=True,
    takes_bonus=False,
    member_prefix="member_",
    how_to_get_times="Give its grading worksheet to `smac grade` with the zip.",
)
NAME = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.S
)
# What stands for an assignment's one column in the record of what was sent.
COLUMN = "grade"
GRADED_AT = "Last modified (grade)"
LATE = re.compile(r"((?:\d+ (?:year|day|hour|min|sec)s? )+)late", re.I)
EXTENSION = re.compile(r"Extension granted until: (.*?)(?= -|$)", re.I)
SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
# A span is cut to its largest unit and the next, so it may be short by one of the next.
NEXT_UNIT = {"year": "day", "day": "hour", "hour": "min", "min": "sec", "sec": "sec"}
WESTERNMOST_ZONE = timezone(timedelta(hours=-12))


def identify_owner(name: str, number: str) -> Identity:
    """Identify a participant or a team as a download does. The default group has no number."""
    key = f"{name}_{number}" if number else name
    return Identity(key, name, LMS.name, number or key)


def label_files(download: Download, folder: str) -> Labelled:
    for file, match in download.items():
        student = identify_owner(match["name"], match["id"] or "")
        name = match["file"] or file.name
        # Moodle writes this file as the download is made.
        yield file, Label((student,), name, folder, ordered_by_file_time=name != "onlinetext.html")


def is_named(in_worksheet: str, in_download: str) -> bool:
    """Say whether a row's name bears out a folder's. Under anonymous marking neither has one."""
    in_row = in_worksheet or "Participant"
    is_spelt_so = bare(in_download) in spell_as_downloads(in_row)
    return in_download == "Participant" or is_spelt_so or look_alike(in_row, in_download)


def name_feedback_folder(name: str, number: str) -> str:
    """Name the folder for a participant's feedback or, in a team assignment, a group's.

    Moodle splits the name at `_`, and before 4.1 it needs the last one.
    """
    words = re.sub(r"[\W_]+", " ", name).strip() or "Participant"
    return f"{words}_{number}_assignsubmission_file_"


class Worksheet(GradebookFile):
    """One assignment's grading worksheet. Its times are in the teacher's zone, which it omits."""

    lms = LMS
    telling_headings = ("identifier", "grade")
    id_headings = ("Identifier", "ID number", "Username", "Email address")
    name_headings = ("Full name",)
    # Not the feedback comments: the download strips their HTML, and an upload writes them back.
    upload_headings = ("Identifier", "Full name", GRADED_AT)
    why_no_match = (
        "Moodle's ids hold for one assignment, so take that assignment's worksheet. "
        "A team's work needs its column `Group`."
    )

    def find_columns(self) -> list[Column]:
        if self.table.has("Scale"):
            raise UserError(f"{self.path} is graded on a scale. In Moodle, set the type to Point.")
        if not self.table.has(GRADED_AT):
            raise UserError(
                f"{self.path} has lost its column `{GRADED_AT}`, without which Moodle refuses it. "
                "Download the grading worksheet again."
            )
        points = {row.read("Maximum grade") for row in self.students} - {""}
        index = self.table.header.indexes["grade"]
        return [Column(index, "Grade", "Grade", " and ".join(sorted(points)), COLUMN)]

    def read_id(self, row: Row) -> str:
        number = super().read_id(row)
        return number if number.isdigit() else ""

    def identify(self, row: Row) -> Identity:
        # Under anonymous marking there is no name, and the download has this word in its place.
        name, number = self.read_name(row) or "Participant", self.read_id(row)
        prefix = LMS.member_prefix if self.table.has("Group") else ""
        return Identity(f"{name}_{number}", name, LMS.name, prefix + number)

    def read_status(self, row: Row) -> Status | None:
        if not (text := " ".join(row.read("Status").split())):
            return None
        extension = EXTENSION.search(text)
        due = read_time(extension[1] if extension else row.read("Due date"))
        state = simplify(text)
        if state.startswith("nosubmission"):
            return Status(due=due)
        time = read_time(row.read("Last modified (submission)"))
        # Such a row says how late the reopening was, although nothing new came in.
        if state.startswith("reopened"):
            return Status(time, due=due, draft=True)
        if not state.startswith(("submitted", "draft")):
            raise UserError(
                f"{self.path}, line {row.line}: the status `{text}` is not one of Moodle's own in "
                "English, so it does not tell who is late. Download the worksheet in English."
            )
        lateness = _read_lateness(text, time, due)
        return Status(time, lateness, due, draft=state.startswith("draft"))

    def is_closed(self, row: Row, column: Column) -> bool:
        return row.read("Grade can be changed").casefold() == "no"

    def prepare_upload(self, rows: Sequence[Row]) -> list[Row]:
        """Give each grade's time a zone, since Moodle skips a grade that has changed after it.

        Moodle would read the teacher's time in the site's zone, and drop every regrade from a
        teacher further west. The time given is the latest that the one shown can mean.
        """
        downloaded = datetime.fromtimestamp(self.path.stat().st_mtime, UTC)
        for row in rows:
            if shown := read_time(row.read(GRADED_AT)):
                latest = min(downloaded, shown.replace(tzinfo=WESTERNMOST_ZONE)).astimezone(UTC)
                row.cells[row.indexes[simplify(GRADED_AT)]] = f"{latest:%Y-%m-%d %H:%M} +00:00"
        return list(rows)

    def advise(self) -> str:
        advice = (
            "Upload the worksheet first and the zip after it: Moodle skips a student whose grade "
            "or feedback has changed since the worksheet was downloaded."
        )
        if (self.table.separator, self.choose_decimal_mark()) != (",", "."):
            advice += (
                f" Set the form's separator to {self.table.separator!r}, and check the preview."
            )
        return advice


def _read_lateness(status: str, time: datetime | None, due: datetime | None) -> Lateness:
    """Read a span such as `2 days 23 hours late`, and make it exact if both times are known."""
    if not (late := LATE.search(status)):
        return ON_TIME
    parts = re.findall(r"(\d+) ([a-z]+?)s? ", late[1].lower())
    least = timedelta(seconds=sum(int(count) * SECONDS[unit] for count, unit in parts))
    most = least + timedelta(seconds=SECONDS[NEXT_UNIT[parts[0][1]]] - 1)
    if time and due and least <= time - due <= most:
        return Lateness(time - due, time - due)
    return Lateness(least, most)
