"""Tell whose each file is from the names that a learning management system gives it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

import yaml
from dateutil import parser as dates

from autograder.classroom.results.records import Person
from autograder.errors import UserError
from autograder.notebooks.cells import Unreadable
from autograder.submissions.files import File
from autograder.submissions.findings import JUNK

# Each pattern matches from the start of a folder's or a file's name to the end of the path.
MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.S
)
BRIGHTSPACE = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- (?P<day>[^/]*?\b\d{4}\b[^/]*?),? "
    r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:/| ?- )(?P<file>.*)",
    re.S,
)
BLACKBOARD = re.compile(
    r"(?:^|/)(?P<who>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))",
    re.S,
)
CANVAS = re.compile(
    r"(?:^|/)(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/A-Z]*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html$)",
    re.S,
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)\s*$", re.M)
GRADESCOPE_INDEX = "submission_metadata.yml"


@dataclass(frozen=True)
class Attempt:
    student: Person
    time: datetime | None = None
    # Canvas gives no time, but its attachment ids only grow.
    number: int = 0
    # None where the download does not say.
    late: bool | None = None

    @property
    def order(self) -> int:
        return int(self.time.timestamp()) if self.time else self.number


@dataclass(frozen=True)
class Claim:
    """Whose a file is, and the name that they gave it: none for a file that the LMS added."""

    attempts: tuple[Attempt, ...]
    name: str


Claims = Iterator[tuple[str, Claim]]


def lms_claims(files: Sequence[File]) -> dict[str, Claim]:
    """The files that some LMS named, by their names."""
    found: dict[str, Claim] = {}
    readers: list[Callable[[Sequence[File]], Claims]]
    readers = [_gradescope, _moodle, _brightspace, _blackboard, _canvas]
    files = [file for file in files if not file.name.startswith("__MACOSX/")]
    for reader in readers:
        found.update(reader([file for file in files if file.name not in found]))
    return found


def _matches(pattern: re.Pattern[str], files: Sequence[File]) -> list[tuple[File, re.Match[str]]]:
    """Matches, except for the copies that Jupyter and macOS leave beside an LMS's files."""
    return [
        (file, match)
        for file in files
        if (match := pattern.search(file.name))
        and not JUNK.search(file.name[: match.start() + 1] + match[0].lstrip("/").split("/")[0])
    ]


def _moodle(files: Sequence[File]) -> Claims:
    for file, match in _matches(MOODLE, files):
        key = "_".join(filter(None, (match["name"], match["id"])))
        student = Person(key, match["name"], "moodle", match["id"] or key)
        yield file.name, Claim((Attempt(student),), match["file"] or file.name)


def _brightspace(files: Sequence[File]) -> Claims:
    for file, match in _matches(BRIGHTSPACE, files):
        half = f"{match['half']}m" if match["half"] else ""
        time = _time(f"{match['day']} {match['hour']}:{match['minute']} {half}")
        student = Person(
            f"{match['name']}_{match['id']}", match["name"], "brightspace", match["id"]
        )
        yield file.name, Claim((Attempt(student, time),), match["file"] or file.name)


def _time(text: str) -> datetime | None:
    """Local time. Without one, as for a date in French, several attempts are put to the TA."""
    try:
        time: datetime = dates.parse(text)
        return time.astimezone().replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None


def _blackboard(files: Sequence[File]) -> Claims:
    matches = _matches(BLACKBOARD, files)
    receipts = {match["who"]: _receipt(file) for file, match in matches if not match["file"]}
    # Both the title and a username may hold `_`. Without a receipt, the title is what all share.
    shared = os.path.commonprefix([match["who"] for _, match in matches])  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    for file, match in matches:
        name, username = receipts.get(match["who"]) or (match["who"].removeprefix(title),) * 2
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        student = Person(username, name, "blackboard", username)
        yield file.name, Claim((Attempt(student, time),), match["file"] or "")


def _receipt(file: File) -> tuple[str, str] | None:
    """The name and username on the first line of Blackboard's receipt."""
    try:
        text = file.read().decode(errors="replace") if file.size < 2**20 else ""
    except Unreadable:
        return None
    match = RECEIPT.match(text)
    if match and f"_{match['username']}_attempt_" in file.name:
        return match["name"], match["username"]
    return None


def _canvas(files: Sequence[File]) -> Claims:
    by_folder = defaultdict(list)
    for file, match in _matches(CANVAS, files):
        by_folder[file.name[: match.start()]].append((file, match))
    for folder, matches in by_folder.items():
        # A student's own `lab_1_2_final.ipynb` fits the pattern too.
        lone = len({match["anon"] or match["name"] for _, match in matches}) < 2
        if folder and lone and not PurePosixPath(folder).name.lower().startswith("submissions"):
            continue
        doubtful = _not_canvas_ids([match for _, match in matches])
        for file, match in matches:
            if match["id"] not in doubtful:
                key = match["anon"] or f"{match['name']}_{match['id']}"
                student = Person(key, match["name"] or key, "canvas", match["id"] or key)
                late = bool(match["late"] or match["anon_late"])
                attempt = Attempt(student, number=int(match["attachment"] or 0), late=late)
                yield file.name, Claim((attempt,), match["file"] or file.name.rsplit("_")[-1])


def _not_canvas_ids(matches: list[re.Match[str]]) -> set[str]:
    """In `ann_2025_10_3.ipynb` or `lab_2025_1_ann.ipynb`, an id that would merge two students.

    In one download a user has one name, and an attachment is one file.
    """
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    for match in matches:
        if match["id"]:
            seen[match["id"], "name"].add(match["name"])
            seen[match["id"], match["attachment"]].add(
                re.split(r"[./]| \(", match["file"] or "")[0]
            )
    return {user for (user, _), values in seen.items() if len(values) > 1}


def _gradescope(files: Sequence[File]) -> Claims:
    attempts: dict[str, tuple[Attempt, ...]] = {}
    for index in files:
        folder = index.name.removesuffix(GRADESCOPE_INDEX)
        # One inside a submission is a student's file, and says nothing of who anyone is.
        if folder != index.name and re.fullmatch(r"([^/]+/)*", folder):
            beside = rf"{re.escape(folder)}submission_\d+/"
            if not re.search(r"(^|/)submission_\d+/", folder) and any(
                re.match(beside, file.name) for file in files
            ):
                attempts |= {folder + key: value for key, value in _submitters(index).items()}
    for file in files if attempts else ():
        match = re.search(r"(^|/)submission_\d+(?=/)", file.name)
        if match and (own := attempts.get(file.name[: match.end()])):
            yield file.name, Claim(own, file.name[match.end() + 1 :] or file.name)


def _submitters(index: File) -> dict[str, tuple[Attempt, ...]]:
    """Every member of a group gets the group's submission."""
    # The base loaders leave every value as text, so an id such as 0071 keeps its zeros.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        return {
            folder: tuple(
                _submitter(each, entry.get(":created_at")) for each in entry[":submitters"]
            )
            for folder, entry in yaml.load(index.read(), loader).items()
        }
    except (Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{index.name} does not say who handed in what ({error}). Export it again."
        ) from error


def _submitter(person: dict[str, str], created: str | None) -> Attempt:
    known_by = person.get(":sid") or person[":email"]
    name = person.get(":name") or known_by
    time = _time(created or "")
    return Attempt(Person(f"{name}_{known_by}", name, "gradescope", known_by), time)
