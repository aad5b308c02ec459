"""Turn what the hand-ins hold into attempts. Which of them counts is decided elsewhere."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.intake.merging import merge
from autograder.classroom.intake.students import Notebooks, lms_student, plain_students
from autograder.classroom.results.records import Attempt, FileRecord, Lms, bare
from autograder.classroom.results.store import Store
from autograder.notebooks.files import Finding, failures

NOT_USED = {
    "junk": "Made by a program, not by the student.",
    "zip": "A zip; its files are listed separately.",
    "other": "Not a notebook of this course.",
    "foreign": "A notebook, but none of this course's assignments.",
    "notebook": "An untouched handout; worked notebooks were graded instead.",
}
ABOUT_THE_DOWNLOAD = "Part of the download, not a student's work."
Surveyed = tuple[HandIn, list[Finding]]


@dataclass(frozen=True)
class Download:
    # How many students have a notebook in it, and the assignments that most of them handed in.
    size: int
    assignments: tuple[str, ...]


def take_in(
    surveyed: Sequence[Surveyed],
    store: Store,
    now: float,
    assignments: Collection[str],
    groups: Collection[str],
) -> Iterator[Attempt]:
    """Store every file as an attempt or an extra, and give the attempts. Nothing is committed.

    It goes a student at a time, so that a large class's attempts are never all in memory.
    """
    downloads = _downloads(surveyed)
    keys = _students(surveyed, downloads, store, groups)
    for key, positions in groupby(sorted(range(len(keys)), key=keys.__getitem__), keys.__getitem__):
        found = []
        for position in positions:
            hand_in, findings = surveyed[position]
            _list_afresh(store, key, hand_in)
            for each in _files(key, hand_in, findings, downloads[hand_in.download], assignments):
                if isinstance(each, Attempt):
                    found.append(replace(each, seen=now, position=position))
                else:
                    store.archive.save_extra(each)
        if found:
            yield from merge(found, store.archive)


def _list_afresh(store: Store, key: str, hand_in: HandIn) -> None:
    for source in () if key else hand_in.sources:
        path = f"{hand_in.place}/{source}"
        store.archive.save_extra(FileRecord("", source, path, "not_used", ABOUT_THE_DOWNLOAD))
    # A plain folder is listed as it is now.
    for extra in store.archive.extras(key) if key and not _lms(hand_in) else ():
        if extra.place == _place(hand_in) and not extra.digest:
            store.archive.drop_extra(extra)


def _downloads(surveyed: Sequence[Surveyed]) -> dict[str, Download]:
    handed: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for hand_in, findings in surveyed:
        students, notebooks = handed[hand_in.download], _notebooks(findings)
        if hand_in.student and notebooks:
            students.setdefault(hand_in.student.key, set()).update(notebooks)
    downloads = {}
    for place, students in handed.items():
        counts = Counter(name for names in students.values() for name in names)
        most = sorted(name for name, count in counts.items() if count > len(students) / 2)
        downloads[place] = Download(len(students), tuple(most))
    return downloads


def _notebooks(findings: Sequence[Finding]) -> Notebooks:
    digests: Notebooks = defaultdict(set)
    for finding in findings:
        if finding.kind == "notebook" and not _is_spare_handout(finding, findings):
            digests[finding.assignment].add(finding.digest)
    return dict(digests)


def _is_spare_handout(finding: Finding, findings: Sequence[Finding]) -> bool:
    """One beside its worked copy, or next month's from a student who sent the course folder."""
    if finding.attempted or not (worked := {it.assignment for it in findings if it.attempted}):
        return False
    return finding.assignment in worked or any("/selfcheck/" in f"/{it.name}" for it in findings)


