"""Work through a queue of answers, save marks, and change a question's rubric and comments.

A page shows one answer and never moves to another by itself. Its form names the answer and the
mark that were on screen, so a save can neither reach another answer nor bury another's mark.
"""

import threading
import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    g,
    render_template,
    request,
    session,
    url_for,
)

from autograder.classroom.gradebook.marks import (
    Conflict,
    Item,
    Rubric,
    forget_comment,
    give_mark,
    read_comments,
    read_history,
    reword_comment,
    set_points,
)
from autograder.classroom.gradebook.notices import DOUBTS
from autograder.classroom.gradebook.records import AssignmentInfo, format_number, make_digest
from autograder.classroom.gradebook.sheets import Mark, Score, Sheet, add_up_ticks, read_sheet
from autograder.classroom.pages.feedback import render_answer
from autograder.classroom.pages.names import code_name
from autograder.classroom.review.layout import (
    IN_SECTION,
    NOT_HERE,
    Choice,
    Refusal,
    change,
    done,
    find_assignment,
    find_person,
    get_book,
    here,
    read_back,
    read_number,
)
from autograder.course.question import Question
from autograder.errors import UserError

views = Blueprint("marking", __name__)

# A browser lets a tab in the background call only once a minute.
HOLD_SECONDS = 90
LONGEST_COMMENT = 10_000
MOST_NAMES = 6
# Rows of `scores`. A blank answer has its zero already, and after a fault there is none to show.
TO_MARK = "(waiting OR mark IS NOT NULL)"
# An answer that is there to be read is marked with its question, whatever the doubt about it.
TO_SETTLE = "doubt_cause IS NOT NULL AND NOT stands_alone"
REGRADING = "This answer is being graded again, or no longer counts."


# Queues


class Entry(NamedTuple):
    """Equal answers with equal marks. They are shown as `student`'s, and marked together."""

    assignment: str
    question: str
    student: str
    content: str
    etag: str
    waiting: bool
    size: int


@dataclass(frozen=True)
class Cause:
    """The doubts that can be settled in one go."""

    cause: str
    subject: str
    count: int
    left: int
    # One of them.
    student: str
    assignment: str

    @property
    def id(self) -> str:
        return make_digest(self.cause, self.subject)

    @property
    def title(self) -> str:
        subject = self.subject
        if subject and g.names.hidden:
            sheet = read_sheet(get_book(), self.student, self.assignment)
            subject = g.names.hider(sheet)(subject) if sheet else ""
        words = DOUBTS.get(self.cause, self.cause)
        return f"{words}: `{subject}`" if subject else words


def list_causes() -> list[Cause]:
    """List the causes of doubts, first those that hold up the most."""
    query = f"""SELECT doubt_cause, doubt_subject, count(*), sum(waiting), student, assignment
        FROM scores WHERE {TO_SETTLE} AND {IN_SECTION}
        GROUP BY doubt_cause, doubt_subject ORDER BY sum(waiting) DESC"""
    return [Cause(*row) for row in get_book().run(query, {"section": g.section})]


class Queue:
    """The answers that the address asks for: one question's, or the doubts of one cause."""

    def __init__(self) -> None:
        self.doubt = request.args.get("doubt")
        self.cause = None
        if self.doubt:
            self.cause = next((cause for cause in list_causes() if cause.id == self.doubt), None)
        self.entries = self._read_doubts() if self.doubt else self._read_answers()

    def _read_answers(self) -> list[Entry]:
        """Read a question's answers, commonest first, in an order that marking does not change."""
        info, question = find_question(written=True)
        query = f"""SELECT content, etag, student, waiting, count(*) FROM scores
            WHERE assignment = :assignment AND question = :question AND {TO_MARK} AND {IN_SECTION}
            GROUP BY etag ORDER BY etag"""
        asked = {"assignment": info.name, "question": question.name, "section": g.section}
        entries = [
            Entry(info.name, question.name, student, content, etag, waiting, size)
            for content, etag, student, waiting, size in get_book().run(query, asked)
        ]
        sizes: Counter[str] = Counter()
        for entry in entries:
            sizes[entry.content] += entry.size
        return sorted(entries, key=lambda entry: -sizes[entry.content])

    def _read_doubts(self) -> list[Entry]:
        if self.cause is None:
            return []
        query = f"""SELECT assignment, question, student, content, etag, waiting, 1 FROM scores
            WHERE doubt_cause = :cause AND doubt_subject = :subject AND {TO_SETTLE} AND {IN_SECTION}
            ORDER BY assignment, question, content, student"""
        asked = {"cause": self.cause.cause, "subject": self.cause.subject, "section": g.section}
        return [Entry(*row) for row in get_book().run(query, asked)]

    @cached_property
    def count(self) -> int:
        return sum(entry.size for entry in self.entries)

    @cached_property
    def left(self) -> int:
        return sum(entry.size for entry in self.entries if entry.waiting)

    def locate(self, question: str, score: Score | None) -> int | None:
        """Give the position of an answer, or None if it has left the queue."""
        for position, entry in enumerate(self.entries):
            if score and (entry.etag, entry.question) == (score.etag, question):
                return position
        return None

    def address(self, position: int, **more: Any) -> str:
        entry = self.entries[position % len(self.entries)]
        more.update(assignment=entry.assignment, question=entry.question, doubt=self.doubt)
        return url_for("marking.mark", id=code_name(entry.student), **more)

    @staticmethod
    def next_address(**more: Any) -> str:
        """Give the address that leads to the next answer without a score."""
        more.update({name: request.args.get(name) for name in ("assignment", "question", "doubt")})
        return url_for("marking.next_answer", **more)

    def hand_out(self, after: int | None) -> int | None:
        """Hold the next answer that waits and that no one else has open, and give its position."""
        start, holds = 0 if after is None else after + 1, get_holds()
        with holds.lock:
            held = holds.of_others()
            for position in chain(range(start, len(self.entries)), range(start)):
                entry = self.entries[position]
                if entry.waiting and (entry.question, entry.content) not in held:
                    holds.take(entry)
                    return position
        return None


