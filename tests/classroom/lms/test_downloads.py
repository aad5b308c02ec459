"""Each LMS's download, and plain folders that could be misread. All students are made up."""

import pytest

from autograder.classroom.results.attention import file_concerns
from autograder.classroom.results.store import open_store
from autograder.errors import UserError
from tests.classroom.small_course import handout, read_csv, smac, worked, write_files, zipped

DUE = "2026-03-02 23:59"
GRADESCOPE = """
submission_11:
  :submitters:
  - {":name": Sam Lee, ":sid": 0071, ":email": one@example.org}
  :created_at: 2026-03-01 09:00:00.000000000 Z
submission_12:
  :submitters:
  - {":name": Sam Lee, ":sid": '', ":email": two@example.org}
  :created_at: 2026-03-05 09:00:00.000000000 Z
"""
FIRST, SECOND = "2026-03-01-09-00-00", "2026-03-05-09-00-00"


def downloads(root):
    """Two students of one name: the first on time and right, the second late and half right."""
    right, half, old = worked(root), worked(root, quadruple=None), worked(root, extra="old = 1")
    moodle = {
        f"moodle{number}": (
            {
                f"Sam Lee_{number}1_assignsubmission_file{joint}hw.ipynb": right,
                f"Sam Lee_{number}1_assignsubmission_onlinetext{joint}onlinetext.html": "<p>Hi</p>",
                f"Sam Lee_{number}2_assignsubmission_file{joint}hw.ipynb": half,
            },
            (f"Sam Lee_{number}1", f"Sam Lee_{number}2"),
        )
        for number, joint in enumerate(("/", "_/", "_"), start=1)
    }
    brightspace = {
        f"brightspace{number}": (
            {
                f"{number}1-90 - Sam Lee - Mar 1, 2026 926 PM{joint}hw.ipynb": right,
                f"{number}2-90 - Sam Lee - Mar 5, 2026 1102 AM{joint}hw.ipynb": old,
                f"{number}2-90 - Sam Lee - Mar 5, 2026 105 PM{joint}hw.ipynb": half,
                "index.html": "<html></html>",
            },
            (f"Sam Lee_{number}1", f"Sam Lee_{number}2"),
        )
        for number, joint in enumerate(("/", " - "), start=4)
    }
    canvas = {
        "leesam_101_9001_hw.ipynb": right,
        "leesam_101_9002_hw.pdf": b"%PDF",
        "leesam_LATE_102_998_hw.ipynb": old,
        "leesam_LATE_102_9003_hw-1.zip": zipped({"a/hw.ipynb": half}),
    }
    anonymous = {"anon_aB3dE_9004_hw.ipynb": right, "LATE_anon_Zz9yX_9005_hw.ipynb": half}
    blackboard = {
        f"Week_1_a_lee_attempt_{FIRST}_hw.ipynb": right,
        f"Week_1_a_lee_attempt_{FIRST}.txt": "Name: Sam Lee (a_lee)\r\nAssignment: Week_1\r\n",
        f"Week_1_b_lee_attempt_{FIRST}_z.ipynb": old,
        f"Week_1_b_lee_attempt_{SECOND}_hw.ipynb": half,
    }
    gradescope = {
        "assignment_7_export/submission_metadata.yml": GRADESCOPE,
        "assignment_7_export/submission_11/hw.ipynb": right,
        "assignment_7_export/submission_12/hw.ipynb": half,
    }
    return moodle | brightspace | {
        "canvas": (canvas, ("leesam_101", "leesam_102")),
        "anonymous": (anonymous, ("anon_aB3dE", "anon_Zz9yX")),
        "blackboard": (blackboard, ("a_lee", "b_lee")),
        "gradescope": (gradescope, ("Sam Lee_0071", "Sam Lee_two@example.org")),
    }  # fmt: skip


def test_every_download_is_graded_as_it_comes(small_course, tmp_path):
    cases = downloads(small_course)
    zips = {f"{name}.zip": zipped(files) for name, (files, _) in cases.items()}
    paths = write_files(tmp_path / "in", zips).iterdir()
    smac(small_course, "grade", *paths, "--out", tmp_path / "out", "--due", "2026-03-02 23:59")
    totals = {row["student"]: row["doubling"] for row in read_csv(tmp_path / "out/gradebook.csv")}
    pairs = {name: students for name, (_, students) in cases.items()}
    assert totals == {
        key: total for pair in pairs.values() for key, total in zip(pair, "42", strict=True)
    }
    late = {row["student"] for row in read_csv(tmp_path / "out/files.csv") if row["late"]}
    assert late == {second for name, (_, second) in pairs.items() if "moodle" not in name}
    assert ">Late<" in (tmp_path / "out/feedback/leesam_102/doubling.html").read_text()


