"""A picture that is drawn from the student's answers, for a number that they choose."""

from collections.abc import Callable, Sequence
from functools import partial

from IPython.display import display
from matplotlib import pyplot

from ..inspection.crashes import explain
from ..inspection.inspector import STUDENT_ERRORS
from ..inspection.source import Namespace
from ..protocol.probe import Stopped
from .alarm import time_limit
from .display import Card, Feedback
from .unfinished import unfinished_in_function

PICTURE_SECONDS = 20
Show = Callable[[int], object]


def show_slider(show: Show, values: Sequence[int], start: int, namespace: Namespace) -> None:
    draw = partial(_draw, show, namespace)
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


def _draw(show: Show, namespace: Namespace, n: int) -> None:
    """The picture is for fun, so nothing that goes wrong here may stop "Run All Cells"."""
    before, show_figures = set(pyplot.get_fignums()), pyplot.show
    # A `plt.show()` in the student's function would end the figure before it has its title.
    pyplot.show = lambda *args, **kwargs: None
    try:
        with time_limit(PICTURE_SECONDS):
            show(n)
    except (Stopped, *STUDENT_ERRORS) as error:
        for number in set(pyplot.get_fignums()) - before:
            pyplot.close(number)
        display(Feedback((_not_drawn(error, show, namespace, n),)))
    else:
        show_figures()
    finally:
        pyplot.show = show_figures


def _not_drawn(error: BaseException, show: Show, namespace: Namespace, n: int) -> Card:
    if isinstance(error, Stopped):
        headline = f"not drawn, since it takes more than {PICTURE_SECONDS:g} s for {n:,}."
        note = "Choose a smaller number. A right answer can be this slow: its check has the say."
        return Card("picture", "waiting", headline, notes=(note,))
    if unfinished_in_function(show, namespace):
        headline = "not drawn. It uses your answers above, so finish those first."
        return Card("picture", "waiting", headline)
    crash = explain(error, namespace)
    return Card("picture", "waiting", f"not drawn. Drawing it {crash} {crash.hint}".strip())
