"""Records as the JSON that the store holds, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import pydantic_core
from pydantic import TypeAdapter

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(record: object) -> str:
    return pydantic_core.to_json(record).decode()


def from_json(kind: type[T], text: str) -> T:
    return cast(T, _adapter(kind).validate_json(text))
