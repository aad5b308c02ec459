"""The course's rules on due times, attempts and groups, as `policy.yaml` states them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args

import yaml

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import enrol_name
from autograder.classroom.gradebook.records import format_number
from autograder.classroom.gradebook.times import read_length, read_time, read_zone
from autograder.classroom.lms.facts import find_clash, spell_as_downloads
from autograder.classroom.lms.formats import LOADER
from autograder.disk import replacing
from autograder.errors import UserError

T = TypeVar("T")
Counts = Literal["latest", "best", "latest on time"]
Nodes = dict[str, yaml.Node]
POLICY_FILE = "policy.yaml"
FIRST_TEXT = Path(__file__).with_name(POLICY_FILE).read_text()
ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
COMMENT = re.compile(r"(^|\s)#")
# YAML wants plain spaces in an indent and after its signs. Text pasted from a page has others.
LAYOUT_SPACES = re.compile(r"(^|[:,-])[ \xa0]+", re.M)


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
        return _parse_policy(book.setting("policy") if text is None else text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        advice = getattr(error, "problem", "This is not text. Save the file as UTF-8.")
        advice += "" if isinstance(error, _Slip) else ". Check the indent and `:`."
        where = f"{book.folder / POLICY_FILE}, line {mark.line + 1 if mark else 1}"
        raise UserError(f"{where}: {advice}") from None


def read_policy_file(book: Gradebook) -> str:
    """Give the file's text or, if it has been lost, the one that was last applied."""
    try:
        return (book.folder / POLICY_FILE).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return book.setting("policy") or FIRST_TEXT
    except UnicodeError:
        raise UserError(f"Save {book.folder / POLICY_FILE} as UTF-8.") from None


def store_policy(book: Gradebook, text: str) -> None:
    """Make this the policy that applies, unless it is faulty. Then call `grades.recount`."""
    for rules in read_policy(book, text).assignments.values():
        for member in rules.group_of:
            enrol_name(book, member)
    book.save("settings", name="policy", value=text)


def save_policy_file(book: Gradebook) -> None:
    """Write the policy that applies to its file, unless that has this text already."""
    path, text = book.folder / POLICY_FILE, book.setting("policy")
    if not path.exists() or text != read_policy_file(book):
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")


class _PlainDumper(yaml.SafeDumper):
    """Writes text without quotes, as it is read, and a group's members on one line."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


def edit_policy(book: Gradebook, changes: Mapping[str, Mapping[str, Any]]) -> str:
    """Give the file's text with these assignments' settings. `extensions` add to those that it has."""
    read_policy(book, text := read_policy_file(book))
    before, after = (_name_settings(yaml.load(_tidy_spaces(text), LOADER)) for _ in range(2))
    for name, settings in changes.items():
        assignments = after["assignments"] = after.get("assignments") or {}
        own = _name_settings(assignments.get(name))
        assignments[name] = {**own, **settings}
        if "extensions" in settings:
            assignments[name]["extensions"] = (own.get("extensions") or {}) | settings["extensions"]
    if after == before:
        return text
    # YAML's writer knows nothing of comments, so they move to the top, each with its line.
    lines = [line.strip() for line in text.splitlines() if COMMENT.search(line)]
    comments = "".join(f"{line}\n" if line[0] == "#" else f"# {line}\n" for line in lines)
    return (
        f"{comments}\n{yaml.dump(after, None, _PlainDumper, sort_keys=False, allow_unicode=True)}"
    )


def _tidy_spaces(text: str) -> str:
    return LAYOUT_SPACES.sub(lambda match: match[0].replace("\xa0", " "), text.expandtabs(2))


def _name_settings(settings: Mapping[str, T] | None) -> dict[str, T]:
    return {re.sub(r"[\s-]", "_", name.lower()): it for name, it in (settings or {}).items()}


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


class _Slip(yaml.MarkedYAMLError):
    """A mistake in a file that is sound YAML."""

    def __init__(self, node: yaml.Node, advice: str) -> None:
        super().__init__(problem=advice, problem_mark=node.start_mark)


@lru_cache(maxsize=2)
def _parse_policy(text: str) -> Policy:
    """Read the text as YAML's nodes, which know their lines."""
    top = yaml.compose(_tidy_spaces(text), LOADER)
    default, rest = _read_settings(top, Rules(), "slip_days", "extra_time", "assignments")
    assignments, extra_time = (_entries(rest.get(name)) for name in ("assignments", "extra_time"))
    return Policy(
        default,
        {name: _read_rules(node, default) for name, node in assignments.items()},
        _read_value(rest["slip_days"], _read_slip_days) if "slip_days" in rest else 0,
        {who: _read_value(node, read_length) for who, node in extra_time.items()},
    )


def _read_settings(node: yaml.Node | None, rules: Rules, *others: str) -> tuple[Rules, Nodes]:
    """Give the rules with the shared settings that a node has, and its `others`, still to be read."""
    known, given = (*SHARED, *others), _name_settings(_entries(node))
    for name in (name for name in given if name not in known):
        raise _Slip(given[name], f"`{name}` is no setting here. There are: {', '.join(known)}.")
    given = {name: value for name, value in given.items() if value.value != ""}
    shared = {name: _read_value(given[name], SHARED[name]) for name in given if name in SHARED}
    return replace(rules, **shared), given


def _read_rules(node: yaml.Node, default: Rules) -> Rules:
    rules, rest = _read_settings(node, default, "due", "extensions", "groups")
    due = _read_value(rest["due"], partial(read_time, zone=rules.zone)) if "due" in rest else None
    read = partial(read_time, zone=rules.zone or (due.tzinfo if due else None))
    times = {who: _read_value(time, read) for who, time in _entries(rest.get("extensions")).items()}
    return replace(rules, due=due, extensions=times, groups=_read_groups(rest.get("groups")))


def _read_groups(node: yaml.Node | None) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for name, listed in _entries(node).items():
        if not isinstance(listed, yaml.SequenceNode):
            raise _Slip(listed, "List the members in brackets, as in [ann, bob].")
        groups[name] = tuple(dict.fromkeys(map(_read_name, listed.value)))
    if node and (problem := find_clash((who, name) for name in groups for who in groups[name])):
        raise _Slip(node, problem)
    return groups


def _entries(node: yaml.Node | None) -> Nodes:
    if node is None or node.value == "":
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _Slip(node, "Write `name: value` here, one to a line, with a space after the `:`.")
    entries: Nodes = {}
    for key, value in node.value:
        if entries.setdefault(name := _read_name(key), value) is not value:
            raise _Slip(key, f"`{name}` is given twice.")
    return entries


def _read_name(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _Slip(node, "Give one value here.")
    return str(node.value.strip())


def _read_value(node: yaml.Node, read: Callable[[str], T]) -> T:
    try:
        return read(" ".join(_read_name(node).split()))
    except ValueError as error:
        raise _Slip(node, str(error)) from None
