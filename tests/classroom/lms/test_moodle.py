"""A round trip through Moodle. The worksheets are what Moodle 4.5.6 wrote for a made-up class."""

import csv
import io
import os
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.classroom.driver import FILES, moodle
from tests.classroom.small_course import as_bytes, zipped

# Each folder of the first download, with the day in December and the hour of its upload.
UPLOADS = {
    "Ann Lee_6": (27, 17, 0),
    "José Núñez-Çelik_3": (31, 16, 50),
    "Alex Kim_2": (28, 16, 0),
    "Alex Kim_4": (30, 17, 0),
    "Zoë OBrien_1": (26, 17, 0),
    "明 李_10": (27, 17, 0),
}
PENALTY = "late_penalty: 10% per day"


def worksheet(name):
    return (Path(__file__).with_name("moodle") / f"{name}.csv").read_bytes().decode()


def download(folder, uploads=UPLOADS, week="hw1", again="", points=7, other=""):
    """`again` names a student who has since handed in work with these points, in January.

    `other` names one who has handed in such work at the time in `uploads`.
    """
    path = folder.top / f"{week}{again}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for who, time in uploads.items():
            day = (2027, 1, 2, 3, 58) if who == again else (2026, 12, *time)
            work = folder.work(points if who in (again, other) else 8, week=week)
            archive.writestr(zipfile.ZipInfo(moodle(who), (*day, 0)), as_bytes(work))
    return path


def rows(upload):
    found = csv.DictReader(io.StringIO(upload.removeprefix("\ufeff")))
    return {int(row["Identifier"].split()[1]): row for row in found}


def grades(upload):
    return {number: float(row["Grade"]) for number, row in rows(upload).items()}


def test_export_takes_lateness_extensions_and_drafts_from_the_worksheet(folder, export, feedback):
    folder.policy(PENALTY)
    folder.grade(download(folder))
    upload = export(worksheet("first"))
    assert grades(upload) == {6: 80, 3: 50, 2: 70, 4: 80, 1: 80}
    assert list(rows(upload)[6]) == ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    assert "明 李 (Participant 10): It is a draft" in folder.said
    assert sorted(name.split("_")[1] for name in feedback()) == ["1", "2", "3", "4", "6"]
    assert folder.totals()["José Núñez-Çelik_3"] == 5
    assert {who: after for who, _, after in folder.changes()}["José Núñez-Çelik_3"] == 5

    # José has been given more time, Alex's attempt is reopened, and Zoë has handed in again, late.
    assert grades(export(worksheet("later"), "--replace")) == {6: 80, 3: 70, 4: 80}
    assert "newer work; download it, and grade it with the worksheet (1) Zoë" in folder.said
    assert "Alex Kim (Participant 2): It is a draft or was reopened" in folder.said


def test_a_worksheet_never_makes_an_earlier_download_s_work_late(folder, export):
    folder.policy(PENALTY)
    folder.grade(download(folder))
    assert 1 not in grades(export(worksheet("later"), "--replace"))
    assert "newer work; download it, and grade it with the worksheet (1) Zoë" in folder.said
    assert folder.totals()["Zoë OBrien_1"] == "needs_review"


def test_an_older_worksheet_says_nothing_of_work_that_came_after_it(folder, export):
    folder.policy(PENALTY)
    zoe, first = "Zoë OBrien_1", folder.file("Grades-1.csv", worksheet("first"))
    newer = download(folder, again=zoe)
    assert folder.grade(newer, first)[zoe] == "needs_review"
    assert folder.grade(newer, folder.file("Grades-2.csv", worksheet("later")))[zoe] == 2
    assert folder.grade(download(folder), first)[zoe] == 2
    assert grades(export(worksheet("first")))[1] == 20


@pytest.mark.parametrize("order", [("first", "later"), ("later", "first")])
def test_the_order_of_downloads_and_worksheets_changes_no_grade(folder, export, order):
    """Zoë has uploaded the same file again, late, and Alex's attempt has been reopened."""
    folder.policy(PENALTY)
    later = {who: time for who, time in UPLOADS.items() if who != "Alex Kim_2"}
    zips = {
        "first": download(folder),
        "later": download(folder, later, again="Zoë OBrien_1", points=8),
    }
    for name in order:
        totals = folder.grade(zips[name], folder.file("Grades.csv", worksheet(name)))
    assert [totals[who] for who in UPLOADS] == [8, 7, "needs_review", 8, 8, "needs_review"]
    assert 2 not in grades(export(worksheet("first"), "--replace"))


def test_a_draft_that_was_on_time_does_not_make_its_late_copy_so(folder):
    folder.policy(PENALTY)
    zoe = "Zoë OBrien_1"
    draft = worksheet("first").replace(
        'zoe@example.invalid,"Submitted', 'zoe@example.invalid,"Draft'
    )
    assert folder.grade(download(folder), folder.file("1.csv", draft))[zoe] == "needs_review"
    again = download(folder, again=zoe, points=8)
    assert folder.grade(again, folder.file("2.csv", worksheet("later")))[zoe] == 3


