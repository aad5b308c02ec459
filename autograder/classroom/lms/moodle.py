"""Moodle: `Full Name_<participant id>_assignsubmission_file/<file>`, or the same laid flat.

A team's folder has the group's name and id in the same places, and nothing in the download tells
the two apart. So a number alone never says who someone is.
"""

import re
from collections.abc import Sequence

from autograder.classroom.lms.labels import Label, Labels, by_folder
from autograder.classroom.results.records import Person
from autograder.submissions.files import File

NAME = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.S
)


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        for file, match in matches:
            who = student(match["name"], match["id"])
            yield file.name, Label((who,), match["file"] or file.name, folder)


def student(name: str, participant_id: str | None) -> Person:
    key = f"{name}_{participant_id}" if participant_id else name
    return Person(key, name, "moodle", participant_id or key)
