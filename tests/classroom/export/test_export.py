import csv
import io
from dataclasses import replace
from decimal import Decimal
from zipfile import ZipFile

import pytest
from autograder.classroom.export.numbers import read_number, scaled
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.lms.formats import read_table
from autograder.classroom.results.records import Person
from autograder.grading.result import Doubt
from tests.classroom.review.made_up import (
    canvas,
    canvas_gradebook,
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    moodle,
    moodle_worksheet,
    plain,
    renamed,
    written,
)

ANN, OTHER_ANN, BEN = canvas("leeann", 11), canvas("leeann", 12), canvas("müllerben", 13)
# The test's grades go where the braces are.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (5),"GAUSSS sums: part 1 (77)",Final Score (2026)
,,,,,,Manual Posting,
    Points Possible,,,,,1.50,10.00,(read only)
"Lee, Ann",12,0071,alee2,"A ""late"" one",-1.25,{},80.00
"Lee, Ann",11,12,alee1,A,EX,{},
"Müller, Ben",13,0073,ben,A,,{},
"Student, Test",99,,abc,A,,,
"""


def work(points):
    return [coded(points), written("")]


@pytest.fixture
def three(folder):
    hand_in(folder, {ANN: work(4), OTHER_ANN: work(1), BEN: work(0)}, late=[BEN])


def resaved(text, cell=str, **dialect):
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(out, **dialect).writerows([cell(each) for each in row] for row in rows)
    return out.getvalue()


def with_comma(cell):
    return cell.replace(".", ",")


FORMS = {
    "as downloaded": str,
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "decimal commas": lambda text: resaved(text, with_comma, delimiter=";"),
    "quoted decimal commas": lambda text: resaved(text, with_comma),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "empty rows": lambda text: text + ",,,,,,,\n\n",
    "no padding": lambda text: text.replace("    Points", "Points").replace("10.00", "10"),
}


@pytest.mark.parametrize("form", FORMS)
def test_only_the_grades_change(three, export, form):
    _, out = export(FORMS[form](CANVAS.format("", "", "")))
    assert out == FORMS[form](CANVAS.format("1.67", "6.67", "0.00"))


def test_excels_own_encoding_and_short_rows(three, export):
    _, out = export(CANVAS.format("", "", "").replace("ben,A,,,", "ben,A"), encoding="cp1252")
    assert out == CANVAS.format("1.67", "6.67", "0.00").replace("0.00,\n", "0.00\n")


@given(st.lists(st.lists(st.text('a,;"\r\n é'), min_size=2), min_size=1), st.sampled_from(",;"))
def test_any_table_is_read_as_the_csv_module_wrote_it(rows, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    table = read_table(out.getvalue().encode(), separator)
    assert [[row.text(at) for at in range(len(row.cells))] for row in table.rows] == rows
    assert table.to_bytes() == out.getvalue().encode()


def test_excused_students_stay_excused_and_a_replaced_grade_is_named(three, export):
    said, out = export(CANVAS.format("EX", "5.00", "N/A"), "--replace")
    assert out == CANVAS.format("EX", "6.67", "N/A")
    assert "Lee, Ann (11): 5.00 to 6.67" in said


def test_absent_and_ungraded_students_are_left_and_strangers_are_named(folder, export):
    hand_in(folder, {ANN: [coded(None), written("")], canvas("goneaway", 50): work(4)})
    hand_in_unreadable(folder, BEN)
    said, out = export(CANVAS.format("3", "", ""))
    assert out == CANVAS.format("3", "", "")
    assert "not exported (1)\n  goneaway_50" in said
    assert "says why (2)\n  Müller, Ben (13)\n  Lee, Ann (11)" in said
    assert "left as they were (2)\n  Lee, Ann (12)" in said


def test_unmarked_and_changed_answers_stop_the_export(folder, export):
    hand_in(folder, {who: [coded(4), written("So.")] for who in (ANN, OTHER_ANN, BEN)})
    mark(folder, ANN, 2)
    mark(folder, BEN, 2)
    hand_in(folder, {BEN: [coded(4), written("Or not.")]})
    said, out = export(CANVAS.format("", "", ""))
    assert out is None
    assert "2 answers are left to mark (2 in sums)" in said


@pytest.mark.parametrize(
    ("keys", "grades"),
    [
        (["ALEE1", "0073"], ["", "6.67", "6.67"]),
        # 12 is one student's Canvas id and another's SIS id; the rest of the class settles it.
        (["12", "73"], ["", "6.67", "6.67"]),
        (["12", "13"], ["6.67", "", "6.67"]),
        (["12", "ben"], ["", "", "6.67"]),
        (["alee1", "ben", "0073"], ["", "6.67", ""]),
        (["alee1", "Müller, Ben"], ["", "6.67", ""]),
    ],
)
def test_a_plain_folder_matches_by_any_id_that_leaves_no_doubt(folder, export, keys, grades):
    hand_in(folder, {plain(key): work(4) for key in keys})
    assert export(CANVAS.format("", "", ""))[1] == CANVAS.format(*grades)


def test_one_lms_s_id_is_not_taken_for_another_s(folder, export):
    hand_in(folder, {moodle("Ann Lee", 11): work(4)})
    said, out = export(CANVAS.format("", "", ""))
    assert out is None
    assert "No one in" in said


@pytest.mark.parametrize("title", ["Quiz on Gauss's sums, part 1", "Homework 3"])
def test_a_doubtful_column_waits_for_the_option(three, export, title):
    text = canvas_gradebook([("Ann", 11)], title)
    said, out = export(text)
    assert out is None
    assert f"{title} (77)" in said
    assert "--column" in said
    for name in (title.lower(), "77"):
        assert "A,13.33," in export(text, "--column", name)[1]


def test_two_columns_of_one_title_are_a_doubt(three, export):
    text = CANVAS.format("", "", "").replace("Essay", "Sums")
    assert "not certain which column" in export(text)[0]
    assert ",6.67," in export(text, "--column", "77")[1]


def test_each_assignment_goes_to_its_own_column(three, folder, export):
    hand_in(folder, {BEN: work(4)}, renamed("essay", "An essay"))
    hand_in(folder, {BEN: work(4)}, renamed("extra", "Not set"))
    said, out = export(CANVAS.format("", "", ""))
    assert "ben,A,1.00,0.00," in out
    assert "extra was not exported" in said
    assert "ben,A,,0.00," in export(CANVAS.format("", "", ""), "--assignment", "sums")[1]


def test_last_week_s_notebook_handed_in_by_mistake_changes_no_grade(folder, export):
    hand_in(folder, {canvas("x", number): work(4) for number in (11, 12, 20, 21)}, place="zip")
    hand_in(folder, {BEN: work(0)}, renamed("essay", "An essay"), download_for=("sums",))
    said, out = export(CANVAS.format("", "", ""))
    assert out == CANVAS.format("6.67", "6.67", "")
    assert "müllerben_13 handed in essay under another assignment" in said


@pytest.mark.parametrize("points", ["", "0.00", "1.000", "ten"])
def test_unclear_points_wait_for_the_option(three, export, points):
    text = CANVAS.format("", "", "").replace("10.00", points)
    assert "Give the number with --points" in export(text)[0]
    assert "EX,666.67," in export(text, "--points", "1000")[1]


@pytest.mark.parametrize("text", ["1,000.50", "1.000,50", "1 000,5", "1000.5"])
def test_numbers_with_thousands(text):
    assert read_number(text) == Decimal("1000.5")


def test_full_marks_never_round_above_the_maximum():
    assert scaled(6, 6, Decimal("6.66667")) == Decimal("6.66")


@pytest.mark.parametrize("name", ['="=1+1"', "@SUM(A1)", "+1+cmd", "-2+3", "\t=1", " =1"])
def test_no_cell_can_act_as_a_formula(three, export, name):
    said, out = export(canvas_gradebook([(name, 11)], "sums"))
    assert list(csv.reader(io.StringIO(out)))[-1][:2] == [f"'{name}", "11"]
    assert "formula: line 4" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is neither Canvas's gradebook"),
        ("First name,Last name,Assignment: Sums (Real)\n", "is neither Canvas's gradebook"),
        (CANVAS.format("", "", "")[:-20], "line 7: a quote is not closed"),
        (CANVAS.format("", "", "").replace('"Lee, Ann",12', "Lee, Ann,12"), "line 4 has more"),
        (CANVAS.format("", "", "").replace("ben,A", "ben,A, B"), "line 6 has more"),
        (moodle_worksheet([]).replace("Last modified (grade)", "x"), "has lost its column"),
        (moodle_worksheet([]).replace("Maximum Grade", "Scale"), "graded on a scale"),
    ],
)
def test_a_file_that_cannot_be_filled_is_refused_with_the_cause(three, export, text, message):
    said, out = export(text)
    assert out is None
    assert message in said


def test_neither_the_gradebook_nor_a_result_is_overwritten(three, export, tmp_path, folder):
    for path in (tmp_path / "given.csv", folder / "marks.sqlite"):
        assert "would be overwritten" in export(CANVAS.format("", "", ""), "--out", path)[0]


def test_moodle_s_worksheet_and_feedback_zip(folder, export, tmp_path):
    people = [("Ann_Marie Lee", 7), ("Ben/Ott", 8), ("Cy Marr", 9), ("Di Park", 10)]
    hand_in(folder, {moodle("Ann Marie Lee", 7): work(3), moodle("BenOtt", 8): work(4)})
    hand_in_unreadable(folder, moodle("Cy Marr", 9))
    text = moodle_worksheet(people).replace("Yes,-,\nParticipant 9", "No,-,\nParticipant 9")
    said, out = export(text)
    assert out == text.replace("grading,,", "grading,10.00,", 1)
    assert "locked in the LMS, so left as they were (1)\n  Ben/Ott" in said
    with ZipFile(tmp_path / "out-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    ending = "_assignsubmission_file_/sums-feedback.html"
    assert pages.keys() == {who + ending for who in ("Ann Marie Lee_7", "Ben Ott_8", "Cy Marr_9")}
    assert "<b>3</b> / 6" in pages[f"Ann Marie Lee_7{ending}"]
    assert "A PDF." in pages[f"Cy Marr_9{ending}"]


def test_a_worksheet_s_assignment_is_known_by_its_participants(folder, export):
    hand_in(folder, {moodle("Ann", 7): work(3)})
    hand_in(folder, {moodle("Ann", 307): work(0)}, renamed("essay", "An essay"))
    assert ",10.00," in export(moodle_worksheet([("Ann", 7)]))[1]
    assert ",0.00," in export(moodle_worksheet([("Ann", 307)]))[1]


def test_or_else_by_its_file_name_or_the_option(folder, export):
    hand_in(folder, {plain("u7@example.org"): work(3)})
    hand_in(folder, {plain("u7@example.org"): work(0)}, renamed("essay", "An essay"))
    text = moodle_worksheet([("Ann", 7)])
    assert "Say with --assignment" in export(text)[0]
    assert ",0.00," in export(text, name="Grades-STAT1-An essay--412.csv")[1]
    assert ",10.00," in export(text, "--assignment", "sums")[1]


def test_a_doubt_holds_up_only_its_own_student(folder, export):
    doubt = Doubt("missing_package", "torch", "", "", 0)
    unsure = replace(coded(None), outcome="needs_review", doubt=doubt)
    hand_in(folder, {ANN: [unsure, written("So.")], OTHER_ANN: work(1), BEN: work(4)})
    said, out = export(CANVAS.format("", "", ""))
    assert out == CANVAS.format("1.67", "", "6.67")
    assert "decision in `smac review`, so left as they were (1)\n  Lee, Ann (11)" in said
    mark(folder, ANN, 4, "It is right.", question=0)
    assert "1 answer is left to mark" in export(out)[0]
    mark(folder, ANN, 2)
    assert export(out)[1] == CANVAS.format("1.67", "10.00", "6.67")


def test_a_bonus_passes_the_maximum_where_the_lms_allows_it(folder, export):
    earned = [coded(4), replace(coded(1, "extra", 1), bonus=True)]
    hand_in(folder, {ANN: earned, moodle("Ann", 7): earned})
    assert export(CANVAS.format("", "", ""))[1] == CANVAS.format("", "12.50", "")
    said, out = export(moodle_worksheet([("Ann", 7)]))
    assert "grading,20.00,20.00" in out
    assert "all that Moodle takes (1)\n  Ann (Participant 7): 25.00" in said


def test_an_assignment_that_is_all_bonus_is_not_scaled(folder, export):
    hand_in(folder, {ANN: [replace(coded(3), bonus=True)]})
    assert export(CANVAS.format("", "", ""))[1] == CANVAS.format("", "3.00", "")


def test_canvas_work_loses_points_for_lateness_only_if_the_policy_says_so(folder, export):
    hand_in(folder, {ANN: work(3)}, late=[ANN])
    (folder / "policy.yaml").write_text("late_penalty: 10%")
    said, out = export(CANVAS.format("", "", ""))
    assert out == CANVAS.format("", "5.00", "")
    assert "no penalty taken (1)" in said
    (folder / "policy.yaml").write_text("late_penalty: 10%\npenalise_canvas: yes")
    said, out = export(out)
    assert out == CANVAS.format("", "4.00", "")
    assert "Canvas's own late policy is off" in said


def test_blackboard_s_gradebook(folder, export):
    hand_in(folder, {Person(it, it, "blackboard", it): work(3) for it in ("alee", "bott")})
    text = (
        '"Last Name","Username","Sums [Total Pts: up to 9] |1","Sums [Total Pts: 8 Score] |66"\n'
        '"Lee","alee","","{}"\n"Ott","bott","","7.00"\n'
    )
    assert export(text.format("Needs Grading"))[1] == text.format("4.00")


def test_brightspace_s_gradebook_is_never_matched_by_the_download_s_own_number(folder, export):
    ann = Person("a", "N012 - Ann Lee", "brightspace", "5")
    hand_in(
        folder,
        {ann: work(3), Person("b", "Ben", "brightspace", "77"): work(4), plain("cy"): work(0)},
    )
    text = (
        "OrgDefinedId,Username,Sums Points Grade <Numeric MaxPoints:12 Weight:5>,"
        "End-of-Line Indicator\n#N012,#ann,{},#\n#77,#di,,#\n#N014,#cy,{},#\n"
    )
    said, out = export(text.format("", ""))
    assert out == text.format("6.00", "0.00")
    assert "not exported (1)\n  b\n" in said
