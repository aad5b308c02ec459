"""Plain text, messages, terminal output and Python source as HTML."""

import re
from functools import cache, lru_cache
from typing import Any

from markupsafe import Markup, escape

LONGEST_SHOWN = 100_000
# Highlighting is slow, and on some odd text far worse than linear.
LONGEST_HIGHLIGHTED = 5_000
# A terminal's control sequences. The group holds the codes of one that sets a colour.
CONTROL = re.compile(r"\x1b(?:\[([\d;]{0,40})m|\[[0-?]{0,40}[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|)")
# These codes take a colour outside the basic eight as their arguments.
EXTENDED_COLOUR = re.compile(r"(?<!\d)([34]8);(?:5;\d+|2;\d+;\d+;\d+)")


def notice(words: str) -> Markup:
    """Says what is missing from a page. Sanitised HTML has no classes, so it can't pass for this."""
    return Markup('<span class="nb-notice">%s</span>') % words


def with_code(text: str) -> Markup:
    """Text in which `backticks` become code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return Markup().join(
        Markup("<code>%s</code>") % piece if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def terminal_text(text: str) -> Markup:
    """Printed text with its colours. A carriage return starts its line again, as in a progress bar."""
    shown = text[:LONGEST_SHOWN]
    if "\r" in shown:
        shown = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in shown.split("\n"))
    first, *rest = CONTROL.split(shown.rstrip("\n"))
    pieces, colour, bold = [escape(first)], "", ""
    for codes, piece in zip(rest[::2], rest[1::2], strict=True):
        if codes is not None:
            for code in (int(each or 0) for each in EXTENDED_COLOUR.sub(r"\1", codes).split(";")):
                if code in (0, 38, 39):
                    colour = ""
                elif 30 <= code <= 37 or 90 <= code <= 97:
                    colour = f"ansi-{code % 10}"
                if code in (0, 1, 22):
                    bold = "ansi-bold" if code == 1 else ""
        style = f"{colour} {bold}".strip()
        if piece:
            pieces.append(
                Markup('<span class="%s">%s</span>') % (style, piece) if style else escape(piece)
            )
    # A browser drops the first newline after <pre>, which would otherwise be the text's own.
    return Markup("<pre>\n%s</pre>") % Markup().join(pieces) + _rest_of(text)


def python_source(source: str, *, highlight: bool = True) -> Markup:
    """Python with one `line` element to a line, for the style sheet to number."""
    if highlight and len(source) <= LONGEST_HIGHLIGHTED:
        return _highlighted(source)
    return _numbered(escape(source[:LONGEST_SHOWN])) + _rest_of(source)


@lru_cache(maxsize=1024)
def _highlighted(source: str) -> Markup:
    """Cached, because most cells are the handout's own."""
    lexer, formatter = _pygments()
    from pygments import highlight

    return _numbered(highlight(source, lexer, formatter))


@cache
def _pygments() -> tuple[Any, Any]:
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return PythonLexer(stripnl=False), HtmlFormatter[str](nowrap=True)


def _numbered(html: str) -> Markup:
    lines = "".join(
        f'<span class="line">{line}\n</span>' for line in str(html).rstrip("\n").split("\n")
    )
    return Markup(f'<pre class="source">{lines}</pre>')


def _rest_of(text: str) -> Markup:
    more = len(text) - LONGEST_SHOWN
    return notice(f"Cut short: {more:,} more characters are not shown.") if more > 0 else Markup()
