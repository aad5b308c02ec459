"""The Jinja environment of every page. Whatever a student wrote is escaped on its way in."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.classroom.pages.render.cells import notebook, some_cells
from autograder.classroom.pages.render.pictures import svg_picture
from autograder.classroom.pages.render.prose import markdown
from autograder.classroom.pages.render.text import python_source
from autograder.classroom.pages.render.text import with_code as with_code
from autograder.classroom.results.writing import number

FILTERS: dict[str, Any] = {
    "number": number,
    "with_code": with_code,
    "markdown": markdown,
    "notebook": notebook,
    "some_cells": some_cells,
    "svg_picture": svg_picture,
    "python_source": python_source,
}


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
    environment.filters.update(FILTERS)
    return environment


def style_sheet() -> str:
    """The colours, cards and notebook styles that all pages share."""
    return templates().get_template("page.css").render()
