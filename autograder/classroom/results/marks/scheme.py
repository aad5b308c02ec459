"""A question's rubric and reused comments. Every mark that uses one follows when it changes."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from autograder.classroom.results.marks.book import MarkBook, signed
from autograder.classroom.results.marks.formats import SLOTS
from autograder.classroom.results.marks.mark import Mark, Tick, storable, ticked_score
from autograder.classroom.results.records import AssignmentInfo
from autograder.course.question import Question
from autograder.errors import UserError

MOST_WITHOUT_SLOT = 20
MASTER = "The master's rubric"
OWN = "assignment = ? AND question = ?"
GONE = "Someone has just removed that. Look at the list again."


@dataclass(frozen=True)
class StoredItem:
    id: int
    text: str
    points: float
    # Its text and points as the master last had them; None for one that a TA added.
    master: tuple[str, float] | None


@dataclass(frozen=True)
class ReusedComment:
    id: int
    text: str
    # The mark that it was first given with. `met` is None if that score was typed.
    score: float
    met: list[int] | None
    # Which key gives it. It never changes; None if all keys were taken.
    slot: int | None


class Scheme:
    def __init__(self, book: MarkBook, assignment: str, question: Question) -> None:
        self._book, self._run, self._question = book, book.run, question
        self._own = (assignment, question.name)

    def items(self) -> list[StoredItem]:
        query = f"SELECT id, text, points, master FROM rubric WHERE {OWN} ORDER BY id"
        return [
            StoredItem(item, text, points, master and tuple(json.loads(master)))
            for item, text, points, master in self._run(query, self._own)
        ]

    def ticks(self, met: Collection[int]) -> tuple[Tick, ...]:
        items = self.items()
        if not set(met) <= {each.id for each in items}:
            raise UserError(GONE)
        return tuple(Tick(each.id, each.text, each.points, each.id in met) for each in items)

    def add_item(self, text: str, points: float) -> None:
        """Marks given so far neither meet nor miss it."""
        self._check(text, points)
        self._insert(text, points, None)

    def change_item(self, item: int, text: str, points: float, marker: str) -> None:
        self._check(text, points)
        self._change(item, storable(text.strip()), points, marker)

    def remove_item(self, item: int, marker: str) -> None:
        if any(each.id == item and each.master for each in self.items()):
            raise UserError("This item is in the master, so take it out there.")
        if not self._remove_unless_met(item, marker):
            raise UserError("This item is ticked in a mark, so it stays. It can be worth 0 points.")

    def follow_master(self) -> None:
        """Take over what has changed in the master since the last look, and keep the TAs' edits."""
        stored = {each.id: each.master for each in self.items() if each.master}
        new = []
        for wanted in ((each.text, each.points) for each in self._question.rubric):
            same = next((item for item, was in stored.items() if was[0] == wanted[0]), None)
            if same is None:
                new.append(wanted)
            elif stored.pop(same) != wanted:
                self._take_over(same, *wanted)
        if [points for _, points in stored.values()] == [points for _, points in new]:
            for reworded, wanted in zip(stored, new, strict=True):
                self._take_over(reworded, *wanted)
            return
        for item in stored:
            if not self._remove_unless_met(item, MASTER):
                self._run("UPDATE rubric SET master = NULL WHERE id = ?", (item,))
        for wanted in new:
            self._insert(*wanted, json.dumps(wanted))

    def comments(self) -> list[ReusedComment]:
        """Those with a key, and then the newest of the rest."""
        query = f"SELECT id, text, score, met, slot FROM comments WHERE {OWN} AND slot IS"
        rows = [
            *self._run(f"{query} NOT NULL ORDER BY slot", self._own),
            *self._run(f"{query} NULL ORDER BY id DESC LIMIT {MOST_WITHOUT_SLOT}", self._own),
        ]
        return [
            ReusedComment(comment, text, score, json.loads(met or "null"), slot)
            for comment, text, score, met, slot in rows
        ]

    def offer_comment(self, mark: Mark) -> None:
        """Keep a mark's comment for use again, under the first key that is free."""
        if not mark.comment:
            return
        free = set(range(SLOTS)) - {each.slot for each in self.comments()}
        met = json.dumps([tick.item for tick in mark.ticks if tick.met]) if mark.ticks else None
        self._run(
            """INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (assignment, question, text)
            DO UPDATE SET slot = coalesce(slot, excluded.slot)""",
            (*self._own, mark.comment, mark.score, met, min(free, default=None)),
        )

    def reword_comment(self, comment: int, text: str, marker: str) -> None:
        text = storable(text.strip())
        if not text:
            raise UserError("A comment needs words.")
        query = f"SELECT text FROM comments WHERE {OWN} AND id = ?"
        if not (row := self._run(query, (*self._own, comment)).fetchone()):
            raise UserError(GONE)
        # If another comment has these words already, the two become one.
        self._run("UPDATE OR REPLACE comments SET text = ? WHERE id = ?", (text, comment))
        self._rewrite(
            lambda mark: replace(mark, comment=text) if mark.comment == row[0] else mark, marker
        )

    def forget_comment(self, comment: int) -> None:
        """Free its key. The marks that have it keep it."""
        self._run(f"DELETE FROM comments WHERE {OWN} AND id = ?", (*self._own, comment))

    def _check(self, text: str, points: float) -> None:
        if not text.strip():
            raise UserError("An item needs words.")
        if not 0 <= points <= self._question.points:
            raise UserError(f"An item is worth from 0 to {self._question.points:g} points.")

    def _insert(self, text: str, points: float, master: str | None) -> None:
        values = (*self._own, storable(text.strip()), points, master)
        self._run("INSERT INTO rubric VALUES (NULL, ?, ?, ?, ?, ?)", values)

    def _take_over(self, item: int, text: str, points: float) -> None:
        self._run("UPDATE rubric SET master = ? WHERE id = ?", (json.dumps([text, points]), item))
        self._change(item, text, points, MASTER)

    def _change(self, item: int, text: str, points: float, marker: str) -> None:
        query = f"UPDATE rubric SET text = ?, points = ? WHERE {OWN} AND id = ?"
        if not self._run(query, (text, points, *self._own, item)).rowcount:
            raise UserError(GONE)

        def changed(mark: Mark) -> Mark:
            ticks = (
                replace(tick, text=text, points=points) if tick.item == item else tick
                for tick in mark.ticks
            )
            return _with_ticks(mark, tuple(ticks))

        self._rewrite(changed, marker)

    def _remove_unless_met(self, item: int, marker: str) -> bool:
        marks = [it for mark in self._book.of_question(*self._own).values() for it in mark.each]
        if any(tick.item == item and tick.met for mark in marks for tick in mark.ticks):
            return False
        self._run(f"DELETE FROM rubric WHERE {OWN} AND id = ?", (*self._own, item))
        self._rewrite(
            lambda mark: _with_ticks(mark, tuple(t for t in mark.ticks if t.item != item)), marker
        )
        return True

    def _rewrite(self, change: Callable[[Mark], Mark], marker: str) -> None:
        def rewritten(mark: Mark) -> Mark:
            changed = mark if mark.score is None else change(mark)
            return mark if changed == mark else signed(changed, marker)

        for key, mark in self._book.of_question(*self._own).items():
            if (changed := Mark.of_each(map(rewritten, mark.each))) != mark:
                self._book.put(key, changed)


def follow_masters(book: MarkBook, assignments: Iterable[AssignmentInfo]) -> None:
    for info in assignments:
        for question in info.questions:
            if question.written:
                Scheme(book, info.name, question).follow_master()


def _with_ticks(mark: Mark, ticks: tuple[Tick, ...]) -> Mark:
    if ticks == mark.ticks:
        return mark
    return replace(mark, ticks=ticks, score=ticked_score(ticks, mark.possible))
