"""The item analysis of a class. It is kept on disk, since it alone needs NumPy and SciPy."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from autograder.classroom.pages.report.tally import QuestionTally
from autograder.classroom.results.writing import replacing_text

FEWEST_STUDENTS = 30
FEWEST_QUESTIONS = 3
MOST_WAITING = 0.1
CACHE = ".report-cache.json"


@dataclass(frozen=True)
class Item:
    assignment: str
    question: str
    difficulty: float
    sd: float
    # The pass rates of the strongest and the weakest third, for a flagged question only.
    strong: float | None = None
    weak: float | None = None


def analysed(folder: Path, questions: Sequence[QuestionTally]) -> list[Item]:
    # Blank answers are scored first, so a half-marked question looks far harder than it is.
    questions = [each for each in questions if each.waiting <= MOST_WAITING * each.scored]
    questions = [each for each in questions if len(each.responses) >= FEWEST_STUDENTS]
    if len(questions) < FEWEST_QUESTIONS:
        return []
    digest = hashlib.sha256(Path(__file__).with_name("analysis.py").read_bytes())
    for each in questions:
        digest.update(json.dumps([each.assignment, each.question.name, each.responses]).encode())
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [Item(*row) for row in json.loads((folder / CACHE).read_bytes())[digest.hexdigest()]]
    items = _analyse(questions)
    with replacing_text(folder / CACHE) as file:
        json.dump({digest.hexdigest(): [astuple(item) for item in items]}, file)
    return items


def _analyse(questions: Sequence[QuestionTally]) -> list[Item]:
    import numpy as np

    from autograder.classroom.pages.report import analysis

    students = sorted({student for each in questions for student in each.responses})
    row = {student: at for at, student in enumerate(students)}
    responses = np.full((len(students), len(questions)), np.nan)
    for column, each in enumerate(questions):
        responses[[row[key] for key in each.responses], column] = list(each.responses.values())
    difficulty, sd = analysis.difficulties(responses)
    flagged = analysis.strong_students_fail(responses)
    return [
        Item(each.assignment, each.question.name, float(difficulty[at]), float(sd[at]), *rates)
        for at, each in enumerate(questions)
        for rates in [flagged.get(at, ())]
    ]
