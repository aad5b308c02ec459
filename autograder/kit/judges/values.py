"""Judge a value, a choice, or the results of a function that has no randomness."""

import copy
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.mistakes import Mistake, Pattern
from ..core.student import Answer
from ..core.verdict import Failure
from ..core.wording import show, show_call
from ..protocol.plain import BLANK, plain
from ..protocol.probe import Arguments
from .compare import SEQUENCE, Difference, as_number, difference

Reference = Callable[..., Any] | Sequence[Any]
# A mistake is recognised by this many of the calls, from the first wrong one on.
CALLS_TO_DIAGNOSE = 12
BY_HAND = (
    "Work this case out by hand, and `print` each step of your function to see where they part."
)


def judge_value(
    answer: Answer,
    expected: Any,
    within: float | None,
    mistakes: Sequence[Mistake],
    *,
    form_only: bool = False,
) -> None:
    """The message never holds the right value: it would be the whole answer."""
    got = answer.value
    judging = answer.judging
    (judging.form_checked if form_only else judging.value_checked).add(answer.name)
    found = difference(got, plain(expected), within, form_only=form_only)
    hint = next((each.hint for each in mistakes if _is_wrong_value(got, each, within)), "")
    if found is None and not (form_only and hint):
        return
    problem = f"`{answer.name}` is {show(got)}"
    if found is None:
        raise Failure(f"{problem}, which is not right.", hint)
    if found.kind != "value":
        problem += f"; {f'its {found.path}' if found.path else 'it'} should {found.demand}."
    elif found.path:
        problem += f"; its {found.path} is not right."
    else:
        problem += f", which is {_direction(found)}."
    raise Failure(problem, hint or _usual_hint(found))


def _is_wrong_value(got: Any, mistake: Mistake, within: float | None) -> bool:
    if isinstance(mistake.wrong, Pattern):
        return mistake.wrong.fits(got)
    return mistake.is_example and difference(got, plain(mistake.wrong), within) is None


def _direction(found: Difference) -> str:
    got, expected = as_number(found.got), found.expected
    if type(got) in (int, float) and type(expected) in (int, float) and got == got:
        return "too large" if got > expected else "too small"
    return "not right"


def chosen(answer: Answer) -> str:
    """A choice as people write it: "b", "B", "(b)" and "b." are the same."""
    got = answer.value
    if not isinstance(got, str):
        problem = f"`{answer.name}` is {show(got)}; it should be one choice, as text."
        raise Failure(problem, "Put your choice in quotes.")
    return got.strip(" \t\n().").casefold()


def judge_options(answer: Answer, options: Sequence[str]) -> None:
    answer.judging.form_checked.add(answer.name)
    if chosen(answer) not in [option.casefold() for option in options]:
        listed = ", ".join(f'"{option}"' for option in options)
        raise Failure(f"`{answer.name}` is {show(answer.value)}; it should be one of {listed}.")


def judge_choice(answer: Answer, right: str, mistakes: Sequence[Mistake]) -> None:
    answer.judging.judged_a_choice = True
    answer.judging.value_checked.add(answer.name)
    if (choice := chosen(answer)) != right.casefold():
        hint = next((each.hint for each in mistakes if each.wrong.casefold() == choice), "")
        raise Failure(f"Your choice, {show(choice)}, is not the right one.", hint)


def _outputs(reference: Reference, calls: list[Arguments]) -> Callable[[int], Any]:
    if callable(reference):
        return lambda index: plain(reference(*copy.deepcopy(calls[index])))
    if len(reference) != len(calls):
        raise ValueError(f"{len(reference)} outputs are listed for the {len(calls)} calls in `on`")
    return lambda index: plain(reference[index])


def judge_function(
    answer: Answer,
    reference: Reference,
    calls: list[Arguments],
    within: float | None,
    mistakes: Sequence[Mistake],
) -> None:
    right = _outputs(reference, calls)
    examples = {id(each): _outputs(each.wrong, calls) for each in mistakes if each.is_example}
    results: dict[int, Any] = {}
    for index, arguments in enumerate(calls):
        results[index] = answer.results(arguments, mistakes=mistakes)[0]
        if found := difference(results[index], right(index), within):
            break
    else:
        return
    problem = _wrong_result(show_call(answer.name, arguments), results[index], right(index), found)
    # These slips are certain and have a line, so they say more than a matching mistake does.
    if slip := answer.slip("blank", "equals_plus"):
        raise Failure(problem, slip)
    results |= _further_results(answer, calls, index + 1)
    wrong = [i for i, got in results.items() if difference(got, right(i), within)]
    for mistake in mistakes:
        if isinstance(mistake.wrong, Pattern):
            fits = all(mistake.wrong.fits(results[i], calls[i]) for i in wrong)
        else:
            fits = mistake.is_example and _gives(examples[id(mistake)], results, within)
        if fits:
            raise Failure(problem, mistake.hint)
    hint = answer.slip() or _usual_hint(found)
    raise Failure(problem if hint else f"{problem} {BY_HAND}", hint)


def _further_results(answer: Answer, calls: list[Arguments], start: int) -> dict[int, Any]:
    results = {}
    for index in range(start, min(start + CALLS_TO_DIAGNOSE, len(calls))):
        try:
            results[index] = answer.results(calls[index])[0]
        except Failure:
            break
    return results


def _gives(outputs: Callable[[int], Any], results: dict[int, Any], within: float | None) -> bool:
    try:
        with np.errstate(all="ignore"):
            return not any(difference(got, outputs(i), within) for i, got in results.items())
    except (ArithmeticError, LookupError, ValueError):
        # A wrong function may well fail on some inputs; the student's did not.
        return False


def _wrong_result(call: str, got: Any, expected: Any, found: Difference) -> str:
    digits = 15 if show(found.got) == show(found.expected) else 6
    gave = f"{call} gave {show(got, digits)}"
    short = "..." not in (right := show(expected, digits)) and "a table" not in right
    if found.kind != "value":
        part = f"its {found.path}" if found.path else "the result"
        return f"{gave}; {part} should {found.demand}{f': {right}' if short and not found.path else ''}."
    if short or not found.path:
        return f"{gave}; it should give {right}."
    return f"{gave}; its {found.path} is {show(found.got, digits)}, not {show(found.expected, digits)}."


def _usual_hint(found: Difference) -> str:
    """Slips that show in any question's values."""
    got, expected = found.got, as_number(found.expected)
    if got is BLANK or (not isinstance(got, SEQUENCE) and show(got) == BLANK.description):
        return "There is still a `...` to fill in."
    if got is None:
        return "`None` is what `print` gives, and any function without `return`. Keep the value itself."
    if found.kind == "type" and isinstance(found.expected, SEQUENCE):
        is_number = as_number(got) is not None
        return "That is one number. Collect all of the results, and keep them." if is_number else ""
    if expected is None:
        return ""
    if isinstance(got, str) and re.search(r"\d", got):
        return "That is text. Give the number itself, without quotes, `str` or an f-string."
    if found.kind == "type" and isinstance(got, SEQUENCE) and not found.path:
        return "That holds separate items. Boil them down to the one number that is asked for."
    if type(got := as_number(got)) not in (int, float) or type(expected) not in (int, float):
        return ""
    if got != got:
        return "`nan` means not a number. It comes from a missing value, or from 0 / 0."
    if got == -expected or (abs(got) < 1e300 and difference(-got, expected) is None):
        return "The size is right but the sign is not. Check what is subtracted from what."
    if got and any(got == round(expected, digits) for digits in range(1, 7)):
        return "That is the right value, rounded. Leave it unrounded."
    return ""
