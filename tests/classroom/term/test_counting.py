"""Which attempt counts, over several runs into one folder."""

import shutil

import pytest

from autograder.classroom.plan import waiting_work
from autograder.classroom.results.store import pack
from autograder.classroom.term.policy.groups import read_groups
from autograder.grading.result import Result
from tests.classroom.small_course import handout

BLACKBOARD = "HW_{}_attempt_2026-03-{}-00_hw.ipynb".format
MOODLE = "{}_assignsubmission_file/hw.ipynb".format
DUE = "2026-03-02 17:00-05:00"


def canvas(week, notebook, names=("ann", "bob", "cat")):
    return {f"{name}_{i}_{week}0{i}_hw.ipynb": notebook for i, name in enumerate(names, start=1)}


def test_a_stray_is_kept_and_listed_but_does_not_count(folder):
    folder.grade(folder.zip("submissions.zip", canvas(1, folder.work(8))))
    second = canvas(2, folder.work(5, "tripling")) | {"bob_2_202_hw.ipynb": folder.work(1)}
    assert folder.grade(folder.zip("submissions.zip", second))["bob_2"] == 8
    assert (folder.concerns(), folder.changes) == ([("stray", "bob_2")], [])
    assert folder.totals("tripling") == {"ann_1": 5, "cat_3": 5}


def test_an_attempt_is_judged_by_the_largest_download_that_holds_it(folder):
    folder.grade(folder.zip("1.zip", canvas(1, folder.work(8))))
    early = {"bob_2_202_hw.ipynb": folder.work(1)}
    assert folder.grade(folder.zip("early.zip", early))["bob_2"] == 1
    full = canvas(2, folder.work(5, "tripling")) | early
    assert folder.grade(folder.zip("full.zip", full))["bob_2"] == 8
    assert [(each.student, each.before, each.after) for each in folder.changes] == [
        ("bob_2", "1", "8")
    ]
    assert folder.grade(folder.top / "early.zip")["bob_2"] == 8


def test_a_download_with_no_majority_has_no_strays(folder):
    files = {"a_1_1_x.ipynb": folder.work(1), "b_2_2_x.ipynb": folder.work(2, "tripling")}
    folder.grade(folder.zip("submissions.zip", files))
    assert (len(folder.submissions()), folder.concerns()) == (2, [])


def test_an_old_moodle_download_stays_old_when_it_is_unzipped_today(folder):
    old = {MOODLE("Ann_1"): folder.work(1)}
    folder.grade(folder.zip("monday.zip", old, day=2))
    folder.grade(folder.zip("friday.zip", {MOODLE("Ann_1"): folder.work(2)}, day=6))
    assert folder.grade(folder.plain("unzipped", old)) == {"Ann_1": 2}
    assert folder.grade(folder.zip("handed in again.zip", old, day=7)) == {"Ann_1": 1}


def test_where_downloads_tell_no_order_an_attempt_never_comes_back(folder):
    one, two = (folder.zip(f"{n}.zip", {MOODLE("Ann_1"): folder.work(n)}) for n in (1, 2))
    assert [folder.grade(path)["Ann_1"] for path in (one, two, one)] == [1, 2, 2]


@pytest.mark.parametrize("counts", ["latest", "best"])
def test_a_file_added_by_hand_counts_until_the_lms_has_a_newer_attempt(folder, counts):
    folder.policy(f"counts: {counts}")
    older, known, newer = (folder.zip(f"{n}.zip", canvas(n, folder.work(n + 4))) for n in (1, 2, 3))
    mail = folder.plain("mail", {"ann_1.ipynb": folder.work(3)})
    runs = [[known], [mail], [known], [older], [newer], [mail]]
    assert [folder.grade(*paths)["ann_1"] for paths in runs] == [6, 3, 3, 3, 7, 7]


