"""A made-up class goes through four weeks of Canvas and of Moodle, with the real commands."""

import csv
import io
import json
import shutil
from zipfile import ZipFile

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.cli import app
from tests.classroom import small_course
from tests.classroom.small_course import read_csv, smac, worked, write_files, zipped
from tests.support import replace_in

WEEKS = {f"week{n}": {f"times{n + 1}": n + 1} for n in range(1, 5)}
IDS = {"Ann": 11, "Bob": 12, "Cat": 13, "Dan": 14}
TEAMS = {"Ann": "Red", "Bob": "Blue", "Cat": "Red", "Dan": "Blue"}


class Site:
    """Stands in for an LMS: it takes work and uploads, and gives downloads."""

    def __init__(self, course, top):
        self.course, self.top, self.results = course, top, top / "results"
        self.files = {week: {} for week in WEEKS}
        self.grades = {week: dict.fromkeys(IDS, "") for week in WEEKS}
        self.feedback = {week: {} for week in WEEKS}
        self.clock = 0

    def hand_in(self, week, who, notebook, *, late=False):
        self.clock += 1
        self.files[week][who] = (self.file_name(week, who, late), notebook)

    def grade(self, *arguments):
        return smac(self.course, "grade", *arguments, "--out", self.results, "--jobs", 1)

    def download(self, week):
        files = zipped(dict(self.files[week].values()), (2027, 1, 1, 0, self.clock, 0))
        return write_files(self.top, {"submissions.zip": files}) / "submissions.zip"

    def export(self, gradebook):
        given, out = self.top / "from-lms.csv", self.top / "upload.csv"
        given.write_text(gradebook)
        arguments = ["export", self.results, "--gradebook", given, "--out", out]
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        zips = [line.split(". Feed")[0][6:] for line in done.output.split("\n") if ". Feed" in line]
        files = {}
        for path in zips:
            with ZipFile(path) as archive:
                files |= {name: archive.read(name).decode() for name in archive.namelist()}
        return done.output, list(csv.DictReader(io.StringIO(out.read_text()))), files

    def column(self, week):
        return [float(grade) if grade else None for grade in self.grades[week].values()]


class Canvas(Site):
    def key(self, week, who):
        return f"{who.lower()}_{IDS[who]}"

    def file_name(self, week, who, late):
        number = IDS.get(who) or next(IDS[name] for name in IDS if TEAMS[name] == who)
        return f"{who.lower()}{'_LATE' * late}_{number}_{500 + self.clock}_hw.ipynb"

    def group_options(self):
        rows = "".join(f"{name},{IDS[name]},{TEAMS[name]}\n" for name in IDS)
        write_files(self.top, {"groups.csv": f"name,canvas_user_id,group_name\n{rows}"})
        return "--groups", self.top / "groups.csv"

    def upload(self, _week):
        headings = {week: f"All about {week} ({week[-1]})" for week in WEEKS}
        lines = [f"Student,ID,{','.join(headings.values())}", "Points Possible,,10,10,10,10"]
        lines += [
            ",".join([name, str(IDS[name]), *(self.grades[week][name] for week in WEEKS)])
            for name in IDS
        ]
        said, rows, files = self.export("\n".join(lines))
        for week, heading in headings.items():
            self.grades[week] = {row["Student"]: row[heading] for row in rows[1:]}
            for who, (name, _) in self.files[week].items():
                if name in files:
                    nbformat.validate(json.loads(files[name]))
                    readers = [it for it in IDS if who in (it, TEAMS[it])]
                    self.feedback[week] |= dict.fromkeys(readers, files.pop(name))
        assert not files, "Canvas would ignore these."
        return said


class Moodle(Site):
    def number(self, week, who):
        """A participant's holds for one week. The teams' are those of two of the last week's."""
        return 100 * int(week[-1]) + {**IDS, "Red": 12, "Blue": 13}[who]

    def key(self, week, who):
        return f"{who}_{self.number(week, who)}"

    def file_name(self, week, who, _late):
        return f"{self.key(week, who)}_assignsubmission_file/hw.ipynb"

    def group_options(self):
        return ()

    def upload(self, week):
        group = "Group" if week == "week4" else "Department"
        text = f"Identifier,Full name,{group},Grade,Maximum Grade,Last modified (grade)\n"
        for name, grade in self.grades[week].items():
            text += f"Participant {self.number(week, name)},{name},{TEAMS[name]},{grade},10.00,-\n"
        said, rows, files = self.export(text)
        self.grades[week] = {row["Full name"]: row["Grade"] for row in rows}
        names = {str(self.number(week, name)): name for name in IDS}
        self.feedback[week] |= {names[path.split("_")[1]]: page for path, page in files.items()}
        return said


