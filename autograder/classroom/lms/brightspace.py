"""Brightspace: its download and its gradebook, both known only from others' parsers.

Files are `<user id>-<folder id> - Name - Sep 24, 2024 926 PM/<file>`, or the same laid flat.
"""

import re

from autograder.classroom.lms.facts import Identity, Label, Lms
from autograder.classroom.lms.formats import Download, GradebookFile, Labelled, Row, read_time

LMS = Lms("brightspace", "Brightspace")
NAME = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- (?P<day>(?:(?!- )[^/])*?\b\d{4}\b[^/]*?),? "
    r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:/| ?- )(?P<file>.*)",
    re.S,
)


def label_files(download: Download, folder: str) -> Labelled:
    for file, match in download.items():
        half = f"{match['half']}m" if match["half"] else ""
        time = read_time(f"{match['day']} {match['hour']}:{match['minute']} {half}")
        name, user, number = match["name"], match["id"], _find_student_number(match["name"])
        student = Identity(f"{name}_{user}", name, LMS.name, user, (number,) if number else ())
        yield file, Label((student,), match["file"] or file.name, folder, time)


def _find_student_number(name: str) -> str:
    """Give the number that some sites put before a name. A download's own is in no gradebook."""
    match = re.match(r"(\S*\d\S*) - ", name)
    return match[1] if match else ""


class Grades(GradebookFile):
    lms = LMS
    telling_headings = ("endoflineindicator",)
    id_headings = ("OrgDefinedId", "Username", "Email")
    name_headings = ("Last Name", "First Name")
    upload_headings = ("OrgDefinedId", "Username", "End-of-Line Indicator")
    grade_heading = re.compile(
        r"(?P<title>.*) Points Grade(?: <(?:[^>]*MaxPoints:(?P<points>[\d.,]+))?[^>]*>)?",
        re.S | re.I,
    )
    why_no_match = (
        "Brightspace's download can be matched only if it has student numbers before the names. "
        "Otherwise, grade folders that are named by username."
    )

    def find_own_id(self, name: str, lms_id: str) -> str:
        return _find_student_number(name)

    def identify(self, row: Row) -> Identity:
        key = row.read(*self.id_headings).removeprefix("#")
        return Identity(key, self.read_name(row) or key, aliases=(key,))
