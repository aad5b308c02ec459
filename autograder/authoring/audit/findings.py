"""What an audit tries, and what it finds."""

from dataclasses import dataclass
from typing import Literal

ChangeKind = Literal[
    "operator", "bound", "constant", "order", "drop", "round", "seed", "fixed", "typed_in"
]
Fate = Literal[
    # It gets points that it should not.
    "hole",
    # It gets full points, and no difference from its original could be found.
    "same",
    # It passes the student's check, and then loses points.
    "surprise",
    "caught",
    # It ran much longer than its original, and was stopped.
    "stopped",
    # It made a check raise, so a student would be left without a grade.
    "fault",
]
# The label of the master's own solution, among those of the right answers.
MODEL = "model"


@dataclass(frozen=True)
class ChangedAnswer:
    kind: ChangeKind
    # The whole changed answer, and the line of it that differs.
    source: str
    line: int
    # That line, before and after. A dropped one becomes `pass`.
    before: str
    after: str
    # Counts the changes of one answer that read alike, from 1.
    repeat: int = 1


@dataclass(frozen=True)
class Tried:
    question: str
    label: str
    change: ChangedAnswer
    fate: Fate
    # One sentence: where it differs from its original, or what the student would read.
    detail: str = ""
    has_hint: bool = False


@dataclass(frozen=True)
class Audit:
    assignment: str
    tried: tuple[Tried, ...]
    # Those that get points and are marked as harmless, and marks that fit none, with their places.
    harmless: tuple[Tried, ...]
    stale_marks: tuple[str, ...]
    # Why a right answer could not be audited.
    problems: tuple[str, ...]

    def of(self, *fates: Fate) -> list[Tried]:
        return [each for each in self.tried if each.fate in fates]

    @property
    def is_clean(self) -> bool:
        return not (self.problems or self.of("hole", "fault"))
