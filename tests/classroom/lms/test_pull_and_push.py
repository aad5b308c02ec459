"""A TA's week through `smac pull` and `smac push`, on stand-ins for Moodle and Canvas."""

import json
import socket
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import pytest
from werkzeug import Response

from autograder.classroom.lms import moodle_api, web
from autograder.errors import UserError
from tests.classroom import driver
from tests.classroom.lms.servers import DUE, TOKEN, Canvas, Moodle, serve

DAY = timedelta(days=1)
NEXT_WEEK = datetime.now(UTC) + 7 * DAY


def start(lms, folder):
    folder.environment |= {"SMAC_TOKEN": TOKEN, "XDG_CONFIG_HOME": str(folder.top / "config")}
    with lms.running():
        yield lms
    assert not [seen for seen in lms.seen_by_store if TOKEN in seen]
    stored = [path for path in folder.out.rglob("*") if path.is_file()]
    assert not [path for path in stored if TOKEN.encode() in path.read_bytes()]


@pytest.fixture(params=[Moodle, Canvas])
def lms(request, folder):
    yield from start(request.param(), folder)


@pytest.fixture
def moodle(folder):
    yield from start(Moodle(), folder)


@pytest.fixture
def canvas(folder):
    yield from start(Canvas(), folder)


def run(folder, *arguments, **options):
    said = folder.smac(*arguments, "--out", folder.out, "--jobs", 1, **options)
    assert TOKEN not in said
    return said


def push(folder, lms, *arguments, **options):
    return run(folder, "push", lms.address, "--yes", *arguments, **options)


def last_page(student):
    return driver.text_of(driver.soup(student.feedback[-1][1].decode()))


def test_a_week_with_late_work_an_extension_and_a_regrade(folder, lms):
    folder.policy("late_penalty: 10% per day\n")
    ann = lms.enrol("Ann", folder.work(8))
    lms.enrol("Bob", folder.work(7), DUE + 2.5 * DAY)
    lms.enrol("Cat", folder.work(6), DUE + DAY, extension=DUE + 2 * DAY)
    lms.enrol("Dan", folder.work(5), DUE + DAY, due=DUE + 2 * DAY)
    lms.enrol("Eve")
    run(folder, "pull", f"{lms.address}{'&' if '?' in lms.address else '?'}action=grading")
    assert sorted(folder.totals().values()) == [4, 5, 6, 8]
    assert "Nothing was posted" in run(folder, "push", "--dry-run")
    assert "Grades: 4" in folder.said and lms.writes == 0
    assert "Notebooks graded" not in folder.said

    run(folder, "push", "--yes")
    assert lms.scores() == {"Ann": 80, "Bob": 40, "Cat": 60, "Dan": 50}
    assert "Ann" in last_page(ann) and "f_hw1" in last_page(ann)
    assert "nothing to post" in run(folder, "push", "--yes")
    assert (lms.writes, lms.downloads) == (4, 4)

    folder.policy("late_penalty: 10%\n")
    run(folder, "push", "--yes")
    assert lms.scores()["Bob"] == 60


def test_a_grade_that_someone_changed_or_closed_is_left(folder, lms):
    ann = lms.enrol("Ann", folder.work(8))
    lms.enrol("Bob", folder.work(7), score=12)
    cat = lms.enrol("Cat", folder.work(6), excused=True, locked=True)
    push(folder, lms)
    ann.score = 55
    assert "55.00, where smac has 80.00" in push(folder, lms)
    assert lms.scores() == {"Ann": 55, "Bob": 12} and cat.excused and not cat.feedback
    push(folder, lms, "--replace")
    assert lms.scores() == {"Ann": 80, "Bob": 70}


def test_a_grade_that_changes_after_the_plan_is_left(folder, canvas):
    ann = canvas.enrol("Ann", folder.work(8))
    reads = []

    def teacher_grades_meanwhile(request):
        if request.path.endswith("/submissions/1"):
            ann.score = 33 if reads else None
            reads.append(request.method)

    canvas.interfere = teacher_grades_meanwhile
    assert "meanwhile" in push(folder, canvas, code=1)
    assert ann.score == 33 and "PUT" not in reads


