"""Explain an exception in a beginner's terms, from the student's own line."""

import builtins
import difflib
import linecache
import re
import traceback
from types import FrameType

from ..protocol.probe import Crash
from .source import Namespace, cell_that_assigns, place

USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "stats": "from scipy import stats",
    "math": "import math",
    "random": "import random",
}
# Each pattern is matched against "Kind: text".
HINTS = {
    r"'ellipsis'": "There is still a `...` to fill in.",
    r"TypeError.*(\^|bitwise_xor|'rxor'|'xor')": (
        "In Python `^` is not a power. Write `x ** 2` for a square."
    ),
    r"TypeError.*float\d*' object cannot be interpreted as an integer": (
        "A count must be a whole number, and `/` always gives a float. Divide with `//`."
    ),
    r"TypeError.*'(numpy.)?(int|float)\d*' object is not iterable": (
        "One number can't be looped over or added up. To count up to it, use `range`."
    ),
    r"TypeError.*('list' and '|sequence by non-int|concatenate list)": (
        "A list can't do arithmetic item by item. Turn it into an array with `np.array`."
    ),
    r"'NoneType'": "Something here is `None`, which is what a function without `return` gives.",
    r"truth value of an? (array|Series)": (
        "`if`, `and` and `or` take one value, not a whole array. Use `&`, `|` or a loop."
    ),
    r"Cannot cast ufunc .* output": (
        "An array of whole numbers can't turn into decimals in place. Write `x = x - y`, not `x -= y`."
    ),
    r"could not be broadcast": "These two arrays have different lengths. Print the `len` of each.",
    r"^AxisError": "The second argument here is an axis. Put all the numbers in one array.",
    r"^IndexError": "That position is past the end. Positions run from 0 to the length minus 1.",
    r"^UnboundLocalError": "Give that variable a starting value inside the function first.",
    r"^RecursionError": "The function calls itself without end. Check the case that stops it.",
    r"^EOFError": "No one can type during grading. Take values as arguments, not from `input()`.",
    r"^SystemExit": "`exit()` ends the whole program. Remove it; a function ends with `return`.",
    r"^(ModuleNotFound|Import)Error": "That package is not available where the work is checked.",
    r"^PermissionError": "In grading, code may use only its own folder, and has no network.",
    r"MemoryError": "That needs more memory than there is. Use smaller arrays or lists.",
}


def explain(error: BaseException, namespace: Namespace) -> Crash:
    kind, text = type(error).__name__.lstrip("_")[:80], _text(error)
    own = [
        step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is namespace
    ]
    if not own:
        wrong_call = isinstance(error, TypeError) and "argument" in text
        hint = "Keep the parameters of the `def` line that you were given." if wrong_call else ""
        return Crash(kind, text, hint=hint)
    frame, number = own[-1]
    where = place(frame.f_code.co_filename, number)
    line = linecache.getline(frame.f_code.co_filename, number).strip()[:120]
    if type(error) is NameError and error.name:
        hint = _unknown_name(error.name, frame)
    elif isinstance(error, TypeError) and text.endswith("object is not callable"):
        hint = _not_a_function(line, where, frame)
    else:
        hint = next(
            (h for pattern, h in HINTS.items() if re.search(pattern, f"{kind}: {text}")), ""
        )
    return Crash(kind, text, where, line, hint)


def _text(error: BaseException) -> str:
    try:
        return str(error).strip().split("\n")[0][:200]
    except Exception:
        return ""


def similar_name(name: str, names: Namespace) -> str:
    spellings = {known.lower(): known for known in names if isinstance(known, str)}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close else ""


def _unknown_name(name: str, frame: FrameType) -> str:
    if name in USUAL_IMPORTS:
        return f"Run `{USUAL_IMPORTS[name]}` first."
    if close := similar_name(name, {**frame.f_globals, **frame.f_locals}):
        return f"Nothing is called `{name}` at that point. Did you mean `{close}`?"
    return f"Nothing is called `{name}` at that point. Give it a value before you use it."


def _not_a_function(line: str, where: str, frame: FrameType) -> str:
    local = {} if frame.f_locals is frame.f_globals else frame.f_locals
    for name in re.findall(r"(?<![\w.])([A-Za-z_][\w.]*)\s*\(", line):
        first, *rest = name.split(".")
        value = local.get(first, frame.f_globals.get(first, print))
        for attribute in rest:
            value = getattr(value, attribute, print)
        if callable(value):
            continue
        if rest and not cell_that_assigns(name):
            return f"`{name}` is a value, not a function. Leave out the brackets."
        if rest or hasattr(builtins, name):
            culprit = "your function" if name in local else cell_that_assigns(name) or "a cell"
            return (
                f"{culprit.capitalize()} uses `{name}` as a variable name, so `{name}(...)` in "
                f"{where} no longer works. Rename the variable, and restart the kernel."
            )
        return (
            f"`{name}(...)` tries to call `{name}`, which is not a function. To multiply, write "
            f"`{name} * (...)`; to pick an item, `{name}[...]`."
        )
    return "Python never multiplies by itself: put `*` in front of the bracket."
