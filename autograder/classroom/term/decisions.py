"""What the TAs have decided, in `decisions.sqlite`. Like marks, nothing can rebuild it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

from autograder.classroom.results.database import open_database
from autograder.classroom.results.records import Attempt

FILE_NAME = "decisions.sqlite"
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS decisions (
    kind TEXT, student TEXT, subject TEXT, value TEXT, made REAL,
    PRIMARY KEY (kind, student, subject));
"""
DecisionKind = Literal["choice", "stray", "join", "apart", "split", "together"]


@dataclass(frozen=True)
class Decision:
    """
    | kind     | student                 | subject            | value                |
    |----------|-------------------------|--------------------|----------------------|
    | choice   | a student, or a group   | an assignment      | the attempt's id     |
    | stray    | the name it came under  | the attempt's id   | `accept`, `dismiss`  |
    | join     | the name that goes      |                    | the name that stays  |
    | apart    | one student             | the other          |                      |
    | split    | the name it came under  | a folder or zip    | the new student      |
    | together | the name it came under  | a folder or zip    |                      |
    """

    kind: DecisionKind
    student: str
    subject: str = ""
    value: str = ""
    # In seconds since 1970.
    made: float = 0


class Decisions:
    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self.all = tuple(decisions)
        self._by_key = {(each.kind, each.student, each.subject): each for each in self.all}
        self._givers: dict[str, set[str]] = defaultdict(set)
        for each in self.all:
            if each.kind in ("join", "split"):
                self._givers[each.value].add(each.student)

    def get(self, kind: DecisionKind, student: str, subject: str = "") -> Decision | None:
        return self._by_key.get((kind, student, subject))

    def joined(self, student: str) -> str:
        """The name that a student goes by now."""
        while join := self.get("join", student):
            student = join.value
        return student

    def owner(self, attempt: Attempt) -> str:
        split = None if attempt.lms else self.get("split", attempt.student, attempt.place)
        return self.joined(split.value if split else attempt.student)

    def sources(self, student: str) -> set[str]:
        """The names that this student's attempts may have come under."""
        found, pending = set(), [student]
        while pending:
            found.add(name := pending.pop())
            pending += self._givers.get(name, set()) - found
        return found


def read_decisions(folder: Path) -> Decisions:
    if not (folder / FILE_NAME).exists():
        return Decisions()
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database:
        rows = database.execute("SELECT * FROM decisions ORDER BY made")
        return Decisions(Decision(*row) for row in rows)


def save_decision(folder: Path, decision: Decision) -> None:
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database, database:
        database.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", astuple(decision))


def drop_decision(folder: Path, decision: Decision) -> None:
    query = "DELETE FROM decisions WHERE kind = ? AND student = ? AND subject = ?"
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database, database:
        database.execute(query, astuple(decision)[:3])
