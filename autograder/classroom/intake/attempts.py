"""Turn what the hand-ins hold into stored attempts, so that seeing a file again changes nothing."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import median

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import Notebooks, enrol_from_lms, enrol_places
from autograder.classroom.gradebook.records import Attempt, OtherFile, make_digest
from autograder.classroom.gradebook.results import copy_result
from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.intake.surveys import Surveyed
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import bare
from autograder.notebooks.files import Finding, list_failures

NOT_USED = {
    "junk": "Made by a program, not by the student.",
    "zip": "A zip; its files are listed separately.",
    "other": "Not a notebook of this course.",
    "foreign": "A notebook, but none of this course's assignments.",
    "notebook": "An untouched handout; worked notebooks were graded instead.",
}
ABOUT_THE_DOWNLOAD = "Part of the download, not a student's work."
# Stands for the size of a download that is known to be for an assignment, so none outweighs it.
WHOLE_CLASS = 10**9
# Before any run, so that a copy which version 0.1.0 passed over never takes another's place.
LONG_AGO = 1.0


@dataclass(frozen=True)
class Download:
    # How many students have a notebook in it, and the assignments that most of them handed in.
    size: int
    assignments: tuple[str, ...]
    # For each of those, the middle one of the LMS's numbers for its files.
    numbers: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Intake:
    """What one run knows as it takes files in."""

    book: Gradebook
    # When the run began, in seconds since 1970.
    now: float
    # The names of the course's assignments, and of those that the run is limited to, if it is.
    assignments: Collection[str]
    wanted: Collection[str]
    # The bare names of groups.
    groups: Collection[str]
    # The assignment of each download whose assignment is known.
    known_for: Mapping[str, str]
    # By assignment or folder, how many hand-ins the run left out.
    left_out: Counter[str] = field(default_factory=Counter)


def take_in(surveyed: Sequence[Surveyed], intake: Intake) -> Iterator[Attempt]:
    """Store every file as an attempt or another file, and give the attempts as they are stored.

    It goes a student at a time, so that a large class's attempts are never all in memory.
    """
    book, usable = intake.book, []
    for hand_in, findings in surveyed:
        if findings is not None:
            usable.append((hand_in, findings))
        elif hand_in.student:
            intake.left_out[hand_in.folder_name] += 1
        else:
            for source in hand_in.sources:
                path = f"{hand_in.place}/{source}"
                book.save_other_file(
                    OtherFile(student="", file=source, path=path, reason=ABOUT_THE_DOWNLOAD)
                )
    downloads = _describe_downloads(usable)
    downloads |= {place: Download(WHOLE_CLASS, (name,)) for place, name in intake.known_for.items()}
    keys = _enrol_students(usable, downloads, intake)
    for key, positions in groupby(sorted(range(len(keys)), key=keys.__getitem__), keys.__getitem__):
        found, others, plain_places = [], [], set()
        for position in positions:
            hand_in, findings = usable[position]
            if not hand_in.lms:
                plain_places.add(hand_in.download)
            for item in _list_files(key, hand_in, findings, downloads[hand_in.download], intake):
                if isinstance(item, OtherFile):
                    others.append(item)
                elif _is_wanted(item, intake.wanted):
                    found.append(replace(item, first_seen_at=intake.now, position=position))
                else:
                    intake.left_out[item.assignment] += 1
        # A plain folder is listed as it is now.
        for file in list(book.other_files(key)):
            if file.place in plain_places and not file.digest:
                book.drop_other_file(file)
        for file in others:
            book.save_other_file(file)
        yield from _merge(book, key, found)


def _is_wanted(attempt: Attempt, wanted: Collection[str]) -> bool:
    """Say whether an attempt belongs to this run.

    A stray in a wanted download does, since it tells why that student's work is missing.
    """
    if not wanted or attempt.assignment in ("", *wanted):
        return True
    return attempt.stray and any(name in wanted for name in attempt.download_for)


def _describe_downloads(surveyed: Sequence[tuple[HandIn, list[Finding]]]) -> dict[str, Download]:
    handed: dict[str, dict[str, set[str]]] = defaultdict(dict)
    numbers: dict[tuple[str, str], list[int]] = defaultdict(list)
    for hand_in, findings in surveyed:
        students = handed[hand_in.download]
        for finding in _list_work(findings):
            assert hand_in.student is not None
            students.setdefault(hand_in.student.key, set()).add(finding.assignment)
            numbers[hand_in.download, finding.assignment].append(
                hand_in.labels[_find_file_index(finding)].number
            )
    downloads = {}
    for place, students in handed.items():
        counts = Counter(name for names in students.values() for name in names)
        most = sorted(name for name, count in counts.items() if count > len(students) / 2)
        middles = {name: median(numbers[place, name]) for name in most}
        downloads[place] = Download(len(students), tuple(most), middles)
    return downloads


def _list_work(findings: Sequence[Finding]) -> list[Finding]:
    """Give the notebooks, less spare handouts.

    One is spare beside its worked copy, and so is next month's in a course folder that was sent whole.
    """
    worked = {finding.assignment for finding in findings if finding.attempted}
    whole_folder = worked and any("/selfcheck/" in f"/{finding.name}" for finding in findings)
    return [
        finding
        for finding in findings
        if finding.kind == "notebook"
        and (finding.attempted or not (finding.assignment in worked or whole_folder))
    ]


def _enrol_students(
    surveyed: Sequence[tuple[HandIn, list[Finding]]],
    downloads: Mapping[str, Download],
    intake: Intake,
) -> list[str]:
    """Give each hand-in's key. The LMS's students come first, since a plain file may name one."""
    book, keys = intake.book, {}
    plain: dict[str, dict[str, Notebooks]] = defaultdict(dict)
    students = [hand_in.student for hand_in, _ in surveyed if hand_in.student]
    for student, (hand_in, findings) in zip(students, surveyed, strict=True):
        if student.lms:
            download_for = downloads[hand_in.download].assignments
            keys[student, hand_in.download] = enrol_from_lms(
                book, student, download_for, intake.groups
            )
        else:
            notebooks = plain[student.key].setdefault(hand_in.download, {})
            for finding in _list_work(findings):
                notebooks.setdefault(finding.assignment, set()).add(finding.digest)
    placed = {name: enrol_places(book, name, plain.pop(name)) for name in sorted(plain)}
    return [
        keys[student, hand_in.download] if student.lms else placed[student.key][hand_in.download]
        for student, (hand_in, _) in zip(students, surveyed, strict=True)
    ]


def _list_files(
    key: str, hand_in: HandIn, findings: Sequence[Finding], download: Download, intake: Intake
) -> Iterator[Attempt | OtherFile]:
    assert hand_in.student is not None
    failed, work, lms = list_failures(findings), _list_work(findings), find_lms(hand_in.lms)
    meant_for = {finding: _find_week(hand_in, finding, work, download) for finding in work}
    for finding in findings:
        index = _find_file_index(finding)
        inside = finding.name.removeprefix(hand_in.files[index].name) if finding.trail else ""
        path, label = f"{hand_in.place}/{hand_in.sources[index]}{inside}", hand_in.labels[index]
        if finding not in work and finding not in failed:
            yield OtherFile(
                student=key,
                file=finding.name,
                path=path,
                place=hand_in.download,
                reason=NOT_USED.get(finding.kind, finding.reason),
                assignment=finding.assignment if finding.kind == "part" else "",
                doubtful=finding.kind == "foreign",
            )
            continue
        download_for = meant_for.get(finding, download.assignments)
        copies = [
            other
            for other in work
            if (other.assignment, meant_for[other]) == (finding.assignment, download_for)
        ]
        yield Attempt(
            id="",
            student=key,
            assignment=finding.assignment or _guess_assignment(hand_in, finding, download, intake),
            file=finding.name,
            path=path,
            place=hand_in.download,
            digest=finding.digest,
            beside=finding.beside,
            parts=finding.parts,
            problem="" if finding in work else finding.reason,
            worked=finding.attempted > 0,
            spare=finding in work and finding is not _find_fullest(hand_in, copies),
            lms=lms.name,
            order=_find_order(hand_in, index),
            order_from_disk=label.ordered_by_file_time and not hand_in.zipped,
            time=label.time,
            zone_name=label.zone_name,
            lateness=label.lateness,
            filed_as=bare(hand_in.student.name) if lms.groups_use_a_members_id else "",
            download_size=download.size if lms.name else 0,
            download_for=download_for if lms.name else (),
        )


def _find_file_index(finding: Finding) -> int:
    return finding.trail[0] if finding.trail else 0


def _find_week(
    hand_in: HandIn, finding: Finding, work: Sequence[Finding], download: Download
) -> tuple[str, ...]:
    """Give the assignments that a notebook was handed in for.

    In a folder with several weeks' downloads, a second copy belongs to the week whose files have
    the nearest numbers.
    """
    number = hand_in.labels[_find_file_index(finding)].number
    is_second = any(
        other.assignment == finding.assignment
        and hand_in.labels[_find_file_index(other)].number < number
        for other in work
    )
    if is_second and len(download.numbers) > 1:
        nearest = min(download.numbers, key=lambda name: abs(download.numbers[name] - number))
        return download.assignments if nearest == finding.assignment else (nearest,)
    return download.assignments


def _guess_assignment(hand_in: HandIn, finding: Finding, download: Download, intake: Intake) -> str:
    """Say what an unreadable file was meant for: by its folder, what others handed in, or its name."""
    if hand_in.folder_name in intake.assignments:
        return hand_in.folder_name
    if len(download.assignments) == 1:
        return download.assignments[0]
    words = re.sub(r"[ -]", "_", finding.name.lower())
    named = [name for name in intake.assignments if name.lower().replace("-", "_") in words]
    return max(named, key=len, default="")


def _find_fullest(hand_in: HandIn, copies: Sequence[Finding]) -> Finding:
    """Choose which of a hand-in's copies of one notebook counts."""

    def measure(finding: Finding) -> tuple[object, ...]:
        # An LMS may number the files of one hand-in too, and an export must not win by its number.
        _, is_notebook, _ = finding.merit
        number = hand_in.labels[_find_file_index(finding)].number if is_notebook else 0
        return finding.attempted > 0, number, finding.merit

    return max(copies, key=measure)


