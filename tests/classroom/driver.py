"""Use the classroom as its users do: by the command line, its files and the review's HTTP.

Nothing here knows how results are stored. All students and their work are made up.

    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(6, "It is the mean.")}))
    with folder.review() as review:
        review.mark("ann", "why_hw1", met=[0])
    assert folder.totals() == {"ann": 7}
"""

import json
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPRedirectHandler, ProxyHandler, build_opener

from bs4 import BeautifulSoup

from autograder.classroom.review import app as review_app
from autograder.classroom.review.publisher import try_to_publish
from autograder.cli import app
from tests import support
from tests.classroom.small_course import MARKER, read_csv, write_files, zipped

# Words from the headings of a run's summary.
STRAYS, NAMES, FILES = "another assignment", "who may be", "which file counts"
UNREADABLE, POLICY, CHANGED = "could not be graded", "policy.yaml", "Grades that changed"
WEEKS = ("hw1", "hw2", "hw3")
RUBRIC = ("Names the mean.", "Gives an example.")
CHECK = '''
@check("f_{week}")
def case_{index}(student):
    """Right in case {index}."""
    expect(student.f_{week}).to_match([{double}], on=[{n}])
'''
# The names that each LMS gives to what is in its download.
canvas = "{}_{}_hw.ipynb".format  # a student such as `ann_1` or `ann_LATE_1`, and the file's number
moodle = "{}_assignsubmission_file/hw.ipynb".format  # a student such as `Ann Lee_12`
blackboard = "HW_{}_attempt_2026-03-{}-00_hw.ipynb".format  # a student, and `DD-HH-MM`


def write_weeks(root):
    """Each week has `f_WEEK`, worth 8, and `why_WEEK`, which a TA marks out of 2.

    In `hw3` the answer to `why_hw3` is code, and in the others it is prose.
    """
    rubric = "".join(f"\n  - {{points: 1, text: {text}}}" for text in RUBRIC)
    for week in WEEKS:
        function = f"```python\ndef f_{week}(n):\n    return 2 * n  # SOLUTION\n```"
        model = "```python\nprint(4.5)  # SOLUTION\n```" if week == "hw3" else "The model answer."
        master = f"# Title of {week}\n\n" + _question(f"f_{week}", "points: 8", function)
        master += _question(f"why_{week}", f"points: 2\nmanual: true\nrubric:{rubric}", model)
        files = {f"{week}.md": master}
        for file, cases in ("public.py", [-5]), ("hidden.py", range(8)):
            files[file] = "from autograder.kit import check, expect\n" + "".join(
                CHECK.format(week=week, index=str(n).replace("-", "minus_"), double=2 * n, n=n)
                for n in cases
            )
        write_files(root / "solutions" / week, files)
    return root


def _question(name, settings, solution):
    parts = [
        MARKER.format(f"BEGIN QUESTION\nname: {name}\n{settings}"),
        f"Give `{name}`.\n\n",
        MARKER.format("BEGIN SOLUTION"),
        f"{solution}\n\n",
        MARKER.format("END SOLUTION"),
        MARKER.format("END QUESTION"),
    ]
    return "".join(parts)


def canvas_gradebook(*names):
    """Canvas's export with empty cells for `hw1` and `hw2`. The students' ids count from 1."""
    rows = "".join(f"{name},{number},{name},,\n" for number, name in enumerate(names, start=1))
    return "Student,ID,SIS Login ID,hw1 (1),hw2 (2)\n    Points Possible,,,10,10\n" + rows


def as_number(text):
    try:
        return float(text)
    except ValueError:
        return text


