"""Which of a student's attempts at one assignment counts: one pure function, `standings`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from autograder.classroom.results.archive import Graded
from autograder.classroom.results.records import Attempt, bare
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.term.decisions import Decision, Decisions
from autograder.classroom.term.policy.rules import AssignmentPolicy
from autograder.classroom.term.standing import AttemptStanding, Reason


def standings(
    attempts: Sequence[Attempt],
    graded: Mapping[str, Graded | None],
    rules: AssignmentPolicy,
    group: str,
    extension: datetime | None,
    choice: Decision | None,
    decisions: Decisions,
    sheet_of: Callable[[AttemptStanding], Sheet],
) -> list[AttemptStanding]:
    """In the order that they were first seen. At most one counts.

    `graded` is by `Attempt.work`, and `sheet_of` gives an attempt's scores with its marks.
    """
    attempts = sorted(attempts, key=lambda it: (it.seen, it.order, it.position, it.id))
    found = [_timed(each, attempts, graded, rules, extension) for each in attempts]
    left = [each for each in found if not each.attempt.problem]
    lost: dict[str, Reason] = {}

    def keep(
        test: Callable[[AttemptStanding], bool], reason: Reason, *, always: bool = False
    ) -> None:
        """Unless `always`, a test that no attempt passes rules none out."""
        passing = [each for each in left if test(each)]
        if passing or always:
            lost.update({each.attempt.id: reason for each in left if each not in passing})
            left[:] = passing

    def verdict(standing: AttemptStanding) -> str:
        decision = decisions.get("stray", standing.attempt.student, standing.attempt.id)
        return (decision.value if decision else "open") if standing.attempt.stray else "accept"

    def is_another_groups(standing: AttemptStanding) -> bool:
        name = standing.attempt.canvas_name
        return bool(group) and name in rules.bare_groups and name != bare(group)

    chosen = choice is not None and any(each.attempt.id == choice.value for each in left)
    keep(lambda it: verdict(it) != "open" or _is(it, choice), "stray", always=True)
    keep(lambda it: verdict(it) != "dismiss" or _is(it, choice), "dismissed", always=True)
    keep(lambda it: not is_another_groups(it) or _is(it, choice), "other_group", always=True)
    keep(lambda it: _is(it, choice), "not_chosen")
    keep(lambda it: not it.attempt.replaced, "replaced")
    keep(lambda it: it.attempt.worked, "untouched")
    overruled = _overruled([each.attempt for each in left])
    keep(lambda it: it.attempt.id not in overruled, "overruled")
    if rules.counts == "latest on time":
        keep(lambda it: not it.late, "late")
    if rules.counts == "best" and len(left) > 1:
        merits = {each.attempt.id: _merit(sheet_of(each)) for each in left}
        keep(lambda it: merits[it.attempt.id] == max(merits.values()), "lower")
    keep(lambda it: not it.attempt.spare, "spare")
    winner = _latest([each.attempt for each in left])

    def judged(standing: AttemptStanding) -> AttemptStanding:
        attempt = standing.attempt
        if attempt is winner:
            return replace(standing, counts=True, reason="chosen" if chosen else _won(lost, left))
        if attempt.problem:
            good = attempt.replaced or (winner is not None and _is_later(winner, attempt))
            return replace(standing, reason="made_good" if good else "unreadable")
        same = winner and (attempt.digest, attempt.beside) == (winner.digest, winner.beside)
        # Last week's file again changes no grade, but this week's is then missing.
        if same and lost.get(attempt.id) != "stray":
            return replace(standing, reason="same")
        standing = replace(standing, reason=lost.get(attempt.id, "earlier"))
        return replace(standing, doubtful=_is_doubtful(standing, winner, choice))

    return [judged(each) for each in found]


def with_unplaced_made_good(attempts: Sequence[Attempt]) -> list[Attempt]:
    """All of one student's attempts, where an unreadable file may be no known assignment's.

    Such a file is taken as replaced by a later one of its name, or by the student's first notebook.
    """
    readable = [each for each in attempts if not each.problem]

    def made_good(damaged: Attempt) -> bool:
        later = [each for each in readable if _is_later(each, damaged)]
        return bool(later) and (later == readable or any(it.file == damaged.file for it in later))

    return [
        replace(each, replaced=True) if not each.assignment and made_good(each) else each
        for each in attempts
    ]


def _is(standing: AttemptStanding, choice: Decision | None) -> bool:
    return choice is not None and standing.attempt.id == choice.value


def _timed(
    attempt: Attempt,
    attempts: Sequence[Attempt],
    graded: Mapping[str, Graded | None],
    rules: AssignmentPolicy,
    extension: datetime | None,
) -> AttemptStanding:
    """The same file handed in again is as early as its first copy."""
    own = graded.get(attempt.work)

    def is_copy(other: Attempt) -> bool:
        # Other files beside the same notebook make other work only if they change its points.
        theirs = graded.get(other.work)
        same_points = own is not None and theirs is not None and own.points == theirs.points
        same = other.digest == attempt.digest and (other.beside == attempt.beside or same_points)
        return other is attempt or (same and other.lms == attempt.lms and not other.problem)

    copies, due = [*filter(is_copy, attempts)], extension or rules.due
    time = min((_in_zone(each.time, rules) for each in copies if each.time), default=None)
    if time and due:
        # A due time includes its minute. UTC keeps a day 24 hours long when the clocks change.
        past = time.astimezone(UTC).replace(second=0, microsecond=0) - due.astimezone(UTC)
        days = max(math.ceil(past / timedelta(days=1)), 0)
    else:
        # Canvas says only that work is late, so an extension excuses it, and it is one day's.
        days = int(all(each.late for each in copies) and not extension)
    exempt = attempt.lms == "canvas" and not rules.penalise_canvas
    penalty = 0 if exempt else min(rules.penalty * (days if rules.per_day else days > 0), 1)
    return AttemptStanding(attempt, own, time=time, late=days > 0, penalty=penalty)


def _in_zone(text: str, rules: AssignmentPolicy) -> datetime:
    """A download's time with no zone is on the course's clock, or else on this machine's."""
    time = datetime.fromisoformat(text)
    return (time if time.tzinfo else time.replace(tzinfo=rules.zone)).astimezone(rules.zone)


