"""The course's rules on due times, attempts and groups, as `policy.yaml` states them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeVar, cast, get_args

import yaml

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import format_number
from autograder.classroom.gradebook.times import EXAMPLE, read_length, read_time, read_zone
from autograder.classroom.lms.facts import bare, spell_as_downloads
from autograder.disk import replacing
from autograder.errors import UserError

T = TypeVar("T")
Counts = Literal["latest", "best", "latest on time"]
POLICY_FILE = "policy.yaml"
FIRST_TEXT = """\
# The rules for this results folder. After an edit, run `smac grade --out` with this folder.
#
# counts: latest, best or latest on time
# late_penalty: none, 10% or 10% per day (a share of the possible points)
# penalty_cap: 30%
# grace: 15 minutes
# cut_off: 2 days (later work earns nothing)
# penalise_canvas: no or yes (the LMS's own late policy deducts too, if you have set one)
# zone: America/New_York (for times that name no zone)
#
# An assignment can set any of those for itself. These two are for the whole term:
#
# slip_days: 3
# extra_time:
#   leeann_101: 2 days
#
# And these are for one assignment:
#
# assignments:
#   gauss_sums:
#     due: 2027-01-15 17:00 -05:00
#     extensions:
#       leeann_101: 2027-01-18 17:00 -05:00
#     groups:
#       Team A: [leeann_101, roebob_102]

counts: latest
late_penalty: none
"""
ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
COMMENT = re.compile(r"(^|\s)#")
# YAML wants plain spaces in an indent and after its signs. Text pasted from a page has others.
LAYOUT_SPACES = re.compile(r"(^|[:,-])[ \xa0]+", re.M)


class PolicyError(ValueError):
    """Its text starts with the line."""


@dataclass(frozen=True)
class Penalty:
    """The share of the possible points that late work loses, once or for each day begun."""

    share: float = 0
    per_day: bool = False

    def __str__(self) -> str:
        rate = f"{format_number(100 * self.share)}%{' per day' * self.per_day}"
        return rate if self.share else ""


@dataclass(frozen=True)
class Rules:
    """The policy for one assignment. The fields are named as the file's settings are."""

    counts: Counts = "latest"
    late_penalty: Penalty = field(default_factory=Penalty)
    penalty_cap: float = 1
    grace: timedelta = timedelta(0)
    cut_off: timedelta | None = None
    # Whether to penalise work from an LMS that may deduct for lateness by itself.
    penalise_canvas: bool = False
    zone: tzinfo | None = None
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    # Members' keys, by the group's name.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def clock(self) -> tzinfo | None:
        """The zone of an LMS's times that name none. A due time in UTC says nothing of it."""
        if self.zone or not self.due or self.due.tzinfo is UTC:
            return self.zone
        return self.due.tzinfo

    @cached_property
    def group_of(self) -> dict[str, str]:
        return {member: group for group, members in self.groups.items() for member in members}

    @cached_property
    def group_named(self) -> dict[str, str]:
        """Each group, by what a download may make of its name."""
        return {name: group for group in self.groups for name in spell_as_downloads(group)}


@dataclass(frozen=True)
class Policy:
    default: Rules = field(default_factory=Rules)
    assignments: dict[str, Rules] = field(default_factory=dict)
    slip_days: int = 0
    # What is added to each of a student's due times.
    extra_time: dict[str, timedelta] = field(default_factory=dict)

    def rules(self, assignment: str) -> Rules:
        return self.assignments.get(assignment, self.default)


def read_policy(book: Gradebook, text: str | None = None) -> Policy:
    """Give the policy as it was last applied, or else as `text` states it."""
    try:
        return parse_policy(book.setting("policy") if text is None else text)
    except PolicyError as error:
        raise UserError(f"{book.folder / POLICY_FILE}, {error}") from None


def read_policy_file(book: Gradebook) -> str:
    """Give the file's text or, if it has been lost, the one that was last applied."""
    try:
        return (book.folder / POLICY_FILE).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return book.setting("policy") or FIRST_TEXT
    except UnicodeError:
        raise UserError(f"Save {book.folder / POLICY_FILE} as UTF-8.") from None


