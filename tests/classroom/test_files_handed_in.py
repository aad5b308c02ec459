"""One class with every kind of file, through `smac grade`. All students are made up."""

import os
import re
from collections import defaultdict
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest

from tests.classroom.small_course import (
    as_bytes,
    code_cell,
    handout,
    read_csv,
    smac,
    worked,
    write_files,
)
from tests.file_cases import with_cells, write_file_cases

SCRIPT = "<script>alert(1)</script>"


def snapshot(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture(scope="module")
def run(small_course, tmp_path_factory):
    root, top = small_course, tmp_path_factory.mktemp("files")
    loud = f"def triple(n):\n    raise ValueError('{SCRIPT}')"
    others = {
        "README.md": "Made-up students.",
        "=1+1/<img src=x>.ipynb": worked(
            root, "tripling", triple=loud, why=f"=2+2 {SCRIPT}", extra=f"print('{SCRIPT}')"
        ),
        "@sum/-1.ipynb": b"",
        "untouched/x.ipynb": handout(root),
        "adds/x.ipynb": worked(root, double="def double(n):\n    return n + 2"),
        "half_lost/one.ipynb": worked(root),
        "half_lost/two.ipynb": as_bytes(worked(root, "tripling"))[:300],
        "printout/one.ipynb": worked(root),
        "printout/Doubling.pdf": b"%PDF-1.7",
        "printout/My Tripling.pdf": b"%PDF-1.7",
        "raised/x.ipynb": with_cells(
            worked(root, "tripling"), lambda c: c + [code_cell("")] * 2100
        ),
    }
    folder = write_files(top / "class", others)
    wrong = worked(root, double="double = 1")
    write_file_cases(folder, top / "outside", worked(root), handout(root), wrong)
    before, out = snapshot(top), folder / "results"
    output = smac(root, "grade", folder, "--out", out)
    rows = defaultdict(list)
    for row in read_csv(out / "scores.csv"):
        rows[row["student"]].append(row)
    return SimpleNamespace(top=top, folder=folder, out=out, output=output, rows=rows, before=before)


def test_the_tables_have_their_fixed_columns(run):
    header = (run.out / "scores.csv").read_text().splitlines()[0]
    assert header == "student,assignment,question,score,possible,outcome,message"
    gradebook = {row.pop("student"): row for row in read_csv(run.out / "gradebook.csv")}
    assert gradebook.keys() == run.rows.keys()
    assert gradebook["adds"] == {"doubling": "2", "tripling": ""}
    assert gradebook["raised"] == {"doubling": "", "tripling": "needs_review"}
    assert gradebook["empty"] == {"doubling": "not_graded", "tripling": ""}


def test_an_unreadable_file_is_reported_beside_another_assignments_good_one(run):
    assert [row["outcome"] for row in run.rows["half_lost"]] == ["passed", "passed", "not_graded"]


def test_a_printout_is_reported_only_if_its_notebook_is_missing(run):
    assert [row["outcome"] for row in run.rows["printout"]] == ["passed", "passed", "not_graded"]
    assert run.rows["printout"][-1]["message"].startswith("My Tripling.pdf: ")
    gradebook = {row.pop("student"): row for row in read_csv(run.out / "gradebook.csv")}
    assert gradebook["printout"] == {"doubling": "4", "tripling": "not_graded"}


def test_an_untouched_handout_is_flagged(run):
    assert {row["outcome"] for row in run.rows["untouched"]} == {"not_attempted"}
    assert re.search(r"Untouched handouts \(1\)\n  untouched", run.output)


def test_every_file_is_accounted_for(run):
    records = read_csv(run.out / "files.csv")
    submitted = [path for path in run.before if path.is_relative_to(run.folder)]
    expected = {os.fsencode(path).decode(errors="backslashreplace") for path in submitted}
    assert expected <= {record["path"] for record in records}
    assert all(record["reason"] for record in records if record["status"] != "graded")
    in_zip = {record["file"]: record["status"] for record in records if record["student"] == "zip"}
    assert in_zip.pop("work.zip/hw/work.ipynb") == "graded"
    assert list(in_zip.values()) == ["not_used"] * 4


def test_submissions_are_unchanged_and_nothing_is_written_beside_them(run):
    after = {path: it for path, it in snapshot(run.top).items() if run.out not in path.parents}
    assert after == run.before


def test_each_student_has_a_folder_of_their_own_on_any_file_system(run):
    folders = [path.name for path in (run.out / "feedback").iterdir()]
    assert len({name.casefold() for name in folders}) == len(run.rows)
    assert all(len(name.encode()) < 140 and not set(name) & set(':\\"') for name in folders)


def test_a_page_shows_the_file_the_points_the_hint_and_the_code(run):
    assert "work.zip/hw/work.ipynb" in (run.out / "feedback/zip/doubling.html").read_text()
    page = (run.out / "feedback/adds/doubling.html").read_text()
    assert "<b>2</b> / 4" in page
    assert "You add; use <code>*</code> to multiply." in page
    assert "Right for small n." in page
    assert '<span class="nf">double</span>' in page


def test_no_cell_is_a_formula(run):
    assert {"'=1+1", "'@sum"} <= run.rows.keys()
    for name in ("scores.csv", "gradebook.csv", "files.csv"):
        cells = [cell for row in read_csv(run.out / name) for cell in row.values()]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_students_html_stays_text(run):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.handle_data = texts.append
    page = (run.out / "feedback" / "=1+1" / "tripling.html").read_text()
    parser.feed(page)
    assert not {"script", "img"} & set(tags)
    # In the message, the written answer, two cells' code and the output.
    assert "".join(texts).count(SCRIPT) >= 5
    assert "default-src 'none'" in page


def test_a_name_that_the_terminal_lacks_letters_for_is_still_reported(small_course, tmp_path):
    folder = write_files(tmp_path / "in", {"Zoë.ipynb": b""})
    ascii_only = "import sys\nsys.stdout.reconfigure(encoding='ascii')"
    output = smac(small_course, "grade", folder, "--out", tmp_path / "out", before=ascii_only)
    assert "Zo\\xeb" in output
