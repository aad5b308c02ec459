"""Show students' names or not. Hidden ones never leave the server."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from autograder.classroom.pages import feedback
from autograder.classroom.pages.anonymous import alias, name_hider
from autograder.classroom.pages.render.pictures import SVG
from autograder.classroom.pages.spellings import Spellings, spellings
from autograder.classroom.results.attention import Concern
from autograder.classroom.results.records import Person
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.store import Store, open_store
from autograder.grading.result import CellResult, MimeBundle

Hider = Callable[[str], str]

# These quote paths and other students.
ABOUT_FILES = ("unreadable", "files", "names", "stray", "policy")
SVG_TEXT = re.compile(r"(?<=>)[^<>]+(?=<)")


@dataclass(frozen=True)
class NameFilter:
    hidden: bool
    # The results folder, for the names of classmates.
    folder: Path | None = None

    def label(self, student: Person) -> str:
        return alias(student.key) if self.hidden else student.key

    def hider(self, sheet: Sheet) -> Hider:
        """For what this student wrote, and never for what staff wrote."""
        if not self.hidden:
            return str
        return name_hider(sheet.student, sheet.submission, sheet.assignment, self._classmates)

    def concern(self, concern: Concern, sheet: Sheet | None) -> str:
        if concern.kind == "caution":
            return concern.text
        if self.hidden and (sheet is None or concern.kind in ABOUT_FILES):
            return "Show names to read this; it quotes the student's files."
        return self.hider(sheet)(concern.text) if sheet and concern.text else concern.text

    def cells(self, sheet: Sheet, cells: Iterable[CellResult]) -> tuple[CellResult, ...]:
        if not self.hidden:
            return tuple(cells)
        hide = self.hider(sheet)
        return tuple(_hidden_cell(cell, hide) for cell in cells)

    def feedback_page(self, store: Store, sheet: Sheet) -> str:
        cells = self.cells(sheet, store.cells(sheet.submission))
        if not self.hidden:
            return feedback.render(sheet, cells)
        hide, label = self.hider(sheet), self.label(sheet.student)
        # A time, or the due time of an extension, would tell whose page it is.
        submission = replace(
            sheet.submission, file="[file]", passed_over=(), submitted="", due="", group=""
        )
        anonymous = replace(
            sheet,
            student=Person(label, label),
            submission=submission,
            result=replace(sheet.result, notes=tuple(map(hide, sheet.result.notes))),
            scores=tuple(_hidden_score(score, hide) for score in sheet.scores),
        )
        return feedback.render(anonymous, cells)

    @cached_property
    def _classmates(self) -> Spellings | None:
        if self.folder is None:
            return None
        with open_store(self.folder) as store:
            return spellings(tuple(store.students().values()))


def _hidden_cell(cell: CellResult, hide: Hider) -> CellResult:
    source, attachments = cell.source, {}
    for number, (name, bundle) in enumerate(cell.attachments.items()):
        # A picture's file may be named after its owner. Its address must still lead to it.
        if hide(name) != name:
            for spelling in (name, quote(name, safe="/()'")):
                source = source.replace(f"attachment:{spelling}", f"attachment:hidden-{number}")
            name = f"hidden-{number}"
        attachments[name] = _hidden_bundle(bundle, hide)
    return replace(
        cell,
        source=source if cell.unchanged else hide(source),
        outputs=tuple(replace(each, data=_hidden_bundle(each.data, hide)) for each in cell.outputs),
        errors=tuple(map(hide, cell.errors)),
        attachments=attachments,
    )


def _hidden_bundle(bundle: MimeBundle, hide: Hider) -> MimeBundle:
    hidden = {kind: hide(it) if kind.startswith("text/") else it for kind, it in bundle.items()}
    if SVG in hidden:
        hidden[SVG] = SVG_TEXT.sub(lambda text: hide(text[0]), hidden[SVG])
    return hidden


def _hidden_score(score: Score, hide: Hider) -> Score:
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
    by_staff = score.comment or (result.written and score.mark)
    return replace(
        score, automatic=automatic, message=score.message if by_staff else hide(score.message)
    )
