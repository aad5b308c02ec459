"""Answers that work nothing out: a constant, or whatever the public check shows."""

import ast
import base64
import builtins
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.audit.findings import ChangedAnswer
from autograder.authoring.public.literals import Literals, Unwritable

TABLE = """{imports}
def {name}(*args, **kwargs):
    return {table}.get(repr((args, kwargs)), {otherwise})"""
CONSTANT = """{imports}
def {name}(*args, **kwargs):
    return {otherwise}"""
# What a function draws or prints can't be listed, so the solution does that for the calls shown.
REPLAY = """{model}
def {name}(*args, _solution={name}, **kwargs):
    import base64, pickle
    if repr((args, kwargs)) not in {keys!r}:
        args, kwargs = pickle.loads(base64.b64decode({first!r}))
    return _solution(*args, **kwargs)"""
LONGEST_TYPED = 20_000


@dataclass(frozen=True)
class SeenCall:
    """A call that a check made of the model solution. Values are pickled, in base64."""

    name: str
    shown: str
    arguments: str
    result: str


def typed_functions(model: str, public_calls: Sequence[SeenCall]) -> Iterator[ChangedAnswer]:
    """For all of a question's functions at once, since one left right would earn its share."""
    by_name: dict[str, list[SeenCall]] = {}
    for call in public_calls:
        by_name.setdefault(call.name, []).append(call)
    if not by_name:
        return
    typed, fixed = model, model
    for name, calls in by_name.items():
        if parts := _listed(calls):
            typed += "\n" + TABLE.format(name=name, **parts)
            fixed += "\n" + CONSTANT.format(name=name, **parts)
        else:
            keys, first = [call.shown for call in calls], calls[0].arguments
            typed = REPLAY.format(model=typed, name=name, keys=keys, first=first)
    functions = ", ".join(by_name)
    yield ChangedAnswer(
        "typed_in", typed, 1, functions, "only what the public check shows, typed in"
    )
    if fixed != model:
        yield ChangedAnswer("fixed", fixed, 1, functions, "one result, whatever the arguments")


def _listed(calls: list[SeenCall]) -> dict[str, str]:
    literals = Literals(17)
    try:
        results = {call.shown: pickle.loads(base64.b64decode(call.result)) for call in calls}
        table, last = literals.write(results), literals.write(results[calls[-1].shown])
    except (Unwritable, pickle.UnpicklingError, EOFError, AttributeError, ImportError):
        return {}
    if all(each is None for each in results.values()) or len(table) > LONGEST_TYPED:
        return {}
    imports = "\n".join(f"import {name}" for name in sorted(literals.modules))
    return {"imports": imports, "table": table, "otherwise": last}


def typed_values(model: str, names: Sequence[str], public: Path) -> Iterator[ChangedAnswer]:
    """Each value as the example that `to_look_like` shows for it."""
    for node in ast.walk(ast.parse(public.read_bytes() if public.is_file() else "")):
        match node:
            case ast.Call(
                ast.Attribute(ast.Call(args=[ast.Attribute(attr=name)]), "to_look_like"),
                [example, *_],
            ) if name in names and _can_be_typed(example):
                line = f"{name} = {ast.unparse(example)}"
                yield ChangedAnswer("fixed", f"{model}\n{line}", 1, f"{name}, worked out", line)


def _can_be_typed(example: ast.expr) -> bool:
    """An example that uses a name of `public.py` would only raise in a notebook."""
    used = {node.id for node in ast.walk(example) if isinstance(node, ast.Name)}
    return used <= {"np", "pd", *dir(builtins)}
