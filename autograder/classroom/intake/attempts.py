"""Turn what the hand-ins hold into stored attempts, so that seeing a file again changes nothing."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.people import Notebooks, enrol_from_lms, enrol_places
from autograder.classroom.gradebook.records import Attempt, make_digest
from autograder.classroom.intake.hand_ins import NOBODY, HandIn
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import Identity, Label, bare, least_late, simplify_id
from autograder.classroom.request import Request
from autograder.course.assignments import Course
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
# Files of this many students with times this close, in seconds, bear the time of copying.
FEWEST_TO_TELL, TIME_TO_COPY = 3, 60


@dataclass(frozen=True)
class Download:
    # How many students have a notebook in it.
    size: int
    # The assignments that most of them handed in, each with the middle one of its files' numbers.
    assignments: Mapping[str, float]
    times_are_real: bool | None = None


class Intake:
    """Stores one run's files, and keeps what they proved to hold."""

    def __init__(self, book: Gradebook, request: Request, course: Course) -> None:
        self._book, self._course = book, course
        self._wanted, self._now = request.assignments, book.read_clock()
        book.save("settings", name="last run", value=str(self._now))
        self.found: list[Attempt] = []
        # By assignment or folder, how many hand-ins were left out.
        self.left_out: Counter[str] = Counter()
        # The assignment that each download or address is for, where it is for one.
        self.places = dict(book.run("SELECT url, assignment FROM addresses WHERE assignment != ''"))
        if len(self._wanted) == 1:
            self.places |= {delivery.url: self._wanted[0] for delivery in request.deliveries}

    def take_in(self, hand_ins: Sequence[HandIn], groups: set[str]) -> None:
        """Store every file as an attempt or another file. `groups` has the groups' bare names."""
        for hand_in in hand_ins:
            if hand_in.student == NOBODY:
                for file in hand_in.files:
                    row = {"student": "", "file": file.name, "path": f"{hand_in.place}/{file.name}"}
                    self._book.save("other_files", **row, reason=ABOUT_THE_DOWNLOAD)
            elif not hand_in.findings:
                self.left_out[hand_in.folder_name] += 1
        hand_ins = [hand_in for hand_in in hand_ins if hand_in.findings]
        downloads = _describe_downloads(hand_ins)
        for place, name in self.places.items():
            downloads[place] = Download(WHOLE_CLASS, {name: 0})
        keys = self._enrol_students(hand_ins, downloads, groups)
        found = defaultdict(list)
        for position, hand_in in enumerate(hand_ins):
            key = keys[hand_in.student, hand_in.download]
            self._store_other_files(key, hand_in)
            for attempt in self._list_attempts(key, hand_in, downloads[hand_in.download]):
                # A stray in a wanted download tells why that student's work is missing.
                names = {attempt.assignment, *(attempt.download_for if attempt.stray else ())}
                if not self._wanted or names & {"", *self._wanted}:
                    found[key].append(replace(attempt, position=position))
                else:
                    self.left_out[attempt.assignment] += 1
        self.found = [attempt for key in found for attempt in _merge(self._book, key, found[key])]
        for attempt in self.found:
            if len(attempt.download_for) == 1:
                self.places.setdefault(attempt.place, attempt.download_for[0])

    def _enrol_students(
        self, hand_ins: Sequence[HandIn], downloads: Mapping[str, Download], groups: set[str]
    ) -> dict[tuple[Identity, str], str]:
        """Give the key of each name in each download. An LMS's come first, as a file may name one."""
        plain: dict[Identity, dict[str, Notebooks]] = defaultdict(dict)
        keys = {}
        for hand_in in hand_ins:
            student, place = hand_in.student, hand_in.download
            if student.lms:
                weeks = downloads[place].assignments
                keys[student, place] = enrol_from_lms(self._book, student, weeks, groups)
                for alias in filter(None, map(simplify_id, student.aliases)):
                    self._book.save("aliases", alias=alias, person=keys[student, place])
            else:
                notebooks = plain[student].setdefault(place, {})
                for finding in hand_in.list_work():
                    notebooks.setdefault(finding.assignment, set()).add(finding.digest)
        for student in sorted(plain, key=lambda student: student.key):
            for place, key in enrol_places(self._book, student.key, plain[student]).items():
                keys[student, place] = key
                # A plain folder is listed as it is now.
                self._book.delete("other_files", student=key, place=place)
        return keys

    def _store_other_files(self, key: str, hand_in: HandIn) -> None:
        attempts = {*hand_in.list_work(), *list_failures(hand_in.findings)}
        for finding in (finding for finding in hand_in.findings if finding not in attempts):
            self._book.save(
                "other_files",
                student=key,
                file=finding.name,
                path=hand_in.find_path(finding),
                place=hand_in.download,
                reason=NOT_USED.get(finding.kind, finding.reason),
                assignment=finding.assignment if finding.kind == "part" else "",
                doubtful=finding.kind == "foreign",
            )

    def _list_attempts(self, key: str, hand_in: HandIn, download: Download) -> Iterator[Attempt]:
        lms = find_lms(hand_in.student.lms)
        weeks = {finding: _find_week(hand_in, finding, download) for finding in hand_in.list_work()}
        ranked = sorted(weeks, key=lambda finding: _rank_copy(finding, hand_in.find_label(finding)))
        fullest = {(finding.assignment, weeks[finding]): finding for finding in ranked}
        for finding in (*weeks, *list_failures(hand_in.findings)):
            label = hand_in.find_label(finding)
            yield Attempt(
                id="",
                student=key,
                assignment=finding.assignment or self._guess_assignment(hand_in, finding, download),
                file=finding.name,
                path=hand_in.find_path(finding),
                place=hand_in.download,
                digest=finding.digest,
                beside=finding.beside,
                parts=finding.parts,
                problem="" if finding in weeks else finding.reason,
                worked=finding.attempted > 0,
                spare=finding in weeks and finding not in fullest.values(),
                first_seen_at=self._now,
                added_at=self._now,
                lms=lms.name,
                order=_find_order(hand_in, label),
                order_from_disk=label.ordered_by_file_time and Path(hand_in.place).is_dir(),
                times_are_real=download.times_are_real,
                time=label.time,
                zone_name=label.zone_name,
                lateness=label.lateness,
                filed_as=bare(hand_in.student.name) if lms.groups_use_a_members_id else "",
                download_size=download.size if lms.name else 0,
                download_for=weeks.get(finding, tuple(download.assignments)) if lms.name else (),
            )

    def _guess_assignment(self, hand_in: HandIn, finding: Finding, download: Download) -> str:
        """Say what an unreadable file was for: by its folder, what others handed in, or its name."""
        if hand_in.folder_name in self._course.assignments:
            return hand_in.folder_name
        if len(download.assignments) == 1:
            return min(download.assignments)
        words = re.sub(r"[ _]", "-", finding.name.lower())
        named = [one for one in self._course.assignments if one.lower().replace("_", "-") in words]
        return max(named, key=len, default="")


