"""Hidden names. All the people here are made up."""

import re
from dataclasses import replace

import pytest

from autograder.classroom.pages.names import Hider, Spellings, code_name, read_vocabulary
from autograder.grading.result import CellResult, Output
from tests.classroom.review.made_up import (
    SUMS,
    canvas,
    coded,
    hand_in,
    mark,
    moodle,
    plain,
    written,
)
from tests.classroom.review.visitor import Visitor

GRETA = [
    canvas("holmbergreta", 4101),
    moodle("Greta Holmber", 4101),
    moodle("Holmber, Greta", 4101),
    plain("greta_holmber"),
    plain("GretaHolmber"),
    plain("gretaholmber"),
]


def hidden(student, text, classmates=(), assignment=SUMS, aliases=(), **options):
    own, others = Spellings([student]), Spellings(classmates, aliases)
    return Hider(own, others, read_vocabulary(assignment), **options)(text)


@pytest.mark.parametrize("student", GRETA, ids=lambda student: student.key)
@pytest.mark.parametrize(
    "typed",
    [
        "Greta Holmber",
        "HOLMBER, GRETA",
        "greta holmber",
        "GretaHolmber",
        "gretaholmber",
        "holmber_greta",
        "Greta M. Holmber",
        "greta.holmber",
        "Gréta Holmber",
        "Greta",
        "holmber",
        "gholmber",
        "holmberg",
    ],
)
def test_a_name_is_hidden_in_any_order_and_case(student, typed):
    assert hidden(student, f"# by {typed}_hw1: done") == "# by [name]_hw1: done"


@pytest.mark.parametrize(
    ("student", "text", "shown"),
    [
        (canvas("smithwill", 7), "Will Smith", "[name]"),
        (canvas("longwill", 7), "will long: it will take so long", "[name]: it will take so long"),
        (moodle("Will Long", 7), "Will it be long? From Will", "Will it be long? From [name]"),
        (canvas("nolanwendy", 7), "No. We see no trend", "No. We see no trend"),
        (canvas("webbnora", 7), "We agree. No, wait", "We agree. No, wait"),
        (canvas("holmbergretamaj", 7), "gretaholmber and Greta Holmber", "[name] and [name]"),
        (canvas("okoroadaeze", 4101), "Adaeze Okoro (4101) is ok", "[name] ([name]) is ok"),
        (canvas("nunezjosemaria", 7), "José María Núñez: 7", "[name]: 7"),
        (canvas("andersthea", 7), "The sum and Thea", "The sum and [name]"),
        (canvas("ryehelen", 7), "len(x)  # helen", "len(x)  # [name]"),
        (moodle("Jose\u0301 Li", 7), "<li>José LI's line", "<li>[name]'s line"),
        (moodle("Sum Ng", 7), "The sum, by Sum", "The sum, by [name]"),
        (moodle("王小明", 7), "我是王小明。", "我是[name]。"),
        (GRETA[1], "bygretaholmberv2 gholmber", "[name]2 [name]"),
        (moodle("Wen Li", 7), "wli wrote a line", "[name] wrote a line"),
        (moodle("Sam Um", 7), "the sum", "the sum"),
        (canvas("wójcikłukasz", 7), "Lukasz Wojcik", "[name]"),
        (moodle("Søren Weiß", 7), "by soren, WEISS", "by [name]"),
        (plain("ab1234"), "ab1234 has x @ y.T", "[name] has x @ y.T"),
        (
            plain("x"),
            "/Users/gh77/data.csv or /home/gh77 is it",
            "/Users/[name]/data.csv or /home/[name] is it",
        ),
        (
            plain("x"),
            r"C:\\Users\\Some One\\a.csv C:\users\gh\a",
            r"C:\\Users\\[name]\\a.csv C:\users\[name]\a",
        ),
        (plain("x"), "a.b@example.org", "[name]"),
        (
            GRETA[1],
            "![a](data:image/png;base64,AA/Greta+AA==)",
            "![a](data:image/png;base64,AA/Greta+AA==)",
        ),
    ],
)
def test_only_what_reads_as_a_name_is_hidden(student, text, shown):
    assert hidden(student, text) == shown


@pytest.mark.parametrize("classmate", GRETA, ids=lambda student: student.key)
def test_a_classmates_name_is_hidden_too(classmate):
    text = "with greta holmber, and with Greta, and with greta"
    assert hidden(plain("x"), text, [classmate]) == "with [name], and with [name], and with greta"
    assert "reta" not in hidden(plain("x"), text, [classmate], strict=True)


def test_the_class_is_not_shown_a_short_name_that_canvas_has_joined():
    assert hidden(plain("x"), "# with ben", [canvas("okoroben", 7)], strict=True) == "# with [name]"


def test_a_name_that_the_course_uses_does_not_give_its_bearer_away():
    doors = replace(SUMS, title="The Monty Hall game")
    assert (
        hidden(moodle("Ida Hall", 7), "Monty Hall, by Ida Hall", assignment=doors)
        == "Monty Hall, by [name]"
    )


def test_what_staff_wrote_is_left_alone(tmp_path):
    greta, signed = GRETA[1], "Greta Holmber, with Noor Aziz"
    bundle = {"text/html": f"<b>{signed}</b>"}
    cells = (
        CellResult(0, "Greta's paradox", unchanged=True, is_code=False),
        CellResult(0, signed, is_code=False),
        CellResult(
            0,
            "![Greta Holmber.png](attachment:Greta%20Holmber.png)",
            is_code=False,
            attachments={"Greta Holmber.png": {"image/png": "AAAA"}},
        ),
        CellResult(1, f"# {signed}", (Output("display", bundle),), (signed,)),
    )
    hand_in(
        tmp_path,
        {
            greta: [coded(1, message=signed), written(signed)],
            moodle("Noor Aziz", 8): [coded(4), written("")],
        },
        cells=cells,
    )
    mark(tmp_path, greta, 1, "No. We asked why, Greta.")
    visitor = Visitor.of(tmp_path, hide_names=True)
    page = visitor.open("feedback", id=code_name(greta.key), assignment="sums").html
    assert "No. We asked why, Greta." in page and "Greta's paradox" in page
    assert page.count("Greta") == 2
    assert 'base64,AAAA" alt="[name].png"' in page
    assert "Holmber" not in page and "Aziz" not in page


@pytest.mark.parametrize(
    "make", [moodle, lambda name, n: canvas("".join(name.lower().split()[::-1]), n)]
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Noor Aziz", "Noor thinks that it settles."),
        ("Noor Aziz", "It settles. Noor, who sits by me, agrees."),
        ("Bo Lindqvist", "# Bo wrote this loop"),
        ("Bo Lindqvist", "# worked with bo"),
        ("Will Holmber", "Will helped me"),
        ("Max Holmber", "# Max and I did this"),
    ],
)
def test_a_classmates_first_name_is_hidden_at_the_start_and_however_short(make, name, text):
    assert hidden(plain("x"), text, [make(name, 7)]) == re.sub(
        name.split()[0], "[name]", text, flags=re.I
    )


def test_the_user_names_and_numbers_of_a_roster_are_hidden():
    aliases = ["nz77", "qwertyuser@example.org", "20270012"]
    text = "nz77 and qwertyuser (20270012) had 77"
    assert hidden(plain("x"), text, aliases=aliases) == "[name] and [name] ([name]) had 77"
    assert hidden(plain("x"), "id 0020270012", aliases=aliases) == "id [name]"
