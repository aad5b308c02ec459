"""What the `grader` knows of a notebook's questions, from the table that the build writes."""

from dataclasses import dataclass
from types import ModuleType

from ..core.checks import Check, checks_in


@dataclass(frozen=True)
class Task:
    """A question, as its student sees it."""

    name: str
    checks: tuple[Check, ...]
    # A TA marks all of it.
    written: bool
    # A TA looks at its code, with or without checks beside.
    code_by_hand: bool = False
    practice: bool = False
    bonus: bool = False
    hint: str = ""

    @property
    def label(self) -> str:
        return "practice" if self.practice else "bonus" if self.bonus else ""


def tasks_in(module: ModuleType) -> dict[str, Task]:
    checks = checks_in(module, public=True)
    # One folder may hold the checks of several weeks, and those of older builds have no details.
    details = getattr(module, "DETAILS", {})
    return {
        name: Task(
            name, tuple(c for c in checks if c.question == name), written, **details.get(name, {})
        )
        for name, written in module.IS_WRITTEN.items()
    }
