"""A mark belongs to the work that it was given for. All students are made up."""

import base64
import io
import random

import pytest
from PIL import Image

from tests.classroom.driver import CHANGED, RUBRIC, Folder, Refused, canvas, text_of

WAITS = "needs_review"
LOOP = "for x in [1]:\n    s = x\n    print(end='')"
DRAWS = "import random\nprint(random.random())"


def pasted(seed):
    """A picture that is longer than the part of an answer that is shown in tables."""
    picture = io.BytesIO()
    Image.frombytes("L", (150, 150), random.Random(seed).randbytes(150 * 150)).save(picture, "PNG")
    return f"![a.png](data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()})\n\n"


def hand_in(folder, **work):
    return folder.grade(folder.plain("in", {f"{who}.ipynb": it for who, it in work.items()}))


@pytest.fixture(scope="module")
def graded(weeks, tmp_path_factory):
    folder = Folder(weeks, tmp_path_factory.mktemp("marks"))
    hand_in(folder, ann=folder.work(4, "It is the mean."), bob=folder.in_doubt())
    return folder


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def test_the_tables_and_the_page_follow_each_mark(term):
    assert term.scores("ann") == [4, WAITS] and term.totals()["ann"] == WAITS
    with term.review() as review:
        review.mark("ann", "why_hw1", met=[0], comment="Say <why>.")
        review.mark("ann", "f_hw1", 8, "The question was unclear.")
    assert term.totals()["ann"] == 9 and term.changes() == []
    assert [row["outcome"] for row in term.table("scores")[:2]] == ["passed", "partial"]
    message = term.row("ann", "why_hw1")["message"]
    assert message == "Marked by course staff. Missed (1): Gives an example. Say <why>."
    for shown in ("9 / 10", "Say <why>.", "The question was unclear."):
        assert shown in term.page("ann")


def test_a_mark_that_is_unsound_or_would_bury_another_is_refused(term):
    with term.review() as review:
        for score in (-1, 8.5, "nan"):
            with pytest.raises(Refused):
                review.mark("ann", "f_hw1", score, "Because.")
        with pytest.raises(Refused, match="reason"):
            review.mark("ann", "f_hw1", 8, " ")
        other_tab = review.mark_form("ann", "why_hw1")
        review.mark("ann", "why_hw1", 1, "First thought.")
        with pytest.raises(Refused):
            review.save(other_tab, 2)
        review.mark("ann", "why_hw1")
        page = review.text("/student", id=review.id_of("ann"), assignment="hw1")
        assert "First thought." in page

        (other_tab, _) = review.rubric_forms("why_hw1")
        review.edit_item("why_hw1", 0, points=1.5)
        with pytest.raises(Refused):
            review.submit(other_tab, text="Says it.")
    assert term.scores("ann") == [4, WAITS]


def test_a_settled_doubt_is_explained_and_no_longer_listed(term):
    assert "`made_up`" in term.listed("may be the grader's") and term.totals()["bob"] == WAITS
    with term.review() as review:
        review.mark("bob", "f_hw1", 0)
    assert term.grade()["bob"] == 0 and "made_up" not in term.said
    assert "No module named" in term.row("bob", "f_hw1")["message"]
    report = (term.out / "report.html").read_text(encoding="utf-8")
    assert "will look" not in report + term.page("bob")


def test_a_mark_follows_its_answer_into_another_attempt_and_no_other_answer(folder):
    # For each student: the week, the marked answer, the next one, and whether the mark holds.
    cases = {
        "spacing": ("hw1", "It adds up.", " It  adds\n\nup. ", True),
        "words": ("hw1", "It adds up.", "It adds up!", False),
        "same_picture": ("hw1", pasted(1) + "So.", pasted(1) + "So.", True),
        "other_picture": ("hw1", pasted(1) + "So.", pasted(2) + "So.", False),
        "after_picture": ("hw1", pasted(1) + "So.", pasted(1) + "No idea.", False),
        "tabs": ("hw3", LOOP, LOOP.replace("    ", "\t").replace("\n", " \n\n"), True),
        "nesting": ("hw3", LOOP, LOOP.replace("    print", "print"), False),
        "draws": ("hw3", DRAWS, DRAWS, True),
        "printed": ("hw3", "print(f_hw3(7))", "print(f_hw3(7))", False),
    }
    first = {who: folder.work(8, old, week) for who, (week, old, _, _) in cases.items()}
    hand_in(folder, **first)
    with folder.review() as review:
        for who, (week, *_) in cases.items():
            review.mark(who, f"why_{week}", 1)
    again = {
        who: folder.work(7, new, week, code="import random\nrandom.random()")
        for who, (week, _, new, _) in cases.items()
    }
    hand_in(folder, **again)
    found = {who: folder.scores(who, week)[1] for who, (week, *_) in cases.items()}
    assert found == {who: 1 if case[-1] else WAITS for who, case in cases.items()}
    hand_in(folder, **first)
    assert {*folder.totals().values(), *folder.totals("hw3").values()} == {9}


