"""One run over a class, from the paths or pulled files to the published results."""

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
from autograder.classroom.gradebook.policy import FILE_NAME as POLICY_FILE
from autograder.classroom.gradebook.policy import (
    Policy,
    edit_policy,
    read_policy,
    read_policy_file,
    save_policy_file,
)
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt, Change
from autograder.classroom.gradebook.results import read_beside, read_file, read_graded
from autograder.classroom.gradebook.times import find_local_zone, read_time, write_time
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

log = logging.getLogger(__name__)
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")
# Its input ends when this process and its forks do, however they end.
CLEANER = ("/bin/sh", "-c", 'read _; command -p rm -rf -- "$1"', "sh")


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
    lists = _ClassLists(
        groups=read_class_list(request.groups) if request.groups else [],
        roster=read_class_list(request.roster) if request.roster else [],
        worksheets=[entry for path in worksheets for entry in read_class_list(path)],
    )
    if request.groups and not any(entry.group for entry in lists.groups):
        raise UserError(f"{request.groups} puts nobody in a group. It needs a column `group`.")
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

        with ExitStack() as while_grading:

            @cache
            def start_sandbox() -> Sandbox:
                """A run with nothing new never starts one."""
                pulled = {path.parent for it in request.deliveries for _, path in it.files.values()}
                sources = (assignment.folder for assignment in course.adopted.values())
                lists_given = filter(None, (request.groups, request.roster))
                places = (
                    course.root,
                    out,
                    scratch,
                    *request.paths,
                    *lists_given,
                    *pulled,
                    *sources,
                )
                private = [place.resolve() for place in places if place.exists()]
                return while_grading.enter_context(
                    Sandbox(private=private, unconfined=request.unconfined)
                )

            # Starting the sandbox at the first new file lets it warm up while the rest are read.
            surveyed = survey_all(hand_ins, course, book, jobs, on_new=start_sandbox)
            with transaction(book):
                course, given, policy_text = _store_facts(
                    book, request, lists, course, surveyed, run
                )
                # For a large class these would be much to hold all through the grading.
                del hand_ins, surveyed
                close_zips()
                waiting = _list_waiting(book, request, course, given)
                # A refusal must come before the commit, and leave the results alone.
                libraries = _list_libraries(book, course, waiting)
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


def list_stored_files(book: Gradebook, url: str) -> set[str]:
    """Give the names of the files that earlier deliveries from this address brought."""
    paths = [file.path for file in book.other_files()]
    paths += [attempt.path for attempt in book.attempts()]
    return {path.removeprefix(f"{url}/") for path in paths if path.startswith(f"{url}/")}


def _grade(
    book: Gradebook,
    request: Request,
    course: Course,
    waiting: Sequence[tuple[str, str]],
    sandbox: Sandbox,
    on_progress: Callable[[int, int], object],
) -> None:
    """If it is stopped, the results that are finished are still published."""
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
    adopted = {it.name: it for it in read_autograders(request.autograders, scratch)}
    own = {} if request.autograders else Course(root).assignments
    lost = set()
    for name in sorted(remembered.keys() - adopted.keys() - set(request.forget)):
        try:
            found = read_autograder(Path(remembered[name]), scratch)
            adopted.setdefault(found.name, found)
        except (UserError, OSError) as error:
            lost.add(name)
            run.notes.append(f"{name} was left as it is. Give its --autograder again: {error}")
        if name in own and name in lost:
            raise UserError(f"{run.notes[-1]} To use the course's own, give --forget {name}.")
        if name in own:
            run.notes.append(
                f"{name} is graded by {remembered[name]}. To use the course's own, give --forget {name}."
            )
    return Course(root, adopted, has_own=not request.autograders)


def _choose_root(request: Request, remembered: str) -> Path:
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


def _remember_course(book: Gradebook, request: Request, course: Course) -> None:
    """The packaged course moves with each install, so it is what a folder with no course has."""
    paths = json.loads(book.setting("autograders") or "{}")
    paths = {name: path for name, path in paths.items() if name not in request.forget}
    paths |= {name: str(assignment.folder) for name, assignment in course.adopted.items()}
    book.save_setting("autograders", json.dumps(paths))
    if request.course or book.assignments().keys() & course.own.keys():
        is_packaged = course.root == packaged_course().root.resolve()
        book.save_setting("course", "" if is_packaged else str(course.root))


def _check_policy(book: Gradebook, course: Course) -> Policy:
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


