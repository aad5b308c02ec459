"""Time the review's pages and marks for two sizes of class.

Each class has a real `smac review`. A mark is saved before every round of pages, so the tables are
being written in the background all the while. The classes are made up.
"""

import html
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from autograder.classroom.copies import describe_work
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.grades import apply_policy, transaction
from autograder.classroom.gradebook.marks import Marking
from autograder.classroom.gradebook.sheets import read_sheet, read_sheets
from autograder.classroom.pages.names import code_name
from autograder.classroom.publish import publish
from autograder.grading.result import CellResult, Doubt, Notice
from autograder.notebooks.cells import read_notebook
from autograder.workers import available_cores
from benchmarks.timing import Rows
from tests.classroom.review.conftest import reviewing
from tests.classroom.review.made_up import WHY, coded, hand_in, plain, renamed, written
from tests.support import ROOT

CELLS = tuple(CellResult(at, f"total = sum(range({at}))\nprint(total)") for at in range(1, 21))
DOUBT = Doubt("missing_package", "seaborn", "It is not installed.", "import seaborn", 0)
DOUBTFUL = replace(coded(0), score=None, outcome="needs_review", doubt=DOUBT)
WRONG = [replace(coded(score), mistake=f"slip {score}") for score in range(4)]
SHARED = "I do not know."


def write_results(folder: Path, size: int, weeks: int) -> None:
    """One in ten has a doubt, one in ten gave the same answer, and a third are marked already."""
    answers = {
        plain(f"made-up-{at:05}"): written(f"It adds {at} terms." if at % 10 else SHARED)
        for at in range(size)
    }
    work = {
        who: [DOUBTFUL if at % 10 == 1 else WRONG[at % 4], answer]
        for at, (who, answer) in enumerate(answers.items())
    }
    hand_in(folder, work, cells=CELLS, attention=(Notice("limit", "It ran out of time."),))
    for week in range(1, weeks):
        done = {who: [WRONG[(at + week) % 4], written("")] for at, who in enumerate(answers)}
        hand_in(folder, done, renamed(f"week{week}", f"Week {week}"), position=week)
    with open_gradebook(folder) as book, transaction(book):
        apply_policy(book)
        # As grading would, store what the search for copies compares.
        saved = read_notebook("sums.ipynb", (ROOT / "assignments/gauss_sums.ipynb").read_bytes())
        for sheet in read_sheets(book, assignment="sums"):
            traits = describe_work(sheet.result, saved)
            book.save("traits", work=sheet.submission.attempt.work, json=traits)
        query = "SELECT student FROM scores WHERE question = 'why' AND assignment = 'sums'"
        for (student,) in sorted(map(tuple, book.run(query)))[::3]:
            if not student.endswith("0"):
                now = read_sheet(book, student, "sums").find_score("why")
                Marking(book, "sums", WHY).give_mark(student, now, 1)
    with open_gradebook(folder) as book:
        publish(book, jobs=available_cores())


class Marker:
    """Asks as a browser does, and keeps how long each kind of request took."""

    def __init__(self, connection: HTTPConnection, token: str) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._connection, self._headers = connection, {}
        self.ask("", f"./?{token}")

    def ask(self, what: str, address: str, form: dict[str, str] | None = None) -> str:
        """Give the page, or the address that the reply leads to."""
        headers = self._headers | {"Content-Type": "application/x-www-form-urlencoded"}
        start = time.perf_counter()
        self._connection.request(
            "POST" if form else "GET", address[1:], urlencode(form or {}), headers
        )
        response = self._connection.getresponse()
        text = response.read().decode()
        self.seconds[what].append(time.perf_counter() - start)
        assert response.status in (200, 303), text
        if cookie := response.getheader("Set-Cookie"):
            self._headers = {"Cookie": cookie.partition(";")[0]}
        return response.getheader("Location") or text

    def save(self, what: str, address: str, score: float) -> str:
        page = self.ask("The marking page", address).partition('id="marking"')[2]
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
        return self.ask(what, address, fields | {"score": str(score), "comment": "Say why."})

    def one_round(self, answer: str) -> str:
        """Mark an answer and open each kind of page. Give the address of the next answer."""
        following = self.ask("Finding the next answer", self.save("Saving a mark", answer, 2))
        doubts = re.findall(r'"(\./next\?doubt=\w+)"', self.ask("The overview", "./"))[0]
        self.ask("A doubt", self.ask("Finding the next doubt", html.unescape(doubts)))
        self.ask("The table of the term, by total", "./students?sort=total&page=3")
        self.ask("Searching the class", "./students?search=d")
        self.ask("An assignment's table", "./students?assignment=sums&page=3")
        own = urlsplit(answer).query
        self.ask("A student's page", f"./student?{own}")
        self.ask("The whole notebook", f"./notebook?{own}")
        self.ask("Their feedback", f"./feedback?{own}")
        self.ask("Their attempts", f"./attempts?{own}")
        self.ask("What needs attention", "./notices?kind=limit&page=2")
        self.ask("The likely copies, again", "./copies?assignment=sums")
        self.ask("The mistakes", "./mistakes?assignment=sums")
        self.ask("The week", "./week")
        self.ask("The report", "./report")
        return following


@contextmanager
def marking(folder: Path, options: list[str]) -> Iterator[Marker]:
    start = time.perf_counter()
    with (
        reviewing(folder, *options) as link,
        closing(HTTPConnection(urlsplit(link).netloc)) as connection,
    ):
        marker = Marker(connection, urlsplit(link).query)
        marker.seconds["Starting `smac review`"].append(time.perf_counter() - start)
        yield marker


def time_rounds(folder: Path, rounds: int, options: list[str]) -> dict[str, list[float]]:
    with marking(folder, options) as marker:
        marker.ask("Comparing the class for likely copies", "./copies?assignment=sums")
        answer = marker.ask("", "./next?assignment=sums&question=why&after=0")
        shared = f"./mark?assignment=sums&question=why&id={code_name('made-up-00000')}"
        for turn in range(rounds):
            answer = marker.one_round(answer)
            if turn % 3 == 0:
                marker.save("Saving one mark for a tenth of the class", shared, turn % 2)
    return marker.seconds


def review(large: int, weeks: int, rounds: int, options: list[str]) -> Rows:
    small, seconds = large // 10, {}
    for size in (small, large):
        with tempfile.TemporaryDirectory() as scratch:
            write_results(Path(scratch), size, weeks)
            seconds[size] = time_rounds(Path(scratch), rounds, options)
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
