"""Say which of a student's attempts counts and what its lateness costs, or why none counts.

Some attempts are barred. The rest are ranked by their merits, and the first merit on which one falls
behind the winner is the reason that it does not count.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from autograder.classroom.gradebook.cases import Case, Term, find_age
from autograder.classroom.gradebook.policy import Rules
from autograder.classroom.gradebook.records import Attempt, Reason, Submission, format_number
from autograder.classroom.gradebook.results import read_points
from autograder.classroom.gradebook.sheets import make_sheets
from autograder.classroom.gradebook.times import LONGEST, place_in_zone, read_length
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.lms.facts import ON_TIME, Lateness

DAY = timedelta(days=1)
ZERO = timedelta(0)
UNKNOWN = Lateness(ZERO, None)
# Why the winner counts, by why the runner-up does not.
WINS: dict[Reason, Reason] = {
    "not_chosen": "chosen",
    "replaced": "latest",
    "overruled": "by_hand",
    "late": "latest_on_time",
    "lower": "best",
    "spare": "latest",
    "earlier": "latest",
}


def judge(term: Term, case: Case, slip_days: int) -> list[Submission]:
    """Give a submission for each attempt. At most one counts.

    `slip_days` are those that the student has left. Under `counts: best` the marks are read, so the
    attempts must be in the `submissions` table already.
    """
    found = [_price_attempt(term, case, attempt, slip_days) for attempt in case.attempts]
    reasons = {one.attempt.id: bar for one in found if (bar := _find_bar(term, case, one))}
    merits = _list_merits(term, case, [one for one in found if one.attempt.id not in reasons])
    ranked = sorted(merits, key=lambda attempt: list(merits[attempt].values()), reverse=True)
    winner = ranked[0] if ranked else None
    for loser in ranked[1:]:
        theirs, best = merits[loser], merits[ranked[0]]
        reasons[loser.id] = next(reason for reason in best if theirs[reason] != best[reason])
    readable = [attempt for attempt in case.attempts if not attempt.problem]

    def conclude(submission: Submission) -> Submission:
        attempt = submission.attempt
        if attempt.problem:
            is_over = _is_made_good(term, case, attempt, winner)
            return replace(submission, reason="made_good" if is_over else "unreadable", hold="")
        submission = replace(submission, number=readable.index(attempt) + 1, out_of=len(readable))
        if attempt is not winner:
            reason = _refine_reason(attempt, reasons[attempt.id], winner)
            doubtful = _is_doubtful(case, attempt, reason, winner)
            return replace(submission, reason=reason, doubtful=doubtful, hold="")
        is_confirmed = _is_chosen(case, attempt) or term.read_decided("acceptance", attempt)
        return replace(
            submission,
            counts=True,
            reason=WINS.get(reasons[ranked[1].id], "only") if ranked[1:] else "only",
            hold="draft" if attempt.draft and not is_confirmed else submission.hold,
            passed_over=tuple(sorted({other.file for other in readable} - {attempt.file})),
        )

    return [conclude(submission) for submission in found]


def _is_chosen(case: Case, attempt: Attempt) -> bool:
    return case.choice is not None and case.choice.value == attempt.id


def _find_bar(term: Term, case: Case, submission: Submission) -> Reason | None:
    """Give what keeps an attempt from counting even if there is no other."""
    attempt = submission.attempt
    if attempt.problem:
        return "unreadable"
    if _is_chosen(case, attempt):
        return None
    decided = term.read_decided("acceptance", attempt)
    after_feedback = _came_after_feedback(case, submission)
    # A draft that was dismissed may since have been submitted.
    if decided == "dismiss" and (attempt.stray or attempt.draft or after_feedback):
        return "dismissed"
    if attempt.stray and not decided:
        return "stray"
    if case.group and case.rules.group_named.get(attempt.filed_as, case.group) != case.group:
        return "other_group"
    return "after_feedback" if after_feedback and not decided else None


def _came_after_feedback(case: Case, submission: Submission) -> bool:
    """Say whether work came after its student's feedback. A file that a TA adds by hand never does."""
    attempt, sent = submission.attempt, case.feedback_sent_at
    if attempt.first_seen_at <= sent or not (attempt.lms or attempt.time):
        return False
    if submission.time:
        return submission.time.timestamp() > sent
    before = [other for other in case.attempts if other.first_seen_at <= sent and not other.problem]
    return not any(other.follows(attempt) or other.work == attempt.work for other in before)