def _students(
    surveyed: Sequence[Surveyed],
    downloads: dict[str, Download],
    store: Store,
    groups: Collection[str],
) -> list[str]:
    """Each hand-in's student, or nothing. The LMS's come first, as a plain file may name one."""
    keys = [""] * len(surveyed)
    plain: dict[str, dict[str, Notebooks]] = defaultdict(dict)
    for index, (hand_in, findings) in enumerate(surveyed):
        if hand_in.student and hand_in.student.lms:
            download_for = downloads[hand_in.download].assignments
            keys[index] = lms_student(store, hand_in.student, download_for, groups)
        elif hand_in.student:
            plain[hand_in.student.key][_place(hand_in)] = _notebooks(findings)
    placed = {name: plain_students(store, name, plain.pop(name)) for name in sorted(plain)}
    return [
        key or (placed[hand_in.student.key][_place(hand_in)] if hand_in.student else "")
        for key, (hand_in, _) in zip(keys, surveyed, strict=True)
    ]


def _lms(hand_in: HandIn) -> Lms:
    return hand_in.student.lms if hand_in.student else ""


def _place(hand_in: HandIn) -> str:
    return hand_in.download.removesuffix("/")


def _files(
    student: str,
    hand_in: HandIn,
    findings: Sequence[Finding],
    download: Download,
    assignments: Collection[str],
) -> Iterator[Attempt | FileRecord]:
    failed, place = failures(findings), _place(hand_in)
    lms = _lms(hand_in)
    for finding in findings:
        index = _index(finding)
        inside = finding.name.removeprefix(hand_in.files[index].name) if finding.trail else ""
        path, label = f"{hand_in.place}/{hand_in.sources[index]}{inside}", hand_in.labels[index]
        is_work = finding.kind == "notebook" and not _is_spare_handout(finding, findings)
        if not is_work and finding not in failed:
            reason, foreign = NOT_USED.get(finding.kind, finding.reason), finding.kind == "foreign"
            record = FileRecord(student, finding.name, path, "not_used", reason, place=place)
            if finding.kind == "part" and finding.assignment:
                record = replace(record, status="graded", assignment=finding.assignment)
            yield replace(record, doubtful=foreign)
            continue
        assignment = finding.assignment or _guess(finding.name, download, assignments)
        yield Attempt(
            *("", student, assignment, finding.name, path, place, finding.digest, finding.beside),
            problem="" if is_work else finding.reason,
            worked=finding.attempted > 0,
            parts=finding.parts,
            spare=is_work and finding is not _fullest(hand_in, findings, assignment),
            lms=lms,
            order=_order(hand_in, index),
            time=label.time,
            late=label.late,
            download_size=download.size if lms else 0,
            download_for=download.assignments if lms else (),
            order_from_disk=lms == "moodle" and not hand_in.zipped,
            canvas_name=bare(hand_in.student.name) if hand_in.student and lms == "canvas" else "",
        )


def _index(finding: Finding) -> int:
    return finding.trail[0] if finding.trail else 0


def _guess(file: str, download: Download, assignments: Collection[str]) -> str:
    """What a file that can't be read was meant for: what the others handed in, or its name."""
    if len(download.assignments) == 1:
        return download.assignments[0]
    words = re.sub(r"[ -]", "_", file.lower())
    named = [name for name in assignments if name.lower().replace("-", "_") in words]
    return max(named, key=len, default="")


def _fullest(hand_in: HandIn, findings: Sequence[Finding], assignment: str) -> Finding:
    def merit(finding: Finding) -> tuple[object, ...]:
        # Canvas numbers the files of one hand-in too, and an export must not win by its number.
        _, is_notebook, _ = finding.merit
        return hand_in.labels[_index(finding)].number if is_notebook else 0, finding.merit

    copies = [it for it in findings if it.kind == "notebook" and it.assignment == assignment]
    return max(copies, key=lambda finding: (finding.attempted > 0, merit(finding)))


def _order(hand_in: HandIn, index: int) -> tuple[int, ...]:
    label = hand_in.labels[index]
    if label.time:
        return calendar.timegm(datetime.fromisoformat(label.time).utctimetuple()), 0
    if label.number:
        return label.number, max(each.number for each in hand_in.labels)
    if _lms(hand_in) == "moodle":
        # Moodle gives only the latest attempt, and no time but that of the files in its zip.
        return int(max(file.modified for file in hand_in.files)), 0
    return ()
