"""Work through a queue of answers, save marks, and change a question's rubric and comments.

A page shows one answer and never moves to another by itself. Its form names the answer and the
mark that were on screen, so a save can neither reach another answer nor bury another's mark.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from sqlite3 import Row
from typing import Any

from flask import Blueprint, Response, abort, g, render_template, request, session, url_for

from autograder.classroom.gradebook import marks
from autograder.classroom.gradebook.marks import Conflict, Rubric
from autograder.classroom.gradebook.notices import DOUBTS
from autograder.classroom.gradebook.records import AssignmentInfo, format_number, make_digest
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Score, Sheet, add_up_ticks, read_sheet
from autograder.classroom.pages.feedback import pick_answer_cells, render_answer
from autograder.classroom.pages.names import code_name
from autograder.classroom.review import layout
from autograder.classroom.review.layout import IN_SECTION, Refusal, done, get_book, here, select
from autograder.course.question import Question
from autograder.errors import UserError

views = Blueprint("marking", __name__)

# A browser lets a tab in the background call only once a minute.
HOLD_SECONDS = 90
LONGEST_COMMENT = 10_000
# Rows of `scores`. A blank answer has its zero already, and after a fault there is none to show.
TO_MARK = "assignment = :assignment AND question = :question AND (waiting OR mark IS NOT NULL)"
# An answer that is there to be read is marked with its question, whatever the doubt about it.
TO_SETTLE = "doubt_cause IS NOT NULL AND NOT stands_alone"
REGRADING = "This answer is being graded again, or no longer counts."


# Queues


def list_causes() -> dict[str, Row]:
    """List the doubts that can be settled in one go, by id, first those that hold up the most."""
    causes = select(
        f"""SELECT doubt_cause AS cause, doubt_subject AS subject, student, assignment,
            count(*) AS size, sum(waiting) AS waiting
        FROM scores WHERE {TO_SETTLE} AND {IN_SECTION}
        GROUP BY doubt_cause, doubt_subject ORDER BY sum(waiting) DESC"""
    )
    return {make_digest(row["cause"], row["subject"]): row for row in causes}


@views.app_template_global()
def word_cause(cause: Row) -> str:
    words = DOUBTS.get(cause["cause"], cause["cause"])
    subject = g.names.text(cause["student"], cause["assignment"], cause["subject"])
    return f"{words}: `{subject}`" if subject else words


class Queue:
    """The answers that the address asks for: one question's, or the doubts of one cause.

    An entry stands for equal answers with equal marks, which are shown as one student's and marked
    together. The commonest come first, in an order that marking does not change.
    """

    def __init__(self) -> None:
        self.doubt = request.args.get("doubt")
        self.cause = list_causes().get(self.doubt) if self.doubt else None
        if self.doubt:
            where = f"{TO_SETTLE} AND doubt_cause = :cause AND doubt_subject = :subject"
            values = dict(self.cause) if self.cause else {"cause": None, "subject": None}
        else:
            info, question = find_question(written=True)
            where, values = TO_MARK, {"assignment": info.name, "question": question.name}
        query = f"""SELECT assignment, question, student, content, etag, waiting, count(*) AS size
            FROM scores WHERE {where} AND {IN_SECTION} GROUP BY assignment, question, etag"""
        entries = select(query, **values)
        sizes: Counter[str] = Counter()
        for entry in entries:
            sizes[entry["content"]] += entry["size"]
        self.entries = sorted(entries, key=lambda entry: -sizes[entry["content"]])
        self.count = sizes.total()
        self.left = sum(entry["size"] for entry in entries if entry["waiting"])

    def locate(self, score: Score) -> int | None:
        """Give the position of an answer, or None if it has left the queue."""
        for position, entry in enumerate(self.entries):
            if entry["etag"] == score.etag and entry["question"] == score.automatic.name:
                return position
        return None

    def address(self, position: int, **more: Any) -> str:
        entry = self.entries[position % len(self.entries)]
        more.update(assignment=entry["assignment"], question=entry["question"], doubt=self.doubt)
        return url_for("marking.mark", id=code_name(entry["student"]), **more)

    @staticmethod
    def next_address(**more: Any) -> str:
        """Give the address that leads to the next answer without a score."""
        more.update({name: request.args.get(name) for name in ("assignment", "question", "doubt")})
        return url_for("marking.next_answer", **more)


class Holds:
    """Who has which answer open. A browser holds one, and loses it when it falls silent."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_browser: dict[str, tuple[tuple[str, str], str, float]] = {}

    def take_first(self, entries: Iterable[Row]) -> tuple[Row | None, str]:
        """Let go of the last answer, and hold the first of these that is free.

        Give that entry or, if none is free, the name of a marker who holds one.
        """
        with self._lock:
            self._by_browser.pop(session["browser"], None)
            now, holder = time.monotonic(), ""
            held = {answer: name for answer, name, end in self._by_browser.values() if now < end}
            for entry in entries:
                answer = (entry["question"], entry["content"])
                if not (holder := held.get(answer, "")):
                    self._by_browser[session["browser"]] = (answer, g.link.name, now + HOLD_SECONDS)
                    return entry, ""
            return None, holder