def test_a_push_that_was_cut_off_posts_nothing_twice(folder, lms):
    students = [lms.enrol(f"Student {points}", folder.work(points)) for points in range(1, 7)]
    lms.writes_until_failure = 1
    push(folder, lms, code=1)
    lms.writes_until_failure = None
    push(folder, lms)
    assert [(s.score, len(s.feedback)) for s in students] == [(10 * n, 1) for n in range(1, 7)]
    assert lms.writes == 6


def test_before_the_due_time_only_a_receipt_goes(folder, lms):
    lms.due = NEXT_WEEK
    # It passes the public check, and fails five hidden ones.
    ann = lms.enrol("Ann", folder.work(3))
    bob = lms.enrol("Bob", folder.work(8, week="hw2"))
    cat = lms.enrol("Cat", folder.work(-9))
    dan = lms.enrol("Dan")
    push(folder, lms)
    assert lms.scores() == {} and not dan.feedback
    assert "found nothing wrong" in last_page(ann) and "-1" not in last_page(ann)
    assert "Hand in hw1 instead" in last_page(bob)
    assert "f_hw1(-5)" in last_page(cat)
    assert "nothing to post" in push(folder, lms)

    lms.hand_in(ann, folder.work(8), DUE)
    lms.due, cat.extension = DUE, NEXT_WEEK
    push(folder, lms)
    assert lms.scores() == {"Ann": 80} and "not a grade" in last_page(cat)


def test_work_that_comes_after_its_feedback_waits(folder, lms):
    ann = lms.enrol("Ann", folder.work(3))
    push(folder, lms)
    lms.hand_in(ann, folder.work(8), datetime.now(UTC) + timedelta(seconds=5))
    assert "came after the student's feedback" in push(folder, lms)
    assert lms.scores() == {"Ann": 30}
    with folder.review() as review:
        review.press(*folder.totals(), "accept")
    push(folder, lms)
    assert lms.scores() == {"Ann": 80}


def test_a_download_after_the_feedback_waits_and_a_first_hand_in_does_not(folder, canvas):
    canvas.enrol("Ann", folder.work(3))
    push(folder, canvas)
    later = {
        driver.canvas("ann_1", 900): folder.work(8),
        driver.canvas("bob_2", 901): folder.work(7),
    }
    assert folder.grade(folder.zip("2.zip", later)) == {"ann_1": 3, "bob_2": 7}
    assert "ann_1" in folder.listed("after full feedback")


def test_students_from_a_download_keep_their_marks(folder, lms):
    notebooks = [folder.work(8, "It is the mean."), folder.work(7, "I don't know.")]
    for notebook in notebooks:
        lms.enrol("Alex Kim", notebook)
    if isinstance(lms, Moodle):
        keys = ["Alex Kim_99", "Alex Kim_98"]
        names = map(driver.moodle, keys)
    else:
        keys = ["alexkim_1", "alexkim_2"]
        names = map(driver.canvas, keys, (500, 501))
    folder.grade(folder.zip("submissions.zip", dict(zip(names, notebooks, strict=True))))
    with folder.review() as review:
        review.mark(keys[0], "why_hw1", 2)
        review.mark(keys[1], "why_hw1", 0)
    push(folder, lms)
    assert folder.totals() == {keys[0]: 10, keys[1]: 7}
    assert [student.score for student in lms.students.values()] == [100, 70]


def test_each_team_gets_its_own_grade_and_feedback(folder, lms):
    lms.settings["teamsubmission"] = 1
    groups = {"Ann": "R&D", "Bob": "R&D", "Cat": "Team B", "Dan": "Team B"}
    ann, bob, cat, dan = (lms.enrol(name, group=group) for name, group in groups.items())
    lms.hand_in(ann, folder.work(8))
    lms.hand_in(dan, folder.work(4))
    push(folder, lms)
    assert lms.scores() == {"Ann": 80, "Bob": 80, "Cat": 40, "Dan": 40}
    assert "n < 8" in last_page(bob) and "n < 4" in last_page(cat)