@pytest.fixture(scope="module", autouse=True)
def built(tmp_path_factory):
    """The third week's hidden check is wrong by one."""
    root = tmp_path_factory.mktemp("four-weeks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(small_course, "FACTORS", WEEKS)
        patch.setattr(small_course, "CONFIG", dict.fromkeys(WEEKS, "limits:\n  cells: 60"))
        small_course.write_course(root)
        smac(root, "build")
        replace_in(root / "solutions/week3/hidden.py", "n: 4 * n", "n: 4 * n + 1")
        yield root


@pytest.mark.parametrize("lms", [Canvas, pytest.param(Moodle, marks=pytest.mark.slow)])
def test_four_weeks(built, tmp_path, lms):
    course = shutil.copytree(built, tmp_path / "course")
    site, on_canvas = lms(course, tmp_path), lms is Canvas
    right = {week: worked(course, week) for week in WEEKS}
    wrong = {
        week: worked(course, week, **{name: f"def {name}(n):\n    return n + {factor}"})
        for week, factors in WEEKS.items()
        for name, factor in factors.items()
    }

    # Week 1: Cat and Dan are late, and Dan has an extension. Only Canvas's download tells of it.
    site.hand_in("week1", "Ann", right["week1"])
    site.hand_in("week1", "Bob", wrong["week1"])
    site.grade(site.download("week1"), "--due", "2027-01-08 17:00 -05:00")
    site.upload("week1")
    assert site.column("week1") == [10, 0, None, None]
    assert "You add; use" in site.feedback["week1"]["Bob"]
    for who in "Cat", "Dan":
        site.hand_in("week1", who, right["week1"], late=True)
    extension = f"extensions: {{{site.key('week1', 'Dan')}: 2027-01-12 17:00 -05:00}}"
    policy = f"late_penalty: 20%\npenalise_canvas: yes\nassignments:\n  week1:\n    {extension}\n"
    (site.results / "policy.yaml").write_text(policy)
    site.grade(site.download("week1"))
    site.upload("week1")
    first_week = [10, 0, 8 if on_canvas else 10, 10]
    assert site.column("week1") == first_week

    # Week 2: Ann hands in a draft of week 1 by mistake, and then emails the right file.
    for who in IDS:
        site.hand_in("week2", who, wrong["week1"] if who == "Ann" else right["week2"])
    site.grade(site.download("week2"))
    assert "handed in week1 under another assignment" in site.upload("week2")
    assert site.column("week2") == [None, 10, 10, 10]
    emailed = f"mail/{site.key('week2', 'Ann')}.ipynb"
    site.grade(write_files(tmp_path, {emailed: right["week2"]}) / emailed)
    site.upload("week2")
    assert site.column("week2") == [10, 10, 10, 10]
    assert "times3" in site.feedback["week2"]["Ann"]

    # Week 3: a check is wrong. The instructor changes Bob's grade by hand before it is mended.
    for who in IDS:
        site.hand_in("week3", who, wrong["week3"] if who == "Dan" else right["week3"])
    site.grade(site.download("week3"))
    site.upload("week3")
    assert max(site.column("week3")) < 9
    site.grades["week3"]["Bob"] = "9.00"
    replace_in(course / "solutions/week3/hidden.py", "n: 4 * n + 1", "n: 4 * n")
    (tmp_path / "submissions.zip").unlink()
    assert "Grades that changed (3)" in site.grade()
    assert "9.00, where smac has 10.00" in site.upload("week3")
    assert site.column("week3") == [10, 9, 10, 0]

    # Week 4 is in teams.
    site.hand_in("week4", "Red", right["week4"])
    site.hand_in("week4", "Blue", wrong["week4"])
    site.grade(site.download("week4"), *site.group_options())
    for week in reversed(WEEKS):
        site.upload(week)
    assert [site.column(week) for week in WEEKS] == [
        *(first_week, [10, 10, 10, 10], [10, 9, 10, 0], [10, 0, 10, 0])
    ]
    hinted = [who for who in IDS if "You add; use" in site.feedback["week4"][who]]
    assert hinted == ["Bob", "Dan"]
    assert all(set(site.feedback[week]) == set(IDS) for week in WEEKS)
    assert not any("lambda" in text for it in site.feedback.values() for text in it.values())
    assert {row["assignment"] for row in read_csv(site.results / "changes.csv")} == {"week3"}