def _list_merits(
    term: Term, case: Case, candidates: Sequence[Submission]
) -> dict[Attempt, dict[Reason, Any]]:
    """Give each attempt's merits, weightiest first, under the reason for falling behind on each."""
    totals = {}
    if case.rules.counts == "best" and len(candidates) > 1:
        # One that could still be the best comes up for marking, rather than lose unseen.
        for sheet in make_sheets(term.book, candidates):
            totals[sheet.submission.attempt.id] = (round(sheet.at_most, 6), sheet.total is not None)
    merits: dict[Attempt, dict[Reason, Any]] = {}
    for position, submission in enumerate(candidates):
        attempt, later = submission.attempt, candidates[position + 1 :]
        merits[attempt] = {
            "not_chosen": _is_chosen(case, attempt),
            "cut_off": not submission.past_cut_off,
            "replaced": not attempt.replaced,
            "untouched": attempt.worked,
            "overruled": not (attempt.lms and any(map(_overrules_the_lms, later))),
            "late": not (submission.late and case.rules.counts == "latest on time"),
            "lower": totals.get(attempt.id, ()),
            "spare": not attempt.spare,
            "earlier": position,
        }
    return merits


def _overrules_the_lms(submission: Submission) -> bool:
    attempt = submission.attempt
    return attempt.worked and not (attempt.lms or attempt.replaced or submission.past_cut_off)


def _refine_reason(attempt: Attempt, reason: Reason, winner: Attempt | None) -> Reason:
    # Last week's file again changes no grade, but this week's is then missing.
    if winner is None or reason == "stray":
        return reason
    if (attempt.digest, attempt.beside) == (winner.digest, winner.beside):
        return "same"
    came_again = not attempt.lms and attempt.added_at > max(attempt.first_seen_at, winner.added_at)
    return "repeat" if came_again and reason == "earlier" else reason


def _is_doubtful(case: Case, attempt: Attempt, reason: Reason, winner: Attempt | None) -> bool:
    """Say whether a TA should check that this attempt is right not to count."""
    if reason in ("other_group", "not_chosen"):
        return case.choice is None or attempt.first_seen_at > case.choice.made
    if winner and reason == "untouched":
        return find_age(attempt, case.attempts) > find_age(winner, case.attempts)
    if winner and reason == "spare":
        return attempt.hand_in == winner.hand_in and not attempt.file.lower().endswith(".py")
    return reason in ("stray", "after_feedback", "repeat")


def _is_made_good(term: Term, case: Case, damaged: Attempt, winner: Attempt | None) -> bool:
    """Say whether an unreadable file is over, since a later one counts in its place.

    One of no known assignment is over after a later file of its name, or the student's first notebook.
    """
    if damaged.replaced:
        return True
    if case.assignment:
        return bool(winner and find_age(winner, case.attempts) > find_age(damaged, case.attempts))
    own = term.list_own_attempts(case.student)
    readable = [attempt for attempt in own if not attempt.problem]
    later = [attempt for attempt in readable if find_age(attempt, own) > find_age(damaged, own)]
    return any(later == readable or attempt.file == damaged.file for attempt in later)


# Lateness


def _price_attempt(term: Term, case: Case, attempt: Attempt, slip_days: int) -> Submission:
    """Work out what an attempt's lateness costs. The same work is as late as its first copy.

    Lateness may be known only as a range. If its two ends cost differently, the grade is held.
    """
    copies = [other for other in case.attempts if _is_copy(term, attempt, other)]
    told = [
        _read_lateness(case, copy, term.read_decided("time", copy))
        for copy in ([attempt] if term.read_decided("time", attempt) else copies)
    ]
    ranges = [lateness for _, lateness in told if lateness]
    known = [lateness for lateness in ranges if lateness != UNKNOWN] or ranges or [ON_TIME]
    least = min(lateness.least for lateness in known)
    most = min(LONGEST if lateness.most is None else lateness.most for lateness in known)

    rules = case.rules
    by_lms = any(find_lms(copy.lms).deducts_for_lateness for copy in copies)
    exempt = case.excused or (by_lms and not rules.penalise_canvas)
    days, cost = _price_lateness(least, rules, slip_days, exempt=exempt)
    most_days, most_cost = _price_lateness(most, rules, slip_days, exempt=exempt)
    decides_which = rules.counts == "latest on time" and len(copies) < len(case.attempts)
    sure = case.excused or (cost == most_cost and not (decides_which and most_days > days == 0))
    cap = f", up to {format_number(100 * rules.penalty_cap)}%" if rules.penalty_cap < 1 else ""
    return Submission(
        student=case.student,
        attempt=attempt,
        hold="" if sure else "time",
        group=case.group,
        excused=case.excused,
        time=min((time for time, _ in told if time), default=None),
        due=case.due,
        late=days > 0,
        days_late=days if days in (0, most_days) else None,
        penalty=cost.penalty if sure else 0,
        rate=f"{rules.late_penalty}{cap}" if rules.late_penalty.share and not exempt else "",
        past_cut_off=cost.past_cut_off,
        slip_days=cost.slip_days,
        slip_days_left=slip_days - cost.slip_days if term.policy.slip_days else None,
    )


