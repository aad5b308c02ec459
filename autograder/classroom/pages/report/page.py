"""Write `report.html`."""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from autograder.classroom.pages import environment
from autograder.classroom.pages.prompts import prompt_of
from autograder.classroom.pages.report.distribution import distribution
from autograder.classroom.pages.report.examples import Quoter
from autograder.classroom.pages.report.items import FEWEST_QUESTIONS, FEWEST_STUDENTS, analysed
from autograder.classroom.pages.report.tally import SharedMistake, Tally
from autograder.classroom.results.writing import replacing_text

FILE_NAME = "report.html"
MOST_GROUPS = 5
Z_95 = 1.96


def write_report(folder: Path, tally: Tally) -> None:
    questions = tally.questions()
    items = sorted(analysed(folder, questions), key=lambda item: -item.difficulty)
    mistakes = [
        (each, group)
        for each in questions
        for group in [
            *_commonest(each.mistakes.values()),
            *_commonest(each.missed.values()),
            *_commonest(each.comments.values()),
            *_commonest(each.unexplained.values(), 2),
        ]
    ]
    mistakes.sort(key=lambda pair: -pair[1].count)
    page = _templates().get_template(FILE_NAME)
    text = page.render(
        assignments=[each for _, each in sorted(tally.assignments.items())],
        commonest_mistakes=mistakes[:MOST_GROUPS],
        items=items,
        reach=math.ceil(max((abs(each.difficulty) + Z_95 * each.sd for each in items), default=0)),
        z=Z_95,
        fewest_students=FEWEST_STUDENTS,
        fewest_questions=FEWEST_QUESTIONS,
        distribution=distribution,
        commonest=_commonest,
        prompt_of=prompt_of,
        questions={(each.assignment, each.question.name): each for each in questions},
        examples=Quoter(tally.people()),
    )
    with replacing_text(folder / FILE_NAME) as file:
        file.write(f"<!doctype html>\n{text}")


def _commonest(groups: Iterable[SharedMistake], at_least: int = 1) -> list[SharedMistake]:
    common = (group for group in groups if group.count >= at_least)
    return sorted(common, key=lambda group: (-group.count, group.text))[:MOST_GROUPS]


@cache
def _templates() -> Environment:
    folders = [Path(file).with_name("templates") for file in (__file__, environment.__file__)]
    return environment.templates().overlay(loader=FileSystemLoader(folders))
