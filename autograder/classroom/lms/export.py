"""`smac export`: fill an LMS's gradebook file, and zip the feedback that goes with it.

An LMS posts every cell of an upload, and a blank may erase a grade. So an upload holds only the
cells that change, and columns that change different rows go in separate files.
"""

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook, open_gradebook
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Change
from autograder.classroom.gradebook.sheets import Sheet
from autograder.classroom.lms import canvas, matching, moodle, sending
from autograder.classroom.lms.downloads import FEEDBACK_COMMENT, check_groups, read_gradebook_file
from autograder.classroom.lms.facts import bare
from autograder.classroom.lms.feedback import make_group_sheet, make_notebook, make_page
from autograder.classroom.lms.formats import BOM, Column, GradebookFile, Row, read_number, simplify
from autograder.classroom.lms.sending import Entry, Slot, Target, Work
from autograder.classroom.publish import FORMULA, PUBLISHED, change_grades
from autograder.disk import replacing_own
from autograder.errors import UserError

log = logging.getLogger(__name__)

UNMATCHED = "Not in the gradebook, so not exported"
AMBIGUOUS = "Not exported, because the id or the group leads to no row that is surely theirs"
NO_FEEDBACK = "Have no feedback of their own in the zip; send their page from the results folder"
# A spreadsheet shows these as they are. Moodle writes `-` for no date.
HARMLESS = re.compile(r"-|[-+][\d.,]+%?")
# A letter grade, a word such as `complete`, or a percentage.
NOT_POINTS = re.compile(r"[^\W\d_]|%")


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    gradebook: Path
    out: Path
    assignment: str | None = None
    column: str | None = None
    points: float | None = None
    feedback_zip: Path | None = None
    # Whether a grade that smac did not send is replaced.
    replace: bool = False
    # Whether the LMS's assignment gives each member of a group a grade of their own.
    individual_grades: bool = False


@dataclass(frozen=True)
class FilledColumn:
    """What becomes of each row in one assignment's column."""

    assignment: AssignmentInfo
    column: Column
    target: Target
    entries: dict[Row, Entry]
    # Lines about students, by their heading, in the order that they are told.
    remarks: dict[str, list[str]]

    @property
    def rows_sent(self) -> tuple[Row, ...]:
        return tuple(row for row, entry in self.entries.items() if entry.is_sent)

    @property
    def unmarked(self) -> int:
        waiting = (entry.slot.work for entry in self.entries.values() if entry.action == "unmarked")
        return sum(work.unmarked for work in waiting if work)


@dataclass
class Export:
    file: GradebookFile
    columns: list[FilledColumn] = field(default_factory=list)
    # The grades that the policy or a worksheet changed.
    changes: list[Change] = field(default_factory=list)
    # Sentences for the TA, and the files that were written.
    notes: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)


def plan_export(folder: Path, options: ExportOptions) -> Export:
    """Work out what an export would do, and change nothing."""
    with open_gradebook(folder) as book:
        book.run("BEGIN IMMEDIATE")
        try:
            grades.apply_policy(book)
            planned = _plan(book, read_gradebook_file(options.gradebook), options)
        finally:
            book.run("ROLLBACK")
    _refuse_unmarked(folder, planned.columns)
    return planned


def export(folder: Path, options: ExportOptions) -> Export:
    """Write the uploads and the zips: all of them, or none."""
    with open_gradebook(folder) as book:
        file = read_gradebook_file(options.gradebook)
        log.info("%s is from %s, with %d rows", file.path, file.lms.title, len(file.students))
        with change_grades(book) as changes:
            grades.apply_policy(book)
            planned = _plan(book, file, options)
        planned.changes = changes
        _refuse_unmarked(folder, planned.columns)
        _write_files(book, planned, options)
    return planned


