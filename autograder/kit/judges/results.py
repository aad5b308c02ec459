"""Judge values, choices, and what a function without randomness returns, prints and raises."""

import copy
import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answer, longest
from ..hints.explainers import Attempts, known_mistake, nearly_right_hint, relation_hint, usual_hint
from ..plain import BLANK, Opaque, holds_keys, plain_in_full
from ..protocol import MAX_PRINTED_CHARACTERS, Arguments, Lookup, invoke, split
from ..verdicts import Cause, Failure, Mistake
from ..wording import QUOTED_WIDTH, count, one_line, show, show_call
from .compare import (
    NEEDS_YEAR,
    Difference,
    Standard,
    as_number,
    items_of,
    leaves_order_open,
    loosely,
)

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


def judge_value(
    answer: Answer, right: Any, standard: Standard, mistakes: Sequence[Mistake]
) -> None:
    """The message never holds the right value of a variable: it would be the whole answer."""
    judging, expected = answer.judging, plain_in_full(right)
    got = answer.value_up_to(longest(expected))
    (judging.form_checked if standard.form_only else judging.value_checked).add(answer.name)
    if standard.ordered is None and not standard.form_only:
        judging.order_assumed |= leaves_order_open(expected)
    if standard.exact is None and answer.from_call:
        standard = replace(standard, exact=True)
    if judging.is_trial and isinstance(expected, int | float):
        # Of many variants, one would come near a number by chance.
        standard = replace(standard, within=1e-6 * abs(expected))
    found = standard.difference(got, expected)
    if found and judging.is_trial:
        raise Failure("")
    if found is None and not standard.form_only:
        return
    attempts = Attempts([got], [expected], [()], standard, lambda m: [plain_in_full(m.wrong)])
    hint = known_mistake(attempts, answer.plausible(mistakes))
    problem = f"`{answer.name}` is {show(got, width=QUOTED_WIDTH)}"
    if found is None:
        if hint:
            raise Failure(f"{problem}, which is not right.", hint)
        return
    if found.demand == NEEDS_YEAR and not answer.from_call:
        judging.incomplete = f"{problem}."
    if answer.from_call and not standard.form_only:
        problem = wrong_result(f"`{answer.name}`", got, expected, found)
    elif found.kind != "value":
        problem += f"; {f'its {found.path}' if found.path else 'it'} should {found.demand}."
    elif found.path:
        problem += f"; its {found.path} is not right."
    else:
        # A student can run a public check at will, and would close in on the value.
        problem += f", which is {'not right' if judging.public else _direction(found)}."
    hint = hint or ("" if standard.form_only else nearly_right_hint(attempts))
    raise Failure(problem, hint or usual_hint(found), is_vague=not hint)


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


MAX_REPORTED = 3


def entry_of(whole: Answer, key: Any) -> Answer:
    value = whole.value
    if isinstance(value, np.ndarray | list):
        value = dict(enumerate(items_of(value)))
    elif isinstance(value, pd.Series):
        value = dict(zip(value.index, items_of(value), strict=True))
    if not isinstance(value, dict | pd.DataFrame):
        problem = (
            f"`{whole.name}` is {show(value, width=QUOTED_WIDTH)}; it should hold several values."
        )
        raise Failure(problem)
    if key not in value:
        near = [each for each in value if _letters(each) == _letters(key)]
        hint = f"Yours is called {show(near[0], width=30)}. Spell it as given." if near else ""
        raise Failure(f"`{whole.name}` has no entry {show(key)}.", hint)
    found = Lookup("stub" if value[key] is BLANK else "value", value[key])
    return replace(whole, name=f"{whole.name}[{show(key)}]", found=found)


def _letters(key: Any) -> str:
    return "".join(filter(str.isalnum, str(key).casefold()))


def judge_each(
    part: Callable[[Any], Answer],
    right: Mapping[Any, Any] | Sequence[Any],
    standard: Standard,
    within: float | Mapping[Any, float] | None,
    mistakes: Mapping[Any, Sequence[Mistake]],
) -> None:
    values = dict(right.items() if isinstance(right, Mapping | pd.Series) else enumerate(right))
    tolerances = within if isinstance(within, Mapping) else dict.fromkeys(values, within)
    if not values or (unknown := [key for key in (*mistakes, *tolerances) if key not in values]):
        raise ValueError(f"{unknown[0]!r} is not one of the values" if values else "no values")
    failures: list[Failure] = []
    for key, value in values.items():
        try:
            own = replace(standard, within=tolerances.get(key))
            judge_value(part(key), value, own, mistakes.get(key, ()))
        except Failure as failure:
            if failure.cause == "limit":
                raise
            failures.append(failure)
    if not failures:
        return
    share = 1 - len(failures) / len(values)
    causes = {each.cause for each in failures}
    cause: Cause = "wrong" if share or len(causes) > 1 else failures[0].cause
    problems = list(dict.fromkeys(each.problem for each in failures))
    more = f" {len(problems) - MAX_REPORTED} more are not right." * (len(problems) > MAX_REPORTED)
    hints = dict.fromkeys(each.hint for each in failures[:MAX_REPORTED] if each.hint)
    raise Failure(
        " ".join(problems[:MAX_REPORTED]) + more,
        " ".join(hints),
        cause,
        share=share,
        missing_name=next((each.missing_name for each in failures if each.missing_name), ""),
    )


