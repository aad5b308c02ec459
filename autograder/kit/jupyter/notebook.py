"""The `grader` of a handout. It runs the public checks in the student's own kernel."""

import importlib
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output
from matplotlib import pyplot

from ..answers import Judging
from ..checks import run_checks
from ..inspection.crashes import explain
from ..inspection.inspector import STUDENT_ERRORS, Inspector
from ..inspection.source import Namespace, parse, with_helpers
from ..names import find_read, is_stub
from ..protocol import Limit, Stopped
from .alarm import time_limit
from .cards import (
    Card,
    Feedback,
    RequestedHint,
    Task,
    make_answer_card,
    make_by_hand_card,
    name_cells,
    read_tasks,
    summarise_cards,
)
from .runs import GOING_AWAY, CellRun, run_log

Show = Callable[[int], object]
PICTURE_SECONDS = 20
CALL_SECONDS = 4
DRAW_SECONDS = 2
# Deep enough for the public checks, and safe on a small stack.
RECURSION_LIMIT = 3000
SAME_AGAIN = (
    "This is the same answer as at your last check. Did you run its cell again after you changed "
    "it? Click in that cell and press Shift+Enter."
)
CHANGED_LATER = (
    "`{}` changes the same variable. If you have gone past this question, run the cells again from "
    "the top, down to this question's own check."
)


class Notebook:
    def __init__(self, assignment: str) -> None:
        self._tasks = read_tasks(importlib.import_module(f"selfcheck.public.{assignment}"))
        self._namespace = sys._getframe(1).f_globals
        self._log = run_log(get_ipython())
        self._log.on_error = self._after_error
        # For each question, the runs that its answer came from, and those that failed its check.
        self._judged: dict[str, list[CellRun]] = {}
        self._failed: dict[str, list[CellRun]] = {}
        # The cells that failed only for want of an answer, with the answers that each waits for.
        self._waiting: dict[CellRun, list[str]] = {}
        self._earlier = set(self._log.runs)
        # For each question, the last cell that drew something just before its check.
        self._drawn_before: dict[str, CellRun] = {}
        # For each question whose variable a later one changes, its own last check, if it passed.
        self._in_place: dict[str, Card] = {}

    def check(self, question: str) -> Feedback:
        """Check one answer."""
        if question not in self._tasks:
            return self._refuse_unknown(question)
        task = self._tasks[question]
        for run in self._log.runs[-1:]:
            if run.figures and not run.cell_id.startswith("answer-"):
                self._drawn_before[question] = run
        card, failed_before = self._make_card(task), self._failed.pop(question, None)
        self._in_place.pop(question, None)
        if task.changed_by and card.state not in ("failed", "waiting"):
            self._in_place[question] = card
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
        cards = [self._make_card(task) for task in tasks]
        cards = [self._in_place.get(c.question, c) if c.state == "failed" else c for c in cards]
        lines = summarise_cards(tasks, cards)
        # Run All goes on past a given cell that fails, so its error is easily missed.
        told = {*self._earlier, *self._waiting, *(r for rs in self._judged.values() for r in rs)}
        if errors := [run for run in self._log.find_passed_errors() if run not in told]:
            lines.append(f"There was also an error in {name_cells(errors[-5:])}.")
        return Feedback(tuple(map(_shorten_card, cards)), tuple(lines))

    def hint(self, question: str) -> Feedback | RequestedHint:
        """Show a question's hint. It costs nothing."""
        if question not in self._tasks:
            return self._refuse_unknown(question)
        if hint := self._tasks[question].hint:
            return RequestedHint(question, hint.strip())
        headline = "has no hint of its own. Look again at the example above it."
        return Feedback((Card(question, "hint", headline),))

    def slider(self, show: Show, values: Sequence[int], start: int) -> None:
        """Call `show` with the value on a slider or, without ipywidgets, once with `start`."""
        draw = partial(_draw, show, self._namespace)
        try:
            import ipywidgets
        except ImportError:
            print(f"The slider needs the ipywidgets package. Here is the picture for {start:,}.")
            draw(start)
            return
        control = ipywidgets.SelectionSlider(
            options=list(values), value=start, description="n", continuous_update=False
        )
        display(control, ipywidgets.interactive_output(draw, {"n": control}))

    def _refuse_unknown(self, question: object) -> Feedback:
        note = f"This notebook has {', '.join(f'`{name}`' for name in self._tasks)}."
        if not isinstance(question, str):
            question, note = "grader", f"Put the question's name in quotes. {note}"
        return Feedback((Card(question, "fault", "no such question.", notes=(note,)),))

    def _make_card(self, task: Task) -> Card:
        card = make_by_hand_card(task) if task.written else self._judge(task)
        if task.changed_by and card.state == "failed":
            card = replace(card, notes=(*card.notes, CHANGED_LATER.format(task.changed_by)))
        return replace(card, label=task.label)

    def _judge(self, task: Task) -> Card:
        # A check may share its cell with the answer, whose warning then belongs to that cell.
        heard_before, self._log.outdated = self._log.outdated, ""
        probe = Inspector(self._namespace, RECURSION_LIMIT, _watch, self._find_figures(task.name))
        judging = Judging(probe, 0, DRAW_SECONDS, CALL_SECONDS)
        try:
            with capture_output():
                verdict = run_checks(task.checks, judging)
        except Exception as error:
            note = f"Please tell your instructor: {type(error).__name__}: {error}"
            headline = "the check itself broke, not your answer."
            return Card(task.name, "fault", headline, notes=(note,))
        finally:
            outdated, self._log.outdated = self._log.outdated, heard_before
        names = set(judging.found).union(*(check.live.names for check in task.checks if check.live))
        for name in sorted(names):
            helpers = with_helpers(self._namespace.get(name), self._namespace)
            names |= {getattr(node, "name", name) for _, node in helpers}
        runs = self._judged[task.name] = self._log.find_runs_behind(task.name, names)
        # A loop that can't end is wrong. Any other code that runs out of time may only be slow.
        may_end = verdict.limit is Limit.TIME and not any(
            "endless" in probe.slips(name) for name in names
        )
        return make_answer_card(task, verdict, runs, names, outdated, may_end)

    def _find_figures(self, question: str) -> list[Any]:
        """Find the figures of a question's own cells or, if it ran later, of the cell in their place."""
        own = [run for run in self._log.runs if run.holds_answer_to(question)]
        other = self._drawn_before.get(question)
        is_later = other and all(run.number < other.number for run in own)
        runs = [other] if other and is_later else own
        # With the check in the same cell, its figure is still open.
        still_open = [pyplot.figure(number) for number in pyplot.get_fignums()]
        return still_open or [figure for run in runs for figure in run.figures]

    def _after_error(self, run: CellRun, result: Any) -> None:
        """Say so when a cell fails only because an answer that it uses is not written yet."""
        if not run.crash or not isinstance(result.error_in_exec, Exception):
            return
        if missing := run.crash.missing_name:
            # Most are the student's own typos. The rest were to be set by a cell that waits.
            waits = (
                answers for waiting, answers in self._waiting.items() if missing in waiting.unset
            )
            wanted = next(waits, [])
        else:
            wanted = _find_stubs(find_read(parse(run.source)), self._namespace)
        if wanted:
            self._waiting[run] = wanted
            listed = ", ".join(f"`{name}`" for name in wanted)
            headline = f"it needs {listed}. Run it again once you have replaced the `...` there."
            display(Feedback((Card("This cell", "waiting", headline),)))
            # The error stays on the page. This only lets Run All go on where, as in Colab, the
            # tag that the build gives such a cell means nothing.
            result.error_in_exec = None


