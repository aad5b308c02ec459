"""One run of `smac export`. Nothing is written unless all of it can be."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from autograder.classroom.export import columns
from autograder.classroom.export.feedback_zip import write_feedback_zip
from autograder.classroom.export.fill import Filled, fill
from autograder.classroom.export.gradebook import ID_HEADINGS, Column, Gradebook, read_gradebook
from autograder.classroom.export.numbers import decimal_mark, points_of
from autograder.classroom.export.students import candidate_rows
from autograder.classroom.export.table import Row
from autograder.classroom.export.work import Work, all_work
from autograder.classroom.publish import publish
from autograder.classroom.results.records import AssignmentInfo
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.term.settle import settle_if_behind
from autograder.disk import replacing
from autograder.errors import UserError

RESULT_FILES = ("scores.csv", "gradebook.csv", "files.csv", "results.sqlite", "marks.sqlite")


@dataclass(frozen=True)
class ExportOptions:
    gradebook: Path
    out: Path
    assignment: str | None = None
    column: str | None = None
    points: float | None = None
    feedback_zip: Path | None = None


@dataclass(frozen=True)
class Exported:
    filled: list[Filled]
    notes: list[str]


def export(folder: Path, options: ExportOptions) -> Exported:
    with open_store(folder) as store:
        book = read_gradebook(options.gradebook)
        archive = _zip_path(folder, book, options)
        settle_if_behind(store)
        work = all_work(store)
        rows = candidate_rows(book, store.students().values())
        assignments = _assignments(store, book, work, rows, options)
        chosen = _columns(book, assignments, options)
        if options.points and len(chosen) > 1:
            raise UserError("--points is for one column. Say which with --assignment.")
        filled = []
        for each in assignments:
            if column := chosen.get(each.name):
                points = Decimal(str(options.points)) if options.points else points_of(book, column)
                filled.append(Filled(each, column, points))
                fill(book, filled[-1], _work_on(each.name, work, rows), rows)
        _refuse_unmarked(folder, filled)

        notes = list(_left_out(store, book, assignments, chosen))
        if disarmed := book.table.disarm_formulas():
            lines = ", ".join(dict.fromkeys(str(row.line) for row in disarmed))
            notes.append(f"An apostrophe now keeps a cell from acting as a formula: line {lines}.")
        with _replacing(options.out) as file:
            file.write(book.table.to_bytes())
            notes.append(f"Wrote {options.out}.")
            if archive:
                publish(store)  # a review that was killed may have left a page behind its mark
                with _replacing(archive) as zipped:
                    pages = write_feedback_zip(zipped, store, book, filled[0])
                notes.append(f"Wrote {archive}. Feedback pages in it: {pages}.")
    return Exported(filled, [*notes, *_upload_advice(book)])


def _zip_path(folder: Path, book: Gradebook, options: ExportOptions) -> Path | None:
    archive = options.feedback_zip
    if book.lms == "moodle":
        archive = archive or options.out.parent / f"{options.out.stem}-feedback.zip"
    elif archive:
        raise UserError(f"--feedback-zip is for Moodle, and {book.path} is from Canvas.")
    in_use = {path.resolve() for path in (book.path, *(folder / name for name in RESULT_FILES))}
    for path in filter(None, (options.out, archive)):
        if path.resolve() in in_use or path.is_dir():
            raise UserError(f"{path} would be overwritten. Give the new file another name.")
        in_use.add(path.resolve())
    return archive


def _assignments(
    store: Store,
    book: Gradebook,
    work: Sequence[Work],
    rows: Mapping[str, list[Row]],
    options: ExportOptions,
) -> list[AssignmentInfo]:
    """Those which the students of this gradebook handed in."""
    known = list(store.assignments().values())
    if options.assignment:
        known = [columns.named_assignment(known, options.assignment)]
    theirs = {each.assignment for each in work if rows[each.student.key]}
    if found := [each for each in known if each.name in theirs]:
        return found
    examples = ", ".join(list(rows)[:3])
    advice = {
        "canvas": "A download made under anonymous grading has no ids.",
        "moodle": "Moodle's ids hold for one assignment, so take that assignment's worksheet.",
    }
    raise UserError(
        f"No one in {book.path} has work to export. The results are for students such as "
        f"{examples}, and the id columns are {', '.join(ID_HEADINGS[book.lms])}. {advice[book.lms]}"
    )


def _columns(
    book: Gradebook, assignments: Sequence[AssignmentInfo], options: ExportOptions
) -> dict[str, Column]:
    if book.lms == "canvas" and not options.column:
        return columns.canvas_columns(book, assignments)
    column = columns.named_column(book, options.column) if options.column else book.columns[0]
    return {columns.only_assignment(book, assignments).name: column}


def _work_on(name: str, work: Sequence[Work], rows: Mapping[str, list[Row]]) -> list[Work]:
    """With the unreadable files that could have been meant for any assignment."""
    unknown = {
        each.student.key: each for each in work if not each.assignment and rows[each.student.key]
    }
    own = {each.student.key: each for each in work if each.assignment == name}
    return list((unknown | own).values())


def _refuse_unmarked(folder: Path, filled: Sequence[Filled]) -> None:
    if left := {each.assignment.name: each.unmarked for each in filled if each.unmarked}:
        total = sum(left.values())
        where = ", ".join(f"{count} in {name}" for name, count in left.items())
        others = " or export a finished one with --assignment" if len(left) < len(filled) else ""
        raise UserError(
            f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
            f"nothing was written. Run `smac review {folder}`{others}."
        )


def _left_out(
    store: Store,
    book: Gradebook,
    assignments: Sequence[AssignmentInfo],
    chosen: Mapping[str, Column],
) -> Iterator[str]:
    for each in assignments:
        if each.name not in chosen:
            yield f"{each.name} was not exported: {book.path.name} has no column named for it."
    for record in store.files():
        if record.stray:
            yield (
                f"{record.student} handed in {record.assignment} under another assignment. It "
                "was not exported; accept it in `smac review` to count it."
            )


def _upload_advice(book: Gradebook) -> Iterator[str]:
    if book.header.line > 1:
        yield f"Before uploading, delete what is above the headings on line {book.header.line}."
    if book.lms == "canvas" and book.table.separator == "\t":
        yield "Canvas does not read tabs. Save the file as CSV UTF-8 before uploading."
    if book.lms == "moodle":
        if book.table.separator != ",":
            yield f"This file's separator is {book.table.separator!r}. Say so on the upload form."
        if decimal_mark(book) == ",":
            yield "This file has decimal commas. Check that Moodle's preview keeps the decimals."
        yield (
            "Upload the worksheet first and the zip after it: Moodle skips a student whose grade "
            "or feedback has changed since the worksheet was downloaded."
        )


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    with replacing(path, writer=os.getpid()) as draft, draft.open("wb") as file:
        yield file
