"""Time the review's pages and marks for two sizes of class.

Each class has a real `smac review`. A mark is saved before every round of pages, so the tables are
being written in the background all the while. The classes are made up.
"""

import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from autograder.classroom.results.marks import open_marks
from autograder.grading.result import Attention, CellResult, Doubt
from benchmarks.timing import SMAC, Rows
from tests.classroom.review.made_up import coded, hand_in, plain, written

CELLS = tuple(CellResult(at, f"total = sum(range({at}))\nprint(total)") for at in range(1, 21))
DOUBT = Doubt("missing_package", "seaborn", "It is not installed.", "import seaborn", 0)
DOUBTFUL = replace(coded(0), score=None, outcome="needs_review", doubt=DOUBT)
SHARED = "I do not know."


def write_results(folder: Path, size: int) -> None:
    """One in ten has a doubt, one in ten gave the same answer, and a third are marked already."""
    answers = {
        plain(f"made-up-{at:05}"): written(f"It adds {at} terms." if at % 10 else SHARED)
        for at in range(size)
    }
    work = {
        who: [DOUBTFUL if at % 10 == 1 else coded(at % 5), answer]
        for at, (who, answer) in enumerate(answers.items())
    }
    hand_in(folder, work, cells=CELLS, attention=(Attention("limit", "It ran out of time."),))
    with open_marks(folder, write=True) as book:
        for who, answer in list(answers.items())[::3]:
            if answer.answer != SHARED:
                book.give((who.key, "sums"), answer, attempt="", score=1, revision=0)


class Marker:
    """Asks as a page does, and keeps how long each kind of request took."""

    def __init__(self, connection: HTTPConnection, token: str) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._connection, self._token = connection, token

    def ask(self, what: str, path: str, body: object = None) -> str:
        headers = {"Content-Type": "application/json", "Cookie": "smac-marker=Tess"}
        address = f"{path}{'&' if '?' in path else '?'}{self._token}"
        start = time.perf_counter()
        self._connection.request(
            "POST" if body else "GET", address, json.dumps(body) if body else None, headers
        )
        response = self._connection.getresponse()
        text = response.read().decode()
        self.seconds[what].append(time.perf_counter() - start)
        assert response.status == 200, text
        return text

    def save(self, what: str, answer: dict[str, Any], score: float) -> None:
        mark = {**answer, "score": score, "comment": "Say why.", "together": True}
        assert json.loads(self.ask(what, "/marks", mark))["saved"]

    def look(self, what: str, page: str, move: str | int) -> dict[str, Any]:
        queue = re.findall(r'id="queue" data-id="(\w+)"', page)[0]
        reply = self.ask(what, f"/queues/{queue}", {"tab": "one", "move": move})
        return dict(json.loads(reply)["answer"])

    def one_round(self, turn: int) -> None:
        page = self.ask("The marking page", "/mark/sums/why")
        answer = self.look("The next answer", page, turn + 1)
        self.save("Saving a mark", answer, 2)
        doubts = re.findall(r"/doubts/\w+", self.ask("The overview", "/"))[0]
        self.look("The next doubt", self.ask("A cause of doubts", doubts), "unmarked")
        self.ask("The list of students", "/students/sums?page=3")
        self.ask("Searching that list", "/students/sums?search=d")
        own = f"/students/sums/{answer['student']}"
        self.ask("A student's page", own)
        self.ask("The whole notebook", f"{own}/notebook/why")

    def mark_shared(self, turn: int) -> None:
        answer = self.look("", self.ask("", "/mark/sums/why"), 0)
        self.save("Saving one mark for a tenth of the class", answer, turn % 2)


@contextmanager
def reviewing(folder: Path, options: list[str]) -> Iterator[Marker]:
    start = time.perf_counter()
    command = [str(SMAC), "review", str(folder), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = urlsplit(next(line.strip() for line in server.stdout if "http://" in line))
            with closing(HTTPConnection(url.netloc)) as connection:
                marker = Marker(connection, url.query)
                marker.seconds["Starting `smac review`"].append(time.perf_counter() - start)
                yield marker
        finally:
            server.terminate()


def medians(size: int, rounds: int, options: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        write_results(Path(scratch), size)
        with reviewing(Path(scratch), options) as marker:
            for turn in range(rounds):
                marker.one_round(turn)
            for turn in range(3):
                marker.mark_shared(turn)
    return {what: statistics.median(times) for what, times in marker.seconds.items() if what}


def review(large: int, rounds: int, options: list[str]) -> Rows:
    small = large // 10
    few, many = (medians(size, rounds, options) for size in (small, large))
    for what, first in few.items():
        times = f"{first * 1000:.1f} ms and {many[what] * 1000:.1f} ms"
        yield (
            f"{what}, {small:,} and {large:,} students",
            f"{times}: {many[what] / first:.1f} times",
        )