@contextmanager
def _watch() -> Iterator[None]:
    """Limit one call of the student's code, and let its warnings of outdated features be heard."""
    for category in GOING_AWAY:
        warnings.simplefilter("default", category)
    with time_limit(CALL_SECONDS):
        yield


def _shorten_card(card: Card) -> Card:
    """Leave out a card's detail, unless something is left to mend."""
    if card.state in ("passed", "form", "waiting"):
        notes = tuple(note for note in card.notes if note != card.routine)
        return replace(card, checks=(), notes=notes)
    return card


def _draw(show: Show, namespace: Namespace, n: int) -> None:
    """Draw the picture for one value. Nothing that goes wrong here may stop "Run All Cells"."""
    before, show_figures = set(pyplot.get_fignums()), pyplot.show
    # A `plt.show()` in the student's function would end the figure before it has its title.
    pyplot.show = lambda *args, **kwargs: None
    try:
        with time_limit(PICTURE_SECONDS):
            show(n)
    except (Stopped, *STUDENT_ERRORS) as error:
        for number in set(pyplot.get_fignums()) - before:
            pyplot.close(number)
        display(Feedback((_explain_not_drawn(error, show, namespace, n),)))
    else:
        show_figures()
    finally:
        pyplot.show = show_figures


def _explain_not_drawn(error: BaseException, show: Show, namespace: Namespace, n: int) -> Card:
    if isinstance(error, Stopped):
        headline = f"not drawn, since it takes more than {PICTURE_SECONDS:g} s for {n:,}."
        note = "Choose a smaller number. A right answer can be this slow: its check has the say."
        return Card("picture", "waiting", headline, notes=(note,))
    used = {name for _, node in with_helpers(show, namespace) for name in find_read(node)}
    if _find_stubs(used, namespace):
        headline = "not drawn. It uses your answers above, so finish those first."
        return Card("picture", "waiting", headline)
    crash = explain(error, namespace)
    return Card("picture", "waiting", f"not drawn. Drawing it {crash} {crash.hint}".strip())


def _find_stubs(names: set[str], namespace: Namespace) -> list[str]:
    """Find what is still `...` among these names, and among all that their functions use."""
    helpers = [node for name in names for _, node in with_helpers(namespace.get(name), namespace)]
    blank = {name for name in names.union(*map(find_read, helpers)) if namespace.get(name) is ...}
    return sorted(blank | {getattr(node, "name", "") for node in helpers if is_stub(node)})