def _find_order(hand_in: HandIn, index: int) -> tuple[int, ...]:
    label = hand_in.labels[index]
    if label.number:
        return label.number, max(other.number for other in hand_in.labels)
    if label.time:
        return calendar.timegm(label.time.utctimetuple()), 0
    if label.ordered_by_file_time:
        return int(max(file.modified for file in hand_in.files)), 0
    return ()


def _merge(book: Gradebook, key: str, found: Sequence[Attempt]) -> list[Attempt]:
    """Add what a run found of one person to what was known, and give it as it is stored."""
    stored = {attempt.id: attempt for attempt in book.attempts(key)}
    known, others, ids = dict(stored), list(book.other_files(key)), []
    for new in found:
        if old := next((old for old in known.values() if _is_same(old, new)), None):
            merged = _merge_sightings(old, new)
        elif old := next((old for old in known.values() if _lacks_these_bytes(old, new)), None):
            copy_result(book, old.work, new.work)
            lateness = old.lateness or new.lateness
            merged = replace(
                new, id=old.id, first_seen_at=old.first_seen_at, position=0, lateness=lateness
            )
        else:
            attempt_id = make_digest(*_identify(new), new.order[:1])[:16]
            merged = replace(
                new, id=attempt_id, first_seen_at=_find_first_sighting(new, stored.values(), others)
            )
        for file in others:
            if file.path == new.path or (file.digest and file.digest == new.digest):
                book.drop_other_file(file)
        known[merged.id] = merged
        ids.append(merged.id)
    for attempt in known.values():
        gone = attempt.id not in ids and any(_takes_the_place(new, attempt) for new in found)
        if (updated := replace(attempt, replaced=True) if gone else attempt) != stored.get(
            attempt.id
        ):
            book.save_attempt(updated)
    return [known[attempt_id] for attempt_id in dict.fromkeys(ids)]


