"""A TA's decisions, and taking them back."""

import pytest

from autograder.classroom.term import deciding
from autograder.classroom.term.catching_up import settle_if_behind
from autograder.classroom.term.decisions import Decision, save_decision
from autograder.classroom.term.namesakes import MaybeOne, namesakes
from autograder.errors import UserError


def standings(store, student):
    return deciding.attempts_of(store, student)["doubling"].standings


def take_back(store, student):
    (decision,) = deciding.decisions_about(store, student)
    return deciding.take_back(store, decision)


def test_a_chosen_attempt_counts_at_once_and_a_newer_one_is_put_to_the_ta(folder):
    first, second, third = (
        folder.zip(f"{n}.zip", {f"ann_1_{n}_hw.ipynb": folder.work(n)}) for n in (1, 2, 3)
    )
    folder.grade(first, second)
    with folder.store() as store:
        earlier, latest = standings(store, "ann_1")
        assert (earlier.reason, earlier.graded.points, latest.counts) == ("earlier", 1, True)
        assert deciding.choose_attempt(store, "ann_1", earlier.attempt.id) == {"ann_1"}
        assert (folder.totals(), folder.concerns()) == ({"ann_1": 1}, [])
        assert (folder.grade(third), folder.concerns()) == ({"ann_1": 1}, [("files", "ann_1")])
        assert "Course staff chose it" in folder.changes[0].why
        take_back(store, "ann_1")
    assert folder.totals() == {"ann_1": 3}


def test_a_stray_counts_once_accepted_and_is_not_listed_once_dismissed(folder):
    files = {f"{who}_{n}_{n}_hw.ipynb": folder.work(5, "tripling") for n, who in enumerate("ab", 1)}
    download = folder.zip("submissions.zip", files | {"c_3_3_hw.ipynb": folder.work(4)})
    folder.grade(download)
    with folder.store() as store:
        (stray,) = standings(store, "c_3")
        deciding.decide_stray(store, stray.attempt.id, accept=False)
        assert (folder.totals(), folder.concerns()) == ({}, [])
        deciding.decide_stray(store, stray.attempt.id, accept=True)
        assert (folder.totals(), folder.concerns()) == ({"c_3": 4}, [])
    # Decisions outlast the results, as marks do.
    (folder.out / "results.sqlite").unlink()
    assert folder.grade(download) == {"c_3": 4}
    with folder.store() as store:
        take_back(store, "c_3")
    assert (folder.totals(), folder.concerns()) == ({}, [("stray", "c_3")])


def test_two_names_are_joined_or_kept_apart(folder):
    folder.grade(folder.zip("submissions.zip", {"leeann_1_1_hw.ipynb": folder.work(1)}))
    apart = folder.grade(folder.plain("mail", {"Lee, Ann.ipynb": folder.work(2)}))
    with folder.store() as store:
        assert list(namesakes(store)) == [MaybeOne("Lee, Ann", "leeann_1")]
        deciding.join_students(store, "Lee, Ann", into="leeann_1")
        assert (folder.totals(), folder.concerns()) == ({"leeann_1": 2}, [])
        assert list(store.students()) == ["leeann_1"]
        with pytest.raises(UserError, match="one student already"):
            deciding.join_students(store, "leeann_1", into="Lee, Ann")
        take_back(store, "leeann_1")
        deciding.keep_apart(store, "leeann_1", "Lee, Ann")
    assert (folder.grade(), folder.concerns()) == (apart, [])


def test_one_name_is_split_or_kept_together(folder):
    for n in (1, 2):
        folder.grade(folder.plain(f"section {n}", {"alex.ipynb": folder.work(n)}))
    assert (folder.grade(), folder.concerns()) == ({"alex": 2}, [("names", "alex")])
    with folder.store() as store:
        (question,) = namesakes(store)
        deciding.split_off(store, question.attempt.id)
        assert (folder.totals(), folder.concerns()) == ({"alex": 1, "alex (section 2)": 2}, [])
        mended = folder.plain("section 2", {"alex.ipynb": folder.work(3)})
        assert folder.grade(mended) == {"alex": 1, "alex (section 2)": 3}
        take_back(store, "alex (section 2)")
        deciding.keep_together(store, question.attempt.id)
        assert list(store.students()) == ["alex"]
    assert (folder.totals(), folder.concerns()) == ({"alex": 3}, [])


def test_a_choice_holds_for_the_whole_group(folder):
    folder.policy("assignments: {doubling: {groups: {A: [ann, bob]}}}")
    for n, who in enumerate(("ann", "bob"), start=1):
        folder.grade(folder.plain("in", {f"{who}.ipynb": folder.work(n)}))
    with folder.store() as store:
        changed = deciding.choose_attempt(store, "bob", standings(store, "bob")[0].attempt.id)
    assert ({"ann", "bob"} <= changed, folder.totals()) == (True, {"ann": 1, "bob": 1})


def test_a_decision_that_a_kill_cut_short_is_applied_later(folder):
    folder.grade(folder.plain("in", {"a.ipynb": folder.work(1), "b.ipynb": b""}))
    save_decision(folder.out, Decision("join", "a", value="b"))
    with folder.store() as store:
        settle_if_behind(store)
    assert folder.totals() == {"b": 1}


def test_last_week_s_very_file_is_listed_as_a_stray(folder):
    work = folder.work(9)
    folder.grade(folder.zip("1.zip", {"a_1_1_hw.ipynb": work}))
    others = {
        f"{who}_{n}_{n}_hw.ipynb": folder.work(5, "tripling") for n, who in ((2, "b"), (3, "c"))
    }
    assert folder.grade(folder.zip("2.zip", others | {"a_1_4_hw.ipynb": work})) == {"a_1": 9}
    assert folder.concerns() == [("stray", "a_1")]


@pytest.mark.parametrize(
    ("name", "is_asked"), [("12", True), ("b_12 (1)", True), ("b_12_hw3", True), ("b_123", False)]
)
def test_an_emailed_file_that_nearly_has_a_students_key_is_asked_about(folder, name, is_asked):
    folder.grade(folder.zip("1.zip", {"b_12_1_hw.ipynb": folder.work(1)}))
    folder.grade(folder.plain("mail", {f"{name}.ipynb": folder.work(9)}))
    assert [kind for kind, _ in folder.concerns()] == ["names"] * is_asked


def test_an_emailed_file_under_another_weeks_moodle_key_is_asked_about(folder):
    for number, assignment in (1, "doubling"), (11, "tripling"):
        files = {f"Ann_{number}_assignsubmission_file/hw.ipynb": folder.work(4, assignment)}
        folder.grade(folder.zip(f"{number}.zip", files))
    assert not folder.concerns()
    folder.grade(folder.plain("mail", {"Ann_11.ipynb": folder.work(9)}))
    assert folder.concerns() == [("names", "Ann_11")]
    with folder.store() as store:
        deciding.join_students(store, "Ann_11", "Ann_1")
    assert (folder.totals(), folder.concerns()) == ({"Ann_1": 9}, [])
