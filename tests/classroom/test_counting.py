"""Which attempt counts, over several runs into one folder. All students are made up."""

import random
from dataclasses import replace

import pytest

from tests.classroom.driver import (
    CHANGED,
    FILES,
    STRAYS,
    UNREADABLE,
    blackboard,
    canvas,
    moodle,
)

ANN, BOB, CAT = "ann_1", "bob_2", "cat_3"


def download(folder, number, **work):
    files = {canvas(student, f"{number}0{student[-1]}"): it for student, it in work.items()}
    return folder.zip(f"{number}.zip", files)


def test_a_stray_counts_only_once_it_is_accepted(folder):
    same, next_week = folder.work(8), folder.work(5, week="hw2")
    first = download(folder, 1, ann_1=same, bob_2=same)
    strays = {ANN: same, BOB: folder.work(1)}
    second = download(folder, 2, **strays, cat_3=next_week, dan_4=next_week, eve_5=next_week)
    assert folder.grade(first, second) == {ANN: 8, BOB: 8}
    # Ann's changes no grade, but her work for this week is missing.
    assert ANN in folder.listed(STRAYS) and BOB in folder.listed(STRAYS)
    with folder.review() as review:
        review.press(ANN, "dismiss")
        review.press(BOB, "accept")
    assert folder.totals() == folder.grade(second) == {ANN: 8, BOB: 1}
    assert not folder.listed(STRAYS)
    with folder.review() as review:
        review.press(BOB, "take_back")
    assert folder.grade() == {ANN: 8, BOB: 8} and BOB in folder.listed(STRAYS)
    assert folder.changes() == [(BOB, 8, 1), (BOB, 1, 8)]


def test_an_attempt_is_judged_by_the_largest_download_that_holds_it(folder):
    stray, next_week = {canvas(BOB, 202): folder.work(1)}, folder.work(5, week="hw2")
    early = folder.zip("early.zip", stray)
    assert folder.grade(download(folder, 1, bob_2=folder.work(8)), early) == {BOB: 1}
    full = folder.zip(
        "full.zip", stray | {canvas(ANN, 201): next_week, canvas(CAT, 203): next_week}
    )
    assert folder.grade(full) == {BOB: 8} and "bob_2: 1 to 8" in folder.listed(CHANGED)
    assert folder.grade(early) == {BOB: 8}


def test_a_download_with_no_majority_has_no_strays(folder):
    folder.grade(download(folder, 1, ann_1=folder.work(1), bob_2=folder.work(2, week="hw2")))
    assert (folder.totals(), folder.totals("hw2")) == ({ANN: 1}, {BOB: 2})
    assert not folder.listed(STRAYS)


def test_a_stray_among_two_weeks_in_one_folder_is_put_to_the_ta(folder):
    one, two = folder.work(8), folder.work(5, week="hw2")
    files = {canvas(student, f"10{student[-1]}"): one for student in (ANN, BOB, CAT)}
    files |= {canvas(ANN, 201): two, canvas(BOB, 202): folder.work(1), canvas(CAT, 203): two}
    assert folder.grade(folder.plain("unzipped", files)) == {ANN: 8, BOB: 8, CAT: 8}
    assert BOB in folder.listed(STRAYS)


def test_an_old_moodle_download_stays_old_when_it_is_unzipped_today(folder):
    old = {moodle("Ann_1"): folder.work(1)}
    friday = folder.zip("friday.zip", {moodle("Ann_1"): folder.work(2)}, day=6)
    folder.grade(folder.zip("monday.zip", old, day=2), friday)
    assert folder.grade(folder.plain("unzipped", old)) == {"Ann_1": 2}
    assert folder.grade(folder.zip("handed in again.zip", old, day=7)) == {"Ann_1": 1}


def test_where_downloads_tell_no_order_an_attempt_never_comes_back(folder):
    one, two = (folder.zip(f"{n}.zip", {moodle("Ann_1"): folder.work(n)}) for n in (1, 2))
    assert [folder.grade(path)["Ann_1"] for path in (one, two, one)] == [1, 2, 2]


@pytest.mark.parametrize("counts", ["latest", pytest.param("best", marks=pytest.mark.slow)])
def test_a_file_added_by_hand_counts_until_the_lms_has_a_newer_attempt(folder, counts):
    folder.policy(f"counts: {counts}")
    older, known, newer = (download(folder, n, ann_1=folder.work(n + 4)) for n in (1, 2, 3))
    mail = folder.plain("mail", {"ann_1.ipynb": folder.work(3)})
    runs = [[mail, known], [known], [older], [newer], [mail]]
    assert [folder.grade(*paths)[ANN] for paths in runs] == [3, 3, 3, 7, 7]


