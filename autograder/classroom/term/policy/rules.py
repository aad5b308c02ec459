"""The course's rules on due times, attempts and groups, as `policy.yaml` states them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Literal, TypeVar, cast, get_args

import yaml

from autograder.classroom.results.records import bare
from autograder.classroom.term.policy.times import EXAMPLE, read_time, read_zone

T = TypeVar("T")
Counts = Literal["latest", "best", "latest on time"]
PENALTY = re.compile(r"(?:none|0|(\d+(?:[.,]\d+)?) ?%( ?(?:per|a|each|/) ?day)?)", re.I)
ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
SHARED = ("counts", "late_penalty", "penalise_canvas", "zone")


class PolicyError(ValueError):
    """Its text starts with the line."""


@dataclass(frozen=True)
class AssignmentPolicy:
    """For one assignment."""

    counts: Counts = "latest"
    # The share of the possible points that late work loses, once or for each day begun.
    penalty: float = 0
    per_day: bool = False
    # Canvas has a late policy of its own, and both together would deduct twice.
    penalise_canvas: bool = False
    zone: tzinfo | None = None
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    # Members' keys, by the group's name.
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def group_of(self) -> dict[str, str]:
        return {member: group for group, members in self.groups.items() for member in members}

    @cached_property
    def bare_groups(self) -> set[str]:
        return set(map(bare, self.groups))


@dataclass(frozen=True)
class Policy:
    default: AssignmentPolicy = field(default_factory=AssignmentPolicy)
    assignments: dict[str, AssignmentPolicy] = field(default_factory=dict)

    def rules(self, assignment: str) -> AssignmentPolicy:
        return self.assignments.get(assignment, self.default)


def parse_policy(text: str) -> Policy:
    settings = _settings(_compose(text), (*SHARED, "assignments"))
    default = _shared(settings, AssignmentPolicy())
    own = {name: _rules(node, default) for name, node in _entries(settings.get("assignments"))}
    return Policy(default, own)


def _compose(text: str) -> yaml.Node | None:
    """Nodes know their lines, and keep an id such as 0071 or a time as the text that was typed."""
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        return yaml.compose(with_plain_spaces(text), loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PolicyError(f"line {line}: {error.problem}. Check the indent and `:`.") from None
    except yaml.YAMLError:
        raise PolicyError("line 1: this is not text. Save the file as UTF-8.") from None


def with_plain_spaces(text: str) -> str:
    """YAML refuses tabs, and the no-break spaces that come with text pasted from a page."""
    return text.expandtabs(2).replace("\xa0", " ")


def setting_name(text: str) -> str:
    return re.sub(r"[ -]", "_", text.lower())


def _shared(settings: dict[str, yaml.Node], rules: AssignmentPolicy) -> AssignmentPolicy:
    if node := settings.get("counts"):
        rules = replace(rules, counts=_value(node, _counts))
    if node := settings.get("late_penalty"):
        penalty, per_day = _value(node, _penalty)
        rules = replace(rules, penalty=penalty, per_day=per_day)
    if node := settings.get("penalise_canvas"):
        rules = replace(rules, penalise_canvas=_value(node, _yes_or_no))
    if node := settings.get("zone"):
        rules = replace(rules, zone=_value(node, read_zone))
    return rules


def _rules(node: yaml.Node, default: AssignmentPolicy) -> AssignmentPolicy:
    settings = _settings(node, (*SHARED, "due", "extensions", "groups"))
    rules = _shared(settings, default)
    due = _time(settings["due"], rules.zone) if "due" in settings else None
    zone = rules.zone or (due.tzinfo if due else None)
    extensions = {who: _time(it, zone) for who, it in _entries(settings.get("extensions"))}
    groups = _groups(settings.get("groups"))
    return replace(rules, zone=zone, due=due, extensions=extensions, groups=groups)


def _groups(node: yaml.Node | None) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    names: set[str] = set()
    members: set[str] = set()
    for name, listed in _entries(node):
        if not isinstance(listed, yaml.SequenceNode):
            raise _error(listed, "List the members in brackets, as in [ann, bob].")
        groups[name] = tuple(dict.fromkeys(_value(each, str) for each in listed.value))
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
        if (name := _value(key, str)) in seen:
            raise _error(key, f"`{name}` is given twice.")
        seen.add(name)
        yield name, value


def _settings(node: yaml.Node | None, known: tuple[str, ...]) -> dict[str, yaml.Node]:
    settings = {}
    for name, value in _entries(node):
        if setting_name(name) not in known:
            raise _error(value, f"`{name}` is no setting here. There are: {', '.join(known)}.")
        if value.value != "":
            settings[setting_name(name)] = value
    return settings


def _value(node: yaml.Node, read: Callable[[str], T]) -> T:
    if not isinstance(node, yaml.ScalarNode):
        raise _error(node, "Give one value here.")
    try:
        return read(node.value.strip())
    except ValueError as error:
        raise _error(node, str(error)) from None


def _time(node: yaml.Node, zone: tzinfo | None) -> datetime:
    time = _value(node, lambda text: read_time(text, zone))
    if time.tzinfo is None:
        raise _error(node, f"Give the time's zone, as in {EXAMPLE}, or set `zone`.")
    return time


def _counts(text: str) -> Counts:
    if (counts := re.sub(r"[-_ ]+", " ", text.lower())) not in get_args(Counts):
        raise ValueError(f"`counts` is one of: {', '.join(get_args(Counts))}.")
    return cast(Counts, counts)


def _penalty(text: str) -> tuple[float, bool]:
    match = PENALTY.fullmatch(text)
    if not match or (percent := float((match[1] or "0").replace(",", "."))) > 100:
        raise ValueError("Write the penalty as `none`, `10%` or `10% per day`, up to 100%.")
    return percent / 100, bool(match[2])


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ANSWERS:
        raise ValueError("Write `yes` or `no`.")
    return ANSWERS[text.lower()]


def _error(node: yaml.Node, advice: str) -> PolicyError:
    return PolicyError(f"line {node.start_mark.line + 1}: {advice}")
