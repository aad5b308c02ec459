"""`expect(...)`: everything that a check can demand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any, overload

import numpy as np
import pandas as pd

from ..answers import RUNNING, Answer, Handle, Judge, Plot, Student, answer_of, argument_lists
from ..plain import BLANK, plain_in_full
from ..protocol import Arguments, Lookup, invoke, split, with_leaves
from ..verdicts import Facts, Failure, Mistakes
from ..wording import one_line, quote, show, show_call
from . import chance, results
from .chance import Reading, Summary
from .compare import Order, Standard, list_items
from .plots import PlotExpectation
from .rules import RuleExpectation

Several = Mapping[Any, Any] | Sequence[Any]
Tolerances = float | Mapping[Any, float] | None
MistakesByKey = Mapping[Any, Mistakes] | None
# Of several values that are wrong, so many are named.
MAX_REPORTED = 3


def _judge_value(answer: Answer, standard: Standard, right: Any, mistakes: Mistakes) -> None:
    judge = partial(results.judge_value, answer, standard)
    answer.judging.judge("value", answer.name, judge, right, mistakes)


@dataclass(frozen=True)
class EachExpectation:
    """Several values, each of which earns an equal part of the check. Options go by their keys."""

    part: Callable[[Any], Answer]

    def to_equal(
        self, right: Several, *, within: Tolerances = None, mistakes: MistakesByKey = None
    ) -> None:
        self._judge(right, within, mistakes or {}, form_only=False)

    def to_look_like(
        self, example: Several, *, within: Tolerances = None, mistakes: MistakesByKey = None
    ) -> None:
        self._judge(example, within, mistakes or {}, form_only=True)

    def _judge(
        self, right: Several, within: Tolerances, mistakes: Mapping[Any, Mistakes], form_only: bool
    ) -> None:
        values = dict(right.items() if isinstance(right, Mapping | pd.Series) else enumerate(right))
        tolerances = within if isinstance(within, Mapping) else dict.fromkeys(values, within)
        if not values or (unknown := [k for k in (*mistakes, *tolerances) if k not in values]):
            raise ValueError(f"{unknown[0]!r} is not one of the values" if values else "no values")
        failures: list[Failure] = []
        for key, value in values.items():
            try:
                standard = Standard(tolerances.get(key), form_only=form_only)
                _judge_value(self.part(key), standard, value, mistakes.get(key, ()))
            except Failure as failure:
                if failure.cause == "limit":
                    raise
                failures.append(failure)
        if failures:
            raise _join_failures(failures, share=1 - len(failures) / len(values))


def _join_failures(failures: list[Failure], share: float) -> Failure:
    problems = list(dict.fromkeys(failure.problem for failure in failures))
    if len(problems) > MAX_REPORTED:
        problems[MAX_REPORTED:] = [f"{len(problems) - MAX_REPORTED} more are not right."]
    is_mixed = share or len({failure.cause for failure in failures}) > 1
    return Failure(
        " ".join(problems),
        cause="wrong" if is_mixed else failures[0].cause,
        share=share,
        parts=failures,
        incomplete=next((f.incomplete for f in failures if f.incomplete), ""),
        missing_name=next((f.missing_name for f in failures if f.missing_name), ""),
    )


def _pick_entry(whole: Answer, key: Any) -> Answer:
    value = whole.value
    if isinstance(value, np.ndarray | list | pd.Series):
        keys = value.index if isinstance(value, pd.Series) else range(len(value))
        value = dict(zip(keys, list_items(value), strict=True))
    if not isinstance(value, dict | pd.DataFrame):
        raise Failure(f"`{whole.name}` is {quote(value)}; it should hold several values.")
    if key not in value:
        near = [other for other in value if _keep_letters(other) == _keep_letters(key)]
        hint = f"Yours is called {show(near[0], width=30)}. Spell it as given." if near else ""
        raise Failure(f"`{whole.name}` has no entry {show(key)}.", hint)
    found = Lookup("stub" if value[key] is BLANK else "value", value[key])
    return replace(whole, name=f"{whole.name}[{show(key)}]", found=found)


def _keep_letters(key: Any) -> str:
    return "".join(filter(str.isalnum, str(key).casefold()))


@dataclass(frozen=True)
class StudentExpectation:
    each: EachExpectation


class AnswerExpectation(RuleExpectation):
    """In `on`, list the smallest call first; a tuple or a `Call` holds the arguments of one call."""

    def _judge(self, verb: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
        self.answer.judging.judge(verb, self.answer.name, judge, right, mistakes)

    @property
    def each(self) -> EachExpectation:
        """The entries of a dict, Series or list, for part credit."""
        return EachExpectation(partial(_pick_entry, self.answer))

    def to_equal(
        self,
        right: Any,
        *,
        within: float | None = None,
        exact: bool | None = None,
        ordered: Order = None,
        extra_columns: bool = False,
        mistakes: Mistakes = (),
    ) -> None:
        """A value: a number, text, date, span of time, list, array, set, dict or table."""
        standard = Standard(within, exact, ordered, extra_columns=extra_columns)
        _judge_value(self.answer, standard, right, mistakes)

    def to_look_like(
        self,
        example: Any,
        *,
        within: float | None = None,
        ordered: Order = None,
        extra_columns: bool = False,
        mistakes: Mistakes = (),
    ) -> None:
        """A value of the type and shape of `example` that is none of the mistakes."""
        standard = Standard(within, ordered=ordered, form_only=True, extra_columns=extra_columns)
        _judge_value(self.answer, standard, example, mistakes)

    def to_be_one_of(self, *options: str) -> None:
        """A choice among the options, right or wrong."""
        answer, listed = self.answer, ", ".join(f'"{option}"' for option in options)
        answer.judging.tally.form_checked.add(answer.name)
        if results.read_choice(answer) not in [option.casefold() for option in options]:
            raise Failure(f"`{answer.name}` is {show(answer.value)}; it should be one of {listed}.")

    def to_choose(self, right: str, *, mistakes: Mistakes = ()) -> None:
        self._judge("to_choose", partial(results.judge_choice, self.answer), right, mistakes)

    def to_match(
        self,
        right: results.Reference,
        *,
        on: Iterable[Any],
        within: float | None = None,
        exact: bool = True,
        ordered: Order = None,
        extra_columns: bool = False,
        mistakes: Mistakes = (),
    ) -> None:
        """A function with the results of a reference function, or with the listed results."""
        standard = Standard(within, exact, ordered, extra_columns=extra_columns)
        judge = partial(results.judge_function, self.answer, argument_lists(on), standard)
        self._judge("to_match", judge, right, mistakes)

    def to_print(
        self, right: results.Reference, *, on: Iterable[Any], mistakes: Mistakes = ()
    ) -> None:
        """A function that prints what a reference function prints, or the listed texts."""
        calls, standard = argument_lists(on), Standard(exact=True)
        judge = partial(results.judge_function, self.answer, calls, standard, prints=True)
        self._judge("to_print", judge, right, mistakes)

    def to_raise(self, kind: type[BaseException] | str, *, on: Iterable[Any]) -> None:
        """Give the name of an exception that the student defines."""
        name = kind if isinstance(kind, str) else kind.__name__
        for arguments in argument_lists(on):
            call, seen = show_call(self.answer.name, arguments), self.answer.observe(arguments)
            if name in seen.raised:
                continue
            if seen.crash:
                problem = f"{call} {self.answer.quoted(seen.crash)} It should raise {name}."
                raise Failure(problem, facts=Facts(), crash=seen.crash)
            did = "returned nothing" if seen.result is None else f"gave {quote(seen.result)}"
            hint = (
                f"Check that this input reaches a `raise {name}(...)`, and that nothing catches it."
            )
            if one_line(seen.printed) or isinstance(seen.result, str):
                hint = f"A message is not an exception. Let `raise {name}(...)` end the call."
            raise Failure(f"{call} {did}; it should raise {name}.", hint)

    def to_keep_arguments(self, *, on: Iterable[Any]) -> None:
        """A function that leaves its arguments unchanged."""
        hint = "The caller still needs it as it was. Make your changes to a copy, and return that."
        for arguments in argument_lists(on):
            call = show_call(self.answer.name, arguments)
            seen = self.answer.observe(arguments, report_arguments=True)
            if seen.crash:
                self.answer.crashed(call, seen.crash)
            by_position, by_name = split(arguments)
            given = [*enumerate(by_position, 1), *((f"`{k}`", v) for k, v in by_name.items())]
            for (place, before), after in zip_longest(given, seen.arguments[: len(given)]):
                if not results.is_identical(plain_in_full(before), self.answer.in_full(after)):
                    raise Failure(f"{call} changed its argument {place}.", hint)

    def to_follow(
        self,
        law: Callable[..., Any],
        *,
        on: Iterable[Any],
        length: Callable[..., int] | None = None,
        summary: Summary | None = None,
        draws: int | None = None,
        error: float | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A random function whose result has the distribution `law(*arguments)`.

        With `length`, the result is an array of that many independent draws. With `summary`, the
        law is that of one number made from the result. `error` is the smallest error that must be
        caught: in the probability for a binomial law (0.007 unless given), in the mean for any other.
        """
        calls = argument_lists(on)

        def judge(law: Any, mistakes: Mistakes) -> None:
            law, reading, mistakes = _adapt_to_sampling(calls, law, length, summary, mistakes)
            chance.judge_distribution(self.answer, law, calls, reading, draws, mistakes, error)

        self._judge("to_follow", judge, law, mistakes)

    def to_resemble(
        self,
        simulate: Callable[..., Any],
        *,
        on: Iterable[Any],
        length: Callable[..., int] | None = None,
        summary: Summary | None = None,
        draws: int | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """As `to_follow`, where the only reference is a simulation: `simulate(*arguments, rng=)`."""
        calls = argument_lists(on)

        def judge(simulate: Any, mistakes: Mistakes) -> None:
            simulate, reading, mistakes = _adapt_to_sampling(
                calls, simulate, length, summary, mistakes
            )
            chance.judge_against_simulation(self.answer, simulate, calls, reading, draws, mistakes)

        self._judge("to_resemble", judge, simulate, mistakes)


def _adapt_to_sampling(
    calls: list[Arguments],
    reference: Callable[..., Any],
    length: Callable[..., int] | None,
    summary: Summary | None,
    mistakes: Mistakes,
) -> tuple[Callable[..., Any], Reading, Mistakes]:
    """Wrap a check's functions for the judges of chance, which pass `Keywords` by position."""
    if not any(split(arguments)[1] for arguments in calls):
        return reference, Reading(length, summary), mistakes

    def adapted(function: Any) -> Any:
        is_function = callable(function)
        return (lambda *given, **more: invoke(function, given, **more)) if is_function else function

    reading = Reading(adapted(length), summary and Summary(summary.name, adapted(summary.of)))
    return adapted(reference), reading, [replace(m, wrong=adapted(m.wrong)) for m in mistakes]


@overload
def expect(subject: Plot) -> PlotExpectation: ...  # type: ignore[overload-overlap]
@overload
def expect(subject: Student) -> StudentExpectation: ...  # type: ignore[overload-overlap]
@overload
def expect(subject: object) -> AnswerExpectation: ...
def expect(subject: object) -> AnswerExpectation | PlotExpectation | StudentExpectation:
    if isinstance(subject, Plot):
        return PlotExpectation(subject)
    if isinstance(subject, Student):
        return StudentExpectation(EachExpectation(lambda name: answer_of(getattr(subject, name))))
    if isinstance(subject, Handle):
        return AnswerExpectation(answer_of(subject))
    if (judging := RUNNING.get()) and (call := judging.call_that_gave(subject)):
        found = Lookup("value", with_leaves(subject, lambda x: x.value if type(x) is Handle else x))
        return AnswerExpectation(Answer(call, judging, found, from_call=True))
    raise TypeError("expect takes `student.name`, a part of it, a call's result, or a plot")
