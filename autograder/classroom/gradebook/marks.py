"""Give marks and rulings, and keep each question's rubric and reused comments.

All that writes is called inside `grades.transaction`.
"""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import follow_marks, rescoring
from autograder.classroom.gradebook.records import make_digest, make_storable, to_json
from autograder.classroom.gradebook.sheets import (
    Mark,
    Ruling,
    Tick,
    add_up_ticks,
    find_ruling,
    read_marks,
    read_sheet,
)
from autograder.course.question import Question
from autograder.errors import UserError
from autograder.grading.result import QuestionResult

# How many comments of a question have a key of their own, and how many more are listed.
SLOTS = 7
MOST_WITHOUT_SLOT = 20
MOST_POINTS = 10_000
OWN = "assignment = ? AND question = ?"
GONE = "Someone has just removed that. Look at the list again."


class Conflict(UserError):
    """What the TA saw has changed since, so nothing was saved."""


def give_mark(
    book: Gradebook,
    student: str,
    assignment: str,
    question: str,
    *,
    score: float | None,
    comment: str = "",
    met: Collection[int] | None = None,
    marker: str = "",
    together: bool = False,
) -> None:
    """Mark a student's answer. A score of None takes the mark back.

    `met` has the ticked items, and is None if the score was typed. With `together`, the mark is for
    everyone who has this answer and this mark, and its comment is kept for use again. Without, it
    is for this student alone, even in a group.
    """
    sheet = read_sheet(book, student, assignment)
    if not sheet or not (now := sheet.find_score(question)) or not now.etag:
        raise Conflict("This answer is no longer in the results, or is being graded again.")
    comment = make_storable(comment.strip())
    if question in sheet.assignment.without_points:
        raise UserError("Say first how many points this question is worth.")
    ticks: tuple[Tick, ...] = ()
    if score is not None:
        _check_score(now.automatic, score, comment)
        if met is not None:
            ticks = Rubric(book, assignment, question).make_ticks(met)
        if ticks and score != add_up_ticks(ticks, now.automatic.possible):
            raise Conflict("The score is not the sum of the ticked items. Tick them again.")

    query = f"SELECT student FROM scores WHERE {OWN} AND etag = ?"
    students = book.fetch_column(query, assignment, question, now.etag) if together else [student]
    # A group's work gets one mark for all, unless some member is left out.
    book.run(
        """WITH marked AS (SELECT value FROM json_each(:students))
        INSERT INTO marks SELECT DISTINCT NULL, s.attempt, a.question,
            iif(s.team != '' AND EXISTS (SELECT 1 FROM submissions AS member
                WHERE member.work = s.work AND member.counts AND member.student NOT IN marked),
                s.student, ''),
            a.content, :possible, a.automatic, :answer,
            :score, :comment, :ticks, :look, :marker, :time
        FROM marked CROSS JOIN submissions AS s
            ON s.student = marked.value AND s.assignment = :assignment AND +s.counts
        CROSS JOIN answers AS a ON a.work = s.work AND a.question = :question""",
        {
            "students": json.dumps(students),
            "assignment": assignment,
            "question": question,
            "possible": now.automatic.possible,
            "answer": make_storable(now.automatic.answer),
            "score": score,
            "comment": comment,
            "ticks": to_json(ticks),
            "look": describe_mark(score, comment, ticks),
            "marker": make_storable(marker),
            "time": time.time(),
        },
    )
    follow_marks(book, assignment, question, students)
    if together and score is not None and comment:
        _offer_comment(book, assignment, question, comment, score, ticks)


def describe_mark(score: float | None, comment: str, ticks: Sequence[Tick]) -> str:
    """Give a mark's `look`, which is equal for marks that say the same."""
    points = None if score is None else float(score)
    return make_digest(points, comment, [tick.item for tick in ticks if tick.met])[:12]


