"""Declare checks, and run those of one question."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from .answers import RUNNING, Judging, Student
from .hints.explainers import Case, Retry, digest_results, explain_failure, identify_mistake
from .live import LiveTest, run_cases, verdict_of
from .protocol import Lookup, Stopped
from .verdicts import WRONG_KIND, Cause, CheckResult, Failure, Mistake, Verdict
from .wording import quote

Body = Callable[[Student], None]
# An answer with one of these symptoms has no results for later checks to look at.
NO_RESULT = ("crash", "nothing")


@dataclass(frozen=True)
class Check:
    question: str
    title: str
    body: Body
    weight: float | None
    public: bool = False
    # If it has one, this runs in place of `body`.
    live: LiveTest | None = None
    # The share of the question that a function keeps for printing in place of returning.
    if_printed: float = 0

    @property
    def share(self) -> float:
        """Its weight among the question's checks. With none, the check is a requirement."""
        return (0 if self.public else 1) if self.weight is None else self.weight

    @property
    def where(self) -> str:
        code = inspect.unwrap(self.body).__code__
        return f"{code.co_filename}:{code.co_firstlineno}"


def check(
    question: str, *, weight: float | None = None, if_printed: float = 0
) -> Callable[[Body], Check]:
    """Make a function a check of `question`. Its docstring is the title that students see.

    Hidden checks share the question's points by weight, which is 1 unless given. A public check
    earns nothing: failing it costs its weight. With weight 0, which a public check has unless
    given another, a check is a requirement, and the question scores 0 without it.

    With `if_printed` on any of a question's checks, a function that prints its result and returns
    nothing earns that share of what it would have earned by returning it.
    """
    if not isinstance(question, str):
        raise TypeError('name the question: @check("name")')
    if weight is not None and not weight >= 0:
        raise ValueError("a weight is a number from 0 up")
    if not 0 <= if_printed < 1:
        raise ValueError("`if_printed` is a share of the question, from 0 to below 1")

    def declare(body: Body) -> Check:
        title = (inspect.getdoc(body) or "").split("\n")[0]
        return Check(question, title, body, weight, if_printed=if_printed)

    return declare


def live_check(question: str, test: LiveTest) -> Check:
    """Give an Otter test as a check, whose cases share its weight as they share the test's points."""
    return Check(question, "The question's tests", lambda _: None, 1, live=test)


def checks_in(module: ModuleType, *, public: bool) -> list[Check]:
    declared = (value for value in vars(module).values() if isinstance(value, Check))
    return [replace(c, public=public) for c in declared if c.body.__module__ == module.__name__]


@dataclass
class _Run:
    """How one check came out."""

    check: Check
    share: float
    failure: Failure | None = None
    # What the student sees: one line or, for a live test, one for each case.
    results: Sequence[CheckResult] = ()


def run_checks(checks: Iterable[Check], judging: Judging) -> Verdict:
    """Run one question's checks in order. Any exception but a Failure is a fault in a check.

    The score is worked out first, so that it never depends on the search for a hint.
    """
    checks = sorted(checks, key=lambda check: check.live is not None)
    own = [check for check in checks if not check.live]
    runs = _run_until_stopped(own, judging)
    behind = _run_behind(own[len(runs) :], runs, judging)
    credit, credited = _find_credit(own, _share_points(runs, own), judging)
    credit = max(credit, _find_credit_for_printing(own, runs, judging))
    key = _add_hints(runs, behind, credited, own, judging)
    # A live test is in the student's process, so no words may come from there after it.
    if not any(map(_stops, runs)):
        runs += _run_until_stopped(checks[len(runs) :], judging)
    earned, tally = _share_points(runs, checks), judging.tally
    failures = [run.failure for run in runs if run.failure]
    skipped = [CheckResult(check.title, check.public, "skipped") for check in checks[len(runs) :]]
    return Verdict(
        tuple([result for run in runs for result in run.results] + skipped),
        max(earned, credit),
        _find_cause(failures, earned),
        tuple(tally.few_draws),
        is_choice=tally.has_choice and not any(map(_stops, runs)),
        form_only=bool(tally.form_checked - tally.value_checked),
        crash=next((f.crash for f in failures if f.crash), None),
        limit=next((f.limit for f in failures + behind if f.limit), None),
        missing_name=next((f.missing_name for f in failures if f.missing_name), ""),
        incomplete=next((f.incomplete for f in failures + behind if f.incomplete), ""),
        mistake="" if any(run.check.live and run.failure for run in runs) else key,
    )


