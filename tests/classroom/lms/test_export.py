"""Which cells `smac export` fills, and which it leaves. All students are made up."""

import csv
import io
from decimal import Decimal

import pytest

from autograder.classroom.lms.formats import read_number
from autograder.classroom.lms.sending import scale_grade
from tests.classroom.driver import blackboard, canvas

# The test's grades go where the braces are.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Essay (5),TITLE of: hw1 (77),Final Score (2026)
,,,,,,,Manual Posting,
    Points Possible,,,,,,1.50,20.00,(read only)
"Lee, Ann",12,0071,alee2,"A ""late"" one",Shy,-1.25,{},80.00
"Lee, Ann",11,12,alee1,A,,EX,{},
"Müller, Ben",13,0073,ben,A,,,{},
"Student, Test",99,,abc,A,,,,
"""
EMPTY = CANVAS.format("", "", "")
UPLOAD = """\
Student,ID,SIS User ID,SIS Login ID,Section,TITLE of: hw1 (77)
Points Possible,,,,,20.00
"Lee, Ann",12,0071,alee2,"A ""late"" one",2.00
"Lee, Ann",11,12,alee1,A,16.00
"Müller, Ben",13,0073,ben,A,0.00
"""
TWO_WEEKS = "Student,ID,hw1 (1),hw2 (2)\nPoints Possible,,10,10\nAnn,1,{},\nBob,2,{},\nCat,3,{},\n"


def grades(upload):
    """The last cell of each student's row, by the second."""
    _, *rows = csv.reader(io.StringIO(upload))
    return {row[1]: row[-1] for row in rows if row[1]}


def resaved(text, cell=str, **dialect):
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(out, **dialect).writerows(map(cell, row) for row in rows)
    return out.getvalue()


def with_comma(cell):
    return cell.replace(".", ",")


KEPT_FORMS = {
    "as downloaded": str,
    "byte-order mark": lambda text: "\ufeff" + text,
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "decimal commas": lambda text: resaved(text, with_comma, delimiter=";"),
    "quoted decimal commas": lambda text: resaved(text, with_comma),
    "tabs": lambda text: resaved(text, delimiter="\t"),
}


@pytest.mark.parametrize("form", KEPT_FORMS.values(), ids=KEPT_FORMS)
def test_an_upload_has_only_what_canvas_needs_in_the_file_s_own_form(three, export, form):
    assert export(form(EMPTY)) == form(UPLOAD)


def test_a_file_that_excel_has_saved_again(three, export):
    text = "My course\n\n" + EMPTY.replace("ben,A,,,,", "ben,A") + ",,,,,,,,\n"
    assert export(text, encoding="cp1252") == UPLOAD


def test_another_s_grade_is_replaced_only_on_request_and_an_excuse_never(three, export):
    text = CANVAS.format("EX", "5.00", "")
    for _ in range(2):
        assert grades(export(text)) == {"13": "0.00"}
        assert "Lee, Ann (11): 5.00, where smac has 16.00" in three.said
    assert grades(export(text, "--replace")) == {"11": "16.00", "13": "0.00"}
    assert "Lee, Ann (11): 5.00 to 16.00" in three.said


def test_a_grade_is_ours_until_the_lms_shows_a_later_one(three, export):
    def send(shown, out_of):
        text = CANVAS.format("", shown, "").replace("TITLE of: hw1", f"Week {out_of}")
        return grades(export(text, "--column", 77, "--points", out_of)).get("11")

    # A cell that already agrees is not sent again, and becomes ours.
    assert send("8", 10) is None
    assert send("8.00", 20) == "16.00"
    assert "Changed since they were sent (1)" in three.said
    # That export was never uploaded.
    assert send('"8,00"', 30) == "24.00"
    assert send("24.00", 30) is None
    # A teacher has put the first one back.
    assert send("8.00", 30) is None
    assert "8.00, where smac has 24.00" in three.said


def test_a_grade_is_ours_only_in_the_cell_that_it_went_to(three, export):
    export(EMPTY)
    assert grades(export(CANVAS.format("16.00", "2.00", "0.00"))) == {}


