"""One run over a class, from the paths or pulled files to the published results.

`grade_class` reads forward: choose the course, find the hand-ins, store them as attempts, grade
those that need it, and publish.
"""

import json
import logging
import math
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.classroom.gradebook.counting import find_instant
from autograder.classroom.gradebook.database import FILE_NAME, Gradebook, open_gradebook
from autograder.classroom.gradebook.grades import (
    apply_policy,
    record_enrolments,
    refresh_scores,
    remember_grades,
    transaction,
)
from autograder.classroom.gradebook.marks import Rubric
from autograder.classroom.gradebook.policy import (
    POLICY_FILE,
    Policy,
    edit_policy,
    read_policy,
    read_policy_file,
    save_policy_file,
)
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Change
from autograder.classroom.gradebook.results import read_beside, read_file, read_graded
from autograder.classroom.gradebook.times import read_typed_time, write_time
from autograder.classroom.intake.attempts import Intake, take_in
from autograder.classroom.intake.hand_ins import close_zips, find_hand_ins, sort_files
from autograder.classroom.intake.surveys import Surveyed, survey_all
from autograder.classroom.lms.downloads import find_lms, is_worksheet, read_class_list
from autograder.classroom.lms.facts import Enrolment, Label, spell_as_downloads
from autograder.classroom.publish import claim_folder, publish
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import Assignment, Course, find_course, packaged_course
from autograder.course.support import is_installed, libraries_to_load, package_of
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, Unreadable, read_notebook
from autograder.notebooks.files import file_at
from autograder.sandbox.host.launcher import Sandbox
from autograder.workers import available_cores


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """One assignment's work and class list, as an LMS's API gave them."""

    # The assignment's address. The run notes in the table `addresses` which assignment it is.
    url: str
    lms: str
    # By a name that is the same in every pull, what the LMS says of each file and where it is now.
    # A hand-in that is stored already may be left out, but only with all its files.
    files: Mapping[str, tuple[Label, Path]]
    enrolments: Sequence[Enrolment] = ()
    # Whether the LMS takes a late penalty by itself, if it says.
    deducts_for_lateness: bool | None = None
    # Whether the LMS hides who is who, so that its list is no roster.
    is_anonymous: bool = False


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to grade. With no paths and no deliveries, the folder is brought up to date."""

    out: Path
    paths: Sequence[Path] = ()
    deliveries: Sequence[Delivery] = ()
    # The assignments that the run is limited to, if it is.
    assignments: Sequence[str] = ()
    due: str = ""
    groups: Path | None = None
    roster: Path | None = None
    # The course that the folder is to have from now on.
    course: Path | None = None
    # Otter's zips and nbgrader's source folders, and the names of remembered ones to forget.
    autograders: Sequence[Path] = ()
    forget: Sequence[str] = ()
    # The most notebooks at a time. By default, one for each core and a few more while some stall.
    jobs: int | None = None
    unconfined: bool = False


@dataclass
class Run:
    """What a run did."""

    graded: int = 0
    reused: int = 0
    changes: list[Change] = field(default_factory=list)
    # What the TA should know about this run, in whole sentences.
    notes: list[str] = field(default_factory=list)


log = logging.getLogger(__name__)
# Its input ends when this process and its forks do, however they end.
CLEANER = ("/bin/sh", "-c", 'read _; command -p rm -rf -- "$1"', "sh")


def grade_class(
    request: Request,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    on_wait: Callable[[], object] = lambda: None,
) -> Run:
    """Take in what is given, grade every attempt that needs it, and write the tables and pages.

    It forks, so call it in a process with one thread. Runs into one folder take turns, and
    `on_wait` is called if this one has to wait.
    """
    out, run, jobs = request.out, Run(), request.jobs or available_cores()
    worksheets = [path for path in request.paths if is_worksheet(path)]
    paths = [path for path in request.paths if path not in worksheets]
    lists = _read_lists(request, worksheets)
    if not (paths or request.deliveries or (out / FILE_NAME).is_file()):
        raise UserError(f"{out} holds no results to grade again. Give the paths to grade.")

    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        course = choose_course(request, scratch, run)
        hand_ins = find_hand_ins(paths, out, course, scratch)
        if paths and not any(hand_in.student for hand_in in hand_ins):
            raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
        for delivery in request.deliveries:
            files = [file_at(path, name) for name, (_, path) in delivery.files.items()]
            labels = {name: label for name, (label, _) in delivery.files.items()}
            hand_ins += sort_files(delivery.url, files, labels, zipped=True)
        log.info("Found %d hand-ins", len(hand_ins))
        claim_folder(out)
        stack.enter_context(_taking_turns(out, on_wait))
        book = stack.enter_context(open_gradebook(out, create=True))
        # A commit is still whole after a kill, and a lost result is only graded again.
        book.run("PRAGMA synchronous = NORMAL")
        _check_policy(book, course)
        logged = book.fetch_value("SELECT count(*) FROM changes")

        with _sandbox_on_demand(request, course, scratch) as start_sandbox:
            # Starting the sandbox at the first new file lets it warm up while the rest are read.
            surveyed = survey_all(hand_ins, course, book, jobs, on_new=start_sandbox)
            with transaction(book):
                found = _store_work(book, request, lists, course, surveyed, run)
                course = save_assignments(book, request, course, found.assignments)
                remember_course(book, request, course)
                policy_text = _store_rules(book, request, lists, found)
                # For a large class these would be much to hold all through the grading.
                del hand_ins, surveyed
                close_zips()
                waiting = _list_waiting(book, request, course, found.ids)
                # A refusal must come before the commit, and leave the results alone.
                libraries = list_libraries(book, course, waiting)
                if waiting:
                    start_sandbox()
                if libraries:
                    start_sandbox().warm(libraries)
                save_policy_file(book, policy_text)
            log.info("%d notebooks need grading", len(waiting))
            if waiting:
                _grade(book, request, course, waiting, start_sandbox(), on_progress)

        for path in publish(book, jobs=jobs):
            run.notes.append(f"A file there was not as smac wrote it, and is kept as {path}.")
        run.graded, run.changes = len(waiting), list(islice(book.changes(), logged, None))
        query = """SELECT count(*) FROM (SELECT work FROM submissions WHERE counts EXCEPT
            SELECT work FROM submissions WHERE attempt IN (SELECT value FROM json_each(?)))"""
        run.reused = book.fetch_value(query, json.dumps([attempt for attempt, _ in waiting]))
    return run


@contextmanager
def _sandbox_on_demand(
    request: Request, course: Course, scratch: Path
) -> Iterator[Callable[[], Sandbox]]:
    """Give a function that starts the sandbox once. A run with nothing new never calls it.

    Student code is kept from all that the run was given.
    """
    places = {course.root, request.out, scratch, request.groups, request.roster, *request.paths}
    places |= {assignment.folder for assignment in course.adopted.values()}
    for delivery in request.deliveries:
        places |= {path.parent for _, path in delivery.files.values()}
    with ExitStack() as stack:

        @cache
        def start_sandbox() -> Sandbox:
            private = sorted(place.resolve() for place in places if place and place.exists())
            return stack.enter_context(Sandbox(private=private, unconfined=request.unconfined))

        yield start_sandbox


def _grade(
    book: Gradebook,
    request: Request,
    course: Course,
    waiting: Sequence[tuple[str, str]],
    sandbox: Sandbox,
    on_progress: Callable[[int, int], object],
) -> None:
    """Grade the waiting attempts. If that is stopped, publish the results that are finished."""
    try:
        # This is slow to import, since it brings the engine.
        from autograder.classroom.batch import grade_attempts

        grade_attempts(
            book,
            waiting,
            course,
            sandbox,
            jobs=request.jobs or available_cores(),
            extra_workers=request.jobs is None,
            unconfined=request.unconfined,
            on_progress=on_progress,
        )
    except BaseException:
        book.database.rollback()
        with suppress(OSError):  # the disk may be what stopped us
            publish(book, jobs=request.jobs or available_cores())
        raise


def _check_policy(book: Gradebook, course: Course) -> Policy:
    """Read the policy's file, and refuse one that names an unknown assignment."""
    policy = read_policy(book, read_policy_file(book))
    known = {*course.assignments, *book.assignments(), *Course(course.root).assignments}
    if unknown := policy.assignments.keys() - known:
        raise UserError(
            f"{book.folder / POLICY_FILE} names `{min(unknown)}`, which is no assignment. "
            f"This course has: {', '.join(course.assignments)}."
        )
    return policy


