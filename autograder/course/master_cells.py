"""Read a master's cells, and the YAML settings in them, with errors that name the line."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from autograder.errors import UserError

FENCED_MARKER = re.compile(r"^```otter *\n(.*?)\n``` *$", re.DOTALL | re.MULTILINE)
IGNORED_CELL = re.compile(r"(##\s*ignore\s*##|#\s*ignore)[ \t]*(\n|$)", re.IGNORECASE)
# What a solution cell holds only for Otter: markers, starter code and ignored lines.
FOR_OTTER = re.compile(
    r"""^[ \t]*("{3}|'{3});? *# BEGIN PROMPT\n(?s:.*?)# END PROMPT *\n?"""
    r"|^[ \t]*# BEGIN IGNORE\n(?s:.*?)# END IGNORE *\n?"
    r"|^.*# IGNORE *$\n?"
    r"|^[ \t]*# (BEGIN|END) (SOLUTION( NO PROMPT)?|PROMPT) *$\n?"
    r"|[ \t]*# ?(SOLUTION( NO PROMPT)?|SEED) *$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class MasterCell:
    kind: str
    source: str
    path: Path
    # The cell's first line in a Markdown master, or its place among the cells of an .ipynb one.
    position: int
    question: str | None = None
    block: Literal["prompt", "solution", "tests"] | None = None
    # In an .ipynb master, the lines of the cell above this part of it, and its pasted pictures.
    lines_above: int = 0
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)
    # What a code cell printed and gave when the master was saved.
    output: str = ""
    was_run: bool = False
    # Whether it is a test cell whose result is compared with the solution's.
    is_compared: bool = False
    # Whether its master has Otter's test cells. It is then held to Otter's laxer rules.
    from_otter: bool = False

    def where(self, line: int = 1) -> str:
        if self.path.suffix == ".ipynb":
            return f"{self.path}, cell {self.position}, line {self.lines_above + line}"
        return f"{self.path}:{self.position + line - 1}"

    def as_run(self, *, keep_lines: bool = False) -> str:
        """Its code without Otter's markers, each of which leaves a blank line with `keep_lines`."""
        code = FOR_OTTER.sub(lambda found: "\n" * found[0].count("\n") * keep_lines, self.source)
        return code.rstrip()

    @property
    def as_markdown(self) -> str:
        return f"````python\n{self.as_run()}\n````" if self.kind == "code" else self.source


def read_cells(path: Path) -> Iterator[MasterCell]:
    import jupytext

    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = jupytext.reads(text, fmt=path.suffix[1:])
    except Exception as error:  # jupytext passes on whatever its parsers raise
        line = getattr(error.__cause__, "lineno", 1)
        raise UserError(f"{path}:{line}: this can't be read as a notebook: {error}") from error
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "")) == "R":
        raise UserError(f"{path}:1: this master is in {language}, and smac runs only Python.")
    offset, is_markdown = 0, path.suffix != ".ipynb"
    for number, cell in enumerate(notebook.cells, start=1):
        whole = cell.source.replace("\r\n", "\n")
        pieces = FENCED_MARKER.split(whole) if cell.cell_type == "markdown" else [whole]
        if not is_markdown:
            text, offset = whole, 0
        for index, piece in enumerate(pieces):
            if not (source := piece.strip("\n")).strip():
                continue
            # Only at the start of a line: a short cell's text may also stand inside a fence's.
            found = f"\n{text}".find(f"\n{source}", offset)
            above = text.count("\n", 0, found) if found >= 0 else text.count("\n", 0, offset) + 1
            offset = found + len(source) if found >= 0 else offset
            kind = "raw" if index % 2 else cell.cell_type
            if IGNORED_CELL.match(source):
                continue
            if is_markdown:
                yield MasterCell(kind, source, path, above + 1)
            else:
                pasted = cell.get("attachments", {})
                was_run = cell.get("execution_count") is not None
                output = "".join(map(_text_of, cell.get("outputs", ())))
                yield MasterCell(
                    kind, source, path, number, None, None, above, pasted, output, was_run
                )


def _text_of(output: dict[str, Any]) -> str:
    printed = output.get("text", "") if output.get("name") == "stdout" else ""
    is_value = output.get("output_type") == "execute_result"
    return str(output["data"].get("text/plain", "") if is_value else printed)


def error_at(cell: MasterCell, text: str, key: str = "") -> UserError:
    """An error at the line of `key`, or at the top of the cell."""
    found = re.search(rf"^[ \t]*{re.escape(key)}\s*:", cell.source, re.MULTILINE) if key else None
    line = cell.source.count("\n", 0, found.start()) + 1 if found else 1
    return UserError(f"{cell.where(line)}: {text}")


