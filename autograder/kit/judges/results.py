"""Judge values, choices, and what a function without randomness returns and prints."""

import copy
import io
from collections.abc import Callable, Sequence, Sized
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answer, longest
from ..plain import Opaque, holds_keys, plain_in_full
from ..protocol import MAX_PRINTED_CHARACTERS, Arguments, Observed, invoke
from ..verdicts import Facts, Failure, Mistake, Mistakes, Pattern
from ..wording import count, quote, show, show_call
from .compare import (
    NEEDS_YEAR,
    Difference,
    Standard,
    as_number,
    leaves_order_open,
)

Reference = Callable[..., Any] | Sequence[Any]
# A mistake is recognised by this many of the calls, from the first wrong one on.
CALLS_TO_DIAGNOSE = 12
LONGEST_PRINTED = MAX_PRINTED_CHARACTERS // 2
USE_PRINT = "`return` hands a value back, but shows nothing. Use `print`."


def _make_getter(
    reference: Reference, calls: list[Arguments], prints: bool
) -> Callable[[int], Any]:
    """Make a function that gives the reference's output for a call, by the call's position."""
    if not callable(reference) and len(reference) != len(calls):
        raise ValueError(f"{len(reference)} outputs are listed for the {len(calls)} calls in `on`")

    def get_result(index: int) -> Any:
        if callable(reference):
            return plain_in_full(invoke(reference, copy.deepcopy(calls[index])))
        return plain_in_full(reference[index])

    def get_printed(index: int) -> str:
        with redirect_stdout(io.StringIO()) as printed:
            result = get_result(index)
        text = tidy_printed(printed.getvalue() or ("" if result is None else str(result)))
        if len(text) > LONGEST_PRINTED:
            raise ValueError(f"to_print compares at most {LONGEST_PRINTED:,} characters")
        return text

    return cache(get_printed if prints else get_result)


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
    # What a mistake gives for the same calls.
    outputs_of: Callable[[Mistake], list[Any]]

    def match(self, outputs: Sequence[Any]) -> bool:
        return not any(map(replace(self.standard, form_only=False).difference, self.got, outputs))

    @cached_property
    def examples(self) -> list[tuple[Mistake, list[Any]]]:
        """Each mistake that has a result for every call, with those results."""
        examples = []
        for mistake in (mistake for mistake in self.mistakes if mistake.is_example):
            # A wrong function may well fail on some inputs; the student's did not.
            with suppress(ArithmeticError, LookupError, ValueError), np.errstate(all="ignore"):
                examples.append((mistake, self.outputs_of(mistake)))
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
    calls: list[Arguments],
    standard: Standard,
    reference: Reference,
    mistakes: Mistakes,
    *,
    prints: bool = False,
) -> None:
    """Judge what the calls return or, with `prints`, what they print."""
    right = _make_getter(reference, calls, prints)
    # A list of the wrong length is the check's fault, whatever the answer.
    wrong = {id(m): _make_getter(m.wrong, calls, prints) for m in mistakes if m.is_example}

    def get_output(index: int) -> Any:
        made = answer.observe(calls[index]) if prints else answer.calls(calls[index])
        if made.crash:
            answer.crashed(show_call(answer.name, calls[index]), made.crash, mistakes)
        if isinstance(made, Observed):
            return tidy_printed(made.printed)
        if (got := made.values[0]) is None and right(index) is not None:
            answer.returned_nothing(show_call(answer.name, calls[index]), made.printed)
        return answer.in_full(got, longest(right(index))) if holds_keys(got) else got

    got: dict[int, Any] = {}
    for index in range(len(calls)):
        got[index] = get_output(index)
        if difference := _compare(answer, standard, got[index], right(index)):
            break
    else:
        return
    if not answer.judging.is_first_run:
        raise Failure("")
    call, hint = show_call(answer.name, calls[index]), ""
    if prints:
        problem = f"{call} {describe_wrong_line(got[index], right(index))}."
        if not got[index] and answer.observe(calls[index]).result is not None:
            hint = USE_PRINT
    else:
        problem = describe_wrong_result(call, got[index], right(index), difference)
    for later in range(index + 1, len(calls))[:CALLS_TO_DIAGNOSE]:
        try:
            got[later] = get_output(later)
        except Failure as failure:
            if failure.cause == "limit":
                break
    facts = WrongResults(
        got=list(got.values()),
        right=[right(i) for i in got],
        calls=[calls[i] for i in got],
        standard=standard,
        difference=difference,
        mistakes=mistakes,
        outputs_of=lambda mistake: [wrong[id(mistake)](i) for i in got],
    )
    raise Failure(problem, hint, answer=answer, facts=facts)


