"""The policy file, due times and lists of groups, as people type them. All students are made up."""

import pytest

from tests.classroom.driver import POLICY, Folder, blackboard, canvas, canvas_gradebook

DUE = "2026-03-02 17:00-05:00"
NEW_YORK = {"TZ": "America/New_York"}


@pytest.fixture(scope="module")
def graded(weeks, tmp_path_factory):
    """Ann has four attempts, around a due time of 17:00 on 2 March, and Bob one the next morning."""
    folder = Folder(weeks, tmp_path_factory.mktemp("policy"))
    ann = {"01-09-00": 6, "02-17-00": 4, "02-17-01": 7, "04-09-00": 5}
    files = {blackboard("ann", time): folder.work(points) for time, points in ann.items()}
    folder.grade(
        folder.zip("download.zip", files | {blackboard("bob", "03-09-00"): folder.work(8)})
    )
    return folder


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


@pytest.mark.parametrize(
    ("policy", "totals"),
    [
        ("", {"ann": 5, "bob": 8}),
        ("counts: best", {"ann": 7, "bob": 8}),
        ("counts: latest on time", {"ann": 4, "bob": 8}),
        ("late_penalty: 10%", {"ann": 4, "bob": 7}),
        ("late_penalty: 40% per day", {"ann": 0, "bob": 4}),
        ("counts: best\nlate_penalty: 20%", {"ann": 6, "bob": 6}),
        (
            "late_penalty: 10% per day\n"
            "assignments: {hw1: {extensions: {ann: 2026-03-03 18:00 -05:00}}}",
            {"ann": 4, "bob": 7},
        ),
        (
            "Counts: Latest on-time\nLate penalty:\xa012,5\xa0% a day\n"
            "assignments:\n\thw1:\n\t\tcounts: best\n\thw2:\n",
            {"ann": 6, "bob": 6.75},
        ),
    ],
)
def test_the_policy_says_which_counts_and_what_lateness_costs(term, policy, totals):
    term.policy(policy)
    assert term.grade("--due", DUE) == totals


@pytest.mark.parametrize(
    "due",
    [
        *("2026-03-02T17:00:00-0500", "2026-03-02 17:00 UTC-05:00", "2026-03-02 17:00 -5"),
        *("2026-03-02 22:00Z", "2026/3/2 22:00 utc", "2026-03-02 23:00 GMT+1", "2026-03-02 17:00"),
        "Mar 2, 2026 5pm America/New_York",
    ],
)
def test_a_time_is_read_however_it_is_spelled(term, due):
    term.policy("counts: latest on time\nzone: America/New_York")
    # The attempts of 17:00 and 17:01 are on either side of it.
    assert term.grade("--due", due)["ann"] == 4


def test_a_winter_abbreviation_in_summer_is_not_that_of_another_continent(term):
    term.policy("zone: America/Los_Angeles\nassignments: {hw1: {due: 2026-07-02 17:00 PST}}")
    term.grade()
    assert "2026-07-02 17:00 UTC-08:00" in term.page("ann")


def test_a_bare_date_means_its_last_minute(term):
    term.policy("counts: latest on time\nzone: -05:00")
    assert term.grade("--due", "2026-03-02")["ann"] == 7
    assert "2026-03-02 23:59" in term.page("ann")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("count: best", "line 1: `count` is no setting"),
        ("counts: first", "line 1: `counts` is one of"),
        ("\nlate_penalty: 10", "line 2: Write the penalty"),
        ("late_penalty: 101%", "up to 100%"),
        ("counts:best", "a space after"),
        ("counts: best\ncounts: latest", "line 2: `counts` is given twice"),
        ("zone: Mars/Olympus", "is no zone"),
        ("assignments:\n  hw1:\n    due: 2027-01-15 17:00", "line 3: Give the time's zone"),
        ("assignments: {hw1: {due: 01/02/2027 17:00 UTC}}", "could be several times"),
        ("assignments: {hw1: {due: Friday 17:00 UTC}}", "could be several times"),
        ("assignments: {hw1: {due: 2027-01-15 17:00 XYZ}}", "XYZ"),
        ("assignments: {hw1: {groups: {A: [x], B: [x]}}}", "`x` is in two groups"),
        ("assignments:\n  hw1:\n   due: x\n  - b", "line 4: "),
    ],
)
def test_a_slip_in_the_policy_is_named_with_its_line_and_changes_nothing(term, text, said):
    term.policy(text)
    assert term.grade(code=1) == {"ann": 5, "bob": 8}
    assert said in term.said