log = logging.getLogger(__name__)
# For a master that has no test cells.
INSTEAD_OF_OTTER_KEYS = {
    "generate": "`smac bundle` writes the autograder zip.",
    "seed": "Random answers are judged by their distribution, with no seed.",
    "solutions_pdf": "`smac build --solutions DIR` writes solution notebooks.",
    "runs_on": "`smac build --standalone DIR` writes notebooks for Colab.",
    "export_cell": "Students hand in the notebook itself.",
    "tests": "It is for a master with Otter's test cells.",
    "student_files": "List data under `files`.",
    "autograder_files": "hidden.py can read any file in its own folder.",
}
# In one that has, these set up Otter's environment, PDFs and own cells, and bear on no score.
IDLE_OTTER_KEYS = {
    *("requirements", "overwrite_requirements", "environment", "python_version", "run_tests"),
    *("exclude_conda_defaults", "channel_priority_strict", "solutions_pdf", "template_pdf"),
    *("init_cell", "check_all_cell", "export_cell", "save_environment", "ignore_modules"),
    *("variables", "show_question_points", "runs_on", "strip_solutions_from_all_cells"),
    *("suppress_no_tests_warning", "check_cell", "export"),
}


def _as_text(value: object) -> object:
    """Turn a value back into text, since YAML reads `1970` as a number and `2027-01-31` as a date."""
    return value if isinstance(value, list | dict) else str(value)


Text = Annotated[str, BeforeValidator(_as_text)]
Amount = Annotated[int | float, Field(ge=0, lt=1e12)]


class Settings(BaseModel):
    """Each field's description is the sentence that a wrong or missing value gets."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


Model = TypeVar("Model", bound=Settings)


def read_settings(
    cell: MasterCell, model: type[Model], beneath: dict[str, Any] | None = None
) -> Model:
    """Read a cell's YAML as these settings. `beneath` has values for the keys that it leaves out."""
    try:
        node = yaml.compose(cell.source, yaml.SafeLoader)
        _refuse_repeats(cell, node)
        given = (node and yaml.SafeLoader("").construct_document(node)) or {}
    except (yaml.YAMLError, ValueError) as error:  # ValueError is for a date such as 2027-13-01
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = cell.where(mark.line + 1 if mark else 1)
        raise UserError(f"{where}: this is not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise error_at(cell, "write each setting as `key: value` on a line of its own.")
    given = (beneath or {}) | given
    for key in given.keys() - model.model_fields.keys() if cell.from_otter else ():
        if key not in IDLE_OTTER_KEYS:
            _warn_once(str(error_at(cell, f"`{key}` does nothing, here or in Otter.", str(key))))
        del given[key]
    # A key with nothing after it counts as left out, unless that would mean a guess.
    unset = {key for key, field in model.model_fields.items() if field.default in (None, "", [])}
    try:
        return model.model_validate(
            {key: value for key, value in given.items() if value is not None or key not in unset}
        )
    except ValidationError as error:
        # A misspelt key comes first, since it also makes the right one missing.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        raise _in_plain_words(cell, model, first) from None


@cache
def _warn_once(text: str) -> None:
    log.warning("Warning: %s", text)


def _refuse_repeats(cell: MasterCell, node: yaml.Node | None) -> None:
    """Refuse a key that is given twice, where YAML would keep the last in silence."""
    parts = node.value if isinstance(node, yaml.SequenceNode) else []
    if isinstance(node, yaml.MappingNode):
        parts = [value for _, value in node.value]
        for key, _ in node.value:
            if sum(other.value == key.value for other, _ in node.value) > 1:
                where = cell.where(key.start_mark.line + 1)
                raise UserError(f"{where}: `{key.value}` is given twice.")
    for part in parts:
        # An alias may lead back up to what holds it.
        if node and part.start_mark.index > node.start_mark.index:
            _refuse_repeats(cell, part)


def _in_plain_words(cell: MasterCell, model: type[Settings], error: ErrorDetails) -> UserError:
    key, *deeper = map(str, error["loc"])
    if (field := model.model_fields.get(key)) is None:
        text = f"`{key}` is not one of {', '.join(model.model_fields)}."
        return error_at(cell, f"{text} {INSTEAD_OF_OTTER_KEYS.get(key, '')}".strip(), key)
    inner = next(iter(get_args(field.annotation)), None)
    if deeper and field.default is None and isinstance(inner, type) and issubclass(inner, Settings):
        return _in_plain_words(cell, inner, {**error, "loc": error["loc"][1:]})
    return error_at(cell, str(field.description), key)