def _is_refusal(run: _Run) -> bool:
    """Whether a requirement has failed, so that the question scores 0."""
    return run.failure is not None and not (run.check.share or run.share)


def _stops(run: _Run) -> bool:
    return _is_refusal(run) or (run.failure is not None and run.failure.cause == "limit")


def _run_until_stopped(checks: list[Check], judging: Judging) -> list[_Run]:
    runs = []
    for check in checks:
        runs.append(run := _run_check(check, judging))
        if _stops(run):
            break
    return runs


def _run_behind(checks: list[Check], runs: list[_Run], judging: Judging) -> list[Failure]:
    """Run the checks behind a failed requirement, since one of them may know the mistake."""
    refusal, failures = runs[-1].failure if runs else None, list[Failure]()
    if not refusal or refusal.cause != "wrong" or refusal.symptom in NO_RESULT:
        return []
    for check in checks:
        # Such a check may take for granted what the requirement found wanting.
        with suppress(*WRONG_KIND):
            if failure := _run_check(check, judging).failure:
                failures.append(failure)
                if failure.cause == "limit":
                    break
    return failures


def _run_check(check: Check, judging: Judging) -> _Run:
    if check.live:
        return _run_live_test(check, check.live, judging)
    judging.public, judging.tally.returned, judging.tally.order_assumed = check.public, [], False
    failure = _find_failure(check, judging)
    result = CheckResult(
        check.title,
        check.public,
        "failed" if failure else "passed",
        order_assumed=judging.tally.order_assumed,
    )
    return _Run(check, failure.share if failure else 1, failure, [result])


def _run_live_test(check: Check, test: LiveTest, judging: Judging) -> _Run:
    verdict, failure = verdict_of(test, run_cases(test, judging.probe.run_case)), None
    if verdict.cause and (failed := verdict.failure):
        failure = Failure(
            failed.problem,
            failed.hint,
            verdict.cause,
            crash=verdict.crash,
            limit=verdict.limit,
            missing_name=verdict.missing_name,
        )
    return _Run(check, verdict.share, failure, verdict.checks)


def _find_failure(check: Check, judging: Judging) -> Failure | None:
    token = RUNNING.set(judging)
    try:
        check.body(Student(judging))
    except Failure as failure:
        return failure
    except AttributeError as error:
        # The check wanted an object, and the student's function gave plain data.
        if not (error.name and (call := judging.call_that_gave(error.obj))):
            raise
        gave = quote(error.obj)
        return Failure(f"`{call}` gave {gave}, which has no `{error.name}`.")
    finally:
        RUNNING.reset(token)
    return None


def _share_points(runs: list[_Run], checks: list[Check]) -> float:
    """Work out the share earned. Students can read public checks, so those can only cost points."""
    if any(map(_is_refusal, runs)):
        return 0.0
    shares = [run.share for run in runs] + [0] * (len(checks) - len(runs))
    weighted = [(check, share) for check, share in zip(checks, shares, strict=True) if check.share]
    earning = [(check, share) for check, share in weighted if not check.public] or weighted
    if not earning:
        return 0.0
    earned = sum(c.share * share for c, share in earning) / sum(c.share for c, _ in earning)
    lost = sum(c.share * (1 - share) for c, share in weighted if (c, share) not in earning)
    kept = 1 - lost / sum(c.share for c, _ in weighted)
    # A requirement on several values that is met in part allows that part.
    return min([earned * kept, *(run.share for run in runs if not run.check.share and run.share)])


