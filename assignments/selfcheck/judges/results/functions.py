"""Judge the results of a function that has no randomness."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...core.answer import Answer
from ...core.mistakes import Mistake
from ...core.paging import longest
from ...core.verdict import Failure
from ...core.wording import QUOTED_WIDTH, show, show_call
from ...protocol.arguments import Arguments, invoke
from ...protocol.plain import holds_keys, plain_in_full
from ..compare import Difference, Standard
from ..labels import leaves_order_open
from ..scalars import as_number
from .hints import Attempts, known_mistake, nearly_right_hint, usual_hint
from .relations import relation_hint

Reference = Callable[..., Any] | Sequence[Any]
# A mistake is recognised by this many of the calls, from the first wrong one on.
CALLS_TO_DIAGNOSE = 12
BY_HAND = (
    "Work this case out by hand, and `print` each step of your function to see where they part."
)


def outputs(reference: Reference, calls: list[Arguments]) -> Callable[[int], Any]:
    """What the reference gives for a call, by the call's position."""
    if callable(reference):
        return cache(lambda index: plain_in_full(invoke(reference, copy.deepcopy(calls[index]))))
    if len(reference) != len(calls):
        raise ValueError(f"{len(reference)} outputs are listed for the {len(calls)} calls in `on`")
    return lambda index: plain_in_full(reference[index])


def judge_function(
    answer: Answer,
    reference: Reference,
    calls: list[Arguments],
    standard: Standard,
    mistakes: Sequence[Mistake],
) -> None:
    right = outputs(reference, calls)
    examples = {id(each): outputs(each.wrong, calls) for each in mistakes if each.is_example}

    def result(index: int) -> Any:
        made = answer.calls(calls[index])
        if made.crash:
            answer.crashed(show_call(answer.name, calls[index]), made.crash, mistakes)
        if (got := made.values[0]) is None and right(index) is not None:
            answer.returned_nothing(show_call(answer.name, calls[index]), made.printed)
        return answer.in_full(got, longest(right(index))) if holds_keys(got) else got

    results: dict[int, Any] = {}
    for index in range(len(calls)):
        results[index] = result(index)
        answer.judging.order_assumed |= standard.ordered is None and leaves_order_open(right(index))
        if found := standard.difference(results[index], right(index)):
            break
    else:
        return
    if answer.judging.is_trial:
        raise Failure("")
    problem = wrong_result(
        show_call(answer.name, calls[index]), results[index], right(index), found
    )
    # These slips are certain and have a line, so they say more than a matching mistake does.
    if slip := answer.slip("blank", "equals_plus", "quoted", "misread", "decimal_comma"):
        raise Failure(problem, slip)
    results |= _further_results(result, range(index + 1, len(calls))[:CALLS_TO_DIAGNOSE])
    attempts = Attempts(
        list(results.values()),
        [right(i) for i in results],
        [calls[i] for i in results],
        standard,
        lambda mistake: _all_of(examples[id(mistake)], list(results)),
    )
    hint = known_mistake(attempts, answer.plausible(mistakes)) or nearly_right_hint(attempts)
    if hint := hint or answer.slip():
        raise Failure(problem, hint)
    hint = _on_every_call(attempts, found) or relation_hint(attempts)
    raise Failure(problem, hint, is_vague=True, advice=BY_HAND)


def _further_results(result: Callable[[int], Any], indexes: range) -> dict[int, Any]:
    results = {}
    for index in indexes:
        try:
            results[index] = result(index)
        except Failure as failure:
            if failure.cause == "limit":
                break
    return results


def _all_of(output: Callable[[int], Any], indexes: list[int]) -> list[Any] | None:
    try:
        with np.errstate(all="ignore"):
            return [output(index) for index in indexes]
    except (ArithmeticError, LookupError, ValueError):
        # A wrong function may well fail on some inputs; the student's did not.
        return None


def _on_every_call(attempts: Attempts, found: Difference) -> str:
    """A number can be another's negative by chance, so such a hint must fit each wrong result."""
    hint = usual_hint(found)
    if found.kind != "value" or type(found.got) not in (int, float) or found.got != found.got:
        return hint
    differences = map(attempts.standard.difference, attempts.got, attempts.right)
    # A result of 0 fits any such hint.
    telling = (d for d in differences if d and as_number(d.got) != 0)
    return hint if all(usual_hint(d) == hint for d in telling) else ""


def wrong_result(call: str, got: Any, expected: Any, found: Difference) -> str:
    digits = 15 if show(found.got) == show(found.expected) else 6
    gave = f"{call} gave {show(got, digits, QUOTED_WIDTH)}"
    short = "..." not in (right := show(expected, digits)) and "a table" not in right
    if found.kind != "value":
        part = f"its {found.path}" if found.path else "the result"
        return f"{gave}; {part} should {found.demand}{f': {right}' if short and not found.path else ''}."
    if short:
        return f"{gave}; it should give {right}."
    if isinstance(found.got, str) and isinstance(found.expected, str) and len(found.expected) > 25:
        where = f" at its {found.path}" if found.path else ""
        return f"{call} gave text{where} that {parting(found.got, found.expected)}."
    if not found.path:
        return f"{gave}; it should give {right}."
    theirs = show(found.got, digits, 30)
    return f"{gave}; its {found.path} is {theirs}, not {show(found.expected, digits)}."


def parting(got: str, expected: str) -> str:
    """Where two texts first differ."""
    differing = (i for i, pair in enumerate(zip(got, expected, strict=False)) if pair[0] != pair[1])
    start = max(next(differing, min(len(got), len(expected))) - 20, 0)
    theirs, ours = (show(text[start : start + 45]) for text in (got, expected))
    return f"has {theirs} in place of {ours}{f', from character {start + 1:,}' if start else ''}"