def _compare(answer: Answer, standard: Standard, got: Any, right: Any) -> Difference | None:
    if standard.ordered is None and not standard.form_only:
        answer.judging.tally.order_assumed |= leaves_order_open(right)
    return standard.difference(got, right)


def describe_wrong_result(call: str, got: Any, expected: Any, found: Difference) -> str:
    digits = 15 if show(found.got) == show(found.expected) else 6
    gave = f"{call} gave {quote(got, digits)}"
    short = "..." not in (right := show(expected, digits)) and "a table" not in right
    if found.kind != "value":
        part = f"its {found.path}" if found.path else "the result"
        example = f": {right}" if short and not found.path else ""
        return f"{gave}; {part} should {found.demand}{example}."
    are_texts = isinstance(found.got, str) and isinstance(found.expected, str)
    if not short and are_texts and len(found.expected) > 25:
        where = f" at its {found.path}" if found.path else ""
        return f"{call} gave text{where} that {describe_parting(found.got, found.expected)}."
    if short or not found.path:
        return f"{gave}; it should give {right}."
    theirs = show(found.got, digits, 30)
    return f"{gave}; its {found.path} is {theirs}, not {show(found.expected, digits)}."


def describe_parting(got: str, expected: str) -> str:
    """Say where two texts first differ."""
    differing = (i for i, pair in enumerate(zip(got, expected, strict=False)) if pair[0] != pair[1])
    start = max(next(differing, min(len(got), len(expected))) - 20, 0)
    theirs, ours = (show(text[start : start + 45]) for text in (got, expected))
    return f"has {theirs} in place of {ours}{f', from character {start + 1:,}' if start else ''}"


def judge_value(answer: Answer, standard: Standard, right: Any, mistakes: Mistakes = ()) -> None:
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
    if standard.exact is None and answer.from_call:
        standard = replace(standard, exact=True)
    if judging.is_trial and isinstance(expected, int | float):
        # Of many variants, one would come near a number by chance.
        standard = replace(standard, within=1e-6 * abs(expected))
    difference = _compare(answer, standard, got, expected)
    facts = WrongResults(
        got=[got],
        right=[expected],
        calls=[()],
        standard=standard,
        difference=difference,
        mistakes=mistakes,
        outputs_of=lambda mistake: [plain_in_full(mistake.wrong)],
    )
    if not difference and not (
        standard.form_only and (facts.find_mistakes() or facts.find_patterns())
    ):
        return
    if not judging.is_first_run:
        raise Failure("")
    stored = f"`{answer.name}` is {quote(got)}"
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
    if difference and (difference.path or difference.demand):
        part = f"its {difference.path}" if difference.path else "it"
        demand = f"should {difference.demand}" if difference.demand else "is not right"
        return f"; {part} {demand}."
    # A student can run a public check at will, and would close in on the value.
    if difference and not is_public:
        got, expected = as_number(difference.got), difference.expected
        if type(got) in (int, float) and type(expected) in (int, float) and got == got:
            return f", which is too {'large' if got > expected else 'small'}."
    return ", which is not right."


def read_choice(answer: Answer) -> str:
    """Give a choice as people write it: "b", "B", "(b)" and "b." are the same."""
    got = answer.value
    if not isinstance(got, str):
        problem = f"`{answer.name}` is {show(got)}; it should be one choice, as text."
        raise Failure(problem, "Put your choice in quotes.")
    return got.strip(" \t\n().").casefold()


def judge_choice(answer: Answer, right: str, mistakes: Sequence[Mistake]) -> None:
    answer.judging.tally.has_choice = True
    answer.judging.tally.value_checked.add(answer.name)
    if (choice := read_choice(answer)) != right.casefold():
        fitting = [mistake for mistake in mistakes if mistake.wrong.casefold() == choice]
        problem = f"Your choice, {show(choice)}, is not the right one."
        raise Failure(problem, facts=Facts(fitting) if fitting else None)


def tidy_printed(printed: str) -> str:
    """Drop what a reader can't see: the spaces that end a line, and empty lines at the end."""
    return "\n".join(line.rstrip() for line in printed.rstrip().splitlines())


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


def is_identical(before: Any, after: Any) -> bool:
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
        return list(before) == list(after) and is_identical([*before.values()], [*after.values()])
    if isinstance(before, list):
        return len(before) == len(after) and all(map(is_identical, before, after))
    return bool(before == after or (before != before and after != after))
