"""Work through a queue: one question's written answers, or the doubts of one cause."""

from itertools import islice
from typing import Any, Literal

from flask import Blueprint, Response, abort, g, jsonify, render_template, request
from pydantic import Field

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.results.attention import DOUBTS
from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.results.store import open_store
from autograder.classroom.review import answers
from autograder.classroom.review.board.index import ClassIndex
from autograder.classroom.review.board.queues import Queue, entry_id
from autograder.classroom.review.board.rows import DoubtTopic, Entry, QuestionTopic
from autograder.classroom.review.saving import (
    GONE,
    LONGEST_COMMENT,
    Marking,
    Request,
    current_scores,
    save,
    settle,
)
from autograder.classroom.review.views.common import NOT_HERE, board, marker, student_named
from autograder.classroom.review.views.schemes import written_question
from autograder.errors import UserError

views = Blueprint("marking", __name__)
MOST_NAMES = 6
MOST_SQUARES = 120


class Look(Request):
    """Which answer a page wants next. Every look also keeps the page's hold alive."""

    tab: str = Field(max_length=64)
    turn: int = 0
    # The answer that the page shows, and its basis, so that it need not be sent again.
    id: str = ""
    basis: str = ""
    # A number is a position in the queue.
    move: Literal["stay", "next", "previous", "unmarked", "leave"] | int
    all_members: bool = False


class Settling(Request):
    # How many the TA was told of.
    left: int
    full: bool
    comment: str = Field(default="", max_length=LONGEST_COMMENT)


def doubt_title(queue: Queue) -> str:
    topic = queue.topic
    assert isinstance(topic, DoubtTopic)
    subject = topic.subject
    if subject and g.names.hidden:
        with open_store(g.folder) as store:
            found = current_scores(
                board(), store, [e.key for e in islice(queue.entries.values(), 1)]
            )
        subject = "".join(g.names.hider(sheet)(subject) for sheet, _ in found.values())
    cause = DOUBTS.get(topic.cause, topic.cause)
    return f"{cause}: `{subject}`" if subject else cause


@views.get("/mark/<assignment>/<path:question>")
def mark(assignment: str, question: str) -> str:
    with board().current() as index:
        asked, info = written_question(assignment, question), board().assignments[assignment]
        queue = index.queue(QuestionTopic(assignment, question))
    return render_template("mark.html", assignment=info, question=asked, queue=queue)


@views.get("/doubts/<queue>")
def doubt(queue: str) -> str:
    with board().current() as index:
        found = _doubts(index, queue)
        return render_template("doubt.html", title=doubt_title(found), queue=found)


@views.post("/queues/<queue>")
def look(queue: str) -> Response:
    asked = Look.model_validate(request.get_json())
    with board().current() as index:
        found = index.queues.get(queue) or abort(404, NOT_HERE)
        held = board().holds.of_others(asked.tab)
        entry = _moved(found, asked, held)
        board().holds.take(asked.tab, asked.turn, entry, g.marker or "Another marker")
        state = _progress(index, found, entry, held)
        place = entry and _place(found, entry, held, asked.all_members)
        twins = [e for e in found.pile(entry).leaders if e.seen != entry.seen] if entry else []
    answer = entry and _answer(entry, [each for each in twins if each.marked][:1], asked.basis)
    scheme: dict[str, Any] = {"rubric": [], "comments": []}
    if isinstance(topic := found.topic, QuestionTopic):
        question = written_question(topic.assignment, topic.question)
        with open_marks(g.folder) as book:
            stored = Scheme(book, topic.assignment, question)
            scheme = {"rubric": stored.items(), "comments": stored.comments()}
    shown = {**answer, **place} if answer and place else None
    return jsonify(**state, **scheme, answer=shown, warning=g.publisher.problem)


