"""Whole messages over a socket, each with its length in front."""

import select
import socket
from collections.abc import Callable
from typing import Any

from autograder.sandbox.wire.codec import MAX_BYTES, BadMessage, decode, decode_from_grader, encode

HEADER_BYTES = 4
TICK_MILLISECONDS = 40


class Channel:
    """The student's end: it simply waits."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def send(self, message: Any) -> None:
        data = encode(message)
        unsent = memoryview(len(data).to_bytes(HEADER_BYTES) + data)
        while unsent:
            self._wait(select.POLLOUT)
            unsent = unsent[self.connection.send(unsent) :]

    def receive(self) -> Any:
        return decode_from_grader(self._read(int.from_bytes(self._read(HEADER_BYTES))))

    def _read(self, length: int) -> bytes:
        data = bytearray()
        while len(data) < length:
            self._wait(select.POLLIN)
            chunk = self.connection.recv(min(length - len(data), 2**20))
            if not chunk:
                raise EOFError
            data += chunk
        return bytes(data)

    def _wait(self, event: int) -> None:
        pass


class WatchedChannel(Channel):
    """The grader's end: while it waits it calls `watch`, which raises when a limit is passed."""

    def __init__(self, connection: socket.socket, watch: Callable[[], None]) -> None:
        super().__init__(connection)
        connection.setblocking(False)
        self._watch = watch
        self._poller = select.poll()

    def receive(self) -> Any:
        length = int.from_bytes(self._read(HEADER_BYTES))
        if length > MAX_BYTES:
            raise BadMessage("too large")
        return decode(self._read(length))

    def _wait(self, event: int) -> None:
        self._poller.register(self.connection, event)
        # Before each wait, so that a trickle of bytes is timed too; but not when bytes are ready,
        # since then it is the student's process that has been waiting.
        timeout = 0
        while not self._poller.poll(timeout):
            self._watch()
            timeout = TICK_MILLISECONDS
