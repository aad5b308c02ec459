"""Each LMS's download, and plain folders that could be misread. All students are made up."""

import pytest

from tests.classroom.driver import blackboard, canvas
from tests.classroom.small_course import zipped

DUE = "2026-03-02 23:59 -05:00"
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


def downloads(folder):
    """Two students of one name: the first on time and right, the second late and half right."""
    right, half, old = folder.work(8), folder.work(4), folder.work(1)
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
    named = {
        "leesam_101_9001_hw.ipynb": right,
        "leesam_101_9002_hw.pdf": b"%PDF",
        "leesam_LATE_102_998_hw.ipynb": old,
        "leesam_LATE_102_9003_hw-1.zip": zipped({"a/hw.ipynb": half}),
    }
    anonymous = {"anon_aB3dE_9004_hw.ipynb": right, "LATE_anon_Zz9yX_9005_hw.ipynb": half}
    attempts = {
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
        "canvas": (named, ("leesam_101", "leesam_102")),
        "anonymous": (anonymous, ("anon_aB3dE", "anon_Zz9yX")),
        "blackboard": (attempts, ("a_lee", "b_lee")),
        "gradescope": (gradescope, ("Sam Lee_0071", "Sam Lee_two@example.org")),
    }  # fmt: skip


@pytest.mark.parametrize("form", ["zip", pytest.param("unzipped", marks=pytest.mark.slow)])
def test_every_download_is_graded_as_it_comes(folder, form):
    cases = downloads(folder)
    paths = [
        folder.zip(f"{name}.zip", files) if form == "zip" else folder.plain(name, files)
        for name, (files, _) in cases.items()
    ]
    pairs = {name: students for name, (_, students) in cases.items()}
    expected = {
        key: total for pair in pairs.values() for key, total in zip(pair, (8, 4), strict=True)
    }
    assert folder.grade(*paths, "--due", DUE) == expected
    late = {row["student"] for row in folder.table("files") if row["late"]}
    assert late == {second for name, (_, second) in pairs.items() if "moodle" not in name}


def test_the_class_zip_is_not_held_to_a_students_limits(folder):
    files = {f"__MACOSX/._{n}": "" for n in range(3000)} | {canvas("sam_9", 10): folder.work()}
    assert folder.grade(folder.zip("submissions.zip", files)) == {"sam_9": 8}
    assert len(folder.table("files")) == len(files)


def test_later_downloads_add_to_the_folder_and_older_ones_undo_nothing(folder):
    first, second = folder.work(4), folder.work(8)
    files = {canvas("lee_1", 10): first, canvas("roe_2", 11): first, canvas("poe_3", 12): ""}
    early = folder.zip("early/submissions.zip", files)
    assert folder.grade(early) == {"lee_1": 4, "roe_2": 4, "poe_3": "not_graded"}
    files = {canvas("kim_LATE_1", 20): second, canvas("poe_LATE_3", 21): second}
    for download in folder.zip("late/submissions.zip", files), early:
        assert folder.grade(download) == {"lee_1": 8, "roe_2": 4, "poe_3": 8}


def test_next_weeks_download_of_the_same_name_keeps_this_weeks_failure(folder):
    folder.grade(
        folder.zip("submissions.zip", {canvas("a_1", 10): "", canvas("b_2", 11): folder.work()})
    )
    totals = folder.grade(
        folder.zip("submissions.zip", {canvas("a_1", 20): folder.work(week="hw2")})
    )
    assert (totals, folder.totals("hw2")) == ({"a_1": "not_graded", "b_2": 8}, {"a_1": 8})


def test_a_useless_newer_attempt_is_reported_and_the_older_graded(folder):
    files = {blackboard(who, "01-09-00"): folder.work() for who in ("al", "bo")}
    files[f"HW_al_attempt_{SECOND}_hw.pdf"] = b"%PDF"
    files[blackboard("bo", "05-09-00")] = folder.handout()
    files[f"HW_cy_attempt_{FIRST}.txt"] = "Name: Cy Poe (cy)\n"
    assert folder.grade(folder.plain("in", files)) == {"al": 8, "bo": 8, "cy": "not_graded"}
    assert "hw.pdf" in folder.said and "untouched" in folder.said


