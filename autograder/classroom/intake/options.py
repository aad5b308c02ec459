"""Store what a run's options say: lists of the class, groups, a due time, and an LMS's addresses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.classroom.gradebook.counting import find_instant
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import record_enrolments, store_policy
from autograder.classroom.gradebook.policy import (
    POLICY_FILE,
    edit_policy,
    read_policy,
    read_policy_file,
)
from autograder.classroom.gradebook.times import read_typed_time, write_time
from autograder.classroom.intake.attempts import Intake
from autograder.classroom.lms.downloads import find_lms, is_worksheet, read_class_list
from autograder.classroom.lms.facts import Enrolment, spell_as_downloads
from autograder.classroom.request import Request
from autograder.course.assignments import Course
from autograder.errors import UserError


@dataclass(frozen=True)
class ClassLists:
    groups: Sequence[Enrolment]
    roster: Sequence[Enrolment]
    worksheets: Sequence[Enrolment]

    @property
    def entries(self) -> list[Enrolment]:
        return [*self.groups, *self.roster, *self.worksheets]


def read_lists(request: Request) -> ClassLists:
    groups = read_class_list(request.groups) if request.groups else []
    if request.groups and not any(entry.group for entry in groups):
        raise UserError(f"{request.groups} puts nobody in a group. It needs a column `group`.")
    worksheets = filter(is_worksheet, request.paths)
    return ClassLists(
        groups=groups,
        roster=read_class_list(request.roster) if request.roster else [],
        worksheets=[entry for path in worksheets for entry in read_class_list(path)],
    )


def check_names(book: Gradebook, request: Request, course: Course) -> None:
    """Refuse a faulty policy, and a policy or an option that names an unknown assignment."""
    known, listing = {*course.assignments, *book.assignments()}, ", ".join(course.assignments)
    policy = read_policy(book, read_policy_file(book))
    if unknown := policy.assignments.keys() - known - Course(course.root).assignments.keys():
        raise UserError(
            f"{book.folder / POLICY_FILE} names `{min(unknown)}`, which is no assignment. "
            f"This course has: {listing}."
        )
    if unknown := set(request.assignments) - known:
        raise UserError(f"There is no assignment `{min(unknown)}`. This course has: {listing}.")


def store_people(book: Gradebook, request: Request, lists: ClassLists) -> set[str]:
    """Store the listed people whose ids last, and give what a download may call each known group.

    This comes before the work, so that a member keeps their own name and not the group's.
    """
    for listed in (lists.roster, lists.groups):
        lasting = [entry for entry in listed if not find_lms(entry.student.lms).ids_per_assignment]
        record_enrolments(book, "", lasting, roster=listed is lists.roster)
    pulled = [entry for delivery in request.deliveries for entry in delivery.enrolments]
    groups = {entry.group for entry in (*lists.entries, *pulled)}
    groups.update(book.fetch_column("SELECT DISTINCT team FROM enrolments"))
    for rules in read_policy(book, read_policy_file(book)).assignments.values():
        groups.update(rules.groups)
    return {name for group in groups if group for name in spell_as_downloads(group)}


def store_rules(book: Gradebook, request: Request, lists: ClassLists, intake: Intake) -> None:
    """Store the policy with what the options add to it, and what the lists say of the work."""
    meant, text = _find_meant(book, request, lists, intake), read_policy_file(book)
    members, groups = [entry for entry in lists.groups if entry.group], defaultdict(list)
    for key, entry in zip(record_enrolments(book, "", members, weeks=meant), members, strict=True):
        groups[entry.group].append(key)
    changes: dict[str, dict[str, object]] = defaultdict(dict)
    for name in meant:
        if groups:
            changes[name]["groups"] = dict(groups)
        if request.due:
            try:
                due = read_typed_time(request.due, read_policy(book, text).rules(name).zone)
            except ValueError as error:
                raise UserError(f"--due: {error}") from None
            changes[name]["due"] = write_time(due)
    store_policy(book, edit_policy(text, changes))
    _check_zones(book)

    for listed in (lists.groups, lists.roster, lists.worksheets):
        if any(entry.status for entry in listed):
            record_enrolments(book, meant[0], listed, roster=listed is lists.roster)
    for delivery in request.deliveries:
        assignment = intake.places.get(delivery.url, "")
        book.run(
            """INSERT INTO addresses VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (url) DO UPDATE SET assignment = ?2, deducts_for_lateness = ?4""",
            (delivery.url, assignment, delivery.lms, delivery.deducts_for_lateness),
        )
        record_enrolments(book, assignment, delivery.enrolments, roster=not delivery.is_anonymous)


def _find_meant(book: Gradebook, request: Request, lists: ClassLists, intake: Intake) -> list[str]:
    """Give the assignments that the options are for. Refuse an option that could reach another."""
    stored = () if intake.ids else book.assignments()
    meant = sorted(request.assignments or intake.worked or intake.assignments or stored)
    if len(meant) == 1:
        return meant
    if any(entry.status for entry in lists.entries):
        option = "A worksheet"
    elif request.due and not request.assignments:
        option = "--due"
    elif lists.groups and not (request.assignments or intake.assignments):
        option = "--groups"
    else:
        return meant
    held = f"There is work on {', '.join(meant)}" if meant else "There is no work"
    raise UserError(
        f"{option} is for one assignment. {held}, so nothing was changed. Say which with "
        "--assignment NAME."
    )


def _check_zones(book: Gradebook) -> None:
    """Refuse a time that is to be compared with a due time, and whose zone is not understood."""
    policy = read_policy(book)
    for attempt in book.attempts():
        try:
            if (rules := policy.rules(attempt.assignment)).due and not attempt.lateness:
                find_instant(attempt, rules)
        except ValueError as error:
            raise UserError(f"{attempt.path}: {error} Nothing was changed.") from None