@dataclass(frozen=True)
class _ClassLists:
    groups: Sequence[Enrolment]
    roster: Sequence[Enrolment]
    worksheets: Sequence[Enrolment]


def _read_lists(request: Request, worksheets: Sequence[Path]) -> _ClassLists:
    groups = read_class_list(request.groups) if request.groups else []
    if request.groups and not any(entry.group for entry in groups):
        raise UserError(f"{request.groups} puts nobody in a group. It needs a column `group`.")
    return _ClassLists(
        groups=groups,
        roster=read_class_list(request.roster) if request.roster else [],
        worksheets=[entry for path in worksheets for entry in read_class_list(path)],
    )


@dataclass
class _Found:
    """The attempts that one run's files hold."""

    ids: set[str] = field(default_factory=set)
    assignments: set[str] = field(default_factory=set)
    # The assignments that have work which is neither an untouched handout nor a stray.
    worked: set[str] = field(default_factory=set)
    # The assignment that each download or address is for, where it is for one.
    places: dict[str, str] = field(default_factory=dict)


def _store_work(
    book: Gradebook,
    request: Request,
    lists: _ClassLists,
    course: Course,
    surveyed: Sequence[Surveyed],
    run: Run,
) -> _Found:
    """Store the class lists, and the surveyed files as attempts."""
    if unknown := set(request.assignments) - {*course.assignments, *book.assignments()}:
        known = ", ".join(course.assignments)
        raise UserError(f"There is no assignment `{min(unknown)}`. This course has: {known}.")
    # A clock that was set back must not make this run seem earlier than the last.
    now = max(time.time(), float(book.setting("last run") or 0) + 0.001)
    book.save_setting("last run", str(now))
    book.affected.everyone = True

    pulled = [entry for delivery in request.deliveries for entry in delivery.enrolments]
    groups = {entry.group for entry in (*lists.groups, *lists.roster, *lists.worksheets, *pulled)}
    groups.update(team for (team,) in book.run("SELECT DISTINCT team FROM enrolments"))
    groups.update(*(rules.groups for rules in _check_policy(book, course).assignments.values()))
    # Those with lasting ids come first, so that a member keeps their own name, not the group's.
    for listed in (lists.roster, lists.groups):
        lasting = [entry for entry in listed if not find_lms(entry.student.lms).ids_per_assignment]
        record_enrolments(book, "", lasting, roster=listed is lists.roster)

    places = dict(book.run("SELECT url, assignment FROM addresses WHERE assignment != ''"))
    if len(request.assignments) == 1:
        places |= {delivery.url: request.assignments[0] for delivery in request.deliveries}
    intake = Intake(
        book=book,
        now=now,
        assignments=course.assignments,
        wanted=request.assignments,
        groups={name for group in groups if group for name in spell_as_downloads(group)},
        known_for=dict(places),
    )
    found = _Found(places=places)
    for attempt in take_in(surveyed, intake):
        found.ids.add(attempt.id)
        if attempt.assignment:
            found.assignments.add(attempt.assignment)
        if attempt.worked and not attempt.stray:
            found.worked.add(attempt.assignment)
        if len(attempt.download_for) == 1:
            found.places.setdefault(attempt.place, attempt.download_for[0])
    for name, number in sorted(intake.left_out.items()):
        run.notes.append(f"This run is not for {name}, so its hand-ins were left out: {number}.")
    return found