def test_each_member_of_a_gradescope_group_gets_its_notebook(folder):
    index = (
        "submission_1:\n  :submitters:\n  - :name: Al\n    :sid: 1\n  - :name: Bo\n    :sid: 2\n"
    )
    files = {"submission_metadata.yml": index, "submission_1/hw.ipynb": folder.work()}
    assert folder.grade(folder.plain("in", files)) == {"Al_1": 8, "Bo_2": 8}


def test_a_data_file_has_the_name_that_its_notebook_uses(folder):
    files = {
        canvas("ann_1", 10): folder.work(code="open('mine.csv').close()"),
        "ann_1_11_mine-1.csv": "1",
        canvas("bob_2", 12): folder.work(code="open('week-1.csv').close()"),
        "bob_2_13_week-1.csv": "1",
    }
    assert folder.grade(folder.zip("submissions.zip", files)) == {"ann_1": 8, "bob_2": 8}
    assert {"mine.csv", "week-1.csv"} <= {row["file"] for row in folder.table("files")}


def test_plain_names_are_taken_exactly(folder):
    names = ["al_2026_10_3", "bo_2026_10_3", "hw_2025_1_al", "hw_2025_1_bo", "al.b", "al.c"]
    names += ["Jos\u00e9", "Jose\u0301"]
    paths = [f"{name}.ipynb" for name in names] + ["al/hw_1_2_x.ipynb", "bo/hw_1_2_x.ipynb"]
    totals = folder.grade(folder.plain("in", dict.fromkeys(paths, folder.work())))
    assert totals.keys() == {*names, "al", "bo"}


def test_a_zip_is_one_student_unless_plainly_a_class(folder):
    zips = {
        "a": ["al/hw.ipynb", "bo/hw.ipynb"],
        "b": ["class/week 1/cy.ipynb", "class/week 1/di.ipynb"],
        "c": ["ed_final.ipynb", "fay_final.ipynb"],
        "gus": ["hw/mine.ipynb"],
        "hal": ["hal_hw1.ipynb", "hal_v2.ipynb"],
        "ida": ["hw.ipynb", "hw (1).ipynb", "hw-Copy1.ipynb"],
        "jo": ["draft/hw.ipynb", "final/hw.ipynb"],
    }
    paths = [folder.zip(f"{name}.zip", dict.fromkeys(zips[name], folder.work())) for name in zips]
    students = {"al", "bo", "cy", "di", "ed_final", "fay_final", "gus", "hal", "ida", "jo"}
    assert folder.grade(*paths).keys() == students


def test_a_zips_folders_may_be_people_or_weeks(folder):
    def pack(name, first, second):
        files = {f"{first}/x.ipynb": folder.work(), f"{second}/x.ipynb": folder.work(week="hw2")}
        return folder.zip(name, files)

    totals = folder.grade(pack("x.zip", "al", "bo"), pack("cy.zip", "week 1", "week 2"))
    assert (totals.keys(), folder.totals("hw2").keys()) == ({"al", "cy"}, {"bo", "cy"})


def test_one_name_in_two_paths_is_one_student_unless_the_work_clashes(folder):
    files = {"a": folder.work(8), "b": folder.work(4), "c": folder.work(week="hw2")}
    paths = [folder.file(f"{place}/al.ipynb", work) for place, work in files.items()]
    assert (folder.grade(*paths), folder.totals("hw2")) == ({"al": 8, "al (b)": 4}, {"al": 8})
    assert folder.grade(folder.top / "b") == {"al": 8, "al (b)": 4}


def test_the_whole_course_folder_hands_in_only_what_was_worked(folder):
    files = {
        "al/hw1.ipynb": folder.work(),
        "al/hw2.ipynb": folder.handout("hw2"),
        "al/selfcheck/__init__.py": "",
    }
    assert (folder.grade(folder.plain("in", files)), folder.totals("hw2")) == ({"al": 8}, {})


def test_a_missing_path_and_the_results_folder_are_refused(folder):
    folder.grade(folder.top / "typo", code=1)
    assert "does not exist" in folder.said
    folder.grade(folder.plain("results", {"al.ipynb": folder.work()}), code=1)
    assert "another folder" in folder.said