def _identify(attempt: Attempt) -> tuple[object, ...]:
    what = (attempt.file, attempt.digest) if attempt.problem else (attempt.work,)
    return attempt.student, *what, attempt.lms or attempt.path, attempt.has_bytes


def _is_same(old: Attempt, new: Attempt) -> bool:
    """Say whether this is one attempt: by content and the LMS's stamp, or else by content and path."""
    # The times of the files in a download are no stamp, since they change when it is unzipped.
    unstamped = any(seen.order[1:] == (0,) and not seen.time for seen in (old, new))
    return _identify(old) == _identify(new) and (unstamped or old.order[:1] == new.order[:1])


def _lacks_these_bytes(old: Attempt, new: Attempt) -> bool:
    """Whether `old` is what version 0.1.0, which kept no bytes and no seconds, stored of `new`."""
    same = old.file == new.file if old.problem else old.digest == new.digest
    slack = 60 if new.time else 1
    stamped = not (old.order and new.order) or 0 <= new.order[0] - old.order[0] < slack
    meant = old.assignment == new.assignment and bool(old.problem) == bool(new.problem)
    return not old.has_bytes and same and stamped and meant


def _merge_sightings(old: Attempt, new: Attempt) -> Attempt:
    """Combine what two runs saw of one attempt."""
    if old.replaced:
        return replace(new, id=old.id)
    # Unzipping an old download can give its files today's date.
    later = not new.order_from_disk and (old.order_from_disk or new.order > old.order)
    later = later and new.stray == old.stray
    largest = max(
        old, new, key=lambda seen: (seen.download_size, not seen.stray, seen.download_for)
    )
    # An LMS takes lateness back when a student is given more time, and never without cause.
    told = [attempt.lateness for attempt in (old, new) if attempt.lateness]
    timed = old if old.time and (old.lms or not new.time) else new
    return replace(
        new if later or not new.lms else old,
        id=old.id,
        assignment=largest.assignment or new.assignment,
        path=new.path,
        place=new.place,
        problem=new.problem,
        worked=new.worked,
        time=timed.time,
        zone_name=timed.zone_name,
        lateness=min(told, key=lambda lateness: lateness.least, default=None),
        draft=old.draft,
        first_seen_at=old.first_seen_at,
        position=old.position,
        download_size=largest.download_size,
        download_for=largest.download_for,
    )


def _find_first_sighting(
    new: Attempt, stored: Collection[Attempt], others: Sequence[OtherFile]
) -> float:
    """Give when a file counts as first seen.

    A copy of what was seen before is no newer than that, unless it overwrote another file.
    """
    if not new.digest or any(_takes_the_place(new, old) for old in stored):
        return new.first_seen_at
    if any(file.digest == new.digest for file in others):
        return LONG_AGO
    copies = [old.first_seen_at for old in stored if (old.work, old.lms) == (new.work, new.lms)]
    return min(copies, default=new.first_seen_at)


def _takes_the_place(new: Attempt, old: Attempt) -> bool:
    """Say whether a file in a plain folder replaces another. An unreadable one replaces no notebook."""
    if old.lms or new.lms or old.place != new.place:
        return False
    if old.problem:
        return old.path == new.path or old.assignment in (new.assignment, "")
    return not new.problem and old.assignment == new.assignment
