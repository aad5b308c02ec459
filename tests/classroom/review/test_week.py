"""A week in the browser alone, and the page of mistakes."""

import io

import pytest

from tests.classroom.driver import Folder, blackboard
from tests.classroom.lms.servers import TOKEN, Canvas
from tests.classroom.review.conftest import CY
from tests.classroom.review.visitor import Visitor
from tests.classroom.small_course import zipped
from tests.support import eventually

GRADEBOOK = b'"Last Name","First Name","Username","hw1 [Total Pts: 10 Score] |77"\n"A","A","ann",""\n"B","B","bob",""\n'


@pytest.fixture
def term(weeks, tmp_path, monkeypatch):
    monkeypatch.chdir(weeks)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return Folder(weeks, tmp_path)


@pytest.fixture
def site(term):
    """The owner's browser, on a review that was started in an empty folder."""
    term.out.mkdir()
    with term.review():
        pass
    visitor = Visitor.of(term.out)
    yield visitor
    visitor.app.extensions["job"].stop()


def run(visitor, kind, **fields):
    """Send one of the week's forms, and give the page once its command has ended."""
    page = visitor.open("week").form(kind=kind).submit(**fields)
    assert page.status == 200, page.text("#refusal")
    assert eventually(lambda: visitor.open("week").text("[role=status]") != "Running")
    page = visitor.open("week")
    assert page.text("[role=status]") == "Finished", page.text("#job")
    return page


@pytest.mark.slow
def test_a_marker_uploads_sets_due_times_and_exports(term, site):
    tess = site.invite("Tess")
    files = {
        blackboard("ann", "03-09-00"): term.work(8),
        blackboard("bob", "03-09-00"): term.work(7),
    }
    page = run(tess, "grade", work=(io.BytesIO(zipped(files)), "../../gradebook_hw1.zip"))
    assert "Notebooks graded: 2" in page.text("#job")

    form = page.form(kind="policy")
    assert "line 1" in form.submit(text="late_penalty: lots").text("#refusal")
    page = form.submit(text="late_penalty: 50%")
    assert "has changed" in form.submit(text="counts: best").text("#refusal")
    due = {"assignment": "hw1", "zone": "America/New_York"}
    page.form(kind="due").submit(time="2026-03-02T17:00", **due)
    page.form(kind="due").submit(time="2026-03-04T17:00", student="bob", **due)
    assert term.totals() == {"ann": 3, "bob": 7}

    page = run(tess, "export", gradebook=(io.BytesIO(GRADEBOOK), "grades.csv"))
    assert "Grades: 2" in page.text("#job") and not page.soup.select("[download]")
    assert ": 3.00" in page.text("#job")
    with term.review() as review:
        review.mark("bob", "f_hw1", 6, "One case is by luck.")
    assert "have changed since" in page.form(kind="confirm").submit().text("#refusal")
    page = run(tess, "export", gradebook=(io.BytesIO(GRADEBOOK), "grades.csv"))
    term.grade(term.plain("mail", {"cat.ipynb": term.work(2)}))
    assert "have changed since" in page.form(kind="confirm").submit().text("#refusal")
    run(tess, "export", gradebook=(io.BytesIO(GRADEBOOK), "grades.csv"))
    upload = run(tess, "confirm").follow("Download upload.csv")
    assert '"ann","3.00"' in upload.html
    assert tess.open("download", name="../printed").status == 404


@pytest.mark.slow
def test_only_the_owner_adds_an_address_and_pushes(term, site):
    tess = site.invite("Tess")
    with Canvas().running() as canvas:
        canvas.enrol("Ann", term.work(8))
        form = site.open("week").form(kind="address")
        assert "not accept" in form.submit(address=canvas.address, secret="no").text("#refusal")
        page = run(site, "address", address=canvas.address, secret=TOKEN)
        assert TOKEN not in page.html and term.totals() == {"ann_1": 8}

        plan = run(site, "push")
        assert "ann_1: 80.00" in plan.text("#job") and canvas.scores() == {}
        secret = tess.open("week").soup.select_one("[name=form_secret]")["value"]
        for owners in form, plan.form(kind="push"), plan.form(kind="confirm"):
            owners.visitor = tess
            assert owners.submit(form_secret=secret, address=canvas.address).status == 403
        run(site, "confirm")
        assert canvas.scores() == {"Ann": 80}


def test_an_extension_is_offered_in_the_due_times_zone(owner):
    due = {"assignment": "sums", "time": "2026-03-02T17:00", "zone": "America/New_York"}
    form = owner.open("week").form(kind="due").submit(**due).form(kind="due")
    extension = {"assignment": "sums", "time": "2026-03-09T17:00"}
    assert "the key “Cy”" in form.submit(student="Cy", **extension).text("#refusal")
    page = form.submit(student=CY.key, **extension)
    assert f"{CY.key}: 2026-03-09 17:00 America/New_York" in page.text()


def test_a_saved_policy_says_where_it_has_no_effect(owner):
    page = owner.open("week").form(kind="policy").submit(text="extra_time: {nobody: 2 days}")
    assert "nobody" in page.text("main > .notice")


def test_one_step_scores_a_mistake_now_and_later(term):
    points = {"ann": 5, "bob": 5, "cat": 2, "dan": 8}
    term.grade(term.plain("in", {f"{name}.ipynb": term.work(n) for name, n in points.items()}))
    owner = Visitor.of(term.out)
    page = owner.open("/").follow("Mistakes")
    assert page.text("section h2") == "2 students 1 student" and "n < 5" in page.text()

    form = page.form(kind="ruling")
    assert "from 0 to 8" in form.submit(score="9", comment="Close.").text("#refusal")
    form.submit(score="6,5", comment="<b>Close.</b>")
    assert "Someone else" in form.submit(score="1", comment="No.").text("#refusal")
    term.grade(term.plain("in", {"eve.ipynb": term.work(5, note="later")}))
    assert term.totals() == {"ann": 6.5, "bob": 6.5, "cat": 2, "dan": 8, "eve": 6.5}
    assert "<b>Close.</b>" in term.page("eve")
    assert term.changes() == [("ann", 5, 6.5), ("bob", 5, 6.5)]

    owner.open("/").follow("Mistakes").form(kind="ruling").submit(take_back="1")
    assert term.totals() == {"ann": 5, "bob": 5, "cat": 2, "dan": 8, "eve": 5}
