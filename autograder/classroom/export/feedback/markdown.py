"""Templates for feedback in Markdown, in which any text stays text in Jupyter and in Colab."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from autograder.classroom.pages.render import svg_picture
from autograder.classroom.results.writing import number

CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
# What could start markup, a formula or a link, anywhere or at the start of a line.
SPECIAL = re.compile(
    r"[\\$`*\[\]<>&|~@]|_(?![^\W_])|(?<![^\W_])_|:(?=//)|(?<=www)\.|\A[-+#=]|(?<=\A\d)[.)](?= )",
    re.I,
)


def as_text(value: object) -> str:
    """Text on one line of Markdown, in which only `backticks` mean anything."""
    if isinstance(value, Markup):
        return value
    pieces = CODE.split(re.sub(r"\r\n?", "\n", str(value)).strip())
    return "".join(_code(it) if index % 2 else _escaped(it) for index, it in enumerate(pieces))


def _code(text: str) -> str:
    """Backticks read better where the cell is shown as source, but don't guard against these."""
    return f"<code>{_escaped(text)}</code>" if re.search(r"[\\$|<]", text) else f"`{text}`"


def _escaped(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        # Formulas are looked for after Markdown is laid out, but never across a tag.
        entity = f"&#{ord(match[0])};"
        return f"<span>{entity}</span>" if match[0] in "$\\" else entity

    return SPECIAL.sub(escape, text).replace("\n", "<br>")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        finalize=as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=number, svg_picture=svg_picture)
    return environment
