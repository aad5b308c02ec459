"""The review's screens of likely copies."""

import re
from dataclasses import replace

import pytest

from autograder.classroom.results.store import open_store, pack
from autograder.classroom.review.app import make_app
from autograder.classroom.review.publisher import Publisher
from tests.classroom.copies.made_up_class import INFO, graded
from tests.classroom.copies.test_pairs import BLANK, OWN, saying
from tests.classroom.review.made_up import moodle

GRETA, NOOR, IDA = (
    moodle("Greta Holmber", 4101),
    moodle("Noor Aziz", 4102),
    moodle("Ida Varga", 4103),
)
SIGNED = f"{OWN} <script>alert(1)</script> By Greta Holmber."


def hand_in(folder, works):
    with open_store(folder, create=True) as store:
        store.save_assignment(INFO)
        for student, work in works.items():
            sheet, cells = graded(store.enrol(student), work)
            submission = replace(sheet.submission, digest=str(hash(work.written)))
            store.save_submission(submission)
            store.save_result(
                submission, pack(replace(sheet.result, cells=cells)), unconfined=False
            )
        store.commit()


@pytest.fixture
def folder(tmp_path):
    hand_in(tmp_path, {GRETA: saying(SIGNED), NOOR: saying(SIGNED), IDA: BLANK})
    return tmp_path


def visit(folder, **options):
    """The list, and the screen of each pair in it."""
    with Publisher(folder, patience=None) as publisher:
        client = make_app(folder, "secret", publisher, **options).test_client()
        listing = client.get("/copies?token=secret").text
        pairs = [client.get(path) for path in re.findall(r'href="(/copies/coins/[\w/]+)"', listing)]
        assert all(page.status_code == 200 for page in pairs)
        assert client.get("/copies/coins/a/b").status_code == 404
    return listing, [page.text for page in pairs]


def test_a_pair_is_shown_side_by_side_with_what_it_shares(folder):
    listing, (pair,) = visit(folder)
    assert "Greta Holmber" in listing and "Noor Aziz" in listing and "Varga" not in listing
    assert pair.count("<mark>My grandmother") == 2
    assert "<script>alert" not in pair


def test_hidden_names_stay_hidden_in_the_other_students_copy_too(folder):
    listing, (pair,) = visit(folder, hide_names=True)
    assert not re.search(r"greta|holmber|noor|aziz|\b410\d\b", listing + pair, re.I)
    assert "By [name" in pair


def test_the_list_follows_a_regrade(folder):
    with Publisher(folder, patience=None) as publisher:
        client = make_app(folder, "secret", publisher).test_client()
        assert "1 pair" in client.get("/copies?token=secret").text
        hand_in(folder, {NOOR: BLANK})
        assert "no pairs" in client.get("/copies").text
