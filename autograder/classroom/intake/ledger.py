"""Account for every file of a student: what became of it, in this run or an earlier one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.classroom.intake.choice import Choice, Copy
from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.intake.students import Surveyed
from autograder.classroom.results.records import FileRecord, Submission
from autograder.submissions.findings import failures

NOT_USED = {
    "junk": "Made by a program, not by the student.",
    "zip": "A zip; its files are listed separately.",
    "other": "Not a notebook of this course.",
    "foreign": "A notebook, but none of this course's assignments.",
}


def account(
    student: str,
    entries: Sequence[Surveyed],
    choices: Mapping[str, Choice],
    stored: Mapping[str, Submission],
    earlier: Sequence[FileRecord],
    due: datetime | None,
) -> list[FileRecord]:
    """The student's records after this run; `stored` and `earlier` are from before it."""
    records = [
        record for entry in entries for record in _records(student, entry, choices, stored, due)
    ]
    fresh = {
        name: choice
        for name, choice in choices.items()
        if name not in stored or stored[name].digest != choice.submission.digest
    }
    kept = [
        _overtaken(record, choices, fresh, entries, first=not stored)
        for record in earlier
        if not any(_same_file(record, new) for new in records)
    ]
    return sorted(kept + records, key=lambda record: (record.path, record.assignment))


def account_for_extras(
    hand_ins: Sequence[HandIn], earlier: Sequence[FileRecord]
) -> list[FileRecord]:
    """The files that belong to a download and to no student."""
    places = {hand_in.place for hand_in in hand_ins}
    reason = "Part of the download, not a student's work."
    return [record for record in earlier if record.place not in places] + [
        FileRecord("", name, f"{each.place}/{name}", "not_used", reason, place=each.place)
        for each in hand_ins
        if each.attempt is None
        for name in sorted(each.sources)
    ]


def _records(
    student: str,
    entry: Surveyed,
    choices: Mapping[str, Choice],
    stored: Mapping[str, Submission],
    due: datetime | None,
) -> Iterator[FileRecord]:
    failed = failures(entry.findings)
    for finding in entry.findings:
        copy = Copy(entry, finding)
        record = FileRecord(
            student,
            finding.name,
            copy.path,
            "not_used",
            NOT_USED.get(finding.kind, finding.reason),
            finding.assignment,
            doubtful=finding.kind == "foreign",
            digest=finding.digest,
            place=entry.hand_in.place,
            submitted=copy.submitted,
            late=bool(copy.is_late(due)),
        )
        if finding.kind == "notebook":
            name = finding.assignment
            yield _notebook(record, copy, choices.get(name), stored.get(name))
        elif finding in failed and not _made_good(copy, choices, stored):
            guess = finding.assignment or entry.likely
            yield replace(record, status="not_graded", reason=finding.reason, assignment=guess)
        else:
            yield record


def _notebook(
    record: FileRecord, copy: Copy, choice: Choice | None, before: Submission | None
) -> FileRecord:
    entry = copy.entry
    if choice and choice.copy.finding is copy.finding:
        reason = ""
        if entry.namesake:
            reason = f"Graded apart from `{entry.namesake}`, who came from another path."
        elif before and before.digest != record.digest and before.path != record.path:
            # Without an LMS's id, only the name says that this is the same person.
            reason = "" if entry.attempt.student.lms else f"Takes the place of {before.path}."
        late = choice.submission.late
        return replace(record, status="graded", reason=reason, doubtful=bool(reason), late=late)
    counted = choice.submission if choice else before
    if counted and counted.digest == record.digest:
        return replace(record, reason=f"The same as {counted.file}, which was graded.")
    if not copy.finding.attempted:
        newer = bool(counted and entry.attempt.time and entry.attempt.order > counted.order)
        reason = "An untouched handout; worked notebooks were graded instead."
        return replace(record, reason=reason, doubtful=newer)
    assert counted is not None
    # Canvas's numbers don't show where one attempt ends, so its second copies are a doubt too.
    same_place = choice is not None and choice.copy.entry.hand_in.place == record.place
    if 0 < entry.attempt.order < counted.order and (entry.attempt.time or not same_place):
        return replace(record, reason="An earlier attempt; the latest one was graded.")
    is_export = record.file.lower().endswith(".py")
    reason = f"Another worked copy; {counted.path} was graded instead."
    return replace(record, reason=reason, doubtful=not is_export)


def _made_good(copy: Copy, choices: Mapping[str, Choice], stored: Mapping[str, Submission]) -> bool:
    """Whether a file that can't be graded was followed by one that can, or only came with one."""
    entry, meant = copy.entry, copy.finding.assignment or copy.entry.likely
    if meant in stored and 0 < entry.attempt.order < stored[meant].order:
        return True
    for name, choice in choices.items():
        good = choice.copy.entry
        if good is entry:
            continue
        together = good.hand_in.place == entry.hand_in.place
        if together and not entry.attempt.time and copy.finding.kind != "damaged":
            return True
        later = (good.attempt.order, good.position) > (entry.attempt.order, entry.position)
        if later and (name == meant or (together and entry.attempt.time and not meant)):
            return True
    return False


def _same_file(old: FileRecord, new: FileRecord) -> bool:
    """The same file in a new download, or a new file at the same path."""
    if old.digest and old.assignment != new.assignment:
        return False
    if old.status == "graded" and new.status != "graded":
        return False
    return old.path == new.path or (old.file, old.digest, old.submitted, old.assignment) == (
        (new.file, new.digest, new.submitted, new.assignment)
    )


def _overtaken(
    record: FileRecord,
    choices: Mapping[str, Choice],
    fresh: Mapping[str, Choice],
    entries: Sequence[Surveyed],
    first: bool,
) -> FileRecord:
    """An earlier run's record, in the light of this one."""
    same_download = any(
        (entry.hand_in.place, entry.likely) == (record.place, record.assignment)
        for entry in entries
    )
    if record.status == "not_graded":
        mended = record.assignment in fresh or (first and fresh and not record.assignment)
        if mended or same_download:
            reason = f"Since replaced or removed. {record.reason}"
            return replace(record, status="not_used", reason=reason, assignment="", doubtful=False)
    elif record.assignment in choices:
        reason = "Since replaced or removed."
        return replace(record, status="not_used", reason=reason, doubtful=False)
    return record
