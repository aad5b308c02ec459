"""`smac export`: fill an LMS's gradebook file, and zip the feedback that goes with it.

An LMS posts every cell of an upload, and a blank may erase a grade. So an upload holds only the
cells that change, and columns that change different rows go in separate files.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook, open_gradebook
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import AssignmentInfo, Change
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.lms import canvas, feedback, matching, moodle, sending
from autograder.classroom.lms.downloads import check_groups, read_gradebook_file
from autograder.classroom.lms.facts import bare
from autograder.classroom.lms.formats import Column, GradebookFile, Row, read_number, simplify
from autograder.classroom.lms.sending import Action, Plan, Slot, Target
from autograder.classroom.publish import FORMULA, PUBLISHED, change_grades
from autograder.disk import replacing_own
from autograder.errors import UserError

log = logging.getLogger(__name__)

UNMATCHED = "Not exported, since no row of the gradebook is surely theirs"
# A spreadsheet shows these as they are. Moodle writes `-` for no date.
HARMLESS = re.compile(r"-|[-+][\d.,]+%?")
# A letter grade, a word such as `complete`, or a percentage.
NOT_POINTS = re.compile(r"[^\W\d_]|%")
Plans = dict[Column, Plan[Row]]


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    gradebook: Path
    out: Path
    assignment: str | None
    column: str | None
    points: float | None
    feedback_zip: Path | None
    # Whether a grade that smac did not send is replaced.
    replace: bool
    # Whether the LMS's assignment gives each member of a group a grade of their own.
    individual_grades: bool
    dry_run: bool


@dataclass
class Export:
    plans: Plans = field(default_factory=dict)
    # Sentences for the TA.
    notes: list[str] = field(default_factory=list)
    # The grades that the policy or a worksheet changed.
    changes: list[Change] = field(default_factory=list)


def export(folder: Path, options: ExportOptions) -> Export:
    """Plan the columns and, unless this is a dry run, write the uploads and zips: all, or none."""
    with open_gradebook(folder) as book:
        file = read_gradebook_file(options.gradebook)
        log.info("%s is from %s, with %d rows", file.path, file.lms.title, len(file.students))
        with _rolled_back(book) if options.dry_run else change_grades(book) as changes:
            grades.apply_policy(book)
            exported = _plan_columns(book, file, options)
        exported.changes = changes
        _refuse_unmarked(folder, exported.plans)
        if not options.dry_run:
            exported.notes += _write_files(book, file, exported.plans, options)
    return exported


@contextmanager
def _rolled_back(book: Gradebook) -> Iterator[list[Change]]:
    book.run("BEGIN IMMEDIATE")
    try:
        yield []
    finally:
        book.run("ROLLBACK")


def _plan_columns(book: Gradebook, file: GradebookFile, options: ExportOptions) -> Export:
    # A file that takes no grades is refused before anything is made of its students.
    file.find_columns()
    assignments = list(book.assignments().values())
    if options.assignment:
        assignments = [matching.name_assignment(assignments, options.assignment)]
    if file.lms is moodle.LMS:
        own = matching.match_worksheet(book, file, assignments, is_named=bool(options.assignment))
        assignments = [own] if own else []
        if own:
            _record_worksheet(book, file, own.name)
    matches = {one.name: matching.match_rows(book, file, one.name) for one in assignments}
    if not (assignments := [one for one in assignments if matches[one.name].has_rows]):
        raise UserError(
            f"No one in {file.path} has work to export. The results are for students such as "
            f"{', '.join(list(book.students())[:3])}, and the id columns are "
            f"{', '.join(file.id_headings)}. {file.why_no_match}"
        )

    left_out = {one.name: _explain_left_out(book, one, options) for one in assignments}
    ready = [assignment for assignment in assignments if not left_out[assignment.name]]
    columns = matching.match_columns(file, ready, options.column) if ready else {}
    if options.points and len(columns) > 1:
        raise UserError("--points is for one column. Say which with --assignment.")
    exported = Export()
    for assignment in ready:
        name = assignment.name
        if not (column := columns.get(name)):
            left_out[name] = f"{file.path.name} has no column named for it"
            continue
        plan = _plan_column(book, file, assignment, column, matches[name], options)
        if not (options.column or options.points) and (sign := _doubt_points(plan)):
            left_out[name] = (
                f"`{column.heading}` may not be in points, since {sign}. If it is, add "
                f"--assignment {name} --points {plan.target.points}"
            )
        else:
            exported.plans[column] = plan
            exported.notes += _advise_on_canvas(file, plan) if file.lms is canvas.LMS else ()
    exported.notes += [f"{name} was not exported: {why}." for name, why in left_out.items() if why]
    return exported


def _record_worksheet(book: Gradebook, file: GradebookFile, assignment: str) -> None:
    """Record a worksheet's facts, but for the times of work that we may lack."""
    query = "SELECT 1 FROM enrolments WHERE assignment = ? AND team != ''"
    if book.fetch_value(query, assignment) and not file.table.has("Group"):
        raise UserError(f"{assignment} is for teams, so {file.path} needs its column `Group`.")
    enrolments = {row: file.read_enrolment(row) for row in file.students}
    check_groups(file.path, list(enrolments.values()))
    # The groups must be known before a row can be tied to a team's work.
    untimed = [replace(one, status=None) for one in enrolments.values()]
    grades.record_enrolments(book, assignment, untimed)
    grades.recount(book)
    matches = matching.match_rows(book, file, assignment)
    newer = matching.find_newer_work(book, file, assignment, matches)
    timed = [enrolment for row, enrolment in enrolments.items() if row not in newer]
    grades.record_enrolments(book, assignment, timed)
    grades.recount(book)