def _plan(book: Gradebook, file: GradebookFile, options: ExportOptions) -> Export:
    """Choose the assignments and plan their columns. A worksheet's facts are recorded first."""
    file.find_columns()
    grades.recount(book)
    planned = Export(file)
    assignments = list(book.assignments().values())
    if options.assignment:
        assignments = [matching.name_assignment(assignments, options.assignment)]
    works = {
        assignment.name: sending.list_work(book, assignment.name) for assignment in assignments
    }
    newer: set[Row] = set()
    if not file.is_for_one_assignment:
        assignments = [one for one in assignments if _has_rows(file, works[one.name])]
    elif own := matching.match_worksheet(book, file, works, is_named=bool(options.assignment)):
        newer = _record_worksheet(book, file, own.name)
        assignments, works = [own], {own.name: sending.list_work(book, own.name)}
    else:
        assignments = []
    if not assignments:
        raise UserError(
            f"No one in {file.path} has work to export. The results are for students such as "
            f"{', '.join(list(book.students())[:3])}, and the id columns are "
            f"{', '.join(file.id_headings)}. {file.why_no_match}"
        )

    left_out = {}
    for assignment in assignments:
        if why := sending.explain_no_grades(assignment):
            left_out[assignment.name] = why
        elif not options.assignment and (why := sending.explain_too_early(book, assignment.name)):
            left_out[assignment.name] = f"{why}. To export it, add --assignment {assignment.name}"
    ready = [assignment for assignment in assignments if assignment.name not in left_out]
    columns = _choose_columns(file, ready, options)
    for assignment in ready:
        name = assignment.name
        if not (column := columns.get(name)):
            left_out[name] = f"{file.path.name} has no column named for it"
            continue
        filled = _fill_column(book, file, assignment, column, works[name], newer, options)
        if not (options.column or options.points) and (sign := _doubt_points(file, filled)):
            left_out[name] = (
                f"`{column.heading}` may not be in points, since {sign}. If it is, add "
                f"--assignment {name} --points {filled.target.points}"
            )
        else:
            planned.columns.append(filled)
    planned.notes += [f"{name} was not exported: {why}." for name, why in left_out.items()]
    planned.notes += _list_strays(book)
    return planned


def _has_rows(file: GradebookFile, works: Sequence[Work]) -> bool:
    matches = matching.match_rows(file, works)
    found = [*matches.work.values(), *(work for work, _ in matches.ambiguous)]
    return any(submission.attempt.assignment for work in found for submission in work.submissions)


def _record_worksheet(book: Gradebook, file: GradebookFile, assignment: str) -> set[Row]:
    """Record a worksheet's facts, but for the times of work that we may lack. Give those rows."""
    file.table.require_utf8()
    query = "SELECT 1 FROM enrolments WHERE assignment = ? AND team != ''"
    if book.fetch_value(query, assignment) and not file.table.has("Group"):
        raise UserError(f"{assignment} is for teams, so {file.path} needs its column `Group`.")
    enrolments = {row: file.read_enrolment(row) for row in file.students}
    check_groups(file.path, list(enrolments.values()))
    # The groups must be known before a row can be tied to a team's work.
    grades.record_enrolments(
        book, assignment, [replace(one, status=None) for one in enrolments.values()]
    )
    grades.recount(book)
    matches = matching.match_rows(file, sending.list_work(book, assignment))
    newer = matching.find_newer_work(file, matches, assignment)
    grades.record_enrolments(
        book, assignment, [enrolments[row] for row in enrolments if row not in newer]
    )
    grades.recount(book)
    return newer


def _choose_columns(
    file: GradebookFile, assignments: Sequence[AssignmentInfo], options: ExportOptions
) -> dict[str, Column]:
    if assignments and options.column:
        return {matching.choose_one(assignments).name: matching.name_column(file, options.column)}
    if file.is_for_one_assignment:
        return {assignment.name: file.find_columns()[0] for assignment in assignments}
    columns = matching.match_columns(file, assignments)
    if options.points and len(columns) > 1:
        raise UserError("--points is for one column. Say which with --assignment.")
    return columns