@dataclass
class Folder:
    """A results folder, `out`, with the files to grade around it, under `top`."""

    course: Path
    top: Path
    name: str = "results"
    # An installed `smac` to run in a new process. Without one, the tests' own process is forked.
    program: Path | None = None
    environment: dict = field(default_factory=dict)
    # Whether the forked review writes the tables as the real one does, in a process of its own.
    # That takes a second longer.
    writes_in_background: bool = False
    # What is made of the review's address and token.
    visitor: Callable = lambda address, token: Review(address, token)
    # What the last command printed.
    printed: str = ""

    @property
    def out(self):
        return self.top / self.name

    @property
    def said(self):
        return " ".join(self.printed.split())

    def listed(self, heading):
        """What the last command printed under the heading that has these words."""
        parts = (" ".join(part.split()) for part in self.printed.split("\n\n"))
        sections = (re.fullmatch(r"(.*?) \(\d+\) (.*)", part) for part in parts)
        return " ".join(found[2] for found in sections if found and heading in found[1])

    def copy(self, top):
        """The same results, in a place where they can be changed."""
        shutil.copytree(self.out, top / self.name)
        return replace(self, top=top)

    def with_own_course(self):
        """The same, with a copy of the course that can be edited."""
        return replace(self, course=shutil.copytree(self.course, self.top / "course"))

    def edit(self, path, old, new):
        support.replace_in(self.course / "solutions" / path, old, new)

    def handout(self, week="hw1"):
        return json.loads((self.course / "assignments" / f"{week}.ipynb").read_bytes())

    def work(self, points=8, words="", week="hw1", *, code="", note=""):
        """A notebook whose function earns these points. Without `words`, nothing needs marking.

        `code` goes above the function, and a `note` changes the file but no answer.
        """
        function = f"def f_{week}(n):\n    return 2 * n if n < {points} else -1"
        answers = {f"answer-f_{week}": f"{code}\n{function}".strip(), f"answer-why_{week}": words}
        notebook = self.handout(week)
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["id"]) or cell["source"]
        notebook["metadata"]["note"] = note
        return notebook

    def in_doubt(self, words="", week="hw1", **options):
        """A notebook whose function needs a package that is not installed."""
        notebook = self.work(8, words, week, **options)
        cell = next(cell for cell in notebook["cells"] if cell["id"] == f"answer-f_{week}")
        cell["source"] = f"import made_up\nf_{week} = made_up.double"
        return notebook

    def plain(self, name, files):
        return write_files(self.top / name, files)

    def file(self, name, content):
        return write_files(self.top, {name: content}) / name

    def zip(self, name, files, day=1):
        return self.file(name, zipped(files, (2026, 3, day, 12, 0, 0)))

    def policy(self, text):
        write_files(self.out, {"policy.yaml": text})

    def smac(self, *arguments, code=0, cwd=None):
        """Run a command in the course, and give what it printed. A `code` of None allows any."""
        cwd = cwd or self.course
        if self.program:
            done = subprocess.run(
                [self.program, *map(str, arguments)],
                cwd=cwd,
                env=os.environ | self.environment,
                capture_output=True,
                text=True,
                check=False,
            )
        else:
            done = support.smac(*arguments, cwd=cwd, environment=self.environment)
        self.printed = done.stdout + done.stderr
        assert code in (None, done.returncode) and "Traceback" not in self.printed, self.printed
        return self.said

    def grade(self, *arguments, **options):
        """Give the totals of `hw1` after the run."""
        self.smac("grade", *arguments, "--out", self.out, "--jobs", 1, **options)
        return self.totals()

    def export(self, gradebook, *arguments, **options):
        """Give the rows of the upload that is made from the text of this LMS's gradebook."""
        upload = self.top / f"upload-of-{self.name}.csv"
        upload.unlink(missing_ok=True)
        given = self.file("from-lms.csv", gradebook)
        self.smac("export", self.out, "--gradebook", given, "--out", upload, *arguments, **options)
        return read_csv(upload) if upload.exists() else []

    def table(self, name):
        path = self.out / f"{name}.csv"
        return read_csv(path) if path.exists() else []

    def totals(self, week="hw1"):
        """Each student's number, or else the word that stands in its place."""
        rows = self.table("gradebook")
        return {row["student"]: as_number(row[week]) for row in rows if row.get(week)}

    def row(self, student, question):
        (row,) = (
            row
            for row in self.table("scores")
            if (row["student"], row["question"]) == (student, question)
        )
        return row

    def scores(self, student, week="hw1"):
        """Each question's score, or its outcome where it has none."""
        return [
            as_number(row["score"] or row["outcome"])
            for row in self.table("scores")
            if (row["student"], row["assignment"]) == (student, week)
        ]

    def changes(self):
        rows = self.table("changes")
        return [(row["student"], as_number(row["before"]), as_number(row["after"])) for row in rows]

    def page(self, student, week="hw1"):
        """The text of a feedback page."""
        return text_of(soup((self.out / "feedback" / student / f"{week}.html").read_text()))

    @contextmanager
    def review(self, *options):
        """`smac review`, until the block ends. The tables are then up to date."""
        arguments = ["review", str(self.out), "--no-browser", *options]
        reading, writing = os.pipe()
        server = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(arguments, writing)
        )
        server.start()
        os.close(writing)
        with os.fdopen(reading) as output:
            try:
                yield self.visitor(*_read_address(output))
            finally:
                server.terminate()
                printed = output.read()
                server.join()
                assert server.exitcode == 0 and "Traceback" not in printed, printed

    def _serve(self, arguments, output):
        os.chdir(self.course)
        os.environ.update(self.environment, PYTHONUNBUFFERED="1")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.program:
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.execv(self.program, [self.program, *arguments])
        time.tzset()
        if not self.writes_in_background:
            review_app.Publisher = WritingAtOnce
        sys.stdout = sys.stderr = os.fdopen(output, "w", buffering=1)
        app(arguments, prog_name="smac")


class WritingAtOnce:
    """Stands in for the review's publisher, and writes the tables before each reply."""

    def __init__(self, folder):
        self.folder, self.problem = folder, ""

    def follow(self):
        self.problem = try_to_publish(self.folder)

    def close(self):
        self.follow()
        assert not self.problem


