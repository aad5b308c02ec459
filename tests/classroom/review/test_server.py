import html
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from autograder.classroom.review.board import queues
from autograder.classroom.review.server import serving

from autograder.classroom.pages.names import code_name
from autograder.classroom.results.store import open_store
from autograder.classroom.review.app import make_app
from autograder.classroom.review.publisher import Publisher
from autograder.classroom.term.settle import settle
from autograder.errors import UserError
from autograder.grading.result import CellResult, Doubt, Output
from autograder.grading.result import Notice as Attention
from tests.classroom.review.asking import groups, look, marking, save
from tests.classroom.review.made_up import (
    SUMS,
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    moodle,
    sheet_of,
    written,
)
from tests.support import read_scores

ADA, BO, CY = moodle("Adaeze Okoro", 4101), moodle("Bo Lindqvist", 4102), moodle("Cy Marr", 4103)


@pytest.fixture
def folder(tmp_path):
    answers = {ADA: "It adds up.", BO: "It  adds\nup.", CY: "No idea."}
    hand_in(tmp_path, {who: [coded(1), written(text)] for who, text in answers.items()})
    return tmp_path


@pytest.fixture
def publisher(folder):
    with Publisher(folder, patience=None) as started:
        yield started


@pytest.fixture
def stranger(folder, publisher):
    return make_app(folder, "secret", publisher).test_client()


@pytest.fixture
def client(stranger):
    stranger.get("/?token=secret")
    stranger.post("/marker", json={"name": "Tess"})
    return stranger


def data(client, path):
    return json.loads(re.search(r'id="data">(.*?)</script>', client.get(path).text)[1])


