"""Judge a value or a choice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.answer import Answer
from ...core.mistakes import Mistake
from ...core.paging import longest
from ...core.verdict import Failure
from ...core.wording import QUOTED_WIDTH, show
from ...protocol.plain import plain_in_full
from ..compare import Difference, Standard
from ..labels import leaves_order_open
from ..scalars import NEEDS_YEAR, as_number
from .functions import wrong_result
from .hints import Attempts, known_mistake, nearly_right_hint, usual_hint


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