def _merit(sheet: Sheet) -> tuple[float, bool]:
    """One that could still be the best comes up for marking, rather than lose unseen."""
    return round(sheet.at_most, 6), sheet.total is not None


def _scale(attempt: Attempt) -> tuple[str, bool]:
    """Attempts on one scale are compared by the LMS's order, and others by when they were seen."""
    return attempt.lms, bool(attempt.order)


def _latest(attempts: Sequence[Attempt]) -> Attempt | None:
    ordered = sorted(attempts, key=lambda it: (it.order, it.seen, it.position, it.id))
    last = {_scale(each): each for each in ordered}.values()
    return max(last, key=lambda it: (it.seen, not it.lms, it.position, it.id), default=None)


def _overruled(attempts: Sequence[Attempt]) -> set[str]:
    """The LMS's attempts that were known when a file was added by hand, and any before them."""
    added = max((each.seen for each in attempts if not each.lms), default=-math.inf)
    known = [each for each in attempts if each.lms and each.seen <= added]
    return {
        each.id
        for each in attempts
        if each in known
        or any(_scale(it) == _scale(each) and it.order > each.order for it in known)
    }


def _won(lost: Mapping[str, Reason], left: Sequence[AttemptStanding]) -> Reason:
    reasons = set(lost.values())
    if "overruled" in reasons and not any(each.attempt.lms for each in left):
        return "by_hand"
    if reasons & {"lower", "late"}:
        return "best" if "lower" in reasons else "latest_on_time"
    return "latest" if len(left) > 1 or reasons & {"overruled", "replaced", "spare"} else "only"


def _is_later(one: Attempt, other: Attempt) -> bool:
    if _scale(one) == _scale(other) and one.order != other.order:
        return one.order > other.order
    return (one.seen, not one.lms) > (other.seen, not other.lms)


def _is_doubtful(
    standing: AttemptStanding, winner: Attempt | None, choice: Decision | None
) -> bool:
    attempt = standing.attempt
    match standing.reason:
        case "stray":
            return True
        case "other_group":
            return choice is None or attempt.seen > choice.made
        case "not_chosen":
            return choice is not None and attempt.seen > choice.made
        case "untouched":
            return winner is not None and _is_later(attempt, winner)
        case "spare":
            together = winner is not None and _hand_in(attempt) == _hand_in(winner)
            return together and not attempt.file.lower().endswith(".py")
    return False


def _hand_in(attempt: Attempt) -> tuple[object, ...]:
    return attempt.student, attempt.place, attempt.time, attempt.order[1:]