@pytest.mark.parametrize("wrapper", ["", "submissions/"])
def test_an_unzipped_download_reads_the_same(small_course, take_in, tmp_path, wrapper):
    for name, (files, (first, second)) in downloads(small_course).items():
        write_files(tmp_path / name / wrapper, files)
        submissions, records = take_in(tmp_path / name, due=DUE)
        own = {key: it for (key, _), it in submissions.items() if f"/{name}/" in it.path}
        assert own.keys() == {first, second}
        assert (own[first].late, own[second].late) == (False, "moodle" not in name)
        assert not [record for record in records if record.status == "not_graded"]


def canvas_zip(folder, files):
    return write_files(folder, {"submissions.zip": zipped(files)}) / "submissions.zip"


def concerns(tmp_path):
    with open_store(tmp_path / "results") as store:
        return [(each.kind, each.student) for each in file_concerns(store)]


def test_the_class_zip_is_not_held_to_a_students_limits(small_course, take_in, tmp_path):
    files = {f"s{n}_{n}_{n}_notes.txt": "" for n in range(1, 60)}
    files |= {f"leesam_99_{n}_hw.ipynb": worked(small_course) for n in [100]}
    files |= {f"__MACOSX/._{n}": "" for n in range(1000)}
    submissions, records = take_in(canvas_zip(tmp_path, files))
    assert list(submissions) == [("leesam_99", "doubling")]
    assert len(records) == len(files)


def test_later_downloads_add_to_the_folder_and_older_ones_undo_nothing(
    small_course, take_in, tmp_path
):
    first, second = worked(small_course, quadruple=None), worked(small_course)
    early = {"leesam_1_10_hw.ipynb": first, "roeal_2_11_hw.ipynb": first, "poejo_3_12_hw.ipynb": ""}
    late = {"kimsam_LATE_1_20_hw.ipynb": second, "poejo_LATE_3_21_new.ipynb": second}
    take_in(canvas_zip(tmp_path / "early", early))
    after, records = take_in(canvas_zip(tmp_path / "late", late))
    attempts = {key: (each.order, each.late) for (key, _), each in after.items()}
    assert attempts == {"leesam_1": (20, True), "roeal_2": (11, False), "poejo_3": (21, True)}
    assert [record.status for record in records].count("graded") == 3
    assert take_in(tmp_path / "early" / "submissions.zip")[0] == after
    assert concerns(tmp_path) == []


def test_next_weeks_download_of_the_same_name_keeps_this_weeks_failure(
    small_course, take_in, tmp_path
):
    take_in(canvas_zip(tmp_path, {"a_1_10_hw.ipynb": "", "b_2_11_hw.ipynb": worked(small_course)}))
    _, records = take_in(
        canvas_zip(tmp_path, {"a_1_20_hw.ipynb": worked(small_course, "tripling")})
    )
    assert [(each.student, each.assignment, each.status) for each in records] == [
        ("a_1", "doubling", "not_graded"),
        ("a_1", "tripling", "graded"),
        ("b_2", "doubling", "graded"),
    ]


def test_a_useless_newer_attempt_is_reported_and_the_older_graded(small_course, take_in, tmp_path):
    files = {f"HW_{who}_attempt_{FIRST}_hw.ipynb": worked(small_course) for who in ("al", "bo")}
    files[f"HW_al_attempt_{SECOND}_hw.pdf"] = b"%PDF"
    files[f"HW_bo_attempt_{SECOND}_hw.ipynb"] = handout(small_course)
    files[f"HW_cy_attempt_{FIRST}.txt"] = "Name: Cy Poe (cy)\n"
    submissions, _ = take_in(write_files(tmp_path / "in", files))
    assert [each.submitted[:16] for each in submissions.values()] == ["2026-03-01 09:00"] * 2
    assert concerns(tmp_path) == [("unreadable", "al"), ("files", "bo"), ("unreadable", "cy")]