def _fill_column(
    book: Gradebook,
    file: GradebookFile,
    assignment: AssignmentInfo,
    column: Column,
    works: Sequence[Work],
    newer: set[Row],
    options: ExportOptions,
) -> FilledColumn:
    target = Target(
        lms=file.lms.name,
        assignment=assignment.name,
        heading=column.number or simplify(column.title),
        points=Decimal(str(options.points)) if options.points else _read_points(file, column),
        takes_bonus=file.takes_bonus,
        spreads_group_grades=file.spreads_group_grades and not options.individual_grades,
    )
    matches = matching.match_rows(file, works)
    disputed = {row for _, rows in matches.ambiguous for row in rows}
    zone = read_policy(book).rules(assignment.name).clock
    slots = {
        row: Slot(
            student_id=file.read_id(row),
            who=file.describe(row),
            work=matches.work.get(row),
            current=file.read_grade(row, column),
            closed=file.is_closed(row, column),
            has_newer_work=row in newer,
            due=_read_due(file, row, zone),
        )
        for row in file.students
        if row not in disputed
    }
    plan = partial(sending.plan_grades, book, target, slots.values(), overwrite=options.replace)
    entries = plan()
    # Naming an assignment sends it early, but not to the few who have longer than their class.
    if options.assignment and all(entry.grade is None for entry in entries):
        entries = plan(before_due=True)
    remarks = {
        UNMATCHED: [work.student.key for work in matches.unmatched],
        AMBIGUOUS: [
            f"{work.student.key}: {'; '.join(map(file.describe, rows))}"
            for work, rows in matches.ambiguous
        ],
    }
    remarks |= sending.list_remarks(target, entries) | {NO_FEEDBACK: []}
    return FilledColumn(assignment, column, target, dict(zip(slots, entries, strict=True)), remarks)


def _read_due(file: GradebookFile, row: Row, zone: tzinfo | None) -> datetime | None:
    """Give a worksheet's due time, which names no zone, in this one or else the machine's."""
    status = file.read_enrolment(row).status
    return status.due.replace(tzinfo=zone).astimezone() if status and status.due else None


def _read_points(file: GradebookFile, column: Column) -> Decimal:
    values = {read_number(text) for text in column.points}
    if len(values) == 1 and (points := values.pop()):
        return points
    says = " and ".join(f"`{text}`" for text in sorted(column.points) if text) or "nothing"
    raise UserError(
        f"{file.path} does not make clear what `{column.heading}` is out of: it says {says}. "
        "Give the number with --points."
    )


def _doubt_points(file: GradebookFile, filled: FilledColumn) -> str:
    """Give the sign, if there is one, that a column takes letters, or only all or nothing."""
    entries = filled.entries.values()
    held = [entry.slot.current for entry in entries if entry.slot.current and not entry.slot.closed]
    if word := next(filter(NOT_POINTS.search, held), ""):
        return f"it holds `{word}`"
    extremes = {Decimal(0), filled.target.points}
    others = [
        read_number(entry.slot.current)
        for entry in entries
        if entry.slot.current and entry.action in ("kept", "replaced", "absent")
    ]
    # A column of zeros may come from a policy for missing work, and one full grade from a teacher.
    is_all_or_nothing = len(others) > 1 and any(others) and set(map(read_number, held)) <= extremes
    has_partial = any(entry.is_sent and entry.grade not in extremes for entry in entries)
    if file.hides_pass_fail and is_all_or_nothing and has_partial:
        return "it holds only zeros and full points, as one for complete or incomplete does"
    return ""


def _list_strays(book: Gradebook) -> list[str]:
    return [
        f"{stray.student} handed in {stray.attempt.assignment} under another assignment. It was "
        "not exported; accept it in `smac review` to count it."
        for stray in book.submissions(where="reason = 'stray'")
    ]


def _refuse_unmarked(folder: Path, columns: Sequence[FilledColumn]) -> None:
    if left := {filled.assignment.name: filled.unmarked for filled in columns if filled.unmarked}:
        total = sum(left.values())
        where = ", ".join(f"{count} in {name}" for name, count in left.items())
        others = " or export a finished one with --assignment" if len(left) < len(columns) else ""
        raise UserError(
            f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
            f"nothing was written. Run `smac review {folder}`{others}."
        )


def _write_files(book: Gradebook, planned: Export, options: ExportOptions) -> None:
    file, notes = planned.file, planned.notes
    uploads, zips = _name_uploads(planned.columns, options.out), _name_zips(planned, options)
    planned.written = [*uploads, *zips]
    _refuse_places_in_use(book.folder, file, planned.written)
    # A grade that is remembered and never arrives does no harm, but the reverse would disown it.
    with grades.transaction(book), replacing_own(planned.written) as drafts:
        for path, columns in uploads.items():
            _write_upload(drafts[path], file, columns)
            names = ", ".join(filled.assignment.name for filled in columns)
            notes.append(
                f"Wrote {path}, for {names}."
                if names
                else f"No grade changes: {path} has no students."
            )
        for path, filled in zips.items():
            count = _write_zip(drafts[path], book, file, filled)
            notes.append(f"Wrote {path}. Feedback files in it: {count}.")
        for filled in planned.columns:
            sending.record_sent(book, filled.target, filled.entries.values())
    if len(uploads) > 1:
        notes.append(
            f"Upload all {len(uploads)} files of grades. In one, a blank would erase a grade."
        )
    for filled in planned.columns:
        notes += _advise(file, filled)
    notes += file.advise()


