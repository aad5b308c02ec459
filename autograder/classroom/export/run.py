"""One run of `smac export`. Nothing is written unless all of it can be."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from autograder.classroom.export import columns
from autograder.classroom.export.advice import strays, upload_advice
from autograder.classroom.export.feedback.zips import WRITERS, can_be_sent, write_zip
from autograder.classroom.export.fill import Filled, Filler
from autograder.classroom.export.history import open_history
from autograder.classroom.export.numbers import points_of
from autograder.classroom.export.reading import read_gradebook
from autograder.classroom.export.students import Claim, Roster
from autograder.classroom.export.teams import refuse_another_week
from autograder.classroom.export.work import work_by_assignment
from autograder.classroom.lms.gradebook import Column, Gradebook
from autograder.classroom.own_files import PUBLISHED
from autograder.classroom.results.records import AssignmentInfo
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.term.catching_up import settle_if_behind
from autograder.disk import replacing_own
from autograder.errors import UserError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportOptions:
    gradebook: Path
    out: Path
    assignment: str | None = None
    column: str | None = None
    points: float | None = None
    feedback_zip: Path | None = None
    # Whether a grade that we did not export is replaced.
    replace: bool = False


@dataclass(frozen=True)
class Exported:
    filled: list[Filled]
    notes: list[str]


def export(folder: Path, options: ExportOptions) -> Exported:
    with open_store(folder) as store, open_history(folder) as history:
        book = read_gradebook(options.gradebook)
        log.info("%s is from %s, with %d students", book.path, book.lms, len(book.students))
        settle_if_behind(store)
        roster = Roster(book)
        claims = {name: roster.claims(work) for name, work in work_by_assignment(store).items()}
        assignments = _assignments(store, book, roster, claims, options)
        chosen = _columns(book, assignments, options)
        filler, filled, notes = Filler(book, history, replace=options.replace), [], []
        for each in assignments:
            if not (column := chosen.get(each.name)):
                why = f"{book.path.name} has no column named for it"
                notes.append(f"{each.name} was not exported: {why}.")
            elif not any(question.points for question in each.questions):
                notes.append(f"{each.name} was not exported: it has no points.")
            else:
                if not options.assignment:
                    refuse_another_week(book, each, claims[each.name], history)
                points = Decimal(str(options.points)) if options.points else points_of(book, column)
                filled.append(Filled(each, column, points))
                filler.fill(filled[-1], claims[each.name])
        _refuse_unmarked(folder, filled)

        notes += strays(store)
        if disarmed := book.table.disarm_formulas():
            lines = ", ".join(dict.fromkeys(str(row.line) for row in disarmed))
            notes.append(f"An apostrophe now keeps a cell from acting as a formula: line {lines}.")
        zips = _zip_paths(book, filled, options)
        _refuse_places_in_use(folder, book, [options.out, *zips])
        with replacing_own([options.out, *zips]) as drafts:
            drafts[options.out].write_bytes(book.table.to_bytes())
            notes.append(f"Wrote {options.out}.")
            for path, one in zips.items():
                count = write_zip(drafts[path], store, book, one)
                notes.append(f"Wrote {path}. Feedback files in it: {count}.")
        history.commit()
    return Exported(filled, [*notes, *upload_advice(book, filled)])


def _zip_paths(
    book: Gradebook, filled: Sequence[Filled], options: ExportOptions
) -> dict[Path, Filled]:
    """One for each assignment, since that is where the LMS takes it."""
    if book.lms not in WRITERS:
        if options.feedback_zip:
            raise UserError(f"--feedback-zip is for Canvas and Moodle, not {book.lms.title()}.")
        return {}
    path = options.feedback_zip or options.out.parent / f"{options.out.stem}-feedback.zip"
    wanted = [each for each in filled if options.feedback_zip or can_be_sent(book, each)]
    if len(filled) == 1:
        return {path: wanted[0]} if wanted else {}
    return {path.parent / f"{path.stem}-{each.assignment.name}.zip": each for each in wanted}


def _refuse_places_in_use(folder: Path, book: Gradebook, paths: Sequence[Path]) -> None:
    """Also those where nothing is yet: the results folder will want its names later."""
    in_use = {path.resolve() for path in (book.path, *(folder / name for name in PUBLISHED))}
    for path in paths:
        if path.resolve() in in_use or path.is_dir() or path.suffix == ".sqlite":
            raise UserError(f"{path} would be overwritten. Give the new file another name.")
        in_use.add(path.resolve())


def _assignments(
    store: Store,
    book: Gradebook,
    roster: Roster,
    claims: Mapping[str, Sequence[Claim]],
    options: ExportOptions,
) -> list[AssignmentInfo]:
    """Those which the students of this gradebook handed in."""
    known = list(store.assignments().values())
    if options.assignment:
        known = [columns.named_assignment(known, options.assignment)]
    found = [
        each for each in known if any(it.rows and it.work.assignment for it in claims[each.name])
    ]
    if not found:
        raise UserError(
            f"No one in {book.path} has work to export. The results are for students such as "
            f"{', '.join(list(store.students())[:3])}, and the id columns are "
            f"{', '.join(book.format.ids)}. {book.format.on_no_match}"
        )
    if book.format.one_column and not options.assignment:
        # Its participants' downloads say what a worksheet is for, whatever else they have done.
        matched = {
            person.key
            for each in found
            for claim in claims[each.name]
            for person in claim.work.known_as
            if any(row in claim.rows for row in roster.own_rows(person))
        }
        attempts = (attempt for key in matched for attempt in store.archive.attempts(key))
        meant = {name for attempt in attempts for name in attempt.download_for}
        return [each for each in found if each.name in meant] or found
    return found


def _columns(
    book: Gradebook, assignments: Sequence[AssignmentInfo], options: ExportOptions
) -> dict[str, Column]:
    if options.column or book.format.one_column:
        column = columns.named_column(book, options.column) if options.column else book.columns[0]
        return {columns.only_assignment(book, assignments).name: column}
    chosen = columns.titled_columns(book, assignments)
    if options.points and len(chosen) > 1:
        raise UserError("--points is for one column. Say which with --assignment.")
    return chosen


def _refuse_unmarked(folder: Path, filled: Sequence[Filled]) -> None:
    if left := {each.assignment.name: each.unmarked for each in filled if each.unmarked}:
        total = sum(left.values())
        where = ", ".join(f"{count} in {name}" for name, count in left.items())
        others = " or export a finished one with --assignment" if len(left) < len(filled) else ""
        raise UserError(
            f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
            f"nothing was written. Run `smac review {folder}`{others}."
        )
