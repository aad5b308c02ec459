"""Read `policy.yaml`, and add to it what the command line says."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import yaml

from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import replacing_text
from autograder.classroom.term.policy.rules import (
    Policy,
    PolicyError,
    parse_policy,
    setting_name,
    with_plain_spaces,
)
from autograder.errors import UserError

FILE_NAME = "policy.yaml"
COMMENT = re.compile(r"(^|\s)#")
FIRST_TEXT = """\
# The rules for this results folder. After an edit, run `smac grade --out` with this folder.
#
# counts: latest, best or latest on time
# late_penalty: none, 10% or 10% per day (a share of the possible points)
# penalise_canvas: no or yes (Canvas's own late policy deducts too, if you have set one)
# zone: America/New_York (for times that name no zone)
#
# An assignment can set those four for itself, and these:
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


class _Plain(yaml.SafeDumper):
    """Writes text without quotes, as it is read, and a group's members on one line."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


def policy_text(store: Store) -> str:
    """The file's or, if it has been lost, the one that was last applied."""
    try:
        return (store.folder / FILE_NAME).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return store.note("policy") or FIRST_TEXT
    except UnicodeError:
        raise UserError(f"Save {store.folder / FILE_NAME} as UTF-8.") from None


def read_policy(store: Store, text: str) -> Policy:
    try:
        return _parsed(text)
    except PolicyError as error:
        raise UserError(f"{store.folder / FILE_NAME}, {error}") from None


_parsed = lru_cache(maxsize=1)(parse_policy)


def write_policy(store: Store, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Set these settings of these assignments. The file is left alone if it has them already."""
    text, path = policy_text(store), store.folder / FILE_NAME
    before, after = _document(text), _document(text)
    for name, settings in changes.items():
        assignments = after["assignments"] = after.get("assignments") or {}
        own = {setting_name(key): value for key, value in (assignments.get(name) or {}).items()}
        assignments[name] = {**own, **settings}
    if after != before:
        # YAML's writer knows nothing of comments, so they move to the top, each with its line.
        lines = [line.strip() for line in text.splitlines() if COMMENT.search(line)]
        comments = "".join(f"{line}\n" if line[0] == "#" else f"# {line}\n" for line in lines)
        text = comments + "\n" + yaml.dump(after, None, _Plain, sort_keys=False, allow_unicode=True)
        read_policy(store, text)
    if after != before or not path.exists():
        with replacing_text(path) as file:
            file.write(text)


def _document(text: str) -> dict[str, Any]:
    document = yaml.load(with_plain_spaces(text), yaml.BaseLoader) or {}
    return {setting_name(key): value for key, value in document.items()}
