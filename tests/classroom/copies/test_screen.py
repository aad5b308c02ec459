"""The review's pages of likely copies."""

import re

import pytest

from tests.classroom.copies.made_up_class import INFO, graded
from tests.classroom.copies.test_pairs import BLANK, OWN, saying
from tests.classroom.review import made_up
from tests.classroom.review.made_up import moodle
from tests.classroom.review.visitor import Visitor

GRETA, NOOR, IDA = (
    moodle("Greta Holmber", 4101),
    moodle("Noor Aziz", 4102),
    moodle("Ida Varga", 4103),
)
SIGNED = f"{OWN} <script>alert(1)</script> By Greta Holmber."


def hand_in(folder, works, place=""):
    for student, work in works.items():
        sheet, cells = graded(student, work)
        made_up.hand_in(folder, {student: sheet.result.questions}, INFO, place=place, cells=cells)


@pytest.fixture
def folder(tmp_path):
    hand_in(tmp_path, {GRETA: saying(SIGNED), NOOR: saying(SIGNED), IDA: BLANK})
    return tmp_path


def visit(folder, **options):
    """The list, and the screen of each pair in it."""
    visitor = Visitor.of(folder, **options)
    listing = visitor.open("copies")
    pairs = [visitor.open(link["href"]) for link in listing.soup.select("a.copies-row")]
    assert all(page.status == 200 for page in pairs)
    assert visitor.open("pair", assignment="coins", left="a", right="b").status == 404
    return listing.html, [page.html for page in pairs]


def test_a_pair_is_shown_side_by_side_with_what_it_shares(folder):
    listing, (pair,) = visit(folder)
    assert "Greta Holmber" in listing and "Noor Aziz" in listing and "Varga" not in listing
    assert pair.count("<mark>My grandmother") == 2
    assert "<script>alert" not in pair


def test_hidden_names_stay_hidden_in_the_other_students_copy_too(folder):
    listing, (pair,) = visit(folder, hide_names=True)
    assert not re.search(r"greta|holmber|noor|aziz|\b410\d\b", listing + pair, re.I)
    assert "By [name" in pair


def test_the_list_follows_a_new_attempt(folder):
    visitor = Visitor.of(folder)
    assert "1 pair" in visitor.open("copies").text()
    hand_in(folder, {NOOR: BLANK}, place="again")
    assert "no pairs" in visitor.open("copies").text()