class _PlainDumper(yaml.SafeDumper):
    """Writes text without quotes, as it is read, and a group's members on one line."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


def edit_policy(text: str, changes: Mapping[str, Mapping[str, object]]) -> str:
    """Set these settings of these assignments. `extensions` are added to those that are there."""
    before, after = _load_document(text), _load_document(text)
    for name, settings in changes.items():
        assignments = after["assignments"] = after.get("assignments") or {}
        own = {_name_setting(key): value for key, value in (assignments.get(name) or {}).items()}
        assignments[name] = {**own, **settings}
        if isinstance(added := settings.get("extensions"), Mapping):
            assignments[name]["extensions"] = {**(own.get("extensions") or {}), **added}
    if after == before:
        return text
    # YAML's writer knows nothing of comments, so they move to the top, each with its line.
    lines = [line.strip() for line in text.splitlines() if COMMENT.search(line)]
    comments = "".join(f"{line}\n" if line[0] == "#" else f"# {line}\n" for line in lines)
    return (
        comments + "\n" + yaml.dump(after, None, _PlainDumper, sort_keys=False, allow_unicode=True)
    )


def write_policy(book: Gradebook, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Make `edit_policy`'s changes in the file. `grades.apply_policy` then gives them effect."""
    text = read_policy_file(book)
    read_policy(book, text)
    save_policy_file(book, edit_policy(text, changes))


def save_policy_file(book: Gradebook, text: str) -> None:
    """Write the policy's file, unless it has this text already. A faulty text is refused."""
    read_policy(book, text)
    path = book.folder / POLICY_FILE
    if not path.exists() or text != read_policy_file(book):
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")


def _load_document(text: str) -> dict[str, Any]:
    document = yaml.load(_tidy_spaces(text), yaml.BaseLoader) or {}
    return {_name_setting(key): value for key, value in document.items()}


def _tidy_spaces(text: str) -> str:
    return LAYOUT_SPACES.sub(lambda match: match[0].replace("\xa0", " "), text.expandtabs(2))


def _name_setting(text: str) -> str:
    return re.sub(r"[\s-]", "_", text.lower())


def _read_counts(text: str) -> Counts:
    if (counts := re.sub(r"[-_ ]+", " ", text.lower())) not in get_args(Counts):
        raise ValueError(f"`counts` is one of: {', '.join(get_args(Counts))}.")
    return cast(Counts, counts)


def _read_share(text: str, advice: str) -> float:
    match = re.fullmatch(r"none|0|(\d+(?:[.,]\d+)?) ?%", text, re.I)
    if not match or (percent := float((match[1] or "0").replace(",", "."))) > 100:
        raise ValueError(f"Write the {advice}, up to 100%.")
    return percent / 100


def _read_penalty(text: str) -> Penalty:
    share, per_day = re.subn(r" ?(per|a|each|/) ?day$", "", text, flags=re.I)
    return Penalty(_read_share(share, "penalty as `none`, `10%` or `10% per day`"), bool(per_day))


def _read_slip_days(text: str) -> int:
    if not (match := re.fullmatch(r"none|(\d{1,3})( days?)?", text, re.I)):
        raise ValueError("Write `slip_days` as a whole number, such as 3.")
    return int(match[1] or 0)


def _read_yes_or_no(text: str) -> bool:
    if text.lower() not in ANSWERS:
        raise ValueError("Write `yes` or `no`.")
    return ANSWERS[text.lower()]


# The settings that the whole folder or one assignment can have.
SHARED: dict[str, Callable[[str], Any]] = {
    "counts": _read_counts,
    "late_penalty": _read_penalty,
    "penalty_cap": lambda text: 1 if text.lower() == "none" else _read_share(text, "cap as `30%`"),
    "grace": lambda text: read_length("0" if text.lower() == "none" else text),
    "cut_off": lambda text: None if text.lower() == "none" else read_length(text),
    "penalise_canvas": _read_yes_or_no,
    "zone": read_zone,
}