def pages(student):
    own = f"/students/sums/{code_name(student.key)}"
    attempts = f"/attempts/{code_name(student.key)}"
    return [
        "/",
        "/students/sums",
        attempts,
        own,
        f"{own}/feedback",
        f"{own}/notebook/why",
        "/report",
    ]


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=é"])
def test_nothing_is_served_without_the_token(stranger, query):
    for path in [*pages(ADA), "/static/mark.js"]:
        answer = stranger.get(path + query)
        assert (answer.status_code, "Okoro" in answer.text) == (403, False)
    assert stranger.post(f"/marks{query}", json={}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:8888"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(client, folder, headers):
    body = marking(groups(client)[0], 2)
    assert client.get("/?token=secret", headers=headers).status_code == 403
    assert client.post("/marks?token=secret", json=body, headers=headers).status_code == 403
    assert sheet_of(folder, ADA).total is None


def test_a_page_on_another_port_cannot_use_the_cookie(client):
    assert client.get("/", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.get("/", headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(folder, monkeypatch):
    bound, create = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda at: bound.append(at) or create(at))
    with serving(folder, 0) as url:
        assert bound == [("127.0.0.1", 0)]
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", url)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"Port {port} can't be used"), serving(folder, port):
            pass


def test_a_mark_goes_to_identical_answers_and_into_every_file(client, folder):
    same, other = groups(client)
    assert (same["size"], "No idea." in other["html"]) == (2, True)
    assert save(client, same, 1.5, "Which numbers?").json["saved"]
    scores = [row["score"] for row in read_scores(folder) if row["question"] == "why"]
    assert scores == ["1.5", "1.5", ""]
    assert f"{BO.key},2.5" in (folder / "gradebook.csv").read_text()
    for page in (folder / "feedback" / BO.key / "sums.html", folder / "report.html"):
        assert "Which numbers?" in page.read_text()
    assert [(c["text"], c["score"]) for c in look(client)["comments"]] == [("Which numbers?", 1.5)]


def test_answers_that_were_not_found_are_not_grouped(client, folder):
    hand_in(folder, {who: [coded(1), written(None)] for who in (ADA, BO, CY)})
    assert [len(group["members"]) for group in groups(client)] == [1, 1, 1]


def test_a_group_mark_does_not_bury_a_mark_that_it_did_not_see(client, folder):
    group = groups(client)[0]
    assert group["members"][0]["label"] == ADA.key
    mark(folder, BO, 2, "Good.")
    save(client, group, 0)
    assert [sheet_of(folder, who).total for who in (ADA, BO)] == [1, 3]
    (apart,) = (each for each in groups(client) if each["members"][0]["label"] == BO.key)
    assert (apart["mark"]["score"], apart["twin"]["score"]) == (2, 0)
    save(client, apart, 0)
    assert sheet_of(folder, BO).total == 1


def test_of_many_marks_at_once_exactly_one_is_saved(client, folder):
    group = groups(client)[1]

    def send(score):
        tab = client.application.test_client()
        tab.set_cookie("smac-marker", "Tess")
        return tab.post("/marks?token=secret", json=marking(group, score)).json

    scores = [0, 0.5, 1, 1.5, 2]
    with ThreadPoolExecutor(5) as pool:
        answers = dict(zip(scores, pool.map(send, scores), strict=True))
    winners = [score for score, answer in answers.items() if answer["saved"]]
    assert winners == [sheet_of(folder, CY).scores[1].score]


def test_an_answer_that_changed_after_it_was_shown_is_not_marked(client, folder):
    group = groups(client)[1]
    hand_in(folder, {CY: [coded(1), written("Now I see it.")]})
    assert save(client, group, 0).json["saved"] is False
    assert sheet_of(folder, CY).total is None


def test_a_mark_on_a_changed_answer_is_flagged_and_can_be_given_again(client, folder):
    mark(folder, CY, 0, "Try.")
    hand_in(folder, {CY: [coded(1), written("Now I see it.")]})
    assert "Marks on answers that have since changed" in client.get("/").text
    group = groups(client)[1]
    assert (group["mark"], group["earlier"]["answer"]) == (None, "No idea.")
    save(client, group, 0, "Try.")
    assert sheet_of(folder, CY).total == 1


def test_an_override_needs_a_reason_and_can_be_taken_back(client, folder):
    def state():
        return data(client, pages(CY)[3])["standings"][0]

    assert "Give a reason" in save(client, state(), 4, " ").json["error"]
    save(client, state(), 4, "The check was too strict.")
    assert sheet_of(folder, CY).earned == 4
    save(client, state(), None)
    assert sheet_of(folder, CY).earned == 1


@pytest.mark.parametrize("score", [-1, 2.01, float("nan"), float("inf"), "1", True, [1]])
def test_a_bad_score_is_refused(client, folder, score):
    assert save(client, groups(client)[1], score).status_code == 400
    assert sheet_of(folder, CY).total is None


@pytest.mark.parametrize("path", ["/mark/sums/total", "/mark/no/why", "/students/sums/0"])
def test_what_is_not_there_is_said_to_be_missing(client, path):
    assert client.get(path).status_code == 404


def test_the_overview_lists_what_needs_attention(client, folder):
    kinds = ("untouched", "limit", "fault")
    attention = tuple(Attention(kind, f"About {kind}.") for kind in kinds)
    hand_in(folder, {CY: [coded(None), written("")]}, attention=attention)
    hand_in_unreadable(folder, moodle("Di Park", 4104))
    page = client.get("/").text
    assert all(f"About {kind}." in page for kind in kinds)
    assert "Di Park.pdf: A PDF." in page


def test_a_failure_to_write_the_tables_is_told_and_the_mark_is_kept(client, folder, publisher):
    (folder / ".scores.csv.tmp").mkdir()
    save(client, groups(client)[1], 2)
    assert "Marks are saved, but" in client.get("/").text
    assert sheet_of(folder, CY).total == 3
    (folder / ".scores.csv.tmp").rmdir()
    publisher.follow()
    assert client.get("/pulse").json["warning"] == ""


def test_hidden_names_are_in_no_page(client, folder, publisher):
    signed = "# Adaeze OKORO, 4101, a.okoro@example.org"
    hand_in(
        folder,
        {ADA: [coded(1, message=signed, hint="Add.", answer=signed), written(f"So. {signed}")]},
        cells=(
            CellResult(1, signed, (Output("stdout", {"text/plain": signed}),), errors=(signed,)),
        ),
        notes=(signed,),
        attention=(Attention("limit", signed),),
    )
    mark(folder, ADA, 1, "Nearly.")
    hand_in_unreadable(folder, moodle("Di Park", 4104))
    publisher.follow()
    names = re.compile(r"adaeze|okoro|lindqvist|marr\b|park\b|\b410\d\b", re.I)
    assert all(names.search(client.get(path).text) for path in pages(ADA)[:-1])

    client.post("/names/hidden")
    for path in pages(ADA):
        answer = client.get(path)
        assert answer.status_code == 200
        assert not names.search(html.unescape(answer.text)), path
    group = next(each for each in groups(client) if each["mark"])
    assert not names.search(json.dumps(groups(client)) + save(client, group, 2).text)


def test_hide_names_beats_a_cookie(folder, publisher):
    client = make_app(folder, "secret", publisher, hide_names=True).test_client()
    client.post("/names/shown?token=secret")
    page = client.get("/students/sums")
    assert (page.status_code, "Okoro" in page.text) == (200, False)
    assert "No student fits" in client.get("/students/sums?search=okoro").text


def test_a_mark_needs_a_markers_name(stranger, folder):
    stranger.get("/?token=secret")
    assert stranger.post("/marker", json={"name": " "}).status_code == 400
    assert "Give your name" in save(stranger, groups(stranger)[1], 2).json["error"]
    assert sheet_of(folder, CY).total is None


def test_a_regrade_under_way_hides_no_answer(client, folder):
    with open_store(folder) as store:
        store.save_assignment(replace(SUMS, fingerprint="mended"))
        settle(store)
        store.commit()
    assert sheet_of(folder, CY).outdated
    assert save(client, groups(client)[1], 2).json["saved"]
    assert (look(client)["marked"], look(client)["left"]) == (1, 2)


def test_an_answer_is_free_again_once_its_page_closes_or_falls_silent(client, monkeypatch):
    first, second = (look(client, tab=tab)["answer"]["id"] for tab in ("one", "two"))
    third = look(client, tab="three")
    assert (first != second, third["answer"], third["allHeld"]) == (True, None, True)
    look(client, "leave", tab="one", turn=2)
    look(client, "stay", tab="one", turn=1, id=first)  # it was overtaken on the way
    monkeypatch.setattr(queues, "HOLD_SECONDS", 0)
    assert [look(client, tab=tab)["answer"]["id"] for tab in ("three", "four")] == [first, first]


def test_doubts_that_came_after_the_ta_looked_are_not_settled(client, folder):
    doubt = Doubt("missing_package", "torch", "Not here.", "", 1)
    work = [replace(coded(0), score=None, outcome="needs_review", doubt=doubt), written("")]
    hand_in(folder, {ADA: work, BO: work})
    settling = re.search(r"/doubts/\w+", client.get("/").text)[0] + "/settle"
    assert "now 2" in client.post(settling, json={"left": 1, "full": False}).json["error"]
    assert "a reason" in client.post(settling, json={"left": 2, "full": True}).json["error"]
    assert sheet_of(folder, ADA).total is None
    client.post(settling, json={"left": 2, "full": True, "comment": "Our mistake."})
    assert [sheet_of(folder, who).total for who in (ADA, BO)] == [4, 4]
