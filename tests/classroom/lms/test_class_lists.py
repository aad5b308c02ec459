"""Rosters and lists of groups, as people save them. All students are made up."""

import pytest

LISTS = {
    "a TA's own": "Class of 2027\n\nName;Banner ID;GitHub;Team\nAnn Lee;71;annlee99;Red\n;;;\nBo;72;bo;Red\n",
    "GitHub Classroom's": (
        '"identifier","github_username","github_id","name","group_name"\n'
        '"Ann Lee","annlee99","5","","Red"\n"bo","","","","Red"\n'
    ),
    "Canvas's gradebook, added to": (
        "Student,ID,SIS Login ID,GitHub,Group,hw1 (7)\nPoints Possible,,,,,10\n"
        '"Lee, Ann",1,alee,annlee99,Red,\nBo,2,bo,,Red,\n"Student, Test",3,abc,,Red,\n'
    ),
}


@pytest.mark.parametrize("text", LISTS.values(), ids=LISTS)
def test_any_id_in_a_row_names_its_student(folder, text):
    work = folder.plain("in", {"annlee99.ipynb": folder.work(5)})
    totals = folder.grade(work, "--groups", folder.file("groups.csv", text))
    assert list(totals.values()) == [5, 5]


def test_a_list_that_excel_saved_in_its_own_encoding(folder):
    work = folder.plain("in", {"Zoë.ipynb": folder.work(5)})
    groups = folder.file("groups.csv", "group;student\r\nRed;Zoë\r\nRed;José\r\n".encode("cp1252"))
    assert folder.grade(work, "--groups", groups) == {"Zoë": 5, "José": 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colour,size\nred,1\n", "needs a row of headings"),
        ("group,student\nRed,\n", "line 2: the member of Red is not named"),
        ("group,student\nRed,ann\nBlue,ann\n", "`ann` is in two groups"),
        ("group,student\nA/B,ann\nA:B,bo\n", "can't tell `A:B` from `A/B`"),
        ("group,name,id\nRed,Ann,1.23457E+11\n", "line 2: a spreadsheet has rounded the id"),
        ("group,student\nRed,Zoë\n".encode("utf-16"), "save as CSV UTF-8"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(folder, text, message):
    work = folder.plain("in", {"ann.ipynb": folder.work()})
    assert folder.grade(work, "--groups", folder.file("groups.csv", text), code=1) == {}
    assert message in folder.said