class Holds:
    """Who has which answer open. A browser holds one, and loses it when it falls silent."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._by_browser: dict[str, tuple[tuple[str, str], str, float]] = {}

    def of_others(self) -> dict[tuple[str, str], str]:
        """Give the marker's name, by the question and the content of the answer."""
        with self.lock:
            return {
                answer: marker
                for browser, (answer, marker, since) in self._by_browser.items()
                if browser != session["browser"] and time.monotonic() < since + HOLD_SECONDS
            }

    def take(self, entry: Entry | None) -> str:
        """Let go of the last answer and hold this one. If another has it, give their name."""
        with self.lock:
            self._by_browser.pop(session["browser"], None)
            if entry is None:
                return ""
            answer = (entry.question, entry.content)
            holder = self.of_others().get(answer, "")
            if not holder:
                self._by_browser[session["browser"]] = (answer, g.link.name, time.monotonic())
            return holder


def get_holds() -> Holds:
    holds: Holds = current_app.extensions.setdefault("holds", Holds())
    return holds


def find_question(*, written: bool = False) -> tuple[AssignmentInfo, Question]:
    info = find_assignment()
    question = info.find_question(request.args.get("question", ""))
    if question is None or (written and not question.written):
        abort(404, NOT_HERE)
    return info, question


def _read_answer() -> tuple[Sheet | None, Score | None]:
    """Read the answer that the address names. Its score is None while it has no result."""
    sheet = read_sheet(get_book(), find_person().key, find_assignment().name)
    score = sheet.find_score(request.args.get("question", "")) if sheet else None
    return sheet, score if score and score.etag else None


# The form for one mark


@dataclass(frozen=True)
class MarkForm:
    """What a form shows of one student's answer to one question, and what it sends back."""

    sheet: Sheet
    score: Score

    @property
    def question(self) -> str:
        return self.score.automatic.name

    @cached_property
    def items(self) -> list[Item]:
        return Rubric(get_book(), self.sheet.assignment.name, self.question).items()

    @cached_property
    def history(self) -> list[Mark]:
        return read_history(get_book(), *self._key)

    @property
    def typed_score(self) -> float | None:
        """What the score's field starts with. It is blank where the ticks give the score."""
        result = self.score.automatic
        if mark := self.score.counted:
            return None if self.score.met else mark.score
        if self.score.stale or not result.doubt or self._stands_alone:
            return None
        return result.doubt.proposed

    @property
    def tags(self) -> dict[str, str]:
        """Digests of the answer, the rubric and the mark, which tell a save what was on screen."""
        result = self.score.automatic
        automatic = None if self._stands_alone else result.automatic_score
        answer = make_digest(self._row[0], automatic)
        rubric = make_digest(result.possible, [(item.id, item.points) for item in self.items])
        return {
            "answer": answer,
            "rubric": rubric,
            "seen": f"{answer} {make_digest(self.score.etag)}",
        }

    @property
    def why_stale(self) -> str:
        mark, result = self.score.mark, self.score.automatic
        assert mark is not None
        if mark.possible != result.possible:
            return f"The question is now worth {format_number(result.possible)}."
        if result.written and mark.content == self._row[0]:
            return "The rubric has changed."
        if not self._stands_alone and mark.attempt != self.sheet.submission.attempt.id:
            return "Another attempt counts now."
        if result.written or mark.automatic is None:
            return "The answer has changed."
        return f"The automatic score was {format_number(mark.automatic)} then."

    @property
    def _key(self) -> tuple[str, str, str]:
        return self.sheet.student.key, self.sheet.assignment.name, self.question

    @property
    def _stands_alone(self) -> bool:
        return bool(self._row[1])

    @cached_property
    def _row(self) -> tuple[str, bool]:
        query = """SELECT content, stands_alone FROM scores
            WHERE student = ? AND assignment = ? AND question = ?"""
        return get_book().run(query, self._key).fetchone() or ("", False)