@lru_cache(maxsize=2)
def parse_policy(text: str) -> Policy:
    settings = _read_settings(_compose(text), (*SHARED, "slip_days", "extra_time", "assignments"))
    default = _add_shared(settings, Rules())
    slip_days = settings.get("slip_days")
    return Policy(
        default,
        {name: _read_rules(node, default) for name, node in _entries(settings.get("assignments"))},
        _read_value(slip_days, _read_slip_days) if slip_days else 0,
        {who: _read_value(node, read_length) for who, node in _entries(settings.get("extra_time"))},
    )


def _compose(text: str) -> yaml.Node | None:
    """Parse YAML into nodes, which know their lines and keep `0071` or a time as it was typed."""
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        return yaml.compose(_tidy_spaces(text), loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PolicyError(f"line {line}: {error.problem}. Check the indent and `:`.") from None
    except yaml.YAMLError:
        raise PolicyError("line 1: this is not text. Save the file as UTF-8.") from None


def _add_shared(settings: Mapping[str, yaml.Node], rules: Rules) -> Rules:
    given = {name: _read_value(settings[name], SHARED[name]) for name in settings if name in SHARED}
    return replace(rules, **given)


def _read_rules(node: yaml.Node, default: Rules) -> Rules:
    settings = _read_settings(node, (*SHARED, "due", "extensions", "groups"))
    rules = _add_shared(settings, default)
    due = _read_moment(settings["due"], rules.zone) if "due" in settings else None
    zone = rules.zone or (due.tzinfo if due else None)
    extensions = {
        who: _read_moment(time, zone) for who, time in _entries(settings.get("extensions"))
    }
    return replace(
        rules, due=due, extensions=extensions, groups=_read_groups(settings.get("groups"))
    )


def _read_groups(node: yaml.Node | None) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    names: set[str] = set()
    members: set[str] = set()
    for name, listed in _entries(node):
        if not isinstance(listed, yaml.SequenceNode):
            raise _error(listed, "List the members in brackets, as in [ann, bob].")
        groups[name] = tuple(dict.fromkeys(map(_read_name, listed.value)))
        if twice := members.intersection(groups[name]):
            raise _error(listed, f"`{min(twice)}` is in two groups.")
        if bare(name) in names:
            raise _error(listed, f"A download can't tell `{name}` from another group's name.")
        names.add(bare(name))
        members.update(groups[name])
    return groups


def _entries(node: yaml.Node | None) -> Iterator[tuple[str, yaml.Node]]:
    if node is None or node.value == "":
        return
    if not isinstance(node, yaml.MappingNode):
        raise _error(node, "Write `name: value` here, one to a line, with a space after the `:`.")
    seen = set()
    for key, value in node.value:
        if (name := _read_name(key)) in seen:
            raise _error(key, f"`{name}` is given twice.")
        seen.add(name)
        yield name, value


def _read_settings(node: yaml.Node | None, known: tuple[str, ...]) -> dict[str, yaml.Node]:
    settings = {}
    for name, value in _entries(node):
        if _name_setting(name) not in known:
            raise _error(value, f"`{name}` is no setting here. There are: {', '.join(known)}.")
        if value.value != "":
            settings[_name_setting(name)] = value
    return settings


def _read_name(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _error(node, "Give one value here.")
    return str(node.value.strip())


def _read_value(node: yaml.Node, read: Callable[[str], T]) -> T:
    text = " ".join(_read_name(node).split())
    try:
        return read(text)
    except ValueError as error:
        raise _error(node, str(error)) from None


def _read_moment(node: yaml.Node, zone: tzinfo | None) -> datetime:
    moment = _read_value(node, lambda text: read_time(text, zone))
    if moment.tzinfo is None:
        raise _error(node, f"Give the time's zone, as in {EXAMPLE}, or set `zone`.")
    return moment


def _error(node: yaml.Node, advice: str) -> PolicyError:
    return PolicyError(f"line {node.start_mark.line + 1}: {advice}")
