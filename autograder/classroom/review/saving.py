"""Save one mark for a group of students, except where that would bury what the TA has not seen."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from autograder.classroom.pages.anonymous import HIDDEN, code_name
from autograder.classroom.results.marks import MarkConflict, save_mark
from autograder.classroom.results.scores import Score
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.review.answers import Group, Member, groups, member, score_of
from autograder.classroom.review.names import NameFilter
from autograder.errors import UserError

LONGEST_COMMENT = 10_000


class Marking(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    assignment: str
    question: str
    # None takes the mark back.
    score: float | None = Field(strict=True)
    comment: str = Field(max_length=LONGEST_COMMENT)
    members: list[Member] = Field(min_length=1)


@dataclass(frozen=True)
class Saved:
    members: list[Member]
    # Those whose mark or answer had changed, as they now stand. Nothing was saved for them.
    conflicts: list[Group]


def student_keys(store: Store) -> dict[str, str]:
    return {code_name(key): key for key in store.students()}


def save(store: Store, marking: Marking, names: NameFilter, changed: list[str]) -> Saved:
    """Adds each student to `changed` as it goes, so that the caller knows even after an error."""
    keys = student_keys(store)
    saved, conflicts = [], []
    for shown in marking.members:
        key = keys.get(shown.id, "")
        sheet, score = _current(store, key, marking)
        now = member(sheet, score, names)
        comment = _comment(marking.comment, sheet, score)
        if now.seen != shown.seen:
            conflicts.append((sheet, score))
            continue
        if _is_marked(score, marking.score, comment):
            saved.append(now)
            continue
        try:
            mark = save_mark(
                store.folder,
                key,
                marking.assignment,
                score.automatic,
                attempt=sheet.submission.digest,
                score=marking.score,
                comment=comment,
                revision=shown.revision,
            )
        except MarkConflict:
            conflicts.append(_current(store, key, marking))
        else:
            changed.append(key)
            saved.append(Member(now.id, now.label, mark.revision, now.seen))
    return Saved(saved, groups(conflicts, names))


def _current(store: Store, key: str, marking: Marking) -> tuple[Sheet, Score]:
    for sheet in list(sheets(store, student=key, assignment=marking.assignment)):
        if score := score_of(sheet, marking.question):
            return sheet, score
    raise UserError("This answer is no longer in the results. Reload the page.")


def _comment(typed: str, sheet: Sheet, score: Score) -> str:
    """A comment that was shown with its name hidden is kept as it was written."""
    typed = typed.strip()
    if HIDDEN not in typed:
        return typed
    if score.mark and typed == NameFilter(hidden=True).hider(sheet)(score.mark.comment):
        return score.mark.comment
    raise UserError(f"The student would read `{HIDDEN}` in this comment. Take it out.")


def _is_marked(score: Score, points: float | None, comment: str) -> bool:
    """Whether this very mark is there already, as when an answer to a save went missing."""
    mark = score.mark
    return bool(mark and not score.stale and (mark.score, mark.comment) == (points, comment))
