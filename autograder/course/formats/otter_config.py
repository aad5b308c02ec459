"""Otter's settings for grading, from `otter_config.json` or a master's `generate`."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from autograder.course.question import Scale, Seeding


class OtterConfig(BaseModel):
    """The keys that bear on a score."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    assignment_name: str | None = None
    lang: str = "python"
    plugins: list[str | dict[str, Any]] | None = None
    grade_from_log: bool = False
    seed: int | None = Field(None, ge=0, lt=2**32)
    seed_variable: str | None = None
    points_possible: float | None = Field(None, ge=0)
    score_threshold: float | None = None

    @property
    def scale(self) -> Scale:
        return Scale(self.points_possible, self.score_threshold)

    @property
    def seeding(self) -> Seeding | None:
        return None if self.seed is None else Seeding(self.seed, self.seed_variable or "")

    @property
    def refusal(self) -> str:
        """What we can't honour and the remedy, to follow the assignment's name; empty if nothing."""
        if self.lang.lower() != "python":
            language = "R" if self.lang.lower() == "r" else f"the language `{self.lang}`"
            return f"is for {language}, and smac runs only Python. Grade it with Otter."
        if self.plugins:
            plugins = [each if isinstance(each, str) else ", ".join(each) for each in self.plugins]
            return (
                f"uses the plugin {', '.join(plugins)}, which may change scores, and smac runs no "
                "plugin. Take `plugins` out of its config, or grade it with Otter."
            )
        if self.grade_from_log:
            return (
                "sets `grade_from_log`, and smac never unpickles a student's log. Take that out of "
                "its config to have the notebooks run, or grade it with Otter."
            )
        return ""
