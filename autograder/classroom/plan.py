"""All of a run that comes before the grading: store what is new, and see what needs a result."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from autograder.classroom.intake.attempts import Surveyed, take_in
from autograder.classroom.results.records import AssignmentInfo, Attempt, bare
from autograder.classroom.results.store import Store
from autograder.classroom.term.changes import remember_grades
from autograder.classroom.term.policy import file as policy_file
from autograder.classroom.term.policy.groups import GroupMember, enrol_members
from autograder.classroom.term.policy.rules import Policy
from autograder.classroom.term.policy.times import read_time, shown
from autograder.classroom.term.settle import settle
from autograder.course.assignments import Course
from autograder.errors import UserError


@dataclass(frozen=True)
class PolicyOptions:
    """What the command line adds to the policy, for the assignments that its paths are for."""

    due: str = ""
    groups: tuple[GroupMember, ...] = ()


@dataclass(frozen=True, slots=True)
class Waiting:
    """An attempt that needs grading. A large class has too many to hold them whole."""

    id: str
    student: str
    assignment: str
    work: str


def check_policy(store: Store, course: Course) -> Policy:
    policy = policy_file.read_policy(store, policy_file.policy_text(store))
    if unknown := policy.assignments.keys() - {*course.assignments, *store.assignments()}:
        raise UserError(
            f"{store.folder / policy_file.FILE_NAME} names `{min(unknown)}`, which is no "
            f"assignment. This course has: {', '.join(course.assignments)}."
        )
    return policy


def plan(
    surveyed: Sequence[Surveyed], course: Course, store: Store, settings: PolicyOptions, now: float
) -> set[str]:
    """Gives the ids of the attempts that were found. Nothing is committed."""
    policy = check_policy(store, course)
    # A clock that was set back must not make this run seem earlier than the last.
    now = max(now, float(store.note("last run") or 0) + 0.001)
    store.save_note("last run", str(now))
    groups = {name for rules in policy.assignments.values() for name in rules.bare_groups}
    groups |= {bare(member.group) for member in settings.groups}
    # Canvas gives a group's work a member's id, and that member should keep their own name.
    ids = {(it.student.lms, it.student.lms_id) for it, _ in surveyed if it.student}
    on_canvas = [it for it in settings.groups if ("canvas", it.student.lms_id) in ids]
    enrol_members(store, on_canvas)
    given, kinds = set(), set()
    for each in take_in(surveyed, store, now, course.assignments, groups):
        given.add(each.id)
        kinds.add((each.assignment, each.stray))
    _save_assignments(store, course, {name for name, _ in kinds if name})
    meant = {name for name, stray in kinds if name and not stray}
    _add_to_policy(store, policy, settings, meant if surveyed else store.assignments(), surveyed)
    settle(store)
    return given


def _save_assignments(store: Store, course: Course, found: set[str]) -> None:
    stored = store.assignments()
    for name in sorted((found | stored.keys()) & course.assignments.keys()):
        assignment = course.assignments[name]
        # A master of another week that is being edited must not hold up this week's grading.
        with suppress(*(() if name in found else (UserError, OSError))):
            if name not in stored or stored[name].fingerprint != assignment.fingerprint:
                master = assignment.master
                info = AssignmentInfo(
                    name, master.title, master.questions, assignment.fingerprint, master.scale
                )
                store.save_assignment(info)


def _add_to_policy(
    store: Store,
    policy: Policy,
    settings: PolicyOptions,
    assignments: Collection[str],
    surveyed: Sequence[Surveyed],
) -> None:
    if (settings.due or settings.groups) and not surveyed and len(assignments) != 1:
        raise UserError(
            "--due and --groups are for the assignments of the paths that you give. Give the "
            f"download too, or edit {store.folder / policy_file.FILE_NAME}."
        )
    changes: dict[str, dict[str, object]] = defaultdict(dict)
    groups = enrol_members(store, settings.groups)
    for name in sorted(assignments):
        if settings.due:
            due = read_time(settings.due, policy.rules(name).zone)
            changes[name]["due"] = shown(due if due.tzinfo else due.astimezone())
        if groups:
            changes[name]["groups"] = groups
    policy_file.write_policy(store, changes)


def waiting_work(
    store: Store, course: Course, given: Collection[str] | None, unconfined: bool
) -> list[Waiting]:
    """One attempt for each result that is missing or outdated, with those that count first.

    `given` has the ids of the attempts under this run's paths, and is None if it has no paths.
    """
    current = {}
    for name in store.assignments().keys() & course.assignments.keys():
        with suppress(UserError, OSError):
            current[name] = course.assignments[name].fingerprint

    def needs_grading(attempt: Attempt) -> bool:
        if attempt.problem or not attempt.has_bytes or attempt.assignment not in current:
            return False
        graded = store.archive.graded(attempt.work)
        if graded and graded.holds(current[attempt.assignment], unconfined=unconfined):
            return False
        # Trust in the files given is no trust in all the others that are stored.
        trusted = given is None or attempt.id in given or bool(graded and graded.unconfined)
        return trusted or not unconfined

    waiting = {
        each.work: Waiting(each.id, each.student, each.assignment, each.work)
        for each in store.archive.attempts()
        if needs_grading(each)
    }
    counted = store.counted_work()
    regraded: dict[str, set[str]] = defaultdict(set)
    for work, each in waiting.items():
        if store.archive.graded(work):
            regraded[each.assignment].update(counted.get(work, ()))
    for name, students in regraded.items():
        remember_grades(store, name, students)
    return sorted(waiting.values(), key=lambda each: each.work not in counted)
