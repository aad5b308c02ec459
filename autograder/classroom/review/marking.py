"""Mark a question: its queue of answers, its groups of mistakes, and its rubric and comments.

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

from autograder.classroom.gradebook.marks import GONE, Conflict, Marking
from autograder.classroom.gradebook.notices import word_doubt
from autograder.classroom.gradebook.records import make_digest
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Score, Sheet, Tick, add_up_ticks, read_sheet
from autograder.classroom.pages.feedback import pick_answer_cells, render_answer
from autograder.classroom.pages.names import code_name
from autograder.classroom.review import layout
from autograder.classroom.review.layout import IN_SECTION, Refusal, book, done, here, select
from autograder.course.question import Question
from autograder.errors import UserError

views = Blueprint("marking", __name__)

# A browser lets a tab in the background call only once a minute.
HOLD_SECONDS = 90
# Rows of `scores`. A blank answer has its zero already, and after a fault there is none to show.
TO_MARK = "assignment = :assignment AND question = :question AND (waiting OR mark IS NOT NULL)"
# An answer that is there to be read is marked with its question, whatever the doubt about it.
TO_SETTLE = "doubt_cause IS NOT NULL AND NOT stands_alone"
# An answer in doubt has no known mistake until a TA has settled it.
WRONG = "assignment = :assignment AND mistake != '' AND doubt_cause IS NULL"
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
    subject = g.names.text(cause["student"], cause["assignment"], cause["subject"])
    return word_doubt(cause["cause"], subject)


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
            where, values = TO_MARK, dict(find_marking(written=True).own)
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

    def take(self, entry: Row | None) -> str:
        """Let go of the last answer and hold this one or, if it is held, give its holder's name."""
        wanted, now = entry and (entry["question"], entry["content"]), time.monotonic()
        with self._lock:
            self._by_browser.pop(session["browser"], None)
            for answer, marker, end in self._by_browser.values():
                if answer == wanted and now < end:
                    return marker
            if wanted:
                self._by_browser[session["browser"]] = (wanted, g.link.name, now + HOLD_SECONDS)
            return ""


def find_marking(*, written: bool = False) -> Marking:
    """Give the question that the address names."""
    info = layout.find_assignment()
    question = info.find_question(request.args.get("question", ""))
    if question is None or (written and not question.written):
        abort(404, layout.NOT_HERE)
    return Marking(book, info.name, question)


# The form for one mark


class MarkForm:
    """What a form shows of one student's answer to one question, and what it sends back."""

    def __init__(self, sheet: Sheet, score: Score) -> None:
        result, info = score.automatic, sheet.assignment
        self.sheet, self.score = sheet, score
        self.draft = make_digest(sheet.student.key, info.name, result.name)
        # An outdated result may be for a question that has since gone.
        question = info.find_question(result.name) or Question(result.name, 0, result.written, "")
        self.marking = Marking(book, info.name, question)
        self.items = self.marking.list_items()
        automatic = None if score.stands_alone else result.automatic_score
        rubric = [(item["id"], item["points"]) for item in self.items]
        # These two tell a save what was on screen: what was to be marked, and the mark that it had.
        self.basis = make_digest(score.content, automatic, result.possible, rubric)
        self.seen = score.counted.id if score.counted else None

    @property
    def typed_score(self) -> float | None:
        """What the score's field starts with. It is blank where the ticks give the score."""
        if mark := self.score.counted:
            return None if self.score.met else mark.score
        if self.score.stale or self.score.stands_alone:
            return None
        return doubt.proposed if (doubt := self.score.automatic.doubt) else None

    def save(self, *, together: bool) -> None:
        """Save what was sent, unless what the form showed has changed since."""
        now, mark, marker = self.score, self.score.counted, g.link.name
        if request.form["basis"] != self.basis:
            raise Refusal("This answer has changed, or its rubric has, so your mark was not saved.")
        score, ticks, comment = None, list[Tick](), ""
        if request.form.get("keep") and now.mark:
            score, comment = now.mark.score, now.mark.comment
        elif not request.form.get("take_back"):
            score, ticks = self._read_score()
            comment = layout.read_words("comment")
        if not mark:
            layout.require_seen(self.seen, "The mark that this answer had no longer counts.")
        # The very same mark buries nothing, as when the reply to a save went missing.
        elif (mark.score, mark.comment, mark.marker) != (score, comment, marker):
            given = f"{mark.score:g} / {mark.possible:g}"
            news = f"{mark.marker or 'Someone'} has marked this answer {given} meanwhile."
            news += f" Their comment: “{mark.comment}”" if mark.comment else ""
            layout.require_seen(self.seen, news)
        student, together = self.sheet.student.key, together and now.automatic.written
        self.marking.give_mark(student, now, score, comment, ticks, marker, together=together)

    def _read_score(self) -> tuple[float, list[Tick]]:
        """Read the score and the ticks. There are none for a score that they don't give."""
        met, possible = request.form.getlist("met", type=int), self.score.automatic.possible
        is_typed = request.form.get("score", "").strip() or not met
        typed = layout.read_number("score") if is_typed else None
        # A typed 0 misses every item, and full points meet all of the master's.
        implied = [item["id"] for item in self.items if item["master"] and typed == possible]
        ticks = self.marking.make_ticks(met or implied)
        if typed is None or typed == add_up_ticks(ticks, possible):
            return add_up_ticks(ticks, possible), ticks
        if met:
            raise UserError("The typed score is not that of the ticks. Clear one or the other.")
        return typed, []


