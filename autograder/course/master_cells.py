"""Read a master's cells, each with its place in the file, so that an error can name the line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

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
    block: Literal["prompt", "solution"] | None = None
    # In an .ipynb master, the lines of the cell above this part of it, and its pasted pictures.
    lines_above: int = 0
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)
    # What a code cell printed and gave when the master was saved; None if it had not been run.
    output: str | None = None

    def where(self, line: int = 1) -> str:
        if self.path.suffix == ".ipynb":
            return f"{self.path}, cell {self.position}, line {self.lines_above + line}"
        return f"{self.path}:{self.position + line - 1}"

    def list_lines(self) -> list[tuple[str, str]]:
        """List its lines, each after its place."""
        return [(self.where(n), line) for n, line in enumerate(self.source.split("\n"), start=1)]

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
    if notebook.metadata.get("kernelspec", {}).get("language") == "R":
        raise UserError(f"{path}:1: this master is in R, and smac runs only Python.")
    offset = 0
    for number, saved in enumerate(notebook.cells, start=1):
        whole = saved.source.replace("\r\n", "\n")
        if path.suffix == ".ipynb":
            text, offset = whole, 0
        pieces = FENCED_MARKER.split(whole) if saved.cell_type == "markdown" else [whole]
        for index, piece in enumerate(pieces):
            if not (source := piece.strip("\n")).strip():
                continue
            # Only at the start of a line: a short cell's text may also stand inside a fence's.
            found = f"\n{text}".find(f"\n{source}", offset)
            above = text.count("\n", 0, found) if found >= 0 else text.count("\n", 0, offset) + 1
            offset = found + len(source) if found >= 0 else offset
            cell = MasterCell("raw" if index % 2 else saved.cell_type, source, path, above + 1)
            if path.suffix == ".ipynb":
                cell = replace(cell, position=number, lines_above=above, output=_read_output(saved))
            if not IGNORED_CELL.match(source):
                yield replace(cell, attachments=saved.get("attachments", {}))


def _read_output(saved: Any) -> str | None:
    text = ""
    for output in saved.get("outputs", ()):
        if output.get("output_type") == "execute_result":
            text += output["data"].get("text/plain", "")
        elif output.get("name") == "stdout":
            text += output.get("text", "")
    return text if text or saved.get("execution_count") is not None else None


def error_at(cell: MasterCell, text: str, key: str = "") -> UserError:
    """An error at the line of `key`, or at the top of the cell."""
    found = re.search(rf"^[ \t]*{re.escape(key)}\s*:", cell.source, re.MULTILINE) if key else None
    line = cell.source.count("\n", 0, found.start()) + 1 if found else 1
    return UserError(f"{cell.where(line)}: {text}")


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for key, _ in node.value:
            if names.count(key.value) > 1:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def load_yaml(cell: MasterCell) -> dict[Any, Any]:
    try:
        given = yaml.load(cell.source, _Loader) or {}
    except (yaml.YAMLError, ValueError) as error:  # ValueError is for a date such as 2027-13-01
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = cell.where(mark.line + 1 if mark else 1)
        raise UserError(f"{where}: this is not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise error_at(cell, "write each setting as `key: value` on a line of its own.")
    return given
