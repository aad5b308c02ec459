"""The page of a question's mistakes, on which one step scores all the answers that share one."""

from dataclasses import dataclass

from flask import Blueprint, abort, g, render_template, request
from markupsafe import Markup
from werkzeug import Response

from autograder.classroom.gradebook.marks import give_ruling, read_ruling
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.sheets import Ruling, read_sheet
from autograder.classroom.pages.render import python_source
from autograder.classroom.review import layout
from autograder.classroom.review.layout import NOT_HERE, get_book
from autograder.grading.result import QuestionResult

views = Blueprint("mistakes", __name__)
# An answer in doubt has no known mistake until a TA has settled it.
WRONG = "assignment = ? AND mistake != '' AND doubt_cause IS NULL"


@dataclass(frozen=True)
class Group:
    """The answers to a question that have one mistake."""

    mistake: str
    size: int
    # How many of them have a mark of their own, which a ruling does not change.
    marked: int
    lowest: float
    highest: float
    sample_student: str
    sample: QuestionResult
    ruling: Ruling | None

    @property
    def code(self) -> Markup:
        return python_source(self.sample.answer)


@views.get("/mistakes")
def mistakes() -> str:
    """Show the groups of one question, largest first. They span all sections, as a ruling does."""
    info = layout.find_assignment()
    query = f"SELECT question, count(*) FROM scores WHERE {WRONG} GROUP BY question"
    counts = dict(get_book().run(query, (info.name,)))
    question = request.args.get("question") or max(counts, key=counts.__getitem__, default="")
    if question and not info.find_question(question):
        abort(404, NOT_HERE)
    query = f"""SELECT mistake, count(*), count(mark), min(automatic), max(automatic), min(student)
        FROM scores WHERE {WRONG} AND question = ? GROUP BY mistake ORDER BY 2 DESC, mistake"""
    rows = get_book().run(query, (info.name, question)).fetchall()
    page = layout.read_paging(len(rows))
    return render_template(
        "mistakes.html",
        assignment=info,
        counts=counts,
        question=info.find_question(question),
        groups=[_read_group(info, question, row) for row in rows[page.start : page.stop]],
        page=page,
    )


def _read_group(
    info: AssignmentInfo, question: str, row: tuple[str, int, int, float, float, str]
) -> Group:
    mistake, *_, student = row
    sheet = read_sheet(get_book(), student, info.name)
    score = g.names.sheet(sheet).find_score(question)
    return Group(*row, score.automatic, read_ruling(get_book(), info.name, question, mistake))


@views.post("/mistakes")
def rule() -> Response:
    info, question = layout.find_assignment(), request.args.get("question", "")
    taking_back = "take_back" in request.form
    score = None if taking_back else layout.read_number("score")
    if score is None and not taking_back:
        abort(400, "Give a score.")
    with layout.change() as book:
        give_ruling(
            book,
            info.name,
            question,
            request.form["mistake"],
            seen=request.form.get("seen", type=int),
            score=score,
            comment="" if taking_back else request.form["comment"],
            marker=g.link.name,
        )
    news = "They have their automatic scores again." if taking_back else "The group is scored."
    return layout.done(layout.here(), news)