def _read_form(student: str, assignment: str, question: str) -> MarkForm | None:
    """Give the form of an answer, or None while that has no result."""
    sheet = read_sheet(book, student, assignment)
    score = sheet.find_score(question) if sheet else None
    return MarkForm(sheet, score) if sheet and score and score.etag else None


def save_mark(*, together: bool) -> None:
    with layout.change(is_mark=True):
        student, info = layout.find_student(), layout.find_assignment()
        if not (form := _read_form(student, info.name, request.args["question"])):
            raise Conflict(f"{REGRADING} Your mark is not saved, and stays on this page.")
        form.save(together=together)


# Pages


@views.get("/next")
def next_answer() -> Response | str:
    """Go to the next answer that needs a mark and that no one has open, or say that there is none."""
    queue, start = Queue(), request.args.get("after", -1, type=int) + 1
    in_turn = queue.entries[start:] + queue.entries[:start]
    entry = next((entry for entry in in_turn if entry["waiting"] and not g.holds.take(entry)), None)
    if entry and not g.polling:
        return done(queue.address(queue.entries.index(entry), last=request.args.get("last")))
    # A page that only waits for an answer holds none.
    g.holds.take(None)
    return render_template("finished.html", queue=queue, is_free=bool(entry))


@views.get("/mark")
def mark() -> str:
    queue, marking = Queue(), find_marking()
    form = _read_form(layout.find_student(), marking.assignment, marking.question.name)
    position = queue.locate(form.score) if form else None
    return render_template(
        "mark.html",
        queue=queue,
        assignment=layout.find_assignment(),
        question=marking.question,
        position=position,
        holder=g.holds.take(None if position is None else queue.entries[position]),
        regrading=REGRADING,
        form=form,
        **(_describe_answer(form) if form else {}),
    )


def _describe_answer(form: MarkForm) -> dict[str, object]:
    """Give an answer as it is to be shown, and all who share it. A poll needs none of its cells."""
    sheet = form.sheet
    shown = g.names.sheet(sheet).find_score(form.score.automatic.name)
    cells = () if g.polling else read_cells(book, sheet.submission.attempt)
    own_cells = g.names.cells(sheet, pick_answer_cells(shown.automatic, cells))
    answer = render_answer(sheet.assignment, shown.automatic, own_cells)
    members = sorted(form.marking.list_students(etag=form.score.etag), key=g.names.label)
    return {"shown": shown, "answer": answer, "members": members}


@views.post("/mark")
def save() -> Response:
    save_mark(together=True)
    if request.form.get("take_back"):
        return done(here())
    return done(Queue.next_address(after=request.form.get("position"), last=here(last=None)))


@views.post("/settle")
def settle_all() -> Response:
    """Give each doubt of one cause its proposed score, or else full points."""
    full, comment = request.form.get("give") == "full", layout.read_words("comment")
    with layout.change():
        left = [entry for entry in Queue().entries if entry["waiting"]]
        if len(left) > request.form.get("left", 0, type=int):
            raise Conflict(f"There are now {len(left)} of these. Look at them again first.")
        for entry in left:
            form = _read_form(entry["student"], entry["assignment"], entry["question"])
            if form and (now := form.score).score is None:
                given = now.automatic.possible if full else now.automatic.automatic_score
                form.marking.give_mark(entry["student"], now, given, comment, (), g.link.name)
    return done(url_for("overview.home"), f"Settled: {len(left)}.")


@views.get("/mistakes")
def mistakes() -> str:
    """Show the groups of one question, largest first. They span all sections, as a ruling does."""
    info = layout.find_assignment()
    query = f"SELECT question, count(*) FROM scores WHERE {WRONG} GROUP BY question"
    counts = Counter(dict(book.run(query, assignment=info.name)))
    worst = max(info.questions, key=lambda question: counts[question.name], default=None)
    question = info.find_question(request.args.get("question", "")) or worst or abort(404)
    marking, groups = Marking(book, info.name, question), []
    query = f"""SELECT mistake, count(*) AS size, count(mark) AS marked, min(student) AS student,
            min(automatic) AS lowest, max(automatic) AS highest FROM scores
        WHERE {WRONG} AND question = :question GROUP BY mistake ORDER BY size DESC, mistake"""
    page = layout.Page(select(query, **marking.own))
    for group in page.items:
        sheet = g.names.sheet(read_sheet(book, group["student"], info.name))
        ruling = marking.read_ruling(group["mistake"])
        groups.append((group, sheet.find_score(question.name), ruling))
    return render_template(
        "mistakes.html", assignment=info, counts=counts, question=question, groups=groups, page=page
    )


@views.post("/mistakes")
def rule() -> Response:
    """Score all the answers that share a mistake, or take that back."""
    taking_back, mistake = "take_back" in request.form, request.form["mistake"]
    with layout.change():
        marking = find_marking()
        layout.require_seen(marking.read_ruling(mistake), "Someone else has scored this mistake.")
        score = None if taking_back else layout.read_number("score")
        marking.give_ruling(mistake, score, layout.read_words("comment"), g.link.name)
    news = "They have their automatic scores again." if taking_back else "The group is scored."
    return done(here(), news)


@views.get("/rubric")
def rubric() -> str:
    marking, back = find_marking(written=True), layout.read_back(Queue.next_address())
    info = layout.find_assignment()
    return render_template("rubric.html", assignment=info, marking=marking, back=back)


@views.post("/rubric")
def change_rubric() -> Response:
    kind, is_removal = request.form["kind"], request.form.get("remove")
    with layout.change():
        marking = find_marking(written=True)
        if kind == "add":
            marking.save_item(layout.read_words("text"), layout.read_number("points"))
        elif kind == "item":
            item = _pick(marking.list_items(), "number")
            news = f"Someone has changed this item, to “{item['text']}”, worth {item['points']:g}."
            layout.require_seen((item["text"], item["points"]), news)
            if is_removal:
                marking.remove_item(item)
            else:
                marking.save_item(layout.read_words("text"), layout.read_number("points"), item)
        elif kind == "same":
            is_none = request.form["same_as"] == "none"
            same_as = None if is_none else _pick(marking.list_items(), "same_as")
            marking.identify(_pick(marking.list_items("asked"), "number"), same_as)
        elif kind == "points":
            points = marking.question.points
            layout.require_seen(points, f"Someone has made it worth {points:g}.")
            marking.set_points(layout.read_number("points"))
        elif kind == "comment":
            comment = _pick(book.find("comments", **marking.own), "number")
            layout.require_seen(comment["text"], f"Someone has changed it, to “{comment['text']}”.")
            if is_removal:
                # The marks that have it keep it.
                book.delete("comments", id=comment["id"])
            else:
                marking.reword_comment(comment, layout.read_words("text"))
        else:
            abort(400)
    return done(here(), "Saved.")


def _pick(rows: Iterable[Row], field: str) -> Row:
    """Give the row whose id a field of the form has."""
    for row in rows:
        if str(row["id"]) == request.form[field]:
            return row
    raise Conflict(GONE)
