"""What the checks of one question share."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from ..protocol.probe import Lookup, Probe
from .plot import Plot

# The most that a right answer's chance of failing one question can be.
FALSE_FAIL_BOUND = 1e-9


@dataclass
class Judging:
    probe: Probe
    seed: int
    # Time for sampling random functions, and the time after which one call is stopped.
    draw_seconds: float
    call_seconds: float
    alpha: float = FALSE_FAIL_BOUND
    # Whether small changes to a wrong answer are tried, to find a hint.
    repairs: bool = True
    # In a trial of such a change, all that matters is whether it passes.
    is_trial: bool = False
    # Whether a check has failed that later ones take for granted.
    requirement_failed: bool = False
    # Public checks are quick; hidden ones have the full power.
    public: bool = False
    random_tests: int = 0
    calls_made: int = 0
    judged_a_choice: bool = False
    order_assumed: bool = False
    # A typed answer that may be right but says too little, such as a date without its year.
    incomplete: str = ""
    # The names whose form was checked, and those whose value was.
    form_checked: set[str] = field(default_factory=set)
    value_checked: set[str] = field(default_factory=set)
    few_draws: list[str] = field(default_factory=list)
    found: dict[str, Lookup] = field(default_factory=dict)
    plots: dict[tuple[str, bytes], Plot] = field(default_factory=dict)
    # The plain results that calls have given the running check, each with its call's wording.
    returned: list[tuple[Any, str]] = field(default_factory=list)

    def next_alpha(self) -> float:
        """The shares 1/2, 1/6, 1/12, ... add up to 1, however many tests there are."""
        self.random_tests += 1
        return self.alpha / (self.random_tests * (self.random_tests + 1))

    def call_that_gave(self, value: Any) -> str:
        return next((call for result, call in reversed(self.returned) if result is value), "")


# So that `expect` can tell which call a plain result came from.
RUNNING: ContextVar[Judging | None] = ContextVar("running", default=None)