def test_grade_refuses_another_week_s_worksheet(folder):
    first = folder.file("Grades-1.csv", worksheet("first"))
    second = download(folder, dict.fromkeys(["Ann Lee_12", "Team A_1"], (27, 17, 0)), "hw2")
    folder.grade(second, first, code=1)
    assert "does not fit the work" in folder.said
    before = folder.grade(download(folder), first)
    plain = folder.plain("in", {"ann@example.invalid.ipynb": folder.work(3, week="hw2")})
    for work in (second, plain):
        folder.grade(work, first, code=1)
        assert "The worksheet is for hw1" in folder.said
    assert (folder.grade(), folder.totals("hw2")) == (before, {})


def sheet(folder, *statuses, group=""):
    """A worksheet from each participant's number, name, status, and the day of its last change."""
    lines = [
        f"Identifier,Full name,Email address,Status,Grade,Maximum grade,{group}"
        "Last modified (submission),Last modified (grade)"
    ]
    for number, name, status, day in statuses:
        team = f"Team {name}," if group else ""
        lines.append(
            f"Participant {number},{name},{name}@example.invalid,{status},,10,{team}2026-12-{day} 17:00,-"
        )
    return folder.file(f"sheet-{len(list(folder.top.iterdir()))}.csv", "\n".join(lines))


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
@pytest.mark.parametrize(("counts", "points"), [("latest", 8), ("latest on time", 3)])
def test_a_reopening_leaves_the_first_submission_on_time(folder, order, counts, points):
    folder.policy(f"{PENALTY}\ncounts: {counts}")

    def hand_in(day, points):
        files = {moodle("Di_1"): folder.work(points)}
        return folder.file(f"{day}.zip", zipped(files, (2026, 12, day, 17, 0, 0)))

    runs = [
        (hand_in(10, 8), sheet(folder, (1, "Di", "Submitted", 10))),
        (hand_in(10, 8), sheet(folder, (1, "Di", "Reopened", 12))),
        (hand_in(14, points), sheet(folder, (1, "Di", "Submitted - 1 day 2 hours late", 14))),
    ]
    assert [folder.grade(*runs[step]) for step in order][-1] == {"Di_1": 8}


def test_the_same_teams_worksheet_of_another_week_is_known_by_its_times(folder):
    folder.policy(PENALTY)
    zips, sheets = {}, {}
    for week, day, status in ("hw1", 10, "Submitted - 1 hour late"), ("hw2", 20, "Submitted"):
        rows = [(day + n, name, status, day + n) for n, name in enumerate("ABC")]
        uploads = {f"Team {name}_{n}": (day + n, 17, 0) for n, name in enumerate("ABC")}
        zips[week], sheets[week] = (
            download(folder, uploads, week),
            sheet(folder, *rows, group="Group,"),
        )
    folder.grade(zips["hw2"], sheets["hw1"], code=1)
    right = folder.grade(zips["hw1"], sheets["hw1"])
    folder.export(sheets["hw2"].read_text(), "--assignment", "hw1", code=1)
    folder.grade(zips["hw1"], sheets["hw2"], code=1)
    folder.grade(zips["hw2"], sheets["hw1"], "--assignment", "hw2", code=1)
    # As a list of the class it says nothing of this week's lateness.
    lists = "--roster", sheets["hw1"], "--groups", sheets["hw1"]
    assert folder.grade(zips["hw2"], sheets["hw2"], *lists) == right
    assert (list(right.values()), folder.totals("hw2")) == ([7] * 3, dict.fromkeys(right, 8))


def test_the_ta_is_asked_where_a_copy_s_times_outrank_a_real_download_s(folder):
    folder.grade(download(folder, dict.fromkeys(UPLOADS, (31, 23, 0))))
    folder.grade(download(folder, other="Ann Lee_6"))
    assert "Ann Lee_6" in folder.listed(FILES) and "Alex" not in folder.listed(FILES)


def test_grade_reads_the_worksheet_and_joins_weeks_by_email(folder, export):
    folder.policy(PENALTY)
    totals = folder.grade(download(folder), folder.file("Grades-1.csv", worksheet("first")))
    assert [totals[who] for who in UPLOADS] == [8, 5, 7, 8, 8, "needs_review"]
    # The next week's worksheet has the same addresses, and must not get this week's grades.
    assert export(worksheet("los-angeles"), "--replace") is None
    second = download(folder, dict.fromkeys(["Ann Lee_12", "Alex Kim_17"], (27, 17, 0)), "hw2")
    folder.grade(second, folder.file("Grades-2.csv", worksheet("los-angeles")))
    assert folder.totals("hw2") == {"Ann Lee_6": 8, "Alex Kim_4": 8}
    assert grades(export(worksheet("los-angeles"), "--replace")) == {12: 8, 17: 8}