def save_mark(*, together: bool) -> None:
    """Save the form of the answer that the address names, unless what it showed has changed."""
    with change() as book:
        sheet, now = _read_answer()
        if sheet is None or now is None:
            raise Conflict(f"{REGRADING} Your mark is not saved, and stays on this page.")
        form = MarkForm(sheet, now)
        tags, look_again = form.tags, Choice("Show it", address=here())
        if request.form["answer"] != tags["answer"]:
            raise Refusal("This answer has changed, so your mark was not saved.", look_again)
        if request.form["rubric"] != tags["rubric"]:
            raise Refusal("The rubric has changed, so your mark was not saved.", look_again)
        score, met, comment = None, None, ""
        if request.form.get("keep") and now.mark:
            score, comment = now.mark.score, now.mark.comment
        elif not request.form.get("take_back"):
            (score, met), comment = _read_score(form), _read_words("comment")
        if not _has_seen_mark(form) and not _says_the_same(now, score, comment):
            words = "Take it back all the same" if score is None else "Save mine in its place"
            raise Refusal(
                f"Nothing was saved. {_describe_last_change(form)}",
                Choice(words, {"seen": tags["seen"]}),
            )
        give_mark(
            book,
            sheet.student.key,
            sheet.assignment.name,
            form.question,
            score=score,
            comment=comment,
            met=met,
            marker=g.link.name,
            together=together and now.automatic.written,
        )


def _read_score(form: MarkForm) -> tuple[float, list[int] | None]:
    """Read the score and the ticked items, which are None for a score that ticks don't give."""
    typed, met = read_number("score"), request.form.getlist("met", type=int)
    possible = form.score.automatic.possible
    rubric = Rubric(get_book(), form.sheet.assignment.name, form.question)
    if met:
        ticked = add_up_ticks(rubric.make_ticks(met), possible)
        if typed not in (None, ticked):
            raise UserError("The typed score is not that of the ticks. Clear one or the other.")
        return ticked, met
    if typed is None:
        raise UserError("Tick an item or type a score." if form.items else "Type a score.")
    # A typed 0 misses every item, and full points meet all of the master's.
    met = [item.id for item in form.items if item.master and typed == possible]
    explained = form.items and add_up_ticks(rubric.make_ticks(met), possible) == typed
    return typed, met if explained else None


def _read_words(name: str) -> str:
    words = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(words) > LONGEST_COMMENT:
        raise UserError(f"That is over {LONGEST_COMMENT:,} characters long.")
    return words


def _has_seen_mark(form: MarkForm) -> bool:
    """Say whether the form showed the mark that a save would replace.

    A draft that was begun on an earlier answer buries nothing if this one has no mark.
    """
    seen = request.form["seen"]
    begun_elsewhere = not seen.startswith(form.tags["answer"])
    return seen == form.tags["seen"] or (begun_elsewhere and form.score.counted is None)


def _says_the_same(now: Score, score: float | None, comment: str) -> bool:
    """Whether this very mark is there already, as when the reply to a save went missing."""
    mark = now.counted
    if mark is None:
        return score is None and not now.stale
    return (mark.score, mark.comment, mark.marker) == (score, comment, g.link.name)


def _describe_last_change(form: MarkForm) -> str:
    mark = form.score.counted
    if mark is None or mark.score is None:
        return "Someone has changed the mark on this answer meanwhile, and it now has none."
    given = f"{format_number(mark.score)} / {format_number(mark.possible)}"
    comment = f" Their comment: “{mark.comment}”" if mark.comment else ""
    return f"{mark.marker or 'Someone'} has marked this answer {given} meanwhile.{comment}"


# Pages


@views.get("/next")
def next_answer() -> Response | str:
    """Go to the next answer that needs a mark, or say that there is none."""
    queue = Queue()
    after = request.args.get("after", type=int)
    position = queue.hand_out(after if after in range(len(queue.entries)) else None)
    if position is not None and not g.polling:
        return done(queue.address(position, last=request.args.get("last")))
    get_holds().take(None)
    return render_template("finished.html", queue=queue, is_free=position is not None)


