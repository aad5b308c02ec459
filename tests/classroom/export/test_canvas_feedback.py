"""The zip for Canvas's Re-Upload Submissions. All students are made up."""

import json
from dataclasses import replace
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autograder.classroom.export.feedback.markdown import as_text
from autograder.classroom.export.feedback.work_cells import work_cells
from autograder.classroom.lms.canvas import upload_name
from autograder.classroom.results.marks import Tick
from autograder.classroom.results.store import open_store
from autograder.classroom.term.settle import settle
from autograder.grading.result import CellResult, Output
from autograder.kit.verdicts import CheckResult
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END, read_notebook
from tests.classroom.results.marking import save_mark
from tests.classroom.review.made_up import (
    WHY,
    canvas,
    canvas_gradebook,
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    plain,
    written,
)

ANN, BEN = canvas("leeann", 11), canvas("ottben", 12)
BOOK = canvas_gradebook([("Lee, Ann", 11), ("Ott, Ben", 12)], "sums")
SHOWN = {"text/html": "<b>5</b><script>run()</script>", "application/javascript": "run()"}
CELLS = (
    CellResult(1, "total = 1", (Output("display", SHOWN),), ("It raised.",), id="answer-total"),
    CellResult(0, "So <b>it</b> is.", is_code=False, id="answer-total"),
    CellResult(2, "print(2)", (Output("stdout", {"text/plain": "2\n"}, cut=True),), id="a b"),
)


def named(folder, **files):
    """Give stored attempts, by their ids, the names that they had in Canvas's download."""
    with open_store(folder) as store:
        for attempt in list(store.archive.attempts()):
            if name := files.get(attempt.id.replace("-", "_")):
                *_, number, file = name.split("/")[0].split("_", 3 + ("LATE" in name))
                order = (int(number),) * 2
                store.archive.save_attempt(
                    replace(attempt, path=f"in.zip/{name}", file=file, order=order)
                )
        settle(store)
        store.commit()


@pytest.fixture
def feedback(export, tmp_path):
    def run():
        said, _ = export(BOOK)
        with ZipFile(tmp_path / "out-feedback.zip") as archive:
            return said, {name: archive.read(name) for name in archive.namelist()}

    return run


def opened(data):
    nbformat.validate(document := json.loads(data))
    assert len({cell["id"] for cell in document["cells"]}) == len(document["cells"])
    return nbformat.reads(data.decode(), 4).cells


def test_feedback_stands_after_each_answer_in_a_valid_notebook(folder, feedback):
    checks = (CheckResult("Small n.", True, "passed"), CheckResult("Big.", False, "failed", "Off."))
    wrong = replace(coded(1, hint="Use `range`."), answer_cells=(0,), checks=checks)
    answers = [wrong, replace(written("So it is."), answer_cells=(1,))]
    hand_in(folder, {ANN: answers}, late=[ANN], cells=CELLS, notes=("Cell 1 failed.",))
    named(folder, leeann_11_sums_None="leeann_LATE_11_501_my hw-1.ipynb")
    ticks = (Tick(1, "Names the rule.", 1.5, True), Tick(2, "Gives an example.", 0.5, False))
    save_mark(
        folder,
        ANN.key,
        "sums",
        answers[1],
        score=1.5,
        comment="Say <more>.",
        ticks=ticks,
        revision=0,
    )
    _, files = feedback()
    ((name, data),) = files.items()
    assert name == "leeann_LATE_11_501_my hw-1.ipynb"
    summary, code, on_code, prose, on_prose, last = opened(data)
    # Handed in again, it is the student's work and no more.
    assert [each.source for each in read_notebook(name, data)] == [each.source for each in CELLS]
    assert [each.source for each in (code, prose, last)] == [each.source for each in CELLS]
    assert all(it in summary.source for it in ("2.5 / 6", "was late", "Cell 1 failed."))
    assert all(it in on_code.source for it in ("1 / 4", "**Hint.** Use `range`.", "✗ Big.<br>Off."))
    assert "✗ Missed: Gives an example. (0 / 0.5)" in on_prose.source
    assert "Say &#60;more&#62;." in on_prose.source
    assert WHY.model_answer not in summary.source + on_prose.source
    assert "<b>5</b>" in code.outputs[0].data["text/html"]
    assert "run()" not in json.dumps(code)
    assert code.id == "answer-total"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"a1 \n*_[]()<>!#&;|~$\\-.", "<b>", "http://a.b", "&lt;"])))
