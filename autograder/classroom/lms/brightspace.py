"""Brightspace: its download and its gradebook, both known only from others' parsers.

Files are `<user id>-<folder id> - Name - Sep 24, 2024 926 PM/<file>`, or the same laid flat.
"""

import re
from collections.abc import Iterator, Sequence

from autograder.classroom.lms.gradebook import Column, Gradebook, GradebookFormat
from autograder.classroom.lms.labels import Label, Labels, by_folder, iso_time
from autograder.classroom.results.records import Person
from autograder.notebooks.files import File

NAME = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- (?P<day>[^/]*?\b\d{4}\b[^/]*?),? "
    r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:/| ?- )(?P<file>.*)",
    re.S,
)
COLUMN = re.compile(
    r"(?P<title>.*) Points Grade(?: <(?:[^>]*MaxPoints:(?P<points>[\d.,]+))?[^>]*>)?", re.S | re.I
)


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        for file, match in matches:
            half = f"{match['half']}m" if match["half"] else ""
            time = iso_time(f"{match['day']} {match['hour']}:{match['minute']} {half}")
            name, user = match["name"], match["id"]
            student = Person(f"{name}_{user}", name, "brightspace", user)
            yield file.name, Label((student,), match["file"] or file.name, folder, time)


def _columns(book: Gradebook) -> Iterator[Column]:
    for at, match in book.headings_like(COLUMN):
        yield Column(at, match[0], match["title"], frozenset([match["points"] or ""]))


def _student_number(student: Person) -> str:
    """Some sites put it before the name. The number that a download starts with is in no gradebook."""
    match = re.match(r"(\S*\d\S*) - ", student.name)
    return match[1] if match else ""


GRADEBOOK = GradebookFormat(
    "brightspace",
    fits=lambda headings: "endoflineindicator" in headings,
    columns=_columns,
    ids=("OrgDefinedId", "Username", "Email"),
    names=("Last Name", "First Name"),
    on_no_match=(
        "Brightspace's download can be matched only if it has student numbers before the names. "
        "Otherwise, grade folders that are named by username."
    ),
    id_of=_student_number,
    advice=lambda _: ["This format has not been tried in Brightspace. Check its preview."],
)
