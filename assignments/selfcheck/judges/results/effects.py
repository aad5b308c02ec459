"""Judge what a call does besides returning: what it raises, prints and changes."""

import copy
import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ...core.answer import Answer
from ...core.mistakes import Mistake
from ...core.verdict import Failure
from ...core.wording import QUOTED_WIDTH, count, one_line, show, show_call
from ...protocol.arguments import Arguments, invoke, split
from ...protocol.plain import Opaque, plain_in_full
from ...protocol.probe import MAX_PRINTED_CHARACTERS
from ..compare import Standard
from ..scalars import loosely
from .functions import CALLS_TO_DIAGNOSE, Reference, outputs, parting
from .hints import Attempts, known_mistake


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