def test_any_text_stays_text(pieces):
    text = "".join(pieces).strip()
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    html = parser.render(f"- Said {as_text(text)} end")
    inside = html.removeprefix("<ul>\n<li>").removesuffix("</li>\n</ul>\n")
    assert "$" not in inside.replace("<span>$</span>", "")
    bare = inside.replace("<span>", "").replace("</span>", "").replace("<br>", "\n")
    assert "<" not in bare
    assert unescape(bare) == f"Said {text} end"


def test_code_in_backticks_cannot_break_out():
    assert as_text("`a_b*` and `x</code>|$`") == (
        "`a_b*` and <code>x&#60;/code&#62;&#124;<span>&#36;</span></code>"
    )


def test_feedback_has_the_form_that_its_file_s_name_promises(folder, feedback):
    hand_in(folder, {ANN: [coded(1)], BEN: [coded(4)]}, cells=CELLS)
    named(
        folder,
        leeann_11_sums_None="leeann_11_501_all.zip/hw/sums.ipynb",
        ottben_12_sums_None="ottben_12_502_sums.py",
    )
    _, files = feedback()
    with ZipFile(BytesIO(files["leeann_11_501_all.zip"])) as inner:
        assert "1 / 4" in opened(inner.read("sums-feedback.ipynb"))[0].source
    script = files["ottben_12_502_sums.py"].decode()
    compile(script, "sums.py", "exec")
    assert "4 / 4" in jupytext.reads(script, "py:percent").cells[0].source


@pytest.mark.parametrize("name", ["lab_2_11_501_hw.ipynb", "leeann_11_501_linked.ipynb"])
def test_a_name_that_canvas_would_misread_is_not_used(name):
    assert upload_name(f"in.zip/{name}", "11", 501) == "feedback_11_501_feedback.ipynb"


def test_feedback_on_the_attempt_that_counts_goes_on_the_latest_file(folder, feedback):
    hand_in(folder, {ANN: [coded(4)]}, place="early")
    hand_in(folder, {ANN: [coded(1)]}, place="later")
    named(
        folder,
        leeann_11_sums_early="leeann_11_501_a.ipynb",
        leeann_11_sums_later="leeann_11_600_b.ipynb",
    )
    (folder / "policy.yaml").write_text("counts: best")
    ((name, data),) = feedback()[1].items()
    assert name == "leeann_11_600_b.ipynb"
    assert "4 / 4" in opened(data)[0].source


@pytest.mark.parametrize("suffix", ["ipynb", "pdf"])
def test_those_whom_the_zip_cannot_reach_are_listed(folder, feedback, suffix):
    hand_in(folder, {plain("u11"): [coded(4)]})
    hand_in_unreadable(folder, BEN)
    named(folder, ottben_12_pdf=f"ottben_12_502_hw.{suffix}")
    said, files = feedback()
    assert "Lee, Ann (11): Canvas has no file of theirs" in said
    assert ("can't hold a notebook" in said) == (suffix == "pdf") == (not files)
    assert all("not a score of zero" in opened(data)[0].source for data in files.values())


def test_a_class_that_handed_in_elsewhere_gets_no_zip(folder, export, tmp_path):
    hand_in(folder, {plain("u11"): [coded(4)]})
    assert "Grades: 1." in export(BOOK)[0]
    assert not list(tmp_path.glob("*.zip"))


def test_a_group_gets_one_file_unless_that_would_show_a_member_s_own_mark(folder, feedback):
    hand_in(folder, {ANN: [coded(3)]})
    with open_store(folder) as store:
        store.enrol(BEN)
        store.commit()
    policy = "assignments: {sums: {groups: {Team A: [leeann_11, ottben_12]}}}"
    (folder / "policy.yaml").write_text(policy)
    named(folder, leeann_11_sums_None="teama_11_501_hw.ipynb")
    said, files = feedback()
    assert list(files) == ["teama_11_501_hw.ipynb"]
    assert "Grades: 2." in said
    mark(folder, BEN, 0, "Did none of it.", question=0)
    said, files = feedback()
    assert not files
    assert "Ott, Ben (12): the group's members have different marks" in said


@pytest.mark.parametrize("saved", [str, lambda text: text.splitlines(keepends=True)])
def test_a_single_notebook_keeps_its_packed_files(saved):
    source = f'{PACKED_BEGIN}\n_unpack("UEs=")\n{PACKED_END}\nimport selfcheck'
    data = json.dumps({"cells": [{"cell_type": "code", "source": saved(source)}]}, indent=1)
    (graded,) = read_notebook("hw.ipynb", data.encode())
    assert work_cells([CellResult(1, graded.source)], data.encode())[0]["source"] == source
