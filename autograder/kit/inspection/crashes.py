"""Explain an exception in a beginner's terms, from the student's own line."""

import builtins
import difflib
import errno
import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import replace
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..error_hints import hint_for
from ..protocol import Crash
from .source import Namespace, find_assigning_cell, place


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
        hint = explain_unknown_name(crash.missing_name, line, frame)
    elif isinstance(error, TypeError) and "object is not callable" in crash.text:
        hint = _explain_not_callable(line, where, frame)
    else:
        hint = _explain_missing_column(error, line, frame) or _explain_hidden_function(
            error, line, frame
        )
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


def _explain_hidden_function(error: BaseException, line: str, frame: FrameType) -> str:
    """Explain a line such as `resample = resample(values)` inside a function."""
    for name in (
        re.findall(r"(?<![\w.])(\w+)\s*\(", line) if type(error) is UnboundLocalError else ()
    ):
        if name in frame.f_code.co_varnames and name not in frame.f_locals:
            cause = f"Your function also has a variable called `{name}`, which hides the function"
            return f"{cause} `{name}`. Give the variable another name."
    return ""


def _explain_missing_column(error: BaseException, line: str, frame: FrameType) -> str:
    pandas = sys.modules.get("pandas")
    if not (pandas and type(error) is KeyError and error.args and type(error.args[0]) is str):
        return ""
    key = error.args[0].removeprefix("Column not found: ")[:40]
    if type(frame.f_locals.get(key)) is str and key in line:
        return f'`"{key}"` is only text. To use the variable, leave out the quotes.'
    values = {**frame.f_globals, **frame.f_locals}
    tables = {name: value for name, value in values.items() if type(value) is pandas.DataFrame}
    for name in re.findall(r"(?<![\w.])\w+", line):
        if name in tables and key not in tables[name] and key in line:
            lacks = f"`{name}` has no column `{key}`"
            starts = [table for table in tables[name] if str(table).startswith(key)]
            if close := find_similar_name(key, tables[name]) or next(iter(starts), ""):
                return f"{lacks}. Did you mean `{str(close)[:40]}`?"
    return ""


def _explain_attribute(error: BaseException) -> str:
    if not isinstance(error, AttributeError) or not isinstance(error.name, str):
        return ""
    if error.name in vars(np):
        # A word such as `median` is spelt rightly, and only in the wrong place.
        return ""
    try:
        names = dir(error.obj)
        close = find_similar_name(error.name, names)
    except Exception:  # the object may be the student's own
        return ""
    return f"Did you mean `{close[:60]}`?" if close and close != error.name else ""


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
    is_product = re.search(r"[\d)]\s*\(", line)
    return (
        "Python never multiplies by itself: put `*` in front of the bracket." if is_product else ""
    )


USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "stats": "from scipy import stats",
    "special": "from scipy import special",
    "optimize": "from scipy import optimize",
    "rng": "rng = np.random.default_rng()",
}
PACKAGES = {"numpy", "scipy", "pandas", "matplotlib", "seaborn", "sklearn", "statsmodels"}
# Where a bare function may come from, likeliest first, with the name that notebooks give each.
HOMES = {
    "numpy": "np",
    "math": "",
    "functools": "",
    "itertools": "",
    "collections": "",
    "fractions": "",
    "random": "",
    "statistics": "",
    "scipy.stats": "stats",
    "scipy.special": "special",
    "matplotlib.pyplot": "plt",
    "pandas": "pd",
}


OTHER_SPELLINGS = {"true": "True", "false": "False", "null": "None"}


def find_similar_name(name: str, names: Iterable[object]) -> str:
    spellings = {known.lower(): known for known in names if isinstance(known, str)}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close else ""


def explain_unknown_name(name: str, line: str, frame: FrameType) -> str:
    """A word such as `size` is a missing import only where the line uses it as one."""
    following = re.findall(rf"(?<![\w.]){re.escape(name)}\b\s*([(.]?)", line)
    called, opened = "(" in following, "." in following
    if name in USUAL_IMPORTS:
        return f"Run `{USUAL_IMPORTS[name]}` first."
    if opened and (name in PACKAGES or name in sys.stdlib_module_names):
        return f"Run `import {name}` first."
    if name == "xrange":
        return "`xrange` is from Python 2. Write `range`."
    if name.lower() in OTHER_SPELLINGS:
        return f"Python writes `{name}` as `{OTHER_SPELLINGS[name.lower()]}`."
    if (called or opened or name == "pi") and (hint := _suggest_import(name, frame)):
        return hint
    unknown = f"Nothing is called `{name}` at that point."
    pandas, values = (
        sys.modules.get("pandas"),
        [*frame.f_globals.values(), *frame.f_locals.values()],
    )
    is_column = pandas and any(
        type(value) is pandas.DataFrame and name in value for value in values
    )
    # A column's name, or the letter of a choice.
    if (is_column and not (called or opened)) or re.fullmatch(r"\w+\s*=\s*[a-z]", line):
        return f'{unknown} If you mean the word itself, put it in quotes: `"{name}"`.'
    known = [*frame.f_globals, *frame.f_locals, *(frame.f_builtins if called else ())]
    if close := find_similar_name(name, known):
        return f"{unknown} Did you mean `{close}`? If not, give it a value first."
    return f"{unknown} Run the cell that sets it, or give it a value above this line."


def _suggest_import(name: str, frame: FrameType) -> str:
    for home, short in HOMES.items():
        # Loading a large library only to word a hint would take too long.
        module = sys.modules.get(home) if short else importlib.import_module(home)
        if module and name in dir(module) and not name.startswith("_"):
            if short and frame.f_globals.get(short) is module:
                return f"`{name}` belongs to `{home}`. Write `{short}.{name}`."
            return f"`{name}` must be imported. Run `from {home} import {name}` first."
    return ""
