"""Turn a cell into valid Python, line for line, leaving out only the parts that do not parse."""

import ast
import re
import warnings
from dataclasses import dataclass

MAX_BROKEN_PARTS = 12
# Cell magics that only wrap ordinary code.
WRAPPER = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*")
EXPORTED_WRAPPER = re.compile(
    r"^get_ipython\(\)\.run_cell_magic\('(?:time|timeit|capture|prun)', '.*?', (['\"].*['\"])\)$",
    re.MULTILINE,
)
BARE_MAGIC = re.compile(r"^(?=(?:pip3?|conda|cd|ls|matplotlib) +[\w\"'./~-])", re.MULTILINE)
STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")


@dataclass(frozen=True)
class BrokenPart:
    line: int
    # The top-level statement that was left out, and what Python says about it.
    text: str
    error: str
    # The error's class, its message and its line, from which a hint is found.
    facts: tuple[str, str, str] = ("", "", "")


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    source = EXPORTED_WRAPPER.sub(_wrapped_code, WRAPPER.sub(r"\1", source))
    source = BARE_MAGIC.sub("%", source).replace("%pip3 ", "%pip ")
    # IPython drops leading blank lines, which would shift every line number.
    blank = re.match(r"(?:[ \t]*\n)*", source)
    lead = blank.end() if blank else 0
    try:
        with warnings.catch_warnings(action="ignore"):
            return source[:lead] + str(TransformerManager().transform_cell(source[lead:]))
    except Exception:  # IPython's tokenizer raises many kinds on broken code
        return source


def _wrapped_code(match: re.Match[str]) -> str:
    try:
        return str(ast.literal_eval(match[1]))
    except (SyntaxError, ValueError):
        return match[0]


def parse_cell(source: str) -> tuple[str, ast.Module, list[BrokenPart]]:
    broken: list[BrokenPart] = []
    if "run_cell_magic" not in source:
        try:
            return source, _parse(source), broken
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    written = source.split("\n")
    lines = _without_magics(source).split("\n")
    while len(broken) < MAX_BROKEN_PARTS:
        try:
            return "\n".join(lines), _parse("\n".join(lines)), broken
        except SyntaxError as error:
            line = min(error.lineno or 1, len(lines))
            owner = re.search(r"indented block after .* on line (\d+)", error.msg)
            start, end = _statement_around(lines, int(owner[1]) if owner else line)
            shown = "".join(written[line - 1 : line]).strip()[:120]
            kind = type(error).__name__
            text = f"{f'(`{shown}`) ' if shown else ''}has a {kind}: {error.msg.rstrip('.')}"
            text, facts = text.replace("a Ind", "an Ind"), (kind, error.msg, shown)
            broken.append(BrokenPart(line, "\n".join(lines[start:end]), text, facts))
            lines[start:end] = [""] * (end - start)
            # An unclosed bracket hides the magics below it from IPython.
            lines = _without_magics("\n".join(lines)).split("\n")
        except (ValueError, RecursionError, MemoryError):
            broken.append(BrokenPart(1, source, "can't be read as Python"))
            break
    return "", ast.Module([], []), broken


def _statement_around(lines: list[str], line: int) -> tuple[int, int]:
    starts = [index for index, text in enumerate(lines) if STARTS_STATEMENT.match(text)]
    start = max((index for index in starts if index < line), default=0)
    return start, min((index for index in starts if index >= line), default=len(lines))