def test_a_mark_on_a_misplaced_answer_holds_while_its_words_do(folder):
    def misplaced(points, words):
        notebook = folder.work(points)
        added = {"cell_type": "markdown", "id": "added", "metadata": {}, "source": words}
        return notebook | {"cells": [added, *notebook["cells"]]}

    words = "The number is the mean of all the throws, as for a die."
    assert set(hand_in(folder, ann=misplaced(4, words), bob=misplaced(4, words)).values()) == {
        WAITS
    }
    with folder.review() as review:
        for student in ("ann", "bob"):
            review.mark(student, "why_hw1", 2, "Found it above.")
    other = "I have changed my mind, and now think that it is the median."
    assert hand_in(folder, ann=misplaced(5, words), bob=misplaced(5, other)) == {
        "ann": 7,
        "bob": WAITS,
    }


def test_each_attempt_keeps_its_marks_and_overrides(folder):
    for points in (1, 2):
        hand_in(folder, ann=folder.work(points, f"Attempt {points}."))
        assert folder.scores("ann")[1] == WAITS
        with folder.review() as review:
            review.mark("ann", "why_hw1", met=range(points))
            review.mark("ann", "f_hw1", 3 * points, "Explained.")
    with folder.review() as review:
        review.mark("ann", "why_hw1")
        # The mark on the attempt that does not count follows the rubric too.
        review.edit_item("why_hw1", 0, text="Says it.", points=0.5)
        review.press("ann", "choose")
    assert folder.scores("ann") == [3, 0.5] and "Says it." in folder.page("ann")
    with folder.review() as review:
        review.press("ann", "take_back")
    assert folder.scores("ann") == [6, WAITS]


@pytest.mark.parametrize("words", ["Ann's words.", "Bob's words."])
def test_marks_go_with_the_work_through_a_join_and_back(folder, words):
    hand_in(folder, ann=folder.work(4, "Ann's words."))
    hand_in(folder, bob=folder.work(1, words))
    with folder.review() as review:
        review.mark("bob", "why_hw1", 2)
        review.mark("bob", "f_hw1", 3, "Explained.")
        review.mark("ann", "why_hw1", 1)
        review.join("ann", "bob")
    assert folder.totals() == {"ann": 5} and folder.scores("ann") == [3, 2]
    with folder.review() as review:
        review.mark("ann", "f_hw1", 0.5, "Looked again.")
        review.press("ann", "take_back")
    assert (folder.scores("ann"), folder.scores("bob")) == ([4, 1], [0.5, 2])


def test_an_override_leaves_with_the_work_that_is_split_off(folder):
    for n in (1, 2):
        folder.grade(folder.plain(f"section {n}", {"alex.ipynb": folder.work(n)}))
    with folder.review() as review:
        review.mark("alex", "f_hw1", 7, "Explained.")
        review.press("alex", "split", "section 2")
    assert folder.totals() == {"alex": 1, "alex (section 2)": 7}


def test_only_attempts_that_could_still_be_the_best_come_up_for_marking(folder):
    folder.policy("counts: best")
    for number, points in enumerate((3, 4, 1)):
        files = {
            canvas(who, number + 1): folder.work(points, f"Try {number}.") for who in ("a_1", "b_2")
        }
        folder.zip(f"downloads/{number}.zip", files)
    folder.grade(folder.top / "downloads")
    with folder.review() as review:
        review.mark("a_1", "why_hw1", 2)
        review.mark("b_2", "why_hw1", 0)
    assert (folder.scores("a_1"), folder.scores("b_2")) == ([4, 2], [3, WAITS])
    with folder.review() as review:
        review.mark("b_2", "why_hw1", 0.5)
    assert folder.totals() == {"a_1": 6, "b_2": 4}


