"""Whose rows a group's work goes to. All students are made up."""

import csv
import io
from zipfile import ZipFile

import pytest

from autograder.classroom.intake.class_zip import Zips
from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.results.records import Person
from autograder.classroom.results.store import open_store
from autograder.classroom.term.deciding import join_students
from tests.classroom.review.made_up import (
    canvas,
    canvas_gradebook,
    coded,
    hand_in,
    moodle,
    moodle_worksheet,
    plain,
    renamed,
)
from tests.support import COURSE

PEOPLE = [("Ann", 11), ("Bob", 12), ("Cat", 13), ("Dan", 14)]


def worksheet(*groups):
    rows = zip(PEOPLE, groups, strict=True)
    return "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n" + "".join(
        f"Participant {number},{name},{group},,4.00,-\n" for (name, number), group in rows
    )


def grades(text):
    return [row["Grade"] for row in csv.DictReader(io.StringIO(text))]


@pytest.fixture
def teams(folder):
    hand_in(folder, {moodle("Team A", 12): [coded(4)], moodle("Team B", 13): [coded(1)]})


def test_a_team_s_grade_and_page_go_to_its_members(teams, export, tmp_path):
    _, out = export(worksheet("Team A", "Team B", "Team A", "Team C"))
    assert grades(out) == ["4.00", "1.00", "4.00", ""]
    with ZipFile(tmp_path / "out-feedback.zip") as archive:
        pages = {name.split("_assign")[0]: archive.read(name) for name in archive.namelist()}
    of_team_a = {who: b"Team A" in page for who, page in pages.items()}
    assert of_team_a == {"Ann_11": True, "Bob_12": False, "Cat_13": True}


def test_the_zip_of_feedback_is_never_taken_for_a_download(teams, export, folder, tmp_path):
    export(worksheet("Team A", "Team B", "Team A", "Team C"))
    (moved := tmp_path / "downloads").mkdir()
    (tmp_path / "out-feedback.zip").rename(moved / "submissions.zip")
    for path in (moved, moved / "submissions.zip"):
        assert [each.student for each in hand_ins([path], folder, COURSE, Zips(tmp_path))] == [None]


def test_a_team_that_has_left_the_worksheet_gives_nobody_its_grade(teams, export):
    said, out = export(worksheet("Team B", "Team C", "Team C", "Team C"))
    assert grades(out) == ["1.00", "", "", ""]
    assert "not exported (1)\n  Team A_12" in said


def test_without_the_group_column_a_team_s_number_is_still_no_one_s(teams, export):
    said, out = export(moodle_worksheet(PEOPLE))
    assert out is None
    assert "needs its column `Group`" in said


def test_a_student_whose_name_has_changed_is_still_known_by_id(folder, export):
    hand_in(folder, {moodle("Ann", 11): [coded(4)], moodle("Robert", 12): [coded(1)]})
    assert grades(export(moodle_worksheet(PEOPLE))[1]) == ["20.00", "5.00", "", ""]


@pytest.mark.parametrize(
    ("group", "other", "downloaded"),
    [
        ("lab_1/2", "lab 2", moodle("lab 12", 14)),
        ("R&D", "R", moodle("Ramp;D", 14)),
        ("Team 1.1", "Team 11", moodle("Team 1.1", 14)),
        ("Default group", "A", Person("Default group", "Default group", "moodle", "Default group")),
    ],
)
def test_a_group_is_known_whatever_a_download_does_to_its_name(
    folder, export, group, other, downloaded
):
    hand_in(folder, {downloaded: [coded(4)]})
    assert grades(export(worksheet(group, group, other, other))[1]) == ["4.00", "4.00", "", ""]


def test_a_name_that_fits_two_groups_goes_to_neither(folder, export):
    hand_in(folder, {moodle("AB", 5): [coded(4)]})
    said, out = export(worksheet("A/B", "A/B", "A:B", "C"))
    assert grades(out) == ["", "", "", ""]
    assert "surely theirs (1)\n  AB_5: Ann" in said


def test_a_member_who_has_changed_group_since_the_list_was_given_is_held(teams, folder, export):
    with open_store(folder) as store:
        for name, number in PEOPLE:
            store.enrol(moodle(name, number))
        store.commit()
    groups = "{Team A: [Ann_11, Cat_13], Team B: [Bob_12, Dan_14]}"
    (folder / "policy.yaml").write_text(f"assignments: {{sums: {{groups: {groups}}}}}")
    said, out = export(worksheet("Team A", "Team B", "Team B", "Team B"))
    assert grades(out) == ["4.00", "1.00", "", "1.00"]
    assert "surely theirs (1)\n  Cat_13" in said


def test_a_joined_student_is_found_by_the_id_of_each_week(folder, export):
    hand_in(folder, {moodle("Ann", 7): [coded(4)]}, download_for=("sums",))
    essay = renamed("essay", "An essay")
    hand_in(folder, {moodle("Ann", 307): [coded(1)]}, essay, download_for=("essay",))
    hand_in(folder, {plain("annie"): [coded(2)]}, essay, place="mail")
    with open_store(folder) as store:
        for key in "Ann_7", "Ann_307":
            join_students(store, key, "annie")
    assert grades(export(moodle_worksheet([("Ann", 7)]))[1]) == ["20.00"]
    assert grades(export(moodle_worksheet([("Ann", 307)]))[1]) == ["10.00"]


def test_canvas_group_work_with_no_list_of_groups_is_pointed_out(folder, export):
    hand_in(folder, {canvas("teama", 11): [coded(4)]})
    assert "again with --groups" in export(canvas_gradebook(PEOPLE, "sums"))[0]


def test_a_team_s_grade_stays_out_of_another_week_s_worksheet(teams, export):
    this_week = worksheet("Team A", "Team B", "Team A", "Team B")
    next_week = this_week.replace("Participant 1", "Participant 9")
    empty = next_week.replace("Group,", "Group,Status,").replace(",,4", ",No submission,,4")
    filled = ["4.00", "1.00", "4.00", "1.00"]
    for text, name in (empty, "given.csv"), (next_week, "Grades-STAT1-Week 9-77.csv"):
        said, out = export(text, name=name)
        assert out is None and "--assignment sums" in said
    name = "Grades-STAT1-Week 1-70.csv"
    assert grades(export(this_week, "--assignment", "sums", name=name)[1]) == filled
    assert grades(export(this_week, name=name)[1]) == filled
    assert "another worksheet before" in export(next_week)[0]
    assert grades(export(next_week, name="Grades-STAT1-sums-78.csv")[1]) == filled
