"""Show students' names or not. Hidden ones never leave the server."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.classroom.pages import feedback
from autograder.classroom.pages.anonymous import alias, name_hider
from autograder.classroom.results.attention import Concern
from autograder.classroom.results.records import Person
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store
from autograder.grading.result import Output

# These quote paths and other students.
ABOUT_FILES = ("unreadable", "files", "names")


@dataclass(frozen=True)
class NameFilter:
    hidden: bool

    def label(self, student: Person) -> str:
        return alias(student.key) if self.hidden else student.key

    def hider(self, sheet: Sheet) -> Callable[[str], str]:
        return name_hider(sheet.student, sheet.submission, sheet.assignment) if self.hidden else str

    def concern(self, concern: Concern, sheet: Sheet | None) -> str:
        if self.hidden and (sheet is None or concern.kind in ABOUT_FILES):
            return "Show names to read this; it quotes the student's files."
        return self.hider(sheet)(concern.text) if sheet and concern.text else concern.text

    def feedback_page(self, store: Store, sheet: Sheet) -> str:
        cells = store.cells(sheet.submission)
        if not self.hidden:
            return feedback.render(sheet, cells)
        hide, label = self.hider(sheet), self.label(sheet.student)
        anonymous = replace(
            sheet,
            student=Person(label, label),
            submission=replace(sheet.submission, file="[file]", submitted="", passed_over=()),
            result=replace(sheet.result, notes=tuple(map(hide, sheet.result.notes))),
            scores=tuple(_hidden_score(score, hide) for score in sheet.scores),
        )
        hidden_cells = [
            replace(
                cell,
                source=hide(cell.source),
                outputs=tuple(_hidden_output(each, hide) for each in cell.outputs),
                errors=tuple(map(hide, cell.errors)),
            )
            for cell in cells
        ]
        return feedback.render(anonymous, hidden_cells)


def _hidden_output(output: Output, hide: Callable[[str], str]) -> Output:
    data = {kind: hide(it) if kind.startswith("text/") else it for kind, it in output.data.items()}
    return replace(output, data=data)


def _hidden_score(score: Score, hide: Callable[[str], str]) -> Score:
    result = score.automatic
    automatic = replace(
        result,
        answer=hide(result.answer),
        message=hide(result.message),
        hint=hide(result.hint),
        checks=tuple(
            replace(check, problem=hide(check.problem), hint=hide(check.hint))
            for check in result.checks
        ),
    )
    return replace(score, automatic=automatic, message=hide(score.message))
