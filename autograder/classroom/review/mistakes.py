"""The page of a question's mistakes, on which one step scores all the answers that share one."""

from flask import Blueprint, Response, abort, g, render_template, request

from autograder.classroom.gradebook.marks import Marking
from autograder.classroom.gradebook.sheets import read_sheet
from autograder.classroom.review import layout
from autograder.classroom.review.layout import get_book, select
from autograder.classroom.review.marking import find_marking

views = Blueprint("mistakes", __name__)
# An answer in doubt has no known mistake until a TA has settled it.
WRONG = "assignment = :assignment AND mistake != '' AND doubt_cause IS NULL"


@views.get("/mistakes")
def mistakes() -> str:
    """Show the groups of one question, largest first. They span all sections, as a ruling does."""
    info, book = layout.find_assignment(), get_book()
    query = f"SELECT question, count(*) FROM scores WHERE {WRONG} GROUP BY question"
    counts = dict(book.run(query, assignment=info.name))
    name = request.args.get("question") or max(counts, key=counts.__getitem__, default="")
    if not (question := info.find_question(name)) and name:
        abort(404, layout.NOT_HERE)
    query = f"""SELECT mistake, count(*) AS size, count(mark) AS marked, min(student) AS student,
            min(automatic) AS lowest, max(automatic) AS highest
        FROM scores WHERE {WRONG} AND question = :name GROUP BY mistake ORDER BY size DESC, mistake"""
    page, groups = layout.Page(select(query, assignment=info.name, name=name)), []
    for group in page.items:
        assert question is not None
        sample = g.names.sheet(read_sheet(book, group["student"], info.name)).find_score(name)
        groups.append(
            (group, sample, Marking(book, info.name, question).read_ruling(group["mistake"]))
        )
    shown = {"counts": counts, "question": question, "groups": groups, "page": page}
    return render_template("mistakes.html", assignment=info, **shown)


@views.post("/mistakes")
def rule() -> Response:
    taking_back, mistake = "take_back" in request.form, request.form["mistake"]
    with layout.change():
        marking = find_marking()
        layout.require_seen(
            marking.read_ruling(mistake), "Someone else has just scored this mistake."
        )
        score = None if taking_back else layout.read_number("score")
        marking.give_ruling(mistake, score, layout.read_words("comment"), g.link.name)
    news = "They have their automatic scores again." if taking_back else "The group is scored."
    return layout.done(layout.here(), news)
