"""What the `grader` knows of a notebook's questions, from the tables that the build writes."""

from dataclasses import dataclass
from types import ModuleType

from ..core.checks import Check, checks_in, live_check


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
    checks += [live_check(name, test) for name, test in getattr(module, "TESTS", {}).items()]

    def table(name: str) -> dict[str, str]:
        # The build leaves out a table that would be empty.
        return getattr(module, name, {})

    return {
        name: Task(
            name,
            tuple(each for each in checks if each.question == name),
            bool(written),
            code_by_hand=name in table("CODE_BY_HAND"),
            practice=name in table("PRACTICE"),
            bonus=name in table("BONUS"),
            hint=table("HINTS").get(name, ""),
        )
        for name, written in table("IS_WRITTEN").items()
    }
