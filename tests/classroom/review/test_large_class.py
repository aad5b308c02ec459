"""The work of a request, counted and not timed, does not grow with the class."""

import cProfile
import pstats
import threading

import pytest

from autograder.classroom.review.app import make_app
from autograder.classroom.review.board import board
from autograder.classroom.review.publisher import Publisher
from benchmarks.review import write_results
from tests.classroom.review.asking import look, save
from tests.classroom.review.made_up import coded, hand_in, plain, written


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
        for path in ("/", "/students/sums?page=2", f"/students/sums/{answer['student']}"):
            assert client.get(path).status_code == 200

    a_round(1)
    with cProfile.Profile() as profile:
        a_round(2)
    return pstats.Stats(profile).total_calls


@pytest.mark.slow
def test_ten_times_the_class_is_no_more_work(tmp_path):
    few, many = (calls(client_for(tmp_path / str(size), size)) for size in (400, 4_000))
    assert many < 1.2 * few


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
