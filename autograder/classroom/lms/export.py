"""`smac export`: fill an LMS's gradebook file, and zip the feedback that goes with it.

Students are matched to rows by id, never by name alone, and whatever is in doubt is left to the TA.
An LMS posts every cell of an upload, and a blank may erase a grade. So an upload holds only the
cells that change, and columns that change different rows go in separate files.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from autograder.classroom.gradebook import grades
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.intake.lists import Fit, fit_worksheet, record_enrolments
from autograder.classroom.lms import canvas, feedback, moodle, sending
from autograder.classroom.lms.downloads import find_lms, read_class_list
from autograder.classroom.lms.facts import (
    Enrolment,
    bare,
    simplify,
    simplify_id,
    spell_as_downloads,
)
from autograder.classroom.lms.formats import Column, GradebookFile, Row, read_number
from autograder.classroom.lms.sending import Action, Cell, Plan, Target
from autograder.classroom.publish import FORMULA, publish
from autograder.disk import replacing_own
from autograder.errors import UserError

T = TypeVar("T")
U = TypeVar("U")
# A spreadsheet shows these as they are. Moodle writes `-` for no date.
HARMLESS = re.compile(r"-|[-+][\d.,]+%?")
# A letter grade, a word such as `complete`, or a percentage.
NOT_POINTS = re.compile(r"[^\W\d_]|%")
# Grades-<course>-<the assignment's title>-<its number>
WORKSHEET_NAME = re.compile(r"Grades-.+-.+-\d+")


@dataclass(kw_only=True)
class Export:
    """One export, with the command's options."""

    book: Gradebook
    file: GradebookFile
    out: Path
    assignment: str | None
    column: str | None
    points: float | None
    feedback_zip: Path | None
    # Whether a grade that smac did not send is replaced.
    replace: bool
    # Whether the LMS's assignment gives each member of a group a grade of their own.
    individual_grades: bool

    # `run` fills in the rest. The notes are sentences for the TA.
    plans: dict[Column, Plan[Cell]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The students for whom a worksheet tells of work that we may lack.
    _newer: Collection[str] = ()

    def run(self, *, dry_run: bool) -> None:
        """Plan the columns and, unless this is a dry run, write the uploads and zips: all, or none."""
        with grades.transaction(self.book, dry_run=dry_run):
            grades.apply_policy(self.book)
            self._plan_columns()
        if not dry_run:
            publish(self.book)
        self._refuse_unmarked()
        if not dry_run:
            self._write_files()

    def _plan_columns(self) -> None:
        book, file = self.book, self.file
        # A file that takes no grades is refused before anything is made of its students.
        if not (columns := file.find_columns()):
            raise UserError(f"{file.path} has no column for grades. Create the assignment first.")
        assignments = list(book.assignments().values())
        if self.assignment:
            names = {one: (one.name, one.title) for one in assignments}
            assignments = [_choose_named("--assignment", self.assignment, names)]
        if file.lms is moodle.LMS:
            entries = read_class_list(file.path)
            assignments = self._match_worksheet(assignments, entries)
            for assignment in assignments:
                self._record_worksheet(assignment.name, entries)
        claims = {one.name: _claim_rows(book, file, one.name) for one in assignments}
        if not any(claims.values()):
            raise UserError(
                f"No one in {file.path} has work to export. The results are for students such as "
                f"{', '.join(list(book.people('listed'))[:3])}, and the id columns are "
                f"{', '.join(file.id_headings)}. {file.why_no_match}"
            )

        ready = []
        for assignment in (one for one in assignments if claims[one.name]):
            if why := sending.explain_no_grades(assignment) or self._explain_wait(assignment.name):
                self._leave_out(assignment, why)
            else:
                ready.append(assignment)
        if not ready:
            return
        for column, assignment in self._match_columns(columns, ready).items():
            self._plan_column(assignment, column, _pair_off(claims[assignment.name]))

    def _leave_out(self, assignment: AssignmentInfo, why: str) -> None:
        self.notes.append(f"{assignment.name} was not exported: {why}.")

    def _explain_wait(self, name: str) -> str:
        """Say why an assignment's grades wait until the TA names it, if they do."""
        if self.assignment:
            return ""
        now = datetime.now(UTC)
        advice = f"To export it, add --assignment {name}"
        dues = (one.due or now for one in self.book.submissions("counts", assignment=name))
        if (first_due := min(dues, default=now)) > now:
            return f"it is not due until {show_time(first_due)}. {advice}"
        if not _is_from_half(self.book, name):
            return f"no download or folder has it from at least half of its students. {advice}"
        return ""

    # Which assignment a Moodle worksheet is for

    def _match_worksheet(
        self, assignments: Sequence[AssignmentInfo], entries: Sequence[Enrolment]
    ) -> list[AssignmentInfo]:
        """List the one of these assignments that the worksheet is for, if any fits.

        Where its participants' ids don't tell, the file's name or the TA must.
        """
        book, file = self.book, self.file
        fits = fit_worksheet(book, entries)
        by_id = [one for one in assignments if fits.get(one.name) == "ids"]
        by_others = (
            one
            for one in assignments
            if fits.get(one.name) != "none"
            and (one.name in fits or _claim_rows(book, file, one.name))
        )
        if not (found := by_id or list(by_others)):
            return []
        titled = [assignment for assignment in found if _is_titled(file.path, assignment)]
        chosen = _choose_one(titled or found)
        if not (self.assignment or by_id or titled) and (
            sign := self._doubt_week(chosen.name, fits)
        ):
            raise UserError(
                f"The students in {file.path.name} have grades for {chosen.name}, but {sign}, so "
                f"nothing was written. If it is the right worksheet, add --assignment {chosen.name}."
            )
        return [chosen]

    def _doubt_week(self, assignment: str, fits: Mapping[str, Fit]) -> str:
        """Give the sign, if there is one, that the worksheet is for another assignment."""
        file = self.file
        sent = self.book.find("sent", lms=file.lms.name, assignment=assignment)
        # An id that is no number is from the API, and says nothing of worksheets.
        if earlier := {row["student"] for row in sent if row["student"].isdigit()}:
            is_another = earlier.isdisjoint(map(file.read_id, file.students))
            return "that was exported to another worksheet before" if is_another else ""
        if fits.get(assignment) == "other ids":
            return "that has had a worksheet with other ids"
        if not file.table.has("Group"):
            return ""
        if all(row.read("Status").startswith("No submission") for row in file.students):
            return "it says that they have handed in nothing"
        return "its name has another title" if WORKSHEET_NAME.match(file.path.stem) else ""

    def _record_worksheet(self, assignment: str, entries: Sequence[Enrolment]) -> None:
        book, file = self.book, self.file
        has_teams = any(row["team"] for row in book.find("enrolments", assignment=assignment))
        if has_teams and not file.table.has("Group"):
            raise UserError(f"{assignment} is for teams, so {file.path} needs its column `Group`.")
        self._newer = record_enrolments(book, assignment, entries, may_be_newer=True)
        grades.recount(book)

    # Columns

    def _match_columns(
        self, columns: Sequence[Column], assignments: Sequence[AssignmentInfo]
    ) -> dict[Column, AssignmentInfo]:
        """Give each assignment the column that `--column` names, or the only one with its title."""
        if self.column:
            names = {one: (one.heading, one.title, one.number) for one in columns}
            return {_choose_named("--column", self.column, names): _choose_one(assignments)}
        if self.file.lms is moodle.LMS:
            return {columns[0]: assignments[0]}
        titled = [
            (column, assignment)
            for assignment in assignments
            for column in columns
            if simplify(column.title) in _list_titles(assignment)
        ]
        if not (found := _pair_off(titled)):
            first = assignments[0]
            headings = "".join(f"  {column.heading}\n" for column in columns)
            raise UserError(
                f"It is not certain which column is for {first.name} ({first.title}):\n{headings}"
                f"Settle it as in: --assignment {first.name} --column TITLE"
            )
        if self.points and len(found) > 1:
            raise UserError("--points is for one column. Say which with --assignment.")
        for assignment in (one for one in assignments if one not in found.values()):
            self._leave_out(assignment, "no column is surely its own. Name one with --column")
        return found

    def _plan_column(
        self, assignment: AssignmentInfo, column: Column, students: dict[Row, str]
    ) -> None:
        book, file, name = self.book, self.file, assignment.name
        points = Decimal(str(self.points)) if self.points else read_number(column.points)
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
            spreads_group_grades=file.lms is canvas.LMS and not self.individual_grades,
        )
        zone = read_policy(book).rules(name).clock
        slots = []
        for row in file.students:
            status, student = file.read_status(row), students.get(row, "")
            slot = Cell(
                row=row,
                lms_id=file.read_id(row),
                who=file.describe(row),
                student=student,
                current=file.read_grade(row, column),
                closed=file.is_closed(row, column),
                # A worksheet names no zone, so it is the policy's or else the machine's.
                due=status.due.replace(tzinfo=zone).astimezone() if status and status.due else None,
                has_newer_work=student in self._newer,
            )
            slots.append(slot)
        plan = Plan(book, assignment, target, slots)
        plan.decide(overwrite=self.replace, early=bool(self.assignment))
        if not (self.column or self.points) and (sign := _doubt_points(plan)):
            advice = f"If it is, add --assignment {name} --points {points}"
            why = f"`{column.heading}` may not be in points, since {sign}. {advice}"
            self._leave_out(assignment, why)
            return
        self.plans[column] = plan
        if file.lms is canvas.LMS:
            self.notes += self._advise_on_canvas(plan)

    def _advise_on_canvas(self, plan: Plan[Cell]) -> Iterator[str]:
        """Tell of the settings in Canvas that its file does not show, where grades depend on them."""
        name, slots = plan.assignment.name, plan.slots
        if any(slot.is_sent and slot.sheet and slot.sheet.deduction for slot in slots):
            yield (
                f"The grades of {name} have the late penalty taken. Check that Canvas's own late "
                "policy is off, or it will deduct again."
            )
        if plan.remarks[Action.DIVIDED]:
            yield f"If {name} is set to grade each student individually, add --individual-grades."
        are_named = [
            bare(slot.sheet.student.name) == bare(self.file.read_name(slot.row))
            for slot in slots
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
            for slot in plan.slots
            if slot.sheet and slot.action is Action.UNMARKED
            for score in slot.sheet.scores
            if score.outcome == "needs_review"
        )
        if total := left.total():
            where = ", ".join(f"{count} in {name}" for name, count in left.items())
            others = ", or export another with --assignment" if len(left) < len(self.plans) else ""
            raise UserError(
                f"{total} {'answer is' if total == 1 else 'answers are'} left to mark ({where}), so "
                f"nothing was written. Run `smac review {self.book.folder}`{others}."
            )

    # Files

    def _write_files(self) -> None:
        """Write an upload for the columns that fill the same rows, and a zip for each assignment."""
        book, file, out = self.book, self.file, self.out
        if self.feedback_zip and file.lms not in (canvas.LMS, moodle.LMS):
            raise UserError(f"--feedback-zip is for Canvas and Moodle, not {file.lms.title}.")
        zip_path = self.feedback_zip or out.with_name(f"{out.stem}-feedback.zip")
        paths: dict[tuple[Row, ...], Path] = {}
        uploads: dict[Path, list[Column]] = {out: []}
        zips = {}
        for column, plan in self.plans.items():
            name = plan.assignment.name
            if rows := tuple(slot.row for slot in plan.slots if slot.is_sent):
                path = paths.setdefault(rows, out.with_stem(f"{out.stem}-{name}") if paths else out)
                uploads.setdefault(path, []).append(column)
            if self.feedback_zip or feedback.can_reach_anyone(plan):
                own_zip = zip_path.with_name(f"{zip_path.stem}-{name}.zip")
                zips[own_zip if len(self.plans) > 1 else zip_path] = plan
        for path, count in Counter(map(Path.resolve, [file.path, *uploads, *zips])).items():
            if count > 1:
                raise UserError(f"{path} would be overwritten. Give the new file another name.")
        # A grade that is remembered and never arrives does no harm, but the reverse would disown it.
        with grades.transaction(book), replacing_own([*uploads, *zips]) as drafts:
            for path, columns in uploads.items():
                count = self._write_upload(drafts[path], columns)
                self.notes.append(f"Wrote {path}. Students in it: {count}.")
            for path, plan in zips.items():
                count = feedback.write_zip(drafts[path], file, plan)
                self.notes.append(f"Wrote {path}. Feedback files in it: {count}.")
            for plan in self.plans.values():
                plan.record_sent()
        if len(uploads) > 1:
            self.notes.append("Upload each file of grades. In one file, blanks would erase grades.")
        self.notes.append(file.advise())

    def _write_upload(self, path: Path, columns: Sequence[Column]) -> int:
        """Fill these columns, write the rows that they change, and give the number of those."""
        file, header = self.file, self.file.table.header
        mark = file.choose_decimal_mark()
        sent = [(one, slot) for one in columns for slot in self.plans[one].slots if slot.is_sent]
        for column, slot in sent:
            slot.row.cells[column.index] = str(slot.grade).replace(".", mark)
        filled = list(dict.fromkeys(slot.row for _, slot in sent))
        needed = filter(file.table.has, file.upload_headings)
        indexes = [header.indexes[simplify(heading)] for heading in needed]
        indexes = sorted(indexes + [column.index for column in columns])
        rows = [header, *file.prepare_upload(filled)]
        file.table.write_alike(path, ([_disarm(row.cells[at]) for at in indexes] for row in rows))
        return len(filled)


# Students and rows


def _claim_rows(book: Gradebook, file: GradebookFile, assignment: str) -> list[tuple[Row, str]]:
    """Pair each student with the rows that have the LMS's own id for them, or else any other id."""
    index: dict[tuple[str, str], set[Row]] = defaultdict(set)
    for row in file.students:
        for heading in file.id_headings:
            if text := simplify_id(row.read(heading)):
                index[heading, text].add(row)

    def find_rows(ids: Collection[str], headings: Sequence[str]) -> set[Row]:
        return {row for text in ids for heading in headings for row in index[heading, text]}

    def find_own_rows(student: str) -> Iterator[Row]:
        for person in (one for one in book.known_as(student) if one.lms == file.lms.name):
            own_id = simplify_id(file.find_own_id(person.name, person.lms_id))
            # An id that holds for one assignment may be from another week, or a team's.
            is_sure = not file.lms.ids_per_assignment or person.key in enrolled
            for row in index[file.id_headings[0], own_id]:
                if is_sure or moodle.is_named(file.read_name(row), person.name):
                    yield row

    groups = sending.list_senders(book, assignment)
    enrolled = {row["person"] for row in book.find("enrolments", assignment=assignment)}
    other_ids = {student: _list_portable_ids(book, student) for student in groups}
    # Numbers of two kinds can agree by chance, so a class's are all taken for its commonest kind.
    numbers = {text for ids in other_ids.values() for text in ids if text.isdigit()}
    hits = {heading: len(find_rows(numbers, [heading])) for heading in file.id_headings}
    number_headings = [heading for heading in hits if hits[heading] == max(hits.values())]
    claims = []
    for student, group in groups.items():
        rows = (
            set(find_own_rows(student))
            or find_rows(other_ids[student] - numbers, file.id_headings)
            or find_rows(other_ids[student] & numbers, number_headings)
        )
        # The row of a member who has changed group is nobody's, until the work is graded again.
        owner = student if all(_is_in_group(file, row, group) for row in rows) else ""
        claims += [(row, owner) for row in rows]
    return claims


