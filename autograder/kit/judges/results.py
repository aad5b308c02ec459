"""Judge values, choices, and what a function without randomness returns, prints and raises."""

import copy
import io
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answer, longest
from ..plain import BLANK, Opaque, holds_keys, plain_in_full
from ..protocol import MAX_PRINTED_CHARACTERS, Arguments, Lookup, invoke, split
from ..verdicts import Cause, Facts, Failure, Mistake, Mistakes, Pattern
from ..wording import QUOTED_WIDTH, count, one_line, show, show_call
from .compare import (
    NEEDS_YEAR,
    Difference,
    Standard,
    as_number,
    leaves_order_open,
    list_items,
)

Reference = Callable[..., Any] | Sequence[Any]
# A mistake is recognised by this many of the calls, from the first wrong one on.
CALLS_TO_DIAGNOSE = 12


def _make_getter(reference: Reference, calls: list[Arguments]) -> Callable[[int], Any]:
    """Make a function that gives the reference's output for a call, by the call's position."""
    if callable(reference):
        return cache(lambda index: plain_in_full(invoke(reference, copy.deepcopy(calls[index]))))
    if len(reference) != len(calls):
        raise ValueError(f"{len(reference)} outputs are listed for the {len(calls)} calls in `on`")
    return lambda index: plain_in_full(reference[index])


@dataclass(frozen=True)
class WrongResults(Facts):
    """The student's results beside the right ones. A stored value is one result, of no arguments."""

    got: list[Any]
    right: list[Any]
    calls: list[Arguments]
    standard: Standard
    # The first one. A value of the right form that is a known mistake has none.
    difference: Difference | None
    mistakes: Mistakes
    # What a mistake's `wrong` gives for the same calls.
    outputs_of: Callable[[Any], list[Any]]

    def match(self, outputs: Sequence[Any]) -> bool:
        return not any(map(replace(self.standard, form_only=False).difference, self.got, outputs))

    @cached_property
    def examples(self) -> list[tuple[Mistake, list[Any]]]:
        """Each mistake that has a result for every call, with those results."""
        examples = []
        for mistake in (mistake for mistake in self.mistakes if mistake.is_example):
            # A wrong function may well fail on some inputs; the student's did not.
            with suppress(ArithmeticError, LookupError, ValueError), np.errstate(all="ignore"):
                examples.append((mistake, self.outputs_of(mistake.wrong)))
        return examples

    def find_mistakes(self) -> list[Mistake]:
        fitting = [(mistake, outputs) for mistake, outputs in self.examples if self.match(outputs)]
        fitting.sort(key=lambda example: _measure_distance(self.got, example[1]))
        return [mistake for mistake, _ in fitting]

    def find_patterns(self) -> list[Mistake]:
        """Find the patterns that are true of every wrong result."""
        wrong = [
            (got, call)
            for got, right, call in zip(self.got, self.right, self.calls, strict=True)
            if self.standard.form_only or self.standard.difference(got, right)
        ]
        patterns = (mistake for mistake in self.mistakes if isinstance(mistake.wrong, Pattern))
        return [mistake for mistake in patterns if all(mistake.wrong.fits(*row) for row in wrong)]


def gather_numbers(results: Sequence[Any]) -> Any:
    """Put all the numbers of the results in one row. Gives None if they hold anything else."""
    try:
        arrays = [np.ravel(result) for result in results]
        is_numeric = all(array.dtype.kind in "iuf" for array in arrays)
        return np.concatenate(arrays).astype(float) if is_numeric else None
    except (ValueError, TypeError):
        return None


def _measure_distance(got: list[Any], outputs: list[Any]) -> float:
    ours, theirs = gather_numbers(outputs), gather_numbers(got)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return 0
    # Rounding must not decide between two mistakes that give the same.
    with np.errstate(all="ignore"):
        return float(np.nansum(np.abs(ours - theirs)[~np.isclose(ours, theirs, 1e-6, 0)]))


