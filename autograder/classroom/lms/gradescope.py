"""Gradescope: `submission_<id>/<file>`, with an index that says whose each folder is."""

import re
from collections.abc import Sequence
from dataclasses import replace

import yaml

from autograder.classroom.lms.facts import Identity, Label, Lms
from autograder.classroom.lms.formats import LOADER, Labels, read_time
from autograder.errors import UserError
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.files import File

LMS = Lms("gradescope", "Gradescope", portable_ids=True)
INDEX = "submission_metadata.yml"
# Only the first such folder counts: an index inside a submission is a student's file.
NAME = re.compile(r"(?P<folder>(?:[^/]+/)*?)(?P<submission>submission_\d+)/(?P<file>.*)", re.S)


def label_files(files: Sequence[File]) -> Labels:
    indexes = {file.name: file for file in files if file.name.endswith(INDEX)}
    read: dict[str, dict[str, Label]] = {}
    for file in files if indexes else ():
        match = NAME.fullmatch(file.name)
        if match and (index := indexes.get(match["folder"] + INDEX)):
            if index.name not in read:
                read[index.name] = _read_index(index)
            if label := read[index.name].get(match["submission"]):
                name = match["file"] or file.name
                yield file.name, replace(label, name=name, folder=match["folder"])


def _read_index(index: File) -> dict[str, Label]:
    """Label each submission's folder. Every member of a group gets the group's."""
    try:
        return {
            folder: Label(
                tuple(map(_identify, entry[":submitters"])),
                name="",
                time=read_time(entry.get(":created_at") or ""),
            )
            for folder, entry in yaml.load(index.read(), LOADER).items()
        }
    except (Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{index.name} does not say who handed in what ({error}). Export it again."
        ) from error


def _identify(person: dict[str, str]) -> Identity:
    known_by = person.get(":sid") or person[":email"]
    name = person.get(":name") or known_by
    aliases = (person[":email"],) if person.get(":email") else ()
    return Identity(f"{name}_{known_by}", name, LMS.name, known_by, aliases)
