"""A made-up class of 30, from the LMS's download to the file that is uploaded."""

import csv
import re
from itertools import product
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.classroom.review.conftest import loading, profile, reviewing
from tests.classroom.review.made_up import canvas_gradebook, moodle_worksheet
from tests.support import COURSE, notebook_text, smac, worked

pytestmark = pytest.mark.slow
FIRST = ["Ada", "Bo", "Chidi", "Dara", "Émile"]
LAST = ["Aalto", "Brandt", "Cruz"]
# Every name is there twice.
PEOPLE = [(*name, 5000 + at) for at, name in enumerate(2 * list(product(FIRST, LAST)))]
ABSENT = ("Zed", "Zorn", 9000)
# An answer, the keys that mark it, and its points.
WRITTEN = [
    ("They are the Fibonacci numbers again, as each is the sum of the two before.", "qw", 2),
    ("The differences are the Fibonacci numbers again.", "1cSay why it happens.", 1),
    ("They keep getting bigger.", "0", 0),
    ("It is the same sequence, moved along by two places.", "1.5", 1.5),
    ("", "", 0),
]
# Code, and the points of 7 that it earns.
CODE = [
    ({}, 7),
    ({"fib_length": "fib_length = 5"}, 6.5),
    ({"fib_diffs": "def fib_diffs(values):\n    return values[:-1] - values[1:]"}, 5),
]


def download(path, lms):
    texts = {
        (w, c): notebook_text(worked("fib_diffs", diff_pattern=WRITTEN[w][0], **CODE[c][0]))
        for w, c in product(range(len(WRITTEN)), range(len(CODE)))
    }
    with ZipFile(path, "w") as archive:
        for first, last, number in PEOPLE:
            late = "_LATE" if number == 5007 else ""
            name = {
                "canvas": f"{(last + first).lower()}{late}_{number}_{number + 70000}_hw.ipynb",
                "moodle": f"{first} {last}_{number}_assignsubmission_file/hw.ipynb",
            }[lms]
            archive.writestr(name, texts[number % len(WRITTEN), number % len(CODE)])


def mark_everything(page):
    with loading(page):
        page.get_by_role("link", name="Mark", exact=True).click()
    keys = {text: pressed for text, pressed, _ in WRITTEN}
    for marked in range(0, 24, 6):
        expect(page.locator("#progress")).to_have_text(f"{marked} of 24 marked")
        expect(page.locator("#position")).to_contain_text("from 6 students")
        with loading(page):
            page.keyboard.type(keys.pop(page.inner_text(".work").strip()) + "\n")
    expect(page.locator("h1")).to_have_text("Every answer to this question is marked")


def override(page, number):
    with loading(page):
        page.get_by_role("link", name="Students", exact=True).click()
    with loading(page):
        page.keyboard.type(f"/{number}\n")
    with loading(page):
        page.locator("tbody td a").click()
    page.get_by_label("Score for fib_length").fill("1")
    page.get_by_label("Reason for fib_length").fill("Explained it in the lab.")
    with loading(page):
        page.keyboard.press("Enter")
    feedback = page.frame_locator("iframe").locator("body")
    expect(feedback).to_contain_text("Explained it in the lab.")


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_from_the_download_to_the_filled_gradebook(lms, tmp_path, browser):
    results, given, filled = tmp_path / "results", tmp_path / "given.csv", tmp_path / "filled.csv"
    download(tmp_path / "submissions.zip", lms)
    people = [(f"{first} {last}", number) for first, last, number in [*PEOPLE, ABSENT]]
    title = COURSE.assignments["fib_diffs"].master.title.upper()
    text = canvas_gradebook(people, title) if lms == "canvas" else moodle_worksheet(people)
    given.write_text(text, encoding="utf-8")
    export = ("export", results, "--gradebook", given, "--out", filled)

    graded = smac("grade", tmp_path / "submissions.zip", "--out", results)
    assert graded.returncode == 0, graded.stderr
    assert "wrong way round" in (results / "report.html").read_text(encoding="utf-8")
    early = smac(*export)
    assert (early.returncode, filled.exists()) == (1, False)
    assert "24 answers are left to mark" in early.stderr

    with reviewing(results) as url, profile(browser) as window:
        page = window.new_page()
        page.goto(url)
        mark_everything(page)
        override(page, 5002)

    exported = smac(*export)
    assert exported.returncode == 0, exported.stderr
    assert "Zed Zorn" in exported.stdout
    with filled.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    who, column = ("ID", f"{title} (77)") if lms == "canvas" else ("Identifier", "Grade")
    grades = {int(row[who].split()[-1]): row[column] for row in rows if row[who]}
    points = {n: WRITTEN[n % 5][2] + CODE[n % 3][1] + 0.5 * (n == 5002) for _, _, n in PEOPLE}
    assert grades == {n: f"{each * 20 / 9:.2f}" for n, each in points.items()}
    if lms == "moodle":
        with ZipFile(tmp_path / "filled-feedback.zip") as archive:
            pages = {int(name.split("_")[1]): archive.read(name) for name in archive.namelist()}
        totals = {
            n: float(re.search(rb"<b>([\d.]+)</b> / 9", each)[1]) for n, each in pages.items()
        }
        assert totals == points