def _describe_downloads(hand_ins: Sequence[HandIn]) -> dict[str, Download]:
    handed: dict[str, dict[str, set[str]]] = defaultdict(dict)
    numbers: dict[tuple[str, str], list[int]] = defaultdict(list)
    times: dict[str, dict[str, int]] = defaultdict(dict)
    for hand_in in hand_ins:
        students = handed[hand_in.download]
        for finding in hand_in.list_work():
            students.setdefault(hand_in.student.key, set()).add(finding.assignment)
            label = hand_in.find_label(finding)
            numbers[hand_in.download, finding.assignment].append(label.number)
            if label.ordered_by_file_time:
                times[hand_in.download][hand_in.student.key] = _find_order(hand_in, label)[0]
    downloads = {}
    for place, students in handed.items():
        counts = Counter(name for names in students.values() for name in names)
        most = sorted(name for name, count in counts.items() if count > len(students) / 2)
        middles = {name: median(numbers[place, name]) for name in most}
        own = times[place].values()
        are_real = max(own) - min(own) > TIME_TO_COPY if len(own) >= FEWEST_TO_TELL else None
        downloads[place] = Download(len(students), middles, are_real)
    return downloads


def _find_week(hand_in: HandIn, finding: Finding, download: Download) -> tuple[str, ...]:
    """Give the assignments that a notebook was handed in for.

    In a folder with several weeks' downloads, a second copy belongs to the week whose files have
    the nearest numbers.
    """
    number, middles = hand_in.find_label(finding).number, download.assignments
    nearest = min(middles, key=lambda name: abs(middles[name] - number), default=finding.assignment)
    if nearest != finding.assignment and any(
        other.assignment == finding.assignment and hand_in.find_label(other).number < number
        for other in hand_in.list_work()
    ):
        return (nearest,)
    return tuple(middles)