def test_a_team_that_was_exported_is_the_same_people_and_gets_one_page(folder, moodle, export):
    moodle.settings["teamsubmission"] = 1
    team = [moodle.enrol(name, group="Reds") for name in ("Ann", "Bob")]
    moodle.hand_in(team[0], notebook := folder.work(8))
    folder.grade(folder.zip("teams.zip", {driver.moodle("Reds_1"): json.dumps(notebook)}))
    headings = "Identifier,Full name,Email address,Group,Grade,Maximum grade,Last modified (grade)"
    rows = [f"Participant {one.participant},{one.name},{one.email},Reds,,100,-" for one in team]
    assert export("\n".join([headings, *rows])).count("80.00") == 2
    with ZipFile(folder.top / "out-feedback.zip") as archive:
        (path,) = archive.namelist()
        for one in team:
            one.score, one.feedback = 80, [(path.rpartition("/")[2], archive.read(path))]
    with folder.review() as review:
        review.mark("Ann_99", "f_hw1", 7, "One case is by luck.")
    push(folder, moodle)
    assert folder.totals() == {"Ann_99": 7, "Bob_98": 8}
    assert moodle.scores() == {"Ann": 70, "Bob": 80}
    assert [len(one.feedback) for one in team] == [1, 1]


def test_a_grade_stays_ours_once_moodle_has_numbered_its_participants(folder, moodle):
    ann = moodle.enrol("Ann", folder.work(8), DUE + DAY)
    moodle.mod_assign_get_user_mappings = lambda _: moodle.listed("mappings", [])
    push(folder, moodle)
    del moodle.mod_assign_get_user_mappings
    folder.policy("late_penalty: 10%\n")
    push(folder, moodle)
    assert (ann.score, len(ann.feedback), list(folder.totals().values())) == (70, 1, [7])


def test_a_canvas_group_is_not_graded_over_one_members_own_grade(folder, canvas):
    ann, _ = canvas.enrol("Ann", group="A"), canvas.enrol("Bob", group="A", score=20)
    canvas.hand_in(ann, folder.work(8))
    push(folder, canvas)
    assert canvas.scores() == {"Bob": 20}
    canvas.settings["grade_group_students_individually"] = True
    push(folder, canvas)
    assert canvas.scores() == {"Ann": 80, "Bob": 20}


def test_canvas_own_late_policy_is_not_doubled(folder, canvas):
    canvas.late_policy = True
    canvas.enrol("Ann", folder.work(8), DUE + DAY)
    folder.policy("late_penalty: 10%\npenalise_canvas: yes\n")
    assert "on top of smac's" in push(folder, canvas)
    folder.policy("late_penalty: 10%\n")
    push(folder, canvas)
    assert canvas.scores() == {"Ann": 80}


def test_anonymous_students_stay_anonymous(folder, lms):
    lms.settings |= {"blindmarking": 1, "anonymize_students": True}
    ann = lms.enrol("Annabel", folder.work(8))
    assert "nnabel" not in push(folder, lms) + str(folder.table("scores")) + last_page(ann)
    assert lms.scores() == {"Annabel": 80}
    lms.settings |= {"revealidentities": 1, "anonymize_students": False}
    push(folder, lms)
    assert list(folder.totals().values()) == [8] and lms.scores() == {"Annabel": 80}


def test_moodle_keeps_a_teachers_comment_and_files(folder, moodle):
    notes = ("notes.txt", b"See me.")
    ann = moodle.enrol("Ann", folder.work(8), comment="<p>Good.</p>", feedback=[notes])
    moodle.enrol("Bob", folder.work(7), draft=True)
    push(folder, moodle)
    assert moodle.scores() == {"Ann": 80} and "draft" in folder.said
    with folder.review() as review:
        review.mark("Ann_99", "f_hw1", 7, "One case is by luck.")
    push(folder, moodle)
    assert (ann.score, ann.comment, len(ann.feedback)) == (70, "<p>Good.</p>", 2)
    assert notes in ann.feedback