def _name_uploads(columns: Sequence[FilledColumn], out: Path) -> dict[Path, list[FilledColumn]]:
    """Put the columns that fill the same rows in one file. The first file is `out`."""
    by_rows: dict[tuple[Row, ...], list[FilledColumn]] = defaultdict(list)
    for filled in columns:
        if filled.rows_sent:
            by_rows[filled.rows_sent].append(filled)
    first, *others = by_rows.values() or [[]]
    named = {out.with_stem(f"{out.stem}-{same[0].assignment.name}"): same for same in others}
    return {out: first, **named}


def _name_zips(planned: Export, options: ExportOptions) -> dict[Path, FilledColumn]:
    """Give each assignment a zip, since that is where the LMS takes it."""
    file, columns = planned.file, planned.columns
    if file.lms not in (canvas.LMS, moodle.LMS):
        if options.feedback_zip:
            raise UserError(f"--feedback-zip is for Canvas and Moodle, not {file.lms.title}.")
        return {}
    path = options.feedback_zip or options.out.with_name(f"{options.out.stem}-feedback.zip")
    wanted = [filled for filled in columns if options.feedback_zip or _takes_feedback(file, filled)]
    if len(columns) == 1:
        return {path: wanted[0]} if wanted else {}
    return {
        path.with_name(f"{path.stem}-{filled.assignment.name}.zip"): filled for filled in wanted
    }


def _takes_feedback(file: GradebookFile, filled: FilledColumn) -> bool:
    """Say whether the LMS takes any. Canvas doesn't for a class that handed in somewhere else."""
    works = (entry.slot.work for entry in filled.entries.values() if entry.slot.work)
    sources = {submission.attempt.lms for work in works for submission in work.submissions}
    return file.lms != canvas.LMS or canvas.LMS.name in sources


def _refuse_places_in_use(folder: Path, file: GradebookFile, paths: Sequence[Path]) -> None:
    """Refuse the gradebook's path and the results folder's own, even where nothing is yet."""
    in_use = {path.resolve() for path in (file.path, *(folder / name for name in PUBLISHED))}
    for path in paths:
        if path.resolve() in in_use or path.is_dir() or path.suffix == ".sqlite":
            raise UserError(f"{path} would be overwritten. Give the new file another name.")
        in_use.add(path.resolve())


def _write_upload(path: Path, file: GradebookFile, columns: Sequence[FilledColumn]) -> None:
    """Write the rows that these columns fill, in the dialect of the file that they came from."""
    table, mark = file.table, file.choose_decimal_mark()
    needed = [table.indexes[simplify(name)] for name in file.upload_headings if table.has(name)]
    indexes = sorted([*needed, *(filled.column.index for filled in columns)])
    rows = []
    for row in columns[0].rows_sent if columns else ():
        rows.append(Row(row.line, list(row.cells)))
        for filled in columns:
            rows[-1].cells[filled.column.index] = str(filled.entries[row].grade).replace(".", mark)
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
        stream.write(BOM if table.text.startswith(BOM) else "")
        writer = csv.writer(
            stream,
            delimiter=table.separator,
            lineterminator="\r\n" if "\r" in table.text else "\n",
            quoting=csv.QUOTE_ALL if table.text.lstrip(BOM).startswith('"') else csv.QUOTE_MINIMAL,
        )
        for cells in (table.headings, *(row.cells for row in file.prepare_upload(rows))):
            writer.writerow(_disarm_formula(cells[index]) for index in indexes)


