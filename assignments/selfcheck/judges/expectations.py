"""`expect(...)`: everything that a check can demand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, overload

from ..core.mistakes import Mistake
from ..core.student import Answer, Plot, argument_lists
from . import plots, rules, student_tests, values
from .chance import distributions
from .chance.sampling import Reading, Summary

Mistakes = Sequence[Mistake]


@dataclass(frozen=True)
class AnswerExpectation:
    """In `on`, list the smallest call first; a tuple holds the arguments of one call."""

    answer: Answer

    def to_equal(self, right: Any, *, within: float | None = None, mistakes: Mistakes = ()) -> None:
        """A value: a number, text, date, list, array, dict or table."""
        values.judge_value(self.answer, right, within, mistakes)

    def to_look_like(
        self, example: Any, *, within: float | None = None, mistakes: Mistakes = ()
    ) -> None:
        """A value of the type and shape of `example` that is none of the mistakes."""
        values.judge_value(self.answer, example, within, mistakes, form_only=True)

    def to_be_one_of(self, *options: str) -> None:
        """A choice among the options, right or wrong."""
        values.judge_options(self.answer, options)

    def to_choose(self, right: str, *, mistakes: Mistakes = ()) -> None:
        values.judge_choice(self.answer, right, mistakes)

    def to_match(
        self,
        right: values.Reference,
        *,
        on: Iterable[Any],
        within: float | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A function with the results of a reference function, or with the listed results."""
        values.judge_function(self.answer, right, argument_lists(on), within, mistakes)

    def to_follow(
        self,
        law: Callable[..., Any],
        *,
        on: Iterable[Any],
        length: Callable[..., int] | None = None,
        summary: Summary | None = None,
        draws: int | None = None,
        mistakes: Mistakes = (),
    ) -> None:
        """A random function whose result has the distribution `law(*arguments)`.

        With `length`, the result is an array of that many independent draws. With `summary`, the
        law is that of one number made from the result.
        """
        distributions.judge_distribution(
            self.answer, law, argument_lists(on), Reading(length, summary), draws, mistakes
        )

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
        distributions.judge_against_simulation(
            self.answer, simulate, argument_lists(on), Reading(length, summary), draws, mistakes
        )

    def to_add_in_a_loop(self, *, on: Iterable[Any]) -> None:
        """A function whose result is a total built up by a loop of ten passes or more."""
        for arguments in argument_lists(on):
            rules.judge_loop(self.answer, arguments)

    def to_avoid(self, *names: str, on: Iterable[Any], hint: str) -> None:
        """A function that, with its helpers, calls no library function of these names."""
        for arguments in argument_lists(on):
            rules.judge_avoids(self.answer, arguments, names, hint)

    def to_call(self, name: str, *, on: Iterable[Any], hint: str) -> None:
        for arguments in argument_lists(on):
            rules.judge_calls(self.answer, arguments, name, hint)

    def to_tell_apart(self, right: student_tests.Candidate, *, mistakes: Mistakes) -> None:
        """A test that accepts `right` (a function, or a dict of values) and rejects each mistake."""
        student_tests.judge_test(self.answer, right, mistakes)


@dataclass(frozen=True)
class PlotExpectation:
    plot: Plot

    def to_show(
        self,
        x: Any,
        y: Any,
        *,
        styles: Sequence[plots.Style] = plots.STYLES,
        mistakes: Mistakes = (),
    ) -> None:
        """These points, among any others. A mistake is a pair `(x, y)`."""
        plots.judge_data(self.plot, x, y, styles, mistakes)

    def to_show_line(self, intercept: float, slope: float, *, mistakes: Mistakes = ()) -> None:
        """A straight line of any length. A mistake is a pair `(intercept, slope)`."""
        plots.judge_line(self.plot, intercept, slope, mistakes)

    def to_show_histogram(self, sample: Any, *, mistakes: Mistakes = ()) -> None:
        plots.judge_histogram(self.plot, sample, mistakes)

    def to_colour(self, x: Any, y: Any, *, by: Any, mistakes: Mistakes = ()) -> None:
        """These points, with one colour for each value in `by`. A mistake is another `by`."""
        plots.judge_colours(self.plot, x, y, by, mistakes)

    def to_mark(self, *, x: Any = None, y: Any = None) -> None:
        """A vertical line at `x`, a horizontal one at `y`, or both."""
        plots.judge_mark(self.plot, x, y)

    def to_shade(self, area: float, *, within: float) -> None:
        plots.judge_shading(self.plot, area, within)

    def to_use_scale(self, *, x: str = "linear", y: str = "linear") -> None:
        plots.judge_scale(self.plot, x, y)

    def to_have_labels(self) -> None:
        plots.judge_labels(self.plot)


@overload
def expect(subject: Answer) -> AnswerExpectation: ...
@overload
def expect(subject: Plot) -> PlotExpectation: ...
def expect(subject: Answer | Plot) -> AnswerExpectation | PlotExpectation:
    if isinstance(subject, Plot):
        return PlotExpectation(subject)
    if isinstance(subject, Answer):
        return AnswerExpectation(subject)
    raise TypeError("expect takes `student.name` or `student.name.plot(...)`")
