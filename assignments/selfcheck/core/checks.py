"""Declare checks, and run those of one question."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from types import ModuleType

from .student import Judging, Student
from .verdict import CheckResult, Failure, Verdict

Body = Callable[[Student], None]


@dataclass(frozen=True)
class Check:
    question: str
    title: str
    body: Body
    weight: float | None
    public: bool = False

    @property
    def share(self) -> float:
        """Its weight among the question's checks. With none, the check is a requirement."""
        return (0 if self.public else 1) if self.weight is None else self.weight

    @property
    def where(self) -> str:
        return f"{self.body.__code__.co_filename}:{self.body.__code__.co_firstlineno}"


def check(question: str, *, weight: float | None = None) -> Callable[[Body], Check]:
    """Make a function a check of `question`. Its docstring is the title that students see.

    Checks share the question's points by weight: 1 for a hidden check and 0 for a public one,
    unless given. A check of weight 0 earns nothing, but the question scores 0 without it.
    """
    if not isinstance(question, str):
        raise TypeError('name the question: @check("name")')
    if weight is not None and not weight >= 0:
        raise ValueError("a weight is a number from 0 up")

    def declare(body: Body) -> Check:
        return Check(question, (inspect.getdoc(body) or "").split("\n")[0], body, weight)

    return declare


def checks_in(module: ModuleType, *, public: bool) -> list[Check]:
    declared = (value for value in vars(module).values() if isinstance(value, Check))
    return [replace(c, public=public) for c in declared if c.body.__module__ == module.__name__]


def run_checks(checks: Iterable[Check], judging: Judging) -> Verdict:
    """Run one question's checks in order. Any exception but a Failure is a fault in a check."""
    results: list[CheckResult] = []
    failures: list[Failure] = []
    earned = possible = 0.0
    required_failed = stop = False
    for each in checks:
        possible += each.share
        result = CheckResult(each.title, each.public, "skipped")
        if not stop:
            judging.public = each.public
            try:
                each.body(Student(judging))
            except Failure as failure:
                failures.append(failure)
                # Behind a failed requirement, checks run only to find a hint that it lacked.
                if failure.hint or not required_failed:
                    result = replace(
                        result,
                        status="failed",
                        problem=failure.problem,
                        hint=failure.hint,
                        picture=failure.picture,
                    )
                required_failed = required_failed or not each.share
                unusable = failure.cause in ("absent", "stub", "limit")
                stop = unusable or (required_failed and bool(failure.hint))
            else:
                if not required_failed:
                    result = replace(result, status="passed")
                    earned += each.share
        results.append(result)
    share = earned / possible if possible and not required_failed else 0.0
    is_choice = judging.judged_a_choice and not required_failed and not stop
    return Verdict(
        tuple(results),
        share,
        failures[0].cause if failures else None,
        tuple(judging.few_draws),
        is_choice,
        form_only=bool(judging.form_checked - judging.value_checked),
        crash=next((each.crash for each in failures if each.crash), None),
        limit=next((each.limit for each in failures if each.limit), None),
        missing_name=next((each.missing_name for each in failures if each.missing_name), ""),
    )