def judge_function(
    answer: Answer,
    reference: Reference,
    calls: list[Arguments],
    standard: Standard,
    mistakes: Mistakes,
) -> None:
    right, tally = _make_getter(reference, calls), answer.judging.tally
    for mistake in (mistake for mistake in mistakes if mistake.is_example):
        # A list of the wrong length is the check's fault, whatever the answer.
        _make_getter(mistake.wrong, calls)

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
        tally.order_assumed |= standard.ordered is None and leaves_order_open(right(index))
        if difference := standard.difference(results[index], right(index)):
            break
    else:
        return
    if not answer.judging.is_first_run:
        raise Failure("")
    call = show_call(answer.name, calls[index])
    problem = describe_wrong_result(call, results[index], right(index), difference)
    results |= _collect_results(result, range(index + 1, len(calls))[:CALLS_TO_DIAGNOSE])
    facts = WrongResults(
        got=list(results.values()),
        right=[right(i) for i in results],
        calls=[calls[i] for i in results],
        standard=standard,
        difference=difference,
        mistakes=mistakes,
        outputs_of=lambda wrong: list(map(_make_getter(wrong, calls), results)),
    )
    raise Failure(problem, answer=answer, facts=facts)


def _collect_results(result: Callable[[int], Any], indexes: range) -> dict[int, Any]:
    results = {}
    for index in indexes:
        try:
            results[index] = result(index)
        except Failure as failure:
            if failure.cause == "limit":
                break
    return results


def describe_wrong_result(call: str, got: Any, expected: Any, found: Difference) -> str:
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
        return f"{call} gave text{where} that {describe_parting(found.got, found.expected)}."
    if not found.path:
        return f"{gave}; it should give {right}."
    theirs = show(found.got, digits, 30)
    return f"{gave}; its {found.path} is {theirs}, not {show(found.expected, digits)}."


def describe_parting(got: str, expected: str) -> str:
    """Say where two texts first differ."""
    differing = (i for i, pair in enumerate(zip(got, expected, strict=False)) if pair[0] != pair[1])
    start = max(next(differing, min(len(got), len(expected))) - 20, 0)
    theirs, ours = (show(text[start : start + 45]) for text in (got, expected))
    return f"has {theirs} in place of {ours}{f', from character {start + 1:,}' if start else ''}"


def judge_value(answer: Answer, right: Any, standard: Standard, mistakes: Mistakes) -> None:
    """Judge a stored value, or the result of a call that the check made."""
    judging, tally, expected = answer.judging, answer.judging.tally, plain_in_full(right)
    if judging.public and not answer.from_call and any(mistake.credit for mistake in mistakes):
        raise ValueError(
            "a stored value's `credit` can stand only in hidden.py: students can read public.py, "
            "and could type that value in"
        )
    # An example with no rows leaves their number open.
    is_open = standard.form_only and isinstance(expected, Sized) and len(expected) == 0
    got = answer.value if is_open else answer.value_up_to(longest(expected))
    (tally.form_checked if standard.form_only else tally.value_checked).add(answer.name)
    if standard.ordered is None and not standard.form_only:
        tally.order_assumed |= leaves_order_open(expected)
    if standard.exact is None and answer.from_call:
        standard = replace(standard, exact=True)
    if judging.is_trial and isinstance(expected, int | float):
        # Of many variants, one would come near a number by chance.
        standard = replace(standard, within=1e-6 * abs(expected))
    difference = standard.difference(got, expected)
    facts = WrongResults(
        got=[got],
        right=[expected],
        calls=[()],
        standard=standard,
        difference=difference,
        mistakes=mistakes,
        outputs_of=lambda wrong: [plain_in_full(wrong)],
    )
    if not difference and not (
        standard.form_only and (facts.find_mistakes() or facts.find_patterns())
    ):
        return
    if not judging.is_first_run:
        raise Failure("")
    stored = f"`{answer.name}` is {show(got, width=QUOTED_WIDTH)}"
    if difference and answer.from_call and not standard.form_only:
        problem = describe_wrong_result(f"`{answer.name}`", got, expected, difference)
    else:
        problem = stored + _describe_wrong_value(difference, judging.public)
    lacks_year = difference and difference.demand == NEEDS_YEAR and not answer.from_call
    raise Failure(
        problem, answer=answer, facts=facts, incomplete=f"{stored}." if lacks_year else ""
    )


