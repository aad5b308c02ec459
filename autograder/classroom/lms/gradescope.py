"""Gradescope: `submission_<id>/<file>`, with an index that says whose each folder is."""

import re

import yaml

from autograder.classroom.lms.facts import Identity, Label, Lms
from autograder.classroom.lms.formats import LOADER, Download, Labelled, read_time
from autograder.errors import UserError
from autograder.notebooks.cells import Unreadable

LMS = Lms("gradescope", "Gradescope", portable_ids=True)
INDEX = "submission_metadata.yml"
# Only the first match counts: an index inside a submission is a student's file.
NAME = re.compile(rf"(?:^|/)(?:(?P<submission>submission_\d+)/(?P<file>.*)|{INDEX}$)", re.S)


def label_files(download: Download, folder: str) -> Labelled:
    """Label the submissions that the index has. Every member of a group gets the group's."""
    index = next((file for file in download if file.name == folder + INDEX), None)
    if index is None or len(download) == 1:
        return
    try:
        entries = yaml.load(index.read(), LOADER)
        for file, match in download.items():
            if entry := entries.get(match["submission"]):
                students = tuple(map(_identify, entry[":submitters"]))
                time = read_time(entry.get(":created_at") or "")
                yield file, Label(students, match["file"] or file.name, folder, time)
    except (Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{index.name} does not say who handed in what ({error}). Export it again."
        ) from error


def _identify(person: dict[str, str]) -> Identity:
    known_by = person.get(":sid") or person[":email"]
    name = person.get(":name") or known_by
    aliases = (person[":email"],) if person.get(":email") else ()
    return Identity(f"{name}_{known_by}", name, LMS.name, known_by, aliases)
