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


def write_not_graded(questions: Sequence[Question], reason: str) -> bytes:
    """Write the results of an upload that could not be graded at all."""
    upload = _make_unscored("your upload", f"{reason}\n{NO_VERDICT}", "visible")
    return write_unfinished([upload], questions, reason)


def write_unfinished(visible: list[Test], questions: Sequence[Question], reason: str) -> bytes:
    """Write the results that stand until there are scores."""
    output, coded = f"{reason}\n{NO_VERDICT}", (q for q in questions if not q.written)
    return _write([*visible, *(_make_unscored(q.name, output, "after_due_date") for q in coded)])


def write_scores(visible: list[Test], full: Result, scale: Scale) -> bytes:
    tests = [*visible, *list_scored_tests(full)]
    if scale == Scale():
        # Gradescope adds the tests up.
        return _write(tests)
    earned, possible = map(sum, zip(*map(count_points, full.questions), strict=True))
    return _write(tests, score=scale.earned(earned, possible))


def _write(tests: list[Test], **total: float) -> bytes:
    document = {"stdout_visibility": "hidden", "tests": tests, **total}
    return json.dumps(document, indent=1, ensure_ascii=False).encode(errors="replace")


def list_public_tests(upload_notes: Sequence[str], public: Result | None) -> list[Test]:
    if public is None:
        lines = [*upload_notes, f"The public checks have no result. {UNFINISHED}"]
        return [_make_test("Your upload", "\n".join(lines), "visible", passed=False)]
    lines = [*upload_notes, *public.notes, "Hidden checks and scores show after the due date."]
    upload = _make_test("Your upload", "\n".join(lines), "visible", passed=True)
    return [upload, *map(_make_public_test, public.questions)]


def list_scored_tests(full: Result) -> list[Test]:
    return [_make_scored_test(q) for q in full.questions if q.doubt or not q.written]


def list_staff_lines(full: Result) -> list[str]:
    """List what needs a person. A doubt's evidence may come from a hidden check, so it is only here."""
    lines = [f"{NOT_GRADED}: {q.name}" for q in full.questions if q.outcome == "not_graded"]
    for question in full.questions:
        if doubt := question.doubt:
            summary = describe_doubt(question, doubt)
            lines.append(f"{NEEDS_REVIEW}: {question.name}. {summary} {doubt.evidence}".strip())
    return [*lines, *(notice.text for notice in full.attention)]


def describe_doubt(question: QuestionResult, doubt: Doubt) -> str:
    if question.written:
        return doubt.reason
    return f"{doubt.reason} The proposed score is {doubt.proposed:g} of {question.possible:g}."


def count_points(question: QuestionResult) -> tuple[float, float]:
    """Give its score, and what it adds to the points that are possible. A TA marks a written one."""
    if question.written:
        return 0, 0
    return question.automatic_score or 0, 0 if question.bonus else question.possible


def _make_public_test(question: QuestionResult) -> Test:
    # The student may still be able to mend the cause, so it shows at once, without the score.
    summary = question.message
    if question.doubt and question.doubt.reason not in summary:
        summary = f"{question.doubt.reason}\n{summary}"
    if question.written:
        found = bool(question.answer)
        return _make_test(f"{question.name}: written answer", summary, "visible", passed=found)
    passed = question.outcome == "passed"
    if passed:
        summary = "The public checks passed." if question.checks else "There is no public check."
    output = _add_checks(summary, question)
    return _make_test(f"{question.name}: public checks", output, "visible", passed=passed)


def _make_scored_test(question: QuestionResult) -> Test:
    name, summary = question.name, question.message
    if question.doubt:
        name = f"{NEEDS_REVIEW}: {name}"
        summary = f"{describe_doubt(question, question.doubt)} {NOT_FINAL}\n{summary}"
    elif question.score is None:
        return _make_unscored(name, f"{summary}\n{NO_VERDICT} {ASK_STAFF}", "after_due_date")
    if question.bonus:
        summary = f"This is a bonus question, worth {question.possible:g}.\n{summary}"
    passed = question.outcome == "passed"
    test = _make_test(name, _add_checks(summary, question), "after_due_date", passed=passed)
    score, possible = count_points(question)
    return test | {"score": score, "max_score": possible}


def _add_checks(summary: str, question: QuestionResult) -> str:
    checks = "\n".join(f"{MARKS[check.status]}: {check.title}" for check in question.checks)
    return f"{summary}\n\n{checks}".strip()


def _make_unscored(name: str, output: str, visibility: str) -> Test:
    """Make a test worth 0 out of 0, since the format has no empty score."""
    return _make_test(f"{NOT_GRADED}: {name}", output, visibility, passed=False)


def _make_test(name: str, output: str, visibility: str, *, passed: bool) -> Test:
    return {
        "name": name,
        "score": 0,
        "max_score": 0,
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }
