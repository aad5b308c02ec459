"""Read a list of groups: Canvas's export of a group set, a Moodle worksheet, or two columns."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.lms import canvas, moodle
from autograder.classroom.results.records import Person, bare
from autograder.classroom.results.store import Store
from autograder.errors import UserError

LARGEST_BYTES = 10 * 2**20
# Headings, without case, spaces or punctuation. The first that a file has is used.
GROUP = ("groupname", "group", "teamname", "team")
STUDENT = ("student", "member", "loginid", "username", "userid", "id", "name", "fullname")
_Fields = dict[str, str]


@dataclass(frozen=True)
class GroupMember:
    group: str
    student: Person
    # What a plain folder of theirs may be named.
    other_keys: tuple[str, ...]


def read_groups(path: Path) -> list[GroupMember]:
    members: dict[str, GroupMember] = {}
    spelt: dict[str, str] = {}
    for line, row in _rows(path):
        if not (group := _first(row, GROUP)):
            continue
        if not (student := _student(row)):
            raise UserError(f"{path}, line {line}: the member of {group} is not named.")
        if (alike := spelt.setdefault(bare(group), group)) != group:
            raise UserError(f"{path}, line {line}: a download can't tell {group} from {alike}.")
        member = GroupMember(group, student, tuple(row[key] for key in STUDENT if row.get(key)))
        if (other := members.setdefault(student.key, member).group) != group:
            raise UserError(f"{path}, line {line}: {student.name} is in {other} and in {group}.")
    if not members:
        raise UserError(f"{path} puts nobody in a group.")
    return list(members.values())


def enrol_members(store: Store, members: Iterable[GroupMember]) -> dict[str, list[str]]:
    """The members' keys, by group. Those who have handed in nothing themselves are new."""
    groups = defaultdict(list)
    for member in members:
        person = member.student
        known = [store.student(person.key), *map(store.student, member.other_keys)]
        # A Moodle team may have the same number as a participant.
        same_id = store.with_id(person.lms, person.lms_id) if person.lms == "canvas" else []
        found = next(filter(None, [*same_id, *known]), None)
        # A file that was emailed under this key came before any word from the LMS.
        if found is None or (found.key == person.key and not found.lms):
            found = store.enrol(person)
        groups[member.group].append(found.key)
    return dict(groups)


def _student(row: _Fields) -> Person | None:
    if user := _number(row.get("canvasuserid", "")):
        return canvas.student(row.get("name") or _first(row, STUDENT), user)
    if (participant := _number(row.get("identifier", ""))) and row.get("fullname"):
        return moodle.student(row["fullname"], participant)
    name = _first(row, STUDENT)
    return Person(name, name) if name else None


def _number(text: str) -> str:
    """Without Moodle's word before it, or what a spreadsheet adds."""
    match = re.fullmatch(r"\D*(\d+)(\.0+)?", re.sub(r"[,\s]", "", text))
    return match[1] if match else ""


def _first(row: _Fields, headings: tuple[str, ...]) -> str:
    return next((row[heading] for heading in headings if heading in row), "")


def _rows(path: Path) -> list[tuple[int, _Fields]]:
    """With their lines. The separator is the one under which some row reads as the headings."""
    if path.stat().st_size > LARGEST_BYTES:
        raise UserError(f"{path} is over {LARGEST_BYTES // 2**20} MB, so it is no list of groups.")
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            for cells in reader:
                headings = [bare(cell) for cell in cells]
                has_student = {*STUDENT, "canvasuserid"}.intersection(headings)
                if has_student and set(GROUP).intersection(headings):
                    rows = ((reader.line_num, map(str.strip, cells)) for cells in reader)
                    found = [(line, dict(zip(headings, it, strict=False))) for line, it in rows]
                    return [it for it in found if bare(_first(it[1], GROUP)) not in GROUP]
    except (UnicodeError, csv.Error):
        raise UserError(f"{path} can't be read. Save it as CSV UTF-8.") from None
    raise UserError(
        f"{path} needs the headings `group` and `student`. Canvas's export of a group set and "
        "Moodle's worksheet for a team assignment work as they are."
    )
