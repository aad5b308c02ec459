"""Who is who: namesakes, joins, splits and groups. All students are made up."""

import shutil

import pytest

from tests.classroom.driver import FILES, NAMES, POLICY, Refused, canvas, moodle

CANVAS_GROUPS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",1,s1,ann,A,Team A,71,
"Roe, Bob",2,s2,bob,A,Team A,71,
"Poe, Cat",3,s3,cat,A,Team B,72,
"Doe, Dan",4,s4,dan,A,Team B,72,
"Moe, Eve",5,s5,eve,A,,,
"""


def groups(folder, text):
    return "--groups", folder.file("groups.csv", text)


def worksheet(folder, *rows):
    lines = "".join(f"Participant {row}\n" for row in rows)
    return groups(folder, f"Identifier,Full name,Group\n{lines}")


def test_two_names_are_joined_or_kept_apart(folder):
    download = folder.zip("submissions.zip", {canvas("leeann_1", 1): folder.work(1)})
    apart = folder.grade(download, folder.plain("mail", {"Lee, Ann.ipynb": folder.work(2)}))
    assert apart == {"Lee, Ann": 2, "leeann_1": 1} and "leeann_1" in folder.listed(NAMES)
    with folder.review() as review:
        review.join("leeann_1", "Lee, Ann")
        with pytest.raises(Refused, match="apart from this one"):
            review.join("leeann_1", "Lee, Ann")
    assert folder.grade() == {"leeann_1": 2} and not folder.listed(NAMES)
    with folder.review() as review:
        review.press("leeann_1", "take_back")
        review.press("leeann_1", "apart")
    assert folder.grade() == apart and not folder.listed(NAMES)


def test_a_join_keeps_the_lmss_name_and_each_step_is_logged(folder):
    first = folder.zip("1.zip", {canvas("kim_109", 1): folder.work(5)})
    folder.grade(first, folder.plain("mail", {"kim_109 (1).ipynb": folder.work(8)}))
    with folder.review() as review:
        review.join("kim_109 (1)", "kim_109")
    assert folder.totals() == {"kim_109": 8}
    second = folder.zip("2.zip", {canvas("kim_109", 2): folder.work(5, note="again")})
    assert folder.grade(second) == {"kim_109": 5}
    steps = [change[1:] for change in folder.changes() if change[0] == "kim_109"]
    assert steps == [(5, 8), (8, 5)]


def test_joining_two_of_the_lmss_students_asks_first(folder):
    files = {canvas("ann_1", 1): folder.work(1), canvas("bob_2", 2): folder.work(2)}
    apart = folder.grade(folder.zip("submissions.zip", files))
    with folder.review() as review, pytest.raises(Refused):
        review.join("ann_1", "bob_2")
    assert folder.totals() == apart
    with folder.review() as review:
        old_link = review.id_of("bob_2")
        review.join("ann_1", "bob_2", confirm=True)
    assert folder.totals() == {"ann_1": 2}
    assert folder.table("changes")[-1]["why"] == "This name was joined to ann_1, who has 2."
    with folder.review() as review:
        # A link to the name that went still leads to its work.
        review.ids["bob_2"] = old_link
        review.press("bob_2", "take_back")
    steps = [change[1:] for change in folder.changes() if change[0] == "bob_2"]
    assert (folder.totals(), steps) == (apart, [(2, "no grade"), ("no grade", 2)])


def test_one_name_is_split_or_kept_together(folder):
    for n in (1, 2):
        folder.grade(folder.plain(f"section {n}", {"alex.ipynb": folder.work(n)}))
    assert folder.totals() == {"alex": 2} and "alex" in folder.listed(NAMES)
    with folder.review() as review:
        review.press("alex", "split", "section 2")
    assert folder.totals() == {"alex": 1, "alex (section 2)": 2}
    mended = folder.plain("section 2", {"alex.ipynb": folder.work(3)})
    assert folder.grade(mended) == {"alex": 1, "alex (section 2)": 3} and not folder.listed(NAMES)
    with folder.review() as review:
        review.press("alex (section 2)", "take_back")
        review.press("alex", "together")
    assert folder.grade() == {"alex": 3} and not folder.listed(NAMES)


def test_a_second_split_does_not_go_to_whoever_got_the_first(folder):
    own = {"alex/a.ipynb": folder.work(1), "alex/b.ipynb": folder.work(1, week="hw2")}
    folder.grade(folder.plain("in", own | {"sam.ipynb": folder.work(2)}))
    folder.grade(folder.plain("week1/mail", {"alex.ipynb": folder.work(7)}))
    with folder.review() as review:
        review.press("alex", "split", "Automatic: 7")
        review.join("sam", "alex (mail)")
    folder.grade(folder.plain("week2/mail", {"alex.ipynb": folder.work(6, week="hw2")}))
    with folder.review() as review:
        review.press("alex", "split", "Automatic: 6")
    assert folder.totals() == {"alex": 1, "sam": 7}
    assert "sam" not in folder.totals("hw2") and sorted(folder.totals("hw2").values()) == [1, 6]


def test_namesakes_keep_their_keys_in_any_order_and_after_a_move(folder):
    a, b = (folder.plain(f"{n}/submissions", {"alex.ipynb": folder.work(n)}) for n in (1, 2))
    first = folder.grade(b, a)
    assert first == {"alex": 1, "alex (submissions)": 2}
    moved = shutil.copytree(b, folder.top / "moved")
    assert [folder.grade(*paths) for paths in ([a, b], [b], [a], [moved])] == [first] * 4
    assert "alex (submissions)" in folder.listed(NAMES)


def test_an_emailed_file_that_nearly_has_a_students_key_is_asked_about(folder):
    keys = {"11": "a_11", "b_12 (1)": "b_12", "c_13_hw3": "c_13", "d_145": "d_14"}
    download = folder.zip("1.zip", {canvas(key, 1): folder.work(1) for key in keys.values()})
    folder.grade(download, folder.plain("mail", {f"{name}.ipynb": folder.work(8) for name in keys}))
    assert [key in folder.listed(NAMES) for key in keys.values()] == [True, True, True, False]


def test_an_emailed_file_under_another_weeks_moodle_key_is_asked_about(folder):
    weeks = {"Ann_1": "hw1", "Ann_11": "hw2"}
    folder.grade(
        *(
            folder.zip(f"{it}.zip", {moodle(key): folder.work(4, week=it)})
            for key, it in weeks.items()
        )
    )
    assert not folder.listed(NAMES)
    folder.grade(folder.plain("mail", {"Ann_11.ipynb": folder.work(8)}))
    assert "Ann_11" in folder.listed(NAMES)
    with folder.review() as review:
        review.join("Ann_1", "Ann_11", confirm=True)
    assert folder.grade() == {"Ann_1": 8} and not folder.listed(NAMES)


def test_a_moodle_team_is_not_the_participant_with_its_number(folder):
    folder.grade(folder.zip("1.zip", {moodle("Bob_12"): folder.work(1)}))
    folder.grade(folder.zip("2.zip", {moodle("Team A_12"): folder.work(2, week="hw2")}))
    assert folder.grade(folder.zip("3.zip", {moodle("Robert_12"): folder.work(3)}, 2)) == {
        "Bob_12": 3
    }
    assert folder.totals("hw2") == {"Team A_12": 2}


def test_canvas_members_share_their_groups_latest_attempt_for_that_assignment_only(folder):
    files = {canvas("teama_1", 10): folder.work(5), canvas("teamb_4", 11): folder.work(6)}
    totals = folder.grade(folder.zip("1.zip", files), *groups(folder, CANVAS_GROUPS))
    assert totals == {"leeann_1": 5, "roebob_2": 5, "poecat_3": 6, "doedan_4": 6}
    again = {canvas("teama_2", 20): folder.work(7), canvas("moeeve_5", 21): folder.work(1)}
    next_week = folder.zip("3.zip", {canvas("leeann_1", 30): folder.work(2, week="hw2")})
    now = folder.grade(folder.zip("2.zip", again), next_week)
    assert now == totals | {"leeann_1": 7, "roebob_2": 7, "moeeve_5": 1}
    assert "moeeve_5" in folder.listed(POLICY)
    assert folder.totals("hw2") == {"leeann_1": 2}
    assert "Roe, Bob" in folder.page("roebob_2")


def test_work_does_not_follow_a_member_into_another_group(folder):
    # Cat handed in for Team A, and the list has since put her in Team B.
    files = {canvas("teama_3", 20): folder.work(5), canvas("teamb_4", 11): folder.work(6)}
    totals = folder.grade(folder.zip("1.zip", files), *groups(folder, CANVAS_GROUPS))
    assert totals == {"poecat_3": 6, "doedan_4": 6} and "poecat_3" in folder.listed(FILES)
    afresh = folder.zip("submissions.zip", {canvas("teama_2", 20): folder.work(5)})
    assert folder.grade(afresh) == totals | {"leeann_1": 5, "roebob_2": 5}


def test_a_list_given_later_hands_a_folder_named_for_a_group_to_its_members(folder):
    files = {"team_a/hw.ipynb": folder.work(5), "cat.ipynb": folder.work(6)}
    folder.grade(folder.plain("in", files))
    listed = "group,student\nTeam\xa0A,ann\nTeam A,bob\nB,cat\nB,dan\n"
    assert folder.grade(*groups(folder, listed)) == {"ann": 5, "bob": 5, "cat": 6, "dan": 6}
    assert len(folder.table("gradebook")) == 4


def test_a_moodle_worksheet_is_a_list_of_groups(folder):
    # The teams' numbers are also those of participants, in the other team.
    files = {moodle("Team A_12"): folder.work(5), moodle("Team B_13"): folder.work(6)}
    listed = worksheet(folder, "13,Ann,Team A", "12,Bob,Team B")
    assert folder.grade(folder.zip("teams.zip", files), *listed) == {"Ann_13": 5, "Bob_12": 6}


def test_a_member_who_emailed_first_is_the_worksheets_participant(folder):
    teams = folder.zip("teams.zip", {moodle("Team A_5"): folder.work(5)})
    folder.grade(teams, folder.plain("mail", {"Bob_12.ipynb": folder.work(7)}))
    assert folder.grade(*worksheet(folder, "12,Bob,Team A")) == {"Bob_12": 7}
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed,Last modified (grade)\n"
    (row,) = folder.export(sheet + "Participant 12,Bob,Team A,,10.00,Yes,-\n")
    assert row["Grade"] == "7.00"


def test_a_listed_team_is_no_new_name_of_the_participant_with_its_number(folder):
    alone = folder.zip("alone.zip", {moodle("Ann_12"): folder.work(3)})
    teams = folder.zip("teams.zip", {moodle("Team A_12"): folder.work(7)}, day=2)
    folder.grade(alone)
    assert folder.grade(teams, *worksheet(folder, "30,Bob,Team A")) == {"Ann_12": 3, "Bob_30": 7}
    assert folder.grade(teams, alone) == {"Ann_12": 3, "Bob_30": 7}


def test_a_choice_holds_for_the_whole_group_and_an_override_can_be_for_one_member(folder):
    folder.policy("assignments: {hw1: {groups: {A: [ann, bob]}}}")
    for n, student in enumerate(("ann", "bob"), start=1):
        folder.grade(folder.plain("in", {f"{student}.ipynb": folder.work(n)}))
    with folder.review() as review:
        review.press("bob", "choose")
        review.mark("bob", "f_hw1", 0.5, "Did not take part.")
    assert folder.totals() == {"ann": 1, "bob": 0.5}
    assert "Did not take part" not in (folder.out / "report.html").read_text()


def test_an_override_that_waits_is_counted_in_the_overview(folder):
    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(1)}))
    with folder.review() as review:
        review.mark("ann", "f_hw1", 5, "A fair try.")
    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(2)}))
    with folder.review() as review:
        assert review.get("/").h1.text.strip() == "1 answer to mark"