def _explain_left_out(book: Gradebook, assignment: AssignmentInfo, options: ExportOptions) -> str:
    """Say why an assignment has no grades, or why they wait until the TA names it."""
    name = assignment.name
    if (why := sending.explain_no_grades(assignment)) or options.assignment:
        return why
    own = [submission.due for submission in book.submissions(None, name, where="counts")]
    due = read_policy(book).rules(name).due or (
        min(filter(None, own)) if own and all(own) else None
    )
    if due and due > datetime.now(UTC):
        why = f"it is not due until {show_time(due)}"
    elif not _is_from_half(book, name):
        why = "no download or folder has it from at least half of its students"
    return why and f"{why}. To export it, add --assignment {name}"


def _is_from_half(book: Gradebook, assignment: str) -> bool:
    students: dict[str, set[str]] = defaultdict(set)
    working: dict[str, set[str]] = defaultdict(set)
    for attempt in book.attempts():
        students[attempt.place].add(attempt.student)
        if attempt.assignment == assignment and (attempt.worked or attempt.problem):
            # Each week's download may have had the same path, so its own count is asked first.
            if assignment in attempt.download_for:
                return True
            working[attempt.place].add(attempt.student)
    return any(2 * len(working[place]) >= len(students[place]) for place in working)


def _plan_column(
    book: Gradebook,
    file: GradebookFile,
    assignment: AssignmentInfo,
    column: Column,
    matches: matching.Matches,
    options: ExportOptions,
) -> Plan[Row]:
    points = Decimal(str(options.points)) if options.points else read_number(column.points)
    if not points:
        raise UserError(
            f"{file.path} does not make clear what `{column.heading}` is out of: it says "
            f"{column.points or 'nothing'}. Give the number with --points."
        )
    target = Target(
        lms=file.lms,
        title=f"the column `{column.heading}`",
        column=column.number or simplify(column.title),
        points=points,
        spreads_group_grades=file.lms is canvas.LMS and not options.individual_grades,
    )
    newer = matching.find_newer_work(book, file, assignment.name, matches)
    disputed = {row for rows in matches.left_out.values() for row in rows}
    zone = read_policy(book).rules(assignment.name).clock
    slots = {}
    for row in (row for row in file.students if row not in disputed):
        status = file.read_enrolment(row).status
        slots[row] = Slot(
            ids=(file.read_id(row),),
            who=file.describe(row),
            student=matches.students.get(row, ""),
            current=file.read_grade(row, column),
            closed=file.is_closed(row, column),
            # A worksheet names no zone, so it is the policy's or else the machine's.
            due=status.due.replace(tzinfo=zone).astimezone() if status and status.due else None,
            has_newer_work=row in newer,
        )
    plan = Plan(assignment, target, slots)
    is_named = bool(options.assignment)
    sending.plan_grades(book, plan, matches.work, overwrite=options.replace, early=is_named)
    for student, rows in matches.left_out.items():
        maybe = "; ".join(map(file.describe, rows))
        plan.remarks[UNMATCHED].append(f"{student}: perhaps {maybe}" if rows else student)
    return plan


def _doubt_points(plan: Plan[Row]) -> str:
    """Give the sign, if there is one, that a column takes letters, or only all or nothing."""
    slots = plan.slots.values()
    held = [slot for slot in slots if slot.current and not slot.closed]
    if word := next(filter(NOT_POINTS.search, (slot.current for slot in held)), ""):
        return f"it holds `{word}`"
    extremes = {Decimal(0), plan.target.points}
    only_extremes = all(read_number(slot.current) in extremes for slot in held)
    by_others = (Action.KEPT, Action.REPLACED, Action.ABSENT)
    others = [read_number(slot.current) for slot in held if slot.action in by_others]
    # A column of zeros may come from a policy for missing work, and one full grade from a teacher.
    is_all_or_nothing = only_extremes and len(others) > 1 and any(others)
    has_partial = any(slot.is_sent and slot.grade not in extremes for slot in slots)
    if plan.target.lms is canvas.LMS and is_all_or_nothing and has_partial:
        return "it holds only zeros and full points, as one for complete or incomplete does"
    return ""


