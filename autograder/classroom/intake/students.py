"""Gather each student's notebooks, without ever taking two students for one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.lms.downloads import Attempt
from autograder.classroom.results.store import Store
from autograder.submissions.findings import Finding


@dataclass(frozen=True)
class Surveyed:
    hand_in: HandIn
    attempt: Attempt
    findings: list[Finding]
    # Its place among the hand-ins, which are in the order of the paths given.
    position: int
    # The assignment that nearly all of its download is, if there is one.
    likely: str
    # The student from another path who has the same name and handed in the same assignment.
    namesake: str = ""


def by_student(
    hand_ins: Sequence[HandIn], findings: Sequence[list[Finding]], store: Store
) -> dict[str, list[Surveyed]]:
    likely = _likely_assignments(hand_ins, findings)
    gathered: dict[str, list[Surveyed]] = defaultdict(list)
    for position, (hand_in, found) in enumerate(zip(hand_ins, findings, strict=True)):
        if hand_in.attempt is None:
            continue
        student, namesake = hand_in.attempt.student, ""
        if not student.lms:
            place = PurePath(hand_in.place)
            keys = [student.key, f"{student.key} ({place.name})", f"{student.key} ({place})"]
            known = [key for key in keys[:0:-1] if store.student(key)]
            key = next(key for key in known + keys if not _clash(gathered.get(key, []), found))
            namesake = student.key if key != student.key else ""
            student = replace(student, key=key)
        guess = likely.get(hand_in.place, "")
        entry = Surveyed(hand_in, hand_in.attempt, found, position, guess, namesake)
        gathered[store.enrol(student).key].append(entry)
    return dict(sorted(gathered.items()))


def _clash(earlier: list[Surveyed], findings: list[Finding]) -> bool:
    """Whether a name has other work on the same assignment: `a/hw.ipynb` and `b/hw.ipynb`.

    Nothing says that these are one person, so both are graded and the TA is told.
    """
    plain = [entry for entry in earlier if not entry.attempt.student.lms]
    theirs = _notebooks([finding for entry in plain for finding in entry.findings])
    ours = _notebooks(findings)
    return any(not ours[name] <= theirs[name] for name in ours.keys() & theirs.keys())


def _notebooks(findings: list[Finding]) -> dict[str, set[str]]:
    digests = defaultdict(set)
    for finding in findings:
        if finding.kind == "notebook":
            digests[finding.assignment].add(finding.digest)
    return digests


def _likely_assignments(
    hand_ins: Sequence[HandIn], findings: Sequence[list[Finding]]
) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for hand_in, found in zip(hand_ins, findings, strict=True):
        counts[hand_in.place].update(_notebooks(found).keys())
    return {
        place: name
        for place, count in counts.items()
        for name, times in count.most_common(1)
        if times >= 0.8 * count.total()
    }
