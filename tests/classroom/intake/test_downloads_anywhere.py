"""Downloads inside folders and zips, and what can't be read. All students are made up."""

from pathlib import Path

import pytest

from autograder.classroom.publish import publish
from autograder.classroom.results.store import open_store
from tests.classroom.small_course import as_bytes, read_csv, worked, write_files, zipped

BOTH_WEEKS = [(who, week) for who in ("al_1", "bo_2") for week in ("doubling", "tripling")]


def week(root, number, name):
    return {f"{who}_{number}{who[-1]}_hw.ipynb": worked(root, name) for who in ("al_1", "bo_2")}


@pytest.mark.parametrize("shape", ["folders", "zip", "zip in a zip", "unzipped"])
def test_a_download_inside_a_folder_or_a_zip_is_still_one(small_course, take_in, tmp_path, shape):
    weeks = {"week 1": week(small_course, 1, "doubling"), "a/b": week(small_course, 2, "tripling")}
    files = {f"{name}/download.zip": zipped(own) for name, own in weeks.items()}
    if shape == "unzipped":
        files = {f"{name}/{file}": it for name, own in weeks.items() for file, it in own.items()}
    files["week 1/gradebook.csv"] = "Student,ID"
    for _ in range(shape.count("zip") if shape != "unzipped" else 0):
        files = {"term.zip": zipped(files)}
    submissions, records = take_in(write_files(tmp_path / "in", files))
    assert list(submissions) == BOTH_WEEKS
    assert [each.student for each in records if each.status != "graded"] == [""]


def test_a_students_zip_in_a_download_speaks_for_nobody_else(small_course, take_in, tmp_path):
    files = {"cy_3_30_work.zip": zipped(week(small_course, 9, "doubling"))}
    submissions, _ = take_in(write_files(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
    assert list(submissions) == [("cy_3", "doubling")]


def test_names_in_a_zip_made_on_a_mac_are_right(small_course, take_in, tmp_path):
    files = dict.fromkeys(["XXXXXX/hw.ipynb", "bo/hw.ipynb"], worked(small_course))
    data = zipped(files).replace(b"XXXXXX", "Jose\u0301".encode())
    submissions, _ = take_in(write_files(tmp_path, {"a.zip": data}) / "a.zip")
    assert [key for key, _ in submissions] == ["Jos\u00e9", "bo"]


def test_an_unreadable_folder_costs_only_its_student(small_course, take_in, tmp_path, monkeypatch):
    folder = write_files(
        tmp_path / "in", dict.fromkeys(["al/x.ipynb", "bo/x.ipynb"], worked(small_course))
    )
    iterdir = Path.iterdir

    def refuse(path):  # root may read anything, so a mode would not do
        if path.name == "al":
            raise PermissionError
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    _, records = take_in(folder)
    assert [(each.student, each.status) for each in records] == [
        ("al", "not_graded"),
        ("bo", "graded"),
    ]


def test_a_damaged_notebook_is_not_graded_in_the_gradebook(small_course, take_in, tmp_path):
    def gradebook(files):
        take_in(write_files(tmp_path / "in", files))
        with open_store(tmp_path / "results") as store:
            publish(store)
        rows = read_csv(tmp_path / "results/gradebook.csv")
        return {row.pop("student"): [name for name in row if row[name]] for row in rows}

    assert gradebook({"al.ipynb": b""}) == {"al": ["unknown"]}
    cut_off = {"bo.ipynb": as_bytes(worked(small_course))[:-9], "cy/My Tripling.ipynb": b""}
    assert gradebook(cut_off) == {
        "al": ["doubling", "tripling"],
        "bo": ["doubling"],
        "cy": ["tripling"],
    }
