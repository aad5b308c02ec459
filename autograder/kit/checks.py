"""Declare checks, and run those of one question."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from types import ModuleType

from .answers import RUNNING, Judging, Student
from .live import LiveTest, run_cases, verdict_of
from .plain import holds_keys
from .protocol import Stopped
from .verdicts import Cause, CheckResult, Failure, Verdict
from .wording import QUOTED_WIDTH, brief_hint, show

Body = Callable[[Student], None]


@dataclass(frozen=True)
class Check:
    question: str
    title: str
    body: Body
    weight: float | None
    public: bool = False
    # If it has one, this runs in place of `body`.
    live: LiveTest | None = None

    @property
    def share(self) -> float:
        """Its weight among the question's checks. With none, the check is a requirement."""
        return (0 if self.public else 1) if self.weight is None else self.weight

    @property
    def where(self) -> str:
        return f"{self.body.__code__.co_filename}:{self.body.__code__.co_firstlineno}"


def check(question: str, *, weight: float | None = None) -> Callable[[Body], Check]:
    """Make a function a check of `question`. Its docstring is the title that students see.

    Hidden checks share the question's points by weight, which is 1 unless given. A public check
    earns nothing: failing it costs its weight. With weight 0, which a public check has unless
    given another, a check is a requirement, and the question scores 0 without it.
    """
    if not isinstance(question, str):
        raise TypeError('name the question: @check("name")')
    if weight is not None and not weight >= 0:
        raise ValueError("a weight is a number from 0 up")

    def declare(body: Body) -> Check:
        return Check(question, (inspect.getdoc(body) or "").split("\n")[0], body, weight)

    return declare


def live_check(question: str, test: LiveTest, weight: float = 1) -> Check:
    """An Otter test as a check, whose cases share its weight as they share the test's points.

    Put it after a question's other checks, whose words would come from a process that has seen it.
    """
    return Check(question, "The question's tests", lambda _: None, weight, live=test)


def checks_in(module: ModuleType, *, public: bool) -> list[Check]:
    declared = (value for value in vars(module).values() if isinstance(value, Check))
    return [replace(c, public=public) for c in declared if c.body.__module__ == module.__name__]


def run_checks(checks: Iterable[Check], judging: Judging) -> Verdict:
    """Run one question's checks in order. Any exception but a Failure is a fault in a check."""
    results: list[CheckResult] = []
    failures: list[Failure] = []
    shares: list[tuple[Check, float]] = []
    # Each failure that the student is shown, by its check's position.
    shown: dict[int, Failure] = {}
    checks, required_failed, stop = list(checks), False, False
    for each in checks:
        if each.live and not (stop or required_failed):
            live = verdict_of(each.live, run_cases(each.live, judging.probe.run_case))
            results += live.checks
            shares.append((each, live.share))
            failures += _as_failures(live)
            stop = live.cause == "limit"
            continue
        result, share = CheckResult(each.title, each.public, "skipped"), 0.0
        if stop:
            pass
        elif failure := _failure_of(each, judging):
            unusable = failure.cause in ("absent", "stub")
            is_repeat = unusable and any(seen.problem == failure.problem for seen in failures)
            # Behind a failed requirement, checks run only to find a hint that it lacked.
            if (failure.hint or not required_failed) and not is_repeat:
                words = failure.problem, failure.hint, failure.picture
                result = CheckResult(each.title, each.public, "failed", *words)
                shown[len(results)] = failure
            failures.append(failure)
            share = failure.share
            required_failed = required_failed or not (each.share or share)
            judging.requirement_failed = required_failed
            stop = failure.cause == "limit" or (
                required_failed and (unusable or bool(failure.hint))
            )
        elif not required_failed:
            result, share = replace(result, status="passed"), 1
        results.append(replace(result, order_assumed=judging.order_assumed))
        judging.order_assumed = False
        shares.append((each, share))
    if shown:
        _complete_hint(results, shown, checks, failures, judging)
    earned = 0.0 if required_failed else _earned(shares)
    return Verdict(
        tuple(results),
        earned,
        _cause(failures, earned),
        tuple(judging.few_draws),
        is_choice=judging.judged_a_choice and not required_failed and not stop,
        incomplete=judging.incomplete,
        form_only=bool(judging.form_checked - judging.value_checked),
        crash=next((each.crash for each in failures if each.crash), None),
        limit=next((each.limit for each in failures if each.limit), None),
        missing_name=next((each.missing_name for each in failures if each.missing_name), ""),
    )