def _read_address(output):
    printed = ""
    for line in output:
        printed += line
        if found := re.search(r"(http://127\.0\.0\.1:\d+)/\S*\?token=(\S+)", line):
            return found.groups()
    raise AssertionError(f"The review did not start: {printed}")


def soup(html):
    return BeautifulSoup(html, "html.parser")


def text_of(element):
    for unseen in element.select("style, script"):
        unseen.extract()
    return " ".join(element.get_text().split())


def week_of(question):
    return question.rpartition("_")[2]


class Refused(Exception):
    """The review refused a request, with this page."""

    def __init__(self, page):
        super().__init__(" ".join(map(text_of, page.select("[role=alert]"))) or text_of(page))
        self.page = page


@dataclass
class Review:
    """A marker, who opens pages and sends their forms. Students are named as in the tables."""

    address: str
    token: str
    ids: dict = field(default_factory=dict)

    def call(self, path, data=None):
        url = urljoin(f"{self.address}/", path).partition("#")[0]
        url += f"{'&' if '?' in url else '?'}token={self.token}"
        try:
            with build_opener(ProxyHandler({}), _NoRedirects).open(url, data) as reply:
                return reply.read().decode()
        except HTTPError as error:
            with error:
                told = error.read().decode()
            assert error.code < 500, told
            if error.code >= 400:
                raise Refused(soup(told)) from None
            return error.headers["Location"]

    def get(self, path, **query):
        return soup(self.call(f"{path}?{urlencode(query)}" if query else path))

    def text(self, path="/", **query):
        return text_of(self.get(path, **query))

    def submit(self, form, **fields):
        """Send a form as a browser would, with these fields filled in."""
        sent = {}
        for control in form.select("input[name], textarea[name]"):
            if control.get("type") in ("checkbox", "radio") and not control.has_attr("checked"):
                continue
            value = control.get_text() if control.name == "textarea" else control.get("value", "")
            sent.setdefault(control["name"], []).append(value)
        self.call(form["action"], urlencode(sent | fields, doseq=True).encode())

    def id_of(self, student):
        """What stands for a student in addresses, as found in a link that has their name."""
        pages = ["/"]
        for path in pages:
            if student in self.ids:
                break
            for link in self.get(path).select("a[href]"):
                address = link["href"]
                if found := re.search(r"(?:student|attempts)\?(?:.*&)?id=(\w+)", address):
                    self.ids[text_of(link)] = found[1]
                elif re.match(r"\./(students|notices)\b", address) and address not in pages:
                    pages.append(address)
        return self.ids[student]

    def mark_form(self, student, question, assignment=""):
        page = self.get(
            "/student", id=self.id_of(student), assignment=assignment or week_of(question)
        )
        if not (form := page.select_one(f'form[data-question="{question}"]')):
            raise LookupError(f"{student} has no answer to {question}.")
        return form

    def mark(self, student, question, score=None, comment="", *, met=None, assignment=""):
        """Mark or override. With neither a score nor `met`, the mark is taken back."""
        self.save(self.mark_form(student, question, assignment), score, comment, met=met)

    def save(self, form, score=None, comment="", *, met=None):
        """`met` has the places in the rubric of the items to tick."""
        if score is None and met is None:
            return self.submit(form, take_back=1)
        items = [box["value"] for box in form.select("input[name=met]")]
        ticked = [items[place] for place in met or ()]
        # With nothing ticked, the score is typed.
        typed = "" if ticked else score or 0
        return self.submit(form, score=typed, comment=comment, met=ticked)

    def rubric_forms(self, question, kind="item", assignment=""):
        page = self.get("/rubric", assignment=assignment or week_of(question), question=question)
        return page.select(f"form[data-kind={kind}]")

    def edit_item(self, question, place, **changes):
        """Change an item's `text` or `points`, or `remove` it."""
        self.submit(self.rubric_forms(question)[place], **changes)

    def add_item(self, question, text, points, assignment=""):
        self.submit(*self.rubric_forms(question, "add", assignment), text=text, points=points)

    def attempts(self, student):
        return self.get("/attempts", id=self.id_of(student))

    def press(self, student, kind, about="", **fields):
        """On the student's attempts, send the last form of this kind beside the words `about`."""
        forms = self.attempts(student).select(f"form[data-kind={kind}]")
        fitting = [form for form in forms if about in _words_beside(form)]
        if not fitting:
            raise LookupError(f"{student} has no {kind} beside {about!r}.")
        self.submit(fitting[-1], **fields)

    def join(self, student, other, *, confirm=False):
        try:
            self.press(student, "join", other=other)
        except Refused as refusal:
            if not (confirm and (form := refusal.page.select_one("form[data-kind=confirm]"))):
                raise
            self.submit(form)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def _words_beside(form):
    return text_of(form.find_parent(class_=["attempt", "decision", "notice"]) or form)
