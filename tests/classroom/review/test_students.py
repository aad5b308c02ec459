"""The tables of students, their attempts and hidden names, through HTTP. All are made up."""

import html
import re
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.classroom.pages.names import code_name
from autograder.grading.result import CellResult, Doubt, Notice, Output
from tests.classroom.review.conftest import ADA, BO, CY, WHY_QUEUE
from tests.classroom.review.made_up import (
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    moodle,
    plain,
    renamed,
    set_policy,
    sheet_of,
    write_tables,
    written,
)
from tests.classroom.review.visitor import Visitor

DI = moodle("Dì Park", 4104)


def rows(page):
    return [" ".join(row.get_text(" ").split()) for row in page.soup.select("tbody tr")]


def attempts(visitor, student):
    return visitor.open("attempts", id=code_name(student.key))


def test_the_class_is_shown_by_assignments_in_the_courses_order(tess, folder):
    work = {ADA: [coded(4), written("")], CY: [coded(2), written("")]}
    hand_in(folder, work, renamed("algebra", "Algebra"), late=[CY], position=1)
    hand_in(folder, {ADA: work[ADA]}, renamed("next", "Next"), position=2)
    hand_in_unreadable(folder, DI)
    mark(folder, BO, 2)
    write_tables(folder)
    page = tess.open("/").follow("Students", within="nav")
    assert page.text("thead") == "Student Total Missing Late sums / 6 algebra / 6 next / 6"
    assert rows(page) == [
        f"{ADA.key} 8 / 12 waiting 4 4",
        f"{BO.key} 3 / 12 1 3 missing not due",
        f"{CY.key} 2 / 6 1 waiting 2 late not due",
        f"{DI.key} 0 / 12 2 unreadable missing not due",
    ]
    assert [row[:2] for row in rows(page.follow("Total"))] == ["Dì", "Cy", "Bo", "Ad"]
    assert [row[:2] for row in rows(page.follow("Missing"))][:2] == ["Dì", "Bo"]
    assert rows(page.follow("Late"))[0].startswith("Cy")
    assert [row[:2] for row in rows(tess.open("students", search="park di"))] == ["Dì"]


def test_an_extension_keeps_work_from_being_missing(tess, folder):
    hand_in(folder, {ADA: [coded(4), written("")]}, renamed("algebra", "Algebra"), position=1)
    extension = f"extensions: {{{BO.key}: 2999-01-01 12:00 +00:00}}"
    set_policy(folder, f"assignments: {{algebra: {{due: 2020-01-01 12:00 +00:00, {extension}}}}}")
    assert rows(tess.open("students", assignment="algebra"))[1:] == [
        f"{BO.key} not due",
        f"{CY.key} missing",
    ]


def test_a_student_without_work_is_in_the_table_and_has_a_page_that_says_why(tess, folder):
    hand_in_unreadable(folder, DI)
    other, stray = renamed("algebra", "Algebra"), moodle("Eli Voss", 4105)
    hand_in(folder, {stray: [coded(4), written("")]}, other, facts={"download_for": ("sums",)})
    assert "Dì Park.pdf: It can't be graded. A PDF." in tess.student(DI.key, "sums").text()
    assert (
        "is the notebook of another assignment, algebra" in tess.student(stray.key, "sums").text()
    )
    assert "Nothing is handed in" in tess.student(ADA.key, "algebra").text()
    hand_in(folder, {plain("fay"): [coded(4), written("")]}, other)
    write_tables(folder)
    pages = {
        path.parent.name: path.read_text() for path in folder.glob("feedback/*/not-graded.html")
    }
    assert pages.keys() == {DI.key, stray.key, "fay"}
    assert "A PDF." in pages[DI.key] and "is the notebook of another assignment" in pages[stray.key]
    assert "We have no notebook of yours" in pages["fay"]


def test_a_student_is_found_by_a_name_that_is_not_in_their_key(tess, folder):
    hand_in(folder, {replace(plain("ev77"), name="Eli Voss"): [coded(4), written("")]})
    assert rows(tess.open("students", assignment="sums", search="voss")) == ["ev77 Eli Voss 4 4 0"]


def test_marking_is_split_by_section(owner, folder):
    people = [replace(plain(name), section=name[0]) for name in ("A1", "A2", "B1")]
    hand_in(folder, {who: [coded(1), written(f"By {who.key}.")] for who in people})
    bea = owner.invite("Bea", section="B")
    assert bea.open("/").text("h1") == "1 answer to mark in B"
    assert [row[:2] for row in rows(bea.open("students"))] == ["B1"]
    page = bea.open(WHY_QUEUE)
    assert page.text(".work") == "By B1."
    page = page.form(question="why").submit(score="1")
    assert page.text("h1") == "Every answer to this question is marked in B"
    assert "0 of 2 marked in A" in page.form(kind="section").submit(section="A").text("h1")
    assert owner.open("/").text("h1") == "5 answers to mark"


def test_an_attempt_is_chosen_and_the_choice_is_taken_back(tess, folder):
    hand_in(folder, {CY: [coded(3), written("")]}, place="again")
    assert "Graded from attempt 2 of 2" in tess.student(CY.key, "sums").text("#about")
    page = attempts(tess, CY).form(kind="choose").submit()
    assert sheet_of(folder, CY).earned == 1
    assert page.follow(f"{CY.key}-sums.ipynb").status == 200
    page.form(kind="take_back").submit()
    assert sheet_of(folder, CY).total == 3


