"""The `grader` of a handout. It runs the public checks in the student's own kernel."""

import importlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from IPython.display import display
from IPython.utils.capture import capture_output
from matplotlib import pyplot

from ..core.checks import checks_in, run_checks
from ..core.student import Judging
from ..inspection.crashes import explain
from ..inspection.inspector import STUDENT_ERRORS, Inspector
from ..protocol.probe import Stopped
from .alarm import time_limit
from .display import Card, Feedback

CALL_SECONDS = 4
DRAW_SECONDS = 2
PICTURE_SECONDS = 20
# Deep enough for the public checks, and safe on a small stack.
RECURSION_LIMIT = 3000


class Notebook:
    def __init__(self, assignment: str) -> None:
        module = importlib.import_module(f"..public.{assignment}", __package__)
        self._questions: dict[str, bool] = module.IS_WRITTEN
        self._checks = checks_in(module, public=True)
        self._namespace = sys._getframe(1).f_globals

    def check(self, question: str) -> Feedback:
        """Check one answer."""
        if question not in self._questions:
            note = f"This notebook has {', '.join(f'`{name}`' for name in self._questions)}."
            return Feedback((Card(str(question), "fault", "no such question.", note=note),))
        return Feedback((self._card(question),))

    def check_all(self) -> Feedback:
        """Check every answer."""
        cards = tuple(self._card(question) for question in self._questions)
        coded = [card for card in cards if not self._questions[card.question]]
        passed = sum(card.state == "passed" for card in coded)
        summary = f"{passed} of {len(coded)} answers pass these checks. Grading also uses others."
        # What passes needs no detail here, so that what is left to do stands out.
        brief = (replace(card, checks=()) if card.state == "passed" else card for card in cards)
        return Feedback(tuple(brief), summary if coded else "")

    def slider(self, show: Callable[[int], object], values: Sequence[int], start: int) -> None:
        """Call `show` with the value on a slider or, without ipywidgets, once with `start`."""
        try:
            import ipywidgets
        except ImportError:
            print(f"The slider needs the ipywidgets package. Here is the picture for {start:,}.")
            self._draw(show, start)
            return
        control = ipywidgets.SelectionSlider(
            options=list(values), value=start, description="n", continuous_update=False
        )
        display(control, ipywidgets.interactive_output(partial(self._draw, show), {"n": control}))

    def _draw(self, show: Callable[[int], object], n: int) -> None:
        """The picture is for fun, so a missing answer must not stop "Run All Cells"."""
        before = set(pyplot.get_fignums())
        try:
            with time_limit(PICTURE_SECONDS, "this picture"):
                show(n)
        except (Stopped, *STUDENT_ERRORS) as error:
            for number in set(pyplot.get_fignums()) - before:
                pyplot.close(number)
            cause = error if isinstance(error, Stopped) else explain(error, self._namespace)
            headline = "not drawn. It uses your answers above, so finish those first."
            display(Feedback((Card("picture", "waiting", headline, note=f"Drawing it {cause}"),)))

    def _card(self, question: str) -> Card:
        if self._questions[question]:
            return Card(question, "waiting", "a written answer, which your TA will read.")
        checks = [check for check in self._checks if check.question == question]
        probe = Inspector(self._namespace, RECURSION_LIMIT, partial(time_limit, CALL_SECONDS))
        try:
            with capture_output():
                verdict = run_checks(checks, Judging(probe, 0, DRAW_SECONDS, CALL_SECONDS))
        except Exception as error:
            note = f"Please tell your instructor: {type(error).__name__}: {error}"
            return Card(question, "fault", "the check itself broke, not your answer.", note=note)
        if verdict.cause == "stub":
            note = "Replace the `...` with your answer, run that cell, then run this check again."
            return Card(question, "waiting", "not attempted yet.", note=note)
        if verdict.passed:
            return Card(question, "passed", "passes these checks.", verdict.checks)
        return Card(question, "failed", "not right yet.", verdict.checks)
