"""What in a results folder needs a person's eye."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store
from autograder.classroom.term.namesakes import MaybeOne, namesakes
from autograder.classroom.term.oversights import oversights
from autograder.grading.result import DoubtCause

CAUTIONS = "cautions"
# The kinds of concern, gravest first.
HEADINGS = {
    "fault": "Faults in a check or the grader; these questions have no score",
    "caution": "About the assignment itself; read this before you export",
    "unreadable": "Files that could not be graded",
    "doubt": "Failures that may be the grader's; these have no score until you decide",
    "stale_mark": "Marks on answers that have since changed",
    "outdated": "Graded before the assignment or the grader changed; grade their files again",
    "policy": "Rules in policy.yaml that do not reach everyone",
    "stray": "Handed in under another assignment; these count only if you accept them",
    "files": "Doubts about which file counts",
    "names": "Two students who may be one, or one who may be two",
    "lost_notebook": "Work that lacks one of the assignment's notebooks",
    "answer_not_found": "Written answers that were not found",
    "package": "Failed answers that import a package which is not installed here",
    "untouched": "Untouched handouts",
    "limit": "Notebooks that reached a limit",
    "lenient": "Scores above those of the tool that the assignment was made for",
    "few_draws": "Answers too slow to test fully",
}
DOUBTS: dict[DoubtCause, str] = {
    "missing_package": "A package is not installed here",
    "confinement": "The confinement stopped the code",
    "worked_for_student": "It worked in the student's saved notebook",
    "incomplete": "A date is given without its year",
    "unclaimed_text": "A written answer is blank, but text was added elsewhere",
    "weak_tie": "Little shows that the notebook is this assignment",
    "follow_through": "It may fail only because an earlier answer is wrong",
    "container": "The machine that graded it may be the cause",
}


@dataclass(frozen=True)
class Concern:
    # A key of HEADINGS.
    kind: str
    student: str
    assignment: str
    text: str


def sheet_concerns(sheet: Sheet) -> Iterator[Concern]:
    whose = (sheet.student.key, sheet.assignment.name)
    unscored = {each.automatic.name for each in sheet.scores if each.score is None}
    for item in sheet.result.attention:
        if not item.questions or unscored.intersection(item.questions):
            yield Concern(item.kind, *whose, item.text)
    waiting = [each.automatic.doubt for each in sheet.scores if each.outcome == "needs_review"]
    for cause, subject in dict.fromkeys((it.cause, it.subject) for it in waiting if it):
        words = DOUBTS.get(cause, cause)
        yield Concern("doubt", *whose, f"{words}: `{subject}`." if subject else f"{words}.")
    for score in sheet.scores:
        if score.stale:
            yield Concern("stale_mark", *whose, f"`{score.automatic.name}` needs marking again.")
    if sheet.outdated:
        yield Concern("outdated", *whose, "")


def cautions(store: Store) -> dict[str, list[str]]:
    """By assignment."""
    return dict(json.loads(store.note(CAUTIONS) or "{}"))


def file_concerns(store: Store) -> Iterator[Concern]:
    for assignment, texts in cautions(store).items():
        yield from (Concern("caution", "", assignment, text) for text in texts)
    for record in store.files():
        text = f"{record.file}: {record.reason}"
        if record.status == "not_graded":
            if record.assignment in store.submissions(record.student):
                text += f" Another file of theirs was graded for {record.assignment}."
            yield Concern("unreadable", record.student, "", text)
        elif record.doubtful:
            kind = "stray" if record.stray else "files"
            yield Concern(kind, record.student, record.assignment, text)
    for each in namesakes(store):
        if isinstance(each, MaybeOne):
            yield Concern("names", each.other, "", f"Graded apart from `{each.student}`.")
        else:
            text = f"{each.earlier.path} and {each.attempt.path} are taken as one student's."
            yield Concern("names", each.student, each.attempt.assignment, text)
    for assignment, text in oversights(store):
        yield Concern("policy", "", assignment, text)