def test_a_file_added_by_hand_counts_over_a_download_of_the_same_run(folder):
    mail = folder.plain("mail", {"ann_1.ipynb": folder.work(3)})
    assert folder.grade(mail, folder.zip("1.zip", canvas(1, folder.work(5))))["ann_1"] == 3


def test_a_file_in_a_plain_folder_counts_as_it_is_now(folder):
    contents = [folder.work(1), folder.work(2), folder.work(1), b"{", handout(folder.course.root)]
    totals = [folder.grade(folder.plain("in", {"ann.ipynb": each}))["ann"] for each in contents]
    assert totals == [1, 2, 1, 1, 0]
    with folder.store() as store:
        kept = [store.archive.read(each.digest) for each in store.archive.attempts("ann")]
    assert (len(kept), b"{" in kept, all(kept)) == (4, True, True)


def test_a_damaged_file_of_no_known_assignment_is_made_good_by_a_later_one(folder):
    folder.grade(folder.zip("1.zip", {"ann_1_10_hw.ipynb": b""}))
    assert folder.concerns() == [("unreadable", "ann_1")]
    folder.grade(folder.zip("2.zip", {"ann_1_20_hw-1.ipynb": folder.work(1)}))
    assert folder.concerns() == []


def test_an_unconfined_run_regrades_no_stored_work_that_it_was_not_given(folder):
    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(1), "bob.ipynb": folder.work(2)}))
    with folder.store() as store:
        ann, bob = store.archive.attempts()
        for each in (ann, bob):
            store.archive.save_result(each.work, "old", pack(Result("doubling", (), "")), False)

        def waiting(given, unconfined):
            return [it.student for it in waiting_work(store, folder.course, given, unconfined)]

        assert waiting({ann.id}, True) == ["ann"]
        assert waiting({ann.id}, False) == waiting(None, True) == ["ann", "bob"]


def test_next_weeks_notebook_in_a_students_folder_is_no_new_attempt_at_this_weeks(folder):
    folder.grade(folder.plain("in", {"ann/a.ipynb": folder.work(1), "ann/lib/b.py": "x = 1"}))
    folder.grade(folder.plain("in", {"ann/b.ipynb": folder.work(2, "tripling")}))
    with folder.store() as store:
        beside = [store.archive.read_beside(each) for each in store.archive.attempts("ann")]
    assert beside == [{"lib/b.py": b"x = 1"}] * 2


def test_canvas_files_of_one_student_are_beside_each_other(folder):
    files = {"ann_1_10_hw-1.ipynb": folder.work(1), "ann_1_11_helper-1.py": "x = 1"}
    folder.grade(folder.zip("submissions.zip", files))
    with folder.store() as store:
        (attempt,) = store.archive.attempts()
        assert store.archive.read_beside(attempt) == {"helper.py": b"x = 1"}


def test_namesakes_keep_their_keys_in_any_order_and_after_a_move(folder):
    a, b = (folder.plain(f"{n}/submissions", {"alex.ipynb": folder.work(n)}) for n in (1, 2))
    first = folder.grade(b, a)
    assert first == {"alex": 1, "alex (submissions)": 2}
    moved = shutil.copytree(b, folder.top / "moved")
    assert [folder.grade(*paths) for paths in ([a, b], [b], [a], [moved])] == [first] * 4
    assert folder.concerns() == [("names", "alex (submissions)")]


def test_a_moodle_team_is_not_the_participant_with_its_number(folder):
    folder.grade(folder.zip("1.zip", {MOODLE("Bob_12"): folder.work(1)}))
    folder.grade(folder.zip("2.zip", {MOODLE("Team A_12"): folder.work(2, "tripling")}))
    folder.grade(folder.zip("3.zip", {MOODLE("Robert_12"): folder.work(3)}, day=2))
    assert list(folder.submissions()) == [("Bob_12", "doubling"), ("Team A_12", "tripling")]
    assert folder.totals() == {"Bob_12": 3}


