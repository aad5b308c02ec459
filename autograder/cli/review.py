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
        typer.Option(
            metavar="N", min=0, max=65535, help="The port.", show_default="the last, or a free one"
        ),
    ] = 0,
    url: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address at which a proxy serves the review.")
    ] = "",
    host: Annotated[
        str, typer.Option(metavar="IP", help="Where to listen, such as 0.0.0.0 in a container.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    hide_names: Annotated[
        bool, typer.Option("--hide-names", help="Hide students' names from every marker.")
    ] = False,
) -> None:
    """Mark answers, settle doubts and override scores in a browser, alone or as a team."""
    from autograder.classroom.review.app import serve

    def announce(link: str) -> None:
        console.print(f"Review {folder} at\n\n  {link}\n")
        console.print("This link is yours. Invite other markers under Team.")
        console.print("Marks are saved at once. Ctrl+C stops.")
        if browser:
            # In a thread, since a browser in the terminal does not return.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    # A plain `kill` then ends the server as Ctrl+C does, with the tables up to date.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with plain_errors():
        serve(folder, announce, host=host, port=port, url=url, hide_names=hide_names)
