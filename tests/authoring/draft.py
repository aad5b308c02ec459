"""A course that holds one small assignment with check files, and ways to edit and build it."""

import json
from pathlib import Path

import jupytext
import nbformat
import pytest

from autograder.authoring import build as building
from autograder.authoring.build import build
from autograder.course.assignments import Course
from autograder.errors import UserError
from tests.support import replace_in

ANSWER = "    return (min(values) + max(values)) / 2  # SOLUTION"
EXAMPLE = 'print("the shortest:", min(heights))'
PROSE = "Where is the centre of a set of numbers?"
MODEL_ANSWER = "It jumps from 170.5 to 994."
WRITTEN_PROMPT = "What happens to the midrange, and why?"


def start_assignment(course, name):
    """Write the assignment in `with_check_files/` into a course, and give its master."""
    folder = course.root / "solutions" / name
    folder.mkdir()
    for path in Path(__file__).with_name("with_check_files").iterdir():
        text = path.read_text("utf-8").replace("{{ name }}", name)
        text = text.replace("{{ title }}", name.replace("_", " ").capitalize())
        (folder / path.stem.replace("master", name)).write_text(text, "utf-8")
    return folder / f"{name}.md"


def raw(text):
    return f"<!-- #raw -->\n{text}\n<!-- #endraw -->"


def python(text):
    return f"```python\n{text}\n```"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Draft:
    def __init__(self, root, sandbox):
        self.root, self.sandbox, self.remember = root, sandbox, False
        (root / "solutions").mkdir(parents=True)
        self.master = start_assignment(self.course, "demo")
        self.folder, self.built = self.master.parent, root / "assignments"

    @property
    def course(self):
        return Course(self.root)

    def edit(self, old, new, file="demo.md"):
        replace_in(self.folder / file, old, new)

    def add_data(self, name, text, assignment="demo"):
        folder = self.root / "solutions" / assignment
        (folder / "data").mkdir(exist_ok=True)
        (folder / "data" / name).write_text(text)
        replace_in(folder / f"{assignment}.md", "teaches:", f"files: [data/{name}]\nteaches:")

    def as_ipynb(self, change=lambda notebook: None):
        notebook = jupytext.read(self.master)
        change(notebook)
        self.master.unlink()
        self.master = self.master.with_suffix(".ipynb")
        self.master.write_text(nbformat.writes(notebook))
        return notebook

    def files(self, *names):
        return build(self.course, list(names), self.sandbox, remember=self.remember)

    def build(self, *names):
        files = self.files(*names)
        building.update_assignments(
            self.course, files, building.list_outdated(self.course, files, whole=not names)
        )
        return files

    def cells(self):
        return ["".join(cell["source"]) for cell in json.loads(self.files()["demo.ipynb"])["cells"]]

    def refusal(self, *names):
        with pytest.raises(UserError) as refused:
            self.files(*names)
        return str(refused.value)

    def place(self, text, file="demo.md"):
        """The file and the last line that holds `text`, as an error starts with them."""
        lines = (self.folder / file).read_text(encoding="utf-8").split("\n")
        number = max(n for n, line in enumerate(lines, start=1) if text in line)
        return f"{self.folder / file}:{number}: "

    def assert_refused(self, at, saying, file="demo.md"):
        said, place = self.refusal(), self.place(at, file)
        assert any(line.startswith(place) and saying in line for line in said.split("\n")), said
