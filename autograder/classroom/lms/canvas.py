"""Canvas: its download, its gradebook, its list of groups, and the names that feedback needs.

A download's files are `lastfirst[_LATE]_<user id>_<attachment id>_<file>`, with no time.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.classroom.lms.facts import (
    LATE_BY_AN_UNKNOWN_AMOUNT,
    ON_TIME,
    Identity,
    Label,
    Lms,
    simplify,
)
from autograder.classroom.lms.formats import Column, Download, GradebookFile, Labelled, Row
from autograder.notebooks.cells import Unreadable

LMS = Lms(
    "canvas",
    "Canvas",
    deducts_for_lateness=True,
    groups_use_a_members_id=True,
    joins_names=True,
    anonymous_prefix="anon_",
)
NAME = re.compile(
    r"(?:^|/)(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/A-Z]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html$)",
    re.S,
)
# Canvas numbers a name that it has had before, as in `helper-1.py`.
REPEAT = re.compile(r"-\d+(?=\.(?!ipynb$|zip$)\w+$)")
# What an unzipped attachment or a second unzipping may have of its own.
AFTER_STEM = re.compile(r"([./]| \().*", re.S)
LARGEST_CODE_BYTES = 20 * 2**20
# The heading of the ids in the export of a group set.
USER_ID = "canvas_user_id"
TEST_STUDENT = ((LMS.name, "Student, Test"), (LMS.name, "Test Student"))


def label_files(download: Download, folder: str) -> Labelled:
    # A student's own `lab_1_2_final.ipynb` fits the pattern too.
    lone = len({match["anon"] or match["name"] for match in download.values()}) < 2
    if folder and lone and not is_download_name(PurePosixPath(folder).name):
        return
    by_user: dict[str, Download] = defaultdict(dict)
    for file, match in download.items():
        by_user[match["id"] or match["anon"]][file] = match
    for user, own in by_user.items():
        for file, match in own.items() if _is_one_user(own) else ():
            key = match["anon"] or f"{match['name']}_{user}"
            label = Label(
                students=(Identity(key, match["name"] or key, LMS.name, user),),
                name=_restore_name(match["file"] or file.name.rsplit("_")[-1], own),
                folder=folder,
                number=int(match["attachment"] or 0),
                lateness=LATE_BY_AN_UNKNOWN_AMOUNT
                if match["late"] or match["anon_late"]
                else ON_TIME,
            )
            yield file, label


def _is_one_user(own: Download) -> bool:
    """Say whether files with one id are one student's, unlike two such as `ann_2025_10_3.ipynb`.

    In one download a user has one name, and an attachment is one file.
    """
    names = {match["name"] for match in own.values()}
    attachments = {match["attachment"] for match in own.values()}
    stems = {
        (match["attachment"], AFTER_STEM.sub("", match["file"] or "")) for match in own.values()
    }
    return len(names) == 1 and len(stems) == len(attachments)


def _restore_name(given: str, own: Download) -> str:
    """Take Canvas's number off a module, and off a data file that the student's code names so."""
    restored = REPEAT.sub("", given)
    if restored == given or given.endswith(".py"):
        return restored
    code = b""
    for file in own:
        if file.name.endswith((".ipynb", ".py")) and file.size < LARGEST_CODE_BYTES:
            with suppress(Unreadable):
                code += file.read()
    return restored if restored.encode() in code and given.encode() not in code else given


def is_download_name(name: str) -> bool:
    """Say whether a zip or folder is named as Canvas names its downloads."""
    return name.lower().startswith("submissions")


def identify(name: str, user_id: str, aliases: Sequence[str] = (), section: str = "") -> Identity:
    """Give a student the key that a download would. The name is the sortable one, `Lee, Ann`."""
    letters = re.sub(r"\W", "", name.lower())
    return Identity(f"{letters}_{user_id}", name, LMS.name, user_id, tuple(aliases), section)


def name_feedback(path: str, user_id: str, attachment: int) -> str:
    """Give the name under which feedback reaches whoever handed in the attachment at this path."""
    ids = [user_id, str(attachment)]
    own = (part for part in path.split("/") if f"_{user_id}_{attachment}_" in part)
    name = next(own, path.rpartition("/")[2])
    words = name.split("_")
    # Canvas takes the first two numbers as the ids, and a last word `link...` as no file at all.
    if [word for word in words if word.isdigit()][:2] == ids and not words[-1].startswith("link"):
        return name
    return f"feedback_{user_id}_{attachment}_feedback{PurePosixPath(name).suffix}"


class Grades(GradebookFile):
    lms = LMS
    telling_headings = ("id", "student|lastname")
    id_headings = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
    name_headings = ("Student", "LastName", "FirstName")
    upload_headings = (*name_headings, *id_headings, "Root Account", "Section")
    # Not a total, whose heading ends with its grading period, which may be a year.
    grade_heading = re.compile(
        r"(?!.*(?:Current|Final|Override) (?:Score|Points|Grade) \(\d+\)$)"
        r"(?P<title>.*) \((?P<number>\d+)\)",
        re.S | re.I,
    )
    why_no_match = "A download made under anonymous grading has no ids."

    def find_columns(self) -> list[Column]:
        columns = super().find_columns()
        if rows := self._find_points_rows():
            return [replace(column, points=rows[0].cells[column.index]) for column in columns]
        return columns

    def _find_points_rows(self) -> list[Row]:
        others = (row for row in self.table.rows if not self.read_id(row))
        return [row for row in others if "pointspossible" in map(simplify, row.cells)]

    def identify(self, row: Row) -> Identity:
        return identify(self.read_name(row), self.read_id(row))

    def prepare_upload(self, rows: Sequence[Row]) -> list[Row]:
        return [*self._find_points_rows(), *rows]

    def advise(self) -> str:
        if self.table.separator in ",;":
            return ""
        return "Canvas reads only commas and semicolons. Save the upload as CSV UTF-8 first."
