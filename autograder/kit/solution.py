"""Judge an answer by what the master's solution gave, for a question that has no check file.

Each class is one demand. It holds only plain data, so the build can write it out for students.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .answers import RUNNING, Answer, Judging, Plot, draw_cell_plot
from .checks import Check
from .judges.compare import Standard, compare_columns
from .judges.results import (
    USE_PRINT,
    describe_wrong_line,
    describe_wrong_result,
    judge_choice,
    judge_value,
    tidy_printed,
)
from .judges.same_plot import judge_labels, judge_same_plot
from .protocol import Lookup, Observed, Panel, Stopped
from .verdicts import Failure
from .wording import count, quote

CONTAINERS = {
    "table": (pd.DataFrame,),
    "Series": (pd.Series, pd.DataFrame, dict, list, np.ndarray),
    "list or array": (list, np.ndarray, pd.Series, pd.DataFrame, set),
    "dict": (dict, pd.Series, pd.DataFrame),
    "set": (set,),
}


@dataclass(frozen=True)
class Form:
    """The type, the columns and the length of a value, and nothing of what it holds."""

    name: str
    # One of CONTAINERS, or else any single value of the right type. None for a function or object.
    like: Any = None
    length: int | None = None
    columns: list[Any] = field(default_factory=list)
    # The names of a table's row labels, which may stand in columns too.
    labels: list[Any] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"`{self.name}` {'is defined' if self.like is None else 'has the right form'}."

    def judge(self, judging: Judging) -> None:
        answer = Answer(self.name, judging)
        judging.tally.form_checked.add(self.name)
        if self.like is None:
            answer.look_up()
        elif self.length is None:
            judge_value(answer, Standard(form_only=True), self.like)
        elif demand := self._find_demand(got := answer.value):
            raise Failure(f"`{self.name}` is {quote(got)}; it should {demand}.")

    def _find_demand(self, got: Any) -> str:
        kinds: tuple[Any, ...] = CONTAINERS[self.like]
        if not isinstance(got, kinds):
            return f"be a {self.like}"
        if self.like == "table" and (demand := compare_columns(got, self.columns, self.labels)):
            return demand
        if len(got) != self.length:
            rows = count(self.length or 0, "row" if self.like == "table" else "item")
            return f"have {rows}, not {len(got):,}"
        return ""


def describe_form(name: str, value: Any) -> Form:
    """Describe a value's form. Labels and keys are left out, since they can be the answer."""
    match value:
        case pd.DataFrame():
            return Form(name, "table", len(value), list(value.columns), list(value.index.names))
        case pd.Series():
            return Form(name, "Series", len(value))
        case dict() | set():
            return Form(name, type(value).__name__, len(value))
        case list() | np.ndarray():
            return Form(name, "list or array", len(value))
        case bool() | str():
            return Form(name, type(value)())
        case int() | float() | complex():
            return Form(name, 0.0)
        case np.datetime64() | np.timedelta64():
            return Form(name, type(value)(0, "us"))
    return Form(name)


@dataclass(frozen=True)
class Value:
    """A variable holds what the solution's does."""

    name: str
    right: Any
    standard: Standard

    @property
    def title(self) -> str:
        return f"`{self.name}` is right."

    def judge(self, judging: Judging) -> None:
        answer = Answer(self.name, judging)
        is_typed_text = isinstance(self.right, str) and not self.standard.exact
        if is_typed_text and len(self.right) == 1:
            judge_choice(answer, self.right, ())
        else:
            judge_value(answer, self.standard, self.right)


@dataclass(frozen=True)
class CellPlot:
    """The question's cell draws what the solution's does or, with no `panels`, anything at all."""

    panels: list[Panel]
    # With no `panels`, the axes that need a label.
    labelled: list[str] = field(default_factory=list)
    coloured: bool = False

    @property
    def title(self) -> str:
        return "The plot shows the right data." if self.panels else "The cell draws a plot."

    def judge(self, judging: Judging) -> None:
        plot = draw_cell_plot(judging)
        if self.panels:
            _judge_plot(plot, self.panels, self.coloured)
        else:
            judging.tally.form_checked.add("the plot")
            judge_labels(plot, self.labelled)


