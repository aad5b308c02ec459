"""Export changes no grade and no file that is someone else's. All students are made up."""

import pytest

from tests.classroom.review.made_up import canvas, coded, hand_in, hand_in_unreadable, renamed

ANN = canvas("leeann", 11)
BOOK = 'Student,ID,sums (77)\nPoints Possible,,4.00\n"Lee, Ann",11,{}\n'.format


def graded(folder, points):
    hand_in(folder, {ANN: [coded(points)]})


@pytest.mark.parametrize("theirs", ["2.50", "0", "B+", "-1", "?"])
def test_another_s_grade_is_listed_and_replaced_only_on_request(folder, export, theirs):
    graded(folder, 3)
    for _ in range(2):
        said, out = export(BOOK(theirs))
        assert out == BOOK(theirs)
        assert f"Lee, Ann (11): {theirs}, where smac has 3.00" in said
    assert export(BOOK(theirs), "--replace")[1] == BOOK("3.00")


@pytest.mark.parametrize("shown", ["3.00", "3", '"3,00"'])
def test_our_own_grade_follows_a_regrade_even_under_a_new_title(folder, export, shown):
    graded(folder, 3)
    export(BOOK(""))
    graded(folder, 4)
    said, out = export(BOOK(shown).replace("sums", "Week 1"), "--column", "77")
    assert out.replace('"', "").endswith(",4.00\n")
    assert "Changed since they were exported (1)" in said


def test_an_export_that_was_never_uploaded_does_not_disown_the_one_before(folder, export):
    for points, before in (1, ""), (2, "1.00"), (3, "1.00"):
        graded(folder, points)
        assert export(BOOK(before))[1] == BOOK(f"{points}.00")


def test_an_earlier_grade_that_the_instructor_put_back_is_theirs(folder, export):
    for points, before in (1, ""), (2, "1.00"), (2, "2.00"):
        graded(folder, points)
        export(BOOK(before))
    assert export(BOOK("1.00"))[1] == BOOK("1.00")


def test_a_cell_that_already_agrees_becomes_ours(folder, export):
    graded(folder, 3)
    export(BOOK("3.00"))
    graded(folder, 4)
    assert export(BOOK("3.00"))[1] == BOOK("4.00")


def test_a_grade_is_ours_only_in_the_cell_that_it_went_to(folder, export):
    graded(folder, 3)
    export(BOOK(""))
    hand_in(folder, {ANN: [coded(4)], canvas("ottben", 12): [coded(4)]})
    hand_in(folder, {ANN: [coded(4)]}, renamed("essay", "An essay"))
    text = "Student,ID,sums (77),essay (78)\nPoints Possible,,4,4\nAnn,11,{},3\nBen,12,3,\n"
    assert export(text.format("3"))[1] == text.format("4.00")


def test_a_grade_of_ours_that_no_longer_stands_is_listed(folder, export):
    graded(folder, 3)
    export(BOOK(""))
    graded(folder, None)
    said, out = export(BOOK("3.00"))
    assert out == BOOK("3.00")
    assert "no longer has; change these in the LMS (1)\n  Lee, Ann (11): 3.00" in said


@pytest.mark.parametrize("name", ["out-feedback.zip", "elsewhere.csv"])
def test_a_refused_export_writes_and_remembers_nothing(folder, export, tmp_path, name):
    graded(folder, 3)
    (tmp_path / name).write_text("mine")
    options = ["--out", tmp_path / name] if name.endswith(".csv") else []
    said, out = export(BOOK(""), *options)
    assert (out, (tmp_path / name).read_text()) == (None, "mine")
    assert f"{name} would be overwritten" in said
    (tmp_path / name).unlink()
    graded(folder, 4)
    assert export(BOOK("3.00"))[1] == BOOK("3.00")


def test_a_file_that_could_be_any_assignment_s_makes_no_column_needed(folder, export):
    graded(folder, 3)
    hand_in(folder, {canvas("goneaway", 50): [coded(4)]}, renamed("essay", "An essay"))
    hand_in_unreadable(folder, ANN, "")
    said, out = export(BOOK(""))
    assert out == BOOK("3.00")
    assert "essay" not in said