def test_moodle_releases_nothing_and_overwrites_nothing_that_it_hides(folder, moodle):
    moodle.settings["markingworkflow"] = 1
    ann = moodle.enrol("Ann", folder.work(8), workflow="inreview")
    bob = moodle.enrol("Bob", folder.work(7), workflow="inreview", comment="Hidden so far.")
    push(folder, moodle, code=1)
    assert (ann.score, ann.workflow, len(ann.feedback)) == (80, "inreview", 1)
    assert (bob.score, bob.comment) == (None, "Hidden so far.")
    bob.workflow = "released"
    push(folder, moodle)
    assert (bob.score, bob.comment, len(bob.feedback)) == (70, "Hidden so far.", 1)


def test_a_grade_that_the_lms_ignores_is_reported(folder, moodle):
    ann = moodle.enrol("Ann", folder.work(8))

    def lock_at_the_last_moment(request):
        ann.locked |= request.form.get("wsfunction") == "mod_assign_save_grade"

    moodle.interfere = lock_at_the_last_moment
    assert "80.00 was sent, and the LMS holds no grade" in push(folder, moodle, code=1)


def test_a_wrong_address_token_or_right_gets_a_sentence(folder, lms):
    assert "Run `smac pull URL`" in run(folder, "pull", code=1)
    assert "not an assignment's address" in run(folder, "pull", lms.origin, code=1)
    assert "assignment" in run(folder, "pull", f"{lms.address}9", code=1)
    lms.may_grade = False
    assert "does not let this token's owner grade" in run(folder, "pull", lms.address, code=1)
    folder.environment["SMAC_TOKEN"] = "wrong"
    assert "does not accept this token" in run(folder, "pull", lms.address, code=1)
    assert not folder.out.exists()


def test_a_folder_and_its_token_are_for_one_site(folder, canvas):
    canvas.enrol("Ann", folder.work(8))
    del folder.environment["SMAC_TOKEN"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", folder.environment["XDG_CONFIG_HOME"])
        kept = web.keep_token(canvas.origin, TOKEN)
    assert kept.stat().st_mode & 0o777 == 0o600
    run(folder, "pull", canvas.address)
    elsewhere = canvas.address.replace(canvas.origin, canvas.store)
    assert "another site" in run(folder, "pull", elsewhere, code=1)
    assert "no token for" in folder.smac("pull", elsewhere, "--out", folder.top / "new", code=1)
    kept.chmod(0o644)
    assert "Others can read the token" in run(folder, "pull", code=1)


def test_neither_a_student_nor_the_log_sees_the_token(folder, canvas):
    canvas.enrol("Ann", folder.work(8, code="import os\nassert 'SMAC_TOKEN' not in os.environ"))
    assert "GET http" in run(folder, "-v", "pull", canvas.address)
    assert "AssertionError" not in folder.page("ann_1")


@pytest.mark.parametrize(
    "address", ["http://lms.invalid/x", "ftp://localhost/x", "lms/x", "https://a@b/"]
)
def test_an_address_that_is_not_private_is_refused(address):
    with pytest.raises(UserError, match=r"https://|not a web address"):
        web.find_origin(address)


def test_throttling_is_waited_out(monkeypatch):
    pauses = []
    monkeypatch.setattr(web.time, "sleep", pauses.append)
    replies = [
        Response("", 429, {"Retry-After": "7"}),
        Response("403 Forbidden (Rate Limit Exceeded)", 403),
        Response("[]"),
    ]
    with serve(lambda _: replies.pop(0)) as origin:
        assert web.Connection(origin, TOKEN).request("GET", origin).read_json() == []
    assert pauses == [7, 2]


def test_a_silent_server_meets_the_time_limit(monkeypatch):
    monkeypatch.setattr(web, "REQUEST_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as server:
        origin = f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(UserError, match="gave no answer"):
            web.Connection(origin, TOKEN).request("GET", origin)


def test_signing_in_to_moodle(moodle):
    assert moodle_api.sign_in(moodle.address, "teacher", "made-up") == TOKEN
    with pytest.raises(UserError, match="user name and password"):
        moodle_api.sign_in(moodle.address, "teacher", "wrong")
