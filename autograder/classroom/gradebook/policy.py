"""The course's rules on due times, attempts and groups, as `policy.yaml` states them."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import yaml

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import enrol_name
from autograder.classroom.gradebook.times import read_length, read_time, read_zone
from autograder.classroom.lms.facts import find_clash, spell_as_downloads
from autograder.classroom.lms.formats import LOADER
from autograder.disk import replacing
from autograder.errors import UserError

T = TypeVar("T")
Counts = Literal["latest", "best", "latest on time"]
POLICY_FILE = "policy.yaml"
FIRST_TEXT = Path(__file__).with_name(POLICY_FILE).read_text()
# The settings that the whole folder or one assignment can have.
SHARED = ("counts", "late_penalty", "penalty_cap", "grace", "cut_off", "penalise_canvas", "zone")
ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
COMMENT = re.compile(r"(^|\s)#")
# YAML wants plain spaces in an indent and after its signs. Text pasted from a page has others.
LAYOUT_SPACES = re.compile(r"(^|[:,-])[ \xa0]+", re.M)


@dataclass(frozen=True)
class Penalty:
    """The share of the possible points that late work loses, once or for each day begun."""

    share: float = 0
    per_day: bool = False

    def describe(self, cap: float) -> str:
        rate = f"{100 * self.share:g}%{' per day' * self.per_day}"
        limit = f", up to {100 * cap:g}%" if cap < 1 else ""
        return rate + limit if self.share else ""


@dataclass(frozen=True)
class Rules:
    """The whole policy, or one assignment's. The fields are named as the file's settings are."""

    counts: Counts = "latest"
    late_penalty: Penalty = field(default_factory=Penalty)
    penalty_cap: float = 1
    grace: timedelta = timedelta(0)
    cut_off: timedelta | None = None
    # Whether to penalise work from an LMS that may deduct for lateness by itself.
    penalise_canvas: bool = False
    zone: tzinfo | None = None
    slip_days: int = 0
    # What is added to each of a student's due times.
    extra_time: dict[str, timedelta] = field(default_factory=dict)
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    # Members' keys, by the group's name.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    assignments: dict[str, "Rules"] = field(default_factory=dict)

    def rules(self, assignment: str) -> "Rules":
        return self.assignments.get(assignment, self)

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


def read_policy(book: Gradebook, text: str | None = None) -> Rules:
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
    """Writes text without quotes, as it is read."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


def edit_policy(book: Gradebook, changes: Mapping[str, Mapping[str, Any]]) -> str:
    """Give the file's text with these assignments' settings. `extensions` add to those that it has."""
    read_policy(book, text := read_policy_file(book))
    before = _name_settings(yaml.load(_tidy_spaces(text), LOADER))
    after = deepcopy(before)
    for name, settings in changes.items():
        assignments = after["assignments"] = after.get("assignments") or {}
        own = _name_settings(assignments.get(name))
        # Each gets a copy, or YAML would write a reference to the first.
        assignments[name] = {**own, **deepcopy(settings)}
        if "extensions" in settings:
            assignments[name]["extensions"] = (own.get("extensions") or {}) | settings["extensions"]
    if after == before:
        return text
    # YAML's writer knows nothing of comments, so they move to the top, each with its line.
    lines = [line.strip() for line in text.splitlines() if COMMENT.search(line)]
    comments = "".join(f"{line}\n" if line[0] == "#" else f"# {line}\n" for line in lines)
    body = yaml.dump(after, Dumper=_PlainDumper, sort_keys=False, allow_unicode=True)
    return f"{comments}\n{body}"


def _tidy_spaces(text: str) -> str:
    return LAYOUT_SPACES.sub(lambda match: match[0].replace("\xa0", " "), text.expandtabs(2))


def _name_settings(settings: Mapping[str, T] | None) -> dict[str, T]:
    return {re.sub(r"[\s-]", "_", name.lower()): it for name, it in (settings or {}).items()}


class _Slip(yaml.MarkedYAMLError):
    """A mistake in a file that is sound YAML."""

    def __init__(self, node: yaml.Node, advice: str) -> None:
        super().__init__(problem=advice, problem_mark=node.start_mark)