def test_each_member_of_a_gradescope_group_gets_its_notebook(small_course, take_in, tmp_path):
    index = (
        "submission_1:\n  :submitters:\n  - :name: Al\n    :sid: 1\n  - :name: Bo\n    :sid: 2\n"
    )
    files = {"submission_metadata.yml": index, "submission_1/hw.ipynb": worked(small_course)}
    assert [key for key, _ in take_in(write_files(tmp_path / "in", files))[0]] == ["Al_1", "Bo_2"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["al/hw_1_2_final.ipynb", "bo/hw_1_2_final.ipynb"], ["al", "bo"]),
        (["al_2026_10_3.ipynb", "bo_2026_10_3.ipynb"], ["al_2026_10_3", "bo_2026_10_3"]),
        (["hw_2026_1_al.ipynb", "hw_2026_1_bo.ipynb"], ["hw_2026_1_al", "hw_2026_1_bo"]),
        (["Jos\u00e9.ipynb", "Jose\u0301.ipynb"], ["Jose\u0301", "Jos\u00e9"]),
        (["al.b.ipynb", "al.c.ipynb"], ["al.b", "al.c"]),
    ],
)
def test_plain_names_are_taken_exactly(small_course, take_in, tmp_path, names, students):
    folder = write_files(tmp_path / "in", dict.fromkeys(names, worked(small_course)))
    assert [key for key, _ in take_in(folder)[0]] == students


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["al/hw.ipynb", "bo/hw.ipynb"], ["al", "bo"]),
        (["class/week 1/al.ipynb", "class/week 1/bo.ipynb"], ["al", "bo"]),
        (["al_final.ipynb", "bo_final.ipynb"], ["al_final", "bo_final"]),
        (["hw/mine.ipynb"], ["cy"]),
        (["cy_doubling.ipynb", "cy_v2.ipynb"], ["cy"]),
        (["hw.ipynb", "hw (1).ipynb", "hw-Copy1.ipynb"], ["cy"]),
        (["draft/hw.ipynb", "final/hw.ipynb"], ["cy"]),
    ],
)
def test_a_zip_is_one_student_unless_plainly_a_class(
    small_course, take_in, tmp_path, names, students
):
    write_files(tmp_path, {"cy.zip": zipped(dict.fromkeys(names, worked(small_course)))})
    assert [key for key, _ in take_in(tmp_path / "cy.zip")[0]] == students


@pytest.mark.parametrize(("first", "second", "count"), [("al", "bo", 2), ("week 1", "week 2", 1)])
def test_a_zips_folders_may_be_people_or_weeks(
    small_course, take_in, tmp_path, first, second, count
):
    files = {
        f"{first}/x.ipynb": worked(small_course),
        f"{second}/x.ipynb": worked(small_course, "tripling"),
    }
    submissions, _ = take_in(write_files(tmp_path, {"x.zip": zipped(files)}) / "x.zip")
    assert (len(submissions), len({key for key, _ in submissions})) == (2, count)


def test_one_name_in_two_paths_is_one_student_unless_the_work_clashes(
    small_course, take_in, tmp_path
):
    files = {
        "a/hw.ipynb": worked(small_course),
        "b/hw.ipynb": worked(small_course, quadruple=None),
        "c/hw.ipynb": worked(small_course, "tripling"),
    }
    write_files(tmp_path, files)
    submissions, _ = take_in(*(tmp_path / name for name in files))
    assert list(submissions) == [("hw", "doubling"), ("hw", "tripling"), ("hw (b)", "doubling")]
    assert concerns(tmp_path) == [("names", "hw (b)")]
    assert take_in(tmp_path / "b")[0] == submissions


def test_the_whole_course_folder_hands_in_only_what_was_worked(small_course, take_in, tmp_path):
    files = {
        "al/doubling.ipynb": worked(small_course),
        "al/tripling.ipynb": handout(small_course, "tripling"),
        "al/selfcheck/__init__.py": "",
    }
    assert list(take_in(write_files(tmp_path / "in", files))[0]) == [("al", "doubling")]


def test_a_missing_path_and_the_results_folder_are_refused(take_in, tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        take_in(tmp_path / "typo")
    with pytest.raises(UserError, match="another folder"):
        take_in(tmp_path / "results")
