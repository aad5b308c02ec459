"""Gradescope's results.json.

What shows at once is made from the public pass alone, and carries no points. Every score is in a
test that shows after the due date, which also makes Gradescope hold back the total.
"""

import json
from collections.abc import Sequence
from typing import Any

from autograder.course.question import Question
from autograder.grading.result import QuestionResult, Result

Test = dict[str, Any]
NOT_GRADED = "NOT GRADED"
UNFINISHED = "The grader did not finish. Look for endless loops, or tell your instructor."
NO_VERDICT = "This is not a score of zero."
ASK_STAFF = "Ask your instructor to grade this question."
MARKS = {"passed": "Passed", "failed": "Failed", "skipped": "Not run"}


def results_json(visible: Sequence[Test], scored: Sequence[Test]) -> bytes:
    document = {"stdout_visibility": "hidden", "tests": [*visible, *scored]}
    return json.dumps(document, indent=1, ensure_ascii=False).encode(errors="replace")


def upload_not_graded(reason: str) -> list[Test]:
    return [_not_graded("your upload", f"{reason}\n{NO_VERDICT}", "visible")]


def public_tests(upload_notes: Sequence[str], public: Result | None) -> list[Test]:
    if public is None:
        lines = [*upload_notes, f"The public checks have no result. {UNFINISHED}"]
        return [_test("Your upload", "\n".join(lines), "visible", passed=False)]
    lines = [*upload_notes, *public.notes, "Hidden checks and scores show after the due date."]
    upload = _test("Your upload", "\n".join(lines), "visible", passed=True)
    return [upload, *map(_public_test, public.questions)]


def scored_tests(full: Result) -> list[Test]:
    return [_scored_test(question) for question in full.questions if not question.written]


def unscored_tests(questions: Sequence[Question], reason: str) -> list[Test]:
    output = f"{reason}\n{NO_VERDICT}"
    return [_not_graded(q.name, output, "after_due_date") for q in questions if not q.written]


def _public_test(question: QuestionResult) -> Test:
    if question.written:
        found = bool(question.answer)
        return _test(f"{question.name}: written answer", question.message, "visible", passed=found)
    passed = question.outcome == "passed"
    summary = question.message
    if passed:
        summary = "The public checks passed." if question.checks else "There is no public check."
    output = _feedback(summary, question)
    return _test(f"{question.name}: public checks", output, "visible", passed=passed)


def _scored_test(question: QuestionResult) -> Test:
    if question.score is None:
        output = f"{question.message}\n{NO_VERDICT} {ASK_STAFF}"
        return _not_graded(question.name, output, "after_due_date")
    output, passed = _feedback(question.message, question), question.outcome == "passed"
    test = _test(question.name, output, "after_due_date", passed=passed)
    return test | {"score": question.score, "max_score": question.possible}


def _feedback(summary: str, question: QuestionResult) -> str:
    checks = "\n".join(f"{MARKS[check.status]}: {check.title}" for check in question.checks)
    return f"{summary}\n\n{checks}".strip()


def _not_graded(name: str, output: str, visibility: str) -> Test:
    """The format has no empty score, so this is 0 out of 0, and never 0 out of the points."""
    return _test(f"{NOT_GRADED}: {name}", output, visibility, passed=False)


def _test(name: str, output: str, visibility: str, *, passed: bool) -> Test:
    return {
        "name": name,
        "score": 0,
        "max_score": 0,
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }
