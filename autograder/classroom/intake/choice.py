"""Decide which of a student's notebooks count, among this run's and those graded before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.classroom.intake.students import Surveyed
from autograder.classroom.results.records import Submission
from autograder.course.assignments import Course
from autograder.submissions.findings import Finding


@dataclass(frozen=True)
class Copy:
    """One file, with the hand-in that it is part of."""

    entry: Surveyed
    finding: Finding

    @property
    def path(self) -> str:
        hand_in, finding = self.entry.hand_in, self.finding
        index = finding.trail[0] if finding.trail else 0
        inside = finding.name.removeprefix(hand_in.files[index].name) if finding.trail else ""
        return f"{hand_in.place}/{hand_in.sources[index]}{inside}"

    @property
    def submitted(self) -> str:
        time = self.entry.attempt.time
        return f"{time:%Y-%m-%d %H:%M}" if time else ""

    def is_late(self, due: datetime | None) -> bool | None:
        """None if neither the LMS nor a due date says."""
        attempt = self.entry.attempt
        if attempt.time and due:
            return attempt.time.replace(second=0, microsecond=0) > due
        return attempt.late


@dataclass(frozen=True)
class Choice:
    copy: Copy
    submission: Submission


def choose_for(
    student: str,
    entries: Sequence[Surveyed],
    stored: Mapping[str, Submission],
    course: Course,
    due: datetime | None,
) -> dict[str, Choice]:
    """The latest worked copy of each assignment, unless the store has a better one."""
    copies: dict[str, list[Copy]] = defaultdict(list)
    for entry in entries:
        for finding in entry.findings:
            if finding.kind == "notebook" and not _spare_handout(entry, finding):
                copies[finding.assignment].append(Copy(entry, finding))
    choices = {}
    for name, own in copies.items():
        *others, best = sorted(own, key=_rank)
        finding, before = best.finding, stored.get(name)
        if before and _stands(before, best):
            continue
        late = best.is_late(due)
        if late is None:
            late = bool(before and before.late and before.order == best.entry.attempt.order)
        submission = Submission(
            student,
            name,
            finding.name,
            best.path,
            finding.digest,
            course.assignments[name].fingerprint,
            worked=finding.attempted > 0,
            order=best.entry.attempt.order,
            submitted=best.submitted,
            late=late,
            passed_over=tuple(sorted({each.finding.name for each in others} - {finding.name})),
        )
        choices[name] = Choice(best, submission)
    return choices


def _rank(copy: Copy) -> tuple[object, ...]:
    finding, attempt = copy.finding, copy.entry.attempt
    fuller, is_notebook, trail = finding.merit
    modified = copy.entry.hand_in.files[trail[0]].modified
    if attempt.student.lms == "moodle":
        # Moodle gives only the latest attempt, and no time: the newer download has the later one.
        newest = max(file.modified for file in copy.entry.hand_in.files)
        return fuller > 0, newest, copy.entry.position, fuller, is_notebook, trail
    # Canvas numbers the files of one attempt too, so there an export must not win by its number.
    export_in_canvas = attempt.student.lms == "canvas" and not is_notebook
    order = 0 if export_in_canvas else attempt.order
    return fuller > 0, order, 0, fuller, is_notebook, (modified, *trail[1:])


def _stands(before: Submission, copy: Copy) -> bool:
    """Neither an old download nor a stray blank handout undoes work that was graded."""
    if copy.path == before.path and not copy.entry.attempt.student.lms:
        return False
    if before.worked != (copy.finding.attempted > 0):
        return before.worked
    return 0 < copy.entry.attempt.order < before.order


def _spare_handout(entry: Surveyed, finding: Finding) -> bool:
    """A student who sends the whole course folder has not handed in next month's notebooks."""
    return (
        not finding.attempted
        and any(each.attempted for each in entry.findings)
        and any("/selfcheck/" in f"/{each.name}" for each in entry.findings)
    )