def _find_cause(failures: list[Failure], earned: float) -> Cause | None:
    if not failures:
        return None
    return "wrong" if earned and failures[0].cause in ("absent", "stub") else failures[0].cause


def _find_credit(
    checks: list[Check], earned: float, judging: Judging
) -> tuple[float, Mistake | None]:
    """Find the mistake that earns most. With it taken as right, every hidden check must pass."""
    if all(check.public for check in checks):
        return 0, None
    suspicions = judging.tally.suspicions
    for suspicion in sorted(suspicions, key=lambda suspicion: -suspicion.mistake.credit):
        if suspicion.mistake.credit <= earned:
            break
        again, runs = judging.start_again(assumed=suspicion), []
        # A wrong function or law need have no meaning for the calls of another check.
        with suppress(*WRONG_KIND), np.errstate(all="ignore"):
            for check in checks:
                run = _run_check(check, again)
                if run.failure and not (check.public and check.share):
                    break
                runs.append(run)
        if len(runs) == len(checks):
            return suspicion.mistake.credit * _share_points(runs, checks), suspicion.mistake
    return 0, None


def _find_credit_for_printing(checks: list[Check], runs: list[_Run], judging: Judging) -> float:
    """Judge a function that returned nothing again, with what it prints last as its result."""
    credit = max((check.if_printed for check in checks), default=0)
    failure = next((run.failure for run in runs if run.failure), None)
    if not (credit and failure and failure.symptom == "nothing" and failure.answer):
        return 0
    if all(check.public for check in checks) or failure.answer.name not in judging.found:
        return 0
    name = failure.answer.name
    try:
        returning = Lookup("function", key=judging.probe.return_printed(name))
    except Stopped:
        return 0
    again = judging.start_again(found={**judging.found, name: returning})
    return credit * _share_points(_run_until_stopped(checks, again), checks)


def _add_hints(
    runs: list[_Run],
    behind: list[Failure],
    credited: Mistake | None,
    checks: list[Check],
    judging: Judging,
) -> str:
    """Put each failure into words, and give the key of the answer's mistake."""
    later = [Case(failure, judging, credited) for failure in behind]
    told, signs = set[str](), list[str]()
    for run in runs:
        if not (failure := run.failure):
            continue
        retry = _plan_retry(run.check, checks, judging) if not told else None
        case = Case(failure, judging, credited, retry, later if run is runs[-1] else [])
        (result,) = run.results
        if failure.cause in ("absent", "stub") and failure.problem in told:
            result = replace(result, status="skipped")
        else:
            problem, hint, picture = explain_failure(case)
            result = replace(result, problem=problem, hint=hint, picture=picture)
        run.results = [result]
        told.add(failure.problem)
        signs.append(identify_mistake(case))
    if credited:
        signs = [credited.hint]
    elif signs and all(signs):
        signs += [digest_results(case.failure) for case in later]
    else:
        return ""
    return hashlib.sha256(repr(signs).encode()).hexdigest()[:16]


def _plan_retry(failed: Check, checks: list[Check], judging: Judging) -> Retry | None:
    """Give a function that runs the checks on a variant of the answer, if that can tell anything."""
    if any(found.kind == "function" for found in judging.found.values()):
        # The calls of a hidden check would tell the variants which of their guesses is right.
        checks = [check for check in checks if check.public]
    if not judging.repairs or failed not in checks or judging.plots or judging.tally.has_choice:
        return None

    def retry(trial: Judging) -> Failure | None:
        try:
            return next(filter(None, (_run_check(check, trial).failure for check in checks)), None)
        except WRONG_KIND:
            # A check that breaks on a variant has judged the answer itself well enough.
            return Failure("")

    return retry
