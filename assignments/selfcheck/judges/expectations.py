"""`expect(...)`: everything that a check can demand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

from ..core.answer import Answer
from ..core.judging import RUNNING
from ..core.mistakes import Mistake, Mistakes
from ..core.plot import Plot
from ..core.student import Handle, Student, answer_of, argument_lists
from ..protocol.arguments import Arguments, invoke, split, with_leaves
from ..protocol.probe import Lookup
from . import rules, student_tests
from .chance import distributions
from .chance.sampling import Reading, Summary
from .compare import Standard
from .plots.expectation import PlotExpectation
from .results import effects, functions, parts, values

Several = Mapping[Any, Any] | Sequence[Any]


@dataclass(frozen=True)
class EachExpectation:
    """Several values, each of which earns an equal part of the check. Options go by their keys."""

    part: Callable[[Any], Answer]

    def to_equal(
        self,
        right: Several,
        *,
        within: float | Mapping[Any, float] | None = None,
        mistakes: Mapping[Any, Mistakes] | None = None,
    ) -> None:
        parts.judge_each(self.part, right, Standard(), within, mistakes or {})

    def to_look_like(
        self,
        example: Several,
        *,
        within: float | Mapping[Any, float] | None = None,
        mistakes: Mapping[Any, Mistakes] | None = None,
    ) -> None:
        parts.judge_each(self.part, example, Standard(form_only=True), within, mistakes or {})


@dataclass(frozen=True)
class StudentExpectation:
    each: EachExpectation


@dataclass(frozen=True)
class AnswerExpectation:
    """In `on`, list the smallest call first; a tuple or a `Call` holds the arguments of one call."""

    answer: Answer

    @property
    def each(self) -> EachExpectation:
        """The entries of a dict, Series or list, for part credit."""
        return EachExpectation(partial(parts.entry_of, self.answer))

    def to_equal(
        self,
        right: Any,
        *,
        within: float | None = None,
        exact: bool | None = None,
        ordered: bool | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A value: a number, text, date, span of time, list, array, set, dict or table."""
        values.judge_value(self.answer, right, Standard(within, exact, ordered), mistakes)

    def to_look_like(
        self,
        example: Any,
        *,
        within: float | None = None,
        ordered: bool | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A value of the type and shape of `example` that is none of the mistakes."""
        standard = Standard(within, ordered=ordered, form_only=True)
        values.judge_value(self.answer, example, standard, mistakes)

    def to_be_one_of(self, *options: str) -> None:
        """A choice among the options, right or wrong."""
        values.judge_options(self.answer, options)

    def to_choose(self, right: str, *, mistakes: Mistakes = ()) -> None:
        values.judge_choice(self.answer, right, mistakes)

    def to_match(
        self,
        right: functions.Reference,
        *,
        on: Iterable[Any],
        within: float | None = None,
        exact: bool = True,
        ordered: bool | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A function with the results of a reference function, or with the listed results."""
        standard = Standard(within, exact, ordered)
        functions.judge_function(self.answer, right, argument_lists(on), standard, mistakes)

    def to_print(
        self, right: functions.Reference, *, on: Iterable[Any], mistakes: Mistakes = ()
    ) -> None:
        """A function that prints what a reference function prints, or the listed texts."""
        effects.judge_printed(self.answer, right, argument_lists(on), mistakes)

    def to_raise(self, kind: type[BaseException] | str, *, on: Iterable[Any]) -> None:
        """Give the name of an exception that the student defines."""
        for arguments in argument_lists(on):
            effects.judge_raises(self.answer, arguments, kind)

    def to_keep_arguments(self, *, on: Iterable[Any]) -> None:
        """A function that leaves its arguments unchanged."""
        for arguments in argument_lists(on):
            effects.judge_unchanged(self.answer, arguments)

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
        law, reading, mistakes = _for_sampling(calls, law, length, summary, mistakes)
        distributions.judge_distribution(self.answer, law, calls, reading, draws, mistakes, error)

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
        simulate, reading, mistakes = _for_sampling(calls, simulate, length, summary, mistakes)
        distributions.judge_against_simulation(
            self.answer, simulate, calls, reading, draws, mistakes
        )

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
        """A variant is tried for its results alone: it does not run as the notebook's own code."""
        return [] if self.answer.judging.is_trial else argument_lists(on)

    def to_tell_apart(self, right: student_tests.Candidate, *, mistakes: Mistakes) -> None:
        """A test that accepts `right` (a function, or a dict of values) and rejects each mistake."""
        student_tests.judge_test(self.answer, right, mistakes)


def _for_sampling(
    calls: list[Arguments],
    reference: Callable[..., Any],
    length: Callable[..., int] | None,
    summary: Summary | None,
    mistakes: Mistakes,
) -> tuple[Callable[..., Any], Reading, Mistakes]:
    """The judges of chance pass a call's arguments by position, with its `Keywords` as the last."""
    if not any(split(arguments)[1] for arguments in calls):
        return reference, Reading(length, summary), mistakes

    def adapted(function: Any) -> Any:
        is_function = callable(function)
        return (lambda *given, **more: invoke(function, given, **more)) if is_function else function

    reading = Reading(adapted(length), summary and Summary(summary.name, adapted(summary.of)))
    return adapted(reference), reading, [Mistake(adapted(m.wrong), m.hint) for m in mistakes]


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