def test_columns_that_fill_different_rows_get_separate_files(folder, export):
    files = {
        f"{who}/{week}.ipynb": folder.work(points, week=week)
        for who in "12"
        for week, points in (("hw1", 8), ("hw2", 3))
    }
    folder.grade(folder.plain("in", files))
    heading = "Student,ID,hw1 (1),hw2 (2)\nPoints Possible,,10,10\n"
    assert export(TWO_WEEKS.format("", "", "")) == heading + "Ann,1,8.00,3.00\nBob,2,8.00,3.00\n"
    assert grades(export(TWO_WEEKS.format("5", "", ""))) == {"2": "8.00"}
    assert grades((folder.top / "out-hw2.csv").read_text()) == {"1": "3.00", "2": "3.00"}
    assert "Upload each file of grades" in folder.said
    assert not list(folder.top.glob("*.zip"))
    for doubtful in ("Quiz on hw2 (2)", "hw2 (2),HW 2 (3)"):
        assert "hw2" not in export(TWO_WEEKS.format("", "", "").replace("hw2 (2)", doubtful))
        assert "hw2 was not exported: no column is surely its own" in folder.said


def test_work_that_few_have_begun_or_is_not_due_waits_until_it_is_named(folder, export):
    files = {f"{who}/hw1.ipynb": folder.work(8) for who in "123"}
    files |= {f"{who}/hw2.ipynb": folder.handout("hw2") for who in "13"}
    files["2/hw2.ipynb"] = folder.work(2, "Unmarked.", "hw2")
    folder.grade(folder.plain("hub", files))
    book = TWO_WEEKS.format("", "", "")
    assert "hw2" not in export(book)
    assert "hw2 was not exported: no download or folder has it from at least half" in folder.said
    folder.policy("assignments: {hw1: {due: 2999-01-01 12:00 +00:00}}")
    assert grades(export(book)) == {}
    assert "hw1 was not exported: it is not due until 2999-01-01" in folder.said
    assert grades(export(book, "--assignment", "hw1")) == dict.fromkeys("123", "8.00")
    assert export(book, "--assignment", "hw2") is None
    assert "1 answer is left to mark (1 in hw2)" in folder.said


@pytest.mark.parametrize("held", [("B+", "", ""), ("80%", "", ""), ("20.00", "", "0.00")])
def test_a_column_that_may_not_be_in_points_is_not_filled_unasked(three, export, held):
    text = CANVAS.format(*held).replace("abc,A,,,,", "abc,A,,,0,")
    assert grades(export(text, "--replace")) == {}
    assert "may not be in points" in three.said
    assert grades(export(text, "--points", 20))["11"] == "16.00"


def test_those_without_a_grade_are_left_named_and_sent_no_feedback(folder, export, feedback):
    files = {
        canvas("leeann_11", 501): folder.in_doubt("Unmarked."),
        canvas("leeann_12", 502): folder.work(4),
        canvas("müllerben_13", 503): "damaged",
        canvas("goneaway_50", 504): folder.work(8),
        canvas("student_99", 505): folder.work(8, week="hw2"),
    }
    folder.grade(folder.zip("submissions.zip", files))
    assert grades(export(EMPTY)) == {"12": "8.00"}
    assert list(feedback()) == [canvas("leeann_12", 502)]
    for told in (
        "surely theirs (1) goneaway_50",
        "Lee, Ann (11): A score waits for your decision.",
        "Müller, Ben (13): No attempt that counts",
        "student_99, hw.ipynb: It was handed in under another assignment",
    ):
        assert told in folder.said
    folder.grade(folder.zip("submissions.zip", {canvas("leeann_12", 600): folder.in_doubt()}))
    assert grades(export(CANVAS.format("8.00", "", ""))) == {}
    assert "(12): A score waits for your decision. The LMS still has 8.00." in folder.said


@pytest.mark.parametrize(
    ("keys", "matched"),
    [
        # 12 is one student's Canvas id and another's SIS id; the rest of the class settles it.
        (["12", "73"], {"11", "13"}),
        (["12", "ben"], {"13"}),
        (["ALEE1", "ben", "0073", "Müller, Ben"], {"11"}),
    ],
)
def test_a_plain_folder_matches_by_any_id_that_leaves_no_doubt(folder, export, keys, matched):
    folder.grade(folder.plain("in", {f"{key}.ipynb": folder.work() for key in keys}))
    assert grades(export(EMPTY)) == dict.fromkeys(matched, "16.00")