def _check_score(question: QuestionResult, score: float, comment: str) -> None:
    if not 0 <= score <= question.possible:
        raise UserError(f"The score must be from 0 to {question.possible:g}.")
    accepted = question.doubt and score == question.automatic_score
    if not (question.written or accepted or comment):
        raise UserError("Give a reason for overriding an automatic score.")


def read_history(book: Gradebook, student: str, assignment: str, question: str) -> list[Mark]:
    """Give every mark on any of this student's attempts, as it was given, the newest first."""
    where = """question = ?3
        AND attempt IN (SELECT attempt FROM submissions WHERE student = ?1 AND assignment = ?2)
        AND (person = '' OR person IN (SELECT key FROM people WHERE student = ?1))"""
    # One mark may have been given to several of the attempts at once.
    marks = read_marks(book, where, student, assignment, question)
    return [
        next(alike) for _, alike in groupby(marks, lambda one: (one.time, one.marker, one.look))
    ]


def read_ruling(book: Gradebook, assignment: str, question: str, mistake: str) -> Ruling | None:
    return find_ruling(book, f"{OWN} AND mistake = ?", assignment, question, mistake)


def give_ruling(
    book: Gradebook,
    assignment: str,
    question: str,
    mistake: str,
    *,
    seen: int | None,
    score: float | None,
    comment: str = "",
    marker: str = "",
) -> None:
    """Score every answer with this mistake, now and later. A score of None takes that back.

    `seen` is the id of the ruling that the TA saw, if any. An answer's own mark comes first.
    """
    points, comment = _find_question(book, assignment, question).points, comment.strip()
    current = read_ruling(book, assignment, question, mistake)
    if seen != (current.id if current else None):
        raise Conflict("Someone else has just scored this mistake. Look at it again.")
    if score is not None and not (points and 0 <= score <= points):
        raise UserError(f"The score must be from 0 to {points:g}.")
    if score is not None and not comment:
        raise UserError("Give a comment, which these students will read.")
    query = f"SELECT student FROM scores WHERE {OWN} AND mistake = ?"
    students = book.fetch_column(query, assignment, question, mistake)
    share = None if score is None else score / points
    done = "took back their score for" if score is None else "scored"
    words = (make_storable(comment), make_storable(marker))
    with rescoring(
        book, assignment, f"Course staff {done} all answers with this mistake", students
    ):
        query = "INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        book.run(query, (assignment, question, mistake, share, *words, time.time()))


def set_points(book: Gradebook, assignment: str, question: str, points: float) -> None:
    """Give or mend the points of a question that came without any."""
    query = f"SELECT 1 FROM points WHERE {OWN}"
    given = book.fetch_value(query, assignment, question)
    _find_question(book, assignment, question)
    if not given and question not in book.assignments()[assignment].without_points:
        raise UserError("This question's points are in the assignment, so change them there.")
    if not 0 <= points <= MOST_POINTS:
        raise UserError(f"A question is worth from 0 to {MOST_POINTS} points.")
    with rescoring(book, assignment, "Course staff set a question's points"):
        book.save("points", assignment=assignment, question=question, points=points)


def _find_question(book: Gradebook, assignment: str, name: str) -> Question:
    info = book.assignments().get(assignment)
    if not info or not (question := info.find_question(name)):
        raise UserError(f"{assignment} has no question `{name}`.")
    return question


@dataclass(frozen=True)
class Item:
    id: int
    text: str
    points: float
    # Its text and points as the master last had them; None for one that a TA added.
    master: tuple[str, float] | None


