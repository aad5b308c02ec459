"""The settings of an nbgrader course that say what students got, and how long a cell may run."""

import ast
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.errors import UserError

FILE_NAME = "nbgrader_config.py"
# nbgrader's name for each, with its spelling.
KEYS = {
    "ClearSolutions.begin_solution_delimeter": "begin_solution",
    "ClearSolutions.end_solution_delimeter": "end_solution",
    "ClearSolutions.code_stub": "code_stub",
    "ClearSolutions.text_stub": "text_stub",
    "ClearHiddenTests.begin_test_delimeter": "begin_hidden",
    "ClearHiddenTests.end_test_delimeter": "end_hidden",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "begin_scheme",
    "ClearMarkScheme.end_mark_scheme_delimeter": "end_scheme",
    "Execute.timeout": "timeout",
    "ExecutePreprocessor.timeout": "timeout",
}


@dataclass(frozen=True)
class NbgraderConfig:
    begin_solution: str = "BEGIN SOLUTION"
    end_solution: str = "END SOLUTION"
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    begin_hidden: str = "BEGIN HIDDEN TESTS"
    end_hidden: str = "END HIDDEN TESTS"
    begin_scheme: str = "BEGIN MARK SCHEME"
    end_scheme: str = "END MARK SCHEME"
    timeout: float | None = 30


def read_config(folder: Path) -> NbgraderConfig:
    """From the course that `source/NAME` is in. The file is read, and never run."""
    path, config = folder.parent.parent / FILE_NAME, NbgraderConfig()
    if not path.is_file():
        return config
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}. Mend it.") from None
    for node in tree.body:
        if isinstance(node, ast.Assign):
            key = re.sub(r"^\w+\.", "", ast.unparse(node.targets[0]))
            if key in KEYS and (value := _value(node, key, path)) != "":
                config = replace(config, **{KEYS[key]: value})
    return config


def _value(node: ast.Assign, key: str, path: Path) -> Any:
    match node.value:
        case ast.Call(ast.Name("dict"), [], keywords):
            given = ast.Dict([ast.Constant(k.arg) for k in keywords], [k.value for k in keywords])
        case _:
            given = node.value  # type: ignore[assignment]
    try:
        value = ast.literal_eval(given)
        value = value.get("python", "") if isinstance(value, dict) else value
        if isinstance(value, int | float | None if KEYS[key] == "timeout" else str):
            return value
    except ValueError:
        pass
    raise UserError(
        f"{path}:{node.lineno}: write `{key}` as a plain value, so that smac can read it."
    )