@pytest.mark.parametrize(
    "text",
    [
        "group,student\nA,bob\nA,cat\n",
        "\ufeffGroups for week 3\r\n\r\nStudent;Group Name\r\n bob ;A\r\n;\r\ncat;A\r\ndan;\r\n",
        'Team\tUsername\n"A"\tbob\nA\tcat\nA\tcat',
    ],
)
def test_a_list_of_groups_is_read_as_it_is_saved(term, text):
    assert term.grade("--groups", term.file("list.csv", text)) == {"ann": 5, "bob": 8, "cat": 8}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"a,b\n1,2", "needs a row of headings"),
        (b"group,student\nA,ann\nB,ann", "`ann` is in two groups, `A` and `B`"),
        (b"group,student\nA-1,ann\nA 1,bob", "A download can't tell `A 1` from `A-1`"),
        (b"group,student\nA,", "line 2: the member of A is not named"),
        (b"group,student\n,ann", "nobody in a group"),
        (b"PK\x03\x04\xff", "needs a row of headings"),
    ],
)
def test_a_list_that_is_unclear_is_refused(term, data, said):
    term.grade("--groups", term.file("list.csv", data), code=1)
    assert said in term.said


def test_the_due_time_is_remembered_and_an_edit_of_the_policy_is_reported(term):
    term.policy("late_penalty: 10%  # as the syllabus says")
    term.grade("--due", DUE)
    again = {blackboard("bob", "01-09-00"): b"", blackboard("cat", "03-09-00"): term.work(5)}
    assert term.grade(term.zip("late.zip", again)) == {"ann": 4, "bob": 7, "cat": 4}
    assert "2026-03-03 09:00 UTC-05:00" in term.page("bob")
    assert "2026-03-02 17:00 UTC-05:00" in term.page("bob")

    text = (term.out / "policy.yaml").read_text()
    assert "as the syllabus says" in text
    term.policy(text + "    extensions: {bob: 2026-03-03, bobb: 2026-03-03}\n")
    totals, changes = term.grade(), term.table("changes")
    assert totals["bob"] == 8 and changes[-1]["why"] == "The late penalty went from 10% to 0%."
    assert "`bobb` has an extension" in term.listed(POLICY)
    (term.out / "policy.yaml").unlink()
    assert (term.grade(), term.table("changes")) == (totals, changes)
    assert "bobb" in (term.out / "policy.yaml").read_text()


@pytest.mark.parametrize("command", ["export", "review"])
def test_a_policy_that_another_command_applies_reaches_the_tables_the_page_and_the_log(
    term, command
):
    term.policy(f"late_penalty: 50%\nassignments: {{hw1: {{due: {DUE}}}}}")
    if command == "export":
        column = "hw1 [Total Pts: 10 Score] |77"
        (row,) = term.export(f'"Last Name","First Name","Username","{column}"\n"B","B","bob",""\n')
        assert float(row[column]) == 3
    else:
        with term.review() as review:
            review.text()
    assert term.totals() == {"ann": 0, "bob": 3} and "3 / 10" in term.page("bob")
    assert term.changes() == [("ann", 5, 0), ("bob", 8, 3)]


def test_canvas_is_not_penalised_twice_unless_the_policy_asks(folder):
    folder.policy("late_penalty: 10%")
    files = {canvas("ann_LATE_1", 10): folder.work(5), canvas("bob_LATE_2", 11): folder.work(5)}
    assert folder.grade(folder.zip("submissions.zip", files)) == {"ann_1": 5, "bob_2": 5}
    assert "penalise_canvas" in folder.listed(POLICY)
    folder.policy(
        "late_penalty: 10%\npenalise_canvas: yes\n"
        "assignments: {hw1: {extensions: {2: 2026-03-09 12:00 UTC}}}"
    )
    # Canvas does not say how late Bob was, and so whether his extension covers it.
    assert folder.grade() == {"ann_1": 4, "bob_2": "needs_review"}
    assert "penalise_canvas" not in folder.said
    with folder.review() as review:
        review.press("bob_2", "time", time="on time")
    assert folder.totals() == {"ann_1": 4, "bob_2": 5}


def test_an_accepted_stray_waits_for_a_ta_to_say_how_late_it_is(folder):
    folder.policy("late_penalty: 10% per day\npenalise_canvas: yes")
    files = {canvas(student, 10): folder.work(5, week="hw2") for student in ("ann_1", "bob_2")}
    folder.grade(folder.zip("submissions.zip", files | {canvas("cat_3", 11): folder.work(8)}))
    with folder.review() as review:
        review.press("cat_3", "accept")
    assert folder.totals() == {"cat_3": "needs_review"}
    with folder.review() as review:
        review.press("cat_3", "time", time="3 days late")
    assert folder.totals() == {"cat_3": 5}


