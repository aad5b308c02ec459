"""What in a results folder needs a person's eye."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store, folded

# The kinds of concern, gravest first.
HEADINGS = {
    "fault": "Faults in a check or the grader; these questions have no score",
    "unreadable": "Files that could not be graded",
    "stale_mark": "Marks on answers that have since changed",
    "outdated": "Graded before the assignment or the grader changed; grade their files again",
    "files": "Doubts about which file counts",
    "names": "Names that differ only in case or in how an accent is stored",
    "answer_not_found": "Written answers that were not found",
    "package": "Failed answers that import a package which is not installed here",
    "untouched": "Untouched handouts",
    "limit": "Notebooks that reached a limit",
    "few_draws": "Answers too slow to test fully",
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
    for item in sheet.result.attention:
        yield Concern(item.kind, *whose, item.text)
    for score in sheet.scores:
        if score.stale:
            yield Concern("stale_mark", *whose, f"`{score.automatic.name}` needs marking again.")
    if sheet.outdated:
        yield Concern("outdated", *whose, "")


def file_concerns(store: Store) -> Iterator[Concern]:
    for record in store.files():
        text = f"{record.file}: {record.reason}"
        if record.status == "not_graded":
            if record.assignment in store.submissions(record.student):
                text += f" Another file of theirs was graded for {record.assignment}."
            yield Concern("unreadable", record.student, "", text)
        elif record.doubtful:
            yield Concern("files", record.student, record.assignment, text)
    alike = defaultdict(list)
    for key in store.students():
        alike[folded(key)].append(key)
    for first, *others in alike.values():
        for other in others:
            yield Concern("names", other, "", f"Graded apart from `{first}`.")
