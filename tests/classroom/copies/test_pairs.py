"""Which pairs are listed as likely copies."""

import random
from dataclasses import replace

import pytest

from autograder.classroom.copies.pairs import HANDED_OUT_ID, likely_copies, split_by_sharing
from autograder.grading.result import CellResult
from autograder.notebooks.cells import read_notebook
from tests.classroom.copies.made_up_class import (
    ASKED,
    PLANTS,
    SHORT,
    STARTER,
    Work,
    false_alarms,
    graded,
    honest,
    listed,
    share_found,
)
from tests.classroom.review.made_up import plain
from tests.support import ROOT

OWN = "My grandmother always said that a coin has no conscience, and after watching ten thousand flips wobble towards one half I am finally inclined to believe her about that."
RIGHT = (f"{STARTER}\ndef share(n):\n    return rng.integers(2, size=n).mean()", None)
BLANK = Work(("", ""), (RIGHT,) * 3)


def saying(text):
    return replace(BLANK, written=(text, ""))


def adding(source, cell_id, is_code=True):
    return replace(BLANK, added=(CellResult(9, source, id=cell_id, is_code=is_code),))


def slipping(*slips, code="return n + {}"):
    return replace(BLANK, coded=(*((code.format(slip), slip) for slip in slips), *BLANK.coded)[:3])


CASES = {
    "a long answer": (saying(OWN), saying(OWN.upper().replace(",", "")), True),
    "a long answer, a little changed": (saying(OWN), saying(OWN.replace("finally", "now")), True),
    "a long answer, moved to a new cell": (saying(OWN), adding(OWN, "1a2b3c4d", False), True),
    "a long comment": (
        *[replace(BLANK, coded=((f"x = 1  # {OWN}", None), RIGHT, RIGHT))] * 2,
        True,
    ),
    "a random id": (adding("a", "9f3c01ab"), adding("b", "9f3c01ab"), True),
    "one wrong result from an odd number": (slipping(7919), slipping(7919), True),
    "two wrong results": (slipping(3, 4), slipping(3, 4), True),
    "one plain wrong result": (slipping(3), slipping(3), False),
    "a short right answer": (saying(SHORT[1]), saying(SHORT[1]), False),
    "the question, quoted": (saying(ASKED), saying(ASKED), False),
    "right code and its starter's comments": (BLANK, BLANK, False),
    "a counted id": (adding("a", "cell-17"), adding("b", "cell-17"), False),
    "a cell of an earlier handout": (*[adding(OWN, "1b63400a6b4a", False)] * 2, False),
}


@pytest.mark.parametrize("others", [0, 20])
@pytest.mark.parametrize("case", CASES)
def test_what_a_pair_shares(case, others):
    first, second, is_listed = CASES[case]
    rng = random.Random(1)
    found = listed(
        [first, second, *(replace(honest(rng), coded=BLANK.coded) for _ in range(others))]
    )
    assert ((0, 1) in found) == is_listed


def test_a_few_who_share_are_all_listed_and_half_a_class_is_not():
    assert listed([saying(OWN)] * 3 + [BLANK] * 27) == {(0, 1), (0, 2), (1, 2)}
    assert listed([saying(OWN)] * 15 + [BLANK] * 15) == set()


def test_a_groups_members_are_not_copies_of_each_other():
    work = [graded(plain(name), saying(OWN), group="A") for name in ("al", "bo")]
    assert likely_copies(work) == []
    (pair,) = likely_copies([*work, graded(plain("cy"), saying(OWN), group="B")])
    assert (pair.first, pair.second) == ("al", "cy")


def test_every_id_that_the_build_gives_is_known_as_handed_out():
    handouts = list((ROOT / "assignments").glob("*.ipynb"))
    ids = [cell.id for path in handouts for cell in read_notebook(path.name, path.read_bytes())]
    assert ids and all(map(HANDED_OUT_ID.fullmatch, ids))


def test_shared_phrases_are_picked_out():
    pieces = split_by_sharing(
        "So, one two three four five six. End", "One two three four five six!", is_code=False
    )
    assert pieces == [("So, ", False), ("one two three four five six", True), (". End", False)]


def test_an_honest_class_of_300_raises_almost_no_alarm():
    assert sum(false_alarms(seed) for seed in range(3)) <= 1


@pytest.mark.parametrize(
    "plant", ["the whole file", "one answer of three sentences", "code with two odd mistakes"]
)
def test_planted_copies_are_found(plant):
    assert share_found(0, PLANTS[plant]) >= 0.9
