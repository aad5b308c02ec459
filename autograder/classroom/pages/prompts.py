"""A question's title and text, as a page shows them."""

import re
from dataclasses import dataclass

from autograder.course.question import Question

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