def _judge_plot(plot: Plot, right: list[Panel], coloured: bool) -> None:
    """Judge a plot. A hidden check quotes none of the right data, which may be another answer."""
    try:
        judge_same_plot(plot, right, coloured)
    except Failure as failure:
        if plot.judging.public or not re.search(r"[\d\[]", failure.problem):
            raise
        raise replace(failure, problem=f"{plot.call} does not show the right data.") from None


@dataclass(frozen=True)
class CellTest:
    """A test cell does what it does for the solution: it gives, prints, draws or raises the same."""

    title: str
    source: str
    # The answers that it uses.
    names: list[str]
    right: Observed
    standard: Standard
    hint: str = ""
    # Whether it ends in a list of calls, whose results are compared one by one.
    is_list: bool = False
    coloured: bool = False
    # The handout's statements that make the data which it uses.
    given: str = ""

    def judge(self, judging: Judging) -> None:
        try:
            self._judge_source(judging, self.source)
        except Failure as failure:
            # The student may have used a given name for something else since.
            if not self.given or isinstance(failure.__cause__, Stopped):
                raise
            try:
                self._judge_source(judging, f"{self.given}\n{self.source}")
            except Failure:
                raise failure from failure.__cause__

    def _judge_source(self, judging: Judging, source: str) -> None:
        answers = [Answer(name, judging) for name in self.names]
        for answer in answers:
            answer.look_up()
        # The source of a hidden cell is never shown.
        last_line = self.source.strip().split("\n")[-1]
        call = f"`{last_line}`" if judging.public else f"A hidden test of `{self.names[0]}`"
        try:
            seen = answers[0].evaluate(call, source, {a.name: a.key for a in answers})
            self._compare(answers[0], call, seen)
        except Failure as failure:
            failure.hint = self.hint or failure.hint
            raise

    def _compare(self, answer: Answer, call: str, seen: Observed) -> None:
        right = self.right
        if right.raised:
            if right.raised[0] not in seen.raised:
                did = f"raised {seen.raised[0]}" if seen.raised else "raised no error"
                raise Failure(f"{call} {did}; it should raise {right.raised[0]}.")
        elif seen.crash:
            answer.crashed(call, seen.crash)
        elif right.panels:
            if not seen.panels:
                raise Failure(f"{call} drew nothing.", "Do the drawing inside the function.")
            plot = Plot(call, seen.panels, answer.judging, answer=answer)
            _judge_plot(plot, right.panels, self.coloured)
        else:
            got, due = answer.in_full(seen.result), right.result
            is_split = self.is_list and isinstance(got, list) and len(got) == len(due)
            pairs = list(zip(got, due, strict=True)) if is_split else [(got, due)]
            if right.printed and all(result is None for _, result in pairs):
                self._compare_printed(answer, call, seen)
                return
            for number, (theirs, ours) in enumerate(pairs, start=1):
                own_call = f"{call}, in call {number}," if is_split else call
                if theirs is None and ours is not None:
                    answer.returned_nothing(own_call, seen.printed)
                self._compare_result(answer, own_call, theirs, ours)

    def _compare_printed(self, answer: Answer, call: str, seen: Observed) -> None:
        got, right = tidy_printed(seen.printed), tidy_printed(self.right.printed)
        if got == right:
            return
        did = f"printed {quote(got) if got else 'nothing'}, which is not right"
        did = describe_wrong_line(got, right) if answer.judging.public else did
        results = seen.result if self.is_list and type(seen.result) is list else [seen.result]
        returns_it = not got and any(result is not None for result in results)
        raise Failure(f"{call} {did}.", USE_PRINT if returns_it else "", answer=answer)

    def _compare_result(self, answer: Answer, call: str, got: Any, right: Any) -> None:
        result = Answer(answer.name, answer.judging, Lookup("value", got), from_call=True)
        try:
            judge_value(result, self.standard, right)
        except Failure as failure:
            difference = self.standard.difference(got, right)
            if answer.judging.public and difference:
                problem = describe_wrong_result(call, got, right, difference)
            else:
                problem = f"{call} gave {quote(got)}, which is not right."
            raise replace(failure, problem=problem, answer=answer) from None


Demand = Form | Value | CellPlot | CellTest


def make_check(question: str, demand: Demand, weight: float, public: bool = True) -> Check:
    def judge(_: object) -> None:
        judging = RUNNING.get()
        assert judging is not None
        demand.judge(judging)

    return Check(question, demand.title, judge, weight, public)
