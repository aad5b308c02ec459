"""Records as the JSON that the store holds, and back."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(record: object) -> str:
    return json.dumps(record, default=vars, separators=(",", ":"))


def from_json(kind: type[T], text: str) -> T:
    return cast(T, _adapter(kind).validate_json(text))
