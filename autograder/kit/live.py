"""A live test: one of Otter's or nbgrader's, which runs in the student's process.

Student code can read such a test. So once a hidden case has run in a process, no word from that
process is shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .protocol import CaseCode, CaseRun, Stopped
from .verdicts import Cause, CheckResult, Verdict

LONGEST_PROBLEM = 1_000


@dataclass(frozen=True)
class Case:
    title: str
    code: CaseCode
    points: float
    hidden: bool
    # The instructor's own words, which a hidden case shows too.
    success_message: str = ""
    failure_message: str = ""


@dataclass(frozen=True)
class LiveTest:
    cases: tuple[Case, ...]
    all_or_nothing: bool = False
    # The notebook's names that it uses.
    names: tuple[str, ...] = ()

    @property
    def points(self) -> float:
        return sum(case.points for case in self.cases)

    @property
    def has_hidden(self) -> bool:
        return any(case.hidden for case in self.cases)

    @property
    def public_part(self) -> "LiveTest":
        cases = tuple(case for case in self.cases if not case.hidden)
        names = (name for name in self.names if any(name in case.code.source for case in cases))
        return replace(self, cases=cases, names=tuple(names))


# For each case in turn: what it did, or what stopped it. None come after one that was stopped.
CaseRuns = Sequence[CaseRun | Stopped]


def run_cases(test: LiveTest, run_case: Callable[[CaseCode, bool], CaseRun]) -> CaseRuns:
    """`run_case` is told whether the case is its test's first."""
    runs: list[CaseRun | Stopped] = []
    exposed = False
    for case in test.cases:
        exposed = exposed or case.hidden
        try:
            run = run_case(case.code, not runs)
        except Stopped as stop:
            return [*runs, stop]
        runs.append(replace(run, problem="") if exposed else run)
    return runs


def verdict_of(test: LiveTest, runs: CaseRuns) -> Verdict:
    results = [
        _result(case, runs[at] if at < len(runs) else None) for at, case in enumerate(test.cases)
    ]
    passed = [
        case for case, result in zip(test.cases, results, strict=True) if result.status == "passed"
    ]
    if len(passed) == len(test.cases):
        return Verdict(tuple(results), 1)
    has_parts = test.points and not test.all_or_nothing
    share = sum(case.points for case in passed) / test.points if has_parts else 0
    stop = next((run for run in runs if isinstance(run, Stopped)), None)
    crashes = (run.crash for run in runs if isinstance(run, CaseRun) and not run.passed)
    crash = next(filter(None, crashes), None)
    missing = crash.missing_name if crash else ""
    cause: Cause = "limit" if stop else "absent" if missing and not share else "wrong"
    if not (stop or share) and any(isinstance(run, CaseRun) and run.unanswered for run in runs):
        cause = "stub"
    limit = stop.limit if stop else None
    return Verdict(tuple(results), share, cause, crash=crash, limit=limit, missing_name=missing)


def _result(case: Case, run: CaseRun | Stopped | None) -> CheckResult:
    result = CheckResult(case.title, not case.hidden, "skipped")
    if run is None:
        return result
    if isinstance(run, Stopped):
        problem = f"{case.title} {run}"
    elif run.passed:
        title = f"{case.title}: {case.success_message}" if case.success_message else case.title
        return replace(result, title=title, status="passed")
    else:
        problem = run.problem[:LONGEST_PROBLEM] or f"{case.title} failed."
    return replace(result, status="failed", problem=problem, hint=case.failure_message)
