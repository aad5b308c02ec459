"""Grace, caps, cut-offs, slip days and extra time, and the attempts that wait for a TA."""

import pytest

from tests.classroom.driver import blackboard, canvas, moodle

DUES = """zone: America/New_York
late_penalty: 10% per day
assignments:
  hw1: {due: 2026-03-10 17:00}
  hw2: {due: 2026-03-09 17:00}
"""
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (grade)\n"
    "Participant 1,Ann,ann@example.edu,Submitted for grading - 1 day 2 hours late -  - ,,10,Yes,-\n"
    "Participant 2,Bob,bob@example.edu,Draft (not submitted) -  - ,,10,Yes,-\n"
)


def test_each_late_rule_prices_the_same_attempts(folder):
    times = {"ann": "10-17-10", "bob": "11-17-01", "cat": "16-09-00"}
    files = {blackboard(name, time): folder.work(8, note=name) for name, time in times.items()}
    files[blackboard("cat", "10-09-00")] = folder.work(3)
    folder.policy(DUES)
    assert folder.grade(folder.zip("download.zip", files)) == {"ann": 7, "bob": 6, "cat": 2}
    expected = {
        "grace: 15 minutes": [8, 6, 2],
        "penalty_cap: 30%": [7, 6, 5],
        "cut_off: 1 day": [7, 0, 3],
        "slip_days: 2": [8, 8, 4],
        "extra_time: {bob: 1 day 30 minutes}": [7, 8, 2],
    }
    for rule, totals in expected.items():
        folder.policy(DUES + rule)
        assert list(folder.grade().values()) == totals, rule


def test_slip_days_are_spent_in_the_order_of_the_due_times(folder):
    folder.policy(DUES + "slip_days: 3")
    first = folder.zip("1.zip", {blackboard("ann", "12-09-00"): folder.work(8)})
    assert folder.grade(first) == {"ann": 8}
    earlier = folder.zip("2.zip", {blackboard("ann", "11-09-00"): folder.work(8, week="hw2")})
    assert (folder.grade(earlier), folder.totals("hw2")) == ({"ann": 7}, {"ann": 8})
    assert folder.changes() == [("ann", 8, 7)]
    assert "10% per day" in folder.page("ann") and "slip day" in folder.page("ann")


@pytest.mark.parametrize(
    "rule", ["grace: soon", "cut_off: 2", "penalty_cap: 130%", "slip_days: 1.5"]
)
def test_a_rule_that_is_not_understood_is_refused(folder, rule):
    folder.policy(rule)
    folder.grade(folder.file("ann.ipynb", folder.work()), code=1)
    assert "policy.yaml, line 1" in folder.said and not folder.totals()


def test_a_bare_late_flag_waits_only_if_the_rules_need_the_time(folder):
    folder.policy("penalise_canvas: yes\nlate_penalty: 10%")
    files = {canvas("ann_LATE_1", 1): folder.work(8), canvas("bob_2", 2): folder.work(7)}
    assert folder.grade(folder.zip("submissions.zip", files)) == {"ann_1": 7, "bob_2": 7}
    folder.policy("penalise_canvas: yes\nlate_penalty: 10% per day")
    assert folder.grade() == {"ann_1": "needs_review", "bob_2": 7}
    assert "ann_1" in folder.listed("lateness is not known")
    with folder.review() as review:
        review.press("ann_1", "time", time="3 days late")
    assert folder.totals() == {"ann_1": 5, "bob_2": 7}


def test_a_worksheet_gives_lateness_and_holds_a_draft_back(folder):
    folder.policy("late_penalty: 10% per day")
    files = {moodle("Ann_1"): folder.work(8), moodle("Bob_2"): folder.work(7)}
    assert set(folder.grade(folder.zip("download.zip", files)).values()) == {"needs_review"}
    totals = folder.grade(folder.file("worksheet.csv", WORKSHEET))
    assert totals == {"Ann_1": 6, "Bob_2": "needs_review"}
    assert "Bob_2" in folder.listed("Drafts")
    with folder.review() as review:
        review.press("Bob_2", "accept")
    assert folder.totals() == {"Ann_1": 6, "Bob_2": 7}


def test_one_members_extension_in_the_worksheet_holds_for_the_team(folder):
    folder.policy("late_penalty: 50%")
    worksheet = (
        "Identifier,Full name,Group,Status,Grade,Maximum grade,Last modified (grade)\n"
        "Participant 1,Ann,A,Submitted for grading -  - ,,10,-\n"
        "Participant 2,Bob,A,Submitted for grading - 2 hours late -  - ,,10,-\n"
    )
    download = folder.zip("download.zip", {moodle("A_7"): folder.work(8)})
    assert folder.grade(download, folder.file("w.csv", worksheet)) == {"Ann_1": 8, "Bob_2": 8}


def test_a_draft_that_was_dismissed_counts_once_it_is_submitted(folder):
    download = folder.zip("download.zip", {moodle("Bob_2"): folder.work(7)})
    folder.grade(download, folder.file("worksheet.csv", WORKSHEET))
    with folder.review() as review:
        review.press("Bob_2", "dismiss")
    assert folder.totals() == {}
    submitted = WORKSHEET.replace("Draft (not submitted)", "Submitted for grading")
    assert folder.grade(folder.file("worksheet.csv", submitted)) == {"Bob_2": 7}


def test_a_worksheet_reaches_a_name_spelt_otherwise_in_a_download_with_no_majority(folder):
    folder.policy("late_penalty: 10% per day")
    files = {moodle(who): folder.work(8) for who in ("Anna_1", "Bob_2")}
    files |= {moodle(who): folder.work(7, week="hw2") for who in ("Cat_3", "Dan_4")}
    folder.grade(folder.zip("download.zip", files))
    worksheet = folder.file("worksheet.csv", WORKSHEET)
    assert folder.grade(worksheet, "--assignment", "hw1") == {"Anna_1": 6, "Bob_2": "needs_review"}


def test_a_draft_that_is_as_good_as_the_best_still_holds_the_grade(folder):
    folder.policy("counts: best")
    for day in (1, 2):
        files = {moodle("Bob_2"): folder.work(7, note=f"Day {day}")}
        folder.grade(folder.zip(f"{day}.zip", files, day))
    assert folder.grade(folder.file("worksheet.csv", WORKSHEET)) == {"Bob_2": "needs_review"}
