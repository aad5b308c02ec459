"""Choosing attempts and telling students apart, in Chromium. All students are made up."""

import pytest
from playwright.sync_api import expect
from tests.classroom.term.conftest import Folder

from autograder.classroom.pages.names import code_name
from autograder.course.assignments import Course
from tests.classroom.review.conftest import follow
from tests.classroom.review.made_up import mark, plain

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(small_course, tmp_path):
    return Folder(Course(small_course), tmp_path)


@pytest.fixture
def results(folder):
    return folder.out


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def test_an_attempt_is_chosen_and_its_override_is_shown_again(marker, folder):
    folder.policy("assignments: {doubling: {due: '2026-03-02 12:00 -05:00', late_penalty: 10%}}")
    name = "Homework_ann_attempt_2026-03-0{}-09-00-00_hw.ipynb"
    folder.grade(*(folder.zip(f"{n}.zip", {name.format(n): folder.work(n + 4)}) for n in (1, 3)))
    ((key, total),) = folder.totals().items()
    assert total == 6
    tess = marker("Tess", f"/students/doubling/{code_name(key)}")
    expect(tess.locator("#about")).to_contain_text("Late, −1")
    expect(tess.locator("#about")).to_contain_text("Due 2026-03-02 12:00 UTC-05:00")
    mark(folder.out, plain(key), 9, "Explained.", question=0)
    uma = marker("Uma", f"/attempts/{code_name(key)}")
    press(uma, "Count this one")
    expect(tess.locator(".earlier")).to_contain_text("Another attempt counts now.")
    assert folder.totals() == {key: None}
    press(uma, "Take back")
    expect(tess.locator("#about")).to_contain_text("Total: 8 / 10")


def test_a_stray_is_accepted_from_the_overview_with_names_hidden(marker, folder):
    files = {f"{who}_{n}_{n}_hw.ipynb": folder.work(5, "tripling") for n, who in enumerate("ab", 1)}
    folder.grade(folder.zip("submissions.zip", files | {"okoro_3_3_okoro.ipynb": folder.work(4)}))
    page = marker("Tess", "/")
    page.get_by_role("switch").click()
    follow(page.locator("#concern-stray").get_by_role("link", name="Student "))
    press(page, "Accept")
    expect(page.locator(".attempt")).to_contain_text("Counts")
    assert folder.totals() == {"okoro_3": 4}
    assert "okoro" not in page.content()


def test_joined_and_split_work_keeps_its_marks(marker, folder):
    folder.grade(folder.zip("submissions.zip", {"leeann_1_1_hw.ipynb": folder.work(1)}))
    folder.grade(folder.plain("mail", {"Lee, Ann.ipynb": folder.work(2)}))
    for n in (3, 4):
        folder.grade(folder.plain(f"section {n}", {"alex.ipynb": folder.work(n)}))
    mark(folder.out, plain("Lee, Ann"), 7, "Explained.", question=0)
    mark(folder.out, plain("alex"), 8, "Explained.", question=0)
    page = marker("Tess", "/")
    follow(page.locator("#concern-names").get_by_role("link", name="leeann_1"))
    press(page, "Yes, join them")
    expect(page.locator(".attempt")).to_have_count(2)
    page.get_by_role("link", name="SMaC review").click()
    follow(page.locator("#concern-names").get_by_role("link", name="alex"))
    press(page, "No, split them")
    expect(page.locator(".attempt")).to_have_count(1)
    assert folder.totals() == {"leeann_1": 7, "alex": 3, "alex (section 4)": 8}