def test_a_regrade_is_not_older_than_the_grade_whatever_the_teacher_s_zone(folder):
    folder.grade(download(folder, {"Ann Lee_12": (27, 17, 0)}))
    given, out = folder.file("Grades.csv", worksheet("los-angeles")), folder.top / "out.csv"
    # The grade was given at 08:56 UTC. What changes after the download must stay protected.
    for downloaded, written in ((2, 9), "2027-01-02 09:00"), ((9, 9), "2027-01-02 12:56"):
        seconds = datetime(2027, 1, *downloaded, tzinfo=UTC).timestamp()
        os.utime(given, (seconds, seconds))
        folder.smac("export", folder.out, "--gradebook", given, "--out", out, "--replace")
        assert rows(out.read_text())[12]["Last modified (grade)"] == f"{written} +00:00"


def test_lateness_that_moodle_rounds_across_a_day_is_asked_for(folder, export):
    folder.policy(PENALTY)
    folder.grade(download(folder))
    assert 3 not in grades(export(worksheet("first").replace("2 days 23 hours", "2 days")))
    assert "(Participant 3): The late rules need to know when" in folder.said


def test_a_student_whose_extension_still_runs_gets_no_grade_or_page(folder, export, feedback):
    folder.grade(download(folder))
    extended = worksheet("first").replace("until: Thursday, 31 December 2026", "until: 1 May 2099")
    for options in ((), ("--assignment", "hw1")):
        assert set(grades(export(extended, *options))) == {1, 2, 3, 6}
        assert "Not yet due, so left as they were (1) Alex Kim (Participant 4)" in folder.said
        assert sorted(name.split("_")[1] for name in feedback()) == ["1", "2", "3", "6"]


def test_a_worksheet_that_excel_saved_in_its_own_encoding(folder, export):
    folder.grade(download(folder))
    upload = export(worksheet("first").lstrip("\ufeff").replace("明 李", "Li"), encoding="cp1252")
    assert rows(upload)[3]["Full name"] == "José Núñez-Çelik"
    assert grades(upload) == dict.fromkeys([1, 2, 3, 4, 6], 80)


def test_an_anonymous_assignment(folder, export, feedback):
    folder.grade(download(folder, dict.fromkeys(["Participant_32", "Participant_38"], (27, 17, 0))))
    assert grades(export(worksheet("anonymous"))) == {38: 80, 32: 80}
    assert "Participant_32_assignsubmission_file_/hw1-feedback.html" in feedback()


@pytest.fixture
def teams(folder):
    """The second team's id is that of a participant in the first."""
    points = {"Team A_1": 8, "Ramp;D team 2_24": 2, "Default group": 5}
    folder.grade(folder.zip("teams.zip", {moodle(who): folder.work(points[who]) for who in points}))
    return folder


def test_a_team_s_grade_goes_to_its_members_and_its_page_to_the_group_s_id(teams, export, feedback):
    assert grades(export(worksheet("teams"))) == {21: 80, 24: 80, 28: 20, 27: 20, 26: 50, 29: 50}
    pages = {name.split("_")[1]: page for name, page in feedback().items()}
    assert {number: b"Team A" in page for number, page in pages.items()} == {"1": True, "24": False}
    assert "Dan Damaged (Participant 29): Moodle has no place" in teams.said
    assert "omits their own mark" not in teams.said
    before = teams.totals()
    assert teams.grade(teams.top / "out-feedback.zip", code=None) == before


def test_a_team_s_grade_stays_out_of_a_worksheet_that_may_not_be_its_own(teams, export):
    this_week = worksheet("teams")
    assert export(this_week.replace(",Group,", ",Department,")) is None
    assert "needs its column `Group`" in teams.said
    assert export(this_week, name="Grades-STAT1-Week 9-77.csv") is None
    assert "--assignment hw1" in teams.said
    assert grades(export(this_week, "--assignment", "hw1"))[21] == 80
    assert grades(export(this_week, name="Grades-STAT1-Week 9-77.csv"))[21] == 80
    assert export(this_week.replace(",Group,", ",Department,")) is None
    assert "is for teams" in teams.said
    assert export(this_week.replace("Participant ", "Participant 9")) is None
    assert "another worksheet before" in teams.said


def test_work_from_plain_folders_needs_the_worksheet_s_name_or_the_option(folder, export):
    files = {f"ann@example.invalid/hw{n}.ipynb": folder.work(n, week=f"hw{n}") for n in (1, 2)}
    folder.grade(folder.plain("in", files))
    assert export(worksheet("first")) is None
    assert "Say with --assignment" in folder.said
    assert grades(export(worksheet("first"), name="Grades-S1-Title of hw2--412.csv")) == {6: 20}
