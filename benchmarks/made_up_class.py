"""A made-up class of distinct submissions to the five core notebooks."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.authoring.answers import solved
from autograder.course.assignments import Course, OwnAssignment, load_module

CORE = ["fib_diffs", "gauss_sums", "even_loop", "proportion_heads", "estimate_pi"]
# For each question: the model solution, another right answer from answers.py, a wrong one.
MIX = {"model": 0.45, "right": 0.35, "wrong": 0.20}
HANGS = "infinite-loop"


def notebook_with(assignment: OwnAssignment, answers: dict[str, str], mark: str) -> dict[str, Any]:
    """`mark` goes into every answer, so that no two submissions share one."""
    notebook: dict[str, Any] = json.loads(assignment.handout_path.read_bytes())
    for cell, filled in zip(notebook["cells"], solved(assignment, answers), strict=True):
        is_answer = filled.id.startswith("answer-")
        cell["source"] = filled.source + (f"\n# {mark}" if is_answer and filled.is_code else "")
    return notebook


def submissions(course: Course, count: int, start: int = 0) -> Iterator[tuple[str, str, Any]]:
    """Student, assignment and notebook. A larger class begins with the smaller one."""
    known = {name: load_module(course.assignments[name].folder, "answers").ANSWERS for name in CORE}
    for index in range(start, start + count):
        rng, student = random.Random(index), f"made-up-{index // len(CORE):05}"
        assignment = course.assignments[CORE[index % len(CORE)]]
        answers = {}
        for question in assignment.master.questions:
            (kind,) = rng.choices(list(MIX), list(MIX.values()))
            pool = [
                answer.source
                for answer in known[assignment.name]
                if (answer.question, answer.is_right) == (question.name, kind == "right")
                and answer.label != HANGS
            ]
            if pool and kind != "model":
                answers[question.name] = rng.choice(pool)
        yield student, assignment.name, notebook_with(assignment, answers, student)


def save(path: Path, notebook: Any) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path


def write_class(folder: Path, course: Course, count: int, start: int = 0) -> Path:
    for student, name, notebook in submissions(course, count, start):
        save(folder / student / f"{name}.ipynb", notebook)
    return folder


def write_hanging(folder: Path, course: Course, count: int) -> None:
    """Their names sort first, so they take the workers at the very start."""
    for index in range(count):
        notebook = notebook_with(course.assignments["gauss_sums"], {}, f"hangs {index}")
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        code[-1]["source"] = "while True:\n    pass"
        save(folder / f"hanging-{index}" / "gauss_sums.ipynb", notebook)
