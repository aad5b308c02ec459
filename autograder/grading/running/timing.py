"""How long each statement of a run may take."""

from autograder.grading.running.transcript import Place
from autograder.notebooks.program import Statement
from autograder.sandbox.wire.limits import Limits
from autograder.submissions.script import CodeCell

# Past the notebook's limit, each statement still gets this share of its own.
GRACE_SHARE = 1 / 30


class Timing:
    def __init__(self, limits: Limits) -> None:
        self.spent = 0.0
        self.ran_out = False
        # Statements that use an answer which is known to hang need not wait so long.
        self.hanging_names: set[str] = set()
        self._limits = limits

    @property
    def is_spent(self) -> bool:
        """Whether statements are now being left out."""
        return self.spent >= 2 * self._limits.notebook_seconds

    def allows_cell(self, cell: CodeCell) -> bool:
        self.ran_out = self.ran_out or self.spent >= 2 * self._limits.notebook_seconds
        cheap = any(map(_is_cheap, cell.code.statements))
        return self.spent < (3 if cheap else 2) * self._limits.notebook_seconds

    def allows(self, place: Place) -> bool:
        if not self.is_spent:
            return True
        statement = _statement_at(place)
        return statement is not None and _is_cheap(statement) and self.allows_cell(place.cell)

    def limit(self, place: Place) -> tuple[float, str]:
        """The seconds, and what to call that limit."""
        limits = self._limits
        grace = max(limits.statement_seconds * GRACE_SHARE, 0.25)
        if self.spent >= limits.notebook_seconds:
            self.ran_out = True
            return (
                grace,
                f"a statement once the notebook has used its {limits.notebook_seconds:g} s",
            )
        short = min(limits.call_seconds, limits.statement_seconds)
        statement = _statement_at(place)
        if statement and statement.is_endless:
            return short, "a loop with no `break`"
        if statement and statement.reads & self.hanging_names and not statement.is_grader_call:
            if statement.is_definition:
                self.hanging_names |= statement.binds
            # A handout's cell that only shows a result is not worth waiting for.
            only_shows = place.cell.unchanged and not statement.binds
            return grace if only_shows else short, "code that uses an answer which has hung"
        return limits.statement_seconds, "one statement"


def _statement_at(place: Place) -> Statement | None:
    return place.cell.code.by_line.get(place.line)


def _is_cheap(statement: Statement) -> bool:
    return statement.is_definition or statement.is_import
