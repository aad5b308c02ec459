"""Judge several values one by one, so that each earns its part of a check."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.answer import Answer
from ...core.mistakes import Mistake
from ...core.verdict import Cause, Failure
from ...core.wording import QUOTED_WIDTH, show
from ...protocol.plain import BLANK
from ...protocol.probe import Lookup
from ..compare import Standard
from ..scalars import items_of
from .values import judge_value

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
