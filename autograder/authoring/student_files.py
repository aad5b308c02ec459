"""Everything that students get besides the notebooks, by its path inside `assignments/`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import jinja2

import autograder.kit
from autograder.course.assignments import Assignment, Course
from autograder.disk import Files, files_under

KIT_IMPORT = re.compile(r"\bfrom\s+autograder\.kit\s+import\b")
TABLE_PLACE = "<!-- notebooks -->"
SYLLABUS_TABLE = jinja2.Template(
    "| | Notebook | What it teaches | Points |\n|--:|---|---|--:|\n"
    "{% for name, about in notebooks %}"
    "| {{ loop.index }} | [{{ about.title }}]({{ name }}.ipynb) "
    "| {{ about.teaches | replace('|', '&#124;') }} "
    "| {{ '%g' % about.points }} |\n"
    "{% endfor %}"
)


def save(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def kit_files() -> Files:
    kit = Path(autograder.kit.__file__).parent
    files = files_under(kit, "selfcheck")
    return files | {"selfcheck/public/__init__.py": b'"""The public checks of each notebook."""\n'}


def assignment_files(assignment: Assignment) -> Files:
    """Its public checks and its data."""
    path = assignment.folder / "public.py"
    source = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    questions = "".join(f'    "{q.name}": {q.written},\n' for q in assignment.master.questions)
    source = (
        KIT_IMPORT.sub("from selfcheck import", source) + f"\n\nIS_WRITTEN = {{\n{questions}}}\n"
    )
    files = {name: path.read_bytes() for name, path in assignment.master.files.items()}
    for name, path in assignment.master.files.items():
        # The credit for a data set goes wherever the data set goes.
        if (credit := path.with_name("SOURCES.md")).is_file():
            own = path.is_relative_to(assignment.folder)
            beside = f"SOURCES-{assignment.name}.md" if own else credit.name
            files[Path(name).with_name(beside).as_posix()] = credit.read_bytes()
    return files | {f"selfcheck/public/{assignment.name}.py": source.encode()}


def syllabus(course: Course, notebooks: Mapping[str, bytes]) -> bytes:
    """`solutions/syllabus.md`, with a table of the given handouts, which are keyed by name."""
    about = [(name, json.loads(data)["metadata"]["smac"]) for name, data in notebooks.items()]
    about.sort(key=lambda each: (each[1]["order"] is None, each[1]["order"], each[0]))
    path = course.root / "solutions" / "syllabus.md"
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else "# Notebooks\n"
    text = text if TABLE_PLACE in text else f"{text}\n{TABLE_PLACE}\n"
    return text.replace(TABLE_PLACE, SYLLABUS_TABLE.render(notebooks=about).rstrip()).encode()
