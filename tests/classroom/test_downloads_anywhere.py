"""Downloads inside folders and zips, and what can't be read. All students are made up."""

from pathlib import Path

import pytest

from tests.classroom.driver import canvas, canvas_gradebook
from tests.classroom.small_course import as_bytes, code_cell, zipped

BOTH = {"al_1": 8, "bo_2": 8}


def week(folder, number):
    return {canvas(who, f"{number}{who[-1]}"): folder.work(8, week=f"hw{number}") for who in BOTH}


@pytest.mark.parametrize("shape", ["folders", "zip", "zip in a zip", "unzipped"])
def test_a_download_inside_a_folder_or_a_zip_is_still_one(folder, shape):
    weeks = {"week 1": week(folder, 1), "a/b": week(folder, 2)}
    files = {f"{name}/download.zip": zipped(own) for name, own in weeks.items()}
    if shape == "unzipped":
        files = {f"{name}/{file}": it for name, own in weeks.items() for file, it in own.items()}
    files["week 1/gradebook.csv"] = "Student,ID"
    for _ in range(shape.split().count("zip")):
        files = {"term.zip": zipped(files)}
    assert folder.grade(folder.plain("in", files)) == folder.totals("hw2") == BOTH
    assert [row["student"] for row in folder.table("files") if row["status"] != "graded"] == [""]


def test_a_students_zip_in_a_download_speaks_for_nobody_else(folder):
    download = folder.zip("a.zip", {"cy_3_30_work.zip": zipped(week(folder, 1))})
    assert folder.grade(download) == {"cy_3": 8}


def test_names_in_a_zip_made_on_a_mac_are_right(folder):
    files = dict.fromkeys(["XXXXXX/hw.ipynb", "bo/hw.ipynb"], folder.work())
    data = zipped(files).replace(b"XXXXXX", "Jose\u0301".encode())
    assert folder.grade(folder.file("a.zip", data)) == {"Jos\u00e9": 8, "bo": 8}


def test_an_unreadable_folder_costs_only_its_student(folder, monkeypatch):
    work = folder.plain("in", dict.fromkeys(["al/x.ipynb", "bo/x.ipynb"], folder.work()))
    iterdir = Path.iterdir

    def refuse(path):  # root may read anything, so a mode would not do
        if path.name == "al":
            raise PermissionError
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    assert folder.grade(work) == {"al": "not_graded", "bo": 8}


def test_a_damaged_notebook_is_not_graded_in_the_gradebook(folder):
    def gradebook(files):
        folder.grade(folder.plain("in", files))
        rows = folder.table("gradebook")
        return {row["student"]: [name for name in row if row[name] == "not_graded"] for row in rows}

    assert gradebook({"al.ipynb": b""}) == {"al": ["unknown"]}
    cut_off = {"bo.ipynb": as_bytes(folder.work())[:-9], "cy/My HW2.ipynb": b""}
    assert gradebook(cut_off) == {"al": ["hw1", "hw2"], "bo": ["hw1"], "cy": ["hw2"]}


def test_the_files_that_came_with_a_notebook_are_beside_it(folder):
    helpers = folder.handout() | {"cells": [code_cell("def helper():\n    return 1")]}
    running = {
        "work.ipynb": folder.work(code="%run helpers.ipynb\nassert helper()"),
        "helpers.ipynb": helpers,
    }
    files = {
        "al_1_10_work.zip": zipped(running),
        # Canvas numbers a file whose name it has seen before.
        "bo_2_11_hw-1.ipynb": folder.work(code="from helper import x"),
        "bo_2_12_helper-1.py": "x = 1",
    }
    assert folder.grade(folder.zip("submissions.zip", files)) == BOTH


def test_exported_feedback_is_no_download_even_inside_another_zip(folder):
    download = folder.zip("submissions.zip", week(folder, 1))
    folder.grade(download)
    folder.export(canvas_gradebook("al", "bo"))
    both = {path.name: path.read_bytes() for path in folder.top.glob("*.zip")}
    assert len(both) == 2 and folder.grade(folder.zip("week.zip", both)) == BOTH
    assert "Notebooks graded: 0" in folder.said