def find_question(*, written: bool = False) -> tuple[AssignmentInfo, Question]:
    info = layout.find_assignment()
    question = info.find_question(request.args.get("question", ""))
    if question is None or (written and not question.written):
        abort(404, layout.NOT_HERE)
    return info, question


# The form for one mark


class MarkForm:
    """What a form shows of one student's answer to one question, and what it sends back."""

    def __init__(self, sheet: Sheet, score: Score) -> None:
        book, result = get_book(), score.automatic
        self.sheet, self.score = sheet, score
        self.place = (sheet.student.key, sheet.assignment.name, result.name)
        self.rubric = Rubric(book, sheet.assignment.name, result.name)
        self.items = self.rubric.items()
        self.history = marks.read_history(book, *self.place)
        answer = make_digest(score.content, None if score.stands_alone else result.automatic_score)
        # Digests of the answer, the rubric and the mark, which tell a save what was on screen.
        self.tags = {
            "answer": answer,
            "rubric": make_digest(result.possible, [(item.id, item.points) for item in self.items]),
            "seen": f"{answer} {make_digest(score.etag)}",
        }

    @property
    def typed_score(self) -> float | None:
        """What the score's field starts with. It is blank where the ticks give the score."""
        if mark := self.score.counted:
            return None if self.score.met else mark.score
        doubt = self.score.automatic.doubt
        return (
            doubt.proposed if doubt and not (self.score.stale or self.score.stands_alone) else None
        )

    def save(self, *, together: bool) -> None:
        """Save what was sent, unless what the form showed has changed since."""
        sent, now = request.form, self.score
        if sent["answer"] != self.tags["answer"]:
            raise Refusal("This answer has changed, so your mark was not saved.")
        if sent["rubric"] != self.tags["rubric"]:
            raise Refusal("The rubric has changed, so your mark was not saved.")
        score, met, comment = None, None, ""
        if sent.get("keep") and now.mark:
            score, comment = now.mark.score, now.mark.comment
        elif not sent.get("take_back"):
            (score, met), comment = self._read_score(), _read_words("comment")
        if sent["seen"] != self.tags["seen"]:
            self._refuse_burying(score, comment)
        together = together and now.automatic.written
        marks.give_mark(
            get_book(),
            *self.place,
            score=score,
            comment=comment,
            met=met,
            marker=g.link.name,
            together=together,
        )

    def _read_score(self) -> tuple[float, list[int] | None]:
        """Read the score and the ticked items, which are None for a score that ticks don't give."""
        met, possible = request.form.getlist("met", type=int), self.score.automatic.possible
        if met:
            ticked = add_up_ticks(self.rubric.make_ticks(met), possible)
            if request.form.get("score", "").strip() and layout.read_number("score") != ticked:
                raise UserError("The typed score is not that of the ticks. Clear one or the other.")
            return ticked, met
        # A typed 0 misses every item, and full points meet all of the master's.
        typed = layout.read_number("score")
        met = [item.id for item in self.items if item.master and typed == possible]
        explained = self.items and add_up_ticks(self.rubric.make_ticks(met), possible) == typed
        return typed, met if explained else None

    def _refuse_burying(self, score: float | None, comment: str) -> None:
        """Refuse to replace a mark, or its taking back, that the form did not show."""
        mark = self.score.counted
        if mark is None:
            # A draft that was begun on an earlier answer buries nothing.
            if not request.form["seen"].startswith(self.tags["answer"]):
                return
            news = "Someone has changed the mark on this answer meanwhile, and it now has none."
        elif (mark.score, mark.comment, mark.marker) == (score, comment, g.link.name):
            # It is this very mark, as when the reply to a save went missing.
            return
        else:
            given = f"{format_number(mark.score or 0)} / {format_number(mark.possible)}"
            news = f"{mark.marker or 'Someone'} has marked this answer {given} meanwhile."
            news += f" Their comment: “{mark.comment}”" if mark.comment else ""
        button = "Take it back all the same" if score is None else "Save mine in its place"
        raise Refusal(f"Nothing was saved. {news}", button, seen=self.tags["seen"])


def _find_form() -> MarkForm | None:
    """Give the form of the answer that the address names, or None while that has no result."""
    sheet = read_sheet(get_book(), layout.find_student(), layout.find_assignment().name)
    score = sheet.find_score(request.args.get("question", "")) if sheet else None
    return MarkForm(sheet, score) if sheet and score and score.etag else None


def save_mark(*, together: bool) -> None:
    with layout.change():
        if (form := _find_form()) is None:
            raise Conflict(f"{REGRADING} Your mark is not saved, and stays on this page.")
        form.save(together=together)


def _read_words(name: str) -> str:
    words = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(words) > LONGEST_COMMENT:
        raise UserError(f"That is over {LONGEST_COMMENT:,} characters long.")
    return words