def _disarm_formula(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def _write_zip(path: Path, book: Gradebook, file: GradebookFile, filled: FilledColumn) -> int:
    """Zip the feedback of those who have a grade, and give the number of files.

    The LMS gives a file to every member of a group, so it has no mark that is for one of them.
    """
    left_out, name = filled.remarks[NO_FEEDBACK], filled.assignment.name
    readers: dict[str, list[Entry]] = defaultdict(list)
    for row, entry in filled.entries.items():
        if entry.slot.work is None:
            continue
        if file.lms == canvas.LMS:
            address = _address_on_canvas(book, entry.slot.work, name)
        else:
            address = _address_on_moodle(book, file, row, entry.slot.work, name)
        if address:
            readers[address].append(entry)
        elif entry.grade is not None:
            left_out.append(f"{entry.slot.who}: {file.lms.title} has no place to attach it")
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.comment = FEEDBACK_COMMENT
        for address, members in readers.items():
            sheets = {entry.slot.who: sheet for entry in members if (sheet := _find_final(entry))}
            if len(sheets) < len(members):
                left_out += [f"{who}: their group waits" for who in sheets]
                continue
            shared, *others = sheets.values()
            if others or shared.submission.group:
                shared = make_group_sheet(book, list(sheets.values()))
            is_page = file.lms == moodle.LMS
            data = make_page(book, shared) if is_page else make_notebook(book, shared, address)
            if data is None:
                left_out += [f"{who}: {address} can't hold a notebook" for who in sheets]
                continue
            archive.writestr(address, data)
            marks = [score.mark for score in shared.scores]
            differing = (
                who
                for who, sheet in sheets.items()
                if [score.mark for score in sheet.scores] != marks
            )
            left_out += [f"{who}: the group's file omits their own mark" for who in differing]
        return len(archive.namelist())


def _find_final(entry: Entry) -> Sheet | None:
    """Give a student's sheet if it has a total that can be given out."""
    work = entry.slot.work
    waits = entry.action in ("newer", "not_due")
    return work.sheet if work and work.total is not None and not waits else None


def _address_on_moodle(
    book: Gradebook, file: GradebookFile, row: Row, work: Work, assignment: str
) -> str:
    """Name a participant's file or, in a team assignment, a group's, which only its download tells."""
    name, number = file.read_name(row), file.read_id(row)
    if file.table.has("Group"):
        own = matching.list_handed_in(file, work, assignment)
        if not (own and (team := book.person(own[-1].student)) and team.lms_id.isdigit()):
            return ""
        name, number = team.name, team.lms_id
    return f"{moodle.name_feedback_folder(name, number)}/{assignment}-feedback.html"


def _address_on_canvas(book: Gradebook, work: Work, assignment: str) -> str:
    """Name a file of the latest submission, as Canvas takes no other, whichever attempt counts."""
    counted = work.sheet.submission.attempt.digest if work.sheet else ""
    files: dict[Attempt, str] = {}
    for submission in book.submissions(work.student.key):
        attempt, sender = submission.attempt, book.person(submission.attempt.student)
        # A stray is a file of the Canvas assignment that it was handed in to, not of its own.
        came_here = assignment in (attempt.download_for or [attempt.assignment or assignment])
        # An anonymous download has no ids.
        if (
            came_here
            and sender
            and attempt.lms == canvas.LMS.name
            and attempt.order
            and sender.lms_id.isdigit()
        ):
            files[attempt] = sender.lms_id

    def rank(attempt: Attempt) -> tuple[object, ...]:
        is_notebook = attempt.file.lower().endswith(".ipynb")
        return attempt.order[-1], is_notebook, attempt.digest == counted, attempt.order[0]

    if not files:
        return ""
    latest = max(files, key=rank)
    return canvas.name_feedback(latest.path, files[latest], latest.order[0])


def _advise(file: GradebookFile, filled: FilledColumn) -> Iterator[str]:
    name, title = filled.assignment.name, file.lms.title
    if file.lms.deducts_for_lateness and filled.remarks[sending.DEDUCTED]:
        yield (
            f"The grades of {name} have the late penalty taken. Check that {title}'s own late "
            "policy is off, or it will deduct again."
        )
    if filled.remarks[sending.HEADINGS["group"]]:
        yield (
            f"{title} gives one member's grade to the whole group. If {name} is set to grade each "
            "student individually, add --individual-grades."
        )
    alone = [
        bare(work.student.name) == bare(file.read_name(row))
        for row, entry in filled.entries.items()
        if (work := entry.slot.work) and work.student.lms == file.lms.name and not work.group
    ]
    has_absent = filled.remarks[sending.HEADINGS["absent"]]
    if file.lms.groups_use_a_members_id and has_absent and sum(alone) < len(alone) / 2:
        yield (
            f"The names in the download of {name} are not those in the gradebook. If they are "
            "groups', only one member of each has a grade here: grade the download again with "
            "--groups."
        )