def _describe_wrong_value(difference: Difference | None, is_public: bool) -> str:
    """End a sentence on a stored value. It never holds the right one, which is the whole answer."""
    if difference is None:
        return ", which is not right."
    if difference.kind != "value":
        return (
            f"; {f'its {difference.path}' if difference.path else 'it'} should {difference.demand}."
        )
    if difference.path:
        return f"; its {difference.path} is not right."
    got, expected = as_number(difference.got), difference.expected
    are_numbers = type(got) in (int, float) and type(expected) in (int, float) and got == got
    # A student can run a public check at will, and would close in on the value.
    if is_public or not are_numbers:
        return ", which is not right."
    return f", which is too {'large' if got > expected else 'small'}."


def _read_choice(answer: Answer) -> str:
    """Give a choice as people write it: "b", "B", "(b)" and "b." are the same."""
    got = answer.value
    if not isinstance(got, str):
        problem = f"`{answer.name}` is {show(got)}; it should be one choice, as text."
        raise Failure(problem, "Put your choice in quotes.")
    return got.strip(" \t\n().").casefold()


def judge_options(answer: Answer, options: Sequence[str]) -> None:
    answer.judging.tally.form_checked.add(answer.name)
    if _read_choice(answer) not in [option.casefold() for option in options]:
        listed = ", ".join(f'"{option}"' for option in options)
        raise Failure(f"`{answer.name}` is {show(answer.value)}; it should be one of {listed}.")


def judge_choice(answer: Answer, right: str, mistakes: Sequence[Mistake]) -> None:
    answer.judging.tally.has_choice = True
    answer.judging.tally.value_checked.add(answer.name)
    if (choice := _read_choice(answer)) != right.casefold():
        fitting = [mistake for mistake in mistakes if mistake.wrong.casefold() == choice]
        problem = f"Your choice, {show(choice)}, is not the right one."
        raise Failure(problem, facts=Facts(fitting) if fitting else None)


MAX_REPORTED = 3


def pick_entry(whole: Answer, key: Any) -> Answer:
    value = whole.value
    if isinstance(value, np.ndarray | list):
        value = dict(enumerate(list_items(value)))
    elif isinstance(value, pd.Series):
        value = dict(zip(value.index, list_items(value), strict=True))
    if not isinstance(value, dict | pd.DataFrame):
        problem = (
            f"`{whole.name}` is {show(value, width=QUOTED_WIDTH)}; it should hold several values."
        )
        raise Failure(problem)
    if key not in value:
        near = [other for other in value if _keep_letters(other) == _keep_letters(key)]
        hint = f"Yours is called {show(near[0], width=30)}. Spell it as given." if near else ""
        raise Failure(f"`{whole.name}` has no entry {show(key)}.", hint)
    found = Lookup("stub" if value[key] is BLANK else "value", value[key])
    return replace(whole, name=f"{whole.name}[{show(key)}]", found=found)


def _keep_letters(key: Any) -> str:
    return "".join(filter(str.isalnum, str(key).casefold()))


def judge_each(
    judge_part: Callable[[Any, Any, Standard, Mistakes], None],
    right: Mapping[Any, Any] | Sequence[Any],
    standard: Standard,
    within: float | Mapping[Any, float] | None,
    mistakes: Mapping[Any, Sequence[Mistake]],
) -> None:
    """Judge several values one by one, so that each earns its part of the check."""
    values = dict(right.items() if isinstance(right, Mapping | pd.Series) else enumerate(right))
    tolerances = within if isinstance(within, Mapping) else dict.fromkeys(values, within)
    if not values or (unknown := [key for key in (*mistakes, *tolerances) if key not in values]):
        raise ValueError(f"{unknown[0]!r} is not one of the values" if values else "no values")
    failures: list[Failure] = []
    for key, value in values.items():
        try:
            own = replace(standard, within=tolerances.get(key))
            judge_part(key, value, own, mistakes.get(key, ()))
        except Failure as failure:
            if failure.cause == "limit":
                raise
            failures.append(failure)
    if not failures:
        return
    share = 1 - len(failures) / len(values)
    causes = {failure.cause for failure in failures}
    cause: Cause = "wrong" if share or len(causes) > 1 else failures[0].cause
    problems = list(dict.fromkeys(failure.problem for failure in failures))
    more = f" {len(problems) - MAX_REPORTED} more are not right." * (len(problems) > MAX_REPORTED)
    raise Failure(
        " ".join(problems[:MAX_REPORTED]) + more,
        cause=cause,
        share=share,
        parts=failures,
        incomplete=next((failure.incomplete for failure in failures if failure.incomplete), ""),
        missing_name=next(
            (failure.missing_name for failure in failures if failure.missing_name), ""
        ),
    )