class Rubric:
    """One question's rubric. Marks are read with its items as they are now, so they all follow."""

    def __init__(self, book: Gradebook, assignment: str, question: str) -> None:
        self._book, self._own = book, (assignment, question)

    def items(self, state: str = "listed") -> list[Item]:
        """List the items. The `asked` ones gave way to new ones in the master, and await `identify`."""
        query = f"SELECT id, text, points, master FROM rubric WHERE {OWN} AND state = ? ORDER BY id"
        return [
            Item(item, text, points, master and tuple(json.loads(master)))
            for item, text, points, master in self._book.run(query, (*self._own, state))
        ]

    def make_ticks(self, met: Collection[int]) -> tuple[Tick, ...]:
        items = self.items()
        if not set(met) <= {item.id for item in items}:
            raise Conflict(GONE)
        return tuple(Tick(item.id, item.text, item.points, item.id in met) for item in items)

    def add_item(self, text: str, points: float) -> None:
        """Add an item. Marks given so far neither meet nor miss it."""
        self._insert(self._check(text, points), points, None)

    def change_item(self, item: int, text: str, points: float) -> None:
        self._find(item)
        query = "UPDATE rubric SET text = ?, points = ? WHERE id = ?"
        self._book.run(query, (self._check(text, points), points, item))
        follow_marks(self._book, *self._own)

    def remove_item(self, item: int) -> None:
        if self._find(item).master:
            raise UserError("This item is in the master, so take it out there.")
        if self._is_in_a_mark(item, only_met=True):
            raise UserError("This item is ticked in a mark, so it stays. It can be worth 0 points.")
        self._set_state(item, "removed")
        follow_marks(self._book, *self._own)

    def identify(self, item: int, same_as: int | None) -> None:
        """Say that an `asked` item is the same as a listed one, or with None that it is none.

        If it is the same, its ticks count for that one. If not, its marks must be given again.
        """
        if item not in {asked.id for asked in self.items("asked")}:
            raise Conflict("Someone has just answered that. Look at the rubric again.")
        if same_as is not None:
            self._find(same_as)
            if any({item, same_as} <= ticked for ticked in self._list_ticked(only_met=False)):
                raise UserError("Some marks have both of these items, so they are not the same.")
        cause = "Course staff matched the master's new rubric to the old"
        with rescoring(self._book, self._own[0], cause):
            self._set_state(item, "different" if same_as is None else "same", same_as)

    def follow_master(self, question: Question) -> None:
        """Take over what has changed in the master since the last look, and keep the TAs' edits."""
        known = [item for item in (*self.items(), *self.items("asked")) if item.master]
        listed, has_new = {item.id for item in self.items()}, False
        for wanted in ((entry.text, entry.points) for entry in question.rubric):
            same = next(
                (item for item in known if item.master and item.master[0] == wanted[0]), None
            )
            if same is None:
                self._insert(make_storable(wanted[0].strip()), wanted[1], json.dumps(wanted))
                has_new = True
                continue
            known.remove(same)
            self._set_state(same.id, "listed")
            if same.master != wanted:
                query = "UPDATE rubric SET text = ?, points = ?, master = ? WHERE id = ?"
                self._book.run(query, (*wanted, json.dumps(wanted), same.id))
        for gone in (item.id for item in known if item.id in listed):
            if has_new and self._is_in_a_mark(gone, only_met=False):
                self._set_state(gone, "asked")
            elif self._is_in_a_mark(gone, only_met=True):
                self._book.run("UPDATE rubric SET master = NULL WHERE id = ?", (gone,))
            else:
                self._set_state(gone, "removed")

    def _find(self, item: int) -> Item:
        if found := next((listed for listed in self.items() if listed.id == item), None):
            return found
        raise Conflict(GONE)

    def _check(self, text: str, points: float) -> str:
        most = _find_question(self._book, *self._own).points
        if not text.strip():
            raise UserError("An item needs words.")
        if not 0 <= points <= most:
            raise UserError(f"An item is worth from 0 to {most:g} points.")
        return make_storable(text.strip())

    def _insert(self, text: str, points: float, master: str | None) -> None:
        query = (
            "INSERT INTO rubric (assignment, question, text, points, master) VALUES (?, ?, ?, ?, ?)"
        )
        self._book.run(query, (*self._own, text, points, master))

    def _set_state(self, item: int, state: str, same_as: int | None = None) -> None:
        """Set the state of an item, and of those that were found to be the same as it."""
        self._book.run(
            """UPDATE rubric SET same_as = coalesce(:same_as, same_as),
                state = iif(id != :item AND :state = 'listed', 'same', :state)
            WHERE id = :item OR same_as = :item""",
            {"item": item, "state": state, "same_as": same_as},
        )

    def _is_in_a_mark(self, item: int, *, only_met: bool) -> bool:
        return any(item in ticked for ticked in self._list_ticked(only_met=only_met))

    def _list_ticked(self, *, only_met: bool) -> list[set[int]]:
        """Give the items of each mark that is the last on its answer, whether that counts or not."""
        query = f"SELECT id, coalesce(same_as, id) FROM rubric WHERE {OWN}"
        now = dict(self._book.run(query, self._own).fetchall())
        rows = self._book.run(
            """SELECT DISTINCT ticks FROM (SELECT max(id), ticks FROM marks
            WHERE attempt IN (SELECT attempt FROM submissions WHERE assignment = ?) AND question = ?
            AND content IS NOT NULL GROUP BY attempt, person, content)""",
            self._own,
        )
        return [
            {now.get(tick["item"], 0) for tick in json.loads(ticks) if tick["met"] or not only_met}
            for (ticks,) in rows
        ]


