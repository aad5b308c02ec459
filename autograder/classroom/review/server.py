"""Serve the review page on loopback."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.store import open_store
from autograder.classroom.review.app import LARGEST_REQUEST, make_app
from autograder.classroom.review.publisher import Publisher, writing_aside
from autograder.classroom.term.catching_up import settle_if_behind
from autograder.errors import UserError

LOOPBACK = "127.0.0.1"
THREADS = 8
# A browser keeps up to six open.
MOST_CONNECTIONS = 500


@contextmanager
def serving(folder: Path, port: int, *, hide_names: bool = False) -> Iterator[str]:
    """Serve until the block ends, and give the address with its token."""
    with open_store(folder) as store:
        read_marks(folder, "")  # a newer format is refused here, and not page by page
        settle_if_behind(store)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"Port {port} can't be used: {cause}. Leave out --port.") from None
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    with listener, writing_aside() as write, Publisher(folder, write=write) as publisher:
        app = make_app(folder, token, publisher, hide_names=hide_names)
        with running(app, listener), suppress(KeyboardInterrupt):
            yield f"http://{LOOPBACK}:{port}/?token={token}"


@contextmanager
def running(app: Flask, listener: socket.socket) -> Iterator[None]:
    # It warns whenever a request has to wait, which would bury the address.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=THREADS,
        connection_limit=MOST_CONNECTIONS,
        max_request_body_size=2 * LARGEST_REQUEST,
        asyncore_use_poll=True,
    )
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()  # a mark that is being saved is finished first
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()
