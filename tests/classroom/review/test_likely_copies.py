"""The review's pages of likely copies."""

import json
import re

import pytest

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.results import add_blob
from tests.classroom.review import made_up
from tests.classroom.review.made_up import coded, moodle, plain, written
from tests.classroom.review.visitor import Visitor
from tests.classroom.test_copies import OWN, QUOTE

GRETA, NOOR, IDA = (
    moodle("Greta Holmber", 4101),
    moodle("Noor Aziz", 4102),
    moodle("Ida Varga", 4103),
)
SIGNED = f"{OWN} <script>alert(1)</script> By Greta Holmber."


def hand_in(folder, student, text, shown="", place=""):
    """`shown` is the output that is saved in the student's file."""
    cell = {"cell_type": "code", "source": "draw()", "outputs": [{"text": shown or student.key}]}
    blobs = {}
    facts = {"digest": add_blob(blobs, json.dumps({"cells": [cell]}).encode())}
    made_up.hand_in(folder, {student: [coded(4), written(text)]}, place=place, facts=facts)
    with open_gradebook(folder) as book, transaction(book):
        book.save("blobs", digest=facts["digest"], data=blobs[facts["digest"]])


@pytest.fixture
def folder(tmp_path):
    for student, text in {GRETA: SIGNED, NOOR: SIGNED, IDA: QUOTE}.items():
        hand_in(tmp_path, student, text)
    return tmp_path


def visit(folder, **options):
    """The list, and the screen of each pair in it."""
    visitor = Visitor.of(folder, **options)
    listing = visitor.open("copies")
    pairs = [visitor.open(link["href"]) for link in listing.soup.select("a.copies-row")]
    assert all(page.status == 200 for page in pairs)
    assert visitor.open("pair", assignment="sums", left="a", right="b").status == 404
    return listing.html, [page.html for page in pairs]


def test_a_pair_is_shown_side_by_side_with_its_strength(folder):
    listing, (pair,) = visit(folder)
    assert "Greta Holmber" in listing and "Noor Aziz" in listing and "Varga" not in listing
    assert "Strong, 1.4" in listing and "Strong, 1.4" in pair
    assert pair.count("<mark>My grandmother") == 2
    assert "<script>alert" not in pair


def test_hidden_names_stay_hidden_in_the_other_students_copy_too(folder):
    listing, (pair,) = visit(folder, hide_names=True)
    assert not re.search(r"greta|holmber|noor|aziz|\b410\d\b", listing + pair, re.I)
    assert "By [name" in pair


def test_equal_files_with_a_short_answer_come_first(folder):
    hand_in(folder, plain("uma"), QUOTE, shown=IDA.key)
    listing, pairs = visit(folder)
    assert len(pairs) == 2 and listing.index("Identical") < listing.index("Strong")
    assert "The same notebook" in pairs[0]


def test_group_mates_are_not_listed(folder):
    groups = {"sums": {"groups": {"A": [GRETA.key, NOOR.key]}}}
    made_up.set_policy(folder, json.dumps({"assignments": groups}))
    assert visit(folder)[1] == []


def test_two_names_that_may_be_one_person_are_not_listed(folder):
    hand_in(folder, plain("ida varga"), QUOTE, shown=IDA.key)
    listing, pairs = visit(folder)
    assert len(pairs) == 1 and "Varga" not in listing


def test_the_list_follows_a_new_attempt(folder):
    visitor = Visitor.of(folder)
    assert "1 pair" in visitor.open("copies").text()
    hand_in(folder, NOOR, "It settles.", shown="0.5", place="again")
    assert "no pairs" in visitor.open("copies").text()
