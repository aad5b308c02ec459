"""The Jinja environment of every page. Whatever a student wrote is escaped on its way in."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.classroom.gradebook.records import format_number
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.pages import render
from autograder.course.question import Question
from autograder.disk import replacing

# Every question in a notebook is "your turn", so in a list of questions those words say nothing.
HEADING = re.compile(r"\A\s*#{1,6}[ \t]+(?:Your Turn: +)?(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    # Plain text with `code` in backticks. A question with no heading has its name.
    title: str
    # Markdown.
    text: str


def prompt_of(question: Question) -> Prompt:
    heading = HEADING.match(question.prompt)
    if heading is None:
        return Prompt(question.name, question.prompt.strip())
    title, text = heading[1].strip(" \t#*"), question.prompt[heading.end() :].strip()
    if "$" in title:
        # Only the text can typeset a formula.
        return Prompt(question.name, question.prompt.strip())
    if re.match(r"[a-z]{2,}(?: |$)|a ", title):
        title = title[0].upper() + title[1:]
    return Prompt(f"{title} (marked by hand)" if question.part_of else title, text)


def count_words(count: float, noun: str) -> str:
    """Write `1 point` or `2 points`."""
    return f"{format_number(count)} {noun}{'' if count == 1 else 's'}"


FILTERS: dict[str, Any] = {
    "number": format_number,
    "counted": count_words,
    "time": show_time,
    "prompt": prompt_of,
    "with_code": render.with_code,
    "markdown": render.markdown,
    "cells": render.render_cells,
    "svg_picture": render.svg_picture,
    "python_source": render.python_source,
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


def render_page(template: str, **values: object) -> str:
    return "<!doctype html>\n" + templates().get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