def _store_rules(book: Gradebook, request: Request, lists: _ClassLists, found: _Found) -> str:
    """Apply the policy with what the options add to it, and the lists. Give the policy's text."""
    meant = _find_meant(book, request, lists, found)
    text = read_policy_file(book)
    policy = read_policy(book, text)
    members, groups = [entry for entry in lists.groups if entry.group], defaultdict(list)
    for key, entry in zip(record_enrolments(book, "", members, weeks=meant), members, strict=True):
        groups[entry.group].append(key)
    changes: dict[str, dict[str, object]] = defaultdict(dict)
    for name in meant:
        if groups:
            changes[name]["groups"] = dict(groups)
        if request.due:
            try:
                due = read_typed_time(request.due, policy.rules(name).zone)
            except ValueError as error:
                raise UserError(f"--due: {error}") from None
            changes[name]["due"] = write_time(due)
    for delivery in request.deliveries:
        # Where the LMS says that it takes no penalty, ours can't be a second one.
        if delivery.deducts_for_lateness is False and delivery.url in found.places:
            changes[found.places[delivery.url]]["penalise_canvas"] = "yes"
    text = edit_policy(text, changes)
    apply_policy(book, text)
    _check_zones(book)

    for listed in (lists.groups, lists.roster, lists.worksheets):
        if any(entry.status for entry in listed):
            record_enrolments(book, meant[0], listed, roster=listed is lists.roster)
    for delivery in request.deliveries:
        assignment = found.places.get(delivery.url, "")
        book.run(
            """INSERT INTO addresses (url, assignment, lms) VALUES (?, ?, ?)
            ON CONFLICT (url) DO UPDATE SET assignment = excluded.assignment""",
            (delivery.url, assignment, delivery.lms),
        )
        record_enrolments(book, assignment, delivery.enrolments, roster=not delivery.is_anonymous)
    return text


