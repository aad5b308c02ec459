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

from autograder.classroom.publish import publish
from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.store import open_store
from autograder.grading.result import CellResult, Doubt
from autograder.grading.result import Notice as Attention
from benchmarks.timing import SMAC, Rows
from tests.classroom.review.made_up import coded, hand_in, plain, written

CELLS = tuple(CellResult(at, f"total = sum(range({at}))\nprint(total)") for at in range(1, 21))
DOUBT = Doubt("missing_package", "seaborn", "It is not installed.", "import seaborn", 0)
DOUBTFUL = replace(coded(0), score=None, outcome="needs_review", doubt=DOUBT)
SHARED = "I do not know."
SITTINGS = 4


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
        self.ask("Their feedback", f"{own}/feedback")
        self.ask("Their attempts", f"/attempts/{answer['student']}")
        self.ask("What needs attention", "/attention/limit?page=2")
        self.ask("The likely copies, again", "/copies/sums")
        self.ask("The report", "/report")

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


def time_rounds(folder: Path, rounds: int, options: list[str]) -> dict[str, list[float]]:
    with reviewing(folder, options) as marker:
        marker.ask("Comparing the class for likely copies", "/copies/sums")
        for turn in range(rounds):
            marker.one_round(turn)
            if turn % 3 == 0:
                marker.mark_shared(turn)
    return marker.seconds


def review(large: int, rounds: int, options: list[str]) -> Rows:
    small = large // 10
    seconds: dict[int, dict[str, list[float]]] = {it: defaultdict(list) for it in (small, large)}
    with tempfile.TemporaryDirectory() as scratch:
        for size in seconds:
            write_results(Path(scratch, str(size)), size)
            with open_store(Path(scratch, str(size))) as store:
                publish(store)
        # The classes take turns, so that a change in the machine's speed strikes both.
        for size in [small, large] * SITTINGS:
            found = time_rounds(Path(scratch, str(size)), -(-rounds // SITTINGS), options)
            for what, times in found.items():
                seconds[size][what] += times
    few, many = (
        {what: statistics.median(times) for what, times in seconds[size].items() if what}
        for size in seconds
    )
    for what, first in few.items():
        times = f"{first * 1000:.1f} ms and {many[what] * 1000:.1f} ms"
        yield (
            f"{what}, {small:,} and {large:,} students",
            f"{times}: {many[what] / first:.1f} times",
        )