# Pages


@views.get("/next")
def next_answer() -> Response | str:
    """Go to the next answer that needs a mark and that no one has open, or say that there is none."""
    queue, start = Queue(), request.args.get("after", -1, type=int) + 1
    in_turn = queue.entries[start:] + queue.entries[:start]
    entry, _ = g.holds.take_first(entry for entry in in_turn if entry["waiting"])
    if entry and not g.polling:
        return done(queue.address(queue.entries.index(entry), last=request.args.get("last")))
    # A page that only waits for an answer holds none.
    g.holds.take_first([])
    return render_template("finished.html", queue=queue, is_free=bool(entry))


@views.get("/mark")
def mark() -> str:
    queue, (info, question), form = Queue(), find_question(), _find_form()
    position = queue.locate(form.score) if form else None
    _, holder = g.holds.take_first([] if position is None else [queue.entries[position]])
    return render_template(
        "mark.html",
        queue=queue,
        assignment=info,
        question=question,
        position=position,
        holder=holder,
        regrading=REGRADING,
        form=form,
        **_read_answer(form) if form else {},
    )


def _read_answer(form: MarkForm) -> dict[str, object]:
    """Give what the page shows of an answer, and the students who will get its mark."""
    sheet, (_, assignment, question) = form.sheet, form.place
    shown = g.names.sheet(sheet).find_score(question)
    cells = () if g.polling else read_cells(get_book(), sheet.submission.attempt)
    own_cells = g.names.cells(sheet, pick_answer_cells(shown.automatic, cells))
    query = "SELECT student FROM scores WHERE assignment = ? AND question = ? AND etag = ?"
    members = get_book().fetch_column(query, assignment, question, form.score.etag)
    return {
        "shown": shown,
        "answer": render_answer(sheet.assignment, shown.automatic, own_cells),
        "members": sorted(members, key=g.names.label),
        "comments": marks.read_comments(get_book(), assignment, question),
    }


@views.post("/mark")
def save() -> Response:
    save_mark(together=True)
    if request.form.get("take_back"):
        return done(here())
    return done(Queue.next_address(after=request.form.get("position"), last=here(last=None)))


@views.post("/settle")
def settle_all() -> Response:
    """Give each doubt of one cause its proposed score, or else full points."""
    full, comment = request.form.get("give") == "full", _read_words("comment")
    with layout.change() as book:
        left = [entry for entry in Queue().entries if entry["waiting"]]
        if len(left) > request.form.get("left", 0, type=int):
            raise Conflict(f"There are now {len(left)} of these. Look at them again first.")
        for assignment, question, student, *_ in left:
            sheet = read_sheet(book, student, assignment)
            if sheet and (score := sheet.find_score(question)) and score.score is None:
                given = score.automatic.possible if full else score.automatic.automatic_score
                place = (student, assignment, question)
                marks.give_mark(book, *place, score=given, comment=comment, marker=g.link.name)
    return done(url_for("overview.home"), f"Settled: {len(left)}.")


@views.get("/rubric")
def rubric() -> str:
    (info, question), book = find_question(written=True), get_book()
    query = "SELECT 1 FROM points WHERE assignment = ? AND question = ?"
    return render_template(
        "rubric.html",
        assignment=info,
        question=question,
        has_given_points=book.fetch_value(query, info.name, question.name),
        rubric=Rubric(book, info.name, question.name),
        comments=marks.read_comments(book, info.name, question.name),
        back=layout.read_back(Queue.next_address()),
    )


@views.post("/rubric")
def change_rubric() -> Response:
    kind, number = request.form["kind"], request.form.get("number", 0, type=int) % 2**63
    with layout.change() as book:
        info, question = find_question(written=True)
        stored = Rubric(book, info.name, question.name)
        if kind == "add":
            stored.add_item(_read_words("text"), layout.read_number("points"))
        elif kind == "item":
            _change_item(stored, number)
        elif kind == "same":
            stored.identify(number, request.form.get("same_as", type=int))
        elif kind == "points":
            layout.require_seen(question.points, f"Someone has made it worth {question.points:g}.")
            marks.set_points(book, info.name, question.name, layout.read_number("points"))
        elif kind == "comment" and request.form.get("remove"):
            marks.forget_comment(book, info.name, question.name, number)
        elif kind == "comment":
            if text := book.fetch_value("SELECT text FROM comments WHERE id = ?", number):
                layout.require_seen(text, f"Someone has changed this comment, to “{text}”.")
            marks.reword_comment(book, info.name, question.name, number, _read_words("text"))
        else:
            abort(400)
    return done(here(), "Saved.")


def _change_item(rubric: Rubric, number: int) -> None:
    for item in rubric.items():
        if item.id == number:
            news = f"Someone has changed this item, to “{item.text}”, worth {item.points:g}."
            layout.require_seen((item.text, item.points), news)
    if request.form.get("remove"):
        rubric.remove_item(number)
    else:
        rubric.change_item(number, _read_words("text"), layout.read_number("points"))
