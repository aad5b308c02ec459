"""A master's cells, each with where it stands in the file, for errors that name the line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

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
    # Whether its master has test cells. It is then held to Otter's rules, where ours are stricter.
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
                output = "".join(map(_text_of, cell.get("outputs", ())))
                yield MasterCell(kind, source, path, number, None, None, above, pasted, output)


def _text_of(output: dict[str, Any]) -> str:
    printed = output.get("text", "") if output.get("name") == "stdout" else ""
    is_value = output.get("output_type") == "execute_result"
    return str(output["data"].get("text/plain", "") if is_value else printed)


def error_at(cell: MasterCell, text: str, key: str = "") -> UserError:
    """An error at the line of `key`, or at the top of the cell."""
    found = re.search(rf"^[ \t]*{re.escape(key)}\s*:", cell.source, re.MULTILINE) if key else None
    line = cell.source.count("\n", 0, found.start()) + 1 if found else 1
    return UserError(f"{cell.where(line)}: {text}")