def judge_raises(answer: Answer, arguments: Arguments, kind: type[BaseException] | str) -> None:
    name = kind if isinstance(kind, str) else kind.__name__
    call, seen = show_call(answer.name, arguments), answer.observe(arguments)
    if name in seen.raised:
        return
    if seen.crash:
        problem = f"{call} {answer.quoted(seen.crash)} It should raise {name}."
        raise Failure(problem, facts=Facts(), crash=seen.crash)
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


def tidy_printed(printed: str) -> str:
    """Drop what a reader can't see: the spaces that end a line, and empty lines at the end."""
    return "\n".join(line.rstrip() for line in printed.rstrip().splitlines())


def _collect_printed(reference: Reference, calls: list[Arguments]) -> list[str]:
    if not callable(reference):
        get_output = _make_getter(reference, calls)
        return [tidy_printed(str(get_output(index))) for index in range(len(calls))]
    texts = []
    for arguments in calls:
        with redirect_stdout(io.StringIO()) as printed:
            returned = invoke(reference, copy.deepcopy(arguments))
        texts.append(
            tidy_printed(printed.getvalue() or ("" if returned is None else str(returned)))
        )
    return texts


def judge_printed(
    answer: Answer, calls: list[Arguments], reference: Reference, mistakes: Mistakes
) -> None:
    right, got, wrong = _collect_printed(reference, calls), list[str](), None
    if max(map(len, right)) > MAX_PRINTED_CHARACTERS // 2:
        raise ValueError(f"to_print compares at most {MAX_PRINTED_CHARACTERS // 2:,} characters")
    for index, arguments in enumerate(calls):
        seen = answer.observe(arguments)
        if wrong and (seen.crash or index > wrong[0] + CALLS_TO_DIAGNOSE):
            break
        if seen.crash:
            answer.crashed(show_call(answer.name, arguments), seen.crash, mistakes)
        got.append(tidy_printed(seen.printed))
        wrong = wrong or (None if got[index] == right[index] else (index, seen.result))
    if not wrong:
        return
    (index, result), made = wrong, len(got)
    call, standard = show_call(answer.name, calls[index]), Standard(exact=True)
    facts = WrongResults(
        got=got,
        right=right[:made],
        calls=calls[:made],
        standard=standard,
        difference=standard.difference(got[index], right[index]),
        mistakes=mistakes,
        outputs_of=lambda wrong: _collect_printed(wrong, calls)[:made],
    )
    returns_it = not got[index] and result is not None
    hint = "`return` hands a value back, but shows nothing. Use `print`." if returns_it else ""
    problem = f"{call} {describe_wrong_line(got[index], right[index])}."
    raise Failure(problem, hint, answer=answer, facts=facts)


def describe_wrong_line(got: str, right: str) -> str:
    pairs = enumerate(zip_longest(got.splitlines(), right.splitlines()), 1)
    number, (theirs, ours) = next((n, pair) for n, pair in pairs if pair[0] != pair[1])
    if theirs is None:
        printed = count(number - 1, "line") if got else "nothing"
        return f"printed {printed}; line {number} should be {show(ours)}"
    if ours is None:
        return (
            f"printed {show(theirs)} as line {number}; it should print {count(number - 1, 'line')}"
        )
    return f"printed a line {number} that {describe_parting(theirs, ours)}"


def judge_unchanged(answer: Answer, arguments: Arguments) -> None:
    call, seen = show_call(answer.name, arguments), answer.observe(arguments, report_arguments=True)
    if seen.crash:
        answer.crashed(call, seen.crash)
    by_position, by_name = split(arguments)
    given = {f"argument {i}": value for i, value in enumerate(by_position, 1)}
    given |= {f"argument `{name}`": value for name, value in by_name.items()}
    for (place, before), after in zip_longest(given.items(), seen.arguments[: len(given)]):
        if not _is_identical(plain_in_full(before), answer.in_full(after)):
            hint = (
                "The caller still needs it as it was. Make your changes to a copy, and return that."
            )
            raise Failure(f"{call} changed its {place}.", hint)


def _is_identical(before: Any, after: Any) -> bool:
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
        return list(before) == list(after) and _is_identical([*before.values()], [*after.values()])
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_is_identical, before, after))
    return bool(before == after or (before != before and after != after))
