"""Whether an attempt counts, and why."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from autograder.classroom.results.archive import Graded
from autograder.classroom.results.records import Attempt

Reason = Literal[
    "only", "latest", "best", "latest_on_time", "by_hand", "chosen",
    "unreadable", "made_good", "not_chosen", "stray", "dismissed", "replaced", "untouched",
    "overruled", "late", "lower", "spare", "earlier", "same", "other_group",
]  # fmt: skip
WHY: dict[Reason, str] = {
    "only": "It is the only attempt that can count.",
    "latest": "It is the latest attempt.",
    "best": "It is the best attempt, or may be once it is marked.",
    "latest_on_time": "It is the latest attempt that was on time.",
    "by_hand": "It was added by hand, after the LMS's attempts.",
    "chosen": "Course staff chose it.",
    "unreadable": "It can't be graded.",
    "made_good": "It can't be graded, and has since been replaced or removed.",
    "not_chosen": "Course staff chose another attempt.",
    "stray": "It was handed in under another assignment, so it counts only if you accept it.",
    "dismissed": "It was handed in under another assignment, and course staff did not accept it.",
    "other_group": (
        "Canvas gave it under another group's name than the list of groups has for this student. "
        "Download both afresh, or choose it in the review."
    ),
    "replaced": "Its folder now holds another file in its place.",
    "untouched": "An untouched handout; a worked notebook counts instead.",
    "overruled": "A file that was added by hand counts instead.",
    "late": "It was late, and the latest attempt that was on time counts.",
    "lower": "Another attempt scores higher, or may once it is marked.",
    "spare": "Another worked copy came with it, and counts instead.",
    "earlier": "An earlier attempt; the latest one counts.",
    "same": "The same as the attempt that counts.",
}


@dataclass(frozen=True)
class AttemptStanding:
    """An attempt, and what the policy and the decisions make of it."""

    attempt: Attempt
    # None until it is graded, and for a file that can't be.
    graded: Graded | None
    counts: bool = False
    reason: Reason = "unreadable"
    # When its first copy was handed in, if the LMS says.
    time: datetime | None = None
    late: bool = False
    # The share of the possible points that lateness costs.
    penalty: float = 0
    # Whether a TA should check that it is right not to count.
    doubtful: bool = False

    @property
    def why(self) -> str:
        return f"{WHY[self.reason]} {self.attempt.problem}".strip()
