"""One question's answers as the marking page gets them, with identical ones grouped."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.review.names import NameFilter

MOST_COMMENTS = 30


@dataclass(frozen=True)
class Member:
    id: str
    label: str
    # Both come back with a mark, to show that it is for what is still there.
    revision: int
    seen: str


@dataclass(frozen=True)
class Earlier:
    """A mark that no longer counts, and the answer that it was for."""

    answer: str
    score: float | None
    possible: float
    comment: str


@dataclass(frozen=True)
class Group:
    answer: str
    possible: float
    score: float | None
    comment: str
    earlier: Earlier | None
    members: list[Member] = field(default_factory=list)


def score_of(sheet: Sheet, question: str) -> Score | None:
    return next((score for score in sheet.scores if score.automatic.name == question), None)


def member(sheet: Sheet, score: Score, names: NameFilter) -> Member:
    shown = ascii((score.automatic.answer, float(score.automatic.possible)))
    seen = hashlib.sha256(shown.encode()).hexdigest()[:16]
    return Member(code_name(sheet.student.key), names.label(sheet.student), score.revision, seen)


def to_read(score: Score) -> bool:
    """A blank answer has its zero already, and after a fault there is no answer to show."""
    return bool(score.mark) or score.outcome == "needs_review"


def groups(answers: Iterable[tuple[Sheet, Score]], names: NameFilter) -> list[Group]:
    """The largest first. Answers join only if spacing is all that differs, in their marks too."""
    found: dict[object, Group] = {}
    for sheet, score in sorted(answers, key=lambda pair: code_name(pair[0].student.key)):
        result, mark = score.automatic, score.mark
        # An answer that was not found is somewhere else in each notebook.
        words = tuple(result.answer.split()) or sheet.student.key
        marked = mark and (mark.score, mark.comment, score.stale and mark.answer)
        key = (words, result.possible, marked)
        if key not in found:
            found[key] = _group(sheet, score, names)
        found[key].members.append(member(sheet, score, names))
    return sorted(found.values(), key=lambda group: -len(group.members))


def _group(sheet: Sheet, score: Score, names: NameFilter) -> Group:
    hide, mark = names.hider(sheet), score.mark
    answer, possible = hide(score.automatic.answer), score.automatic.possible
    if mark and not score.stale:
        return Group(answer, possible, mark.score, hide(mark.comment), None)
    if mark is None:
        return Group(answer, possible, None, "", None)
    earlier = Earlier(hide(mark.answer), mark.score, mark.possible, hide(mark.comment))
    return Group(answer, possible, None, "", earlier)


def reusable_comments(found: Sequence[Group]) -> list[tuple[str, float | None]]:
    """The comments given so far, commonest first, each with its commonest score."""
    uses: Counter[tuple[str, float | None]] = Counter()
    for group in found:
        if group.comment:
            uses[group.comment, group.score] += len(group.members)
    scores: dict[str, float | None] = {}
    for (comment, score), _ in uses.most_common():
        scores.setdefault(comment, score)
    return list(scores.items())[:MOST_COMMENTS]
