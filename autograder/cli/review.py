"""`smac review`"""

import signal
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console, plain_errors


def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of `smac grade`.")],
    port: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=65535, help="The port.", show_default="a free one"),
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    hide_names: Annotated[
        bool, typer.Option("--hide-names", help="Hide students' names from every marker.")
    ] = False,
) -> None:
    """Mark answers, settle doubts and override scores, on a page that only this machine can reach."""
    from autograder.classroom.review.server import serving

    # A plain `kill` then ends the server as Ctrl+C does, with the tables up to date.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with plain_errors(), serving(folder, port, hide_names=hide_names) as url:
        console.print(f"Review {folder} at\n\n  {url}\n\nMarks are saved at once. Ctrl+C stops.")
        if browser:
            # In a thread, since a browser in the terminal does not return.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        threading.Event().wait()
