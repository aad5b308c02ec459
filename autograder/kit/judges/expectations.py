"""`expect(...)`: everything that a check can demand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, overload

import numpy as np

from ..answers import (
    RUNNING,
    Answer,
    Handle,
    Plot,
    Student,
    Suspicion,
    answer_of,
    argument_lists,
)
from ..protocol import Arguments, Lookup, invoke, split, with_leaves
from ..verdicts import Failure, Mistakes
from . import chance, plots, results, rules
from .chance import Reading, Summary
from .compare import Order, Standard

# Judges an answer against what is right, and is told the known mistakes.
Judge = Callable[[Any, Mistakes], None]


def _judge_with_credit(verb: str, name: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
    """Judge an answer, and note the mistakes with credit that a wrong one may have.

    When the checks are run again for such a mistake, it takes the place of what is right.
    """
    judging = RUNNING.get()
    if judging and judging.assumed:
        # A wrong function may well divide by 0, or take the root of a negative number.
        with np.errstate(all="ignore"):
            _judge_as_assumed(judging.assumed, judging.public, (verb, name), judge, right, mistakes)
        return
    try:
        judge(right, mistakes)
    except Failure as failure:
        has_credit = any(mistake.credit for mistake in mistakes)
        if judging and not judging.is_trial and failure.facts and has_credit:
            fitting = (mistake for mistake in failure.facts.find_mistakes() if mistake.credit)
            judging.tally.suspicions += [Suspicion(mistake, verb, name) for mistake in fitting]
        raise


def _judge_as_assumed(
    assumed: Suspicion,
    is_public: bool,
    place: tuple[str, str],
    judge: Judge,
    right: Any,
    mistakes: Mistakes,
) -> None:
    stand_ins = [m.wrong for m in mistakes if m.is_example and m.hint == assumed.mistake.hint]
    if not stand_ins and place == (assumed.verb, assumed.name):
        if is_public:
            # The mistake is a hidden check's own, and may have no meaning for these calls.
            return
        stand_ins = [assumed.mistake.wrong] if callable(assumed.mistake.wrong) else []
    *others, last = stand_ins or [right]
    for stand_in in others:
        with suppress(Failure):
            judge(stand_in, ())
            return
    judge(last, ())


def _judge_value(answer: Answer, right: Any, standard: Standard, mistakes: Mistakes) -> None:
    def judge(right: Any, mistakes: Mistakes) -> None:
        results.judge_value(answer, right, standard, mistakes)

    _judge_with_credit("value", answer.name, judge, right, mistakes)


@dataclass(frozen=True)
class PlotExpectation:
    plot: Plot

    def _judge(self, verb: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
        name = self.plot.answer.name if self.plot.answer else ""
        _judge_with_credit(verb, name, judge, right, mistakes)

    def to_show(
        self,
        x: Any,
        y: Any,
        *,
        styles: Sequence[plots.Style] = plots.STYLES,
        mistakes: Mistakes = (),
    ) -> None:
        """These points, among any others. A mistake is a pair `(x, y)`."""
        self._judge("to_show", partial(plots.judge_points, self.plot, styles), (x, y), mistakes)

    def to_show_line(self, intercept: float, slope: float, *, mistakes: Mistakes = ()) -> None:
        """A straight line of any length. A mistake is a pair `(intercept, slope)`."""
        self._judge(
            "to_show_line", partial(plots.judge_line, self.plot), (intercept, slope), mistakes
        )

    def to_show_histogram(self, sample: Any, *, edges: Any = None, mistakes: Mistakes = ()) -> None:
        """With any bins, unless their `edges` are given."""
        self._judge(
            "to_show_histogram", partial(plots.judge_histogram, self.plot, edges), sample, mistakes
        )

    def to_show_boxes(self, samples: Mapping[Any, Any] | Sequence[Any]) -> None:
        """A box for each sample. In a dict, the keys are the labels that the boxes must have."""
        plots.judge_boxes(self.plot, samples)

    def to_colour(self, x: Any, y: Any, *, by: Any, mistakes: Mistakes = ()) -> None:
        """These points, with one colour for each value in `by`. A mistake is another `by`."""
        judging = RUNNING.get()
        if judging and judging.assumed and judging.assumed.verb == "to_show":
            # Other points are taken as right, so these have no colours to look up.
            return
        self._judge("to_colour", partial(plots.judge_colours, self.plot, x, y), by, mistakes)

    def to_mark(self, *, x: Any = None, y: Any = None, mistakes: Mistakes = ()) -> None:
        """A vertical line at `x`, a horizontal one at `y`, or both. A mistake is another place."""
        if x is None and y is None:
            raise ValueError("to_mark needs `x` or `y`")
        for axis, value in (("x", x), ("y", y)):
            if value is not None:
                self._judge("to_mark", partial(plots.judge_mark, self.plot, axis), value, mistakes)

    def to_shade(self, area: float, *, within: float, mistakes: Mistakes = ()) -> None:
        """A mistake is another area."""
        self._judge("to_shade", partial(plots.judge_shading, self.plot, within), area, mistakes)

    def to_use_scale(self, *, x: str = "linear", y: str = "linear") -> None:
        plots.judge_scale(self.plot, x, y)

    def to_have_labels(self) -> None:
        for axis in ("x", "y"):
            plots.judge_label(self.plot, axis)

    def to_have_title(self, *words: Any) -> None:
        """A title, with these words in it."""
        plots.judge_title(self.plot, words)

    def to_have_legend(self, *entries: Any) -> None:
        plots.judge_legend(self.plot, entries)

    def to_have_panels(self, number: int) -> None:
        plots.judge_panels(self.plot, number)


Several = Mapping[Any, Any] | Sequence[Any]


@dataclass(frozen=True)
class EachExpectation:
    """Several values, each of which earns an equal part of the check. Options go by their keys."""

    part: Callable[[Any], Answer]

    def _judge_part(self, key: Any, right: Any, standard: Standard, mistakes: Mistakes) -> None:
        _judge_value(self.part(key), right, standard, mistakes)

    def to_equal(
        self,
        right: Several,
        *,
        within: float | Mapping[Any, float] | None = None,
        mistakes: Mapping[Any, Mistakes] | None = None,
    ) -> None:
        results.judge_each(self._judge_part, right, Standard(), within, mistakes or {})

    def to_look_like(
        self,
        example: Several,
        *,
        within: float | Mapping[Any, float] | None = None,
        mistakes: Mapping[Any, Mistakes] | None = None,
    ) -> None:
        results.judge_each(
            self._judge_part, example, Standard(form_only=True), within, mistakes or {}
        )


@dataclass(frozen=True)
class StudentExpectation:
    each: EachExpectation


@dataclass(frozen=True)
class AnswerExpectation:
    """In `on`, list the smallest call first; a tuple or a `Call` holds the arguments of one call."""

    answer: Answer

    def _judge(self, verb: str, judge: Judge, right: Any, mistakes: Mistakes) -> None:
        _judge_with_credit(verb, self.answer.name, judge, right, mistakes)

    @property
    def each(self) -> EachExpectation:
        """The entries of a dict, Series or list, for part credit."""
        return EachExpectation(partial(results.pick_entry, self.answer))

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
        _judge_value(
            self.answer,
            right,
            Standard(within, exact, ordered, extra_columns=extra_columns),
            mistakes,
        )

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
        _judge_value(self.answer, example, standard, mistakes)

    def to_be_one_of(self, *options: str) -> None:
        """A choice among the options, right or wrong."""
        results.judge_options(self.answer, options)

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
        calls, standard = (
            argument_lists(on),
            Standard(within, exact, ordered, extra_columns=extra_columns),
        )

        def judge(right: Any, mistakes: Mistakes) -> None:
            results.judge_function(self.answer, right, calls, standard, mistakes)

        self._judge("to_match", judge, right, mistakes)

    def to_print(
        self, right: results.Reference, *, on: Iterable[Any], mistakes: Mistakes = ()
    ) -> None:
        """A function that prints what a reference function prints, or the listed texts."""
        judge = partial(results.judge_printed, self.answer, argument_lists(on))
        self._judge("to_print", judge, right, mistakes)

    def to_raise(self, kind: type[BaseException] | str, *, on: Iterable[Any]) -> None:
        """Give the name of an exception that the student defines."""
        for arguments in argument_lists(on):
            results.judge_raises(self.answer, arguments, kind)

    def to_keep_arguments(self, *, on: Iterable[Any]) -> None:
        """A function that leaves its arguments unchanged."""
        for arguments in argument_lists(on):
            results.judge_unchanged(self.answer, arguments)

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

    def to_draw(self, at_least: Callable[..., int], *, on: Iterable[Any], hint: str) -> None:
        """A function that draws `at_least(*arguments)` random numbers, and takes no short cut."""
        for arguments in self._calls_to_watch(on):
            rules.judge_draws(self.answer, arguments, invoke(at_least, arguments), hint)

    def to_add_in_a_loop(self, *, on: Iterable[Any]) -> None:
        """A function whose result is a total built up by a loop of ten passes or more."""
        for arguments in self._calls_to_watch(on):
            rules.judge_loop(self.answer, arguments)

    def to_avoid(self, *names: str, on: Iterable[Any], hint: str) -> None:
        """A function that, with its helpers, calls no library function of these names."""
        for arguments in self._calls_to_watch(on):
            rules.judge_avoids(self.answer, arguments, names, hint)

    def to_call(self, name: str, *, on: Iterable[Any], hint: str) -> None:
        for arguments in self._calls_to_watch(on):
            rules.judge_calls(self.answer, arguments, name, hint)

    def _calls_to_watch(self, on: Iterable[Any]) -> list[Arguments]:
        """List the calls to trace. A variant has none, since it does not run as the notebook's code."""
        return [] if self.answer.judging.is_trial else argument_lists(on)

    def to_tell_apart(self, right: rules.Candidate, *, mistakes: Mistakes) -> None:
        """A test that accepts `right` (a function, or a dict of values) and rejects each mistake."""
        rules.judge_test(self.answer, right, mistakes)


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