def _pair_off(claims: Collection[tuple[T, U]]) -> dict[T, U]:
    """Keep the pairs that leave no doubt, since neither of the two is in another."""
    counts = Counter(side for claim in claims for side in claim)
    return {place: owner for place, owner in claims if counts[place] == counts[owner] == 1}


def _list_portable_ids(book: Gradebook, student: str) -> set[str]:
    """List a student's ids that the university gave, which any gradebook may have."""
    portable = (person for person in book.known_as(student) if find_lms(person.lms).portable_ids)
    return {simplify_id(one.lms_id or one.key) for one in portable} | {*book.aliases(student)}


def _is_in_group(file: GradebookFile, row: Row, group: str) -> bool:
    """Say whether a worksheet agrees with the list of groups that the work was graded with."""
    if not (group and file.lms is moodle.LMS and file.table.has("Group")):
        return True
    return bare(group) in spell_as_downloads(row.read("Group"))


# Assignments and columns


def _choose_named(option: str, given: str, names: Mapping[T, Sequence[str]]) -> T:
    """Give the one thing that an option names: exactly by its first name, or loosely by any."""
    exact = [one for one in names if names[one][0] == given]
    found = exact or [one for one in names if simplify(given) in map(simplify, names[one])]
    if len(found) != 1:
        lines = "".join(f"\n  {names[one][0]}" for one in found or names)
        raise UserError(f"{option} must name one of these:{lines}")
    return found[0]