@views.get("/mark")
def mark() -> str:
    queue, (info, question), (sheet, score) = Queue(), find_question(), _read_answer()
    position = queue.locate(question.name, score)
    entry = None if position is None else queue.entries[position]
    page: dict[str, Any] = {"form": None}
    if sheet and score:
        shown = g.names.sheet(sheet).find_score(question.name)
        cells = () if g.polling else g.names.cells(sheet, shown.automatic.answer_cells)
        page = {
            "form": MarkForm(sheet, score),
            "shown": shown,
            "answer": render_answer(info, shown.automatic, cells),
            "members": _list_members(sheet, question, score),
            "comments": read_comments(get_book(), info.name, question.name),
        }
    return render_template(
        "mark.html",
        queue=queue,
        assignment=info,
        question=question,
        position=position,
        holder=get_holds().take(entry),
        regrading=REGRADING,
        **page,
    )


def _list_members(sheet: Sheet, question: Question, score: Score) -> tuple[list[str], int]:
    """List the first of the students who will get this mark, and count the rest."""
    query = "SELECT student FROM scores WHERE assignment = ? AND question = ? AND etag = ?"
    rows = get_book().run(query, (sheet.assignment.name, question.name, score.etag))
    keys = [key for (key,) in rows]
    if g.names.hidden:
        keys.sort(key=code_name)
    shown = keys if request.args.get("members") else keys[:MOST_NAMES]
    return shown, len(keys) - len(shown)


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
    with change() as book:
        left = [entry for entry in Queue().entries if entry.waiting]
        if len(left) > request.form.get("left", 0, type=int):
            raise Conflict(f"There are now {len(left)} of these. Look at them again first.")
        for entry in left:
            sheet = read_sheet(book, entry.student, entry.assignment)
            score = sheet.find_score(entry.question) if sheet else None
            if score is None or score.score is not None:
                continue
            give_mark(
                book,
                entry.student,
                entry.assignment,
                entry.question,
                score=score.automatic.possible if full else score.automatic.automatic_score,
                comment=comment,
                marker=g.link.name,
            )
    return done(url_for("overview.home"), f"Settled: {len(left)}.")


@views.get("/rubric")
def rubric() -> str:
    info, question = find_question(written=True)
    book = get_book()
    query = "SELECT 1 FROM points WHERE assignment = ? AND question = ?"
    stored = Rubric(book, info.name, question.name)
    return render_template(
        "rubric.html",
        assignment=info,
        question=question,
        has_given_points=book.fetch_value(query, info.name, question.name),
        items=stored.items(),
        asked=stored.items("asked"),
        comments=read_comments(book, info.name, question.name),
        back=read_back(url_for(".next_answer", assignment=info.name, question=question.name)),
    )


@views.post("/rubric")
def change_rubric() -> Response:
    info, question = find_question(written=True)
    own, sent = (info.name, question.name), request.form
    kind, number = sent["kind"], sent.get("number", 0, type=int) % 2**63
    with change() as book:
        stored = Rubric(book, *own)
        if kind == "add":
            stored.add_item(_read_words("text"), _read_points())
        elif kind == "item":
            _change_item(stored, number)
        elif kind == "same":
            stored.identify(number, sent.get("same_as", type=int))
        elif kind == "points":
            now = book.assignments()[info.name].find_question(question.name)
            if now and sent["seen"] != make_digest(now.points):
                message = f"Someone has just made it worth {format_number(now.points)}."
                raise Refusal(message, Choice("Show it", address=here()))
            set_points(book, *own, _read_points())
        elif kind == "comment":
            _change_comment(*own, number)
        else:
            abort(400)
    return done(here(), "Saved.")


def _change_item(rubric: Rubric, number: int) -> None:
    item = next((item for item in rubric.items() if item.id == number), None)
    if item is None:
        raise Refusal("Someone has just removed this item.", Choice("Show it", address=here()))
    now = make_digest((item.text, item.points))
    if request.form["seen"] != now:
        raise Refusal(
            f"Nothing was saved. Someone has changed this item meanwhile, to “{item.text}”, "
            f"worth {format_number(item.points)}.",
            Choice("Save mine in its place", {"seen": now}),
        )
    if request.form.get("remove"):
        rubric.remove_item(number)
    else:
        rubric.change_item(number, _read_words("text"), _read_points())


def _change_comment(assignment: str, question: str, number: int) -> None:
    book = get_book()
    text = book.fetch_value("SELECT text FROM comments WHERE id = ?", number)
    if request.form.get("remove"):
        forget_comment(book, assignment, question, number)
    elif text and request.form["seen"] != make_digest(text):
        raise Refusal(
            f"Nothing was saved. Someone has changed this comment meanwhile, to “{text}”.",
            Choice("Save mine in its place", {"seen": make_digest(text)}),
        )
    else:
        reword_comment(book, assignment, question, number, _read_words("text"))


def _read_points() -> float:
    if (points := read_number("points")) is None:
        raise UserError("Give the points.")
    return points
