"""The policy file and lists of groups, as people type them."""

from datetime import UTC, datetime

import pytest

from autograder.classroom.term.policy.groups import read_groups
from autograder.classroom.term.policy.rules import PolicyError, parse_policy
from autograder.classroom.term.policy.times import read_time, shown
from autograder.errors import UserError


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-15 17:00-05:00", "2027-01-15T17:00:00-0500", "2027-01-15 17:00 UTC-05:00"),
        *(
            "2027-01-15 17:00 -5",
            "2027-01-15 22:00Z",
            "2027/1/15 22:00 utc",
            "2027-01-15 23:00 GMT+1",
        ),
        *("Jan 15, 2027 5pm America/New_York", "15.01.2027 23:00 +01:00", "2027-01-15 22:00"),
    ],
)
def test_a_time_is_read_however_it_is_spelled(text):
    time = read_time(text, UTC)
    assert time == read_time(shown(time), None) == datetime(2027, 1, 15, 22, tzinfo=UTC)


def test_a_bare_date_means_its_last_minute():
    assert shown(read_time("2027-01-02", UTC)) == "2027-01-02 23:59 UTC"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("count: best", "line 1: `count` is no setting"),
        ("counts: first", "line 1: `counts` is one of"),
        ("\nlate_penalty: 10", "line 2: Write the penalty"),
        ("late_penalty: 101%", "up to 100%"),
        ("counts:best", "a space after"),
        ("counts: best\ncounts: latest", "line 2: `counts` is given twice"),
        ("zone: Mars/Olympus", "is no zone"),
        ("assignments:\n  a:\n    due: 2027-01-15 17:00", "line 3: Give the time's zone"),
        ("assignments: {a: {due: 01/02/2027 17:00 UTC}}", "could be several times"),
        ("assignments: {a: {due: Friday 17:00 UTC}}", "could be several times"),
        ("assignments: {a: {due: 2027-01-15 17:00 EST}}", "Write it as"),
        ("assignments: {a: {groups: {A: [x], B: [x]}}}", "`x` is in two groups"),
        ("assignments:\n  a:\n   due: x\n  - b", "line 4: "),
    ],
)
def test_a_slip_in_the_policy_is_named_with_its_line(text, said):
    with pytest.raises(PolicyError, match=said):
        parse_policy(text)


def test_an_assignment_has_the_common_rules_unless_it_sets_its_own():
    policy = parse_policy(
        "Counts: Latest on-time\nLate penalty:\xa012,5\xa0% a day\nzone: Europe/Paris\n"
        "assignments:\n\ta:\n\t\tcounts: best\n\t\tdue: 2027-07-01 12:00\n\tb:\n"
    )
    a, b = policy.rules("a"), policy.rules("b")
    assert (a.counts, b.counts, a.penalty, a.per_day) == ("best", "latest on time", 0.125, True)
    assert shown(a.due) == "2027-07-01 12:00 UTC+02:00"


@pytest.mark.parametrize(
    "text",
    [
        "group,student\nA,ann\nA,bob\n",
        "\ufeffGroups for week 3\r\n\r\nStudent;Group Name\r\n ann ;A\r\n;\r\nbob;A\r\ncat;\r\n",
        'Team\tUsername\n"A"\tann\nA\tbob\nA\tbob',
    ],
)
def test_a_list_of_groups_is_read_as_it_is_saved(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, encoding="utf-8", newline="")
    members = read_groups(tmp_path / "list.csv")
    assert [(each.group, each.student.key) for each in members] == [("A", "ann"), ("A", "bob")]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"a,b\n1,2", "needs the headings"),
        (b"group,student\nA,ann\nB,ann", "line 3: ann is in A and in B"),
        (b"group,student\nA-1,ann\nA 1,bob", "line 3: a download can't tell A 1 from A-1"),
        (b"group,student\nA,", "line 2: the member of A is not named"),
        (b"group,student\n,ann", "nobody in a group"),
        (b"PK\x03\x04\xff", "CSV UTF-8"),
    ],
)
def test_a_list_that_is_unclear_is_refused(tmp_path, data, said):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(UserError, match=said):
        read_groups(tmp_path / "list.csv")
