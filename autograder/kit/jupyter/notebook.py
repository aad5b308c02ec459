"""The `grader` of a handout. It runs the public checks in the student's own kernel."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output

from ..core.checks import run_checks
from ..core.student import Judging
from ..inspection.inspector import Inspector
from ..inspection.source import with_helpers
from .alarm import time_limit
from .cards import answer_card, by_hand_card, cell_numbers, summary
from .display import Card, Feedback, RequestedHint
from .outdated import listening
from .questions import Task, tasks_in
from .runs import CellRun, run_log
from .slider import Show, show_slider
from .unfinished import unfinished_in_cell

CALL_SECONDS = 4
DRAW_SECONDS = 2
# Deep enough for the public checks, and safe on a small stack.
RECURSION_LIMIT = 3000
SAME_AGAIN = (
    "This is the same answer as at your last check. Did you run its cell again after you changed "
    "it? Click in that cell and press Shift+Enter."
)


class Notebook:
    def __init__(self, assignment: str) -> None:
        self._tasks = tasks_in(importlib.import_module(f"selfcheck.public.{assignment}"))
        self._namespace = sys._getframe(1).f_globals
        self._log = run_log(get_ipython())
        self._log.on_error = self._after_error
        # For each question, the runs that its answer came from, and those that failed its check.
        self._judged: dict[str, list[CellRun]] = {}
        self._failed: dict[str, list[CellRun]] = {}
        # The cells that failed only for want of an answer, with the answers that each waits for.
        self._waiting: dict[CellRun, list[str]] = {}
        self._earlier = set(self._log.runs)

    def check(self, question: str) -> Feedback:
        """Check one answer."""
        if question not in self._tasks:
            return self._no_such(question)
        task = self._tasks[question]
        card, failed_before = self._card(task), self._failed.pop(question, None)
        if card.state == "failed":
            self._failed[question] = self._judged[question]
            if failed_before == self._judged[question]:
                card = replace(card, notes=(*card.notes, SAME_AGAIN))
        if task.hint and card.state in ("failed", "waiting"):
            offer = f'For a hint, run `grader.hint("{question}")`.'
            card = replace(card, notes=(*card.notes, offer))
        return Feedback((card,))

    def check_all(self) -> Feedback:
        """Check every answer."""
        tasks = list(self._tasks.values())
        cards = [self._card(task) for task in tasks]
        lines = summary(tasks, cards)
        # Run All goes on past a given cell that fails, so its error is easily missed.
        told = {*self._earlier, *self._waiting, *(r for rs in self._judged.values() for r in rs)}
        if errors := [run for run in self._log.runs if run.crash and run not in told]:
            lines.append(f"There was also an error in {cell_numbers(errors[-5:])}.")
        return Feedback(tuple(map(_brief, cards)), tuple(lines))

    def hint(self, question: str) -> Feedback | RequestedHint:
        """Show a question's hint. It costs nothing."""
        if question not in self._tasks:
            return self._no_such(question)
        if hint := self._tasks[question].hint:
            return RequestedHint(question, hint.strip())
        headline = "has no hint of its own. Look again at the example above it."
        return Feedback((Card(question, "hint", headline),))

    def slider(self, show: Show, values: Sequence[int], start: int) -> None:
        """Call `show` with the value on a slider or, without ipywidgets, once with `start`."""
        show_slider(show, values, start, self._namespace)

    def _no_such(self, question: object) -> Feedback:
        note = f"This notebook has {', '.join(f'`{name}`' for name in self._tasks)}."
        if not isinstance(question, str):
            question, note = "grader", f"Put the question's name in quotes. {note}"
        return Feedback((Card(question, "fault", "no such question.", notes=(note,)),))

    def _card(self, task: Task) -> Card:
        card = by_hand_card(task) if task.written else self._judge(task)
        return replace(card, label=task.label)

    def _judge(self, task: Task) -> Card:
        outdated: list[str] = []

        @contextmanager
        def watched() -> Iterator[None]:
            with listening(outdated), time_limit(CALL_SECONDS):
                yield

        probe = Inspector(self._namespace, RECURSION_LIMIT, watched)
        judging = Judging(probe, 0, DRAW_SECONDS, CALL_SECONDS)
        try:
            with capture_output():
                verdict = run_checks(task.checks, judging)
        except Exception as error:
            note = f"Please tell your instructor: {type(error).__name__}: {error}"
            headline = "the check itself broke, not your answer."
            return Card(task.name, "fault", headline, notes=(note,))
        names = set(judging.found).union(*(each.live.names for each in task.checks if each.live))
        for name in sorted(names):
            helpers = with_helpers(self._namespace.get(name), self._namespace)
            names |= {getattr(node, "name", name) for _, node in helpers}
        runs = self._judged[task.name] = self._log.behind(task.name, names)
        return answer_card(task, verdict, runs, names, "".join(outdated))

    def _after_error(self, run: CellRun, result: Any) -> None:
        """Say so when a cell fails only because an answer that it uses is not written yet."""
        if not run.crash or not isinstance(result.error_in_exec, Exception):
            return
        if missing := run.crash.missing_name:
            # Most are the student's own typos. The rest were to be set by a cell that waits.
            waits = (answers for each, answers in self._waiting.items() if missing in each.unset)
            wanted = next(waits, [])
        else:
            wanted = unfinished_in_cell(run.source, self._namespace)
        if wanted:
            self._waiting[run] = wanted
            listed = ", ".join(f"`{name}`" for name in wanted)
            headline = f"it needs {listed}. Run it again once you have replaced the `...` there."
            display(Feedback((Card("This cell", "waiting", headline),)))
            # The error stays on the page. This only lets Run All go on where, as in Colab, the
            # tag that the build gives such a cell means nothing.
            result.error_in_exec = None


def _brief(card: Card) -> Card:
    """In a list of all answers, only what is left to mend needs detail."""
    if card.state in ("passed", "form", "waiting"):
        notes = tuple(note for note in card.notes if note != card.routine)
        return replace(card, checks=(), notes=notes)
    return card