def test_an_override_or_a_settled_doubt_counts_towards_the_best_attempt(folder):
    folder.policy("counts: best")
    first = {canvas("ann_1", 1): folder.work(1), canvas("bob_2", 2): folder.work(6)}
    folder.grade(folder.zip("1.zip", first))
    with folder.review() as review:
        review.mark("ann_1", "f_hw1", 4, "Explained.")
    second = {canvas("ann_1", 3): folder.work(3), canvas("bob_2", 4): folder.in_doubt()}
    assert folder.grade(folder.zip("2.zip", second)) == {"ann_1": 4, "bob_2": WAITS}
    with folder.review() as review:
        review.mark("bob_2", "f_hw1", 0)
    assert folder.totals() == {"ann_1": 4, "bob_2": 6}


def test_an_override_waits_when_its_attempt_or_score_changes_unless_the_check_now_agrees(folder):
    folder = folder.with_own_course()
    hand_in(
        folder, **dict.fromkeys(("agrees", "differs", "again"), folder.work(7)), same=folder.work(8)
    )
    with folder.review() as review:
        for student, score in {"agrees": 8, "differs": 7.5, "again": 7.5, "same": 3}.items():
            review.mark(student, "f_hw1", score, "Explained.")
    assert hand_in(folder, again=folder.work(7, code="x = 1"))["again"] == WAITS
    folder.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    assert folder.grade() == {"agrees": 8, "differs": WAITS, "again": WAITS, "same": 3}
    with folder.review() as review:
        review.mark("differs", "f_hw1")
        review.mark("again", "f_hw1", 7.5, "Explained.")
    assert folder.totals() == {"agrees": 8, "differs": 8, "again": 7.5, "same": 3}


@pytest.fixture
def ticked(folder):
    """In a course of their own, Ann has met the first item and Bob the second."""
    folder = folder.with_own_course()
    hand_in(folder, ann=folder.work(4, "It is the mean."), bob=folder.work(4, "As for a die."))
    with folder.review() as review:
        review.mark("ann", "why_hw1", met=[0])
        review.mark("bob", "why_hw1", met=[1])
    return folder


def test_marks_follow_the_masters_points_and_wait_when_the_questions_own_change(ticked):
    first, second = (f"{{points: 1, text: {text}}}" for text in RUBRIC)
    swapped = f"{second.replace('1', '0.5')}\n  - {first.replace('1', '1.5')}"
    ticked.edit("hw1/hw1.md", f"{first}\n  - {second}", swapped)
    assert ticked.grade() == {"ann": 5.5, "bob": 4.5}
    assert "ann: 5 to 5.5" in ticked.listed(CHANGED)
    ticked.edit("hw1/hw1.md", "points: 2\n", "points: 3\n")
    ticked.edit("hw1/hw1.md", "points: 1.5", "points: 2.5")
    assert ticked.grade() == {"ann": WAITS, "bob": WAITS}


@pytest.mark.parametrize("is_same", [True, False])
def test_the_marks_on_a_reworded_item_wait_until_a_ta_says_whether_it_is_the_same(ticked, is_same):
    ticked.edit("hw1/hw1.md", "1, text: Names the mean.", "1.5, text: States the standard error.")
    ticked.edit("hw1/hw1.md", "1, text: Gives", "0.5, text: Gives")
    assert ticked.grade()["ann"] == WAITS
    with ticked.review() as review:
        (form,) = review.rubric_forms("why_hw1", "same")
        assert RUBRIC[0] in text_of(form.parent)
        words = "States the standard error." if is_same else "none of these"
        (choice,) = (label.input for label in form.select("label") if words in text_of(label))
        review.submit(form, **{choice["name"]: choice["value"]})
        assert not review.rubric_forms("why_hw1", "same")
    if is_same:
        assert ticked.grade() == {
            "ann": 5.5,
            "bob": 4.5,
        } and "States the standard error." in ticked.page("ann")
    else:
        assert ticked.grade()["ann"] == WAITS


def test_a_tas_changes_to_the_rubric_outlast_a_regrade(ticked):
    with ticked.review() as review:
        review.edit_item("why_hw1", 0, text="Says it.", points=0.5)
        review.add_item("why_hw1", "Draws it.", 1)
        review.mark("bob", "why_hw1", met=[0, 1, 2])
        with pytest.raises(Refused, match="ticked in a mark"):
            review.edit_item("why_hw1", 2, remove=1)
    ticked.edit("hw1/hidden.py", "[14], on=[7]", "[16], on=[8]")
    # Ticks never add up to more than the question's points.
    assert ticked.grade() == {"ann": 4.5, "bob": 6} and "Notebooks graded: 2." in ticked.said
    assert "Says it." in ticked.page("ann") and "Draws it." not in ticked.page("ann")