def _advise_on_canvas(file: GradebookFile, plan: Plan[Row]) -> Iterator[str]:
    """Tell of the settings in Canvas that its file does not show, where grades depend on them."""
    name, slots = plan.assignment.name, plan.slots
    if any(slot.is_sent and slot.sheet and slot.sheet.deduction for slot in slots.values()):
        yield (
            f"The grades of {name} have the late penalty taken. Check that Canvas's own late "
            "policy is off, or it will deduct again."
        )
    if plan.remarks[Action.DIVIDED]:
        yield f"If {name} is set to grade each student individually, add --individual-grades."
    are_named = [
        bare(slot.sheet.student.name) == bare(file.read_name(row))
        for row, slot in slots.items()
        if slot.sheet and slot.sheet.student.lms == canvas.LMS.name and not slot.group
    ]
    if plan.remarks[Action.ABSENT] and sum(are_named) < len(are_named) / 2:
        yield (
            f"The names in the download of {name} are not those in the gradebook. If they are "
            "groups', only one member of each has a grade here: grade the download again with "
            "--groups."
        )


def _refuse_unmarked(folder: Path, plans: Plans) -> None:
    left: Counter[str] = Counter()
    for plan in plans.values():
        for slot in plan.slots.values():
            if slot.sheet and slot.action is Action.UNMARKED:
                outcomes = [score.outcome for score in slot.sheet.scores]
                left[plan.assignment.name] += outcomes.count("needs_review")
    if total := left.total():
        where = ", ".join(f"{count} in {name}" for name, count in left.items())
        others = " or export a finished one with --assignment" if len(left) < len(plans) else ""
        raise UserError(
            f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
            f"nothing was written. Run `smac review {folder}`{others}."
        )


def _write_files(
    book: Gradebook, file: GradebookFile, plans: Plans, options: ExportOptions
) -> list[str]:
    """Write the uploads and the zips, and give what to tell the TA of them."""
    uploads, zips = _name_uploads(plans, options.out), _name_zips(book, file, plans, options)
    in_use = {path.resolve() for path in (file.path, *(book.folder / name for name in PUBLISHED))}
    for path in (*uploads, *zips):
        if path.resolve() in in_use or path.is_dir() or path.suffix == ".sqlite":
            raise UserError(f"{path} would be overwritten. Give the new file another name.")
        in_use.add(path.resolve())
    notes = []
    # A grade that is remembered and never arrives does no harm, but the reverse would disown it.
    with grades.transaction(book), replacing_own([*uploads, *zips]) as drafts:
        for path, own in uploads.items():
            count = _write_upload(drafts[path], file, own)
            notes.append(f"Wrote {path}. Students in it: {count}.")
        for path, plan in zips.items():
            count = feedback.write_zip(drafts[path], book, file, plan)
            notes.append(f"Wrote {path}. Feedback files in it: {count}.")
        for plan in plans.values():
            sending.record_sent(book, plan)
    if len(uploads) > 1:
        notes.append(
            "Upload each file of grades. They are apart, since a blank would erase a grade."
        )
    return [*notes, file.advise()]


def _name_uploads(plans: Plans, out: Path) -> dict[Path, Plans]:
    """Put the columns that fill the same rows in one file. The first file is `out`."""
    paths: dict[tuple[Row, ...], Path] = {}
    uploads: dict[Path, Plans] = {out: {}}
    for column, plan in plans.items():
        if rows := tuple(row for row, slot in plan.slots.items() if slot.is_sent):
            new_path = out.with_stem(f"{out.stem}-{plan.assignment.name}") if paths else out
            uploads.setdefault(paths.setdefault(rows, new_path), {})[column] = plan
    return uploads


def _name_zips(
    book: Gradebook, file: GradebookFile, plans: Plans, options: ExportOptions
) -> dict[Path, Plan[Row]]:
    """Give each assignment a zip, since that is where the LMS takes it."""
    if options.feedback_zip and file.lms not in (canvas.LMS, moodle.LMS):
        raise UserError(f"--feedback-zip is for Canvas and Moodle, not {file.lms.title}.")
    path = options.feedback_zip or options.out.with_name(f"{options.out.stem}-feedback.zip")
    zips = {}
    for plan in plans.values():
        if options.feedback_zip or feedback.can_reach_anyone(book, file, plan):
            own_name = f"{path.stem}-{plan.assignment.name}.zip"
            zips[path.with_name(own_name) if len(plans) > 1 else path] = plan
    return zips


def _write_upload(path: Path, file: GradebookFile, plans: Plans) -> int:
    """Write the rows that these columns fill, and give their number."""
    header, mark = file.table.header, file.choose_decimal_mark()
    filled: dict[Row, Row] = {}
    for column, plan in plans.items():
        for row, slot in plan.slots.items():
            if slot.is_sent:
                copy = filled.setdefault(row, replace(row, cells=list(row.cells)))
                copy.cells[column.index] = str(slot.grade).replace(".", mark)
    needed = [
        header.indexes[simplify(name)] for name in file.upload_headings if file.table.has(name)
    ]
    indexes = sorted([*needed, *(column.index for column in plans)])
    rows = [header, *file.prepare_upload(list(filled.values()))]
    file.table.write_alike(path, ([_disarm(row.cells[at]) for at in indexes] for row in rows))
    return len(filled)


def _disarm(text: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text