def test_a_late_day_has_24_hours_when_the_clocks_change(folder):
    folder.environment = NEW_YORK
    folder.policy("late_penalty: 10% per day")
    # The clocks go forward in the night before 8 March.
    times = {"ann": "08-17-30", "bob": "08-18-30", "cat": "07-17-00"}
    files = {blackboard(student, time): folder.work(8) for student, time in times.items()}
    totals = folder.grade(folder.zip("download.zip", files), "--due", "2026-03-07 17:00")
    assert totals == {"ann": 7, "bob": 6, "cat": 8}
    folder.environment = {"TZ": "Asia/Tokyo"}
    assert folder.grade() == totals


def test_a_due_time_in_utc_needs_a_zone_for_times_that_have_none(term):
    term.policy("counts: latest on time")
    assert term.grade("--due", "2026-03-02 22:00 UTC", code=1) == {"ann": 5, "bob": 8}
    assert "`zone" in term.said


def test_a_zones_abbreviation_is_read_by_the_due_times_offset(folder):
    def hand_in(student, time):
        files = {"hw1.ipynb": folder.work(8), "timestamp.txt": time}
        return folder.plain(f"submitted/{student}/hw1", files).parents[1]

    folder.policy("late_penalty: 10%")
    hand_in("ann", "2026-03-02 16:59:00.000000 PST")
    submitted = hand_in("bob", "2026-03-02 17:01:00.000000 PST")
    assert folder.grade(submitted, "--due", "2026-03-02 17:00 -08:00") == {"ann": 8, "bob": 7}
    assert folder.grade(hand_in("cat", "2026-03-09 09:00:00 XYZ"), code=1) == {"ann": 8, "bob": 7}
    assert "XYZ" in folder.said


def test_the_same_work_by_another_route_keeps_its_lateness_until_a_ta_sets_its_time(term):
    term.policy("late_penalty: 10% per day")
    term.grade("--due", DUE)
    mail = term.plain("mail", {"bob.ipynb": term.work(8), "cat.ipynb": term.work(8)})
    assert term.grade(mail) == {"ann": 3, "bob": 7, "cat": 8}
    with term.review() as review:
        review.press("bob", "time", "mail", time="2026-03-02 16:00 -05:00")
        review.press("cat", "time", time="2026-03-04 18:00 -05:00")
    assert term.totals() == {"ann": 3, "bob": 8, "cat": 5}
    assert term.changes()[-2:] == [("bob", 7, 8), ("cat", 8, 5)]


def test_a_due_time_reaches_only_the_assignment_that_it_is_meant_for(folder):
    folder.policy("late_penalty: 50%")
    first = {blackboard("ann", "03-09-00"): folder.work(8)}
    # Next week's untouched handout is no work.
    both = folder.plain("all", first | {blackboard("ann", "03-10-00"): folder.handout("hw2")})
    assert folder.grade(both, "--due", DUE) == {"ann": 3}
    assert "hw2" not in (folder.out / "policy.yaml").read_text()

    folder.plain("all", {blackboard("ann", "10-09-00"): folder.work(7, week="hw2")})
    next_week = "--due", "2026-03-09 17:00 -05:00"
    assert folder.grade(both, *next_week, code=1) == {"ann": 3} and "--assignment" in folder.said
    assert folder.grade(both, *next_week, "--assignment", "hw2") == {"ann": 3}
    assert folder.totals("hw2") == {"ann": 2}


def test_a_run_can_be_limited_to_one_assignment(folder):
    files = {"ann/a.ipynb": folder.work(1), "ann/b.ipynb": folder.work(2, week="hw2")}
    assert folder.grade(folder.plain("in", files), "--assignment", "hw2") == {}
    assert folder.totals("hw2") == {"ann": 2}
    folder.grade(folder.top / "in", "--assignment", "hw9", code=1)
    assert "hw9" in folder.said
    assert folder.grade(folder.top / "in") == {"ann": 1}


def test_export_leaves_out_what_few_have_begun_or_is_not_yet_due(folder):
    def exported(*options, code=0):
        rows = folder.export(canvas_gradebook("ann", "bob", "cat"), *options, code=code)
        filled = (row for row in rows if row["ID"])
        return {column for row in filled for column in row if "hw" in column and row[column]}

    for student in ("ann", "bob", "cat"):
        draft = folder.work(2, week="hw2") if student == "bob" else folder.handout("hw2")
        folder.plain(f"hub/{student}", {"hw1.ipynb": folder.work(8), "hw2.ipynb": draft})
    folder.grade(folder.top / "hub")
    assert exported() == {"hw1 (1)"} and "hw2" in folder.said
    assert exported("--assignment", "hw2") == {"hw2 (2)"}
    folder.policy("assignments: {hw1: {due: 2999-01-01 12:00 -05:00}}")
    assert exported(code=None) == set() and "hw1" in folder.said
    assert exported("--assignment", "hw1") == {"hw1 (1)"}
