"""Explain an exception in a beginner's terms, from the student's own line."""

import builtins
import difflib
import errno
import linecache
import re
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..error_hints import hint_for
from ..protocol import Crash
from .source import Namespace, find_assigning_cell, place

USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "stats": "from scipy import stats",
    "rng": "rng = np.random.default_rng()",
}
PACKAGES = {"numpy", "scipy", "pandas", "matplotlib", "seaborn", "sklearn", "statsmodels"}
# Where a bare function may come from, the likeliest first. Only those that are loaded are searched.
HOMES = (
    *("numpy", "math", "functools", "itertools", "collections", "fractions", "random"),
    *("statistics", "scipy", "scipy.stats", "scipy.special", "matplotlib.pyplot", "pandas"),
)


def explain(error: BaseException, namespace: Namespace) -> Crash:
    crash = _read_error(error)
    own = [
        step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is namespace
    ]
    if not own and isinstance(error, SyntaxError):
        text, line = str(error.msg)[:200], (error.text or "").strip()[:120]
        where = place(error.filename or "", error.lineno) if error.lineno else ""
        # Newer Pythons have a private class for a bracket that is never closed.
        kind = crash.kind if isinstance(error, IndentationError) else "SyntaxError"
        hint = hint_for(kind, text, line)
        return replace(crash, kind=kind, text=text, where=where, line=line, hint=hint)
    if not own:
        wrong_call = isinstance(error, TypeError) and "argument" in crash.text
        hint = "Keep the parameters of the `def` line that you were given." if wrong_call else ""
        return replace(crash, hint=hint)
    frame, number = own[-1]
    where = place(frame.f_code.co_filename, number)
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    if type(error) is NameError and crash.missing_name:
        hint = _explain_unknown_name(crash.missing_name, line, frame)
    else:
        is_call = isinstance(error, TypeError) and "object is not callable" in crash.text
        hint = _explain_not_callable(line, where, frame) if is_call else ""
        hint = hint or _explain_missing_column(error, line, frame)
        hint = hint or hint_for(crash.kind, crash.text, line[:300]) or _explain_attribute(error)
    return replace(crash, where=where, line=line[:120], hint=hint)


def _read_error(error: BaseException) -> Crash:
    """What the exception says, or one behind it: libraries wrap errors in others of their own."""
    chain = [error]
    while len(chain) < 10 and (behind := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(behind)

    def first(kind: type[BaseException], attribute: str) -> Any:
        found = (getattr(link, attribute, None) for link in chain if isinstance(link, kind))
        return next((value for value in found if value is not None), "")

    number = first(OSError, "errno")
    if type(number) is not int:
        number = errno.ENOENT if any(isinstance(e, FileNotFoundError) for e in chain) else None
    return Crash(
        type(error).__name__.lstrip("_")[:80],
        _read_text(error),
        missing_module=str(first(ImportError, "name"))[:100],
        missing_name=str(first(NameError, "name"))[:100],
        errno=number,
        filename=str(first(OSError, "filename"))[-300:],
    )


def _read_text(error: BaseException) -> str:
    try:
        return str(error).strip().split("\n")[0][:200]
    except Exception:
        return ""


def _find_tables(frame: FrameType) -> dict[str, Any]:
    values = {**frame.f_globals, **frame.f_locals}
    return {name: value for name, value in values.items() if type(value).__name__ == "DataFrame"}


def _explain_missing_column(error: BaseException, line: str, frame: FrameType) -> str:
    if not (type(error) is KeyError and error.args and type(error.args[0]) is str):
        return ""
    key = error.args[0].removeprefix("Column not found: ")[:40]
    if type(frame.f_locals.get(key)) is str and key in line:
        return f'`"{key}"` is only text. To use the variable, leave out the quotes.'
    for name, table in _find_tables(frame).items():
        is_asked = name in re.findall(r"\w+", line) and key in line and key not in table
        if is_asked and (close := find_similar_name(key, table)):
            return f"`{name}` has no column `{key}`. Did you mean `{close[:40]}`?"
    return ""


def _explain_attribute(error: BaseException) -> str:
    # A word such as `median` is spelt rightly, and only in the wrong place.
    if isinstance(error, AttributeError) and error.name and error.name not in vars(np):
        # The object may be the student's own.
        with suppress(Exception):
            if (close := find_similar_name(error.name, dir(error.obj))) not in ("", error.name):
                return f"Did you mean `{close[:60]}`?"
    return ""


def _explain_not_callable(line: str, where: str, frame: FrameType) -> str:
    local = {} if frame.f_locals is frame.f_globals else frame.f_locals
    for name in re.findall(r"(?<![\w.])([A-Za-z_][\w.]*)\s*\(", line):
        first, *rest = name.split(".")
        value = local.get(first, frame.f_globals.get(first, print))
        for attribute in rest:
            value = getattr(value, attribute, print)
        if callable(value) or isinstance(value, ModuleType):
            continue
        if rest and not find_assigning_cell(name):
            return f"`{name}` is a value, not a function. Leave out the brackets."
        if rest or hasattr(builtins, name):
            culprit = "your function" if name in local else find_assigning_cell(name) or "a cell"
            return (
                f"{culprit.capitalize()} uses `{name}` as a variable name, so `{name}(...)` in "
                f"{where} no longer works. Rename the variable, and restart the kernel."
            )
        return (
            f"`{name}(...)` tries to call `{name}`, which is not a function. To multiply, write "
            f"`{name} * (...)`; to pick an item, `{name}[...]`."
        )
    return ""


def find_similar_name(name: str, names: Iterable[object]) -> str:
    spellings = {known.lower(): known for known in names if isinstance(known, str)}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close else ""


def _explain_unknown_name(name: str, line: str, frame: FrameType) -> str:
    """A word such as `size` is a missing import only where the line uses it as one."""
    following = re.findall(rf"(?<![\w.]){re.escape(name)}\b\s*([(.]?)", line)
    called, opened = "(" in following, "." in following
    if name in USUAL_IMPORTS:
        return f"Run `{USUAL_IMPORTS[name]}` first."
    if opened and (name in PACKAGES or name in sys.stdlib_module_names):
        return f"Run `import {name}` first."
    if (called or opened or name == "pi") and (hint := _suggest_import(name, frame)):
        return hint
    unknown = f"Nothing is called `{name}` at that point."
    is_column = any(name in table for table in _find_tables(frame).values())
    # A column's name, or the letter of a choice.
    if (is_column and not (called or opened)) or re.fullmatch(r"\w+\s*=\s*[a-z]", line):
        return f'{unknown} If you mean the word itself, put it in quotes: `"{name}"`.'
    builtin = frame.f_builtins if called else ("True", "False", "None")
    if close := find_similar_name(name, [*frame.f_globals, *frame.f_locals, *builtin]):
        return f"{unknown} Did you mean `{close}`? If not, give it a value first."
    return f"{unknown} Run the cell that sets it, or give it a value above this line."


def _suggest_import(name: str, frame: FrameType) -> str:
    for home in HOMES:
        if (module := sys.modules.get(home)) and name in dir(module):
            if aliases := [alias for alias, value in frame.f_globals.items() if value is module]:
                return f"`{name}` belongs to `{home}`. Write `{aliases[0][:40]}.{name}`."
            return f"`{name}` must be imported. Run `from {home} import {name}` first."
    return ""
