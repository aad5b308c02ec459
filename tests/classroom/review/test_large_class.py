"""The work of a request, counted and not timed, does not grow with the class."""

import cProfile
import pstats
import threading

import pytest

from autograder.classroom.results.marks import open_marks
from autograder.classroom.review.app import make_app
from autograder.classroom.review.board import board
from autograder.classroom.review.publisher import Publisher
from benchmarks.review import write_results
from tests.classroom.review.asking import groups, look, save
from tests.classroom.review.made_up import coded, hand_in, mark, plain, sheet_of, written


def client_for(folder, size):
    """Its publisher is never started, so only the requests do any work."""
    write_results(folder, size)
    client = make_app(folder, "secret", Publisher(folder)).test_client()
    client.post("/marker?token=secret", json={"name": "Tess"})
    return client


def calls(client):
    def a_round(position):
        answer = look(client, position)["answer"]
        assert save(client, answer, 2).json["saved"]
        listed = ("/students/sums?page=2", "/students/sums?search=made", "/copies/sums")
        for path in ("/", *listed, f"/students/sums/{answer['student']}"):
            assert client.get(path).status_code == 200

    a_round(1)
    with cProfile.Profile() as profile:
        a_round(2)
    return pstats.Stats(profile).total_calls


@pytest.mark.slow
def test_ten_times_the_class_is_no_more_work(tmp_path):
    few, many = (calls(client_for(tmp_path / str(size), size)) for size in (400, 4_000))
    assert many < 1.2 * few


def test_a_mark_for_many_reads_few_sheets_and_leaves_the_index_true(tmp_path, monkeypatch):
    people = [plain(f"s{at:02}") for at in range(30)]
    hand_in(tmp_path, {people[7]: [coded(0), written("An earlier answer.")]}, place="first")
    mark(tmp_path, people[7], 2, "Good.")
    hand_in(tmp_path, {who: [coded(0), written("No idea.")] for who in people}, place="second")
    mark(tmp_path, people[8], None)
    client = make_app(tmp_path, "secret", Publisher(tmp_path)).test_client()
    client.post("/marker?token=secret", json={"name": "Tess"})
    read, some_sheets = set(), board.some_sheets
    monkeypatch.setattr(
        board, "some_sheets", lambda store, keys: read.update(keys) or some_sheets(store, keys)
    )

    def sizes(asked):
        found = sorted((each["size"], each["seen"]) for each in groups(asked))
        return found, look(asked)["left"]

    for turn, score in enumerate((1, 1, None, 0.5), start=1):
        largest = max(groups(client), key=lambda each: each["size"])
        assert save(client, largest, score, "Why?").json["saved"]
        fresh = make_app(tmp_path, "secret", Publisher(tmp_path)).test_client()
        fresh.get("/?token=secret")
        assert sizes(client) == sizes(fresh)
        last = sheet_of(tmp_path, people[-1]).scores[1]
        assert (last.score, last.revision) == (score, turn)
    assert (last.comment, last.marker, last.mark.attempt) == ("Why?", "Tess", "second")
    assert len(read) < 10
    assert sheet_of(tmp_path, people[7]).scores[1].stale
    with open_marks(tmp_path) as book:
        assert [it.score for it in book.history(("s20", "sums", "why"))] == [0.5, None, 1, 1]


def test_a_mark_for_many_spares_an_answer_that_the_index_has_yet_to_read(tmp_path, monkeypatch):
    people = [plain(f"s{at}") for at in range(4)]
    hand_in(tmp_path, {who: [coded(0), written("No idea.")] for who in people})
    client = make_app(tmp_path, "secret", Publisher(tmp_path)).test_client()
    client.post("/marker?token=secret", json={"name": "Tess"})
    (group,) = groups(client)
    monkeypatch.setattr(board, "FEW_SHEETS", 0)
    monkeypatch.setattr(board.Board, "_read_aside", lambda *_: None)
    hand_in(tmp_path, {people[2]: [coded(0), written("It adds up.")]}, place="later")
    assert save(client, group, 0).json["saved"]
    assert [bool(sheet_of(tmp_path, who).scores[1].mark) for who in people] == [1, 1, 0, 1]


def test_a_regrade_of_a_large_class_is_read_in_the_background(tmp_path, monkeypatch):
    monkeypatch.setattr(board, "FEW_SHEETS", 0)
    client, before = client_for(tmp_path, 60), set(threading.enumerate())
    left = look(client)["left"]
    hand_in(tmp_path, {plain("zed"): [coded(0), written("Late.")]})
    assert save(client, look(client, 0)["answer"], 1).json["saved"]
    for reader in set(threading.enumerate()) - before:
        reader.join()
    assert look(client)["left"] == left + 1 - 6
    assert ">zed</a>" in client.get("/students/sums?page=2").text
    assert ">zed</a>" not in client.get("/students/sums").text