def test_a_file_in_a_plain_folder_counts_as_it_is_now_and_the_earlier_ones_are_kept(folder):
    contents = [folder.work(1), folder.work(2), folder.work(1), b"{", folder.handout()]
    totals = [folder.grade(folder.plain("in", {"ann.ipynb": each}))["ann"] for each in contents]
    assert totals == [1, 2, 1, 1, 0]
    with folder.review() as review:
        review.press("ann", "choose", "Automatic: 2")
    assert folder.totals() == {"ann": 2}


def test_an_earlier_version_that_comes_again_in_another_folder_is_put_to_the_ta(folder):
    for place, points in ("monday", 1), ("tuesday", 2), ("friday", 1):
        folder.grade(folder.plain(place, {"ann.ipynb": folder.work(points)}))
    assert folder.totals() == {"ann": 2} and "A copy of an earlier" in folder.listed(FILES)
    with folder.review() as review:
        review.press("ann", "choose", "friday")
    assert folder.grade() == {"ann": 1} and not folder.listed(FILES)


def test_a_chosen_attempt_stays_and_a_newer_one_is_put_to_the_ta(folder):
    first, second, third = (download(folder, n, ann_1=folder.work(n)) for n in (1, 2, 3))
    folder.grade(first, second)
    with folder.review() as review:
        review.press(ANN, "choose")
    assert folder.totals() == {ANN: 1} and "chose it" in folder.table("changes")[0]["why"]
    assert folder.grade(third) == {ANN: 1} and ANN in folder.listed(FILES)
    with folder.review() as review:
        review.press(ANN, "take_back")
    assert folder.changes() == [(ANN, 2, 1), (ANN, 1, 3)]


def test_a_damaged_file_of_no_known_assignment_is_made_good_by_a_later_one(folder):
    folder.grade(download(folder, 1, ann_1=b""))
    assert ANN in folder.listed(UNREADABLE)
    folder.grade(folder.zip("2.zip", {"ann_1_200_hw-1.ipynb": folder.work(1)}))
    assert not folder.listed(UNREADABLE)


def test_next_weeks_notebook_in_a_students_folder_is_no_new_attempt_at_this_weeks(folder):
    this, next_week = (folder.work(8, week=it, code="import lib.own") for it in ("hw1", "hw2"))
    folder.grade(folder.plain("in", {"ann/a.ipynb": this, "ann/lib/own.py": "x = 1"}))
    folder.grade(folder.plain("in", {"ann/b.ipynb": next_week}))
    assert "Notebooks graded: 1." in folder.said
    assert folder.totals() == folder.totals("hw2") == {"ann": 8}


def made_up_term(folder, lms, chance):
    """Three downloads of each week, as students hand in, hand in again, and make mistakes."""
    downloads, number, expected = [], 100, {}
    for week, other_week in ("hw1", "hw2"), ("hw2", "hw1"):
        latest = {}
        for day in (1, 2, 3):
            for index, name in enumerate(("ann", "bob", "cat", "dan", "eve"), start=1):
                if day < 3 and chance.random() < 0.4:
                    continue
                points = chance.randrange(1, 5)
                content = folder.work(points, week=week)
                # Only the last two students slip, so that most of a full download is sound.
                if index > 3 and day > 1 and chance.random() < 0.6:
                    content = folder.work(8, week=other_week) if day == 3 else b"{cut off"
                else:
                    expected[name, week] = points
                number += 1
                file = {
                    "canvas": canvas(f"{name}_{'LATE_' * (day == 3)}{index}", number),
                    "moodle": moodle(f"{name}_{week[-1]}{index}"),
                    "blackboard": week + blackboard(name, f"{day:02}-09-00"),
                }
                latest[name] = file[lms], content
            if latest:
                downloads.append(folder.zip(f"{week}-{day}.zip", dict(latest.values()), day))
    return downloads, expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lms", "counts"),
    [("canvas", "latest"), ("moodle", "latest"), ("blackboard", "latest"), ("blackboard", "best")],
)
def test_the_order_and_repeats_of_downloads_change_no_grade(folder, lms, counts):
    chance = random.Random(lms + counts)
    downloads, expected = made_up_term(folder, lms, chance)
    policy = f"counts: {counts}\nlate_penalty: 10% per day\npenalise_canvas: yes\nzone: UTC\n"
    policy += "assignments:\n  hw2:\n    due: 2026-03-02 12:00\n"

    def grade(name, runs):
        own = replace(folder, name=name)
        own.policy(policy)
        for paths in runs:
            own.grade(*paths)
        return own.table("scores"), own.listed(STRAYS)

    at_once = grade("at once", [downloads])
    if counts == "latest":
        coded = (row for row in at_once[0] if row["question"].startswith("f_"))
        assert {(it["student"][:3], it["assignment"]): int(it["score"]) for it in coded} == expected
    assert grade("backwards", [[each] for each in reversed(downloads)]) == at_once
    shuffled = chance.sample(downloads * 2, k=2 * len(downloads))
    assert (
        grade("shuffled", [shuffled[at : at + 3] for at in range(0, len(shuffled), 3)]) == at_once
    )
