"""Give marks and rulings, and keep each question's rubric and reused comments."""

import json
import time
from collections.abc import Collection, Sequence
from sqlite3 import Row

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import MARKING, rescore
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    from_row,
    make_digest,
    make_storable,
    to_json,
)
from autograder.classroom.gradebook.sheets import Mark, Ruling, Score, Tick
from autograder.course.question import Question
from autograder.errors import UserError

# How many comments of a question have a key of their own, and how many more are listed.
SLOTS = 7
MOST_WITHOUT_SLOT = 20
MOST_POINTS = 10_000
OWN = "assignment = :assignment AND question = :question"
GONE = "Someone has just removed or decided that. Look at the list again."


class Conflict(UserError):
    """What the TA saw has changed since, so nothing was saved."""


class Marking:
    """The staff's work on one question. All that writes is called inside `grades.transaction`."""

    def __init__(self, book: Gradebook, assignment: str, question: Question) -> None:
        self.book, self.assignment, self.question = book, assignment, question
        self.own = {"assignment": assignment, "question": question.name}

    def give_mark(
        self,
        student: str,
        now: Score,
        score: float | None,
        comment: str = "",
        ticks: Sequence[Tick] = (),
        marker: str = "",
        *,
        together: bool = False,
    ) -> None:
        """Mark a student's answer, whose score is `now`. A score of None takes the mark back.

        With `together`, the mark is for everyone who has this answer and this mark, and its comment
        is kept for use again. Without, it is for this student alone, even in a group.
        """
        book, result = self.book, now.automatic
        if self.question.points_unknown:
            raise UserError("Say first how many points this question is worth.")
        if not 0 <= (score or 0) <= result.possible:
            raise UserError(f"The score must be from 0 to {result.possible:g}.")
        is_accepted = score is None or (result.doubt and score == result.automatic_score)
        if not (result.written or is_accepted or comment):
            raise UserError("Give a reason for overriding an automatic score.")
        students = self.list_students(etag=now.etag) if together else [student]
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
            **self.own,
            **describe_mark(score, comment, ticks),
            students=json.dumps(students),
            possible=result.possible,
            answer=make_storable(result.answer),
            marker=make_storable(marker),
            time=time.time(),
        )
        self._rescore(MARKING, students)
        if together and score is not None and comment:
            # The comment is offered again under the first key that is free.
            free = set(range(SLOTS)) - {row["slot"] for row in self.list_comments()}
            query = """INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT
                (assignment, question, text) DO UPDATE SET slot = coalesce(slot, excluded.slot)"""
            met = json.dumps([tick.item for tick in ticks if tick.met])
            book.run(query, *self.own.values(), comment, score, met, min(free, default=None))

    def list_students(self, **columns: str) -> list[str]:
        """List those whose answers have these values in the table `scores`."""
        return [row["student"] for row in self.book.find("scores", **self.own, **columns)]

    def read_history(self, student: str) -> list[Mark]:
        """Give every mark on any of this student's attempts, as it was given, the newest first."""
        # One mark may have been given to several of the attempts at once.
        query = """SELECT *, max(id) FROM marks WHERE question = :question AND attempt IN (
                SELECT attempt FROM submissions WHERE student = :student AND assignment = :assignment)
            AND (person = '' OR person IN (SELECT key FROM people WHERE student = :student))
            GROUP BY time, marker, look ORDER BY time DESC, id DESC"""
        return [from_row(Mark, row) for row in self.book.run(query, **self.own, student=student)]

    def read_ruling(self, mistake: str) -> Ruling | None:
        rows = self.book.find("rulings", **self.own, mistake=mistake)
        return from_row(Ruling, rows[-1]) if rows and rows[-1]["share"] is not None else None

    def give_ruling(self, mistake: str, score: float | None, comment: str, marker: str) -> None:
        """Score every answer with this mistake, now and later. A score of None takes that back."""
        points = self.question.points
        if score is not None and not (points and 0 <= score <= points):
            raise UserError(f"The score must be from 0 to {points:g}.")
        if score is not None and not comment:
            raise UserError("Give a comment, which these students will read.")
        share = None if score is None else score / points
        given = {"share": share, "comment": comment, "marker": marker, "time": time.time()}
        self.book.save("rulings", **self.own, mistake=mistake, **given)
        done = "took back their score for" if score is None else "scored"
        cause = f"Course staff {done} all answers with this mistake"
        self._rescore(cause, self.list_students(mistake=mistake))

    @property
    def takes_points(self) -> bool:
        """Whether the question came without points, so that a TA gives them."""
        return self.question.points_unknown or bool(self.book.find("points", **self.own))

    def set_points(self, points: float) -> None:
        if not self.takes_points:
            raise UserError("This question's points are in the assignment, so change them there.")
        if not 0 <= points <= MOST_POINTS:
            raise UserError(f"A question is worth from 0 to {MOST_POINTS} points.")
        self.book.save("points", **self.own, points=points)
        self._rescore("Course staff set a question's points")

    def _rescore(self, cause: str, students: Collection[str] | None = None) -> None:
        rescore(self.book, self.assignment, cause, students, self.question.name)

    # Comments

    def list_comments(self) -> list[Row]:
        """Give the comments that have a key, and then the newest of the rest."""
        query = f"SELECT * FROM comments WHERE {OWN} ORDER BY slot NULLS LAST, id DESC"
        return self.book.run(query, **self.own).fetchmany(SLOTS + MOST_WITHOUT_SLOT)

    def reword_comment(self, comment: Row, text: str) -> None:
        """Change a reused comment, in every mark that has it too."""
        if not text:
            raise UserError("A comment needs words.")
        # If another comment has these words already, the two become one.
        self.book.run("UPDATE OR REPLACE comments SET text = ? WHERE id = ?", text, comment["id"])
        last = self.book.fetch_value("SELECT max(id) FROM marks") or 0
        self.book.save("rewordings", **self.own, old=comment["text"], new=text, last_mark=last)
        self._rescore(MARKING)

    # The rubric. Marks are read with its items as they are now, so they all follow.

    def list_items(self, state: str = "listed") -> list[Row]:
        """List the items. The `asked` ones gave way to new ones in the master, and await `identify`."""
        return self.book.find("rubric", **self.own, state=state)

    def make_ticks(self, met: Collection[int]) -> list[Tick]:
        items = self.list_items()
        if not set(met) <= {item["id"] for item in items}:
            raise Conflict(GONE)
        return [Tick(one["id"], one["text"], one["points"], one["id"] in met) for one in items]

    def save_item(self, text: str, points: float, item: Row | None = None) -> None:
        """Change an item, or add one. Marks given so far neither meet nor miss a new one."""
        if not text:
            raise UserError("An item needs words.")
        if not 0 <= points <= self.question.points:
            raise UserError(f"An item is worth from 0 to {self.question.points:g} points.")
        self.book.save("rubric", **dict(item or self.own) | {"text": text, "points": points})
        if item:
            self._rescore(MARKING)

    def remove_item(self, item: Row) -> None:
        if item["master"]:
            raise UserError("This item is in the master, so take it out there.")
        if any(ticks.get(item["id"]) for ticks in self._list_ticks()):
            raise UserError("This item is ticked in a mark, so it stays. It can be worth 0 points.")
        self.book.delete("rubric", id=item["id"])
        self._rescore(MARKING)

    def identify(self, item: Row, same_as: Row | None) -> None:
        """Say that an `asked` item is the same as a listed one, or with None that it is none.

        If it is the same, its ticks count for that one. If not, its marks must be given again.
        """
        if same_as is None:
            self.book.update("rubric", {"state": "different"}, id=item["id"])
        elif any({item["id"], same_as["id"]} <= ticks.keys() for ticks in self._list_ticks()):
            raise UserError("Some marks have both of these items, so they are not the same.")
        else:
            query = "UPDATE rubric SET state = 'same', same_as = ? WHERE ? IN (id, same_as)"
            self.book.run(query, same_as["id"], item["id"])
        self._rescore("Course staff matched the master's new rubric to the old")

    def follow_master(self) -> None:
        """Take over what has changed in the master since the last look, and keep the TAs' edits."""
        known = [item for item in (*self.list_items(), *self.list_items("asked")) if item["master"]]
        has_new = False
        for wanted in self.question.rubric:
            master = [wanted.text, wanted.points]
            same = next((one for one in known if json.loads(one["master"])[0] == wanted.text), None)
            row = dict(same or self.own, state="listed")
            if same is None or json.loads(same["master"]) != master:
                row.update(text=wanted.text, points=wanted.points, master=json.dumps(master))
            self.book.save("rubric", **row)
            if same:
                known.remove(same)
            else:
                has_new = True
        for gone in (item for item in known if item["state"] == "listed"):
            ticked = [ticks[gone["id"]] for ticks in self._list_ticks() if gone["id"] in ticks]
            if has_new and ticked:
                self.book.update("rubric", {"state": "asked"}, id=gone["id"])
            elif any(ticked):
                self.book.update("rubric", {"master": None}, id=gone["id"])
            else:
                self.book.delete("rubric", id=gone["id"])

    def _list_ticks(self) -> list[dict[int, bool]]:
        """For the last mark on each answer, whether it counts or not: whether it met each item."""
        query = f"SELECT id, coalesce(same_as, id) FROM rubric WHERE {OWN}"
        now = dict(self.book.run(query, **self.own))
        query = """SELECT DISTINCT ticks FROM (SELECT max(id), ticks FROM marks
            WHERE attempt IN (SELECT attempt FROM submissions WHERE assignment = :assignment)
            AND question = :question AND content IS NOT NULL GROUP BY attempt, person, content)"""
        return [
            {now.get(tick["item"], 0): tick["met"] for tick in json.loads(ticks)}
            for (ticks,) in self.book.run(query, **self.own)
        ]


def record_assignment(book: Gradebook, info: AssignmentInfo, position: float = 0) -> None:
    """Store an assignment as its master has it now, and have the rubrics and scores follow."""
    book.save("assignments", name=info.name, position=position, json=to_json(info))
    for question in info.questions:
        marking = Marking(book, info.name, question)
        marking.follow_master()
        if not question.points_unknown:
            book.delete("points", **marking.own)
    rescore(book, info.name, "The master was edited")


def describe_mark(score: float | None, comment: str, ticks: Sequence[Tick]) -> dict[str, object]:
    """Give the columns that hold what a mark says. `look` is equal for marks that say the same."""
    met = [tick.item for tick in ticks if tick.met]
    look = make_digest(None if score is None else float(score), comment, met)[:12]
    return {"score": score, "comment": comment, "ticks": to_json(ticks), "look": look}
