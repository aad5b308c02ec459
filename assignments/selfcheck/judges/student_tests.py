"""Judge a test that the student wrote by the functions that it accepts and rejects.

The test gets a stand-in that looks up each value, so no reference code reaches the student.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.answer import Answer
from ..core.mistakes import Mistake
from ..core.verdict import Failure
from ..core.wording import QUOTED_WIDTH, show
from ..protocol.plain import plain
from ..protocol.probe import Arguments, TestRun
from .compare import SEQUENCE

Candidate = Callable[..., Any] | Mapping[Any, Any]
# The student chooses the inputs, so reference functions must be quick up to this size.
LARGEST_INPUT = 10**12


def _run(answer: Answer, candidate: Candidate) -> tuple[TestRun, bool]:
    """Also says whether the candidate had every value that the test asked for."""
    complete = True

    def value_for(arguments: Arguments) -> Any:
        nonlocal complete
        whole = [int(a) if isinstance(a, float) and a.is_integer() else a for a in arguments]
        try:
            if any(isinstance(each, int | float) and abs(each) > LARGEST_INPUT for each in whole):
                raise ValueError
            if callable(candidate):
                return plain(candidate(*whole))
            return plain(candidate[whole[0] if len(whole) == 1 else tuple(whole)])
        except (TypeError, ValueError, LookupError, ArithmeticError):
            complete = False
            return None

    with answer.running(f"`{answer.name}`") as probe:
        return probe.run_test(answer.key, value_for), complete


def _accepted(run: TestRun) -> bool:
    if run.crash:
        return False
    if isinstance(run.returned, SEQUENCE):
        return all(isinstance(item, int | np.bool_) and item for item in run.returned)
    return run.returned is None or bool(
        isinstance(run.returned, int | float | str) and run.returned
    )


def judge_test(answer: Answer, right: Candidate, mistakes: Sequence[Mistake]) -> None:
    # In a shuffled order, a test can't pass by counting how often it has been run.
    trials = [None, None, *mistakes]
    random.Random(answer.judging.seed).shuffle(trials)
    runs = [(trial, *_run(answer, trial.wrong if trial else right)) for trial in trials]
    name = f"`{answer.name}`"
    for trial, run, complete in runs:
        if trial or (not complete and not callable(right)):
            continue
        if run.crash and run.crash.kind != "AssertionError":
            answer.crashed(f"Given a right function, {name}", run.crash)
        if not run.calls:
            hint = "Call the function that your test is given, by the name in its `def` line."
            raise Failure(f"{name} never calls the function that it should test.", hint)
        if not _accepted(run):
            how = (
                answer.quoted(run.crash)
                if run.crash
                else f"returned {show(run.returned, 6, QUOTED_WIDTH)}."
            )
            hint = "One of the values that your test expects is wrong. Work it out again by hand."
            raise Failure(f"{name} rejects a right function: it {how}", hint)
    missed = {id(trial): run for trial, run, _ in runs if trial and _accepted(run)}
    only_printed = [run for run in missed.values() if run.printed and run.returned is None]
    if len(only_printed) == len(mistakes):
        hint = "Printing a verdict is not enough. Use `assert`, or return True or False."
        raise Failure(f"{name} lets every wrong function through.", hint)
    for mistake in mistakes:
        if id(mistake) in missed:
            hint = answer.slip("weak_assert", "unreached") or mistake.hint
            raise Failure(f"{name} lets a wrong function through.", hint)
