"""The plain facts that every LMS's module gives, from a download, a table or an API.

The gradebook stores these, and knows nothing else of any LMS. A time has a zone only if the LMS
gave one.
"""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True, slots=True)
class Lms:
    """How one LMS differs from the others, as far as grades depend on it."""

    # As it is stored, and as a message spells it.
    name: str
    title: str
    # Whether an id holds for one assignment only. In another it may be someone else's, or a team's.
    ids_per_assignment: bool = False
    # Whether its ids are the university's own, so that any gradebook may have them.
    portable_ids: bool = False
    # Whether it may have a late policy of its own, so that a penalty of ours would count twice.
    deducts_for_lateness: bool = False
    # Whether a grade may pass the assignment's points.
    takes_bonus: bool = True
    # Whether a group's work comes under the group's name, with the id of one member.
    groups_use_a_members_id: bool = False
    # Whether a download runs a name's parts together, as in `hoppergrace`.
    joins_names: bool = False
    # What starts an id that hides who someone is. Its owner has a real one too.
    anonymous_prefix: str = ""
    # What starts the id of a team's member, where a team may have the same number.
    member_prefix: str = ""
    # What a TA can do where its download does not say whether work is late.
    how_to_get_times: str = ""

    def is_anonymous(self, lms_id: str) -> bool:
        return bool(self.anonymous_prefix) and lms_id.startswith(self.anonymous_prefix)


@dataclass(frozen=True, slots=True)
class Identity:
    """Who an LMS, a roster or a folder's name says that someone is."""

    # What to call them in the tables, if they are new.
    key: str
    name: str
    # The `Lms.name`, and that LMS's id for them. Both are empty for a plain folder or list.
    lms: str = ""
    lms_id: str = ""
    # Whatever else names them alone: email addresses, user names and student numbers.
    aliases: tuple[str, ...] = ()
    section: str = ""


@dataclass(frozen=True, slots=True)
class Lateness:
    """How late the LMS says that work is, after any extension that it knows of.

    An LMS may round, so this is a range. If its ends earn different grades, only the TA can say.
    """

    least: timedelta
    # None if there is no bound.
    most: timedelta | None


ON_TIME = Lateness(timedelta(0), timedelta(0))
LATE_BY_AN_UNKNOWN_AMOUNT = Lateness(timedelta(minutes=1), None)


def least_late(*told: Lateness | None) -> Lateness | None:
    """An LMS takes lateness back when a student is given more time, and never without cause."""
    return min(filter(None, told), key=lambda lateness: lateness.least, default=None)


@dataclass(frozen=True, slots=True)
class Label:
    """What an LMS says of one file."""

    # Whose the file is; nobody's if it is about the whole class.
    students: tuple[Identity, ...]
    # The name that they gave it; empty for a file that the LMS added, such as a receipt.
    name: str
    # The folder that the download starts in: empty, or ending with `/`.
    folder: str = ""
    # When it was handed in.
    time: datetime | None = None
    # The zone of `time` as the LMS wrote it, such as `PST` or `+08`, if that has yet to be read.
    zone_name: str = ""
    # Where there is no time, the LMS's number for the file, which is higher for a later one.
    number: int = 0
    # None if the LMS does not say, and it is left to `time` and the due time.
    lateness: Lateness | None = None
    # Whether the LMS gives only the latest attempt, so that the files' own times tell the order.
    ordered_by_file_time: bool = False
    # The LMS's name for the assignment that it was handed in to, which few downloads give.
    assignment: str = ""


@dataclass(frozen=True, slots=True)
class Status:
    """What an LMS says now of one student's part in one assignment. A later one replaces it."""

    # Of their latest attempt in that LMS. Both are None where it does not say, or there is none.
    time: datetime | None = None
    lateness: Lateness | None = None
    # The student's own due time, with any extension.
    due: datetime | None = None
    # Whether the latest attempt has not been submitted, or was reopened. It waits for the TA.
    draft: bool = False
    excused: bool = False


@dataclass(frozen=True, slots=True)
class Enrolment:
    """One student in a list of the class: a roster, a list of groups, a worksheet or an API's."""

    student: Identity
    group: str = ""
    # None if the list is not about one assignment.
    status: Status | None = None


def folded(name: str) -> str:
    """Give a name as a file system that ignores case and Unicode form sees it."""
    return unicodedata.normalize("NFC", name).casefold()


def bare(name: str) -> str:
    """Give only a name's letters and digits, which is about what a download keeps of it."""
    return re.sub(r"[\W_]", "", folded(name)) or name


def simplify(text: str) -> str:
    """Drop case, spaces and punctuation. Numbers stay apart: `1.2` is not `12`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\W_]+", " ", folded(text)))


def simplify_id(text: str) -> str:
    """Drop what an LMS puts before an id, and undo what a spreadsheet does to a number."""
    text = folded(text).strip().removeprefix("#")
    number = re.fullmatch(r"(?:participant\s*)?(\d+|\d{1,3}(?:[,.\s']\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]).lstrip("0") or "0" if number else text


def spell_as_downloads(name: str) -> set[str]:
    """Give what a download may make of a person's or a group's name, in `bare` form."""
    return {bare(name), bare(html.escape(name, quote=False))}


def find_clash(members: Iterable[tuple[str, str]]) -> str:
    """Tell of a student in two groups, or two groups that a download would name alike, if any."""
    group_of: dict[str, str] = {}
    spelt: dict[str, str] = {}
    for member, group in members:
        if group and (alike := spelt.setdefault(bare(group), group)) != group:
            return f"A download can't tell `{group}` from `{alike}`."
        if group and (other := group_of.setdefault(member, group)) != group:
            return f"`{member}` is in two groups, `{other}` and `{group}`."
    return ""


def look_alike(one: str, other: str) -> bool:
    """Say whether two names are the same but for order, or for a part that one of them lacks."""
    first, second = (set(re.findall(r"[^\W_]+", folded(name))) for name in (one, other))
    return sorted(bare(one)) == sorted(bare(other)) or first <= second or second <= first