def judge_raises(answer: Answer, arguments: Arguments, kind: type[BaseException] | str) -> None:
    name = kind if isinstance(kind, str) else kind.__name__
    call, seen = show_call(answer.name, arguments), answer.observe(arguments)
    if name in seen.raised:
        return
    if seen.crash:
        problem = f"{call} {answer.quoted(seen.crash)} It should raise {name}."
        raise Failure(problem, crash=seen.crash)
    did = (
        "returned nothing" if seen.result is None else f"gave {show(seen.result, 6, QUOTED_WIDTH)}"
    )
    if one_line(seen.printed) or isinstance(seen.result, str):
        hint = f"A message is not an exception. Let `raise {name}(...)` end the call."
    else:
        hint = (
            f"Check that this input reaches a `raise {name}(...)`, and that no `except` catches it."
        )
    raise Failure(f"{call} {did}; it should raise {name}.", hint)


def _tidy(printed: str) -> str:
    """Without what a reader can't see: the spaces that end a line, and empty lines at the end."""
    return "\n".join(line.rstrip() for line in printed.rstrip().splitlines())


def _texts(reference: Reference, calls: list[Arguments]) -> list[str]:
    if not callable(reference):
        return [_tidy(str(each)) for each in map(outputs(reference, calls), range(len(calls)))]
    texts = []
    for arguments in calls:
        with redirect_stdout(io.StringIO()) as printed:
            returned = invoke(reference, copy.deepcopy(arguments))
        texts.append(_tidy(printed.getvalue() or ("" if returned is None else str(returned))))
    return texts


def judge_printed(
    answer: Answer, reference: Reference, calls: list[Arguments], mistakes: Sequence[Mistake]
) -> None:
    right, got, wrong = _texts(reference, calls), list[str](), None
    if max(map(len, right)) > MAX_PRINTED_CHARACTERS // 2:
        raise ValueError(f"to_print compares at most {MAX_PRINTED_CHARACTERS // 2:,} characters")
    for index, arguments in enumerate(calls):
        seen = answer.observe(arguments)
        if wrong and (seen.crash or index > wrong[0] + CALLS_TO_DIAGNOSE):
            break
        if seen.crash:
            answer.crashed(show_call(answer.name, arguments), seen.crash, mistakes)
        got.append(_tidy(seen.printed))
        wrong = wrong or (None if got[index] == right[index] else (index, seen.result))
    if not wrong:
        return
    (index, result), made = wrong, len(got)
    attempts = Attempts(
        got,
        right[:made],
        calls[:made],
        Standard(exact=True),
        lambda m: _texts(m.wrong, calls)[:made],
    )
    hint = known_mistake(attempts, answer.plausible(mistakes))
    if not got[index] and result is not None:
        hint = "`return` hands a value back, but shows nothing. Use `print`."
    elif not hint and loosely(got[index]) == loosely(right[index]):
        hint = "The texts differ only in letter case, spaces or line breaks, and those count."
    call = show_call(answer.name, calls[index])
    raise Failure(f"{call} {_first_wrong_line(got[index], right[index])}.", hint)


def _first_wrong_line(got: str, right: str) -> str:
    pairs = enumerate(zip_longest(got.splitlines(), right.splitlines()), 1)
    number, (theirs, ours) = next((n, pair) for n, pair in pairs if pair[0] != pair[1])
    if theirs is None:
        printed = count(number - 1, "line") if got else "nothing"
        return f"printed {printed}; line {number} should be {show(ours)}"
    if ours is None:
        return (
            f"printed {show(theirs)} as line {number}; it should print {count(number - 1, 'line')}"
        )
    return f"printed a line {number} that {parting(theirs, ours)}"


def judge_unchanged(answer: Answer, arguments: Arguments) -> None:
    call, seen = show_call(answer.name, arguments), answer.observe(arguments, report_arguments=True)
    if seen.crash:
        answer.crashed(call, seen.crash)
    by_position, by_name = split(arguments)
    given = {f"argument {i}": value for i, value in enumerate(by_position, 1)}
    given |= {f"argument `{name}`": value for name, value in by_name.items()}
    for (place, before), after in zip_longest(given.items(), seen.arguments[: len(given)]):
        if not _identical(plain_in_full(before), answer.in_full(after)):
            hint = (
                "The caller still needs it as it was. Make your changes to a copy, and return that."
            )
            raise Failure(f"{call} changed its {place}.", hint)


def _identical(before: Any, after: Any) -> bool:
    if isinstance(before, Opaque):
        raise TypeError("to_keep_arguments takes plain data as arguments, and no handles")
    if type(before) is not type(after):
        return False
    if isinstance(before, pd.DataFrame | pd.Series):
        return bool(before.equals(after) and before.index.names == after.index.names)
    if isinstance(before, np.ndarray):
        return before.shape == after.shape and pd.Index(before.ravel()).equals(
            pd.Index(after.ravel())
        )
    if isinstance(before, dict):
        return list(before) == list(after) and _identical([*before.values()], [*after.values()])
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_identical, before, after))
    return bool(before == after or (before != before and after != after))
