"""What is left to do in a results folder."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.results.attention import HEADINGS, Concern, file_concerns, sheet_concerns
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.review.answers import to_read
from autograder.classroom.review.names import NameFilter


@dataclass(frozen=True)
class Line:
    label: str
    # Empty where there is no sheet to open.
    id: str
    assignment: str
    text: str


@dataclass(frozen=True)
class Overview:
    notebooks: Counter[str] = field(default_factory=Counter)
    # Written answers, by assignment and question.
    to_read: Counter[tuple[str, str]] = field(default_factory=Counter)
    left: Counter[tuple[str, str]] = field(default_factory=Counter)
    # By heading, gravest first.
    concerns: dict[str, list[Line]] = field(default_factory=dict)


def overview(store: Store, names: NameFilter) -> Overview:
    found, students = Overview(), store.students()
    lines: dict[str, list[Line]] = defaultdict(list)

    def note(concern: Concern, sheet: Sheet | None) -> None:
        student = students.get(concern.student)
        label = names.label(student) if student else "The download"
        link = code_name(concern.student) if sheet else ""
        text = names.concern(concern, sheet)
        lines[concern.kind].append(Line(label, link, concern.assignment, text))

    for concern in file_concerns(store):
        note(concern, None)
    for sheet in sheets(store):
        found.notebooks[sheet.assignment.name] += 1
        for concern in sheet_concerns(sheet):
            note(concern, sheet)
        for score in sheet.scores:
            if score.automatic.written and to_read(score):
                key = (sheet.assignment.name, score.automatic.name)
                found.to_read[key] += 1
                found.left[key] += score.score is None
    for kind, heading in HEADINGS.items():
        if lines[kind]:
            found.concerns[heading] = sorted(lines[kind], key=lambda line: line.label)
    return found
