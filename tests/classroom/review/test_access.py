"""Markers' links, and who is let in."""

import re
import socket
import stat
from urllib.request import ProxyHandler, build_opener

import pytest

from autograder.classroom.pages.names import code_name
from tests.classroom.review.conftest import ADA, WHY_QUEUE, reviewing
from tests.classroom.review.made_up import sheet_of
from tests.classroom.review.visitor import Visitor, rooted
from tests.support import smac


def token_of(visitor, name):
    return next(it.token for it in visitor.links if it.name == name)


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=é"])
def test_nothing_is_served_without_a_link(owner, query):
    stranger = owner.app.test_client()
    for rule in owner.app.url_map.iter_rules():
        path = rule.rule.replace("<path:filename>", "review.js")
        for method in rule.methods:
            reply = stranger.open(path + query, method=method)
            assert (reply.status_code, "Okoro" in reply.text) == (403, False)


def test_every_address_has_one_part_so_that_relative_links_work(owner):
    deeper = [rule.endpoint for rule in owner.app.url_map.iter_rules() if rule.rule.count("/") > 1]
    assert deeper == ["static"]
    assert not re.search(r'(href|src|action|hx-\w+)="/', owner.open(WHY_QUEUE).html)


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
def test_other_hosts_and_origins_are_refused_even_with_a_link(tess, headers):
    assert tess.client.get(f"/?token={token_of(tess, 'Tess')}", headers=headers).status_code == 403


def test_the_cookie_alone_lets_no_other_page_of_the_host_read_or_save(tess, uma, folder):
    form = tess.open(WHY_QUEUE).form(question="why")
    anothers = uma.open("/").soup.select_one("[name=form_secret]")["value"]
    assert [form.submit(score="2", form_secret=it).status for it in ("", anothers)] == [403, 403]
    assert sheet_of(folder, ADA).total is None
    assert tess.client.get("/", headers={"Sec-Fetch-Dest": "empty"}).status_code == 403


@pytest.mark.parametrize("address", ["report", f"feedback?assignment=sums&id={code_name(ADA.key)}"])
def test_pages_of_students_work_are_sandboxed(tess, address):
    tess.open(WHY_QUEUE).form(question="why").submit(score="2")
    assert (
        tess.client.get(rooted(address)).headers["Content-Security-Policy"].startswith("sandbox;")
    )


def test_a_link_survives_a_restart_until_it_is_withdrawn(owner, tess, folder):
    again = Visitor(Visitor.of(folder).app, token_of(tess, "Tess"))
    page = again.open(WHY_QUEUE)
    assert "Marking as Tess" in page.text("nav")
    owner.open("team").form(kind="withdraw").submit()
    assert [page.form(question="why").submit(score="2").status, tess.open("/").status] == [403, 403]
    assert stat.S_IMODE((folder / ".review-links.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("action", ["invite", "withdraw", "rename"])
def test_only_the_owner_manages_links(tess, uma, action):
    form = {"kind": action, "name": "Uma"}
    reply = tess.client.post(f"/team?token={token_of(tess, 'Tess')}", data=form)
    assert (reply.status_code, uma.open("/").status) == (403, 200)
    assert "token=" not in tess.open("team").html


@pytest.mark.parametrize("name", [" ", "tess", "x" * 61])
def test_a_marker_needs_a_name_of_their_own(owner, tess, name):
    assert owner.open("team").form(kind="invite").submit(name=name).status == 400


def test_the_owner_takes_a_name_and_replaces_their_link(owner, folder):
    elsewhere = Visitor(owner.app)
    page = owner.open("team").form(kind="rename").submit(name="Olu")
    assert page.form(kind="withdraw").submit().status == 200
    assert elsewhere.open("/").status == 403
    owner.open(WHY_QUEUE).form(question="why").submit(score="2")
    assert sheet_of(folder, ADA).scores[1].marker == "Olu"


@pytest.mark.slow
def test_the_command_prints_the_same_link_each_time_and_writes_the_tables(folder):
    links = []
    for _ in range(2):
        with reviewing(folder) as link, build_opener(ProxyHandler({})).open(link) as reply:
            assert b"3 answers to mark" in reply.read()
            links.append(link)
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", links[0])
    assert links[0] == links[1]
    assert ADA.key in (folder / "gradebook.csv").read_text()


def test_the_command_names_what_is_wrong(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} can't be used" in smac("review", folder, "--port", port).stderr
    assert "--url needs the whole address" in smac("review", folder, "--url", "marking").stderr
    (folder / ".review-links.json").write_text("{")
    assert "is damaged. Delete it" in smac("review", folder).stderr
