"""The zip for Canvas's Re-Upload Submissions, and Canvas's groups. All students are made up."""

import json
from html import escape
from io import BytesIO
from zipfile import ZipFile

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autograder.classroom.lms.canvas import name_feedback
from autograder.classroom.lms.feedback import write_markdown
from autograder.classroom.pages.render import svg_picture
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END
from tests.classroom.driver import canvas
from tests.classroom.small_course import code_cell, zipped

BOOK = "Student,ID,SIS Login ID,hw1 (7)\nPoints Possible,,,10\n" + "".join(
    f"{name},{number},{name.lower()},\n"
    for number, name in enumerate(("Ann", "Ben", "Cat", "Dan", "Eve"), 11)
)
SHOWS_SCRIPT = (
    "from IPython.display import HTML, Javascript, display\n"
    "display(HTML('<b>5</b><script>run' + '()</script>'), Javascript('run' + '()'))"
)


def shown(source):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return BeautifulSoup(parser.render(source), "html.parser")


def opened(data):
    nbformat.validate(document := json.loads(data))
    assert len({cell["id"] for cell in document["cells"]}) == len(document["cells"])
    return nbformat.reads(data.decode(), 4).cells


def test_feedback_stands_after_each_answer_in_a_valid_notebook(folder, export, feedback):
    work = folder.work(3, "So it is.", code=SHOWS_SCRIPT)
    packed = f'{PACKED_BEGIN}\n_unpack("UEs=")\n{PACKED_END}\n'
    work["cells"].insert(0, code_cell(f"{packed}x = 1") | {"id": "not valid"})
    picture = {"output_type": "display_data", "data": {"image/png": "c2F2ZWQ="}, "metadata": {}}
    work["cells"].append(code_cell("pass") | {"id": "plot", "outputs": [picture]})
    name = "ann_LATE_11_501_my hw-1.ipynb"
    folder.grade(folder.zip("submissions.zip", {name: work}))
    with folder.review() as review:
        review.mark("ann_11", "why_hw1", met=[0], comment="Say <more>.")
    export(BOOK)
    data = feedback()[name]
    cells = opened(data)
    after = {cell.id: cells[at + 1].source for at, cell in enumerate(cells[:-1])}
    assert "4 / 10" in cells[0].source and "was late" in cells[0].source
    assert cells[1].source.startswith(packed)
    assert "3 / 8" in after["answer-f_hw1"]
    said = " ".join(shown(after["answer-why_hw1"]).text.split())
    assert "✗ Missed: Gives an example. 0 / 1" in said and "Say <more>." in said
    note, saved = next(cell.outputs for cell in cells if cell.id == "plot")
    assert "saved in the notebook" in note.text and saved == picture
    assert b"<b>5</b>" in data
    assert b"run()" not in data and b"The model answer" not in data
    # Handed in again, it is the same work.
    assert folder.grade(folder.zip("submissions.zip", {canvas("ann_11", 600): data})) == {
        "ann_11": 4
    }


def test_feedback_goes_on_the_latest_file_in_the_form_of_its_name(folder, export, feedback):
    script = jupytext.writes(jupytext.reads(json.dumps(folder.work(2)), "ipynb"), "py:percent")
    files = {
        "ann_11_501_all.zip": zipped({"hw/hw1.ipynb": folder.work(1)}),
        "ben_12_502_hw1.py": script,
        canvas("cat_13", 503): folder.work(8),
    }
    later = folder.zip("submissions (1).zip", {"cat_13_600_b.ipynb": folder.work(3)})
    folder.policy("counts: best")
    emailed = folder.plain("mail", {"dan.ipynb": folder.work(4)})
    folder.grade(folder.zip("submissions.zip", files), later, emailed)
    export(BOOK)
    sent = feedback()
    with ZipFile(BytesIO(sent.pop("ann_11_501_all.zip"))) as inner:
        assert "1 / 10" in opened(inner.read("hw1-feedback.ipynb"))[0].source
    script = sent.pop("ben_12_502_hw1.py").decode()
    compile(script, "hw1.py", "exec")
    assert "#     Score: 2 / 10\n" in script
    assert "</" not in script
    assert "8 / 10" in opened(sent.pop("cat_13_600_b.ipynb"))[0].source
    assert not sent
    assert "Dan (14): Canvas has no place to attach it" in folder.said


def test_members_of_a_group_never_undo_each_other_or_see_each_other_s_marks(
    folder, export, feedback
):
    red, blue = canvas("red_11", 501), canvas("blue_13", 502)
    download = folder.zip("submissions.zip", {red: folder.work(6), blue: folder.work(3)})
    folder.grade(download)
    export(BOOK)
    assert "again with --groups" in folder.said
    members = "name,canvas_user_id,group_name\nAnn,11,Red\nBen,12,Red\nCat,13,Blue\nDan,14,Blue\n"
    folder.grade(download, "--groups", folder.file("groups.csv", members))
    assert export(BOOK).count("6.00") == export(BOOK).count("3.00") == 2
    # A teacher has graded Dan, and Cat's grade would go to him too. An excuse is safe from that.
    upload = export(BOOK.replace("dan,", "dan,9").replace("ben,", "ben,EX"))
    assert upload.splitlines()[2:] == ["Ann,11,ann,6.00"]

    with folder.review() as review:
        review.mark("ben_12", "f_hw1", 0, "Did none of it.")
    assert "Ann" not in export(BOOK)
    assert "add --individual-grades" in folder.said
    assert "Ben (12): the group's file omits their own mark" in folder.said
    assert "6 / 10" in opened(feedback()[red])[0].source
    assert b"none of it" not in feedback()[red]
    assert "Ann,11,ann,6.00\nBen,12,ben,0.00\n" in export(BOOK, "--individual-grades")


@pytest.mark.parametrize("name", ["lab_2_11_501_hw.ipynb", "leeann_11_501_linked.ipynb"])
def test_a_name_that_canvas_would_misread_is_not_used(name):
    assert name_feedback(f"in.zip/{name}", "11", 501) == "feedback_11_501_feedback.ipynb"


def test_a_check_s_picture_stays_in_its_cell():
    picture = svg_picture('<svg xmlns="http://www.w3.org/2000/svg"></svg>', "What it saw")
    image = shown(write_markdown(f"<p>{picture}</p>")).img
    assert image["src"].startswith("data:image/svg+xml") and image["alt"] == "What it saw"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"a1 \n*_[]()<>`!#&;|~$\\-.", "<b>", "http://a.b", "&lt;"])))
def test_any_text_stays_text(pieces):
    text = f"Said {''.join(pieces)} end"
    source = write_markdown(f'<p class="text">{escape(text)}</p>')
    page = shown(source)
    assert "$" not in source and "\\" not in source
    assert {tag.name for tag in page.find_all()} <= {"p", "br", "span"}
    for line_break in page("br"):
        line_break.replace_with("\n")
    assert page.p.text == text
