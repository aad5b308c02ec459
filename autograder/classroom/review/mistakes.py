"""The page of a question's mistakes, on which one step scores all the answers that share one."""

from sqlite3 import Row

from flask import Blueprint, Response, abort, g, render_template, request

from autograder.classroom.gradebook.marks import give_ruling, read_ruling
from autograder.classroom.gradebook.sheets import Ruling, Score, read_sheet
from autograder.classroom.review import layout
from autograder.classroom.review.layout import get_book, select

views = Blueprint("mistakes", __name__)
# An answer in doubt has no known mistake until a TA has settled it.
WRONG = "assignment = :assignment AND mistake != '' AND doubt_cause IS NULL"


@views.get("/mistakes")
def mistakes() -> str:
    """Show the groups of one question, largest first. They span all sections, as a ruling does."""
    info, book = layout.find_assignment(), get_book()
    query = f"SELECT question, count(*) FROM scores WHERE {WRONG} GROUP BY question"
    counts = dict(book.run(query, {"assignment": info.name}))
    name = request.args.get("question") or max(counts, key=counts.__getitem__, default="")
    if name and not info.find_question(name):
        abort(404, layout.NOT_HERE)
    query = f"""SELECT mistake, count(*) AS size, count(mark) AS marked, min(student) AS student,
            min(automatic) AS lowest, max(automatic) AS highest
        FROM scores WHERE {WRONG} AND question = :name GROUP BY mistake ORDER BY size DESC, mistake"""
    page = layout.Page(select(query, assignment=info.name, name=name))

    def add_sample(group: Row) -> tuple[Row, Score, Ruling | None]:
        sheet = g.names.sheet(read_sheet(book, group["student"], info.name))
        return group, sheet.find_score(name), read_ruling(book, info.name, name, group["mistake"])

    return render_template(
        "mistakes.html",
        assignment=info,
        counts=counts,
        question=info.find_question(name),
        groups=map(add_sample, page.items),
        page=page,
    )


@views.post("/mistakes")
def rule() -> Response:
    taking_back = "take_back" in request.form
    with layout.change() as book:
        give_ruling(
            book,
            layout.find_assignment().name,
            request.args.get("question", ""),
            request.form["mistake"],
            seen=request.form.get("seen", type=int),
            score=None if taking_back else layout.read_number("score"),
            comment="" if taking_back else request.form["comment"],
            marker=g.link.name,
        )
    news = "They have their automatic scores again." if taking_back else "The group is scored."
    return layout.done(layout.here(), news)