def _is_copy(term: Term, attempt: Attempt, other: Attempt) -> bool:
    """Say whether two attempts are the same work: one notebook, with the same files or points."""
    if other.problem or other.digest != attempt.digest:
        return other is attempt
    if other.beside == attempt.beside:
        return True
    points = read_points(term.book, attempt.work)
    return points is not None and points == read_points(term.book, other.work)


def _read_lateness(
    case: Case, attempt: Attempt, decided: str
) -> tuple[datetime | None, Lateness | None]:
    """Give when an attempt came and how late. A file that was added by hand tells neither.

    `decided` is what a TA has said of that, if anything: `on time`, `2 days late` or an ISO time.
    """
    if decided.endswith(("late", "on time")):
        late = ZERO if decided == "on time" else read_length(decided.removesuffix("late"))
        return None, Lateness(late, late)
    try:
        time = datetime.fromisoformat(decided) if decided else find_instant(attempt, case.rules)
    except ValueError:
        time = None
    # What an LMS says of a stray's lateness is about the other assignment.
    told = None if attempt.stray else attempt.lateness
    if time and case.due and (decided or told is None or (attempt.time and attempt.time.tzinfo)):
        # A due time includes its minute. UTC keeps a day 24 hours long when the clocks change.
        late = time.astimezone(UTC).replace(second=0, microsecond=0) - case.due.astimezone(UTC)
        return time, Lateness(max(late, ZERO), max(late, ZERO))
    if told is None:
        if attempt.time and not case.due:
            return time, ON_TIME
        return time, UNKNOWN if attempt.lms or attempt.time else None
    if case.allowance is None:
        return time, Lateness(ZERO, told.most)
    most = None if told.most is None else max(told.most - case.allowance, ZERO)
    return time, Lateness(max(told.least - case.allowance, ZERO), most)


def find_instant(attempt: Attempt, rules: Rules) -> datetime | None:
    """Give when an attempt was handed in, on the course's clock. Raises ValueError."""
    time = attempt.time
    if time is None:
        return None
    if attempt.zone_name:
        time = place_in_zone(time.replace(tzinfo=None), attempt.zone_name, rules.due)
    elif time.tzinfo is None and rules.due and not rules.clock:
        raise ValueError(
            "Its time has no zone, and a due time in UTC does not say what the course's clock is. "
            "Set `zone` in policy.yaml, as in `zone: America/New_York`."
        )
    zone = rules.clock or (rules.due.tzinfo if rules.due else None)
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(zone)


@dataclass(frozen=True)
class _Cost:
    penalty: float = 0
    slip_days: int = 0
    past_cut_off: bool = False


def _price_lateness(
    lateness: timedelta, rules: Rules, slip_days: int, *, exempt: bool
) -> tuple[int, _Cost]:
    """Give the days begun since the due time, and what they cost."""
    days = math.ceil(lateness / DAY) if lateness > rules.grace else 0
    if days and rules.cut_off is not None and lateness > rules.cut_off:
        return days, _Cost(penalty=1, past_cut_off=True)
    if exempt:
        return days, _Cost()
    used = min(days, slip_days)
    charged = days - used if rules.late_penalty.per_day else min(days - used, 1)
    return days, _Cost(min(rules.late_penalty.share * charged, rules.penalty_cap), used)