@pytest.mark.parametrize(
    ("policy", "totals"),
    [
        ("", {"ann": 5, "bob": 9}),
        ("counts: best", {"ann": 7, "bob": 9}),
        ("counts: latest on time", {"ann": 4, "bob": 9}),
        ("late_penalty: 10%", {"ann": 4, "bob": 8}),
        ("late_penalty: 40% per day", {"ann": 0, "bob": 5}),
        ("counts: best\nlate_penalty: 20%", {"ann": 6, "bob": 7}),
        (
            "late_penalty: 10% per day\n"
            "assignments: {doubling: {extensions: {ann: 2026-03-03 18:00 -05:00}}}",
            {"ann": 4, "bob": 8},
        ),
    ],
)
def test_the_policy_says_which_counts_and_what_lateness_costs(folder, policy, totals):
    ann = {"01-09-00": 6, "02-17-00": 4, "02-17-01": 7, "04-09-00": 5}
    files = {BLACKBOARD("ann", time): folder.work(points) for time, points in ann.items()}
    files[BLACKBOARD("bob", "03-09-00")] = folder.work(9)
    folder.policy(policy)
    assert folder.grade(folder.zip("download.zip", files), due=DUE) == totals


def test_the_due_time_is_remembered_and_an_edit_of_it_is_reported(folder):
    folder.policy("late_penalty: 10%  # as the syllabus says")
    early = {BLACKBOARD("ann", "01-09-00"): folder.work(5), BLACKBOARD("bob", "01-09-00"): b""}
    folder.grade(folder.zip("early.zip", early), due=DUE)
    late = {BLACKBOARD(who, "03-09-00"): folder.work(5) for who in ("ann", "bob")}
    assert folder.grade(folder.zip("late.zip", late)) == {"ann": 5, "bob": 4}
    times = [(each.submitted, each.due) for each in folder.submissions().values()]
    assert times[0] == ("2026-03-01 09:00 UTC-05:00", "2026-03-02 17:00 UTC-05:00")

    text = (folder.out / "policy.yaml").read_text()
    assert "as the syllabus says" in text
    folder.policy(text + "    extensions: {bob: 2026-03-03, bobb: 2026-03-03}\n")
    assert folder.grade() == {"ann": 5, "bob": 5}
    assert [each.why for each in folder.changes] == ["The late penalty went from 10% to 0%."]
    assert folder.concerns() == [("policy", "")]
    (folder.out / "policy.yaml").unlink()
    assert (folder.grade(), folder.changes) == ({"ann": 5, "bob": 5}, [])


def test_canvas_is_not_penalised_twice_unless_the_policy_asks(folder):
    folder.policy("late_penalty: 10%")
    files = {"ann_LATE_1_10_hw.ipynb": folder.work(5), "bob_LATE_2_11_hw.ipynb": folder.work(5)}
    assert folder.grade(folder.zip("submissions.zip", files)) == {"ann_1": 5, "bob_2": 5}
    assert folder.concerns() == [("policy", "")]
    folder.policy(
        "late_penalty: 10%\npenalise_canvas: yes\n"
        "assignments: {doubling: {extensions: {2: 2026-03-09 12:00 UTC}}}"
    )
    assert (folder.grade(), folder.concerns()) == ({"ann_1": 4, "bob_2": 5}, [])