def _complete_hint(
    results: list[CheckResult],
    shown: dict[int, Failure],
    checks: list[Check],
    failures: list[Failure],
    judging: Judging,
) -> None:
    """Where no check knew the slip, look for it in the code. The score is settled by now."""
    place = next((at for at, failure in shown.items() if failure.hint), min(shown))
    failure, found = shown[place], ""
    is_open = all(f.is_vague for f in shown.values()) and all(f.cause == "wrong" for f in failures)
    # A quick test of chance passes variants that are only near, so it must not outvote an error.
    if is_open and not (failure.crash and failure.hint and judging.random_tests):
        found = _repair(checks, min(shown), judging)
    advice = "" if failure.hint or found else failure.advice
    problem, hint = f"{failure.problem} {advice}".strip(), f"{failure.hint} {found}".strip()
    results[place] = replace(results[place], problem=problem, hint=hint)


def _repair(checks: list[Check], first_failed: int, judging: Judging) -> str:
    # A live test is in the student's process, so no more words may come from there.
    if not judging.repairs or len(judging.found) != 1 or any(each.live for each in checks):
        return ""
    ((name, found),) = judging.found.items()
    if found.kind == "function":
        # The calls of a hidden check would tell the variants which of their guesses is right.
        tried = [each for each in checks if each.public]
        can_tell = checks[first_failed].public and not judging.plots
    else:
        tried = checks
        is_plain = not (judging.judged_a_choice or holds_keys(found.value))
        can_tell = is_plain and name in judging.value_checked

    def failure_of(trial: Judging) -> Failure | None:
        try:
            return next(filter(None, (_failure_of(each, trial) for each in tried)), None)
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            # A check that breaks on a variant has judged the answer itself well enough.
            return Failure("")

    return repair_hint(name, judging, failure_of) if can_tell else ""


def _as_failures(verdict: Verdict) -> list[Failure]:
    if not (verdict.cause and (failed := verdict.failure)):
        return []
    words, crash, name = (failed.problem, failed.hint), verdict.crash, verdict.missing_name
    return [Failure(*words, verdict.cause, crash=crash, limit=verdict.limit, missing_name=name)]


def _failure_of(check: Check, judging: Judging) -> Failure | None:
    judging.public, judging.returned = check.public, []
    token = RUNNING.set(judging)
    try:
        check.body(Student(judging))
    except Failure as failure:
        return failure
    except AttributeError as error:
        # The check wanted an object, and the student's function gave plain data.
        if not (error.name and (call := judging.call_that_gave(error.obj))):
            raise
        return Failure(
            f"`{call}` gave {show(error.obj, 6, QUOTED_WIDTH)}, which has no `{error.name}`."
        )
    finally:
        RUNNING.reset(token)
    return None


def _earned(shares: list[tuple[Check, float]]) -> float:
    """Students can read public checks, so those earn nothing, and can only cost their weight."""
    weighted = [(check, share) for check, share in shares if check.share]
    earning = [(check, share) for check, share in weighted if not check.public] or weighted
    if not earning:
        return 0.0
    earned = sum(c.share * share for c, share in earning) / sum(c.share for c, _ in earning)
    lost = sum(c.share * (1 - share) for c, share in weighted if (c, share) not in earning)
    kept = 1 - lost / sum(c.share for c, _ in weighted)
    # A requirement on several values that is met in part allows that part.
    return min([earned * kept, *(share for c, share in shares if not c.share and share)])


def _cause(failures: list[Failure], earned: float) -> Cause | None:
    if not failures:
        return None
    return "wrong" if earned and failures[0].cause in ("absent", "stub") else failures[0].cause


# Variants are tried until they have had this many calls, so that a hint does not hang on the clock.
MOST_CALLS = 1500
# What a function that calls itself without end counts as.
ENDLESS_CALLS = 300
# Only a slow function meets this limit first.
REPAIR_SECONDS = 1.0
# A variant earns nothing, so the tests of chance may refuse a right one far more readily.
TRIAL_ALPHA = 1e-3


def repair_hint(
    name: str, judging: Judging, failure_of: Callable[[Judging], Failure | None]
) -> str:
    """The hint of the first variant that passes. `failure_of` runs the checks on one."""
    probe, kind = judging.probe, judging.found[name].kind
    deadline, calls = probe.seconds + REPAIR_SECONDS, 0
    try:
        variants = probe.variants(name)
    except Stopped:
        return ""
    for variant in variants:
        if calls > MOST_CALLS or (calls and probe.seconds > deadline):
            break
        if variant.found.kind != kind or holds_keys(variant.found.value):
            continue
        seconds = probe.seconds + judging.draw_seconds, judging.call_seconds
        trial = Judging(probe, judging.seed, *seconds, TRIAL_ALPHA, is_trial=True)
        trial.found[name] = variant.found
        if (failure := failure_of(trial)) is None:
            # The first variant is the code as it stands. It has no slips, and gives no hint.
            slips = [brief_hint(each) for each in variant.slips[:2]]
            if len(slips) == 2:
                return f"There are two slips. First: {slips[0]} Second: {slips[1]}"
            return "".join(slips)
        calls += trial.calls_made or kind == "function"
        if failure.crash and failure.crash.kind == "RecursionError":
            calls += ENDLESS_CALLS
        if failure.cause == "limit":
            break
    return ""