def _rank_copy(finding: Finding, label: Label) -> tuple[object, ...]:
    """Give a key that is highest for the one of a hand-in's copies of a notebook that counts."""
    # An LMS may number the files of one hand-in too, and an export must not win by its number.
    _, is_notebook, _ = finding.merit
    return finding.attempted > 0, label.number if is_notebook else 0, finding.merit


def _find_order(hand_in: HandIn, label: Label) -> tuple[int, ...]:
    if label.number:
        return label.number, max(other.number for other in hand_in.labels)
    if label.time:
        return calendar.timegm(label.time.utctimetuple()), 0
    if label.ordered_by_file_time:
        pairs = zip(hand_in.files, hand_in.labels, strict=True)
        return int(max(file.modified for file, own in pairs if own.ordered_by_file_time)), 0
    return ()


# What was known already


def _merge(book: Gradebook, key: str, found: Sequence[Attempt]) -> list[Attempt]:
    """Add what a run found of one person to what was known, and give it as it is stored."""
    stored = {attempt.id: attempt for attempt in book.attempts(student=key)}
    seen: dict[str, Attempt] = {}
    for new in found:
        old = next((old for old in (stored | seen).values() if _is_same(old, new)), None)
        merged = _merge_sightings(old, new) if old else _make_new(new, stored.values())
        seen[merged.id] = merged
        book.delete("other_files", student=key, path=new.path)
    for old in stored.values():
        if old.id not in seen and any(_takes_the_place(new, old) for new in found):
            book.save_attempt(replace(old, replaced=True))
    for attempt in seen.values():
        if attempt != stored.get(attempt.id):
            book.save_attempt(attempt)
    return list(seen.values())


def _identify(attempt: Attempt) -> tuple[object, ...]:
    what = (attempt.file, attempt.digest) if attempt.problem else (attempt.work,)
    return attempt.student, *what, attempt.lms or attempt.path


def _is_same(old: Attempt, new: Attempt) -> bool:
    """Say whether this is one attempt: by content and the LMS's stamp, or else by content and path."""
    # Times on disk change when a download is unzipped, and a zip's are on another clock than an API's.
    by_files = {seen.is_ordered_by_time and not seen.time for seen in (old, new)}
    unstamped = old.order_from_disk or new.order_from_disk or len(by_files) > 1
    return _identify(old) == _identify(new) and (unstamped or old.order[:1] == new.order[:1])


def _make_new(new: Attempt, stored: Collection[Attempt]) -> Attempt:
    """Give an attempt its id. A copy of earlier work is no newer, unless it overwrote another file."""
    new = replace(new, id=make_digest(*_identify(new), new.order[:1])[:16])
    if not new.digest or any(_takes_the_place(new, old) for old in stored):
        return new
    copies = [
        old
        for old in stored
        if (old.lms, old.assignment, old.digest) == (new.lms, new.assignment, new.digest)
        and (old.problem or old.beside == new.beside)
    ]
    first = min(copies, key=lambda old: old.first_seen_at, default=new)
    # Only a list of the class can say that a draft has been submitted.
    draft = max(copies, key=lambda old: old.order, default=new).draft
    return replace(new, first_seen_at=first.first_seen_at, position=first.position, draft=draft)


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
        lateness=least_late(old.lateness, new.lateness),
        draft=old.draft,
        was_submitted=old.was_submitted,
        first_seen_at=old.first_seen_at,
        position=old.position,
        added_at=old.added_at,
        download_size=largest.download_size,
        download_for=largest.download_for,
    )


def _takes_the_place(new: Attempt, old: Attempt) -> bool:
    """Say whether a file in a plain folder replaces another. An unreadable one replaces no notebook."""
    if old.lms or new.lms or old.place != new.place:
        return False
    if old.problem:
        return old.path == new.path or old.assignment in (new.assignment, "")
    return not new.problem and old.assignment == new.assignment
