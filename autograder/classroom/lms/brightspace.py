"""Brightspace: `<user id>-<folder id> - Name - Sep 24, 2024 926 PM/<file>`, or laid flat."""

import re
from collections.abc import Sequence

from autograder.classroom.lms.labels import Label, Labels, by_folder, iso_time
from autograder.classroom.results.records import Person
from autograder.submissions.files import File

NAME = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- (?P<day>[^/]*?\b\d{4}\b[^/]*?),? "
    r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:/| ?- )(?P<file>.*)",
    re.S,
)


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        for file, match in matches:
            half = f"{match['half']}m" if match["half"] else ""
            time = iso_time(f"{match['day']} {match['hour']}:{match['minute']} {half}")
            name, user = match["name"], match["id"]
            student = Person(f"{name}_{user}", name, "brightspace", user)
            yield file.name, Label((student,), match["file"] or file.name, folder, time)