def _moved(queue: Queue, asked: Look, held: dict[str, str]) -> Entry | None:
    entry = queue.entries.get(asked.id)
    if asked.move == "leave" or not queue.length:
        return None
    if isinstance(asked.move, int):
        pile = queue.pile_at(asked.move)
        return pile.unmarked or pile.leaders[0]
    if entry is None:
        # With all that is left in others' hands, a new page shows nothing until it is moved.
        waits = queue.left and asked.move in ("stay", "unmarked")
        return queue.next_unmarked(None, held) or (None if waits else queue.pile_at(0).leaders[0])
    if asked.move == "unmarked":
        return queue.next_unmarked(entry, held) or entry
    return entry if asked.move == "stay" else queue.step(entry, 1 if asked.move == "next" else -1)


def _progress(
    index: ClassIndex, queue: Queue, entry: Entry | None, held: dict[str, str]
) -> dict[str, Any]:
    first = (queue.position(entry) if entry else 0) // MOST_SQUARES * MOST_SQUARES
    piles = {at: queue.pile_at(at) for at in range(first, min(first + MOST_SQUARES, queue.length))}
    return {
        "marked": queue.marked,
        "left": queue.left,
        "length": queue.length,
        "blank": index.blank[queue.topic] if isinstance(queue.topic, QuestionTopic) else 0,
        "allHeld": bool(queue.left) and queue.next_unmarked(None, held) is None,
        "squares": [
            {"at": at, "size": p.size, "marked": not p.unmarked, "holder": held.get(p.rank[1], "")}
            for at, p in piles.items()
        ],
    }


def _place(queue: Queue, entry: Entry, held: dict[str, str], all_members: bool) -> dict[str, Any]:
    group = queue.group(entry.basis, entry.seen)
    others = (each for each in group.values() if each != entry)
    members = [entry, *islice(others, None if all_members else MOST_NAMES - 1)]
    codes = [code_name(each.key[0]) for each in members]
    return {
        "id": entry_id(entry.key),
        "position": queue.position(entry),
        "size": len(group),
        "members": [{"id": code, "label": g.names.label(board().students[code])} for code in codes],
        "holder": held.get(entry.basis, ""),
    }


def _answer(entry: Entry, twins: list[Entry], known_basis: str) -> dict[str, Any] | None:
    """Read from the store, so that what is shown is never older than what a mark is saved for."""
    with open_store(g.folder) as store, open_marks(g.folder) as book:
        found = current_scores(board(), store, [each.key for each in (entry, *twins)])
        if entry.key not in found:
            return None
        sheet, score = found.pop(entry.key)
        standing = answers.standing(book, sheet, score, g.names)
        html = None
        if standing.basis != known_basis:
            html = render_template(
                "answer.html",
                sheet=sheet,
                result=score.automatic,
                question=answers.question_of(sheet, score.automatic.name),
                answer=answers.rendered_answer(store, sheet, score, g.names),
                hide=g.names.hider(sheet),
                proposed=standing.proposed,
            )
    twin = next((answers.shown(each.counted) for _, each in found.values() if each.counted), None)
    return {**vars(standing), "html": html, "twin": twin}


@views.post("/marks")
def save_mark() -> Response:
    marking = Marking.model_validate(request.get_json())
    with open_store(g.folder) as store:
        saved = save(board(), store, marking, marker())
        # This brings the index up to date too, and with it the tables.
        key = (student_named(marking.student).key, marking.assignment, marking.question)
        sheet, score = current_scores(board(), store, [key]).get(key) or abort(404, GONE)
    with open_marks(g.folder) as book:
        now = answers.standing(book, sheet, score, g.names)
    return jsonify(saved=saved, standing=now, warning=g.publisher.problem)


@views.post("/doubts/<queue>/settle")
def settle_all(queue: str) -> Response:
    asked = Settling.model_validate(request.get_json())
    with board().current() as index:
        left = [each for each in _doubts(index, queue).entries.values() if not each.marked]
    if len(left) > asked.left:
        raise UserError(f"There are now {len(left)} of these. Look at them again first.")
    with open_store(g.folder) as store:
        settle(board(), store, left, full=asked.full, comment=asked.comment, marker=marker())
    with board().current():
        return jsonify(warning=g.publisher.problem)


def _doubts(index: ClassIndex, queue: str) -> Queue:
    found = index.queues.get(queue)
    return found if found and isinstance(found.topic, DoubtTopic) else abort(404, NOT_HERE)