@pytest.mark.parametrize(
    ("old", "new"),
    [("TITLE of: hw1", "Quiz on hw1"), ("TITLE of: hw1", "Week 3"), ("Essay", "hw1")],
)
def test_a_doubtful_column_waits_for_the_option(three, export, old, new):
    text = EMPTY.replace(old, new)
    assert export(text) is None
    assert "(77)" in three.said and "--column" in three.said
    assert grades(export(text, "--column", 77))["11"] == "16.00"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("First name,Last name,Assignment: Sums (Real)\n", "is neither Canvas's gradebook"),
        (EMPTY[:-20], "line 7: a quote is not closed"),
        (EMPTY.replace('"Lee, Ann",12', "Lee, Ann,12"), "line 4 has more"),
        (EMPTY.replace("20.00", "1.000"), "Give the number with --points"),
        (EMPTY.replace("20.00", "0.00"), "Give the number with --points"),
        ("Identifier,Grade\nParticipant 11,\n", "has lost its column"),
        ("Identifier,Grade,Scale\nParticipant 11,,\n", "graded on a scale"),
        # One LMS's id is not another's.
        ("Identifier,Grade,Last modified (grade)\nParticipant 11,,-\n", "No one in"),
    ],
)
def test_a_file_that_cannot_be_filled_is_refused_with_the_cause(three, export, text, message):
    assert export(text) is None
    assert message in three.said


def test_no_name_can_act_as_a_formula(three, export):
    text = EMPTY.replace('"Müller, Ben"', "=1+1").replace('"Lee, Ann"', "@SUM(A1)")
    assert [line[:2] for line in export(text).splitlines()[2:]] == ["'@", "'@", "'="]


def test_a_refused_export_writes_and_remembers_nothing(three, export):
    mine = three.file("out-feedback.zip", "mine")
    for options in (), ("--out", three.top / "given.csv"), ("--out", three.out / "scores.csv"):
        assert export(EMPTY, *options) is None
        assert "would be overwritten" in three.said
    assert mine.read_text() == "mine"
    mine.unlink()
    assert "11" not in grades(export(CANVAS.format("", "16.00", ""), "--points", 10))


def test_canvas_s_bare_late_is_never_taken_for_one_day(folder, export):
    files = {
        canvas("leeann_LATE_11", 501): folder.work(8),
        canvas("leeann_12", 502): folder.work(1),
    }
    folder.grade(folder.zip("submissions.zip", files))
    folder.policy("late_penalty: 10% per day")
    assert grades(export(EMPTY))["11"] == "16.00"
    assert "Lee, Ann (11): 16.00 (late)" in folder.said
    folder.policy("late_penalty: 10%\npenalise_canvas: yes")
    assert grades(export(EMPTY))["11"] == "14.00"
    assert "Canvas's own late policy is off" in folder.said
    assert (folder.totals()["leeann_11"], folder.changes()) == (7, [("leeann_11", 8, 7)])
    folder.policy("late_penalty: 10% per day\npenalise_canvas: yes")
    assert grades(export(EMPTY)) == {"12": "2.00"}
    assert "Lee, Ann (11): The late rules need to know when" in folder.said


def test_blackboard_s_gradebook(folder, export):
    files = {blackboard(who, "01-09-00"): folder.work(5) for who in ("alee", "bott")}
    folder.grade(folder.zip("download.zip", files))
    text = (
        '"Last Name","Username","hw1 [Total Pts: up to 9] |1","hw1 [Total Pts: 8 Score] |66"\n'
        '"Lee","alee","","Needs Grading"\n"Ott","bott","","7.00"\n'
    )
    upload = '"Last Name","Username","hw1 [Total Pts: 8 Score] |66"\n"Lee","alee","4.00"\n'
    assert export(text) == upload


def test_brightspace_s_gradebook_is_never_matched_by_the_download_s_own_number(folder, export):
    names = ("5-90 - N012 - Ann Lee", "77-90 - Ben")
    files = {f"{name} - Mar 1, 2026 926 PM/hw.ipynb": folder.work(5) for name in names}
    folder.grade(folder.zip("download.zip", files))
    heading = "OrgDefinedId,hw1 Points Grade <Numeric MaxPoints:12>,End-of-Line Indicator\n"
    assert export(f"{heading}#N012,,#\n#77,,#\n") == f"{heading}#N012,6.00,#\n"
    assert "surely theirs (1) Ben_77" in folder.said


@pytest.mark.parametrize("text", ["1,000.50", "1.000,50", "1 000,5", "1000.5"])
def test_numbers_with_thousands(text):
    assert read_number(text) == Decimal("1000.5")


@pytest.mark.parametrize(
    ("earned", "possible", "points", "grade"),
    [(6, 6, "6.66667", "6.66"), (5, 4, "10", "12.50"), (3, 0, "10", "3.00")],
)
def test_only_a_bonus_passes_the_maximum(earned, possible, points, grade):
    assert scale_grade(earned, possible, Decimal(points)) == Decimal(grade)


def test_a_bonus_is_cut_where_the_lms_takes_none():
    assert scale_grade(5, 4, Decimal(10), with_bonus=False) == 10
