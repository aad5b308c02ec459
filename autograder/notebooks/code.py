"""Parse a cell into top-level statements, and find the names that each one binds and reads.

This says where to judge an answer and whether a rescue could help. It never says what runs.
"""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autograder.kit.names import (
    called,
    find_bound,
    find_changed,
    find_free,
    find_stored_into,
    is_blank,
    is_stub,
    root_name,
    walk_scope,
)

MAX_BROKEN_PARTS = 12
# Cell magics that only wrap ordinary code.
WRAPPER = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*")
EXPORTED_WRAPPER = re.compile(
    r"^get_ipython\(\)\.run_cell_magic\('(?:time|timeit|capture|prun)', '.*?', (['\"].*['\"])\)$",
    re.MULTILINE,
)
BARE_MAGIC = re.compile(r"^(?=(?:pip3?|conda|cd|ls|matplotlib) +[\w\"'./~-])", re.MULTILINE)
STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
Identifiers = frozenset[str]
# Among the names that a statement binds, this stands for any name at all.
ANY_NAME = "*"
WORD = re.compile(r"[^\W\d]\w*")
# Methods that change their object. Any other surely does so only with `inplace=True`.
CHANGING = {
    *("append", "extend", "insert", "remove", "pop", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "clear", "fit", "fit_transform", "partial_fit"),
}
LONGEST_CACHED = 4_000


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
    """Give a cell's plain Python, its syntax tree, and the parts left out since they don't parse."""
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


@dataclass(frozen=True)
class Statement:
    # Cells of the same text share it, so it must not be changed.
    node: ast.stmt
    line: int
    text: str
    binds: Identifiers
    reads: Identifiers
    # Names whose objects it may change in place.
    touches: Identifiers
    # The questions that it names in a `grader.check`.
    checks: Identifiers
    is_definition: bool
    is_import: bool
    is_stub: bool
    is_grader_call: bool

    @property
    def is_endless(self) -> bool:
        """Whether it is a `while True` with no `break`, which can end only in an error."""
        match self.node:
            case ast.While(ast.Constant(value)) if value:
                return not any(isinstance(part, ast.Break) for part in ast.walk(self.node))
        return False


@dataclass(frozen=True)
class Code:
    python: str
    statements: tuple[Statement, ...]
    broken: tuple[BrokenPart, ...]
    binds: Identifiers
    # The names that it needs from other cells.
    needs: Identifiers

    @cached_property
    def by_line(self) -> dict[int, Statement]:
        return {statement.line: statement for statement in reversed(self.statements)}


def analyse(source: str) -> Code:
    """Parse a cell and find its names. Short cells are remembered, since most are the handout's."""
    return _cached_analysis(source) if len(source) <= LONGEST_CACHED else _analyse(source)


def _analyse(source: str) -> Code:
    python, tree, broken = parse_cell(source)
    lines = python.split("\n")
    try:
        statements = tuple(_statement(node, lines) for node in tree.body)
    except RecursionError:
        statements, broken = (), [BrokenPart(1, source, "is nested too deeply to run")]
    binds, needs = set[str](), set[str]()
    for statement in statements:
        needs |= statement.reads - binds
        binds |= statement.binds
    return Code(python, statements, tuple(broken), frozenset(binds), frozenset(needs))


_cached_analysis = lru_cache(maxsize=512)(_analyse)


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    own = list(walk_scope([node]))
    binds, reads = find_bound([node]), find_free([node])
    binds |= {name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names}
    if reads & {"exec", "eval", "globals", "get_ipython"}:
        # A magic's code is in a string, and may use or give any name in it.
        binds.add(ANY_NAME)
        texts = (n.value for n in ast.walk(node) if isinstance(n, ast.Constant))
        reads |= {name for text in texts if isinstance(text, str) for name in WORD.findall(text)}
    reads -= find_bound(n.target for n in own if isinstance(n, ast.For))
    value = getattr(node, "value", None)
    calls = [n for n in own if isinstance(n, ast.Call)]
    return Statement(
        node,
        node.lineno,
        lines[node.lineno - 1].strip()[:120],
        frozenset(binds),
        frozenset(reads),
        frozenset(find_changed([node]) | set(map(_find_changed_object, calls)) - {""}),
        frozenset(filter(None, map(_checked_question, calls))),
        is_definition=isinstance(node, ast.FunctionDef) and not node.decorator_list,
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_stub=is_stub(node) or is_blank(value),
        is_grader_call=isinstance(node, ast.Expr)
        and isinstance(value, ast.Call)
        and root_name(value) == "grader",
    )


def _checked_question(call: ast.Call) -> str:
    match call:
        case ast.Call(ast.Attribute(attr="check"), [ast.Constant(str(question))]):
            return question
    return ""


def _find_changed_object(call: ast.Call) -> str:
    """Name the variable that a method's call surely changes, if there is one."""
    in_place = called(call) in CHANGING or any(given.arg == "inplace" for given in call.keywords)
    return root_name(call) if in_place and isinstance(call.func, ast.Attribute) else ""


def find_set_names(statements: list[ast.stmt]) -> set[str]:
    """Find the names to which the statements give a value, or whose value they surely change."""
    calls = (node for node in walk_scope(statements) if isinstance(node, ast.Call))
    changed = find_stored_into(statements) | set(map(_find_changed_object, calls))
    return (find_bound(statements) | changed) - {""}
