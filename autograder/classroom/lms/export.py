"""`smac export`: fill an LMS's gradebook file, and zip the feedback that goes with it.

An LMS posts every cell of an upload, and a blank may erase a grade. So an upload holds only the
cells that change, and columns that change different rows go in separate files.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.intake.lists import record_enrolments
from autograder.classroom.lms import canvas, feedback, matching, moodle, sending
from autograder.classroom.lms.downloads import check_groups, read_gradebook_file
from autograder.classroom.lms.facts import bare, simplify
from autograder.classroom.lms.formats import Column, Row, read_number
from autograder.classroom.lms.matching import Matches
from autograder.classroom.lms.sending import Action, Plan, Slot, Target
from autograder.classroom.publish import FORMULA, PUBLISHED, publish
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


class Export:
    def __init__(self, book: Gradebook, options: ExportOptions) -> None:
        self.book, self.options, self.file = book, options, read_gradebook_file(options.gradebook)
        self.plans: Plans = {}
        # Sentences for the TA.
        self.notes: list[str] = []
        # The students for whom a worksheet tells of work that we may lack.
        self._newer: set[str] = set()

    def run(self) -> None:
        """Plan the columns and, unless this is a dry run, write the uploads and zips: all, or none."""
        book, file, dry_run = self.book, self.file, self.options.dry_run
        log.info("%s is from %s, with %d rows", file.path, file.lms.title, len(file.students))
        with grades.transaction(book, dry_run=dry_run):
            grades.apply_policy(book)
            self._plan_columns()
        if not dry_run:
            publish(book)
        self._refuse_unmarked()
        if not dry_run:
            self._write_files()

    def _plan_columns(self) -> None:
        book, file, options = self.book, self.file, self.options
        # A file that takes no grades is refused before anything is made of its students.
        file.find_columns()
        assignments = list(book.assignments().values())
        if options.assignment:
            assignments = [matching.name_assignment(assignments, options.assignment)]
        if file.lms is moodle.LMS:
            assignments = matching.match_worksheet(book, file, assignments, options.assignment)
            for assignment in assignments:
                self._record_worksheet(assignment.name)
        matches = {one.name: matching.match_rows(book, file, one.name) for one in assignments}
        if not (assignments := [one for one in assignments if matches[one.name].has_rows]):
            raise UserError(
                f"No one in {file.path} has work to export. The results are for students such as "
                f"{', '.join(list(book.people('listed'))[:3])}, and the id columns are "
                f"{', '.join(file.id_headings)}. {file.why_no_match}"
            )

        left_out = {one.name: self._explain_left_out(one) for one in assignments}
        ready = [assignment for assignment in assignments if not left_out[assignment.name]]
        columns = matching.match_columns(file, ready, options.column) if ready else {}
        if options.points and len(columns) > 1:
            raise UserError("--points is for one column. Say which with --assignment.")
        for assignment in ready:
            name = assignment.name
            if not (column := columns.get(name)):
                left_out[name] = f"{file.path.name} has no column named for it"
                continue
            plan = self._plan_column(assignment, column, matches[name])
            if not (options.column or options.points) and (sign := _doubt_points(plan)):
                left_out[name] = (
                    f"`{column.heading}` may not be in points, since {sign}. If it is, add "
                    f"--assignment {name} --points {plan.target.points}"
                )
            else:
                self.plans[column] = plan
                self.notes += self._advise_on_canvas(plan) if file.lms is canvas.LMS else ()
        self.notes += [f"{name} was not exported: {why}." for name, why in left_out.items() if why]

    def _record_worksheet(self, assignment: str) -> None:
        book, file = self.book, self.file
        has_teams = any(row["team"] for row in book.find("enrolments", assignment=assignment))
        if has_teams and not file.table.has("Group"):
            raise UserError(f"{assignment} is for teams, so {file.path} needs its column `Group`.")
        check_groups(file.path, entries := [file.read_enrolment(row) for row in file.students])
        self._newer = record_enrolments(book, assignment, entries, may_be_newer=True)
        grades.recount(book)

    def _explain_left_out(self, assignment: AssignmentInfo) -> str:
        """Say why an assignment has no grades, or why they wait until the TA names it."""
        book, name = self.book, assignment.name
        if (why := sending.explain_no_grades(assignment)) or self.options.assignment:
            return why
        own = [submission.due for submission in book.submissions("counts", assignment=name)]
        earliest = min(filter(None, own)) if own and all(own) else None
        if (due := read_policy(book).rules(name).due or earliest) and due > datetime.now(UTC):
            why = f"it is not due until {show_time(due)}"
        elif not _is_from_half(book, name):
            why = "no download or folder has it from at least half of its students"
        return why and f"{why}. To export it, add --assignment {name}"

    def _plan_column(
        self, assignment: AssignmentInfo, column: Column, matches: Matches
    ) -> Plan[Row]:
        file, options = self.file, self.options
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
        disputed = {row for rows in matches.left_out.values() for row in rows}
        zone, slots = read_policy(self.book).rules(assignment.name).clock, {}
        for row in (row for row in file.students if row not in disputed):
            status, student = file.read_enrolment(row).status, matches.students.get(row, "")
            slots[row] = Slot(
                ids=(file.read_id(row),),
                who=file.describe(row),
                student=student,
                current=file.read_grade(row, column),
                closed=file.is_closed(row, column),
                # A worksheet names no zone, so it is the policy's or else the machine's.
                due=status.due.replace(tzinfo=zone).astimezone() if status and status.due else None,
                has_newer_work=student in self._newer,
            )
        plan, is_named = Plan(assignment, target, slots), bool(options.assignment)
        plan.decide(self.book, matches.work, overwrite=options.replace, early=is_named)
        for student, rows in matches.left_out.items():
            maybe = "; ".join(map(file.describe, rows))
            plan.remarks[UNMATCHED].append(f"{student}: perhaps {maybe}" if rows else student)
        return plan

    def _advise_on_canvas(self, plan: Plan[Row]) -> Iterator[str]:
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
            bare(slot.sheet.student.name) == bare(self.file.read_name(row))
            for row, slot in slots.items()
            if slot.sheet and slot.sheet.student.lms == canvas.LMS.name and not slot.group
        ]
        if plan.remarks[Action.ABSENT] and sum(are_named) < len(are_named) / 2:
            yield (
                f"The names in the download of {name} are not the gradebook's. If they are groups', "
                "only one member of each has a grade here: grade the download again with --groups."
            )

    def _refuse_unmarked(self) -> None:
        left = Counter(
            plan.assignment.name
            for plan in self.plans.values()
            for slot in plan.slots.values()
            if slot.sheet and slot.action is Action.UNMARKED
            for score in slot.sheet.scores
            if score.outcome == "needs_review"
        )
        if total := left.total():
            where = ", ".join(f"{count} in {name}" for name, count in left.items())
            others = " or export a finished one with --assignment" * (len(left) < len(self.plans))
            raise UserError(
                f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
                f"nothing was written. Run `smac review {self.book.folder}`{others}."
            )

    def _write_files(self) -> None:
        """Write an upload for the columns that fill the same rows, and a zip for each assignment."""
        book, file, out, asked_zip = (
            self.book,
            self.file,
            self.options.out,
            self.options.feedback_zip,
        )
        if asked_zip and file.lms not in (canvas.LMS, moodle.LMS):
            raise UserError(f"--feedback-zip is for Canvas and Moodle, not {file.lms.title}.")
        zip_path, zips = asked_zip or out.with_name(f"{out.stem}-feedback.zip"), {}
        paths: dict[tuple[Row, ...], Path] = {}
        uploads: dict[Path, Plans] = {out: {}}
        for column, plan in self.plans.items():
            name = plan.assignment.name
            if rows := tuple(row for row, slot in plan.slots.items() if slot.is_sent):
                path = paths.setdefault(rows, out.with_stem(f"{out.stem}-{name}") if paths else out)
                uploads.setdefault(path, {})[column] = plan
            if asked_zip or feedback.can_reach_anyone(book, file, plan):
                own_zip = zip_path.with_name(f"{zip_path.stem}-{name}.zip")
                zips[own_zip if len(self.plans) > 1 else zip_path] = plan
        in_use = {path.resolve() for path in (file.path, *(book.folder / it for it in PUBLISHED))}
        for path in (*uploads, *zips):
            if path.resolve() in in_use or path.is_dir() or path.suffix == ".sqlite":
                raise UserError(f"{path} would be overwritten. Give the new file another name.")
            in_use.add(path.resolve())
        # A grade that is remembered and never arrives does no harm, but the reverse would disown it.
        with grades.transaction(book), replacing_own([*uploads, *zips]) as drafts:
            for path, plans in uploads.items():
                count = self._write_upload(drafts[path], plans)
                self.notes.append(f"Wrote {path}. Students in it: {count}.")
            for path, plan in zips.items():
                count = feedback.write_zip(drafts[path], book, file, plan)
                self.notes.append(f"Wrote {path}. Feedback files in it: {count}.")
            for plan in self.plans.values():
                plan.record_sent(book)
        if len(uploads) > 1:
            self.notes.append("Upload each file of grades. In one file, blanks would erase grades.")
        self.notes.append(file.advise())

    def _write_upload(self, path: Path, plans: Plans) -> int:
        """Write the rows that these columns fill, and give their number."""
        file, header, mark = self.file, self.file.table.header, self.file.choose_decimal_mark()
        filled: dict[Row, Row] = {}
        for column, plan in plans.items():
            for row in (row for row, slot in plan.slots.items() if slot.is_sent):
                copy = filled.setdefault(row, replace(row, cells=list(row.cells)))
                copy.cells[column.index] = str(plan.slots[row].grade).replace(".", mark)
        needed = [simplify(name) for name in file.upload_headings if file.table.has(name)]
        indexes = sorted(
            [*(header.indexes[name] for name in needed), *(one.index for one in plans)]
        )
        rows = [header, *file.prepare_upload(list(filled.values()))]
        file.table.write_alike(path, ([_disarm(row.cells[at]) for at in indexes] for row in rows))
        return len(filled)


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


def _doubt_points(plan: Plan[Row]) -> str:
    """Give the sign, if there is one, that a column takes letters, or only all or nothing."""
    slots, extremes = plan.slots.values(), {Decimal(0), plan.target.points}
    held = [slot for slot in slots if slot.current and not slot.closed]
    if word := next(filter(NOT_POINTS.search, (slot.current for slot in held)), ""):
        return f"it holds `{word}`"
    only_extremes = all(read_number(slot.current) in extremes for slot in held)
    by_others = (Action.KEPT, Action.REPLACED, Action.ABSENT)
    others = [read_number(slot.current) for slot in held if slot.action in by_others]
    # A column of zeros may come from a policy for missing work, and one full grade from a teacher.
    is_all_or_nothing = only_extremes and len(others) > 1 and any(others)
    has_partial = any(slot.is_sent and slot.grade not in extremes for slot in slots)
    if plan.target.lms is canvas.LMS and is_all_or_nothing and has_partial:
        return "it holds only zeros and full points, as one for complete or incomplete does"
    return ""


def _disarm(text: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text
