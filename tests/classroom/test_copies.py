"""Which pairs are listed as likely copies. The students are made up."""

import random

import pytest

from autograder.classroom.copies import (
    NOT_DRAWN,
    describe_cells,
    find_copies,
    split_by_sharing,
)
from autograder.course.question import Question
from autograder.notebooks.cells import Cell, read_notebook
from tests.support import ROOT

QUOTE = "The law of large numbers says that the average of many independent draws comes as close as we like to the expected value, with a probability that tends to one."
OWN = (
    "My grandmother always said that a coin has no conscience, and after watching ten thousand flips "
    "wobble towards one half I am finally inclined to believe her about that. She kept a jar of pennies "
    "by the stove and would tip it out whenever we argued about luck, then make us count every last "
    "head before supper was allowed onto the table."
)
CODED = ("first", "second", "third")
PLAIN = "def f(n):\n    total = np.sum(np.arange(n + 1))\n    return total"
ASKED = " ".join(f"asked{at}" for at in range(60))
QUESTIONS = [
    *(Question(name, 1, False, "", model_answer=PLAIN) for name in CODED),
    Question("why", 1, True, "", prompt=ASKED),
    Question("how", 1, True, ""),
]


def work(student, *, draws=(), top="", below="", ids=(), like=None, **answers):
    """`draws` are the random outputs that are not the student's own. `like` gives run numbers."""
    rng = random.Random(student)
    shown = [*draws, *(rng.random() for _ in range(4 - len(draws)))]
    start = random.Random(like or student).randrange(1, 10**6)
    cells = [
        Cell(top, True, run_order=start),
        *(Cell(f"draw({at})", True, "", start + 1, str(text)) for at, text in enumerate(shown)),
        Cell(below, True, run_order=start + 2),
        *(Cell("x", True, cell_id) for cell_id in ids),
    ]
    return student, describe_cells(dict.fromkeys(CODED, PLAIN) | answers, tuple(cells))


def list_pairs(*works, size=30):
    others = [work(f"other {at}") for at in range(size - len(works))]
    return {p.students: p for p in find_copies(dict([*works, *others]), QUESTIONS)}


def naming(*names):
    return {q: PLAIN.replace("total", name) for q, name in zip(CODED, names, strict=False)}


SAME = (0.1, 0.2, 0.3, 0.4)
CASES = {
    "the notebook": ({"draws": SAME, "like": "a"}, "notebook"),
    "the notebook, with a seed": ({"draws": SAME, "like": "a", "top": "seed(1)"}, "notebook"),
    "random outputs": ({"draws": SAME}, "outputs"),
    "random outputs above a seed": ({"draws": SAME, "below": "default_rng(1)"}, "outputs"),
    "random outputs below no seed": ({"draws": SAME, "top": "default_rng() # seed(1)"}, "outputs"),
    "outputs from a seed": ({"draws": SAME, "top": "rng = np.random.default_rng(42)"}, None),
    "outputs from a named seed": ({"draws": SAME, "top": "np.random.seed(SEED)"}, None),
    "outputs that one slip fixed": ({"draws": (0, 0)}, None),
    "a random id": ({"ids": ["9f3c01ab"]}, "cell_id"),
    "a counted id": ({"ids": ["cell-17"]}, None),
    "another handout's ids": ({"ids": [f"9f3c01a{at}" for at in range(9)]}, None),
    "three rare names": (naming("tally", "heap", "pile"), "code"),
    "one rare name, three times": (naming("tally", "tally", "tally"), None),
    "a library's names": ({q: f"np.random.{q}_draw(n)" for q in CODED}, None),
    "a common slip": (dict.fromkeys(CODED, PLAIN.replace("np.", "numpy.")), None),
    "a long answer": ({"why": OWN}, "wording"),
    "a long comment": ({"first": f"{PLAIN}  # {OWN}"}, "wording"),
    "a quotation, twice": ({"why": QUOTE, "how": QUOTE}, None),
    "the question": ({"why": ASKED}, None),
    "the usual right code": ({}, None),
}


@pytest.mark.parametrize("size", [10, 30])
@pytest.mark.parametrize("case", CASES)
def test_what_two_students_share(case, size):
    shared, kind = CASES[case]
    found = list_pairs(work("a", **shared), work("b", **shared), size=size)
    kinds = {who: {match.kind for match in pair.matches} for who, pair in found.items()}
    assert kinds == ({("a", "b"): {kind}} if kind else {})


def test_a_changed_word_hides_nothing_and_more_evidence_comes_first():
    changed = OWN.upper().replace("FINALLY", "now")
    works = [work("a", why=OWN), work("b", why=changed)]
    works += [work(name, draws=SAME, ids=["9f3c01ab"]) for name in "cd"]
    assert list(list_pairs(*works)) == [("c", "d"), ("a", "b")]


def test_what_half_a_class_has_is_no_evidence():
    assert not list_pairs(*(work(f"s{at}", why=OWN, draws=SAME) for at in range(15)))


@pytest.mark.parametrize(("ring", "pairs"), [(2, 1), (6, 15), (30, 29)])
def test_equal_notebooks_are_listed_however_many_there_are(ring, pairs):
    works = [work(f"s{at}", draws=SAME, like="a", top=f"# By s{at}") for at in range(ring)]
    assert len(list_pairs(*works, size=ring)) == pairs


@pytest.mark.parametrize("answers", [{}, {"first": "x = np.arange(1, 101)"}])
def test_equal_notebooks_with_next_to_no_work_are_not_listed(answers):
    assert not list_pairs(*((name, describe_cells(answers, ())) for name in "ab"))


def test_no_id_that_the_build_gives_is_taken_for_random():
    handouts = list((ROOT / "assignments").glob("*.ipynb"))
    ids = [cell.id for path in handouts for cell in read_notebook(path.name, path.read_bytes())]
    assert ids and all(map(NOT_DRAWN.fullmatch, ids))


def test_shared_phrases_are_picked_out():
    pieces = split_by_sharing(
        "So, one two three four five six. End", "One two three four five six!"
    )
    assert pieces == [("So, ", False), ("one two three four five six. ", True), ("End", False)]
