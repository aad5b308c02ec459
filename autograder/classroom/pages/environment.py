"""The Jinja environment of every page. Whatever a student wrote is escaped on its way in."""

from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.classroom.results.writing import number

# Highlighting is slow, and on some odd text far worse than linear.
LONGEST_HIGHLIGHTED = 5_000
LEXER = PythonLexer(stripnl=False)
FORMATTER = HtmlFormatter[str](nowrap=True)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=number, with_code=with_code, code_lines=code_lines)
    return environment


def with_code(text: str) -> Markup:
    """Text in which `backticks` become code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return Markup().join(
        Markup("<code>%s</code>") % piece if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def code_lines(source: str) -> Markup:
    """Python as one `line` element to a line, for the style sheet to number."""
    if len(source) > LONGEST_HIGHLIGHTED:
        return _numbered(escape(source))
    return _highlighted(source)


@lru_cache(maxsize=512)
def _highlighted(source: str) -> Markup:
    """Cached, because most cells are the handout's own."""
    return _numbered(highlight(source, LEXER, FORMATTER))


def _numbered(html: str) -> Markup:
    lines = str(html).rstrip("\n").split("\n")
    return Markup("".join(f'<span class="line">{line}\n</span>' for line in lines))
