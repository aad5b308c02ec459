"""Say what a name that Python does not know was meant to be."""

import ast
import difflib
import importlib
import re
import sys
from collections.abc import Iterable
from types import FrameType

from .slips.syntax import names_in
from .source import definition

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
PYTHON_2_NAMES = {"xrange": "range", "raw_input": "input", "long": "int", "unicode": "str"}
OTHER_LANGUAGES = {"true": "True", "false": "False", "null": "None", "length": "len"}


def similar_name(name: str, names: Iterable[object]) -> str:
    spellings = {known.lower(): known for known in names if isinstance(known, str)}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close else ""


def unknown_name_hint(name: str, line: str, frame: FrameType) -> str:
    """A word such as `size` is a missing import only where the line uses it as one."""
    following = re.findall(rf"(?<![\w.]){re.escape(name)}\b\s*([(.]?)", line)
    called, opened = "(" in following, "." in following
    if name in USUAL_IMPORTS:
        return f"Run `{USUAL_IMPORTS[name]}` first."
    if opened and (name in PACKAGES or name in sys.stdlib_module_names):
        return f"Run `import {name}` first."
    if called and name in PYTHON_2_NAMES:
        return f"`{name}` is from Python 2. Write `{PYTHON_2_NAMES[name]}`."
    if name.lower() in OTHER_LANGUAGES and called == (name == "length"):
        return f"Python writes `{name}` as `{OTHER_LANGUAGES[name.lower()]}`."
    if called and name == "copy":
        return "To copy an array or a table, write `.copy()` after its name."
    if (called or opened or name == "pi") and (hint := _import_hint(name, frame)):
        return hint
    unknown = f"Nothing is called `{name}` at that point."
    if not (called or opened) and _is_meant_as_text(name, line, frame):
        return f'{unknown} If you mean the word itself, put it in quotes: `"{name}"`.'
    known = [*frame.f_globals, *frame.f_locals, *(frame.f_builtins if called else ())]
    if close := similar_name(name, known):
        return f"{unknown} Did you mean `{close}`? If not, give it a value first."
    if len(name) == 1 and re.fullmatch(rf"\w+\s*=\s*{name}", line):
        return f'{unknown} If you mean the letter, put it in quotes: `"{name}"`.'
    if (function := definition(frame.f_code)) and function.args.args:
        given = [each.arg for each in function.args.args]
        if unused := [each for each in given if each not in names_in(function, ast.Load)]:
            return f"{unknown} Your function is given `{unused[0]}`, and never uses it."
        listed = ", ".join(f"`{each}`" for each in given[:6])
        return f"{unknown} Work it out above this line, from what the function is given: {listed}."
    return f"{unknown} Run the cell that sets it, or give it a value above this line."


def _is_meant_as_text(name: str, line: str, frame: FrameType) -> bool:
    """Whether it is a column's name, a dict's key, or stands where a plot wants a word."""
    word = re.escape(name)
    if re.search(
        rf"((label|title|scale)\(|(color|label|kind) *= *){word}\b|[{{,] *{word} *:", line
    ):
        return True
    pandas = sys.modules.get("pandas")
    values = [*frame.f_globals.values(), *frame.f_locals.values()]
    is_column = pandas and any(type(v) is pandas.DataFrame and name in v for v in values)
    return bool(
        is_column and re.search(rf"(\[|groupby\(|sort_values\(|\[.*, *){word} *[\]),]", line)
    )


def _import_hint(name: str, frame: FrameType) -> str:
    for home, short in HOMES.items():
        # Loading a large library only to word a hint would take too long.
        module = sys.modules.get(home) if short else importlib.import_module(home)
        if module and name in dir(module) and not name.startswith("_"):
            if short and frame.f_globals.get(short) is module:
                return f"`{name}` belongs to `{home}`. Write `{short}.{name}`."
            return f"`{name}` must be imported. Run `from {home} import {name}` first."
    return ""
