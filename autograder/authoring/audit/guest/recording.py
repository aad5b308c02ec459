"""Write down the calls that checks make of an answer's functions."""

import base64
import functools
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A random function is called thousands of times with the same arguments, so later calls are sampled.
FIRST_CALLS, THEN_EVERY = 200, 23
MOST_CALLS = 100
MOST_BYTES = 30_000


def record(namespace: dict[str, Any], names: list[str], path: str) -> None:
    for name in names:
        if callable(function := namespace.get(name)) and not isinstance(function, type):
            namespace[name] = _recording(function, name, namespace, Path(path))


def _packed(value: object) -> str:
    try:
        data = pickle.dumps(value)
    except Exception:  # an object can refuse in any way
        return ""
    return base64.b64encode(data).decode() if len(data) <= MOST_BYTES else ""


def _recording(
    function: Callable[..., Any], name: str, namespace: dict[str, Any], path: Path
) -> Callable[..., Any]:
    seen, count = set[str](), 0

    @functools.wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        nonlocal count
        count += 1
        is_due = len(seen) < MOST_CALLS and (count <= FIRST_CALLS or count % THEN_EVERY == 0)
        arguments = _packed((args, kwargs)) if is_due else ""
        shown = repr((args, kwargs)) if arguments and arguments not in seen else ""
        # A function that calls itself goes straight there.
        namespace[name], result = function, None
        try:
            result = function(*args, **kwargs)
            return result
        finally:
            namespace[name] = recorded
            if shown:
                seen.add(arguments)
                with path.open("a") as file:
                    print(json.dumps([name, shown, arguments, _packed(result)]), file=file)

    return recorded
