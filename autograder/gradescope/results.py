"""Gradescope's results.json.

What shows at once is made from the public pass alone, and carries no points. Every score is in a
test that shows after the due date, which also makes Gradescope hold back the total.
"""

import json
from collections.abc import Sequence
from typing import Any

from autograder.course.question import Question, Scale
from autograder.grading.result import Doubt, QuestionResult, Result

Test = dict[str, Any]
NOT_GRADED = "NOT GRADED"
NEEDS_REVIEW = "NEEDS REVIEW"
UNFINISHED = "The grader did not finish. Look for endless loops, or tell your instructor."
NO_VERDICT = "This is not a score of zero."
ASK_STAFF = "Ask your instructor to grade this question."
NOT_FINAL = "This is not final: ask your instructor to look at this question."
MARKS = {"passed": "Passed", "failed": "Failed", "skipped": "Not run"}


def results_json(
    visible: Sequence[Test], scored: Sequence[Test], total: float | None = None
) -> bytes:
    """Write the file's bytes. Without a `total`, Gradescope adds the tests up."""
    document: dict[str, Any] = {"stdout_visibility": "hidden", "tests": [*visible, *scored]}
    document |= {} if total is None else {"score": total}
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
    return [
        _scored_test(question)
        for question in full.questions
        if question.doubt or not question.written
    ]


def scaled_total(full: Result, scale: Scale) -> float | None:
    earned, possible = map(sum, zip(*map(points_of, full.questions), strict=True))
    return None if scale == Scale() else scale.earned(earned, possible)


def staff_lines(full: Result) -> list[str]:
    """What needs a person. A doubt's evidence may come from a hidden check, so it is only here."""
    lines = [f"{NOT_GRADED}: {q.name}" for q in full.questions if q.outcome == "not_graded"]
    for question in full.questions:
        if doubt := question.doubt:
            summary = doubt_summary(question, doubt)
            lines.append(f"{NEEDS_REVIEW}: {question.name}. {summary} {doubt.evidence}".strip())
    return [*lines, *(notice.text for notice in full.attention)]


def doubt_summary(question: QuestionResult, doubt: Doubt) -> str:
    if question.written:
        return doubt.reason
    return f"{doubt.reason} The proposed score is {doubt.proposed:g} of {question.possible:g}."


def points_of(question: QuestionResult) -> tuple[float, float]:
    """Its score, and what it adds to the points that are possible. A TA marks a written one."""
    if question.written:
        return 0, 0
    return question.automatic_score or 0, 0 if question.bonus else question.possible


def unscored_tests(questions: Sequence[Question], reason: str) -> list[Test]:
    output = f"{reason}\n{NO_VERDICT}"
    return [_not_graded(q.name, output, "after_due_date") for q in questions if not q.written]


def _public_test(question: QuestionResult) -> Test:
    # The student may still be able to mend the cause, so it shows at once, without the score.
    summary = question.message
    if question.doubt and question.doubt.reason not in summary:
        summary = f"{question.doubt.reason}\n{summary}"
    if question.written:
        found = bool(question.answer)
        return _test(f"{question.name}: written answer", summary, "visible", passed=found)
    passed = question.outcome == "passed"
    if passed:
        summary = "The public checks passed." if question.checks else "There is no public check."
    output = _feedback(summary, question)
    return _test(f"{question.name}: public checks", output, "visible", passed=passed)


def _scored_test(question: QuestionResult) -> Test:
    name, summary = question.name, question.message
    if question.doubt:
        name = f"{NEEDS_REVIEW}: {name}"
        summary = f"{doubt_summary(question, question.doubt)} {NOT_FINAL}\n{summary}"
    elif question.score is None:
        return _not_graded(name, f"{summary}\n{NO_VERDICT} {ASK_STAFF}", "after_due_date")
    if question.bonus:
        summary = f"This is a bonus question, worth {question.possible:g}.\n{summary}"
    passed = question.outcome == "passed"
    test = _test(name, _feedback(summary, question), "after_due_date", passed=passed)
    score, possible = points_of(question)
    return test | {"score": score, "max_score": possible}


def _feedback(summary: str, question: QuestionResult) -> str:
    checks = "\n".join(f"{MARKS[check.status]}: {check.title}" for check in question.checks)
    return f"{summary}\n\n{checks}".strip()


def _not_graded(name: str, output: str, visibility: str) -> Test:
    """Make a test worth 0 out of 0, since the format has no empty score."""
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