def _store_facts(
    book: Gradebook,
    request: Request,
    lists: _ClassLists,
    course: Course,
    surveyed: Sequence[Surveyed],
    run: Run,
) -> tuple[Course, set[str], str]:
    """Store all that is new.

    Give the course as its students have it, the ids of the attempts found, and the policy's text.
    """
    if unknown := set(request.assignments) - {*course.assignments, *book.assignments()}:
        known = ", ".join(course.assignments)
        raise UserError(f"There is no assignment `{min(unknown)}`. This course has: {known}.")
    policy = _check_policy(book, course)
    # A clock that was set back must not make this run seem earlier than the last.
    now = max(time.time(), float(book.setting("last run") or 0) + 0.001)
    book.save_setting("last run", str(now))
    book.affected.everyone = True

    pulled = [entry for delivery in request.deliveries for entry in delivery.enrolments]
    entries = [*lists.groups, *lists.roster, *lists.worksheets, *pulled]
    groups = {name for rules in policy.assignments.values() for name in rules.group_named}
    teams = {team for (team,) in book.run("SELECT DISTINCT team FROM enrolments")}
    teams |= {entry.group for entry in entries}
    groups |= {name for team in teams if team for name in spell_as_downloads(team)}
    # Those with lasting ids come first, so that a member keeps their own name, not the group's.
    for listed in (lists.roster, lists.groups):
        lasting = [entry for entry in listed if not find_lms(entry.student.lms).ids_per_assignment]
        record_enrolments(book, "", lasting, roster=listed is lists.roster)

    addresses = dict(book.run("SELECT url, assignment FROM addresses WHERE assignment != ''"))
    if len(request.assignments) == 1:
        addresses |= {delivery.url: request.assignments[0] for delivery in request.deliveries}
    intake = Intake(
        book=book,
        now=now,
        assignments=course.assignments,
        wanted=request.assignments,
        groups=groups,
        known_for=addresses,
    )
    given, found, worked = set(), set(), set()
    for attempt in take_in(surveyed, intake):
        given.add(attempt.id)
        found.add(attempt.assignment)
        if attempt.worked and not attempt.stray:
            worked.add(attempt.assignment)
        if len(attempt.download_for) == 1:
            addresses.setdefault(attempt.place, attempt.download_for[0])
    for name, number in sorted(intake.left_out.items()):
        run.notes.append(
            f"Hand-ins for {name}, which this run is not for, were left out: {number}."
        )
    course = _save_assignments(book, request, course, found - {""})
    _remember_course(book, request, course)

    meant = sorted(
        request.assignments or worked or found - {""} or (() if surveyed else book.assignments())
    )
    changes = _record_lists(book, request, lists, meant, has_work=bool(surveyed))
    for name in meant if request.due else ():
        try:
            due = read_time(request.due, policy.rules(name).zone)
        except ValueError as error:
            raise UserError(f"--due: {error}") from None
        changes[name]["due"] = write_time(
            due if due.tzinfo else due.replace(tzinfo=find_local_zone())
        )
    for delivery in request.deliveries:
        # Where the LMS says that it takes no penalty, ours can't be a second one.
        if delivery.deducts_for_lateness is False and addresses.get(delivery.url):
            changes[addresses[delivery.url]]["penalise_canvas"] = True
    text = edit_policy(read_policy_file(book), changes)
    apply_policy(book, text)
    _check_zones(book)
    for listed in (lists.groups, lists.roster, lists.worksheets):
        if any(entry.status for entry in listed):
            record_enrolments(book, meant[0], listed, roster=listed is lists.roster)
    for delivery in request.deliveries:
        assignment = addresses.get(delivery.url, "")
        book.run(
            """INSERT INTO addresses (url, assignment, lms) VALUES (?, ?, ?)
            ON CONFLICT (url) DO UPDATE SET assignment = excluded.assignment""",
            (delivery.url, assignment, delivery.lms),
        )
        record_enrolments(book, assignment, delivery.enrolments, roster=True)
    return course, given, text


def _record_lists(
    book: Gradebook, request: Request, lists: _ClassLists, meant: Sequence[str], *, has_work: bool
) -> dict[str, dict[str, object]]:
    """Enrol the members of groups, and give the groups as changes to the policy.

    `meant` are the assignments that the run's options are taken to be for.
    """
    has_status = any(entry.status for entry in (*lists.groups, *lists.roster, *lists.worksheets))
    unsaid = len(meant) != 1 and not request.assignments
    options = {
        "--due": request.due and unsaid,
        "--groups": lists.groups and unsaid and not has_work,
        "A worksheet": has_status and len(meant) != 1,
    }
    for option in (option for option, is_unclear in options.items() if is_unclear):
        held = f"There is work on {', '.join(meant)}" if meant else "There is no work"
        raise UserError(
            f"{option} is for one assignment. {held}, so nothing was changed. Say which with "
            "--assignment NAME."
        )
    changes: dict[str, dict[str, object]] = defaultdict(dict)
    members = [entry for entry in lists.groups if entry.group]
    keys = record_enrolments(book, "", members, weeks=meant)
    groups = defaultdict(list)
    for key, entry in zip(keys, members, strict=True):
        groups[entry.group].append(key)
    for name in meant if groups else ():
        changes[name]["groups"] = dict(groups)
    return changes


def _check_zones(book: Gradebook) -> None:
    """Refuse a time that is to be compared with a due time, and whose zone is not understood."""
    policy = read_policy(book)
    for attempt in book.attempts():
        try:
            if (rules := policy.rules(attempt.assignment)).due and not attempt.lateness:
                find_instant(attempt, rules)
        except ValueError as error:
            raise UserError(f"{attempt.path}: {error} Nothing was changed.") from None


def _save_assignments(book: Gradebook, request: Request, course: Course, found: set[str]) -> Course:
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
        without_points=tuple(it.name for it in master.questions if it.points_unknown),
    )

    def list_scoring(version: AssignmentInfo) -> object:
        return version.scale, [(it.name, it.rubric) for it in version.questions if it.written]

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

    waiting = {it.work: (it.id, it.assignment) for it in book.attempts() if needs_grading(it)}
    return list(waiting.values())


def _list_libraries(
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
    warmed = sorted(it for it in public if package_of(it) not in NEVER_WARMED and is_installed(it))
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(it) == "pandas" for it in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def _read_sample(book: Gradebook, ids: Sequence[str]) -> list[tuple[Cells, list[str]]]:
    """Give some of these attempts' cells, each with the names of the files beside it."""
    sample = []
    for attempt in filter(None, map(book.attempt, ids[:: math.ceil(len(ids) / MOST_SAMPLED) or 1])):
        with suppress(Unreadable):
            cells = read_notebook(attempt.file, read_file(book, attempt.digest) or b"")
            sample.append((cells, list(read_beside(book, attempt))))
    return sample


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
    lock = FileLock(out / ".grade.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        yield