def test_an_attempts_time_is_set_and_the_page_shows_what_it_costs(tess, folder):
    policy = "late_penalty: 10% per day\nslip_days: 1\nassignments: {sums: {due: 2026-03-02 12:00 -05:00}}"
    hand_in(folder, {plain("al"): [coded(4), written("")]})
    set_policy(folder, policy)
    setting = attempts(tess, plain("al")).form(kind="time")
    assert setting.submit(time="whenever").status == 400
    setting.submit(time="2026-03-05 09:00 -05:00")
    assert sheet_of(folder, plain("al")).total == pytest.approx(2.8)
    about = tess.student("al", "sums").text("#about")
    assert "3 days late. It used 1 slip day. The penalty is 10% per day, so it loses 20%" in about
    assert "0 slip days left" in about
    assert "The late penalty went from 0% to 20%" in (folder / "changes.csv").read_text()


def test_joining_two_students_of_the_lms_asks_first(tess, folder):
    asked = attempts(tess, ADA).form(kind="join").submit(other="cy marr")
    assert (asked.status, len(rows(tess.open("students")))) == (409, 3)
    page = asked.form(kind="confirm").submit()
    assert (len(page.soup.select(".attempt")), len(rows(tess.open("students")))) == (2, 2)


def test_a_join_from_the_plain_names_page_keeps_the_name_of_the_lms(tess, folder):
    hand_in(folder, {plain("Cy Marr"): [coded(3), written("")]}, place="mail")
    page = attempts(tess, plain("Cy Marr")).form(kind="join").submit()
    assert (page.text("h1"), sheet_of(folder, CY).total) == (f"The attempts of {CY.key}", 3)


def test_one_name_is_split_into_two_students_and_that_is_taken_back(tess, folder):
    for place, points in (("/in/monday", 2), ("/in/friday", 3)):
        hand_in(folder, {plain("alex"): [coded(points), written("")]}, place=place)
    tess.open("/").follow("alex", within="#notices-one_name").form(kind="split").submit()
    new = plain("alex (friday)")
    assert [sheet_of(folder, who).total for who in (plain("alex"), new)] == [2, 3]
    assert attempts(tess, new).form(kind="take_back").submit().address == "/?"


@pytest.mark.parametrize(
    "address",
    [
        "mark?assignment=sums&question=total",
        "next?assignment=no&question=why",
        "student?id=0",
        "notices?kind=no",
    ],
)
def test_what_is_not_there_is_said_to_be_missing(tess, address):
    assert tess.open(address).status == 404


def crawl(visitor):
    """Every page that links lead to."""
    pages, waiting = {}, ["./"]
    while waiting:
        if (address := waiting.pop()) not in pages:
            page = pages[address] = visitor.open(address)
            found = [tag.get("href") or tag["src"] for tag in page.soup.select("a[href], iframe")]
            waiting += [it for it in found if it.startswith("./") and "sort=" not in it]
    return pages


def test_every_link_works_and_hidden_names_are_in_no_page(tess, folder):
    signed = "# Adaeze OKORO, 4101, a.okoro@example.org"
    doubt = Doubt("missing_package", "okoro", signed, signed, 1)
    doubtful = replace(
        coded(None, message=signed, answer=signed), outcome="needs_review", doubt=doubt
    )
    mark(folder, ADA, 1, "Nearly.")
    hand_in(
        folder,
        {ADA: [doubtful, written(f"So. {signed}")]},
        place="okoro",
        facts={"time": datetime.fromisoformat("2026-03-02 12:34+00:00")},
        cells=(
            CellResult(1, signed, (Output("stdout", {"text/plain": signed}),), errors=(signed,)),
        ),
        notes=(signed,),
        attention=(Notice("limit", signed),),
    )
    hand_in_unreadable(folder, DI)
    write_tables(folder)
    names = re.compile(r"adaeze|okoro|lindqvist|marr\b|park\b|\b410\d\b|12:34 UTC", re.I)
    assert names.search(tess.open("/").html)
    tess.open("/").form(kind="names").submit(names="hidden")
    pages = crawl(tess)
    assert {re.split(r"\?", address)[0][2:] for address in pages} >= {
        *(
            "students",
            "student",
            "feedback",
            "notebook",
            "attempts",
            "next",
            "mark",
            "rubric",
            "report",
        )
    }
    for address, page in pages.items():
        assert (page.status, names.search(html.unescape(page.html))) == (200, None), address


def test_no_page_shows_names_again_if_the_review_was_started_without_them(folder):
    visitor = Visitor.of(folder, hide_names=True)
    token = visitor.links[0].token
    assert visitor.client.post(f"/view?token={token}", data={"names": "shown"}).status_code == 303
    assert "Okoro" not in visitor.open("students").html
    assert "No student fits" in visitor.open("students", search="okoro").text()
    joining = visitor.client.post(
        f"/attempts?id={code_name(ADA.key)}&token={token}", data={"kind": "join"}
    )
    assert "Show names first" in joining.text
