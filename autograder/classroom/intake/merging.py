"""Add what a run found of one student to what was known, so that seeing it again changes nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from autograder.classroom.results.archive import Archive
from autograder.classroom.results.formats import PASSED_OVER_IN_FORMAT_1, without_bytes
from autograder.classroom.results.records import Attempt, FileRecord


def merge(found: Sequence[Attempt], archive: Archive) -> list[Attempt]:
    """Store these attempts, and give them as they are stored."""
    stored = {each.id: each for each in archive.attempts(found[0].student)}
    known, extras, ids = dict(stored), archive.extras(found[0].student), []
    for new in found:
        same = [old for old in known.values() if _identity(old) == _identity(new)]
        if same:
            merged = _seen_again(same[0], new)
        elif old := without_bytes(new, list(known.values())):
            archive.copy_result(old.work, new.work)
            merged = replace(new, id=old.id, seen=old.seen, position=0, late=new.late or old.late)
        else:
            name = hashlib.sha256(ascii(_identity(new)).encode()).hexdigest()[:16]
            merged = replace(new, id=name, seen=_first_seen(new, list(stored.values()), extras))
        for extra in extras:
            if extra.path == new.path or (extra.digest and extra.digest == new.digest):
                archive.drop_extra(extra)
        known[merged.id] = merged
        ids.append(merged.id)
    for each in known.values():
        gone = each.id not in ids and any(_takes_the_place(new, each) for new in found)
        if (attempt := replace(each, replaced=True) if gone else each) != stored.get(each.id):
            archive.save_attempt(attempt)
    return [known[each] for each in dict.fromkeys(ids)]


def _identity(attempt: Attempt) -> tuple[object, ...]:
    """An LMS's attempt is known by its content and the LMS's stamp, and any other by its path."""
    what = (attempt.file, attempt.digest) if attempt.problem else (attempt.work,)
    stamp = () if attempt.lms == "moodle" else attempt.order[:1]
    return attempt.student, *what, attempt.lms or attempt.path, stamp, attempt.has_bytes


def _seen_again(old: Attempt, new: Attempt) -> Attempt:
    if old.replaced:
        return replace(new, id=old.id)
    # Unzipping an old download can give its files today's date.
    later = not new.order_from_disk and (old.order_from_disk or new.order > old.order)
    later = later and new.stray == old.stray
    largest = max(old, new, key=lambda it: (it.download_size, not it.stray, it.download_for))
    return replace(
        new if later or not new.lms else old,
        id=old.id,
        assignment=largest.assignment or new.assignment,
        path=new.path,
        place=new.place,
        problem=new.problem,
        worked=new.worked,
        # Canvas takes its flag back when a student is given more time, and never without cause.
        late=old.late and (new.late or bool(new.time)),
        seen=old.seen,
        position=old.position,
        download_size=largest.download_size,
        download_for=largest.download_for,
    )


def _first_seen(new: Attempt, stored: Sequence[Attempt], extras: Sequence[FileRecord]) -> float:
    """A copy of what was seen before is no newer than that, unless it overwrote another file."""
    if any(_takes_the_place(new, old) for old in stored):
        return new.seen
    if any(extra.digest == new.digest for extra in extras if extra.digest):
        return PASSED_OVER_IN_FORMAT_1
    copies = [old.seen for old in stored if (old.work, old.lms) == (new.work, new.lms)]
    return min(copies, default=new.seen) if new.digest else new.seen


def _takes_the_place(new: Attempt, old: Attempt) -> bool:
    """In a plain folder. A file that can't be graded takes the place of none that can."""
    if old.lms or new.lms or old.place != new.place:
        return False
    if old.problem:
        return old.path == new.path or old.assignment in (new.assignment, "")
    return not new.problem and old.assignment == new.assignment