CANVAS_GROUPS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",1,s1,ann,A,Team A,71,
"Roe, Bob",2,s2,bob,A,Team A,71,
"Poe, Cat",3,s3,cat,A,Team B,72,
"Doe, Dan",4,s4,dan,A,Team B,72,
"Moe, Eve",5,s5,eve,A,,,
"""


def groups(folder, text):
    return read_groups(folder.plain("lists", {"groups.csv": text}) / "groups.csv")


def test_canvas_members_share_their_groups_latest_attempt_for_that_assignment_only(folder):
    files = {"teama_1_10_hw.ipynb": folder.work(5), "teamb_4_11_hw.ipynb": folder.work(6)}
    totals = folder.grade(folder.zip("1.zip", files), groups=groups(folder, CANVAS_GROUPS))
    assert totals == {"leeann_1": 5, "roebob_2": 5, "poecat_3": 6, "doedan_4": 6}
    again = {"teama_2_20_hw.ipynb": folder.work(7), "moeeve_5_21_hw.ipynb": folder.work(1)}
    assert folder.grade(folder.zip("2.zip", again)) == totals | {
        **{"leeann_1": 7, "roebob_2": 7, "moeeve_5": 1}
    }
    assert folder.concerns() == [("policy", "")]
    folder.grade(folder.zip("3.zip", {"leeann_1_30_hw.ipynb": folder.work(2, "tripling")}))
    assert folder.totals("tripling") == {"leeann_1": 2}
    with folder.store() as store:
        assert store.student("roebob_2").name == "Roe, Bob"


def test_a_list_given_later_hands_a_folder_named_for_a_group_to_its_members(folder):
    plain = folder.plain("in", {"team_a/hw.ipynb": folder.work(5), "cat.ipynb": folder.work(6)})
    folder.grade(plain)
    listed = groups(folder, "group,student\nTeam A,ann\nTeam A,bob\nB,cat\nB,dan\n")
    assert folder.grade(groups=listed) == {"ann": 5, "bob": 5, "cat": 6, "dan": 6}
    with folder.store() as store:
        assert list(store.students()) == ["ann", "bob", "cat", "dan"]


def test_a_moodle_worksheet_is_a_list_of_groups(folder):
    files = {MOODLE("Team A_12"): folder.work(5), MOODLE("Team B_13"): folder.work(6)}
    worksheet = "Identifier,Full name,Group\nParticipant 13,Ann,Team A\nParticipant 12,Bob,Team B\n"
    totals = folder.grade(folder.zip("teams.zip", files), groups=groups(folder, worksheet))
    assert totals == {"Ann_13": 5, "Bob_12": 6}


def test_work_does_not_follow_a_member_into_another_group(folder):
    # Cat handed in for Team A, and the list has since put her in Team B.
    files = {"teama_3_20_hw.ipynb": folder.work(5), "teamb_4_11_hw.ipynb": folder.work(6)}
    totals = folder.grade(folder.zip("1.zip", files), groups=groups(folder, CANVAS_GROUPS))
    assert totals == {"poecat_3": 6, "doedan_4": 6}
    assert ("files", "poecat_3") in folder.concerns()
    afresh = folder.zip("submissions.zip", {"teama_2_20_hw.ipynb": folder.work(5)})
    assert folder.grade(afresh) == totals | {"leeann_1": 5, "roebob_2": 5}


def test_a_member_who_emailed_first_is_the_worksheets_participant(folder):
    folder.grade(folder.zip("teams.zip", {MOODLE("Team A_5"): folder.work(5)}))
    folder.grade(folder.plain("mail", {"Bob_12.ipynb": folder.work(7)}))
    folder.grade(groups=groups(folder, "Identifier,Full name,Group\nParticipant 12,Bob,Team A\n"))
    with folder.store() as store:
        assert [each.key for each in store.with_id("moodle", "12")] == ["Bob_12"]


def test_a_listed_team_is_no_new_name_of_the_participant_with_its_number(folder):
    alone = folder.zip("alone.zip", {MOODLE("Ann_12"): folder.work(3)})
    teams = folder.zip("teams.zip", {MOODLE("Team A_12"): folder.work(7)}, day=2)
    folder.grade(alone)
    listed = groups(folder, "Identifier,Full name,Group\nParticipant 30,Bob,Team A\n")
    assert folder.grade(teams, groups=listed) == {"Ann_12": 3, "Bob_30": 7}
    assert folder.grade(teams, alone) == {"Ann_12": 3, "Bob_30": 7}
