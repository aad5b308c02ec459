"""Canvas: its download, its gradebook, and the names that Re-Upload Submissions takes.

A download's files are `lastfirst[_LATE]_<user id>_<attachment id>_<file>`, with no time.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from autograder.classroom.lms.gradebook import Column, Gradebook, GradebookFormat, plain
from autograder.classroom.lms.labels import Label, Labels, Matches, by_folder
from autograder.classroom.results.records import Person
from autograder.notebooks.files import File

NAME = re.compile(
    r"(?:^|/)(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/A-Z]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html$)",
    re.S,
)
# Canvas numbers a name that it has had before, and `helper-1.py` could not be imported.
REPEATED_MODULE = re.compile(r"-\d+(?=\.py$)")
COLUMN = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.S)
# A total's heading ends with its grading period, which may be a year.
TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)$", re.I)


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


def upload_name(path: str, user_id: str, attachment: int) -> str:
    """The name under which feedback reaches whoever handed in the attachment at this path."""
    ids = [user_id, str(attachment)]
    own = (part for part in path.split("/") if f"_{user_id}_{attachment}_" in part)
    name = next(own, path.rpartition("/")[2])
    words = name.split("_")
    # Canvas takes the first two numbers as the ids, and a last word `link...` as no file at all.
    if [word for word in words if word.isdigit()][:2] == ids and not words[-1].startswith("link"):
        return name
    return f"feedback_{user_id}_{attachment}_feedback{PurePosixPath(name).suffix}"


def _columns(book: Gradebook) -> Iterator[Column]:
    possible = [
        row
        for row in book.body
        if not book.id(row) and any(plain(cell) == "pointspossible" for cell in row.cells)
    ]
    for at, match in book.headings_like(COLUMN):
        if not TOTAL.search(match["title"]):
            points = frozenset(row[at] for row in possible)
            yield Column(at, match[0], match["title"], points, match["id"])


def _advice(book: Gradebook) -> Iterator[str]:
    if book.table.separator not in ",;":
        yield "Canvas reads only commas and semicolons. Save the file as CSV UTF-8 before uploading."


GRADEBOOK = GradebookFormat(
    "canvas",
    fits=lambda headings: "id" in headings and bool(headings & {"student", "lastname"}),
    columns=_columns,
    ids=("ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    names=("Student", "LastName", "FirstName"),
    on_no_match="A download made under anonymous grading has no ids.",
    is_closed=lambda book, row, column: row[column.index].upper() in ("EX", "N/A"),
    advice=_advice,
)
