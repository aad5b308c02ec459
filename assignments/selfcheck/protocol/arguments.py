"""The arguments of one call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Values by position and then, if there are any, one `Keywords`.
Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Keywords:
    values: dict[str, Any]


@dataclass(frozen=True)
class Kept:
    """As an argument, stands for an object that stays in the student's process."""

    key: str
    wording: str


def split(arguments: Arguments) -> tuple[Arguments, dict[str, Any]]:
    if arguments and isinstance(arguments[-1], Keywords):
        return arguments[:-1], arguments[-1].values
    return arguments, {}


def invoke(function: Callable[..., Any], arguments: Arguments, **more: Any) -> Any:
    by_position, by_name = split(arguments)
    return function(*by_position, **by_name, **more)


def with_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same lists, tuples and dicts, with `change` applied to everything else in them."""
    if type(value) in (list, tuple):
        return type(value)(with_leaves(item, change) for item in value)
    if type(value) is dict:
        return {key: with_leaves(item, change) for key, item in value.items()}
    if type(value) is Keywords:
        return Keywords(with_leaves(value.values, change))
    return change(value)