@dataclass(frozen=True)
class ReusedComment:
    id: int
    text: str
    # The mark that it was first given with. `met` is None if that score was typed.
    score: float
    met: list[int] | None
    # Which key gives it. It never changes; None if all keys were taken.
    slot: int | None


def read_comments(book: Gradebook, assignment: str, question: str) -> list[ReusedComment]:
    """Give the comments that have a key, and then the newest of the rest."""
    query = f"SELECT id, text, score, met, slot FROM comments WHERE {OWN} AND slot IS"
    own = (assignment, question)
    rows = [
        *book.run(f"{query} NOT NULL ORDER BY slot", own),
        *book.run(f"{query} NULL ORDER BY id DESC LIMIT {MOST_WITHOUT_SLOT}", own),
    ]
    return [
        ReusedComment(comment, text, score, json.loads(met or "null"), slot)
        for comment, text, score, met, slot in rows
    ]


def _offer_comment(
    book: Gradebook, assignment: str, question: str, text: str, score: float, ticks: Sequence[Tick]
) -> None:
    """Keep a mark's comment for use again, under the first key that is free."""
    taken = {comment.slot for comment in read_comments(book, assignment, question)}
    slot = min(set(range(SLOTS)) - taken, default=None)
    met = json.dumps([tick.item for tick in ticks if tick.met]) if ticks else None
    book.run(
        """INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (assignment, question, text) DO UPDATE SET slot = coalesce(slot, excluded.slot)""",
        (assignment, question, text, score, met, slot),
    )


def reword_comment(
    book: Gradebook, assignment: str, question: str, comment: int, text: str
) -> None:
    """Change a reused comment, in every mark that has it too."""
    if not (text := make_storable(text.strip())):
        raise UserError("A comment needs words.")
    query = f"SELECT text FROM comments WHERE {OWN} AND id = ?"
    if (old := book.fetch_value(query, assignment, question, comment)) is None:
        raise Conflict(GONE)
    # If another comment has these words already, the two become one.
    book.run("UPDATE OR REPLACE comments SET text = ? WHERE id = ?", (text, comment))
    query = "INSERT INTO rewordings SELECT ?, ?, ?, ?, coalesce(max(id), 0) FROM marks"
    book.run(query, (assignment, question, old, text))
    follow_marks(book, assignment, question)


def forget_comment(book: Gradebook, assignment: str, question: str, comment: int) -> None:
    """Free a comment's key. The marks that have it keep it."""
    book.run(f"DELETE FROM comments WHERE {OWN} AND id = ?", (assignment, question, comment))
