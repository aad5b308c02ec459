"""Show students' names or not. Hidden ones never leave the server."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote

from flask import current_app

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.notices import Notice
from autograder.classroom.gradebook.records import Person
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Score, Sheet, read_sheet
from autograder.classroom.pages import feedback
from autograder.classroom.pages.names import (
    Hider,
    Spellings,
    make_hider,
    make_pseudonym,
    read_spellings,
    spell_names,
)
from autograder.classroom.pages.render import SVG, SVG_TEXT
from autograder.grading.result import CellResult, MimeBundle

# The kinds of notice that come from a notebook's result. Others may quote paths and classmates.
ABOUT_A_RESULT = (
    *("fault", "stale_mark", "outdated", "lost_notebook", "answer_not_found", "package"),
    *("untouched", "limit", "lenient", "few_draws"),
)


@dataclass(frozen=True)
class NameFilter:
    book: Gradebook
    hidden: bool

    def label(self, key: str) -> str:
        return make_pseudonym(key) if self.hidden else key

    def hider(self, sheet: Sheet) -> Hider:
        """Give the function for what this student wrote. What staff wrote is never changed."""
        if not self.hidden:
            return str
        key, submission = sheet.student.key, sheet.submission
        others = [Person(name, name) for name in (submission.attempt.student, submission.group)]
        people = [sheet.student, *self.book.known_as(key), *others]
        own = spell_names(people, self.book.aliases(key))
        return make_hider(own, self._classmates, submission, sheet.assignment)

    def notice(self, notice: Notice) -> str:
        if not self.hidden or not notice.text or notice.kind in ("caution", "rubric", "points"):
            return notice.text
        sheet = read_sheet(self.book, notice.student, notice.assignment)
        if sheet and notice.kind in ABOUT_A_RESULT:
            return self.hider(sheet)(notice.text)
        return "Show names to read this; it quotes the student's files."

    def cells(self, sheet: Sheet, only: Iterable[int] | None = None) -> tuple[CellResult, ...]:
        """Read a sheet's cells. With `only`, the cells at other indexes are left empty."""
        cells = read_cells(self.book, sheet.submission.attempt)
        if not self.hidden:
            return cells
        hide, wanted = self.hider(sheet), set(range(len(cells)) if only is None else only)
        return tuple(
            _hide_in_cell(cell, hide) if index in wanted else CellResult(0, "")
            for index, cell in enumerate(cells)
        )

    def sheet(self, sheet: Sheet) -> Sheet:
        """Give a sheet with nothing in it that tells whose it is."""
        if not self.hidden:
            return sheet
        hide, label = self.hider(sheet), self.label(sheet.student.key)
        # A time, or the due time of an extension, would tell it too.
        attempt = replace(sheet.submission.attempt, file="[file]")
        submission = replace(
            sheet.submission, attempt=attempt, passed_over=(), time=None, due=None, group=""
        )
        return replace(
            sheet,
            student=Person(label, label),
            submission=submission,
            result=replace(sheet.result, notes=tuple(map(hide, sheet.result.notes))),
            scores=tuple(_hide_in_score(score, hide) for score in sheet.scores),
        )

    def render_feedback(self, sheet: Sheet) -> str:
        return feedback.render(self.sheet(sheet), self.cells(sheet))

    @cached_property
    def _classmates(self) -> Spellings:
        """The class's spellings. They take a while to make, and so are kept until a name changes."""
        query = "SELECT group_concat(name), (SELECT group_concat(alias) FROM aliases) FROM people"
        names = self.book.run(query).fetchone()
        kept: tuple[object, Spellings] | None = current_app.extensions.get("spellings")
        if kept is None or kept[0] != names:
            kept = current_app.extensions["spellings"] = (names, read_spellings(self.book))
        return kept[1]


def _hide_in_cell(cell: CellResult, hide: Hider) -> CellResult:
    source, attachments = cell.source, {}
    for number, (name, bundle) in enumerate(cell.attachments.items()):
        # A picture's file may be named after its owner. Its address must still lead to it.
        if hide(name) != name:
            for spelling in (name, quote(name, safe="/()'")):
                source = source.replace(f"attachment:{spelling}", f"attachment:hidden-{number}")
            name = f"hidden-{number}"
        attachments[name] = _hide_in_bundle(bundle, hide)
    return replace(
        cell,
        source=source if cell.unchanged else hide(source),
        outputs=tuple(
            replace(output, data=_hide_in_bundle(output.data, hide)) for output in cell.outputs
        ),
        errors=tuple(map(hide, cell.errors)),
        attachments=attachments,
    )


def _hide_in_bundle(bundle: MimeBundle, hide: Hider) -> MimeBundle:
    hidden = {
        kind: hide(content) if kind.startswith("text/") else content
        for kind, content in bundle.items()
    }
    if SVG in hidden:
        hidden[SVG] = SVG_TEXT.sub(lambda text: hide(text[0]), hidden[SVG])
    return hidden


def _hide_in_score(score: Score, hide: Hider) -> Score:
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
    if doubt := result.doubt:
        doubt = replace(doubt, reason=hide(doubt.reason), evidence=hide(doubt.evidence))
        automatic = replace(automatic, doubt=doubt)
    mark = score.mark and replace(score.mark, answer=hide(score.mark.answer))
    by_staff = (score.counted and score.comment) or (result.written and score.mark)
    message = score.message if by_staff else hide(score.message)
    return replace(score, automatic=automatic, mark=mark, message=message)
