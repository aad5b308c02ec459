"""Canvas: `lastfirst[_LATE]_<user id>_<attachment id>_<file>`, with no time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.classroom.lms.labels import Label, Labels, Matches, by_folder
from autograder.classroom.results.records import Person
from autograder.submissions.files import File

NAME = re.compile(
    r"(?:^|/)(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/A-Z]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html$)",
    re.S,
)
# Canvas numbers a name that it has had before, and `helper-1.py` could not be imported.
REPEATED_MODULE = re.compile(r"-\d+(?=\.py$)")


def labels(files: Sequence[File]) -> Labels:
    for folder, matches in by_folder(NAME, files).items():
        # A student's own `lab_1_2_final.ipynb` fits the pattern too.
        lone = len({match["anon"] or match["name"] for _, match in matches}) < 2
        if folder and lone and not is_default_name(PurePosixPath(folder).name):
            continue
        doubtful = _not_ids(matches)
        for file, match in matches:
            if match["id"] not in doubtful:
                key = match["anon"] or f"{match['name']}_{match['id']}"
                student = Person(key, match["name"] or key, "canvas", match["id"] or key)
                name = REPEATED_MODULE.sub("", match["file"] or file.name.rsplit("_")[-1])
                number, late = int(match["attachment"] or 0), match["late"] or match["anon_late"]
                yield file.name, Label((student,), name, folder, number=number, late=bool(late))


def is_default_name(name: str) -> bool:
    """Whether a zip or folder is named as Canvas names its downloads."""
    return name.lower().startswith("submissions")


def student(sortable_name: str, user_id: str) -> Person:
    """A student from one of Canvas's lists, with the key that a download would give them."""
    key = re.sub(r"\W", "", sortable_name.lower())
    return Person(f"{key}_{user_id}", sortable_name, "canvas", user_id)


def _not_ids(matches: Matches) -> set[str]:
    """In `ann_2025_10_3.ipynb` or `lab_2025_1_ann.ipynb`, an id that would merge two students.

    In one download a user has one name, and an attachment is one file.
    """
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    for _, match in matches:
        if match["id"]:
            seen[match["id"], "name"].add(match["name"])
            stem = re.split(r"[./]| \(", match["file"] or "")[0]
            seen[match["id"], match["attachment"]].add(stem)
    return {user for (user, _), values in seen.items() if len(values) > 1}