def _find_meant(book: Gradebook, request: Request, lists: _ClassLists, found: _Found) -> list[str]:
    """Give the assignments that the options are for. Refuse an option that could reach another."""
    stored = () if found.ids else book.assignments()
    meant = sorted(request.assignments or found.worked or found.assignments or stored)
    if len(meant) == 1:
        return meant
    if any(entry.status for entry in (*lists.groups, *lists.roster, *lists.worksheets)):
        option = "A worksheet"
    elif request.due and not request.assignments:
        option = "--due"
    elif lists.groups and not (request.assignments or found.assignments):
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


def _list_waiting(
    book: Gradebook, request: Request, course: Course, given: Collection[str]
) -> list[tuple[str, str]]:
    """Give an attempt's id and assignment for each result that is missing, faulty or outdated.

    `given` has the ids of the attempts that this run found.
    """
    current = {}
    for name, info in book.assignments().items():
        with suppress(KeyError, UserError, OSError):
            if course.assignments[name].fingerprint == info.fingerprint:
                current[name] = info.fingerprint

    def needs_grading(attempt: Attempt) -> bool:
        wanted = attempt.id in given or attempt.assignment in (request.assignments or current)
        if attempt.problem or not (attempt.has_bytes and wanted and attempt.assignment in current):
            return False
        graded = read_graded(book, attempt.work)
        if graded and graded.holds(current[attempt.assignment], unconfined=request.unconfined):
            return False
        # Trust in the files given is no trust in all the others that are stored.
        trusted = not given or attempt.id in given or bool(graded and graded.unconfined)
        return trusted or not request.unconfined

    waiting = {
        attempt.work: (attempt.id, attempt.assignment)
        for attempt in book.attempts()
        if needs_grading(attempt)
    }
    return list(waiting.values())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder that is removed at the end of the block, or just after a kill."""
    folder = tempfile.mkdtemp(prefix="smac-zips-")
    # In a session of its own, a Ctrl-C or a closed terminal passes it by.
    with subprocess.Popen(
        [*CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True
    ) as shell:
        try:
            yield Path(folder)
        finally:
            shell.communicate(b"\n")


@contextmanager
def _taking_turns(out: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Hold the folder's lock, and call `on_wait` if another run has it."""
    lock = FileLock(out / ".grade.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        yield


MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")


# The course and autograders that grade a results folder


def choose_course(request: Request, scratch: Path, run: Run) -> Course:
    """Give the folder's course, with the autograders that this run and earlier ones were given."""
    remembered_root, remembered = "", {}
    if (request.out / FILE_NAME).is_file():
        with open_gradebook(request.out) as book:
            remembered_root = book.setting("course")
            remembered = json.loads(book.setting("autograders") or "{}")
    if unknown := set(request.forget) - remembered.keys():
        known = ", ".join(remembered) or "none"
        raise UserError(f"{request.out} remembers no autograder `{min(unknown)}`. It has: {known}.")
    root = _choose_root(request, remembered_root)
    log.info("The course is in %s", root)
    adopted = {given.name: given for given in read_autograders(request.autograders, scratch)}
    own = {} if request.autograders else Course(root).assignments
    for name in sorted(remembered.keys() - adopted.keys() - set(request.forget)):
        advice = f"To use the course's own, give --forget {name}."
        try:
            found = read_autograder(Path(remembered[name]), scratch)
        except (UserError, OSError) as error:
            lost = f"{name} was left as it is. Give its --autograder again: {error}"
            if name in own:
                raise UserError(f"{lost} {advice}") from None
            run.notes.append(lost)
            continue
        adopted.setdefault(found.name, found)
        if name in own:
            run.notes.append(f"{name} is graded by {remembered[name]}. {advice}")
    return Course(root, adopted, has_own=not request.autograders)


def _choose_root(request: Request, remembered: str) -> Path:
    """Give the course's folder. A results folder changes its course only by `--course`."""
    if request.course:
        if not (given := find_course(request.course) if request.course.is_dir() else None):
            raise UserError(f"{request.course} is not part of a course.")
        return given.root
    packaged, here = packaged_course().root.resolve(), find_course(Path.cwd())
    current = here.root if here else packaged
    if not remembered:
        return current
    found = find_course(Path(remembered))
    if found is None or str(found.root) != remembered:
        raise UserError(
            f"{request.out} was graded by the course in {remembered}, which is gone, so nothing was "
            "changed. Say where it is now with --course DIR."
        )
    if current not in (found.root, packaged):
        raise UserError(
            f"{request.out} was graded by the course in {remembered}, and you are in another, so "
            f"nothing was changed. To grade it by this one from now on, add --course {current}."
        )
    return found.root


def remember_course(book: Gradebook, request: Request, course: Course) -> None:
    """Store which course and autograders grade this folder.

    The packaged course moves with each install, so it is stored as no course at all.
    """
    paths = json.loads(book.setting("autograders") or "{}")
    paths = {name: path for name, path in paths.items() if name not in request.forget}
    paths |= {name: str(assignment.folder) for name, assignment in course.adopted.items()}
    book.save_setting("autograders", json.dumps(paths))
    if request.course or book.assignments().keys() & course.own.keys():
        is_packaged = course.root == packaged_course().root.resolve()
        book.save_setting("course", "" if is_packaged else str(course.root))


def save_assignments(book: Gradebook, request: Request, course: Course, found: set[str]) -> Course:
    """Store each assignment that has work as it is now. Give the course as its students have it."""
    stored = book.assignments()
    names = found | set(request.assignments or stored)
    adopted = dict(course.adopted)
    for name in names & adopted.keys():
        ids = [
            attempt.id
            for attempt in book.attempts()
            if attempt.assignment == name and attempt.worked
        ]
        adopted[name] = adopted[name].as_handed_out([cells for cells, _ in _read_sample(book, ids)])
    course = replace(course, adopted=adopted)
    for name in sorted(names & course.assignments.keys()):
        # A master of another week that is being edited must not hold up this week's grading.
        with suppress(*(() if name in found else (UserError, OSError))):
            assignment = course.assignments[name]
            if name not in stored or stored[name].fingerprint != assignment.fingerprint:
                _save_assignment(book, assignment, stored.get(name))
    return course


def _save_assignment(book: Gradebook, assignment: Assignment, old: AssignmentInfo | None) -> None:
    master = assignment.master
    info = AssignmentInfo(
        name=assignment.name,
        title=master.title,
        questions=master.questions,
        fingerprint=assignment.fingerprint,
        scale=master.scale,
    )

    def list_scoring(version: AssignmentInfo) -> object:
        return version.scale, [
            (asked.name, asked.rubric) for asked in version.questions if asked.written
        ]

    rescored = old is not None and list_scoring(old) != list_scoring(info)
    if rescored:
        remember_grades(book, info.name)
        book.affected.cause = "The master was edited"
    book.save_assignment(info, math.inf if master.order is None else master.order)
    for question in info.questions:
        if question.written:
            Rubric(book, info.name, question.name).follow_master(question)
    if rescored:
        refresh_scores(book, info.name)


def list_libraries(
    book: Gradebook, course: Course, waiting: Sequence[tuple[str, str]]
) -> list[str]:
    """Give the modules to load once for the class, if an adopted assignment is among its work."""
    names = {assignment for _, assignment in waiting}
    if not names & course.adopted.keys():
        return []
    modules = set(OWN_COURSE_LIBRARIES if names - course.adopted.keys() else ())
    for name in names & course.adopted.keys():
        ids = [attempt for attempt, assignment in waiting if assignment == name]
        modules |= libraries_to_load(course.adopted[name], _read_sample(book, ids))
    # They load outside the confinement, and a private module such as `__main__` may be a program.
    public = (module for module in modules if not re.search(r"(^|\.)_", module))
    warmed = sorted(
        name for name in public if package_of(name) not in NEVER_WARMED and is_installed(name)
    )
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(name) == "pandas" for name in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def _read_sample(book: Gradebook, ids: Sequence[str]) -> list[tuple[Cells, list[str]]]:
    """Give some of these attempts' cells, each with the names of the files beside it."""
    sample = []
    for attempt in filter(None, map(book.attempt, ids[:: math.ceil(len(ids) / MOST_SAMPLED) or 1])):
        with suppress(Unreadable):
            cells = read_notebook(attempt.file, read_file(book, attempt.digest) or b"")
            sample.append((cells, list(read_beside(book, attempt))))
    return sample
