"""Brightspace: its download and its gradebook, both known only from others' parsers.

Files are `<user id>-<folder id> - Name - Sep 24, 2024 926 PM/<file>`, or the same laid flat.
"""

import re
from collections.abc import Sequence, Set

from autograder.classroom.lms.facts import Enrolment, Identity, Label, Lms
from autograder.classroom.lms.formats import GradebookFile, Labels, Row, match_by_folder, read_time
from autograder.notebooks.files import File

LMS = Lms("brightspace", "Brightspace")
NAME = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- (?P<day>(?:(?!- )[^/])*?\b\d{4}\b[^/]*?),? "
    r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:/| ?- )(?P<file>.*)",
    re.S,
)


def label_files(files: Sequence[File]) -> Labels:
    for folder, matches in match_by_folder(NAME, files).items():
        for file, match in matches:
            half = f"{match['half']}m" if match["half"] else ""
            time = read_time(f"{match['day']} {match['hour']}:{match['minute']} {half}")
            name, user, number = match["name"], match["id"], _find_student_number(match["name"])
            student = Identity(f"{name}_{user}", name, LMS.name, user, (number,) if number else ())
            yield file.name, Label((student,), match["file"] or file.name, folder, time)


def _find_student_number(name: str) -> str:
    """Give the number that some sites put before a name. A download's own is in no gradebook."""
    match = re.match(r"(\S*\d\S*) - ", name)
    return match[1] if match else ""


class Grades(GradebookFile):
    lms = LMS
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

    @staticmethod
    def fits(headings: Set[str]) -> bool:
        return "endoflineindicator" in headings

    def find_own_id(self, name: str, lms_id: str) -> str:
        return _find_student_number(name)

    def read_enrolment(self, row: Row) -> Enrolment:
        ids = tuple(cell.removeprefix("#") for cell in row.read_all(*self.id_headings))
        return Enrolment(Identity(ids[0], self.read_name(row) or ids[0], aliases=ids))
