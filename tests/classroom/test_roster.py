"""A roster ties names to students, and shows who handed in nothing. All students are made up."""

import pytest

from tests.classroom.driver import NAMES, canvas, moodle

ROSTER = """Name,Username,ID,Email,Section
Ann Lee,ann-lee,11,ann@example.edu,A
Bob Lee,lee,12,bob@example.edu,B
Cat Poe,cpoe,13,cat@example.edu,B
"""


@pytest.mark.parametrize("roster_first", [True, False])
def test_any_name_in_a_row_is_that_student_whenever_the_roster_comes(folder, roster_first):
    names = {"lab01-cpoe": 1, "BOB@example.edu": 2, "lab01-11": 3, "lab01-ann-lee": 4}
    work = folder.plain("in", {f"{name}/hw.ipynb": folder.work(n) for name, n in names.items()})
    if not roster_first:
        folder.grade(work)
    totals = folder.grade(work, "--roster", folder.file("roster.csv", ROSTER))
    assert {row["name"] for row in folder.table("files")} >= {"Cat Poe", "Bob Lee"}
    assert (totals["cpoe"], totals["lab01-11"], totals["lab01-ann-lee"], len(totals)) == (
        1,
        3,
        4,
        4,
    )
    assert folder.listed("nothing handed in") == "ann-lee (hw1)"
    assert folder.listed("not on the roster") == "lab01-11, lab01-ann-lee"
    assert "`ann-lee`" in folder.listed(NAMES)


def test_a_chosen_attempt_stays_when_a_roster_gives_its_student_another_key(folder):
    for points in (1, 2):
        folder.grade(folder.plain("in", {"lab01-cpoe/hw.ipynb": folder.work(points)}))
    with folder.review() as review:
        review.press("lab01-cpoe", "choose")
    assert folder.grade("--roster", folder.file("roster.csv", ROSTER)) == {"cpoe": 1}


def test_a_number_names_an_lmss_student_only_if_the_name_agrees(folder):
    files = {canvas("leeann_11", 1): folder.work(1), canvas("moedan_12", 2): folder.work(2)}
    folder.policy("extra_time: {ann@example.edu: 1 day}")
    totals = folder.grade(
        folder.zip("submissions.zip", files), "--roster", folder.file("r.csv", ROSTER)
    )
    assert totals == {"leeann_11": 1, "moedan_12": 2}
    assert (folder.listed("nothing handed in"), folder.listed("policy")) == ("cpoe, lee (hw1)", "")
    assert "`lee`" in folder.listed(NAMES)


def test_a_matched_student_keeps_their_row_and_section_when_groups_are_given(folder):
    work = folder.zip("submissions.zip", {canvas("leeann_11", 1): folder.work(1)})
    folder.grade(work, "--roster", folder.file("r.csv", ROSTER))
    folder.grade(work, "--groups", folder.file("g.csv", "group,student\nP,leeann_11\n"))
    assert folder.listed("nothing handed in") == "cpoe, lee (hw1)"
    with folder.review() as review:
        menu = review.get("/").select("select[name=section] option")
    assert [option.get("value", option.text) for option in menu] == ["", "A", "B"]


def test_a_stray_does_not_make_the_class_owe_its_assignment(folder):
    files = {
        canvas("leeann_11", 1): folder.work(1),
        canvas("leebob_12", 2): folder.work(2),
        canvas("poecat_13", 3): folder.work(3, week="hw2"),
    }
    folder.grade(folder.zip("submissions.zip", files), "--roster", folder.file("r.csv", ROSTER))
    assert folder.listed("nothing handed in") == "poecat_13 (hw1)"


def test_an_email_address_makes_one_student_of_two_weeks_in_moodle(folder):
    headings = (
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade)\n"
    )
    for number, week in (1, "hw1"), (7, "hw2"):
        row = f"Participant {number},Ann,ann@example.edu,Submitted for grading -  - ,,10,-\n"
        download = folder.zip(
            f"{week}.zip", {moodle(f"Ann_{number}"): folder.work(number, week=week)}
        )
        folder.grade(download, "--roster", folder.file(f"{week}.csv", headings + row))
    assert folder.table("gradebook") == [{"student": "Ann_1", "hw1": "1", "hw2": "7"}]


def test_two_students_of_one_name_stay_two_and_a_corrected_roster_moves_an_alias(folder):
    work = folder.plain("in", {"a1/hw.ipynb": folder.work(1), "a2/hw.ipynb": folder.work(2)})
    roster = "Student,ID,GitHub\nAnn Lee,11,{}\nAnn Lee,12,{}\n".format
    totals = folder.grade(work, "--roster", folder.file("roster.csv", roster("a1", "a2")))
    assert totals == {"Ann Lee (11)": 1, "Ann Lee (12)": 2}
    totals = folder.grade("--roster", folder.file("roster.csv", roster("a2", "a1")))
    assert totals == {"Ann Lee (11)": 2, "Ann Lee (12)": 1}


def test_an_extension_by_moodles_number_is_for_whoever_has_it_that_week(folder):
    folder.policy(
        "late_penalty: 50%\nzone: UTC\n"
        "assignments: {hw2: {due: 2026-03-01, extensions: {1: 2026-03-09}}}"
    )
    headings = (
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade)\n"
    )
    row = "Participant {0},{1},{1}@example.edu,Submitted for grading - 1 hour late -  - ,,10,-\n"
    for week, names in ("hw1", ("Ann", "Bob")), ("hw2", ("Bob", "Ann")):
        people = list(enumerate(names, start=1))
        files = {moodle(f"{name}_{n}"): folder.work(8, week=week) for n, name in people}
        worksheet = folder.file("w.csv", headings + "".join(row.format(*it) for it in people))
        folder.grade(folder.zip(f"{week}.zip", files), worksheet)
    assert folder.totals("hw2") == {"Ann_1": 3, "Bob_2": 8}


def test_an_address_or_number_in_a_download_names_the_rosters_student(folder):
    files = {
        "submission_metadata.yml": (
            "submission_1:\n  :submitters:\n  - {':name': A. Lee, ':sid': x7, ':email': ann@example.edu}\n"
        ),
        "submission_1/hw.ipynb": folder.work(1),
        "55-90 - 13 - Cat Poe - Mar 1, 2026 926 PM/hw.ipynb": folder.work(2),
    }
    folder.grade(folder.zip("in.zip", files), "--roster", folder.file("r.csv", ROSTER))
    assert folder.listed("nothing handed in") == "lee (hw1)"
    assert not folder.listed("not on the roster")