def _choose_one(assignments: Sequence[AssignmentInfo]) -> AssignmentInfo:
    if len(assignments) > 1:
        names = ", ".join(assignment.name for assignment in assignments)
        raise UserError(f"Say with --assignment which one of these is meant: {names}.")
    return assignments[0]


def _list_titles(assignment: AssignmentInfo) -> set[str]:
    return {simplify(assignment.name), simplify(assignment.title)} - {""}


def _is_titled(path: Path, assignment: AssignmentInfo) -> bool:
    """Say whether a file's name has the assignment's, as a part between hyphens."""
    parts = path.stem.split("-")
    ends = range(len(parts) + 1)
    runs = {simplify(" ".join(parts[start:end])) for end in ends for start in range(end)}
    return bool(runs & _list_titles(assignment))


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


def _doubt_points(plan: Plan[Cell]) -> str:
    """Give the sign, if there is one, that a column takes letters, or only all or nothing."""
    extremes = {Decimal(0), plan.target.points}
    held = [slot for slot in plan.slots if slot.current and not slot.closed]
    if word := next(filter(NOT_POINTS.search, (slot.current for slot in held)), ""):
        return f"it holds `{word}`"
    only_extremes = all(read_number(slot.current) in extremes for slot in held)
    by_others = (Action.KEPT, Action.REPLACED, Action.ABSENT)
    others = [read_number(slot.current) for slot in held if slot.action in by_others]
    # A column of zeros may come from a policy for missing work, and one full grade from a teacher.
    is_all_or_nothing = only_extremes and len(others) > 1 and any(others)
    has_partial = any(slot.is_sent and slot.grade not in extremes for slot in plan.slots)
    if plan.target.lms is canvas.LMS and is_all_or_nothing and has_partial:
        return "it holds only zeros and full points, as one for complete or incomplete does"
    return ""


def _disarm(text: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text