@lru_cache(maxsize=2)
def _parse_policy(text: str) -> Rules:
    """Read the text as YAML's nodes, which know their lines."""
    top = yaml.compose(_tidy_spaces(text), LOADER)
    return _read_rules(top, Rules(), (*SHARED, "slip_days", "extra_time", "assignments"))


def _read_rules(node: yaml.Node | None, rules: Rules, known: Sequence[str]) -> Rules:
    """Add a node's settings to the rules, in the order of `known`, so one may rest on another."""
    given = _name_settings(_entries(node))
    for name in sorted(given.keys() - known):
        raise _Slip(given[name], f"`{name}` is no setting here. There are: {', '.join(known)}.")
    for name in known:
        if name in given and given[name].value != "":
            rules = replace(rules, **{name: _read_setting(name, given[name], rules)})
    return rules


def _read_setting(name: str, node: yaml.Node, rules: Rules) -> Any:
    if name == "assignments":
        known = (*SHARED, "due", "extensions", "groups")
        return {title: _read_rules(own, rules, known) for title, own in _entries(node).items()}
    if name == "groups":
        return _read_groups(node)
    if name in ("extensions", "extra_time"):
        each = "due" if name == "extensions" else "length"
        return {who: _read_setting(each, own, rules) for who, own in _entries(node).items()}
    try:
        return _read_value(name, " ".join(_read_name(node).split()), rules)
    except ValueError as error:
        raise _Slip(node, str(error)) from None


def _read_value(name: str, text: str, rules: Rules) -> object:
    """Read the text of one setting. Raises ValueError, with a sentence for the user."""
    words = text.lower()
    match name:
        case "late_penalty" | "penalty_cap" | "grace" | "cut_off" | "slip_days" if words == "none":
            return getattr(Rules(), name)
        case "late_penalty":
            share, per_day = re.subn(r" ?(per|a|each|/) ?day$", "", words)
            advice = "penalty as `none`, `10%` or `10% per day`"
            return Penalty(_read_share(share, advice), bool(per_day))
        case "penalty_cap":
            return _read_share(words, "cap as `30%`")
        case "counts":
            if (counts := re.sub(r"[-_ ]+", " ", words)) not in get_args(Counts):
                raise ValueError(f"`counts` is one of: {', '.join(get_args(Counts))}.")
            return counts
        case "penalise_canvas":
            if words not in ANSWERS:
                raise ValueError("Write `yes` or `no`.")
            return ANSWERS[words]
        case "slip_days":
            if not (days := re.fullmatch(r"(\d{1,3})( days?)?", words)):
                raise ValueError("Write `slip_days` as a whole number, such as 3.")
            return int(days[1])
        case "zone":
            return read_zone(text)
        case "due":
            return read_time(text, rules.zone or (rules.due.tzinfo if rules.due else None))
    return read_length(text)


def _read_share(text: str, advice: str) -> float:
    match = re.fullmatch(r"0|(\d+(?:[.,]\d+)?) ?%", text)
    if not match or (percent := float((match[1] or "0").replace(",", "."))) > 100:
        raise ValueError(f"Write the {advice}, up to 100%.")
    return percent / 100


def _read_groups(node: yaml.Node) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for name, listed in _entries(node).items():
        if not isinstance(listed, yaml.SequenceNode):
            raise _Slip(listed, "List the members in brackets, as in [ann, bob].")
        groups[name] = tuple(dict.fromkeys(map(_read_name, listed.value)))
    if problem := find_clash((who, name) for name in groups for who in groups[name]):
        raise _Slip(node, problem)
    return groups


def _entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if node is None or node.value == "":
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _Slip(node, "Write `name: value` here, one to a line, with a space after the `:`.")
    entries: dict[str, yaml.Node] = {}
    for key, value in node.value:
        if entries.setdefault(name := _read_name(key), value) is not value:
            raise _Slip(key, f"`{name}` is given twice.")
    return entries


def _read_name(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _Slip(node, "Give one value here.")
    return str(node.value.strip())
